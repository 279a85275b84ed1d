/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_SAMPLER_H
#define PAI_SAMPLER_H

#include <linux/jump_label_ratelimit.h>
#include <linux/list.h>

#include "compat.h"
#include "maps.h"
#include "quota.h"

struct pai_sampler;

/**
 * struct pai_op - one addition to the maps, as it happens
 * @context: where it ran
 * @counter: what it adds to
 * @ops: 0 or 1
 * @bytes: its bytes
 * @caller: where the call returns to, or 0
 * @fregs: the call's registers in the kernel half, else NULL
 */
struct pai_op {
	enum pai_crypto_context context;
	unsigned int counter;
	unsigned int ops;
	u64 bytes;
	unsigned long caller;
	struct ftrace_regs *fregs;
};

/**
 * struct pai_sampler_type - one way to turn counts into samples
 * @size: that of its structure, which begins with a struct pai_sampler
 * @init: optional; sleeps
 * @destroy: optional; sleeps
 * @start: optional; the sampler becomes active on this CPU
 * @observe: optional; sees each addition in the sampler's contexts
 * @flush: hands perf what is pending, as the current task's
 * @drain: in place of @flush, if what is pending can wait for the timer
 *
 * The last four run with interrupts off, on the CPU where the sampler is active.
 */
struct pai_sampler_type {
	size_t size;
	int (*init)(struct pai_sampler *sampler);
	void (*destroy)(struct pai_sampler *sampler);
	void (*start)(struct pai_sampler *sampler);
	void (*observe)(struct pai_sampler *sampler, const struct pai_op *op);
	void (*flush)(struct pai_sampler *sampler);
	void (*drain)(struct pai_sampler *sampler);
};

/**
 * struct pai_sampler - the state of a sampling event
 * @node: in the list of the CPU where it is active
 * @changes: that CPU's map's, at the last flush
 * @type: what it does
 * @owner: the event that was opened
 * @event: the one that is active: @owner, or one that a task inherited from it
 * @view: what that event reads, as PAI_CRYPTO_F_*
 * @timer_ms: how often it is flushed while active, or 0
 * @due: when next, in jiffies
 * @distinct: it need not observe a kernel call again until it calls pai_forget_repeats()
 * @overflowed: perf had no room for the last sample
 * @quota: its place among its user's samplers
 *
 * Inherited events share their owner's sampler, so a fork allocates nothing.
 * They are bound to the owner's CPU, which runs one task at a time, and the
 * core frees the owner last.
 */
struct pai_sampler {
	struct hlist_node node;
	u64 changes;
	const struct pai_sampler_type *type;
	struct perf_event *owner;
	struct perf_event *event;
	u32 view;
	u32 timer_ms;
	unsigned long due;
	bool distinct;
	bool overflowed;
	struct pai_quota quota;
};

extern const struct pai_sampler_type pai_push_type, pai_interval_type;

/* The active samplers. Only their own CPU touches the list, with interrupts off. */
DECLARE_PER_CPU(struct hlist_head, pai_samplers);
extern struct static_key_false_deferred pai_observed;

/* Kernel calls that none of this CPU's active samplers needs to see again. Interrupts off. */
#define PAI_NR_REPEATS 16
DECLARE_PER_CPU(unsigned long, pai_repeats[PAI_NR_REPEATS]);

/* The top 16 bits are the same in all of the kernel's code. */
static __always_inline unsigned long pai_repeat_key(unsigned long context, unsigned long counter,
						    bool ops, unsigned long site)
{
	return site ^ (counter << 4 | context << 1 | ops) << 48;
}

#define pai_repeat_of(counter, site) pai_repeats[((site) ^ (counter)) % PAI_NR_REPEATS]

static __always_inline bool pai_is_repeat(unsigned long context, unsigned long counter, bool ops,
					  unsigned long site)
{
	return __this_cpu_read(pai_repeat_of(counter, site)) ==
	       pai_repeat_key(context, counter, ops, site);
}

static inline void pai_forget_repeats(void)
{
	memset(this_cpu_ptr(&pai_repeats[0]), 0, sizeof(pai_repeats));
}

struct pai_sampler *pai_sampler_create(struct perf_event *event,
				       const struct pai_sampler_type *type, u32 timer_ms);
void pai_sampler_destroy(struct pai_sampler *sampler);
void pai_sampler_start(struct pai_sampler *sampler, struct perf_event *event, u32 view);
void pai_sampler_stop(struct pai_sampler *sampler);
void pai_observe(unsigned int context, unsigned int counter, unsigned int ops, u64 bytes,
		 unsigned long caller, struct ftrace_regs *fregs);
int pai_samplers_init(void);
void pai_samplers_exit(void);

/*
 * Skip flushes until the map changes. After an overflow, skip none: the user
 * can see each retry, and would learn from it when interrupts do crypto.
 */
static inline void pai_sampler_mark(struct pai_sampler *sampler)
{
	sampler->changes = pai_this_map()->changes - sampler->overflowed;
}

/*
 * What pmu::sched_task would do if the core called a module's: all that has
 * moved since the last time is the current task's. Interrupts are off.
 */
static __always_inline void pai_sched_task(void)
{
	struct pai_sampler *sampler;

	hlist_for_each_entry(sampler, this_cpu_ptr(&pai_samplers), node) {
		if (unlikely(sampler->changes != pai_this_map()->changes) && sampler->type->flush) {
			sampler->type->flush(sampler);
			pai_sampler_mark(sampler);
		}
	}
}

#endif
