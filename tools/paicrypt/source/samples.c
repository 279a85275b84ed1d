// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU has a sampling CRYPTO_ALL event for each half and unit. They share a
 * ring with perf's records of forks, names and cgroups, and the rings are merged
 * by time, so that a sample gets the name that its process had then. The log of
 * callers has a ring of its own: it may overflow without costing a count.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/gap.h"
#include "model/options.h"
#include "source/samples.h"
#include "source/session.h"
#include "source/user_half.h"
#include "sys/coverage.h"
#include "sys/kernel.h"
#include "sys/owners.h"
#include "sys/records.h"
#include "sys/ring.h"

#define PUSH_MS		500	/* for a task that keeps its CPU */
#define CHECK_NS	NSEC_PER_SEC

enum stream { KERNEL_OPS, KERNEL_BYTES, USER_OPS, USER_BYTES, CALLERS, NR_STREAMS };
enum { COUNT_RING, LOG_RING, NR_RINGS };

struct event {
	int fd;		/* 0 if it is not open */
	__u64 id;
	__u64 seen;	/* its count or its lost records, when last read */
};

struct watched_cpu {
	struct event streams[NR_STREAMS];
	struct event missed, missed_samples;
	struct ring rings[NR_RINGS];
};

struct samples_lost samples_lost;

static struct {
	pid_t tree;
	bool callers;
	take_fn take;
	bool causes;
} asked;

static struct watched_cpu *cpus;
static __u64 missed, missed_samples;

static bool wanted(enum stream stream)
{
	if (stream == CALLERS)
		return asked.callers;
	return user_half.fed || stream == KERNEL_OPS || stream == KERNEL_BYTES;
}

/* False if the CPU is offline. */
static bool open_event(struct event *event, struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
	fd = pmu_open(attr, pid ?: -1, cpu, -1, 0);
	if (fd < 0 && errno == ENODEV)
		return false;
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &event->id))
		die("cannot open a pai_crypto event: %m; see 'paicrypt check' and dmesg");
	event->fd = fd;
	return true;
}

static bool open_stream(struct watched_cpu *watched, enum stream stream, int cpu)
{
	bool user = stream == USER_OPS || stream == USER_BYTES, first = stream == KERNEL_OPS;
	struct event *event = &watched->streams[stream];
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_ALL,
		.config1 = stream == KERNEL_BYTES || stream == USER_BYTES ? PAI_CRYPTO_BYTES : 0,
		.config2 = PUSH_MS,
		.exclude_user = !user, .exclude_kernel = user,
		.comm = first, .task = first, .cgroup = first,
		.disabled = 1, .inherit = !!asked.tree, .enable_on_exec = !!asked.tree,
	};

	ring_prepare(&attr, 4);
	if (stream == CALLERS) {
		attr.config = PAI_CRYPTO_LOG;
		attr.config1 = PAI_CRYPTO_MODE_OPS << PAI_CRYPTO_MODE_SHIFT |
			       1ULL << PAI_CRYPTO_INTERVAL_SHIFT;
	}
	/* A module that has causes has both terms. */
	if (asked.causes && !user)
		attr.config1 |= PAI_CRYPTO_DIRECT | (stream == CALLERS ? PAI_CRYPTO_DISTINCT : 0);
	/* take_sample() ignores an interrupt's cgroup. */
	attr.config1 |= PAI_CRYPTO_BYSTANDER;
	if (!open_event(event, &attr, asked.tree, cpu))
		return false;
	if (first || stream == CALLERS)
		ring_open(&watched->rings[first ? COUNT_RING : LOG_RING], event->fd, cpu);
	else if (ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, watched->streams[KERNEL_OPS].fd))
		die("cannot share perf's ring buffer: %m");
	if (!asked.tree && ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0))
		die("cannot start a pai_crypto event: %m");
	return true;
}

/* In this order, and read in reverse, no missed sample passes for a missed operation. */
static void open_cpu(int cpu)
{
	struct perf_event_attr samples = { .config = PAI_CRYPTO_MISSED_SAMPLES };
	struct perf_event_attr all = { .config = PAI_CRYPTO_MISSED };

	if (open_event(&cpus[cpu].missed_samples, &samples, 0, cpu))
		open_event(&cpus[cpu].missed, &all, 0, cpu);
	for (int stream = 0; stream < NR_STREAMS; stream++)
		if (wanted(stream) && !open_stream(&cpus[cpu], stream, cpu))
			break;
}

