// SPDX-License-Identifier: GPL-2.0
/* The one table of columns. A key that a release has printed never changes. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/util.h"
#include "model/columns.h"
#include "model/counters.h"
#include "model/handshake.h"
#include "model/service.h"
#include "model/standing.h"

const char *utc_text(__u64 time)
{
	static char text[64];
	__u64 wall = time & TIME_SAVED ? time - TIME_SAVED : wall_ns(time);
	time_t seconds = wall / NSEC_PER_SEC;
	size_t length = strftime(text, sizeof(text), "%FT%T", gmtime(&seconds));

	sprintf(text + length, ".%03lluZ", wall % NSEC_PER_SEC / NSEC_PER_MSEC);
	return text;
}

/* In seconds, as "perf script" shows it. */
static const char *show_time(const struct usage *usage)
{
	static char text[32];

	sprintf(text, "%llu.%06llu", usage->time / NSEC_PER_SEC, usage->time % NSEC_PER_SEC / 1000);
	return text;
}

static const char *show_algorithm(const struct usage *usage)
{
	static char both[128];

	if (!usage->mac)
		return usage->counter ? counter_name(usage->counter) : usage->name;
	snprintf(both, sizeof(both), "%s+%s", counter_name(usage->counter),
		 counter_name(usage->mac));
	return both;
}

#define SHOW(name, expression)						\
	static const char *show_##name(const struct usage *usage)	\
	{								\
		return expression;					\
	}

SHOW(standing, standing_names[verdict_of(usage->counter)->standing])
SHOW(standard, verdict_of(usage->counter)->standard)
SHOW(context, context_name(usage->context))
SHOW(half, usage->context == PAI_CRYPTO_CTX_USER ? "user" : "kernel")
SHOW(timed, usage->queued ? "submission" : "work")
SHOW(result, usage->error ? "refused" : usage->ops ? "bound" : "in-use")
SHOW(error, usage->error ? strerrorname_np(usage->error) : NULL)
SHOW(post_quantum, is_post_quantum(usage->group) ? "true" : "false")
SHOW(unit, cgroup_unit(usage->cgroup))
SHOW(container, cgroup_container(usage->cgroup))
SHOW(first_seen, utc_text(usage->first_seen))
SHOW(last_seen, utc_text(usage->last_seen))

#define FIELD(name) (offsetof(struct usage, name) + 1)

