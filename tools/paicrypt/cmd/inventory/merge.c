// SPDX-License-Identifier: GPL-2.0
/*
 * An inventory from saved reports. Each is judged as it is read, so the findings are
 * exact however many there are. Only the list of users is bounded.
 */
#include <sys/param.h>

#include "cmd/inventory/audit.h"
#include "source/saved/saved.h"
#include "sys/owners.h"

/* A report that comes after so many rows has its users summed with those of other hosts. */
#define MAX_ROWS_BY_HOST	20000
#define MAX_MERGED_ROWS		30000

/* What only describes a report. */
static const char *const header[] = {
	"host", "kernel", "scope", "subject", "command", "command_status", "user_half", "started",
	"duration_ns", "partial", NULL
};

static struct {
	struct json_object *first;	/* report's header */
	size_t nr_reports, nr_summed;
	__u64 started, ended;
	bool kernel_only, partial;
	char *failed;
	int status;
	struct group *hosts, *gaps;
} fleet;

static void take_report(struct json_object *report, __u64 started)
{
	int status = json_object_get_int(member(report, "command_status"));
	bool machine = !strcmp(member_text(report, "scope"), "machine");

	/* The first release had two scopes, and neither of these members. */
	if (!member(report, "subject"))
		json_add_text(report, "subject", member_text(report, machine ? "host" : "command"));
	if (!member(report, "partial"))
		json_add_bool(report, "partial", false);
	for (size_t i = 0; !fleet.nr_reports && header[i]; i++)
		if (json_object_object_get_ex(report, header[i], NULL))
			json_object_object_add(fleet.first, header[i],
					       json_object_get(member(report, header[i])));
	if (fleet.nr_reports++)
		audit.inventory.max_rows = MAX_MERGED_ROWS;
	audit.inventory.merged |= fleet.nr_reports > 1 || member(report, "hosts");
	fleet.nr_summed += inventory_rows(&audit.inventory) > MAX_ROWS_BY_HOST;
	fleet.started = MIN(fleet.started ?: started, started);
	fleet.ended = MAX(fleet.ended,
			  started + json_object_get_uint64(member(report, "duration_ns")));
	fleet.kernel_only |= !json_object_get_boolean(member(report, "user_half"));
	fleet.partial |= json_object_get_boolean(member(report, "partial"));
	if (status && !fleet.failed) {
		fleet.failed = xstrdup(member_text(report, "command") ?: "a command");
		fleet.status = status;
	}
}

/* A host's sum has its kernel as a name, and its incomplete runs as errors. */
static void take_run(const struct saved_run *run)
{
	struct group *host = group_add(fleet.hosts, &(struct usage){
		.host = run->host, .ns = run->duration_ns, .errors = !run->complete,
		.first_seen = run->started, .last_seen = run->started,
	});

	if (host->sum.last_seen == run->started)
		group_label(&host->sum.name, run->kernel);
}

static const struct usage *as_listed(const struct usage *usage)
{
	static struct usage summed;

	if (!fleet.nr_summed)
		return usage;
	summed = *usage;
	summed.host = OWNER_OTHER;
	return &summed;
}

static void take_usage(const struct usage *usage)
{
	if (usage->form != USAGE_COUNT)
		audit_judge(usage);
	inventory_add(&audit.inventory, as_listed(usage));
}

static void take_request(const struct usage *usage)
{
	inventory_add_request(&audit.inventory, as_listed(usage));
}

static void take_device(const struct usage *usage)
{
	inventory_add_device(&audit.inventory, as_listed(usage));
}

/* Hosts have most gaps in common. The sum of one counts its reports, and names the first. */
static void take_gap(const struct gap *gap, const char *host)
{
	struct group *same = group_add(fleet.gaps, &(struct usage){
		.kind = gap->kind, .name = gap->subject, .what = gap->reason,
		.known = gap->expected, .ops = 1,
	});

	if (!same->sum.host)
		group_label(&same->sum.host, host);
}

static void note_gaps(void)
{
	for_each_part(same, fleet.gaps) {
		const struct usage *sum = &same->sum;
		struct gap *gap;

		if (sum->known || !sum->host || !audit.inventory.merged)
			gap = gap_add(sum->kind, sum->name, "%s", sum->what);
		else if (sum->ops == 1)
			gap = gap_add(sum->kind, sum->name, "%s (on %s)", sum->what, sum->host);
		else
			gap = gap_add(sum->kind, sum->name, "%s (on %s, and in %llu more reports)",
				      sum->what, sum->host, sum->ops - 1);
		gap->expected = sum->known;
	}
	if (fleet.nr_summed)
		gap_add("scope", "users",
			"those of %zu reports are summed under the host " OWNER_OTHER
			"; findings and totals are exact", fleet.nr_summed)->expected = true;
	if (audit.inventory.overflow)
		gap_add("scope", "users", "the last are summed as " OWNER_OTHER
			"; findings and totals are exact")->expected = true;
}

static struct json_object *merged_header(void)
{
	struct json_object *report = json_report(), *hosts, *row;
	size_t nr = fleet.hosts->nr_parts;
	char *subject = xasprintf("%zu host%s", nr, nr == 1 ? "" : "s");

	json_add_text(report, "host", NULL);
	json_add_text(report, "kernel", NULL);
	json_add_text(report, "scope", "machines");
	json_add_text(report, "subject", subject);
	json_add_text(report, "command", fleet.failed);
	if (fleet.failed)
		json_add_u64(report, "command_status", fleet.status);
	json_add_bool(report, "user_half", !fleet.kernel_only);
	json_add_text(report, "started", utc_text(fleet.started));
	json_add_u64(report, "duration_ns", fleet.ended - fleet.started);
	json_add_bool(report, "partial", fleet.partial);
	hosts = json_add_array(report, "hosts");
	group_sort(fleet.hosts, "");
	for_each_part(host, fleet.hosts) {
		row = json_add_usage(json_add_object(hosts, NULL), &host->sum, "host");
		json_add_text(row, "kernel", host->sum.name);
		json_add_text(row, "started", utc_text(host->sum.first_seen));
		json_add_u64(row, "duration_ns", host->sum.ns);
		json_add_bool(row, "complete", !host->sum.errors);
	}
	free(subject);
	return report;
}

static struct json_object *single_header(void)
{
	struct json_object *report = json_report();

	json_object_object_foreach(fleet.first, key, value)
		if (json_object_is_type(value, json_type_string))
			json_add_text(report, key, json_object_get_string(value));
		else
			json_object_object_add(report, key, json_object_get(value));
	json_add_text(report, "started", utc_text(fleet.started));
	return report;
}

int audit_saved(char **paths)
{
	static const struct saved_taker taker = {
		take_report, take_run, take_usage, take_request, take_device, take_gap
	};
	FILE *out = output_open(options.output);

	if (!out)
		return EXIT_FAILURE;
	fleet.first = must(json_object_new_object());
	fleet.hosts = group_new(levels_of("host"));
	fleet.gaps = group_new(levels_of("kind kernel_name what known"));
	saved_read(paths, &taker);
	note_gaps();
	if (!audit_write(out, audit.inventory.merged ? merged_header() : single_header()))
		return EXIT_FAILURE;
	return audit.fail_on ? audit_verdict(fleet.failed, fleet.status) : EXIT_SUCCESS;
}
