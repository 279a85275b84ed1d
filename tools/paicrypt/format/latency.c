// SPDX-License-Identifier: GPL-2.0
/* The report of latency: a row and a histogram for each driver and call. */
#include <stdlib.h>

#include "base/text.h"
#include "base/util.h"
#include "format/gaps.h"
#include "format/json.h"
#include "format/latency.h"
#include "sys/drivers.h"
#include "model/options.h"
#include "source/session.h"

#define BAR_WIDTH 40
#define COLUMNS "algorithm kernel_name driver call timed calls errors bytes total_ns mean_ns " \
		"max_ns bytes_per_second unused_cpu_feature"

static __u64 bucket_start(__u64 size)
{
	return size > 1 ? size : 0;
}

static struct json_object *make_row(size_t index, void *drivers)
{
	struct group *driver = ((struct group *)drivers)->parts[index];
	const struct usage *sum = &driver->sum;
	struct json_object *row = json_usage(sum, COLUMNS), *histogram;

	json_add_u64(row, "mean_ns", sum->ns / sum->ops);
	json_add_text(row, "bytes_per_second", NULL);
	if (sum->bytes && sum->ns && !sum->queued)
		json_add_u64(row, "bytes_per_second", 1e9 * sum->bytes / sum->ns);
	json_add_text(row, "unused_cpu_feature", generic_unused_feature(sum->driver));
	histogram = json_add_array(row, "histogram");
	group_sort(driver, "");
	for_each_part(part, driver) {
		struct json_object *bucket = json_add_object(histogram, NULL);

		json_add_u64(bucket, "from_ns", bucket_start(part->sum.size));
		json_add_text(bucket, "below_ns", NULL);
		if (2 * part->sum.size < 1ULL << LATENCY_BUCKETS)
			json_add_u64(bucket, "below_ns", 2 * part->sum.size);
		json_add_u64(bucket, "calls", part->sum.ops);
	}
	return row;
}

/* make_row() has sorted its buckets. */
static void print_histogram(FILE *out, const struct group *driver)
{
	char *name = text_safe(driver->sum.driver), from[HUMAN_SIZE];
	__u64 most = 0, size = driver->parts[0]->sum.size;

	for_each_part(part, driver)
		most = part->sum.ops > most ? part->sum.ops : most;
	fprintf(out, "\n%s, %s, %s%s\n", usage_value(&driver->sum, columns_of("algorithm")), name,
		driver->sum.call, driver->sum.queued ? " (submission only)" : "");
	for (; size <= driver->parts[driver->nr_parts - 1]->sum.size; size *= 2) {
		const struct group *bucket = group_find(driver, &(struct usage){ .size = size });
		__u64 calls = bucket ? bucket->sum.ops : 0;

		fprintf(out, "  from %9s %10llu%s", human_ns(from, bucket_start(size)), calls,
			calls ? "  " : "");
		for (__u64 n = (calls * BAR_WIDTH + most - 1) / most; n; n--)
			fputc('#', out);
		fputc('\n', out);
	}
	free(name);
}

void latency_print(FILE *out, const struct timings *timings, bool histograms)
{
	struct group *drivers = timings->drivers;
	struct table table = { columns_of(COLUMNS), drivers->nr_parts, make_row, drivers };
	struct json_object *report, *late;

	if (options.format == FORMAT_TEXT && !drivers->nr_parts) {
		fputs("No calls to the kernel's crypto API.\n", out);
		return;
	}
	report = json_report();
	json_add_u64(report, "duration_ns", session_elapsed_ns());
	json_add_u64(report, "lost", timings->lost);
	late = json_add_array(report, "untimed_functions");
	for (const char **function = timings->late; *function; function++)
		json_add_text(late, NULL, *function);
	json_add_gaps(report);
	report_print(out, report, "drivers", &table);
	if (options.format == FORMAT_TEXT && histograms)
		for_each_part(driver, drivers)
			print_histogram(out, driver);
}

void latency_say_advice(const struct timings *timings)
{
	struct group *by_driver = group_new(levels_of("driver"));
	bool queued = false;

	for_each_part(part, timings->drivers) {
		const char *feature = generic_unused_feature(part->sum.driver);

		queued |= part->sum.queued;
		if (feature && !group_find(by_driver, &part->sum))
			say("%s is generic code, but this CPU has instructions for it (%s): load the accelerated driver, then restart what uses it",
			    part->sum.driver, feature);
		group_add(by_driver, &part->sum);
	}
	group_free(by_driver);
	if (queued)
		say("some requests were asynchronous: 'submission' times the call that queued one, and neither its wait nor its work");
}
