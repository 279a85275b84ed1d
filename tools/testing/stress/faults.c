// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each allocation of a system call in turn, with fail-nth. The call may
 * fail or get by; what it leaves has to work, or to be gone.
 */
#include <fcntl.h>

#include "afalg.h"
#include "stress.h"

static const struct path {
	const char *name;
	__u64 config, period;
	bool cpu_wide;
} paths[] = {
	{ "the first event", PAI_CRYPTO_ALL + PAI_MD5, 0, false },
	{ "a further counter", PAI_CRYPTO_ALL + PAI_MD5, 0, false },
	{ "an interval sampler", PAI_CRYPTO_ALL + PAI_MD5, 2, false },
	{ "a task's schedule-out sampler", PAI_CRYPTO_ALL, 1, false },
	{ "a CPU's schedule-out sampler", PAI_CRYPTO_ALL, 1, true },
	{ "a task's log", PAI_CRYPTO_LOG, 1, false },
	{ "a CPU's log", PAI_CRYPTO_LOG, 1, true },
};

static int fail_nth, md5;
static unsigned int all_hooks;

static void arm(unsigned int nth)
{
	char text[16];

	if (pwrite(fail_nth, text, sprintf(text, "%u", nth), 0) < 0)
		err(1, "fail-nth");
}

/* Whether the call came as far as the failure. */
static bool disarm(void)
{
	char left[16] = {};

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0)
		err(1, "fail-nth");
	arm(0);
	return !atoi(left);
}

static void open_counter(struct event *event)
{
	struct perf_event_attr attr = event_attr(PAI_CRYPTO_ALL + PAI_MD5);

	if (!event_open(event, &attr, 0, -1, -1, 0))
		err(1, "opening a counter");
	event_check_md5(event, md5);
}

/* How many functions are hooked once an event counts. */
static unsigned int count_hooks(void)
{
	unsigned int lines = 0;
	struct event event;
	FILE *file;
	int c;

	open_counter(&event);
	file = fopen("/sys/kernel/tracing/enabled_functions", "re");
	if (!file)
		err(1, "enabled_functions");
	while ((c = getc(file)) != EOF)
		lines += c == '\n';
	fclose(file);
	event_close(&event);
	return lines;
}

static bool fail_load(const struct path *unused __attribute__((unused)), unsigned int nth)
{
	bool loaded, reached;

	arm(nth);
	loaded = !try_load_module();
	reached = disarm();
	expect("PMUs after a load", !access(PMU, F_OK), loaded);
	if (loaded) {
		expect("functions hooked after a load", count_hooks(), all_hooks);
		unload_module();
	} else if (!reached) {
		errx(1, "the module does not load");
	}
	return reached;
}

/* With @nth, that allocation fails; the caller disarms. */
static bool open_path(struct event *event, const struct path *path, unsigned int nth)
{
	struct perf_event_attr attr = event_attr(path->config);

	attr.sample_period = path->period;
	attr.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_CALLCHAIN;
	arm(nth);
	return event_open(event, &attr, path->cpu_wide ? -1 : 0, path->cpu_wide ? 0 : -1, -1, 0);
}

static bool fail_open(const struct path *path, unsigned int nth)
{
	struct event event;
	bool reached;

	open_path(&event, path, nth);
	reached = disarm();
	if (event.fd < 0 && !reached)
		errx(1, "%s does not open", path->name);
	if (event.fd >= 0 && path->config == PAI_CRYPTO_ALL + PAI_MD5)
		event_check_md5(&event, md5);
	afalg_hash(md5, 64);
	event_close(&event);
	return reached;
}

/* Detaching allocates too. */
static bool fail_close(const struct path *path, unsigned int nth)
{
	struct event event;

	if (!open_path(&event, path, 0))
		err(1, "opening %s", path->name);
	arm(nth);
	event_close(&event);
	return disarm();
}

/* Inheritance opens an event too. */
static bool fail_fork(const struct path *unused __attribute__((unused)), unsigned int nth)
{
	bool reached;
	pid_t child;

	arm(nth);
	child = fork();
	if (!child)
		_exit(0);
	reached = disarm();
	if (child > 0)
		reap(child, "a child");
	return reached;
}

static void walk(bool (*fail)(const struct path *, unsigned int), const struct path *path,
		 const char *name, unsigned int stride)
{
	unsigned int failed = 0;

	for (unsigned int nth = 1 + below(stride); fail(path, nth); nth += stride)
		if (++failed % 100 == 0)
			printf("  %u so far\n", failed);
	if (!failed && stride == 1)
		errx(1, "no allocation failed for %s", name);
	printf("%10u allocations failed in turn for %s\n", failed, name);
}

static void walk_fork(unsigned int stride)
{
	struct event events[2];

	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = event_attr(i ? PAI_CRYPTO_LOG : PAI_CRYPTO_ALL);

		attr.inherit = 1;
		attr.sample_period = 1;
		attr.sample_type = PERF_SAMPLE_RAW;
		if (!event_open(&events[i], &attr, 0, 0, -1, 0))
			err(1, "opening an event to inherit");
	}
	walk(fail_fork, NULL, "a fork that inherits samplers", stride);
	event_close(&events[0]);
	event_close(&events[1]);
}

/* The long paths are walked in steps of @stride. */
void faults(unsigned int stride)
{
	struct event holder;

	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	md5 = afalg_open("hash", "md5", 0);
	if (fail_nth < 0 || md5 < 0)
		err(1, "setting up fault injection");

	load_module();
	all_hooks = count_hooks();
	walk(fail_open, &paths[0], paths[0].name, (stride + 49) / 50);
	walk(fail_close, &paths[ARRAY_SIZE(paths) - 1], "closing the last event", 1);
	open_counter(&holder);
	for (size_t i = 1; i < ARRAY_SIZE(paths); i++)
		walk(fail_open, &paths[i], paths[i].name, 1);
	walk_fork((stride + 9) / 10);
	event_check_md5(&holder, md5);
	event_close(&holder);
	unload_module();

	walk(fail_load, NULL, "loading", stride);
}
