// SPDX-License-Identifier: GPL-2.0
/*
 * CRYPTO_LOG: entries in sample data blocks, each block one sample's raw data.
 * A log fills one block for the task and one for interrupts, and hands a block
 * over when it is full and at each flush. A sample's period is the number of
 * operations that its entries stand for.
 */

#include "clock.h"
#include "hwsampling.h"
#include "key_size.h"
#include "log.h"
#include "sample.h"

#define DEFAULT_TIMER_MS 100
#define BLOCK_ENTRIES ((PAI_CRYPTO_BLOCK_SIZE - sizeof(struct pai_crypto_batch)) / \
		       sizeof(struct pai_crypto_entry))

struct block {
	struct pai_crypto_batch header;
	struct pai_crypto_entry entry[BLOCK_ENTRIES];
};

/**
 * struct log - a log in either mode
 * @sampler: the common part
 * @block: the task's and the interrupts', each NULL while it would be empty
 * @holder: in its CPU's list, while it has a block
 * @interval: operations for each entry; 0 in timer mode
 * @left: operations until the next entry
 * @lost: entries that perf had no room for, and that no batch has told of yet
 * @cursor: only in timer mode: by context, the operations and the bytes
 */
struct log {
	struct pai_sampler sampler;
	struct block *block[2];
	struct hlist_node holder;
	u32 interval;
	u32 left;
	u64 lost;
	struct pai_cursor cursor[][2];
};

/* The logs that have one of this CPU's blocks. Interrupts off. */
static DEFINE_PER_CPU(struct hlist_head, holders);

static struct log *to_log(struct pai_sampler *sampler)
{
	return container_of(sampler, struct log, sampler);
}

/* The entries follow @header. */
static void emit(struct log *log, struct pai_crypto_batch *header, u32 nr, u64 ops, bool irq)
{
	const struct pai_sample sample = {
		.period = ops,
		.irq = irq,
		.raw = header,
		.raw_size = sizeof(*header) + nr * sizeof(struct pai_crypto_entry),
	};

	*header = (struct pai_crypto_batch){
		.magic = PAI_CRYPTO_LOG_MAGIC,
		.version = PAI_CRYPTO_LOG_VERSION,
		.mode = log->interval ? PAI_CRYPTO_MODE_OPS : PAI_CRYPTO_MODE_TIMER,
		.header_size = sizeof(*header),
		.entry_size = sizeof(struct pai_crypto_entry),
		.nr_entries = nr,
		.interval = log->interval,
		.timer_ms = log->sampler.timer_ms,
		.clock_hz = pai_clock_hz,
		.time = pai_clock_read(),
		.lost = log->lost,
	};
	log->lost = pai_emit(&log->sampler, &sample) ? 0 : log->lost + nr;
}

/* Returns false if perf still has no room. */
static bool report_losses(struct log *log)
{
	struct pai_crypto_batch header;

	if (log->lost)
		emit(log, &header, 0, 0, false);
	return !log->lost;
}

static void hand_over(struct log *log, bool irq)
{
	struct block *block = log->block[irq];
	u32 nr, tid, i;
	u64 ops = 0;

	if (!block)
		return;
	nr = block->header.nr_entries;
	tid = irq ? -1 : pai_current_id(log->sampler.owner, PIDTYPE_PID);
	for (i = 0; i < nr; i++) {
		block->entry[i].tid = tid;
		ops += log->interval ?: block->entry[i].ops;
	}
	/* An empty batch clears the way, so that every sample of a log is a batch. */
	if (!irq || report_losses(log)) {
		emit(log, &block->header, nr, ops, irq);
	} else {
		log->lost += nr;
		pai_lose_samples(log->sampler.view, ops);
	}
	log->block[irq] = NULL;
	if (!log->block[!irq])
		hlist_del(&log->holder);
	pai_block_free(block);
}

static void hand_over_both(struct log *log)
{
	hand_over(log, false);
	hand_over(log, true);
}

/* With no block free, the log that last took one hands it over early. */
static noinline struct block *new_block(struct log *log, bool irq)
{
	struct hlist_head *list = this_cpu_ptr(&holders);
	struct block *block;

	while (!(block = pai_block_alloc()))
		hand_over_both(hlist_entry(list->first, struct log, holder));
	block->header.nr_entries = 0;
	if (!log->block[!irq])
		hlist_add_head(&log->holder, list);
	log->block[irq] = block;
	return block;
}