const struct column all_columns[] = {
	{ "algorithm", "ALGORITHM", COLUMN_TEXT, FIELD(counter), .show = show_algorithm },
	{ "standing", "STANDING", COLUMN_TEXT, .show = show_standing },
	{ "standard", "STANDARD", COLUMN_TEXT, .show = show_standard },
	{ "context", "CONTEXT", COLUMN_TEXT, FIELD(context), .show = show_context },
	{ "half", "HALF", COLUMN_TEXT, .show = show_half },
	{ "type", "TYPE", COLUMN_TEXT, FIELD(type) },
	{ "form", NULL, COLUMN_NUMBER, FIELD(form) },
	{ "timed_mac", NULL, COLUMN_NUMBER, FIELD(mac) },
	{ "kernel_name", NULL, COLUMN_TEXT, FIELD(name) },
	{ "driver", "DRIVER", COLUMN_TEXT, FIELD(driver) },
	{ "call", "CALL", COLUMN_TEXT, FIELD(call) },
	{ "timed", "TIMED", COLUMN_TEXT, FIELD(queued), .show = show_timed },
	{ "result", "RESULT", COLUMN_TEXT, .show = show_result },
	{ "error", "ERROR", COLUMN_TEXT, FIELD(error), .show = show_error },
	{ "event", "EVENT", COLUMN_NUMBER, FIELD(event) },

	{ "key_bits", "BITS", COLUMN_NUMBER, FIELD(key_bits), .optional = true },
	{ "curve", "CURVE", COLUMN_TEXT, FIELD(curve) },
	{ "parameter_set", "PARAMETERS", COLUMN_TEXT, FIELD(parameter_set) },
	{ "strength_bits", "STRENGTH", COLUMN_NUMBER, FIELD(strength_bits), .optional = true },
	{ "purpose", "PURPOSE", COLUMN_TEXT, FIELD(purpose) },
	{ "kdf", "KDF", COLUMN_TEXT, FIELD(kdf) },
	{ "cost", "COST", COLUMN_NUMBER, FIELD(cost), .optional = true },
	{ "memory_kib", "KIB", COLUMN_NUMBER, FIELD(memory_kib), .optional = true },

	{ "protocol", "PROTOCOL", COLUMN_TEXT, FIELD(protocol) },
	{ "version", "VERSION", COLUMN_TEXT, FIELD(version) },
	{ "role", "ROLE", COLUMN_TEXT, FIELD(role) },
	{ "cipher_suite", "SUITE", COLUMN_TEXT, FIELD(cipher_suite) },
	{ "mac", "MAC", COLUMN_TEXT, FIELD(mac_name) },
	{ "group", "GROUP", COLUMN_TEXT, FIELD(group) },
	{ "post_quantum", "POST-QUANTUM", COLUMN_FLAG, .show = show_post_quantum },
	{ "signature", "SIGNATURE", COLUMN_TEXT, FIELD(signature) },
	{ "key_type", "KEY", COLUMN_TEXT, FIELD(key_type) },
	{ "certificate_signature", "SIGNED BY", COLUMN_TEXT, FIELD(certificate_signature) },
	{ "peer_key_type", "PEER KEY", COLUMN_TEXT, FIELD(peer_key_type) },
	{ "peer_key_bits", "PEER BITS", COLUMN_NUMBER, FIELD(peer_key_bits), .optional = true },
	{ "peer_certificate_signature", "PEER SIGNED BY", COLUMN_TEXT,
	  FIELD(peer_certificate_signature) },
	{ "port", "PORT", COLUMN_NUMBER, FIELD(port), .optional = true },
	{ "peer", "PEER", COLUMN_TEXT, FIELD(peer) },

	{ "host", "HOST", COLUMN_TEXT, FIELD(host) },
	{ "executable", "EXECUTABLE", COLUMN_TEXT, FIELD(executable) },
	{ "library", "LIBRARY", COLUMN_TEXT, FIELD(library) },
	{ "kind", NULL, COLUMN_TEXT, FIELD(kind) },
	{ "command", "COMMAND", COLUMN_TEXT, FIELD(command) },
	{ "cgroup", "CGROUP", COLUMN_TEXT, FIELD(cgroup) },
	{ "unit", "UNIT", COLUMN_TEXT, .show = show_unit },
	{ "container", "CONTAINER", COLUMN_TEXT, .show = show_container },
	{ "service", "SERVICE", COLUMN_TEXT, FIELD(service) },
	{ "path", "FILE", COLUMN_TEXT, FIELD(path) },
	{ "pid", "PID", COLUMN_SIGNED, FIELD(pid) },
	{ "tid", "TID", COLUMN_SIGNED, FIELD(tid) },
	{ "cpu", "CPU", COLUMN_SIGNED, FIELD(cpu) },
	{ "id", NULL, COLUMN_NUMBER, FIELD(id) },
	{ "exec", NULL, COLUMN_NUMBER, FIELD(exec) },
	{ "ended", NULL, COLUMN_FLAG, FIELD(ended) },

	{ "device", "DEVICE", COLUMN_TEXT, FIELD(device) },
	{ "node", "NODE", COLUMN_TEXT, FIELD(node) },
	{ "netns", "NETNS", COLUMN_NUMBER, FIELD(netns), .optional = true },
	{ "layer", "LAYER", COLUMN_TEXT, FIELD(layer) },
	{ "acceleration", "ACCELERATION", COLUMN_TEXT, FIELD(acceleration) },

	{ "address", NULL, COLUMN_NUMBER, FIELD(address) },
	{ "caller", "CALLER", COLUMN_TEXT, FIELD(caller) },
	{ "object", "OBJECT", COLUMN_TEXT, FIELD(object), .with = "caller" },
	{ "subsystem", NULL, COLUMN_TEXT, FIELD(subsystem) },
	{ "time_ns", NULL, COLUMN_NUMBER, FIELD(time) },
	{ "time", "TIME", COLUMN_NUMBER, .show = show_time },
	{ "size", "SIZE", COLUMN_NUMBER, FIELD(size) },

	{ "rule", "RULE", COLUMN_TEXT, FIELD(rule) },
	{ "level", "LEVEL", COLUMN_TEXT, FIELD(level) },
	{ "what", "WHAT", COLUMN_TEXT, FIELD(what) },
	{ "exception", NULL, COLUMN_NUMBER, FIELD(exception) },
	{ "known", NULL, COLUMN_FLAG, FIELD(known) },

	{ "operations", "OPERATIONS", COLUMN_NUMBER, FIELD(ops), FOLD_SUM },
	{ "bytes", "BYTES", COLUMN_BYTES, FIELD(bytes), FOLD_SUM },
	{ "runtime_ns", "RUNTIME", COLUMN_NS, FIELD(ns), FOLD_SUM },
	{ "caused_operations", "CAUSED OPS", COLUMN_NUMBER, FIELD(caused_ops), FOLD_SUM },
	{ "caused_bytes", NULL, COLUMN_BYTES, FIELD(caused_bytes), FOLD_SUM },
	{ "estimated", "ESTIMATED", COLUMN_FLAG, FIELD(estimated), FOLD_MAX },
	{ "resumed", "RESUMED", COLUMN_NUMBER, FIELD(resumed), FOLD_SUM },
	{ "detailed", NULL, COLUMN_NUMBER, FIELD(detailed), FOLD_SUM },
	{ "user_detailed", NULL, COLUMN_NUMBER, FIELD(user_detailed), FOLD_SUM },
	{ "size_min", "SMALLEST", COLUMN_NUMBER, FIELD(size_min), FOLD_MIN },
	{ "size_max", "LARGEST", COLUMN_NUMBER, FIELD(size_max), FOLD_MAX },
	{ "errors", "ERRORS", COLUMN_NUMBER, FIELD(errors), FOLD_SUM },
	{ "max_ns", "MAX", COLUMN_NS, FIELD(max_ns), FOLD_MAX },
	{ "count", NULL, COLUMN_NUMBER, FIELD(count), FOLD_SUM },
	{ "enabled_ns", NULL, COLUMN_NS, FIELD(enabled_ns), FOLD_SUM },
	{ "running_ns", NULL, COLUMN_NS, FIELD(running_ns), FOLD_SUM },
	{ "user_operations", NULL, COLUMN_NUMBER, FIELD(user_ops), FOLD_SUM },
	{ "user_bytes", NULL, COLUMN_BYTES, FIELD(user_bytes), FOLD_SUM },
	{ "estimated_operations", NULL, COLUMN_NUMBER, FIELD(estimated_ops), FOLD_SUM },
	{ "estimated_bytes", NULL, COLUMN_BYTES, FIELD(estimated_bytes), FOLD_SUM },
	{ "first_seen", "FIRST", COLUMN_TEXT, FIELD(first_seen), FOLD_FIRST, show_first_seen },
	{ "last_seen", "LAST", COLUMN_TEXT, FIELD(last_seen), FOLD_MAX, show_last_seen },

	/* Other names for sums above. */
	{ "requests", "REQUESTS", COLUMN_NUMBER, FIELD(ops) },
	{ "handshakes", "HANDSHAKES", COLUMN_NUMBER, FIELD(ops) },
	{ "derivations", "DERIVATIONS", COLUMN_NUMBER, FIELD(ops) },
	{ "calls", "CALLS", COLUMN_NUMBER, FIELD(ops) },
	{ "total_ns", "TIME", COLUMN_NS, FIELD(ns) },
	{ "cpu_time_ns", "CPU TIME", COLUMN_NS, FIELD(ns) },
	{ "crypto_time_ns", "CRYPTO TIME", COLUMN_NS, FIELD(ns) },

	/* A format works these out from more than one record. */
	{ "subsystems", "SUBSYSTEM", COLUMN_TEXT },
	{ "percent", "%OPS", COLUMN_REAL },
	{ "cpu_percent", "%CPU", COLUMN_REAL },
	{ "own_cpu_time_ns", "OWN TIME", COLUMN_NS },
	{ "own_operations", "OWN OPS", COLUMN_NUMBER },
	{ "mean_ns", "MEAN", COLUMN_NS },
	{ "bytes_per_second", "PER SECOND", COLUMN_BYTES },
	{ "unused_cpu_feature" }, { "own_bytes" }, { "removed" }, { "record" },

	/* An inventory's formats take these from its report. */
	{ "peers", "PEERS" }, { "more_peers", "MORE PEERS", COLUMN_FLAG }, { "kernel", "KERNEL" },
	{ "started", "STARTED" }, { "duration_ns", "DURATION", COLUMN_NS },
	{ "complete", "COMPLETE", COLUMN_FLAG }, { "policy" }, { "summary" }, { "source" },
	{ "advice" }, { "new" }, { "text" }, { "expires" },

	/* Gaps and libraries. */
	{ "subject" }, { "expected" }, { "counted" },
	{ "reason", "NOT COUNTED BECAUSE", COLUMN_TEXT },
	{}
};

