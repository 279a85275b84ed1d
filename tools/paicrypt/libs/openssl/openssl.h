/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about OpenSSL share. */
#ifndef PAICRYPT_LIBS_OPENSSL_OPENSSL_H
#define PAICRYPT_LIBS_OPENSSL_OPENSSL_H

#include "libs/find.h"
#include "libs/flow.h"
#include "libs/library.h"

/* Members of OpenSSL's structures, each named for its structure first. */
enum member {
	MD_NID, MD_SIZE, MD_BLOCK_SIZE, MD_CTX_MD, HMAC_MD,
	CIPHER_NID, CIPHER_BLOCK_SIZE, CIPHER_KEY_SIZE, CIPHER_NAME,
	CIPHER_CTX_CIPHER, CIPHER_CTX_ENCRYPTS, CMAC_CIPHER_CTX,
	BIGNUM_WORDS, BIGNUM_LENGTH, RSA_MODULUS, DH_PRIME, DSA_PRIME,
	EC_KEY_GROUP, GROUP_ORDER, GROUP_CURVE,
	X509_KEY, X509_SIGNATURE, OBJECT_NID, X509_KEY_PKEY, PKEY_TYPE, PKEY_BITS, PKEY_KEY,
	BIO_ITS_METHOD, BIO_METHOD_TYPE, BIO_IS_SET, BIO_DESCRIPTOR,
	PKEY_CTX_METHOD, PKEY_METHOD_NID,
	/* A provider's. */
	KECCAK_BLOCK_SIZE, KECCAK_PAD, KECCAK_STATE, SIGNATURE_OPERATION,
	EXCHANGE_KEY_SIZE, ECX_KEY_TYPE, RSA_KEYGEN_BITS, DSA_KEYGEN_PARAMETERS,
	ML_KEM_KEY_SET, ML_KEM_SET_NID, ML_KEM_KEYGEN_NID,
	ML_DSA_KEY_SET, ML_DSA_SET_NID, SLH_DSA_KEY_SET, SLH_DSA_SET_NID,
	PBKDF2_ITERATIONS, SCRYPT_N, SCRYPT_R, ARGON2_PASSES, ARGON2_MEMORY, ARGON2_TYPE,
	NR_MEMBERS
};

/* The ways from a connection, which have no root if they were not found; and two offsets. */
struct connection {
	struct value version, serves, resumed, session, reader;
	struct value scheme, peer_scheme, credentials, group, suite, peer_certificate;
	int scheme_code, credentials_certificate;
};

/**
 * struct layout - what a copy has shown of itself
 * @major: of its version
 * @fips: it is the provider, whose own digests and ciphers have no NID
 * @at: the offset of each member, or -1
 * @connection: libssl's
 */
struct layout {
	int major;
	bool fips;
	int at[NR_MEMBERS];
	struct connection connection;
};

#define LAYOUT		((const struct layout *)program->layout)
#define AT(member)	(LAYOUT->at[member])

/* Several of a provider's tables have an algorithm of one name. Their functions tell which. */
enum table { ANY, KEYS, DECODER, SIGNATURE, EXCHANGE, OTHER };

#define FN(number)	(1ULL << (number))
#define MAX_FUNCTIONS	64
#define SIGN_MESSAGE_INIT 27

/* Its first name, the set of its functions' numbers, and the address of their table. */
struct algorithm {
	char name[32];
	enum table table;
	__u64 has, dispatch;
};

/**
 * struct copy - a copy that is being examined
 * @plan: for its file
 * @finding: the same
 * @layout: the plan's
 * @flow: to learn that with
 * @algorithms: its provider's
 * @nr_algorithms: how many those are
 * @tables: the section that has them
 * @embedded: other code shares its file
 */
struct copy {
	struct plan *plan;
	struct finding *finding;
	struct layout *layout;
	struct flow *flow;
	struct algorithm *algorithms;
	size_t nr_algorithms;
	struct section tables;
	bool embedded;
};

/* What some members hold. Keccak's block is what is left of its state after twice the strength. */
#define KECCAK_BLOCK(bits)	((1600 - 2 * (bits)) / 8)
#define KECCAK_PAD_SHA3		0x06
#define XOF_STATE_SQUEEZE	3
#define X448_KEY_SIZE		56
#define SIGNS_MESSAGE		(1 << 14)

/* The arguments that a rule looks into. */
#define CONTEXT		argument(program, program->rule->context)
#define KEY		argument(program, program->rule->key)

#define UPDATE(name, more, ...)	\
	{ name, PROBE(DIGEST) | (more), .context = 1, .length = 3, .target = TO_HASH_UPDATE, \
	  __VA_ARGS__ }
#define FINAL(name, more, ...)	{ name, PROBE(OP) | PROBE(DIGEST) | (more), __VA_ARGS__ }
#define WHOLE(name, ...)	{ name, RULE_HIDES | PROBE(OP), __VA_ARGS__ }

