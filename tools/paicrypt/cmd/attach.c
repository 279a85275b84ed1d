// SPDX-License-Identifier: GPL-2.0
/* paicrypt attach: feed the user half, for perf and others to read. */
#include "cmd/command.h"
#include "model/group.h"

#define ESTIMATES "command algorithm operations bytes estimated="

static struct group *estimates;

static void take_estimate(const struct usage *usage)
{
	if (usage->ops || usage->bytes)
		group_add(estimates, usage);
}

/* In text, only what went wrong, and beside the command's output rather than in it. */
static void print_report(FILE *out)
{
	struct table uncovered = libraries_table(&user_half.uncovered), estimated;
	struct json_object *report = json_report(), *rows;

	json_add_u64(report, "duration_ns", session_elapsed_ns());
	json_add_u64(report, "lost", user_half.lost);
	json_add_gaps(report);
	rows = json_add_array(report, "estimates");
	for_each_part(part, estimates)
		json_add_usage(json_add_object(rows, NULL), &part->sum, ESTIMATES);
	estimated = table_of(columns_of(ESTIMATES), rows);

	if (user_half.lost)
		say("%llu " FEED_LOSSES, user_half.lost);
	if (estimated.nr_rows && options.format != FORMAT_JSON) {
		say("--max-overhead lifted probes; this is an estimate of what the counts lack:");
		table_print_text(stderr, &estimated);
	}
	if (options.format != FORMAT_TEXT || options.output) {
		report_print(out, report, "uncovered", &uncovered);
	} else if (uncovered.nr_rows) {
		say("these were loaded, and any use of them is missing from the counts:");
		table_print_text(stderr, &uncovered);
	}
}

static int attach_run(void)
{
	FILE *out = command_begin(NEED_FEED);
	int status;

	estimates = group_new(levels_of("command algorithm"));
	session_prepare();
	session_start();
	session_wait(-1, -1);
	status = session_finish();
	feed_await_command(user_half.feed);
	user_half_stop(take_estimate);
	user_half_gaps();
	session_gaps();
	print_report(out);
	return output_close(out) ? status : EXIT_FAILURE;
}

static const struct command attach = {
	.name = "attach",
	.summary = "count what programs do in crypto libraries, for perf's :u events",
	.takes = TAKES_LIVE | TAKES_REPORT | TAKES_SCOPE | TAKES_USER | TAKES_BUDGET |
		 SCOPE_IS_COMMAND | USER_BY_DEFAULT,
	.refusals = {
		{ TAKES_KERNEL_ONLY, "the kernel half needs no feeding; run perf alone" },
		{ -1, "it feeds every counter on every CPU; perf's events choose among them" },
	},
	.letter = { "lib", 'l' },
	.argp = {
		NULL, NULL, "[-- COMMAND [ARG...]]",
		"Feed the user half of the counters from OpenSSL, Go, GnuTLS and other libraries: for a command and its descendants, or else for the whole machine. At the end, report the crypto libraries that could not be counted.\v"
		"Examples:\n"
		"  paicrypt attach -- perf stat -e pai_crypto/SHA256/u -- openssl dgst file\n"
		"  paicrypt attach -a -- perf record -a -e pai_crypto/MD5/u -c 1 sleep 60\n"
		"  paicrypt attach --cgroup system.slice/nginx.service\n"
		"  paicrypt attach --lib /opt/app/lib/libcrypto.so.3 -- /opt/app/bin/test",
	},
	.run = attach_run,
};

REGISTER_COMMAND(attach);
