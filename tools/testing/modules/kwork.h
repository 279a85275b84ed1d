/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_KWORK_H
#define PAI_KWORK_H

#include <linux/crypto.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#define KWORK_MAX_SIZE	SZ_1M
#define KWORK_SLACK	1024	/* for associated data, an IV and a tag, or a public key */
#define KWORK_MAX_IV	32

struct kwork_job;

/**
 * struct kwork_kind - one sort of request
 * @name: the first word of an order
 * @setup: allocates the transform and the request, and sets a key
 * @request: makes one request; may return -EINPROGRESS or -EBUSY
 * @contexts: KWORK_SOFTIRQ and KWORK_HARDIRQ, where @request may run in them
 */
struct kwork_kind {
	const char *name;
	int (*setup)(struct kwork_job *job);
	int (*request)(struct kwork_job *job);
	unsigned int contexts;
};

#define KWORK_SOFTIRQ	BIT(0)
#define KWORK_HARDIRQ	BIT(1)

/* What was written to the file. */
struct kwork_order {
	const struct kwork_kind *kind;
	char algorithm[CRYPTO_MAX_ALG_NAME];
	unsigned int requests;
	unsigned int size;
	unsigned int piece;	/* the longest scatterlist entry */
};

/* A transform with one request, which is made again and again. */
struct kwork_job {
	const struct kwork_order *order;
	unsigned int size;
	unsigned int turn;	/* for a kind that takes several ways in turn */
	u32 flags;		/* of the request: 0 in an interrupt */
	void *tfm;
	struct crypto_tfm *base;
	void *req;
	struct crypto_wait wait;
	u8 *data;		/* size + KWORK_SLACK bytes */
	u8 *input;		/* as many, after kwork_prepare_input() */
	struct scatterlist *sg;	/* covers data */
	struct scatterlist in, out;
	u8 iv[KWORK_MAX_IV] __aligned(16);
	u8 result[512];
};

extern const struct kwork_kind kwork_cipher_kinds[], kwork_hash_kinds[], kwork_other_kinds[];

struct kwork_job *kwork_job_create(const struct kwork_order *order, bool may_sleep);
void kwork_job_destroy(struct kwork_job *job);
int kwork_set_key(struct kwork_job *job, int (*set)(void *tfm, const u8 *key, unsigned int size));
int kwork_prepare_input(struct kwork_job *job, int (*make)(struct kwork_job *job));
int kwork_run(struct kwork_order *order, const char *way);
int kwork_known_caller(struct kwork_job *job);

/* Gives the job a new transform, or is its error. */
#define kwork_adopt(job, allocation) ({			\
	typeof(allocation) __tfm = (allocation);	\
							\
	if (!IS_ERR(__tfm)) {				\
		(job)->tfm = __tfm;			\
		(job)->base = &__tfm->base;		\
	}						\
	PTR_ERR_OR_ZERO(__tfm);				\
})

#endif
