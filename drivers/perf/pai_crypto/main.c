// SPDX-License-Identifier: GPL-2.0
/* pai_crypto: a perf PMU that counts cryptographic operations. See Documentation/design.md. */

#include <linux/module.h>

#include "causes/points.h"
#include "clock.h"
#include "feed.h"
#include "hooks.h"
#include "kfuncs.h"
#include "pmu.h"
#include "probes/device.h"
#include "sampler.h"

static int __init pai_init(void)
{
	int err;

	pai_clock_init();
	err = pai_samplers_init();
	if (err)
		return err;
	err = pai_hooks_init();
	if (err)
		goto exit_samplers;
	err = pai_points_init();
	if (err)
		goto exit_hooks;
	err = perf_pmu_register(&pai_pmu, "pai_crypto", -1);
	if (err)
		goto exit_points;
	/* A failed load frees us whoever holds us, so nothing may fail from here on. */
	pai_feed_init();
	pai_probes_init();
	pai_kfuncs_init();
	return 0;

exit_points:
	pai_points_exit();
exit_hooks:
	pai_hooks_exit();
exit_samplers:
	pai_samplers_exit();
	return err;
}

/* Events, feeders and BPF programs all hold the module, so none is left. */
static void __exit pai_exit(void)
{
	pai_probes_exit();
	pai_feed_exit();
	perf_pmu_unregister(&pai_pmu);
	pai_points_exit();
	pai_hooks_exit();
	pai_samplers_exit();
}

module_init(pai_init);
module_exit(pai_exit);

MODULE_DESCRIPTION("perf PMU that counts cryptographic operations");
MODULE_LICENSE("GPL");
