// SPDX-License-Identifier: GPL-2.0
/* Reading a cipher from an EVP_CIPHER_CTX, and what each of EVP's calls does with it. */
#include <limits.h>
#include <openssl/obj_mac.h>
#include <string.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

/* In the public EVP_CTRL_TLS1_1_MULTIBLOCK_PARAM. */
#define MULTIBLOCK_LENGTH	16
#define MULTIBLOCK_RECORDS	24

#define CTRL_AEAD_TLS1_AAD	0x16
#define CTRL_MULTIBLOCK_AAD	0x19
#define CTRL_MULTIBLOCK_ENCRYPT	0x1a
#define TLS_EXPLICIT_IV_SIZE	8
#define TLS_TAG_SIZE		16
#define TLS_CBC_IV_SIZE		16

/* What a record's MAC covers before its data ends with its version and its length. */
#define TLS_AAD_SIZE		13
#define TLS_AAD_MINOR		10
#define TLS_AAD_LENGTH		11

/* Ciphers go by their _ENC counter, until the direction is known. */
static const struct pair ciphers[] = {
	KEY_SIZES(aes_, _gcm, PAI_AES_GCM_ENC),
	KEY_SIZES(aes_, _ecb, PAI_AES_ECB_ENC),
	KEY_SIZES(aes_, _cbc, PAI_AES_CBC_ENC),
	KEY_SIZES(aes_, _cbc_hmac_sha1, PAI_AES_CBC_ENC),
	KEY_SIZES(aes_, _cbc_hmac_sha256, PAI_AES_CBC_ENC),
	KEY_SIZES(aes_, _ctr, PAI_AES_CTR_ENC),
	{ NID_aes_128_xts, PAI_AES_XTS_ENC },
	{ NID_aes_256_xts, PAI_AES_XTS_ENC },
	KEY_SIZES(aes_, _cfb128, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _cfb8, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _cfb1, PAI_AES_CFB_ENC),
	KEY_SIZES(aes_, _ofb128, PAI_AES_OFB_ENC),
	KEY_SIZES(id_aes, _wrap, PAI_AES_KW_ENC),
	KEY_SIZES(id_aes, _wrap_pad, PAI_AES_KW_ENC),
	KEY_SIZES(aes_, _ccm, PAI_AES_CCM_ENC),
	KEY_SIZES(aes_, _ocb, PAI_AES_OCB_ENC),
	KEY_SIZES(aes_, _siv, PAI_AES_SIV_ENC),
	{ NID_chacha20, PAI_CHACHA20_ENC },
	{ NID_chacha20_poly1305, PAI_CHACHA20_POLY1305_ENC },
	KEY_SIZES(aria_, _ecb, PAI_ARIA_ECB_ENC),
	KEY_SIZES(aria_, _cbc, PAI_ARIA_CBC_ENC),
	KEY_SIZES(aria_, _ctr, PAI_ARIA_CTR_ENC),
	KEY_SIZES(aria_, _gcm, PAI_ARIA_GCM_ENC),
	KEY_SIZES(aria_, _cfb128, PAI_OTHER_ARIA_ENC),
	KEY_SIZES(aria_, _cfb8, PAI_OTHER_ARIA_ENC),
	KEY_SIZES(aria_, _cfb1, PAI_OTHER_ARIA_ENC),
	KEY_SIZES(aria_, _ofb128, PAI_OTHER_ARIA_ENC),
	KEY_SIZES(aria_, _ccm, PAI_OTHER_ARIA_ENC),
	KEY_SIZES(camellia_, _ecb, PAI_CAMELLIA_ECB_ENC),
	KEY_SIZES(camellia_, _cbc, PAI_CAMELLIA_CBC_ENC),
	KEY_SIZES(camellia_, _ctr, PAI_CAMELLIA_CTR_ENC),
	KEY_SIZES(camellia_, _cfb128, PAI_OTHER_CAMELLIA_ENC),
	KEY_SIZES(camellia_, _cfb8, PAI_OTHER_CAMELLIA_ENC),
	KEY_SIZES(camellia_, _cfb1, PAI_OTHER_CAMELLIA_ENC),
	KEY_SIZES(camellia_, _ofb128, PAI_OTHER_CAMELLIA_ENC),
	{ NID_bf_ecb, PAI_BLOWFISH_ECB_ENC },
	{ NID_bf_cbc, PAI_BLOWFISH_CBC_ENC },
	{ NID_bf_cfb64, PAI_OTHER_BLOWFISH_ENC },
	{ NID_bf_ofb64, PAI_OTHER_BLOWFISH_ENC },
	{ NID_cast5_ecb, PAI_CAST5_ECB_ENC },
	{ NID_cast5_cbc, PAI_CAST5_CBC_ENC },
	{ NID_cast5_cfb64, PAI_OTHER_CAST5_ENC },
	{ NID_cast5_ofb64, PAI_OTHER_CAST5_ENC },
	{ NID_des_ecb, PAI_DES_ECB_ENC },
	{ NID_des_cbc, PAI_DES_CBC_ENC },
	{ NID_des_cfb64, PAI_OTHER_DES_ENC },
	{ NID_des_cfb8, PAI_OTHER_DES_ENC },
	{ NID_des_cfb1, PAI_OTHER_DES_ENC },
	{ NID_des_ofb64, PAI_OTHER_DES_ENC },
	{ NID_desx_cbc, PAI_OTHER_DES_ENC },
	{ NID_des_ede_ecb, PAI_DES3_ECB_ENC },
	{ NID_des_ede3_ecb, PAI_DES3_ECB_ENC },
	{ NID_des_ede_cbc, PAI_DES3_CBC_ENC },
	{ NID_des_ede3_cbc, PAI_DES3_CBC_ENC },
	{ NID_des_ede_cfb64, PAI_OTHER_DES3_ENC },
	{ NID_des_ede_ofb64, PAI_OTHER_DES3_ENC },
	{ NID_des_ede3_cfb64, PAI_OTHER_DES3_ENC },
	{ NID_des_ede3_cfb8, PAI_OTHER_DES3_ENC },
	{ NID_des_ede3_cfb1, PAI_OTHER_DES3_ENC },
	{ NID_des_ede3_ofb64, PAI_OTHER_DES3_ENC },
	{ NID_id_smime_alg_CMS3DESwrap, PAI_OTHER_DES3_ENC },
	{ NID_rc2_ecb, PAI_RC2_ENC },
	{ NID_rc2_cbc, PAI_RC2_ENC },
	{ NID_rc2_40_cbc, PAI_RC2_ENC },
	{ NID_rc2_64_cbc, PAI_RC2_ENC },
	{ NID_rc2_cfb64, PAI_RC2_ENC },
	{ NID_rc2_ofb64, PAI_RC2_ENC },
	{ NID_rc5_ecb, PAI_RC5_ENC },
	{ NID_rc5_cbc, PAI_RC5_ENC },
	{ NID_rc5_cfb64, PAI_RC5_ENC },
	{ NID_rc5_ofb64, PAI_RC5_ENC },
	{ NID_idea_ecb, PAI_IDEA_ENC },
	{ NID_idea_cbc, PAI_IDEA_ENC },
	{ NID_idea_cfb64, PAI_IDEA_ENC },
	{ NID_idea_ofb64, PAI_IDEA_ENC },
	{ NID_seed_ecb, PAI_SEED_ENC },
	{ NID_seed_cbc, PAI_SEED_ENC },
	{ NID_seed_cfb128, PAI_SEED_ENC },
	{ NID_seed_ofb128, PAI_SEED_ENC },
	{ NID_rc4, PAI_RC4_ENC },
	{ NID_rc4_40, PAI_RC4_ENC },
	{ NID_rc4_hmac_md5, PAI_RC4_ENC },
	{ NID_sm4_ecb, PAI_SM4_ECB_ENC },
	{ NID_sm4_cbc, PAI_SM4_CBC_ENC },
	{ NID_sm4_ctr, PAI_SM4_CTR_ENC },
	{ NID_sm4_cfb128, PAI_OTHER_SM4_ENC },
	{ NID_sm4_ofb128, PAI_OTHER_SM4_ENC },
	{}
};

