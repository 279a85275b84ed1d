// SPDX-License-Identifier: GPL-2.0
/*
 * A process has reached a probe. We only read: no register, stack word or return
 * address is changed.
 *
 * A request counts once, at the outermost function that it passes. A hit is inner
 * if the stack has a frame that hides what it calls. A function that jumps to its
 * callee leaves no frame, so its hit leaves a mark in the thread instead.
 */

#include <linux/bitfield.h>
#include <linux/sched/clock.h>
#include <uapi/linux/pai_crypto.h>

#include "../account.h"
#include "details.h"
#include "hit.h"
#include "process.h"
#include "thread.h"
#include "unwind.h"

#define MARKING	(PAI_CRYPTO_PROBE_ENCLOSES | PAI_CRYPTO_PROBE_MESSAGE | PAI_CRYPTO_PROBE_TAG)

enum place {
	OUTER,
	INNER,
	JUMPED_TO,	/* inner, but with no frame to hide what it calls in turn */
	UNKNOWN,
};

/**
 * struct hit - one hit
 * @probe: what was hit
 * @rule: that probe's
 * @regs: the process's
 * @thread: or NULL if it has no state
 * @rare: it may need what few hits do; a constant, so that the others' code lacks that
 * @here: the call, as a mark
 * @outer: it is part of no other
 * @origin: where it came from; unless @rare, only the caller
 * @layered: its caller may be in a library that builds on this one; only if @rare
 * @crosses: its trail may lead into another library; the same
 */
struct hit {
	const struct pai_probe *probe;
	const struct pai_crypto_probe *rule;
	struct pt_regs *regs;
	struct pai_thread *thread;
	bool rare;
	struct pai_mark here;
	bool outer;
	struct pai_origin origin;
	bool layered, crosses;
};

static __always_inline bool needs_thread(const struct pai_crypto_probe *rule)
{
	return rule->jumps || rule->flags & (MARKING | PAI_PROBE_REMEMBERS);
}

/* A hash's, which a MAC's may have jumped to. */
static __always_inline bool is_update(const struct pai_crypto_probe *rule)
{
	return rule->target && !(rule->flags & PAI_CRYPTO_PROBE_OP);
}

static __always_inline bool is_at(const struct pai_trail *trail, const struct pai_mark *mark)
{
	return trail->pc == mark->pc && pai_trail_place(trail) == mark->place;
}

static __always_inline bool stays_inside(const struct hit *hit, struct pai_trail *trail)
{
	return pai_trail_is_inside(trail) ||
	       (hit->rare && hit->rule->flags & PAI_CRYPTO_PROBE_PLUGIN && pai_trail_cross(trail));
}

/* The stack leads through the marked call: at once, or with @deeper after some frames. */
static enum place place_by_mark(struct pai_mark *mark, const struct pai_crypto_probe *rule,
				bool deeper, bool hidden)
{
	if (deeper && mark->flags & PAI_CRYPTO_PROBE_MESSAGE &&
	    rule->flags & PAI_CRYPTO_PROBE_DIGEST) {
		if (rule->flags & PAI_CRYPTO_PROBE_OP)
			mark->flags &= ~PAI_CRYPTO_PROBE_MESSAGE;
		return OUTER;
	}
	if (hidden || (deeper && mark->flags & PAI_CRYPTO_PROBE_ENCLOSES))
		return INNER;
	/* Only an update is passed on through other frames; else a new call has the place. */
	if (mark->jumps & rule->target && !(deeper && rule->flags & PAI_CRYPTO_PROBE_OP)) {
		mark->jumps = 0;
		return JUMPED_TO;
	}
	if (!deeper || !(mark->flags & PAI_CRYPTO_PROBE_TAG))
		mark->pc = 0;
	return OUTER;
}

static __always_inline void note_frame(struct pai_origin *origin, struct pai_crypto_frame frame)
{
	if (frame.flags & PAI_CRYPTO_FRAME_TAG)
		origin->tag = FIELD_GET(PAI_CRYPTO_FRAME_TAG, frame.flags);
	if (frame.flags & PAI_CRYPTO_FRAME_PROTOCOL)
		origin->protocol = PAI_CRYPTO_TAG_PROTOCOL;
	if (frame.flags & PAI_CRYPTO_FRAME_PROTOCOL2)
		origin->protocol = PAI_CRYPTO_TAG_PROTOCOL2;
}

