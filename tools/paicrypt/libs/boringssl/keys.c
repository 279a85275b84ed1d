// SPDX-License-Identifier: GPL-2.0
/*
 * Public-key operations. Each way in is probed, since one may have another inlined. Of a key,
 * only its curve or the length of its public modulus is read.
 */
#include <openssl/obj_mac.h>
#include <stdio.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"
#include "libs/names.h"

/* The public BIGNUM begins with a pointer to its words. */
#define BIGNUM_WORDS 8

/* OBJECT becomes what the key points to at @offset. False if that is unknown. */
static bool follow_key(struct program *program, int offset)
{
	if (offset < 0)
		return false;
	step_ends(program, step(program, OP(ADD), OBJECT, KEY, 0));
	step_follow(program, OBJECT, OBJECT, offset);
	return true;
}

static void modulus(struct program *program, int offset)
{
	if (!follow_key(program, offset))
		return;
	step(program, OP(LOAD32), NUMBER, OBJECT, BIGNUM_WORDS);
	step_follow(program, OBJECT, OBJECT, 0);
	step(program, OP(WIDTH), NUMBER, OBJECT, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

static void rsa(struct program *program)
{
	modulus(program, LAYOUT->rsa_modulus);
}

static void dsa(struct program *program)
{
	modulus(program, LAYOUT->dsa_prime);
}

static void dh(struct program *program)
{
	modulus(program, LAYOUT->dh_prime);
}

static void ec(struct program *program)
{
	static const struct pair sizes[] = {
		{ NID_secp224r1, 224 }, { NID_X9_62_prime256v1, 256 }, { NID_secp256k1, 256 },
		{ NID_secp384r1, 384 }, { NID_secp521r1, 521 }, {}
	};

	if (LAYOUT->group_curve < 0 || !follow_key(program, LAYOUT->ec_group))
		return;
	step_load_field(program, FIELD_CURVE, OP(LOAD32), OBJECT, LAYOUT->group_curve);
	step_lookup(program, OBJECT, NUMBER, sizes, 0);
	step_field(program, FIELD_KEY_BITS, OBJECT);
}

static void bits(struct program *program)
{
	step(program, OP(INT), NUMBER, KEY, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

static void parameter_set(struct program *program)
{
	step_set_field(program, FIELD_PARAMETER_SET, program->rule->value);
}

/* It takes long enough to keep its probe under any budget. */
#define SLOW(name, ...)		{ name, RULE_HIDES | PROBE(OP) | PROBE(STAYS), __VA_ARGS__ }
#define WITH(name, kind, at)	SLOW(name, .describe = (kind), .key = (at))

static const struct entry entries[] = {
	{ "RSA_sign", WITH(PAI_RSA_SIGN, rsa, 6) },
	{ "rsa_sign_no_self_test", WITH(PAI_RSA_SIGN, rsa, 6) },
	{ "RSA_sign_pss_mgf1", WITH(PAI_RSA_SIGN, rsa, 1) },
	{ "RSA_sign_raw", WITH(PAI_RSA_SIGN, rsa, 1) },
	{ "RSA_private_encrypt", WITH(PAI_RSA_SIGN, rsa, 4) },
	{ "RSA_verify", WITH(PAI_RSA_VERIFY, rsa, 6) },
	{ "rsa_verify_no_self_test", WITH(PAI_RSA_VERIFY, rsa, 6) },
	{ "RSA_verify_pss_mgf1", WITH(PAI_RSA_VERIFY, rsa, 1) },
	{ "RSA_verify_raw", WITH(PAI_RSA_VERIFY, rsa, 1) },
	{ "RSA_public_decrypt", WITH(PAI_RSA_VERIFY, rsa, 4) },
	{ "RSA_encrypt", WITH(PAI_RSA_ENC, rsa, 1) },
	{ "RSA_public_encrypt", WITH(PAI_RSA_ENC, rsa, 4) },
	{ "RSA_decrypt", WITH(PAI_RSA_DEC, rsa, 1) },
	{ "RSA_private_decrypt", WITH(PAI_RSA_DEC, rsa, 4) },
	{ "RSA_generate_key_ex", WITH(PAI_RSA_KEYGEN, bits, 2) },
	{ "RSA_generate_key_fips", WITH(PAI_RSA_KEYGEN, bits, 2) },
	{ "RSA_generate_key_ex_maybe_fips", SLOW(PAI_RSA_KEYGEN) },
	{ "RSA_padding_add_PKCS1_PSS_mgf1", SETUP },
	{ "RSA_padding_add_PKCS1_OAEP_mgf1", SETUP },
	{ "RSA_padding_check_PKCS1_OAEP_mgf1", SETUP },
	{ "RSA_verify_PKCS1_PSS_mgf1", SETUP },
	{ "RSA_check_fips", SETUP },

	{ "DSA_do_sign", WITH(PAI_DSA_SIGN, dsa, 3) },
	{ "DSA_do_check_signature", WITH(PAI_DSA_VERIFY, dsa, 5) },
	{ "DSA_generate_key", WITH(PAI_DSA_KEYGEN, dsa, 1) },
	{ "DSA_generate_parameters_ex", SETUP },
	{ "DH_compute_key", WITH(PAI_DH, dh, 3) },
	{ "DH_compute_key_padded", WITH(PAI_DH, dh, 3) },
	{ "DH_compute_key_hashed", WITH(PAI_DH, dh, 1) },
	{ "DH_generate_key", WITH(PAI_DH_KEYGEN, dh, 1) },
	{ "DH_generate_parameters_ex", SETUP },

	{ "ECDSA_sign", WITH(PAI_ECDSA_SIGN, ec, 6) },
	{ "ECDSA_sign_p1363", WITH(PAI_ECDSA_SIGN, ec, 6) },
	{ "ECDSA_do_sign", WITH(PAI_ECDSA_SIGN, ec, 3) },
	{ "ECDSA_verify", WITH(PAI_ECDSA_VERIFY, ec, 6) },
	{ "ECDSA_verify_p1363", WITH(PAI_ECDSA_VERIFY, ec, 5) },
	{ "ECDSA_do_verify", WITH(PAI_ECDSA_VERIFY, ec, 4) },
	{ "ECDH_compute_key", WITH(PAI_ECDH, ec, 4) },
	{ "ECDH_compute_key_fips", WITH(PAI_ECDH, ec, 4) },
	{ "ECDH_compute_shared_secret", WITH(PAI_ECDH, ec, 4) },
	{ "EC_KEY_generate_key", WITH(PAI_ECDH_KEYGEN, ec, 1) },
	{ "EC_KEY_generate_key_fips", WITH(PAI_ECDH_KEYGEN, ec, 1) },
	{ "EC_KEY_check_fips", SETUP },

	{ "X25519", SLOW(PAI_X25519) },
	{ "X25519_keypair", SLOW(PAI_X25519_KEYGEN) },
	{ "ED25519_sign", SLOW(PAI_ED25519_SIGN) },
	{ "ed25519_sign_internal", SLOW(PAI_ED25519_SIGN) },
	{ "ED25519_verify", SLOW(PAI_ED25519_VERIFY) },
	{ "ed25519_verify_internal", SLOW(PAI_ED25519_VERIFY) },
	{ "pkey_ed25519_verify_message", SLOW(PAI_ED25519_VERIFY) },
	{ "pkey_ed25519_keygen", SLOW(PAI_ED25519_KEYGEN) },
	{ "ED25519_keypair", SLOW(PAI_ED25519_KEYGEN) },
	{ "ED25519_keypair_internal", SLOW(PAI_ED25519_KEYGEN) },
	{ "ED25519_keypair_from_seed", SETUP },

	/* The draft of Kyber is not ML-KEM. */
	{ "KYBER_generate_key", SLOW(PAI_OTHER_KEYGEN) },
	{ "KYBER_encap", SLOW(PAI_OTHER_ENCAP) },
	{ "KYBER_decap", SLOW(PAI_OTHER_DECAP) },
	{ "HRSS_generate_key", SLOW(PAI_OTHER_KEYGEN) },
	{ "HRSS_encap", SLOW(PAI_OTHER_ENCAP) },
	{ "HRSS_decap", SLOW(PAI_OTHER_DECAP) },
	{ "SPAKE2_generate_msg", SLOW(PAI_OTHER_KEYGEN) },
	{ "SPAKE2_process_msg", SLOW(PAI_OTHER_KEX) },
	{ "KEM_KEY_set_raw_keypair_from_seed", SETUP },
	/* These draw a nonce, from a realigned frame that the walk up the stack cannot pass. */
	{ "mldsa44_signature", SETUP },
	{ "mldsa65_signature", SETUP },
	{ "mldsa87_signature", SETUP },
	{ "BORINGSSL_self_test", SETUP },
};

/* Each parameter set has functions of its own: BoringSSL's, and the methods in AWS-LC's tables. */
static const struct scheme {
	const char *name, *sets[3];
	struct { const char *before, *after; __u16 counter; } calls[9];
} schemes[] = {
	{ "ML-KEM-", { "512", "768", "1024" }, {
		{ "MLKEM", "_generate_key", PAI_ML_KEM_KEYGEN },
		{ "MLKEM", "_encap", PAI_ML_KEM_ENCAP },
		{ "MLKEM", "_decap", PAI_ML_KEM_DECAP },
		{ "ml_kem_", "_keygen", PAI_ML_KEM_KEYGEN },
		{ "ml_kem_", "_keygen_deterministic", PAI_ML_KEM_KEYGEN },
		{ "ml_kem_", "_encaps", PAI_ML_KEM_ENCAP },
		{ "ml_kem_", "_encaps_deterministic", PAI_ML_KEM_ENCAP },
		{ "ml_kem_", "_decaps", PAI_ML_KEM_DECAP },
	} },
	{ "ML-DSA-", { "44", "65", "87" }, {
		{ "MLDSA", "_generate_key", PAI_ML_DSA_KEYGEN },
		{ "MLDSA", "_sign", PAI_ML_DSA_SIGN },
		{ "MLDSA", "_verify", PAI_ML_DSA_VERIFY },
		{ "ml_dsa_", "_keypair", PAI_ML_DSA_KEYGEN },
		{ "ml_dsa_", "_sign", PAI_ML_DSA_SIGN },
		{ "ml_dsa_", "_verify", PAI_ML_DSA_VERIFY },
		{ "ml_dsa_extmu_", "_sign", PAI_ML_DSA_SIGN },
		{ "ml_dsa_extmu_", "_verify", PAI_ML_DSA_VERIFY },
	} },
	{ "SLH-DSA-SHA2-128s", { "" }, {
		{ "SLHDSA_SHA2_128S", "_generate_key", PAI_SLH_DSA_KEYGEN },
		{ "SLHDSA_SHA2_128S", "_sign", PAI_SLH_DSA_SIGN },
		{ "SLHDSA_SHA2_128S", "_prehash_sign", PAI_SLH_DSA_SIGN },
		{ "SLHDSA_SHA2_128S", "_verify", PAI_SLH_DSA_VERIFY },
		{ "SLHDSA_SHA2_128S", "_prehash_verify", PAI_SLH_DSA_VERIFY },
	} },
};

static void add_set(struct plan *plan, const struct scheme *scheme, const char *set)
{
	struct rule rule = SLOW(0, .describe = parameter_set);
	char name[64];

	snprintf(name, sizeof(name), "%s%s", scheme->name, set);
	rule.value = parameter_set_by_name(name);
	for (size_t i = 0; scheme->calls[i].counter; i++) {
		snprintf(name, sizeof(name), "%s%s%s", scheme->calls[i].before, set,
			 scheme->calls[i].after);
		rule.counter = scheme->calls[i].counter;
		plan_add(plan, boring_symbol(plan, name), &rule);
	}
}

/* A linker drops the getters that nothing calls. */
static int either_member(struct plan *plan, const char *getter, const char *other)
{
	return boring_member(plan, boring_symbol(plan, getter) ? getter : other);
}

void boring_add_keys(struct plan *plan)
{
	struct layout *layout = plan->layout;

	layout->rsa_modulus = either_member(plan, "RSA_get0_n", "RSA_bits");
	layout->dh_prime = either_member(plan, "DH_get0_p", "DH_num_bits");
	layout->dsa_prime = either_member(plan, "DSA_get0_p", "DSA_bits");
	layout->ec_group = boring_member(plan, "EC_KEY_get0_group");
	layout->group_curve = boring_member(plan, "EC_GROUP_get_curve_name");
	boring_add(plan, entries, ARRAY_SIZE(entries));
	for (size_t i = 0; i < ARRAY_SIZE(schemes); i++)
		for (size_t j = 0; j < ARRAY_SIZE(schemes[i].sets) && schemes[i].sets[j]; j++)
			add_set(plan, &schemes[i], schemes[i].sets[j]);
}