/* Those that are too new to have a NID, by four letters of their name at each of two places. */
static const struct {
	const char *start;
	int at;
	const char *then;
	unsigned int counter;
} named_ciphers[] = {
	{ "AES-", 0, "AES-", PAI_OTHER_AES_ENC },
	{ "AES-", 8, "SIV", PAI_AES_SIV_ENC },
	{ "AES-", 11, "-SIV", PAI_AES_GCM_SIV_ENC },
	{ "AES-", 11, "-CTS", PAI_AES_CTS_ENC },
	{ "AES-", 8, "WRAP", PAI_AES_KW_ENC },
	{ "CAME", 4, "LLIA", PAI_CAMELLIA_CTS_ENC },
	{ "SM4-", 4, "GCM", PAI_SM4_GCM_ENC },
	{ "SM4-", 4, "CCM", PAI_SM4_CCM_ENC },
	{ "SM4-", 4, "XTS", PAI_SM4_XTS_ENC },
	{ "NULL", 0, "NULL", 0 },
};

/* An AEAD whose message may come in pieces, and ends with a call of its own. */
#define STREAMING(value) {									\
	{ PAI_AES_GCM_ENC, value }, { PAI_CHACHA20_POLY1305_ENC, value },			\
	{ PAI_AES_OCB_ENC, value }, { PAI_ARIA_GCM_ENC, value }, { PAI_SM4_GCM_ENC, value }, {}	\
}

