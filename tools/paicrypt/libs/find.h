/* SPDX-License-Identifier: GPL-2.0 */
/* Finding in a stripped library what it has no symbol for. */
#ifndef PAICRYPT_LIBS_FIND_H
#define PAICRYPT_LIBS_FIND_H

#include "libs/plan.h"

#define MAX_TARGETS 64

struct targets {
	struct function *function[MAX_TARGETS];
	size_t nr;
};

/* Adds the functions that the one at @start calls, or those that it jumps to. */
void find_targets(struct plan *plan, __u64 start, bool calls, struct targets *targets);
bool targets_have(const struct targets *targets, const struct function *function);

/*
 * For each of @nr texts, such as the name that a function gives in its error messages:
 * the one function that refers to it; or 0 if there is none, or more than one.
 */
void find_by_text(struct plan *plan, const char *const *texts, size_t nr, __u64 *starts);

/* The same, but a symbol of that name comes first. */
void find_by_name(struct plan *plan, const char *const *names, size_t nr, __u64 *starts);

/* The function that passes @number as a third argument most often, and more than once; or 0. */
__u64 find_by_number(struct plan *plan, __u16 number);

/* The offset of the member that an exported getter returns; or -1. */
int find_member(struct plan *plan, const char *getter);

/* Whether an exported function loads from @offset in some structure. */
bool find_load(struct plan *plan, const char *function, int offset);

#endif
