// SPDX-License-Identifier: GPL-2.0
/*
 * The overhead budget. A process earns credit as it runs, and each hit spends
 * what a trap was timed to cost. When the credit is gone, the next hits are
 * measured; the probes that had many are lifted, and come back once the debt is
 * paid. What they miss is estimated from the measured rate.
 *
 * Rates are by the work clock: the process's CPU time, less what the probes cost.
 * Estimates go to the feeds as notes, and never into the counter maps.
 */

#include <linux/math64.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "notes.h"
#include "process.h"
#include "reserve.h"

#define MILLION		1000000
/* A process starts with half a second's budget, or with this many hits if that is more. */
#define BURST_HITS	2048
/* Until it has had this many, a process is not worth a reference to its task. */
#define FREE_HITS	64
/* A measurement has at least this many hits, and is given up after a second. */
#define WINDOW_HITS	512
/* A probe is hot if it had this share of them. */
#define HOT_SHARE	64
/* Lifting a probe and putting it back copy a page twice, which costs about this many hits. */
#define LIFT_HITS	24
#define MAX_RATES	64

#define SLOWED_PERCENT	10
#define SLOWED_NS	(20 * NSEC_PER_MSEC)

/**
 * struct rate - what one probe has counted under one counter, in a measurement
 * @probe: its ID
 * @counter: or 0, for hits that counted nothing
 * @hits: how many
 * @ops: their operations
 * @bytes: their bytes
 * @span: once it is lifted, how long the measurement took on the work clock
 * @since: the work clock up to which it has been estimated
 * @lift: an enum pai_lift
 * @jumps: the probe may jump to another
 * @noted: the feeds know that it is lifted
 */
struct rate {
	u64 probe;
	u32 counter, hits;
	u64 ops, bytes;
	s64 span, since;
	u8 lift;
	bool jumps, noted;
};

/**
 * struct pai_meter - a process's rates
 * @measuring: those in place are being added to
 * @returning: the lifted ones are being put back
 * @returned: they have been, so measure from the next hit on
 * @hits: of this measurement
 * @began: when it did, on the work clock
 * @began_overhead: the overhead then
 * @deadline: when to give it up, in jiffies
 * @nr: how many of @rates are used
 * @rates: the rates
 */
struct pai_meter {
	bool measuring, returning, returned;
	u32 hits;
	s64 began, began_overhead;
	unsigned long deadline;
	unsigned int nr;
	struct rate rates[MAX_RATES];
};

#define for_each_rate(rate, meter) \
	for ((rate) = (meter)->rates; (rate) < (meter)->rates + (meter)->nr; (rate)++)

const size_t pai_meter_size = sizeof(struct pai_meter);
unsigned int pai_trap_ns[2] = { 1000, 2000 };
atomic_long_t pai_lifts;

static s64 cost_of(unsigned int hits)
{
	return (s64)hits * READ_ONCE(pai_trap_ns[0]);
}

static s64 credit_of(const struct pai_account *account)
{
	return account->allowance - atomic64_read(&account->overhead);
}

static s64 burst_of(const struct pai_account *account)
{
	return max((s64)account->budget * (NSEC_PER_SEC / 2 / MILLION), cost_of(BURST_HITS));
}

static void set_credit(struct pai_account *account, s64 credit)
{
	WRITE_ONCE(account->allowance,
		   account->budget ? atomic64_read(&account->overhead) + credit : S64_MAX);
}

/* A thread that is running is up to a tick ahead of this. */
static u64 cpu_time(const struct pai_account *account)
{
	struct signal_struct *signal = account->task->signal;
	struct task_struct *thread;
	unsigned int sequence;
	u64 sum;

	rcu_read_lock();
	do {
		sequence = read_seqbegin(&signal->stats_lock);
		sum = signal->sum_sched_runtime;
		__for_each_thread(signal, thread)
			sum += READ_ONCE(thread->se.sum_exec_runtime);
	} while (read_seqretry(&signal->stats_lock, sequence));
	rcu_read_unlock();
	return sum;
}

