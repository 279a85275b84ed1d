// SPDX-License-Identifier: GPL-2.0
/*
 * Digests and MACs. A digest's handle is public: it has a context, and a buffer that the
 * macro gcry_md_putc() fills without a call. The context has a list of algorithms.
 */
#include "base/util.h"
#include "libs/gcrypt/gcrypt.h"

#define HANDLE_PENDING	8
#define HANDLE_BUFFER	16
#define FIRST_HMAC_FLAG	8
#define CTL_FINALIZE	5
#define OPEN_AS_HMAC	2

/* Of a gcry_buffer_t. */
#define PIECE_SIZE	32
#define PIECE_LENGTH	16
#define MAX_PIECES	32

/* RFC 9580, sections 5.5.4.2 and 5.13.1. */
#define OPENPGP_KEY	0x99
#define OPENPGP_MDC	0x14d3

/* A CRC is no crypto. */
static const struct pair hashes[] = {
	{ 1, PAI_MD5 }, { 2, PAI_SHA1 }, { 3, PAI_RMD160 }, { 5, PAI_MD2 }, { 8, PAI_SHA256 },
	{ 9, PAI_SHA384 }, { 10, PAI_SHA512 }, { 11, PAI_SHA224 }, { 301, PAI_MD4 }, { 302, 0 },
	{ 303, 0 }, { 304, 0 }, { 305, PAI_WHIRLPOOL }, { 309, PAI_STREEBOG },
	{ 310, PAI_STREEBOG }, { 312, PAI_SHA3_224 }, { 313, PAI_SHA3_256 }, { 314, PAI_SHA3_384 },
	{ 315, PAI_SHA3_512 }, { 316, PAI_SHAKE128 }, { 317, PAI_SHAKE256 }, { 318, PAI_BLAKE2B },
	{ 319, PAI_BLAKE2B }, { 320, PAI_BLAKE2B }, { 321, PAI_BLAKE2B }, { 322, PAI_BLAKE2S },
	{ 323, PAI_BLAKE2S }, { 324, PAI_BLAKE2S }, { 325, PAI_BLAKE2S }, { 326, PAI_SM3 },
	{ 327, PAI_SHA512_256 }, { 328, PAI_SHA512_224 }, { 329, PAI_SHAKE128 },
	{ 330, PAI_SHAKE256 }, {}
};

#define HMAC_OF(hash) { PAI_##hash, PAI_HMAC_##hash }

static const struct pair hmacs[] = {
	HMAC_OF(MD4), HMAC_OF(MD5), HMAC_OF(RMD160), HMAC_OF(SHA1), HMAC_OF(SHA224),
	HMAC_OF(SHA256), HMAC_OF(SHA384), HMAC_OF(SHA512), HMAC_OF(SHA512_224),
	HMAC_OF(SHA512_256), HMAC_OF(SHA3_224), HMAC_OF(SHA3_256), HMAC_OF(SHA3_384),
	HMAC_OF(SHA3_512), HMAC_OF(BLAKE2B), HMAC_OF(BLAKE2S), HMAC_OF(SM3), HMAC_OF(STREEBOG),
	HMAC_OF(WHIRLPOOL), {}
};

static const struct pair macs[] = {
	{ 101, PAI_HMAC_SHA256 }, { 102, PAI_HMAC_SHA224 }, { 103, PAI_HMAC_SHA512 },
	{ 104, PAI_HMAC_SHA384 }, { 105, PAI_HMAC_SHA1 }, { 106, PAI_HMAC_MD5 },
	{ 107, PAI_HMAC_MD4 }, { 108, PAI_HMAC_RMD160 }, { 110, PAI_HMAC_WHIRLPOOL },
	{ 112, PAI_HMAC_STREEBOG }, { 113, PAI_HMAC_STREEBOG }, { 115, PAI_HMAC_SHA3_224 },
	{ 116, PAI_HMAC_SHA3_256 }, { 117, PAI_HMAC_SHA3_384 }, { 118, PAI_HMAC_SHA3_512 },
	{ 120, PAI_HMAC_BLAKE2B }, { 121, PAI_HMAC_BLAKE2B }, { 122, PAI_HMAC_BLAKE2B },
	{ 123, PAI_HMAC_BLAKE2B }, { 124, PAI_HMAC_BLAKE2S }, { 125, PAI_HMAC_BLAKE2S },
	{ 126, PAI_HMAC_BLAKE2S }, { 127, PAI_HMAC_BLAKE2S }, { 128, PAI_HMAC_SM3 },
	{ 129, PAI_HMAC_SHA512_256 }, { 130, PAI_HMAC_SHA512_224 }, { 201, PAI_AES_CMAC },
	{ 202, PAI_DES3_CMAC }, { 203, PAI_CAMELLIA_CMAC }, { 212, PAI_SM4_CMAC },
	{ 401, PAI_AES_GMAC }, { 501, PAI_POLY1305 }, { 502, PAI_POLY1305 }, {}
};

