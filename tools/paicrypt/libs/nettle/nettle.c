// SPDX-License-Identifier: GPL-2.0
/* Which files are Nettle, 3.6 to 3.10; and its KDFs and generators. */
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "libs/nettle/nettle.h"

#define SETUP		{ 0, RULE_HIDES | RULE_SILENT }
#define KDF		{ 0, RULE_SILENT, .purpose = FOR_KDF }
#define RANDOM		{ PAI_DRBG, RULE_HIDES | PROBE(OP) | PROBE(DIRECT), .length = 2 }
#define DERIVES(kdf, cost)						\
	{ 0, PROBE(EVENT) | PROBE(STAYS), .purpose = FOR_KDF, .describe = derivation, \
	  .key = (cost), .value = (kdf) }

__u64 nettle_function(struct image *image, const char *format, const char *part)
{
	char name[64] = "nettle_";

	snprintf(name + strlen(name), sizeof(name) - strlen(name), format, part);
	return image_any_symbol(image, name);
}

bool nettle_check(struct image *image, const char *name, const char *soname,
		  struct finding *finding)
{
	finding->library = xstrdup(name);
	if (strcmp(image->soname, soname))
		finding->reason = xstrdup("only Nettle 3.6 to 3.10 is supported");
	else if (!image->native)
		finding->reason = xstrdup("it is built for another architecture");
	return !finding->reason;
}

static void derivation(struct program *program)
{
	step_set_field(program, FIELD_KDF, program->rule->value);
	if (!program->rule->key)
		return;
	step(program, OP(INT), NUMBER, argument(program, program->rule->key), 0);
	step_field(program, FIELD_COST, NUMBER);
}

static const struct {
	const char *name;
	struct rule rule;
} others[] = {
	{ "pbkdf2", DERIVES(KDF_PBKDF2, 5) },
	{ "blowfish_bcrypt_hash", DERIVES(KDF_BCRYPT, 0) },
	{ "blowfish_bcrypt_verify", DERIVES(KDF_BCRYPT, 0) },
	{ "hkdf_expand", KDF },
	{ "balloon", KDF },
	{ "hmac_set_key", SETUP },
	{ "yarrow256_random", RANDOM },
	{ "drbg_ctr_aes256_random", RANDOM },
	{ "yarrow256_update", SETUP },
	{ "yarrow256_fast_reseed", SETUP },
	{ "yarrow256_slow_reseed", SETUP },
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	static const char *const required[] = {
		"nettle_sha256_digest", "nettle_hmac_digest", "nettle_hmac_set_key",
		"nettle_aes128_encrypt",
	};
	struct nettle_layout *layout;

	if (!nettle_check(image, "Nettle", NETTLE_SONAME, finding))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(required); i++) {
		if (!image_symbol(image, required[i], STT_FUNC)) {
			finding->reason = xasprintf("this build lacks %s", required[i]);
			return;
		}
	}
	layout = xcalloc(1, sizeof(*layout));
	layout->image = image;
	plan->layout = layout;
	plan->flags = PROBE(PLUGIN);
	nettle_add_hashes(plan, layout);
	nettle_add_ciphers(plan, layout);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		plan_add(plan, nettle_function(image, "%s", others[i].name), &others[i].rule);
}

extern const struct trial nettle_trial;

static const struct library nettle = {
	.name = "Nettle",
	.soname = "libnettle[.-]*",
	.installed = INSTALLED(NETTLE_SONAME),
	.trial = &nettle_trial,
	.examine = examine,
};

REGISTER_LIBRARY(nettle);
