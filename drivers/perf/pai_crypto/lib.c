// SPDX-License-Identifier: GPL-2.0
/*
 * The sources in lib/crypto, for callers that bypass the API. When the API's
 * algorithms call a library, sites.c knows it, and nothing counts twice.
 */

#include <crypto/arc4.h>
#include <crypto/blake2s.h>
#include <crypto/chacha20poly1305.h>
#include <crypto/md5.h>
#include <crypto/sha1.h>
#include <crypto/sha2.h>
#include <crypto/sha3.h>

#include "account.h"

/* A function that jumps to another of ours passes on its first argument. */
static void count(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs,
		  unsigned int counter, unsigned int ops, u64 bytes)
{
	if (pai_is_outer(site, fregs, 0, 0, hook->rank))
		pai_account(NULL, counter, ops, bytes, site, fregs);
}

void pai_on_library_call(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	count(hook, site, fregs, hook->counter, hook->ops, pai_length(hook, fregs));
}

/* A context that knows its length saves a hook on every update. */
static void on_final(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	u64 bytes = *(u64 *)(pai_argument(fregs, 0) + hook->offset);

	count(hook, site, fregs, hook->counter, 1, bytes - min_t(u64, bytes, hook->extra));
}

#define LIB(lib, function, name, handler, ...) \
	PAI_EXPORTED(CONFIG_CRYPTO_LIB_##lib, function, handler, .counter = PAI_##name, __VA_ARGS__)

/* A whole operation, or a part of one, whose bytes are in argument @n. */
#define WHOLE(lib, function, name, n, ...) \
	LIB(lib, function, name, pai_on_library_call, .ops = 1, .length = n, __VA_ARGS__)
#define PART(lib, function, name, n) LIB(lib, function, name, pai_on_library_call, .length = n)

/* The end of a hash whose context has the bytes in @field, @key of them for the key. */
#define FINAL(lib, function, name, context, field, key) \
	LIB(lib, function, name, on_final, .offset = offsetof(struct context, field), .extra = key)

#define HASH_AND_HMAC(lib, hash, name, field, hmac_field, block) \
	WHOLE(lib, hash, name, 2), \
	FINAL(lib, hash##_final, name, hash##_ctx, field, 0), \
	WHOLE(lib, hmac_##hash, HMAC_##name, 3), \
	WHOLE(lib, hmac_##hash##_usingrawkey, HMAC_##name, 4), \
	FINAL(lib, hmac_##hash##_final, HMAC_##name, hmac_##hash##_ctx, hmac_field, block)

#define SOURCE(name, lib, module, hooks) \
	PAI_SOURCE("lib-" name, CONFIG_CRYPTO_LIB_##lib, module, hooks)

/* The entropy pool needs BLAKE2s, so it is always built in. */
static const struct pai_hook blake2s_hooks[] = {
	PAI_EXPORTED(CONFIG_64BIT, blake2s_update, pai_on_library_call, .counter = PAI_BLAKE2S,
		     .length = 3),
	PAI_EXPORTED(CONFIG_64BIT, blake2s_final, pai_on_library_call, .counter = PAI_BLAKE2S,
		     .ops = 1),
	{}
};

#define CHACHA(function, name, n, tag) WHOLE(CHACHA20POLY1305, function, name, n, .extra = tag)

static const struct pai_hook chacha20poly1305_hooks[] = {
	CHACHA(chacha20poly1305_encrypt, CHACHA20_POLY1305_ENC, 3, 0),
	CHACHA(chacha20poly1305_decrypt, CHACHA20_POLY1305_DEC, 3, CHACHA20POLY1305_AUTHTAG_SIZE),
	CHACHA(chacha20poly1305_encrypt_sg_inplace, CHACHA20_POLY1305_ENC, 2, 0),
	CHACHA(chacha20poly1305_decrypt_sg_inplace, CHACHA20_POLY1305_DEC, 2,
	       CHACHA20POLY1305_AUTHTAG_SIZE),
	CHACHA(xchacha20poly1305_encrypt, XCHACHA20_POLY1305_ENC, 3, 0),
	CHACHA(xchacha20poly1305_decrypt, XCHACHA20_POLY1305_DEC, 3, CHACHA20POLY1305_AUTHTAG_SIZE),
	{}
};

static const struct pai_hook arc4_hooks[] = {
	WHOLE(ARC4, arc4_crypt, RC4_ENC, 4),
	{}
};

#if PAI_HAVE_SHA256_FINUP_2X
static void on_finup_2x(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	const struct sha256_ctx *prefix = pai_argument(fregs, 0);
	u64 bytes = pai_length(hook, fregs) + (prefix ? prefix->ctx.bytecount : 0);

	if (!pai_is_outer(site, fregs, 0, 0, 0))
		return;
	pai_account(NULL, PAI_SHA256, 1, bytes, site, fregs);
	pai_account(NULL, PAI_SHA256, 1, bytes, site, fregs);
}
#endif

static const struct pai_hook sha256_hooks[] = {
#if PAI_HAVE_LIB_HMAC
	HASH_AND_HMAC(SHA256, sha224, SHA224, ctx.bytecount, ctx.sha_ctx.bytecount,
		      SHA224_BLOCK_SIZE),
	HASH_AND_HMAC(SHA256, sha256, SHA256, ctx.bytecount, ctx.sha_ctx.bytecount,
		      SHA256_BLOCK_SIZE),
#else
	WHOLE(SHA256, sha256, SHA256, 2),
	FINAL(SHA256, sha224_final, SHA224, sha256_state, count, 0),
	FINAL(SHA256, sha256_final, SHA256, sha256_state, count, 0),
#endif
#if PAI_HAVE_SHA256_FINUP_2X
	LIB(SHA256, sha256_finup_2x, SHA256, on_finup_2x, .length = 4),
#endif
	{}
};

#if PAI_HAVE_LIB_HMAC
static const struct pai_hook sha1_hooks[] = {
	HASH_AND_HMAC(SHA1, sha1, SHA1, bytecount, sha_ctx.bytecount, SHA1_BLOCK_SIZE),
	{}
};

static const struct pai_hook sha512_hooks[] = {
	HASH_AND_HMAC(SHA512, sha384, SHA384, ctx.bytecount_lo, ctx.sha_ctx.bytecount_lo,
		      SHA384_BLOCK_SIZE),
	HASH_AND_HMAC(SHA512, sha512, SHA512, ctx.bytecount_lo, ctx.sha_ctx.bytecount_lo,
		      SHA512_BLOCK_SIZE),
	{}
};
#endif

#if IS_ENABLED(CONFIG_CRYPTO_LIB_MD5)
static const struct pai_hook md5_hooks[] = {
	HASH_AND_HMAC(MD5, md5, MD5, bytecount, hash_ctx.bytecount, MD5_BLOCK_SIZE),
	{}
};
#endif

#if IS_ENABLED(CONFIG_CRYPTO_LIB_SHA3)
static unsigned int sha3_counter(const struct __sha3_ctx *ctx)
{
	switch (ctx->digest_size) {
	case SHA3_224_DIGEST_SIZE:
		return PAI_SHA3_224;
	case SHA3_256_DIGEST_SIZE:
		return PAI_SHA3_256;
	case SHA3_384_DIGEST_SIZE:
		return PAI_SHA3_384;
	case SHA3_512_DIGEST_SIZE:
		return PAI_SHA3_512;
	default:
		return ctx->block_size == SHAKE128_BLOCK_SIZE ? PAI_SHAKE128 : PAI_SHAKE256;
	}
}

/* A SHAKE is finished by its first squeeze. */
static void on_sha3(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	const struct __sha3_ctx *ctx = pai_argument(fregs, 0);

	if (!ctx->squeeze_offset)
		count(hook, site, fregs, sha3_counter(ctx), hook->ops, pai_length(hook, fregs));
}

static const struct pai_hook sha3_hooks[] = {
	LIB(SHA3, __sha3_update, ALL, on_sha3, .length = 3),
	LIB(SHA3, sha3_final, ALL, on_sha3, .ops = 1),
	LIB(SHA3, shake_squeeze, ALL, on_sha3, .ops = 1),
	WHOLE(SHA3, sha3_224, SHA3_224, 2),
	WHOLE(SHA3, sha3_256, SHA3_256, 2),
	WHOLE(SHA3, sha3_384, SHA3_384, 2),
	WHOLE(SHA3, sha3_512, SHA3_512, 2),
	WHOLE(SHA3, shake128, SHAKE128, 2),
	WHOLE(SHA3, shake256, SHAKE256, 2),
	{}
};
#endif

#if IS_ENABLED(CONFIG_CRYPTO_LIB_BLAKE2B)
#include <crypto/blake2b.h>

static const struct pai_hook blake2b_hooks[] = {
	PART(BLAKE2B, blake2b_update, BLAKE2B, 3),
	WHOLE(BLAKE2B, blake2b_final, BLAKE2B, 0),
	{}
};
#endif

#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CBC_MACS)
#include <crypto/aes-cbc-macs.h>
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_ECB)
#include <crypto/aes-cbc.h>
#include <crypto/aes-ccm.h>
#include <crypto/aes-ctr.h>
#include <crypto/aes-ecb.h>
#include <crypto/aes-gcm.h>
#include <crypto/aes-xts.h>

/* The sixth argument says that the call continues a message. */
static void on_xts(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	count(hook, site, fregs, hook->counter, !(u8)ftrace_regs_get_argument(fregs, 5),
	      pai_length(hook, fregs));
}
#endif

#define AES_AEAD(function, name) \
	WHOLE(AES, function, name, 3), \
	PART(AES, function##_update, name, 4), \
	WHOLE(AES, function##_final, name, 0)

/* Each mode is an option of its own, but all are in one module. */
static const struct pai_hook aes_hooks[] __maybe_unused = {
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CBC_MACS)
	PART(AES, aes_cmac_update, AES_CMAC, 3),
	WHOLE(AES, aes_cmac_final, AES_CMAC, 0),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_ECB)
	WHOLE(AES, aes_ecb_encrypt, AES_ECB_ENC, 3),
	WHOLE(AES, aes_ecb_decrypt, AES_ECB_DEC, 3),
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CBC)
	WHOLE(AES, aes_cbc_encrypt, AES_CBC_ENC, 3),
	WHOLE(AES, aes_cbc_decrypt, AES_CBC_DEC, 3),
	WHOLE(AES, aes_cbc_cts_encrypt, AES_CTS_ENC, 3, .rank = 1),
	WHOLE(AES, aes_cbc_cts_decrypt, AES_CTS_DEC, 3, .rank = 1),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CTR)
	WHOLE(AES, aes_ctr, AES_CTR_ENC, 3),
	WHOLE(AES, aes_xctr, AES_XCTR_ENC, 3),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_XTS)
	LIB(AES, aes_xts_encrypt, AES_XTS_ENC, on_xts, .length = 3),
	LIB(AES, aes_xts_decrypt, AES_XTS_DEC, on_xts, .length = 3),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_GCM)
	AES_AEAD(aes_gcm_encrypt, AES_GCM_ENC),
	AES_AEAD(aes_gcm_decrypt, AES_GCM_DEC),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CCM)
	AES_AEAD(aes_ccm_encrypt, AES_CCM_ENC),
	AES_AEAD(aes_ccm_decrypt, AES_CCM_DEC),
#endif
#endif
	{}
};

