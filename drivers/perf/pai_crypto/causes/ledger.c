// SPDX-License-Identifier: GPL-2.0
/*
 * CRYPTO_CAUSES: a ledger of one CPU's spans. Those that differ only in their amounts
 * share a row, and a row becomes a sample when its place is needed or the timer fires.
 * The sample names the owner, so that perf report sorts it by process or cgroup.
 */

#include <linux/hash.h>

#include "../clock.h"
#include "../sample.h"
#include "ledger.h"

#define SETS_ORDER	4
#define WAYS		4

/* A row is free while its counter is 0. Until it is handed over, its ns are ticks. */
struct row {
	const struct crypto_alg *alg;
	struct pai_crypto_cause cause;
};

struct ledger {
	struct pai_sampler sampler;
	unsigned int turn;
	struct row rows[BIT(SETS_ORDER) * WAYS];
};

/* Who runs a span, and the name that its row gets. */
struct runner {
	u64 cgroup;
	const char *comm;
	u8 kind;
};

static struct ledger *to_ledger(struct pai_sampler *sampler)
{
	return container_of(sampler, struct ledger, sampler);
}

static void hand_over(struct ledger *ledger, struct pai_crypto_cause *row)
{
	const struct pai_op op = { .context = PAI_CRYPTO_CTX_TASK, .caller = row->caller };

	if (!row->counter)
		return;
	row->ns = pai_ticks_to_ns(row->ns, pai_clock_hz);
	if (ledger->sampler.owner->ns->level)
		row->pid = 0;
	pai_emit(&ledger->sampler, &(struct pai_sample){
		.period = ledger->sampler.view & PAI_CRYPTO_F_BYTES ? row->bytes : row->ops,
		.irq = true, .raw = row, .raw_size = sizeof(*row), .op = &op,
		.pid = row->pid, .cgroup = row->cgroup,
	});
	row->counter = 0;
}

/* Workers' names have numbers, which would only multiply the rows. */
static struct runner runner_of(const struct pai_span *span, bool irq)
{
	static const char worker[TASK_COMM_LEN] = "kworker";
	struct runner runner = { .comm = span->cause.owner.comm, .kind = PAI_CRYPTO_RUN_IN_IRQ };

	if (irq)
		return runner;
	runner.kind = current->flags & PF_KTHREAD ? PAI_CRYPTO_RUN_BY_WORKER :
						    PAI_CRYPTO_RUN_BY_TASK;
	runner.cgroup = cgroup_id(pai_current_cgroup());
	if (!span->cause.owner.cgroup)
		runner.comm = current->flags & PF_WQ_WORKER ? worker : current->comm;
	return runner;
}

/* The device's and the driver's names follow from the rest. */
static bool is_for(const struct row *row, const struct pai_span *span, const struct runner *runner)
{
	const struct pai_owner *owner = &span->cause.owner;
	const struct pai_crypto_cause *cause = &row->cause;

	return cause->counter == span->counter && cause->cgroup == owner->cgroup &&
	       cause->pid == owner->pid && cause->caller == span->caller && row->alg == span->alg &&
	       cause->device.id == span->cause.device.id &&
	       cause->device.netns == span->cause.device.netns &&
	       cause->runner == runner->kind && cause->runner_cgroup == runner->cgroup &&
	       pai_same_words(cause->followers, owner->followers, sizeof(cause->followers)) &&
	       pai_same_words(cause->comm, runner->comm, sizeof(cause->comm));
}

static noinline struct row *new_row(struct ledger *ledger, struct row *set,
				    const struct pai_span *span, const struct runner *runner)
{
	const struct pai_owner *owner = &span->cause.owner;
	struct row *row = set;

	while (row < set + WAYS && row->cause.counter)
		row++;
	if (row == set + WAYS)
		row = set + ledger->turn++ % WAYS;
	hand_over(ledger, &row->cause);
	*row = (struct row){ span->alg, {
		.caller = span->caller,
		.cgroup = owner->cgroup,
		.runner_cgroup = runner->cgroup,
		.pid = owner->pid,
		.counter = span->counter,
		.subsystem = span->subsystem,
		.runner = runner->kind,
		.device = span->cause.device,
	} };
	memcpy(row->cause.followers, owner->followers, sizeof(owner->followers));
	memcpy(row->cause.comm, runner->comm, sizeof(row->cause.comm));
	if (span->alg)
		strscpy(row->cause.driver, span->driver, sizeof(row->cause.driver));
	return row;
}

static void enter(struct ledger *ledger, const struct pai_span *span, bool irq)
{
	const struct pai_cause *cause = &span->cause;
	u32 key = cause->owner.cgroup + cause->owner.pid + (cause->device.id << 8) +
		  cause->device.netns + (span->counter << 16);
	struct row *set = &ledger->rows[hash_32(key, SETS_ORDER) * WAYS], *row = set;
	const struct runner runner = runner_of(span, irq);

	while (row < set + WAYS && !is_for(row, span, &runner))
		row++;
	if (row == set + WAYS)
		row = new_row(ledger, set, span, &runner);
	row->cause.ops += span->ops;
	row->cause.bytes += span->bytes;
	row->cause.ns += span->ticks;
}

void pai_ledgers_add(const struct pai_span *span, bool irq)
{
	struct pai_sampler *sampler;

	hlist_for_each_entry(sampler, this_cpu_ptr(&pai_samplers), node)
		if (sampler->type == &pai_ledger_type)
			enter(to_ledger(sampler), span, irq);
}

/* What came before is not ours. */
static void ledger_start(struct pai_sampler *sampler)
{
	pai_spans_deliver();
}

static void ledger_drain(struct pai_sampler *sampler)
{
	struct ledger *ledger = to_ledger(sampler);

	pai_spans_deliver();
	for (int i = 0; i < ARRAY_SIZE(ledger->rows); i++)
		hand_over(ledger, &ledger->rows[i].cause);
}

const struct pai_sampler_type pai_ledger_type = {
	.size = sizeof(struct ledger),
	.start = ledger_start,
	.drain = ledger_drain,
};
