// SPDX-License-Identifier: GPL-2.0
/*
 * The moments when a CPU's work stops being one task's, under one name: a
 * context switch, a rename (exec is one) and an exit. The core calls
 * pmu::sched_task only for built-in PMUs, so we probe for them ourselves.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kprobes.h>

#include "causes/span.h"
#include "nest.h"
#include "sampler.h"
#include "switch.h"
#include "tracepoint.h"

static void flush_current(void)
{
	unsigned long flags;

	local_irq_save(flags);
	pai_sched_task();
	local_irq_restore(flags);
}

/* This comes before perf's own switch, with @prev still current. */
static void on_switch(void *data, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	pai_nest_switch(prev, next);
	pai_spans_may_switch(prev, next);
	pai_sched_task();
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	if (task == current)
		flush_current();
}

/* The tracepoint for an exit can come after perf's EXIT record, when perf forgets the name. */
static int on_exit(struct kprobe *kprobe, struct pt_regs *regs)
{
	flush_current();
	return 0;
}

static struct pai_tracepoint switch_probe = { "sched_switch", on_switch };
static struct pai_tracepoint rename_probe = { "task_rename", on_rename };
static struct kprobe exit_probe;

static int switch_up(void)
{
	return pai_tracepoint_on(&switch_probe);
}

static void switch_down(void)
{
	pai_tracepoint_off(&switch_probe);
}

static int rename_up(void)
{
	return pai_tracepoint_on(&rename_probe);
}

static void rename_down(void)
{
	pai_tracepoint_off(&rename_probe);
}

static int exit_up(void)
{
	int err;

	exit_probe = (struct kprobe){ .symbol_name = "do_exit", .pre_handler = on_exit };
	err = register_kprobe(&exit_probe);
	if (err)
		pr_err_ratelimited("cannot attach to do_exit: error %d\n", err);
	return err;
}

static long unregister_exit_probe(void *unused)
{
	unregister_kprobe(&exit_probe);
	/* That is its only sign of having failed. */
	return exit_probe.addr ? 0 : -EIO;
}

static struct pai_resource exits;

static void exit_down(void)
{
	if (pai_call_in_worker(unregister_exit_probe, NULL))
		pai_abandon(&exits, "do_exit");
}

struct pai_resource pai_switch_probe = PAI_RESOURCE(pai_switch_probe, switch_up, switch_down);
static struct pai_resource renames = PAI_RESOURCE(renames, rename_up, rename_down);
static struct pai_resource exits = PAI_RESOURCE(exits, exit_up, exit_down);

/* The core itself stops a task's events at its exit, in time. */
static bool outlives_tasks(const struct perf_event *event)
{
	return !(event->attach_state & PERF_ATTACH_TASK);
}

/**
 * pai_task_probes_get() - have active samplers flushed at those moments
 * @event: a sampling event
 *
 * Context: Sleeps.
 * Return: 0, or an error; the log says why.
 */
int pai_task_probes_get(const struct perf_event *event)
{
	int err = pai_get(&pai_switch_probe);

	if (err)
		return err;
	err = pai_get(&renames);
	if (err)
		goto put_switch;
	err = outlives_tasks(event) ? pai_get(&exits) : 0;
	if (!err)
		return 0;
	pai_put(&renames);
put_switch:
	pai_put(&pai_switch_probe);
	return err;
}

void pai_task_probes_put(const struct perf_event *event)
{
	if (outlives_tasks(event))
		pai_put(&exits);
	pai_put(&renames);
	pai_put(&pai_switch_probe);
}