/* The calling library may hide the call or tag it. It stays the caller. */
static noinline enum place place_by_caller(struct pai_origin *origin, struct pai_trail trail)
{
	if (pai_trail_is_inside(&trail) || !pai_trail_cross(&trail))
		return OUTER;
	for (int depth = 0; depth < PAI_MAX_DEPTH && pai_trail_is_inside(&trail); depth++) {
		struct pai_crypto_frame frame = pai_trail_frame(&trail);

		if (frame.flags & PAI_CRYPTO_FRAME_HIDES)
			return INNER;
		note_frame(origin, frame);
		if (frame.words == PAI_CRYPTO_WORDS_OF_PROGRAM || !pai_frame_is_known(frame))
			break;
		if (!pai_trail_step(&trail, frame))
			return UNKNOWN;
	}
	return OUTER;
}

static __always_inline enum place locate(struct hit *hit)
{
	struct pai_mark *mark = hit->thread && hit->thread->mark.pc ? &hit->thread->mark : NULL;
	u32 flags = hit->rule->flags;
	struct pai_crypto_frame frame;
	struct pai_trail trail;
	bool hidden = false;
	enum place place;

	if (!pai_trail_start(&trail, hit->probe, hit->regs, !hit->crosses))
		return UNKNOWN;
	hit->here.pc = trail.pc;
	hit->here.place = pai_trail_place(&trail);
	if (hit->rare && flags & PAI_CRYPTO_PROBE_DIRECT && stays_inside(hit, &trail))
		return INNER;

	for (int depth = 0; depth < PAI_MAX_DEPTH; depth++) {
		if (mark && unlikely(is_at(&trail, mark))) {
			place = place_by_mark(mark, hit->rule, depth, hidden);
			if (place != OUTER)
				return place;
			if (hit->rare && depth && mark->flags & PAI_CRYPTO_PROBE_TAG)
				hit->origin.tag = FIELD_GET(PAI_CRYPTO_PROBE_TAG, mark->flags);
			hidden = false;
			mark = NULL;
		}
		if (!stays_inside(hit, &trail))
			break;
		frame = pai_trail_frame(&trail);
		if (frame.words == PAI_CRYPTO_WORDS_OF_PROGRAM)
			break;
		if (hit->rare) {
			hit->origin.entry = trail.pc - 1;
			note_frame(&hit->origin, frame);
		}
		if (frame.flags & PAI_CRYPTO_FRAME_HIDES) {
			/* Look further only if it may be the digest of a signature's message. */
			if (!(flags & PAI_CRYPTO_PROBE_DIGEST) || !mark ||
			    !(mark->flags & PAI_CRYPTO_PROBE_MESSAGE))
				return INNER;
			hidden = true;
		}
		if (!pai_frame_is_known(frame))
			break;
		if (!pai_trail_step(&trail, frame))
			return UNKNOWN;
	}
	hit->origin.caller = trail.pc;
	if (hidden)
		return INNER;
	return hit->rare && hit->layered ? place_by_caller(&hit->origin, trail) : OUTER;
}

/* Other libraries are found by their mappings, and last only under RCU. */
static __always_inline enum place lock_and_locate(struct hit *hit)
{
	enum place place;

	if (!hit->rare || !hit->crosses)
		return locate(hit);
	mmap_read_lock(current->mm);
	rcu_read_lock();
	place = locate(hit);
	rcu_read_unlock();
	mmap_read_unlock(current->mm);
	return place;
}

static __always_inline void leave_mark(struct hit *hit, const struct pai_call *call)
{
	const struct pai_crypto_probe *rule = hit->rule;

	/* A call that only asks for a size, or has no data, gets no further. */
	if (!call->counter && !(rule->flags & (PAI_CRYPTO_PROBE_ENCLOSES | PAI_CRYPTO_PROBE_TAG)))
		return;
	hit->here.flags = rule->flags & MARKING & ~(call->plain ? PAI_CRYPTO_PROBE_MESSAGE : 0);
	hit->here.jumps = rule->jumps;
	hit->thread->mark = hit->here;
}

/*
 * While a MAC's update is lifted, a hash's update may be the MAC's. Its bytes wait
 * for the hash's final call, which has the MAC's frame above it if they were.
 */
static void hold_bytes(struct pai_process *process, struct pai_thread *thread,
		       struct pai_call *call)
{
	if (thread->held_bytes && thread->held_counter != call->counter) {
		pai_budget_doubt(process, thread->held_counter);
		thread->held_bytes = 0;
	}
	thread->held_counter = call->counter;
	thread->held_bytes = min(thread->held_bytes + call->bytes, PAI_CRYPTO_MAX_USER_BYTES);
	*call = (struct pai_call){};
}

/*
 * A thread that passed a MAC's update while it was lifted may reach the hash's long after
 * it is back. So it stays in doubt until it has made an outer call.
 */
static __always_inline bool may_lack_mark(const struct pai_thread *thread, u64 jump_returned)
{
	return unlikely(jump_returned) &&
	       jump_returned > (thread ? thread->marked_since : current->start_time);
}

