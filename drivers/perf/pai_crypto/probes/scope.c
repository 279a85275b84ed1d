// SPDX-License-Identifier: GPL-2.0
/*
 * Which feeds a task is in the scope of. A process that was named, and each
 * descendant of a command, is a member; the other scopes need no memory.
 */

#include <linux/glob.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.h"
#include "control.h"
#include "reserve.h"
#include "scope.h"

/**
 * struct member - a process that some feeds know by name
 * @node: in the table
 * @rcu: for freeing it
 * @next_gone: among those that are being freed
 * @process: a reference, so that its number cannot pass to another
 * @named: the feeds that count it, and not its children
 * @held: those whose command it is or descends from
 */
struct member {
	struct hlist_node node;
	struct rcu_head rcu;
	struct member *next_gone;
	struct pid *process;
	u32 named, held;
};

const size_t pai_member_size = sizeof(struct member);

struct pai_feeds pai_feeds;

/* Readers use RCU. A hook takes it, so nothing is allocated or freed under it. */
static DEFINE_RAW_SPINLOCK(members_lock);
static DEFINE_HASHTABLE(members, 10);

/* Keeps the members' PIDs, which RCU does not, from being put. Taken before the other. */
static DEFINE_MUTEX(pruning_lock);

static struct member *find_member(const struct pid *process)
{
	struct member *member;

	hash_for_each_possible_rcu(members, member, node, (unsigned long)process,
				   lockdep_is_held(&members_lock))
		if (member->process == process)
			return member;
	return NULL;
}

/* @new is zeroed memory, or NULL. */
static int add_member(struct pid *process, u32 named, u32 held, struct member *new)
{
	struct member *member;

	if (!new)
		return -ENOMEM;
	raw_spin_lock(&members_lock);
	member = find_member(process);
	if (!member) {
		swap(member, new);
		member->process = get_pid(process);
		hash_add_rcu(members, &member->node, (unsigned long)process);
	}
	WRITE_ONCE(member->named, member->named | named);
	WRITE_ONCE(member->held, member->held | held);
	raw_spin_unlock(&members_lock);
	/* Not kfree(), which may sleep in a hook. */
	if (new)
		kfree_rcu(new, rcu);
	return 0;
}

/* Takes @bits from every member, and frees those that have ended or have none left. */
static void prune_members(u32 bits)
{
	struct member *member, *gone = NULL;
	struct hlist_node *next;

	mutex_lock(&pruning_lock);
	for (int bucket = 0; bucket < HASH_SIZE(members); bucket++) {
		if (hlist_empty(&members[bucket]))
			continue;
		raw_spin_lock(&members_lock);
		hlist_for_each_entry_safe(member, next, &members[bucket], node) {
			WRITE_ONCE(member->named, member->named & ~bits);
			WRITE_ONCE(member->held, member->held & ~bits);
			if ((member->named | member->held) &&
			    pid_has_task(member->process, PIDTYPE_TGID))
				continue;
			hash_del_rcu(&member->node);
			member->next_gone = gone;
			gone = member;
		}
		raw_spin_unlock(&members_lock);
	}
	mutex_unlock(&pruning_lock);
	while ((member = gone)) {
		gone = member->next_gone;
		put_pid(member->process);
		kfree_rcu(member, rcu);
	}
}

void pai_scope_tidy(void)
{
	prune_members(0);
}

static void flip_bits(const struct pai_feed *feed)
{
	u32 *sets[] = {
		[PAI_CRYPTO_SCOPE_MACHINE] = &pai_feeds.machine,
		[PAI_CRYPTO_SCOPE_COMMAND] = &pai_feeds.commands,
		[PAI_CRYPTO_SCOPE_PROCESS] = NULL,
		[PAI_CRYPTO_SCOPE_CGROUP] = &pai_feeds.cgroups,
	};
	u32 *set = sets[feed->scope.kind];

	if (set)
		WRITE_ONCE(*set, *set ^ feed->bit);
	if (feed->scope.budget)
		WRITE_ONCE(pai_feeds.budgeted, pai_feeds.budgeted ^ feed->bit);
	if (feed->scope.flags & PAI_CRYPTO_SCOPE_DETAILS)
		WRITE_ONCE(pai_feeds.detailed, pai_feeds.detailed ^ feed->bit);
	WRITE_ONCE(pai_feeds.all, pai_feeds.all ^ feed->bit);
	/* Whoever sees the new generation sees the new sets. */
	smp_store_release(&pai_feeds.generation, pai_feeds.generation + 1);
}

