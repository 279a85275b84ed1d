// SPDX-License-Identifier: GPL-2.0
/* The reader of CRYPTO_CAUSES: an event and a ring for each CPU. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/util.h"
#include "model/gap.h"
#include "model/options.h"
#include "source/causes.h"
#include "sys/coverage.h"
#include "sys/disks.h"
#include "sys/drivers.h"
#include "sys/kernel.h"
#include "sys/owners.h"
#include "uapi/linux/pai_crypto.h"

#define HAND_OVER_MS	250
#define ROOT_CGROUP	1

struct ledger {
	int fd;		/* 0 if it is not open */
	__u64 id, lost;
	struct ring ring;
};

__u64 causes_lost;

static struct ledger *ledgers;
static take_cause_fn taker;
static int follower;
static __u32 family;
static char *refusal, *failed;
/* Operations on a disk whose I/O was not seen when it was submitted. */
static __u64 strays;

static const char *const subsystems[] = {
	[PAI_CRYPTO_FOR_DM_CRYPT] = "dm-crypt", [PAI_CRYPTO_FOR_DM_VERITY] = "dm-verity",
	[PAI_CRYPTO_FOR_FSCRYPT] = "fscrypt", [PAI_CRYPTO_FOR_WIREGUARD] = "WireGuard",
	[PAI_CRYPTO_FOR_IPSEC] = "IPsec", [PAI_CRYPTO_FOR_TLS] = "kernel TLS",
};

static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu, __u64 *id)
{
	int fd = pmu_open(attr, pid, cpu, -1, 0);

	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_ID, id))
		die("cannot identify a pai_crypto event: %m");
	return fd;
}

/* A CPU that is offline is no failure. */
static bool open_ledger(int cpu)
{
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_CAUSES, .config1 = PAI_CRYPTO_BYSTANDER,
		.config2 = HAND_OVER_MS, .disabled = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST,
	};
	struct ledger *ledger = &ledgers[cpu];
	int fd;

	ring_prepare(&attr, 4);
	fd = open_event(&attr, -1, cpu, &ledger->id);
	if (fd < 0)
		return errno == ENODEV;
	ledger->fd = fd;
	ring_open(&ledger->ring, fd, cpu);
	return !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* The event counts nothing that we read. Its ID marks what the command causes. */
static bool open_follower(pid_t tree)
{
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_ALL, .config1 = PAI_CRYPTO_CAUSED,
		.disabled = 1, .inherit = 1, .enable_on_exec = 1,
	};
	__u64 id = 0;

	follower = open_event(&attr, tree, -1, &id);
	family = (__u32)id ?: 1;
	return follower >= 0;
}

static bool is_chosen(int cpu)
{
	return !options.some_cpus || options.cpus.has[cpu];
}

bool causes_start(pid_t tree, take_cause_fn take)
{
	bool opened = !tree || open_follower(tree);

	taker = take;
	ledgers = xcalloc(cpus_possible(), sizeof(*ledgers));
	for (int cpu = 0; opened && cpu < cpus_possible(); cpu++)
		opened = !is_chosen(cpu) || open_ledger(cpu);
	if (opened)
		return true;
	refusal = access(PMU_DIR "/causes", F_OK) ?
		  xstrdup("the loaded module is older than paicrypt: reload it") :
		  xasprintf("the module refused (%s); dmesg may say why", strerror(errno));
	causes_close();
	return false;
}

static bool is_ours(const struct pai_crypto_cause *cause)
{
	for (size_t i = 0; i < ARRAY_SIZE(cause->followers); i++)
		if (cause->followers[i] == family)
			return true;
	return !family;
}

static struct usage runner_of(const struct pai_crypto_cause *cause, struct usage usage)
{
	bool worker = cause->runner == PAI_CRYPTO_RUN_BY_WORKER;

	if (cause->runner == PAI_CRYPTO_RUN_IN_IRQ) {
		usage.context = PAI_CRYPTO_CTX_IRQ;
		usage.kind = "interrupts";
		return usage;
	}
	usage.kind = worker && cause->runner_cgroup == ROOT_CGROUP ? "kernel_workers" : "cgroup";
	usage.id = cause->runner_cgroup;
	usage.command = cause->cgroup ? OWNER_UNKNOWN : owners_name(cause->comm);
	return usage;
}

