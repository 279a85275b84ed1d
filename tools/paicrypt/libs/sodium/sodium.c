// SPDX-License-Identifier: GPL-2.0
/* Which builds of libsodium we count: those in which each wrapper leads to what it wraps. */
#include <fnmatch.h>
#include <string.h>

#include "base/util.h"
#include "libs/sodium/sodium.h"

/* No function that calls another and returns is this short. */
#ifdef __aarch64__
#define MAX_JUMP_SIZE	16
#else
#define MAX_JUMP_SIZE	13
#endif

/* The families of 1.0.20. */
#define KNOWN_FAMILIES	"@(aead|auth|box|core|generichash|hash|kdf|kx|onetimeauth|pwhash|" \
			"scalarmult|secretbox|secretstream|shorthash|sign|stream|verify)?(_*)"

static char *name_of(struct image *image)
{
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes, *text;

	while (at && (at = memmem(at, strings.bytes + strings.size - at, "1.0.", 4))) {
		text = section_string(&strings, strings.header.sh_addr + (at++ - strings.bytes));
		if (text && !fnmatch("1.0.[1-9][0-9]", text, 0))
			return xasprintf("libsodium %s", text);
	}
	return xstrdup("libsodium");
}

static bool is_a_jump(struct plan *plan, const char *name)
{
	__u64 start = image_symbol(plan->image, name, STT_FUNC);
	const struct function *function = frames_function(plan_frames(plan), start);

	return function && function->end - function->start <= MAX_JUMP_SIZE;
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	int index = 0;

	finding->library = name_of(image);
	exports_add(plan, finding, sodium_functions);
	exports_add(plan, finding, sodium_password_hashes);
	exports_need_load(plan, finding, "crypto_hash_sha256_final", SHA256_BITS);
	exports_need_load(plan, finding, "crypto_hash_sha512_final", SHA512_BITS);
	/* A compiler that inlines any exported function inlines these. */
	exports_need_reach(plan, finding, "crypto_auth_hmacsha512256",
			   "crypto_auth_hmacsha512256_update");
	exports_need_reach(plan, finding, "crypto_generichash", "crypto_generichash_blake2b");
	if (!finding->reason && !is_a_jump(plan, "crypto_generichash_update"))
		finding->reason = xstrdup("it was built with too little optimization");
	if (!finding->reason &&
	    image_next_symbol(image, "crypto_!(" KNOWN_FAMILIES ")", STT_FUNC, &index))
		finding->caveat = xstrdup("what is newer than 1.0.20, such as ML-KEM, is not counted");
}

extern const struct trial sodium_trial;

static const struct library sodium = {
	.name = "libsodium",
	.soname = "libsodium[.-]*",
	.installed = INSTALLED("libsodium.so.{23,26}"),
	.trial = &sodium_trial,
	.examine = examine,
};

REGISTER_LIBRARY(sodium);
