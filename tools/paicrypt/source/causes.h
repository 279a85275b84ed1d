/* SPDX-License-Identifier: GPL-2.0 */
/* For whom the kernel did the crypto of disks, files and tunnels, from CRYPTO_CAUSES. */
#ifndef PAICRYPT_SOURCE_CAUSES_H
#define PAICRYPT_SOURCE_CAUSES_H

#include <stdbool.h>
#include <sys/types.h>

#include "model/usage.h"
#include "sys/ring.h"

/*
 * Gets the same work twice: as that of the task or interrupt that ran it, and as its
 * cause's, with its device and CPU time. Work without a known cause is the runner's in
 * both. They have the @kind and @id of a row in the tally.
 */
typedef void (*take_cause_fn)(const struct usage *ran, const struct usage *caused);

/*
 * Follows what @tree causes, a command that has not yet exec'ed, or with 0 all causes on
 * the chosen CPUs. False, with a gap to come, if the module cannot.
 */
bool causes_start(pid_t tree, take_cause_fn take);

/* For each record from rings_read(). False if it is not ours. */
bool causes_take(int cpu, const union record *record);

/* Call about once a second: follows CPUs that come and go. */
void causes_check(void);

/* Hands the rest to the rings; and once those have been read, closes them. */
void causes_stop(void);
void causes_close(void);

/* Records that found no room, and times that a CPU was unwatched. */
extern __u64 causes_lost;

void causes_gaps(void);

#endif
