// SPDX-License-Identifier: GPL-2.0
/* The one reader of perf's ring buffers. */
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/cpus.h"
#include "sys/ring.h"

#define RING_SIZE (512 * 1024)

static struct ring *rings[3 * MAX_CPUS];
static size_t nr_rings;

void ring_prepare(struct perf_event_attr *attr, int share)
{
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_RAW | PERF_SAMPLE_CGROUP;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->watermark = 1;
	attr->wakeup_watermark = RING_SIZE / share;
}

int rings_fd(void)
{
	static int wakeups;

	if (!wakeups)
		wakeups = epoll_create1(EPOLL_CLOEXEC);
	return wakeups;
}

void ring_open(struct ring *ring, int event, int cpu)
{
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET };

	ring->cpu = cpu;
	ring->page = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
			  event, 0);
	if (ring->page == MAP_FAILED)
		die("cannot map perf's ring buffer: %m; raise kernel.perf_event_mlock_kb");
	if (epoll_ctl(rings_fd(), EPOLL_CTL_ADD, event, &wakeup))
		die("cannot wait for samples: %m");
	rings[nr_rings++] = ring;
}

void ring_close(struct ring *ring)
{
	for (size_t i = 0; ring->page && i < nr_rings; i++) {
		if (rings[i] != ring)
			continue;
		rings[i] = rings[--nr_rings];
		munmap(ring->page, getpagesize() + RING_SIZE);
		ring->page = NULL;
	}
}

bool ring_is_empty(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) == ring->page->data_tail;
}

/* The oldest record, or NULL. It is valid until the next call on any ring. */
static const union record *peek(const struct ring *ring)
{
	static __u64 joined[(1 << 16) / sizeof(__u64)];
	const char *data = (char *)ring->page + ring->page->data_offset;
	size_t offset = ring->page->data_tail % RING_SIZE, room = RING_SIZE - offset;
	const union record *record = (const void *)(data + offset);

	if (ring_is_empty(ring))
		return NULL;
	if (record->header.size <= room)
		return record;
	memcpy(mempcpy(joined, record, room), data, record->header.size - room);
	return (const void *)joined;
}

__u64 record_time(const union record *record)
{
	if (record->header.type == PERF_RECORD_SAMPLE)
		return record->sample.time;
	/* Other records end with the time and the event's id. */
	return ((const __u64 *)((const char *)record + record->header.size))[-2];
}

__u64 record_cgroup(const union record *record)
{
	__u64 id;

	memcpy(&id, record->sample.raw + record->sample.size, sizeof(id));
	return id;
}

static void look_ahead(struct ring *ring)
{
	const union record *record = peek(ring);

	ring->next_time = record ? record_time(record) : -1ULL;
}

/* Whatever caused a record from before @horizon is in some ring by now. */
void rings_read(__u64 horizon, void (*take)(int cpu, const union record *record))
{
	struct epoll_event ready[64];

	epoll_wait(rings_fd(), ready, ARRAY_SIZE(ready), 0);
	for (size_t i = 0; i < nr_rings; i++)
		look_ahead(rings[i]);
	while (nr_rings) {
		struct ring *oldest = rings[0];
		const union record *record;

		for (size_t i = 1; i < nr_rings; i++)
			if (rings[i]->next_time < oldest->next_time)
				oldest = rings[i];
		if (oldest->next_time >= horizon)
			break;
		record = peek(oldest);
		take(oldest->cpu, record);
		__atomic_store_n(&oldest->page->data_tail,
				 oldest->page->data_tail + record->header.size, __ATOMIC_RELEASE);
		look_ahead(oldest);
	}
}
