/* SPDX-License-Identifier: GPL-2.0 */
/* Which function of a program calls which. An address of 0 is nothing, and is never called. */
#ifndef PAICRYPT_LIBS_OPENSSH_CALLS_H
#define PAICRYPT_LIBS_OPENSSH_CALLS_H

#include "libs/plan.h"

/* @to is where a function starts, or for an imported one where its address is kept. */
struct call {
	__u64 from, to;
};

/* @each is sorted by caller, and has a call as often as it is made. */
struct calls {
	struct plan *plan;
	__u8 *code;
	size_t size;
	struct call *each;
	size_t nr, followed;
};

void calls_open(struct calls *calls, struct plan *plan);
void calls_close(struct calls *calls);

/* What the calls of an imported function have as their @to; or 0. */
__u64 calls_import(const struct calls *calls, const char *name);

/* The first call that a function makes, or where that would be. */
const struct call *calls_from(const struct calls *calls, __u64 from);

#define for_each_call(call, calls)							\
	for (const struct call *call = (calls)->each; call < (calls)->each + (calls)->nr; call++)

#define for_each_call_from(call, calls, start)						\
	for (const struct call *call = calls_from(calls, start),			\
	     *call##_end = calls_from(calls, (start) + 1); call < call##_end; call++)

/* In how many places @from calls @to. */
unsigned int calls_count(const struct calls *calls, __u64 from, __u64 to);

/* Whether up to @depth calls lead from one to the other. */
bool calls_reach(struct calls *calls, __u64 from, __u64 to, int depth);

/* False for a part of a function that the compiler has moved away, where we can tell. */
bool calls_is_entry(struct calls *calls, __u64 start);

/* Whether a function loads from @offset in some structure. */
bool calls_load(const struct calls *calls, __u64 start, int offset);

/* For a search with one answer: *@found starts as 0, and becomes -1 at a second @candidate. */
void only_one(__u64 *found, __u64 candidate);

#endif
