// SPDX-License-Identifier: GPL-2.0
/* The counter maps: their lifetime, their sums and their cursors. */

#include "rig.h"

static void maps_live_from_first_event_to_last(struct kunit *test)
{
	struct perf_event_attr attr = { .config = RIG_SHA256, .exclude_kernel = 1 };
	struct pai_map __percpu *map;
	struct perf_event *first, *second;

	KUNIT_ASSERT_NULL(test, pai_percpu_map);
	first = rig_open(test, &attr, -1, NULL);
	map = pai_percpu_map;
	KUNIT_ASSERT_NOT_NULL(test, map);
	second = rig_open(test, &attr, 0, NULL);
	rig_close(test, first);
	KUNIT_EXPECT_PTR_EQ(test, pai_percpu_map, map);
	rig_close(test, second);
	KUNIT_EXPECT_NULL(test, pai_percpu_map);
	KUNIT_EXPECT_EQ(test, pai_maps.users, 0);
}

static int up_result, ups, downs;

static int fake_up(void)
{
	ups++;
	return up_result;
}

static void fake_down(void)
{
	downs++;
}

static void resource_that_fails_takes_no_reference(struct kunit *test)
{
	static struct pai_resource fake = PAI_RESOURCE(fake, fake_up, fake_down);

	up_result = -ENOMEM;
	KUNIT_EXPECT_EQ(test, pai_get(&fake), -ENOMEM);
	up_result = 0;
	KUNIT_EXPECT_EQ(test, pai_get(&fake), 0);
	KUNIT_EXPECT_EQ(test, pai_get(&fake), 0);
	KUNIT_EXPECT_EQ(test, ups, 2);
	pai_put(&fake);
	KUNIT_EXPECT_EQ(test, downs, 0);
	pai_put(&fake);
	KUNIT_EXPECT_EQ(test, downs, 1);
}

static struct pai_resource sticky;

static void sticky_down(void)
{
	pai_abandon(&sticky, "a test's resource");
}

static struct pai_resource sticky = PAI_RESOURCE(sticky, fake_up, sticky_down);

static void resource_that_stays_holds_the_module(struct kunit *test)
{
	int before = module_refcount(pai_pmu.module);

	up_result = 0;
	KUNIT_ASSERT_EQ(test, pai_get(&sticky), 0);
	pai_put(&sticky);
	KUNIT_ASSERT_EQ(test, module_refcount(pai_pmu.module), before + 1);
	module_put(pai_pmu.module);
	KUNIT_EXPECT_EQ(test, pai_get(&sticky), -EIO);
}

static void add(struct pai_map *map, unsigned int context, unsigned int counter, u64 ops, u64 bytes)
{
	guard(irqsave)();
	pai_map_add(map, context, counter, ops, bytes);
}

static void *zeroed(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

static void view_picks_contexts_and_unit(struct kunit *test)
{
	struct pai_map *map = zeroed(test, sizeof(*map));

	add(map, PAI_CRYPTO_CTX_USER, PAI_MD5, 1, 10);
	add(map, PAI_CRYPTO_CTX_TASK, PAI_MD5, 2, 200);
	add(map, PAI_CRYPTO_CTX_IRQ, PAI_SHA1, 4, 3000);
	KUNIT_EXPECT_EQ(test, pai_map_read(map, PAI_MD5, PAI_CRYPTO_F_USER), 1);
	KUNIT_EXPECT_EQ(test, pai_map_read(map, PAI_MD5, PAI_F_CONTEXTS), 3);
	KUNIT_EXPECT_EQ(test, pai_map_read(map, PAI_ALL, PAI_F_CONTEXTS), 7);
	KUNIT_EXPECT_EQ(test, pai_map_read(map, PAI_ALL, PAI_CRYPTO_F_TASK | PAI_CRYPTO_F_IRQ |
					   PAI_CRYPTO_F_BYTES), 3200);
}

static void cursor_follows_a_counter_that_wraps(struct kunit *test)
{
	struct pai_cursor *cursor = zeroed(test, sizeof(*cursor));
	struct pai_map *map = zeroed(test, sizeof(*map));

	add(map, PAI_CRYPTO_CTX_TASK, PAI_MD5, U64_MAX - 1, 0);
	pai_cursor_start(cursor, map, PAI_F_CONTEXTS);
	add(map, PAI_CRYPTO_CTX_TASK, PAI_MD5, 5, 0);
	KUNIT_EXPECT_EQ(test, pai_cursor_take(cursor, PAI_MD5), 5);
	KUNIT_EXPECT_EQ(test, pai_cursor_take(cursor, PAI_MD5), 0);
}

static void cursor_keeps_nothing_of_another_cpu(struct kunit *test)
{
	struct pai_cursor *cursor = zeroed(test, sizeof(*cursor));
	struct pai_map *maps = zeroed(test, 2 * sizeof(*maps));

	add(&maps[0], PAI_CRYPTO_CTX_TASK, PAI_MD5, 9, 0);
	add(&maps[1], PAI_CRYPTO_CTX_TASK, PAI_SHA1, 9, 0);
	pai_cursor_start(cursor, &maps[0], PAI_F_CONTEXTS);
	pai_cursor_start(cursor, &maps[1], PAI_F_CONTEXTS);
	add(&maps[1], PAI_CRYPTO_CTX_TASK, PAI_MD5, 1, 0);
	KUNIT_EXPECT_EQ(test, pai_cursor_take(cursor, PAI_MD5), 1);
	KUNIT_EXPECT_EQ(test, pai_cursor_take(cursor, PAI_SHA1), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(maps_live_from_first_event_to_last),
	KUNIT_CASE(resource_that_fails_takes_no_reference),
	KUNIT_CASE(resource_that_stays_holds_the_module),
	KUNIT_CASE(view_picks_contexts_and_unit),
	KUNIT_CASE(cursor_follows_a_counter_that_wraps),
	KUNIT_CASE(cursor_keeps_nothing_of_another_cpu),
	{}
};

static struct kunit_suite maps_suite = { .name = "pai_maps", .test_cases = cases };
kunit_test_suite(maps_suite);
