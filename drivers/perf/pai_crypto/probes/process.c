// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a process is to have probes: some feed counts it, and they would do it
 * no harm. Breakpoints belong to an address space, so that is what a process is
 * here, and its owner is the task that stands for it.
 */

#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "environment.h"
#include "memory.h"
#include "notes.h"
#include "process.h"
#include "reserve.h"

/* Readers use RCU. Entries are added under the spinlock, and removed under both locks. */
DEFINE_HASHTABLE(pai_processes, 10);
static DEFINE_RAW_SPINLOCK(table_lock);
static DEFINE_MUTEX(walk_lock);

/*
 * A child owns its memory before it is whole. Until its PID leads to it, the fork may fail
 * and free it whatever its references. For a moment longer it seems to be in the root cgroup.
 */
static bool is_whole(struct task_struct *task)
{
	if (pid_task(READ_ONCE(task->thread_pid), PIDTYPE_PID) != task)
		return false;
	/*
	 * As in scope_of(). A move between cgroups empties the list as well. The fork fills it
	 * after it sets the cgroup, but has no barrier between the two.
	 */
	return smp_load_acquire(&task->__state) != TASK_NEW || !list_empty_careful(&task->cg_list);
}

/* A reference, or NULL if it is exiting or not whole. The first thread may have ended long ago. */
struct task_struct *pai_get_owner(struct mm_struct *mm)
{
	struct task_struct *task;

	rcu_read_lock();
	task = rcu_dereference(mm->owner);
	if (task && is_whole(task))
		get_task_struct(task);
	else
		task = NULL;
	rcu_read_unlock();
	return task;
}

/* @process is zeroed memory, or NULL. */
static struct pai_process *set_up(struct pai_process *process, struct mm_struct *mm)
{
	if (process) {
		process->mm = mm;
		process->generation = READ_ONCE(pai_feeds.generation) - 1;
		spin_lock_init(&process->lock);
		pai_account_init(&process->account);
	}
	return process;
}

static struct pai_process *make(struct mm_struct *mm)
{
	return set_up(kzalloc(sizeof(struct pai_process), GFP_KERNEL), mm);
}

/* Returns the one that is in the table. Nobody else knows of a fork's new memory. */
static struct pai_process *insert(struct pai_process *new)
{
	struct pai_process *process;

	raw_spin_lock(&table_lock);
	process = pai_process_find(new->mm);
	if (!process) {
		mmgrab(new->mm);
		hash_add_rcu(pai_processes, &new->node, (unsigned long)new->mm);
	}
	raw_spin_unlock(&table_lock);
	if (!process)
		return new;
	pai_account_free(&new->account);
	kfree(new);
	return process;
}

static void set_verdict(struct pai_process *process, u32 feeds, u32 refusal)
{
	bool was_wanted = pai_process_is_wanted(process);

	lockdep_assert_held(&process->lock);
	WRITE_ONCE(process->feeds, feeds);
	WRITE_ONCE(process->refusal, refusal);
	if (was_wanted != pai_process_is_wanted(process)) {
		WRITE_ONCE(process->dirty, true);
		WRITE_ONCE(process->told, 0);
		memset(process->admitted, 0, sizeof(process->admitted));
	}
}

/* The feed that allows the most decides, and one without a budget allows all. */
static u32 budget_of(u32 set)
{
	struct pai_feed *feed;
	u32 budget = 0;

	if (set & ~READ_ONCE(pai_feeds.budgeted))
		return 0;
	rcu_read_lock();
	pai_for_each_feed(feed, set)
		budget = max(budget, feed->scope.budget);
	rcu_read_unlock();
	return budget;
}

/* A debugger would take our breakpoints for the program's own code. */
static u32 refusal_of(const struct pai_process *process, const struct task_struct *task)
{
	if (process->refusal && process->refusal != PAI_CRYPTO_GAP_TRACED)
		return process->refusal;
	return READ_ONCE(task->ptrace) ? PAI_CRYPTO_GAP_TRACED : PAI_CRYPTO_GAP_NONE;
}

