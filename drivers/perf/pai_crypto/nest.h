/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_NEST_H
#define PAI_NEST_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include "compat.h"

/**
 * struct pai_frame - a call that may pass its work on by a tail call
 * @sp: the stack pointer at its entry; 0 if there is no such call
 * @site: where it returns to
 * @request: its request
 * @context: the request's context, where its children's requests are
 * @room: the size of that context
 * @rank: it may pass the same request on, to a function of lower rank
 */
struct pai_frame {
	unsigned long sp;
	unsigned long site;
	unsigned long request;
	unsigned long context;
	unsigned long room;
	u16 rank;
};

/* The rank of a call that neither passes its own request on, nor is passed one. */
#define PAI_UNRANKED U16_MAX

/* The last outer call of the task, of a softirq and of a hardirq. Interrupts off. */
#define PAI_NR_LEVELS 3
DECLARE_PER_CPU(struct pai_frame, pai_frames[PAI_NR_LEVELS]);

extern atomic_t pai_nr_parked;

/* Whether @call does the work of @outer. With @hidden, a tracer has changed its frame. */
static __always_inline bool pai_is_nested(const struct pai_frame *outer,
					  const struct pai_frame *call, bool hidden)
{
	if (hidden ? call->sp > outer->sp : call->sp != outer->sp || call->site != outer->site)
		return false;
	if (call->request == outer->request)
		return !hidden && call->rank < outer->rank;
	return call->request - outer->context < outer->room;
}

void pai_nest_park(struct task_struct *prev, unsigned int level);
void pai_nest_unpark(struct task_struct *next);
void pai_nest_reset(void);

static __always_inline void pai_nest_switch(struct task_struct *prev, struct task_struct *next)
{
	for (int level = 0; level < PAI_NR_TASK_LEVELS; level++)
		if (unlikely(__this_cpu_read(pai_frames[level].sp)))
			pai_nest_park(prev, level);
	if (unlikely(atomic_read(&pai_nr_parked)))
		pai_nest_unpark(next);
}

#endif
