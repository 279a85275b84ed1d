// SPDX-License-Identifier: GPL-2.0
/* What a rule that has passed the check comes to. */

#include "rules_sample.h"
#include "user_page.h"

static bool run(struct kunit *test, const struct pai_crypto_step *steps, size_t size)
{
	struct sample *s = test->priv;
	bool result;

	memcpy(s->steps, steps, size);
	s->rules.shape.nr_steps = size / sizeof(*steps);
	s->probes[0].nr_steps = s->rules.shape.nr_steps;
	s->probes[0].flags &= ~PAI_PROBE_REMEMBERS;
	KUNIT_ASSERT_EQ(test, pai_rules_check(&s->rules), 0);
	memset(&s->call, 0xff, sizeof(s->call));
	pagefault_disable();
	result = pai_rule_run(&s->rules, s->probes, &s->regs, &s->word, &s->call);
	pagefault_enable();
	return result;
}

#define RUN(...) ({								\
	const struct pai_crypto_step steps[] = { __VA_ARGS__ };			\
										\
	run(test, steps, sizeof(steps)); })

#define EXPECT_CALL(its_counter, its_ops, its_bytes) do {			\
	const struct pai_call *call = &((struct sample *)test->priv)->call;	\
										\
	KUNIT_EXPECT_EQ(test, call->counter, its_counter);			\
	KUNIT_EXPECT_EQ(test, call->ops, its_ops);				\
	KUNIT_EXPECT_EQ(test, call->bytes, its_bytes);				\
} while (0)

#define EXPECT_BYTES(bytes, ...) do {						\
	KUNIT_EXPECT_TRUE(test, RUN(__VA_ARGS__));				\
	EXPECT_CALL(PAI_MD5, 1, bytes);						\
} while (0)

#define EXPECT_NOTHING(understood, ...) do {					\
	KUNIT_EXPECT_EQ(test, RUN(__VA_ARGS__), understood);			\
	EXPECT_CALL(0, 0, 0);							\
} while (0)

/* A step that gives a variable any 64 bits, through the first register. */
static struct pai_crypto_step wide(struct kunit *test, u8 to, u64 value)
{
	*(u64 *)((char *)&((struct sample *)test->priv)->regs + pai_register_offset(0)) = value;
	return STEP(REGISTER, .to = to);
}

static void empty_rule_counts_one_operation(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, run(test, &STEP(SET), 0));
	EXPECT_CALL(PAI_MD5, 1, 0);
}

static void update_counts_only_bytes(struct kunit *test)
{
	((struct sample *)test->priv)->probes[0].flags = 0;
	KUNIT_EXPECT_TRUE(test, RUN(SET(BYTES, 7)));
	EXPECT_CALL(PAI_MD5, 0, 7);
}

static void free_variables_start_as_zero(struct kunit *test)
{
	for (int var = PAI_CRYPTO_VAR_FREE; var < PAI_CRYPTO_NR_VARS; var++)
		EXPECT_BYTES(1, STEP(ADD, .to = BYTES, .from = var, .value = 1), SET(var, 9));
}

static void registers_go_by_dwarf_number(struct kunit *test)
{
	struct pt_regs *regs = &((struct sample *)test->priv)->regs;

#ifdef CONFIG_X86_64
	*regs = (struct pt_regs){
		.ax = 1, .dx = 2, .cx = 3, .bx = 4, .si = 5, .di = 6, .bp = 7, .sp = 8, .r8 = 9,
		.r9 = 10, .r10 = 11, .r11 = 12, .r12 = 13, .r13 = 14, .r14 = 15, .r15 = 16,
		.ip = 17,
	};
#else
	for (int i = 0; i < 31; i++)
		regs->regs[i] = i + 1;
	regs->sp = 32;
	regs->pc = 33;
#endif
	for (int i = 0; i < PAI_NR_REGISTERS; i++) {
		EXPECT_BYTES(i + 1, STEP(REGISTER, .to = BYTES, .value = i));
		EXPECT_BYTES(i + 1, STEP(ADD, .to = BYTES, .from = PAI_CRYPTO_FROM_REGISTER(i)));
	}
}

static void set_extends_the_sign(struct kunit *test)
{
	EXPECT_BYTES(3, SET(X, -2), STEP(ADD, .to = BYTES, .from = X, .value = 5));
}

static void add_has_64_bits(struct kunit *test)
{
	EXPECT_BYTES(BIT_ULL(33) - 1, wide(test, X, BIT_ULL(33)),
		     STEP(ADD, .to = BYTES, .from = X, .value = -1));
}

