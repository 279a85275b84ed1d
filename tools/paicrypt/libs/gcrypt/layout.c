// SPDX-License-Identifier: GPL-2.0
/*
 * The insides of libgcrypt's handles, from what its own code loads. An exported function
 * only checks the FIPS state, and passes its arguments on to a core that does the work.
 */
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/gcrypt/gcrypt.h"

#define MAX_CODE	4096
#define MAX_OFFSET	512

/* On arm64 a bit-field is loaded with the whole word that it is in. */
#ifdef __aarch64__
#define BIT_FIELD(offset)	((offset) & ~7)
#else
#define BIT_FIELD(offset)	(offset)
#endif

struct loads {
	bool at[MAX_OFFSET];
};

static struct targets reach_of(struct plan *plan, const char *name)
{
	__u64 start = image_symbol(plan->image, name, STT_FUNC);
	struct targets targets = {};

	find_targets(plan, start, false, &targets);
	find_targets(plan, start, true, &targets);
	return targets;
}

__u64 gcrypt_core(struct plan *plan, const char *name)
{
	/* This one makes every check that any of them makes. */
	struct targets checks = reach_of(plan, "gcry_md_hash_buffer"), all = reach_of(plan, name);
	__u64 found = 0;

	for (size_t i = 0; i < all.nr; i++) {
		if (targets_have(&checks, all.function[i]))
			continue;
		if (found)
			return 0;
		found = all.function[i]->start;
	}
	return found;
}

static struct loads loads_of(struct plan *plan, const char *name)
{
	const struct function *core = frames_function(plan_frames(plan), gcrypt_core(plan, name));
	__u8 code[MAX_CODE + CODE_LOOKAHEAD] = {};
	struct loads loads = {};
	ssize_t size = 0;

	if (core)
		size = pread(plan->image->fd, code, MIN(core->end - core->start, MAX_CODE),
			     image_code_offset(plan->image, core->start));
	for (ssize_t at = 0; at < size; at++) {
		int offset = code_load(code, at, sizeof(code));

		if (offset >= 0 && offset < MAX_OFFSET)
			loads.at[offset] = true;
	}
	return loads;
}

static bool learn_digest(struct plan *plan, struct gcrypt_layout *layout)
{
	static const struct gcrypt_layout known[] = { { 24, 32 }, { 4, 24 } };
	struct loads flags = loads_of(plan, "gcry_md_is_secure");
	struct loads list = loads_of(plan, "gcry_md_is_enabled");
	int nr = 0;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (flags.at[BIT_FIELD(known[i].digest_flags)] && list.at[known[i].digest_list]) {
			*layout = known[i];
			nr++;
		}
	}
	return nr == 1 && list.at[ENTRY_NEXT];
}

/* The mode is the one member that all of these need. */
static bool learn_cipher(struct plan *plan, struct gcrypt_layout *layout)
{
	struct loads info = loads_of(plan, "gcry_cipher_info");
	struct loads encrypt = loads_of(plan, "gcry_cipher_encrypt");
	struct loads control = loads_of(plan, "gcry_cipher_ctl");
	int nr = 0;

	for (int at = CIPHER_SPEC + 8; at + FLAGS_FROM_MODE < MAX_OFFSET; at += 4) {
		if (info.at[at] && encrypt.at[at] && control.at[at + FLAGS_FROM_MODE]) {
			layout->cipher_mode = at;
			nr++;
		}
	}
	return nr == 1 && control.at[CIPHER_SPEC];
}

const char *gcrypt_learn(struct plan *plan, struct gcrypt_layout *layout)
{
	if (!learn_digest(plan, layout))
		return "the handle of a digest";
	if (!learn_cipher(plan, layout))
		return "the handle of a cipher";
	return loads_of(plan, "gcry_mac_get_algo").at[MAC_ALGORITHM] ? NULL : "the handle of a MAC";
}
