/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_SPAN_H
#define PAI_SPAN_H

#include <linux/hardirq.h>
#include <linux/percpu.h>

#include "../compat.h"
#include "cause.h"

struct crypto_alg;
struct net_device;

/* A task and a softirq each have one. No subsystem that we follow does crypto in a hardirq. */
#define PAI_NR_SPANS 2

/**
 * struct pai_span - the requests that one subsystem is making for one cause
 * @site: that of the last; 0 if the next has to be looked at
 * @alg: the algorithm of the last, or NULL for a library's
 * @counter: its counter
 * @ops: the operations that have yet to be delivered
 * @bytes: the same
 * @ticks: the same, of the time counter, up to @since
 * @since: when the clock was started; 0 if it stands
 * @caller: the site of what has yet to be delivered
 * @left: the bytes that must come before pai_span_end() ends it
 * @subsystem: an enum pai_crypto_subsystem; 0 if there is no span
 * @paused: the clock stands only while a softirq or another task runs
 * @interface: WireGuard's, only to compare with
 * @cause: whose they are
 * @driver: @alg's name, if there is one
 *
 * Only its own CPU touches a span, with interrupts off.
 */
struct pai_span {
	unsigned long site;
	const struct crypto_alg *alg;
	unsigned long counter;
	u64 ops, bytes, ticks, since;
	unsigned long caller;
	u64 left;
	u8 subsystem;
	bool paused;
	const struct net_device *interface;
	struct pai_cause cause;
	char driver[PAI_CRYPTO_DRIVER_SIZE];
};

DECLARE_PER_CPU(struct pai_span, pai_spans[PAI_NR_SPANS]);

/* Set while causes are followed. */
extern bool pai_following;
extern atomic_t pai_nr_spans_parked;

/* Whether a request is like the last, so that pai_span_repeat() will do. */
static __always_inline bool pai_span_expects(unsigned int level, unsigned long site,
					     const struct crypto_alg *alg, unsigned long counter)
{
	return __this_cpu_read(pai_spans[level].site) == site &&
	       __this_cpu_read(pai_spans[level].alg) == alg &&
	       __this_cpu_read(pai_spans[level].counter) == counter;
}

static __always_inline void pai_span_repeat(unsigned int level, u64 bytes)
{
	__this_cpu_inc(pai_spans[level].ops);
	__this_cpu_add(pai_spans[level].bytes, bytes);
}

/* NULL in a hardirq. With interrupts off, as are all up to pai_spans_switch(). */
static __always_inline struct pai_span *pai_this_span(void)
{
	if (in_task())
		return this_cpu_ptr(&pai_spans[0]);
	return pai_level() == 1 ? this_cpu_ptr(&pai_spans[1]) : NULL;
}

/* The current span, if it is this subsystem's. */
static __always_inline struct pai_span *pai_span_of(enum pai_crypto_subsystem subsystem)
{
	struct pai_span *span = pai_this_span();

	return span && span->subsystem == subsystem ? span : NULL;
}

struct pai_span *pai_span_begin(enum pai_crypto_subsystem subsystem);
void pai_span_change(struct pai_span *span, const struct pai_owner *owner);
void pai_span_end(enum pai_crypto_subsystem subsystem);
bool pai_span_add(unsigned long site, const struct crypto_alg *alg, unsigned int counter,
		  unsigned int ops, u64 bytes);
void pai_spans_deliver(void);
void pai_spans_switch(struct task_struct *prev, struct task_struct *next);

static __always_inline void pai_spans_may_switch(struct task_struct *prev, struct task_struct *next)
{
	/* Pairs with set_following(). */
	if (smp_load_acquire(&pai_following) &&
	    (__this_cpu_read(pai_spans[0].subsystem) || atomic_read(&pai_nr_spans_parked) ||
	     (PAI_NR_TASK_LEVELS > 1 && __this_cpu_read(pai_spans[1].subsystem))))
		pai_spans_switch(prev, next);
}

/* Both sleep. */
int pai_spans_up(void);
void pai_spans_down(void);

#endif
