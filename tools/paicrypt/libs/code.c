// SPDX-License-Identifier: GPL-2.0
/* The little that we need to know of this machine's instructions. */
#include <string.h>

#include "libs/code.h"

#define FUNCTION(name, body) \
	asm(".pushsection .text\n.balign 16\n.globl " name "\n" name ":\n" body \
	    "\nret\n.popsection")

#ifdef __x86_64__

FUNCTION("code_emulated", "push %rbx\npop %rbx");
FUNCTION("code_stepped", "mov %rdi, %rax");

static bool is_near_branch(const __u8 *code)
{
	return code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
}

struct jump code_jump(const __u8 *code, size_t at, size_t size)
{
	size_t length = 0;
	__s32 distance;

	if (code[at] == 0xeb && at + 2 <= size)
		return (struct jump){ true, true, false, (__s64)at + 2 + (__s8)code[at + 1] };
	if ((code[at] == 0xe9 || code[at] == 0xe8) && at + 5 <= size)
		length = 5;
	else if (at + 6 <= size && is_near_branch(code + at))
		length = 6;
	if (!length)
		return (struct jump){};
	memcpy(&distance, code + at + length - sizeof(distance), sizeof(distance));
	return (struct jump){ true, false, code[at] == 0xe8, (__s64)(at + length) + distance };
}

static size_t landing_pad(const __u8 *code)
{
	return memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;	/* endbr64 */
}

/* A mov or a movz, after its prefixes. A base of 4 or 5 means something else. */
int code_load(const __u8 *code, size_t at, size_t size)
{
	__s32 distance;
	int mode, base;

	if (at + 6 > size || (code[at] != 0x8b && (code[at] & 0xfe) != 0xb6))
		return -1;
	mode = code[at + 1] >> 6;
	base = code[at + 1] & 7;
	memcpy(&distance, code + at + 2, sizeof(distance));
	if (mode == 3 || base == 4 || (!mode && base == 5))
		return -1;
	return mode == 2 ? distance : mode ? (__s8)distance : 0;
}

int code_first_load(const __u8 code[CODE_LOOKAHEAD])
{
	size_t at = landing_pad(code);

	at += code[at] == 0x48;
	return (code[at + 1] & 7) == 7 ? code_load(code, at, CODE_LOOKAHEAD) : -1;
}

/* A lea from the instruction pointer; and where code is not relocated, a mov of a constant. */
void code_references(const __u8 *code, size_t size, __u64 address, code_visit *visit, void *data)
{
	__s32 operand;

	for (size_t at = 0; at + 6 <= size; at++) {
		if (code[at] == 0x8d && (code[at + 1] & 0xc7) == 0x05) {
			memcpy(&operand, code + at + 2, sizeof(operand));
			visit(address + at, address + at + 6 + operand, data);
		} else if ((code[at] & 0xf8) == 0xb8) {
			memcpy(&operand, code + at + 1, sizeof(operand));
			visit(address + at, (__u32)operand, data);
		}
	}
}

bool code_passes_third(const __u8 *code, size_t at, size_t size, __u16 number)
{
	const __u8 mov[] = { 0xba, number, number >> 8, 0, 0 };

	return code[at] == mov[0] && at + sizeof(mov) <= size &&
	       !memcmp(code + at, mov, sizeof(mov));
}

/* A push, or a direct jump with or without a condition. */
static bool is_emulated(const __u8 *code)
{
	return (code[code[0] == 0x41] & 0xf8) == 0x50 || (code[0] & 0xf0) == 0x70 ||
	       is_near_branch(code) || code[0] == 0xe9 || code[0] == 0xeb;
}

/* The length of a test or a comparison with zero, which change only the flags; or 0. */
static size_t test_length(const __u8 *code)
{
	size_t prefix = (code[0] & 0xf0) == 0x40;

	if (code[prefix] == 0x85 && code[prefix + 1] >= 0xc0)	/* test %reg,%reg */
		return prefix + 2;
	return memcmp(code, "\x48\x83\x3f\x00", 4) ? 0 : 4;	/* cmpq $0,(%rdi) */
}

/* The kernel single-steps what it does not emulate, in a second trap. */
size_t code_cheapest_probe(const __u8 code[CODE_LOOKAHEAD], bool *stepped)
{
	size_t skip = landing_pad(code);

	skip += test_length(code + skip);
	*stepped = !is_emulated(code + skip);
	return *stepped ? 0 : skip;
}

