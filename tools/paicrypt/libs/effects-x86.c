// SPDX-License-Identifier: GPL-2.0
/* The effects of the x86-64 instructions that a C compiler writes for integers and copies. */
#include <stdbool.h>
#include <string.h>

#include "libs/effects.h"

#ifdef __x86_64__

#define RAX	0
#define RCX	1
#define RDX	2
#define RBP	5
#define RSI	6
#define RDI	7

/* An opcode has the number of its map above its own byte. */
#define MAP(number)	((number) << 8)

/**
 * struct instruction - one that is being decoded
 * @at: its next byte
 * @effects: the result
 * @opcode: with its map
 * @prefix: 0x66, 0xf2, 0xf3 or 0
 * @rex: the bits W, R, X and B
 * @size: of its operands
 * @reg: its first operand, or more of the opcode
 * @rm: its other operand; REG_SCRATCH if that is in memory
 * @place: where in memory
 * @relative: that is from the instruction's end
 * @number: its immediate
 */
struct instruction {
	const __u8 *at;
	struct effects *effects;
	int opcode, prefix, rex, size, reg, rm;
	struct effect place;
	bool relative;
	__s64 number;
};

/*
 * What follows each opcode of the first two maps: nothing (.), a byte (b), a word (w) or a
 * quad (q) as the operands' size allows; operands (m), and then a byte (B) or a word (W).
 */
static const char forms[][17] = {
	"mmmmbw  mmmmbw  ", "mmmmbw  mmmmbw  ", "mmmmbw  mmmmbw  ", "mmmmbw  mmmmbw  ",
	"                ", "................", "   m    wWbB    ", "bbbbbbbbbbbbbbbb",
	"BW Bmmmmmmmm m  ", ".       ..      ", "    ..  bw..    ", "bbbbbbbbqqqqqqqq",
	"BB .  BW .      ", "mmmm            ", "        ww b    ", "      mm      mm",
	"             m  ", "mmmmmmmmm     mm", "        mmmmmmmm", "                ",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.      mm",
	"wwwwwwwwwwwwwwww", "mmmmmmmmmmmmmmmm", "   m       m   m", "mm m  mmm Bmmmmm",
	"mmB BBB ........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmm ",
};

