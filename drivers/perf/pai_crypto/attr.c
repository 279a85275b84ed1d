// SPDX-License-Identifier: GPL-2.0
/*
 * Which events we accept. perf_event_paranoid is left to the core, which checks
 * the kernel half before it asks us, and the right to a CPU or a task after.
 * perf can say little about an errno, so where the remedy is not plain, we log it.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "attr.h"
#include "compat.h"
#include "hwsampling.h"
#include "maps.h"

#define LOG_TERMS	(PAI_CRYPTO_MODE_MASK | PAI_CRYPTO_INTERVAL_MASK | PAI_CRYPTO_DISTINCT)
#define EVERY_CALL	(PAI_CRYPTO_MODE_OPS << PAI_CRYPTO_MODE_SHIFT | \
			 1ULL << PAI_CRYPTO_INTERVAL_SHIFT)
#define CAUSE_TERMS	(PAI_CRYPTO_CAUSED | PAI_CRYPTO_DIRECT)
#define ALL_TERMS	(PAI_CRYPTO_BYTES | PAI_CRYPTO_BYSTANDER | LOG_TERMS | CAUSE_TERMS)

#define refuse(err, why) ({ pr_info_ratelimited(why "\n"); err; })

static bool is_cpu_wide(const struct perf_event *event)
{
	return !(event->attach_state & PERF_ATTACH_TASK);
}

static int check_sampling(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* The core refuses such an event a ring buffer, and its tasks could not share a sampler. */
	if (attr->inherit && event->cpu < 0)
		return refuse(-EINVAL, "an inherited sampling event needs a CPU");
	if (!is_cpu_wide(event) || attr->exclude_kernel || attr->config1 & PAI_CRYPTO_BYSTANDER)
		return 0;
	if (attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
		return refuse(-EOPNOTSUPP,
			      "an interrupt's sample would have a bystander's user registers or stack: add :u, or bystander=1");
	if (attr->sample_type & PERF_SAMPLE_CGROUP && !PAI_CAN_PRESET_CGROUP)
		return refuse(-EOPNOTSUPP,
			      "an interrupt's sample would have a bystander's cgroup: add :u, or bystander=1");
	return 0;
}

static int check_counter(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool pushes = attr->config == PAI_CRYPTO_ALL && attr->sample_period;

	if (attr->config1 & LOG_TERMS)
		return refuse(-EINVAL,
			      "the terms mode, interval and distinct are for sampling CRYPTO_LOG");
	if (attr->config2 && !pushes)
		return refuse(-EINVAL, "the term timer is for sampling CRYPTO_ALL or CRYPTO_LOG");
	if (pushes && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)))
		return refuse(-EINVAL,
			      "a CRYPTO_ALL sample needs its period or raw data: add -P or -R to perf record");
	return 0;
}

static int check_missed(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config1 & (LOG_TERMS | CAUSE_TERMS) || attr->config2)
		return -EINVAL;
	if (!is_cpu_wide(event))
		return refuse(-EINVAL, "CRYPTO_MISSED is CPU-wide: add -a");
	return attr->sample_period ? -EOPNOTSUPP : 0;
}

static int check_log(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!attr->sample_period)
		return check_counter(event);
	if (!(attr->sample_type & PERF_SAMPLE_RAW))
		return refuse(-EINVAL, "CRYPTO_LOG is raw data: use perf record -R");
	if (attr->config1 & PAI_CRYPTO_BYTES)
		return refuse(-EINVAL, "CRYPTO_LOG always has the bytes: drop the term");
	if ((attr->config1 & PAI_CRYPTO_MODE_MASK) == PAI_CRYPTO_MODE_MASK)
		return refuse(-EINVAL, "the mode is 1 for operations or 2 for the timer");
	if (attr->config1 >> PAI_CRYPTO_INTERVAL_SHIFT > PAI_MAX_INTERVAL)
		return refuse(-EINVAL, "the interval is above hwsampling/hw_max_interval");
	if (attr->config1 & PAI_CRYPTO_DISTINCT &&
	    (attr->config1 & LOG_TERMS) != (EVERY_CALL | PAI_CRYPTO_DISTINCT))
		return refuse(-EINVAL, "the term distinct needs mode=1 and interval=1");
	return 0;
}

static int check_ledger(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config1 & (LOG_TERMS | CAUSE_TERMS) || (attr->config2 && !attr->sample_period))
		return -EINVAL;
	if (!is_cpu_wide(event))
		return refuse(-EINVAL, "CRYPTO_CAUSES is CPU-wide: add -a");
	if (attr->sample_period && !(attr->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)))
		return refuse(-EINVAL,
			      "a CRYPTO_CAUSES sample needs its period or raw data: add -P or -R to perf record");
	return 0;
}

/* Following causes costs the whole machine's I/O a little. */
static int check_following(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->exclude_kernel)
		return refuse(-EINVAL, "only the kernel's work has causes: drop :u");
	if (attr->config1 & PAI_CRYPTO_CAUSED && attr->config1 & PAI_CRYPTO_DIRECT)
		return refuse(-EINVAL, "the terms caused and direct exclude each other");
	if (attr->config1 & PAI_CRYPTO_CAUSED && attr->sample_period)
		return refuse(-EOPNOTSUPP,
			      "the term caused is for counting: sample CRYPTO_CAUSES, and CRYPTO_ALL with direct=1");
	return perfmon_capable() ? 0 : -EACCES;
}

/**
 * pai_check_attr() - whether we can do what a new event asks
 * @event: one of our type
 *
 * Context: Any.
 * Return: 0, -EINVAL for what makes no sense, or -EOPNOTSUPP.
 */
int pai_check_attr(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	int err;

	if (attr->config1 & ~ALL_TERMS || attr->config2 & ~PAI_CRYPTO_TIMER_MASK)
		return -EINVAL;
	if (attr->exclude_user && attr->exclude_kernel)
		return -EINVAL;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK || attr->sigtrap)
		return -EOPNOTSUPP;
	if (attr->exclude_idle || attr->exclude_host)
		return -EOPNOTSUPP;

	if (attr->config - PAI_CRYPTO_ALL < PAI_NR_COUNTERS)
		err = check_counter(event);
	else if (attr->config - PAI_CRYPTO_MISSED < PAI_NR_LOSSES)
		err = check_missed(event);
	else if (attr->config == PAI_CRYPTO_LOG)
		err = check_log(event);
	else if (attr->config == PAI_CRYPTO_CAUSES)
		err = check_ledger(event);
	else
		err = -EINVAL;
	if (!err && pai_needs_causes(event))
		err = check_following(event);
	return err ?: attr->sample_period ? check_sampling(event) : 0;
}
