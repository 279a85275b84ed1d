// SPDX-License-Identifier: GPL-2.0
/*
 * Reading an algorithm from one of OpenSSL's contexts. We look at every call,
 * so it does not matter when a context was set up.
 */
#include <openssl/obj_mac.h>
#include <openssl/sha.h>

#include "libs/openssl/openssl.h"

#define KECCAK_PAD_SHAKE	0x1f
#define ECX_TYPE_X448		1
#define VERIFIES_MESSAGE	(1 << 15)
#define TLS_AAD_SIZE		13

static const struct pair hmacs[] = {
	{ NID_md4, PAI_HMAC_MD4 },
	{ NID_md5, PAI_HMAC_MD5 },
	{ NID_ripemd160, PAI_HMAC_RMD160 },
	{ NID_sha1, PAI_HMAC_SHA1 },
	{ NID_sha224, PAI_HMAC_SHA224 },
	{ NID_sha256, PAI_HMAC_SHA256 },
	{ NID_sha384, PAI_HMAC_SHA384 },
	{ NID_sha512, PAI_HMAC_SHA512 },
	{ NID_sha512_224, PAI_HMAC_SHA512_224 },
	{ NID_sha512_256, PAI_HMAC_SHA512_256 },
	{ NID_sha3_224, PAI_HMAC_SHA3_224 },
	{ NID_sha3_256, PAI_HMAC_SHA3_256 },
	{ NID_sha3_384, PAI_HMAC_SHA3_384 },
	{ NID_sha3_512, PAI_HMAC_SHA3_512 },
	{ NID_blake2b512, PAI_HMAC_BLAKE2B },
	{ NID_blake2s256, PAI_HMAC_BLAKE2S },
	{ NID_sm3, PAI_HMAC_SM3 },
	{ NID_whirlpool, PAI_HMAC_WHIRLPOOL },
	{}
};

void openssl_sha256(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, offsetof(SHA256_CTX, md_len));
	step_counter_if(program, NUMBER, 224 / 8, PAI_SHA224);
}

void openssl_sha512(struct program *program)
{
	static const struct pair sizes[] = {
		{ 224 / 8, PAI_SHA512_224 }, { 256 / 8, PAI_SHA512_256 },
		{ 384 / 8, PAI_SHA384 }, {}
	};

	step(program, OP(LOAD32), NUMBER, CONTEXT, offsetof(SHA512_CTX, md_len));
	step_lookup(program, COUNTER, NUMBER, sizes, PAI_SHA512);
}

void openssl_keccak(struct program *program)
{
	static const struct pair sha3[] = {
		{ KECCAK_BLOCK(224), PAI_SHA3_224 }, { KECCAK_BLOCK(256), PAI_SHA3_256 },
		{ KECCAK_BLOCK(384), PAI_SHA3_384 }, {}
	};
	size_t other;

	step(program, OP(LOAD32), NUMBER, CONTEXT, AT(KECCAK_BLOCK_SIZE));
	step(program, OP(LOAD8), POINTER, CONTEXT, AT(KECCAK_PAD));
	step_counter(program, PAI_KECCAK);
	other = step_skip(program, OP(SKIP_NE), POINTER, KECCAK_PAD_SHA3);
	step_lookup(program, COUNTER, NUMBER, sha3, PAI_SHA3_512);
	step_land(program, other);
	END_IF(SKIP_NE, POINTER, KECCAK_PAD_SHAKE);
	step_counter(program, PAI_SHAKE256);
	step_counter_if(program, NUMBER, KECCAK_BLOCK(128), PAI_SHAKE128);
}

/* More output of a digest that has been counted is nothing. */
void openssl_squeeze(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, AT(KECCAK_STATE));
	END_IF(SKIP_EQ, NUMBER, XOF_STATE_SQUEEZE);
	openssl_keccak(program);
}

static void hmac_of(struct program *program, int digest)
{
	/* The FIPS provider has only these, and a digest and a block add up differently in each. */
	static const struct pair sizes[] = {
		{ 20 + 64, PAI_HMAC_SHA1 }, { 28 + 64, PAI_HMAC_SHA224 },
		{ 32 + 64, PAI_HMAC_SHA256 }, { 48 + 128, PAI_HMAC_SHA384 },
		{ 64 + 128, PAI_HMAC_SHA512 }, { 28 + 128, PAI_HMAC_SHA512_224 },
		{ 32 + 128, PAI_HMAC_SHA512_256 }, { 28 + KECCAK_BLOCK(224), PAI_HMAC_SHA3_224 },
		{ 32 + KECCAK_BLOCK(256), PAI_HMAC_SHA3_256 },
		{ 48 + KECCAK_BLOCK(384), PAI_HMAC_SHA3_384 },
		{ 64 + KECCAK_BLOCK(512), PAI_HMAC_SHA3_512 }, {}
	};

	step(program, OP(LOAD32), NUMBER, digest, AT(LAYOUT->fips ? MD_SIZE : MD_NID));
	if (LAYOUT->fips) {
		step(program, OP(LOAD32), SPARE, digest, AT(MD_BLOCK_SIZE));
		step(program, OP(SCALE), NUMBER, SPARE, 1);
	}
	step_lookup(program, COUNTER, NUMBER, LAYOUT->fips ? sizes : hmacs, PAI_OTHER_MAC);
}

void openssl_hmac(struct program *program)
{
	step_follow(program, POINTER, CONTEXT, AT(HMAC_MD));
	hmac_of(program, POINTER);
}

/* The HMAC of a CBC record that has come in, which is computed in constant time. */
void openssl_record_hmac(struct program *program)
{
	step(program, OP(ADD), BYTES, BYTES, TLS_AAD_SIZE);
	hmac_of(program, CONTEXT);
}

void openssl_ecx(struct program *program)
{
	step(program, OP(LOAD64), NUMBER, CONTEXT, AT(EXCHANGE_KEY_SIZE));
	step_counter_if(program, NUMBER, X448_KEY_SIZE, PAI_X448);
}

void openssl_ecx_by_size(struct program *program)
{
	step_counter_if(program, CONTEXT, X448_KEY_SIZE, PAI_X448);
}

void openssl_ecx_keygen(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, CONTEXT, AT(ECX_KEY_TYPE));
	step_counter_if(program, NUMBER, ECX_TYPE_X448, PAI_X448_KEYGEN);
}

/* One function signs a digest or a whole message, as its context was set up. */
void openssl_signature(struct program *program)
{
	if (AT(SIGNATURE_OPERATION) >= 0) {
		step(program, OP(LOAD32), NUMBER, CONTEXT, AT(SIGNATURE_OPERATION));
		END_IF(SKIP_EQ, NUMBER, SIGNS_MESSAGE);
		END_IF(SKIP_EQ, NUMBER, VERIFIES_MESSAGE);
	}
	step(program, OP(SET), PLAIN, PLAIN, 1);
}