static void close_cpu(struct watched_cpu *watched)
{
	for (int ring = 0; ring < NR_RINGS; ring++)
		ring_close(&watched->rings[ring]);
	for (int stream = 0; stream < NR_STREAMS; stream++)
		if (watched->streams[stream].fd)
			close(watched->streams[stream].fd);
	if (watched->missed.fd)
		close(watched->missed.fd);
	if (watched->missed_samples.fd)
		close(watched->missed_samples.fd);
	memset(watched, 0, sizeof(*watched));
}

static void hand_over(const struct usage *usage)
{
	if (wants_usage(usage))
		asked.take(usage);
}

static void take_deltas(struct usage *usage, const union record *record, bool bytes)
{
	struct deltas deltas;

	if (deltas_open(&deltas, record->sample.raw, record->sample.size) != RECORD_OK) {
		samples_lost.ring++;
		return;
	}
	for (size_t i = 0; i < deltas.nr; i++) {
		struct pai_crypto_delta delta = deltas_get(&deltas, i);

		usage->counter = delta.counter;
		*(bytes ? &usage->bytes : &usage->ops) = delta.delta;
		hand_over(usage);
	}
}

/* The log alone has the size of a key in the kernel. */
static void take_key_size(struct usage usage, const struct logged *entry)
{
	static const char *const curves[] = {
		[3] = "P-192", [4] = "P-256", [6] = "P-384", [8] = "P-521"
	};

	usage.form = USAGE_DETAIL;
	usage.counter = entry->counter;
	usage.ops = entry->ops;
	usage.key_bits = 64 * entry->key_words;
	if (!strncmp(counter_name(entry->counter), "EC", 2) &&
	    entry->key_words < ARRAY_SIZE(curves))
		usage.curve = curves[entry->key_words];
	if (usage.curve)
		usage.key_bits = atoi(usage.curve + strlen("P-"));
	hand_over(&usage);
}

static void take_callers(struct usage *usage, const union record *record)
{
	struct batch batch;

	if (batch_open(&batch, record->sample.raw, record->sample.size) != RECORD_OK) {
		samples_lost.batches++;
		return;
	}
	samples_lost.callers += batch.header.lost;
	for (size_t i = 0; i < batch.header.nr_entries; i++) {
		struct logged entry = batch_get(&batch, i);

		if (entry.key_words && options.details)
			take_key_size(*usage, &entry);
		if (!entry.caller ||
		    (entry.caller == usage->address && entry.counter == usage->counter))
			continue;
		usage->counter = entry.counter;
		usage->address = entry.caller;
		hand_over(usage);
	}
}

static void take_sample(int cpu, const union record *record)
{
	enum stream stream = KERNEL_OPS;
	struct usage usage = {
		.context = PAI_CRYPTO_CTX_TASK,
		.pid = record->sample.pid,
		.tid = record->sample.tid,
		.cpu = cpu,
		.time = record->sample.time,
	};

	while (stream < CALLERS && cpus[cpu].streams[stream].id != record->sample.id)
		stream++;
	if (stream == USER_OPS || stream == USER_BYTES)
		usage.context = PAI_CRYPTO_CTX_USER;
	else if (usage.pid == -1 && !asked.tree)
		usage.context = PAI_CRYPTO_CTX_IRQ;

	if (usage.context != PAI_CRYPTO_CTX_IRQ) {
		usage.command = owners_program(usage.pid);
		usage.cgroup = owners_cgroup(record_cgroup(record));
	}
	if (stream == CALLERS)
		take_callers(&usage, record);
	else
		take_deltas(&usage, record, stream == KERNEL_BYTES || stream == USER_BYTES);
}

static void take_record(int cpu, const union record *record)
{
	__u32 type = record->header.type;

	if (causes_take(cpu, record))
		return;
	if (type == PERF_RECORD_SAMPLE)
		take_sample(cpu, record);
	else if (type == PERF_RECORD_COMM && record->comm.pid == record->comm.tid)
		owners_set_program(record->comm.pid, record->comm.name);
	else if (type == PERF_RECORD_FORK && record->fork.pid != record->fork.ppid)
		owners_set_program(record->fork.pid, owners_program(record->fork.ppid));
	else if (type == PERF_RECORD_CGROUP)
		owners_set_cgroup(record->cgroup.id, record->cgroup.path);
}

static struct perf_reading read_event(const struct event *event)
{
	return event->fd ? perf_read(event->fd) : (struct perf_reading){};
}

