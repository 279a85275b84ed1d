/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The self-test: work of known size in each of the kernel's sources and in each installed
 * library, against what the PMU counts for the one task that does it.
 */
#ifndef PAICRYPT_SOURCE_SELF_TEST_SELF_TEST_H
#define PAICRYPT_SOURCE_SELF_TEST_SELF_TEST_H

#include "libs/trial.h"

/* What the work runs as. source/policy/self-test.yaml keeps that from being a finding. */
#define SELF_TEST_COMMAND	"paicrypt-test"
#define SELF_TEST_ROUNDS	5

/* In rising order of weight, where several drivers make one line. */
enum outcome { NOT_TESTABLE, EXACT, WRONG };

/**
 * struct verdict - how one piece of work came out
 * @outcome: see there
 * @silent: it is wrong, and nothing at all was counted
 * @rounds: how many were done
 * @detail: what was counted, or why nothing could be tried
 */
struct verdict {
	enum outcome outcome;
	bool silent;
	unsigned int rounds;
	char detail[512];
};

/* Gets each line. @half is "kernel" or "user". */
typedef void (*take_verdict_fn)(const char *half, const char *name, const struct verdict *verdict);

void self_test_kernel(take_verdict_fn take);
void self_test_libraries(take_verdict_fn take);

/* From measure.c. */

void verdict_set(struct verdict *verdict, enum outcome outcome, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/*
 * Runs @round, which returns NULL or why it could not work, and holds what this thread's
 * @user or kernel half gains against @shares.
 */
struct verdict measure(bool user, const struct share *shares, const char *(*round)(void *data),
		       void *data);

#endif