/* The counter is that of the hash whose number is in @from. The rule ends if it is none. */
void gcrypt_hash(struct program *program, int from)
{
	step(program, OP(INT), NUMBER, from, 0);
	step_lookup(program, COUNTER, NUMBER, hashes, PAI_OTHER_HASH);
	END_IF(SKIP_EQ, COUNTER, 0);
}

void gcrypt_hmac(struct program *program)
{
	step_lookup(program, COUNTER, COUNTER, hmacs, PAI_OTHER_MAC);
}

void gcrypt_mac(struct program *program, int from)
{
	step(program, OP(INT), NUMBER, from, 0);
	step_lookup(program, COUNTER, NUMBER, macs, PAI_OTHER_MAC);
}

void gcrypt_mac_handle(struct program *program)
{
	END_IF(SKIP_EQ, ARG(1), 0);
	step(program, OP(LOAD32), NUMBER, ARG(1), MAC_ALGORITHM);
	gcrypt_mac(program, NUMBER);
}

#define HANDLE ARG(program->rule->context)

/* OBJECT becomes the context's flags, POINTER its list, and NUMBER the first algorithm there. */
static void open_handle(struct program *program)
{
	END_IF(SKIP_EQ, HANDLE, 0);
	step(program, OP(LOAD32), BYTES, HANDLE, HANDLE_PENDING);
	step_follow(program, OBJECT, HANDLE, 0);
	step_follow(program, POINTER, OBJECT, LAYOUT->digest_list);
	step(program, OP(LOAD8), OBJECT, OBJECT, LAYOUT->digest_flags);
	step_follow(program, NUMBER, POINTER, 0);
	step(program, OP(LOAD32), NUMBER, NUMBER, 0);
}

static void count_handle(struct program *program)
{
	size_t keyed, plain;

	gcrypt_hash(program, NUMBER);
	keyed = step_skip(program, OP(SKIP_GT), OBJECT, FIRST_HMAC_FLAG - 1);
	plain = step(program, OP(SET), SPARE, SPARE, 0);
	step_land(program, keyed);
	gcrypt_hmac(program);
	step_land(program, plain);
}

void gcrypt_md_flush(struct program *program)
{
	open_handle(program);
	count_handle(program);
}

/*
 * OpenPGP's integrity check is a SHA-1 that ends with two fixed bytes. A reader writes them
 * with a call, and nothing shows them later, so that call stands for the finished digest.
 */
void gcrypt_md_write(struct program *program)
{
	gcrypt_md_flush(program);
	step(program, OP(SCALE), BYTES, ARG(3), 1);
	END_IF(SKIP_NE, ARG(3), 2);
	END_IF(SKIP_NE, COUNTER, PAI_SHA1);
	step(program, OP(LOAD16), NUMBER, ARG(2), 0);
	END_IF(SKIP_NE, NUMBER, OPENPGP_MDC);
	step(program, OP(SET), OPS, OPS, 1);
	step(program, OP(REMEMBER), SPARE, HANDLE, 0);
}

/* Whichever call comes first finishes a digest. Of several in one handle, each read counts. */
void gcrypt_md_finish(struct program *program)
{
	static const struct pair unfinished[] = {
		{ 2, 0 }, { 3, 0 }, { 6, 0 }, { 7, 0 }, { 10, 0 }, { 11, 0 },
		{ 14, 0 }, { 15, 0 }, {}
	};
	size_t alone, first;

	open_handle(program);
	step_lookup(program, OPS, OBJECT, unfinished, 1);
	alone = step(program, OP(LOAD64), POINTER, POINTER, ENTRY_NEXT);
	step(program, OP(SET), OPS, OPS, program->rule->key || program->rule->value);
	if (program->rule->key) {
		first = step(program, OP(INT), SPARE, ARG(program->rule->key), 0);
		step(program, OP(ADD), NUMBER, SPARE, 0);
		step_land(program, first);
	}
	step_land(program, alone);
	count_handle(program);
	END_IF(SKIP_NE, COUNTER, PAI_SHA1);
	step_ends(program, step(program, OP(RECALL), NUMBER, HANDLE, 0));
	step(program, OP(SET), OPS, OPS, 0);
}

