// SPDX-License-Identifier: GPL-2.0
/*
 * Calls that the counts rely on. Most of either library is compiled as one file, and a program
 * may be optimized as a whole, so a call may have been inlined past its probe. What is left of
 * it would count as its parts: so its caller is made to count nothing, and is named.
 */
#include <stdlib.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"

/* If a copy has the first function, that must lead to one of the others. */
static const struct route {
	const char *from, *to, *or;
} routes[] = {
	{ "PKCS5_PBKDF2_HMAC", "HMAC_Update" },
	{ "PKCS5_PBKDF2_HMAC", "HMAC_Final" },
	{ "HKDF", "HKDF_extract", "HMAC" },
	{ "HKDF", "HKDF_expand" },
	{ "CRYPTO_tls13_hkdf_expand_label", "HKDF_expand" },
	{ "KBKDF_ctr_hmac", "HMAC_Update" },
	{ "KBKDF_ctr_hmac", "HMAC_Final" },
	{ "sskdf_variant_hmac_compute", "HMAC_Update" },
	{ "EVP_CipherUpdate", "EVP_EncryptUpdate" },
	{ "EVP_CipherFinal_ex", "EVP_EncryptFinal_ex" },
	{ "pkey_rsa_sign", "RSA_sign", "rsa_sign_no_self_test" },
	{ "pkey_rsa_sign", "RSA_sign_pss_mgf1" },
	{ "pkey_rsa_verify", "RSA_verify", "rsa_verify_no_self_test" },
	{ "pkey_rsa_verify", "RSA_verify_pss_mgf1" },
	{ "pkey_rsa_encrypt", "RSA_encrypt" },
	{ "pkey_rsa_decrypt", "RSA_decrypt" },
	{ "pkey_rsa_keygen", "RSA_generate_key_ex", "RSA_generate_key_ex_maybe_fips" },
	{ "pkey_ec_sign", "ECDSA_sign", "ECDSA_do_sign" },
	{ "pkey_ec_verify", "ECDSA_verify", "ECDSA_do_verify" },
	{ "pkey_ec_derive", "ECDH_compute_key", "ECDH_compute_shared_secret" },
	{ "pkey_ec_keygen", "EC_KEY_generate_key" },
	{ "pkey_ed25519_sign_message", "ED25519_sign", "ed25519_sign_internal" },
	{ "pkey_x25519_derive", "X25519" },
};

void boring_check_routes(struct plan *plan, struct finding *finding)
{
	char *broken = NULL, *text;
	__u64 last = 0;

	for (const struct route *route = routes; route < routes + ARRAY_SIZE(routes); route++) {
		__u64 from = boring_symbol(plan, route->from);

		if (!from || from == last || boring_reaches(plan, from, route->to, 2) ||
		    (route->or && boring_reaches(plan, from, route->or, 2)))
			continue;
		boring_mark(plan, from, PAI_CRYPTO_FRAME_HIDES);
		append(&broken, ", ", route->from);
		last = from;
	}
	if (!broken)
		return;
	text = xasprintf("inlined calls are not counted, in %s", broken);
	boring_caveat(finding, text);
	free(text);
	free(broken);
}
