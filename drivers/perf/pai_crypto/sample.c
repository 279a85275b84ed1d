// SPDX-License-Identifier: GPL-2.0
/*
 * Handing a sample to perf. perf_event_overflow() is not exported, so we call
 * the event's overflow handler, and the core's throttling, BPF filters and
 * signals do not apply.
 *
 * The core describes the current task. That is wrong for an interrupt's work,
 * whose samples therefore come with all that names a task already filled in.
 */

#include <linux/pid_namespace.h>
#include <linux/stacktrace.h>

#include "feed.h"
#include "sample.h"

struct pai_scratch __percpu *pai_scratch __ro_after_init;

/**
 * pai_current_id() - the current task's number, as an event's owner knows it
 * @owner: the event
 * @type: PIDTYPE_PID or PIDTYPE_TGID
 *
 * Context: Any.
 * Return: the number, also once the task has been reaped; 0 in a foreign namespace.
 */
u32 pai_current_id(const struct perf_event *owner, enum pid_type type)
{
	if (!owner->ns->level)
		return type == PIDTYPE_PID ? current->pid : current->tgid;
	return __task_pid_nr_ns(current, type, owner->ns);
}

/* The call chain from @op's caller to the interrupt's entry, below which is the bystander. */
static struct perf_callchain_entry *chain_in_irq(const struct perf_event *event,
						 const struct pai_op *op)
{
	struct pai_scratch *space = this_cpu_ptr(pai_scratch);
	struct perf_callchain_entry *chain = (void *)space->chain;
	unsigned int nr = 0, i = 0;

	chain->nr = 0;
	if (!op || event->attr.exclude_callchain_kernel)
		return chain;
	if (op->fregs)
		nr = stack_trace_save(space->trace, ARRAY_SIZE(space->trace), 0);
	nr = filter_irq_stacks(space->trace, nr);
	while (i < nr && space->trace[i] != op->caller)
		i++;
	chain->ip[chain->nr++] = PERF_CONTEXT_KERNEL;
	chain->ip[chain->nr++] = op->caller;
	while (++i < nr && chain->nr <= event->attr.sample_max_stack)
		chain->ip[chain->nr++] = space->trace[i];
	return chain;
}

/* perf follows only frame pointers, and a probe may be where its function has set none. */
static void add_user_chain(struct perf_sample_data *data, const struct perf_event *event)
{
	const struct pai_chain *user = __this_cpu_read(pai_user_chain);
	struct perf_callchain_entry *chain = (void *)this_cpu_ptr(pai_scratch)->chain;

	if (!user || event->attr.exclude_callchain_user)
		return;
	chain->ip[0] = PERF_CONTEXT_USER;
	chain->nr = 1 + user->fill(user->context, chain->ip + 1,
				   clamp_t(u32, event->attr.sample_max_stack, 1,
					   PERF_MAX_STACK_DEPTH));
	pai_save_callchain(data, chain);
}

static void set_ids(struct perf_sample_data *data, u32 pid, u32 tid)
{
	data->tid_entry.pid = pid;
	data->tid_entry.tid = tid;
	data->sample_flags |= PERF_SAMPLE_TID;
}

static void hide_bystander(struct perf_sample_data *data, const struct perf_event *event,
			   const struct pai_sample *sample)
{
	set_ids(data, sample->pid ?: -1, sample->pid ?: -1);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		pai_save_callchain(data, chain_in_irq(event, sample->op));
	data->cgroup = sample->cgroup;
	data->sample_flags |= PERF_SAMPLE_CGROUP;
}

/* An event that excludes the kernel must not learn a kernel address. */
static __always_inline struct pt_regs *registers(struct pt_regs *regs,
						 const struct perf_event *event,
						 const struct pai_op *op)
{
	if (event->attr.exclude_kernel || (op && op->context == PAI_CRYPTO_CTX_USER))
		return task_pt_regs(current);
	memset(regs, 0, sizeof(*regs));
	perf_arch_fetch_caller_regs(regs, op ? op->caller : _THIS_IP_);
	if (op && op->fregs)
		pai_unwind_to_caller(regs, op->fregs);
	return regs;
}

static bool output(struct pai_sampler *sampler, const struct pai_sample *sample)
{
	struct perf_raw_record raw = { .frag = { .data = sample->raw, .size = sample->raw_size } };
	struct perf_event *event = sampler->event, *owner = sampler->owner;
	perf_overflow_handler_t handler = READ_ONCE(event->overflow_handler);
	s64 lost = atomic64_read(&owner->lost_samples);
	struct perf_sample_data data;
	struct pt_regs regs;

	perf_sample_data_init(&data, 0, sample->period);
	if (sample->raw && event->attr.sample_type & PERF_SAMPLE_RAW)
		pai_save_raw(&data, event, &raw);
	if (sample->irq)
		hide_bystander(&data, event, sample);
	else if (!pid_alive(current))	/* the core would say -1, which means an interrupt */
		set_ids(&data, pai_current_id(owner, PIDTYPE_TGID),
			pai_current_id(owner, PIDTYPE_PID));
	if (sample->op && sample->op->context == PAI_CRYPTO_CTX_USER &&
	    event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		add_user_chain(&data, event);
	/* The core reads the rest of the group, and takes this event's count as it is. */
	if (event->attr.sample_type & PERF_SAMPLE_READ)
		event->pmu->read(event);
	handler(event, &data, registers(&regs, event, sample->op));
	sampler->overflowed = atomic64_read(&owner->lost_samples) != lost;
	return !sampler->overflowed;
}

/*
 * After an overflow the core puts a LOST record before the next sample, and in
 * doing so writes the current task over that sample's preset IDs. Let a sample
 * that stands for nothing take that place.
 */
static bool clear_the_way(struct pai_sampler *sampler, const struct pai_sample *sample)
{
	const struct pai_sample nothing = {};

	if (!sample->irq || !sampler->overflowed ||
	    !(sampler->owner->attr.sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)))
		return true;
	return output(sampler, &nothing);
}

/**
 * pai_emit() - hand perf a sample, or add its period to CRYPTO_MISSED
 * @sampler: one that is active on this CPU
 * @sample: the sample
 *
 * Context: Interrupts off; the run queue may be locked.
 * Return: false if perf had no room.
 */
bool pai_emit(struct pai_sampler *sampler, const struct pai_sample *sample)
{
	lockdep_assert_irqs_disabled();
	if (clear_the_way(sampler, sample) && output(sampler, sample))
		return true;
	pai_lose_samples(sampler->view, sample->period);
	return false;
}
