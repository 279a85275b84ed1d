// SPDX-License-Identifier: GPL-2.0
/* Attaching to a tracepoint that the kernel does not export. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/printk.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "tracepoint.h"

static void find_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct pai_tracepoint *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int pai_tracepoint_on(struct pai_tracepoint *probe)
{
	int err = -ENODEV;

	if (!probe->tracepoint)
		for_each_kernel_tracepoint(find_tracepoint, probe);
	if (probe->tracepoint)
		err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	if (err)
		pr_err_ratelimited("cannot attach to %s: error %d\n", probe->name, err);
	return err;
}

void pai_tracepoint_off(struct pai_tracepoint *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	/* The module may go next. */
	tracepoint_synchronize_unregister();
}

static void detach_before(struct pai_tracepoint *probes, struct pai_tracepoint *end)
{
	while (end-- > probes)
		tracepoint_probe_unregister(end->tracepoint, end->function, NULL);
	tracepoint_synchronize_unregister();
}

int pai_tracepoints_on(struct pai_tracepoint *probes)
{
	for (struct pai_tracepoint *probe = probes; probe->name; probe++) {
		int err = pai_tracepoint_on(probe);

		if (err) {
			detach_before(probes, probe);
			return err;
		}
	}
	return 0;
}

void pai_tracepoints_off(struct pai_tracepoint *probes)
{
	struct pai_tracepoint *end = probes;

	while (end->name)
		end++;
	detach_before(probes, end);
}
