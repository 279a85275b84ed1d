// SPDX-License-Identifier: GPL-2.0
/* A whole inventory as text. What is in a report has been made safe to print. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/inventory.h"
#include "format/summary.h"
#include "model/devices.h"

#define DATE_SIZE	strlen("2000-01-01T")
#define TIME_SIZE	strlen("00:00:00")
#define DAY_NS		(86400 * NSEC_PER_SEC)

#define USER		"command=PROGRAM unit container host"

/* A section has the columns that some row has a value for, and those that it always has. */
static const struct section {
	const char *title, *path, *columns, *always;
} sections[] = {
	{ "Algorithms", "algorithms", "algorithm standing standard operations bytes estimated" },
	{ "Users", "algorithms users",
	  "algorithm command=PROGRAM context subsystems operations bytes estimated first_seen "
	  "last_seen cgroup host", "command subsystems cgroup" },
	{ "Parameters", "algorithms users uses",
	  "algorithm key_bits curve parameter_set purpose operations " USER " call caller object" },
	{ "Protocols", "protocols users",
	  "protocol version role port handshakes resumed post_quantum group cipher_suite mac "
	  "signature key_type key_bits certificate_signature peer_key_type peer_key_bits "
	  "peer_certificate_signature " USER " peers more_peers", "post_quantum" },
	{ "KDFs", "kdfs users", "kdf cost memory_kib derivations " USER " caller object" },
	{ "Devices", "devices", DEVICE_KEYS " " DEVICE_AMOUNTS " host", "acceleration" },
	{ "AF_ALG", "af_alg", "command=PROGRAM type algorithm result error requests cgroup host",
	  "type algorithm error" },
}, hosts = { "Hosts", "hosts", "host kernel started duration_ns complete", "complete" };

struct page {
	FILE *out;
	bool with_date, of_uses;
	struct column columns[MAX_COLUMNS];
	size_t widths[MAX_COLUMNS], nr_rows;
	bool used[MAX_COLUMNS];
};

static void shorten_time(struct json_object *row, const char *key, bool with_date)
{
	size_t skip = with_date ? 0 : DATE_SIZE;
	char *text;

	if (strlen(words_in(row, key)) < DATE_SIZE)
		return;
	text = xasprintf("%.*s", (int)(DATE_SIZE + TIME_SIZE - skip), member_text(row, key) + skip);
	json_add_text(row, key, text);
	free(text);
}

/* Writes "unknown" where that matters. False if it tells no more than its user's row does. */
static bool settle_use(struct json_object *row)
{
	const char *unknown = unknown_in(row, words_in(row, "algorithm"));

	if (unknown)
		json_add_text(row, unknown, "unknown");
	for_each_column(column, columns_of("key_bits curve parameter_set purpose call caller"))
		if (member(row, column->key))
			return true;
	return false;
}

static void print_row(struct json_object *row, void *data)
{
	struct page *page = data;

	if (page->of_uses && !settle_use(row))
		return;
	page->nr_rows++;
	for (size_t i = 0; page->columns[i].key; i++) {
		struct json_object *value = member(row, page->columns[i].key);

		page->used[i] |= page->columns[i].type == COLUMN_FLAG ?
				 json_object_get_boolean(value) : !!value;
	}
	shorten_time(row, "first_seen", page->with_date);
	shorten_time(row, "last_seen", page->with_date);
	object_print_text(page->out, page->columns, row, page->widths);
}

static bool is_among(const char *key, const char *list)
{
	for_each_column(column, columns_of(list ?: ""))
		if (!strcmp(column->key, key))
			return true;
	return false;
}

static void print_section(FILE *out, struct json_object *report, const struct section *section)
{
	const struct column *columns = columns_of(section->columns);
	struct page page = {
		.with_date = amount_in(report, "duration_ns") >= DAY_NS ||
			     length_of(report, "hosts") > 1,
		.of_uses = strstr(section->path, "uses"),
	};

	for (size_t i = 0; columns[i].key; i++)
		page.columns[i] = columns[i];
	walk_rows(report, section->path, columns, print_row, &page);
	fprintf(out, "\n%s:%s\n", section->title, page.nr_rows ? "" : " none seen");
	if (!page.nr_rows)
		return;
	for (size_t i = 0; columns[i].key; i++)
		if (!page.used[i] && !is_among(columns[i].key, section->always))
			page.columns[i].title = NULL;
	page.out = out;
	object_print_text(out, page.columns, NULL, page.widths);
	walk_rows(report, section->path, columns, print_row, &page);
}

static void print_members(FILE *out, struct json_object *object, const char *list)
{
	for_each_column(column, columns_of(list))
		if (member(object, column->key))
			fprintf(out, "  %-12s%s\n", column->key, member_text(object, column->key));
}

static void print_finding(FILE *out, struct json_object *finding, bool compared)
{
	struct json_object *owner = member(finding, "owner"), *evidence;

	fprintf(out, "\n%s: %s%s: %s\n", service_in(owner), words_in(finding, "level"),
		compared && flag_in(finding, "new") ? ", new" : "", words_in(finding, "summary"));
	print_members(out, owner, "host container unit cgroup command executable");
	json_for_each(evidence, list_in(finding, "evidence")) {
		char *peers = joined(list_in(evidence, "peers"));

		fprintf(out, "  evidence    %s (%llu time%s%s)\n", words_in(evidence, "text"),
			amount_in(evidence, "count"), plural(amount_in(evidence, "count")),
			compared && flag_in(evidence, "new") ? ", new" : "");
		if (length_of(evidence, "peers") > 1)
			fprintf(out, "  peers       %s%s\n", peers,
				flag_in(evidence, "more_peers") ? " and others" : "");
		free(peers);
	}
	if (member(finding, "more_evidence"))
		fprintf(out, "  evidence    and %llu more\n", amount_in(finding, "more_evidence"));
	print_members(out, finding, "rule source advice reason expires");
}

static void print_findings(FILE *out, struct json_object *report, const char *key,
			   const char *title)
{
	bool compared = member(report, "baseline") && !strcmp(key, "findings");
	struct json_object *finding;

	if (length_of(report, key))
		fprintf(out, "\n%s:\n", title);
	json_for_each(finding, list_in(report, key))
		print_finding(out, finding, compared);
}

static void print_not_covered(FILE *out, struct json_object *report)
{
	struct json_object *gaps = summary_gaps(report), *entry;

	fputs("\nKeep in mind:\n", out);
	json_for_each(entry, list_in(report, "notes"))
		fprintf(out, "- %s\n", json_object_get_string(entry));
	fprintf(out, "\n%s\n", summary_gaps_title(report));
	json_for_each(entry, gaps)
		fprintf(out, "%c %s: %s\n", flag_in(entry, "expected") ? '-' : '!',
			words_in(entry, "subject"), words_in(entry, "reason"));
	json_object_put(gaps);
}

void inventory_print_full(FILE *out, struct json_object *report)
{
	struct json_object *head = summary_head(report), *line;
	char *handshakes = summary_handshakes(report);

	json_for_each(line, head)
		fprintf(out, "%s\n", json_object_get_string(line));
	fprintf(out, "%s\n", handshakes);
	print_findings(out, report, "findings", "Findings");
	print_findings(out, report, "gone", "Gone since the baseline");
	print_findings(out, report, "excepted", "Exceptions");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		print_section(out, report, &sections[i]);
	if (length_of(report, "hosts"))
		print_section(out, report, &hosts);
	print_not_covered(out, report);
	json_object_put(head);
	free(handshakes);
}
