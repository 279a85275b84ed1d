// SPDX-License-Identifier: GPL-2.0
/*
 * Followers: counting events with the term "caused". The core runs such an event only
 * while its task or cgroup runs, and a worker does the crypto at another time. So spans
 * add to its count from outside, before the I/O completes.
 *
 * A cgroup's event knows its own by the owner's path. A task's events form a family, with
 * those that its descendants inherit, and an owner lists the families that were running.
 */

#include <linux/rculist.h>
#include <linux/slab.h>

#include "../attr.h"
#include "../compat.h"
#include "../maps.h"
#include "followers.h"
#include "span.h"

/**
 * struct follower - an event that was opened
 * @node: in the list of its CPU, or of those without one
 * @all: in the list of all
 * @event: the event
 * @opener: the process that opened it
 * @family: the low half of the ID of the family's first event; 0 unless it counts a task
 * @has_run: it or a child has been started
 */
struct follower {
	struct hlist_node node;
	struct list_head all;
	struct perf_event *event;
	pid_t opener;
	u32 family;
	bool has_run;
};

/* Covers changes to the three lists. The first two are read with interrupts off. */
static DEFINE_MUTEX(lock);
static DEFINE_PER_CPU(struct hlist_head, bound);
static HLIST_HEAD(unbound);
static LIST_HEAD(followers);

/* The tasks' events that are running here, by hlist_entry. Interrupts off. */
static DEFINE_PER_CPU(struct hlist_head, running);

static struct follower *follower_of(const struct perf_event *event)
{
	return (struct follower *)(event->parent ?: event)->hw.event_base;
}

/* Children that an earlier event has already will never have this one. */
static u32 family_of(const struct perf_event *event)
{
	struct follower *other;

	lockdep_assert_held(&lock);
	if (!(event->attach_state & PERF_ATTACH_TASK))
		return 0;
	list_for_each_entry(other, &followers, all)
		if (other->event->hw.target == event->hw.target && other->opener == current->tgid &&
		    other->event->attr.inherit == event->attr.inherit &&
		    other->event->attr.inherit_thread == event->attr.inherit_thread &&
		    list_empty_careful(&other->event->child_list))
			return other->family;
	return (u32)event->id ?: 1;
}

int pai_follower_create(struct perf_event *event)
{
	struct follower *follower = kzalloc(sizeof(*follower), GFP_KERNEL_ACCOUNT);

	if (!follower)
		return -ENOMEM;
	follower->event = event;
	follower->opener = current->tgid;
	event->hw.event_base = (unsigned long)follower;
	mutex_lock(&lock);
	follower->family = family_of(event);
	list_add(&follower->all, &followers);
	hlist_add_head_rcu(&follower->node, event->cpu < 0 ? &unbound :
							     per_cpu_ptr(&bound, event->cpu));
	mutex_unlock(&lock);
	return 0;
}

/* An event whose opening has failed is freed at once, so this waits for the spans. */
void pai_follower_destroy(struct perf_event *event)
{
	struct follower *follower = follower_of(event);

	mutex_lock(&lock);
	list_del(&follower->all);
	hlist_del_rcu(&follower->node);
	mutex_unlock(&lock);
	synchronize_rcu_expedited();
	kfree(follower);
}

void pai_follower_start(struct perf_event *event)
{
	if (!READ_ONCE(follower_of(event)->has_run))
		WRITE_ONCE(follower_of(event)->has_run, true);
	if (follower_of(event)->family)
		hlist_add_head(&event->hlist_entry, this_cpu_ptr(&running));
}

void pai_follower_stop(struct perf_event *event)
{
	if (follower_of(event)->family)
		hlist_del(&event->hlist_entry);
}

/* Where @family is among @families, or else the first free place; or the limit. */
static int place_of(const u32 *families, u32 family)
{
	int i = 0;

	while (i < PAI_CRYPTO_MAX_FOLLOWERS && families[i] && families[i] != family)
		i++;
	return i;
}

/* @families starts as zeroes. */
void pai_followers_of_current(u32 *families)
{
	struct perf_event *event;

	hlist_for_each_entry(event, this_cpu_ptr(&running), hlist_entry) {
		u32 family = follower_of(event)->family;
		int place = place_of(families, family);

		if (place < PAI_CRYPTO_MAX_FOLLOWERS)
			families[place] = family;
		else
			pai_lose();
	}
}

static bool follows_cgroup(struct perf_event *event, const struct pai_owner *owner)
{
	struct cgroup *cgroup = pai_event_cgroup(event);

	if (!cgroup || !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
		return false;
	if (cgroup->root == &cgrp_dfl_root)
		return pai_owner_is_in(owner, cgroup);
	pai_lose();
	return false;
}

static bool follows(const struct follower *follower, const struct pai_owner *owner)
{
	int place = place_of(owner->followers, follower->family);

	if (!follower->family)
		return follows_cgroup(follower->event, owner);
	return place < PAI_CRYPTO_MAX_FOLLOWERS && owner->followers[place];
}

/* A member that is being closed may still point to a leader that has been freed. */
static struct perf_event *leader_of(struct perf_event *event)
{
	return READ_ONCE(event->attach_state) & PERF_ATTACH_GROUP ? READ_ONCE(event->group_leader) :
								    event;
}

/* One that waits for an exec stays off if only a child makes one. */
static bool is_off(const struct perf_event *event, const struct follower *follower)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_OFF &&
	       !(event->attr.enable_on_exec && READ_ONCE(follower->has_run));
}

static void add_to_each(struct hlist_head *list, const struct pai_span *span,
			const struct pai_owner *owner)
{
	struct follower *follower;

	hlist_for_each_entry_rcu(follower, list, node, irqs_disabled()) {
		struct perf_event *event = follower->event, *leader = leader_of(event);
		u64 amount = event->attr.config1 & PAI_CRYPTO_BYTES ? span->bytes : span->ops;
		u64 counter = pai_counter_of(event);

		if ((counter && counter != span->counter) || is_off(event, follower) ||
		    is_off(leader, follower) || !follows(follower, owner))
			continue;
		/* A task may be running elsewhere, where only that CPU may write its count. */
		if (event->cpu < 0)
			atomic64_add(amount, &event->child_count);
		else
			local64_add(amount, &event->count);
		/* perf discards the count of an event that has not run: give it a nanosecond. */
		atomic64_inc(&leader->child_total_time_enabled);
		atomic64_inc(&leader->child_total_time_running);
	}
}

static noinline void add_to_all(const struct pai_span *span, bool irq)
{
	const struct pai_owner *owner = &span->cause.owner;
	struct pai_owner runner;

	/* Work without a known cause stays with the task that runs it. */
	if (!owner->cgroup && !irq) {
		pai_owner_of_cgroup(&runner, pai_current_cgroup());
		pai_followers_of_current(runner.followers);
		owner = &runner;
	}
	add_to_each(this_cpu_ptr(&bound), span, owner);
	add_to_each(&unbound, span, owner);
}

void pai_followers_add(const struct pai_span *span, bool irq)
{
	if (!hlist_empty(this_cpu_ptr(&bound)) || !hlist_empty(&unbound))
		add_to_all(span, irq);
}
