// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a key's S-expression, such as (rsa (n ...) (e ...)). In memory it is a run of
 * tokens, each a byte that tells its type; an atom goes on with a length and its data.
 * Every token is checked as it is read, so anything else is just not found. Of a key, only
 * the names of its elements, its curve and the top of its modulus are read.
 */
#include <stdint.h>
#include <string.h>

#include "libs/gcrypt/gcrypt.h"

enum { ATOM = 1, OPEN = 3, CLOSE };

#define ATOM_HEAD	3
#define LIST_HEAD	(1 + ATOM_HEAD)
/* A rule's length allows no more. */
#define MAX_ELEMENTS	5
#define MAX_VALUES	3
#define MAX_DIGITS	5

static void expect_list(struct program *program)
{
	step(program, OP(LOAD16), NUMBER, POINTER, 0);
	END_IF(SKIP_NE, NUMBER, OPEN | ATOM << 8);
}

void gcrypt_head(struct program *program, int list)
{
	step_ends(program, step(program, OP(ADD), POINTER, ARG(list), 0));
	expect_list(program);
	step(program, OP(LOAD32), NUMBER, POINTER, LIST_HEAD);
}

/* Passes over the @head bytes that end with an atom's length, and over its data. */
static void pass_atom(struct program *program, int head)
{
	step(program, OP(LOAD16), NUMBER, POINTER, head - 2);
	step(program, OP(SCALE), POINTER, NUMBER, 1);
	step(program, OP(ADD), POINTER, POINTER, head);
}

static void pass_values(struct program *program)
{
	size_t done[MAX_VALUES];

	for (int i = 0; i < MAX_VALUES; i++) {
		step(program, OP(LOAD8), NUMBER, POINTER, 0);
		done[i] = step_skip(program, OP(SKIP_NE), NUMBER, ATOM);
		pass_atom(program, ATOM_HEAD);
	}
	for (int i = 0; i < MAX_VALUES; i++)
		step_land(program, done[i]);
	step(program, OP(LOAD8), NUMBER, POINTER, 0);
	END_IF(SKIP_NE, NUMBER, CLOSE);
	step(program, OP(ADD), POINTER, POINTER, 1);
}

/* A name's length and first two bytes tell it from all others. Its value follows a short one. */
void gcrypt_find(struct program *program, int list, const char *name)
{
	int length = strlen(name), wanted = length | name[0] << 16 | (name[1] ?: ATOM) << 24;
	size_t found[MAX_ELEMENTS];

	gcrypt_head(program, list);
	pass_atom(program, LIST_HEAD);
	for (int i = 0; i < MAX_ELEMENTS; i++) {
		if (i) {
			pass_atom(program, LIST_HEAD);
			pass_values(program);
		}
		expect_list(program);
		step(program, OP(LOAD32), NUMBER, POINTER, 2);
		found[i] = step_skip(program, OP(SKIP_EQ), NUMBER, wanted);
	}
	END_IF(SKIP_NE, NUMBER, wanted);
	for (int i = 0; i < MAX_ELEMENTS; i++)
		step_land(program, found[i]);
	step(program, OP(LOAD8), NUMBER, POINTER, LIST_HEAD + length);
	END_IF(SKIP_NE, NUMBER, ATOM);
	step_ends(program, step(program, OP(LOAD16), SPARE, POINTER, LIST_HEAD + length + 1));
	step(program, OP(ADD), POINTER, POINTER, LIST_HEAD + length + ATOM_HEAD);
}

void gcrypt_decimal(struct program *program)
{
	size_t done[MAX_DIGITS];

	END_IF(SKIP_GT, SPARE, MAX_DIGITS);
	step(program, OP(SET), OBJECT, OBJECT, 0);
	for (int i = 0; i < MAX_DIGITS; i++) {
		step(program, OP(LOAD8), NUMBER, POINTER, i);
		step(program, OP(ADD), NUMBER, NUMBER, -'0');
		END_IF(SKIP_GT, NUMBER, 9);
		step(program, OP(SCALE), OBJECT, NUMBER, 10);
		done[i] = step_skip(program, OP(SKIP_EQ), SPARE, i + 1);
	}
	for (int i = 0; i < MAX_DIGITS; i++)
		step_land(program, done[i]);
	step_field(program, FIELD_KEY_BITS, OBJECT);
}

/* A step compares 32 bits, so a name is boiled down from its length and its last 8 bytes. */
#define FACTOR 31

void gcrypt_name(struct program *program)
{
	step(program, OP(SCALE), POINTER, SPARE, 1);
	step(program, OP(LOAD32), NUMBER, POINTER, -4);
	step(program, OP(SCALE), NUMBER, SPARE, FACTOR);
	step(program, OP(LOAD32), SPARE, POINTER, -8);
	step(program, OP(SCALE), NUMBER, SPARE, FACTOR);
	step(program, OP(INT), NUMBER, NUMBER, 0);
}

/* Of a curve's name. Before a short one come its atom's head and the end of the word "curve". */
int gcrypt_digest_of(const char *name)
{
	__u8 length = strlen(name), text[UINT8_MAX + 8] = { 'c', 'u', 'r', 'v', 'e', ATOM, length };
	__u32 words[2];

	memcpy(text + 8, name, length);
	memcpy(words, text + length, sizeof(words));
	return (words[1] * FACTOR + length) * FACTOR + words[0];
}
