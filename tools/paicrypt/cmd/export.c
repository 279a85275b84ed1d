// SPDX-License-Identifier: GPL-2.0
/* paicrypt export: keep a file of metrics up to date, for node_exporter's textfile collector. */
#include <sys/param.h>

#include "base/text.h"
#include "cmd/command.h"
#include "format/prometheus.h"
#include "model/devices.h"
#include "source/policy/load.h"
#include "source/samples.h"
#include "sys/owners.h"

#define READ_MS		500
#define MAX_SERIES	1000000
/* With more series of removed cgroups than this, none of them lingers. */
#define MAX_LINGERING	1000
#define MAX_DEVICE_SERIES 4000
#define DEVICE_IDLE_NS	(24 * 3600 * NSEC_PER_SEC)

enum { KEY_MAX_SERIES = 0x100, KEY_LINGER, KEY_POLICY };

static __u64 interval_ns = 15 * NSEC_PER_SEC, linger_ns = 300 * NSEC_PER_SEC;
static size_t max_series = 10000;
static const char *policy;

static struct monitor monitor;
static struct group *series, *devices;
static size_t nr_series;	/* those of real cgroups, which have a path */
static __u64 expiry;		/* the series of a cgroup that was gone by then go */

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == 'i')
		interval_ns = parse_duration_ns("--interval", arg);
	else if (key == KEY_MAX_SERIES)
		max_series = parse_number("--max-series", arg, 0, MAX_SERIES);
	else if (key == KEY_LINGER)
		linger_ns = parse_duration_ns("--linger", arg);
	else if (key == KEY_POLICY && policy)
		die_usage("give one --policy, and no more");
	else if (key == KEY_POLICY)
		policy = arg;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* Two paths can have one label, and two equal series would spoil the whole file. */
static void take_count(const struct usage *usage)
{
	char *label = text_safe(usage->cgroup ?: OWNER_INTERRUPT);
	struct usage labelled = *usage;
	struct group *one;

	labelled.cgroup = usage->ops || usage->bytes || usage->caused_ops || usage->caused_bytes ||
			  usage->ns ? label : NULL;
	if (usage->context == PAI_CRYPTO_CTX_IRQ)
		labelled.context = PAI_CRYPTO_CTX_TASK;
	if (labelled.cgroup && *label == '/' && nr_series >= max_series &&
	    !group_find(group_find(series, &labelled), &labelled))
		labelled.cgroup = OWNER_OTHER;
	one = group_add(series, &labelled);
	one->sum.gone_since = 0;
	if (one->sum.cgroup && *one->sum.cgroup == '/' && !one->sum.path) {
		group_label(&one->sum.path, usage->cgroup);
		nr_series++;
	}
	free(label);
}

static void take(const struct usage *usage)
{
	struct usage own = *usage;

	own.caused_ops = usage->ops;
	own.caused_bytes = usage->bytes;
	if (usage->form == USAGE_COUNT)
		take_count(&own);
	monitor_add(&monitor, usage);
}

/* In a scope, the runner is no part of the machine's totals, so the cause takes its place. */
static void take_cause(const struct usage *ran, const struct usage *caused)
{
	struct usage share = *caused;

	if (!wants_usage(caused))
		return;
	share.caused_ops = caused->ops;
	share.caused_bytes = caused->bytes;
	share.first_seen = caused->time;
	share.last_seen = caused->time;
	if (!options.pid && !options.cgroup) {
		take_count(ran);
		share.ops = 0;
		share.bytes = 0;
	}
	take_count(&share);
	devices_add(devices, caused, MIN(max_series, MAX_DEVICE_SERIES));
	monitor_add(&monitor, caused);
}

static bool is_long_idle(struct group *device)
{
	return device->sum.last_seen + DEVICE_IDLE_NS < now_ns();
}

static bool has_expired(struct group *one)
{
	bool expired = one->sum.gone_since && one->sum.gone_since <= expiry;

	nr_series -= expired;
	return expired;
}

