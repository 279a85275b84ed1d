// SPDX-License-Identifier: GPL-2.0
/*
 * MIT Kerberos' libk5crypto. A message counts under the cipher of its encryption type, and
 * a checksum under its hash or MAC. The MAC inside a message and the derivation of keys
 * add nothing. Each krb5_c_ call makes a key, and calls its krb5_k_ twin.
 */
#include "base/util.h"
#include "libs/kerberos/kerberos.h"

#define REQUEST(how, ...) { 0, PROBE(OP) | RULE_HIDES, kerberos_##how, .context = 5, __VA_ARGS__ }
#define MESSAGE(how)	REQUEST(how, .describe = kerberos_key_size)

static const struct export exports[] = {
	{ "krb5_k_encrypt", MESSAGE(encrypt), true },
	{ "krb5_k_decrypt", MESSAGE(decrypt), true },
	{ "krb5_k_encrypt_iov", MESSAGE(encrypt_buffers), true },
	{ "krb5_k_decrypt_iov", MESSAGE(decrypt_buffers), true },
	/* krb5_k_verify_checksum() calls the first. */
	{ "krb5_k_make_checksum", REQUEST(checksum), true },
	{ "krb5_k_make_checksum_iov", REQUEST(checksum_buffers), true },
	{ "krb5_k_verify_checksum_iov", REQUEST(checksum_buffers), true },
	{ "krb5_k_key_enctype", { 0, RULE_SILENT }, true },
	/* GSS-API's, for both directions. */
	{ "krb5int_arcfour_gsscrypt",
	  { PAI_RC4_ENC, PROBE(OP) | RULE_HIDES, kerberos_rc4_buffers, .context = 4 }, true },
	{ "krb5_c_string_to_key_with_params", PASSWORD_HASH(.describe = kerberos_string_to_key),
	  true },
	{}
};

/* It counts nothing, but may be the first to call libcrypto. */
static const struct export over_openssl[] = {
	{ "krb5_k_prf", { 0, RULE_HIDES | PROBE(STAYS) }, true }, {}
};

/* Some requests end in a jump through a table, so each unexported function hides its calls. */
static void hide_openssl(struct plan *plan, struct finding *finding)
{
	struct frames *frames = plan_frames(plan);

	plan->flags = PROBE(BUILDS_ON);
	exports_add(plan, finding, over_openssl);
	for (size_t i = 0; i < frames->nr; i++)
		if (!image_exports(plan->image, frames->functions[i].start))
			frames->functions[i].flags |= PAI_CRYPTO_FRAME_HIDES;
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	finding->library = xstrdup("MIT Kerberos");
	exports_add(plan, finding, exports);
	exports_need_load(plan, finding, "krb5_k_key_enctype", KEY_ENCTYPE);
	exports_need_reach(plan, finding, "krb5_c_encrypt_iov", "krb5_k_encrypt_iov");
	exports_need_reach(plan, finding, "krb5_c_encrypt", "krb5_k_encrypt");
	exports_need_reach(plan, finding, "krb5_k_verify_checksum", "krb5_k_make_checksum");
	if (!finding->reason && image_needs(image, "libcrypto"))
		hide_openssl(plan, finding);
}

extern const struct trial kerberos_trial;

static const struct library kerberos = {
	.name = "MIT Kerberos",
	.soname = "libk5crypto[.-]*",
	.installed = INSTALLED("libk5crypto.so.3"),
	.trial = &kerberos_trial,
	.examine = examine,
};

REGISTER_LIBRARY(kerberos);
