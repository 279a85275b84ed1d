/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_THREAD_H
#define PAI_THREAD_H

#include <linux/hashtable.h>
#include <linux/sched.h>

/**
 * struct pai_mark - the last call whose frame may not show on the stack
 * @pc: where it returns to, or 0
 * @place: its pai_trail_place()
 * @flags: its PAI_CRYPTO_PROBE_ENCLOSES, _MESSAGE and _TAG, while they apply
 * @jumps: its rule's, until it has jumped
 *
 * Nothing says when the call ends. A mark has an effect only on a hit whose own
 * stack leads through that very return address, in that very place.
 */
struct pai_mark {
	unsigned long pc, place;
	u32 flags, jumps;
};

/**
 * struct pai_thread - what one hit of a thread leaves for the next; only it touches this
 * @node: in the table
 * @pid: the thread; a reference
 * @mark: see there
 * @word: for its rules
 * @held_counter: the counter of @held_bytes
 * @held_after_return: some of those were held with no probe lifted, so the feeds expect them
 * @held_bytes: of updates that may be a MAC's, until a final call tells
 * @marked_since: it is in no call from before this time that a lifted probe let by unmarked
 * @rcu: for freeing it
 */
struct pai_thread {
	struct hlist_node node;
	struct pid *pid;
	struct pai_mark mark;
	u64 word;
	u32 held_counter;
	bool held_after_return;
	u64 held_bytes;
	u64 marked_since;
	struct rcu_head rcu;
};

extern DECLARE_HASHTABLE(pai_threads, 10);

/* The current one's, or NULL. Under RCU; it lasts as long as the thread. */
static __always_inline struct pai_thread *pai_thread_find(void)
{
	struct pid *pid = task_pid(current);
	struct pai_thread *thread;

	hash_for_each_possible_rcu(pai_threads, thread, node, (unsigned long)pid)
		if (thread->pid == pid)
			break;
	return thread;
}

struct pai_thread *pai_thread_make(void);
void pai_threads_tidy(bool all);

#endif
