// SPDX-License-Identifier: GPL-2.0
/*
 * A sampling CRYPTO_ALL event: at each flush, one sample of what the task has
 * done since the last, and one of what interrupts have. The period is the sum
 * of the deltas, and the raw data lists them.
 */

#include "sample.h"

struct push {
	struct pai_sampler sampler;
	struct pai_cursor task;
	struct pai_cursor irq;
};

static void push_start(struct pai_sampler *sampler)
{
	struct push *push = container_of(sampler, struct push, sampler);
	u32 view = sampler->view;

	pai_cursor_start(&push->task, pai_this_map(), view & ~PAI_CRYPTO_F_IRQ);
	pai_cursor_start(&push->irq, pai_this_map(),
			 view & ~(PAI_CRYPTO_F_USER | PAI_CRYPTO_F_TASK));
}

static void push_one(struct pai_sampler *sampler, struct pai_cursor *cursor, bool irq)
{
	struct pai_sample sample = { .period = pai_cursor_take(cursor, PAI_ALL), .irq = irq };
	struct pai_crypto_delta *first = this_cpu_ptr(pai_scratch)->deltas, *next = first;
	unsigned int counter;
	u64 delta;

	if (!sample.period)
		return;
	pai_for_each_used(counter, cursor->map) {
		delta = pai_cursor_take(cursor, counter);
		if (delta)
			*next++ = (struct pai_crypto_delta){ counter, delta };
	}
	sample.raw = first;
	sample.raw_size = (next - first) * sizeof(*first);
	pai_emit(sampler, &sample);
}

static void push_flush(struct pai_sampler *sampler)
{
	struct push *push = container_of(sampler, struct push, sampler);

	push_one(sampler, &push->task, false);
	push_one(sampler, &push->irq, true);
}

const struct pai_sampler_type pai_push_type = {
	.size = sizeof(struct push),
	.start = push_start,
	.flush = push_flush,
};
