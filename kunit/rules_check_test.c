// SPDX-License-Identifier: GPL-2.0
/* Which rules are refused. */

#include "rules_sample.h"

/* The verdict on the sample, which @change knows as s. */
#define VERDICT(change) ({							\
	struct sample *s = test->priv;						\
										\
	reset(s);								\
	change;									\
	pai_rules_check_shape(&s->rules.shape) ?: pai_rules_check(&s->rules); })

#define EXPECT_BOUND(field, good, bad) do {					\
	KUNIT_EXPECT_EQ(test, VERDICT(s->field = (good)), 0);			\
	KUNIT_EXPECT_EQ(test, VERDICT(s->field = (bad)), -EINVAL);		\
} while (0)

#define SHAPE(...) pai_rules_check_shape(&(struct pai_crypto_library){ __VA_ARGS__ })

#define EXPECT_LIMIT(field, most, error) do {					\
	KUNIT_EXPECT_EQ(test, SHAPE(.field = (most)), 0);			\
	KUNIT_EXPECT_EQ(test, SHAPE(.field = (most) + 1U), error);		\
} while (0)

static void each_array_has_a_limit(struct kunit *test)
{
	EXPECT_LIMIT(nr_probes, PAI_CRYPTO_MAX_PROBES, -E2BIG);
	EXPECT_LIMIT(nr_steps, PAI_CRYPTO_MAX_STEPS, -E2BIG);
	EXPECT_LIMIT(nr_values, PAI_CRYPTO_MAX_VALUES, -E2BIG);
	EXPECT_LIMIT(nr_frames, PAI_CRYPTO_MAX_FRAMES, -E2BIG);
}

static void library_flags_must_be_known(struct kunit *test)
{
	EXPECT_LIMIT(flags, PAI_CRYPTO_LIBRARY_NAMED | PAI_CRYPTO_LIBRARY_PARTIAL, -EINVAL);
}

static void end_of_code_cannot_overflow(struct kunit *test)
{
	EXPECT_LIMIT(code_start, S32_MAX, -EINVAL);
	EXPECT_LIMIT(code_size, S32_MAX, -EINVAL);
}

static void shunned_words_must_end(struct kunit *test)
{
	size_t size = PAI_CRYPTO_NAME_SIZE;

	KUNIT_EXPECT_EQ(test, VERDICT(memset(s->rules.shape.shunned, 1, size - 1)), 0);
	KUNIT_EXPECT_EQ(test, VERDICT(memset(s->rules.shape.shunned, 1, size)), -EINVAL);
}

static void name_must_end(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT(memset(s->rules.shape.name, 1, PAI_CRYPTO_NAME_SIZE - 1)), 0);
	KUNIT_EXPECT_EQ(test, VERDICT(memset(s->rules.shape.name, 1, PAI_CRYPTO_NAME_SIZE)),
			-EINVAL);
}

static void opcode_must_exist(struct kunit *test)
{
	EXPECT_BOUND(steps[1].opcode, PAI_CRYPTO_NR_OPCODES - 1, PAI_CRYPTO_NR_OPCODES);
}

static void variables_must_exist(struct kunit *test)
{
	EXPECT_BOUND(steps[1].to, PAI_CRYPTO_NR_VARS - 1, PAI_CRYPTO_NR_VARS);
	EXPECT_BOUND(steps[1].from, PAI_CRYPTO_NR_VARS - 1, PAI_CRYPTO_NR_VARS);
}

static void register_must_exist(struct kunit *test)
{
	EXPECT_BOUND(steps[1], STEP(REGISTER, .value = PAI_NR_REGISTERS - 1),
		     STEP(REGISTER, .value = PAI_NR_REGISTERS));
	EXPECT_BOUND(steps[1], STEP(REGISTER, .value = 0), STEP(REGISTER, .value = -1));
}