static s64 work_clock(const struct pai_account *account)
{
	return cpu_time(account) - atomic64_read(&account->overhead);
}

/*
 * Half of the budget is earned, which leaves the rest for the burst and for what
 * we do not see of a trap. A process that mostly sleeps earns as if it ran a
 * quarter of the time, so that a quiet one stays exact.
 */
static void earn(struct pai_account *account)
{
	u64 cpu = cpu_time(account), now = ktime_get_ns();
	u64 time = max_t(s64, cpu - account->paid_cpu, (now - account->paid_at) / 4);
	s64 burst = burst_of(account);

	set_credit(account, clamp_t(s64, credit_of(account) +
				    mul_u64_u32_div(time, account->budget, 2 * MILLION),
				    -burst, burst));
	account->paid_cpu = cpu;
	account->paid_at = now;
}

/* What the probes have cost so far is no part of the next warning. */
static void restart_check(struct pai_account *account)
{
	account->checked_cpu = cpu_time(account);
	account->checked_overhead = atomic64_read(&account->overhead);
}

void pai_account_init(struct pai_account *account)
{
	account->allowance = cost_of(FREE_HITS);
}

void pai_account_free(struct pai_account *account)
{
	kfree(account->meter);
	if (account->task)
		put_task_struct(account->task);
}

void pai_account_set_budget(struct pai_account *account, u32 budget)
{
	if (account->budget == budget)
		return;
	WRITE_ONCE(account->budget, budget);
	if (account->task)
		set_credit(account, burst_of(account));
	if (account->meter)
		account->meter->measuring = false;
}

bool pai_account_has_lifted(const struct pai_account *account)
{
	const struct rate *rate;

	if (account->meter)
		for_each_rate(rate, account->meter)
			if (rate->lift)
				return true;
	return false;
}

static void drop_rates(struct pai_meter *meter, enum pai_lift lift)
{
	struct rate *rate, *kept = meter->rates;

	for_each_rate(rate, meter)
		if (rate->lift != lift)
			*kept++ = *rate;
	meter->nr = kept - meter->rates;
}

/*
 * The child gets no rates, only the probes that are to be put back; the feeds know of
 * those under its parent's name. False without memory.
 */
bool pai_account_fork(struct pai_account *child, const struct pai_account *parent)
{
	const struct rate *rate;
	struct pai_meter *meter;

	child->budget = parent->budget;
	child->cgroup = parent->cgroup;
	memcpy(child->comm, parent->comm, sizeof(child->comm));
	if (!pai_account_has_lifted(parent))
		return true;
	meter = pai_reserve_take(PAI_RESERVE_METER);
	if (!meter)
		return false;
	for_each_rate(rate, parent->meter)
		if (rate->lift)
			meter->rates[meter->nr++] = (struct rate){
				.probe = rate->probe,
				.lift = PAI_LIFTED,
				.jumps = rate->jumps,
				.noted = rate->noted,
			};
	child->meter = meter;
	return true;
}

/* What a note says, beside whom it is about. */
struct figures {
	u32 kind, counter, percent;
	u64 ops, bytes;
	const u64 *counters;
};

static void post(struct pai_process *process, u32 set, const struct figures *figures)
{
	const struct pai_account *account = &process->account;
	struct pai_subject subject = { .cgroup = account->cgroup };
	struct pai_crypto_note *text;
	struct pai_feed *feed;
	struct pai_note *note;

	memcpy(subject.comm, account->comm, sizeof(subject.comm));
	rcu_read_lock();
	if (account->task && pid_alive(account->task))
		subject.process = task_tgid(account->task);
	pai_for_each_feed(feed, set) {
		note = pai_note_new(feed, figures->kind, &subject, "");
		if (!note)
			continue;
		text = pai_note_text(note);
		text->counter = figures->counter;
		text->percent = figures->percent;
		text->ops = figures->ops;
		text->bytes = figures->bytes;
		if (figures->counters)
			memcpy(text->counters, figures->counters, sizeof(text->counters));
		pai_note_post(feed, note);
	}
	rcu_read_unlock();
}

