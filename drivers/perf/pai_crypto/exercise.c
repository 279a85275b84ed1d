// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size for "paicrypt check --self-test", done in the task that asks. It
 * goes through the same entry points as anyone's, and only the hooks count it.
 *
 * We depend on no module of the crypto layer and ask for none. What may be in one is
 * borrowed with symbol_get(), which reaches only what is exported under the GPL.
 */

#include <crypto/aead.h>
#include <crypto/akcipher.h>
#include <crypto/algapi.h>
#include <crypto/blake2s.h>
#include <crypto/chacha20poly1305.h>
#include <crypto/dh.h>
#include <crypto/ecdh.h>
#include <crypto/hash.h>
#include <crypto/kpp.h>
#include <crypto/sha2.h>
#include <crypto/sha3.h>
#include <crypto/skcipher.h>
#include <linux/fips.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <uapi/linux/pai_crypto.h>

#include "compat.h"
#include "exercise.h"

#define SIZE		PAI_CRYPTO_EXERCISE_SIZE
#define MODULUS_SIZE	384
#define MAX_KEY		64
/* As IPsec has it, for the AEADs that accept no other. */
#define ASSOCIATED	16

/* Scatterlists cannot point into the stack. */
struct job {
	char name[CRYPTO_MAX_ALG_NAME];
	unsigned int key_size;
	struct crypto_wait wait;
	struct scatterlist sg;
	u8 key[MAX_KEY], iv[32], digest[HASH_MAX_DIGESTSIZE];
	u8 modulus[MODULUS_SIZE], encoded[2 * MODULUS_SIZE];
	u8 data[2 * MODULUS_SIZE] __aligned(ARCH_KMALLOC_MINALIGN);
};

/* Evaluates to @absent if the function's module is not loaded. */
#define BORROW(absent, function, ...) ({			\
	typeof(function) *borrowed = symbol_get(function);	\
	typeof(function(__VA_ARGS__)) result = absent;		\
								\
	if (borrowed) {						\
		result = borrowed(__VA_ARGS__);			\
		symbol_put(function);				\
	}							\
	result;							\
})

#if IS_BUILTIN(CONFIG_CRYPTO_HASH2)

/* A transform holds its driver, and that holds the module of its type. */
#define NEW(type, job) \
	BORROW(ERR_PTR(-ENOPKG), crypto_alloc_##type, (job)->name, 0, CRYPTO_NOLOAD)

#define NEW_REQUEST(type, tfm, job) ({							\
	struct type##_request *new = type##_request_alloc(tfm, GFP_KERNEL);		\
											\
	if (new)									\
		type##_request_set_callback(new, CRYPTO_TFM_REQ_MAY_BACKLOG |		\
					    CRYPTO_TFM_REQ_MAY_SLEEP, crypto_req_done,	\
					    &(job)->wait);				\
	new;										\
})

#define WAIT(job, call)		crypto_wait_req(call, &(job)->wait)
#define SET_KEY(type, tfm, job)	BORROW(-ENOPKG, crypto_##type##_setkey, tfm, (job)->key, \
				       (job)->key_size)

static int exercise_skcipher(struct job *job)
{
	struct crypto_skcipher *tfm = NEW(skcipher, job);
	struct skcipher_request *req;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	req = NEW_REQUEST(skcipher, tfm, job);
	err = req ? SET_KEY(skcipher, tfm, job) : -ENOMEM;
	if (!err) {
		skcipher_request_set_crypt(req, &job->sg, &job->sg, SIZE, job->iv);
		err = WAIT(job, BORROW(-ENOPKG, crypto_skcipher_encrypt, req));
	}
	if (!err) {
		skcipher_request_set_crypt(req, &job->sg, &job->sg, SIZE, job->iv);
		err = WAIT(job, BORROW(-ENOPKG, crypto_skcipher_decrypt, req));
	}
	skcipher_request_free(req);
	crypto_free_skcipher(tfm);
	return err;
}

/* CCM takes the first byte of the IV for a length, and changes the rest. */
static void set_message(struct aead_request *req, struct job *job, unsigned int size)
{
	memset(job->iv, 3, sizeof(job->iv));
	aead_request_set_ad(req, ASSOCIATED);
	aead_request_set_crypt(req, &job->sg, &job->sg, size, job->iv);
}

