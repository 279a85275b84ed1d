/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_BUDGET_H
#define PAI_BUDGET_H

#include <linux/atomic.h>
#include <linux/sched.h>

struct pai_call;
struct pai_meter;
struct pai_probe;
struct pai_process;

/**
 * struct pai_account - what probes have cost a process, in ns; under the process's lock
 * @overhead: all of it so far; added to without the lock
 * @allowance: how far @overhead may rise before pai_budget_charge() must be called
 * @meter: the rates of its calls, once it has outrun its budget; or NULL
 * @jump_returned: when a lifted probe that may jump to another was last put back, or 0
 * @budget: in millionths of its CPU time, or 0 for none
 * @task: a reference, which keeps its CPU time after its end; NULL until it has cost something
 * @cgroup: its cgroup's ID, when last seen
 * @comm: its name then
 * @paid_cpu: its CPU time at the last rise of @allowance
 * @paid_at: the time of that
 * @checked_cpu: its CPU time when we last asked how much it is slowed
 * @checked_overhead: @overhead then
 * @warned: it has been noted as slowed, since a feed without a budget last joined
 */
struct pai_account {
	atomic64_t overhead;
	s64 allowance;
	struct pai_meter *meter;
	u64 jump_returned;
	u32 budget;
	struct task_struct *task;
	u64 cgroup;
	char comm[TASK_COMM_LEN];
	u64 paid_cpu, paid_at;
	u64 checked_cpu;
	s64 checked_overhead;
	bool warned;
};

/* Where one probe stands in one process. */
enum pai_lift {
	PAI_IN_PLACE,
	PAI_LIFTED,
	PAI_RETURNING,	/* being put back; what it sees is still covered by the estimate */
};

/* What a trap costs without our handler, by whether its instruction is single-stepped. */
extern unsigned int pai_trap_ns[2];
extern atomic_long_t pai_lifts;

void pai_account_init(struct pai_account *account);
void pai_account_free(struct pai_account *account);
void pai_account_set_budget(struct pai_account *account, u32 budget);
bool pai_account_has_lifted(const struct pai_account *account);
bool pai_account_fork(struct pai_account *child, const struct pai_account *parent);

enum pai_lift pai_budget_lift_of(struct pai_process *process, const struct pai_probe *probe,
				 bool *jumps);
enum pai_lift pai_budget_peek(struct pai_process *process, const struct pai_probe *probe);
void pai_budget_charge(struct pai_process *process, const struct pai_probe *probe,
		       const struct pai_call *call);
void pai_budget_doubt(struct pai_process *process, u32 counter);
bool pai_budget_tick(struct pai_process *process);
void pai_budget_recall(struct pai_process *process, bool all, void (*stale)(u64 probe));
void pai_budget_returned(struct pai_process *process);
void pai_budget_join(struct pai_process *process);
void pai_budget_settle(struct pai_process *process);

#endif
