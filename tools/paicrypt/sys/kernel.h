/* SPDX-License-Identifier: GPL-2.0 */
/* What we need of the kernel: privilege, the PMU, and BPF. */
#ifndef PAICRYPT_SYS_KERNEL_H
#define PAICRYPT_SYS_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#include "sys/cpus.h"

#define PMU_DIR "/sys/bus/event_source/devices/pai_crypto"

enum need {
	NEED_ROOT	= 1 << 0,
	NEED_MODULE	= 1 << 1,
	NEED_BTF	= 1 << 2,	/* the kernel's own */
	NEED_KFUNCS	= 1 << 3,	/* the module's */
	NEED_PROBES	= 1 << 4,
	NEED_ALL	= NEED_ROOT | NEED_MODULE | NEED_BTF | NEED_KFUNCS,
	NEED_FEED	= NEED_ROOT | NEED_MODULE | NEED_PROBES,
};

/* The cause and remedy of the first of @needs that is not met, or NULL. */
const char *kernel_lacks(unsigned int needs);

/* Dies with that line. */
void kernel_require(unsigned int needs);

/* perf_event_open(), closed on exec. Fills in the size. */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags);

struct perf_reading {
	__u64 count, time_enabled, lost;
};

/* For an event with PERF_FORMAT_TOTAL_TIME_ENABLED, and perhaps PERF_FORMAT_LOST. May die. */
struct perf_reading perf_read(int fd);

/* Whether such an event, enabled and CPU-wide, has ended with its CPU: its clock stands still. */
bool perf_has_ended(int fd);

/* perf_open() for an event of our PMU: fills in the type too. */
int pmu_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags);

/*
 * Keeps the counters that the kfuncs read alive, on all CPUs present and future,
 * until the descriptor is closed. The kernel half moves only with @kernel. May die.
 */
int pmu_hold(bool kernel);

/* CRYPTO_MISSED over @cpus. The first call starts counting; call it now and then. */
__u64 pmu_missed(const struct cpus *cpus);

/* At this very level: "integrity" or "confidentiality". */
bool kernel_is_locked_down(const char *level);

/* Dies with "cannot @what", the reason in errno, and a remedy. For libbpf's failures. */
void die_bpf(const char *what) __attribute__((noreturn));

struct bpf_object;
struct bpf_program;

/* How often the kernel skipped one of its programs because it was running on that CPU already. */
__u64 skipped_runs(const struct bpf_object *object);

/*
 * Runs a SEC("raw_tp") program on @cpu, with @argument as ctx->args[0]. It runs
 * in an interrupt, or in this task if it is there, and again for as long as it
 * returns -EAGAIN. False if the CPU is offline.
 */
bool run_on_cpu(const struct bpf_program *program, int cpu, __u64 argument);

#endif
