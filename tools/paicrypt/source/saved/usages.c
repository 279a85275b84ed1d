// SPDX-License-Identifier: GPL-2.0
/*
 * One saved report, as usages and gaps. All of it is untrusted. What judging added to it
 * is not read, and neither are members that we do not know.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/devices.h"
#include "model/handshake.h"
#include "model/inventory.h"
#include "source/saved/saved.h"
#include "sys/owners.h"

#define MAX_ERRNO	256
#define MAX_TEXT	16384
#define OWNER		"host command cgroup"
#define PROGRAM		OWNER " executable library"

#define for_each_row(row, object, key)							\
	for (struct json_object *row, *row##_list = get(object, key, json_type_array);	\
	     row##_list; row##_list = NULL)						\
		for (size_t row##_index = 0; (row = row_of(row##_list, row##_index, key));	\
		     row##_index++)

/* Of the report in hand. */
static const struct saved_taker *taker;
static const char *file;

static void __attribute__((noreturn)) refuse(const char *key, const char *why)
{
	die("%s is no sound inventory: '%s' %s", file, key, why);
}

static struct json_object *checked(struct json_object *value, const char *key, enum json_type type)
{
	if (value && !json_object_is_type(value, type))
		refuse(key, xasprintf("has a value that is no %s", json_type_to_name(type)));
	if (type == json_type_string && json_object_get_string_len(value) > MAX_TEXT)
		refuse(key, "has over 16 KiB of text");
	return value;
}

/* NULL if it is null or missing. */
static struct json_object *get(struct json_object *object, const char *key, enum json_type type)
{
	return checked(member(object, key), key, type);
}

static struct json_object *need(struct json_object *object, const char *key, enum json_type type)
{
	if (!member(object, key))
		refuse(key, "is missing");
	return get(object, key, type);
}

static struct json_object *row_of(struct json_object *list, size_t index, const char *key)
{
	struct json_object *row = json_object_array_get_idx(list, index);

	if (!row && index < json_object_array_length(list))
		refuse(key, "has a null");
	return checked(row, key, !strcmp(key, "subsystems") || !strcmp(key, "peers") ?
		       json_type_string : json_type_object);
}

static const char *get_text(struct json_object *object, const char *key)
{
	return json_object_get_string(get(object, key, json_type_string));
}

static const char *need_text(struct json_object *object, const char *key)
{
	return json_object_get_string(need(object, key, json_type_string));
}

static bool get_flag(struct json_object *object, const char *key)
{
	return json_object_get_boolean(get(object, key, json_type_boolean));
}

static __u64 get_number(struct json_object *object, const char *key)
{
	struct json_object *value = get(object, key, json_type_int);

	if (json_object_get_int64(value) < 0)
		refuse(key, "is negative");
	return json_object_get_uint64(value);
}

static __u64 need_number(struct json_object *object, const char *key)
{
	need(object, key, json_type_int);
	return get_number(object, key);
}

static __u64 get_time(struct json_object *object, const char *key, __u64 otherwise)
{
	const char *text = otherwise ? get_text(object, key) : need_text(object, key);
	struct tm time = {};
	double fraction = 0;
	char *rest;

	if (!text)
		return otherwise;
	rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &time);
	if (rest && *rest == '.')
		fraction = strtod(rest, &rest);
	if (!rest || (strcmp(rest, "Z") && strcmp(rest, "+00:00")) || fraction >= 1 ||
	    time.tm_year < 70 || time.tm_year > 300)
		refuse(key, "is no time such as 2030-12-31T23:59:59.000Z");
	return TIME_SAVED + timegm(&time) * NSEC_PER_SEC +
	       (__u64)(fraction * 1000 + 0.5) * NSEC_PER_MSEC;
}

/* @base, with the members of @object that are in a list of columns, and its times. */
static struct usage with(struct usage base, struct json_object *object, const char *list)
{
	struct usage usage = base;

