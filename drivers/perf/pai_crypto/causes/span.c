// SPDX-License-Identifier: GPL-2.0
/*
 * Spans. A subsystem takes up a bio or a packet, makes its requests, and passes it on.
 * A point at the first moment names the cause, and the requests that come from that
 * subsystem's own code, in the same task or softirq, are then added to the span.
 *
 * Nothing hooks a return. The clock runs from a span's first request until a point or
 * the end of the work item says that it is passed on, less softirqs and other tasks.
 */

#include <linux/crypto.h>
#include <linux/hash.h>
#include <linux/slab.h>

#include "../clock.h"
#include "../sites.h"
#include "../tracepoint.h"
#include "followers.h"
#include "ledger.h"
#include "memos.h"
#include "span.h"

#define PARKING_ORDER	7
#define PARKING_WAYS	8

DEFINE_PER_CPU(struct pai_span, pai_spans[PAI_NR_SPANS]);
bool pai_following __read_mostly;

/* A task's span follows it. A place belongs to the task that it names. */
static struct parking {
	struct task_struct *task[PARKING_WAYS];
	struct pai_span span[PARKING_WAYS];
	u8 level[PARKING_WAYS];
} *parking;
atomic_t pai_nr_spans_parked __cacheline_aligned_in_smp;

static void stop_clock(struct pai_span *span)
{
	if (span->since)
		span->ticks += pai_clock_read() - span->since;
	span->since = 0;
}

static void pause_clock(struct pai_span *span)
{
	span->paused |= !!span->since;
	stop_clock(span);
}

static void resume_clock(struct pai_span *span)
{
	if (span->paused)
		span->since = pai_clock_read();
	span->paused = false;
}

static void deliver(struct pai_span *span)
{
	bool irq = span != this_cpu_ptr(&pai_spans[0]);

	if (!(span->ops | span->bytes | span->ticks))
		return;
	pai_followers_add(span, irq);
	pai_ledgers_add(span, irq);
	span->left -= min(span->left, span->bytes);
	span->ops = 0;
	span->bytes = 0;
	span->ticks = 0;
}

/* A clock that nothing has stopped may have run on into other work, so its time is dropped. */
static void close(struct pai_span *span)
{
	deliver(span);
	span->site = 0;
	span->since = 0;
	span->paused = false;
	span->subsystem = 0;
}

/* Returns a span whose cause the caller has to fill in; or NULL. */
struct pai_span *pai_span_begin(enum pai_crypto_subsystem subsystem)
{
	struct pai_span *span = pai_this_span();

	if (!span)
		return NULL;
	if (span->subsystem)
		close(span);
	span->subsystem = subsystem;
	span->left = 0;
	return span;
}

/* What follows is another owner's, on the same device. */
void pai_span_change(struct pai_span *span, const struct pai_owner *owner)
{
	if (span->site && pai_same_words(&span->cause.owner, owner, sizeof(*owner)))
		return;
	stop_clock(span);
	deliver(span);
	span->site = 0;
	span->cause.owner = *owner;
}

void pai_span_end(enum pai_crypto_subsystem subsystem)
{
	struct pai_span *span = pai_span_of(subsystem);

	if (!span)
		return;
	stop_clock(span);
	deliver(span);
	span->site = 0;
	if (!span->left)
		close(span);
}

/* Kernel TLS works in its caller's system call, which may sleep for long before a record. */
static struct pai_span *begin_tls(void)
{
	struct pai_owner owner;
	struct pai_span *span;

	if (!pai_owner_of_current(&owner))
		return NULL;
	span = pai_span_begin(PAI_CRYPTO_FOR_TLS);
	if (!pai_memo_read(PAI_HINTS, (unsigned long)current, current->pid, &span->cause))
		span->cause.device = (struct pai_crypto_device){};
	span->cause.owner = owner;
	return span;
}

/**
 * pai_span_add() - add an outer call to the current span, if it belongs there
 * @site: where it returns to
 * @alg: its algorithm, or NULL
 * @counter: what it counts under
 * @ops: 0 or 1
 * @bytes: its bytes
 *
 * Context: Interrupts off, having seen pai_following set since then.
 * Return: true if it was added.
 */
bool pai_span_add(unsigned long site, const struct crypto_alg *alg, unsigned int counter,
		  unsigned int ops, u64 bytes)
{
	enum pai_crypto_subsystem subsystem = pai_site_subsystem(site);
	struct pai_span *span = subsystem ? pai_span_of(subsystem) : NULL;

	if (!span && subsystem == PAI_CRYPTO_FOR_TLS)
		span = begin_tls();
	if (!span)
		return false;
	if (span->site && (span->alg != alg || span->counter != counter)) {
		stop_clock(span);
		deliver(span);
		span->site = 0;
	}
	if (!span->site) {
		if (alg)
			memcpy(span->driver, alg->cra_driver_name, sizeof(span->driver) - 1);
		span->alg = alg;
		span->counter = counter;
		span->caller = site;
		span->since = pai_clock_read();
	}
	span->site = site;
	span->ops += ops;
	span->bytes += bytes;
	return true;
}