struct list {
	const char *text;
	struct column columns[ARRAY_SIZE(all_columns)];
};

static const struct column *find(const struct column *columns, const char *key)
{
	for_each_column(column, columns)
		if (!strcmp(column->key, key))
			return column;
	return NULL;
}

static void parse_list(char *text, struct column *columns)
{
	struct column *next = columns;
	char *title;

	while ((title = strsep(&text, " "))) {
		const char *key = strsep(&title, "=");

		if (!*key || find(columns, key))
			continue;
		if (!find(all_columns, key))
			die("there is no column '%s'", key);
		*next = *find(all_columns, key);
		if (title)
			next->title = *title ? title : NULL;
		next++;
	}
	/* They come last, where they move no column that a release has printed. */
	for_each_column(column, all_columns)
		if (column->with && find(columns, column->with) && !find(columns, column->key))
			*next++ = *column;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const struct column *columns_of(const char *text)
{
	static void *lists;
	struct list **found = tfind(&text, &lists, by_text), *list;

	if (found)
		return (*found)->columns;
	list = xcalloc(1, sizeof(*list));
	list->text = xstrdup(text);
	parse_list(xstrdup(text), list->columns);
	must(tsearch(list, &lists, by_text));
	return list->columns;
}

int usage_compare(const struct usage *a, const struct usage *b, const struct column *columns)
{
	int order = 0;

	for (const struct column *column = columns; !order && column->key; column++) {
		if (holds_text(column))
			order = strcmp(*text_in(a, column) ?: "", *text_in(b, column) ?: "");
		else if (column->type == COLUMN_SIGNED)
			order = COMPARE((__s64)*number_in(a, column), (__s64)*number_in(b, column));
		else if (column->fold == FOLD_SUM)
			order = COMPARE(*number_in(b, column), *number_in(a, column));
		else if (column->field)
			order = COMPARE(*number_in(a, column), *number_in(b, column));
	}
	return order;
}
