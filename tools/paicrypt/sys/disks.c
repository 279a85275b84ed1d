// SPDX-License-Identifier: GPL-2.0
/* The names of disks. One keeps the name that it was first seen with. */
#include <search.h>
#include <stdlib.h>

#include "base/util.h"
#include "sys/disks.h"

/* With more, we start afresh. */
#define MAX_DISKS 16384

struct disk {
	__u64 sequence;
	char *name;
};

static void *disks;
static size_t nr_disks;

static int by_sequence(const void *a, const void *b)
{
	return COMPARE(((const struct disk *)a)->sequence, ((const struct disk *)b)->sequence);
}

static void free_disk(void *disk)
{
	free(((struct disk *)disk)->name);
	free(disk);
}

static char *attribute(const char *node, const char *name)
{
	char *path = xasprintf("/sys/block/%s/%s", node, name), *text = read_text(path);

	free(path);
	return text;
}

const char *disk_name(const char *node, __u64 sequence)
{
	struct disk **found = tfind(&(struct disk){ sequence }, &disks, by_sequence), *disk;
	char *now;

	if (found)
		return (*found)->name ?: node;
	if (++nr_disks > MAX_DISKS) {
		tdestroy(disks, free_disk);
		disks = NULL;
		nr_disks = 1;
	}
	disk = xcalloc(1, sizeof(*disk));
	*disk = (struct disk){ sequence, attribute(node, "dm/name") };
	/* The node may be another disk's by now. */
	now = attribute(node, "diskseq");
	if (!now || strtoull(now, NULL, 10) != sequence) {
		free(disk->name);
		disk->name = NULL;
	}
	free(now);
	must(tsearch(disk, &disks, by_sequence));
	return disk->name ?: node;
}
