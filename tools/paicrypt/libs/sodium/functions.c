// SPDX-License-Identifier: GPL-2.0
/*
 * libsodium's functions, each below the wrappers that lead to it. A box counts as its
 * X25519 and its secret box. SHA-2 and HMAC count as they are finished, with the length
 * that their state has kept. Poly1305's own update has no probe, for every AEAD would
 * pay for it five times.
 */
#include "libs/sodium/sodium.h"

static void key_size(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, program->rule->counter == PAI_AEGIS128_ENC ||
		       program->rule->counter == PAI_AEGIS128_DEC ? 16 : 32);
}

/* The rule's value is how much of the length is not the message's. */
static void take_overhead(struct program *program)
{
	size_t longer;

	if (!program->rule->value)
		return;
	longer = step_skip(program, OP(SKIP_GT), BYTES, program->rule->value);
	step(program, OP(SET), BYTES, BYTES, program->rule->value);
	step_land(program, longer);
	step(program, OP(ADD), BYTES, BYTES, -program->rule->value);
}

static void read_length(struct program *program, int bits)
{
	step(program, OP(LOAD64), BYTES, argument(program, 1), bits);
	step(program, OP(SHIFT), BYTES, BYTES, 3);
	take_overhead(program);
}

static void sha256_length(struct program *program)
{
	read_length(program, SHA256_BITS);
}

static void sha512_length(struct program *program)
{
	read_length(program, SHA512_BITS);
}

#define WHOLE(counter, ...)	{ counter, PROBE(OP) | RULE_HIDES, __VA_ARGS__ }
#define SLOW(counter)		{ counter, PROBE(OP) | RULE_HIDES | PROBE(STAYS) }
#define NO_OPERATION		{ 0, RULE_HIDES | RULE_SILENT }
#define PART_OF_KDF		{ 0, RULE_SILENT, .purpose = FOR_KDF }
#define CIPHER(counter, argument, overhead)	\
	WHOLE(counter, take_overhead, .length = (argument), .value = (overhead), \
	      .describe = key_size)
/* The library's own calls make nonces and keys. */
#define BLAKE2B(flags, argument) { PAI_BLAKE2B, PROBE(DIRECT) | (flags), .length = (argument) }