/* A public-key operation takes long enough to keep its probe under any budget. */
#define PUBLIC_KEY		(RULE_HIDES | PROBE(OP) | PROBE(STAYS))
#define SLOW(name, ...)		{ name, PUBLIC_KEY, __VA_ARGS__ }
/* The older calls jump to their key's method. */
#define METHOD(name, ...)	{ name, PUBLIC_KEY | PROBE(ENCLOSES), __VA_ARGS__ }
/* Setting up a key is no operation, and neither is the crypto that it takes. */
#define SETUP			{ 0, RULE_HIDES | RULE_SILENT }
/* It is no operation itself, and says what those that it makes are for. */
#define SERVES(what)		{ 0, RULE_SILENT, .purpose = FOR_##what }
#define DERIVES(how, ...)	\
	{ 0, PROBE(EVENT) | PROBE(STAYS), .purpose = FOR_KDF, .describe = openssl_##how, \
	  __VA_ARGS__ }

/* In a rule: the argument is a key of this kind; or the first is a context that has one. */
#define WITH(kind, argument)	.describe = openssl_##kind, .key = (argument), .value = THE_KEY
#define WITHIN(kind)		.describe = openssl_##kind, .key = 1, .value = SOMEWHERE

/* Such a rule's value, in place of an offset. */
enum { SOMEWHERE = -1, THE_KEY = -2 };

#define HMAC_UPDATE	{ 0, RULE_HIDES, openssl_hmac, .context = 1, .length = 3, \
			  .jumps = TO_HASH_UPDATE }
#define HMAC_FINAL	WHOLE(0, openssl_hmac, .context = 1)
#define CMAC_UPDATE	{ 0, RULE_HIDES, openssl_cmac, .context = 1, .length = 3 }
#define CMAC_FINAL	WHOLE(0, openssl_cmac, .context = 1, .output = 2)

/* copy.c */
void openssl_open(struct copy *copy, struct plan *plan, struct finding *finding);
void openssl_close(struct copy *copy);
__u64 openssl_function(const struct copy *copy, const char *name);
void openssl_caveat(struct copy *copy, const char *text);

/* dispatch.c: the algorithms of libcrypto's default provider, or of the FIPS one. */
void openssl_list_algorithms(struct copy *copy);
__u64 algorithm_function(const struct copy *copy, const struct algorithm *algorithm, int number);

/* That of the first algorithm in @table whose name fits @pattern and that has one; or 0. */
__u64 openssl_provided(const struct copy *copy, const char *pattern, enum table table, int number);

/* Follows that function, for what it does with its first argument. */
void openssl_follow(struct copy *copy, const char *pattern, enum table table, int number,
		    int depth);

/* Each of these returns what is required and was not found, or NULL. */
const char *openssl_learn_getters(struct copy *copy);
const char *openssl_learn_fips(struct copy *copy);
const char *openssl_add_exported(struct copy *copy);
const char *openssl_add_provided(struct copy *copy);
const char *openssl_add_hidden(struct copy *copy);
const char *openssl_add_methods(struct copy *copy);
const char *openssl_add_handshakes(struct copy *copy);

/* inlined.c: after the exported functions. */
void openssl_add_inlined(struct copy *copy);

/* getters.c: what a libssl in another file takes for libcrypto's layout. */
void openssl_assume_layout(struct layout *layout);

/* private.c */
void openssl_learn_provider(struct copy *copy);
int openssl_learn_key(struct copy *copy, const char *pattern, enum table table);

/* connection.c: returns the function that ends a handshake, or 0. */
__u64 openssl_learn_connection(struct copy *copy);

/* embedded.c: makes the image's code that of OpenSSL alone. False if it has no symbols. */
bool openssl_narrow(struct copy *copy);

/* For a rule's @read, from contexts.c and ciphers.c: the algorithm in each kind of context. */
void openssl_sha256(struct program *program);
void openssl_sha512(struct program *program);
void openssl_keccak(struct program *program);
void openssl_squeeze(struct program *program);
void openssl_hmac(struct program *program);
void openssl_record_hmac(struct program *program);
void openssl_ecx(struct program *program);
void openssl_ecx_by_size(struct program *program);
void openssl_ecx_keygen(struct program *program);
void openssl_signature(struct program *program);
void openssl_cmac(struct program *program);
void openssl_encrypt_update(struct program *program);
void openssl_decrypt_update(struct program *program);
void openssl_encrypt_final(struct program *program);
void openssl_decrypt_final(struct program *program);
void openssl_either_update(struct program *program);
void openssl_either_final(struct program *program);
void openssl_cipher(struct program *program);
void openssl_cipher_ctrl(struct program *program);

/* For a rule's @describe, from parameters.c. */
void openssl_bignum_bits(struct program *program, enum field field, int member);
void openssl_rsa(struct program *program);
void openssl_dsa(struct program *program);
void openssl_dsa_parameters(struct program *program);
void openssl_dh(struct program *program);
void openssl_ec(struct program *program);
void openssl_bits(struct program *program);
void openssl_keygen_bits(struct program *program);
void openssl_cipher_key(struct program *program);
void openssl_ml_kem(struct program *program);
void openssl_ml_kem_keygen(struct program *program);
void openssl_ml_dsa(struct program *program);
void openssl_slh_dsa(struct program *program);
void openssl_named_set(struct program *program);
void openssl_pbkdf2(struct program *program);
void openssl_scrypt(struct program *program);
void openssl_argon2(struct program *program);
void openssl_bytes_to_key(struct program *program);

#endif
