/* SPDX-License-Identifier: GPL-2.0 */
/* How long the kernel's crypto takes, by driver. */
#ifndef PAICRYPT_SOURCE_LATENCY_TIMINGS_H
#define PAICRYPT_SOURCE_LATENCY_TIMINGS_H

#include "model/group.h"
#include "source/latency/latency.h"

/**
 * struct timings - the result of a run
 * @drivers: each driver's calls of one sort, the most time first. Their parts are the
 *	buckets of a histogram: a size of 2^n has the times from 2^n ns, and 1 from 0.
 * @lost: calls that ran untimed, at most
 * @late: functions that were not timed because their module came later; ends in NULL
 */
struct timings {
	struct group *drivers;
	__u64 lost;
	const char **late;
};

/* These die on failure. Nothing is timed until timings_start(). Stopping notes the gaps. */
void timings_attach(void);
void timings_start(void);
void timings_stop(struct timings *timings);

#endif