/* Delivers what this CPU's spans have counted so far. Their clocks run on. */
void pai_spans_deliver(void)
{
	for (int level = 0; level < PAI_NR_SPANS; level++)
		deliver(this_cpu_ptr(&pai_spans[level]));
}

/* These make one request, which an offload driver may finish in another task. */
static bool is_brief(const struct pai_span *span)
{
	return span->subsystem == PAI_CRYPTO_FOR_IPSEC || span->subsystem == PAI_CRYPTO_FOR_TLS;
}

/* With no place free, the rest of its requests have no known cause. */
static void park(struct task_struct *task, unsigned int level, struct pai_span *span)
{
	struct parking *row = &parking[hash_ptr(task, PARKING_ORDER)];

	pause_clock(span);
	deliver(span);
	for (int way = 0; way < PARKING_WAYS; way++) {
		if (!READ_ONCE(row->task[way]) && !cmpxchg(&row->task[way], NULL, task)) {
			row->span[way] = *span;
			row->level[way] = level;
			atomic_inc(&pai_nr_spans_parked);
			return;
		}
	}
}

static void unpark(struct task_struct *task)
{
	struct parking *row = &parking[hash_ptr(task, PARKING_ORDER)];

	for (int way = 0; way < PARKING_WAYS; way++) {
		struct pai_span *span;

		if (READ_ONCE(row->task[way]) != task)
			continue;
		span = this_cpu_ptr(&pai_spans[row->level[way]]);
		*span = row->span[way];
		/* Under a softirq, the task's own clock stands until that ends. */
		if (row->level[way] == pai_level_of(task))
			resume_clock(span);
		/* The next task to take the place may write it at once. */
		smp_store_release(&row->task[way], NULL);
		atomic_dec(&pai_nr_spans_parked);
	}
}

/* From a context switch, while causes are followed. */
void pai_spans_switch(struct task_struct *prev, struct task_struct *next)
{
	for (int level = 0; level < PAI_NR_TASK_LEVELS; level++) {
		struct pai_span *span = this_cpu_ptr(&pai_spans[level]);

		if (!span->subsystem)
			continue;
		/* A brief one that has yet to make its request has only been preempted. */
		if (!(is_brief(span) && span->site) && READ_ONCE(prev->__state) != TASK_DEAD)
			park(prev, level, span);
		close(span);
	}
	if (atomic_read(&pai_nr_spans_parked))
		unpark(next);
}

static noinline void with_span(unsigned int level, void (*action)(struct pai_span *span))
{
	unsigned long flags;

	local_irq_save(flags);
	action(this_cpu_ptr(&pai_spans[level]));
	local_irq_restore(flags);
}

static void finish(struct pai_span *span)
{
	if (!is_brief(span))
		stop_clock(span);
	close(span);
}

static void on_work_end(void *data, struct work_struct *work, work_func_t function)
{
	unsigned int level = !in_task();

	if (this_cpu_read(pai_spans[level].subsystem))
		with_span(level, finish);
}

static void on_softirq_entry(void *data, unsigned int number)
{
	if (this_cpu_read(pai_spans[0].since))
		with_span(0, pause_clock);
}

static void on_softirq_exit(void *data, unsigned int number)
{
	if (this_cpu_read(pai_spans[1].subsystem))
		with_span(1, close);
	if (this_cpu_read(pai_spans[0].paused))
		with_span(0, resume_clock);
}

static struct pai_tracepoint tracepoints[] = {
	{ "workqueue_execute_end", on_work_end },
	{ "softirq_exit", on_softirq_exit },
	{ "softirq_entry", on_softirq_entry },
	{}
};

/* Before any span can begin. */
int pai_spans_up(void)
{
	int err;

	parking = kvcalloc(BIT(PARKING_ORDER), sizeof(*parking), GFP_KERNEL);
	if (!parking)
		return -ENOMEM;
	atomic_set(&pai_nr_spans_parked, 0);
	err = pai_tracepoints_on(tracepoints);
	if (err)
		kvfree(parking);
	return err;
}

/*
 * Once no point is hooked and pai_following is clear. The counting hooks stay, and have
 * interrupts off where they use a span. Their fast path looks only at its site.
 */
void pai_spans_down(void)
{
	int cpu;

	pai_tracepoints_off(tracepoints);
	synchronize_rcu_expedited();
	kvfree(parking);
	for_each_possible_cpu(cpu)
		for (int level = 0; level < PAI_NR_SPANS; level++)
			WRITE_ONCE(per_cpu(pai_spans[level].site, cpu), 0);
	synchronize_rcu_expedited();
	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(&pai_spans[0], cpu), 0, sizeof(pai_spans));
}
