// SPDX-License-Identifier: GPL-2.0
/* The names of processes and cgroups. Memory follows how many exist, not how many did. */
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <mntent.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/owners.h"

/* A table is searched for the dead once it has doubled, and grown by this. */
#define SWEEP_SLACK	256

struct owner {
	__u64 id;
	char *name;
	bool gone;
	struct owner *next;
};

struct owners {
	void *tree;
	struct owner *list;
	size_t nr, nr_gone, nr_alive;
	bool (*exists)(const struct owner *owner);
};

static char *mount_point;
static bool may_rescan;

static bool program_exists(const struct owner *owner)
{
	return !kill(owner->id, 0) || errno != ESRCH;
}

static __u64 cgroup_id(const char *path)
{
	char *full = xasprintf("%s%s", mount_point ?: "/sys/fs/cgroup", path);
	struct stat dir;
	__u64 id = stat(full, &dir) ? 0 : dir.st_ino;

	free(full);
	return id;
}

static bool cgroup_exists(const struct owner *owner)
{
	return cgroup_id(owner->name) == owner->id;
}

bool owners_cgroup_exists(const char *path)
{
	return cgroup_id(path);
}

static struct owners programs = { .exists = program_exists };
static struct owners cgroups = { .exists = cgroup_exists };

static int by_id(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	return COMPARE(left->id, right->id);
}

static struct owner *find(struct owners *owners, __u64 id)
{
	struct owner key = { .id = id }, **found = tfind(&key, &owners->tree, by_id);

	return found ? *found : NULL;
}

static void set(struct owners *owners, __u64 id, const char *name)
{
	struct owner *owner = find(owners, id);
	char *copy = xstrdup(name);

	if (!owner) {
		owner = xcalloc(1, sizeof(*owner));
		owner->id = id;
		owner->next = owners->list;
		owners->list = owner;
		owners->nr++;
		must(tsearch(owner, &owners->tree, by_id));
	}
	free(owner->name);
	owner->name = copy;
	owner->gone = false;
}

/* Workers come and go under numbered names that tell a reader nothing. */
const char *owners_name(const char *name)
{
	return strncmp(name, "kworker/", strlen("kworker/")) ? name : "kworker";
}

void owners_set_program(pid_t pid, const char *name)
{
	/* Every process outside our PID namespace is 0. */
	if (pid <= 0)
		return;
	set(&programs, pid, owners_name(name));
}

void owners_set_cgroup(__u64 id, const char *path)
{
	set(&cgroups, id, path);
}

static void read_program(pid_t pid)
{
	char *path = xasprintf("/proc/%d/comm", pid), *name = read_text(path);

	if (name)
		owners_set_program(pid, name);
	free(name);
	free(path);
}

static int visit_cgroup(const char *path, const struct stat *dir, int type, struct FTW *walk)
{
	if (type == FTW_D)
		set(&cgroups, dir->st_ino, walk->level ? path + strlen(mount_point) : "/");
	return 0;
}

/* Samples name a cgroup of whichever hierarchy has the perf_event controller. */
static void find_mount_point(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;

	while (mounts && (mount = getmntent(mounts))) {
		if ((!strcmp(mount->mnt_type, "cgroup2") && !mount_point) ||
		    (!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event"))) {
			free(mount_point);
			mount_point = xstrdup(mount->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
}

char *owners_cgroup_path(int directory)
{
	char *link = xasprintf("/proc/self/fd/%d", directory), *full = realpath(link, NULL);
	char *path = NULL;
	size_t length;

	find_mount_point();
	length = mount_point ? strlen(mount_point) : 0;
	if (full && length && !strncmp(full, mount_point, length) && strchr("/", full[length]))
		path = xstrdup(full[length] ? full + length : "/");
	free(full);
	free(link);
	return path;
}

static void scan_cgroups(void)
{
	if (mount_point)
		nftw(mount_point, visit_cgroup, 32, FTW_PHYS | FTW_MOUNT);
}

void owners_scan(void)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;

	if (!proc)
		die("cannot read /proc: %m");
	while ((entry = readdir(proc)))
		if (atoi(entry->d_name) > 0)
			read_program(atoi(entry->d_name));
	closedir(proc);
	find_mount_point();
	scan_cgroups();
	may_rescan = true;
}

const char *owners_program(pid_t pid)
{
	struct owner *owner = find(&programs, pid);

	if (!owner && pid > 0) {
		read_program(pid);
		owner = find(&programs, pid);
	}
	return owner ? owner->name : OWNER_UNKNOWN;
}

const char *owners_cgroup(__u64 id)
{
	struct owner *owner = find(&cgroups, id);

	if (!owner && may_rescan) {
		may_rescan = false;
		scan_cgroups();
		if (!find(&cgroups, id))
			set(&cgroups, id, OWNER_UNKNOWN);
		owner = find(&cgroups, id);
	}
	return owner ? owner->name : OWNER_UNKNOWN;
}

static void drop_gone(struct owners *owners)
{
	for (struct owner **link = &owners->list, *owner; (owner = *link);) {
		if (!owner->gone) {
			link = &owner->next;
			continue;
		}
		*link = owner->next;
		tdelete(owner, &owners->tree, by_id);
		owners->nr--;
		free(owner->name);
		free(owner);
	}
	owners->nr_gone = 0;
}

static void sweep(struct owners *owners)
{
	if (owners->nr_gone)
		drop_gone(owners);
	if (owners->nr < 2 * owners->nr_alive + SWEEP_SLACK)
		return;
	for (struct owner *owner = owners->list; owner; owner = owner->next) {
		owner->gone = !owners->exists(owner);
		owners->nr_gone += owner->gone;
	}
	owners->nr_alive = owners->nr - owners->nr_gone;
}

void owners_sweep(void)
{
	sweep(&programs);
	sweep(&cgroups);
	may_rescan = true;
}
