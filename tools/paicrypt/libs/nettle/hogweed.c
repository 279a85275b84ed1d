// SPDX-License-Identifier: GPL-2.0
/* Hogweed, which has Nettle's public keys. Of a key, only a public size is read. */
#include "base/util.h"
#include "libs/find.h"
#include "libs/nettle/nettle.h"

/* An RSA key begins with its size in bytes, and the public one goes on with the modulus. */
#define RSA_MODULUS	8
/* A curve is opaque, so this is held against its getter. */
#define CURVE_BITS	0

#define KEY argument(program, program->rule->key)

static void rsa(struct program *program)
{
	step(program, OP(ADD), OBJECT, KEY, 0);
	nettle_integer_bits(program, RSA_MODULUS);
}

static void rsa_private(struct program *program)
{
	step(program, OP(LOAD64), NUMBER, KEY, 0);
	step(program, OP(SET), SPARE, SPARE, 0);
	step(program, OP(SCALE), NUMBER, SPARE, 8);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

static void bits(struct program *program)
{
	step(program, OP(INT), NUMBER, KEY, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

/* Parameters and keys alike begin with the prime. */
static void dsa(struct program *program)
{
	step(program, OP(ADD), OBJECT, KEY, 0);
	nettle_integer_bits(program, 0);
}

/* A point or a scalar begins with its curve. */
static void curve(struct program *program)
{
	step_follow(program, OBJECT, KEY, 0);
	step(program, OP(LOAD16), SPARE, OBJECT, CURVE_BITS);
	nettle_nist_curve(program);
}

#define CALL			(PROBE(OP) | PROBE(DIRECT) | PROBE(STAYS))
#define WHOLE(counter, ...)	{ PAI_##counter, CALL | RULE_HIDES, __VA_ARGS__ }
/* It finishes the hash of its message, which counts. */
#define HASHED(counter, ...)	{ PAI_##counter, CALL, .purpose = FOR_SIGNATURE, __VA_ARGS__ }
#define SETUP			{ 0, RULE_HIDES | RULE_SILENT }
#define WITH(how, argument)	.describe = how, .key = (argument)

/* A name with %s stands for one with each of the hashes. */
static const struct {
	const char *name;
	struct rule rule;
} functions[] = {
	{ "rsa_%s_sign", HASHED(RSA_SIGN, WITH(rsa_private, 1)) },
	{ "rsa_%s_sign_tr", HASHED(RSA_SIGN, WITH(rsa, 1)) },
	{ "rsa_%s_verify", HASHED(RSA_VERIFY, WITH(rsa, 1)) },
	{ "rsa_%s_sign_digest", WHOLE(RSA_SIGN, WITH(rsa_private, 1)) },
	{ "rsa_%s_sign_digest_tr", WHOLE(RSA_SIGN, WITH(rsa, 1)) },
	{ "rsa_%s_verify_digest", WHOLE(RSA_VERIFY, WITH(rsa, 1)) },
	{ "rsa_pkcs1_sign", WHOLE(RSA_SIGN, WITH(rsa_private, 1)) },
	{ "rsa_pkcs1_sign_tr", WHOLE(RSA_SIGN, WITH(rsa, 1)) },
	{ "rsa_pkcs1_verify", WHOLE(RSA_VERIFY, WITH(rsa, 1)) },
	{ "rsa_pss_%s_sign_digest_tr", WHOLE(RSA_SIGN, WITH(rsa, 1)) },
	{ "rsa_pss_%s_verify_digest", WHOLE(RSA_VERIFY, WITH(rsa, 1)) },
	{ "rsa_encrypt", WHOLE(RSA_ENC, WITH(rsa, 1)) },
	{ "rsa_oaep_%s_encrypt", WHOLE(RSA_ENC, WITH(rsa, 1)) },
	{ "rsa_decrypt", WHOLE(RSA_DEC, WITH(rsa_private, 1)) },
	{ "rsa_decrypt_tr", WHOLE(RSA_DEC, WITH(rsa, 1)) },
	{ "rsa_sec_decrypt", WHOLE(RSA_DEC, WITH(rsa, 1)) },
	{ "rsa_oaep_%s_decrypt", WHOLE(RSA_DEC, WITH(rsa, 1)) },
	{ "rsa_generate_keypair", WHOLE(RSA_KEYGEN, WITH(bits, 7)) },
	{ "dsa_sign", WHOLE(DSA_SIGN, WITH(dsa, 1), .target = TO_MODE) },
	{ "dsa_verify", WHOLE(DSA_VERIFY, WITH(dsa, 1), .target = TO_MODE) },
	{ "dsa_%s_sign", HASHED(DSA_SIGN, WITH(dsa, 1)) },
	{ "dsa_%s_verify", HASHED(DSA_VERIFY, WITH(dsa, 1)) },
	{ "dsa_%s_sign_digest", WHOLE(DSA_SIGN, WITH(dsa, 1), .jumps = TO_MODE) },
	{ "dsa_%s_verify_digest", WHOLE(DSA_VERIFY, WITH(dsa, 1), .jumps = TO_MODE) },
	{ "dsa_generate_keypair", WHOLE(DSA_KEYGEN, WITH(dsa, 1)) },
	{ "dsa_compat_generate_keypair", WHOLE(DSA_KEYGEN, WITH(bits, 7)) },
	{ "ecdsa_sign", WHOLE(ECDSA_SIGN, WITH(curve, 1)) },
	{ "ecdsa_verify", WHOLE(ECDSA_VERIFY, WITH(curve, 1)) },
	{ "ecdsa_generate_keypair", WHOLE(ECDH_KEYGEN, WITH(curve, 1)) },
	{ "ecc_point_mul", WHOLE(ECDH, WITH(curve, 1)) },
	{ "ecc_point_mul_g", WHOLE(ECDH_KEYGEN, WITH(curve, 1)) },
	{ "gostdsa_sign", WHOLE(ECRDSA_SIGN) },
	{ "gostdsa_verify", WHOLE(ECRDSA_VERIFY) },
	{ "gostdsa_vko", WHOLE(OTHER_KEX) },
	{ "curve25519_mul", WHOLE(X25519) },
	{ "curve25519_mul_g", WHOLE(X25519_KEYGEN) },
	{ "curve448_mul", WHOLE(X448) },
	{ "curve448_mul_g", WHOLE(X448_KEYGEN) },
	{ "ed25519_sha512_sign", WHOLE(ED25519_SIGN) },
	{ "ed25519_sha512_verify", WHOLE(ED25519_VERIFY) },
	{ "ed25519_sha512_public_key", WHOLE(ED25519_KEYGEN) },
	{ "ed448_shake256_sign", WHOLE(ED448_SIGN) },
	{ "ed448_shake256_verify", WHOLE(ED448_VERIFY) },
	{ "ed448_shake256_public_key", WHOLE(ED448_KEYGEN) },
	{ "pss_encode_mgf1", SETUP },
	{ "pss_verify_mgf1", SETUP },
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	static const char *const hashes[] = { "md5", "sha1", "sha256", "sha384", "sha512" };

	if (!nettle_check(image, "Hogweed", HOGWEED_SONAME, finding))
		return;
	plan->flags = PROBE(PLUGIN);
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		for (size_t j = 0; j < ARRAY_SIZE(hashes); j++)
			plan_add(plan, nettle_function(image, functions[i].name, hashes[j]),
				 &functions[i].rule);
	if (!image_symbol(image, "nettle_rsa_pkcs1_verify", STT_FUNC))
		finding->reason = xstrdup("this build lacks nettle_rsa_pkcs1_verify");
	else if (!find_load(plan, "nettle_ecc_bit_size", CURVE_BITS))
		finding->reason = xstrdup("its layout does not check out, at nettle_ecc_bit_size");
}

extern const struct trial hogweed_trial;

static const struct library hogweed = {
	.name = "Hogweed",
	.soname = "libhogweed[.-]*",
	.installed = INSTALLED(HOGWEED_SONAME),
	.trial = &hogweed_trial,
	.examine = examine,
};

REGISTER_LIBRARY(hogweed);
