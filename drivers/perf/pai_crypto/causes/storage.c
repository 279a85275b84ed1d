// SPDX-License-Identifier: GPL-2.0
/*
 * The causes of dm-crypt's, dm-verity's and fscrypt's requests. I/O belongs to the task
 * that submits it, and writeback to the task that dirtied the file. Where the io
 * controller names a cgroup, the answer is that one or one below it, as in io.stat.
 *
 * No private structure is read. A target's own data lies right before the bio, so a
 * pointer into it finds the memo that was written when the bio was mapped.
 */

#include <linux/blk-cgroup.h>
#include <linux/blk-crypto.h>
#include <linux/blkdev.h>
#include <linux/device-mapper.h>
#include <linux/fscrypt.h>
#include <linux/memcontrol.h>
#include <linux/pagemap.h>

#include "memos.h"
#include "points.h"

#define KEY(pointer) ((unsigned long)(pointer))

static void device_of_disk(struct pai_crypto_device *device, const struct block_device *bdev)
{
	*device = (struct pai_crypto_device){};
	if (!bdev)
		return;
	device->id = bdev->bd_disk->diskseq;
	memcpy(device->name, bdev->bd_disk->disk_name, sizeof(device->name) - 1);
}

/* The folio is locked or under writeback, so it keeps its memory cgroup. */
static void owner_by_memory(struct pai_owner *owner, struct folio *folio)
{
	struct cgroup *cgroup = NULL;

	rcu_read_lock();
#ifdef CONFIG_MEMCG
	if (folio_memcg(folio))
		cgroup = pai_cgroup_of(&folio_memcg(folio)->css);
#endif
	if (cgroup)
		pai_owner_of_cgroup(owner, cgroup);
	else
		*owner = (struct pai_owner){};
	rcu_read_unlock();
}

/* Where the process that dirtied it is not known, one that asks for the writing will do. */
static void owner_of_dirty(struct pai_owner *owner, struct folio *folio)
{
	struct address_space *mapping = folio->mapping;
	struct pai_cause hint;

	if (mapping && pai_memo_read(PAI_HINTS, KEY(mapping), mapping->host->i_ino, &hint) &&
	    hint.owner.cgroup)
		*owner = hint.owner;
	else
		owner_by_memory(owner, folio);
	if (!owner->pid && pai_owner_of_current(&hint.owner) &&
	    (!owner->cgroup || owner->cgroup == hint.owner.cgroup))
		*owner = hint.owner;
}

/* The page cache's folio, if this bio writes one back. */
static struct folio *written_back(struct bio *bio)
{
	struct folio *folio = op_is_write(bio_op(bio)) ? page_folio(bio_page(bio)) : NULL;

	return folio && folio_test_writeback(folio) && !folio_test_swapbacked(folio) ? folio : NULL;
}

/* Whether the io controller may know more of a bio than its submitter does. */
static bool is_for_another(struct bio *bio)
{
	return current->flags & PF_KTHREAD || bio->bi_opf & REQ_SWAP || written_back(bio);
}

/* @owner's cgroup is @top's or one below it. */
static bool is_below(const struct pai_owner *owner, const struct pai_owner *top)
{
	unsigned int level = min_t(u32, top->level, PAI_PATH_LEVELS);

	return owner->level >= top->level && owner->path[level - 1] == top->path[level - 1];
}

/* @charged is whom the io controller charges, or NULL. */
static void cause_of_bio(struct pai_cause *cause, struct bio *bio, const struct pai_owner *charged)
{
	struct folio *folio = written_back(bio);

	if (folio)
		owner_of_dirty(&cause->owner, folio);
	else if ((bio->bi_opf & REQ_SWAP && op_is_write(bio_op(bio))) ||
		 !pai_owner_of_current(&cause->owner))
		cause->owner = (struct pai_owner){};
	if (charged && charged->level && !is_below(&cause->owner, charged))
		cause->owner = *charged;
	device_of_disk(&cause->device, bio->bi_bdev);
}

static void find_charged(struct pai_cause *charged, struct bio *bio)
{
	struct cgroup *cgroup = pai_cgroup_of(bio_blkcg_css(bio));

	*charged = (struct pai_cause){};
	if (cgroup)
		pai_owner_of_cgroup(&charged->owner, cgroup);
}

/* A target gets a clone, which has no cgroup, in the same task and with the same pages. */
static void on_dm_submit(const struct pai_point *point, unsigned long site,
			 struct ftrace_regs *fregs)
{
	struct bio *bio = pai_point_argument(fregs, 0);
	struct pai_cause charged;

	if (!bio_has_data(bio) || !is_for_another(bio))
		return;
	find_charged(&charged, bio);
	pai_memo_write(PAI_HINTS, KEY(&current->bio_list), KEY(bio->bi_io_vec), &charged);
}

