/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For whom, and for which device, the kernel does a request. A cause is plain
 * data and holds no reference, so it may outlive its task, cgroup and device.
 */
#ifndef PAI_CAUSE_H
#define PAI_CAUSE_H

#include <linux/cgroup.h>
#include <uapi/linux/pai_crypto.h>

#define PAI_PATH_LEVELS 8

/**
 * struct pai_owner - who caused something; all zero if that is not known
 * @cgroup: its ID in cgroup v2
 * @level: how far below the root that is
 * @pid: the process, or 0 if only the cgroup is known
 * @path: the low halves of the IDs from level 1 down, which no two live cgroups share
 * @followers: the families of events that were counting the task
 * @comm: the process's name
 */
struct pai_owner {
	u64 cgroup;
	u32 level;
	u32 pid;
	u32 path[PAI_PATH_LEVELS];
	u32 followers[PAI_CRYPTO_MAX_FOLLOWERS];
	char comm[TASK_COMM_LEN];
};

struct pai_cause {
	struct pai_owner owner;
	struct pai_crypto_device device;
};

/* For a small and constant @size, where memcmp() would be a call and a loop. */
static __always_inline bool pai_same_words(const void *a, const void *b, size_t size)
{
	u64 differences = 0, left, right;

	for (size_t at = 0; at < size; at += sizeof(u64)) {
		memcpy(&left, a + at, sizeof(left));
		memcpy(&right, b + at, sizeof(right));
		differences |= left ^ right;
	}
	return !differences;
}

/* Having interrupts off holds up a grace period. */
static inline struct cgroup *pai_current_cgroup(void)
{
	return task_css_set_check(current, irqs_disabled())->dfl_cgrp;
}

/* All with interrupts off. */
bool pai_owner_of_current(struct pai_owner *owner);
void pai_owner_of_cgroup(struct pai_owner *owner, struct cgroup *cgroup);
struct cgroup *pai_cgroup_of(const struct cgroup_subsys_state *css);
bool pai_owner_is_in(const struct pai_owner *owner, struct cgroup *cgroup);

#endif