static void register_in_place_of_a_variable_must_exist(struct kunit *test)
{
	EXPECT_BOUND(steps[1].from, PAI_CRYPTO_FROM_REGISTER(0), PAI_CRYPTO_FROM_REGISTER(-1));
	EXPECT_BOUND(steps[1].from, PAI_CRYPTO_FROM_REGISTER(PAI_NR_REGISTERS - 1),
		     PAI_CRYPTO_FROM_REGISTER(PAI_NR_REGISTERS));
}

static void register_cannot_be_written(struct kunit *test)
{
	EXPECT_BOUND(steps[1].to, 0, PAI_CRYPTO_FROM_REGISTER(0));
}

static void length_of_table_must_be_among_the_values(struct kunit *test)
{
	static const s32 outside[] = { S32_MIN, -1, 0, 5, S32_MAX };

	/* Amid zeros, where a length from outside would pass. */
	for (int i = 0; i < ARRAY_SIZE(outside); i++)
		KUNIT_EXPECT_EQ(test, VERDICT((s->rules.values = (u16 *)&s->steps[8],
					       s->steps[1] = STEP(LOOKUP, .value = outside[i]))),
				-EINVAL);
}

static void table_must_end_among_the_values(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT(s->steps[1] = STEP(LOOKUP, .value = 1)), 0);
	KUNIT_EXPECT_EQ(test, VERDICT((s->steps[1] = STEP(LOOKUP, .value = 1), s->values[0]++)),
			-EINVAL);
}

static void skip_must_stay_in_its_rule(struct kunit *test)
{
	EXPECT_BOUND(steps[0].skip, 1, 2);
	EXPECT_BOUND(steps[1].skip, 0, 1);
}

static void skip_must_stay_in_each_rule_that_shares_it(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT((s->steps[0].skip = 1, s->probes[1].nr_steps = 2)), 0);
	KUNIT_EXPECT_EQ(test, VERDICT((s->steps[0].skip = 1, s->probes[1].nr_steps = 1)), -EINVAL);
}

static void probe_flags_must_be_known(struct kunit *test)
{
	EXPECT_BOUND(probes[1].flags, 0x3fff, 0x4000);
	EXPECT_BOUND(probes[1].flags, 0, PAI_PROBE_REMEMBERS);
}

static void probe_must_be_in_the_code(struct kunit *test)
{
	EXPECT_BOUND(probes[0].offset, CODE_START, CODE_START - 1);
	EXPECT_BOUND(probes[1].offset, CODE_START + CODE_SIZE - 1, CODE_START + CODE_SIZE);
}

static void probes_must_rise(struct kunit *test)
{
	EXPECT_BOUND(probes[1].offset, s->probes[0].offset + 1, s->probes[0].offset);
}

static void rule_must_be_among_the_steps(struct kunit *test)
{
	EXPECT_BOUND(probes[0].first_step, 0, 1);
	EXPECT_BOUND(probes[0].nr_steps, 2, 3);
}

static void rule_has_a_longest_length(struct kunit *test)
{
	for (int excess = 0; excess < 2; excess++)
		KUNIT_EXPECT_EQ(test, VERDICT((s->rules.shape.nr_steps = LONGEST_RULE + 1,
					       s->probes[0].nr_steps = LONGEST_RULE + excess)),
				excess ? -EINVAL : 0);
}

static void first_counter_must_exist(struct kunit *test)
{
	EXPECT_BOUND(probes[1].counter, PAI_NR_COUNTERS - 1, PAI_NR_COUNTERS);
}

static void possible_counters_must_exist(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT(allow(&s->probes[1], PAI_NR_COUNTERS - 1)), 0);
	KUNIT_EXPECT_EQ(test, VERDICT(allow(&s->probes[1], PAI_NR_COUNTERS)), -EINVAL);
	KUNIT_EXPECT_EQ(test, VERDICT(allow(&s->probes[1], 64 * PAI_CRYPTO_COUNTER_WORDS - 1)),
			-EINVAL);
}

static void sum_is_no_possible_counter(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT(allow(&s->probes[1], PAI_ALL)), -EINVAL);
}

