// SPDX-License-Identifier: GPL-2.0
/* Which files are GnuTLS, 3.7 or 3.8, and which of its functions mean what. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/find.h"
#include "libs/gnutls/gnutls.h"
#include "model/counters.h"

#define CIPHER(how, decrypts, ...)							\
	{ PAI_OTHER_CIPHER_ENC, PROBE(OP) | RULE_HIDES, gnutls_##how, .context = 1,	\
	  .describe = gnutls_cipher_key, .value = (decrypts), __VA_ARGS__ }
/* GnuTLS calls these itself only for what has been counted already. */
#define AEAD(how, decrypts, ...)							\
	{ PAI_OTHER_AEAD_ENC, PROBE(OP) | PROBE(DIRECT), gnutls_##how, .context = 1,	\
	  .describe = gnutls_cipher_key, .value = (decrypts), __VA_ARGS__ }
#define RECORD(decrypts, ...)								\
	{ PAI_OTHER_CIPHER_ENC, PROBE(OP) | RULE_TLS, gnutls_record,			\
	  .describe = gnutls_cipher_key, .value = (decrypts), __VA_ARGS__ }
#define TICKET(decrypts)								\
	{ PAI_AES_CBC_ENC + (decrypts), PROBE(OP) | RULE_TLS, gnutls_ticket,		\
	  .describe = gnutls_ticket_key, .value = (decrypts) }
#define MAC(flags, ...)		{ 0, flags, gnutls_mac, __VA_ARGS__ }
#define PUBLIC_KEY(action, other, argument)						\
	{ PAI_OTHER_##other, PROBE(OP) | PROBE(STAYS) | RULE_HIDES, gnutls_public_key,	\
	  .describe = gnutls_key_size, .key = (argument), .value = (action) }
#define HANDSHAKE(argument)								\
	{ 0, PROBE(EVENT) | PROBE(STAYS), .describe = gnutls_agreed, .key = (argument) }
#define SETUP			{ 0, RULE_HIDES | RULE_SILENT }
#define SERVES(what)		{ 0, RULE_SILENT, .purpose = FOR_##what }
#define SPEAKS			{ 0, RULE_SILENT | RULE_TLS }

/* Some came with 3.7 or 3.8, so any may be missing. */
static const struct {
	const char *name;
	struct rule rule;
} exported[] = {
	{ "gnutls_cipher_encrypt", CIPHER(update, 0, .length = 3) },
	{ "gnutls_cipher_encrypt2", CIPHER(update, 0, .length = 3) },
	{ "gnutls_cipher_encrypt3", CIPHER(update, 0, .length = 3, .output = 4) },
	{ "gnutls_cipher_decrypt", CIPHER(update, 1, .length = 3) },
	{ "gnutls_cipher_decrypt2", CIPHER(update, 1, .length = 3) },
	{ "gnutls_cipher_decrypt3", CIPHER(update, 1, .length = 3) },
	{ "gnutls_cipher_tag", CIPHER(tag, 0) },
	{ "gnutls_aead_cipher_encrypt", AEAD(message, 0, .length = 8) },
	{ "gnutls_aead_cipher_decrypt", AEAD(message, 1, .length = 8) },
	{ "gnutls_aead_cipher_encryptv", AEAD(vector, 0, .key = 7) },
	{ "gnutls_aead_cipher_encryptv2", AEAD(vector, 0, .key = 6) },
	{ "gnutls_aead_cipher_decryptv2", AEAD(vector, 1, .key = 6) },
	{ "gnutls_hmac", MAC(0, .context = 1, .length = 3) },
	{ "gnutls_hmac_output", MAC(PROBE(OP), .context = 1, .output = 2) },
	{ "gnutls_hmac_deinit", MAC(PROBE(OP), .context = 1, .output = 2) },
	{ "gnutls_hmac_fast", MAC(PROBE(OP), .length = 5) },
	/* Hogweed calls back to it. */
	{ "gnutls_rnd", { PAI_DRBG, PROBE(OP) | PROBE(PLUGIN) | RULE_HIDES, .length = 3 } },

	{ "gnutls_cipher_self_test", SETUP },
	{ "gnutls_digest_self_test", SETUP },
	{ "gnutls_mac_self_test", SETUP },
	{ "gnutls_hkdf_self_test", SETUP },
	{ "gnutls_pbkdf2_self_test", SETUP },
	{ "gnutls_tlsprf_self_test", SETUP },
	{ "gnutls_pk_self_test", SETUP },
	{ "gnutls_fips140_run_self_tests", SETUP },

	{ "gnutls_handshake", SPEAKS },
	{ "gnutls_reauth", SPEAKS },
	{ "gnutls_session_key_update", SPEAKS },
	{ "gnutls_session_ticket_send", SPEAKS },
	{ "gnutls_privkey_sign_data", SERVES(SIGNATURE) },
	{ "gnutls_privkey_sign_data2", SERVES(SIGNATURE) },
	{ "gnutls_pubkey_verify_data2", SERVES(SIGNATURE) },
	{ "gnutls_pkcs7_sign", SERVES(SIGNATURE) },
	{ "gnutls_pkcs7_verify_direct", SERVES(SIGNATURE) },
	{ "gnutls_x509_crt_privkey_sign", SERVES(CERTIFICATE) },
	{ "gnutls_x509_crl_privkey_sign", SERVES(CERTIFICATE) },
	{ "gnutls_x509_crq_privkey_sign", SERVES(CERTIFICATE) },
	{ "gnutls_x509_crq_verify", SERVES(CERTIFICATE) },
	{ "gnutls_fingerprint", SERVES(FINGERPRINT) },
	{ "gnutls_pubkey_get_key_id", SERVES(FINGERPRINT) },
	{ "gnutls_x509_crt_get_key_id", SERVES(FINGERPRINT) },
	{ "gnutls_x509_crq_get_key_id", SERVES(FINGERPRINT) },
	{ "gnutls_x509_privkey_get_key_id", SERVES(FINGERPRINT) },
	{ "gnutls_ocsp_req_add_cert", SERVES(FINGERPRINT) },
	{ "gnutls_ocsp_resp_check_crt", SERVES(FINGERPRINT) },
	{ "_gnutls_pkcs12_string_to_key", SERVES(KDF) },
};

