/* SPDX-License-Identifier: GPL-2.0 */
/* The tally by cgroup: its loader, the hierarchy, and ordinary perf events. */
#ifndef PAICRYPT_SOURCE_TALLY_CGROUPS_H
#define PAICRYPT_SOURCE_TALLY_CGROUPS_H

#include <linux/perf_event.h>

#include "source/tally/change.h"
#include "source/tally/tally.h"

/* A cgroup, or a labelled row. */
struct cgroups_node {
	__u64 id;
	const char *kind;
	char *name;		/* NULL while we know only its ID */
	struct cgroups_node *parent;
	bool removed;
	struct group *own;	/* NULL until it has work, like the next */
	struct group *caused;	/* its own, less what it ran for others, and more what they did */
	struct group *all;	/* with its descendants, after cgroups_roll_up() */
};

extern struct cgroups {
	char *mount;
	struct cgroups_node *root;
	struct cgroups_node **nodes;
	size_t nr_nodes;
	struct cgroups_node workers, unknown, interrupts, idle, lost;
	struct cgroups_event {
		char *name;
		struct perf_event_attr attr;
	} events[TALLY_MAX_EVENTS];
	size_t nr_events;
	struct group *devices;
} cgroups;

/* cgroups.c */
void cgroups_start(void);
/* Until the session is over; then adds each cgroup to its ancestors, and notes the gaps. */
void cgroups_watch(void);

/* hierarchy.c */
void cgroups_find_mount(void);
void cgroups_scan(void);
void cgroups_apply(const struct cgroups_change *change);
void cgroups_add(const struct usage *usage);
void cgroups_add_cause(const struct usage *ran, const struct usage *caused);
/* False if some row ran less than what was taken from it. */
bool cgroups_settle_causes(void);
void cgroups_roll_up(void);
/* To be freed. NULL for one that is not below the mount, or whose name we missed. */
char *cgroups_path(const struct cgroups_node *node);

/* events.c */
void cgroups_parse_events(const char *list);
/* Opens the events on each chosen CPU that is online and lacks them. */
void cgroups_open_events(const struct bpf_map *map);

#endif