#define AEAD(name, counter, suffix)	\
	{ "crypto_aead_" name "_encrypt_detached" suffix, CIPHER(PAI_##counter##_ENC, 5, 0) }, \
	{ "crypto_aead_" name "_decrypt_detached" suffix, CIPHER(PAI_##counter##_DEC, 4, 0) }
#define STREAM(name, counter, xor)	\
	{ "crypto_stream_" name, CIPHER(PAI_##counter##_ENC, 2, 0) }, \
	{ "crypto_stream_" name xor, CIPHER(PAI_##counter##_ENC, 3, 0) }
#define HMAC(name, counter, block)	\
	{ "crypto_auth_hmac" #name "_init", NO_OPERATION, true }, \
	{ "crypto_auth_hmac" #name "_final", WHOLE(counter, name##_length, .value = (block)), true }
#define GROUP(name, suffix)	\
	{ "crypto_scalarmult_" name suffix, SLOW(PAI_OTHER_KEX) }, \
	{ "crypto_scalarmult_" name "_base" suffix, SLOW(PAI_OTHER_KEYGEN) }

const struct export sodium_functions[] = {
	AEAD("aegis128l", AEGIS128, ""),
	AEAD("aegis256", AEGIS256, ""),
	AEAD("aes256gcm", AES_GCM, "_afternm"),
	AEAD("chacha20poly1305", CHACHA20_POLY1305, ""),
	AEAD("chacha20poly1305_ietf", CHACHA20_POLY1305, ""),
	AEAD("xchacha20poly1305_ietf", XCHACHA20_POLY1305, ""),
	{ "crypto_secretbox_detached", CIPHER(PAI_XSALSA20_POLY1305_ENC, 4, 0), true },
	{ "crypto_secretbox_open_detached", CIPHER(PAI_XSALSA20_POLY1305_DEC, 4, 0), true },
	{ "crypto_secretbox_xsalsa20poly1305", CIPHER(PAI_XSALSA20_POLY1305_ENC, 3, 32) },
	{ "crypto_secretbox_xsalsa20poly1305_open", CIPHER(PAI_XSALSA20_POLY1305_DEC, 3, 32) },
	{ "crypto_secretbox_xchacha20poly1305_detached", CIPHER(PAI_XCHACHA20_POLY1305_ENC, 4, 0) },
	{ "crypto_secretbox_xchacha20poly1305_open_detached",
	  CIPHER(PAI_XCHACHA20_POLY1305_DEC, 4, 0) },
	{ "crypto_secretstream_xchacha20poly1305_push", CIPHER(PAI_XCHACHA20_POLY1305_ENC, 5, 0) },
	{ "crypto_secretstream_xchacha20poly1305_pull", CIPHER(PAI_XCHACHA20_POLY1305_DEC, 6, 17) },
	{ "crypto_secretstream_xchacha20poly1305_rekey", NO_OPERATION },

	STREAM("chacha20", CHACHA20, "_xor"),
	STREAM("chacha20_ietf", CHACHA20, "_xor"),
	STREAM("salsa20", SALSA20, "_xor"),
	{ "crypto_stream_chacha20_xor_ic", CIPHER(PAI_CHACHA20_ENC, 3, 0) },
	{ "crypto_stream_chacha20_ietf_xor_ic", CIPHER(PAI_CHACHA20_ENC, 3, 0) },
	{ "crypto_stream_salsa20_xor_ic", CIPHER(PAI_SALSA20_ENC, 3, 0) },
	STREAM("xchacha20", XCHACHA20, "_xor_ic"),
	STREAM("xsalsa20", SALSA20, "_xor_ic"),
	STREAM("salsa2012", OTHER_CIPHER, "_xor"),
	STREAM("salsa208", OTHER_CIPHER, "_xor"),

	{ "crypto_hash_sha256_final", { PAI_SHA256, PROBE(OP), sha256_length }, true },
	{ "crypto_hash_sha512_final", { PAI_SHA512, PROBE(OP), sha512_length }, true },
	{ "crypto_generichash_blake2b", BLAKE2B(PROBE(OP), 4), true },
	{ "crypto_generichash_blake2b_update", BLAKE2B(0, 3), true },
	{ "crypto_generichash_blake2b_final", BLAKE2B(PROBE(OP), 0), true },
	{ "crypto_generichash_blake2b_salt_personal", WHOLE(PAI_BLAKE2B, .length = 4) },

	HMAC(sha256, PAI_HMAC_SHA256, 64),
	HMAC(sha512, PAI_HMAC_SHA512, 128),
	{ "crypto_onetimeauth_poly1305", WHOLE(PAI_POLY1305, .length = 3) },
	{ "crypto_onetimeauth_poly1305_verify", WHOLE(PAI_POLY1305, .length = 3) },
	{ "crypto_onetimeauth_update", { PAI_POLY1305, .length = 3 } },
	{ "crypto_onetimeauth_final", { PAI_POLY1305, PROBE(OP) } },
	{ "crypto_shorthash_siphash24", WHOLE(PAI_SIPHASH, .length = 3) },
	{ "crypto_shorthash_siphashx24", WHOLE(PAI_SIPHASH, .length = 3) },

	{ "crypto_kdf_blake2b_derive_from_key", PART_OF_KDF },
	{ "crypto_kdf_hkdf_sha256_extract_final", PART_OF_KDF },
	{ "crypto_kdf_hkdf_sha256_expand", PART_OF_KDF },
	{ "crypto_kdf_hkdf_sha512_extract_final", PART_OF_KDF },
	{ "crypto_kdf_hkdf_sha512_expand", PART_OF_KDF },

	{ "crypto_scalarmult_curve25519", SLOW(PAI_X25519), true },
	{ "crypto_scalarmult_curve25519_base", SLOW(PAI_X25519_KEYGEN), true },
	{ "crypto_box_curve25519xsalsa20poly1305_seed_keypair", SLOW(PAI_X25519_KEYGEN) },
	{ "crypto_box_curve25519xchacha20poly1305_seed_keypair", SLOW(PAI_X25519_KEYGEN) },
	GROUP("ed25519", ""),
	GROUP("ed25519", "_noclamp"),
	GROUP("ristretto255", ""),
	{ "crypto_sign_ed25519_seed_keypair", SLOW(PAI_ED25519_KEYGEN), true },
	{ "crypto_sign_ed25519_detached", SLOW(PAI_ED25519_SIGN), true },
	{ "crypto_sign_ed25519_verify_detached", SLOW(PAI_ED25519_VERIFY), true },
	{ "crypto_sign_ed25519ph_final_create", SLOW(PAI_ED25519_SIGN) },
	{ "crypto_sign_ed25519ph_final_verify", SLOW(PAI_ED25519_VERIFY) },
	{ "crypto_sign_ed25519_sk_to_curve25519", NO_OPERATION },
	{ "crypto_sign_edwards25519sha512batch_keypair", SLOW(PAI_OTHER_KEYGEN) },
	{ "crypto_sign_edwards25519sha512batch", SLOW(PAI_OTHER_SIGN) },
	{ "crypto_sign_edwards25519sha512batch_open", SLOW(PAI_OTHER_VERIFY) },

	/* Without its ML-KEM, X-Wing would pass for a classical exchange. */
	{ "crypto_kem_xwing_seed_keypair", NO_OPERATION },
	{ "crypto_kem_xwing_enc_deterministic", NO_OPERATION },
	{ "crypto_kem_xwing_dec", NO_OPERATION },
	{}
};
