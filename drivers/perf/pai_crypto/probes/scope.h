/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_SCOPE_H
#define PAI_SCOPE_H

#include <linux/bitops.h>
#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/wait.h>
#include <uapi/linux/pai_crypto_probes.h>

#define PAI_SEEN_SIZE 16384

/**
 * struct pai_feed - one open file of the device
 * @bit: stands for it in sets of feeds; 0 until it has started
 * @scope: as it was asked for
 * @patterns: the scope's
 * @cgroup: the scope's, or NULL
 * @owner: the process that opened it
 * @lost: calls, files and notes that were dropped
 * @lock: protects all from @notes to @last_id, and the notes on the lists
 * @notes: for it to take
 * @taken: files that it has yet to answer for
 * @nr_notes: how many the lists have
 * @nr_files: how many of those are files
 * @details: operations that it is yet to be told of; also read under RCU
 * @nr_details: how many kinds of them
 * @last_id: the newest file's
 * @detailed_at: when it was last told of them, in jiffies
 * @wait: woken for a note or a search
 * @heard: when it last asked for a note, or had none to ask for, in jiffies
 * @search_again: there may be code in its scope that it has not been told of
 * @search_from: the next process to search, or 0; its reader's own
 * @seen: files that it need not be told of, by a hash; any may be forgotten
 */
struct pai_feed {
	u32 bit;
	struct pai_crypto_scope scope;
	char *patterns;
	struct cgroup *cgroup;
	struct pid *owner;
	atomic64_t lost;
	spinlock_t lock; /* see above */
	struct list_head notes, taken;
	unsigned int nr_notes, nr_files;
	DECLARE_HASHTABLE(details, 10);
	unsigned int nr_details;
	u64 last_id;
	unsigned long detailed_at;
	wait_queue_head_t wait;
	unsigned long heard;
	int search_again, search_from;
	u64 seen[PAI_SEEN_SIZE];
};

/**
 * struct pai_feeds - the feeds that have started; written under pai_control_lock
 * @all: the set of them
 * @machine: those that count every process
 * @commands: those whose scope is their command
 * @cgroups: those that count a cgroup
 * @budgeted: those that have a budget
 * @detailed: those that take details
 * @generation: rises with each change
 * @feed: by the number of their bit
 */
struct pai_feeds {
	u32 all, machine, commands, cgroups, budgeted, detailed;
	u32 generation;
	struct pai_feed __rcu *feed[PAI_CRYPTO_MAX_FEEDS];
};

extern struct pai_feeds pai_feeds;

/* Takes the first feed that is still there out of @set. Under RCU. */
static inline struct pai_feed *pai_next_feed(u32 *set)
{
	struct pai_feed *feed = NULL;

	for (; *set && !feed; *set &= *set - 1)
		feed = rcu_dereference(pai_feeds.feed[__ffs(*set)]);
	return feed;
}

#define pai_for_each_feed(feed, set) \
	for (u32 feed##_left = (set); ((feed) = pai_next_feed(&feed##_left));)

int pai_scope_add(struct pai_feed *feed, struct pid *process, struct pid *command);
void pai_scope_remove(struct pai_feed *feed);
u32 pai_cgroup_feeds(struct task_struct *thread, u32 set);
u32 pai_feeds_of(struct task_struct *task);
u32 pai_feeds_holding(const struct pid *process);
u32 pai_feeds_excluding(struct task_struct *task, struct mm_struct *mm, u32 set, u32 *gap);
void pai_feeds_lose(u32 set);
void pai_scope_fork(struct task_struct *parent, struct task_struct *child);
int pai_scope_each_held(u32 bit, void (*visit)(struct task_struct *task, u32 bit));
void pai_scope_tidy(void);

#endif
