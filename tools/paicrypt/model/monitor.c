// SPDX-License-Identifier: GPL-2.0
/*
 * A detail or a handshake is judged as it comes, and so is a count of the kernel's. A count
 * of the user half waits for at least a period, and is judged only if it has no detail by then.
 * Details take another way than counts and can fall behind, so a period lasts until they are in.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/util.h"
#include "model/monitor.h"
#include "sys/owners.h"

#define PERIOD_NS	(5 * NSEC_PER_SEC)
/* Counts do not pile up for ever behind a feed that has stalled. */
#define MAX_PERIOD_NS	(600 * NSEC_PER_SEC)
/* A count comes no later than this after its detail. */
#define COUNT_LAG_NS	(3 * PERIOD_NS)
#define FINDING_NS	(24 * 3600 * NSEC_PER_SEC)
#define MAX_HANDSHAKES	1000

/* Neither a take_fn nor group_drop() has an argument for these. */
static struct monitor *current;
static __u64 idle_before;

struct monitor monitor_new(const struct policy *policy, size_t max_findings)
{
	struct level *users = levels_of("algorithm command cgroup");

	return (struct monitor){
		policy, group_new(levels_of(HANDSHAKE_LABELS)),
		group_new(levels_of(FINDING_LABELS)), max_findings,
		.waiting = { group_new(users), group_new(users) }, .settled = inventory_new(),
	};
}

/* Two names can have one label, and two equal series would spoil a file of metrics. */
static void take_found(const struct usage *usage)
{
	char *label = text_safe(usage->service);
	struct usage row = *usage;

	row.service = label;
	row.last_seen = usage->last_seen ?: usage->time ?: now_ns();
	row.first_seen = row.last_seen;
	if (current->findings->nr_parts >= current->max_findings &&
	    !group_find(current->findings, &row))
		row.service = OWNER_OTHER;
	if (!row.exception)
		group_add(current->findings, &row);
	free(label);
}

static void take_unjudged(const struct usage *usage)
{
	current->unjudged += usage->ops;
}

static void judge(const struct usage *usage)
{
	policy_judge(current->policy, usage, time(NULL), take_found, take_unjudged);
}

static void add_handshake(struct group *handshakes, struct usage row)
{
	row.time = row.time ?: now_ns();
	if (handshakes->nr_parts >= MAX_HANDSHAKES && !group_find(handshakes, &row)) {
		row.version = OWNER_OTHER;
		row.group = OWNER_OTHER;
	}
	group_add(handshakes, &row);
}

void monitor_add(struct monitor *monitor, const struct usage *usage)
{
	struct usage bare = bare_detail(usage, usage->ops);

	current = monitor;
	if (!usage->ops || (usage->form == USAGE_COUNT && usage->estimated))
		return;
	if (usage->form != USAGE_COUNT)
		judge(usage);
	else if (usage->context != PAI_CRYPTO_CTX_USER)
		judge(&bare);
	else
		group_add(monitor->waiting[0], usage);

	if (usage->form == USAGE_HANDSHAKE)
		add_handshake(monitor->handshakes, *usage);
	else if (usage->form == USAGE_DETAIL)
		inventory_add(&monitor->settled, &bare);
}

static bool is_idle(struct group *part)
{
	return part->sum.last_seen < idle_before;
}

static void end_period(struct monitor *monitor)
{
	struct group *due = monitor->waiting[1];

	current = monitor;
	for_each_part(count, due)
		inventory_add(&monitor->settled, &count->sum);
	inventory_settle(&monitor->settled, judge);
	monitor->waiting[1] = monitor->waiting[0];
	monitor->waiting[0] = group_new(due->level);
	group_free(due);
}

void monitor_tick(struct monitor *monitor, __u64 now, __u64 heard)
{
	__u64 began = monitor->period_began;

	if (began && heard < began + PERIOD_NS && now < began + MAX_PERIOD_NS)
		return;
	monitor->period_began = now;
	end_period(monitor);
	/* The counts since @began still wait, and need their details. */
	idle_before = began - MIN(began, COUNT_LAG_NS);
	for_each_part(algorithm, monitor->settled.algorithms)
		group_drop(algorithm, is_idle);
	idle_before = now - MIN(now, FINDING_NS);
	group_drop(monitor->findings, is_idle);
}

void monitor_finish(struct monitor *monitor)
{
	for (size_t i = 0; i < ARRAY_SIZE(monitor->waiting); i++)
		end_period(monitor);
}
