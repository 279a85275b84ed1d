// SPDX-License-Identifier: GPL-2.0
/* The size of a public modulus, from its length and its first byte. */
#include "libs/modulus.h"

/* A zero may come first, to keep the number positive. */
void step_modulus_bits(struct program *program)
{
	struct pair widths[256] = {};
	size_t unpadded;

	for (int byte = 1; byte < 256; byte++)
		widths[byte - 1] = (struct pair){ byte, 32 - __builtin_clz(byte) };
	step(program, OP(LOAD8), OBJECT, POINTER, 0);
	unpadded = step_skip(program, OP(SKIP_NE), OBJECT, 0);
	step_ends(program, step(program, OP(ADD), SPARE, SPARE, -1));
	step_ends(program, step(program, OP(LOAD8), OBJECT, POINTER, 1));
	step_land(program, unpadded);
	step_lookup(program, NUMBER, OBJECT, widths, 0);
	step(program, OP(ADD), SPARE, SPARE, -1);
	step(program, OP(SCALE), SPARE, NUMBER, 8);
	step_field(program, FIELD_KEY_BITS, SPARE);
}
