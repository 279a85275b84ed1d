// SPDX-License-Identifier: GPL-2.0
/*
 * libgcrypt. It never calls what it exports, so a probe there sees a program's requests
 * alone: no self-test, no padding, and none of the hashes of its random pool.
 */
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "libs/gcrypt/gcrypt.h"

#define BANNER		"This is Libgcrypt "
#define FIRST_MINOR	8
#define LAST_MINOR	12

#define FINISH(how, handle, ...) \
	{ 0, PROBE(OP), gcrypt_md_##how, .context = (handle), __VA_ARGS__ }
#define READ		FINISH(finish, 1, .key = 2, .describe = gcrypt_md_purpose)
#define SIGNED		FINISH(finish, 4, FOR(SIGNATURE))
#define CIPHER(how, decrypts) \
	{ 0, 0, gcrypt_##how, .describe = gcrypt_cipher_key, .value = (decrypts) }
#define KEM(what)	\
	{ 0, SLOW, gcrypt_kem, .describe = gcrypt_kem_set, .value = KEM_##what }
#define RANDOM(size)	{ PAI_DRBG, PROBE(OP), .length = (size) }
#define FOR(what)	.describe = gcrypt_purpose, .value = FOR_##what

static const struct {
	const char *name;
	struct rule rule;
	int since;	/* the minor version that brought it */
} exported[] = {
	{ "gcry_md_write", { 0, 0, gcrypt_md_write, .context = 1, FOR(MAC) } },
	{ "gcry_md_copy", { 0, 0, gcrypt_md_flush, .context = 2 } },
	{ "gcry_md_ctl", FINISH(ctl, 1, .describe = gcrypt_md_purpose) },
	{ "gcry_md_read", READ },
	{ "gcry_md_extract", READ },
	{ "gcry_pk_hash_sign", SIGNED, 10 },
	{ "gcry_pk_hash_verify", SIGNED, 10 },
	{ "gcry_md_hash_buffer", { 0, PROBE(OP), gcrypt_hash_buffer, .length = 4 } },
	{ "gcry_md_hash_buffers", { 0, PROBE(OP), gcrypt_hash_buffers, .context = 4 } },
	{ "gcry_md_hash_buffers_ext", { 0, PROBE(OP), gcrypt_hash_buffers, .context = 5 }, 11 },
	{ "gcry_pk_get_keygrip", { PAI_SHA1, PROBE(OP), FOR(FINGERPRINT) } },

	{ "gcry_mac_write", { 0, 0, gcrypt_mac_handle, .length = 3 } },
	{ "gcry_mac_read", { 0, PROBE(OP), gcrypt_mac_handle } },
	{ "gcry_mac_verify", { 0, PROBE(OP), gcrypt_mac_handle } },

	{ "gcry_cipher_encrypt", CIPHER(crypt, false) },
	{ "gcry_cipher_decrypt", CIPHER(crypt, true) },
	{ "gcry_cipher_gettag", CIPHER(tag, false) },
	{ "gcry_cipher_checktag", CIPHER(tag, true) },

	{ "gcry_kem_keypair", KEM(KEYGEN), 11 },
	{ "gcry_kem_encap", KEM(ENCAP), 11 },
	{ "gcry_kem_decap", KEM(DECAP), 11 },
	{ "gcry_ecc_mul_point", { 0, SLOW, gcrypt_mul_point }, 9 },

	{ "gcry_kdf_derive", { 0, SLOW, gcrypt_derive, FOR(KDF) } },
	{ "gcry_kdf_open", { 0, SLOW, gcrypt_kdf_open, FOR(KDF) }, 10 },

	{ "gcry_randomize", RANDOM(2) },
	{ "gcry_create_nonce", RANDOM(2) },
	{ "gcry_random_bytes", RANDOM(1) },
	{ "gcry_random_bytes_secure", RANDOM(1) },
};

/* A probe has either a counter or a cost, so the cost is read one function further in. */
static bool add_cost(struct plan *plan, const char *name, void (*cost)(struct program *program))
{
	struct rule rule = { 0, PROBE(EVENT) | PROBE(STAYS), .describe = cost };

	return !image_symbol(plan->image, name, STT_FUNC) ||
	       plan_add(plan, gcrypt_core(plan, name), &rule);
}

/* Returns what does not check out, or NULL. */
static const char *add_all(struct plan *plan, int minor)
{
	for (size_t i = 0; i < ARRAY_SIZE(exported); i++)
		if (!plan_add(plan, image_symbol(plan->image, exported[i].name, STT_FUNC),
			      &exported[i].rule) && minor >= exported[i].since)
			return exported[i].name;
	if (!add_cost(plan, "gcry_kdf_derive", gcrypt_derive_cost) ||
	    !add_cost(plan, "gcry_kdf_open", gcrypt_kdf_open_cost))
		return "a key derivation";
	if (!gcrypt_add_keys(plan))
		return "the table of public-key algorithms";
	plan->layout = xcalloc(1, sizeof(struct gcrypt_layout));
	return gcrypt_learn(plan, plan->layout);
}

static const char *find_banner(struct image *image)
{
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes ? memmem(strings.bytes, strings.size, BANNER,
						strlen(BANNER)) : NULL;

	return at ? section_string(&strings, strings.header.sh_addr + (at - strings.bytes)) : NULL;
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	const char *banner = find_banner(image), *fault;
	char version[16];
	int minor = 0;

	if (!banner || sscanf(banner, BANNER "%15[0-9.]", version) != 1) {
		finding->library = xstrdup("libgcrypt");
		finding->reason = xstrdup("it names no version");
		return;
	}
	finding->library = xasprintf("libgcrypt %s", version);
	if (sscanf(version, "1.%2d.", &minor) != 1 || minor < FIRST_MINOR || minor > LAST_MINOR) {
		finding->reason = xasprintf("only 1.%d to 1.%d are supported", FIRST_MINOR,
					    LAST_MINOR);
	} else if (!image->native) {
		finding->reason = xstrdup("it is built for another architecture");
	} else {
		fault = add_all(plan, minor);
		if (fault)
			finding->reason = xasprintf("%s is not as expected in this build", fault);
	}
}

extern const struct trial gcrypt_trial;

static const struct library gcrypt = {
	.name = "libgcrypt",
	.soname = "libgcrypt[.-]*",
	.installed = INSTALLED("libgcrypt.so.20"),
	.trial = &gcrypt_trial,
	.examine = examine,
};

REGISTER_LIBRARY(gcrypt);
