// SPDX-License-Identifier: GPL-2.0
/* An inventory of what runs now. */
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/inventory/audit.h"
#include "source/af_alg/binds.h"
#include "source/samples.h"
#include "sys/owners.h"

#define READ_MS 250

static __u64 started;
static bool outlived;
static pid_t drafter;

static void take_use(const struct usage *usage)
{
	inventory_add(&audit.inventory, usage);
}

/* Its detail says for which device, and its address in which subsystem. */
static void take_cause(const struct usage *ran, const struct usage *caused)
{
	struct usage count = *caused, detail = bare_detail(caused, caused->ops);

	if (!wants_usage(caused))
		return;
	inventory_add_device(&audit.inventory, caused);
	count.device = NULL;
	take_use(&count);
	if (caused->device && caused->ops)
		take_use(&detail);
}

static void take_request(const struct usage *usage)
{
	inventory_add_request(&audit.inventory, usage);
}

static void note_gaps(bool partial)
{
	gaps_clear();
	if (partial)
		gap_add("scope", "report", "this is partial: the watch had not ended");
	else if (session_cut_short())
		gap_add("scope", options.command[0], "it was stopped before its end");
	else
		session_gaps();
	if (outlived)
		gap_add("scope", options.command[0],
			"some of its children outlived it, and are counted no further");
	if (options.tree || options.pid || options.cgroup)
		gap_add("scope", "kernel workers and interrupts",
			"received traffic, late writeback and their other work for the %s",
			options.tree ? "command show with -a" :
				       "scope show only for the whole machine")->expected = true;
	if (options.some_algorithms)
		gap_add("scope", "other algorithms", "left out by --algorithm")->expected = true;
	if (!options.user)
		gap_add("half", "user half", "left out by --kernel-only")->expected = true;
	samples_gaps();
	binds_gaps();
	user_half_gaps();
	gap_lost("report", audit.inventory.overflow, "operations or binds came after its last row");
}

static void add_scope(struct json_object *report, const char *host)
{
	char process[32];

	snprintf(process, sizeof(process), "process %d", options.pid);
	json_add_text(report, "scope", options.tree ? "command" : options.pid ? "process" :
				       options.cgroup ? "cgroup" : "machine");
	json_add_text(report, "subject", options.tree ? options.command[0] : options.pid ? process :
					 options.cgroup_path ?: host);
	/* Its arguments may hold secrets. */
	json_add_text(report, "command", options.command ? options.command[0] : NULL);
}

static bool write_report(FILE *out, bool partial, int status)
{
	struct json_object *report = json_report();
	struct utsname machine;

	uname(&machine);
	json_add_text(report, "host", machine.nodename);
	json_add_text(report, "kernel", machine.release);
	add_scope(report, machine.nodename);
	if (options.command && !partial)
		json_add_u64(report, "command_status", status);
	json_add_bool(report, "user_half", user_half.fed);
	json_add_text(report, "started", utc_text(started));
	json_add_u64(report, "duration_ns", session_elapsed_ns());
	json_add_bool(report, "partial", partial);
	note_gaps(partial);
	inventory_settle(&audit.inventory, NULL);
	inventory_walk(&audit.inventory, audit_judge);
	return audit_write(out, report);
}

/* A copy of this process writes it, so that we go on reading however long that takes. */
static void write_draft(void)
{
	FILE *out;

	if (!output_replaces() || session_elapsed_ns() < audit.next_draft_ns ||
	    (drafter > 0 && !waitpid(drafter, NULL, WNOHANG)))
		return;
	audit.next_draft_ns = session_elapsed_ns() + audit.interval_ns;
	user_half_update(true);
	user_half_read(take_use);
	drafter = fork();
	if (drafter < 0)
		say("cannot write a partial report: %m");
	if (drafter)
		return;
	out = output_open(options.output);
	_exit(!out || !write_report(out, true, 0));
}

static void watch(void)
{
	pid_t command = session_prepare(), tree = options.tree ? command : 0;
	int urgent;

	binds_start(tree, take_request);
	started = now_ns();
	urgent = samples_start(tree, true, take_use, take_cause);
	session_start();
	while (session_wait(READ_MS, urgent) != SESSION_OVER) {
		samples_read();
		user_half_read(take_use);
		binds_read();
		owners_sweep();
		write_draft();
	}
	/* A feed knows by name the processes that outlive the command. */
	if (!session_cut_short() && user_half.feed)
		feed_await_command(user_half.feed);
	else if (!session_cut_short())
		outlived = samples_outlived(FEED_OUTLIVE_MS);
	user_half_update(true);
	binds_stop();
	samples_stop();
}

int audit_live(void)
{
	FILE *out = command_begin(NEED_ROOT | NEED_MODULE);
	int status;

	options.details = true;
	watch();
	status = session_finish();
	user_half_stop(take_use);
	if (drafter > 0)
		waitpid(drafter, NULL, 0);
	if (!write_report(out, false, status))
		return EXIT_FAILURE;
	return audit.fail_on ? audit_verdict(status ? options.command[0] : NULL, status) : status;
}