static void end_doubt(struct pai_process *process, struct hit *hit, struct pai_call *call,
		      u64 jump_returned)
{
	hit->thread->marked_since = jump_returned;
	if (call->bytes && is_update(hit->rule) && hit->rule->flags & PAI_CRYPTO_PROBE_DIGEST) {
		hold_bytes(process, hit->thread, call);
		hit->thread->held_after_return = true;
	}
}

/* Finds what the hit comes to. False if that cannot be told. */
static __always_inline bool read_call(struct hit *hit, struct pai_call *call)
{
	const struct pai_crypto_probe *rule = hit->rule;
	struct pai_thread *thread = hit->thread;
	bool releases = hit->rare && rule->flags & PAI_CRYPTO_PROBE_DIGEST &&
			rule->flags & PAI_CRYPTO_PROBE_OP && thread && thread->held_bytes;
	enum place place = lock_and_locate(hit);
	u64 no_word = 0;

	if (place == UNKNOWN)
		return false;
	if (likely(!releases) &&
	    (place == INNER || (place == JUMPED_TO && !(rule->jumps || rule->flags & MARKING))))
		return true;
	if (!pai_rule_run(&hit->probe->library->rules, rule, hit->regs,
			  thread ? &thread->word : &no_word, call))
		return false;
	if (place != INNER && (rule->jumps || rule->flags & MARKING))
		leave_mark(hit, call);
	if (unlikely(releases) && call->counter == thread->held_counter) {
		call->bytes = thread->held_bytes;
		thread->held_bytes = 0;
	}
	if (place != OUTER)
		*call = (struct pai_call){};
	else if (hit->rare)
		hit->outer = true;
	return true;
}

/* Waiting for a page would let one process hold up the removal of every probe. */
static __always_inline void read_or_lose(struct pai_process *process, struct hit *hit,
					 struct pai_call *call)
{
	bool read;

	pagefault_disable();
	read = read_call(hit, call);
	pagefault_enable();
	if (unlikely(!read))
		pai_feeds_lose(READ_ONCE(process->feeds));
}

static __always_inline void find_layers(struct pai_process *process, struct hit *hit)
{
	if (hit->rule->flags & PAI_CRYPTO_PROBE_BUILDS_ON)
		WRITE_ONCE(process->layered, true);
	else
		hit->layered = READ_ONCE(process->layered);
	hit->crosses = hit->layered || hit->rule->flags & PAI_CRYPTO_PROBE_PLUGIN;
}

/* Returns the caller. */
static noinline unsigned long read_rare(struct pai_process *process, const struct pai_probe *probe,
					struct pt_regs *regs, struct pai_thread *thread,
					bool doubtful, struct pai_call *call)
{
	struct hit hit = {
		probe, probe->rule, regs, thread, true, .origin.entry = instruction_pointer(regs)
	};
	u32 detailed = READ_ONCE(process->feeds) & READ_ONCE(pai_feeds.detailed);
	u64 jump_returned = READ_ONCE(process->account.jump_returned);
	bool unmarked = may_lack_mark(thread, jump_returned);

	find_layers(process, &hit);
	if (!thread && (doubtful || unmarked || needs_thread(hit.rule))) {
		hit.thread = pai_thread_make();
		if (!hit.thread) {
			pai_feeds_lose(READ_ONCE(process->feeds));
			return 0;
		}
	}
	read_or_lose(process, &hit, call);
	if (thread && thread->held_after_return && !thread->held_bytes) {
		thread->held_after_return = false;
		/* A MAC's final call has taken them, but it may be that of a later MAC. */
		if (!hit.outer)
			pai_budget_doubt(process, thread->held_counter);
	}
	if (doubtful && call->counter)
		hold_bytes(process, hit.thread, call);
	if (unmarked && hit.outer)
		end_doubt(process, &hit, call, jump_returned);
	if (detailed && hit.outer && (call->ops || hit.rule->flags & PAI_CRYPTO_PROBE_EVENT))
		pai_detail_add(detailed, probe, regs, call, &hit.origin);
	return hit.origin.caller;
}

/* With only some of its probes, a library would be miscounted; but the next hit may count. */
static noinline void only_mark(struct pai_process *process, const struct pai_probe *probe,
			       struct pt_regs *regs)
{
	struct pai_thread scratch = {}, *thread;
	struct hit hit = { probe, probe->rule, regs, &scratch, true };
	struct pai_call call = {};

	rcu_read_lock_sched();
	thread = pai_thread_find();
	rcu_read_unlock_sched();
	if (thread)
		scratch.mark = thread->mark;
	find_layers(process, &hit);
	pagefault_disable();
	read_call(&hit, &call);
	pagefault_enable();
	if (!thread && scratch.mark.pc)
		thread = pai_thread_make();
	if (thread)
		thread->mark = scratch.mark;
}

