// SPDX-License-Identifier: GPL-2.0
/*
 * Loading and unloading, against tasks that open events. Nothing stays open
 * here, so hooks attach and detach, ftrace can be switched off, and the
 * sampler's controls can be written.
 */
#include "afalg.h"
#include "stress.h"

static void open_briefly(void)
{
	static int op = -1;
	struct perf_event_attr attr = event_attr(PAI_CRYPTO_ALL + PAI_MD5);
	struct event event, other;

	if (op < 0)
		op = afalg_open("hash", "md5", 0);
	/* The PMU's number may be stale by now. */
	nap(20);
	if (!shared->ready)
		return;
	if (!event_open(&event, &attr, 0, -1, -1, 0)) {
		shared->figures[REFUSALS]++;
		return;
	}
	attr.config = PICK(PAI_CRYPTO_ALL, PAI_CRYPTO_LOG);
	attr.config2 = 10;
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_RAW;
	if (event_open(&other, &attr, PICK(0, -1), below(nr_cpus), -1, 0))
		event_map(&other, 2);
	event_check_md5(&event, op);
	event_close(&event);
	event_close(&other);
	shared->figures[ROOT_EVENTS]++;
}

static pid_t repeat(void (*step)(void), unsigned int pause_ms)
{
	pid_t child = spawn();

	if (child)
		return child;
	for (; !shared->stop; nap(pause_ms))
		step();
	exit(0);
}

/* The openers may never leave a gap by themselves. */
static void unload_among_opens(void)
{
	for (int tries = 0; tries < 100; tries++, nap(20))
		if (!try_unload_module())
			return;
	shared->ready = false;
	unload_module();
}

void cycles(unsigned int count)
{
	pid_t children[] = {
		repeat(open_briefly, 300), repeat(open_briefly, 300), repeat(work_in_task, 500),
		repeat(work_in_interrupt, 500), repeat(write_control, 300),
		repeat(toggle_ftrace, 8000),
	};

	for (unsigned int i = 0; i < count; i++) {
		unsigned long before = shared->figures[ROOT_EVENTS];

		shared->ready = true;
		load_module();
		/* Every other unload comes hard on a close; the rest at any time. */
		for (int tries = 0; i % 2 == 0 && shared->figures[ROOT_EVENTS] == before; tries++) {
			if (tries == 30000)
				errx(1, "no event opens");
			usleep(10000);
		}
		unload_among_opens();
		if (i % 20 == 19)
			printf("  %u loads\n", i + 1);
	}
	shared->stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		reap(children[i], "a task that raced with unloading");
	printf("%10u loads and unloads, racing with %lu opens that counted and %lu refused\n",
	       count, shared->figures[ROOT_EVENTS], shared->figures[REFUSALS]);
}
