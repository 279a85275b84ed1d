/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Learning a structure's layout from the code that uses it. We follow a function along
 * both ways of each branch, and note what it loads, stores, passes on and returns, in
 * terms of its arguments. Nothing is run, and the work is bounded.
 */
#ifndef PAICRYPT_LIBS_FLOW_H
#define PAICRYPT_LIBS_FLOW_H

#include "libs/plan.h"

#define MAX_LOADS	4
/* In a pattern: any offset. In an answer: there is none. */
#define ANY_OFFSET	(-1)

/* What a value starts from. Between the first two are the arguments, from 1. */
enum root { ROOT_UNKNOWN, ROOT_NUMBER = 7, ROOT_STACK, ROOT_RESULT };

/**
 * struct value - what a register may hold
 * @root: an enum root, or an argument; a call's result also has the call's place above that
 * @loads: how many loads lead from there to the value
 * @size: that of the last
 * @at: the offset of each
 * @plus: what is added in the end
 */
struct value {
	__u32 root;
	__u16 loads, size;
	int at[MAX_LOADS];
	__u64 plus;
};

#define VALUE_NUMBER(number)	((struct value){ ROOT_NUMBER, .plus = (number) })
#define VALUE_ARGUMENT(number)	((struct value){ number })

/* What the loads at these offsets lead to from an argument. A @size of 0 is any. */
#define VALUE_BEHIND(argument, size, ...) \
	((struct value){ argument, sizeof((int[]){ __VA_ARGS__ }) / sizeof(int), size, \
			 { __VA_ARGS__ } })

enum fact_kind { FACT_LOAD, FACT_STORE, FACT_PASS, FACT_RETURN };

/* @place is what a load would read a store back as; or the number of an argument passed. */
struct fact {
	enum fact_kind kind;
	struct value value, place;
};

struct flow;

struct flow *flow_open(struct plan *plan);
void flow_close(struct flow *flow);

/* The constant at @address, or 0. */
__u64 flow_constant(struct flow *flow, __u64 address, size_t size);

/*
 * Replaces the facts by those of the function at @start, if any, and of those to which it
 * passes a pointer, @depth calls deep. A jump is no call, but ONLY_ITSELF stops at those too.
 * Its first two arguments may be given other values.
 */
#define ONLY_ITSELF (-1)
void flow_follow(struct flow *flow, __u64 start, int depth);
void flow_follow_with(struct flow *flow, __u64 start, int depth, struct value first,
		      struct value second);

const struct fact *flow_facts(const struct flow *flow, size_t *nr);

/* Each of these answers with a root of ROOT_UNKNOWN unless there is just one. */

/*
 * The value that fits @pattern. With no loads there, it is the one that takes the fewest.
 * A number there stands for any that is greater.
 */
struct value flow_value(const struct flow *flow, enum fact_kind kind, struct value pattern);

/* The same, among what is stored through a pointer argument, or passed as an argument. */
struct value flow_given(const struct flow *flow, enum fact_kind kind, int argument,
			struct value pattern);

/* The first open offset of @pattern, if all that fits has the same there; or -1. */
int flow_member(const struct flow *flow, enum fact_kind kind, struct value pattern);

/* Where in its first argument the function stores @value, in @size bytes; or -1. */
int flow_kept(const struct flow *flow, struct value value, size_t size);

/* Fills in the constants that it stores in the new structure that it returns. */
void flow_made(const struct flow *flow, __u8 *bytes, size_t size);

/* The offset of a value's last load, or -1. */
static inline int value_offset(struct value value)
{
	return value.root && value.loads ? value.at[value.loads - 1] : -1;
}

#endif
