// SPDX-License-Identifier: GPL-2.0
/* Finding a library's stack frames, and walking a user stack by them, as on x86-64. */

#include "probes/unwind.h"
#include "user_page.h"

#define BIAS		0x70000000UL
#define CODE_START	0x1000
#define CODE_SIZE	0x9000
#define PROGRAM		0x400000UL
#define NO_FP		0x77

/* The library's functions, by their offsets. */
enum { PLAIN = 0x2000, SAVES_FP = 0x3000, HAS_FP = 0x4000, UNKNOWN = 0x5000, HIDING = 0x6000 };

/* Where a call in one of them returns to. */
#define IN(function)	(BIAS + (function) + 5)

static struct pai_crypto_frame frames[] = {
	{ PLAIN, 2 },
	{ SAVES_FP, 4, 2 },
	{ HAS_FP, .flags = PAI_CRYPTO_FRAME_POINTER },
	{ UNKNOWN },
	{ HIDING, 1, .flags = PAI_CRYPTO_FRAME_HIDES },
};

static int make_library(struct kunit *test)
{
	struct pai_library *library = kunit_kzalloc(test, sizeof(*library), GFP_KERNEL);

	if (!library)
		return -ENOMEM;
	library->rules.shape.code_start = CODE_START;
	library->rules.shape.code_size = CODE_SIZE;
	library->rules.shape.nr_frames = ARRAY_SIZE(frames);
	library->rules.frames = frames;
	test->priv = library;
	return 0;
}

static struct pai_trail trail_at(struct kunit *test, unsigned long pc, unsigned long sp)
{
	return (struct pai_trail){ pc, sp, NO_FP, NULL, test->priv, BIAS };
}

static u64 word_of(struct pai_crypto_frame frame)
{
	u64 word;

	memcpy(&word, &frame, sizeof(word));
	return word;
}

/* A call that returns to a frame's very offset was made before it. */
static u64 by_linear_search(const struct pai_library *library, u32 offset)
{
	struct pai_crypto_frame found = {};

	for (int i = 0; i < library->rules.shape.nr_frames && frames[i].offset < offset; i++)
		found = frames[i];
	found.offset = offset;
	return word_of(found);
}

static void search_finds_the_last_frame_before_an_offset(struct kunit *test)
{
	struct pai_library *library = test->priv;

	for (int nr = 0; nr <= ARRAY_SIZE(frames); nr++) {
		library->rules.shape.nr_frames = nr;
		for (u32 edge = 0; edge <= HIDING + 0x1000; edge += 0x1000)
			for (u32 offset = edge - 1; offset != edge + 2; offset++)
				KUNIT_EXPECT_EQ(test, pai_frame_search(library, offset),
						by_linear_search(library, offset));
	}
}

static void recent_frames_never_answer_for_another_offset(struct kunit *test)
{
	for (u32 offset = CODE_START; offset < CODE_START + CODE_SIZE; offset += 7) {
		struct pai_trail trail = trail_at(test, BIAS + offset, 0);

		KUNIT_ASSERT_EQ(test, word_of(pai_trail_frame(&trail)),
				by_linear_search(test->priv, offset));
	}
}

static void recent_frame_is_not_searched_again(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(SAVES_FP), 0);

	pai_trail_frame(&trail);
	trail.library->rules.shape.nr_frames = 0;
	KUNIT_EXPECT_EQ(test, pai_trail_frame(&trail).words, 4);
}

static bool is_inside(struct kunit *test, unsigned long offset)
{
	struct pai_trail trail = trail_at(test, BIAS + offset, 0);

	return pai_trail_is_inside(&trail);
}

static void only_the_code_is_inside(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, is_inside(test, CODE_START - 1));
	KUNIT_EXPECT_TRUE(test, is_inside(test, CODE_START));
	KUNIT_EXPECT_TRUE(test, is_inside(test, CODE_START + CODE_SIZE - 1));
	KUNIT_EXPECT_FALSE(test, is_inside(test, CODE_START + CODE_SIZE));
	KUNIT_EXPECT_FALSE(test, is_inside(test, BIT(32) + CODE_START));
}

#define STACK(...) ({								\
	const unsigned long words[] = { __VA_ARGS__ };				\
										\
	user_page(test, words, sizeof(words)); })

