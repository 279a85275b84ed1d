// SPDX-License-Identifier: GPL-2.0
/*
 * Handshakes. Each end calls tls_process_finished() once for each, when all has been
 * agreed, and has it all in the connection that it passes.
 */
#include <openssl/obj_mac.h>
#include <openssl/tls1.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

/* The second byte of a method's type, if it reads from a descriptor. */
#define TYPE_DESCRIPTOR		5

/* Steps that pass over the rest of some work when a pointer is NULL. */
struct exits {
	size_t step[2 * MAX_LOADS], nr;
};

static void follow(struct program *program, struct exits *exits, int from, int offset)
{
	exits->step[exits->nr++] = step(program, OP(LOAD64), OBJECT, from, offset);
}

static void land(struct program *program, struct exits *exits)
{
	while (exits->nr)
		step_land(program, exits->step[--exits->nr]);
}

/* Takes the first @loads of a way from the connection. Returns what then has the pointer. */
static int walk(struct program *program, struct exits *exits, const struct value *way, int loads)
{
	for (int i = 0; i < loads; i++)
		follow(program, exits, i ? OBJECT : KEY, way->at[i]);
	return loads ? OBJECT : KEY;
}

static void read_field(struct program *program, enum field field, enum pai_crypto_opcode load,
		       const struct value *way)
{
	struct exits exits = {};

	if (way->root)
		step_load_field(program, field, load, walk(program, &exits, way, way->loads - 1),
				value_offset(*way));
	land(program, &exits);
}

static void read_scheme(struct program *program, enum field field, const struct value *way)
{
	int code = LAYOUT->connection.scheme_code;
	struct exits exits = {};

	if (way->root && code >= 0)
		step_load_field(program, field, OP(LOAD16), walk(program, &exits, way, way->loads),
				code);
	land(program, &exits);
}

/* Of the EVP_PKEY in OBJECT, whose type is in NUMBER. 1.1.1 keeps no size beside a key. */
static void old_key_bits(struct program *program, enum field field)
{
	static const struct {
		int type, group;
		enum member number;
	} keys[] = {
		{ NID_rsaEncryption, -1, RSA_MODULUS }, { NID_rsassaPss, -1, RSA_MODULUS },
		{ NID_dsa, -1, DSA_PRIME }, { NID_X9_62_id_ecPublicKey, EC_KEY_GROUP, GROUP_ORDER },
	};

	step(program, OP(ADD), SPARE, NUMBER, 0);
	for (size_t i = 0; i < ARRAY_SIZE(keys) && AT(PKEY_KEY) >= 0; i++) {
		struct exits exits = {};

		if (keys[i].group >= 0 && AT(keys[i].group) < 0)
			continue;
		exits.step[exits.nr++] = step_skip(program, OP(SKIP_NE), SPARE, keys[i].type);
		follow(program, &exits, OBJECT, AT(PKEY_KEY));
		if (keys[i].group >= 0)
			follow(program, &exits, OBJECT, AT(keys[i].group));
		openssl_bignum_bits(program, field, keys[i].number);
		land(program, &exits);
	}
}

/* Of the one that @way leads to; or, with an @offset, of the one that is there. */
static void read_certificate(struct program *program, enum field first, const struct value *way,
			     int offset)
{
	struct exits exits = {};
	size_t none;

	if (!way->root || AT(X509_SIGNATURE) < 0 || AT(OBJECT_NID) < 0 || AT(X509_KEY) < 0 ||
	    AT(X509_KEY_PKEY) < 0 || AT(PKEY_TYPE) < 0)
		return;
	walk(program, &exits, way, way->loads);
	if (offset >= 0)
		follow(program, &exits, OBJECT, offset);
	none = step(program, OP(LOAD64), SPARE, OBJECT, AT(X509_SIGNATURE));
	step_load_field(program, first + CERTIFICATE_SIGNATURE, OP(LOAD32), SPARE, AT(OBJECT_NID));
	step_land(program, none);
	follow(program, &exits, OBJECT, AT(X509_KEY));
	follow(program, &exits, OBJECT, AT(X509_KEY_PKEY));
	step_load_field(program, first + CERTIFICATE_KEY_TYPE, OP(LOAD32), OBJECT, AT(PKEY_TYPE));
	if (LAYOUT->major == 1)
		old_key_bits(program, first + CERTIFICATE_KEY_BITS);
	else if (AT(PKEY_BITS) >= 0)
		step_load_field(program, first + CERTIFICATE_KEY_BITS, OP(LOAD32), OBJECT,
				AT(PKEY_BITS));
	land(program, &exits);
}

