/* SPDX-License-Identifier: GPL-2.0 */
/* The hot path that all handlers share. Interrupts are off throughout. */
#ifndef PAI_ACCOUNT_H
#define PAI_ACCOUNT_H

#include <linux/hardirq.h>

#include "causes/span.h"
#include "feed.h"
#include "maps.h"
#include "nest.h"
#include "sampler.h"
#include "sites.h"
#include "source.h"

#define pai_argument(fregs, n) ((void *)ftrace_regs_get_argument(fregs, n))

/* The value of the hook's length argument, less any tag. */
static inline u32 pai_length(const struct pai_hook *hook, struct ftrace_regs *fregs)
{
	u32 length = hook->length ? ftrace_regs_get_argument(fregs, hook->length - 1) : 0;

	return length - min_t(u32, length, hook->extra);
}

/* Where there is no update function, an update is a finup without an output. */
static __always_inline bool pai_shash_finishes(struct ftrace_regs *fregs, enum pai_step step)
{
	return step == PAI_FINUP ? !!pai_argument(fregs, 3) : step != PAI_UPDATE;
}

static __always_inline u32 pai_shash_bytes(struct ftrace_regs *fregs, enum pai_step step)
{
	return step == PAI_FINAL ? 0 : ftrace_regs_get_argument(fregs, 2);
}

/**
 * pai_is_outer() - whether a call comes from outside the crypto layer
 * @site: where it returns to
 * @fregs: its registers; the first argument is its request
 * @head: the request's own size
 * @room: the size of its context if the call may jump to a child, else 0
 * @rank: its hook's rank, or PAI_UNRANKED
 *
 * Return: true if the call is to be counted.
 */
static __always_inline bool pai_is_outer(unsigned long site, struct ftrace_regs *fregs,
					 u16 head, u32 room, u16 rank)
{
	struct pai_frame *outer, call = {
		.sp = ftrace_regs_get_stack_pointer(fregs),
		.site = site,
		.request = ftrace_regs_get_argument(fregs, 0),
		.context = ftrace_regs_get_argument(fregs, 0) + head,
		.room = room,
		.rank = rank,
	};
	enum pai_site kind = pai_site(site);
	unsigned int level;

	if (kind == PAI_SITE_INSIDE)
		return false;
	level = in_task() ? 0 : pai_level();
	if (unlikely(level >= PAI_NR_LEVELS)) {
		/* An NMI may have interrupted an addition. */
		pai_lose();
		return false;
	}
	outer = this_cpu_ptr(&pai_frames[level]);
	if (pai_is_nested(outer, &call, kind == PAI_SITE_TRACER))
		return false;
	if (rank == PAI_UNRANKED)
		call.rank = 0;
	if (room || call.rank)
		*outer = call;
	else
		outer->sp = 0;
	return true;
}

static __always_inline void pai_add(struct pai_map *map, unsigned int context,
				    unsigned int counter, unsigned int ops, u64 bytes,
				    unsigned long site, struct ftrace_regs *fregs)
{
	pai_map_add(map, context, counter, ops, bytes);
	if (static_branch_unlikely(&pai_observed.key))
		pai_observe(context, counter, ops, bytes, site, fregs);
}

/* Count an outer call in the kernel half. @alg is NULL unless it is a request to the API. */
static __always_inline void pai_account(const struct crypto_alg *alg, unsigned int counter,
					unsigned int ops, u64 bytes, unsigned long site,
					struct ftrace_regs *fregs)
{
	unsigned int context = in_task() ? PAI_CRYPTO_CTX_TASK : PAI_CRYPTO_CTX_IRQ;

	/* Pairs with set_following(). */
	if (smp_load_acquire(&pai_following) && pai_span_add(site, alg, counter, ops, bytes))
		context = PAI_FOLLOWED(context);
	pai_add(pai_this_map(), context, counter, ops, bytes, site, fregs);
}

/**
 * pai_account_user() - add to the current task's user half, without a check
 * @counter: any but PAI_ALL
 * @ops: 0 or 1
 * @bytes: at most PAI_CRYPTO_MAX_USER_BYTES
 * @caller: where the probed call returns to; anything but a user address becomes 0
 * @chain: for a sample's call chain, or NULL to leave that to perf
 *
 * Context: A user task, with interrupts on.
 * Return: false if nothing is counting.
 */
static __always_inline bool pai_account_user(u32 counter, u32 ops, u64 bytes,
					     unsigned long caller, const struct pai_chain *chain)
{
	struct pai_map *map;

	local_irq_disable();
	map = pai_this_map_or_null();
	if (map) {
		__this_cpu_write(pai_user_chain, chain);
		pai_add(map, PAI_CRYPTO_CTX_USER, counter, ops, bytes,
			caller < TASK_SIZE_MAX ? caller : 0, NULL);
		__this_cpu_write(pai_user_chain, NULL);
	}
	local_irq_enable();
	return map;
}

#endif