/* dm-crypt's requests come with its configuration, which confirms the memo. */
static void on_map(const struct pai_point *point, unsigned long site, struct ftrace_regs *fregs)
{
	struct dm_target *target = pai_point_argument(fregs, 0);
	struct bio *bio = pai_point_argument(fregs, 1);
	bool crypt = point->subsystem == PAI_CRYPTO_FOR_DM_CRYPT;
	struct pai_cause cause, charged;
	bool noted;

	if (!bio_has_data(bio))
		return;
	noted = is_for_another(bio) &&
		pai_memo_read(PAI_HINTS, KEY(&current->bio_list), KEY(bio->bi_io_vec), &charged);
	cause_of_bio(&cause, bio, noted ? &charged.owner : NULL);
	pai_memo_write(PAI_IN_FLIGHT, KEY(bio) - target->per_io_data_size,
		       crypt ? KEY(target->private) : 0, &cause);
}

static void begin_near(const struct pai_point *point, void *pointer, void *check)
{
	struct pai_span *span = pai_span_begin(point->subsystem);

	if (span && !pai_memo_read_near(KEY(pointer), KEY(check), &span->cause))
		span->cause = (struct pai_cause){};
}

static void on_convert(const struct pai_point *point, unsigned long site,
		       struct ftrace_regs *fregs)
{
	begin_near(point, pai_point_argument(fregs, 1), pai_point_argument(fregs, 0));
}

static void on_verify(const struct pai_point *point, unsigned long site, struct ftrace_regs *fregs)
{
	begin_near(point, pai_point_argument(fregs, 0), NULL);
}

static struct pai_point crypt_points[] = {
	PAI_POINT(crypt_map, on_map, DM_CRYPT),
	PAI_POINT(crypt_convert, on_convert, DM_CRYPT, .clone = "crypt_convert.*"),
	PAI_POINT(crypt_dec_pending, pai_on_end, DM_CRYPT),
	PAI_POINT(kcryptd_crypt_write_io_submit, pai_on_end, DM_CRYPT),
	{}
};

static struct pai_point verity_points[] = {
	PAI_POINT(verity_map, on_map, DM_VERITY),
	PAI_POINT(verity_work, on_verify, DM_VERITY),
	PAI_POINT(verity_bh_work, on_verify, DM_VERITY, .optional = true),
	PAI_POINT(verity_finish_io, pai_on_end, DM_VERITY),
	{}
};

#if PAI_HAVE_FSCRYPT_DECRYPT_PAGECACHE
/* Both functions take a page or a folio, and then the length. */
static struct pai_span *begin_page(struct ftrace_regs *fregs, struct folio **folio)
{
	struct pai_span *span = pai_span_begin(PAI_CRYPTO_FOR_FSCRYPT);
	struct page *page = pai_point_argument(fregs, 0);

	*folio = page_folio(page);
	if (!span)
		return NULL;
	span->left = (u32)ftrace_regs_get_argument(fregs, 1);
	device_of_disk(&span->cause.device,
		       (*folio)->mapping ? (*folio)->mapping->host->i_sb->s_bdev : NULL);
	return span;
}

static void on_encrypt_page(const struct pai_point *point, unsigned long site,
			    struct ftrace_regs *fregs)
{
	struct folio *folio;
	struct pai_span *span = begin_page(fregs, &folio);

	if (span)
		owner_of_dirty(&span->cause.owner, folio);
}

static void on_decrypt_page(const struct pai_point *point, unsigned long site,
			    struct ftrace_regs *fregs)
{
	struct folio *folio;
	struct pai_span *span = begin_page(fregs, &folio);
	struct pai_cause hint;

	if (!span || pai_owner_of_current(&span->cause.owner))
		return;
	if (pai_memo_read(PAI_HINTS, KEY(folio), KEY(folio->mapping), &hint) && hint.owner.cgroup)
		span->cause.owner = hint.owner;
	else
		owner_by_memory(&span->cause.owner, folio);
}

#define BUILT_IN(function, handler) \
	PAI_POINT(function, handler, FSCRYPT, .built_in = true, \
		  .address = IS_ENABLED(CONFIG_FS_ENCRYPTION) ? function : NULL)

/* A request is freed as soon as it is done. */
static struct pai_point fscrypt_points[] = {
	BUILT_IN(fscrypt_encrypt_pagecache_blocks, on_encrypt_page),
	BUILT_IN(fscrypt_decrypt_pagecache_blocks, on_decrypt_page),
	BUILT_IN(kfree_sensitive, pai_on_shared_end),
	{}
};
#else
static void on_crypto_bio(const struct pai_point *point, unsigned long site,
			  struct ftrace_regs *fregs)
{
	struct bio *bio = pai_point_argument(fregs, 0);
	struct pai_cause cause, charged;

