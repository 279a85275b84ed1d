// SPDX-License-Identifier: GPL-2.0
/*
 * Rules: what a call means, as a few steps that read its registers and the
 * process's memory. They come from root, and are checked once. What they read
 * comes from the process, and is checked each time it is used as an index.
 *
 * A step can only be followed by a later one, so a rule ends within its length.
 * Nothing that it reads leaves it but as a counter's number and a size, or in
 * the fields of a detail, which only a feed gets.
 */

#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <uapi/linux/pai_crypto.h>

#include "compat.h"
#include "peek.h"
#include "rules.h"

#define MAX_RULE_STEPS	256
#define FIRST_REGISTER	PAI_CRYPTO_FROM_REGISTER(0)
#define MAX_WORDS	65536
#define LIBRARY_FLAGS	(PAI_CRYPTO_LIBRARY_NAMED | PAI_CRYPTO_LIBRARY_PARTIAL)
#define PROBE_FLAGS	(2 * PAI_CRYPTO_PROBE_BUILDS_ON - 1)
#define FRAME_FLAGS	(PAI_CRYPTO_FRAME_HIDES | PAI_CRYPTO_FRAME_POINTER | \
			 PAI_CRYPTO_FRAME_PROTOCOL | PAI_CRYPTO_FRAME_PROTOCOL2 | \
			 PAI_CRYPTO_FRAME_TAG)

/**
 * pai_rules_check_shape() - check the sizes, before anything is allocated by them
 * @shape: as the user gave it
 *
 * Context: Any.
 * Return: 0, -E2BIG or -EINVAL.
 */
int pai_rules_check_shape(const struct pai_crypto_library *shape)
{
	if (shape->nr_probes > PAI_CRYPTO_MAX_PROBES || shape->nr_steps > PAI_CRYPTO_MAX_STEPS ||
	    shape->nr_values > PAI_CRYPTO_MAX_VALUES || shape->nr_frames > PAI_CRYPTO_MAX_FRAMES)
		return -E2BIG;
	if (shape->flags & ~LIBRARY_FLAGS || shape->code_start > S32_MAX ||
	    shape->code_size > S32_MAX || !memchr(shape->name, '\0', sizeof(shape->name)) ||
	    !memchr(shape->shunned, '\0', sizeof(shape->shunned)))
		return -EINVAL;
	return 0;
}

static bool is_table(const struct pai_rules *rules, s32 at)
{
	u32 nr = rules->shape.nr_values;

	return at > 0 && (u32)at <= nr && rules->values[at - 1] <= nr - at;
}

/* A register's number becomes its place, so that running a rule needs no table. */
static bool check_step(const struct pai_rules *rules, struct pai_crypto_step *step)
{
	if (step->opcode >= PAI_CRYPTO_NR_OPCODES || step->to >= PAI_CRYPTO_NR_VARS)
		return false;
	if (step->from >= PAI_CRYPTO_NR_VARS) {
		u8 number = step->from - FIRST_REGISTER;

		if (number >= PAI_NR_REGISTERS)
			return false;
		step->from = FIRST_REGISTER + pai_register_offset(number) / sizeof(u64);
	}
	if (step->opcode == PAI_CRYPTO_OP_REGISTER) {
		if ((u32)step->value >= PAI_NR_REGISTERS)
			return false;
		step->value = pai_register_offset(step->value);
	}
	if (step->opcode == PAI_CRYPTO_OP_FIELD)
		return (u32)step->value < PAI_CRYPTO_FIELD_PORT;
	return step->opcode != PAI_CRYPTO_OP_LOOKUP || is_table(rules, step->value);
}

static bool may_count(const struct pai_crypto_probe *probe, u32 counter)
{
	return probe->counters[counter / 64] & BIT_ULL(counter % 64);
}

static bool check_counters(const struct pai_crypto_probe *probe)
{
	u32 counter;

	for (counter = PAI_NR_COUNTERS; counter < 64 * PAI_CRYPTO_COUNTER_WORDS; counter++)
		if (may_count(probe, counter))
			return false;
	return !may_count(probe, PAI_ALL) && probe->counter < PAI_NR_COUNTERS;
}

