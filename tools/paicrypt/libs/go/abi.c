// SPDX-License-Identifier: GPL-2.0
/*
 * How Go calls a function. A parameter goes in registers if all its words fit in those
 * that are left, and otherwise on the stack. Most functions first compare the stack
 * pointer with their goroutine's limit, and start again once the stack has grown.
 */
#include <string.h>

#include "base/util.h"
#include "libs/go/go.h"

#ifdef __aarch64__

static const int registers[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
#define STACK_POINTER	31

#define LOAD_LIMIT	0xf9400b90	/* ldr x16, [x28, #16] */
#define BRANCH_IF_SHORT	0x54000009	/* b.ls */
#define BRANCH_MASK	0xff00001f
#define LOAD_FROM_X0	0xf9400000
#define LOAD_MASK	0xffffffe0
#define MAX_CHECK	32

static __u32 instruction(const __u8 *code)
{
	__u32 word;

	memcpy(&word, code, sizeof(word));
	return word;
}

size_t go_stack_check(const __u8 code[GO_CODE_SIZE])
{
	for (size_t at = 4; instruction(code) == LOAD_LIMIT && at < MAX_CHECK; at += 4)
		if ((instruction(code + at) & BRANCH_MASK) == BRANCH_IF_SHORT)
			return at + 4;
	return 0;
}

bool go_loads_first_word(const __u8 code[GO_CODE_SIZE])
{
	for (size_t at = 0; at < GO_CODE_SIZE; at += 4)
		if ((instruction(code + at) & LOAD_MASK) == LOAD_FROM_X0)
			return true;
	return false;
}

#else

static const int registers[] = { 0, 3, 2, 5, 4, 8, 9, 10, 11 };
#define STACK_POINTER	7

/* How each instruction of a check begins, and its length. The first two end it. */
static const struct {
	const char *start;
	size_t length;
} check[] = {
	{ "\x76", 2 }, { "\x0f\x86", 6 },			/* jbe */
	{ "\x49\x3b\x66\x10", 4 }, { "\x4d\x3b\x66\x10", 4 },	/* cmp 16(%r14), %rsp or %r12 */
	{ "\x4c\x8d\x64\x24", 5 }, { "\x4c\x8d\xa4\x24", 8 },	/* lea -N(%rsp), %r12 */
	{ "\x49\x89\xe4", 3 }, { "\x49\x81\xec", 7 },		/* mov %rsp, %r12; sub $N, %r12 */
	{ "\x72", 2 }, { "\x0f\x82", 6 },			/* jb */
	/* The assembler keeps jumps off the edges of cache lines. */
	{ "\x90", 1 }, { "\x66\x90", 2 }, { "\x0f\x1f\x40", 4 }, { "\x0f\x1f\x44", 5 },
	{ "\x66\x0f\x1f\x44", 6 }, { "\x0f\x1f\x80", 7 }, { "\x0f\x1f\x84", 8 },
	{ "\x66\x0f\x1f\x84", 9 }, { "\x0f\x1f", 3 },
};

size_t go_stack_check(const __u8 code[GO_CODE_SIZE])
{
	for (size_t at = 0, i; at < GO_CODE_SIZE / 2;) {
		for (i = 0; memcmp(code + at, check[i].start, strlen(check[i].start));)
			if (++i == ARRAY_SIZE(check))
				return 0;
		at += check[i].length;
		if (i < 2)
			return at;
	}
	return 0;
}

/* mov (%rax), any register */
bool go_loads_first_word(const __u8 code[GO_CODE_SIZE])
{
	for (size_t at = 0; at + 3 <= GO_CODE_SIZE; at++)
		if ((code[at] & ~4) == 0x48 && code[at + 1] == 0x8b && !(code[at + 2] & 0xc7))
			return true;
	return false;
}

#endif

static size_t words_of(char parameter)
{
	return parameter == 's' ? 1 : parameter - '0';
}

/* A caller leaves room for every parameter, wherever it passes it. Small ones share words. */
bool go_takes(const struct go_function *function, const char *takes)
{
	size_t least = 0, most = 0;

	for (; *takes; takes++) {
		least += *takes == 's' ? 1 : 8 * words_of(*takes);
		most += 8 * words_of(*takes);
	}
	return function->entry.argument_size >= least && function->entry.argument_size <= most;
}

/* No rule reads a parameter that follows a small one on the stack. */
void go_parameter(struct program *program, enum variable to, int number, int word)
{
	const char *takes = CALL->rule->takes ?: "11";
	size_t in_registers = 0, on_stack = 1;

	for (; --number; takes++)
		if (in_registers + words_of(*takes) <= ARRAY_SIZE(registers))
			in_registers += words_of(*takes);
		else
			on_stack += words_of(*takes);
	if (in_registers + words_of(*takes) <= ARRAY_SIZE(registers))
		step(program, OP(ADD), to,
		     PAI_CRYPTO_FROM_REGISTER(registers[in_registers + word]), 0);
	else
		step(program, OP(LOAD64), to, PAI_CRYPTO_FROM_REGISTER(STACK_POINTER),
		     8 * (on_stack + word));
}