static void post_doubt(struct pai_process *process, const u64 *counters)
{
	post(process, process->feeds,
	     &(struct figures){ PAI_CRYPTO_NOTE_LIFTED, .counters = counters });
}

/* Notes that some bytes under @counter have gone uncounted for the budget's sake. */
void pai_budget_doubt(struct pai_process *process, u32 counter)
{
	u64 counters[PAI_CRYPTO_COUNTER_WORDS] = {};

	counters[counter / 64] = BIT_ULL(counter % 64);
	spin_lock(&process->lock);
	post_doubt(process, counters);
	spin_unlock(&process->lock);
}

/**
 * pai_budget_lift_of() - whether a hit is to be counted
 * @process: the current one
 * @probe: what it has hit
 * @jumps: made true if the process lacks a probe that tells when others are jumped to
 *
 * Context: The probe's handler.
 * Return: where the probe stands. If it is lifted, the caller takes it out.
 */
enum pai_lift pai_budget_lift_of(struct pai_process *process, const struct pai_probe *probe,
				 bool *jumps)
{
	enum pai_lift lift = PAI_IN_PLACE;
	struct pai_meter *meter;
	bool first = false;
	struct rate *rate;

	spin_lock(&process->lock);
	meter = process->account.meter;
	if (meter) {
		for_each_rate(rate, meter) {
			if (!rate->lift)
				continue;
			*jumps |= rate->jumps;
			if (rate->probe == probe->id) {
				lift = rate->lift;
				first = !rate->noted;
				rate->noted = true;
			}
		}
	}
	if (first) {
		atomic_long_inc(&pai_lifts);
		atomic64_add(cost_of(LIFT_HITS), &process->account.overhead);
		post_doubt(process, probe->rule->counters);
	}
	spin_unlock(&process->lock);
	return lift;
}

/* For the core's question whether the process is to have the probe. */
enum pai_lift pai_budget_peek(struct pai_process *process, const struct pai_probe *probe)
{
	enum pai_lift lift = PAI_IN_PLACE;
	const struct rate *rate;

	if (!READ_ONCE(process->account.meter))
		return lift;
	spin_lock(&process->lock);
	if (process->account.meter)
		for_each_rate(rate, process->account.meter)
			if (rate->probe == probe->id && rate->lift)
				lift = rate->lift;
	spin_unlock(&process->lock);
	return lift;
}

static struct rate *rate_of(struct pai_meter *meter, const struct pai_probe *probe, u32 counter)
{
	struct rate *rate;

	for_each_rate(rate, meter)
		if (rate->probe == probe->id && rate->counter == counter)
			return rate;
	if (meter->nr == MAX_RATES)
		return NULL;
	meter->nr++;
	*rate = (struct rate){
		.probe = probe->id, .counter = counter, .jumps = probe->rule->jumps
	};
	return rate;
}

static void tally(struct pai_meter *meter, const struct pai_probe *probe,
		  const struct pai_call *call)
{
	struct rate *rate;

	if (probe->rule->flags & PAI_CRYPTO_PROBE_STAYS)
		return;
	meter->hits++;
	rate = rate_of(meter, probe, call->counter);
	if (rate && !rate->lift) {
		rate->hits++;
		rate->ops += call->ops;
		rate->bytes += call->bytes;
	}
}

static void look_at(struct pai_account *account, struct task_struct *task)
{
	struct pai_subject subject;

	rcu_read_lock();
	pai_subject_of(&subject, task);
	rcu_read_unlock();
	account->cgroup = subject.cgroup;
	memcpy(account->comm, subject.comm, sizeof(account->comm));
}

static void open_account(struct pai_account *account)
{
	account->task = get_task_struct(current);
	look_at(account, current);
	restart_check(account);
	account->paid_cpu = account->checked_cpu;
	account->paid_at = ktime_get_ns();
	set_credit(account, burst_of(account));
}

static void begin_measuring(struct pai_account *account)
{
	struct pai_meter *meter = account->meter;

	drop_rates(meter, PAI_IN_PLACE);
	look_at(account, current);
	meter->measuring = true;
	meter->returned = false;
	meter->hits = 0;
	meter->began = work_clock(account);
	meter->began_overhead = atomic64_read(&account->overhead);
	meter->deadline = jiffies + HZ;
}

