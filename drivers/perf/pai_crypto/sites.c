// SPDX-License-Identifier: GPL-2.0
/*
 * Who calls: the crypto layer calls its own entry points for a template's
 * children, in setkey, in the DRBG and in self-tests, and none of that is a
 * further operation. Such a call is known by the function that it returns to.
 * Tail calls return elsewhere; nest.c knows those.
 */

#include <linux/glob.h>
#include <linux/string.h>

#include "causes/span.h"
#include "maps.h"
#include "sites.h"

#define MAX_DRIVERS 64

/*
 * The crypto layer, as globs with spaces between them. A part that is built as
 * a module is known by the module's name, so that a function elsewhere cannot
 * be taken for it. Built in, or without module names, it is known by its
 * functions.
 */
static const struct part {
	const char *modules;
	const char *functions;
} layer[] = {
	/* The API itself. A module's own copy of an inline function is that module's. */
	{ "crypto_hash", "crypto_[sa]hash_*" },
	{ NULL, "shash_ahash_* shash_async_* shash_default_* shash_*_unaligned" },
	{ NULL, "ahash_def_finup* ahash_do_req_chain aead_init_geniv crypto_lskcipher_*" },
	/* Templates */
	{ "adiantum", "adiantum_*" },
	{ "authenc authencesn", "crypto_authenc_* authenc_*" },
	{ "ccm", "crypto_ccm_* crypto_rfc4309_*" },
	{ "chacha20poly1305", "chacha_??crypt poly_* chachapoly_*" },
	{ "cryptd crypto_simd", "cryptd_* simd_*" },
	{ "ctr", "crypto_rfc3686_*" },
	{ "cts", "crypto_cts_* cts_cbc_*" },
	{ "echainiv seqiv", "echainiv_* seqiv_*" },
	{ "essiv", "essiv_*" },
	{ "gcm", "crypto_gcm_* gcm_* crypto_rfc4106_* crypto_rfc4543_*" },
	{ "hctr2", "hctr2_*" },
	{ "hmac", "hmac_update* hmac_final* hmac_finup* hmac_setkey* hmac_digest_ahash" },
	{ "krb5enc", "krb5enc_*" },
	{ "lrw", "lrw_*" },
	{ "pcrypt", "pcrypt_aead_*" },
	{ "xts", "xts_*" },
	/* Algorithms that are built on a library or on another algorithm */
	{ "aes aes_* aesni_intel", "crypto_aes_* aes_*_helper aes_xts_crypt_wrapper cmac_setkey" },
	{ "arc4", "crypto_arc4_*" },
	{ "blake2b", "crypto_blake2b_*" },
	{ "ghash_clmulni_intel", "ghash_async_*" },
	{ "md5 sha1* sha2* sha3* sha5* sm3*", "crypto_md5_* crypto_sha[1235]* crypto_sm3_*" },
	{ "md5 sha1* sha2* sha5*", "crypto_hmac_md5_* crypto_hmac_sha*" },
	{ "drbg jitterentropy_rng", "drbg_* jent_*" },
	{ NULL, "dh_safe_prime_gen_privkey dh_safe_prime_set_secret ecc_gen_privkey" },
	{ NULL, "crypto_akcipher_sync_decrypt" },
	/* The libraries */
	{ "libmd5 libsha*", "md5 sha1 sha2[25][46] sha384 sha512 sha256_finup_2x*" },
	{ "libmd5 libsha*", "sha3_[235][2581][462] shake128 shake256 __hmac_*" },
	{ "libmd5 libsha*", "hmac_md5 hmac_sha1 hmac_sha[235][2581][462] hmac_*_usingrawkey" },
	{ "libmd5 libsha*", "hmac_*_preparekey" },
	{ "libaes", "aes_cbc_cts_* aes_[gc]cm_* aes_xts_* aes_*mac_preparekey" },
	{ "libmldsa", "mldsa_verify rej_ntt_poly sample_in_ball" },
	{ NULL, "curve25519_arch curve25519_base_arch" },
	{ NULL, "curve25519_generate_public_key curve25519_compute_shared_secret" },
	/* Self-tests */
	{ NULL, "test_*_vec_cfg alg_test* __alg_test_* do_ahash_op generate_*testvec" },
	{ NULL, "blake2s_*test chacha20poly1305_selftest* curve25519_selftest" },
};

