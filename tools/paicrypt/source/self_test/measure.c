// SPDX-License-Identifier: GPL-2.0
/* Holding a thread's counts against its work. Other tasks' work is not in them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "model/counters.h"
#include "source/self_test/self_test.h"
#include "sys/kernel.h"

/* Any system call may stir the entropy pool, which is real work of ours; but seldom. */
#define ATTEMPTS 3

/* The sum comes last: it shows what was counted twice, or under another name. */
struct meter {
	size_t nr;
	struct share expected[TRIAL_COUNTERS + 1];
	int events[TRIAL_COUNTERS + 1][2];
};

void verdict_set(struct verdict *verdict, enum outcome outcome, const char *format, ...)
{
	va_list args;

	verdict->outcome = outcome;
	va_start(args, format);
	vsnprintf(verdict->detail, sizeof(verdict->detail), format, args);
	va_end(args);
}

/* False, with errno set, if an event does not open. */
static bool meter_open(struct meter *meter, bool user, const struct share *shares)
{
	struct share sum = { PAI_ALL };

	memset(meter->events, -1, sizeof(meter->events));
	for (meter->nr = 0; meter->nr < TRIAL_COUNTERS && shares[meter->nr].counter; meter->nr++) {
		meter->expected[meter->nr] = shares[meter->nr];
		sum.ops += shares[meter->nr].ops;
		sum.bytes += shares[meter->nr].bytes;
	}
	meter->expected[meter->nr++] = sum;
	for (size_t i = 0; i < 2 * meter->nr; i++) {
		struct perf_event_attr attr = {
			.config = PAI_CRYPTO_ALL + meter->expected[i / 2].counter,
			.config1 = i % 2 ? PAI_CRYPTO_BYTES : 0,
			.exclude_user = !user, .exclude_kernel = user,
		};

		meter->events[i / 2][i % 2] = pmu_open(&attr, 0, -1, -1, 0);
		if (meter->events[i / 2][i % 2] < 0)
			return false;
	}
	return true;
}

static void meter_close(struct meter *meter)
{
	for (size_t i = 0; i < 2 * meter->nr; i++)
		close(meter->events[i / 2][i % 2]);
}

/* Turns each of @counts from a reading into what has been gained since. */
static void meter_read(const struct meter *meter, struct share *counts)
{
	for (size_t i = 0; i < meter->nr; i++) {
		counts[i].ops = perf_read(meter->events[i][0]).count - counts[i].ops;
		counts[i].bytes = perf_read(meter->events[i][1]).count - counts[i].bytes;
	}
}

static void compare(struct verdict *verdict, const struct meter *meter, const struct share *counts)
{
	const struct share *sum = &counts[meter->nr - 1];

	verdict->silent = !sum->ops && !sum->bytes;
	verdict_set(verdict, EXACT, "%llu operations", sum->ops);
	for (size_t i = 0; i < meter->nr && verdict->outcome == EXACT; i++) {
		const struct share *one = &meter->expected[i];
		__u64 ops = SELF_TEST_ROUNDS * one->ops, bytes = SELF_TEST_ROUNDS * one->bytes;

		if (counts[i].ops != ops || counts[i].bytes != bytes)
			verdict_set(verdict, WRONG,
				    "%s has %llu operations of %llu bytes, not %llu of %llu",
				    counter_name(one->counter), counts[i].ops, counts[i].bytes, ops,
				    bytes);
	}
}

static const char *repeat(struct verdict *verdict, int rounds, const char *(*round)(void *data),
			  void *data)
{
	const char *obstacle = NULL;

	while (rounds-- && !(obstacle = round(data)))
		verdict->rounds++;
	return obstacle;
}

struct verdict measure(bool user, const struct share *shares, const char *(*round)(void *data),
		       void *data)
{
	struct verdict verdict = { WRONG };
	const char *obstacle = NULL;
	struct meter meter;

	if (!meter_open(&meter, user, shares)) {
		verdict_set(&verdict, WRONG, "an event does not open: %m; dmesg may say why");
		meter_close(&meter);
		return verdict;
	}
	/* The first round has a library set itself up, or a template make its instance. */
	obstacle = repeat(&verdict, 1, round, data);
	for (int i = 0; i < ATTEMPTS && !obstacle && verdict.outcome == WRONG; i++) {
		struct share counts[TRIAL_COUNTERS + 1] = {};

		meter_read(&meter, counts);
		obstacle = repeat(&verdict, SELF_TEST_ROUNDS, round, data);
		meter_read(&meter, counts);
		compare(&verdict, &meter, counts);
	}
	if (obstacle)
		verdict_set(&verdict, NOT_TESTABLE, "%s", obstacle);
	meter_close(&meter);
	return verdict;
}