void gcrypt_md_ctl(struct program *program)
{
	step(program, OP(INT), NUMBER, ARG(2), 0);
	END_IF(SKIP_NE, NUMBER, CTL_FINALIZE);
	gcrypt_md_finish(program);
}

void gcrypt_hash_buffer(struct program *program)
{
	gcrypt_hash(program, ARG(1));
}

/* The pieces are the rule's context, and their number follows. An HMAC's first is its key. */
void gcrypt_hash_buffers(struct program *program)
{
	size_t plain;

	step_ends(program, step(program, OP(ADD), POINTER, HANDLE, 0));
	step(program, OP(INT), OBJECT, ARG(program->rule->context + 1), 0);
	gcrypt_hash(program, ARG(1));
	step(program, OP(INT), NUMBER, ARG(2), 0);
	plain = step_skip(program, OP(SKIP_NE), NUMBER, OPEN_AS_HMAC);
	gcrypt_hmac(program);
	END_IF(SKIP_EQ, OBJECT, 0);
	step(program, OP(ADD), POINTER, POINTER, PIECE_SIZE);
	step(program, OP(ADD), OBJECT, OBJECT, -1);
	step_land(program, plain);
	for (int i = 0; i < MAX_PIECES; i++) {
		END_IF(SKIP_EQ, OBJECT, i);
		step(program, OP(LOAD64), NUMBER, POINTER, i * PIECE_SIZE + PIECE_LENGTH);
		step(program, OP(SCALE), BYTES, NUMBER, 1);
	}
}

void gcrypt_purpose(struct program *program)
{
	step_set_field(program, FIELD_PURPOSE, program->rule->value);
}

static size_t skip_unless_byte(struct program *program, int at, int value)
{
	step(program, OP(LOAD8), SPARE, HANDLE, HANDLE_BUFFER + at);
	return step_skip(program, OP(SKIP_NE), SPARE, value);
}

/* The rule ends unless that byte of the buffer is one of @values. */
static void expect_byte(struct program *program, int at, const struct pair *values)
{
	step(program, OP(LOAD8), SPARE, HANDLE, HANDLE_BUFFER + at);
	step_lookup(program, NUMBER, SPARE, values, 0);
	END_IF(SKIP_EQ, NUMBER, 0);
}

/*
 * GnuPG hashes OpenPGP's framing byte by byte, so the last of that is still in the buffer:
 * the end of an integrity check, the head of a key, or that of a signature. Whatever else
 * is there makes a plain digest.
 */
void gcrypt_md_purpose(struct program *program)
{
	static const struct pair versions[] = { { 4, 1 }, { 5, 1 }, {} };
	static const struct pair signers[] = {
		{ 1, 1 }, { 3, 1 }, { 17, 1 }, { 19, 1 }, { 22, 1 }, {}
	};
	size_t others[3];

	others[0] = step_skip(program, OP(SKIP_EQ), BYTES, 0);
	END_IF(SKIP_NE, BYTES, 2);
	step(program, OP(LOAD16), SPARE, HANDLE, HANDLE_BUFFER);
	END_IF(SKIP_NE, SPARE, OPENPGP_MDC);
	step_set_field(program, FIELD_PURPOSE, FOR_MAC);
	step_land(program, others[0]);

	others[1] = skip_unless_byte(program, 0, OPENPGP_KEY);
	others[2] = skip_unless_byte(program, 3, 4);
	step_set_field(program, FIELD_PURPOSE, FOR_FINGERPRINT);
	step_land(program, others[1]);
	step_land(program, others[2]);

	expect_byte(program, 0, versions);
	expect_byte(program, 2, signers);
	step(program, OP(LOAD8), SPARE, HANDLE, HANDLE_BUFFER + 3);
	step_lookup(program, NUMBER, SPARE, hashes, 0);
	step(program, OP(SCALE), NUMBER, COUNTER, -1);
	END_IF(SKIP_NE, NUMBER, 0);
	step_set_field(program, FIELD_PURPOSE, FOR_SIGNATURE);
}
