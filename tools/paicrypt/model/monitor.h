/* SPDX-License-Identifier: GPL-2.0 */
/* Handshakes and findings for a watch without end, in bounded memory. */
#ifndef PAICRYPT_MODEL_MONITOR_H
#define PAICRYPT_MODEL_MONITOR_H

#include "model/inventory.h"
#include "model/policy.h"

#define HANDSHAKE_LABELS	"protocol version role group post_quantum"
#define FINDING_LABELS		"rule level service"

/**
 * struct monitor - a monitor
 * @policy: that it judges by
 * @handshakes: by HANDSHAKE_LABELS
 * @findings: by FINDING_LABELS, less the excepted. One goes a day after it was last seen.
 * @max_findings: further ones have the service "(other)"
 * @unjudged: how much the policy would need to know more of
 * @waiting: the user half's counts of this period and the last, whose details may yet come
 * @settled: the counts from before, against all details
 * @period_began: when this period did
 */
struct monitor {
	const struct policy *policy;
	struct group *handshakes, *findings;
	size_t max_findings;
	__u64 unjudged;
	struct group *waiting[2];
	struct inventory settled;
	__u64 period_began;
};

struct monitor monitor_new(const struct policy *policy, size_t max_findings);

/* A usage of any form. */
void monitor_add(struct monitor *monitor, const struct usage *usage);

/*
 * These judge the counts that no detail explains: those that have waited enough, and all.
 * Every detail that was ready at the time @heard has been added.
 */
void monitor_tick(struct monitor *monitor, __u64 now, __u64 heard);
void monitor_finish(struct monitor *monitor);

#endif
