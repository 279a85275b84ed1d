/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one of this machine's instructions does, as far as pointers and constants go.
 * Conditions are left out. What else an instruction writes becomes unknown.
 */
#ifndef PAICRYPT_LIBS_EFFECTS_H
#define PAICRYPT_LIBS_EFFECTS_H

#include <linux/types.h>
#include <stddef.h>

#define LONGEST_INSTRUCTION	32
#define MAX_EFFECTS		6

/*
 * The general registers have the numbers that instructions give them. A vector is two.
 * REG_PRESERVED is the set of those that a call leaves as they are.
 */
#ifdef __aarch64__
#define NR_GENERAL		32
#define REG_STACK		31
#define REG_ARGUMENTS		{ 0, 1, 2, 3, 4, 5 }
#define REG_PRESERVED		0x55550000bff80000ULL
#else
#define NR_GENERAL		16
#define REG_STACK		4
#define REG_ARGUMENTS		{ 7, 6, 2, 1, 8, 9 }
#define REG_PRESERVED		0xf038ULL
#endif
#define REG_RESULT		0
#define REG_VECTOR(number)	(NR_GENERAL + 2 * (number))

enum { REG_SCRATCH = REG_VECTOR(NR_GENERAL), REG_ZERO, REG_UNKNOWN, NR_REGS };

/* With A for the register @a, and B for (the register @b << @shift) + @number. */
enum effect_kind {
	EFFECT_ADD,		/* the register @reg = A + B */
	EFFECT_SUBTRACT,
	EFFECT_AND,
	EFFECT_OR,
	EFFECT_SHIFT,		/* to the right */
	EFFECT_EITHER,
	EFFECT_LOAD,		/* from A + B */
	EFFECT_STORE,
	EFFECT_BRANCH,		/* it may go on at B */
	EFFECT_JUMP,
	EFFECT_CALL,
	EFFECT_RETURN,
};

struct effect {
	enum effect_kind kind;
	__u8 size, reg, a, b;
	__u64 number;
	__u8 shift;
};

struct effects {
	struct effect effect[MAX_EFFECTS];
	size_t nr;
};

/* Takes the members of a struct effect. */
#define EFFECTS_ADD(effects, ...) effects_add(effects, (struct effect){ __VA_ARGS__ })

static inline void effects_add(struct effects *effects, struct effect effect)
{
	effects->effect[effects->nr++] = effect;
}

static inline void effects_move(struct effects *effects, int size, int to, int from, __u64 plus)
{
	EFFECTS_ADD(effects, EFFECT_ADD, size, to, from, REG_ZERO, plus);
}

static inline void effects_forget(struct effects *effects, int reg)
{
	effects_move(effects, 8, reg, REG_UNKNOWN, 0);
}

/* @base is REG_ZERO, or REG_UNKNOWN if the target is computed. */
static inline void effects_go(struct effects *effects, enum effect_kind kind, int base, __u64 to)
{
	EFFECTS_ADD(effects, kind, 8, REG_SCRATCH, REG_ZERO, base, to);
}

/* A load or a store, at the A + B of @place. One of 16 bytes takes both halves of a vector. */
static inline void effects_access(struct effects *effects, enum effect_kind kind, int size, int reg,
				  struct effect place)
{
	for (int half = 0; half * 8 < size; half++)
		EFFECTS_ADD(effects, kind, size < 8 ? size : 8, reg + half, place.a, place.b,
			    place.number + 8 * half, place.shift);
}

/* Adds those of the instruction at @address. Returns its length, or 0 if we do not know it. */
size_t effects_of(const __u8 code[LONGEST_INSTRUCTION], __u64 address, struct effects *effects);

#endif
