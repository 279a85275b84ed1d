// SPDX-License-Identifier: GPL-2.0
/* Writing rules as steps. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/rule.h"

/* The C calling convention, in DWARF's numbers. */
#ifdef __aarch64__
static const int argument_registers[] = { 0, 1, 2, 3, 4, 5, 6, 7 };
#define STACK_POINTER	31
#define CALL_PUSHES	0
#else
static const int argument_registers[] = { 5, 4, 1, 2, 8, 9 };
#define STACK_POINTER	7
#define CALL_PUSHES	8
#endif

/* In place of a skip, until the rule's end is known. */
#define TO_THE_END	255

size_t step(struct program *program, enum pai_crypto_opcode opcode, enum variable to, int from,
	    int value)
{
	struct rules *rules = program->rules;

	rules->steps = grow(rules->steps, rules->nr_steps, sizeof(*rules->steps));
	rules->steps[rules->nr_steps] = (struct pai_crypto_step){ opcode, to, from, 0, value };
	return rules->nr_steps++;
}

int argument(struct program *program, int number)
{
	int on_stack = number - 1 - (int)ARRAY_SIZE(argument_registers);

	if (on_stack < 0)
		return PAI_CRYPTO_FROM_REGISTER(argument_registers[number - 1]);
	step(program, OP(LOAD64), SPARE, PAI_CRYPTO_FROM_REGISTER(STACK_POINTER),
	     CALL_PUSHES + 8 * on_stack);
	return SPARE;
}

void may_count(struct program *program, unsigned int counter)
{
	if (counter)
		program->probe->counters[counter / 64] |= 1ULL << (counter % 64);
}

void step_counter(struct program *program, unsigned int counter)
{
	step(program, OP(SET), COUNTER, COUNTER, counter);
	may_count(program, counter);
}

void step_counter_if(struct program *program, int from, int value, unsigned int counter)
{
	size_t other = step_skip(program, OP(SKIP_NE), from, value);

	step_counter(program, counter);
	step_land(program, other);
}

void step_follow(struct program *program, enum variable to, int from, int offset)
{
	step_ends(program, step(program, OP(LOAD64), to, from, offset));
}

void step_field(struct program *program, enum field field, int from)
{
	step(program, OP(FIELD), NUMBER, from, field);
}

void step_set_field(struct program *program, enum field field, int value)
{
	step(program, OP(SET), NUMBER, NUMBER, value);
	step_field(program, field, NUMBER);
}

void step_load_field(struct program *program, enum field field, enum pai_crypto_opcode load,
		     int from, int offset)
{
	step(program, load, NUMBER, from, offset);
	step_field(program, field, NUMBER);
}

/* Returns where the table's values begin. Probes that have the same table share it. */
static size_t add_table(struct rules *rules, const __u16 *table)
{
	size_t nr = 1 + table[0], at;

	for (at = 0; at < rules->nr_values; at += 1 + rules->values[at])
		if (rules->values[at] == table[0] &&
		    !memcmp(rules->values + at, table, nr * sizeof(*table)))
			return at + 1;
	rules->nr_values += nr;
	rules->values = xreallocarray(rules->values, rules->nr_values, sizeof(*table));
	memcpy(rules->values + at, table, nr * sizeof(*table));
	return at + 1;
}

void step_lookup(struct program *program, enum variable to, enum variable from,
		 const struct pair *pairs, int otherwise)
{
	const struct pair *pair;
	/* A table of every counter needs no step for what lies beyond it. */
	__u16 length = from == COUNTER ? PAI_NR_COUNTERS : 0, *table;

	for (pair = pairs; pair->key; pair++)
		if (pair->key >= length)
			length = pair->key + 1;
	table = xcalloc(1 + length, sizeof(*table));
	table[0] = length;
	for (int i = 0; i < length; i++)
		table[1 + i] = otherwise;
	for (pair = pairs; pair->key; pair++) {
		table[1 + pair->key] = pair->value;
		if (to == COUNTER)
			may_count(program, pair->value);
	}
	if (to == COUNTER)
		may_count(program, otherwise);
	if (from != COUNTER && (to != COUNTER || otherwise != program->probe->counter))
		step(program, OP(SET), to, to, otherwise);
	step(program, OP(LOOKUP), to, from, add_table(program->rules, table));
	free(table);
}

size_t step_skip(struct program *program, enum pai_crypto_opcode opcode, int from, int value)
{
	return step(program, opcode, SPARE, from, value);
}

void step_land(struct program *program, size_t step)
{
	program->rules->steps[step].skip = program->rules->nr_steps - 1 - step;
}

void step_ends(struct program *program, size_t step)
{
	program->rules->steps[step].skip = TO_THE_END;
}

static void step_arguments(struct program *program, const struct rule *rule)
{
	size_t skip;

	if (rule->block)
		step(program, OP(SET), BYTES, BYTES, rule->block);
	if (rule->length || rule->length32)
		step(program, rule->length ? OP(ADD) : OP(INT), BYTES,
		     argument(program, rule->length ?: rule->length32), 0);
	if (rule->encrypt) {
		step(program, OP(INT), NUMBER, argument(program, rule->encrypt), 0);
		skip = step_skip(program, OP(SKIP_NE), NUMBER, 0);
		step_counter(program, rule->counter + 1);
		step_land(program, skip);
	}
	if (rule->output) {
		skip = step_skip(program, OP(SKIP_NE), argument(program, rule->output), 0);
		step(program, OP(SET), OPS, OPS, 0);
		step_land(program, skip);
	}
}

/* Returns how many steps there are from @first on. */
static size_t end_steps(struct program *program, size_t first)
{
	for (size_t i = first; i < program->rules->nr_steps; i++)
		if (program->rules->steps[i].skip == TO_THE_END)
			step_land(program, i);
	return program->rules->nr_steps - first;
}

struct pai_crypto_probe *rules_add(struct rules *rules, const struct rule *rule,
				   const void *layout)
{
	struct program program = { rules, NULL, rule, layout };
	size_t first = rules->nr_steps;

	rules->probes = grow(rules->probes, rules->nr_probes, sizeof(*rules->probes));
	program.probe = &rules->probes[rules->nr_probes++];
	*program.probe = (struct pai_crypto_probe){
		.flags = rule->flags & ~(RULE_HIDES | RULE_SILENT | RULE_TLS),
		.counter = rule->counter,
		.first_step = first,
		.jumps = rule->jumps,
		.target = rule->target,
	};
	may_count(&program, rule->counter);
	step_arguments(&program, rule);
	if (rule->read)
		rule->read(&program);
	program.probe->nr_steps = end_steps(&program, first);
	if (rule->describe)
		rule->describe(&program);
	program.probe->nr_details = end_steps(&program, first + program.probe->nr_steps);
	return program.probe;
}

void rules_free(struct rules *rules)
{
	free(rules->probes);
	free(rules->steps);
	free(rules->values);
	free(rules->frames);
	*rules = (struct rules){};
}
