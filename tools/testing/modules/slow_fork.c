// SPDX-License-Identifier: GPL-2.0
/*
 * Holds each fork up where its child can be found, and pai_crypto has yet to be told of it;
 * or earlier, before the child is in its cgroup.
 */
#include <linux/delay.h>
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

/* Longer than the probes' tick. */
#define DELAY_MS 300

static bool before_cgroup;
module_param(before_cgroup, bool, 0444);

static struct tracepoint *forks;

static void hold_up(void)
{
	if (strstarts(current->comm, "ssl-"))
		mdelay(DELAY_MS);
}

static void on_placing(unsigned long ip, unsigned long site, struct ftrace_ops *ops,
		       struct ftrace_regs *fregs)
{
	if (before_cgroup)
		hold_up();
}

static struct ftrace_ops placing = { .func = on_placing };

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	if (!before_cgroup)
		hold_up();
}

static void find(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "sched_process_fork"))
		forks = tracepoint;
}

static int __init slow_fork_init(void)
{
	char name[] = "cgroup_post_fork";
	int err;

	for_each_kernel_tracepoint(find, NULL);
	if (!forks)
		return -ENODEV;
	err = ftrace_set_filter(&placing, name, strlen(name), 1) ?:
	      register_ftrace_function(&placing);
	if (!err) {
		err = tracepoint_probe_register_prio(forks, on_fork, NULL, INT_MAX);
		if (err)
			unregister_ftrace_function(&placing);
	}
	if (err)
		ftrace_free_filter(&placing);
	return err;
}

static void __exit slow_fork_exit(void)
{
	tracepoint_probe_unregister(forks, on_fork, NULL);
	tracepoint_synchronize_unregister();
	unregister_ftrace_function(&placing);
	ftrace_free_filter(&placing);
}

module_init(slow_fork_init);
module_exit(slow_fork_exit);
MODULE_DESCRIPTION("slow forks, for pai_crypto's tests");
MODULE_LICENSE("GPL");
