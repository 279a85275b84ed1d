// SPDX-License-Identifier: GPL-2.0
/*
 * CRYPTO_CAUSES: a ledger of one CPU's spans. Those that differ only in their amounts
 * share a row, and a row becomes a sample when its place is needed or the timer fires.
 * The sample names the owner, so that perf report sorts it by process or cgroup.
 */

#include <linux/cgroup.h>
#include <linux/hash.h>

#include "../clock.h"
#include "../sample.h"
#include "ledger.h"

#define ROWS_ORDER	5
#define KEY_OFFSET	offsetof(struct pai_crypto_cause, caller)

/* A row is free while its counter is 0. Until it is handed over, its ns are ticks. */
struct ledger {
	struct pai_sampler sampler;
	struct pai_crypto_cause rows[BIT(ROWS_ORDER)];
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

static void describe(struct pai_crypto_cause *row, const struct pai_span *span, bool irq)
{
	const struct pai_owner *owner = &span->cause.owner;

	*row = (struct pai_crypto_cause){
		.ops = span->ops,
		.bytes = span->bytes,
		.ns = span->ticks,
		.caller = span->caller,
		.cgroup = owner->cgroup,
		.pid = owner->pid,
		.counter = span->counter,
		.subsystem = span->subsystem,
		.runner = irq ? PAI_CRYPTO_RUN_IN_IRQ :
			  current->flags & PF_KTHREAD ? PAI_CRYPTO_RUN_BY_WORKER :
							PAI_CRYPTO_RUN_BY_TASK,
		.device = span->cause.device,
	};
	memcpy(row->followers, owner->followers, sizeof(row->followers));
	memcpy(row->comm, owner->cgroup || irq ? owner->comm : current->comm, sizeof(row->comm));
	memcpy(row->driver, span->driver, sizeof(row->driver));
	if (irq)
		return;
	rcu_read_lock();
	row->runner_cgroup = cgroup_id(task_dfl_cgroup(current));
	rcu_read_unlock();
}

/* The kernel's memcmp() takes twice as many instructions. */
static bool is_same(const struct pai_crypto_cause *a, const struct pai_crypto_cause *b)
{
	const u64 *left = (const void *)a, *right = (const void *)b;
	u64 differences = 0;

#pragma GCC unroll 32
	for (int i = KEY_OFFSET / sizeof(u64); i < sizeof(*a) / sizeof(u64); i++)
		differences |= left[i] ^ right[i];
	return !differences;
}

static void enter(struct ledger *ledger, const struct pai_crypto_cause *new)
{
	u64 key = new->cgroup ^ new->device.id << 12 ^ (u64)new->pid << 24 ^ (u64)new->counter << 48;
	struct pai_crypto_cause *row = &ledger->rows[hash_64(key + new->runner, ROWS_ORDER)];

	if (is_same(row, new)) {
		row->ops += new->ops;
		row->bytes += new->bytes;
		row->ns += new->ns;
	} else {
		hand_over(ledger, row);
		*row = *new;
	}
}

void pai_ledgers_add(const struct pai_span *span, bool irq)
{
	struct pai_sampler *sampler;
	struct pai_crypto_cause row;
	bool described = false;

	hlist_for_each_entry(sampler, this_cpu_ptr(&pai_samplers), node) {
		if (sampler->type != &pai_ledger_type)
			continue;
		if (!described)
			describe(&row, span, irq);
		described = true;
		enter(to_ledger(sampler), &row);
	}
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
		hand_over(ledger, &ledger->rows[i]);
}

const struct pai_sampler_type pai_ledger_type = {
	.size = sizeof(struct ledger),
	.start = ledger_start,
	.drain = ledger_drain,
};