/* A program that moves the bytes itself shows us no socket. This ends the rule. */
static void find_socket(struct program *program, const struct connection *at)
{
	struct exits exits = {};

	if (!at->reader.root || AT(BIO_ITS_METHOD) < 0 || AT(BIO_IS_SET) < 0 ||
	    AT(BIO_DESCRIPTOR) < 0)
		return;
	walk(program, &exits, &at->reader, at->reader.loads);
	step_follow(program, POINTER, OBJECT, AT(BIO_ITS_METHOD));
	step(program, OP(LOAD8), NUMBER, POINTER, AT(BIO_METHOD_TYPE) + 1);
	END_IF(SKIP_NE, NUMBER, TYPE_DESCRIPTOR);
	step_ends(program, step(program, OP(LOAD32), NUMBER, OBJECT, AT(BIO_IS_SET)));
	step(program, OP(LOAD32), SPARE, OBJECT, AT(BIO_DESCRIPTOR));
	read_field(program, FIELD_SERVES, OP(LOAD32), &at->serves);
	step(program, OP(SOCKET), NUMBER, SPARE, 0);
	land(program, &exits);
}

static void handshake(struct program *program)
{
	const struct connection *at = &LAYOUT->connection;
	struct exits exits = {};

	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_TLS);
	read_field(program, FIELD_SERVES, OP(LOAD32), &at->serves);
	read_field(program, FIELD_RESUMED, OP(LOAD32), &at->resumed);
	read_field(program, FIELD_VERSION, OP(LOAD32), &at->version);
	/* A client of 1.1.1 that gets an older version keeps the group that it offered. */
	if (LAYOUT->major == 1)
		exits.step[exits.nr++] = step_skip(program, OP(SKIP_NE), NUMBER, TLS1_3_VERSION);
	read_field(program, FIELD_GROUP, OP(LOAD16), &at->group);
	land(program, &exits);
	read_field(program, FIELD_SUITE, OP(LOAD16), &at->suite);
	read_scheme(program, FIELD_SCHEME, &at->scheme);
	read_scheme(program, FIELD_PEER_SCHEME, &at->peer_scheme);
	read_certificate(program, FIELD_CERTIFICATE, &at->credentials, at->credentials_certificate);
	read_certificate(program, FIELD_PEER_CERTIFICATE, &at->peer_certificate, -1);
	find_socket(program, at);
}

const char *openssl_add_handshakes(struct copy *copy)
{
	static const struct rule rule = {
		0, PROBE(EVENT) | PROBE(STAYS), .describe = handshake, .key = 1
	};

	return plan_add(copy->plan, openssl_learn_connection(copy), &rule) ? NULL :
	       "its handshakes cannot be read: the layout of its connections was not found";
}

/* It names no version, but its symbols have that of their ABI. */
static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	int major = image_contains(image, ".dynstr", "OPENSSL_4.0.0") ? 4 :
		    image_contains(image, ".dynstr", "OPENSSL_3.0.0") ? 3 :
		    image_contains(image, ".dynstr", "OPENSSL_1_1_1") ? 1 : 0;
	const char *fault = "its handshakes cannot be read: it is not that of a known OpenSSL";
	struct copy copy;

	finding->library = xstrdup("libssl");
	if (major && image->native) {
		openssl_open(&copy, plan, finding);
		copy.layout->major = major;
		openssl_assume_layout(copy.layout);
		fault = openssl_add_handshakes(&copy);
		openssl_close(&copy);
	}
	if (fault)
		finding->reason = xstrdup(fault);
}

static const struct library libssl = {
	.name = "libssl",
	.soname = "libssl[.-]*",
	.protocol = "TLS",
	.installed = INSTALLED("libssl.so.{1.1,3,4}"),
	.trial = NO_TRIAL("its handshakes need a peer"),
	.examine = examine,
};

REGISTER_LIBRARY(libssl);
