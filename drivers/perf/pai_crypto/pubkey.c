// SPDX-License-Identifier: GPL-2.0
/*
 * The public-key and random sources. Their API is inline, so the hooks are on
 * the software algorithms themselves, and offload drivers are not seen.
 * Public-key operations have no bytes; a generator's are those asked for.
 */

#include <crypto/akcipher.h>
#include <crypto/curve25519.h>
#include <crypto/kpp.h>

#include "account.h"
#include "classify.h"
#include "key_size.h"

#if PAI_HAVE_SIG_ALG
#include <crypto/sig.h>
#endif

/* A template's self-test reaches us from the template, so only its thread gives it away. */
static bool in_self_test(void)
{
	static const char name[TASK_COMM_LEN] = "cryptomgr_test";

	return in_task() && (current->flags & PF_KTHREAD) &&
	       !memcmp(current->comm, name, sizeof(name));
}

static void count(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs,
		  unsigned int counter, u8 key_words)
{
	if (in_self_test() || !pai_is_outer(site, fregs, 0, 0, hook->rank))
		return;
	__this_cpu_write(pai_key_words, key_words);
	pai_account(NULL, counter, 1, pai_length(hook, fregs), site, fregs);
	__this_cpu_write(pai_key_words, 0);
}

static void on_call(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	count(hook, site, fregs, hook->counter, 0);
}

static void count_rsa(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs,
		      struct crypto_tfm *tfm)
{
	unsigned int counter = hook->counter;

	if (pai_site(site) == PAI_SITE_SIGNATURE)
		counter = counter == PAI_RSA_ENC ? PAI_RSA_VERIFY : PAI_RSA_SIGN;
	count(hook, site, fregs, counter, pai_modulus_words(tfm));
}

static void on_rsa(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	const struct akcipher_request *req = pai_argument(fregs, 0);

	count_rsa(hook, site, fregs, req->base.tfm);
}

static void on_ecdsa(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
#if PAI_HAVE_SIG_ALG
	struct crypto_tfm *tfm = crypto_sig_tfm(pai_argument(fregs, 0));
#else
	struct crypto_tfm *tfm = ((struct akcipher_request *)pai_argument(fregs, 0))->base.tfm;
#endif

	count(hook, site, fregs, PAI_ECDSA_VERIFY, pai_curve_words(tfm));
}

#if PAI_HAVE_AKCIPHER_SYNC
/* This helper would hide from rsa_dec() that a signature template calls, so it counts instead. */
static void on_sync_decrypt(const struct pai_hook *hook, unsigned long site,
			    struct ftrace_regs *fregs)
{
	struct crypto_akcipher *tfm = pai_argument(fregs, 0);

	if (pai_classify(tfm->base.__crt_alg))
		count_rsa(hook, site, fregs, &tfm->base);
}

static const struct pai_hook akcipher_hooks[] = {
	PAI_EXPORTED(CONFIG_CRYPTO_AKCIPHER2, crypto_akcipher_sync_decrypt, on_sync_decrypt,
		     .counter = PAI_RSA_DEC),
	{}
};
#endif

/* A request without the peer's key makes our own. */
static void on_kpp(const struct pai_hook *hook, unsigned long site, struct ftrace_regs *fregs)
{
	const struct kpp_request *req = pai_argument(fregs, 0);

	count(hook, site, fregs, hook->counter + !req->src,
	      (hook->counter == PAI_DH ? pai_modulus_words : pai_curve_words)(req->base.tfm));
}

