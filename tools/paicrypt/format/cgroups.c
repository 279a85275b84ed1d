// SPDX-License-Identifier: GPL-2.0
/*
 * The report of cgroups. In JSON a row is a cgroup. In text and CSV that row is
 * the sum, CRYPTO_ALL, and one for each of the cgroup's algorithms follows it.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "format/tally.h"
#include "model/devices.h"
#include "model/options.h"
#include "source/tally/cgroups.h"

#define COLUMNS "kind cgroup= id removed cpu_time_ns own_cpu_time_ns algorithm operations=OPS " \
		"bytes own_operations own_bytes"
#define CAUSED_COLUMNS "caused_operations caused_bytes crypto_time_ns"

struct row {
	struct cgroups_node *node;
	char *path;
	const struct group *algorithm;
};

static struct row *rows;
static char **patterns;
static size_t nr_rows, nr_patterns;

/* Stands in for the sums of a cgroup without work. */
static struct group nothing;

void cgroups_add_pattern(const char *pattern)
{
	patterns = grow(patterns, nr_patterns, sizeof(*patterns));
	patterns[nr_patterns++] = trim(xstrdup(pattern));
}

/* Both lose the slashes at their ends, and @pattern may begin with the mount point. */
static bool matches(const char *pattern, const char *path)
{
	size_t length = strlen(cgroups.mount);
	char *bare;
	bool match;

	if (!strncmp(pattern, cgroups.mount, length) && strchr("/", pattern[length]))
		pattern += length;
	bare = xstrdup(pattern + strspn(pattern, "/"));
	for (length = strlen(bare); length && bare[length - 1] == '/';)
		bare[--length] = '\0';
	/* systemd's names have backslashes. */
	match = !strcmp(bare, path + 1) || !fnmatch(bare, path + 1, FNM_NOESCAPE);
	free(bare);
	return match;
}

/* Marks the patterns that match in @used. */
static bool is_wanted(const char *path, bool *used)
{
	bool wanted = false;

	for (size_t i = 0; i < nr_patterns; i++) {
		if (!matches(patterns[i], path))
			continue;
		used[i] = true;
		wanted = true;
	}
	return wanted;
}

void cgroups_check_names(void)
{
	bool *used = xcalloc(nr_patterns, sizeof(*used));

	if (nr_patterns)
		cgroups_scan();
	for (size_t i = 0; i < cgroups.nr_nodes; i++) {
		char *path = cgroups_path(cgroups.nodes[i]);

		if (path)
			is_wanted(path, used);
		free(path);
	}
	for (size_t i = 0; i < nr_patterns; i++)
		if (!used[i] && !strpbrk(patterns[i], "*?["))
			die("no cgroup '%s' in %s: check the name, or use * if it is made later",
			    patterns[i], cgroups.mount);
	free(used);
}

static void add_row(struct row row)
{
	rows = grow(rows, nr_rows, sizeof(*rows));
	rows[nr_rows++] = row;
}

static bool was_active(const struct cgroups_node *node)
{
	const struct usage *all = &(node->all ?: &nothing)->sum;

	return all->ops || all->bytes || (all->ns && !options.some_algorithms) ||
	       (node->caused && node->caused->nr_parts);
}

/* Children come right after their parent: a slash sorts before all else. */
static int by_path(const void *a, const void *b)
{
	const struct row *left = a, *right = b;
	const unsigned char *l = (void *)left->path, *r = (void *)right->path;

	for (; *l && *l == *r; l++)
		r++;
	return COMPARE(*l == '/' ? 1 : 2 * *l, *r == '/' ? 1 : 2 * *r) ?:
	       COMPARE(left->node->id, right->node->id);
}