static void poke(struct kunit *test, unsigned long address, unsigned long word)
{
	KUNIT_ASSERT_EQ(test, put_user(word, (unsigned long __user *)address), 0);
}

static bool step(struct pai_trail *trail)
{
	bool result;

	pagefault_disable();
	result = pai_trail_step(trail, pai_trail_frame(trail));
	pagefault_enable();
	return result;
}

static void expect_step(struct kunit *test, struct pai_trail trail, unsigned long sp,
			unsigned long fp)
{
	KUNIT_ASSERT_TRUE(test, step(&trail));
	KUNIT_EXPECT_EQ(test, trail.pc, PROGRAM);
	KUNIT_EXPECT_EQ(test, trail.sp, sp);
	if (trail.saved_fp)
		KUNIT_ASSERT_EQ(test, get_user(trail.fp, trail.saved_fp), 0);
	KUNIT_EXPECT_EQ(test, trail.fp, fp);
}

static void programs_frame_is_passed_by_its_pointer(struct kunit *test)
{
	struct pai_crypto_frame frame = {
		.words = PAI_CRYPTO_WORDS_OF_PROGRAM, .flags = PAI_CRYPTO_FRAME_POINTER,
	};
	struct pai_trail trail = trail_at(test, IN(PLAIN), STACK(1, NO_FP, PROGRAM));

	trail.fp = trail.sp + 8;
	KUNIT_ASSERT_TRUE(test, pai_trail_step(&trail, frame));
	KUNIT_EXPECT_EQ(test, trail.pc, PROGRAM);
}

static void step_passes_a_frame_by_its_size(struct kunit *test)
{
	unsigned long stack = STACK(1, PROGRAM, 2);

	expect_step(test, trail_at(test, IN(PLAIN), stack), stack + 16, NO_FP);
}

static void saved_frame_pointer_serves_a_later_step(struct kunit *test)
{
	unsigned long stack = STACK(1, 2, 0, IN(HAS_FP), 3, 0x1234, PROGRAM);
	struct pai_trail trail = trail_at(test, IN(SAVES_FP), stack);

	poke(test, stack + 2 * 8, stack + 5 * 8);
	KUNIT_ASSERT_TRUE(test, step(&trail));
	expect_step(test, trail, stack + 7 * 8, 0x1234);
}

static void step_follows_the_frame_pointer_where_told(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(HAS_FP), STACK(1, 2, 3, 0x1234, PROGRAM));

	trail.fp = trail.sp + 24;
	expect_step(test, trail, trail.sp + 40, 0x1234);
}

static void frame_pointer_cannot_lead_down(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(HAS_FP), STACK(0x1234, PROGRAM) + 8);

	trail.fp = trail.sp - 8;
	KUNIT_EXPECT_FALSE(test, step(&trail));
}

static void frame_pointer_cannot_lead_into_the_kernel(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(HAS_FP), STACK(0));

	trail.fp = (unsigned long)frames;
	KUNIT_EXPECT_FALSE(test, step(&trail));
}

static void frame_of_unknown_size_loses_the_trail(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(UNKNOWN), STACK(PROGRAM, PROGRAM) + 8);

	KUNIT_EXPECT_FALSE(test, step(&trail));
}

static void unreadable_stack_loses_the_trail_where_it_was(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, IN(PLAIN), STACK(0) + PAGE_SIZE - 8);

	KUNIT_EXPECT_FALSE(test, step(&trail));
	KUNIT_EXPECT_EQ(test, trail.pc, IN(PLAIN));
}

static void trail_does_not_cross_into_memory_of_no_file(struct kunit *test)
{
	struct pai_trail trail = trail_at(test, STACK(0), 0), before = trail;

	mmap_read_lock(current->mm);
	rcu_read_lock();
	KUNIT_EXPECT_FALSE(test, pai_trail_cross(&trail));
	rcu_read_unlock();
	mmap_read_unlock(current->mm);
	KUNIT_EXPECT_MEMEQ(test, &trail, &before, sizeof(trail));
}

