// SPDX-License-Identifier: GPL-2.0
/* The calls that take raw keys, and an algorithm's number first. */
#include <openssl/obj_mac.h>

#include "base/util.h"
#include "libs/gcrypt/gcrypt.h"
#include "libs/names.h"

#define AS_KEM(name)	{ PAI_##name##_KEYGEN, PAI_##name##_ENCAP, PAI_##name##_DECAP }
#define AS_KEX(name)	{ PAI_##name##_KEYGEN, PAI_##name, PAI_##name }

static const struct {
	__u16 number, counters[3], curve, bits;
	const char *set;
} kems[] = {
	{ 1, AS_KEM(SNTRUP761) },
	{ 3, AS_KEM(ML_KEM), .set = "ML-KEM-512" },
	{ 4, AS_KEM(ML_KEM), .set = "ML-KEM-768" },
	{ 5, AS_KEM(ML_KEM), .set = "ML-KEM-1024" },
	{ 31, AS_KEX(X25519) },
	{ 32, AS_KEX(X448) },
	{ 33, AS_KEX(ECDH), NID_brainpoolP256r1, 256 },
	{ 34, AS_KEX(ECDH), NID_brainpoolP384r1, 384 },
	{ 35, AS_KEX(ECDH), NID_brainpoolP512r1, 512 },
	{ 36, AS_KEX(ECDH), NID_X9_62_prime256v1, 256 },
	{ 37, AS_KEX(ECDH), NID_secp384r1, 384 },
	{ 38, AS_KEX(ECDH), NID_secp521r1, 521 },
	{ 41, AS_KEX(X25519) },
	{ 42, AS_KEX(X448) },
	{ 43, AS_KEX(ECDH), NID_X9_62_prime256v1, 256 },
	{ 44, AS_KEX(ECDH), NID_secp384r1, 384 },
	{ 45, AS_KEX(ECDH), NID_secp521r1, 521 },
};

void gcrypt_kem(struct program *program)
{
	static const __u16 others[] = AS_KEM(OTHER);
	struct pair pairs[ARRAY_SIZE(kems) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(kems); i++)
		pairs[i] = (struct pair){ kems[i].number, kems[i].counters[program->rule->value] };
	step(program, OP(INT), NUMBER, ARG(1), 0);
	step_lookup(program, COUNTER, NUMBER, pairs, others[program->rule->value]);
}

void gcrypt_kem_set(struct program *program)
{
	step(program, OP(INT), OBJECT, ARG(1), 0);
	for (size_t i = 0; i < ARRAY_SIZE(kems); i++) {
		size_t other = step_skip(program, OP(SKIP_NE), OBJECT, kems[i].number);

		if (kems[i].set)
			step_set_field(program, FIELD_PARAMETER_SET,
				       parameter_set_by_name(kems[i].set));
		if (kems[i].curve) {
			step_set_field(program, FIELD_CURVE, kems[i].curve);
			step_set_field(program, FIELD_KEY_BITS, kems[i].bits);
		}
		step_land(program, other);
	}
}

/* Without a point, it makes a public key. */
void gcrypt_mul_point(struct program *program)
{
	static const struct pair exchanges[] = { { 1, PAI_X25519 }, { 2, PAI_X448 }, {} };
	static const struct pair keys[] = { { 1, PAI_X25519_KEYGEN }, { 2, PAI_X448_KEYGEN }, {} };

	step(program, OP(INT), NUMBER, ARG(1), 0);
	step_lookup(program, COUNTER, NUMBER, exchanges, PAI_OTHER_KEX);
	END_IF(SKIP_NE, ARG(4), 0);
	step_lookup(program, COUNTER, NUMBER, keys, PAI_OTHER_KEYGEN);
}