/* How to tell that a function is still its own, and has not been merged into its caller. */
#define LISTED ""

/*
 * These are known by the name that they log, and must be LISTED in a table of methods or
 * be called by the one that is named. One that has neither is not needed for counting.
 */
static const struct hidden {
	const char *name;
	struct rule rule;
	const char *caller;
} hidden[] = {
	{ "_wrap_nettle_pk_verify", PUBLIC_KEY(VERIFY, VERIFY, 4), LISTED },
	{ "_wrap_nettle_pk_sign", PUBLIC_KEY(SIGN, SIGN, 4), LISTED },
	{ "_wrap_nettle_pk_encrypt", PUBLIC_KEY(ENCRYPT, PK_ENC, 4), LISTED },
	{ "_wrap_nettle_pk_decrypt", PUBLIC_KEY(DECRYPT, PK_DEC, 4), LISTED },
	{ "_wrap_nettle_pk_decrypt2", PUBLIC_KEY(DECRYPT, PK_DEC, 5), LISTED },
	{ "_wrap_nettle_pk_derive", PUBLIC_KEY(DERIVE, KEX, 3), LISTED },
	{ "wrap_nettle_pk_generate_keys", PUBLIC_KEY(GENERATE, KEYGEN, 3), LISTED },
	{ "_wrap_nettle_pk_encaps", PUBLIC_KEY(ENCAPSULATE, ENCAP, 0), LISTED },
	{ "_wrap_nettle_pk_decaps", PUBLIC_KEY(DECAPSULATE, DECAP, 0), LISTED },
	{ "_gnutls_encrypt", RECORD(0, .context = 7, .length = 3), "_gnutls_send_tlen_int" },
	{ "_gnutls_decrypt", RECORD(1, .context = 5), "_gnutls_recv_in_buffers" },
	{ "_gnutls_encrypt_session_ticket", TICKET(0), "_gnutls_send_new_session_ticket" },
	{ "_gnutls_decrypt_session_ticket", TICKET(1), "_gnutls13_unpack_session_ticket" },
	{ "_gnutls_ext_sr_finished", HANDSHAKE(4), "_gnutls_send_finished" },
	{ "_tls13_connection_state_init", HANDSHAKE(2), "_gnutls13_handshake_client" },
	{ "_tls13_read_connection_state_init", HANDSHAKE(2), "_gnutls13_handshake_server" },

	{ "_gnutls_global_init", SETUP },
	{ "_gnutls_check_key_cert_match", SETUP },
	{ "wrap_nettle_pk_generate_params", SETUP },
	{ "wrap_nettle_pk_verify_priv_params", SETUP },
	{ "_gnutls_send_tlen_int", SPEAKS },
	{ "_gnutls_recv_in_buffers", SPEAKS },
	{ "_gnutls_x509_verify_data", SERVES(CERTIFICATE) },
	{ "_ocsp_resp_verify_direct", SERVES(CERTIFICATE) },
	{ "find_signercert", SERVES(FINGERPRINT) },
	{ "verify_hash_attr", SERVES(SIGNATURE) },
	{ "_gnutls_prf_raw", SERVES(KDF) },
	{ "wrap_nettle_hkdf_extract", SERVES(KDF) },
	{ "openssl_hash_password", SERVES(KDF) },
};