	if (!bio_has_data(bio))
		return;
	find_charged(&charged, bio);
	cause_of_bio(&cause, bio, &charged.owner);
	pai_memo_write(PAI_IN_FLIGHT, KEY(bio), 1, &cause);
}

static void on_fallback(const struct pai_point *point, unsigned long site,
			struct ftrace_regs *fregs)
{
	struct pai_span *span = pai_span_begin(PAI_CRYPTO_FOR_FSCRYPT);

	if (span && !pai_memo_read(PAI_IN_FLIGHT, ftrace_regs_get_argument(fregs, 0), 1,
				   &span->cause))
		span->cause = (struct pai_cause){};
}

/* Here the block layer does a file's crypto. */
static struct pai_point fscrypt_points[] = {
	PAI_POINT(__blk_crypto_submit_bio, on_crypto_bio, FSCRYPT),
	PAI_POINT(__blk_crypto_fallback_encrypt_bio, on_fallback, FSCRYPT),
	PAI_POINT(__blk_crypto_fallback_decrypt_bio, on_fallback, FSCRYPT),
	PAI_POINT(blk_crypto_put_keyslot, pai_on_end, FSCRYPT),
	{}
};
#endif

static struct pai_point dm_points[] = {
	PAI_POINT(dm_submit_bio, on_dm_submit, DM_CRYPT),
	{}
};

static const char *const targets[] = { "dm-crypt", "dm-verity", NULL };

struct pai_path pai_storage_paths[] = {
	PAI_PATH("dm-crypt", CONFIG_DM_CRYPT, "dm_crypt", crypt_points),
	PAI_PATH("dm-verity", CONFIG_DM_VERITY, "dm_verity", verity_points),
	PAI_PATH("dm", CONFIG_BLK_DEV_DM, "dm_mod", dm_points, .serves = targets),
	PAI_PATH("fscrypt", CONFIG_FS_ENCRYPTION, NULL, fscrypt_points),
	{}
};

static bool may_be_encrypted(struct inode *inode)
{
	const struct block_device *bdev = sb_is_blkdev_sb(inode->i_sb) ? I_BDEV(inode) :
									 inode->i_sb->s_bdev;

	return IS_ENCRYPTED(inode) || (bdev && !memcmp(bdev->bd_disk->disk_name, "dm-", 3));
}

/* Of a file that several have dirtied since it was clean, only what they share is known. */
static void share(struct pai_owner *owner, const struct pai_owner *earlier)
{
	if (owner->cgroup != earlier->cgroup) {
		*owner = (struct pai_owner){};
		return;
	}
	if (owner->pid != earlier->pid) {
		owner->pid = 0;
		memset(owner->comm, 0, sizeof(owner->comm));
	}
	if (memcmp(owner->followers, earlier->followers, sizeof(owner->followers)))
		memset(owner->followers, 0, sizeof(owner->followers));
}

/* Under the mapping's lock, before the folio is tagged. */
static void on_dirty(void *data, struct folio *folio, struct address_space *mapping)
{
	struct pai_cause cause = {}, earlier = {};
	unsigned long flags;

	if (!mapping || !mapping->host || !may_be_encrypted(mapping->host))
		return;
	local_irq_save(flags);
	/* Writeback itself dirties a folio again when it has to put it off. */
	if (pai_owner_of_current(&cause.owner) || !mapping_tagged(mapping, PAGECACHE_TAG_DIRTY)) {
		if (mapping_tagged(mapping, PAGECACHE_TAG_DIRTY) ||
		    mapping_tagged(mapping, PAGECACHE_TAG_WRITEBACK)) {
			pai_memo_read(PAI_HINTS, KEY(mapping), mapping->host->i_ino, &earlier);
			share(&cause.owner, &earlier.owner);
		}
		pai_memo_write(PAI_HINTS, KEY(mapping), mapping->host->i_ino, &cause);
	}
	local_irq_restore(flags);
}

/* fscrypt's worker gets a bio that has lost its cgroup. Its folios were added by the reader. */
static void on_cached(void *data, struct folio *folio)
{
	struct pai_cause cause;
	unsigned long flags;

	if (!PAI_HAVE_FSCRYPT_DECRYPT_PAGECACHE || !IS_ENCRYPTED(folio->mapping->host))
		return;
	cause = (struct pai_cause){};
	local_irq_save(flags);
	pai_owner_of_current(&cause.owner);
	pai_memo_write(PAI_HINTS, KEY(folio), KEY(folio->mapping), &cause);
	local_irq_restore(flags);
}

struct pai_tracepoint pai_storage_tracepoints[] = {
	{ "writeback_dirty_folio", on_dirty },
	{ "mm_filemap_add_to_page_cache", on_cached },
	{}
};