/* With CLONE_PARENT, a child's parent does not tell whose command it is of. Under RCU. */
static u32 scope_of(const struct pai_process *process, struct task_struct *task)
{
	u32 inherited = 0;

	/* It is woken only after its fork has made it a member. */
	if (process && smp_load_acquire(&task->__state) == TASK_NEW)
		inherited = pai_feeds_holding(process->forker) & READ_ONCE(pai_feeds.commands);
	return inherited | pai_feeds_of(task);
}

static void judge(struct pai_process *process, struct task_struct *task, u32 generation, u32 scope)
{
	u32 exclusion = PAI_CRYPTO_GAP_NONE, feeds = scope;

	if (scope)
		feeds &= ~pai_feeds_excluding(task, process->mm, scope, &exclusion);
	spin_lock(&process->lock);
	if (!pai_process_is_wanted(process) || pai_account_has_lifted(&process->account))
		process->late |= feeds & ~process->feeds;
	if (scope != process->scope || generation != process->generation)
		WRITE_ONCE(process->told, 0);
	if (feeds & ~process->feeds & ~READ_ONCE(pai_feeds.budgeted))
		pai_budget_join(process);
	WRITE_ONCE(process->scope, scope);
	WRITE_ONCE(process->exclusion, exclusion);
	set_verdict(process, feeds, refusal_of(process, task));
	pai_account_set_budget(&process->account, budget_of(feeds));
	WRITE_ONCE(process->generation, generation);
	spin_unlock(&process->lock);
}

/* It may as well be exiting; then nothing comes of this. @process is NULL, or its parent's copy. */
static struct pai_process *note_unborn(struct pai_process *process, struct mm_struct *mm)
{
	if (!process) {
		process = make(mm);
		if (!process)
			return NULL;
		process = insert(process);
	}
	if (!READ_ONCE(process->feeds))
		WRITE_ONCE(process->unborn, true);
	return process;
}

/* If a pass left it out, the feeds that want it may miss calls until the next sweep. */
static void tell_unborn(struct pai_process *process, u32 scope)
{
	u32 excluding = READ_ONCE(process->scope) & ~READ_ONCE(process->feeds);

	if (xchg(&process->unborn, false) && (scope & ~excluding)) {
		pai_feeds_lose(scope & ~excluding);
		WRITE_ONCE(process->dirty, true);
	}
}

/**
 * pai_process_review() - find anew which feeds count a process
 * @mm: its memory, of which the caller is a user
 *
 * Context: Sleeps, but only for memory.
 * Return: the process; or NULL if it has never been in a scope, or after counting a loss.
 */
struct pai_process *pai_process_review(struct mm_struct *mm)
{
	struct pai_process *process = pai_process_find(mm), *new = NULL;
	/* Pairs with flip_bits(). */
	u32 generation = smp_load_acquire(&pai_feeds.generation), scope;
	struct task_struct *task = pai_get_owner(mm);

	if (!task)
		return note_unborn(process, mm);
	rcu_read_lock();
	scope = pid_alive(task) ? scope_of(process, task) : 0;
	rcu_read_unlock();
	if (scope && !process) {
		new = make(mm);
		if (!new)
			pai_feeds_lose(scope);
	}
	if (process || new)
		judge(process ?: new, task, generation, scope);
	if (new) {
		/* It has no breakpoints yet, and whoever asked is about to see to that. */
		new->dirty = false;
		new->late = 0;
		process = insert(new);
	}
	put_task_struct(task);
	return process;
}

/* Leaves a process alone until pai_process_check() finds the cause gone. */
void pai_process_refuse(struct pai_process *process, u32 gap)
{
	spin_lock(&process->lock);
	set_verdict(process, process->feeds, gap);
	spin_unlock(&process->lock);
}

