/* SPDX-License-Identifier: GPL-2.0 */
/* What a call of some function means, and how that becomes steps for the module to run. */
#ifndef PAICRYPT_LIBS_RULE_H
#define PAICRYPT_LIBS_RULE_H

#include <stdbool.h>
#include <stddef.h>

#include "libs/fields.h"
#include "pai_crypto_catalogue.h"

/* Beside PAI_CRYPTO_PROBE_*: what the function calls is part of it; and it needs no probe. */
#define RULE_HIDES	0x10000
#define RULE_SILENT	0x20000
/* What it calls in the same file is TLS's own work, which its handshake answers for. */
#define RULE_TLS	0x40000

/* Kinds of function that others end by jumping to. The rest of the bits are given out as found. */
#define TO_HASH_UPDATE	0x1
#define TO_EXPORTED	0x2
#define TO_BLOCK_CIPHER	0x4
#define TO_FIRST_FREE	3

struct program;

/**
 * struct rule - what a call of some function means
 * @counter: its counter, or 0 if it has none or @read finds it
 * @flags: PAI_CRYPTO_PROBE_* and RULE_*
 * @read: adds the steps that learn the algorithm, if the function serves several
 * @context: the argument that @read looks into
 * @length: the argument that has the bytes, as a size_t
 * @length32: the same, as an int
 * @block: the bytes, if they are always the same
 * @output: an argument that is NULL when the call only asks for a size
 * @encrypt: an argument that is 0 when the call counts under @counter + 1
 * @jumps: TO_*, for what it may end by jumping to
 * @target: TO_*, for what it is
 * @purpose: an enum purpose, for what it calls
 * @describe: adds the steps that fill in an operation's fields
 * @key: the argument that @describe looks into
 * @value: for @read and @describe, which say what it means
 *
 * Arguments are numbered from 1, and 0 means none.
 */
struct rule {
	__u16 counter;
	__u32 flags;
	void (*read)(struct program *program);
	__u8 context, length, length32, block, output, encrypt;
	__u32 jumps, target;
	__u8 purpose;
	void (*describe)(struct program *program);
	__u8 key;
	int value;
};

/* A library's rules, as the module takes them. */
struct rules {
	struct pai_crypto_probe *probes;
	struct pai_crypto_step *steps;
	__u16 *values;
	struct pai_crypto_frame *frames;
	size_t nr_probes, nr_steps, nr_values, nr_frames;
};

/* One probe's steps while they are being added. @layout is what its library has learnt. */
struct program {
	struct rules *rules;
	struct pai_crypto_probe *probe;
	const struct rule *rule;
	const void *layout;
};

enum variable {
	COUNTER = PAI_CRYPTO_VAR_COUNTER,
	OPS = PAI_CRYPTO_VAR_OPS,
	BYTES = PAI_CRYPTO_VAR_BYTES,
	POINTER = PAI_CRYPTO_VAR_FREE,
	NUMBER,
	SPARE,
	OBJECT,
	PLAIN = PAI_CRYPTO_VAR_PLAIN,
};

#define OP(name)	PAI_CRYPTO_OP_##name
#define PROBE(name)	PAI_CRYPTO_PROBE_##name

/* For a rule's flags: the purpose of what a function jumps to in another file, or by a stub. */
#define PROBE_FOR(purpose) ((purpose) << PAI_CRYPTO_PROBE_TAG_SHIFT)

/* A table for step_lookup(); an array of them ends with an empty one. */
struct pair {
	__u16 key, value;
};

/* Three pairs, for a cipher's NIDs. */
#define KEY_SIZES(before, after, counter)	\
	{ NID_##before##128##after, counter },	\
	{ NID_##before##192##after, counter },	\
	{ NID_##before##256##after, counter }

/* Adds a probe, with its steps. */
struct pai_crypto_probe *rules_add(struct rules *rules, const struct rule *rule,
				   const void *layout);
void rules_free(struct rules *rules);

/*
 * @from is a variable or an argument(). Returns the step's number. It passes over nothing
 * until that is given to step_land(), for the steps up to there, or to step_ends().
 */
size_t step(struct program *program, enum pai_crypto_opcode opcode, enum variable to, int from,
	    int value);
size_t step_skip(struct program *program, enum pai_crypto_opcode opcode, int from, int value);
void step_land(struct program *program, size_t step);
void step_ends(struct program *program, size_t step);

/* For the next step's @from. One that is on the stack is first read into SPARE. */
int argument(struct program *program, int number);

void step_counter(struct program *program, unsigned int counter);
void step_counter_if(struct program *program, int from, int value, unsigned int counter);

/* Ends the rule if the comparison holds. */
#define END_IF(how, from, value) step_ends(program, step_skip(program, OP(how), from, value))

/* @to becomes the pointer at @from + @offset. The rule ends if that is NULL. */
void step_follow(struct program *program, enum variable to, int from, int offset);

/* A field becomes @from, or @value, or what @load finds at @from + @offset. They use NUMBER. */
void step_field(struct program *program, enum field field, int from);
void step_set_field(struct program *program, enum field field, int value);
void step_load_field(struct program *program, enum field field, enum pai_crypto_opcode load,
		     int from, int offset);

/* @to becomes the value for the key in @from, or @otherwise: at no cost if the rule began so. */
void step_lookup(struct program *program, enum variable to, enum variable from,
		 const struct pair *pairs, int otherwise);

/* The module refuses a count under any counter that was not given here or to step_counter(). */
void may_count(struct program *program, unsigned int counter);

#endif
