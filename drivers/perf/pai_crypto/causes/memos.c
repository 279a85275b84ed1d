// SPDX-License-Identifier: GPL-2.0
/*
 * Memos: the cause of an object, by its address, from when it was handed over until
 * its crypto is done. We write nothing into other people's objects, and nobody tells
 * us when one is freed. So a memo is replaced when its address is handed over again,
 * or when its row needs the room; the work then has no known cause.
 */

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "memos.h"

#define WAYS		8
/* An anchor's surroundings reach into two granules at most. */
#define GRANULE_SHIFT	9

static_assert(2 * PAI_NEAR <= BIT(GRANULE_SHIFT));

/**
 * struct row - memos whose keys have the same hash
 * @lock: covers the rest; nothing is taken under it
 * @clock: goes up with each writing
 * @key: 0 for a place that has never been used, which those after it have not either
 * @check: must be the same when the memo is read
 * @written: @clock at the time
 * @done: I/O whose crypto has begun, a bit for each; it goes first
 * @cause: the memo itself
 */
struct row {
	raw_spinlock_t lock;
	u32 clock;
	unsigned long key[WAYS], check[WAYS];
	u32 written[WAYS];
	unsigned long done;
	struct pai_cause cause[WAYS];
} ____cacheline_aligned;

static const u8 orders[PAI_NR_MEMO_TABLES] = { [PAI_IN_FLIGHT] = 12, [PAI_HINTS] = 11 };
static struct row *tables[PAI_NR_MEMO_TABLES];

static struct row *row_of(enum pai_memo_table table, unsigned long key)
{
	return &tables[table][hash_long(table == PAI_IN_FLIGHT ? key >> GRANULE_SHIFT : key,
					orders[table])];
}

static u32 age_of(const struct row *row, int way)
{
	return row->clock - row->written[way];
}

static int place_for(const struct row *row, unsigned long key)
{
	int way, oldest = 0;

	for (way = 0; way < WAYS; way++)
		if (row->key[way] == key || !row->key[way])
			return way;
	for (way = 0; way < WAYS; way++) {
		int sooner = (int)(row->done >> way & 1) - (int)(row->done >> oldest & 1);

		if (sooner ? sooner > 0 : age_of(row, way) > age_of(row, oldest))
			oldest = way;
	}
	return oldest;
}

void pai_memo_write(enum pai_memo_table table, unsigned long key, unsigned long check,
		    const struct pai_cause *cause)
{
	struct row *row = row_of(table, key);
	int way;

	raw_spin_lock(&row->lock);
	way = place_for(row, key);
	row->key[way] = key;
	row->check[way] = check;
	row->written[way] = ++row->clock;
	__clear_bit(way, &row->done);
	row->cause[way] = *cause;
	raw_spin_unlock(&row->lock);
}

/* False, with @cause untouched, if there is no such memo. */
bool pai_memo_read(enum pai_memo_table table, unsigned long key, unsigned long check,
		   struct pai_cause *cause)
{
	struct row *row = row_of(table, key);
	bool found = false;

	raw_spin_lock(&row->lock);
	for (int way = 0; way < WAYS && row->key[way] && !found; way++) {
		found = row->key[way] == key && row->check[way] == check;
		if (!found)
			continue;
		*cause = row->cause[way];
		if (table == PAI_IN_FLIGHT)
			__set_bit(way, &row->done);
	}
	raw_spin_unlock(&row->lock);
	return found;
}

static bool read_near(struct row *row, unsigned long pointer, unsigned long check, bool again,
		      struct pai_cause *cause)
{
	unsigned long lowest = pointer - PAI_NEAR;
	int found = -1;

	raw_spin_lock(&row->lock);
	for (int way = 0; way < WAYS && row->key[way]; way++)
		if (row->key[way] - lowest <= 2 * PAI_NEAR && row->check[way] == check &&
		    test_bit(way, &row->done) == again &&
		    (found < 0 || age_of(row, way) < age_of(row, found)))
			found = way;
	if (found >= 0) {
		*cause = row->cause[found];
		__set_bit(found, &row->done);
	}
	raw_spin_unlock(&row->lock);
	return found >= 0;
}

/*
 * The same for I/O whose key is within PAI_NEAR of @pointer. An earlier object may have lain
 * there too, so one whose crypto has begun is taken only if there is no other.
 */
bool pai_memo_read_near(unsigned long pointer, unsigned long check, struct pai_cause *cause)
{
	struct row *low = row_of(PAI_IN_FLIGHT, pointer - PAI_NEAR);
	struct row *high = row_of(PAI_IN_FLIGHT, pointer + PAI_NEAR);

	for (int again = 0; again < 2; again++)
		if (read_near(low, pointer, check, again, cause) ||
		    (high != low && read_near(high, pointer, check, again, cause)))
			return true;
	return false;
}

/* Before anything that uses memos is attached. Sleeps. */
int pai_memos_up(void)
{
	for (int table = 0; table < PAI_NR_MEMO_TABLES; table++) {
		tables[table] = kvcalloc(BIT(orders[table]), sizeof(struct row), GFP_KERNEL);
		if (!tables[table]) {
			pai_memos_down();
			return -ENOMEM;
		}
		for (int i = 0; i < BIT(orders[table]); i++)
			raw_spin_lock_init(&tables[table][i].lock);
	}
	return 0;
}

/* After all that has been detached, and waited for. */
void pai_memos_down(void)
{
	for (int table = 0; table < PAI_NR_MEMO_TABLES; table++) {
		kvfree(tables[table]);
		tables[table] = NULL;
	}
}