/* Refuses a process that has no room for a library's pages. Under its mmap lock. */
void pai_process_admit(struct pai_process *process, const struct pai_library *library)
{
	u64 *admitted = process->admitted;
	bool room;

	for (int i = 0; i < ARRAY_SIZE(process->admitted); i++)
		if (READ_ONCE(admitted[i]) == library->id)
			return;
	/* In its own mmap() it is charged at once. */
	room = pai_memory_admit(process->mm, library->nr_pages, process->mm != current->mm);
	spin_lock(&process->lock);
	process->pages = library->nr_pages + (admitted[0] ? process->pages : 0);
	if (room) {
		memmove(admitted + 1, admitted, sizeof(process->admitted) - sizeof(*admitted));
		admitted[0] = library->id;
	} else {
		set_verdict(process, process->feeds, PAI_CRYPTO_GAP_MEMORY);
	}
	spin_unlock(&process->lock);
}

/* Whether it would verify the library's code, and find our breakpoints. Under its mmap lock. */
bool pai_process_shuns(struct pai_process *process, const struct pai_library *library)
{
	const char *words = library->rules.shape.shunned;
	u64 shuns = READ_ONCE(process->shuns);

	if (!*words)
		return false;
	if (shuns >> 1 != library->id) {
		shuns = library->id << 1 | pai_environment_may_have(process->mm, words);
		WRITE_ONCE(process->shuns, shuns);
	}
	return shuns & 1;
}

static u64 told_key(u64 library, u32 gap)
{
	return library << 8 | gap;
}

/* False if this library's gap is the one that was noted last. */
bool pai_process_first_telling(struct pai_process *process, u64 library, u32 gap)
{
	return xchg(&process->told, told_key(library, gap)) != told_key(library, gap);
}

/* For a process that is not wanted. */
bool pai_process_has_untold_gap(const struct pai_process *process,
				const struct pai_library *library)
{
	return READ_ONCE(process->scope) &&
	       READ_ONCE(process->told) != told_key(library->id, READ_ONCE(process->refusal));
}

/**
 * pai_process_tell() - note that a process lacks a library's probes
 * @process: the process
 * @library: the library
 * @file: that, as the process has it
 * @gap: why, for the feeds that do not exclude it
 *
 * Context: Sleeps.
 */
void pai_process_tell(struct pai_process *process, const struct pai_library *library,
		      struct file *file, u32 gap)
{
	u32 feeds = READ_ONCE(process->feeds), others = READ_ONCE(process->scope) & ~feeds;
	const char *name = library->rules.shape.name;
	struct task_struct *task = pai_get_owner(process->mm);

	if (!task)
		return;
	if (pai_process_first_telling(process, library->id, gap)) {
		if (feeds && gap)
			pai_note_gap(feeds, task, gap, name, file);
		if (others)
			pai_note_gap(others, task, READ_ONCE(process->exclusion), name, file);
	}
	put_task_struct(task);
}

/**
 * pai_process_copy() - a child has its parent's breakpoints, and lacks those that it lacks
 * @parent: the memory that is about to be copied
 * @child: the copy
 *
 * Context: The fork, while it keeps the uprobe core from changing either. Cannot sleep.
 */
void pai_process_copy(struct mm_struct *parent, struct mm_struct *child)
{
	struct pai_process *old = pai_process_find(parent), *new;
	bool locked, copied;

	if (!old)
		return;
	new = set_up(pai_reserve_take(PAI_RESERVE_PROCESS), child);
	if (!new) {
		pai_feeds_lose(READ_ONCE(old->scope));
		return;
	}
	new->forker = task_tgid(current);
	locked = pai_lock_in_hook(&old->lock);
	new->scope = READ_ONCE(old->scope);
	new->feeds = READ_ONCE(old->feeds);
	new->exclusion = READ_ONCE(old->exclusion);
	new->refusal = READ_ONCE(old->refusal);
	new->pages = READ_ONCE(old->pages);
	if (locked) {
		new->dirty = old->dirty;
		memcpy(new->admitted, old->admitted, sizeof(new->admitted));
		copied = pai_account_fork(&new->account, &old->account);
		spin_unlock(&old->lock);
	} else {
		/* Its verdict may be half changed. Only a meter can have lifted probes. */
		new->dirty = true;
		copied = !READ_ONCE(old->account.meter);
	}
	if (!copied) {
		pai_feeds_lose(new->feeds);
		new->dirty = true;
	}
	insert(new);
}

