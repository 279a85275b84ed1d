// SPDX-License-Identifier: GPL-2.0
/*
 * What decides an operation's strength: sizes, curves, parameter sets and costs.
 * Of a key, only the length of its public modulus or order is read.
 */
#include "libs/openssl/openssl.h"

/* An array of OSSL_PARAM ends with one that has no name. */
#define PARAM_SIZE		40
#define PARAM_TYPE		8
#define PARAM_DATA		16
#define LAST_INTEGER_TYPE	2
#define MAX_PARAMS		12

/* OBJECT becomes the key. The rule ends if there is none. False if its place is unknown. */
static bool find_key(struct program *program)
{
	int at = program->rule->value;

	if (at != SOMEWHERE)
		step_ends(program, step(program, OP(ADD), OBJECT, KEY, 0));
	if (at >= 0)
		step_follow(program, OBJECT, OBJECT, at);
	return at != SOMEWHERE;
}

/* @field becomes the size of the BIGNUM that is OBJECT's @member, or with -1 its first. */
void openssl_bignum_bits(struct program *program, enum field field, int member)
{
	size_t none[2];

	if ((member >= 0 && AT(member) < 0) || AT(BIGNUM_LENGTH) < 0 || AT(BIGNUM_WORDS) < 0)
		return;
	none[0] = step(program, OP(LOAD64), OBJECT, OBJECT, member < 0 ? 0 : AT(member));
	step(program, OP(LOAD32), NUMBER, OBJECT, AT(BIGNUM_LENGTH));
	none[1] = step(program, OP(LOAD64), OBJECT, OBJECT, AT(BIGNUM_WORDS));
	step(program, OP(WIDTH), NUMBER, OBJECT, 0);
	step_field(program, field, NUMBER);
	step_land(program, none[0]);
	step_land(program, none[1]);
}

static void read_member(struct program *program, enum field field, int from, enum member member)
{
	if (AT(member) >= 0)
		step_load_field(program, field, OP(LOAD32), from, AT(member));
}

void openssl_rsa(struct program *program)
{
	if (find_key(program))
		openssl_bignum_bits(program, FIELD_KEY_BITS, RSA_MODULUS);
}

void openssl_dsa(struct program *program)
{
	if (find_key(program))
		openssl_bignum_bits(program, FIELD_KEY_BITS, DSA_PRIME);
}

/* Those that a key will be made from. They begin with the prime. */
void openssl_dsa_parameters(struct program *program)
{
	if (AT(DSA_KEYGEN_PARAMETERS) < 0)
		return;
	step_follow(program, OBJECT, KEY, AT(DSA_KEYGEN_PARAMETERS));
	openssl_bignum_bits(program, FIELD_KEY_BITS, -1);
}

void openssl_dh(struct program *program)
{
	if (find_key(program))
		openssl_bignum_bits(program, FIELD_KEY_BITS, DH_PRIME);
}

void openssl_ec(struct program *program)
{
	if (AT(EC_KEY_GROUP) < 0 || !find_key(program))
		return;
	step_follow(program, OBJECT, OBJECT, AT(EC_KEY_GROUP));
	read_member(program, FIELD_CURVE, OBJECT, GROUP_CURVE);
	openssl_bignum_bits(program, FIELD_KEY_BITS, GROUP_ORDER);
}

