// SPDX-License-Identifier: GPL-2.0
/* The sample push of CRYPTO_ALL, and interval samples of one counter. */

#include <linux/delay.h>

#include "rig.h"
#include "sampler.h"

static struct perf_event *open_push(struct kunit *test, int cpu, struct rig_ring *ring)
{
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_ALL,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW,
	};

	return rig_open(test, &attr, cpu, ring);
}

/* The entropy pool may add BLAKE2s to any sample of a CPU. */
static u64 sha256_in(const struct rig_ring *ring, bool irq)
{
	const struct pai_crypto_delta *delta;
	const struct rig_sample *sample, *end = ring->sample + min(ring->nr, RIG_MAX_SAMPLES);
	u64 sum = 0;

	for (sample = ring->sample; sample < end; sample++)
		for (delta = (void *)sample->raw; (u8 *)delta < sample->raw + sample->size; delta++)
			if (sample->irq == irq && delta->counter == PAI_SHA256)
				sum += delta->delta;
	return sum;
}

static void schedule_out_pushes_one_sample_of_deltas(struct kunit *test)
{
	const struct pai_crypto_delta expected[] = { { PAI_MD5, 2 }, { PAI_SHA256, 3 } };
	struct rig_ring *ring = rig_ring(test);

	open_push(test, -1, ring);
	scoped_guard(irqsave) {
		rig_hash(3, 1);
		pai_map_add(pai_this_map(), PAI_CRYPTO_CTX_USER, PAI_MD5, 2, 0);
	}
	msleep(20);
	msleep(20);
	KUNIT_ASSERT_EQ(test, ring->nr, 1);
	KUNIT_EXPECT_EQ(test, ring->sample[0].period, 5);
	KUNIT_ASSERT_EQ(test, ring->sample[0].size, sizeof(expected));
	KUNIT_EXPECT_MEMEQ(test, ring->sample[0].raw, expected, sizeof(expected));
}

static void cpu_wide_push_needs_no_stop(struct kunit *test)
{
	struct rig_ring *ring = rig_ring(test);

	open_push(test, 0, ring);
	rig_hash(3, 1);
	rig_hash_in_irq(4, 1);
	msleep(20);
	KUNIT_EXPECT_EQ(test, sha256_in(ring, false), 3);
	KUNIT_EXPECT_EQ(test, sha256_in(ring, true), 4);
}

static void periods_add_up_to_the_count_at_disable(struct kunit *test)
{
	struct rig_ring *first = rig_ring(test), *second = rig_ring(test);
	struct perf_event *event = open_push(test, -1, first), *other;

	rig_hash(3, 1);
	other = open_push(test, -1, second);
	rig_hash(4, 1);
	perf_event_disable(event);
	perf_event_disable(other);
	KUNIT_EXPECT_EQ(test, sha256_in(first, false), 7);
	KUNIT_EXPECT_EQ(test, sha256_in(second, false), 4);
	KUNIT_EXPECT_EQ(test, first->sum, rig_read(event));
}

static void full_ring_adds_to_missed(struct kunit *test)
{
	struct perf_event_attr attr = { .config = PAI_CRYPTO_MISSED };
	struct perf_event *missed = rig_open(test, &attr, 0, NULL), *event;
	struct rig_ring *ring = rig_ring(test);

	ring->full = true;
	event = open_push(test, -1, ring);
	rig_hash(6, 1);
	perf_event_disable(event);
	KUNIT_EXPECT_GE(test, rig_read(event), 6);
	KUNIT_EXPECT_EQ(test, rig_read(missed), rig_read(event));
}

static void interval_samples_every_nth(struct kunit *test)
{
	struct perf_event_attr attr = { .config = RIG_SHA256, .sample_period = 10 };
	struct rig_ring *ring = rig_ring(test);
	struct perf_event *event = rig_open(test, &attr, -1, ring);

	rig_hash(25, 1);
	KUNIT_EXPECT_EQ(test, ring->nr, 2);
	KUNIT_ASSERT_EQ(test, perf_event_period(event, 3), 0);
	rig_hash(4, 1);
	KUNIT_EXPECT_EQ(test, ring->sum, 29);
}

static void large_request_is_one_sample_of_whole_periods(struct kunit *test)
{
	struct perf_event_attr attr = {
		.config = RIG_SHA256,
		.config1 = PAI_CRYPTO_BYTES,
		.sample_period = 10,
		.sample_type = PERF_SAMPLE_PERIOD,
	};
	struct rig_ring *ring = rig_ring(test);

	rig_open(test, &attr, -1, ring);
	rig_hash(1, 255);
	KUNIT_EXPECT_EQ(test, ring->nr, 1);
	KUNIT_EXPECT_EQ(test, ring->sum, 250);
}

/* Each byte is a sample here, and one call may take only 256. */
static void what_an_interrupt_is_owed_goes_to_no_task(struct kunit *test)
{
	struct perf_event_attr attr = {
		.config = RIG_SHA256, .config1 = PAI_CRYPTO_BYTES, .sample_period = 1,
	};
	struct rig_ring *ring = rig_ring(test);
	struct perf_event *event = rig_open(test, &attr, 0, ring);
	u64 taken, lost;

	scoped_guard(irqsave) {
		pai_observe(PAI_CRYPTO_CTX_IRQ, PAI_SHA256, 1, 1000, _THIS_IP_, NULL);
		taken = ring->nr;
		pai_observe(PAI_CRYPTO_CTX_TASK, PAI_SHA256, 1, 1, _THIS_IP_, NULL);
		lost = atomic64_read(&event->lost_samples);
	}
	KUNIT_EXPECT_GT(test, lost, 0);
	KUNIT_EXPECT_EQ(test, taken + lost, 1000);
	KUNIT_EXPECT_EQ(test, ring->nr, taken + 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(schedule_out_pushes_one_sample_of_deltas),
	KUNIT_CASE(cpu_wide_push_needs_no_stop),
	KUNIT_CASE(periods_add_up_to_the_count_at_disable),
	KUNIT_CASE(full_ring_adds_to_missed),
	KUNIT_CASE(interval_samples_every_nth),
	KUNIT_CASE(large_request_is_one_sample_of_whole_periods),
	KUNIT_CASE(what_an_interrupt_is_owed_goes_to_no_task),
	{}
};

RIG_SUITE(sampling, cases);
