/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_SAMPLE_H
#define PAI_SAMPLE_H

#include "sampler.h"

/**
 * struct pai_sample - what a sampler has to say
 * @period: how much it stands for, in the event's unit
 * @irq: the work was an interrupt's, or another's, not the current task's
 * @raw: its raw data, for events that ask for any
 * @raw_size: the size of that
 * @pid: with @irq, the process to name instead, or 0
 * @cgroup: the same, by its ID
 * @op: the call that it is taken at, or NULL; without registers if the call is over
 */
struct pai_sample {
	u64 period;
	bool irq;
	void *raw;
	u32 raw_size;
	u32 pid;
	u64 cgroup;
	const struct pai_op *op;
};

/**
 * struct pai_scratch - where one CPU puts a sample together, with interrupts off
 * @chain: a struct perf_callchain_entry
 * @trace: an interrupt's stack
 * @deltas: raw data
 *
 * It is allocated at load. All modules together have 8 KiB for static per-CPU
 * data, and one that finds too little of that left does not load.
 */
struct pai_scratch {
	u64 chain[2 + PERF_MAX_STACK_DEPTH];
	unsigned long trace[48];
	struct pai_crypto_delta deltas[PAI_NR_COUNTERS];
};

extern struct pai_scratch __percpu *pai_scratch;

bool pai_emit(struct pai_sampler *sampler, const struct pai_sample *sample);
u32 pai_current_id(const struct perf_event *owner, enum pid_type type);

#endif
