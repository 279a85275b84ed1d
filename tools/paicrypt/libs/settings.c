// SPDX-License-Identifier: GPL-2.0
/* Reading the head of a stored password hash. A rule has few steps, so these are sparing. */
#include "libs/settings.h"

#define MAX_DIGITS	10

void exits_add(struct exits *exits, size_t step)
{
	exits->step[exits->nr++] = step;
}

void exits_always(struct program *program, struct exits *exits)
{
	exits_add(exits, step(program, OP(SET), SPARE, SPARE, 0));
}

void exits_land(struct program *program, struct exits *exits)
{
	while (exits->nr)
		step_land(program, exits->step[--exits->nr]);
}

void exits_end(struct program *program, struct exits *exits)
{
	while (exits->nr)
		step_ends(program, exits->step[--exits->nr]);
}

void setting_match(struct program *program, int at, const char *text, struct exits *otherwise)
{
	for (; *text; text++) {
		step(program, OP(LOAD8), NUMBER, POINTER, at++);
		exits_add(otherwise, step_skip(program, OP(SKIP_NE), NUMBER, *text));
	}
}

void setting_decimal(struct program *program, bool advance)
{
	struct exits done = {};

	step(program, OP(SET), OBJECT, OBJECT, 0);
	for (int i = 0; i < MAX_DIGITS; i++) {
		step(program, OP(LOAD8), NUMBER, POINTER, advance ? 0 : i);
		step(program, OP(ADD), NUMBER, NUMBER, -'0');
		exits_add(&done, step_skip(program, OP(SKIP_GT), NUMBER, 9));
		step(program, OP(SCALE), OBJECT, NUMBER, 10);
		if (advance)
			step(program, OP(ADD), POINTER, POINTER, 1);
	}
	exits_land(program, &done);
}

/* A table of counters covers every byte, which saves a step. */
void setting_digit(struct program *program, enum variable to, int at, int most)
{
	static const char digits[] =
		"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
	struct pair values[sizeof(digits)] = {};

	for (int i = 0; digits[i]; i++)
		values[i] = (struct pair){ digits[i], i };
	step(program, OP(LOAD8), COUNTER, POINTER, at);
	step_lookup(program, to, COUNTER, values, BASE64_MAX + 1);
	END_IF(SKIP_GT, to, most);
}

void setting_number(struct program *program, enum field field, int at, int digits)
{
	const enum variable sums[] = { NUMBER, OBJECT };

	for (int i = 0; i < digits; i++) {
		setting_digit(program, sums[i % 2], at + i, BASE64_MAX);
		if (i)
			step(program, OP(SCALE), sums[i % 2], sums[(i - 1) % 2], 1 << 6 * i);
	}
	step_field(program, field, sums[(digits - 1) % 2]);
}

/* A table's values have 16 bits, so it takes two factors. */
void setting_power(struct program *program, enum field field)
{
	struct pair powers[32] = {};
	size_t small;

	for (int i = 1; i < 32; i++)
		powers[i - 1] = (struct pair){ i, 1 << i % 16 };
	step_lookup(program, NUMBER, OBJECT, powers, 0);
	small = step(program, OP(SHIFT), SPARE, OBJECT, 4);
	step(program, OP(SCALE), NUMBER, NUMBER, (1 << 16) - 1);
	step_land(program, small);
	step_field(program, field, NUMBER);
}

void setting_scrypt(struct program *program)
{
	setting_digit(program, OBJECT, 0, BASE64_MAX);
	setting_power(program, FIELD_COST);
	setting_number(program, FIELD_MEMORY, 1, 5);
}