static __s64 take(struct instruction *in, int size)
{
	__u64 value = 0;

	memcpy(&value, in->at, size);
	in->at += size;
	return size ? (__s64)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static void take_vex(struct instruction *in, bool is_long)
{
	int first = *in->at++, last = is_long ? *in->at++ : first & 0x7f;

	in->rex = (~first >> 5 & (is_long ? 7 : 4)) | (last >> 4 & 8);
	in->prefix = (__u8)"\0\x66\xf3\xf2"[last & 3];
	/* A third operand or a longer vector makes it one of which we know only the length. */
	if ((last & 0x7c) != 0x78)
		in->prefix = 0xf2;
	in->opcode = MAP(is_long ? first & 31 : 1) | *in->at++;
}

static void take_opcode(struct instruction *in)
{
	static const char prefixes[] = "\x66\xf2\xf3\xf0\x2e\x3e\x64\x67";

	for (int i = 0; i < 8 && *in->at && strchr(prefixes, *in->at); i++) {
		if (*in->at == 0x64 || *in->at == 0x67)
			in->place.a = REG_UNKNOWN;
		else if (*in->at == 0x66 || *in->at > 0xf0)
			in->prefix = *in->at;
		in->at++;
	}
	if ((*in->at & 0xf0) == 0x40)
		in->rex = *in->at++;
	in->opcode = *in->at++;
	if ((in->opcode & 0xfe) == 0xc4)
		take_vex(in, in->opcode == 0xc4);
	else if (in->opcode == 0x0f)
		in->opcode = MAP(1) | *in->at++;
	if (in->opcode == 0x138 || in->opcode == 0x13a)
		in->opcode = MAP(in->opcode == 0x138 ? 2 : 3) | *in->at++;
	in->size = in->rex & 8 ? 8 : in->prefix == 0x66 ? 2 : 4;
}

static void take_operands(struct instruction *in)
{
	int byte = *in->at++, mode = byte >> 6, base = byte & 7, index;

	in->reg = (byte >> 3 & 7) | (in->rex & 4) << 1;
	in->rm = mode == 3 ? base | (in->rex & 1) << 3 : REG_SCRATCH;
	if (mode == 3)
		return;
	in->relative = !mode && base == RBP;
	if (base == REG_STACK) {
		byte = *in->at++;
		base = byte & 7;
		index = (byte >> 3 & 7) | (in->rex & 2) << 2;
		in->place.b = index == REG_STACK ? REG_ZERO : index;
		in->place.shift = byte >> 6;
	}
	if (!mode && base == RBP)
		mode = 2;
	else if (in->place.a != REG_UNKNOWN)
		in->place.a = base | (in->rex & 1) << 3;
	in->place.number = take(in, mode == 2 ? 4 : mode);
}

/* The register that has the other operand. */
static int fetch(struct instruction *in, int size)
{
	if (in->rm == REG_SCRATCH)
		effects_access(in->effects, EFFECT_LOAD, size, REG_SCRATCH, in->place);
	return in->rm;
}

/* A write to a part of a register leaves the rest, and without REX it may be to AH. */
static void set(struct instruction *in, int to, int from, __u64 plus)
{
	if (in->size == 1 && !in->rex && to < 8)
		to &= 3;
	effects_move(in->effects, in->size, to, in->size < 4 ? REG_UNKNOWN : from, plus);
}

static void set_other(struct instruction *in, int from, __u64 plus)
{
	if (in->rm != REG_SCRATCH) {
		set(in, in->rm, from, plus);
		return;
	}
	effects_move(in->effects, in->size, REG_SCRATCH, from, plus);
	effects_access(in->effects, EFFECT_STORE, in->size, REG_SCRATCH, in->place);
}

/* Returns the register with the result; REG_ZERO after a comparison. */
static int calculate(struct instruction *in, int operation, int a, int b)
{
	static const int kinds[] = {
		EFFECT_ADD, EFFECT_OR, -1, -1, EFFECT_AND, EFFECT_SUBTRACT, -1
	};

	if (operation == 7)
		return REG_ZERO;
	if (operation == 6 && a == b)
		effects_move(in->effects, 8, REG_SCRATCH, REG_ZERO, 0);
	else if (kinds[operation] < 0)
		effects_forget(in->effects, REG_SCRATCH);
	else
		EFFECTS_ADD(in->effects, kinds[operation], in->size, REG_SCRATCH, a, b, in->number);
	return REG_SCRATCH;
}

static void arithmetic(struct instruction *in)
{
	bool grouped = in->opcode >= 0x80;
	int operation = (grouped ? in->reg : in->opcode >> 3) & 7, result;

	if (!grouped && in->opcode & 2) {
		result = calculate(in, operation, in->reg, fetch(in, in->size));
		in->rm = in->reg;
	} else {
		result = calculate(in, operation, fetch(in, in->size),
				   grouped || in->opcode & 4 ? REG_ZERO : in->reg);
	}
	if (result != REG_ZERO)
		set_other(in, result, 0);
}

static void shift(struct instruction *in)
{
	int by = in->opcode >= 0xd0 ? 1 : in->number & 63, from = fetch(in, in->size);
	struct effect left = { EFFECT_ADD, in->size, REG_SCRATCH, REG_ZERO, from, 0, by };
	struct effect right = { EFFECT_SHIFT, in->size, REG_SCRATCH, from, REG_ZERO, by };

	effects_add(in->effects, in->reg & 1 ? right : left);
	set_other(in, (in->reg & 6) == 4 && in->opcode < 0xd2 ? REG_SCRATCH : REG_UNKNOWN, 0);
}

static void move_vector(struct instruction *in, bool loads, int size, int other)
{
	int vector = REG_VECTOR(in->reg);

	if (in->rm == REG_SCRATCH)
		effects_access(in->effects, loads ? EFFECT_LOAD : EFFECT_STORE, size, vector,
			       in->place);
	for (int half = 0; in->rm != REG_SCRATCH && half * 8 < size; half++)
		effects_move(in->effects, size < 8 ? size : 8, (loads ? vector : other) + half,
			     (loads ? other : vector) + half, 0);
	if (loads && size <= 8)
		effects_move(in->effects, 8, vector + 1, REG_ZERO, 0);
}

/* How two stores become one. False for any other instruction. */
static bool pack(struct instruction *in, int vector, int other)
{
	struct effects *effects = in->effects;

	if (in->opcode == 0x16c) {				/* punpcklqdq */
		effects_move(effects, 8, vector + 1, other, 0);
	} else if (in->opcode == 0x162 && vector != other) {	/* punpckldq */
		effects_move(effects, 4, vector, vector, 0);
		EFFECTS_ADD(effects, EFFECT_OR, 8, vector, vector, other, 0, 32);
		effects_forget(effects, vector + 1);
	} else if (in->opcode == 0x173 && in->reg == 2) {	/* psrlq */
		for (int half = other; half < other + 2; half++)
			EFFECTS_ADD(effects, EFFECT_SHIFT, 8, half, half, REG_ZERO, in->number);
	} else {
		return false;
	}
	return true;
}

static void vector(struct instruction *in)
{
	int other = in->rm == REG_SCRATCH ? REG_SCRATCH : REG_VECTOR(in->rm);
	int word = in->rex & 8 ? 8 : 4;

	switch (in->prefix << 12 | in->opcode) {
	case 0x110: case 0x128: case 0x6616f: case 0xf316f:
		return move_vector(in, true, 16, other);
	case 0x111: case 0x129: case 0x6617f: case 0xf317f:
		return move_vector(in, false, 16, other);
	case 0x6616e: case 0x6617e:
		return move_vector(in, in->opcode == 0x16e, word, in->rm);
	case 0xf317e: case 0x661d6:
		return move_vector(in, in->opcode == 0x17e, 8, other);
	}
	if (in->prefix == 0x66 && other != REG_SCRATCH && pack(in, REG_VECTOR(in->reg), other))
		return;
	/* Some write to their other operand, and some to a general register. */
	for (int half = 0; half < 2; half++) {
		effects_forget(in->effects, REG_VECTOR(in->reg) + half);
		if (other != REG_SCRATCH)
			effects_forget(in->effects, other + half);
	}
	if ((in->opcode & 0xffe) == 0x12c || in->opcode == 0x150 || in->opcode == 0x1c5 ||
	    in->opcode == 0x1d7 || (in->opcode & 0xff) >= (in->opcode >= MAP(2) ? 0xf0 : 0x100))
		effects_forget(in->effects, in->reg);
	else if ((in->opcode & 0xffc) == 0x314)
		effects_forget(in->effects, in->rm);
}

static void push(struct instruction *in)
{
	effects_move(in->effects, 8, REG_STACK, REG_STACK, -8);
}

static void unary(struct instruction *in)
{
	int operation = in->reg & 7;

	fetch(in, in->size);
	if (in->opcode >= 0xfe && operation >= 2) {
		if (operation == 6)
			push(in);
		else
			effects_go(in->effects, operation < 4 ? EFFECT_CALL : EFFECT_JUMP,
				   REG_UNKNOWN, 0);
	} else if (operation >= 4) {
		effects_forget(in->effects, RAX);
		effects_forget(in->effects, RDX);
	} else if (operation || in->opcode >= 0xfe) {
		set_other(in, REG_UNKNOWN, 0);
	}
}

/* False unless it changes where the code goes on, or the stack. */
static bool control(struct instruction *in, __u64 next)
{
	switch (in->opcode) {
	case 0x70 ... 0x7f: case 0x180 ... 0x18f:
		effects_go(in->effects, EFFECT_BRANCH, REG_ZERO, next + in->number);
		return true;
	case 0xe8: case 0xe9: case 0xeb:
		effects_go(in->effects, in->opcode == 0xe8 ? EFFECT_CALL : EFFECT_JUMP, REG_ZERO,
			   next + in->number);
		return true;
	case 0xc3:
		effects_go(in->effects, EFFECT_RETURN, REG_UNKNOWN, 0);
		return true;
	case 0x50 ... 0x57: case 0x68: case 0x6a:
		push(in);
		return true;
	case 0x58 ... 0x5f:
		effects_forget(in->effects, in->reg);
		effects_move(in->effects, 8, REG_STACK, REG_STACK, 8);
		return true;
	case 0xc9:
		effects_move(in->effects, 8, REG_STACK, RBP, 8);
		effects_forget(in->effects, RBP);
		return true;
	}
	return false;
}

static void data(struct instruction *in)
{
	switch (in->opcode) {
	case 0x00 ... 0x3f: case 0x80 ... 0x83:
		return arithmetic(in);
	case 0xc0 ... 0xc1: case 0xd0 ... 0xd3:
		return shift(in);
	case 0xf6 ... 0xff:
		return unary(in);
	case 0x88 ... 0x89:
		return set_other(in, in->reg, 0);
	case 0xc6 ... 0xc7:
		return set_other(in, REG_ZERO, in->number);
	case 0xb0 ... 0xbf:
		return set(in, in->reg, REG_ZERO, in->number);
	case 0x63: case 0x8a ... 0x8b:
		return set(in, in->reg, fetch(in, in->opcode == 0x63 ? 4 : in->size), 0);
	case 0x1b6 ... 0x1b7: case 0x1be ... 0x1bf:
		return effects_move(in->effects, 1 + (in->opcode & 1), in->reg,
				    fetch(in, 1 + (in->opcode & 1)), 0);
	case 0x8d:
		in->place.size = in->size;
		in->place.reg = in->reg;
		return effects_add(in->effects, in->place);
	case 0x140 ... 0x14f:
		return EFFECTS_ADD(in->effects, EFFECT_EITHER, in->size, in->reg, in->reg,
				   fetch(in, in->size));
	case 0x84 ... 0x85: case 0x1a3:
		fetch(in, in->size);
		return;
	case 0x90: case 0x98: case 0xa8 ... 0xa9: case 0x10d: case 0x118 ... 0x11f: case 0x177:
		return;
	case 0x99:
		return effects_forget(in->effects, RDX);
	case 0xa4 ... 0xa5: case 0xaa ... 0xab:
		effects_forget(in->effects, RCX);
		effects_forget(in->effects, RSI);
		return effects_forget(in->effects, RDI);
	case 0x69: case 0x6b: case 0x1af: case 0x1b8: case 0x1bc ... 0x1bd: case 0x1c8 ... 0x1cf:
		fetch(in, in->size);
		return effects_forget(in->effects, in->reg);
	case 0x86 ... 0x87: case 0x1b0 ... 0x1b1: case 0x1c0 ... 0x1c1:
		effects_forget(in->effects, in->opcode >> 1 == 0x1b0 >> 1 ? RAX : in->reg);
		return set_other(in, REG_UNKNOWN, 0);
	case 0x190 ... 0x19f: case 0x1ab: case 0x1b3: case 0x1ba ... 0x1bb:
		return set_other(in, REG_UNKNOWN, 0);
	default:
		return vector(in);
	}
}

static bool has_byte_operands(int opcode)
{
	if (opcode >= MAP(1))
		return opcode >> 4 == 0x19;
	return opcode >> 4 == 0xb ? opcode < 0xb8 : !(opcode & 1);
}

size_t effects_of(const __u8 code[LONGEST_INSTRUCTION], __u64 address, struct effects *effects)
{
	struct instruction in = { code, effects, .place = { .a = REG_ZERO, .b = REG_ZERO } };
	int form;

	take_opcode(&in);
	form = in.opcode < MAP(2) ? forms[in.opcode / 16][in.opcode % 16] :
	       in.opcode < MAP(3) ? 'm' : 'B';
	if (form == ' ')
		return 0;
	in.reg = (in.opcode & 7) | (in.rex & 1) << 3;
	if (strchr("mBW", form))
		take_operands(&in);
	if (in.opcode >> 1 == 0xf6 >> 1 && !(in.reg & 7))
		form = in.opcode & 1 ? 'W' : 'B';
	if (strchr("bB", form))
		in.number = take(&in, 1);
	else if (strchr("wWq", form))
		in.number = take(&in, form == 'q' || in.size < 4 ? in.size : 4);
	address += in.at - code;
	if (in.relative)
		in.place.number += address;
	if (has_byte_operands(in.opcode))
		in.size = 1;
	if (!control(&in, address))
		data(&in);
	return in.at - code;
}

#endif
