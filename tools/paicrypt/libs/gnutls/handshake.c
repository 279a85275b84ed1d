// SPDX-License-Identifier: GPL-2.0
/*
 * Handshakes. One counts when the peer's Finished has been checked: TLS 1.2 then notes
 * it for safe renegotiation, and TLS 1.3 takes up its keys for reading application data.
 * Neither is done twice when a socket would block. The peer's certificate is kept only
 * as DER, so its key shows in the operations that use it instead.
 */
#include <openssl/obj_mac.h>

#include "libs/gnutls/gnutls.h"

#define SESSION		argument(program, 1)
/* A session begins with its role. */
#define SERVER		1
#define UNNAMED		0xffff

/* From GnuTLS's numbers to those on the wire. */
static const struct pair versions[] = {
	{ 1, 0x0300 }, { 2, 0x0301 }, { 3, 0x0302 }, { 4, 0x0303 }, { TLS_1_3, 0x0304 },
	{ 200, 0x0100 }, { 201, 0xfeff }, { 202, 0xfefd }, {}
};

static const struct pair groups[] = {
	{ 1, 21 }, { 2, 23 }, { 3, 24 }, { 4, 25 }, { 5, 19 }, { 6, 29 }, { 20, 30 },
	{ 16, 34 }, { 17, 35 }, { 18, 36 }, { 19, 37 }, { 13, 38 }, { 14, 39 }, { 15, 40 },
	{ 256, 256 }, { 257, 257 }, { 258, 258 }, { 259, 260 }, { 260, 259 },
	{ 512, 0x6399 }, { 513, 0x11eb }, { 514, 0x11ec }, { 516, 513 }, { 517, 514 },
	{ 518, 0x11ed }, {}
};

static const struct pair schemes[] = {
	{ 3, 0x0101 }, { 1, 0x0201 }, { 9, 0x0301 }, { 6, 0x0401 }, { 7, 0x0501 }, { 8, 0x0601 },
	{ 2, 0x0202 }, { 10, 0x0302 }, { 11, 0x0402 }, { 17, 0x0502 }, { 18, 0x0602 },
	{ 12, 0x0203 }, { 13, 0x0303 }, { 14, 0x0403 }, { 15, 0x0503 }, { 16, 0x0603 },
	{ 37, 0x0403 }, { 38, 0x0503 }, { 39, 0x0603 },
	{ 40, 0x0804 }, { 41, 0x0805 }, { 42, 0x0806 }, { 35, 0x0807 }, { 46, 0x0808 },
	{ 32, 0x0809 }, { 33, 0x080a }, { 34, 0x080b }, { 44, 0x0840 }, { 45, 0x0841 },
	{ 47, 0x0904 }, { 48, 0x0905 }, { 49, 0x0906 }, {}
};

static const struct pair key_types[] = {
	{ 1, NID_rsaEncryption }, { 2, NID_dsa }, { 4, NID_X9_62_id_ecPublicKey },
	{ 6, NID_rsassaPss }, { 7, NID_ED25519 }, { 12, NID_ED448 }, {}
};

/* A field becomes the number for the entry that the session points to at @offset, if any. */
static void entry_field(struct program *program, enum field field, int offset,
			const struct pair *numbers)
{
	size_t none = step(program, OP(LOAD64), OBJECT, SESSION, offset);

	step(program, OP(LOAD32), SPARE, OBJECT, ENTRY_ID);
	step_lookup(program, NUMBER, SPARE, numbers, UNNAMED);
	step_field(program, field, NUMBER);
	step_land(program, none);
}

static void suite(struct program *program)
{
	size_t none = step(program, OP(LOAD64), OBJECT, SESSION, SESSION_SUITE);

	step(program, OP(LOAD8), NUMBER, OBJECT, ENTRY_ID);
	step(program, OP(LOAD8), SPARE, OBJECT, ENTRY_ID + 1);
	step(program, OP(SCALE), NUMBER, SPARE, 256);
	step_field(program, FIELD_SUITE, NUMBER);
	step_land(program, none);
}

/* The server's, which is this end's if POINTER is set. */
static void scheme(struct program *program)
{
	size_t other;

	step(program, OP(LOAD32), SPARE, SESSION, GNUTLS->scheme);
	step_lookup(program, NUMBER, SPARE, schemes, 0);
	for (int serves = 0; serves < 2; serves++) {
		other = step_skip(program, OP(SKIP_NE), POINTER, serves);
		step_field(program, serves ? FIELD_SCHEME : FIELD_PEER_SCHEME, NUMBER);
		step_land(program, other);
	}
}

/* A certificate begins with a pointer to its key, and that with its size. */
static void own_key(struct program *program)
{
	if (GNUTLS->certificates < 0 || GNUTLS->key_type < 0)
		return;
	step_follow(program, OBJECT, SESSION, GNUTLS->certificates);
	step_follow(program, OBJECT, OBJECT, 0);
	step_load_field(program, FIELD_CERTIFICATE + CERTIFICATE_KEY_BITS, OP(LOAD32), OBJECT, 0);
	step(program, OP(LOAD32), SPARE, OBJECT, GNUTLS->key_type);
	step_lookup(program, NUMBER, SPARE, key_types, 0);
	step_field(program, FIELD_CERTIFICATE + CERTIFICATE_KEY_TYPE, NUMBER);
}

void gnutls_agreed(struct program *program)
{
	size_t other;

	step(program, OP(INT), NUMBER, argument(program, program->rule->key), 0);
	other = step_skip(program, OP(SKIP_EQ), NUMBER, 1);
	step_ends(program, step(program, OP(SET), OPS, OPS, 0));
	step_land(program, other);

	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_TLS);
	step(program, OP(LOAD32), NUMBER, SESSION, 0);
	step_lookup(program, POINTER, NUMBER, (const struct pair[]){ { SERVER, 1 }, {} }, 0);
	step_field(program, FIELD_SERVES, POINTER);
	/* A program that moves the bytes itself has a pointer here, which is no descriptor. */
	step(program, OP(LOAD64), SPARE, SESSION, GNUTLS->transport);
	step(program, OP(SOCKET), POINTER, SPARE, 0);
	entry_field(program, FIELD_VERSION, GNUTLS->version, versions);
	entry_field(program, FIELD_GROUP, GNUTLS->group, groups);
	suite(program);
	step_load_field(program, FIELD_RESUMED, OP(LOAD8), SESSION, GNUTLS->resumed);
	END_IF(SKIP_NE, NUMBER, 0);
	scheme(program);
	own_key(program);
}
