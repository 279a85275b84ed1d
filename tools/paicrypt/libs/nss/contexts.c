// SPDX-License-Identifier: GPL-2.0
/* Reading an algorithm and its parameters from the arguments of freebl's functions. */
#include <limits.h>
#include <openssl/obj_mac.h>

#include "libs/modulus.h"
#include "libs/names.h"
#include "libs/nss/nss.h"

/* In a SECItem and a SECHashObject, which are public. */
#define ITEM_DATA	8
#define ITEM_LENGTH	16
#define HASH_TYPE	60

#define TAG_SIZE	16
#define CHACHA_KEY_SIZE	32
#define DES_ENCRYPTS	0x5555

enum { P256 = 3, P384, P521, CURVE25519 = 58, ED25519 };

/* A call without data is no operation of a cipher. */
void nss_has_data(struct program *program)
{
	END_IF(SKIP_NE, BYTES, 0);
	step(program, OP(SET), OPS, OPS, 0);
}

/* That of the hash in POINTER. */
static void hmac(struct program *program)
{
	static const struct pair hmacs[] = {
		{ 2, PAI_HMAC_MD5 }, { 3, PAI_HMAC_SHA1 }, { 4, PAI_HMAC_SHA256 },
		{ 5, PAI_HMAC_SHA384 }, { 6, PAI_HMAC_SHA512 }, { 7, PAI_HMAC_SHA224 },
		{ 8, PAI_HMAC_SHA3_224 }, { 9, PAI_HMAC_SHA3_256 }, { 10, PAI_HMAC_SHA3_384 },
		{ 11, PAI_HMAC_SHA3_512 }, {}
	};

	step(program, OP(LOAD32), NUMBER, POINTER, HASH_TYPE);
	step_lookup(program, COUNTER, NUMBER, hmacs, PAI_OTHER_MAC);
}

void nss_hmac(struct program *program)
{
	step_follow(program, POINTER, ARG(1), HMAC_HASH);
	hmac(program);
}

/* Of a TLS record that was under CBC: a header, and a body that ends with the MAC itself. */
void nss_record_hmac(struct program *program)
{
	step_ends(program, step(program, OP(ADD), POINTER, ARG(4), 0));
	step(program, OP(LOAD32), BYTES, POINTER, 0);
	step(program, OP(INT), NUMBER, ARG(8), 0);
	step(program, OP(SCALE), BYTES, NUMBER, -1);
	step(program, OP(INT), NUMBER, ARG(10), 0);
	step(program, OP(SCALE), BYTES, NUMBER, 1);
	hmac(program);
}

void nss_drop_tag(struct program *program)
{
	size_t enough = step_skip(program, OP(SKIP_GT), BYTES, TAG_SIZE);

	step(program, OP(SET), BYTES, BYTES, TAG_SIZE);
	step_land(program, enough);
	step(program, OP(ADD), BYTES, BYTES, -TAG_SIZE);
}

/* The rule's value says whether it decrypts. */
void nss_aes(struct program *program)
{
	const int way = program->rule->value;
	const struct pair modes[] = {
		{ 1, PAI_AES_ECB_ENC + way }, { 2, PAI_AES_CBC_ENC + way },
		{ 3, PAI_AES_CTS_ENC + way }, { 4, PAI_AES_CTR_ENC + way },
		{ 5, PAI_AES_GCM_ENC + way }, {}
	};
	size_t whole;

	END_IF(SKIP_EQ, ARG(1), 0);
	step(program, OP(LOAD32), NUMBER, ARG(1), AES_MODE);
	step(program, OP(ADD), NUMBER, NUMBER, 1);
	step_lookup(program, COUNTER, NUMBER, modes, PAI_OTHER_AES_ENC + way);
	whole = step_skip(program, OP(SKIP_EQ), COUNTER, PAI_AES_GCM_ENC + way);
	END_IF(SKIP_NE, BYTES, 0);
	step_ends(program, step(program, OP(SET), OPS, OPS, 0));
	step_land(program, whole);
	if (way)
		nss_drop_tag(program);
}