static size_t skip_unless_letters(struct program *program, int at, const char *letters)
{
	int value;

	memcpy(&value, letters, sizeof(value));
	step(program, OP(LOAD32), NUMBER, POINTER, at);
	return step_skip(program, OP(SKIP_NE), NUMBER, value);
}

/* The last that matches stands. EVP_enc_null() has no name. */
static void cipher_by_name(struct program *program)
{
	step_counter(program, 0);
	/* Before there were providers, it was the only one without a NID. */
	if (LAYOUT->major == 1) {
		END_IF(SKIP_EQ, COUNTER, 0);
		return;
	}
	step_follow(program, POINTER, POINTER, AT(CIPHER_NAME));
	step_counter(program, PAI_OTHER_CIPHER_ENC);
	for (size_t i = 0; i < ARRAY_SIZE(named_ciphers); i++) {
		size_t start = skip_unless_letters(program, 0, named_ciphers[i].start);
		size_t then = skip_unless_letters(program, named_ciphers[i].at,
						  named_ciphers[i].then);

		step_counter(program, named_ciphers[i].counter);
		step_land(program, start);
		step_land(program, then);
	}
	END_IF(SKIP_EQ, COUNTER, 0);
}

/* That of the EVP_CIPHER in POINTER. The rule ends if it encrypts nothing. */
static void cipher(struct program *program)
{
	size_t has_nid;

	step(program, OP(LOAD32), NUMBER, POINTER, AT(CIPHER_NID));
	step_lookup(program, COUNTER, NUMBER, ciphers, PAI_OTHER_CIPHER_ENC);
	has_nid = step_skip(program, OP(SKIP_NE), NUMBER, 0);
	cipher_by_name(program);
	step_land(program, has_nid);
}

void openssl_cmac(struct program *program)
{
	static const struct pair cmacs[] = {
		{ PAI_AES_CBC_ENC, PAI_AES_CMAC }, { PAI_CAMELLIA_CBC_ENC, PAI_CAMELLIA_CMAC },
		{ PAI_DES_CBC_ENC, PAI_DES_CMAC }, { PAI_DES3_CBC_ENC, PAI_DES3_CMAC },
		{ PAI_SM4_CBC_ENC, PAI_SM4_CMAC }, {}
	};

	step(program, OP(LOAD64), POINTER, CONTEXT, AT(CMAC_CIPHER_CTX));
	step_follow(program, POINTER, POINTER, AT(CIPHER_CTX_CIPHER));
	if (LAYOUT->fips) {
		/* It has only these two. */
		step(program, OP(LOAD32), NUMBER, POINTER, AT(CIPHER_BLOCK_SIZE));
		step_counter(program, PAI_AES_CMAC);
		step_counter_if(program, NUMBER, 8, PAI_DES3_CMAC);
		return;
	}
	cipher(program);
	memset(program->probe->counters, 0, sizeof(program->probe->counters));
	step_lookup(program, COUNTER, COUNTER, cmacs, PAI_OTHER_MAC);
}

