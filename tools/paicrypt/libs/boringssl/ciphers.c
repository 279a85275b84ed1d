// SPDX-License-Identifier: GPL-2.0
/* Ciphers, through EVP_CIPHER and in their direct calls; CMAC; and random numbers. */
#include <openssl/obj_mac.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"

/* The public EVP_CIPHER_CTX begins with its EVP_CIPHER, and a CMAC_CTX with such a context. */
#define CONTEXT_KEY_SIZE	24
#define CONTEXT_ENCRYPTS	28

/* These came after the fork, so OpenSSL numbers them otherwise. */
#define BORING_CHACHA20_POLY1305	950
#define AWS_LC_AES_128_CBC_HMAC_SHA256	963
#define AWS_LC_AES_256_CBC_HMAC_SHA256	964

/* Ciphers go by their _ENC counter, until the direction is known. */
static const struct pair ciphers[] = {
	KEY_SIZES(aes_, _gcm, PAI_AES_GCM_ENC),
	KEY_SIZES(aes_, _ecb, PAI_AES_ECB_ENC),
	KEY_SIZES(aes_, _cbc, PAI_AES_CBC_ENC),
	KEY_SIZES(aes_, _cbc_hmac_sha1, PAI_AES_CBC_ENC),
	{ AWS_LC_AES_128_CBC_HMAC_SHA256, PAI_AES_CBC_ENC },
	{ AWS_LC_AES_256_CBC_HMAC_SHA256, PAI_AES_CBC_ENC },
	KEY_SIZES(aes_, _ctr, PAI_AES_CTR_ENC),
	KEY_SIZES(aes_, _cfb128, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _cfb8, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _cfb1, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _ofb128, PAI_AES_OFB_ENC),
	KEY_SIZES(aes_, _ccm, PAI_AES_CCM_ENC),
	KEY_SIZES(id_aes, _wrap, PAI_AES_KW_ENC),
	KEY_SIZES(id_aes, _wrap_pad, PAI_AES_KW_ENC),
	{ NID_aes_256_xts, PAI_AES_XTS_ENC },
	{ BORING_CHACHA20_POLY1305, PAI_CHACHA20_POLY1305_ENC },
	{ NID_des_ecb, PAI_DES_ECB_ENC },
	{ NID_des_cbc, PAI_DES_CBC_ENC },
	{ NID_des_ede_ecb, PAI_DES3_ECB_ENC },
	{ NID_des_ede3_ecb, PAI_DES3_ECB_ENC },
	{ NID_des_ede_cbc, PAI_DES3_CBC_ENC },
	{ NID_des_ede3_cbc, PAI_DES3_CBC_ENC },
	{ NID_bf_ecb, PAI_BLOWFISH_ECB_ENC },
	{ NID_bf_cbc, PAI_BLOWFISH_CBC_ENC },
	{ NID_bf_cfb64, PAI_OTHER_BLOWFISH_ENC },
	{ NID_bf_ofb64, PAI_OTHER_BLOWFISH_ENC },
	{ NID_cast5_ecb, PAI_CAST5_ECB_ENC },
	{ NID_cast5_cbc, PAI_CAST5_CBC_ENC },
	{ NID_rc2_cbc, PAI_RC2_ENC },
	{ NID_rc2_40_cbc, PAI_RC2_ENC },
	{ NID_rc4, PAI_RC4_ENC },
	{}
};

/* An AEAD whose message may come in pieces, and ends with a call of its own. */
#define STREAMING(value) { { PAI_AES_GCM_ENC, value }, { PAI_CHACHA20_POLY1305_ENC, value }, {} }

enum direction { EITHER, ENCRYPTING };

/* The rule ends for EVP_enc_null(), which has no NID. */
static void cipher(struct program *program)
{
	step_follow(program, POINTER, CONTEXT, 0);
	if (!LAYOUT->names_ciphers) {
		step_counter(program, PAI_OTHER_CIPHER_ENC);
		return;
	}
	step_ends(program, step(program, OP(LOAD32), NUMBER, POINTER, 0));
	step_lookup(program, COUNTER, NUMBER, ciphers, PAI_OTHER_CIPHER_ENC);
}

/* This ends the rule. */
static void direction(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, CONTEXT_ENCRYPTS);
	END_IF(SKIP_NE, NUMBER, 0);
	step(program, OP(ADD), COUNTER, COUNTER, 1);
	END_IF(SKIP_EQ, NUMBER, 0);
	for (const struct pair *pair = ciphers; pair->key; pair++)
		may_count(program, pair->value + 1);
	may_count(program, PAI_OTHER_CIPHER_DEC);
}

/* Without an output it is associated data. Only encrypting counts where decrypting passes too. */
static void update(struct program *program)
{
	static const struct pair streaming[] = STREAMING(0);

	END_IF(SKIP_EQ, argument(program, 2), 0);
	END_IF(SKIP_EQ, BYTES, 0);
	if (program->rule->value == ENCRYPTING)
		step_ends(program, step(program, OP(LOAD32), NUMBER, CONTEXT, CONTEXT_ENCRYPTS));
	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 1);
	direction(program);
}

static void final(struct program *program)
{
	static const struct pair streaming[] = STREAMING(1);

	step(program, OP(SET), BYTES, BYTES, 0);
	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 0);
	direction(program);
}

/* EVP_Cipher() without an input is the final call. */
static void update_or_final(struct program *program)
{
	size_t has_input = step_skip(program, OP(SKIP_NE), argument(program, 3), 0);

	final(program);
	step_land(program, has_input);
	update(program);
}

