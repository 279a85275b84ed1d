/* SPDX-License-Identifier: GPL-2.0 */
/* The little that we need to know of this machine's instructions. */
#ifndef PAICRYPT_LIBS_CODE_H
#define PAICRYPT_LIBS_CODE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define CODE_LOOKAHEAD 32

/**
 * struct jump - what may be a direct jump or call
 * @found: the bytes read as one
 * @doubtful: it is so short that other bytes often do
 * @call: it is a call
 * @to: from the start of the code
 */
struct jump {
	bool found, doubtful, call;
	__s64 to;
};

/* Instructions are not decoded in order, so only a target that makes sense confirms it. */
struct jump code_jump(const __u8 *code, size_t at, size_t size);

/* The displacement of what may be a load from a register at @at; or -1. */
int code_load(const __u8 *code, size_t at, size_t size);

/* The same, if a function begins by loading from its first argument. */
int code_first_load(const __u8 code[CODE_LOOKAHEAD]);

/* Visits each instruction that may take the address of something. @code is at @address. */
typedef void code_visit(__u64 from, __u64 to, void *data);
void code_references(const __u8 *code, size_t size, __u64 address, code_visit *visit, void *data);

/* Whether what is at @at may make @number a call's third argument. */
bool code_passes_third(const __u8 *code, size_t at, size_t size, __u16 number);

/* How far into a function to probe it, with its arguments and stack still untouched. */
size_t code_cheapest_probe(const __u8 code[CODE_LOOKAHEAD], bool *stepped);

/* Functions that do nothing, whose first instruction the kernel emulates and single-steps. */
void code_emulated(void);
void code_stepped(void);

#endif
