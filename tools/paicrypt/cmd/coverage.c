// SPDX-License-Identifier: GPL-2.0
/* paicrypt coverage: the running programs whose crypto the user half cannot count. */
#include "cmd/command.h"

#define KEY_COUNTED 0x100

static bool with_counted;

static const struct argp_option coverage_options[] = {
	{ "counted", KEY_COUNTED, NULL, 0, "List the libraries that can be counted too" },
	{}
};

static error_t coverage_parse(int key, char *arg, struct argp_state *state)
{
	if (key != KEY_COUNTED)
		return ARGP_ERR_UNKNOWN;
	with_counted = true;
	return 0;
}

static int coverage_run(void)
{
	struct feed_scope scope = { .pid = options.pid, .cgroup = options.cgroup };
	struct json_object *report = json_report();
	struct crypto_uses uses, shown = {};
	FILE *out = command_begin(0);
	int denied = crypto_survey(&scope, &uses);
	struct table table;
	size_t counted = 0;

	if (denied < 0)
		return EXIT_FAILURE;
	shown.use = xcalloc(uses.nr, sizeof(*shown.use));
	for (size_t i = 0; i < uses.nr; i++) {
		counted += !uses.use[i].reason;
		if (with_counted || uses.use[i].reason)
			shown.use[shown.nr++] = uses.use[i];
	}
	if (denied)
		gap_add("scope", "processes",
			"could not look into %d of the processes: run this with sudo", denied);
	table = libraries_table(&shown);
	json_add_u64(report, "processes_denied", denied);
	if (shown.nr || options.format != FORMAT_TEXT)
		report_print(out, report, "libraries", &table);
	if (options.format == FORMAT_TEXT)
		fprintf(out, "%sCrypto libraries in running processes: %zu can be counted, %zu cannot.\n",
			shown.nr ? "\n" : "", counted, uses.nr - counted);
	free(shown.use);
	crypto_uses_free(&uses);
	return command_end(out, EXIT_SUCCESS);
}

static const struct command coverage = {
	.name = "coverage",
	.summary = "list running programs whose crypto cannot be counted",
	.takes = TAKES_REPORT | TAKES_SCOPE,
	.refusals = { { -1, "it lists libraries, and counts nothing" } },
	.argp = {
		coverage_options, coverage_parse, NULL,
		"List the running programs that carry crypto which the user half does not count, such as Java, a version that does not check out, or code of their own. It needs no module.\v"
		"Examples:\n"
		"  paicrypt coverage\n"
		"  paicrypt coverage --counted --cgroup system.slice --json",
	},
	.run = coverage_run,
};

REGISTER_COMMAND(coverage);