static void choose_rows(bool *used)
{
	struct cgroups_node *labelled[] = {
		&cgroups.workers, &cgroups.interrupts, &cgroups.idle,
		&cgroups.unknown, &cgroups.lost,
	};

	for (size_t i = 0; i < cgroups.nr_nodes; i++) {
		struct cgroups_node *node = cgroups.nodes[i];
		char *path = cgroups_path(node);

		if (path && wants_cgroup(path) &&
		    (nr_patterns ? is_wanted(path, used) : was_active(node)))
			add_row((struct row){ node, path });
		else
			free(path);
	}
	if (nr_rows)
		qsort(rows, nr_rows, sizeof(*rows), by_path);
	for (size_t i = 0; !nr_patterns && !options.cgroup && i < ARRAY_SIZE(labelled); i++)
		if (was_active(labelled[i]))
			add_row((struct row){ labelled[i], labelled[i]->name });
}

static void add_algorithm_rows(void)
{
	struct row *sums = rows;
	size_t nr_sums = nr_rows;

	rows = NULL;
	nr_rows = 0;
	for (size_t i = 0; i < nr_sums; i++) {
		struct cgroups_node *node = sums[i].node;
		struct group *all = node->all = node->all ?: group_new(tally.machine->level);

		for_each_part(part, node->caused ?: &nothing)
			group_add(all, &(struct usage){ .counter = part->sum.counter });
		add_row(sums[i]);
		group_sort(all, MOST_USED);
		for_each_part(part, all)
			if (part->sum.counter)
				add_row((struct row){ sums[i].node, sums[i].path, part });
	}
	free(sums);
}

static const struct usage *part_of(const struct group *work, const struct usage *like)
{
	return &(group_find(work, like) ?: &nothing)->sum;
}

static void add_work(struct json_object *object, struct group *work)
{
	struct json_object *list;

	json_add_work(json_add_usage(object, &work->sum, "cpu_time_ns"), work);
	list = json_add_array(object, "events");
	for (size_t i = 0; i < cgroups.nr_events; i++) {
		struct json_object *entry = json_add_object(list, NULL);

		json_add_text(entry, "event", cgroups.events[i].name);
		json_add_usage(entry, part_of(work, &(struct usage){ .event = i + 1 }),
			       "count enabled_ns running_ns");
	}
}

/* Ordinary perf events know nothing of causes. */
static void add_caused(struct json_object *object, struct group *work)
{
	json_add_work(json_add_usage(object, &work->sum, "cpu_time_ns"), work);
	json_add_array(object, "events");
}

static struct json_object *begin_row(const struct row *row)
{
	struct usage usage = { .kind = row->node->kind, .cgroup = row->path, .id = row->node->id };
	struct json_object *object = json_usage(&usage, "kind cgroup id");

	if (!usage.id)
		json_add_text(object, "id", NULL);
	json_add_bool(object, "removed", row->node->removed);
	return object;
}

static struct json_object *nested_row(size_t index, void *data)
{
	struct json_object *object = begin_row(&rows[index]);

	add_work(object, rows[index].node->all ?: &nothing);
	add_work(json_add_object(object, "own"), rows[index].node->own ?: &nothing);
	add_caused(json_add_object(object, "caused"), rows[index].node->caused ?: &nothing);
	return object;
}

/* The keys of each event's columns. */
enum { COUNT, ENABLED, RUNNING, SHARE, NR_EVENT_KEYS };
static char *event_keys[TALLY_MAX_EVENTS][NR_EVENT_KEYS];

static void add_event_cells(struct json_object *object, const struct group *work)
{
	for (size_t i = 0; i < cgroups.nr_events; i++) {
		const struct usage *event = part_of(work, &(struct usage){ .event = i + 1 });

		json_add_u64(object, event_keys[i][COUNT], event->count);
		json_add_u64(object, event_keys[i][ENABLED], event->enabled_ns);
		json_add_u64(object, event_keys[i][RUNNING], event->running_ns);
		json_add_real(object, event_keys[i][SHARE],
			      100.0 * event->running_ns / event->enabled_ns);
	}
}

static struct json_object *flat_row(size_t index, void *data)
{
	const struct row *row = &rows[index];
	const struct cgroups_node *node = row->node;
	const struct usage *all = &(row->algorithm ?: node->all ?: &nothing)->sum;
	const struct usage *own = &(node->own ?: &nothing)->sum;
	const struct usage *caused = &(node->caused ?: &nothing)->sum;
	struct json_object *object = json_add_usage(begin_row(row), all,
						    "algorithm operations bytes");
	char *label = xasprintf("%s%s", row->path, node->removed ? " (removed)" : "");