static void int_takes_the_low_half_with_its_sign(struct kunit *test)
{
	EXPECT_BYTES(5, wide(test, X, 0xdead00000005), STEP(INT, .to = BYTES, .from = X));
	EXPECT_BYTES(2, wide(test, X, 0xffffffff), STEP(INT, .to = Y, .from = X),
		     STEP(ADD, .to = BYTES, .from = Y, .value = 3));
}

static void loads_have_their_width_and_no_sign(struct kunit *test)
{
	unsigned long page = user_page(test, (u64[]){ 0, 0x8584838281 }, 16);

	EXPECT_BYTES(0x81, wide(test, X, page), STEP(LOAD8, .to = BYTES, .from = X, .value = 8));
	EXPECT_BYTES(0x8281, wide(test, X, page + 8), STEP(LOAD16, .to = BYTES, .from = X));
	EXPECT_BYTES(0x84838281, wide(test, X, page + 8), STEP(LOAD32, .to = BYTES, .from = X));
	EXPECT_BYTES(0x8584838281, wide(test, X, page + 9),
		     STEP(LOAD64, .to = BYTES, .from = X, .value = -1));
}

/* What was read is not used, so only the load itself can fail the rule. */
static void expect_unreadable(struct kunit *test, unsigned long address)
{
	EXPECT_NOTHING(false, wide(test, X, address), STEP(LOAD8, .to = Y, .from = X));
	EXPECT_NOTHING(false, wide(test, X, address), STEP(LOAD16, .to = Y, .from = X));
	EXPECT_NOTHING(false, wide(test, X, address), SET(Y, 1), STEP(WIDTH, .to = Y, .from = X));
	EXPECT_NOTHING(false, wide(test, X, address), STEP(LOAD32, .to = Y, .from = X));
	EXPECT_NOTHING(false, wide(test, X, address), STEP(LOAD64, .to = Y, .from = X));
}

static void unmapped_memory_fails_the_rule(struct kunit *test)
{
	user_page(test, "", 1);
	expect_unreadable(test, 0);
}

static void absent_page_is_not_waited_for(struct kunit *test)
{
	expect_unreadable(test, user_page(test, "", 1) + PAGE_SIZE);
}

static void kernel_memory_is_unreadable(struct kunit *test)
{
	user_page(test, "", 1);
	expect_unreadable(test, (unsigned long)test->priv);
}

static void load_must_be_readable_to_its_end(struct kunit *test)
{
	unsigned long last = user_page(test, "", 1) + PAGE_SIZE - 4;

	EXPECT_BYTES(0, wide(test, X, last), STEP(LOAD32, .to = BYTES, .from = X));
	EXPECT_NOTHING(false, wide(test, X, last), STEP(LOAD64, .to = BYTES, .from = X));
}

#define LOOK_UP(index) \
	SET(BYTES, 99), wide(test, X, index), STEP(LOOKUP, .to = BYTES, .from = X, .value = 1)

static void lookup_finds_each_entry(struct kunit *test)
{
	for (int i = 0; i < 3; i++)
		EXPECT_BYTES(10 * (i + 1), LOOK_UP(i));
}

static void lookup_beyond_the_table_changes_nothing(struct kunit *test)
{
	EXPECT_BYTES(99, LOOK_UP(3));
	EXPECT_BYTES(99, LOOK_UP(BIT_ULL(32)));
	EXPECT_BYTES(99, LOOK_UP(U64_MAX));
}

/* Comes to 4 bytes if it skips, and otherwise to 7. */
#define COMPARE_TO_5(op, number)						\
	wide(test, X, number), STEP(op, .from = X, .skip = 2, .value = 5),	\
	STEP(ADD, BYTES, BYTES, .value = 1), STEP(ADD, BYTES, BYTES, .value = 2),	\
	STEP(ADD, BYTES, BYTES, .value = 4)

static void skip_eq_skips_if_equal(struct kunit *test)
{
	EXPECT_BYTES(4, COMPARE_TO_5(SKIP_EQ, 5));
	EXPECT_BYTES(7, COMPARE_TO_5(SKIP_EQ, BIT_ULL(32) + 5));
}

static void skip_ne_skips_unless_equal(struct kunit *test)
{
	EXPECT_BYTES(7, COMPARE_TO_5(SKIP_NE, 5));
	EXPECT_BYTES(4, COMPARE_TO_5(SKIP_NE, BIT_ULL(32) + 5));
}