/* The users whose causes can be followed, in the same way. */
static const struct part subsystems[] = {
	[PAI_CRYPTO_FOR_DM_CRYPT] = { "dm_crypt", "crypt_convert* crypt_iv_*" },
	[PAI_CRYPTO_FOR_DM_VERITY] = { "dm_verity", "verity_*" },
	[PAI_CRYPTO_FOR_FSCRYPT] = { NULL, "fscrypt_crypt_* *blk_crypto_fallback_*" },
	[PAI_CRYPTO_FOR_WIREGUARD] = { "wireguard", "??crypt_packet wg_*" },
	[PAI_CRYPTO_FOR_IPSEC] = { "esp[46]", "esp_* esp6_* xfrm_output*" },
	[PAI_CRYPTO_FOR_TLS] = { "tls", "tls_*" },
};

/* Modules whose algorithms have others do their work: offload drivers, and unknown templates. */
static struct module *drivers[MAX_DRIVERS];

static bool matches(const char *globs, const char *text)
{
	char glob[40];
	size_t length;

	for (; *globs; globs = skip_spaces(globs + length)) {
		length = strcspn(globs, " ");
		strscpy(glob, globs, min(length + 1, sizeof(glob)));
		if (glob_match(glob, text))
			return true;
	}
	return false;
}

static bool is_in(const struct part *part, const char *function, const char *module)
{
	return module && part->modules ? matches(part->modules, module) :
					 matches(part->functions, function);
}

/**
 * pai_symbol_at() - name the function around an address
 * @symbol: gets the name, less what the compiler appended; "0x..." if there is none
 * @address: in running code
 *
 * Context: Any, but slow.
 */
void pai_symbol_at(struct pai_symbol *symbol, unsigned long address)
{
	char *module;

	sprint_symbol_no_offset(symbol->name, address);
	module = strchr(symbol->name, '[');
	if (module) {
		module++;
		module[strcspn(module, " ]")] = '\0';
	}
	symbol->module = module;
	symbol->name[strcspn(symbol->name, ". ")] = '\0';
}

/**
 * pai_site_named() - what a call from this function is
 * @function: its name
 * @module: its module's name, or NULL
 *
 * Context: Any, but slow.
 * Return: the kind of site.
 */
enum pai_site pai_site_named(const char *function, const char *module)
{
	unsigned int i;

	if (matches("0x* bpf_trampoline_* *rethook_trampoline *kretprobe_trampoline", function) ||
	    matches("return_to_handler", function))
		return PAI_SITE_TRACER;
	if (matches("pkcs1pad_sign pkcs1pad_verify rsassa_pkcs1_*", function))
		return PAI_SITE_SIGNATURE;
	for (i = 0; i < ARRAY_SIZE(layer); i++)
		if (is_in(&layer[i], function, module))
			return PAI_SITE_INSIDE;
	for (i = 1; READ_ONCE(pai_following) && i < ARRAY_SIZE(subsystems); i++)
		if (is_in(&subsystems[i], function, module))
			return PAI_SITE_FOLLOWED + i;
	return PAI_SITE_OUTSIDE;
}

static u32 classify_site(unsigned long address)
{
	struct pai_symbol symbol;
	struct module *driver;
	unsigned int i;

	/* A module that goes is taken out of drivers[] an RCU grace period before it is freed. */
	for (i = 0; i < MAX_DRIVERS; i++) {
		driver = READ_ONCE(drivers[i]);
		if (driver && within_module(address, driver))
			return PAI_SITE_INSIDE;
	}
	pai_symbol_at(&symbol, address);
	return pai_site_named(symbol.name, symbol.module);
}

struct pai_addr_cache pai_sites __read_mostly = { .compute = classify_site };

/**
 * pai_sites_add_driver() - make a whole module part of the crypto layer
 * @module: the owner of an algorithm that is in use
 *
 * Context: Preemption off.
 */
void pai_sites_add_driver(struct module *module)
{
	unsigned int i;

	for (i = 0; i < MAX_DRIVERS; i++)
		if (READ_ONCE(drivers[i]) == module)
			return;
	for (i = 0; i < MAX_DRIVERS; i++) {
		if (!cmpxchg(&drivers[i], NULL, module)) {
			pai_addr_cache_clear(&pai_sites);
			return;
		}
	}
	pai_lose();
}

/**
 * pai_sites_remove_driver() - forget a module, whether it was added or not
 * @module: one that is going, whose exit function has run
 *
 * Context: Any.
 */
void pai_sites_remove_driver(struct module *module)
{
	unsigned int i;

	for (i = 0; i < MAX_DRIVERS; i++)
		if (READ_ONCE(drivers[i]) == module)
			WRITE_ONCE(drivers[i], NULL);
}