/* The chain at a probe on the first instruction of HIDING is that address, and @callers. */
static void expect_chain(struct kunit *test, unsigned long sp, unsigned int room,
			 const u64 *callers, size_t size)
{
	static const struct pai_crypto_probe rule = { .offset = HIDING };
	const struct pai_probe probe = { .library = test->priv, .rule = &rule };
	struct pt_regs *regs = task_pt_regs(current), saved = *regs;
	u64 *ips = kunit_kcalloc(test, room, sizeof(*ips), GFP_KERNEL);
	unsigned int nr;

	KUNIT_ASSERT_NOT_NULL(test, ips);
	regs->ip = BIAS + HIDING;
	regs->sp = sp;
	regs->bp = NO_FP;
	nr = pai_trail_chain(&probe, ips, room);
	*regs = saved;
	KUNIT_ASSERT_EQ(test, nr, 1 + size / sizeof(*ips));
	KUNIT_EXPECT_EQ(test, ips[0], BIAS + HIDING);
	KUNIT_EXPECT_MEMEQ(test, ips + 1, callers, size);
}

#define EXPECT_CHAIN(sp, room, ...) do {					\
	const u64 callers[] = { __VA_ARGS__ };					\
										\
	expect_chain(test, sp, room, callers, sizeof(callers));			\
} while (0)

static void chain_goes_by_frames_inside_and_by_pointers_outside(struct kunit *test)
{
	unsigned long stack = STACK(IN(PLAIN), 1, IN(SAVES_FP), 2, 3, 0, PROGRAM, 4, 0,
				    PROGRAM + 1);

	poke(test, stack + 5 * 8, stack + 8 * 8);
	EXPECT_CHAIN(stack, 16, IN(PLAIN), IN(SAVES_FP), PROGRAM, PROGRAM + 1);
}

static void chain_keeps_to_its_room(struct kunit *test)
{
	EXPECT_CHAIN(STACK(IN(PLAIN), 1, IN(PLAIN), 2, PROGRAM), 2, IN(PLAIN));
}

static void chain_has_no_kernel_address(struct kunit *test)
{
	EXPECT_CHAIN(STACK(IN(PLAIN), 1, (unsigned long)frames), 16, IN(PLAIN));
}

static void chain_ends_at_a_frame_pointer_that_loops(struct kunit *test)
{
	unsigned long stack = STACK(IN(SAVES_FP), 1, 2, 0, PROGRAM, 0, PROGRAM + 1);

	poke(test, stack + 3 * 8, stack + 5 * 8);
	poke(test, stack + 5 * 8, stack + 5 * 8);
	EXPECT_CHAIN(stack, 16, IN(SAVES_FP), PROGRAM, PROGRAM + 1);
}

static void chain_without_a_stack_has_only_the_probe(struct kunit *test)
{
	expect_chain(test, STACK(0) + PAGE_SIZE, 16, &(u64){}, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(search_finds_the_last_frame_before_an_offset),
	KUNIT_CASE(recent_frames_never_answer_for_another_offset),
	KUNIT_CASE(recent_frame_is_not_searched_again),
	KUNIT_CASE(only_the_code_is_inside),
	KUNIT_CASE(programs_frame_is_passed_by_its_pointer),
	KUNIT_CASE(step_passes_a_frame_by_its_size),
	KUNIT_CASE(saved_frame_pointer_serves_a_later_step),
	KUNIT_CASE(step_follows_the_frame_pointer_where_told),
	KUNIT_CASE(frame_pointer_cannot_lead_down),
	KUNIT_CASE(frame_pointer_cannot_lead_into_the_kernel),
	KUNIT_CASE(frame_of_unknown_size_loses_the_trail),
	KUNIT_CASE(unreadable_stack_loses_the_trail_where_it_was),
	KUNIT_CASE(trail_does_not_cross_into_memory_of_no_file),
	KUNIT_CASE(chain_goes_by_frames_inside_and_by_pointers_outside),
	KUNIT_CASE(chain_keeps_to_its_room),
	KUNIT_CASE(chain_has_no_kernel_address),
	KUNIT_CASE(chain_ends_at_a_frame_pointer_that_loops),
	KUNIT_CASE(chain_without_a_stack_has_only_the_probe),
	{}
};

static struct kunit_suite unwind_suite = {
	.name = "pai_unwind", .test_cases = cases, .init = make_library,
};

kunit_test_suite(unwind_suite);
