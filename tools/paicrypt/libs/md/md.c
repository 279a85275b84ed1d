// SPDX-License-Identifier: GPL-2.0
/*
 * libmd. A digest counts as it is finished, with the length that its context has kept.
 * Updates have no probe: SHA-1 pads by one a byte, and SHA-2's serve several digests.
 */
#include "base/util.h"
#include "libs/exports.h"

/* Where the public contexts have their length, in bits. */
#define MD_BITS		16
#define SHA1_BITS	24
#define SHA2_BITS	64

static void read_length(struct program *program)
{
	step(program, OP(LOAD64), BYTES, argument(program, 2), program->rule->value);
	step(program, OP(SHIFT), BYTES, BYTES, 3);
}

#define FINAL(counter, bits) { counter, PROBE(OP), read_length, .value = (bits) }

static const struct export exports[] = {
	/* MD2 keeps no length. */
	{ "MD2Update", { PAI_MD2, .length32 = 3 } },
	{ "MD2Final", { PAI_MD2, PROBE(OP) | RULE_HIDES } },
	{ "MD4Final", FINAL(PAI_MD4, MD_BITS) },
	{ "MD5Final", FINAL(PAI_MD5, MD_BITS), true },
	{ "RMD160Final", FINAL(PAI_RMD160, SHA1_BITS) },
	{ "SHA1Final", FINAL(PAI_SHA1, SHA1_BITS) },
	{ "SHA224Final", FINAL(PAI_SHA224, SHA2_BITS) },
	{ "SHA256Final", FINAL(PAI_SHA256, SHA2_BITS) },
	{ "SHA384Final", FINAL(PAI_SHA384, SHA2_BITS) },
	{ "SHA512Final", FINAL(PAI_SHA512, SHA2_BITS) },
	{ "SHA512_256Final", FINAL(PAI_SHA512_256, SHA2_BITS) },
	{}
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	finding->library = xstrdup("libmd");
	exports_add(plan, finding, exports);
	exports_need_reach(plan, finding, "MD5End", "MD5Final");
	exports_need_load(plan, finding, "MD4Pad", MD_BITS);
	exports_need_load(plan, finding, "MD5Pad", MD_BITS);
	exports_need_load(plan, finding, "RMD160Pad", SHA1_BITS);
	exports_need_load(plan, finding, "SHA1Update", SHA1_BITS);
	exports_need_load(plan, finding, "SHA256Pad", SHA2_BITS);
	exports_need_load(plan, finding, "SHA512Pad", SHA2_BITS);
}

extern const struct trial md_trial;

static const struct library md = {
	.name = "libmd",
	.soname = "libmd[.-]*",
	.installed = INSTALLED("libmd.so.0"),
	.trial = &md_trial,
	.examine = examine,
};

REGISTER_LIBRARY(md);