static __always_inline void append(struct log *log, enum pai_crypto_context context,
				   unsigned int counter, u64 caller_or_ops, u64 bytes, u8 key_words)
{
	bool irq = context == PAI_CRYPTO_CTX_IRQ;
	struct block *block = log->block[irq] ?: new_block(log, irq);

	block->entry[block->header.nr_entries++] = (struct pai_crypto_entry){
		.time = pai_clock_read(),
		.caller = caller_or_ops,
		.bytes = bytes,
		.counter = counter,
		.context = context,
		.key_words = key_words,
	};
	if (block->header.nr_entries == BLOCK_ENTRIES)
		hand_over(log, irq);
}

static void log_observe(struct pai_sampler *sampler, const struct pai_op *op)
{
	struct log *log = to_log(sampler);

	if (!op->ops || --log->left)
		return;
	log->left = log->interval;
	append(log, op->context, op->counter, op->caller, op->bytes,
	       __this_cpu_read(pai_key_words));
}

static void log_flush(struct pai_sampler *sampler)
{
	if (sampler->distinct)
		pai_forget_repeats();
	hand_over_both(to_log(sampler));
	report_losses(to_log(sampler));
}

static void timer_start(struct pai_sampler *sampler)
{
	struct log *log = to_log(sampler);
	unsigned int context;
	u32 view;

	for (context = 0; context < PAI_NR_CONTEXTS; context++) {
		view = sampler->view & (BIT(context) | PAI_F_DIRECT);
		pai_cursor_start(&log->cursor[context][0], pai_this_map(), view);
		pai_cursor_start(&log->cursor[context][1], pai_this_map(),
				 view | PAI_CRYPTO_F_BYTES);
	}
}

static void append_moved(struct log *log, enum pai_crypto_context context)
{
	struct pai_cursor *cursor = log->cursor[context];
	unsigned int counter;
	u64 ops, bytes;

	if (!(pai_cursor_take(&cursor[0], PAI_ALL) | pai_cursor_take(&cursor[1], PAI_ALL)))
		return;
	pai_for_each_used(counter, cursor->map) {
		ops = pai_cursor_take(&cursor[0], counter);
		bytes = pai_cursor_take(&cursor[1], counter);
		if (ops || bytes)
			append(log, context, counter, ops, bytes, 0);
	}
}

static void timer_flush(struct pai_sampler *sampler)
{
	unsigned int context;

	for (context = 0; context < PAI_NR_CONTEXTS; context++)
		append_moved(to_log(sampler), context);
	log_flush(sampler);
}

static int log_init(struct pai_sampler *sampler)
{
	return pai_get(&pai_blocks);
}

static void log_destroy(struct pai_sampler *sampler)
{
	pai_put(&pai_blocks);
}

static const struct pai_sampler_type ops_type = {
	.size = sizeof(struct log),
	.init = log_init,
	.destroy = log_destroy,
	.observe = log_observe,
	.flush = log_flush,
};

static const struct pai_sampler_type timer_type = {
	.size = sizeof(struct log) + PAI_NR_CONTEXTS * 2 * sizeof(struct pai_cursor),
	.init = log_init,
	.destroy = log_destroy,
	.start = timer_start,
	.flush = timer_flush,
};

/**
 * pai_log_create() - make the sampler of a CRYPTO_LOG event
 * @event: the event, its terms checked; those that are 0 get today's defaults
 *
 * Context: Sleeps.
 * Return: the sampler, or an error pointer.
 */
struct pai_sampler *pai_log_create(struct perf_event *event)
{
	u32 mode = (event->attr.config1 & PAI_CRYPTO_MODE_MASK) >> PAI_CRYPTO_MODE_SHIFT;
	u32 interval = event->attr.config1 >> PAI_CRYPTO_INTERVAL_SHIFT;
	bool by_ops = mode ? mode == PAI_CRYPTO_MODE_OPS : READ_ONCE(pai_controls.hwsampler);
	struct pai_sampler *sampler;

	sampler = pai_sampler_create(event, by_ops ? &ops_type : &timer_type,
				     event->attr.config2 ?: DEFAULT_TIMER_MS);
	if (!IS_ERR(sampler) && by_ops) {
		to_log(sampler)->interval = interval ?: pai_controls.hw_interval;
		to_log(sampler)->left = to_log(sampler)->interval;
		sampler->distinct = event->attr.config1 & PAI_CRYPTO_DISTINCT;
	}
	return sampler;
}
