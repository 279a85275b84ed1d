// SPDX-License-Identifier: GPL-2.0
/*
 * The machine's totals are metrics of their own. Folding a removed cgroup into
 * another series instead would make rate() count its work a second time.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "base/util.h"
#include "format/prometheus.h"
#include "format/table.h"
#include "model/devices.h"
#include "source/samples.h"
#include "source/user_half.h"
#include "sys/coverage.h"

#define LABELS "algorithm cgroup half standing"

static const struct metric {
	const char *name, *column, *help;
	bool by_cgroup, sparse;
} metrics[] = {
	{ "operations_total", "operations", "Operations on the machine." },
	{ "bytes_total", "bytes", "Bytes processed on the machine." },
	{ "last_seen_timestamp_seconds", "last_seen", "When the algorithm was last used." },
	{ "estimated", "estimated",
	  "1 once --max-overhead has made the algorithm's totals inexact." },
	{ "estimated_operations_total", "estimated_operations",
	  "The part of the operations that was estimated, not counted." },
	{ "estimated_bytes_total", "estimated_bytes",
	  "The part of the bytes that was estimated, not counted." },
	{ "cgroup_estimated_operations_total", "estimated_operations",
	  "The part of a cgroup's operations that was estimated, if any was.", true, true },
	{ "cgroup_operations_total", "operations",
	  "Operations in the cgroup itself, without those below it.", true },
	{ "cgroup_bytes_total", "bytes",
	  "Bytes processed in the cgroup itself, without those below it.", true },
	{ "cgroup_caused_operations_total", "caused_operations",
	  "Operations that the cgroup itself caused, wherever they ran.", true },
	{ "cgroup_caused_bytes_total", "caused_bytes",
	  "Bytes that the cgroup itself caused to be processed, wherever that ran.", true },
	{ "cgroup_crypto_seconds_total", "crypto_time_ns",
	  "CPU time of what the cgroup caused in disks, files and tunnels.", true, true },
};

static void begin(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP pai_crypto_%s %s\n# TYPE pai_crypto_%s %s\n", name, help, name,
		strstr(name, "_total") ? "counter" : "gauge");
}

static void print_single(FILE *out, const char *name, __u64 value, const char *help)
{
	begin(out, name, help);
	fprintf(out, "pai_crypto_%s %llu\n", name, value);
}

static void print_label(FILE *out, char before, const char *key, const char *value)
{
	char *safe = text_safe(value);

	fprintf(out, "%c%s=\"", before, key);
	for (const char *letter = safe; *letter; letter++) {
		if (*letter == '\\' || *letter == '"')
			fputc('\\', out);
		fputc(*letter, out);
	}
	fputc('"', out);
	free(safe);
}

static void print_one(FILE *out, const char *name, const char *key, const char *label, __u64 value)
{
	fprintf(out, "pai_crypto_%s", name);
	print_label(out, '{', key, label);
	fprintf(out, "} %llu\n", value);
}

static void print_series(FILE *out, const struct metric *metric, const char *labels,
			 const struct usage *sum)
{
	const __u64 *value = number_in(sum, columns_of(metric->column));
	char before = '{';

	if (!sum->last_seen || (metric->sparse && !*value))
		return;
	fprintf(out, "pai_crypto_%s", metric->name);
	for_each_column(label, columns_of(labels)) {
		if (!usage_value(sum, label))
			continue;
		print_label(out, before, label->key, usage_value(sum, label));
		before = ',';
	}
	if (value == &sum->ns)
		fprintf(out, "} %llu.%09llu\n", *value / NSEC_PER_SEC, *value % NSEC_PER_SEC);
	else
		fprintf(out, "} %llu\n",
			value == &sum->last_seen ? wall_ns(*value) / NSEC_PER_SEC : *value);
}

static void print_parts(FILE *out, const struct group *group, const char *labels, const char *name,
			const char *column, const char *help)
{
	begin(out, name, help);
	for_each_part(part, group)
		print_series(out, &(struct metric){ name, column }, labels, &part->sum);
}

static void print_devices(FILE *out, const struct group *devices)
{
	print_parts(out, devices, DEVICE_KEYS, "device_operations_total", "operations",
		    "The kernel's operations for a disk or an interface.");
	print_parts(out, devices, DEVICE_KEYS, "device_bytes_total", "bytes", "Their bytes.");
	print_parts(out, devices, DEVICE_KEYS, "device_crypto_seconds_total", "crypto_time_ns",
		    "Their CPU time.");
}

static void print_monitor(FILE *out, const struct monitor *monitor)
{
	print_parts(out, monitor->handshakes, HANDSHAKE_LABELS, "handshakes_total", "handshakes",
		    "Handshakes, the resumed ones too.");
	print_parts(out, monitor->handshakes, HANDSHAKE_LABELS, "resumed_handshakes_total",
		    "resumed", "The part of the handshakes that resumed a session.");
	print_parts(out, monitor->findings, FINDING_LABELS, "finding_evidence_total", "operations",
		    "Operations and parts of handshakes that a rule of the policy matched.");
	print_parts(out, monitor->findings, FINDING_LABELS, "finding_last_seen_timestamp_seconds",
		    "last_seen", "When the rule last matched.");
	print_single(out, "unjudged_total", monitor->unjudged,
		     "Operations and parts of handshakes of which the policy needs to know more.");
	begin(out, "policy_info", "1 for the policy that findings are by.");
	print_one(out, "policy_info", "policy", monitor->policy->name, 1);
}

static void print_coverage(FILE *out)
{
	size_t nr;
	struct source *sources = sources_read(&nr);

	begin(out, "lost_total", "Losses, each of which may make the counts too low.");
	print_one(out, "lost_total", "stage", "module", samples_lost.module);
	print_one(out, "lost_total", "stage", "perf", samples_lost.ring);
	print_one(out, "lost_total", "stage", "cpu", samples_lost.cpus);
	print_one(out, "lost_total", "stage", "libcrypto", user_half.lost);
	print_one(out, "lost_total", "stage", "causes", causes_lost);

	begin(out, "half_covered", "1 if this half is counted.");
	print_one(out, "half_covered", "half", "kernel", 1);
	print_one(out, "half_covered", "half", "user", user_half.fed);

	begin(out, "source_covered", "0 if work at this kernel source goes uncounted.");
	for (size_t i = 0; i < nr; i++)
		print_one(out, "source_covered", "source", sources[i].name,
			  !sources[i].uncovered && !sources[i].failed);
	free(sources);

	if (user_half.fed)
		print_single(out, "uncovered_libraries", user_half.uncovered.nr,
			     "Pairs of a program and a crypto library that was seen and is not counted.");
}

void prometheus_print(FILE *out, const struct group *series, size_t nr, size_t limit,
		      const struct group *devices, const struct monitor *monitor)
{
	for (const struct metric *metric = metrics; metric < metrics + ARRAY_SIZE(metrics);
	     metric++) {
		begin(out, metric->name, metric->help);
		for_each_part(total, series) {
			if (metric->by_cgroup)
				for_each_part(cgroup, total)
					print_series(out, metric, LABELS, &cgroup->sum);
			else
				print_series(out, metric, LABELS, &total->sum);
		}
	}
	print_single(out, "cgroup_series", nr, "Series by cgroup in each of the metrics by cgroup.");
	print_single(out, "cgroup_series_limit", limit, "Further cgroups are summed as (other).");
	print_devices(out, devices);
	print_monitor(out, monitor);
	print_coverage(out);
	print_single(out, "export_timestamp_seconds", time(NULL), "When this was written.");
}