static void skip_gt_compares_without_sign(struct kunit *test)
{
	EXPECT_BYTES(7, COMPARE_TO_5(SKIP_GT, 5));
	EXPECT_BYTES(4, COMPARE_TO_5(SKIP_GT, 6));
	EXPECT_BYTES(4, COMPARE_TO_5(SKIP_GT, U64_MAX));
}

static void step_that_writes_zero_skips(struct kunit *test)
{
	EXPECT_BYTES(0, STEP(SET, .to = X, .skip = 1, .value = 0), SET(BYTES, 9));
	EXPECT_BYTES(9, STEP(SET, .to = X, .skip = 1, .value = 1), SET(BYTES, 9));
}

static void remembered_word_is_recalled_once(struct kunit *test)
{
	EXPECT_BYTES(0, SET(X, 42), STEP(REMEMBER, .from = X));
	EXPECT_BYTES(1, SET(X, 42), STEP(RECALL, .to = BYTES, .from = X));
	EXPECT_BYTES(0, SET(X, 42), STEP(RECALL, .to = BYTES, .from = X));
}

static void other_word_is_not_recalled(struct kunit *test)
{
	EXPECT_BYTES(0, SET(X, 42), STEP(REMEMBER, .from = X), SET(BYTES, 9),
		     STEP(RECALL, .to = BYTES, .from = BYTES));
}

static void rule_may_count_nothing(struct kunit *test)
{
	EXPECT_NOTHING(true, SET(COUNTER, 0), SET(BYTES, 5));
	EXPECT_NOTHING(true, SET(OPS, 0));
}

static void rule_counts_only_under_its_possible_counters(struct kunit *test)
{
	EXPECT_NOTHING(false, SET(COUNTER, PAI_SHA256));
	allow(((struct sample *)test->priv)->probes, PAI_SHA256);
	KUNIT_EXPECT_TRUE(test, RUN(SET(COUNTER, PAI_SHA256)));
	EXPECT_CALL(PAI_SHA256, 1, 0);
}

static void counter_out_of_range_fails_the_rule(struct kunit *test)
{
	EXPECT_NOTHING(false, SET(COUNTER, PAI_NR_COUNTERS));
	EXPECT_NOTHING(false, wide(test, COUNTER, BIT_ULL(32) + PAI_MD5));
}

static void operations_have_a_limit(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, RUN(SET(OPS, PAI_CRYPTO_MAX_OPS)));
	EXPECT_CALL(PAI_MD5, PAI_CRYPTO_MAX_OPS, 0);
	EXPECT_NOTHING(false, SET(OPS, PAI_CRYPTO_MAX_OPS + 1));
	EXPECT_NOTHING(false, wide(test, OPS, BIT_ULL(32) + 1));
}

static void bytes_have_a_limit(struct kunit *test)
{
	EXPECT_BYTES(PAI_CRYPTO_MAX_USER_BYTES, wide(test, BYTES, PAI_CRYPTO_MAX_USER_BYTES));
	EXPECT_NOTHING(false, wide(test, BYTES, PAI_CRYPTO_MAX_USER_BYTES + 1));
	EXPECT_NOTHING(false, SET(BYTES, -1));
}

static void scale_multiplies_and_adds(struct kunit *test)
{
	EXPECT_BYTES(74, SET(BYTES, 7), SET(X, 4), STEP(SCALE, BYTES, X, .value = 10));
}

static void shift_divides(struct kunit *test)
{
	EXPECT_BYTES(12, SET(X, 100), STEP(SHIFT, BYTES, X, .value = 3));
	EXPECT_BYTES(1, SET(X, -1), STEP(SHIFT, BYTES, X, .value = -1));
}

static void width_is_that_of_the_top_word(struct kunit *test)
{
	unsigned long page = user_page(test, (u64[]){ U64_MAX, 5 }, 16);

	EXPECT_BYTES(0, wide(test, X, page), STEP(WIDTH, BYTES, X));
	EXPECT_BYTES(64, wide(test, X, page), SET(BYTES, 1), STEP(WIDTH, BYTES, X));
	EXPECT_BYTES(67, wide(test, X, page), SET(BYTES, 2), STEP(WIDTH, BYTES, X));
	EXPECT_NOTHING(false, wide(test, X, page), SET(Y, -1), STEP(WIDTH, Y, X));
}

