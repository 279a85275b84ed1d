// SPDX-License-Identifier: GPL-2.0
/* Hash and MAC requests. However many calls it takes, each is one digest of SIZE bytes. */
#include <crypto/hash.h>

#include "kwork.h"

static int shash_key(void *tfm, const u8 *key, unsigned int size)
{
	return crypto_shash_setkey(tfm, key, size);
}

static int shash_setup(struct kwork_job *job)
{
	int err = kwork_adopt(job, crypto_alloc_shash(job->order->algorithm, 0, 0));
	struct shash_desc *desc;

	if (err)
		return err;
	desc = kzalloc(sizeof(*desc) + crypto_shash_descsize(job->tfm), GFP_KERNEL);
	if (!desc)
		return -ENOMEM;
	desc->tfm = job->tfm;
	job->req = desc;
	if (crypto_shash_get_flags(job->tfm) & CRYPTO_TFM_NEED_KEY)
		return kwork_set_key(job, shash_key);
	return 0;
}

static int kwork_hash(struct kwork_job *job)
{
	return crypto_shash_digest(job->req, job->data, job->size, job->result);
}

static int kwork_hash_tfm(struct kwork_job *job)
{
	return crypto_shash_tfm_digest(job->tfm, job->data, job->size, job->result);
}

static int kwork_hash_update(struct kwork_job *job)
{
	unsigned int first = job->size / 3;

	return crypto_shash_init(job->req) ?:
	       crypto_shash_update(job->req, job->data, first) ?:
	       crypto_shash_update(job->req, job->data + first, job->size - first) ?:
	       crypto_shash_final(job->req, job->result);
}

static int kwork_hash_finup(struct kwork_job *job)
{
	unsigned int first = job->size / 3;

	return crypto_shash_init(job->req) ?:
	       crypto_shash_update(job->req, job->data, first) ?:
	       crypto_shash_finup(job->req, job->data + first, job->size - first, job->result);
}

/* Where the compiler makes tail calls, these all return to this function's caller. */
static noinline int shash_step(struct kwork_job *job, unsigned int step)
{
	if (step == 0)
		return crypto_shash_update(job->req, job->data, job->size);
	if (step == 1)
		return crypto_shash_finup(job->req, job->data, 0, job->result);
	return crypto_shash_digest(job->req, job->data, job->size, job->result);
}

static int kwork_hash_one_site(struct kwork_job *job)
{
	int err = crypto_shash_init(job->req);

	/* An update and a finup twice, and then a digest. */
	do {
		err = err ?: shash_step(job, job->turn == 4 ? 2 : job->turn % 2);
		job->turn = (job->turn + 1) % 5;
	} while (READ_ONCE(job->turn) % 2);
	return err;
}

static int ahash_key(void *tfm, const u8 *key, unsigned int size)
{
	return crypto_ahash_setkey(tfm, key, size);
}

static int ahash_setup(struct kwork_job *job)
{
	/* An interrupt cannot wait between the calls. */
	u32 mask = job->flags ? 0 : CRYPTO_ALG_ASYNC;
	int err = kwork_adopt(job, crypto_alloc_ahash(job->order->algorithm, 0, mask));

	if (err)
		return err;
	job->req = ahash_request_alloc(job->tfm, GFP_KERNEL);
	if (!job->req)
		return -ENOMEM;
	if (crypto_ahash_get_flags(job->tfm) & CRYPTO_TFM_NEED_KEY)
		return kwork_set_key(job, ahash_key);
	return 0;
}

/* Each call takes its bytes from the start of the data. */
static __always_inline int ahash_call(struct kwork_job *job, int (*call)(struct ahash_request *req),
				      unsigned int size)
{
	ahash_request_set_callback(job->req, job->flags, crypto_req_done, &job->wait);
	ahash_request_set_crypt(job->req, job->sg, job->result, size);
	return crypto_wait_req(call(job->req), &job->wait);
}

static int kwork_ahash(struct kwork_job *job)
{
	return ahash_call(job, crypto_ahash_digest, job->size);
}

static int kwork_ahash_update(struct kwork_job *job)
{
	unsigned int first = job->size / 3;

	/* final ignores the size, and many callers leave that of the last update. */
	return ahash_call(job, crypto_ahash_init, 0) ?:
	       ahash_call(job, crypto_ahash_update, first) ?:
	       ahash_call(job, crypto_ahash_update, job->size - first) ?:
	       ahash_call(job, crypto_ahash_final, job->size - first);
}

static int kwork_ahash_finup(struct kwork_job *job)
{
	unsigned int first = job->size / 3;

	return ahash_call(job, crypto_ahash_init, 0) ?:
	       ahash_call(job, crypto_ahash_update, first) ?:
	       ahash_call(job, crypto_ahash_finup, job->size - first);
}

static noinline int ahash_step(struct kwork_job *job, int (*call)(struct ahash_request *req),
			       unsigned int size)
{
	OPTIMIZER_HIDE_VAR(call);
	return ahash_call(job, call, size);
}

static int kwork_ahash_one_site(struct kwork_job *job)
{
	switch (job->turn++ % 3) {
	case 0:
		return ahash_step(job, crypto_ahash_digest, job->size);
	case 1:
		return ahash_step(job, crypto_ahash_init, 0) ?:
		       ahash_step(job, crypto_ahash_finup, job->size);
	default:
		return ahash_step(job, crypto_ahash_init, 0) ?:
		       ahash_step(job, crypto_ahash_update, job->size) ?:
		       ahash_step(job, crypto_ahash_final, 0);
	}
}

#define ANYWHERE (KWORK_SOFTIRQ | KWORK_HARDIRQ)

const struct kwork_kind kwork_hash_kinds[] = {
	{ "hash", shash_setup, kwork_hash, ANYWHERE },
	{ "hash-tfm", shash_setup, kwork_hash_tfm, ANYWHERE },
	{ "hash-update", shash_setup, kwork_hash_update, ANYWHERE },
	{ "hash-finup", shash_setup, kwork_hash_finup, ANYWHERE },
	{ "hash-one-site", shash_setup, kwork_hash_one_site, ANYWHERE },
	{ "ahash", ahash_setup, kwork_ahash, ANYWHERE },
	{ "ahash-update", ahash_setup, kwork_ahash_update, ANYWHERE },
	{ "ahash-finup", ahash_setup, kwork_ahash_finup, ANYWHERE },
	{ "ahash-one-site", ahash_setup, kwork_ahash_one_site, ANYWHERE },
	{}
};
