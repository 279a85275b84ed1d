// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU. An event is a view of this CPU's counter map: it adds up how far one
 * counter moves while the event is active. It takes nothing that another event
 * could want, so any number run at once.
 *
 * An interrupt's work is no part of the task or cgroup that it interrupted;
 * only CPU-wide events see it.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "attr.h"
#include "causes/followers.h"
#include "causes/ledger.h"
#include "causes/points.h"
#include "feed.h"
#include "hooks.h"
#include "log.h"
#include "pmu.h"
#include "sampler.h"
#include "switch.h"
#include "sysfs.h"

#define LEDGER_TIMER_MS 500

static bool is_follower(const struct perf_event *event)
{
	return event->attr.config1 & PAI_CRYPTO_CAUSED;
}

/* The core joins an event to its cgroup after event_init, so this has to wait for add. */
static u32 view_of(const struct perf_event *event)
{
	u32 view = event->attr.config1 & PAI_CRYPTO_BYTES ? PAI_CRYPTO_F_BYTES : 0;

	if (!event->attr.exclude_user)
		view |= PAI_CRYPTO_F_USER;
	if (event->attr.exclude_kernel)
		return view;
	if (event->attr.config1 & PAI_CRYPTO_DIRECT)
		view |= PAI_F_DIRECT;
	if (event->attach_state & PERF_ATTACH_TASK || pai_event_cgroup(event))
		return view | PAI_CRYPTO_F_TASK | (is_follower(event) ? PAI_F_DIRECT : 0);
	return view | PAI_CRYPTO_F_TASK | PAI_CRYPTO_F_IRQ;
}

static u64 value_of(const struct perf_event *event)
{
	u64 config = event->attr.config;
	u32 view = event->hw.config;

	if (config - PAI_CRYPTO_MISSED < PAI_NR_LOSSES)
		return pai_count_read(this_cpu_ptr(&pai_losses[config - PAI_CRYPTO_MISSED]), view);
	if (config == PAI_CRYPTO_CAUSES)
		return pai_map_read_followed(pai_this_map(), view);
	return pai_map_read(pai_this_map(), pai_counter_of(event), view);
}

/* May run in an NMI, and so inside itself. */
static void pai_read(struct perf_event *event)
{
	u64 prev, now;

	if (READ_ONCE(event->hw.state) & PERF_HES_STOPPED)
		return;
	do {
		prev = local64_read(&event->hw.prev_count);
		now = value_of(event);
	} while (local64_cmpxchg(&event->hw.prev_count, prev, now) != prev);
	local64_add(now - prev, &event->count);
}

static void pai_start(struct perf_event *event, int flags)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		return;
	local64_set(&event->hw.prev_count, value_of(event));
	barrier();
	WRITE_ONCE(event->hw.state, 0);
	if (event->pmu_private)
		pai_sampler_start(event->pmu_private, event, event->hw.config);
	else if (is_follower(event))
		pai_follower_start(event);
}

/*
 * Without PERF_EF_UPDATE, the core is throttling another member of our group,
 * perhaps in an NMI. We raise no interrupts, and stopping would lose counts.
 */
static void pai_stop(struct perf_event *event, int flags)
{
	if (!(flags & PERF_EF_UPDATE) || event->hw.state & PERF_HES_STOPPED)
		return;
	if (event->pmu_private)
		pai_sampler_stop(event->pmu_private);
	else if (is_follower(event))
		pai_follower_stop(event);
	pai_read(event);
	WRITE_ONCE(event->hw.state, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}

static int pai_add(struct perf_event *event, int flags)
{
	/* A ledger has every cgroup's work, so it is not for one. */
	if (event->attr.config == PAI_CRYPTO_CAUSES && pai_event_cgroup(event))
		return -EINVAL;
	event->hw.config = view_of(event);
	if (flags & PERF_EF_START)
		pai_start(event, PERF_EF_RELOAD);
	return 0;
}

static void pai_del(struct perf_event *event, int flags)
{
	pai_stop(event, PERF_EF_UPDATE);
}

static int add_sampler(struct perf_event *event)
{
	struct pai_sampler *sampler;
	int err;

	if (event->attr.config == PAI_CRYPTO_LOG)
		sampler = pai_log_create(event);
	else if (event->attr.config == PAI_CRYPTO_CAUSES)
		sampler = pai_sampler_create(event, &pai_ledger_type,
					     event->attr.config2 ?: LEDGER_TIMER_MS);
	else if (event->attr.config == PAI_CRYPTO_ALL)
		sampler = pai_sampler_create(event, &pai_push_type, event->attr.config2);
	else
		sampler = pai_sampler_create(event, &pai_interval_type, 0);
	if (IS_ERR(sampler))
		return PTR_ERR(sampler);
	err = pai_task_probes_get(event);
	if (err) {
		pai_sampler_destroy(sampler);
		return err;
	}
	event->pmu_private = sampler;
	/* Or the core would stop and start the event at each tick, to set a period of its own. */
	event->attr.freq = 0;
	return 0;
}

static void put_resources(struct perf_event *event)
{
	if (pai_needs_causes(event))
		pai_put(&pai_causes);
	if (!event->attr.exclude_kernel)
		pai_hooks_put();
	pai_put(&pai_maps);
}

static int get_resources(struct perf_event *event)
{
	int err = pai_get(&pai_maps);

	if (err)
		return err;
	err = event->attr.exclude_kernel ? 0 : pai_hooks_get();
	if (err)
		goto put_maps;
	err = pai_needs_causes(event) ? pai_get(&pai_causes) : 0;
	if (!err)
		return 0;
	pai_hooks_put();
put_maps:
	pai_put(&pai_maps);
	return err;
}

static void release(struct perf_event *event)
{
	if (event->pmu_private) {
		pai_task_probes_put(event);
		pai_sampler_destroy(event->pmu_private);
	} else if (is_follower(event)) {
		pai_follower_destroy(event);
	}
	put_resources(event);
}

static int acquire(struct perf_event *event)
{
	int err = get_resources(event);

	if (err)
		return err;
	if (is_sampling_event(event))
		err = add_sampler(event);
	else if (is_follower(event))
		err = pai_follower_create(event);
	if (err)
		put_resources(event);
	return err;
}

/*
 * A leader whose CPU has been offline is detached for good. The core would still
 * give it members, and leave them pointing at it once it is freed.
 */
static bool joins_ended_group(const struct perf_event *event)
{
	const struct perf_event *leader = event->group_leader;

	return leader != event && !(READ_ONCE(leader->attach_state) & PERF_ATTACH_GROUP);
}

static int pai_event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != pai_pmu.type)
		return -ENOENT;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	/* The core frees a parent after its children, so a fork takes no lock and cannot fail. */
	if (event->parent) {
		event->pmu_private = event->parent->pmu_private;
		return 0;
	}
	err = pai_check_attr(event) ?: pai_prepare_context(event) ?: acquire(event);
	if (err)
		return err;
	/* Last, because the rest may have slept for long. */
	if (joins_ended_group(event)) {
		release(event);
		return -ENODEV;
	}
	event->destroy = release;
	if (event->attr.exclude_kernel && !atomic_read(&pai_feeders))
		pr_info_ratelimited("a user-only event reads zero unless something feeds it: run paicrypt attach\n");
	return 0;
}

struct pmu pai_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = pai_attribute_groups,
	.event_init = pai_event_init,
	.add = pai_add,
	.del = pai_del,
	.start = pai_start,
	.stop = pai_stop,
	.read = pai_read,
};