#define NR_HIDDEN ARRAY_SIZE(hidden)

/* Only a build with a post-quantum library has the two for a KEM. */
static bool is_needed(struct image *image, const struct hidden *function)
{
	return function->caller && (counter_kind(function->rule.counter) != PAI_KIND_KEM ||
				    image_contains(image, ".rodata", function->name));
}

static bool is_own(struct plan *plan, const struct hidden *function, __u64 start, __u64 caller)
{
	struct targets called = {};

	if (!*function->caller)
		return start && gnutls_is_listed(plan->image, start);
	find_targets(plan, caller, true, &called);
	return targets_have(&called, frames_function(plan_frames(plan), start));
}

/* Returns the name of one that is missing, or NULL. @starts also gets those of the callers. */
static const char *add_hidden(struct plan *plan, __u64 starts[2 * NR_HIDDEN])
{
	const char *names[2 * NR_HIDDEN], *missing = NULL;

	for (size_t i = 0; i < NR_HIDDEN; i++) {
		names[i] = hidden[i].name;
		names[NR_HIDDEN + i] = hidden[i].caller && *hidden[i].caller ? hidden[i].caller :
				       names[i];
	}
	find_by_text(plan, names, ARRAY_SIZE(names), starts);
	for (size_t i = 0; i < NR_HIDDEN; i++) {
		if (is_needed(plan->image, &hidden[i]) &&
		    !is_own(plan, &hidden[i], starts[i], starts[NR_HIDDEN + i]))
			missing = missing ?: names[i];
		else
			plan_add(plan, starts[i], &hidden[i].rule);
	}
	return missing;
}

/* False if the file does not say. */
static bool read_version(struct image *image, char version[16])
{
	static const char start[] = "Enabled GnuTLS ";
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes ? memmem(strings.bytes, strings.size, start, strlen(start)) :
			 NULL;

	at = at ? section_string(&strings, strings.header.sh_addr + (at - strings.bytes)) : NULL;
	return at && sscanf(at + strlen(start), "%15[0-9.]", version) == 1;
}

/* Returns what did not check out, to be freed; or NULL. */
static char *add_all(struct image *image, struct plan *plan, const char *version)
{
	__u64 starts[2 * NR_HIDDEN];
	const char *fault;

	for (size_t i = 0; i < ARRAY_SIZE(exported); i++)
		plan_add(plan, image_symbol(image, exported[i].name, STT_FUNC), &exported[i].rule);
	fault = add_hidden(plan, starts);
	if (fnmatch("3.[78].*", version, 0))
		return xstrdup("only 3.7 and 3.8 are supported");
	if (fault)
		return xasprintf("%s was not found in this build", fault);
	plan->layout = xcalloc(1, sizeof(struct gnutls_layout));
	fault = gnutls_learn(plan, starts[0], plan->layout);
	return fault ? xasprintf("its layout does not check out, at %s", fault) : NULL;
}

/*
 * A build that does not check out gets no probe. The module still needs its frames, or
 * Nettle's probes would take its generator for ChaCha20 and its key IDs for digests.
 */
static void plan_probes(struct image *image, struct plan *plan, struct finding *finding,
			const char *version)
{
	char *fault = add_all(image, plan, version);

	if (!fault)
		return;
	for (size_t i = 0; i < plan->nr; i++)
		plan->functions[i].rule.flags |= RULE_SILENT;
	finding->caveat = xasprintf("%s, so only its hashes are counted", fault);
	free(fault);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	char version[16];
	bool is_named = read_version(image, version);

	finding->library = is_named ? xasprintf("GnuTLS %s", version) : xstrdup("GnuTLS");
	if (!is_named)
		finding->reason = xstrdup("it names no version");
	else if (!image->native)
		finding->reason = xstrdup("it is built for another architecture");
	else if (!image_needs(image, NETTLE_SONAME) || !image_needs(image, HOGWEED_SONAME))
		finding->reason = xstrdup("it does not use a shared Nettle of 3.6 to 3.10");
	else
		plan_probes(image, plan, finding, version);
}

extern const struct trial gnutls_trial;

static const struct library gnutls = {
	.name = "GnuTLS",
	.soname = "libgnutls.so*",
	.installed = INSTALLED("libgnutls.so.30"),
	.trial = &gnutls_trial,
	.examine = examine,
};

REGISTER_LIBRARY(gnutls);