static bool check_probe(const struct pai_rules *rules, struct pai_crypto_probe *probe)
{
	const struct pai_crypto_library *shape = &rules->shape;
	u32 i, nr = probe->nr_steps + probe->nr_details;

	if (probe->flags & ~PROBE_FLAGS || probe->offset - shape->code_start >= shape->code_size ||
	    probe->nr_steps > MAX_RULE_STEPS || probe->nr_details > MAX_RULE_STEPS ||
	    probe->first_step + nr > shape->nr_steps || !check_counters(probe))
		return false;
	for (i = 0; i < nr; i++) {
		const struct pai_crypto_step *step = &rules->steps[probe->first_step + i];

		if (step->skip >= (i < probe->nr_steps ? probe->nr_steps : nr) - i)
			return false;
		if (step->opcode == PAI_CRYPTO_OP_REMEMBER && i < probe->nr_steps)
			probe->flags |= PAI_PROBE_REMEMBERS;
	}
	return true;
}

/**
 * pai_rules_check() - check a library's rules, and make them ready to run
 * @rules: whose shape has been checked
 *
 * Context: Any.
 * Return: 0 or -EINVAL.
 */
int pai_rules_check(struct pai_rules *rules)
{
	u32 i;

	for (i = 0; i < rules->shape.nr_steps; i++)
		if (!check_step(rules, &rules->steps[i]))
			return -EINVAL;
	for (i = 0; i < rules->shape.nr_probes; i++)
		if (!check_probe(rules, &rules->probes[i]) ||
		    (i && rules->probes[i].offset <= rules->probes[i - 1].offset))
			return -EINVAL;
	for (i = 0; i < rules->shape.nr_frames; i++) {
		const struct pai_crypto_frame *frame = &rules->frames[i];

		if (frame->flags & ~FRAME_FLAGS || frame->saved_fp > frame->words ||
		    (i && frame->offset <= frame[-1].offset))
			return -EINVAL;
	}
	return 0;
}

static __always_inline bool conclude(const struct pai_crypto_probe *probe, const u64 *v,
				     struct pai_call *call)
{
	u64 counter = v[PAI_CRYPTO_VAR_COUNTER];
	u64 ops = v[PAI_CRYPTO_VAR_OPS], bytes = v[PAI_CRYPTO_VAR_BYTES];

	call->plain = v[PAI_CRYPTO_VAR_PLAIN];
	if (!counter || !(ops | bytes))
		return true;
	if (counter >= PAI_NR_COUNTERS || ops > PAI_CRYPTO_MAX_OPS ||
	    bytes > PAI_CRYPTO_MAX_USER_BYTES)
		return false;
	counter = array_index_nospec(counter, PAI_NR_COUNTERS);
	if (!may_count(probe, counter))
		return false;
	call->bytes = bytes;
	call->counter = counter;
	call->ops = ops;
	return true;
}

static __always_inline u64 look_up(const u16 *table, u64 key, u64 otherwise)
{
	return key < table[-1] ? table[array_index_nospec(key, table[-1])] : otherwise;
}

#define LOAD(to, type, address)							\
	(get_user(to, (type __user *)(unsigned long)(address)) &&		\
	 !pai_peek(address, sizeof(type), &(to)))

static void set_field(struct pai_fields *fields, u32 number, u64 value)
{
	fields->field[number] = value < U32_MAX ? value : U32_MAX;
	if (fields->nr <= number)
		fields->nr = number + 1;
}

/* The steps that few counts need. False if memory could not be read. */
static noinline bool run_rare(const struct pai_crypto_step *step, u64 from, u64 *v,
			      struct pai_fields *fields)
{
	u64 *to = &v[step->to], value = step->value, top = 0;

	switch (step->opcode) {
	case PAI_CRYPTO_OP_LOAD16:
		return !LOAD(*to, u16, from + value);
	case PAI_CRYPTO_OP_SCALE:
		*to = *to * value + from;
		break;
	case PAI_CRYPTO_OP_WIDTH:
		if (*to > MAX_WORDS || (*to && LOAD(top, u64, from + 8 * (*to - 1))))
			return false;
		*to = *to ? 64 * (*to - 1) + fls64(top) : 0;
		break;
	case PAI_CRYPTO_OP_FIELD:
		if (fields)
			set_field(fields, value, from);
		break;
	default:
		if (fields && from < S32_MAX) {
			fields->socket = from + 1;
			fields->serves = *to;
		}
	}
	return true;
}