static void add_device(struct usage *usage, const struct pai_crypto_cause *cause)
{
	const struct pai_crypto_device *device = &cause->device;

	usage->ns = cause->ns;
	usage->address = cause->caller;
	usage->layer = cause->subsystem < ARRAY_SIZE(subsystems) ? subsystems[cause->subsystem] :
								   NULL;
	usage->driver = *cause->driver ? cause->driver : NULL;
	usage->acceleration = driver_acceleration(cause->driver);
	usage->netns = device->netns;
	usage->node = *device->name ? device->name : NULL;
	usage->device = usage->node && !device->netns ? disk_name(device->name, device->id) :
							usage->node;
}

static void take_cause(int cpu, __u64 time, struct pai_crypto_cause *cause)
{
	const struct usage work = {
		.counter = cause->counter, .context = PAI_CRYPTO_CTX_TASK, .cpu = cpu, .time = time,
		.ops = cause->ops, .bytes = cause->bytes,
	};
	struct usage ran = runner_of(cause, work), caused = ran;
	char *runners = ran.id ? xstrdup(owners_cgroup(ran.id)) : NULL;

	ran.cgroup = runners;
	caused.cgroup = runners;
	if (cause->cgroup) {
		caused = work;
		caused.kind = "cgroup";
		caused.id = cause->cgroup;
		caused.cgroup = owners_cgroup(cause->cgroup);
		caused.pid = cause->pid;
		caused.command = *cause->comm ? cause->comm : OWNER_UNKNOWN;
	}
	add_device(&caused, cause);
	taker(&ran, &caused);
	free(runners);
}

bool causes_take(int cpu, const union record *record)
{
	struct pai_crypto_cause cause;

	if (!ledgers || !ledgers[cpu].fd || record->header.type != PERF_RECORD_SAMPLE ||
	    record->sample.id != ledgers[cpu].id)
		return false;
	/* After an overflow, one stands for nothing. */
	if (record->sample.size < sizeof(cause))
		return true;
	memcpy(&cause, record->sample.raw, sizeof(cause));
	cause.comm[sizeof(cause.comm) - 1] = '\0';
	if (cause.subsystem <= PAI_CRYPTO_FOR_DM_VERITY && !*cause.device.name)
		strays += cause.ops;
	if (is_ours(&cause) && wants_counter(cause.counter))
		take_cause(cpu, record->sample.time, &cause);
	return true;
}

static void close_ledger(struct ledger *ledger)
{
	ring_close(&ledger->ring);
	if (ledger->fd)
		close(ledger->fd);
	*ledger = (struct ledger){};
}

static void read_losses(void)
{
	for (int cpu = 0; cpu < cpus_possible(); cpu++) {
		struct ledger *ledger = &ledgers[cpu];
		__u64 lost = ledger->fd ? perf_read(ledger->fd).lost : 0;

		causes_lost += lost - ledger->lost;
		ledger->lost = lost;
	}
	free(failed);
	failed = causes_failed();
}

void causes_check(void)
{
	struct cpus online;

	if (!ledgers)
		return;
	read_losses();
	cpus_online(&online);
	for (int cpu = 0; cpu < cpus_possible(); cpu++) {
		struct ledger *ledger = &ledgers[cpu];

		if (!is_chosen(cpu) ||
		    (ledger->fd && (!perf_has_ended(ledger->fd) || !ring_is_empty(&ledger->ring))))
			continue;
		close_ledger(ledger);
		if (online.has[cpu]) {
			open_ledger(cpu);
			causes_lost++;
		}
	}
}

void causes_stop(void)
{
	if (!ledgers)
		return;
	causes_check();
	for (int cpu = 0; cpu < cpus_possible(); cpu++)
		if (ledgers[cpu].fd)
			ioctl(ledgers[cpu].fd, PERF_EVENT_IOC_DISABLE, 0);
	read_losses();
}

void causes_close(void)
{
	for (int cpu = 0; ledgers && cpu < cpus_possible(); cpu++)
		close_ledger(&ledgers[cpu]);
	if (follower > 0)
		close(follower);
	follower = 0;
	free(ledgers);
	ledgers = NULL;
}

void causes_gaps(void)
{
	if (refusal)
		gap_add("cause", "kernel workers and interrupts",
			"for whom they work is not known: %s", refusal);
	if (failed)
		gap_add("cause", failed,
			"this kernel's is not as the module expects, so its work stays with workers and interrupts");
	if (strays && !family)
		gap_add("cause", "disks",
			"%llu operations have no known disk or cause: their I/O began before the watch, or too much was in flight",
			strays)->expected = true;
	gap_lost("causes", causes_lost,
		 "records of disks' and tunnels' crypto found no room, or CPUs came online");
}
