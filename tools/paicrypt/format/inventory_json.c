// SPDX-License-Identifier: GPL-2.0
/* An inventory's sums as JSON: algorithms, handshakes and derivations by user, and AF_ALG. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/inventory.h"
#include "model/counters.h"
#include "model/devices.h"
#include "model/handshake.h"
#include "model/standing.h"
#include "model/strength.h"
#include "sys/owners.h"
#include "sys/subsystems.h"

#define OWNER	"command cgroup unit container"
#define AMOUNTS	"operations bytes estimated first_seen last_seen"
#define REQUEST	"command cgroup type algorithm result error requests first_seen last_seen"
#define PARAMETERS "key_bits curve parameter_set purpose"

static int by_standing(const void *a, const void *b)
{
	unsigned int left = (*(struct group *const *)a)->sum.counter;
	unsigned int right = (*(struct group *const *)b)->sum.counter;

	return (int)verdict_of(left)->standing - (int)verdict_of(right)->standing ?:
	       strcmp(counter_name(left), counter_name(right)) ?:
	       usage_compare(&(*(struct group *const *)a)->sum, &(*(struct group *const *)b)->sum,
			     columns_of("kernel_name"));
}

static bool has_text(struct json_object *list, const char *text)
{
	struct json_object *element;

	json_for_each(element, list)
		if (!strcmp(json_object_get_string(element), text))
			return true;
	return false;
}

static bool has_bound(const struct group *program)
{
	if (program)
		for_each_part(request, program)
			if (!request->sum.error)
				return true;
	return false;
}

static struct json_object *add_row(struct json_object *list, const struct inventory *inventory,
				   const struct usage *sum, const char *columns)
{
	return json_add_usage(json_add_usage(json_add_object(list, NULL), sum,
					     inventory->merged ? "host" : ""), sum, columns);
}

void json_add_common(struct json_object *object, const struct group *group, const char *key,
		     bool (*counts)(const struct usage *part))
{
	const struct column *column = columns_of(key);
	const char *common = NULL;

	for_each_part(part, group) {
		const char *text = *text_in(&part->sum, column);

		if (!counts(&part->sum))
			continue;
		common = text && (!common || !strcmp(common, text)) ? text : NULL;
		if (!common)
			break;
	}
	json_add_text(object, key, common);
}

void json_add_peers(struct json_object *object, const struct usage *sum)
{
	struct json_object *list = json_add_array(object, "peers");
	char *peers = xstrdup(sum->peer ?: ""), *rest = peers, *peer;

	while ((peer = strsep(&rest, PEER_SEPARATOR)) && strcmp(peer, OWNER_OTHER))
		if (*peer)
			json_add_text(list, NULL, peer);
	json_add_bool(object, "more_peers", peer);
	free(peers);
}

static bool is_use(const struct usage *part)
{
	return part->form == USAGE_DETAIL && part->detailed;
}

static void add_uses(struct json_object *row, struct group *user, struct group *parameters)
{
	struct json_object *list;

	json_add_common(row, user, "executable", is_use);
	json_add_common(row, user, "library", is_use);
	list = json_add_array(row, "uses");
	group_sort(user, "detailed");
	for_each_part(part, user) {
		struct usage use = part->sum;

		if (!is_use(&use))
			continue;
		use.ops = use.detailed;
		json_add_usage(json_add_object(list, NULL), &use, USE_KEYS " operations");
		group_add(parameters, &use);
	}
}

static void add_user(struct json_object *row, const struct inventory *inventory,
		     const struct group *user, struct json_object *af_alg)
{
	struct json_object *subsystems = json_add_array(row, "subsystems");
	struct usage in_use = user->sum;

	for_each_part(caller, user) {
		const char *name = caller->sum.address ? subsystem_of(caller->sum.address) :
							 caller->sum.subsystem;

		if (name && !has_text(subsystems, name))
			json_add_text(subsystems, NULL, name);
	}
	json_add_usage(row, &user->sum, AMOUNTS);

	/* Its socket was bound before we watched, or by another program. */
	in_use.ops = 0;
	if (has_text(subsystems, SUBSYSTEM_AF_ALG) &&
	    !has_bound(group_find(inventory->requests, &in_use)))
		add_row(af_alg, inventory, &in_use, REQUEST);
}

