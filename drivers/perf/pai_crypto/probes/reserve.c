// SPDX-License-Identifier: GPL-2.0
/*
 * Memory for hooks, which run with preemption off. With PREEMPT_RT even GFP_ATOMIC
 * may sleep on a lock, so there they take from a reserve. A task that finds it
 * running low fills it on its way back to user space, so no fork loop outruns that.
 */

#include <linux/slab.h>

#include "errand.h"
#include "process.h"
#include "reserve.h"

#define NR_SPARES (IS_ENABLED(CONFIG_PREEMPT_RT) ? 128 : 0)

/* Covers the reserves; nothing is taken under it. */
static DEFINE_RAW_SPINLOCK(lock);

static struct reserve {
	int nr;
	void *spares[NR_SPARES + 1];
} reserves[PAI_NR_RESERVES];

static size_t size_of(enum pai_reserve kind)
{
	return kind == PAI_RESERVE_MEMBER ? pai_member_size :
	       kind == PAI_RESERVE_METER ? pai_meter_size : sizeof(struct pai_process);
}

/* Before the hooks attach, and in errands. Sleeps. */
int pai_reserves_up(void)
{
	for (int kind = 0; kind < PAI_NR_RESERVES; kind++) {
		struct reserve *reserve = &reserves[kind];

		while (READ_ONCE(reserve->nr) < NR_SPARES) {
			void *spare = kzalloc(size_of(kind), GFP_KERNEL), *surplus = NULL;

			if (!spare)
				return -ENOMEM;
			raw_spin_lock(&lock);
			if (reserve->nr < NR_SPARES)
				reserve->spares[reserve->nr++] = spare;
			else
				surplus = spare;
			raw_spin_unlock(&lock);
			kfree(surplus);
		}
	}
	return 0;
}

static void refill(const struct pai_errand *errand)
{
	pai_reserves_up();
}

/**
 * pai_reserve_take() - allocate in a hook
 * @kind: what
 *
 * Context: A task, with preemption on or off.
 * Return: zeroed memory for kfree(), or NULL.
 */
void *pai_reserve_take(enum pai_reserve kind)
{
	struct reserve *reserve = &reserves[kind];
	void *spare = NULL;

	if (!NR_SPARES)
		return kzalloc(size_of(kind), GFP_ATOMIC | __GFP_NOWARN);
	raw_spin_lock(&lock);
	if (reserve->nr)
		spare = reserve->spares[--reserve->nr];
	raw_spin_unlock(&lock);
	if (READ_ONCE(reserve->nr) < NR_SPARES * 3 / 4 && !(current->flags & PF_KTHREAD))
		pai_errand_send(&(struct pai_errand){ refill, current });
	return spare;
}

/* Once no hook or errand is left. */
void pai_reserves_down(void)
{
	for (struct reserve *reserve = reserves; reserve < reserves + PAI_NR_RESERVES; reserve++) {
		while (reserve->nr)
			kfree(reserve->spares[--reserve->nr]);
	}
}