static __u64 advance(__u64 *last, __u64 now)
{
	__u64 before = *last;

	*last = now;
	return now - before;
}

static void read_losses(struct watched_cpu *watched)
{
	for (int stream = 0; stream < NR_STREAMS; stream++) {
		struct event *event = &watched->streams[stream];

		*(stream == CALLERS ? &samples_lost.batches : &samples_lost.ring) +=
			advance(&event->seen, read_event(event).lost);
	}
	missed += advance(&watched->missed.seen, read_event(&watched->missed).count);
	missed_samples += advance(&watched->missed_samples.seen,
				  read_event(&watched->missed_samples).count);
	if (missed > missed_samples + samples_lost.module)
		samples_lost.module = missed - missed_samples;
}

/* A CPU-wide event ends with its CPU. A task's events live on. */
static void check_cpus(void)
{
	struct cpus online;

	cpus_online(&online);
	for (int cpu = 0; cpu < cpus_possible(); cpu++) {
		struct watched_cpu *watched = &cpus[cpu];
		int first = watched->streams[KERNEL_OPS].fd;

		read_losses(watched);
		if (asked.tree || (first && !perf_has_ended(first)))
			continue;
		if (first)
			rings_read(now_ns(), take_record);
		close_cpu(watched);
		if (online.has[cpu]) {
			open_cpu(cpu);
			samples_lost.cpus++;
		}
	}
}

int samples_start(pid_t tree, bool callers, take_fn take, take_cause_fn take_cause)
{
	char *list = read_text("/sys/devices/system/cpu/present");
	struct cpus present = {};

	if (!list)
		die("cannot list the CPUs: %m; is sysfs mounted?");
	cpus_parse(list, &present);
	free(list);

	session_need_cgroup_names();
	asked = (typeof(asked)){ tree, callers, take };
	cpus = xcalloc(cpus_possible(), sizeof(*cpus));
	/* The hooks stay attached until the last report, which says whether they are. */
	pmu_hold(true);
	user_half_forget();
	asked.causes = causes_start(tree, take_cause);
	for_each_cpu(cpu, &present)
		open_cpu(cpu);
	owners_scan();
	return rings_fd();
}

void samples_read(void)
{
	static __u64 last_check;
	__u64 now = now_ns();

	rings_read(now, take_record);
	if (now - last_check >= CHECK_NS) {
		last_check = now;
		check_cpus();
		causes_check();
	}
}

/* An inherited event hangs up when the last task that has it has ended. */
bool samples_outlived(int ms)
{
	struct pollfd event = {};

	for (int cpu = 0; cpu < cpus_possible() && !event.fd; cpu++)
		event.fd = cpus[cpu].streams[KERNEL_OPS].fd;
	for (; asked.tree && !poll(&event, 1, 0); ms -= 20) {
		if (ms <= 0)
			return true;
		usleep(20 * 1000);
	}
	return false;
}

void samples_stop(void)
{
	rings_read(now_ns(), take_record);
	check_cpus();
	/* Disabling pushes what running tasks have done. */
	for (int cpu = 0; cpu < cpus_possible(); cpu++)
		for (int stream = 0; stream < NR_STREAMS; stream++)
			if (cpus[cpu].streams[stream].fd)
				ioctl(cpus[cpu].streams[stream].fd, PERF_EVENT_IOC_DISABLE, 0);
	causes_stop();
	rings_read(-1ULL, take_record);
	causes_close();
	for (int cpu = 0; cpu < cpus_possible(); cpu++) {
		read_losses(&cpus[cpu]);
		close_cpu(&cpus[cpu]);
	}
	free(cpus);
}

void samples_gaps(void)
{
	char *failed = sources_list(true), *uncovered = sources_list(false);

	if (uncovered)
		gap_add("source", "kernel", "%s", uncovered)->expected = true;
	if (failed)
		gap_add("source", "kernel", "hooks would not attach to %s", failed);
	free(uncovered);
	free(failed);
	causes_gaps();
	gap_lost("module", samples_lost.module, "operations on this machine could not be counted");
	gap_lost("perf", samples_lost.ring, "records found no room in the buffers");
	gap_lost("CPUs", samples_lost.cpus, "came online, and were unwatched for up to a second");
	gap_lost("callers", samples_lost.callers ?: samples_lost.batches,
		 "entries or more found the log full: no count is affected, but subsystems and AF_ALG sockets in use may be missing");
}