#else

FUNCTION("code_emulated", "b 1f\n1:");
FUNCTION("code_stepped", "mov x0, x1");

#define IS_HINT(word)	(((word) & 0xfffff01f) == 0xd503201f)
#define IS_ENTRY(word)	((word) == 0xd503233f || (word) == 0xd503245f)	/* PACIASP, BTI c */
/* An LDR or a MOV of a whole register. */
#define IS_COPY(word)	((word) >> 22 == 0x3e5 || ((word) & 0xffe0ffe0) == 0xaa0003e0)
#define TARGET(word)	((word) & 31)
#define BASE(word)	((word) >> 5 & 31)
#define IMMEDIATE(word)	((word) >> 10 & 0xfff)
/* The registers from this one on keep their values across a call. */
#define FIRST_KEPT	19

/* 0 is no instruction. */
static __u32 instruction(const __u8 *code, size_t at, size_t size)
{
	__u32 word = 0;

	if (!(at % sizeof(word)) && at + sizeof(word) <= size)
		memcpy(&word, code + at, sizeof(word));
	return word;
}

struct jump code_jump(const __u8 *code, size_t at, size_t size)
{
	__u32 word = instruction(code, at, size);

	/* B or BL, with 26 bits of words. */
	return (struct jump){
		(word >> 26 & 31) == 5, false, word >> 31, (__s64)at + ((__s32)(word << 6) >> 4)
	};
}

/* An LDR of any size, with an offset in units of that. */
int code_load(const __u8 *code, size_t at, size_t size)
{
	__u32 word = instruction(code, at, size);

	return (word & 0x3fc00000) == 0x39400000 ? (int)IMMEDIATE(word) << (word >> 30) : -1;
}

int code_first_load(const __u8 code[CODE_LOOKAHEAD])
{
	size_t at = IS_HINT(instruction(code, 0, CODE_LOOKAHEAD)) ? 4 : 0;

	return BASE(instruction(code, at, CODE_LOOKAHEAD)) ? -1 :
	       code_load(code, at, CODE_LOOKAHEAD);
}

/*
 * An ADRP, then an ADD. Where a second ADD follows, the first has only made an anchor
 * for the constants of a whole file, and is no reference to the one that it points at.
 */
void code_references(const __u8 *code, size_t size, __u64 address, code_visit *visit, void *data)
{
	struct { __u64 value, from; } known[32] = {};

	for (size_t at = 0; at < size; at += 4) {
		__u32 word = instruction(code, at, size);
		bool page = (word & 0x9f000000) == 0x90000000;
		__u64 value = known[BASE(word)].value + IMMEDIATE(word);

		if (IS_COPY(word) && TARGET(word) < FIRST_KEPT && !known[TARGET(word)].from)
			known[TARGET(word)].value = 0;
		if (page)
			value = ((address + at) & ~0xfffULL) +
				(__s64)(((__s32)(word << 8) >> 11 & ~3) | (word >> 29 & 3)) * 4096;
		else if (word >> 22 == 0x244 && known[BASE(word)].value)
			known[BASE(word)].from = 0;
		else if (word != 0xd65f03c0 && word >> 26 != 0x25 &&	/* RET, BL */
			 !IS_ENTRY(word))
			continue;
		else
			value = 0;
		for (unsigned int i = 0; i < 32; i++) {
			if (known[i].from && (!value || i == TARGET(word))) {
				visit(known[i].from, known[i].value, data);
				known[i].from = 0;
			}
			if (IS_ENTRY(word) || (word >> 26 == 0x25 && i < FIRST_KEPT))
				known[i].value = 0;
		}
		if (value) {
			known[TARGET(word)].value = value;
			known[TARGET(word)].from = page ? 0 : address + at;
		}
	}
}

bool code_passes_third(const __u8 *code, size_t at, size_t size, __u16 number)
{
	return instruction(code, at, size) == (0x52800002 | (__u32)number << 5);	/* MOV w2 */
}

size_t code_cheapest_probe(const __u8 code[CODE_LOOKAHEAD], bool *stepped)
{
	*stepped = true;
	return 0;
}

#endif
