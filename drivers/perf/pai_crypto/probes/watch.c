// SPDX-License-Identifier: GPL-2.0
/*
 * What runs while there is a feed: hooks on mappings, forks and moves between
 * cgroups, and a tick. None of it depends on a feed's process being able to run.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>

#include "../tracepoint.h"
#include "arm.h"
#include "control.h"
#include "errand.h"
#include "files.h"
#include "notes.h"
#include "process.h"
#include "reserve.h"
#include "thread.h"
#include "watch.h"

#define TICK		(HZ / 4)
/* After a batch we rest for so many times its CPU time, up to MAX_REST, or its whole time. */
#define REST_FACTOR	100
#define WALL_FACTOR	4
#define MAX_REST	(5 * HZ)
/* A process that has ended is held until the next tick; this many forks bring one on. */
#define FORKS_A_TICK	256

/**
 * struct batch - work on the probes that the tick asks for
 * @run: does it
 * @due: it is asked for
 * @rest_until: it may not run again before this, in jiffies
 */
struct batch {
	void (*run)(void);
	int due;
	unsigned long rest_until;
};

enum { TIDY, SWEEP, PUT_BACK, NR_BATCHES };

static struct batch batches[NR_BATCHES] = {
	[TIDY] = { pai_libraries_tidy },
	[SWEEP] = { pai_sweep },
	[PUT_BACK] = { pai_put_back },
};

static void run_batches(struct work_struct *work)
{
	struct batch *batch;
	unsigned long began, rest;
	u64 cost;

	mutex_lock(&pai_control_lock);
	for (batch = batches; batch < batches + NR_BATCHES; batch++) {
		if (time_before(jiffies, batch->rest_until) || !xchg(&batch->due, false))
			continue;
		began = jiffies;
		cost = current->se.sum_exec_runtime;
		batch->run();
		cost = current->se.sum_exec_runtime - cost;
		rest = min_t(u64, nsecs_to_jiffies(cost * REST_FACTOR), MAX_REST);
		batch->rest_until = jiffies + max(rest, WALL_FACTOR * (jiffies - began));
		if (batch == &batches[SWEEP])
			WRITE_ONCE(batches[PUT_BACK].due, false);
	}
	mutex_unlock(&pai_control_lock);
}

static DECLARE_WORK(batch_work, run_batches);

static void ask_for(int batch)
{
	WRITE_ONCE(batches[batch].due, true);
	queue_work(pai_workqueue, &batch_work);
}

static void check(struct pai_process *process, void *unused)
{
	pai_process_check(process);
	if (READ_ONCE(process->dirty))
		ask_for(SWEEP);
	if (pai_budget_tick(process))
		ask_for(PUT_BACK);
}

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(tick_work, tick);

/* It takes no lock that a batch holds for long. */
static void tick(struct work_struct *work)
{
	pai_processes_each(check, NULL);
	pai_threads_tidy(false);
	pai_scope_tidy();
	pai_notes_let_go();
	if (pai_libraries_due())
		ask_for(TIDY);
	queue_delayed_work(pai_workqueue, &tick_work, TICK);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	static atomic_t forks;

	if (!child->mm)
		return;
	rcu_read_lock();
	pai_scope_fork(parent, child);
	pai_process_born(child);
	if (task_dfl_cgroup(child) != task_dfl_cgroup(parent))
		pai_on_join(child);
	rcu_read_unlock();
	if (atomic_inc_return(&forks) % FORKS_A_TICK == 0)
		mod_delayed_work(pai_workqueue, &tick_work, 0);
}

static void on_move(void *data, struct cgroup *cgroup, const char *path, struct task_struct *task,
		    bool threadgroup)
{
	rcu_read_lock();
	pai_on_join(task);
	rcu_read_unlock();
}

static struct pai_tracepoint forks = { "sched_process_fork", on_fork };
static struct pai_tracepoint moves = { "cgroup_attach_task", on_move };

/* perf_event_mmap() is told of each new mapping, and of each change of protection. */
static void on_mmap(unsigned long ip, unsigned long site, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs)
{
	struct vm_area_struct *vma = (void *)ftrace_regs_get_argument(fregs, 0);

	if (!(vma->vm_flags & VM_EXEC) || !vma->vm_file || vma->vm_mm != current->mm)
		return;
	rcu_read_lock();
	pai_on_mapping(vma);
	rcu_read_unlock();
}

/* A fork calls uprobe_dup_mmap() while no breakpoint can come or go. */
static void on_copy(unsigned long ip, unsigned long site, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs)
{
	pai_process_copy((void *)ftrace_regs_get_argument(fregs, 0),
			 (void *)ftrace_regs_get_argument(fregs, 1));
}

/* Matching a name scans every function of the kernel, so a filter is kept. */
struct hook {
	char *name;
	struct ftrace_ops ops;
	bool filtered, registered;
};

static struct hook hooks[] = {
	{ "perf_event_mmap", { .func = on_mmap, .flags = PAI_FTRACE_FLAGS } },
	{ "uprobe_dup_mmap", { .func = on_copy, .flags = PAI_FTRACE_FLAGS } },
};

static long hooks_on(void *unused)
{
	struct hook *hook;
	int err = 0;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks) && !err; hook++) {
		if (!hook->filtered)
			err = ftrace_set_filter(&hook->ops, hook->name, strlen(hook->name), 1);
		hook->filtered = !err;
		err = err ?: register_ftrace_function(&hook->ops);
		hook->registered = !err;
		if (err)
			pr_err_ratelimited("cannot attach to %s: error %d\n", hook->name, err);
	}
	return err;
}

static void hooks_off(void)
{
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (hook->registered && unregister_ftrace_function(&hook->ops))
			pai_abandon(&pai_watch, hook->name);
		hook->registered = false;
	}
}

static int watch_up(void)
{
	int err = pai_control(pai_errands_up, NULL);

	if (err)
		return err;
	for (int i = 0; i < NR_BATCHES; i++)
		batches[i].rest_until = jiffies;
	err = pai_reserves_up() ?: pai_tracepoint_on(&forks);
	if (err)
		goto stop;
	err = pai_tracepoint_on(&moves);
	if (err)
		goto no_forks;
	err = pai_call_in_worker(hooks_on, NULL);
	if (!err) {
		queue_delayed_work(pai_workqueue, &tick_work, TICK);
		return 0;
	}
	hooks_off();
	pai_tracepoint_off(&moves);
no_forks:
	pai_tracepoint_off(&forks);
stop:
	pai_errands_down();
	pai_reserves_down();
	cancel_delayed_work_sync(&tick_work);
	return err;
}

/* The last feed has retired every library, so no handler or filter is left. */
static void watch_down(void)
{
	hooks_off();
	pai_tracepoint_off(&moves);
	pai_tracepoint_off(&forks);
	pai_errands_down();
	pai_reserves_down();
	cancel_delayed_work_sync(&tick_work);
	cancel_work_sync(&batch_work);
	pai_processes_free();
	pai_threads_tidy(true);
}

struct pai_resource pai_watch = PAI_RESOURCE(pai_watch, watch_up, watch_down);

void pai_watch_exit(void)
{
	for (int i = 0; i < ARRAY_SIZE(hooks); i++)
		ftrace_free_filter(&hooks[i].ops);
}
