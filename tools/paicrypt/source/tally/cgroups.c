// SPDX-License-Identifier: GPL-2.0
/* The tally by cgroup: the loader of cgroups.bpf.c. */
#include <errno.h>
#include <sys/epoll.h>

#include "base/util.h"
#include "model/devices.h"
#include "model/gap.h"
#include "model/options.h"
#include "source/causes.h"
#include "source/session.h"
#include "source/tally/cgroups.h"
#include "source/tally/cgroups.skel.h"
#include "sys/kernel.h"
#include "sys/owners.h"

static struct cgroups_bpf *bpf;
static struct ring_buffer *changes;

static int take_change(void *context, void *data, size_t size)
{
	cgroups_apply(data);
	return 0;
}

void cgroups_start(void)
{
	bpf = cgroups_bpf__open();
	if (!bpf)
		die_bpf("open the BPF programs");
	tally_size_maps(bpf->obj);
	bpf->rodata->nr_events = cgroups.nr_events;
	bpf->rodata->nr_cpus = cpus_possible();
	bpf_map__set_max_entries(bpf->maps.events, TALLY_MAX_EVENTS * cpus_possible());
	if (cgroups_bpf__load(bpf)) {
		if (errno == EINVAL && cgroups.nr_events && !verbose)
			die("this kernel does not let BPF read perf events: leave out -e");
		die_bpf("load the BPF programs");
	}
	if (cgroups_bpf__attach(bpf))
		die_bpf("attach the BPF programs");
	changes = ring_buffer__new(bpf_map__fd(bpf->maps.changes), take_change, NULL, NULL);
	if (!changes)
		die_bpf("follow new cgroups");
	/* Only now does nothing fall between the scan and the news of changes. */
	cgroups_scan();
	tally_start(&bpf->bss->control, cgroups_add);
	cgroups_open_events(bpf->maps.events);
	/* Causes begin after the tally and end before it, so it has all the work that they move. */
	cgroups.devices = group_new(levels_of(DEVICE_KEYS));
	owners_scan();
	causes_start(0, cgroups_add_cause);
	if (epoll_ctl(rings_fd(), EPOLL_CTL_ADD, ring_buffer__epoll_fd(changes),
		      &(struct epoll_event){ EPOLLIN }))
		die("cannot wait for new cgroups: %m");
}

static void take_record(int cpu, const union record *record)
{
	causes_take(cpu, record);
}

static void read_causes(enum session_event event)
{
	if (event == SESSION_OVER)
		causes_stop();
	rings_read(event == SESSION_OVER ? -1ULL : now_ns(), take_record);
	if (event == SESSION_TICK) {
		causes_check();
		owners_sweep();
	}
}

/* If news of some found no room, a scan still finds those that remain. */
static void follow_cgroups(void)
{
	static __u64 lost_changes;

	ring_buffer__consume(changes);
	if (lost_changes != bpf->bss->lost_changes) {
		lost_changes = bpf->bss->lost_changes;
		cgroups_scan();
	}
}

static void note_gaps(void)
{
	tally_gaps();
	causes_gaps();
	if (cgroups.unknown.own && cgroups.unknown.own->sum.ns)
		gap_add("scope", "cgroups",
			"some work is under [unknown cgroups]: they are outside %s, or went too fast",
			cgroups.mount);
	for_each_cpu(cpu, &options.cpus)
		if (cgroups.nr_events && tally_cpu_changed(cpu))
			gap_add("lost", "events",
				"the -e events of CPU %d have a gap of up to 1 s after it came online",
				cpu);
}

void cgroups_watch(void)
{
	enum session_event event;

	do {
		event = session_wait(TALLY_PERIOD_MS, rings_fd());
		read_causes(event);
		if (event != SESSION_INPUT)
			tally_read(event == SESSION_OVER);
		if (event == SESSION_TICK)
			cgroups_open_events(bpf->maps.events);
		follow_cgroups();
	} while (event != SESSION_OVER);
	causes_close();
	if (!cgroups_settle_causes())
		gap_add("cause", "cgroups",
			"the rows' caused work exceeds the total: a task moved while it did another's crypto, or updates were lost");
	cgroups_roll_up();
	note_gaps();
}