/**
 * pai_scope_add() - put a feed's scope into force
 * @feed: with its scope, patterns and cgroup
 * @process: the one that it counts, or NULL
 * @command: the one that waits for it, or NULL
 *
 * Context: Under pai_control_lock.
 * Return: 0, -ENOMEM, or -EUSERS if there are too many feeds.
 */
int pai_scope_add(struct pai_feed *feed, struct pid *process, struct pid *command)
{
	u32 bit = ~pai_feeds.all & (pai_feeds.all + 1);

	lockdep_assert_held(&pai_control_lock);
	if (!bit)
		return -EUSERS;
	if ((process && add_member(process, bit, 0, kzalloc(pai_member_size, GFP_KERNEL))) ||
	    (command && add_member(command, 0, bit, kzalloc(pai_member_size, GFP_KERNEL)))) {
		synchronize_rcu();
		prune_members(bit);
		return -ENOMEM;
	}
	feed->bit = bit;
	rcu_assign_pointer(pai_feeds.feed[__ffs(bit)], feed);
	flip_bits(feed);
	return 0;
}

/* Afterwards nothing can reach @feed. Under pai_control_lock. */
void pai_scope_remove(struct pai_feed *feed)
{
	lockdep_assert_held(&pai_control_lock);
	RCU_INIT_POINTER(pai_feeds.feed[__ffs(feed->bit)], NULL);
	flip_bits(feed);
	/* A fork that has not seen this may still hand the bit on. */
	synchronize_rcu();
	prune_members(feed->bit);
}

/* Those of @set that count the cgroup which @thread is in. Under RCU. */
u32 pai_cgroup_feeds(struct task_struct *thread, u32 set)
{
	struct pai_feed *feed;
	u32 found = 0;

	pai_for_each_feed(feed, set)
		if (feed->cgroup && task_under_cgroup_hierarchy(thread, feed->cgroup))
			found |= feed->bit;
	return found;
}

/* Only in a threaded subtree can the threads of a process differ. */
static bool may_differ(struct task_struct *task)
{
	const struct cgroup *cgroup = task_dfl_cgroup(task);

	return cgroup->dom_cgrp != cgroup || cgroup->nr_threaded_children;
}

/**
 * pai_feeds_of() - the feeds whose scope has some thread of a process
 * @task: one of its threads, which has not exited
 *
 * Context: Under RCU.
 * Return: the set.
 */
u32 pai_feeds_of(struct task_struct *task)
{
	u32 set = READ_ONCE(pai_feeds.machine), cgroups = READ_ONCE(pai_feeds.cgroups);
	u32 commands = READ_ONCE(pai_feeds.commands);
	const struct member *member;
	struct task_struct *thread;

	/* A child can be found before its fork makes it a member, and is woken only after that. */
	if (smp_load_acquire(&task->__state) == TASK_NEW && thread_group_leader(task))
		set |= pai_feeds_holding(task_tgid(rcu_dereference(task->real_parent))) & commands;
	member = find_member(task_tgid(task));
	if (member)
		set |= READ_ONCE(member->named) | (READ_ONCE(member->held) & commands);
	if (cgroups && may_differ(task))
		for_each_thread(task, thread)
			set |= pai_cgroup_feeds(thread, cgroups);
	else if (cgroups)
		set |= pai_cgroup_feeds(task, cgroups);
	return set & READ_ONCE(pai_feeds.all);
}

/* The feeds that a process waits for. @process is only compared. Under RCU. */
u32 pai_feeds_holding(const struct pid *process)
{
	const struct member *member = find_member(process);

	return member ? READ_ONCE(member->held) & READ_ONCE(pai_feeds.all) : 0;
}

struct names {
	const char *program;
	char comm[TASK_COMM_LEN];
	char program_space[PATH_MAX];
	char cgroup[PATH_MAX];
};

/* A pattern names a cgroup with or without the first slash, and with all below it. */
static bool matches_cgroup(const char *pattern, char *path)
{
	char *end = path, ended;
	bool match;

	if (*path != '/')
		return false;
	do {
		end = strchrnul(end + 1, '/');
		ended = *end;
		*end = '\0';
		match = glob_match(pattern, path + (*pattern != '/'));
		*end = ended;
	} while (ended && !match);
	return match;
}

