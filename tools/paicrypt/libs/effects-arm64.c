// SPDX-License-Identifier: GPL-2.0
/* The effects of the arm64 instructions that a C compiler writes for integers and copies. */
#include <stdbool.h>
#include <string.h>

#include "libs/effects.h"

#ifdef __aarch64__

/* Of the instruction @word. */
#define BITS(first, nr)		(word >> (first) & ((1U << (nr)) - 1))
#define SIGNED(first, nr)	((__s64)((__s32)(word << (32 - (first) - (nr))) >> (32 - (nr))))
#define IS(mask, value)		((word & (mask)) == (value))
#define SIZE			(BITS(31, 1) ? 8 : 4)

/* In most places, the stack pointer's number reads as zero and takes no write. */
#define SOURCE(first)		(BITS(first, 5) == REG_STACK ? REG_ZERO : BITS(first, 5))
#define TARGET			(BITS(0, 5) == REG_STACK ? REG_SCRATCH : BITS(0, 5))

static void bit_field(__u32 word, struct effects *effects)
{
	unsigned int right = BITS(16, 6), top = BITS(10, 6);
	struct effect mask = { EFFECT_AND, SIZE, TARGET, SOURCE(5), REG_ZERO, (2ULL << top) - 1 };

	/* An extension leaves a small number as it is. */
	if (!right && top % 8 == 7) {
		effects_move(effects, (top + 1) / 8, TARGET, SOURCE(5), 0);
		return;
	}
	effects_add(effects, mask);
	effects_add(effects, top >= right ?
		    (struct effect){ EFFECT_SHIFT, SIZE, TARGET, TARGET, REG_ZERO, right } :
		    (struct effect){ EFFECT_ADD, SIZE, TARGET, REG_ZERO, TARGET, 0,
				     (8 * SIZE - right) & 63 });
}

/* A logical instruction's constant, if it does not repeat. */
static __u64 run_of_ones(__u32 word)
{
	__u64 ones = (2ULL << BITS(10, 6)) - 1;

	return ones >> BITS(16, 6) | ones << ((8 * SIZE - BITS(16, 6)) & 63);
}

static void with_immediate(__u32 word, __u64 address, struct effects *effects)
{
	__u64 wide = (__u64)BITS(5, 16) << 16 * BITS(21, 2);
	__u64 near = BITS(10, 12) << 12 * BITS(22, 1), far = SIGNED(5, 19) * 4 + BITS(29, 2);

	if (IS(0x1f000000, 0x10000000)) {		/* ADR, ADRP */
		effects_move(effects, 8, TARGET, REG_ZERO,
			     BITS(31, 1) ? (address & ~0xfffULL) + far * 4096 : address + far);
	} else if (IS(0x1f800000, 0x11000000)) {	/* ADD, SUB */
		effects_move(effects, SIZE, BITS(29, 1) ? TARGET : BITS(0, 5), BITS(5, 5),
			     BITS(30, 1) ? -near : near);
	} else if (IS(0x7f800000, 0x72800000)) {	/* MOVK */
		EFFECTS_ADD(effects, EFFECT_AND, SIZE, TARGET, TARGET, REG_ZERO,
			    ~(0xffffULL << 16 * BITS(21, 2)));
		EFFECTS_ADD(effects, EFFECT_OR, SIZE, TARGET, TARGET, REG_ZERO, wide);
	} else if (IS(0x1f800000, 0x12800000)) {	/* MOVZ, MOVN */
		effects_move(effects, SIZE, TARGET, REG_ZERO, BITS(30, 1) ? wide : ~wide);
	} else if (IS(0xffc08000, 0x12000000) || IS(0xffc00000, 0x92400000)) {	/* AND */
		EFFECTS_ADD(effects, EFFECT_AND, SIZE, BITS(0, 5), SOURCE(5), REG_ZERO,
			    run_of_ones(word));
	} else if (IS(0x3f800000, 0x13000000)) {	/* UBFM, SBFM */
		bit_field(word, effects);
	} else {
		effects_forget(effects, TARGET);
	}
}

static void with_registers(__u32 word, struct effects *effects)
{
	struct effect effect = { EFFECT_ADD, SIZE, TARGET, SOURCE(5), SOURCE(16), 0, BITS(10, 6) };

	if (IS(0x1fe00000, 0x1a400000))			/* CCMP */
		return;
	if (IS(0x7fe0ffe0, 0x2a0003e0)) {		/* MOV */
		effect.kind = EFFECT_ADD;
	} else if (IS(0x1fe00000, 0x0b000000)) {	/* ADD, SUB */
		effect.kind = BITS(30, 1) ? EFFECT_SUBTRACT : EFFECT_ADD;
	} else if (IS(0x7fe00c00, 0x1a800000)) {	/* CSEL */
		effect.kind = EFFECT_EITHER;
		effect.shift = 0;
	} else {
		effect.a = REG_UNKNOWN;
	}
	effects_add(effects, effect);
}

/* @index is 1 if the base moves by the offset afterwards, and 3 if it does so first. */
static void transfer(__u32 word, bool loads, int size, int nr, struct effect place, int index,
		     struct effects *effects)
{
	__u64 offset = place.number;