static void may_cipher(struct program *program, bool decrypt)
{
	for (const struct pair *pair = ciphers; pair->key; pair++)
		may_count(program, pair->value + decrypt);
	for (size_t i = 0; i < ARRAY_SIZE(named_ciphers); i++)
		if (named_ciphers[i].counter)
			may_count(program, named_ciphers[i].counter + decrypt);
	may_count(program, PAI_OTHER_CIPHER_ENC + decrypt);
}

/* EVP_Cipher() goes either way, as its context says. This ends the rule. */
static void direction(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, AT(CIPHER_CTX_ENCRYPTS));
	END_IF(SKIP_NE, NUMBER, 0);
	step(program, OP(ADD), COUNTER, COUNTER, 1);
	END_IF(SKIP_EQ, NUMBER, 0);
	may_cipher(program, true);
}

/* The other calls refuse a context of the other direction. */
static void decrypting(struct program *program)
{
	step(program, OP(ADD), COUNTER, COUNTER, 1);
	memset(program->probe->counters, 0, sizeof(program->probe->counters));
	may_cipher(program, true);
}

/* Before TLS 1.3, one update does a record, with its nonce and tag, and no final call follows. */
static void tls_record(struct program *program)
{
	size_t skips[5], implicit, too_short;

	skips[0] = step(program, OP(RECALL), NUMBER, CONTEXT, 0);
	skips[1] = step_skip(program, OP(SKIP_EQ), COUNTER, PAI_AES_CBC_ENC);
	skips[2] = step_skip(program, OP(SKIP_EQ), COUNTER, PAI_RC4_ENC);
	skips[3] = step_skip(program, OP(SKIP_GT), BYTES, INT_MAX);
	step(program, OP(SET), OPS, OPS, 1);
	step(program, OP(ADD), BYTES, BYTES, -TLS_TAG_SIZE);
	implicit = step_skip(program, OP(SKIP_EQ), COUNTER, PAI_CHACHA20_POLY1305_ENC);
	step(program, OP(ADD), BYTES, BYTES, -TLS_EXPLICIT_IV_SIZE);
	step_land(program, implicit);
	too_short = step_skip(program, OP(SKIP_GT), BYTES, INT_MAX);
	skips[4] = step_skip(program, OP(SKIP_EQ), OPS, 1);
	step_land(program, too_short);
	step(program, OP(SET), BYTES, BYTES, 0);
	for (size_t i = 0; i < ARRAY_SIZE(skips); i++)
		step_land(program, skips[i]);
}

/* All of EVP's cipher calls take the context first and the output second. */
static void update(struct program *program, int length)
{
	static const struct pair streaming[] = STREAMING(0);

	/* Without an output it is associated data, or a length announced. */
	END_IF(SKIP_EQ, argument(program, 2), 0);
	step_follow(program, POINTER, CONTEXT, AT(CIPHER_CTX_CIPHER));
	step_ends(program, step(program, OP(INT), BYTES, argument(program, length), 0));
	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 1);
	tls_record(program);
}

void openssl_encrypt_update(struct program *program)
{
	update(program, 5);
}

void openssl_decrypt_update(struct program *program)
{
	update(program, 5);
	decrypting(program);
}

void openssl_encrypt_final(struct program *program)
{
	static const struct pair streaming[] = STREAMING(1);

	step_follow(program, POINTER, CONTEXT, AT(CIPHER_CTX_CIPHER));
	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 0);
}

void openssl_decrypt_final(struct program *program)
{
	openssl_encrypt_final(program);
	decrypting(program);
}

/* The rule's value has 1 if a call that encrypts jumps to another probe, and 2 for the others. */
static void unless_passed_on(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, AT(CIPHER_CTX_ENCRYPTS));
	if (program->rule->value & 1)
		END_IF(SKIP_NE, NUMBER, 0);
	if (program->rule->value & 2)
		END_IF(SKIP_EQ, NUMBER, 0);
}

