/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_LIBRARY_H
#define PAI_LIBRARY_H

#include <linux/fsnotify_backend.h>

#include "compat.h"
#include "rules.h"

#define PAI_RECENT_FRAMES 512

struct pai_library;

/**
 * struct pai_probe - one probed place
 * @uprobe: the consumer that counts
 * @twin: a second one, which comes and goes to have the core look at each process again
 * @library: whose it is
 * @rule: among the library's
 * @id: never that of another probe, present or past
 * @pages: the file's pages that hold its instruction
 * @stale: some process lacks it and should not, or the reverse; under pai_control_lock
 */
struct pai_probe {
	struct pai_uprobe uprobe, twin;
	struct pai_library *library;
	const struct pai_crypto_probe *rule;
	u64 id;
	struct page *pages[2];
	bool stale;
};

#define PAI_PROBE_ID(library, index)	((library)->id * PAI_CRYPTO_MAX_PROBES + (index))

/**
 * struct pai_library - one version of one file, for all feeds
 * @mark: tells of writes, deletion and unmounting; its references are the library's
 * @node: in the table, until it is retired
 * @next_withdrawn: then, among those that are retired with it
 * @inode: beneath any overlay; a reference until it is retired
 * @id: never that of another library
 * @size: the file's, when it was added
 * @mtime: the same
 * @used: when it was last seen mapped or asked for, in jiffies
 * @nr_pages: how many pages its probes make a process copy
 * @nr_registered: how many probes the core has; under pai_control_lock
 * @armed: all of them
 * @was_swept: a twin has been removed from it
 * @changed: the file is no longer what the rules describe
 * @retired: it has let go of the file
 * @gone: retires it after the file's deletion
 * @held: the filesystem that @gone keeps until then
 * @rules: checked
 * @recent: frames that were looked up, by a hash of the offset
 * @probes: as many as @rules has
 */
struct pai_library {
	struct fsnotify_mark mark;
	struct hlist_node node;
	struct pai_library *next_withdrawn;
	struct inode *inode;
	u64 id;
	loff_t size;
	u64 mtime;
	unsigned long used;
	unsigned int nr_pages, nr_registered;
	bool armed, was_swept, changed, retired;
	struct work_struct gone;
	struct super_block *held;
	struct pai_rules rules;
	u64 recent[PAI_RECENT_FRAMES];
	struct pai_probe probes[];
};

#define pai_for_each_probe(probe, library)					\
	for ((probe) = (library)->probes;					\
	     (probe) < (library)->probes + (library)->rules.shape.nr_probes; (probe)++)

bool pai_is_on_fuse(const struct inode *inode);
struct pai_library *pai_library_of(const struct inode *inode);
struct pai_library *pai_library_next(struct pai_library *library);
bool pai_probe_is_current(const struct pai_probe *probe);
bool pai_library_is_current(struct pai_library *library);
void pai_wait_for_mappers(const struct pai_library *library);
int pai_library_add(const struct pai_crypto_library *shape);
void pai_library_retire(struct pai_library *library);
bool pai_libraries_due(void);
void pai_libraries_tidy(void);
int pai_libraries_init(void);
void pai_libraries_exit(void);

/* Under pai_control_lock. The body must not retire @library. */
#define pai_for_each_library(library) \
	for ((library) = NULL; ((library) = pai_library_next(library));)

#endif
