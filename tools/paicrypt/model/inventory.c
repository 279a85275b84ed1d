// SPDX-License-Identifier: GPL-2.0
/* An inventory's sums, and the operations that its details leave over. */
#include <sys/param.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/devices.h"
#include "model/handshake.h"
#include "model/inventory.h"
#include "sys/owners.h"

#define MAX_ROWS	100000
#define USER		"host command cgroup "
#define PROGRAM		USER "executable library "

struct inventory inventory_new(void)
{
	return (struct inventory){
		group_new(levels_of("algorithm kernel_name / " USER "context / "
				    "form address subsystem " USE_KEYS)),
		group_new(levels_of("form " HANDSHAKE_KEYS " / form " PROGRAM "port")),
		group_new(levels_of("form " KDF_KEYS " / form " PROGRAM "caller")),
		group_new(levels_of(USER "/ type kernel_name error")),
		group_new(levels_of("host " DEVICE_KEYS)),
		MAX_ROWS,
	};
}

static bool has_room(const struct inventory *inventory, const struct group *group,
		     const struct usage *usage)
{
	const struct level *level = group->level->below;
	const struct group *user;

	if (usage->form == USAGE_DETAIL)
		level = level->below;
	if (level->nr_groups < inventory->max_rows)
		return true;
	user = group_find(group_find(group, usage), usage);
	return usage->form == USAGE_DETAIL ? group_find(user, usage) : user;
}

void inventory_add(struct inventory *inventory, const struct usage *usage)
{
	struct group *group = usage->form == USAGE_HANDSHAKE ? inventory->protocols :
			      usage->form == USAGE_DERIVATION ? inventory->kdfs :
			      inventory->algorithms;
	struct usage row = *usage;

	if (row.form == USAGE_DETAIL) {
		row.detailed = row.ops;
		row.ops = 0;
		row.bytes = 0;
		row.address = 0;
	}
	if (!has_room(inventory, group, &row)) {
		inventory->overflow += usage->ops;
		row.command = OWNER_OTHER;
		row.cgroup = OWNER_OTHER;
		row.host = row.host ? OWNER_OTHER : NULL;
		row.executable = NULL;
		row.library = NULL;
		row.caller = NULL;
		row.object = NULL;
		row.port = 0;
		row.device = NULL;
	}
	group = group_add(group, &row);
	if (row.peer)
		peers_add(&group->sum, row.peer);
}

void inventory_add_request(struct inventory *inventory, const struct usage *usage)
{
	if (has_room(inventory, inventory->requests, usage))
		group_add(inventory->requests, usage);
	else
		inventory->overflow += usage->ops;
}

void inventory_add_device(struct inventory *inventory, const struct usage *usage)
{
	devices_add(inventory->devices, usage, inventory->max_rows);
}

struct usage bare_detail(const struct usage *count, __u64 ops)
{
	return (struct usage){
		.form = USAGE_DETAIL, .counter = count->counter, .name = count->name,
		.purpose = counter_kind(count->counter) == PAI_KIND_MAC ? PURPOSE_MAC : NULL,
		.key_bits = count->key_bits, .context = count->context, .host = count->host,
		.command = count->command, .cgroup = count->cgroup, .time = count->time,
		.device = count->device,
		.first_seen = count->first_seen, .last_seen = count->last_seen, .ops = ops,
	};
}

/* The operations of one half of a sum that were counted, and have no detail. */
static __u64 left_over(const struct usage *sum, bool user)
{
	__u64 counted = user ? sum->user_ops - MIN(sum->estimated_ops, sum->user_ops) :
			       sum->ops - sum->user_ops;
	__u64 detailed = user ? sum->user_detailed : sum->detailed - sum->user_detailed;

	return counted - MIN(counted, detailed);
}

static struct group *regroup(const struct group *algorithm, struct level *level)
{
	struct group *group = group_new(level);

	for_each_part(user, algorithm) {
		struct usage counted = user->sum;

		counted.ops -= counted.estimated_ops;
		counted.estimated = false;
		group_add(group, &counted);
	}
	return group;
}

/*
 * A process may have another name or cgroup in its count than in its detail. So no
 * user is given more than its cgroup, its command and the whole algorithm leave over.
 */
static void settle(struct inventory *inventory, struct group *algorithm, take_fn take)
{
	static struct level *by_cgroup, *by_command;
	struct group *cgroups, *commands;

	by_cgroup = by_cgroup ?: levels_of("algorithm cgroup");
	by_command = by_command ?: levels_of("algorithm command");
	cgroups = regroup(algorithm, by_cgroup);
	commands = regroup(algorithm, by_command);
	/* An overflow may add a user meanwhile. */
	for (size_t i = 0; i < algorithm->nr_parts; i++) {
		const struct usage *user = &algorithm->parts[i]->sum;
		const struct group *bounds[] = {
			algorithm, group_find(cgroups, user), group_find(commands, user)
		};
		bool half = user->context == PAI_CRYPTO_CTX_USER;
		struct usage rest = bare_detail(user, left_over(user, half));

		for (size_t j = 0; j < ARRAY_SIZE(bounds); j++)
			if (bounds[j])
				rest.ops = MIN(rest.ops, left_over(&bounds[j]->sum, half));
		if (rest.ops && take)
			take(&rest);
		if (rest.ops)
			inventory_add(inventory, &rest);
	}
	group_free(cgroups);
	group_free(commands);
}

void inventory_settle(struct inventory *inventory, take_fn take)
{
	for_each_part(algorithm, inventory->algorithms)
		if (left_over(&algorithm->sum, true) || left_over(&algorithm->sum, false))
			settle(inventory, algorithm, take);
}

static void walk(const struct group *group, take_fn take)
{
	struct usage usage = group->sum;

	for_each_part(part, group)
		walk(part, take);
	if (usage.form == USAGE_DETAIL)
		usage.ops = usage.detailed;
	if (!group->level && usage.form != USAGE_COUNT && usage.ops)
		take(&usage);
}

void inventory_walk(const struct inventory *inventory, take_fn take)
{
	for_each_part(algorithm, inventory->algorithms) {
		for_each_part(user, algorithm) {
			struct usage begun = bare_detail(&user->sum, 0);

			if (!algorithm->sum.ops && user->sum.bytes)
				take(&begun);
		}
	}
	walk(inventory->algorithms, take);
	walk(inventory->protocols, take);
	walk(inventory->kdfs, take);
}

size_t inventory_rows(const struct inventory *inventory)
{
	const struct level *users = inventory->algorithms->level->below;

	return users->nr_groups + users->below->nr_groups +
	       inventory->protocols->level->below->nr_groups +
	       inventory->kdfs->level->below->nr_groups +
	       inventory->requests->level->below->nr_groups;
}
