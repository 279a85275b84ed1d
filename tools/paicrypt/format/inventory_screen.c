// SPDX-License-Identifier: GPL-2.0
/*
 * An inventory on one screen, whatever it holds. Each finding gets a line, the most urgent
 * first, and lines that are left go to advice. The last line says what did not fit.
 */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/inventory.h"
#include "format/summary.h"

#define WIDTH		80
#define HEIGHT		23	/* and the shell's prompt */
#define MORE		"..."
#define INDENT		"           "

/* The lines that what has gone has at most, and that gaps have however many findings there are. */
#define GONE_LINES	2
#define GAP_LINES	2

#define nr_in json_object_array_length

/* How many bytes fit. The terminal's locale may not be ours, so all but ASCII counts as wide. */
static int fitting(const char *text, size_t width)
{
	int length = 0;

	for (; text[length]; length++) {
		unsigned char byte = text[length];
		size_t own = byte < 0x80 ? 1 : byte < 0xc0 ? 0 : 2;

		if (own > width)
			break;
		width -= own;
	}
	return length;
}

/* Adds a line in which only @text gives way. */
static void add_clipped(struct json_object *lines, const char *start, const char *text,
			const char *end)
{
	size_t width = WIDTH - strlen(start) - strlen(end);
	const char *more = text[fitting(text, width)] ? MORE : "";

	add_line(lines, "%s%.*s%s%s", start, fitting(text, width - strlen(more)), text, more, end);
}

/* Later lines have blanks in place of @start. */
static void add_wrapped(struct json_object *lines, const char *start, const char *text)
{
	for (int indent = strlen(start); *(text += strspn(text, " ")); start = "") {
		int length = fitting(text, WIDTH - indent);
		const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		if (space)
			length = space - text;
		add_line(lines, "%-*s%.*s", indent, start, length, text);
		text += length;
	}
}

static void cut_to(struct json_object *lines, size_t nr)
{
	if (nr < nr_in(lines))
		json_object_array_del_idx(lines, nr, nr_in(lines) - nr);
}

/* Whole and with its advice, if *@spare further lines are enough. No later one gets more. */
static void add_finding(struct json_object *lines, struct json_object *group, size_t *spare,
			struct json_object *advised)
{
	struct json_object *finding = member(group, "finding");
	const char *start = is_weak(finding) ? "  weak     " : "  quantum  ";
	const char *advice = words_in(finding, "advice");
	size_t hosts = json_object_object_length(member(group, "hosts")), end = nr_in(lines) + 1;
	size_t more = length_of(group, "evidence") - 1;
	char *text = flag_in(group, "new") ? xstrdup("NEW") : NULL, count[32], rest[32] = "";

	sprintf(count, "%zu hosts", hosts);
	if (hosts)
		append(&text, " on ",
		       hosts > 1 ? count : words_in(member(finding, "owner"), "host"));
	append(&text, ": ", words_in(json_object_array_get_idx(list_in(group, "evidence"), 0),
				     "text"));
	if (more || flag_in(group, "more_evidence"))
		sprintf(rest, flag_in(group, "more_evidence") ? " (and over %zu more)" :
		       " (and %zu more)", more);
	append(&text, "", rest);
	add_wrapped(lines, start, text);
	if (!member(advised, advice))
		add_wrapped(lines, INDENT "> ", advice);
	add_amount(advised, advice, 1);
	if (nr_in(lines) <= end + *spare) {
		*spare -= nr_in(lines) - end;
	} else {
		*spare = 0;
		text[strlen(text) - strlen(rest)] = '\0';
		cut_to(lines, end - 1);
		add_clipped(lines, start, text, rest);
	}
	free(text);
}