void openssl_either_update(struct program *program)
{
	unless_passed_on(program);
	openssl_encrypt_update(program);
	direction(program);
}

void openssl_either_final(struct program *program)
{
	unless_passed_on(program);
	openssl_encrypt_final(program);
	direction(program);
}

/* EVP_Cipher() without an input is the final call. */
void openssl_cipher(struct program *program)
{
	size_t has_input = step_skip(program, OP(SKIP_NE), argument(program, 3), 0);

	openssl_encrypt_final(program);
	direction(program);
	step_land(program, has_input);
	update(program, 4);
	direction(program);
}

/* One cipher may do a record's HMAC too. The rule ends unless this one does. */
static void stitched_hmac(struct program *program)
{
	static const struct pair stitched[] = {
		KEY_SIZES(aes_, _cbc_hmac_sha1, PAI_HMAC_SHA1),
		KEY_SIZES(aes_, _cbc_hmac_sha256, PAI_HMAC_SHA256),
		{ NID_rc4_hmac_md5, PAI_HMAC_MD5 }, {}
	};

	step_follow(program, POINTER, CONTEXT, AT(CIPHER_CTX_CIPHER));
	step(program, OP(LOAD32), NUMBER, POINTER, AT(CIPHER_NID));
	step_lookup(program, COUNTER, NUMBER, stitched, 0);
	END_IF(SKIP_EQ, COUNTER, 0);
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 4), 0));
}

/* From TLS 1.1 on, the length includes an IV that the MAC does not cover. */
static void announce_record(struct program *program)
{
	step(program, OP(REMEMBER), SPARE, CONTEXT, 0);
	stitched_hmac(program);
	step(program, OP(SET), OPS, OPS, 1);
	step(program, OP(LOAD8), BYTES, POINTER, TLS_AAD_LENGTH);
	step(program, OP(LOAD8), NUMBER, POINTER, TLS_AAD_LENGTH + 1);
	step(program, OP(SCALE), BYTES, NUMBER, 256);
	step(program, OP(ADD), BYTES, BYTES, TLS_AAD_SIZE);
	step(program, OP(LOAD8), NUMBER, POINTER, TLS_AAD_MINOR);
	END_IF(SKIP_EQ, COUNTER, PAI_HMAC_MD5);
	END_IF(SKIP_EQ, NUMBER, 1);
	step(program, OP(ADD), BYTES, BYTES, -TLS_CBC_IV_SIZE);
	END_IF(SKIP_EQ, OPS, 1);
}

/* Two calls make four or eight records at once. The first stands for their HMACs. */
static void multiblock(struct program *program)
{
	size_t encrypts = step_skip(program, OP(SKIP_EQ), OBJECT, CTRL_MULTIBLOCK_ENCRYPT);

	END_IF(SKIP_NE, OBJECT, CTRL_MULTIBLOCK_AAD);
	step_land(program, encrypts);
	stitched_hmac(program);
	step(program, OP(LOAD32), OPS, POINTER, MULTIBLOCK_RECORDS);
	step(program, OP(LOAD64), NUMBER, POINTER, MULTIBLOCK_LENGTH);
	step(program, OP(ADD), BYTES, OPS, 0);
	step(program, OP(SCALE), BYTES, NUMBER, TLS_AAD_SIZE);
	END_IF(SKIP_EQ, OBJECT, CTRL_MULTIBLOCK_AAD);
	step_counter(program, PAI_AES_CBC_ENC);
	step(program, OP(ADD), BYTES, NUMBER, 0);
}

/* Without it, a record of any cipher may go uncounted. */
void openssl_cipher_ctrl(struct program *program)
{
	size_t other;

	step(program, OP(INT), OBJECT, argument(program, 2), 0);
	other = step_skip(program, OP(SKIP_NE), OBJECT, CTRL_AEAD_TLS1_AAD);
	announce_record(program);
	step_land(program, other);
	multiblock(program);
	may_cipher(program, false);
	may_cipher(program, true);
}