	if (index == 1)
		place.number = 0;
	/* The first of a pair may be loaded into the base. */
	effects_move(effects, 8, REG_SCRATCH, place.a, 0);
	place.a = REG_SCRATCH;
	for (int i = 0; i < nr; i++, place.number += size)
		effects_access(effects, loads ? EFFECT_LOAD : EFFECT_STORE, size,
			       BITS(26, 1) ? REG_VECTOR(BITS(10 * i, 5)) : SOURCE(10 * i), place);
	if (index & 1)
		effects_move(effects, 8, BITS(5, 5), BITS(5, 5), offset);
}

static void with_memory(__u32 word, struct effects *effects)
{
	bool vector = BITS(26, 1), loads = BITS(22, vector ? 1 : 2);
	int scale = vector && BITS(23, 1) ? 4 : BITS(30, 2), index = 0;
	struct effect place = { .a = BITS(5, 5), .b = REG_ZERO };

	if (IS(0x38000000, 0x28000000) && BITS(30, 2) != 3) {	/* LDP, STP */
		scale = 2 + (vector ? BITS(30, 2) : BITS(31, 1));
		place.number = SIGNED(15, 7) * (1 << scale);
		transfer(word, BITS(22, 1), 1 << scale, 2, place, BITS(23, 2), effects);
		return;
	}
	if (IS(0x3b000000, 0x39000000)) {
		place.number = BITS(10, 12) << scale;
	} else if (IS(0x3b200000, 0x38000000)) {
		place.number = SIGNED(12, 9);
		index = BITS(10, 2);
	} else if (IS(0x3b200c00, 0x38200800)) {
		place.b = SOURCE(16);
		place.shift = BITS(12, 1) * scale;
	} else {
		/* An atomic one has two results, and one for vectors may move its base. */
		place.a = REG_UNKNOWN;
		loads = true;
		scale = vector ? 4 : 3;
		effects_forget(effects, vector ? BITS(5, 5) : SOURCE(16));
	}
	transfer(word, loads, 1 << scale, 1, place, index, effects);
}

/* We follow those by which two stores become one. */
static void with_vectors(__u32 word, struct effects *effects)
{
	int to = REG_VECTOR(BITS(0, 5)), from = REG_VECTOR(BITS(5, 5));

	if (IS(0xfffffc00, 0x9e670000)) {		/* FMOV Dd, Xn */
		effects_move(effects, 8, to, SOURCE(5), 0);
		effects_move(effects, 8, to + 1, REG_ZERO, 0);
	} else if (IS(0xffeffc00, 0x4e081c00)) {	/* INS Vd.D[i], Xn */
		effects_move(effects, 8, to + BITS(20, 1), SOURCE(5), 0);
	} else if (IS(0xffefbc00, 0x6e080400)) {	/* INS Vd.D[i], Vn.D[j] */
		effects_move(effects, 8, to + BITS(20, 1), from + BITS(14, 1), 0);
	} else {
		for (int half = 0; half < 2; half++)	/* USHR Vd.2D */
			EFFECTS_ADD(effects, EFFECT_SHIFT, 8, to + half,
				    IS(0xffc0fc00, 0x6f400400) ? from + half : REG_UNKNOWN,
				    REG_ZERO, 64 - BITS(16, 6));
		/* A conversion, a UMOV or an SMOV may write to a general register. */
		if (IS(0x5f20fc00, 0x1e200000) || IS(0xbfe0ec00, 0x0e002c00))
			effects_forget(effects, TARGET);
	}
}

/* False if it traps. */
static bool control(__u32 word, __u64 address, struct effects *effects)
{
	if (IS(0x7c000000, 0x14000000))			/* B, BL */
		effects_go(effects, BITS(31, 1) ? EFFECT_CALL : EFFECT_JUMP, REG_ZERO,
			   address + 4 * SIGNED(0, 26));
	else if (IS(0x7e000000, 0x36000000))		/* TBZ */
		effects_go(effects, EFFECT_BRANCH, REG_ZERO, address + 4 * SIGNED(5, 14));
	else if (IS(0x7e000000, 0x34000000) || IS(0xff000000, 0x54000000))
		effects_go(effects, EFFECT_BRANCH, REG_ZERO, address + 4 * SIGNED(5, 19));
	else if (IS(0xfe000000, 0xd6000000))		/* RET, BLR, BR */
		effects_go(effects, BITS(22, 1) ? EFFECT_RETURN :
			   BITS(21, 1) ? EFFECT_CALL : EFFECT_JUMP, REG_UNKNOWN, 0);
	else if (IS(0xffc00000, 0xd5000000))		/* hints, MRS */
		effects_forget(effects, TARGET);
	else
		return false;
	return true;
}

size_t effects_of(const __u8 code[LONGEST_INSTRUCTION], __u64 address, struct effects *effects)
{
	__u32 word;

	memcpy(&word, code, sizeof(word));
	if (IS(0x1c000000, 0x10000000))
		with_immediate(word, address, effects);
	else if (IS(0x0e000000, 0x0a000000))
		with_registers(word, effects);
	else if (IS(0x0a000000, 0x08000000))
		with_memory(word, effects);
	else if (IS(0x0e000000, 0x0e000000))
		with_vectors(word, effects);
	else if (!control(word, address, effects))
		return 0;
	return sizeof(word);
}

#endif