static int exercise_aead(struct job *job)
{
	struct crypto_aead *tfm = NEW(aead, job);
	struct aead_request *req;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	req = NEW_REQUEST(aead, tfm, job);
	err = req ? SET_KEY(aead, tfm, job) : -ENOMEM;
	if (!err) {
		set_message(req, job, SIZE);
		err = WAIT(job, BORROW(-ENOPKG, crypto_aead_encrypt, req));
	}
	if (!err) {
		set_message(req, job, SIZE + crypto_aead_authsize(tfm));
		err = WAIT(job, BORROW(-ENOPKG, crypto_aead_decrypt, req));
	}
	aead_request_free(req);
	crypto_free_aead(tfm);
	return err;
}

/* Both kinds of hash finish one message in each of three ways. */
static int exercise_shash(struct job *job)
{
	struct crypto_shash *tfm = NEW(shash, job);
	SHASH_DESC_ON_STACK(desc, tfm);
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	desc->tfm = tfm;
	err = job->key_size ? SET_KEY(shash, tfm, job) : 0;
	err = err ?: crypto_shash_digest(desc, job->data, SIZE, job->digest) ?:
	      crypto_shash_init(desc) ?: crypto_shash_finup(desc, job->data, SIZE, job->digest) ?:
	      crypto_shash_init(desc) ?: crypto_shash_update(desc, job->data, SIZE) ?:
	      crypto_shash_final(desc, job->digest);
	crypto_free_shash(tfm);
	return err;
}

static int ahash_step(struct ahash_request *req, struct job *job,
		      int (*step)(struct ahash_request *req), unsigned int size)
{
	ahash_request_set_crypt(req, &job->sg, job->digest, size);
	return WAIT(job, step(req));
}

static int exercise_ahash(struct job *job)
{
	struct crypto_ahash *tfm = NEW(ahash, job);
	struct ahash_request *req;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	req = NEW_REQUEST(ahash, tfm, job);
	err = !req ? -ENOMEM : job->key_size ? SET_KEY(ahash, tfm, job) : 0;
	err = err ?: ahash_step(req, job, crypto_ahash_digest, SIZE) ?:
	      ahash_step(req, job, crypto_ahash_init, 0) ?:
	      ahash_step(req, job, crypto_ahash_finup, SIZE) ?:
	      ahash_step(req, job, crypto_ahash_init, 0) ?:
	      ahash_step(req, job, crypto_ahash_update, SIZE) ?:
	      ahash_step(req, job, crypto_ahash_final, 0);
	ahash_request_free(req);
	crypto_free_ahash(tfm);
	return err;
}

/* Encrypts with the public key (the job's modulus, 65537), which is given in DER. */
static int exercise_rsa(struct job *job)
{
	static const u8 before[] = { 0x30, 0x82, 0x01, 0x8a, 0x02, 0x82, 0x01, 0x81, 0x00 };
	static const u8 after[] = { 0x02, 0x03, 0x01, 0x00, 0x01 };
	struct crypto_akcipher *tfm = NEW(akcipher, job);
	struct akcipher_request *req;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	memcpy(job->encoded, before, sizeof(before));
	memcpy(job->encoded + sizeof(before), job->modulus, MODULUS_SIZE);
	memcpy(job->encoded + sizeof(before) + MODULUS_SIZE, after, sizeof(after));
	req = NEW_REQUEST(akcipher, tfm, job);
	err = !req ? -ENOMEM :
		     crypto_akcipher_set_pub_key(tfm, job->encoded,
						 sizeof(before) + MODULUS_SIZE + sizeof(after));
	if (!err) {
		akcipher_request_set_crypt(req, &job->sg, &job->sg, SIZE, MODULUS_SIZE);
		err = WAIT(job, crypto_akcipher_encrypt(req));
	}
	akcipher_request_free(req);
	crypto_free_akcipher(tfm);
	return err;
}

/* Makes the public key for the secret that is encoded in @size bytes. */
static int exercise_kpp(struct job *job, unsigned int size)
{
	struct crypto_kpp *tfm = NEW(kpp, job);
	struct kpp_request *req;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	req = NEW_REQUEST(kpp, tfm, job);
	err = req ? crypto_kpp_set_secret(tfm, job->encoded, size) : -ENOMEM;
	if (!err) {
		kpp_request_set_input(req, NULL, 0);
		kpp_request_set_output(req, &job->sg, sizeof(job->data));
		err = WAIT(job, crypto_kpp_generate_public_key(req));
	}
	kpp_request_free(req);
	crypto_free_kpp(tfm);
	return err;
}

static int exercise_dh(struct job *job)
{
	const struct dh secret = {
		.key = job->key, .key_size = job->key_size, .g = "\2", .g_size = 1,
		.p = job->modulus, .p_size = MODULUS_SIZE,
	};
	unsigned int size = BORROW(0, crypto_dh_key_len, &secret);

	/* The modulus is no prime, and in FIPS mode a key that fails its check may be fatal. */
	if (fips_enabled)
		return -EOPNOTSUPP;
	return BORROW(-ENOPKG, crypto_dh_encode_key, (char *)job->encoded, size, &secret) ?:
	       exercise_kpp(job, size);
}