/* The child is whole, and has yet to run. Under RCU. */
void pai_process_born(struct task_struct *child)
{
	struct pai_process *process = pai_process_find(child->mm);

	if (process && READ_ONCE(process->unborn))
		tell_unborn(process, pai_feeds_of(child));
}

/* What nothing tells us of: a debugger that comes or goes, and memory that runs short. */
void pai_process_check(struct pai_process *process)
{
	struct task_struct *task = pai_get_owner(process->mm);
	u32 refusal = READ_ONCE(process->refusal), generation, scope;
	bool born;

	if (!task)
		return;
	/* As in scope_of(). */
	born = smp_load_acquire(&task->__state) != TASK_NEW;
	/* Pairs with flip_bits(). */
	generation = smp_load_acquire(&pai_feeds.generation);
	rcu_read_lock();
	scope = pid_alive(task) ? scope_of(process, task) : READ_ONCE(process->scope);
	rcu_read_unlock();
	if (scope != READ_ONCE(process->scope) || generation != READ_ONCE(process->generation))
		judge(process, task, generation, scope);
	/* A slow pass may have marked it after its fork had looked. */
	if (born)
		tell_unborn(process, scope);

	if (READ_ONCE(process->feeds) && refusal != PAI_CRYPTO_GAP_DATA) {
		if (READ_ONCE(task->ptrace))
			refusal = PAI_CRYPTO_GAP_TRACED;
		else if (!process->pages)
			refusal = PAI_CRYPTO_GAP_NONE;
		else if (refusal ? pai_memory_admit(process->mm, process->pages, false) :
				   !pai_memory_is_short(process->mm))
			refusal = PAI_CRYPTO_GAP_NONE;
		else
			refusal = PAI_CRYPTO_GAP_MEMORY;
		if (refusal != READ_ONCE(process->refusal))
			pai_process_refuse(process, refusal);
	}
	put_task_struct(task);
}

static void forget(struct pai_process *process)
{
	lockdep_assert_held(&walk_lock);
	raw_spin_lock(&table_lock);
	hash_del_rcu(&process->node);
	raw_spin_unlock(&table_lock);
	pai_budget_settle(process);
	pai_account_free(&process->account);
	mmdrop(process->mm);
	kfree_rcu(process, rcu);
}

static void walk(void (*visit)(struct pai_process *process, void *data), void *data)
{
	struct hlist_node *node, *next;
	struct pai_process *process;

	mutex_lock(&walk_lock);
	for (int bucket = 0; bucket < HASH_SIZE(pai_processes); bucket++) {
		for (node = READ_ONCE(pai_processes[bucket].first); node; node = next) {
			process = hlist_entry(node, struct pai_process, node);
			next = READ_ONCE(node->next);
			if (visit && atomic_read(&process->mm->mm_users))
				visit(process, data);
			else
				forget(process);
			cond_resched();
		}
	}
	mutex_unlock(&walk_lock);
}

/* Visits those that live, and forgets the others. @visit may sleep, but not for a process. */
void pai_processes_each(void (*visit)(struct pai_process *process, void *data), void *data)
{
	walk(visit, data);
}

/* Once no probe, hook or errand is left. */
void pai_processes_free(void)
{
	walk(NULL, NULL);
}