static u32 gap_by_patterns(const struct pai_feed *feed, struct names *names)
{
	const char *pattern = feed->patterns, *end = pattern + feed->scope.patterns_size;
	const char *file = kbasename(names->program);
	u32 i;

	for (i = 0; pattern < end; pattern += strlen(pattern) + 1, i++) {
		if (i < feed->scope.nr_interpreters) {
			if (glob_match(pattern, file))
				return PAI_CRYPTO_GAP_INTERPRETER;
		} else if (glob_match(pattern, file) || glob_match(pattern, names->program) ||
			   glob_match(pattern, names->comm) ||
			   matches_cgroup(pattern, names->cgroup)) {
			return PAI_CRYPTO_GAP_EXCLUDED;
		}
	}
	return PAI_CRYPTO_GAP_NONE;
}

/* A program that an upgrade has replaced keeps its name. */
static void name_program(struct names *names, struct mm_struct *mm)
{
	static const char deleted[] = " (deleted)";
	struct file *file = pai_get_program(mm);
	char *path = file ? d_path(file_user_path(file), names->program_space, PATH_MAX) : NULL;
	size_t length;

	if (file)
		fput(file);
	names->program = "";
	if (IS_ERR_OR_NULL(path))
		return;
	length = strlen(path);
	if (length > strlen(deleted) && !strcmp(path + length - strlen(deleted), deleted))
		path[length - strlen(deleted)] = '\0';
	names->program = path;
}

/**
 * pai_feeds_excluding() - the feeds whose patterns name a process
 * @task: one of its threads
 * @mm: its memory
 * @set: the feeds to ask
 * @gap: set to why, if there are any
 *
 * Context: Sleeps.
 * Return: the set. Without memory to tell, all of them.
 */
u32 pai_feeds_excluding(struct task_struct *task, struct mm_struct *mm, u32 set, u32 *gap)
{
	struct names *names = kmalloc(sizeof(*names), GFP_KERNEL);
	struct pai_feed *feed;
	u32 found = 0, why;

	if (!names) {
		*gap = PAI_CRYPTO_GAP_MEMORY;
		return set;
	}
	name_program(names, mm);
	rcu_read_lock();
	strscpy(names->comm, (pid_alive(task) ? task->group_leader : task)->comm,
		sizeof(names->comm));
	if (cgroup_path(task_dfl_cgroup(task), names->cgroup, PATH_MAX) < 0)
		names->cgroup[0] = '\0';
	pai_for_each_feed(feed, set) {
		why = gap_by_patterns(feed, names);
		if (why) {
			found |= feed->bit;
			*gap = why;
		}
	}
	rcu_read_unlock();
	kfree(names);
	return found;
}

/* Counts one loss in each feed of @set. */
void pai_feeds_lose(u32 set)
{
	struct pai_feed *feed;

	rcu_read_lock();
	pai_for_each_feed(feed, set)
		atomic64_inc(&feed->lost);
	rcu_read_unlock();
}

/* Under RCU. */
void pai_scope_fork(struct task_struct *parent, struct task_struct *child)
{
	u32 held = thread_group_leader(child) ? pai_feeds_holding(task_tgid(parent)) : 0;

	if (held && add_member(task_tgid(child), 0, held, pai_reserve_take(PAI_RESERVE_MEMBER)))
		pai_feeds_lose(held);
}

/* Under RCU and pruning_lock. */
static struct task_struct *held_task(const struct member *member, u32 bit)
{
	struct task_struct *task = pid_task(member->process, PIDTYPE_TGID);

	return READ_ONCE(member->held) & bit && task && atomic_read(&task->signal->live) ? task :
											   NULL;
}

/*
 * Counts the processes that the feed of @bit holds, in one go, so that a fork and an exit
 * cannot hide one between them. @visit, unless NULL, gets each under RCU. Sleeps.
 */
int pai_scope_each_held(u32 bit, void (*visit)(struct task_struct *task, u32 bit))
{
	struct task_struct *task;
	struct member *member;
	int bucket, nr = 0;

	mutex_lock(&pruning_lock);
	rcu_read_lock();
	raw_spin_lock(&members_lock);
	hash_for_each(members, bucket, member, node)
		nr += !!held_task(member, bit);
	raw_spin_unlock(&members_lock);
	hash_for_each_rcu(members, bucket, member, node) {
		task = visit ? held_task(member, bit) : NULL;
		if (task)
			visit(task, bit);
	}
	rcu_read_unlock();
	mutex_unlock(&pruning_lock);
	return nr;
}
