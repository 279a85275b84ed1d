// SPDX-License-Identifier: GPL-2.0
/* What the reports by task and by cgroup share. */
#include "base/text.h"
#include "format/gaps.h"
#include "format/tally.h"
#include "model/options.h"

void tally_print_crypto(FILE *out, const struct group *machine)
{
	char bytes[HUMAN_SIZE];

	fprintf(out, "Crypto: %llu operations, %s%s\n", machine->sum.ops,
		human_bytes(bytes, machine->sum.bytes),
		tally.fed ? "" : " (kernel only; --user adds libraries)");
}

void json_add_work(struct json_object *object, struct group *work)
{
	struct json_object *list;

	json_add_usage(object, &work->sum, "operations bytes");
	list = json_add_array(object, "algorithms");
	group_sort(work, MOST_USED);
	for_each_part(part, work)
		if (part->sum.counter)
			json_add_usage(json_add_object(list, NULL), &part->sum,
				       "algorithm operations bytes user_operations user_bytes");
}

struct json_object *tally_report(void)
{
	struct json_object *report = json_report(), *list, *lost;

	json_add_u64(report, "duration_ns", tally.duration_ns);
	json_add_u64(report, "missed", tally.missed);
	lost = json_add_object(report, "lost");
	json_add_u64(lost, "updates", tally.lost.updates);
	json_add_u64(lost, "time_ns", tally.lost.ns);
	json_add_u64(lost, "operations", tally.lost.ops);
	json_add_u64(lost, "bytes", tally.lost.bytes);
	json_add_bool(report, "user_half_fed", tally.fed);
	json_add_user_half(report);
	json_add_gaps(report);
	list = json_add_array(report, "cpus");
	for_each_cpu(cpu, &options.cpus) {
		const struct tally_times *times = &tally.cpus[cpu].shown;
		struct json_object *entry;

		if (!tally.cpus[cpu].joined)
			continue;
		entry = json_add_object(list, NULL);
		json_add_u64(entry, "cpu", cpu);
		json_add_u64(entry, "total_ns", times->total);
		json_add_u64(entry, "idle_ns", times->idle);
		json_add_u64(entry, "hardirq_ns", times->hard);
		json_add_u64(entry, "softirq_ns", times->soft);
		json_add_bool(entry, "always_online", !tally_cpu_changed(cpu));
	}
	return report;
}