/* A group that was never seen at work has only callers, or a chance of having been missed. */
static void add_algorithm(struct json_object *row, const struct inventory *inventory,
			  struct group *algorithm, struct json_object *af_alg)
{
	static struct level *by_parameters;
	struct json_object *list;
	struct group *parameters;

	by_parameters = by_parameters ?: levels_of("form " PARAMETERS);
	parameters = group_new(by_parameters);
	json_add_usage(row, &algorithm->sum, "algorithm standing standard " AMOUNTS);
	list = json_add_array(row, "users");
	group_sort(algorithm, "");
	for_each_part(user, algorithm) {
		struct json_object *user_row;

		if (!user->sum.first_seen)
			continue;
		user_row = add_row(list, inventory, &user->sum, OWNER " context");
		add_user(user_row, inventory, user, af_alg);
		add_uses(user_row, user, parameters);
	}
	list = json_add_array(row, "parameters");
	group_sort(parameters, "operations");
	for_each_part(part, parameters) {
		part->sum.counter = algorithm->sum.counter;
		part->sum.strength_bits = strength_of(&part->sum);
		json_add_usage(json_add_object(list, NULL), &part->sum,
			       PARAMETERS " strength_bits operations");
	}
	group_free(parameters);
}

static void add_protocols(struct json_object *report, const struct inventory *inventory)
{
	struct json_object *list = json_add_array(report, "protocols"), *row, *users;
	__u64 post_quantum = 0;

	group_sort(inventory->protocols, "operations");
	for_each_part(protocol, inventory->protocols) {
		row = json_add_usage(json_add_object(list, NULL), &protocol->sum,
				     HANDSHAKE_KEYS " post_quantum handshakes resumed");
		users = json_add_array(row, "users");
		group_sort(protocol, "");
		for_each_part(user, protocol)
			json_add_peers(add_row(users, inventory, &user->sum,
					       OWNER " executable library port handshakes resumed "
					       "first_seen last_seen"), &user->sum);
		post_quantum += is_post_quantum(protocol->sum.group) ? protocol->sum.ops : 0;
	}
	row = json_add_object(report, "handshakes");
	json_add_u64(row, "total", inventory->protocols->sum.ops);
	json_add_u64(row, "post_quantum", post_quantum);
}

static void add_kdfs(struct json_object *report, const struct inventory *inventory)
{
	struct json_object *list = json_add_array(report, "kdfs"), *users;

	group_sort(inventory->kdfs, "");
	for_each_part(kdf, inventory->kdfs) {
		users = json_add_array(json_add_usage(json_add_object(list, NULL), &kdf->sum,
						      KDF_KEYS " derivations"), "users");
		group_sort(kdf, "");
		for_each_part(user, kdf)
			add_row(users, inventory, &user->sum,
				OWNER " executable library caller object derivations");
	}
}

static void add_devices(struct json_object *report, const struct inventory *inventory)
{
	struct json_object *list = json_add_array(report, "devices");

	group_sort(inventory->devices, "");
	for_each_part(device, inventory->devices)
		add_row(list, inventory, &device->sum, DEVICE_KEYS " " DEVICE_AMOUNTS);
}

void json_add_inventory(struct json_object *report, struct inventory *inventory)
{
	struct json_object *algorithms = json_add_array(report, "algorithms");
	struct json_object *af_alg = json_add_array(report, "af_alg");
	struct group *all = inventory->algorithms;

	group_sort(inventory->requests, "");
	for_each_part(program, inventory->requests) {
		group_sort(program, "");
		for_each_part(request, program)
			add_row(af_alg, inventory, &request->sum, REQUEST);
	}
	if (all->nr_parts)
		qsort(all->parts, all->nr_parts, sizeof(*all->parts), by_standing);
	for_each_part(algorithm, all)
		if (algorithm->sum.first_seen)
			add_algorithm(json_add_object(algorithms, NULL), inventory, algorithm,
				      af_alg);
	add_protocols(report, inventory);
	add_kdfs(report, inventory);
	add_devices(report, inventory);
}
