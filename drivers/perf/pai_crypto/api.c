// SPDX-License-Identifier: GPL-2.0
/*
 * The sources in the crypto API: skcipher, aead, shash and ahash. A request
 * counts when it is submitted, whatever its result. A hash is one operation
 * when it is finished, and its bytes count at each update.
 */

#include <crypto/aead.h>
#include <crypto/algapi.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>

#include "account.h"
#include "classify.h"

/* Only some ciphers and AEADs may jump to another's entry point. Any hash may. */
static u32 room(const struct crypto_alg *alg, u32 reqsize)
{
	return alg->cra_flags & PAI_ALG_WRAPS ? reqsize : 0;
}

static void on_skcipher(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	struct skcipher_request *req = pai_argument(fregs, 0);
	struct crypto_skcipher *tfm = crypto_skcipher_reqtfm(req);
	const struct crypto_alg *alg = tfm->base.__crt_alg;
	u32 counter;

	if (!pai_is_public(alg))
		return;
	counter = pai_classify(alg);
	if (pai_is_outer(site, fregs, sizeof(*req), room(alg, tfm->reqsize), 0) && counter)
		pai_account(alg, counter + hook->counter, 1, req->cryptlen, site, fregs);
}

static void on_aead(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	struct aead_request *req = pai_argument(fregs, 0);
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);
	const struct crypto_alg *alg = tfm->base.__crt_alg;
	u32 class, bytes, extra;

	if (!pai_is_public(alg))
		return;
	class = pai_classify(alg);
	if (!pai_is_outer(site, fregs, sizeof(*req), room(alg, tfm->reqsize), 0))
		return;
	extra = (hook->counter ? crypto_aead_authsize(tfm) : 0) +
		(class & PAI_CLASS_HAS_IV ? crypto_aead_ivsize(tfm) : 0);
	bytes = req->cryptlen - min(req->cryptlen, extra);
	if (PAI_CLASS_COUNTER(class))
		pai_account(alg, PAI_CLASS_COUNTER(class) + hook->counter, 1, bytes, site, fregs);
	if (PAI_CLASS_MAC(class))
		pai_account(alg, PAI_CLASS_MAC(class), 1, bytes, site, fregs);
}

static __always_inline void hash(u16 rank, unsigned long site, struct ftrace_regs *fregs,
				 const struct crypto_tfm *tfm, u16 head, u32 size,
				 unsigned int ops, u32 bytes)
{
	u32 counter = pai_is_public(tfm->__crt_alg) ? pai_classify(tfm->__crt_alg) : 0;

	if (counter && pai_is_outer(site, fregs, head, size, rank))
		pai_account(tfm->__crt_alg, counter, ops, bytes, site, fregs);
}

/*
 * A shash may finish by jumping to a lower function that finishes, with the same request.
 * No hash jumps to an update and no ahash jumps so at all: that is the caller's next call.
 */
static void on_shash(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	struct shash_desc *desc = pai_argument(fregs, 0);
	bool finishes = pai_shash_finishes(fregs, hook->rank);

	hash(finishes ? hook->rank : PAI_UNRANKED, site, fregs, &desc->tfm->base, sizeof(*desc),
	     crypto_shash_descsize(desc->tfm), finishes, pai_shash_bytes(fregs, hook->rank));
}

static void on_shash_tfm(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	struct crypto_shash *tfm = pai_argument(fregs, 0);

	hash(0, site, fregs, &tfm->base, 0, 0, 1, (u32)ftrace_regs_get_argument(fregs, 2));
}

static void on_ahash(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	struct ahash_request *req = pai_argument(fregs, 0);
	struct crypto_ahash *tfm = crypto_ahash_reqtfm(req);

	hash(PAI_UNRANKED, site, fregs, &tfm->base, sizeof(*req), crypto_ahash_reqsize(tfm),
	     hook->rank != PAI_UPDATE, hook->rank == PAI_FINAL ? 0 : req->nbytes);
}

/*
 * Meet a driver before its setkey calls anything, so that sites.c knows it.
 * Each type of transform has its base at an offset of its own.
 */
static void on_setkey(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	const struct crypto_tfm *tfm = pai_argument(fregs, 0) + hook->offset;

	/* The fast path takes a counter in the cache to mean that the self-test is over. */
	if (tfm->__crt_alg->cra_flags & CRYPTO_ALG_TESTED)
		pai_classify(tfm->__crt_alg);
	else
		pai_classes.compute((unsigned long)tfm->__crt_alg);
}

static void on_register(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	pai_addr_cache_forget(&pai_classes,
			      ftrace_regs_get_argument(fregs, hook->length - 1) + hook->offset);
}

/* A template's child may be an offload driver that we have yet to meet; a shash never is. */
#define MEETS(option, function, handler, ...) \
	PAI_EXPORTED(option, function, handler, .sees_inner = true, __VA_ARGS__)