	for_each_column(column, columns_of(list)) {
		if (holds_text(column))
			*text_in(&usage, column) = get_text(object, column->key) ?:
						   *text_in(&usage, column);
		else
			*number_in(&usage, column) = get_number(object, column->key);
	}
	usage.first_seen = get_time(object, "first_seen", usage.first_seen);
	usage.last_seen = get_time(object, "last_seen", usage.last_seen);
	return usage;
}

static __u64 get_context(struct json_object *user)
{
	const char *name = need_text(user, "context");

	for (unsigned int context = 0; context <= PAI_CRYPTO_CTX_IRQ; context++)
		if (!strcmp(name, context_name(context)))
			return context;
	refuse("context", "is not user, kernel or interrupt");
}

static void take_user(struct json_object *user, const struct usage *algorithm, bool unended)
{
	struct usage count = with(*algorithm, user, OWNER " bytes"), detail;

	count.context = get_context(user);
	count.ops = need_number(user, "operations");
	count.estimated = get_flag(user, "estimated");
	taker->usage(&count);
	for_each_row(subsystem, user, "subsystems") {
		detail = bare_detail(&count, 0);
		detail.form = USAGE_COUNT;
		detail.purpose = NULL;
		detail.subsystem = json_object_get_string(subsystem);
		taker->usage(&detail);
	}
	for_each_row(use, user, "uses") {
		detail = bare_detail(&count, need_number(use, "operations"));
		detail = with(detail, use, USE_KEYS);
		taker->usage(&detail);
	}
	detail = bare_detail(&count, count.ops);
	if (count.ops ? !member(user, "uses") : unended && count.bytes)
		taker->usage(&detail);
}

static void take_algorithms(struct json_object *report, const struct usage *common)
{
	for_each_row(row, report, "algorithms") {
		const char *name = need_text(row, "algorithm");
		int counter = counter_by_name(name);
		struct usage algorithm = *common;

		/* A later release may have more. */
		if (counter > 0)
			algorithm.counter = counter;
		else
			algorithm.name = name;
		need(row, "users", json_type_array);
		for_each_row(user, row, "users")
			take_user(user, &algorithm, !get_number(row, "operations"));
	}
}

static void take_handshakes(struct json_object *row, const struct usage *common)
{
	struct usage handshake = with(*common, row, HANDSHAKE_KEYS);

	handshake.form = USAGE_HANDSHAKE;
	need(row, "users", json_type_array);
	for_each_row(user, row, "users") {
		struct usage usage = with(handshake, user, PROGRAM " port resumed");

		usage.ops = need_number(user, "handshakes");
		for_each_row(peer, user, "peers")
			peers_add(&usage, json_object_get_string(peer));
		if (get_flag(user, "more_peers"))
			peers_add(&usage, OWNER_OTHER);
		taker->usage(&usage);
		group_label(&usage.peer, NULL);
	}
}

static void take_derivations(struct json_object *row, const struct usage *common)
{
	struct usage kdf = with(*common, row, KDF_KEYS);

	kdf.form = USAGE_DERIVATION;
	for_each_row(user, row, "users") {
		struct usage usage = with(kdf, user, PROGRAM " caller");

		usage.ops = need_number(user, "derivations");
		taker->usage(&usage);
	}
}

/* A row that is "in-use" has no requests, and follows from the users' subsystems. */
static void take_request(struct json_object *row, const struct usage *common)
{
	struct usage usage = with(*common, row, OWNER " type requests");
	const char *error = get_text(row, "error");

	usage.name = get_text(row, "algorithm");
	if (!error && !strcmp(get_text(row, "result") ?: "", "refused"))
		usage.error = MAX_ERRNO;
	for (usage.error += !!error; error && usage.error < MAX_ERRNO; usage.error++)
		if (!strcmp(strerrorname_np(usage.error) ?: "", error))
			break;
	if (usage.ops)
		taker->request(&usage);
}

static void take_device(struct json_object *row, const struct usage *common)
{
	struct usage usage = with(*common, row, "host device node netns layer driver acceleration "
				  DEVICE_AMOUNTS);
	int counter = counter_by_name(need_text(row, "algorithm"));

	usage.counter = counter > 0 ? counter : 0;
	usage.name = counter > 0 ? NULL : get_text(row, "algorithm");
	taker->device(&usage);
}

