/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_PROCESS_H
#define PAI_PROCESS_H

#include <linux/hashtable.h>

#include "budget.h"
#include "library.h"
#include "scope.h"

/**
 * struct pai_process - an address space that is or was in some feed's scope
 * @node: in the table
 * @mm: grabbed, so that its address cannot pass to another
 * @forker: the process that made it by a fork, or NULL; no reference, for it is only
 *	compared, and only while that fork lasts
 * @generation: that of pai_feeds which the next four reflect
 * @scope: the feeds whose scope it is in
 * @feeds: those of them that do not exclude it
 * @exclusion: why the others do, as an enum pai_crypto_gap
 * @refusal: why it is left alone all the same
 * @late: the feeds that it has joined without all its probes, until they are told
 * @pages: how many it has been admitted for, or needs room for
 * @admitted: the libraries that it has been found to have room for, by their IDs
 * @unborn: a pass over the processes came by before its task was whole, and left it out
 * @dirty: it has become wanted or unwanted since the last sweep
 * @told: the last library and gap that were noted, so as to note each once
 * @shuns: the ID of the last library that its environment was searched for, doubled; and
 *	1 more if it is to have no probe in that
 * @lock: protects all from @generation on; readers of one field need none
 * @account: what the probes have cost it
 * @layered: it has hit a probe with PAI_CRYPTO_PROBE_BUILDS_ON; needs no lock
 * @rcu: for freeing it
 *
 * It lasts until its @mm has no users, so a user of that needs no reference.
 */
struct pai_process {
	struct hlist_node node;
	struct mm_struct *mm;
	const struct pid *forker;
	u32 generation, scope, feeds;
	u32 exclusion, refusal, late;
	unsigned int pages;
	u64 admitted[4];
	int unborn;
	bool dirty;
	u64 told, shuns;
	spinlock_t lock; /* see above */
	struct pai_account account;
	bool layered;
	struct rcu_head rcu;
};

extern DECLARE_HASHTABLE(pai_processes, 10);

/* The caller is a user of @mm. */
static __always_inline struct pai_process *pai_process_find(const struct mm_struct *mm)
{
	struct pai_process *process;

	rcu_read_lock_sched();
	hash_for_each_possible_rcu(pai_processes, process, node, (unsigned long)mm)
		if (process->mm == mm)
			break;
	rcu_read_unlock_sched();
	return process;
}

struct pai_process *pai_process_review(struct mm_struct *mm);

/* NULL if it has never been in a scope. Sleeps. */
static __always_inline struct pai_process *pai_process_of(struct mm_struct *mm)
{
	struct pai_process *process = pai_process_find(mm);

	if (likely(process && READ_ONCE(process->generation) == READ_ONCE(pai_feeds.generation)))
		return process;
	return pai_process_review(mm);
}

/* Whether it is to have probes. */
static __always_inline bool pai_process_is_wanted(const struct pai_process *process)
{
	return READ_ONCE(process->feeds) && !READ_ONCE(process->refusal);
}

struct task_struct *pai_get_owner(struct mm_struct *mm);
void pai_process_refuse(struct pai_process *process, u32 gap);
void pai_process_admit(struct pai_process *process, const struct pai_library *library);
bool pai_process_shuns(struct pai_process *process, const struct pai_library *library);
bool pai_process_first_telling(struct pai_process *process, u64 library, u32 gap);
bool pai_process_has_untold_gap(const struct pai_process *process,
				const struct pai_library *library);
void pai_process_tell(struct pai_process *process, const struct pai_library *library,
		      struct file *file, u32 gap);
void pai_process_copy(struct mm_struct *parent, struct mm_struct *child);
void pai_process_born(struct task_struct *child);
void pai_processes_each(void (*visit)(struct pai_process *process, void *data), void *data);
void pai_process_check(struct pai_process *process);
void pai_processes_free(void);

#endif