/* The fields of a call that is two operations. */
static const struct pai_fields *describe(struct kunit *test, const struct pai_crypto_step *steps,
					 size_t nr)
{
	struct sample *s = test->priv;

	memcpy(s->steps, steps, nr * sizeof(*steps));
	s->rules.shape.nr_steps = nr;
	s->probes[0].nr_steps = 0;
	s->probes[0].nr_details = nr;
	s->call = (struct pai_call){ .counter = PAI_MD5, .ops = 2 };
	KUNIT_ASSERT_EQ(test, pai_rules_check(&s->rules), 0);
	memset(&s->fields, 0xff, sizeof(s->fields));
	KUNIT_ASSERT_TRUE(test, pai_rule_describe(&s->rules, s->probes, &s->regs, &s->call,
						  &s->fields));
	return &s->fields;
}

#define DESCRIBE(...) ({							\
	const struct pai_crypto_step steps[] = { __VA_ARGS__ };			\
										\
	describe(test, steps, ARRAY_SIZE(steps)); })

static void second_rule_fills_in_fields(struct kunit *test)
{
	const struct pai_fields *fields;

	fields = DESCRIBE(wide(test, X, BIT_ULL(32) + 1), STEP(FIELD, .from = X, .value = 2),
			  STEP(FIELD, .from = COUNTER, .value = 0));
	KUNIT_EXPECT_EQ(test, fields->ops, 2);
	KUNIT_EXPECT_EQ(test, fields->nr, 3);
	KUNIT_EXPECT_EQ(test, fields->field[0], PAI_MD5);
	KUNIT_EXPECT_EQ(test, fields->field[1], 0);
	KUNIT_EXPECT_EQ(test, fields->field[2], U32_MAX);
	KUNIT_EXPECT_EQ(test, fields->socket, 0);
}

static void second_rule_may_drop_the_detail(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, DESCRIBE(SET(OPS, 0))->ops, 0);
	KUNIT_EXPECT_EQ(test, DESCRIBE(SET(OPS, 100))->ops, 2);
}

static void socket_must_be_a_descriptor(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, DESCRIBE(SET(X, 0), STEP(SOCKET, Y, X))->socket, 1);
	KUNIT_EXPECT_EQ(test, DESCRIBE(SET(X, -1), STEP(SOCKET, Y, X))->socket, 0);
	KUNIT_EXPECT_FALSE(test, DESCRIBE(SET(X, 3), STEP(SOCKET, Y, X))->serves);
	KUNIT_EXPECT_TRUE(test, DESCRIBE(SET(X, 3), SET(Y, 1), STEP(SOCKET, Y, X))->serves);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(empty_rule_counts_one_operation),
	KUNIT_CASE(update_counts_only_bytes),
	KUNIT_CASE(free_variables_start_as_zero),
	KUNIT_CASE(registers_go_by_dwarf_number),
	KUNIT_CASE(set_extends_the_sign),
	KUNIT_CASE(add_has_64_bits),
	KUNIT_CASE(int_takes_the_low_half_with_its_sign),
	KUNIT_CASE(loads_have_their_width_and_no_sign),
	KUNIT_CASE(unmapped_memory_fails_the_rule),
	KUNIT_CASE(absent_page_is_not_waited_for),
	KUNIT_CASE(kernel_memory_is_unreadable),
	KUNIT_CASE(load_must_be_readable_to_its_end),
	KUNIT_CASE(lookup_finds_each_entry),
	KUNIT_CASE(lookup_beyond_the_table_changes_nothing),
	KUNIT_CASE(skip_eq_skips_if_equal),
	KUNIT_CASE(skip_ne_skips_unless_equal),
	KUNIT_CASE(skip_gt_compares_without_sign),
	KUNIT_CASE(step_that_writes_zero_skips),
	KUNIT_CASE(remembered_word_is_recalled_once),
	KUNIT_CASE(other_word_is_not_recalled),
	KUNIT_CASE(rule_may_count_nothing),
	KUNIT_CASE(rule_counts_only_under_its_possible_counters),
	KUNIT_CASE(counter_out_of_range_fails_the_rule),
	KUNIT_CASE(operations_have_a_limit),
	KUNIT_CASE(bytes_have_a_limit),
	KUNIT_CASE(scale_multiplies_and_adds),
	KUNIT_CASE(shift_divides),
	KUNIT_CASE(width_is_that_of_the_top_word),
	KUNIT_CASE(second_rule_fills_in_fields),
	KUNIT_CASE(second_rule_may_drop_the_detail),
	KUNIT_CASE(socket_must_be_a_descriptor),
	{}
};

static struct kunit_suite rules_run_suite = {
	.name = "pai_rules_run", .test_cases = cases, .init = make_sample,
};

kunit_test_suite(rules_run_suite);
