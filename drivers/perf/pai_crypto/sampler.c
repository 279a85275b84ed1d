// SPDX-License-Identifier: GPL-2.0
/*
 * What all sampling events share: each CPU's list of the active ones, and the
 * timer that flushes them. The timer is deferrable, so it wakes no idle CPU.
 */

#include <linux/cpuhotplug.h>
#include <linux/slab.h>
#include <linux/timer.h>

#include "key_size.h"
#include "sample.h"
#include "sampler.h"

DEFINE_PER_CPU(struct hlist_head, pai_samplers);
DEFINE_PER_CPU(unsigned long, pai_repeats[PAI_NR_REPEATS]);

/* Patching interrupts every CPU, so opening and closing in a loop must not patch each time. */
DEFINE_STATIC_KEY_DEFERRED_FALSE(pai_observed, HZ / 10);

static DEFINE_PER_CPU(struct timer_list, timer);
static enum cpuhp_state hotplug_state;

/**
 * pai_sampler_create() - make the sampler of a new event
 * @event: the event; it holds pai_maps for as long as the sampler lives
 * @type: what the sampler does
 * @timer_ms: how often to flush it while it is active, or 0
 *
 * Context: Sleeps.
 * Return: the sampler, or an error pointer.
 */
struct pai_sampler *pai_sampler_create(struct perf_event *event,
				       const struct pai_sampler_type *type, u32 timer_ms)
{
	struct pai_sampler *sampler = kzalloc(type->size, GFP_KERNEL_ACCOUNT);
	int err;

	if (!sampler)
		return ERR_PTR(-ENOMEM);
	sampler->type = type;
	sampler->owner = event;
	sampler->timer_ms = timer_ms;
	err = pai_quota_charge(&sampler->quota, event->cpu);
	if (err)
		goto free;
	err = type->init ? type->init(sampler) : 0;
	if (err)
		goto uncharge;
	if (type->observe)
		static_branch_deferred_inc(&pai_observed);
	return sampler;
uncharge:
	pai_quota_uncharge(&sampler->quota);
free:
	kfree(sampler);
	return ERR_PTR(err);
}

/**
 * pai_sampler_destroy() - free a sampler
 * @sampler: the sampler; its events have stopped, so no CPU's list has it
 *
 * Context: Sleeps.
 */
void pai_sampler_destroy(struct pai_sampler *sampler)
{
	if (sampler->type->observe)
		static_branch_slow_dec_deferred(&pai_observed);
	if (sampler->type->destroy)
		sampler->type->destroy(sampler);
	pai_quota_uncharge(&sampler->quota);
	kfree(sampler);
}

static void set_due(struct pai_sampler *sampler)
{
	sampler->due = jiffies + msecs_to_jiffies(sampler->timer_ms);
}

/**
 * pai_sampler_start() - make a sampler active on this CPU
 * @sampler: one that is not active
 * @event: the event that starts
 * @view: what it reads
 *
 * Context: Interrupts off.
 */
void pai_sampler_start(struct pai_sampler *sampler, struct perf_event *event, u32 view)
{
	lockdep_assert_irqs_disabled();
	sampler->event = event;
	sampler->view = view;
	pai_sampler_mark(sampler);
	if (sampler->type->observe)
		pai_forget_repeats();
	if (sampler->type->start)
		sampler->type->start(sampler);
	hlist_add_head(&sampler->node, this_cpu_ptr(&pai_samplers));
	if (sampler->timer_ms) {
		set_due(sampler);
		timer_reduce(this_cpu_ptr(&timer), sampler->due);
	}
}

/**
 * pai_sampler_stop() - flush a sampler, and take it off this CPU
 * @sampler: one that is active here
 *
 * Context: Interrupts off.
 */
void pai_sampler_stop(struct pai_sampler *sampler)
{
	lockdep_assert_irqs_disabled();
	(sampler->type->drain ?: sampler->type->flush)(sampler);
	hlist_del(&sampler->node);
	sampler->event = NULL;
}

/**
 * pai_observe() - show an addition to the samplers that look at each
 * @context: the map's
 * @counter: see struct pai_op
 * @ops: likewise
 * @bytes: likewise
 * @caller: likewise
 * @fregs: likewise
 *
 * Context: Interrupts off.
 */
void pai_observe(unsigned int context, unsigned int counter, unsigned int ops, u64 bytes,
		 unsigned long caller, struct ftrace_regs *fregs)
{
	bool followed = context >= PAI_NR_CONTEXTS;
	const struct pai_op op = {
		context - (followed ? PAI_FOLLOWED(0) : 0), counter, ops, bytes, caller, fregs
	};
	/* Only the log has the size of a public key. */
	bool once = context != PAI_CRYPTO_CTX_USER && !__this_cpu_read(pai_key_words);
	struct pai_sampler *sampler;

	if (once && pai_is_repeat(context, counter, ops, caller))
		return;
	hlist_for_each_entry(sampler, this_cpu_ptr(&pai_samplers), node) {
		if (!sampler->type->observe || !(sampler->view & BIT(op.context)) ||
		    (followed && sampler->view & PAI_F_DIRECT))
			continue;
		sampler->type->observe(sampler, &op);
		once &= sampler->distinct;
	}
	if (once)
		__this_cpu_write(pai_repeat_of(counter, caller),
				 pai_repeat_key(context, counter, ops, caller));
}

/* A dead CPU's timer may fire on another, so this minds only the CPU that it runs on. */
static void timer_fired(struct timer_list *unused)
{
	unsigned long flags, next = 0;
	struct pai_sampler *sampler;
	bool any = false;

	local_irq_save(flags);
	hlist_for_each_entry(sampler, this_cpu_ptr(&pai_samplers), node) {
		if (!sampler->timer_ms)
			continue;
		if (time_after_eq(jiffies, sampler->due)) {
			(sampler->type->drain ?: sampler->type->flush)(sampler);
			set_due(sampler);
		}
		if (!any || time_before(sampler->due, next))
			next = sampler->due;
		any = true;
	}
	/* However long that took, the softirq ends before the next time. */
	if (any)
		timer_reduce(this_cpu_ptr(&timer), time_after(next, jiffies) ? next : jiffies + 1);
	local_irq_restore(flags);
}

static int cancel_timer(unsigned int cpu)
{
	timer_delete_sync(per_cpu_ptr(&timer, cpu));
	return 0;
}

int __init pai_samplers_init(void)
{
	unsigned int cpu;
	int state;

	pai_scratch = alloc_percpu(struct pai_scratch);
	if (!pai_scratch)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		timer_setup(per_cpu_ptr(&timer, cpu), timer_fired, TIMER_DEFERRABLE | TIMER_PINNED);
	state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "perf/pai_crypto:dead", NULL,
					  cancel_timer);
	if (state < 0) {
		free_percpu(pai_scratch);
		return state;
	}
	hotplug_state = state;
	return 0;
}

void pai_samplers_exit(void)
{
	unsigned int cpu;

	cpuhp_remove_state_nocalls(hotplug_state);
	/* No sampler is left, so no timer starts again. */
	for_each_possible_cpu(cpu)
		cancel_timer(cpu);
	static_key_deferred_flush(&pai_observed);
	free_percpu(pai_scratch);
}