static int exercise_ecdh(struct job *job)
{
	const struct ecdh secret = { .key = (char *)job->key, .key_size = job->key_size };
	unsigned int size = BORROW(0, crypto_ecdh_key_len, &secret);

	return BORROW(-ENOPKG, crypto_ecdh_encode_key, (char *)job->encoded, size, &secret) ?:
	       exercise_kpp(job, size);
}

/* An instance of a template stays registered once it is made. One that is in use is kept. */
static int exercise_remove(struct job *job)
{
	/* Asking for one that is tested keeps a missing one from being made, except on 6.1. */
	struct crypto_alg *alg = crypto_alg_mod_lookup(job->name,
						       CRYPTO_ALG_INTERNAL | CRYPTO_ALG_TESTED,
						       CRYPTO_NOLOAD | CRYPTO_ALG_TESTED);
	int err = 0;

	if (IS_ERR(alg))
		return PTR_ERR(alg);
	if (!(alg->cra_flags & CRYPTO_ALG_INSTANCE))
		err = -EINVAL;
	else if (refcount_read(&alg->cra_refcnt) > 2)
		err = -EBUSY;
	else
		crypto_unregister_instance(container_of(alg, struct crypto_instance, alg));
	crypto_mod_put(alg);
	return err;
}

#endif

/* Only those that are built in: none of them is exported under the GPL on every kernel. */
static int exercise_library(struct job *job)
{
	if (!strcmp(job->name, "blake2s"))
		pai_blake2s(job->data, SIZE, job->digest);
#if IS_BUILTIN(CONFIG_CRYPTO_LIB_SHA256)
	else if (!strcmp(job->name, "sha256"))
		sha256(job->data, SIZE, job->digest);
#endif
#if IS_BUILTIN(CONFIG_CRYPTO_LIB_SHA512) && PAI_HAVE_LIB_HMAC
	else if (!strcmp(job->name, "sha512"))
		hmac_sha512_usingrawkey(job->key, MAX_KEY, job->data, SIZE, job->digest);
#endif
#if IS_BUILTIN(CONFIG_CRYPTO_LIB_SHA3)
	else if (!strcmp(job->name, "sha3"))
		sha3_512(job->data, SIZE, job->digest);
#endif
#if IS_BUILTIN(CONFIG_CRYPTO_LIB_CHACHA20POLY1305)
	else if (!strcmp(job->name, "chacha20poly1305"))
		chacha20poly1305_encrypt(job->data, job->data, SIZE, NULL, 0, 1, job->key);
#endif
	else
		return -ENOPKG;
	return 0;
}

static const struct kind {
	const char *name;
	int (*run)(struct job *job);
} kinds[] = {
#if IS_BUILTIN(CONFIG_CRYPTO_HASH2)
	{ "skcipher", exercise_skcipher },
	{ "aead", exercise_aead },
	{ "shash", exercise_shash },
	{ "ahash", exercise_ahash },
	{ "rsa", exercise_rsa },
	{ "dh", exercise_dh },
	{ "ecdh", exercise_ecdh },
	{ "remove", exercise_remove },
#endif
	{ "library", exercise_library },
};

/**
 * pai_exercise() - do one round of work
 * @order: "KIND NAME KEY_SIZE"; the ABI's entry for the file "exercise" has the kinds
 *
 * Context: Sleeps.
 * Return: 0, -EINVAL, -ENOPKG if what it takes is not at hand, or the crypto layer's error.
 */
int pai_exercise(const char *order)
{
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	int err = -EINVAL;
	char kind[16];

	if (!job)
		return -ENOMEM;
	static_assert(sizeof(job->name) > 127);
	if (sscanf(order, "%15s %127s %u", kind, job->name, &job->key_size) == 3 &&
	    job->key_size <= MAX_KEY) {
		crypto_init_wait(&job->wait);
		sg_init_one(&job->sg, job->data, sizeof(job->data));
		memset(job->data, 1, sizeof(job->data));
		memset(job->modulus, 0xfd, sizeof(job->modulus));
		for (int i = 0; i < MAX_KEY; i++)
			job->key[i] = i + 1;
		err = -ENOPKG;
		for (int i = 0; i < ARRAY_SIZE(kinds); i++)
			if (!strcmp(kind, kinds[i].name))
				err = kinds[i].run(job);
	}
	kfree(job);
	return err;
}
