/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf's ring buffers, read as one stream in order of time. libbpf's reader empties
 * one CPU after another, which would put a sample before its fork.
 */
#ifndef PAICRYPT_SYS_RING_H
#define PAICRYPT_SYS_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

struct ring {
	struct perf_event_mmap_page *page;	/* NULL while it is not open */
	int cpu;
	__u64 next_time;
};

/* The records that ring_prepare() asks for. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		__u64 id;
		__s32 pid, tid;
		__u64 time;
		__u32 size;
		char raw[];
	} sample;
	struct {
		struct perf_event_header header;
		__s32 pid, tid;
		char name[];
	} comm;
	struct {
		struct perf_event_header header;
		__s32 pid, ppid, tid, ptid;
	} fork;
	struct {
		struct perf_event_header header;
		__u64 id;
		char path[];
	} cgroup;
};

/* Sets what every event that writes to a ring must have. It is urgent once 1/@share full. */
void ring_prepare(struct perf_event_attr *attr, int share);

/* @ring stays where it is until it is closed. May die. */
void ring_open(struct ring *ring, int event, int cpu);
void ring_close(struct ring *ring);
bool ring_is_empty(const struct ring *ring);

/* A descriptor that is readable when reading is urgent. */
int rings_fd(void);

/* Hands over every record from before @horizon, in CLOCK_MONOTONIC. */
void rings_read(__u64 horizon, void (*take)(int cpu, const union record *record));

__u64 record_time(const union record *record);

/* The ID of a sample's cgroup. In an interrupt it is a bystander's. */
__u64 record_cgroup(const union record *record);

#endif