struct pai_source pai_lib_sources[] = {
	PAI_SOURCE("lib-blake2s", CONFIG_64BIT, NULL, blake2s_hooks),
	SOURCE("chacha20poly1305", CHACHA20POLY1305, "libchacha20poly1305", chacha20poly1305_hooks),
	SOURCE("arc4", ARC4, "libarc4", arc4_hooks),
	SOURCE("sha256", SHA256, "libsha256", sha256_hooks),
#if PAI_HAVE_LIB_HMAC
	SOURCE("sha1", SHA1, "libsha1", sha1_hooks),
	SOURCE("sha512", SHA512, "libsha512", sha512_hooks),
#else
	PAI_UNCOVERED("lib-sha1", true),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_MD5)
	SOURCE("md5", MD5, "libmd5", md5_hooks),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_SHA3)
	SOURCE("sha3", SHA3, "libsha3", sha3_hooks),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_BLAKE2B)
	SOURCE("blake2b", BLAKE2B, "libblake2b", blake2b_hooks),
#endif
#if IS_ENABLED(CONFIG_CRYPTO_LIB_AES_CBC_MACS) || IS_ENABLED(CONFIG_CRYPTO_LIB_AES_ECB)
	SOURCE("aes-modes", AES, "libaes", aes_hooks),
#endif
	PAI_UNCOVERED("lib-aesgcm", IS_ENABLED(CONFIG_CRYPTO_LIB_AESGCM)),
	PAI_UNCOVERED("lib-aescfb", IS_ENABLED(CONFIG_CRYPTO_LIB_AESCFB)),
	PAI_UNCOVERED("lib-sm3", IS_ENABLED(CONFIG_CRYPTO_LIB_SM3)),
	PAI_UNCOVERED("lib-primitives", true),
	{}
};