#define ONE(function, handler, name, ...) \
	((const struct pai_hook[]) { \
		PAI_STATIC(function, handler, .counter = PAI_##name, __VA_ARGS__), {} \
	})

static const struct pai_hook rsa_hooks[] = {
	PAI_STATIC(rsa_enc, on_rsa, .counter = PAI_RSA_ENC),
	PAI_STATIC(rsa_dec, on_rsa, .counter = PAI_RSA_DEC),
	{}
};

static const struct pai_hook drbg_hooks[] = {
	PAI_STATIC(drbg_kcapi_random, on_call, .counter = PAI_DRBG, .length = 5, .renamed = true),
	PAI_STATIC(drbg_kcapi_generate, on_call, .counter = PAI_DRBG, .length = 5),
	{}
};

static const struct pai_hook cprng_hooks[] = {
	PAI_STATIC(cprng_get_random, on_call, .counter = PAI_ANSI_CPRNG, .length = 5),
#ifdef CONFIG_CRYPTO_FIPS
	PAI_STATIC(fips_cprng_get_random, on_call, .counter = PAI_ANSI_CPRNG, .length = 5),
#endif
	{}
};

#if PAI_HAVE_CURVE25519_ARCH
/* Multiplying the base point, 9, makes a public key. The point is no secret. */
static void on_curve25519(const struct pai_hook *hook, unsigned long site,
			  struct ftrace_regs *fregs)
{
	const u8 *point = pai_argument(fregs, 2);
	bool base = point[0] == 9 && !memchr_inv(point + 1, 0, CURVE25519_KEY_SIZE - 1);

	count(hook, site, fregs, base ? PAI_X25519_KEYGEN : PAI_X25519, 0);
}

/* The driver's two requests may have the other two functions inlined. */
static const struct pai_hook curve25519_x86_hooks[] = {
	PAI_STATIC(curve25519_arch, on_curve25519, .rank = 1),
	PAI_STATIC(curve25519_base_arch, on_call, .counter = PAI_X25519_KEYGEN, .rank = 1),
#if IS_ENABLED(CONFIG_CRYPTO_KPP)
	PAI_STATIC(curve25519_compute_shared_secret, on_call, .counter = PAI_X25519),
	PAI_STATIC(curve25519_generate_public_key, on_call, .counter = PAI_X25519_KEYGEN),
#endif
	{}
};
#else
static const struct pai_hook curve25519_hooks[] = {
	PAI_EXPORTED(CONFIG_CRYPTO_LIB_CURVE25519, curve25519, on_call, .counter = PAI_X25519),
	PAI_EXPORTED(CONFIG_CRYPTO_LIB_CURVE25519, curve25519_generate_public, on_call,
		     .counter = PAI_X25519_KEYGEN),
	{}
};
#endif

struct pai_source pai_pubkey_sources[] = {
	PAI_SOURCE("rsa", CONFIG_CRYPTO_RSA, "rsa_generic", rsa_hooks),
#if PAI_HAVE_AKCIPHER_SYNC
	PAI_SOURCE("rsa-sync", CONFIG_CRYPTO_AKCIPHER2, "akcipher", akcipher_hooks),
#endif
	PAI_SOURCE("ecdsa", CONFIG_CRYPTO_ECDSA, "ecdsa_generic",
		   ONE(ecdsa_verify, on_ecdsa, ECDSA_VERIFY)),
	PAI_SOURCE("ecrdsa", CONFIG_CRYPTO_ECRDSA, "ecrdsa_generic",
		   ONE(ecrdsa_verify, on_call, ECRDSA_VERIFY)),
	PAI_SOURCE("mldsa", CONFIG_CRYPTO_LIB_MLDSA, "libmldsa",
		   ONE(mldsa_verify, on_call, ML_DSA_VERIFY)),
	PAI_SOURCE("dh", CONFIG_CRYPTO_DH, "dh_generic", ONE(dh_compute_value, on_kpp, DH)),
	PAI_SOURCE("ecdh", CONFIG_CRYPTO_ECDH, "ecdh_generic",
		   ONE(ecdh_compute_value, on_kpp, ECDH)),
#if PAI_HAVE_CURVE25519_ARCH
	PAI_SOURCE("lib-curve25519", CONFIG_CRYPTO_LIB_CURVE25519_GENERIC, "libcurve25519_generic",
		   ONE(curve25519_generic, on_curve25519, X25519)),
	PAI_SOURCE("lib-curve25519-x86", CONFIG_CRYPTO_CURVE25519_X86, "curve25519_x86_64",
		   curve25519_x86_hooks),
#else
	PAI_SOURCE("lib-curve25519", CONFIG_CRYPTO_LIB_CURVE25519, "libcurve25519",
		   curve25519_hooks),
#endif
	PAI_SOURCE("drbg", CONFIG_CRYPTO_DRBG, "drbg", drbg_hooks),
	PAI_SOURCE("ansi-cprng", CONFIG_CRYPTO_ANSI_CPRNG, "ansi_cprng", cprng_hooks),
	PAI_SOURCE("jitter-rng", CONFIG_CRYPTO_JITTERENTROPY, "jitterentropy_rng",
		   ONE(jent_kcapi_random, on_call, JITTER_RNG, .length = 5)),
	PAI_UNCOVERED("sm2", IS_ENABLED(CONFIG_CRYPTO_SM2)),
	PAI_UNCOVERED("public-key-offload", IS_ENABLED(CONFIG_CRYPTO_HW)),
	PAI_UNCOVERED("get-random-bytes", true),
	{}
};
