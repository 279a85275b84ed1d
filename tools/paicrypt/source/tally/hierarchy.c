// SPDX-License-Identifier: GPL-2.0
/*
 * The cgroup v2 hierarchy, by ID: what a scan finds at the start, and what the
 * BPF program tells of later. A cgroup's ID is the inode number of its directory.
 */
#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "model/devices.h"
#include "model/options.h"
#include "source/tally/cgroups.h"

struct cgroups cgroups = {
	.workers = { .kind = "kernel_workers", .name = "[kernel workers]" },
	.unknown = { .kind = "unknown", .name = "[unknown cgroups]" },
	.interrupts = { .kind = "interrupts", .name = "[interrupts]" },
	.idle = { .kind = "idle", .name = "[idle]" },
	.lost = { .kind = "lost", .name = "[lost]" },
};

static void *by_id;

static int compare_ids(const void *a, const void *b)
{
	const struct cgroups_node *left = a, *right = b;

	return COMPARE(left->id, right->id);
}

static struct cgroups_node *find_node(__u64 id)
{
	struct cgroups_node like = { .id = id, .kind = "cgroup" }, *node;
	struct cgroups_node **found = tfind(&like, &by_id, compare_ids);

	if (found)
		return *found;
	node = xcalloc(1, sizeof(*node));
	*node = like;
	must(tsearch(node, &by_id, compare_ids));
	cgroups.nodes = grow(cgroups.nodes, cgroups.nr_nodes, sizeof(*cgroups.nodes));
	cgroups.nodes[cgroups.nr_nodes++] = node;
	return node;
}

static struct cgroups_node *name_node(__u64 id, struct cgroups_node *parent, const char *name)
{
	struct cgroups_node *node = find_node(id);

	if (!node->name) {
		node->name = xstrdup(name);
		node->parent = parent;
	}
	return node;
}

void cgroups_find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;

	while (mounts && !cgroups.mount && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			cgroups.mount = xstrdup(mount->mnt_dir);
	if (!cgroups.mount)
		die("cgroup v2 is not mounted: run 'mount -t cgroup2 none /sys/fs/cgroup'");
	endmntent(mounts);
}

/* By descriptor, because a deep cgroup's path is longer than system calls take. */
static void scan_below(struct cgroups_node *node, int fd)
{
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (entry->d_type == DT_DIR && strcmp(name, ".") && strcmp(name, ".."))
			scan_below(name_node(entry->d_ino, node, name),
				   openat(fd, name, O_DIRECTORY | O_CLOEXEC));
	}
	closedir(dir);
}

void cgroups_scan(void)
{
	int fd = open(cgroups.mount, O_DIRECTORY | O_CLOEXEC);
	struct stat root;

	if (fd < 0 || fstat(fd, &root))
		die("cannot read %s: %m", cgroups.mount);
	cgroups.root = name_node(root.st_ino, NULL, "");
	scan_below(cgroups.root, fd);
}

void cgroups_apply(const struct cgroups_change *change)
{
	name_node(change->id, find_node(change->parent), change->name)->removed |= change->removed;
}

static struct group *made(struct group **group)
{
	if (!*group)
		*group = group_new(tally.machine->level);
	return *group;
}

static struct cgroups_node *node_of(const struct usage *usage)
{
	struct cgroups_node *labelled[] = {
		&cgroups.idle, &cgroups.workers, &cgroups.interrupts, &cgroups.lost,
	}, *node = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(labelled); i++)
		if (!strcmp(usage->kind, labelled[i]->kind))
			node = labelled[i];
	return node ?: find_node(usage->id);
}

/* A row's caused time is that of its crypto alone. */
void cgroups_add(const struct usage *usage)
{
	struct cgroups_node *node = node_of(usage);
	struct usage work = *usage;

	group_add(made(&node->own), usage);
	work.ns = 0;
	if (usage->ops || usage->bytes)
		group_add(made(&node->caused), &work);
}

/* The tally has yet to give the runner this work, so until then its sums wrap around. */
void cgroups_add_cause(const struct usage *ran, const struct usage *caused)
{
	struct usage less = *ran;

	less.ops = -ran->ops;
	less.bytes = -ran->bytes;
	group_add(made(&node_of(ran)->caused), &less);
	group_add(made(&node_of(caused)->caused), caused);
	if (wants_cgroup(caused->cgroup))
		devices_add(cgroups.devices, caused, TALLY_DEFAULT_SIZE);
}

static bool is_nothing(struct group *part)
{
	return !part->sum.ops && !part->sum.bytes && !part->sum.ns;
}

static bool settle(struct cgroups_node *node)
{
	bool sound = true;

	if (!node->caused)
		return true;
	for_each_part(part, node->caused) {
		struct usage owed = {
			.counter = part->sum.counter, .context = PAI_CRYPTO_CTX_TASK,
			.ops = -MIN((__s64)part->sum.ops, 0),
			.bytes = -MIN((__s64)part->sum.bytes, 0),
		};

		sound &= !owed.ops && !owed.bytes;
		group_add(node->caused, &owed);
	}
	group_drop(node->caused, is_nothing);
	return sound;
}

bool cgroups_settle_causes(void)
{
	bool sound = settle(&cgroups.workers) & settle(&cgroups.interrupts);

	for (size_t i = 0; i < cgroups.nr_nodes; i++)
		sound &= settle(cgroups.nodes[i]);
	return sound;
}

static bool is_known(const struct cgroups_node *node)
{
	while (node->parent)
		node = node->parent;
	return node == cgroups.root;
}

static void add_upward(struct cgroups_node *node)
{
	for (struct cgroups_node *above = node; node->own && above; above = above->parent)
		group_merge(made(&above->all), node->own);
}

static void add_to_unknown(const struct cgroups_node *node)
{
	if (node->own)
		group_merge(made(&cgroups.unknown.own), node->own);
	if (node->caused)
		group_merge(made(&cgroups.unknown.caused), node->caused);
}

void cgroups_roll_up(void)
{
	for_each_cpu(cpu, &options.cpus) {
		const struct tally_times *times = &tally.cpus[cpu].shown;
		__u64 handling = times->hard + times->soft;

		cgroups_add(&(struct usage){ .kind = "idle", .ns = times->idle });
		cgroups_add(&(struct usage){ .kind = "interrupts", .ns = handling });
		tally.machine->sum.ns += times->idle + handling;
	}
	for (size_t i = 0; i < cgroups.nr_nodes; i++) {
		if (is_known(cgroups.nodes[i]))
			add_upward(cgroups.nodes[i]);
		else
			add_to_unknown(cgroups.nodes[i]);
	}
	/* In a cgroup namespace, the root that we see is not the workers'. */
	if (cgroups.root->id == 1)
		cgroups.workers.parent = cgroups.root;
	add_upward(&cgroups.workers);
	add_upward(&cgroups.unknown);
	add_upward(&cgroups.interrupts);
	add_upward(&cgroups.idle);
	add_upward(&cgroups.lost);
}

char *cgroups_path(const struct cgroups_node *node)
{
	const struct cgroups_node *above;
	size_t length = 0;
	char *path;

	if (!is_known(node))
		return NULL;
	if (node == cgroups.root)
		return xstrdup("/");
	for (above = node; above->parent; above = above->parent)
		length += 1 + strlen(above->name);
	path = xcalloc(length + 1, 1);
	for (above = node; above->parent; above = above->parent) {
		length -= strlen(above->name);
		memcpy(path + length, above->name, strlen(above->name));
		path[--length] = '/';
	}
	return path;
}