static u32 hits_of(const struct pai_meter *meter, u64 probe)
{
	const struct rate *rate;
	u32 hits = 0;

	for_each_rate(rate, meter)
		if (rate->probe == probe)
			hits += rate->hits;
	return hits;
}

static void lift_hot_probes(struct pai_account *account)
{
	struct pai_meter *meter = account->meter;
	s64 now = work_clock(account), overhead = atomic64_read(&account->overhead);
	/* If traps were timed as dearer than they are, next to no work would remain. */
	s64 span = max(now - meter->began, (overhead - meter->began_overhead) / 16 + 1);
	struct rate *rate;

	for_each_rate(rate, meter) {
		if (!rate->lift && hits_of(meter, rate->probe) >= meter->hits / HOT_SHARE) {
			rate->lift = PAI_LIFTED;
			rate->span = span;
			rate->since = now;
		}
	}
	drop_rates(meter, PAI_IN_PLACE);
	meter->measuring = false;
}

/* Whether a measurement is to begin or end, if the credit is as it seems. */
static bool is_at_edge(const struct pai_account *account, s64 spare)
{
	const struct pai_meter *meter = account->meter;
	bool spent = account->budget && credit_of(account) < spare;

	if (!meter)
		return spent;
	if (meter->measuring)
		return spent && meter->hits >= WINDOW_HITS;
	return !meter->returning && account->budget && (spent || meter->returned);
}

static void pass_edge(struct pai_process *process)
{
	struct pai_account *account = &process->account;
	struct pai_meter *spare = NULL;

	if (!READ_ONCE(account->meter))
		spare = kzalloc(sizeof(*spare), GFP_KERNEL);
	/* Nothing exported brings our own CPU time up to date, but a pass by the scheduler does. */
	schedule();
	spin_lock(&process->lock);
	earn(account);
	if (is_at_edge(account, cost_of(FREE_HITS))) {
		if (!account->meter) {
			WRITE_ONCE(account->meter, spare);
			spare = NULL;
		}
		if (account->meter && account->meter->measuring)
			lift_hot_probes(account);
		else if (account->meter)
			begin_measuring(account);
	}
	spin_unlock(&process->lock);
	kfree(spare);
}

/**
 * pai_budget_charge() - see to a hit that is measured, or that exceeds the allowance
 * @process: the current one
 * @probe: what it has hit
 * @call: what that came to
 *
 * Context: The probe's handler. Sleeps.
 */
void pai_budget_charge(struct pai_process *process, const struct pai_probe *probe,
		       const struct pai_call *call)
{
	struct pai_account *account = &process->account;
	bool edge;

	spin_lock(&process->lock);
	if (!account->task)
		open_account(account);
	if (account->meter && account->meter->measuring)
		tally(account->meter, probe, call);
	edge = is_at_edge(account, 0);
	spin_unlock(&process->lock);
	if (edge)
		pass_edge(process);
}

/* A process chooses its lengths, and a quotient that overflows is a trap on x86-64. */
static u64 scale(struct pai_process *process, u64 count, s64 time, s64 span)
{
	if (fls64(count) > 60 || fls64(count) + fls64(time) - fls64(span) > 60) {
		pai_feeds_lose(process->feeds);
		return 0;
	}
	return (mul_u64_u64_div_u64(2 * count, time, span) + 1) / 2;
}

static void estimate(struct pai_process *process, enum pai_lift lift)
{
	struct pai_account *account = &process->account;
	struct figures figures = { PAI_CRYPTO_NOTE_ESTIMATE };
	struct rate *rate;
	s64 now;

	if (!account->meter || !account->task)
		return;
	now = work_clock(account);
	for_each_rate(rate, account->meter) {
		if (rate->lift < lift || !rate->counter || now <= rate->since)
			continue;
		figures.counter = rate->counter;
		figures.ops = scale(process, rate->ops, now - rate->since, rate->span);
		figures.bytes = scale(process, rate->bytes, now - rate->since, rate->span);
		rate->since = now;
		/* Until its next hit a probe is still in place, so nothing has been missed. */
		if (rate->noted && (figures.ops || figures.bytes))
			post(process, process->scope & READ_ONCE(pai_feeds.budgeted), &figures);
	}
}