static void key_size(struct program *program)
{
	step_load_field(program, FIELD_KEY_BYTES, OP(LOAD32), CONTEXT, CONTEXT_KEY_SIZE);
}

/* It takes AES and 3DES only. */
static void cmac(struct program *program)
{
	if (!LAYOUT->names_ciphers) {
		step_counter(program, PAI_OTHER_MAC);
		return;
	}
	step_follow(program, POINTER, CONTEXT, 0);
	step(program, OP(LOAD32), NUMBER, POINTER, 0);
	step_counter_if(program, NUMBER, NID_des_ede3_cbc, PAI_DES3_CMAC);
}

#define EVP(how, flags, ...)	{ 0, flags, how, .context = 1, .describe = key_size, __VA_ARGS__ }
#define RANDOM			WHOLE(PAI_DRBG, .length = 2)

static const struct entry entries[] = {
	{ "EVP_EncryptUpdate", EVP(update, RULE_HIDES, .length32 = 5, .value = ENCRYPTING) },
	{ "EVP_DecryptUpdate", EVP(update, PROBE(ENCLOSES), .length32 = 5) },
	{ "EVP_EncryptFinal_ex", EVP(final, RULE_HIDES) },
	{ "EVP_DecryptFinal_ex", EVP(final, RULE_HIDES) },
	{ "EVP_Cipher", EVP(update_or_final, RULE_HIDES | PROBE(ENCLOSES), .length = 4) },

	{ "AES_CMAC", WHOLE(PAI_AES_CMAC, .length = 5) },
	{ "CMAC_Init", SETUP },
	{ "CMAC_Update", { PAI_AES_CMAC, RULE_HIDES, cmac, .context = 1, .length = 3 } },
	{ "CMAC_Final",
	  { PAI_AES_CMAC, RULE_HIDES | PROBE(OP) | PROBE(ENCLOSES), cmac, 1, .output = 2 } },

	{ "AES_encrypt", WHOLE(PAI_AES_ECB_ENC, .block = 16) },
	{ "AES_decrypt", WHOLE(PAI_AES_ECB_DEC, .block = 16) },
	{ "AES_ecb_encrypt", WHOLE(PAI_AES_ECB_ENC, .block = 16, .encrypt = 4) },
	{ "AES_cbc_encrypt", WHOLE(PAI_AES_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "AES_ctr128_encrypt", WHOLE(PAI_AES_CTR_ENC, .length = 3) },
	{ "AES_ofb128_encrypt", WHOLE(PAI_AES_OFB_ENC, .length = 3) },
	{ "AES_cfb128_encrypt", WHOLE(PAI_AES_CFB_ENC, .length = 3, .encrypt = 7) },
	{ "AES_cfb8_encrypt", WHOLE(PAI_AES_CFB_ENC, .length = 3, .encrypt = 7) },
	{ "AES_wrap_key", WHOLE(PAI_AES_KW_ENC, .length = 5) },
	{ "AES_unwrap_key", WHOLE(PAI_AES_KW_DEC, .length = 5) },
	{ "AES_wrap_key_padded", WHOLE(PAI_AES_KW_ENC, .length = 6) },
	{ "AES_unwrap_key_padded", WHOLE(PAI_AES_KW_DEC, .length = 6) },
	{ "CRYPTO_chacha_20", WHOLE(PAI_CHACHA20_ENC, .length = 3) },
	{ "DES_ecb_encrypt", WHOLE(PAI_DES_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "DES_ncbc_encrypt", WHOLE(PAI_DES_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "DES_ecb3_encrypt", WHOLE(PAI_DES3_ECB_ENC, .block = 8, .encrypt = 6) },
	{ "DES_ede2_cbc_encrypt", WHOLE(PAI_DES3_CBC_ENC, .length = 3, .encrypt = 7) },
	{ "DES_ede3_cbc_encrypt", WHOLE(PAI_DES3_CBC_ENC, .length = 3, .encrypt = 8) },
	{ "BF_ecb_encrypt", WHOLE(PAI_BLOWFISH_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "BF_cbc_encrypt", WHOLE(PAI_BLOWFISH_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "CAST_ecb_encrypt", WHOLE(PAI_CAST5_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "CAST_cbc_encrypt", WHOLE(PAI_CAST5_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "RC4", WHOLE(PAI_RC4_ENC, .length = 2) },

	{ "RAND_bytes", RANDOM },
	{ "RAND_pseudo_bytes", RANDOM },
	{ "RAND_priv_bytes", RANDOM },
	{ "RAND_public_bytes", RANDOM },
};

/* An EVP_CIPHER begins with its NID, if it has the next members where these load them. */
static bool names_ciphers(struct plan *plan)
{
	static const struct { const char *function; int offset; } loads[] = {
		{ "EVP_CIPHER_nid", 0 }, { "EVP_CIPHER_block_size", 4 },
		{ "EVP_EncryptFinal_ex", 4 }, { "EVP_DecryptFinal_ex", 4 },
		{ "EVP_CIPHER_key_length", 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		if (boring_load(plan, boring_symbol(plan, loads[i].function), loads[i].offset,
				loads[i].offset) >= 0)
			return true;
	return false;
}

void boring_add_ciphers(struct plan *plan, struct finding *finding)
{
	struct layout *layout = plan->layout;

	layout->names_ciphers = names_ciphers(plan);
	if (!layout->names_ciphers && boring_symbol(plan, "EVP_CipherInit_ex"))
		boring_caveat(finding, "its EVP_CIPHERs cannot be told apart");
	boring_add(plan, entries, ARRAY_SIZE(entries));
}
