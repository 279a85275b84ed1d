// SPDX-License-Identifier: GPL-2.0
/* Holds each fork up where its child can be found, and pai_crypto has yet to be told of it. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

/* Longer than the probes' tick. */
#define DELAY_MS 300

static struct tracepoint *forks;

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	if (strstarts(parent->comm, "ssl-"))
		mdelay(DELAY_MS);
}

static void find(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "sched_process_fork"))
		forks = tracepoint;
}

static int __init slow_fork_init(void)
{
	for_each_kernel_tracepoint(find, NULL);
	return forks ? tracepoint_probe_register_prio(forks, on_fork, NULL, INT_MAX) : -ENODEV;
}

static void __exit slow_fork_exit(void)
{
	tracepoint_probe_unregister(forks, on_fork, NULL);
	tracepoint_synchronize_unregister();
}

module_init(slow_fork_init);
module_exit(slow_fork_exit);
MODULE_DESCRIPTION("slow forks, for pai_crypto's tests");
MODULE_LICENSE("GPL");