/* The argument is the size of a key to be made. */
void openssl_bits(struct program *program)
{
	step(program, OP(INT), NUMBER, KEY, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

void openssl_keygen_bits(struct program *program)
{
	read_member(program, FIELD_KEY_BITS, KEY, RSA_KEYGEN_BITS);
}

void openssl_cipher_key(struct program *program)
{
	step_follow(program, OBJECT, KEY, AT(CIPHER_CTX_CIPHER));
	read_member(program, FIELD_KEY_BYTES, OBJECT, CIPHER_KEY_SIZE);
}

/* A post-quantum key points to its set, which has a NID. */
static void parameter_set(struct program *program, enum member set, enum member nid)
{
	if (AT(set) < 0 || !find_key(program))
		return;
	step_follow(program, OBJECT, OBJECT, AT(set));
	read_member(program, FIELD_PARAMETER_SET, OBJECT, nid);
}

void openssl_ml_kem(struct program *program)
{
	parameter_set(program, ML_KEM_KEY_SET, ML_KEM_SET_NID);
}

void openssl_ml_dsa(struct program *program)
{
	parameter_set(program, ML_DSA_KEY_SET, ML_DSA_SET_NID);
}

void openssl_slh_dsa(struct program *program)
{
	parameter_set(program, SLH_DSA_KEY_SET, SLH_DSA_SET_NID);
}

void openssl_ml_kem_keygen(struct program *program)
{
	read_member(program, FIELD_PARAMETER_SET, KEY, ML_KEM_KEYGEN_NID);
}

/* Each set has a function of its own. */
void openssl_named_set(struct program *program)
{
	step_set_field(program, FIELD_PARAMETER_SET, program->rule->value);
}

/* A setting: where the context has it, and the first two bytes of its parameter's name. */
struct setting {
	enum field field;
	enum member member;
	const char *name;
};

/* The call may bring settings, which then replace the context's. No other data is read. */
static void read_settings(struct program *program, const struct setting *settings, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		read_member(program, settings[i].field, KEY, settings[i].member);
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 4), 0));
	for (int at = 0; at < MAX_PARAMS * PARAM_SIZE; at += PARAM_SIZE) {
		size_t no_integer;

		step_follow(program, OBJECT, POINTER, at);
		step(program, OP(LOAD32), SPARE, POINTER, at + PARAM_TYPE);
		no_integer = step_skip(program, OP(SKIP_GT), SPARE, LAST_INTEGER_TYPE);
		step(program, OP(LOAD16), SPARE, OBJECT, 0);
		for (size_t i = 0; i < nr; i++) {
			const char *name = settings[i].name;
			size_t other = step_skip(program, OP(SKIP_NE), SPARE,
						 name[0] | name[1] << 8);

			step_follow(program, OBJECT, POINTER, at + PARAM_DATA);
			step_load_field(program, settings[i].field, OP(LOAD32), OBJECT, 0);
			step_land(program, other);
		}
		step_land(program, no_integer);
	}
}

void openssl_pbkdf2(struct program *program)
{
	step_set_field(program, FIELD_KDF, KDF_PBKDF2);
	read_settings(program, &(struct setting){ FIELD_COST, PBKDF2_ITERATIONS, "iter" }, 1);
}

void openssl_scrypt(struct program *program)
{
	static const struct setting settings[] = {
		{ FIELD_COST, SCRYPT_N, "n" }, { FIELD_MEMORY, SCRYPT_R, "r" },
	};

	step_set_field(program, FIELD_KDF, KDF_SCRYPT);
	read_settings(program, settings, 2);
}

void openssl_argon2(struct program *program)
{
	static const struct setting settings[] = {
		{ FIELD_COST, ARGON2_PASSES, "iter" }, { FIELD_MEMORY, ARGON2_MEMORY, "memcost" },
	};

	if (AT(ARGON2_TYPE) < 0)
		return;
	step(program, OP(LOAD32), NUMBER, KEY, AT(ARGON2_TYPE));
	step(program, OP(ADD), NUMBER, NUMBER, KDF_ARGON2D);
	step_field(program, FIELD_KDF, NUMBER);
	read_settings(program, settings, 2);
}

/* Without a password, it only tells the size of the key. */
void openssl_bytes_to_key(struct program *program)
{
	END_IF(SKIP_EQ, argument(program, 4), 0);
	step_set_field(program, FIELD_KDF, KDF_BYTES_TO_KEY);
	step(program, OP(INT), NUMBER, argument(program, 6), 0);
	step_field(program, FIELD_COST, NUMBER);
}