void nss_aes_message(struct program *program)
{
	step_counter(program, PAI_AES_GCM_ENC);
	step(program, OP(SET), NUMBER, NUMBER, DECRYPTS_MESSAGE);
	step_ends(program, step(program, OP(RECALL), NUMBER, NUMBER, 0));
	step_counter(program, PAI_AES_GCM_DEC);
}

void nss_aes_key(struct program *program)
{
	static const struct pair sizes[] = { { 10, 16 }, { 12, 24 }, { 14, 32 }, {} };

	END_IF(SKIP_EQ, ARG(1), 0);
	step(program, OP(LOAD32), SPARE, ARG(1), AES_ROUNDS);
	step_lookup(program, NUMBER, SPARE, sizes, 0);
	step_field(program, FIELD_KEY_BYTES, NUMBER);
}

void nss_chacha_key(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, CHACHA_KEY_SIZE);
}

void nss_des(struct program *program)
{
	size_t encrypts;

	step(program, OP(LOAD32), NUMBER, ARG(1), DES_DIRECTION);
	encrypts = step_skip(program, OP(SKIP_EQ), NUMBER, DES_ENCRYPTS);
	step_counter(program, program->rule->counter + 1);
	step_land(program, encrypts);
	nss_has_data(program);
}

void nss_modulus(struct program *program)
{
	const struct rule *rule = program->rule;

	END_IF(SKIP_EQ, ARG(rule->key), 0);
	step_follow(program, POINTER, ARG(rule->key), rule->value + ITEM_DATA);
	step_ends(program, step(program, OP(LOAD32), SPARE, ARG(rule->key),
				rule->value + ITEM_LENGTH));
	step_modulus_bits(program);
}

void nss_bits(struct program *program)
{
	step(program, OP(INT), NUMBER, ARG(1), 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

/* OBJECT becomes the number of the curve. */
static void curve(struct program *program)
{
	END_IF(SKIP_EQ, ARG(program->rule->key), 0);
	step(program, OP(LOAD32), OBJECT, ARG(program->rule->key), EC_CURVE);
}

void nss_ec(struct program *program)
{
	curve(program);
	if (program->rule->counter == PAI_ECDH)
		step_counter_if(program, OBJECT, CURVE25519, PAI_X25519);
	if (program->rule->counter == PAI_ECDH_KEYGEN) {
		step_counter_if(program, OBJECT, CURVE25519, PAI_X25519_KEYGEN);
		step_counter_if(program, OBJECT, ED25519, PAI_ED25519_KEYGEN);
	}
}

void nss_curve(struct program *program)
{
	static const struct pair objects[] = {
		{ P256, NID_X9_62_prime256v1 }, { P384, NID_secp384r1 }, { P521, NID_secp521r1 }, {}
	};
	static const struct pair bits[] = { { P256, 256 }, { P384, 384 }, { P521, 521 }, {} };

	curve(program);
	step_lookup(program, NUMBER, OBJECT, objects, 0);
	step_field(program, FIELD_CURVE, NUMBER);
	step_lookup(program, NUMBER, OBJECT, bits, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

/* The numbers below this are those of Kyber before it was a standard. */
#define ML_KEM_768 3

void nss_kyber(struct program *program)
{
	step(program, OP(INT), NUMBER, ARG(1), 0);
	step(program, OP(ADD), NUMBER, NUMBER, -ML_KEM_768);
	END_IF(SKIP_GT, NUMBER, INT_MAX);
	step_counter(program, program->rule->value);
}

void nss_kyber_set(struct program *program)
{
	step(program, OP(INT), NUMBER, ARG(1), 0);
	END_IF(SKIP_NE, NUMBER, ML_KEM_768);
	step_set_field(program, FIELD_PARAMETER_SET, parameter_set_by_name("ML-KEM-768"));
}
