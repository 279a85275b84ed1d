// SPDX-License-Identifier: GPL-2.0
/*
 * A sampling event of one counter: a sample at the call that completes a period.
 *
 * The core cannot throttle us, so we bound the rate. What a skipped sample
 * stood for stays pending. The next sample takes all of it if samples have a
 * period. Otherwise each stands for one period, and they catch up when they may;
 * but they are lost rather than left to another task, or to an interrupt.
 */

#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/sched/clock.h>

#include "sample.h"

/* The most samples in a tick, of all a CPU's events together, that are not a call's first. */
#define MAX_BURST 256

struct burst {
	unsigned long tick;
	unsigned int taken;
};

static DEFINE_PER_CPU(struct burst, burst);

static unsigned int max_sample_rate = 100000;

static int set_max_sample_rate(const char *text, const struct kernel_param *parameter)
{
	return param_set_uint_minmax(text, parameter, 1, 1000000);
}

static const struct kernel_param_ops rate_ops = {
	.set = set_max_sample_rate,
	.get = param_get_uint,
};
module_param_cb(max_sample_rate, &rate_ops, &max_sample_rate, 0644);
MODULE_PARM_DESC(max_sample_rate, "Most samples a second of one counter's event on one CPU");

/**
 * struct interval - a sampler of one counter
 * @sampler: the common part
 * @pending: counted, and in no sample yet
 * @adaptive: the period that gives the frequency asked for; 0 if a period was asked for
 * @sampled_at: the time of the last sample, for that
 * @credit: a sample costs HZ, and each tick earns max_sample_rate
 * @credited_at: the tick when it was last earned
 * @skipped: the last call whose sample the rate forbade; its counter is 0 if none
 */
struct interval {
	struct pai_sampler sampler;
	u64 pending;
	u64 adaptive;
	u64 sampled_at;
	u64 credit;
	unsigned long credited_at;
	struct pai_op skipped;
};

static struct interval *to_interval(struct pai_sampler *sampler)
{
	return container_of(sampler, struct interval, sampler);
}

/* A period or a frequency. PERF_EVENT_IOC_PERIOD changes it in the owner alone. */
static u64 asked(const struct interval *interval)
{
	return READ_ONCE(interval->sampler.owner->attr.sample_period);
}

static u64 period_of(const struct interval *interval)
{
	return interval->adaptive ?: asked(interval);
}

static bool may_sample(struct interval *interval)
{
	u64 rate = READ_ONCE(max_sample_rate);
	unsigned long now = jiffies;
	u64 earned = min_t(unsigned long, now - interval->credited_at, HZ) * rate;

	interval->credit = min(interval->credit + earned, max_t(u64, rate, HZ));
	interval->credited_at = now;
	if (interval->credit < HZ)
		return false;
	interval->credit -= HZ;
	return true;
}

static bool may_burst(void)
{
	struct burst *this = this_cpu_ptr(&burst);
	unsigned long now = jiffies;

	if (this->tick != now)
		*this = (struct burst){ .tick = now };
	return this->taken++ < MAX_BURST;
}

/* Move a quarter of the way to the period that would have given the frequency. */
static void adapt(struct interval *interval, u64 counted)
{
	u64 now = local_clock(), elapsed = max_t(s64, now - interval->sampled_at, 1);
	u64 wanted = div64_u64(NSEC_PER_SEC, asked(interval));
	u64 ideal = div64_u64(min_t(u64, counted, U32_MAX) * wanted, elapsed);

	ideal = min(ideal, 8 * interval->adaptive);
	interval->adaptive = clamp_t(u64, (3 * interval->adaptive + ideal) / 4, 1, U32_MAX);
	interval->sampled_at = now;
}

static bool has_period(const struct interval *interval)
{
	return interval->sampler.owner->attr.sample_type & PERF_SAMPLE_PERIOD;
}

static bool is_irq_work(const struct pai_op *op)
{
	return op->context == PAI_CRYPTO_CTX_IRQ;
}

static void take_sample(struct interval *interval, const struct pai_op *op, u64 period)
{
	struct pai_sample sample = {
		.period = period,
		.irq = is_irq_work(op),
		.op = op,
	};

	if (has_period(interval))
		sample.period *= div64_u64(interval->pending, period);
	interval->pending -= sample.period;
	pai_emit(&interval->sampler, &sample);
	if (interval->adaptive)
		adapt(interval, sample.period);
}

/* Returns false if whole periods are left. */
static bool catch_up(struct interval *interval, const struct pai_op *op)
{
	unsigned int taken;
	u64 period;

	for (taken = 0; interval->pending >= (period = period_of(interval)); taken++) {
		if (taken == MAX_BURST || (taken && !may_burst()) || !may_sample(interval))
			return false;
		take_sample(interval, op, period);
	}
	return true;
}

/* Give up the whole periods that are pending, and tell both perf and CRYPTO_MISSED. */
static void drop_owed(struct interval *interval)
{
	u64 period = period_of(interval), owed = div64_u64(interval->pending, period);

	interval->pending -= owed * period;
	atomic64_add(owed, &interval->sampler.owner->lost_samples);
	pai_lose_samples(interval->sampler.view, owed * period);
}

static void interval_observe(struct pai_sampler *sampler, const struct pai_op *op)
{
	struct interval *interval = to_interval(sampler);

	if (op->counter != sampler->owner->attr.config - PAI_CRYPTO_ALL)
		return;
	if (interval->skipped.counter && !has_period(interval) &&
	    is_irq_work(op) != is_irq_work(&interval->skipped))
		drop_owed(interval);
	interval->pending += sampler->view & PAI_CRYPTO_F_BYTES ? op->bytes : op->ops;
	interval->skipped.counter = 0;
	if (!catch_up(interval, op)) {
		interval->skipped = *op;
		interval->skipped.fregs = NULL;
	}
}

/* What was skipped is this task's, so it is worth one sample above the rate. */
static void interval_flush(struct pai_sampler *sampler)
{
	struct interval *interval = to_interval(sampler);
	u64 period = period_of(interval);

	if (!interval->skipped.counter)
		return;
	if (interval->pending >= period)
		take_sample(interval, &interval->skipped, period);
	if (!catch_up(interval, &interval->skipped))
		drop_owed(interval);
	interval->skipped.counter = 0;
}

static int interval_init(struct pai_sampler *sampler)
{
	struct interval *interval = to_interval(sampler);

	interval->adaptive = sampler->owner->attr.freq;
	interval->credited_at = jiffies - HZ;
	return 0;
}

const struct pai_sampler_type pai_interval_type = {
	.size = sizeof(struct interval),
	.init = interval_init,
	.observe = interval_observe,
	.flush = interval_flush,
};
