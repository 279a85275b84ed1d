/* SPDX-License-Identifier: GPL-2.0 */
/* Who did how much of what, from perf events alone: it needs neither BPF nor the kfuncs. */
#ifndef PAICRYPT_SOURCE_SAMPLES_H
#define PAICRYPT_SOURCE_SAMPLES_H

#include <stdbool.h>
#include <sys/types.h>

#include "source/causes.h"

/**
 * struct samples_lost - why the counts may be too low
 * @module: operations that the module could not count, anywhere on the machine
 * @ring: records that found no room in perf's buffers
 * @cpus: times that a CPU came online, and ran unwatched for a moment
 * @callers: entries that the log of callers dropped, which costs no count
 * @batches: records of that log that found no room
 */
struct samples_lost {
	__u64 module, ring, cpus, callers, batches;
};

extern struct samples_lost samples_lost;

/*
 * Watches @tree, a command that has not yet exec'ed, or with 0 the machine. @take gets
 * usages in order of time, each with operations, with bytes, or with @callers the address
 * of one in the kernel. What the kernel does for disks and tunnels goes to @take_cause
 * instead. Returns a descriptor that is readable when reading is urgent.
 */
int samples_start(pid_t tree, bool callers, take_fn take, take_cause_fn take_cause);

/* Hands over what has come. Call it about twice a second, and then owners_sweep(). */
void samples_read(void);

/* Whether any process of the command still runs, after waiting up to @ms for them. */
bool samples_outlived(int ms);

/* Hands over the rest. */
void samples_stop(void);

void samples_gaps(void);

#endif