/* Samplers take one operation at a time. */
static noinline void count_each(const struct pai_call *call, unsigned long caller,
				const struct pai_chain *chain)
{
	for (u32 i = 0; i < call->ops; i++)
		pai_account_user(call->counter, 1, (call->bytes + i) / call->ops, caller, chain);
}

static __always_inline void count(struct pai_process *process, const struct pai_probe *probe,
				  struct pt_regs *regs, bool doubtful, struct pai_call *call)
{
	struct hit hit = { probe, probe->rule, regs };
	const struct pai_chain chain = { pai_trail_chain, probe };

	rcu_read_lock_sched();
	hit.thread = pai_thread_find();
	rcu_read_unlock_sched();
	if (unlikely(doubtful || READ_ONCE(pai_feeds.detailed) || READ_ONCE(process->layered) ||
		     may_lack_mark(hit.thread, READ_ONCE(process->account.jump_returned)) ||
		     hit.rule->flags & (PAI_CRYPTO_PROBE_PLUGIN | PAI_CRYPTO_PROBE_DIRECT |
					PAI_CRYPTO_PROBE_BUILDS_ON) ||
		     (hit.thread ? hit.thread->held_bytes : needs_thread(hit.rule))))
		hit.origin.caller = read_rare(process, probe, regs, hit.thread, doubtful, call);
	else
		read_or_lose(process, &hit, call);
	if (unlikely(call->ops > 1))
		count_each(call, hit.origin.caller, &chain);
	else if (call->counter)
		pai_account_user(call->counter, call->ops, call->bytes, hit.origin.caller, &chain);
}

static noinline void tell_gap(struct pai_process *process, const struct pai_probe *probe,
			      unsigned long address)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file)
		file = get_file(vma->vm_file);
	mmap_read_unlock(current->mm);
	pai_process_tell(process, probe->library, file, READ_ONCE(process->refusal));
	if (file)
		fput(file);
}

/* A move to another cgroup takes effect at once, and may be of one thread. */
static __always_inline bool counts_thread(const struct pai_process *process)
{
	u32 feeds = READ_ONCE(process->feeds);

	if (likely(feeds & ~READ_ONCE(pai_feeds.cgroups)))
		return true;
	rcu_read_lock();
	feeds = pai_cgroup_feeds(current, feeds);
	rcu_read_unlock();
	return feeds;
}

/* With a budget, our own time is measured: an estimate needs what is left of the process's. */
static __always_inline void charge(struct pai_process *process, const struct pai_probe *probe,
				   const struct pai_call *call, u64 began)
{
	struct pai_account *account = &process->account;
	u64 cost = READ_ONCE(pai_trap_ns[!!(probe->rule->flags & PAI_CRYPTO_PROBE_STEPPED)]);
	s64 handler = cost / 4;

	if (READ_ONCE(account->meter) || atomic64_read(&account->overhead) >
					 READ_ONCE(account->allowance))
		pai_budget_charge(process, probe, call);
	/* Time in which we were preempted is not ours. */
	if (began)
		handler = clamp_t(s64, local_clock() - began, 0, 4 * cost);
	atomic64_add(cost + handler, &account->overhead);
}

int pai_on_hit(PAI_HANDLER_ARGS)
{
	u64 began = READ_ONCE(pai_feeds.budgeted) ? local_clock() : 0;
	const struct pai_probe *probe = container_of(consumer, struct pai_probe, uprobe.consumer);
	struct pai_process *process = pai_process_of(current->mm);
	enum pai_lift lift = PAI_IN_PLACE;
	struct pai_call call = {};
	bool jumps = false;

	if (unlikely(!process))
		return UPROBE_HANDLER_REMOVE;
	if (unlikely(READ_ONCE(probe->library->changed))) {
		pai_feeds_lose(READ_ONCE(process->feeds));
		return UPROBE_HANDLER_REMOVE;
	}
	if (unlikely(!pai_process_is_wanted(process))) {
		if (pai_process_has_untold_gap(process, probe->library))
			tell_gap(process, probe, instruction_pointer(regs));
		return UPROBE_HANDLER_REMOVE;
	}
	if (unlikely(!READ_ONCE(probe->library->armed))) {
		only_mark(process, probe, regs);
		return 0;
	}

	/* Pairs with pai_budget_tick(): if the meter has gone, jump_returned is up to date. */
	if (smp_load_acquire(&process->account.meter))
		lift = pai_budget_lift_of(process, probe, &jumps);
	if (likely(lift == PAI_IN_PLACE && counts_thread(process)))
		count(process, probe, regs, jumps && is_update(probe->rule), &call);
	charge(process, probe, &call, began);
	return lift == PAI_LIFTED ? UPROBE_HANDLER_REMOVE : 0;
}
