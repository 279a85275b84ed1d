/* SPDX-License-Identifier: GPL-2.0 */
/* Libraries that are probed at exported functions alone. Each call here may set a reason. */
#ifndef PAICRYPT_LIBS_EXPORTS_H
#define PAICRYPT_LIBS_EXPORTS_H

#include "libs/library.h"

/* A password hash counts under no counter: the hashes in it are its own, and out of sight. */
#define PASSWORD_HASH(...)	{ 0, PROBE(EVENT) | PROBE(STAYS) | RULE_HIDES, __VA_ARGS__ }

/* For FIELD_KDF: one that has no name here. */
#define KDF_UNKNOWN	0xffff

/* An array of them ends with an empty one. */
struct export {
	const char *name;
	struct rule rule;
	bool required;
};

void exports_add(struct plan *plan, struct finding *finding, const struct export *exports);

/* Whether @outer still calls @inner or jumps to it, and has no copy of it inlined. */
bool exports_reach(struct plan *plan, const char *outer, const char *inner);
void exports_need_reach(struct plan *plan, struct finding *finding, const char *outer,
			const char *inner);

/* A function, if the library has it, has to load from @offset. */
void exports_need_load(struct plan *plan, struct finding *finding, const char *function,
		       int offset);

#endif
