// SPDX-License-Identifier: GPL-2.0
/* The chart of the post-quantum migration: a bar for everything, and one for each service. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/inventory_html.h"
#include "model/counters.h"
#include "model/standing.h"

#define MAX_BARS 20

/* A bar is an object with a name, and an amount for each of these: its class, and its legend. */
static const char *const parts[][2] = {
	{ "safe", "post-quantum" },
	{ "classical", "classical" },
	{ "old", "classical, in a version before TLS 1.3" },
};

static __u64 left_to_do(struct json_object *bar)
{
	return amount_in(bar, "classical") + amount_in(bar, "old");
}

static int by_left_to_do(const void *a, const void *b)
{
	struct json_object *left = *(void *const *)a, *right = *(void *const *)b;

	return COMPARE(left_to_do(right), left_to_do(left)) ?:
	       strcmp(words_in(left, "name"), words_in(right, "name"));
}

static void print_bar(FILE *out, const char *name, struct json_object *bar)
{
	__u64 safe = amount_in(bar, "safe"), total = safe + left_to_do(bar);
	char *share = summary_share(safe, total);
	double x = 0;

	html(out, "<tr><td>%s<td class=\"bar\"><svg role=\"img\" aria-label=\"%s post-quantum\">",
	     name, share);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		__u64 amount = amount_in(bar, parts[i][0]);

		if (!amount || !total)
			continue;
		html(out, "<rect class=\"%s\" x=\"%f%%\" width=\"%f%%\" height=\"100%%\">"
		     "<title>%llu %s</title></rect>", parts[i][0], x, 100.0 * amount / total,
		     amount, parts[i][1]);
		x += 100.0 * amount / total;
	}
	html(out, "</svg><td class=\"number\">%s<td class=\"number\">%llu\n", share, total);
	free(share);
}

static void begin_bars(FILE *out, const char *what, const char *unit)
{
	html(out, "<table><thead><tr><th class=\"owner\">%s<th><th class=\"number\">Post-quantum"
	     "<th class=\"number\">%s<tbody>\n", what, unit);
}

static const char *part_of(struct json_object *protocol)
{
	if (flag_in(protocol, "post_quantum"))
		return "safe";
	if (!strcmp(words_in(protocol, "protocol"), PROTOCOL_NAME_SSH))
		return "classical";
	return strcmp(member_text(protocol, "version") ?: "1.3", "1.3") ? "old" : "classical";
}

static void add_handshakes(struct json_object *all, struct json_object *services,
			   struct json_object *protocol)
{
	struct json_object *user;

	add_amount(all, part_of(protocol), amount_in(protocol, "handshakes"));
	json_for_each(user, list_in(protocol, "users")) {
		struct json_object *bar = entry_in(services, service_in(user));

		json_add_text(bar, "name", service_in(user));
		add_amount(bar, part_of(protocol), amount_in(user, "handshakes"));
	}
}

static void add_signatures(struct json_object *bar, struct json_object *algorithm)
{
	const char *standing = words_in(algorithm, "standing");

	if (counter_kind(counter_by_name(words_in(algorithm, "algorithm"))) == PAI_KIND_SIGNATURE &&
	    strcmp(standing, standing_names[STANDING_UNKNOWN]))
		add_amount(bar, strcmp(standing, standing_names[STANDING_CURRENT]) ? "classical" :
			   "safe", amount_in(algorithm, "operations"));
}

static void print_totals(FILE *out, struct json_object *handshakes, struct json_object *signatures)
{
	html(out, "<div class=\"card\"><p class=\"legend\">");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		html(out, "<span><svg aria-hidden=\"true\"><rect class=\"%s\" width=\"100%%\" "
		     "height=\"100%%\"/></svg>%s</span> ", parts[i][0], parts[i][1]);
	html(out, "</p>");
	begin_bars(out, "In all", "Seen");
	if (json_object_object_length(handshakes))
		print_bar(out, "Handshakes, by key exchange", handshakes);
	if (json_object_object_length(signatures))
		print_bar(out, "Signatures made or verified", signatures);
	html_end_table(out, 0, 0);
}

static void print_services(FILE *out, struct json_object *services)
{
	struct json_object *bars = values_of(services), *bar;

	json_object_array_sort(bars, by_left_to_do);
	html(out, "<div class=\"card\">");
	begin_bars(out, "Service, with most left to do first", "Handshakes");
	json_for_each(bar, bars)
		if (!beyond(bar_index, MAX_BARS))
			print_bar(out, words_in(bar, "name"), bar);
	html_end_table(out, json_object_array_length(bars), MAX_BARS);
	json_object_put(bars);
}

void html_migration(FILE *out, struct json_object *report)
{
	struct json_object *sums = must(json_object_new_object()), *each;
	struct json_object *handshakes = entry_in(sums, "handshakes");
	struct json_object *signatures = entry_in(sums, "signatures");
	struct json_object *services = entry_in(sums, "services");

	json_for_each(each, list_in(report, "protocols"))
		add_handshakes(handshakes, services, each);
	json_for_each(each, list_in(report, "algorithms"))
		add_signatures(signatures, each);
	if (json_object_object_length(handshakes) || json_object_object_length(signatures))
		print_totals(out, handshakes, signatures);
	if (json_object_object_length(services))
		print_services(out, services);
	else
		html(out, "<p class=\"dim\">No handshakes were seen.</p>\n");
	json_object_put(sums);
}
