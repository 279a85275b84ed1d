// SPDX-License-Identifier: GPL-2.0
/* Owners: a task or a cgroup, written down. */

#include "../maps.h"
#include "cause.h"
#include "followers.h"

void pai_owner_of_cgroup(struct pai_owner *owner, struct cgroup *cgroup)
{
	*owner = (struct pai_owner){ .cgroup = cgroup_id(cgroup), .level = cgroup->level };
	for (int level = min(cgroup->level, PAI_PATH_LEVELS); level; level--)
		owner->path[level - 1] = cgroup_id(cgroup->ancestors[level]);
}

/* False, with @owner untouched, in an interrupt or a kernel thread: those work for others. */
bool pai_owner_of_current(struct pai_owner *owner)
{
	if (!in_task() || current->flags & PF_KTHREAD)
		return false;
	pai_owner_of_cgroup(owner, pai_current_cgroup());
	memcpy(owner->comm, current->group_leader->comm, sizeof(owner->comm));
	owner->pid = current->tgid;
	pai_followers_of_current(owner->followers);
	return true;
}

/* A controller gives the root for whatever it does not control, so that says nothing. */
struct cgroup *pai_cgroup_of(const struct cgroup_subsys_state *css)
{
	struct cgroup *cgroup = css ? css->cgroup : NULL;

	return cgroup && cgroup->level && cgroup->root == &cgrp_dfl_root ? cgroup : NULL;
}

/* Whether @owner is known, and in or below @cgroup. It is a loss if the path cannot tell. */
bool pai_owner_is_in(const struct pai_owner *owner, struct cgroup *cgroup)
{
	unsigned int level = min(cgroup->level, PAI_PATH_LEVELS);

	if (!owner->cgroup || owner->level <= cgroup->level)
		return owner->cgroup == cgroup_id(cgroup);
	if (level && owner->path[level - 1] != (u32)cgroup_id(cgroup->ancestors[level]))
		return false;
	if (level < cgroup->level)
		pai_lose();
	return level == cgroup->level;
}