static void check_slowing(struct pai_process *process)
{
	struct pai_account *account = &process->account;
	s64 overhead = atomic64_read(&account->overhead) - account->checked_overhead, work;
	u64 cpu;

	if (!account->task || account->warned || overhead < SLOWED_NS)
		return;
	cpu = cpu_time(account);
	work = max_t(s64, cpu - account->checked_cpu - overhead, overhead / 16);
	account->checked_cpu = cpu;
	account->checked_overhead += overhead;
	account->warned = !account->budget && overhead * 100 > work * SLOWED_PERCENT;
	if (account->warned)
		post(process, process->feeds & ~READ_ONCE(pai_feeds.budgeted),
		     &(struct figures){ PAI_CRYPTO_NOTE_SLOWED,
					.percent = div64_s64(overhead * 100, work) });
}

/* A feed without a budget is about to count the process, and is to hear only of its own time. */
void pai_budget_join(struct pai_process *process)
{
	struct pai_account *account = &process->account;

	lockdep_assert_held(&process->lock);
	check_slowing(process);
	account->warned = false;
	if (account->task)
		restart_check(account);
}

/* Notes all that there is to say of a process up to now. It may have ended. */
void pai_budget_settle(struct pai_process *process)
{
	spin_lock(&process->lock);
	estimate(process, PAI_LIFTED);
	check_slowing(process);
	spin_unlock(&process->lock);
}

static bool is_owed_probes(const struct pai_account *account)
{
	return pai_account_has_lifted(account) && credit_of(account) >= 0;
}

/* Returns whether the process should have lifted probes back. */
bool pai_budget_tick(struct pai_process *process)
{
	struct pai_account *account = &process->account;
	struct pai_meter *meter;
	bool owed;

	spin_lock(&process->lock);
	meter = account->meter;
	check_slowing(process);
	if (account->task && account->budget && (meter || credit_of(account) < burst_of(account)))
		earn(account);
	if (meter && meter->measuring && time_after(jiffies, meter->deadline))
		meter->measuring = false;
	if (meter && !meter->measuring && !meter->returning && !pai_account_has_lifted(account) &&
	    credit_of(account) > burst_of(account) / 2) {
		/* Pairs with pai_on_hit(). */
		smp_store_release(&account->meter, NULL);
		kfree(meter);
	}
	owed = is_owed_probes(account);
	spin_unlock(&process->lock);
	return owed;
}

/**
 * pai_budget_recall() - begin to put a process's lifted probes back
 * @process: the process
 * @all: even if it is still in debt
 * @stale: called with the ID of each
 *
 * Context: Under pai_control_lock, as is the pai_budget_returned() that must follow.
 */
void pai_budget_recall(struct pai_process *process, bool all, void (*stale)(u64 probe))
{
	struct pai_account *account = &process->account;
	struct rate *rate;

	spin_lock(&process->lock);
	if (all ? pai_account_has_lifted(account) : is_owed_probes(account)) {
		account->meter->measuring = false;
		account->meter->returning = true;
		for_each_rate(rate, account->meter) {
			if (rate->lift) {
				rate->lift = PAI_RETURNING;
				stale(rate->probe);
			}
		}
	}
	spin_unlock(&process->lock);
}

void pai_budget_returned(struct pai_process *process)
{
	struct pai_meter *meter;
	struct rate *rate;

	spin_lock(&process->lock);
	meter = process->account.meter;
	if (meter && meter->returning) {
		for_each_rate(rate, meter)
			if (rate->lift == PAI_RETURNING && rate->jumps)
				WRITE_ONCE(process->account.jump_returned, ktime_get_ns());
		estimate(process, PAI_RETURNING);
		drop_rates(meter, PAI_RETURNING);
		meter->returning = false;
		meter->returned = true;
	}
	spin_unlock(&process->lock);
}