/* Returns whether they leave the report complete. Judging finds two kinds again. */
static bool take_gaps(struct json_object *report, const char *host, bool hand_over)
{
	bool complete = true, any = false;

	need(report, "not_covered", json_type_array);
	for_each_row(row, report, "not_covered") {
		struct gap gap = {
			need_text(row, "kind"), (char *)need_text(row, "subject"),
			(char *)need_text(row, "reason"), get_flag(row, "expected"),
		};

		any |= !gap.expected;
		if (!strcmp(gap.kind, "policy") || !strcmp(gap.kind, "algorithm"))
			continue;
		complete &= gap.expected;
		if (hand_over)
			taker->gap(&gap, host);
	}
	if (any || json_object_get_boolean(need(report, "complete", json_type_boolean)))
		return complete;
	if (hand_over)
		taker->gap(&(struct gap){ "scope", "report", "it says that it is incomplete" },
			   host);
	return false;
}

static struct saved_run run_of(struct json_object *object, bool complete)
{
	return (struct saved_run){
		need_text(object, "host"), get_text(object, "kernel"),
		get_time(object, "started", 0), need_number(object, "duration_ns"), complete,
	};
}

/* False for a copy of a report that was read already. */
static bool is_new(struct group *runs, struct saved_run run, bool merged)
{
	struct usage key = { .host = run.host, .time = run.started, .ns = run.duration_ns };
	struct group *before = group_find(runs, &key);

	if (before && (merged || before->sum.ns != run.duration_ns))
		die("%s and %s both have the run on %s from %s: give only one of them",
		    before->sum.path, file, run.host, utc_text(run.started));
	if (before)
		say("%s is left out: %s has that run already", file, before->sum.path);
	else
		group_label(&group_add(runs, &key)->sum.path, file);
	return !before;
}

static void check_header(struct json_object *report)
{
	const char *subcommand = get_text(report, "subcommand");

	if (!subcommand || strcmp(subcommand, "inventory"))
		die("%s is no report of 'paicrypt inventory --json'", file);
	if (need_number(report, "version") != REPORT_VERSION)
		die("%s has version %llu, and this paicrypt reads version %d", file,
		    get_number(report, "version"), REPORT_VERSION);
	need_text(report, "scope");
	get_text(report, "subject");
	need_number(report, "duration_ns");
	need(report, "algorithms", json_type_array);
	get_text(report, "command");
	get_number(report, "command_status");
	get_flag(report, "user_half");
	get_flag(report, "partial");
}

void saved_take(struct json_object *report, const char *name, struct group *runs,
		const struct saved_taker *chosen)
{
	struct usage common = {};
	struct saved_run run;
	bool merged;

	file = name;
	taker = chosen;
	check_header(report);
	merged = get(report, "hosts", json_type_array);
	common.host = merged ? OWNER_UNKNOWN : need_text(report, "host");
	common.first_seen = get_time(report, "started", 0);
	common.last_seen = common.first_seen;
	if (!merged && !is_new(runs, run_of(report, true), false))
		return;
	taker->report(report, common.first_seen);
	for_each_row(row, report, "hosts") {
		run = run_of(row, get_flag(row, "complete"));
		if (is_new(runs, run, true) && taker->run)
			taker->run(&run);
	}
	if (!merged && taker->run) {
		run = run_of(report, take_gaps(report, NULL, false));
		taker->run(&run);
	}

	take_algorithms(report, &common);
	for_each_row(row, report, "protocols")
		take_handshakes(row, &common);
	for_each_row(row, report, "kdfs")
		take_derivations(row, &common);
	for_each_row(row, report, "af_alg")
		if (taker->request)
			take_request(row, &common);
	for_each_row(row, report, "devices")
		if (taker->device)
			take_device(row, &common);
	take_gaps(report, merged ? NULL : common.host, taker->gap);
}