/* Call after printing: drops the series of removed cgroups that have had their time. */
static void expire(void)
{
	__u64 now = now_ns();
	size_t nr_gone = 0;

	for_each_part(total, series) {
		for_each_part(one, total) {
			bool gone = one->sum.path && !owners_cgroup_exists(one->sum.path);

			one->sum.gone_since = gone ? one->sum.gone_since ?: now : 0;
			nr_gone += gone;
		}
	}
	expiry = now;
	if (nr_gone <= MAX_LINGERING && nr_series < max_series)
		expiry -= MIN(now, linger_ns);
	for_each_part(total, series)
		group_drop(total, has_expired);
	group_drop(devices, is_long_idle);
}

static bool write_metrics(FILE *out)
{
	if (!out)
		return false;
	user_half_update(true);
	user_half_read(take);
	prometheus_print(out, series, nr_series, max_series, devices, &monitor);
	return output_close(out);
}

/* A write that fails leaves the old file, and the next one has all the counts. */
static void watch(int urgent)
{
	int period_ms = MIN(interval_ns / NSEC_PER_MSEC, READ_MS);
	__u64 heard, written = now_ns();

	while (session_wait(period_ms, urgent) != SESSION_OVER) {
		samples_read();
		heard = user_half_read(take);
		owners_sweep();
		monitor_tick(&monitor, now_ns(), heard);
		if (now_ns() - written < interval_ns)
			continue;
		written = now_ns();
		if (options.output && write_metrics(output_open(options.output)))
			expire();
	}
}

static int export_run(void)
{
	int urgent, status;
	FILE *out;

	monitor = monitor_new(policy_load(policy), max_series);
	out = command_begin(NEED_ROOT | NEED_MODULE);
	options.details = true;
	/* Their libraries count from then on, and each new path would cost memory for good. */
	options.lists_no_late = true;
	options.format = FORMAT_PROMETHEUS;
	series = group_new(levels_of(PROMETHEUS_SERIES));
	devices = group_new(levels_of(DEVICE_KEYS));
	session_prepare();
	urgent = samples_start(0, false, take, take_cause);
	if (options.output && !write_metrics(out))
		return EXIT_FAILURE;

	session_start();
	watch(urgent);
	samples_stop();
	status = session_finish();
	user_half_stop(take);
	monitor_finish(&monitor);
	if (options.output)
		out = output_open(options.output);
	return write_metrics(out) ? status : EXIT_FAILURE;
}

static const struct argp_option option_list[] = {
	{ "interval", 'i', "TIME", 0, "Replace the file this often (15s)" },
	{ "policy", KEY_POLICY, "NAME|FILE", 0, "Judge by default, nist, cnsa2 or a file" },
	{ "max-series", KEY_MAX_SERIES, "N", 0,
	  "At most N series by cgroup or service in a metric; the rest is \"(other)\" (10000)" },
	{ "linger", KEY_LINGER, "TIME", 0, "Keep a removed cgroup's series this long (5m)" },
	{}
};

static const struct command export = {
	.name = "export",
	.summary = "Keep a file of Prometheus metrics up to date",
	.takes = TAKES_LIVE | TAKES_OUTPUT | TAKES_SCOPE | TAKES_ALGORITHM | TAKES_HALVES |
		 TAKES_BUDGET | USER_BY_DEFAULT,
	.refusals = { { -1, "its series follow work from CPU to CPU" } },
	.argp = {
		option_list, parse_option, "[-- COMMAND [ARG...]]",
		"Count the whole machine's crypto by algorithm, half and cgroup, with its\n"
		"handshakes and a policy's findings, for node_exporter's textfile collector.\n"
		"Without --output, print the metrics once, at the end.\n"
		"\vExamples:\n"
		"  sudo paicrypt export -o /var/lib/prometheus/node-exporter/pai_crypto.prom\n"
		"  sudo paicrypt export --kernel-only --duration 10",
	},
	.run = export_run,
};

REGISTER_COMMAND(export);
