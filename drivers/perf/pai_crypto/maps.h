/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_MAPS_H
#define PAI_MAPS_H

#include <linux/bitmap.h>
#include <linux/percpu.h>
#include <uapi/linux/pai_crypto.h>

#include "pai_crypto_catalogue.h"
#include "resource.h"

#define PAI_NR_CONTEXTS	(PAI_CRYPTO_CTX_IRQ + 1)
#define PAI_F_CONTEXTS	(PAI_CRYPTO_F_USER | PAI_CRYPTO_F_TASK | PAI_CRYPTO_F_IRQ)

/* Work in a span has a context of its own in the map, which views add in unless they are direct. */
#define PAI_FOLLOWED(context)	((context) + PAI_NR_CONTEXTS - PAI_CRYPTO_CTX_TASK)
#define PAI_F_DIRECT		BIT(9)

struct pai_count {
	u64 ops;
	u64 bytes;
};

/**
 * struct pai_map - one CPU's counters
 * @changes: goes up with every addition
 * @used: the counters that were ever added to, so that scans can skip the rest
 * @count: by context and counter; PAI_ALL is the sum of the others
 *
 * Only its own CPU touches a map. Writers have interrupts off, so that any
 * reader but an NMI sees the sum agree with its parts.
 */
struct pai_map {
	u64 changes;
	DECLARE_BITMAP(used, PAI_NR_COUNTERS);
	struct pai_count count[PAI_FOLLOWED(PAI_NR_CONTEXTS)][PAI_NR_COUNTERS];
};

/**
 * struct pai_cursor - how far a reader has come in all the counters
 * @view: the contexts and the unit that it reads, as PAI_CRYPTO_F_*
 * @map: the map that @seen is from
 * @seen: the values at the last reading
 */
struct pai_cursor {
	u32 view;
	const struct pai_map *map;
	u64 seen[PAI_NR_COUNTERS];
};

enum pai_loss {
	PAI_LOSS_ANY,
	PAI_LOSS_SAMPLES,
	PAI_NR_LOSSES
};

extern struct pai_resource pai_maps;
extern struct pai_map __percpu *pai_percpu_map;
DECLARE_PER_CPU(struct pai_count, pai_losses[PAI_NR_LOSSES]);

/* For holders of pai_maps, with preemption off. */
static __always_inline struct pai_map *pai_this_map(void)
{
	return this_cpu_ptr(pai_percpu_map);
}

/* For anyone else, with preemption off: NULL if nothing is counting. */
static __always_inline struct pai_map *pai_this_map_or_null(void)
{
	struct pai_map __percpu *map = READ_ONCE(pai_percpu_map);

	return map ? this_cpu_ptr(map) : NULL;
}

static __always_inline void pai_map_add(struct pai_map *map, unsigned long context,
					unsigned long counter, u64 ops, u64 bytes)
{
	struct pai_count *count = map->count[context];

	lockdep_assert_irqs_disabled();
	count[counter].ops += ops;
	count[counter].bytes += bytes;
	count[PAI_ALL].ops += ops;
	count[PAI_ALL].bytes += bytes;
	__set_bit(counter, map->used);
	map->changes++;
}

static __always_inline u64 pai_count_read(const struct pai_count *count, u32 view)
{
	return view & PAI_CRYPTO_F_BYTES ? READ_ONCE(count->bytes) : READ_ONCE(count->ops);
}

/* A counter, summed over the contexts of @view and in its unit. */
static __always_inline u64 pai_map_read(const struct pai_map *map, unsigned int counter, u32 view)
{
	unsigned int context;
	u64 sum = 0;

	for (context = 0; context < PAI_NR_CONTEXTS; context++) {
		if (!(view & BIT(context)))
			continue;
		sum += pai_count_read(&map->count[context][counter], view);
		if (context != PAI_CRYPTO_CTX_USER && !(view & PAI_F_DIRECT))
			sum += pai_count_read(&map->count[PAI_FOLLOWED(context)][counter], view);
	}
	return sum;
}

/* All that was added in spans. */
static inline u64 pai_map_read_followed(const struct pai_map *map, u32 view)
{
	return pai_count_read(&map->count[PAI_FOLLOWED(PAI_CRYPTO_CTX_TASK)][PAI_ALL], view) +
	       pai_count_read(&map->count[PAI_FOLLOWED(PAI_CRYPTO_CTX_IRQ)][PAI_ALL], view);
}

#define pai_for_each_used(counter, map) for_each_set_bit(counter, (map)->used, PAI_NR_COUNTERS)

/* What a counter has gained since the cursor last took it. */
static inline u64 pai_cursor_take(struct pai_cursor *cursor, unsigned int counter)
{
	u64 delta = pai_map_read(cursor->map, counter, cursor->view) - cursor->seen[counter];

	cursor->seen[counter] += delta;
	return delta;
}

void pai_cursor_start(struct pai_cursor *cursor, const struct pai_map *map, u32 view);
void pai_lose(void);
void pai_lose_samples(u32 view, u64 period);

#endif
