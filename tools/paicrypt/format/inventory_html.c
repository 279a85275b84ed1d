// SPDX-License-Identifier: GPL-2.0
/*
 * An inventory as one HTML page. Hosts are taken together and every list has a limit,
 * so a fleet's page is about as long as one busy machine's.
 */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/util.h"
#include "format/inventory.h"
#include "format/inventory_html.h"
#include "model/standing.h"

#define MAX_RULES	50
#define MAX_SERVICES	25	/* of a rule */
#define MAX_ROWS	300	/* of any other table */
#define MAX_ITEMS	5	/* of a list in a cell */

#define for_each_shown(element, array, limit)						\
	for (size_t element##_index = 0; !beyond(element##_index, limit) &&		\
	     ((element) = json_object_array_get_idx(array, element##_index)); element##_index++)

static void tell_of_rest(FILE *out, size_t nr, size_t limit)
{
	if (nr && beyond(nr - 1, limit))
		html(out, "<p class=\"dim\">And %llu more, which --full shows.</p>",
		     (__u64)(nr - limit));
}

void html_end_table(FILE *out, size_t nr, size_t limit)
{
	html(out, "</table>");
	tell_of_rest(out, nr, limit);
	html(out, "</div>\n");
}

/* @titles has commas between them. One that begins with # is over numbers. */
static void begin_table(FILE *out, const char *titles)
{
	char *copy = xstrdup(titles), *rest = copy, *title;

	html(out, "<div class=\"card\"><table><thead><tr>");
	while ((title = strsep(&rest, ",")))
		html(out, *title == '#' ? "<th class=\"number\">%s" : "<th>%s",
		     title + (*title == '#'));
	html(out, "<tbody>\n");
	free(copy);
}

/* The first keys of @map. */
static void print_names(FILE *out, struct json_object *map)
{
	size_t index = 0;

	json_object_object_foreach(map, name, value) {
		(void)value;
		if (beyond(index, MAX_ITEMS)) {
			html(out, " and %llu more", (__u64)json_object_object_length(map) - index);
			break;
		}
		html(out, "%s%s", index++ ? ", " : "", name);
	}
}

static void print_small(FILE *out, const char *label, struct json_object *map)
{
	if (!json_object_object_length(map))
		return;
	html(out, " <small>%s ", label);
	print_names(out, map);
	html(out, "</small>");
}

static void print_users(FILE *out, struct json_object *entry)
{
	struct json_object *maps = must(json_object_new_object()), *user, *peer;

	json_for_each(user, list_in(entry, "users")) {
		add_amount(entry_in(maps, "services"), service_in(user), 1);
		for_each_column(column, columns_of("host port"))
			if (member(user, column->key))
				add_amount(entry_in(maps, column->key),
					   member_text(user, column->key), 1);
		json_for_each(peer, list_in(user, "peers"))
			add_amount(entry_in(maps, "peers"), json_object_get_string(peer), 1);
		if (flag_in(user, "more_peers"))
			add_amount(entry_in(maps, "peers"), "others", 1);
	}
	html(out, "<td class=\"users\">");
	print_names(out, entry_in(maps, "services"));
	print_small(out, "on", entry_in(maps, "host"));
	print_small(out, "port", entry_in(maps, "port"));
	print_small(out, "with", entry_in(maps, "peers"));
	html(out, "\n");
	json_object_put(maps);
}

static void print_level(FILE *out, const char *level)
{
	const char *colour = "dim";

	if (!strcmp(level, standing_names[STANDING_WEAK]))
		colour = "weak";
	else if (!strcmp(level, standing_names[STANDING_QUANTUM]))
		colour = "quantum";
	html(out, "<span class=\"tag %s\">%s</span>", colour, level);
}

static void print_service(FILE *out, struct json_object *group)
{
	struct json_object *finding = member(group, "finding"), *line;
	__u64 nr_lines = length_of(group, "evidence");

	html(out, "<tr><td><b>%s</b> <small>", words_in(group, "service"));
	if (json_object_object_length(member(group, "hosts")))
		print_names(out, member(group, "hosts"));
	else if (amount_in(group, "count") == 1)
		html(out, "%s", words_in(member(finding, "owner"), "executable"));
	html(out, "</small><td><ul>");
	for_each_shown(line, list_in(group, "evidence"), MAX_ITEMS) {
		html(out, "<li>%s <span class=\"dim\">&times;&nbsp;%llu</span>",
		     words_in(line, "text"), amount_in(line, "count"));
		if (flag_in(line, "new"))
			html(out, " <span class=\"tag weak\">new</span>");
	}
	if (flag_in(group, "more_evidence"))
		html(out, "<li class=\"dim\">and more");
	else if (beyond(nr_lines - 1, MAX_ITEMS))
		html(out, "<li class=\"dim\">and %llu more", nr_lines - MAX_ITEMS);
	html(out, "</ul>");
	if (member(finding, "reason"))
		html(out, "<small>Excepted %s%s: %s</small>",
		     member(finding, "expires") ? "until " : "for good",
		     words_in(finding, "expires"), words_in(finding, "reason"));
	html(out, "\n");
}

static void print_rule(FILE *out, struct json_object *groups, bool to_do)
{
	struct json_object *finding = member(json_object_array_get_idx(groups, 0), "finding");
	struct json_object *group;

	html(out, "<div class=\"card\"><h3>%s ", words_in(finding, "summary"));
	print_level(out, words_in(finding, "level"));
	html(out, "</h3>");
	if (to_do)
		html(out, "<p><b>What to do:</b> %s</p>", words_in(finding, "advice"));
	html(out, "<p><small>Rule %s &middot; %s</small></p>\n", words_in(finding, "rule"),
	     words_in(finding, "source"));
	html(out, "<table><thead><tr><th class=\"owner\">Service<th>Evidence<tbody>\n");
	for_each_shown(group, groups, MAX_SERVICES)
		print_service(out, group);
	html_end_table(out, json_object_array_length(groups), MAX_SERVICES);
}

/* A card for each rule, in the order of its most urgent finding. */
static void print_findings(FILE *out, struct json_object *report, const char *key)
{
	struct json_object *groups = summary_findings(report, key), *group, *rules, *rule;
	struct json_object *by_rule = must(json_object_new_object());

	json_for_each(group, groups) {
		const char *name = words_in(member(group, "finding"), "rule");

		json_object_array_add(array_in(by_rule, name), json_object_get(group));
	}
	rules = values_of(by_rule);
	for_each_shown(rule, rules, MAX_RULES)
		print_rule(out, rule, !strcmp(key, "findings"));
	tell_of_rest(out, json_object_array_length(rules), MAX_RULES);
	json_object_put(rules);
	json_object_put(by_rule);
	json_object_put(groups);
}

static void print_certificate(FILE *out, struct json_object *protocol, const char *type,
			      const char *bits, const char *signature)
{
	html(out, "<td>%s", member_text(protocol, type) ?: "-");
	if (member(protocol, bits))
		html(out, "&nbsp;%s", member_text(protocol, bits));
	html(out, " <small>%s</small>", words_in(protocol, signature));
}

static void print_protocol(FILE *out, struct json_object *protocol)
{
	html(out, "<td>%s&nbsp;%s <small>%s</small><td><span class=\"%s\">%s</span> <small>%s</small>",
	     words_in(protocol, "protocol"), words_in(protocol, "version"),
	     words_in(protocol, "role"), flag_in(protocol, "post_quantum") ? "good" : "",
	     member_text(protocol, "group") ?: "no named group",
	     words_in(protocol, "cipher_suite"));
	if (member(protocol, "mac"))
		html(out, " <small>%s</small>", words_in(protocol, "mac"));
	html(out, " <small>%s</small>", words_in(protocol, "signature"));
	print_certificate(out, protocol, "key_type", "key_bits", "certificate_signature");
	print_certificate(out, protocol, "peer_key_type", "peer_key_bits",
			  "peer_certificate_signature");
	html(out, "<td class=\"number\">%llu", amount_in(protocol, "handshakes"));
	if (amount_in(protocol, "resumed"))
		html(out, " <small>%llu resumed</small>", amount_in(protocol, "resumed"));
	print_users(out, protocol);
}

static void print_parameters(FILE *out, struct json_object *algorithm)
{
	struct json_object *names = must(json_object_new_object()), *each;

	json_for_each(each, list_in(algorithm, "parameters")) {
		const char *name = member_text(each, "parameter_set") ?: member_text(each, "curve");
		const char *unknown = unknown_in(each, words_in(algorithm, "algorithm"));
		char *bits = xasprintf("%s bits", words_in(each, "key_bits"));

		if (name || member(each, "key_bits"))
			add_amount(names, name ?: bits, 1);
		if (member(each, "purpose"))
			add_amount(names, member_text(each, "purpose"), 1);
		if (unknown)
			add_amount(names, strcmp(unknown, "purpose") ? "unknown size" :
				   "unknown purpose", 1);
		free(bits);
	}
	html(out, "<td>");
	print_names(out, names);
	json_object_put(names);
}

static void print_algorithm(FILE *out, struct json_object *algorithm)
{
	char buffer[HUMAN_SIZE];

	html(out, "<td>%s <small>%s</small><td>", words_in(algorithm, "algorithm"),
	     words_in(algorithm, "standard"));
	print_level(out, words_in(algorithm, "standing"));
	print_parameters(out, algorithm);
	html(out, "<td class=\"number\">%llu <small>%s</small><td class=\"number\">%s",
	     amount_in(algorithm, "operations"), flag_in(algorithm, "estimated") ? "estimated" : "",
	     human_bytes(buffer, amount_in(algorithm, "bytes")));
	print_users(out, algorithm);
}

static void print_kdf(FILE *out, struct json_object *kdf)
{
	html(out, "<td>%s<td class=\"number\">%s<td class=\"number\">%s<td class=\"number\">%llu",
	     words_in(kdf, "kdf"), member_text(kdf, "cost") ?: "-",
	     member_text(kdf, "memory_kib") ?: "-", amount_in(kdf, "derivations"));
	print_users(out, kdf);
}

static void print_device(FILE *out, struct json_object *device)
{
	char bytes[HUMAN_SIZE], time[HUMAN_SIZE];

	html(out, "<td>%s <small>%s %s %s</small><td>%s<td>%s <small>%s</small>",
	     words_in(device, "device"), words_in(device, "layer"), words_in(device, "netns"),
	     words_in(device, "host"), words_in(device, "algorithm"),
	     member_text(device, "acceleration") ?: "not known", words_in(device, "driver"));
	html(out, "<td class=\"number\">%llu<td class=\"number\">%s<td class=\"number\">%s\n",
	     amount_in(device, "operations"), human_bytes(bytes, amount_in(device, "bytes")),
	     human_ns(time, amount_in(device, "crypto_time_ns")));
}

static void print_request(FILE *out, struct json_object *request)
{
	html(out, "<td>%s <small>%s %s</small><td>%s<td>%s<td>%s %s<td class=\"number\">%llu\n",
	     words_in(request, "command"), words_in(request, "host"), words_in(request, "cgroup"),
	     words_in(request, "type"), words_in(request, "algorithm"), words_in(request, "result"),
	     words_in(request, "error"), amount_in(request, "requests"));
}

static void print_gap(FILE *out, struct json_object *gap)
{
	bool expected = flag_in(gap, "expected");

	html(out, "<td>%s<td>%s<td><span class=\"tag %s\">%s</span>\n", words_in(gap, "subject"),
	     words_in(gap, "reason"), expected ? "dim" : "weak",
	     expected ? "expected" : "incomplete");
}

static void print_table(FILE *out, struct json_object *rows, const char *titles,
			void (*print_cells)(FILE *out, struct json_object *row))
{
	struct json_object *row;

	if (!json_object_array_length(rows)) {
		html(out, "<p class=\"dim\">None.</p>\n");
		return;
	}
	begin_table(out, titles);
	for_each_shown(row, rows, MAX_ROWS) {
		html(out, "<tr>");
		print_cells(out, row);
	}
	html_end_table(out, json_object_array_length(rows), MAX_ROWS);
}

static void print_gaps(FILE *out, struct json_object *report)
{
	struct json_object *gaps = summary_gaps(report), *hosts = must(json_object_new_object());
	struct json_object *each;

	json_for_each(each, list_in(report, "hosts"))
		if (!flag_in(each, "complete"))
			add_amount(hosts, words_in(each, "host"), 1);
	if (json_object_object_length(hosts)) {
		html(out, "<p>Incomplete: ");
		print_names(out, hosts);
		html(out, ".</p>\n");
	}
	print_table(out, gaps, "Subject,Reason,", print_gap);
	html(out, "<ul class=\"dim\">");
	for_each_shown(each, list_in(report, "notes"), MAX_ROWS)
		html(out, "<li>%s", json_object_get_string(each));
	html(out, "</ul>\n");
	json_object_put(gaps);
	json_object_put(hosts);
}

static void print_tile(FILE *out, __u64 number, const char *colour, const char *label)
{
	html(out, "<div><b class=\"%s\">%llu</b> %s</div>", number ? colour : "", number, label);
}

static void print_tiles(FILE *out, struct json_object *report)
{
	__u64 total = amount_in(member(report, "handshakes"), "total");
	char *share = summary_share(amount_in(member(report, "handshakes"), "post_quantum"), total);
	const char *weak = standing_names[STANDING_WEAK];
	const char *quantum = standing_names[STANDING_QUANTUM];

	html(out, "<div class=\"tiles\">");
	print_tile(out, count_findings(report, "level", weak), "weak", weak);
	print_tile(out, count_findings(report, "level", quantum), "quantum", quantum);
	if (member(report, "baseline")) {
		print_tile(out, count_findings(report, "new", "true"), "weak", "new");
		print_tile(out, length_of(report, "gone"), "good", "gone");
	}
	if (total)
		html(out, "<div><b>%s</b> of handshakes are post-quantum</div>", share);
	html(out, "</div>\n");
	free(share);
}

static void print_head(FILE *out, struct json_object *report)
{
	char *title = summary_title(report), *time = summary_time(report);
	char *verdict = summary_verdict(report);

	html_begin(out, title);
	html(out, "<header><h1>%s</h1>\n<p class=\"dim\">Watched %s &middot; policy %s", title,
	     time, words_in(report, "policy"));
	if (member(report, "baseline"))
		html(out, " &middot; baseline %s", member_text(report, "baseline"));
	html(out, "</p>\n<p class=\"verdict\">Verdict: %s", verdict);
	if (!flag_in(report, "complete"))
		html(out, "; <a href=\"#not_covered\">not everything was covered</a>");
	html(out, "</p>\n");
	print_tiles(out, report);
	free(time);
	free(title);
	free(verdict);
}

/* A section is named for its member of the report. It is a table, or has a function. */
static const struct section {
	const char *key, *title;
	bool always;
	const char *titles;
	void (*print)(FILE *out, struct json_object *row_or_report);
	const char *note;
} sections[] = {
	{ "findings", "Findings", true },
	{ "gone", "Gone since the baseline" },
	{ "excepted", "Exceptions" },
	{ "migration", "Post-quantum migration", true, NULL, html_migration },
	{ "protocols", "Protocols", true,
	  "Version,Group / suite / signature,Own certificate,Peer's certificate,#Handshakes,Users",
	  print_protocol },
	{ "algorithms", "Algorithms", true,
	  "Algorithm,Standing,Parameters and purposes,#Operations,#Bytes,Users", print_algorithm,
	  "A standing judges the algorithm alone. A finding is a use that the policy forbids." },
	{ "kdfs", "KDFs", false, "KDF,#Cost,#Memory in KiB,#Derivations,Users", print_kdf },
	{ "devices", "Devices", false, "Device,Algorithm,Driver,#Operations,#Bytes,#CPU time",
	  print_device },
	{ "af_alg", "AF_ALG", false, "Program,Type,Algorithm,Result,#Requests", print_request },
	{ "not_covered", "Not covered", true, NULL, print_gaps },
};

static void print_section(FILE *out, struct json_object *report, const struct section *section)
{
	html(out, "<section id=\"%s\"><h2>%s</h2>\n", section->key, section->title);
	if (section->note)
		html(out, "<p class=\"dim\">%s</p>\n", section->note);
	if (section->titles)
		print_table(out, list_in(report, section->key), section->titles, section->print);
	else if (section->print)
		section->print(out, report);
	else if (length_of(report, section->key))
		print_findings(out, report, section->key);
	else
		html(out, "<p class=\"dim\">None.</p>\n");
	html(out, "</section>\n");
}

void inventory_print_html(FILE *out, struct json_object *report)
{
	const struct section *shown[ARRAY_SIZE(sections)];
	size_t nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (sections[i].always || length_of(report, sections[i].key))
			shown[nr++] = &sections[i];
	print_head(out, report);
	html(out, "<nav>");
	for (size_t i = 0; i < nr; i++)
		html(out, "<a href=\"#%s\">%s</a> ", shown[i]->key, shown[i]->title);
	html(out, "</nav></header>\n<main>\n");
	for (size_t i = 0; i < nr; i++)
		print_section(out, report, shown[i]);
	html(out, "</main>\n");
	html_end(out);
}
