// SPDX-License-Identifier: GPL-2.0
/* Argon2's reference library. Every hash and every check goes through argon2_ctx(). */
#include "base/util.h"
#include "libs/exports.h"

/* In the public argon2_context, which has not changed since Argon2id came. */
#define PASSES	76
#define MEMORY	80

static void read_costs(struct program *program)
{
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 1), 0));
	step(program, OP(INT), NUMBER, argument(program, 2), 0);
	END_IF(SKIP_GT, NUMBER, KDF_ARGON2ID - KDF_ARGON2D);
	step(program, OP(ADD), NUMBER, NUMBER, KDF_ARGON2D);
	step_field(program, FIELD_KDF, NUMBER);
	step_load_field(program, FIELD_COST, OP(LOAD32), POINTER, PASSES);
	step_load_field(program, FIELD_MEMORY, OP(LOAD32), POINTER, MEMORY);
}

static const struct export exports[] = {
	{ "argon2_ctx", PASSWORD_HASH(.describe = read_costs), true }, {}
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	finding->library = xstrdup("Argon2");
	exports_add(plan, finding, exports);
	exports_need_reach(plan, finding, "argon2_hash", "argon2_ctx");
	exports_need_reach(plan, finding, "argon2id_ctx", "argon2_ctx");
}

extern const struct trial argon2_trial;

static const struct library argon2 = {
	.name = "Argon2",
	.soname = "libargon2[.-]*",
	.installed = INSTALLED("libargon2.so.1"),
	.trial = &argon2_trial,
	.examine = examine,
};

REGISTER_LIBRARY(argon2);