static void every_frame_flag_is_known(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, VERDICT(s->frames[1].flags = U8_MAX), 0);
}

static void saved_frame_pointer_must_be_in_its_frame(struct kunit *test)
{
	EXPECT_BOUND(frames[1].saved_fp, 4, 5);
}

static void frames_must_rise(struct kunit *test)
{
	EXPECT_BOUND(frames[1].offset, CODE_START + 1, CODE_START);
}

static void only_a_rule_that_remembers_is_flagged(struct kunit *test)
{
	struct sample *sample = test->priv;

	KUNIT_ASSERT_EQ(test, VERDICT(s->steps[1] = STEP(REMEMBER)), 0);
	KUNIT_EXPECT_EQ(test, sample->probes[0].flags, PAI_CRYPTO_PROBE_OP | PAI_PROBE_REMEMBERS);
	KUNIT_EXPECT_EQ(test, sample->probes[1].flags, PAI_CRYPTO_PROBE_OP);
}

static void field_cannot_be_the_port_or_the_peer(struct kunit *test)
{
	EXPECT_BOUND(steps[1], STEP(FIELD, .value = PAI_CRYPTO_FIELD_PORT - 1),
		     STEP(FIELD, .value = PAI_CRYPTO_FIELD_PORT));
	EXPECT_BOUND(steps[1], STEP(FIELD, .value = 0), STEP(FIELD, .value = -1));
}

static void second_rule_must_be_among_the_steps(struct kunit *test)
{
	EXPECT_BOUND(probes[0].nr_details, 0, 1);
	EXPECT_BOUND(probes[1].nr_details, 2, 3);
}

static void first_rule_cannot_skip_into_the_second(struct kunit *test)
{
	for (int skip = 0; skip < 2; skip++)
		KUNIT_EXPECT_EQ(test, VERDICT((s->probes[0].nr_steps = 1,
					       s->probes[0].nr_details = 1,
					       s->steps[0].skip = skip)), skip ? -EINVAL : 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_array_has_a_limit),
	KUNIT_CASE(library_flags_must_be_known),
	KUNIT_CASE(end_of_code_cannot_overflow),
	KUNIT_CASE(shunned_words_must_end),
	KUNIT_CASE(name_must_end),
	KUNIT_CASE(opcode_must_exist),
	KUNIT_CASE(variables_must_exist),
	KUNIT_CASE(register_must_exist),
	KUNIT_CASE(register_in_place_of_a_variable_must_exist),
	KUNIT_CASE(register_cannot_be_written),
	KUNIT_CASE(length_of_table_must_be_among_the_values),
	KUNIT_CASE(table_must_end_among_the_values),
	KUNIT_CASE(skip_must_stay_in_its_rule),
	KUNIT_CASE(skip_must_stay_in_each_rule_that_shares_it),
	KUNIT_CASE(probe_flags_must_be_known),
	KUNIT_CASE(probe_must_be_in_the_code),
	KUNIT_CASE(probes_must_rise),
	KUNIT_CASE(rule_must_be_among_the_steps),
	KUNIT_CASE(rule_has_a_longest_length),
	KUNIT_CASE(first_counter_must_exist),
	KUNIT_CASE(possible_counters_must_exist),
	KUNIT_CASE(sum_is_no_possible_counter),
	KUNIT_CASE(every_frame_flag_is_known),
	KUNIT_CASE(saved_frame_pointer_must_be_in_its_frame),
	KUNIT_CASE(frames_must_rise),
	KUNIT_CASE(only_a_rule_that_remembers_is_flagged),
	KUNIT_CASE(field_cannot_be_the_port_or_the_peer),
	KUNIT_CASE(second_rule_must_be_among_the_steps),
	KUNIT_CASE(first_rule_cannot_skip_into_the_second),
	{}
};

static struct kunit_suite rules_check_suite = {
	.name = "pai_rules_check", .test_cases = cases, .init = make_sample,
};

kunit_test_suite(rules_check_suite);