/* In @room lines, each under its service. Returns how many are left out. */
static size_t add_findings(struct json_object *lines, struct json_object *report, size_t room)
{
	struct json_object *groups = summary_findings(report, "findings"), *each;
	struct json_object *maps = must(json_object_new_object());
	struct json_object *services = entry_in(maps, "services");
	size_t left = length_of(report, "findings"), shown = 0;

	json_for_each(each, groups) {
		size_t need = member(services, words_in(each, "service")) ? 1 : 2;

		if (need > room)
			break;
		array_in(services, words_in(each, "service"));
		left -= amount_in(each, "count");
		room -= need;
		shown++;
	}
	cut_to(groups, shown);
	json_for_each(each, groups)
		add_finding(member(services, words_in(each, "service")), each, &room,
			    entry_in(maps, "advised"));
	json_object_object_foreach(services, service, own) {
		add_line(lines, "%s", service);
		json_for_each(each, own)
			json_object_array_add(lines, json_object_get(each));
	}
	json_object_put(groups);
	json_object_put(maps);
	return left;
}

static size_t add_gone(struct json_object *lines, struct json_object *report)
{
	struct json_object *groups = summary_findings(report, "gone"), *group;
	size_t left = length_of(report, "gone");

	cut_to(groups, GONE_LINES);
	json_for_each(group, groups) {
		add_line(lines, "  gone from %s: %s", words_in(group, "service"),
			 words_in(member(group, "finding"), "summary"));
		left -= amount_in(group, "count");
	}
	json_object_put(groups);
	return left;
}

/* Up to the last line but one. One is wrapped only if all the others still get a line. */
static size_t add_gaps(struct json_object *lines, struct json_object *report)
{
	struct json_object *gaps = summary_gaps(report), *gap;
	size_t left = nr_in(gaps);

	add_line(lines, "%s", summary_gaps_title(report));
	cut_to(gaps, HEIGHT - 1 - nr_in(lines));
	json_for_each(gap, gaps) {
		char *text = xasprintf("%s: %s", words_in(gap, "subject"), words_in(gap, "reason"));
		const char *start = flag_in(gap, "expected") ? "- " : "! ";
		size_t before = nr_in(lines);

		add_wrapped(lines, start, text);
		if (nr_in(lines) + --left >= HEIGHT) {
			cut_to(lines, before);
			add_clipped(lines, start, text, "");
		}
		free(text);
	}
	json_object_put(gaps);
	return left;
}

static void add_left_out(char **list, size_t count, const char *what)
{
	char *text = xasprintf("%zu %s%s", count, what, plural(count));

	if (count)
		append(list, ", ", text);
	free(text);
}

void inventory_print_screen(FILE *out, struct json_object *report)
{
	struct json_object *lines = summary_head(report), *line;
	struct json_object *screen = must(json_object_new_array());
	size_t gone = add_gone(lines, report), gaps = length_of(report, "not_covered");
	char *handshakes = summary_handshakes(report), *rest = NULL;
	/* Two empty lines, the handshakes, the gaps' title, gaps, and the last. */
	size_t room = HEIGHT - nr_in(lines) - 5 - (gaps < GAP_LINES ? gaps : GAP_LINES);

	if (length_of(report, "findings"))
		add_line(lines, "%s", "");
	add_left_out(&rest, add_findings(lines, report, room), "more finding");
	add_line(lines, "%s", "");
	add_line(lines, "%s", handshakes);
	if (gaps)
		add_left_out(&rest, add_gaps(lines, report), "more gap");
	add_left_out(&rest, gone, "more past finding");
	if (length_of(report, "findings"))
		append(&rest, ", ", "all advice");
	add_left_out(&rest, length_of(report, "algorithms"), "algorithm");
	add_left_out(&rest, length_of(report, "devices"), "device row");
	add_left_out(&rest, length_of(report, "af_alg"), "AF_ALG use");
	if (rest)
		add_line(lines, "--full adds %s", rest);

	json_for_each(line, lines)
		add_clipped(screen, "", json_object_get_string(line), "");
	json_for_each(line, screen)
		fprintf(out, "%s\n", json_object_get_string(line));
	json_object_put(lines);
	json_object_put(screen);
	free(handshakes);
	free(rest);
}