/* False if memory could not be read. */
static __always_inline bool run(const struct pai_rules *rules, u32 first, u32 nr,
				const struct pt_regs *regs, u64 *v, u64 *word,
				struct pai_fields *fields)
{
	const struct pai_crypto_step *step = &rules->steps[first], *end = step + nr;

	for (; step < end; step++) {
		u64 from = step->from < FIRST_REGISTER ? v[step->from] :
			   ((const u64 *)regs)[step->from - FIRST_REGISTER];
		u64 value = step->value, result;

		switch (step->opcode) {
		case PAI_CRYPTO_OP_REGISTER:
			result = *(const u64 *)((const char *)regs + value);
			break;
		case PAI_CRYPTO_OP_SET:
			result = value;
			break;
		case PAI_CRYPTO_OP_ADD:
			result = from + value;
			break;
		case PAI_CRYPTO_OP_INT:
			result = (s32)from;
			break;
		case PAI_CRYPTO_OP_SHIFT:
			result = from >> value % 64;
			break;
		case PAI_CRYPTO_OP_LOAD8:
			if (LOAD(result, u8, from + value))
				return false;
			break;
		case PAI_CRYPTO_OP_LOAD32:
			if (LOAD(result, u32, from + value))
				return false;
			break;
		case PAI_CRYPTO_OP_LOAD64:
			if (LOAD(result, u64, from + value))
				return false;
			break;
		case PAI_CRYPTO_OP_LOOKUP:
			result = look_up(rules->values + value, from, v[step->to]);
			break;
		case PAI_CRYPTO_OP_SKIP_EQ:
			step += from == value ? step->skip : 0;
			continue;
		case PAI_CRYPTO_OP_SKIP_NE:
			step += from != value ? step->skip : 0;
			continue;
		case PAI_CRYPTO_OP_SKIP_GT:
			step += from > value ? step->skip : 0;
			continue;
		case PAI_CRYPTO_OP_REMEMBER:
			*word = from;
			continue;
		case PAI_CRYPTO_OP_RECALL:
			result = *word == from;
			*word = 0;
			break;
		default:
			if (!run_rare(step, from, v, fields))
				return false;
			if (step->opcode >= PAI_CRYPTO_OP_FIELD)
				continue;
			result = v[step->to];
		}
		v[step->to] = result;
		if (!result)
			step += step->skip;
	}
	return true;
}

/**
 * pai_rule_run() - find what a call comes to
 * @rules: checked
 * @probe: one of theirs
 * @regs: the process's
 * @word: the thread's, if the rule has a use for it
 * @call: the result
 *
 * Context: The process's, with page faults disabled. May sleep for the mmap lock.
 * Return: false if memory could not be read, or the result makes no sense.
 */
bool pai_rule_run(const struct pai_rules *rules, const struct pai_crypto_probe *probe,
		  const struct pt_regs *regs, u64 *word, struct pai_call *call)
{
	u64 v[PAI_CRYPTO_NR_VARS] = { probe->counter, probe->flags & PAI_CRYPTO_PROBE_OP };

	*call = (struct pai_call){};
	return run(rules, probe->first_step, probe->nr_steps, regs, v, word, NULL) &&
	       conclude(probe, v, call);
}

/**
 * pai_rule_describe() - find the fields of an operation
 * @rules: checked
 * @probe: one of theirs
 * @regs: the process's
 * @call: what the call has come to
 * @fields: the result
 *
 * Context: The process's, with page faults disabled. May sleep for the mmap lock.
 * Return: false if memory could not be read.
 */
bool pai_rule_describe(const struct pai_rules *rules, const struct pai_crypto_probe *probe,
		       const struct pt_regs *regs, const struct pai_call *call,
		       struct pai_fields *fields)
{
	u64 v[PAI_CRYPTO_NR_VARS] = { call->counter, call->ops ?: 1, call->bytes }, word = 0;

	*fields = (struct pai_fields){};
	if (!run(rules, probe->first_step + probe->nr_steps, probe->nr_details, regs, v, &word,
		 fields))
		return false;
	fields->ops = v[PAI_CRYPTO_VAR_OPS] ? call->ops ?: 1 : 0;
	return true;
}
