// SPDX-License-Identifier: GPL-2.0
/* The threads that have state. A module has no room in a task, so they are in a table. */

#include <linux/pid.h>
#include <linux/slab.h>

#include "thread.h"

/* Readers use RCU. */
DEFINE_HASHTABLE(pai_threads, 10);
static DEFINE_SPINLOCK(table_lock);

/* For a thread that has none. Sleeps; NULL without memory. */
struct pai_thread *pai_thread_make(void)
{
	struct pai_thread *thread = kzalloc(sizeof(*thread), GFP_KERNEL);

	if (!thread)
		return NULL;
	thread->pid = get_pid(task_pid(current));
	thread->marked_since = current->start_time;
	spin_lock(&table_lock);
	hash_add_rcu(pai_threads, &thread->node, (unsigned long)thread->pid);
	spin_unlock(&table_lock);
	return thread;
}

/* Frees those of threads that have ended, or @all once no probe is left. */
void pai_threads_tidy(bool all)
{
	struct pai_thread *thread;
	struct hlist_node *next;

	for (int bucket = 0; bucket < HASH_SIZE(pai_threads); bucket++) {
		if (hlist_empty(&pai_threads[bucket]))
			continue;
		spin_lock(&table_lock);
		hlist_for_each_entry_safe(thread, next, &pai_threads[bucket], node) {
			if (!all && pid_has_task(thread->pid, PIDTYPE_PID))
				continue;
			hash_del_rcu(&thread->node);
			put_pid(thread->pid);
			kfree_rcu(thread, rcu);
		}
		spin_unlock(&table_lock);
	}
}