	if (row->algorithm) {
		own = part_of(node->own, all);
		caused = part_of(node->caused, all);
	} else {
		json_add_text(object, "algorithm", counter_name(PAI_ALL));
		json_add_u64(object, "cpu_time_ns", all->ns);
		json_add_u64(object, "own_cpu_time_ns", own->ns);
		add_event_cells(object, node->all);
	}
	json_add_u64(object, "own_operations", own->ops);
	json_add_u64(object, "own_bytes", own->bytes);
	json_add_u64(object, "caused_operations", caused->ops);
	json_add_u64(object, "caused_bytes", caused->bytes);
	json_add_u64(object, "crypto_time_ns", caused->ns);
	json_add_text(object, "label", label);
	free(label);
	return object;
}

static struct column *add_event_columns(struct column *column, size_t event)
{
	char **keys = event_keys[event], *name = cgroups.events[event].name;

	keys[COUNT] = name;
	keys[ENABLED] = xasprintf("%s_enabled_ns", name);
	keys[RUNNING] = xasprintf("%s_running_ns", name);
	keys[SHARE] = xasprintf("%s_running_percent", name);
	*column++ = (struct column){ keys[COUNT], name, COLUMN_NUMBER };
	if (options.format == FORMAT_TEXT) {
		*column++ = (struct column){ keys[SHARE], "%RUN", COLUMN_REAL };
	} else {
		*column++ = (struct column){ keys[ENABLED] };
		*column++ = (struct column){ keys[RUNNING] };
	}
	return column;
}

static void flatten(struct column *columns)
{
	for_each_column(column, columns_of(COLUMNS))
		memcpy(columns++, column, sizeof(*column));
	for (size_t i = 0; i < cgroups.nr_events; i++)
		columns = add_event_columns(columns, i);
	for_each_column(column, columns_of(CAUSED_COLUMNS))
		memcpy(columns++, column, sizeof(*column));
	if (options.format == FORMAT_TEXT)
		*columns = (struct column){ "label", "CGROUP", COLUMN_TEXT };
	add_algorithm_rows();
}

static struct json_object *device_row(size_t index, void *data)
{
	return json_usage(&cgroups.devices->parts[index]->sum, DEVICE_KEYS " " DEVICE_AMOUNTS);
}

bool cgroups_print(FILE *out)
{
	bool *used = xcalloc(nr_patterns, sizeof(*used)), all_used = true;
	struct json_object *report = tally_report();
	char total[HUMAN_SIZE], duration[HUMAN_SIZE];
	struct json_object *devices = json_add_array(report, "devices");
	struct column columns[MAX_COLUMNS] = {};

	group_sort(cgroups.devices, "");
	for (size_t i = 0; i < cgroups.devices->nr_parts; i++)
		json_object_array_add(devices, device_row(i, NULL));
	choose_rows(used);
	add_work(json_add_object(report, "total"), tally.machine);
	if (options.format != FORMAT_JSON)
		flatten(columns);
	if (options.format == FORMAT_TEXT) {
		fprintf(out, "Total: %s of CPU time in %s\n",
			human_ns(total, tally.machine->sum.ns),
			human_ns(duration, tally.duration_ns));
		tally_print_crypto(out, tally.machine);
		fputc('\n', out);
	}
	report_print(out, report, "cgroups",
		     &(struct table){ columns, nr_rows, columns->key ? flat_row : nested_row });
	if (options.format == FORMAT_TEXT && !nr_patterns && cgroups.devices->nr_parts) {
		fputc('\n', out);
		table_print_text(out, &(struct table){
			columns_of("node= " DEVICE_KEYS " " DEVICE_AMOUNTS),
			cgroups.devices->nr_parts, device_row
		});
	}
	for (size_t i = 0; i < nr_patterns; i++) {
		if (!used[i])
			say("no cgroup matched '%s': check the pattern against %s",
			    patterns[i], cgroups.mount);
		all_used &= used[i];
	}
	free(used);
	return all_used;
}
