// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls. A template that jumps to its child's entry point leaves the stack
 * and the return address as they were, so the child looks like a second call by
 * the same user. But the child's request lies inside its parent's. Each CPU
 * therefore keeps the last outer call, and no return needs a hook.
 *
 * A task's frame has to follow the task. If it is scheduled out in the middle
 * of that call, the frame is parked here until it runs again.
 */

#include <linux/hash.h>

#include "compat.h"
#include "maps.h"
#include "nest.h"

#define PARKING_ORDER	7
#define PARKING_WAYS	8

DEFINE_PER_CPU(struct pai_frame, pai_frames[PAI_NR_LEVELS]);
atomic_t pai_nr_parked __cacheline_aligned_in_smp;

/* A place belongs to the task that it names, which only ever runs on one CPU at a time. */
static struct parking {
	struct task_struct *task[PARKING_WAYS];
	struct pai_frame frame[PARKING_WAYS];
	u8 level[PARKING_WAYS];
} ____cacheline_aligned parking[BIT(PARKING_ORDER)];

static bool has_yet_to_return(const struct pai_frame *frame)
{
	return object_is_on_stack((void *)frame->sp) && frame->sp > current_stack_pointer &&
	       pai_frame_is_live(frame->sp, frame->site);
}

static void park(struct task_struct *task, unsigned int level, const struct pai_frame *frame)
{
	struct parking *row = &parking[hash_ptr(task, PARKING_ORDER)];
	unsigned int i;

	for (i = 0; i < PARKING_WAYS; i++) {
		if (!READ_ONCE(row->task[i]) && !cmpxchg(&row->task[i], NULL, task)) {
			row->frame[i] = *frame;
			row->level[i] = level;
			atomic_inc(&pai_nr_parked);
			return;
		}
	}
	/* The request may now count a second time. */
	pai_lose();
}

static void vacate(struct task_struct **place, struct task_struct *task)
{
	if (task && cmpxchg(place, task, NULL) == task)
		atomic_dec(&pai_nr_parked);
}

/**
 * pai_nest_park() - take the outgoing task's frame off this CPU
 * @prev: the current task
 * @level: one of those that are switched with a task
 *
 * Context: A context switch.
 */
void pai_nest_park(struct task_struct *prev, unsigned int level)
{
	struct pai_frame *frame = this_cpu_ptr(&pai_frames[level]);

	if (READ_ONCE(prev->__state) != TASK_DEAD && has_yet_to_return(frame))
		park(prev, level, frame);
	frame->sp = 0;
}

/**
 * pai_nest_unpark() - give this CPU the incoming task's frames, if it has any
 * @next: the task
 *
 * Context: A context switch.
 */
void pai_nest_unpark(struct task_struct *next)
{
	struct parking *row = &parking[hash_ptr(next, PARKING_ORDER)];
	unsigned int i;

	for (i = 0; i < PARKING_WAYS; i++) {
		if (READ_ONCE(row->task[i]) == next) {
			*this_cpu_ptr(&pai_frames[row->level[i]]) = row->frame[i];
			vacate(&row->task[i], next);
		}
	}
}

/**
 * pai_nest_reset() - forget the frames from the last time that we were hooked
 *
 * Context: Any, before the hooks attach.
 */
void pai_nest_reset(void)
{
	unsigned int cpu, i;
	struct parking *row;

	for_each_possible_cpu(cpu)
		for (i = 0; i < PAI_NR_LEVELS; i++)
			WRITE_ONCE(per_cpu(pai_frames[i].sp, cpu), 0);
	for (row = parking; row < parking + ARRAY_SIZE(parking); row++)
		for (i = 0; i < PARKING_WAYS; i++)
			vacate(&row->task[i], READ_ONCE(row->task[i]));
}
