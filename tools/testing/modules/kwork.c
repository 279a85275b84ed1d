// SPDX-License-Identifier: GPL-2.0
/*
 * A known amount of crypto inside the kernel, for tests and benchmarks.
 *
 * Write "KIND ALGORITHM REQUESTS SIZE WAY" to /sys/kernel/debug/pai_kwork. The
 * write allocates a transform, finds a key that it takes, makes the requests
 * and frees it again; with 0 requests, that set-up is all. It fails with ENOENT
 * if the kernel lacks the algorithm. Any number of writers may work at once.
 *
 * KIND
 *   hash, hash-tfm		shash: digest, tfm_digest
 *   hash-update, hash-finup	shash: two updates and final; update and finup
 *   ahash, ahash-update, ahash-finup	the same through ahash
 *   hash-one-site, ahash-one-site	several of those ways in turn, all with one return address
 *   encrypt, decrypt		skcipher
 *   lencrypt, ldecrypt		lskcipher, on kernels that have it
 *   seal, open			AEAD; SIZE is that of the plaintext
 *   random			SIZE bytes from a generator
 *   keygen, agree		key exchange; SIZE is ignored
 *
 * "open" and "agree" need an input, which takes one seal or keygen. The last
 * input is kept, so the same order with 0 requests gets that out of the way.
 *
 * WAY
 *   task		in the writer
 *   scattered		the same, with scatterlist entries of 100 bytes, not a page
 *   sleeping		the same, with a sleep after each request
 *   migrating		the same, moving to the next CPU after each request
 *   softirq, hardirq	in a timer that interrupts the writer, which spins
 *   task+softirq, task+hardirq	REQUESTS in the writer and as many in the timer
 *
 * The kernel allows only hashes in a hard interrupt: others get EOPNOTSUPP.
 * Every request has kwork_known_caller() in its call chain.
 */
#include <crypto/authenc.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>
#include <linux/slab.h>

#include "kwork.h"

#define AUTH_KEY_SIZE	16
#define MAX_KEY_SIZE	1088	/* NHPoly1305's */

static struct dentry *file;

static DEFINE_MUTEX(kept_lock);
static struct kwork_order kept_order;
static u8 *kept_input;

/* authenc takes a header, the MAC's key and the cipher's key in one. */
struct authenc_key {
	struct rtattr attr;
	struct crypto_authenc_key_param param;
	u8 keys[AUTH_KEY_SIZE + MAX_KEY_SIZE];
};

int kwork_set_key(struct kwork_job *job, int (*set)(void *tfm, const u8 *key, unsigned int size))
{
	static const u16 sizes[] = { 32, 16, 24, 64, 48, 8, 20, 36, 19, 28, 40, MAX_KEY_SIZE, 0 };
	const char *name = crypto_tfm_alg_name(job->base);
	bool joined = strstr(name, "authenc") || strstr(name, "krb5enc");
	struct authenc_key key = {
		.attr.rta_len = RTA_LENGTH(sizeof(key.param)),
		.attr.rta_type = CRYPTO_AUTHENC_KEYA_PARAM,
	};
	int i, err = 0;

	for (i = 0; i < sizeof(key.keys); i++)
		key.keys[i] = 37 * i + 11;
	for (i = 0; i < ARRAY_SIZE(sizes); i++) {
		key.param.enckeylen = cpu_to_be32(sizes[i]);
		if (joined)
			err = set(job->tfm, (u8 *)&key, sizeof(key) - MAX_KEY_SIZE + sizes[i]);
		else
			err = set(job->tfm, key.keys, sizes[i]);
		if (!err)
			break;
	}
	return err;
}

static bool is_kept(const struct kwork_order *order)
{
	return kept_input && kept_order.kind == order->kind && kept_order.size == order->size &&
	       !strcmp(kept_order.algorithm, order->algorithm);
}

/* Sets job->input to what @make leaves in job->data, now or the last time. */
int kwork_prepare_input(struct kwork_job *job, int (*make)(struct kwork_job *job))
{
	size_t size = job->size + KWORK_SLACK;
	int err = 0;

	mutex_lock(&kept_lock);
	if (!is_kept(job->order)) {
		err = crypto_wait_req(make(job), &job->wait);
		kfree(kept_input);
		kept_input = err ? NULL : kmemdup(job->data, size, GFP_KERNEL);
		kept_order = *job->order;
	}
	if (kept_input)
		job->input = kmemdup(kept_input, size, GFP_KERNEL);
	mutex_unlock(&kept_lock);
	return job->input ? 0 : err ?: -ENOMEM;
}

static int alloc_data(struct kwork_job *job)
{
	unsigned int size = job->size + KWORK_SLACK, piece = job->order->piece;
	unsigned int i, pieces = DIV_ROUND_UP(size, piece);

	job->data = kzalloc(size, GFP_KERNEL);
	job->sg = kcalloc(pieces, sizeof(*job->sg), GFP_KERNEL);
	if (!job->data || !job->sg)
		return -ENOMEM;
	sg_init_table(job->sg, pieces);
	for (i = 0; i < pieces; i++)
		sg_set_buf(&job->sg[i], job->data + i * piece, min(piece, size - i * piece));
	return 0;
}

struct kwork_job *kwork_job_create(const struct kwork_order *order, bool may_sleep)
{
	struct kwork_job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	int err;

	if (!job)
		return ERR_PTR(-ENOMEM);
	job->order = order;
	job->size = order->size;
	job->flags = may_sleep ? CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG : 0;
	crypto_init_wait(&job->wait);
	err = alloc_data(job) ?: order->kind->setup(job);
	if (err) {
		kwork_job_destroy(job);
		return ERR_PTR(err);
	}
	return job;
}

void kwork_job_destroy(struct kwork_job *job)
{
	kfree(job->req);
	if (job->tfm)
		crypto_destroy_tfm(job->tfm, job->base);
	kfree(job->input);
	kfree(job->sg);
	kfree(job->data);
	kfree(job);
}

static const struct kwork_kind *find_kind(const char *name)
{
	static const struct kwork_kind *const lists[] = {
		kwork_cipher_kinds, kwork_hash_kinds, kwork_other_kinds,
	};
	const struct kwork_kind *kind;
	int i;

	for (i = 0; i < ARRAY_SIZE(lists); i++)
		for (kind = lists[i]; kind->name; kind++)
			if (!strcmp(kind->name, name))
				return kind;
	return NULL;
}

static ssize_t kwork_write(struct file *filp, const char __user *text, size_t size, loff_t *pos)
{
	struct kwork_order order = { .piece = PAGE_SIZE };
	char line[256] = "", kind[16], way[16];

	if (size >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, text, size))
		return -EFAULT;
	if (sscanf(line, "%15s %127s %u %u %15s", kind, order.algorithm, &order.requests,
		   &order.size, way) != 5)
		return -EINVAL;
	order.kind = find_kind(kind);
	if (!order.kind || order.size > KWORK_MAX_SIZE)
		return -EINVAL;
	return kwork_run(&order, way) ?: size;
}

static const struct file_operations kwork_fops = {
	.owner = THIS_MODULE,
	.write = kwork_write,
};

static int __init kwork_init(void)
{
	file = debugfs_create_file("pai_kwork", 0200, NULL, NULL, &kwork_fops);
	return PTR_ERR_OR_ZERO(file);
}

static void __exit kwork_exit(void)
{
	debugfs_remove(file);
	kfree(kept_input);
}

module_init(kwork_init);
module_exit(kwork_exit);
MODULE_DESCRIPTION("Crypto API requests of known size, for pai_crypto's tests");
MODULE_LICENSE("GPL");