#define SETKEY(option, type) \
	MEETS(option, crypto_##type##_setkey, on_setkey, \
	      .offset = offsetof(struct crypto_##type, base))
#define CIPHER(TYPE, function, handler, decrypt) \
	MEETS(CONFIG_CRYPTO_##TYPE##2, function, handler, .counter = decrypt, \
	      .entry = PAI_ENTRY_##TYPE + (decrypt))
#define AHASH(function, step) \
	MEETS(CONFIG_CRYPTO_HASH2, function, on_ahash, .rank = step, \
	      .entry = PAI_ENTRY_AHASH + (step))
#define SHASH(function, step) \
	PAI_EXPORTED(CONFIG_CRYPTO_HASH2, function, on_shash, .rank = step, \
		     .entry = PAI_ENTRY_SHASH + (step))

static const struct pai_hook registration_hooks[] = {
	MEETS(CONFIG_CRYPTO_ALGAPI2, crypto_register_alg, on_register, .length = 1),
	MEETS(CONFIG_CRYPTO_ALGAPI2, crypto_register_instance, on_register, .length = 2,
	      .offset = offsetof(struct crypto_instance, alg)),
	{}
};

static const struct pai_hook skcipher_hooks[] = {
	CIPHER(SKCIPHER, crypto_skcipher_encrypt, on_skcipher, 0),
	CIPHER(SKCIPHER, crypto_skcipher_decrypt, on_skcipher, 1),
	SETKEY(CONFIG_CRYPTO_SKCIPHER2, skcipher),
	{}
};

static const struct pai_hook aead_hooks[] = {
	CIPHER(AEAD, crypto_aead_encrypt, on_aead, 0),
	CIPHER(AEAD, crypto_aead_decrypt, on_aead, 1),
	SETKEY(CONFIG_CRYPTO_AEAD2, aead),
	{}
};

static const struct pai_hook shash_hooks[] = {
#if PAI_HAVE_SHASH_UPDATE
	SHASH(crypto_shash_update, PAI_UPDATE),
	SHASH(crypto_shash_final, PAI_FINAL),
#endif
	SHASH(crypto_shash_finup, PAI_FINUP),
	SHASH(crypto_shash_digest, PAI_DIGEST),
	PAI_EXPORTED(CONFIG_CRYPTO_HASH2, crypto_shash_tfm_digest, on_shash_tfm),
	SETKEY(CONFIG_CRYPTO_HASH2, shash),
	{}
};

static const struct pai_hook ahash_hooks[] = {
#if PAI_HAVE_AHASH_UPDATE
	AHASH(crypto_ahash_update, PAI_UPDATE),
#endif
#if PAI_HAVE_AHASH_FINAL
	AHASH(crypto_ahash_final, PAI_FINAL),
#endif
	AHASH(crypto_ahash_finup, PAI_FINUP),
	AHASH(crypto_ahash_digest, PAI_DIGEST),
	SETKEY(CONFIG_CRYPTO_HASH2, ahash),
	{}
};

/* Where crypto_ahash_update() is inline, an update's bytes are seen only at the driver. */
#define AHASH_UPDATE(source, option, module, function) \
	PAI_SOURCE("ahash-update-" source, option, module, \
		   ((const struct pai_hook[]) { PAI_STATIC(function, on_ahash), {} }))

struct pai_source pai_api_sources[] = {
	PAI_SOURCE("registration", CONFIG_CRYPTO_ALGAPI2, "crypto_algapi", registration_hooks),
	PAI_SOURCE("skcipher", CONFIG_CRYPTO_SKCIPHER2, "crypto_skcipher", skcipher_hooks),
	PAI_SOURCE("aead", CONFIG_CRYPTO_AEAD2, "aead", aead_hooks),
	PAI_SOURCE("shash", CONFIG_CRYPTO_HASH2, "crypto_hash", shash_hooks),
	PAI_SOURCE("ahash", CONFIG_CRYPTO_HASH2, "crypto_hash", ahash_hooks),
#if !PAI_HAVE_AHASH_UPDATE
	AHASH_UPDATE("shash", CONFIG_CRYPTO_HASH2, "crypto_hash", shash_async_update),
	AHASH_UPDATE("cryptd", CONFIG_CRYPTO_CRYPTD, "cryptd", cryptd_hash_update_enqueue),
	AHASH_UPDATE("ghash", CONFIG_CRYPTO_GHASH_CLMUL_NI_INTEL, "ghash_clmulni_intel",
		     ghash_async_update),
	PAI_UNCOVERED("ahash-update-offload", IS_ENABLED(CONFIG_CRYPTO_HW)),
#endif
	PAI_UNCOVERED("lskcipher", PAI_HAVE_LSKCIPHER),
	PAI_UNCOVERED("single-block-cipher", true),
	PAI_UNCOVERED("inline-encryption-hardware", IS_ENABLED(CONFIG_BLK_INLINE_ENCRYPTION)),
	{}
};
