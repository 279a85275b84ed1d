// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that libcrypto exports. MD5, SHA-1, SHA-2, HMAC and CMAC are probed
 * in their direct calls, which the provider makes too, and ciphers in EVP.
 */
#include "base/util.h"
#include "libs/openssl/openssl.h"

/* As <openssl/core_dispatch.h> has it. */
#define DIGEST_UPDATE		3

#define DIRECT(name, ...)	{ name, PROBE(DIRECT) | PROBE(OP), __VA_ARGS__ }
#define LEGACY(name, ...)	{ name, PROBE(DIRECT) | PROBE(OP) | PROBE(PLUGIN), __VA_ARGS__ }
#define BLOCK(name)		DIRECT(name, .block = 16, .target = TO_BLOCK_CIPHER)
#define CIPHER(how)	\
	{ PAI_OTHER_CIPHER_ENC, RULE_HIDES, openssl_##how, .context = 1, WITH(cipher_key, 1) }

/* The legacy provider calls these too. */
#define OLD_HASH(prefix, counter)						\
	{ prefix "_Update", UPDATE(counter, PROBE(PLUGIN)) },			\
	{ prefix "_Final", FINAL(counter, PROBE(PLUGIN)) }

/* A build may leave out any algorithm, but without a required function we would miscount. */
struct exported {
	const char *name;
	struct rule rule;
	bool required;
	const char *digest;	/* the provider's, whose update it may only pass on to */
};

static const struct exported always[] = {
	OLD_HASH("MD2", PAI_MD2),
	OLD_HASH("MD4", PAI_MD4),
	OLD_HASH("MDC2", PAI_MDC2),
	OLD_HASH("RIPEMD160", PAI_RMD160),
	OLD_HASH("WHIRLPOOL", PAI_WHIRLPOOL),
	{ "MD5_Update", UPDATE(PAI_MD5, 0) },
	{ "MD5_Final", FINAL(PAI_MD5, 0) },
	{ "SHA1_Update", UPDATE(PAI_SHA1, 0), true, "SHA1" },
	{ "SHA1_Final", FINAL(PAI_SHA1, 0), true },
	{ "SHA256_Update", UPDATE(PAI_SHA256, 0, .read = openssl_sha256), true, "SHA2-256" },
	{ "SHA256_Final", FINAL(PAI_SHA256, 0, openssl_sha256, .context = 2), true },
	{ "SHA512_Update", UPDATE(PAI_SHA512, 0, .read = openssl_sha512), true, "SHA2-512" },
	{ "SHA512_Final", FINAL(PAI_SHA512, 0, openssl_sha512, .context = 2), true },

	{ "HMAC_Init_ex", SETUP, true },
	{ "HMAC_Update", HMAC_UPDATE, true },
	{ "HMAC_Final", HMAC_FINAL, true },
	{ "CMAC_Init", SETUP },
	{ "CMAC_Update", CMAC_UPDATE },
	{ "CMAC_Final", CMAC_FINAL },

	{ "EVP_EncryptUpdate", CIPHER(encrypt_update), true },
	{ "EVP_DecryptUpdate", CIPHER(decrypt_update), true },
	{ "EVP_EncryptFinal_ex", CIPHER(encrypt_final), true },
	{ "EVP_DecryptFinal_ex", CIPHER(decrypt_final), true },
	{ "EVP_Cipher", CIPHER(cipher), true },
	{ "EVP_CIPHER_CTX_ctrl", CIPHER(cipher_ctrl), true },

	{ "AES_encrypt", BLOCK(PAI_AES_ECB_ENC) },
	{ "AES_decrypt", BLOCK(PAI_AES_ECB_DEC) },
	{ "AES_ecb_encrypt",
	  DIRECT(PAI_AES_ECB_ENC, .block = 16, .encrypt = 4, .jumps = TO_BLOCK_CIPHER) },
	{ "AES_cbc_encrypt", DIRECT(PAI_AES_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "AES_cfb128_encrypt", DIRECT(PAI_AES_CFB_ENC, .length = 3, .encrypt = 7) },
	{ "AES_cfb8_encrypt", DIRECT(PAI_AES_CFB_ENC, .length = 3, .encrypt = 7) },
	{ "AES_ofb128_encrypt", DIRECT(PAI_AES_OFB_ENC, .length = 3) },
	{ "AES_ige_encrypt", DIRECT(PAI_OTHER_AES_ENC, .length = 3, .encrypt = 6) },
	{ "AES_wrap_key", DIRECT(PAI_AES_KW_ENC, .length32 = 5) },
	{ "AES_unwrap_key", DIRECT(PAI_AES_KW_DEC, .length32 = 5) },
	{ "Camellia_ecb_encrypt", DIRECT(PAI_CAMELLIA_ECB_ENC, .block = 16, .encrypt = 4) },
	{ "Camellia_cbc_encrypt", DIRECT(PAI_CAMELLIA_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "DES_ecb3_encrypt", DIRECT(PAI_DES3_ECB_ENC, .block = 8, .encrypt = 6) },
	{ "DES_ede3_cbc_encrypt", DIRECT(PAI_DES3_CBC_ENC, .length = 3, .encrypt = 8) },
	{ "DES_cbc_encrypt", DIRECT(PAI_DES_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "DES_ncbc_encrypt", LEGACY(PAI_DES_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "DES_ecb_encrypt", LEGACY(PAI_DES_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "DES_cfb64_encrypt", LEGACY(PAI_OTHER_DES_ENC, .length = 3, .encrypt = 7) },
	{ "BF_ecb_encrypt", LEGACY(PAI_BLOWFISH_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "BF_cbc_encrypt", LEGACY(PAI_BLOWFISH_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "BF_cfb64_encrypt", LEGACY(PAI_OTHER_BLOWFISH_ENC, .length = 3, .encrypt = 7) },
	{ "CAST_ecb_encrypt", LEGACY(PAI_CAST5_ECB_ENC, .block = 8, .encrypt = 4) },
	{ "CAST_cbc_encrypt", LEGACY(PAI_CAST5_CBC_ENC, .length = 3, .encrypt = 6) },
	{ "RC2_ecb_encrypt", LEGACY(PAI_RC2_ENC, .block = 8, .encrypt = 4) },
	{ "RC2_cbc_encrypt", LEGACY(PAI_RC2_ENC, .length = 3, .encrypt = 6) },
	{ "IDEA_cbc_encrypt", LEGACY(PAI_IDEA_ENC, .length = 3, .encrypt = 6) },
	{ "SEED_cbc_encrypt", LEGACY(PAI_SEED_ENC, .length = 3, .encrypt = 6) },
	{ "RC4", LEGACY(PAI_RC4_ENC, .length = 2) },

	{ "RSA_sign", METHOD(PAI_RSA_SIGN, WITH(rsa, 6)), true },
	{ "RSA_verify", METHOD(PAI_RSA_VERIFY, WITH(rsa, 6)) },
	{ "RSA_private_encrypt", METHOD(PAI_RSA_SIGN, WITH(rsa, 4)) },
	{ "RSA_public_decrypt", METHOD(PAI_RSA_VERIFY, WITH(rsa, 4)) },
	{ "RSA_public_encrypt", METHOD(PAI_RSA_ENC, WITH(rsa, 4)) },
	{ "RSA_private_decrypt", METHOD(PAI_RSA_DEC, WITH(rsa, 4)) },
	{ "RSA_generate_multi_prime_key", METHOD(PAI_RSA_KEYGEN, WITH(bits, 2)) },
	{ "DSA_sign", METHOD(PAI_DSA_SIGN, .output = 4, WITH(dsa, 6)) },
	{ "DSA_do_sign", METHOD(PAI_DSA_SIGN, WITH(dsa, 3)) },
	{ "DSA_do_verify", METHOD(PAI_DSA_VERIFY, WITH(dsa, 4)) },
	{ "DSA_generate_key", METHOD(PAI_DSA_KEYGEN, WITH(dsa, 1)) },
	{ "ECDSA_do_sign_ex", METHOD(PAI_ECDSA_SIGN, WITH(ec, 5)) },
	{ "ECDSA_do_verify", METHOD(PAI_ECDSA_VERIFY, WITH(ec, 4)) },
	{ "ECDH_compute_key", METHOD(PAI_ECDH, WITH(ec, 4)) },
	{ "EC_KEY_generate_key", METHOD(PAI_ECDH_KEYGEN, WITH(ec, 1)) },
	{ "DH_compute_key", METHOD(PAI_DH, WITH(dh, 3)) },
	{ "DH_compute_key_padded", METHOD(PAI_DH, WITH(dh, 3)) },
	{ "DH_generate_key", METHOD(PAI_DH_KEYGEN, WITH(dh, 1)) },
	/* It goes through a key generator, and makes no key. */
	{ "EVP_PKEY_paramgen", { 0, PROBE(ENCLOSES) | PROBE(STAYS) }, true },

	{ "EVP_BytesToKey", DERIVES(bytes_to_key) },
	{ "EVP_DigestSignFinal", SERVES(SIGNATURE) },
	{ "EVP_DigestVerifyFinal", SERVES(SIGNATURE) },
	{ "CMS_final", SERVES(SIGNATURE) },
	{ "CMS_dataFinal", SERVES(SIGNATURE) },
	{ "CMS_SignerInfo_verify_content", SERVES(SIGNATURE) },
	{ "PKCS7_dataFinal", SERVES(SIGNATURE) },
	{ "PKCS7_signatureVerify", SERVES(SIGNATURE) },
	/* Also for requests, revocation lists and OCSP. */
	{ "ASN1_item_sign_ctx", SERVES(CERTIFICATE), true },
	{ "ASN1_item_digest", SERVES(FINGERPRINT) },
	{ "X509_digest", SERVES(FINGERPRINT), true },
	{ "X509_CRL_digest", SERVES(FINGERPRINT) },
	{ "X509_REQ_digest", SERVES(FINGERPRINT) },
	{ "X509_NAME_digest", SERVES(FINGERPRINT) },
	{ "X509_NAME_hash_old", SERVES(FINGERPRINT) },
	{ "X509_issuer_and_serial_hash", SERVES(FINGERPRINT) },
	{ "X509_ocspid_print", SERVES(FINGERPRINT) },
	{ "OCSP_cert_id_new", SERVES(FINGERPRINT) },
	/* These make key identifiers. The last ends in a jump to EVP_Digest(). */
	{ "X509V3_EXT_nconf", SERVES(FINGERPRINT) },
	{ "X509V3_EXT_nconf_nid", SERVES(FINGERPRINT) },
	{ "X509V3_EXT_add_nconf_sk", SERVES(FINGERPRINT) },
	{ "X509_pubkey_digest", { 0, PROBE_FOR(FOR_FINGERPRINT), .purpose = FOR_FINGERPRINT } },
};

static const struct exported with_providers[] = {
	{ "EVP_SignFinal_ex", SERVES(SIGNATURE) },
	{ "EVP_VerifyFinal_ex", SERVES(SIGNATURE) },
	{ "ASN1_item_verify_ctx", SERVES(CERTIFICATE), true },
	{ "X509_NAME_hash_ex", SERVES(FINGERPRINT) },
};

static void old_pbkdf2(struct program *program)
{
	step_set_field(program, FIELD_KDF, KDF_PBKDF2);
	step(program, OP(INT), NUMBER, argument(program, 5), 0);
	step_field(program, FIELD_COST, NUMBER);
}

/* Without room for a key, it only checks the costs. */
static void old_scrypt(struct program *program)
{
	END_IF(SKIP_EQ, argument(program, 9), 0);
	step_set_field(program, FIELD_KDF, KDF_SCRYPT);
	step_field(program, FIELD_COST, argument(program, 5));
	step_field(program, FIELD_MEMORY, argument(program, 6));
}

#define OLD_KDF(how) { 0, PROBE(EVENT) | PROBE(STAYS), .purpose = FOR_KDF, .describe = old_##how }

static const struct exported before_providers[] = {
	/* It only jumps to the cipher's own function. */
	{ "EVP_Cipher", { PAI_OTHER_CIPHER_ENC, RULE_HIDES | PROBE(ENCLOSES), openssl_cipher,
			  .context = 1, WITH(cipher_key, 1) } },
	{ "RAND_DRBG_generate", WHOLE(PAI_DRBG, .length = 3), true },
	{ "RAND_DRBG_instantiate", SETUP, true },
	{ "RAND_DRBG_reseed", SETUP, true },
	/* EVP pads first, and then makes one of the older calls. */
	{ "RSA_padding_add_PKCS1_PSS_mgf1", SETUP, true },
	{ "RSA_verify_PKCS1_PSS_mgf1", SETUP, true },
	{ "RSA_padding_add_PKCS1_OAEP_mgf1", SETUP, true },
	{ "RSA_padding_check_PKCS1_OAEP_mgf1", SETUP, true },
	/* An Edwards key is hashed as it is loaded. */
	{ "EVP_PKCS82PKEY", SETUP },
	{ "EVP_PKEY_new_raw_private_key", SETUP },
	{ "PKCS5_PBKDF2_HMAC", OLD_KDF(pbkdf2) },
	{ "EVP_PBE_scrypt", OLD_KDF(scrypt) },
	{ "PKCS12_key_gen_uni", SERVES(KDF) },
	{ "PKCS5_PBE_keyivgen", SERVES(KDF) },
	{ "EVP_SignFinal", SERVES(SIGNATURE) },
	{ "EVP_VerifyFinal", SERVES(SIGNATURE) },
	{ "ASN1_item_verify", SERVES(CERTIFICATE), true },
	{ "X509_NAME_hash", SERVES(FINGERPRINT) },
};

static const struct exported when_embedded[] = {
	/* These may have a copy of what they call. */
	{ "ECDSA_do_sign", METHOD(PAI_ECDSA_SIGN, .jumps = TO_EXPORTED, WITH(ec, 3)) },
	{ "DSA_verify", METHOD(PAI_DSA_VERIFY, WITH(dsa, 6)) },
	{ "RSA_generate_key_ex", METHOD(PAI_RSA_KEYGEN, .jumps = TO_EXPORTED, WITH(bits, 2)) },
	{ "EVP_SignFinal", SERVES(SIGNATURE) },
	{ "EVP_VerifyFinal", SERVES(SIGNATURE) },
	{ "X509_digest_sig", SERVES(FINGERPRINT) },
	{ "X509_subject_name_hash_old", SERVES(FINGERPRINT) },
	{ "X509_issuer_name_hash_old", SERVES(FINGERPRINT) },
	{ "X509_subject_name_hash", SERVES(FINGERPRINT) },
	{ "X509_issuer_name_hash", SERVES(FINGERPRINT) },
	/* Without AES instructions, some modes encrypt a block as they are set up. */
	{ "EVP_CipherInit_ex", SETUP, true },
	{ "EVP_CipherInit_ex2", SETUP },
	{ "EVP_CipherInit", SETUP },
};

/* From 4.0 on, the provider has another function for the update. False if that is not code. */
static bool add_update(struct copy *copy, const struct exported *exported, __u64 *public)
{
	__u64 own = openssl_provided(copy, exported->digest, ANY, DIGEST_UPDATE);
	struct targets targets = {};

	if (!own || !*public || own == *public)
		return true;
	find_targets(copy->plan, *public, true, &targets);
	find_targets(copy->plan, *public, false, &targets);
	if (targets_have(&targets, frames_function(plan_frames(copy->plan), own)))
		*public = own;
	return plan_add(copy->plan, own, &exported->rule);
}

/* False if the function is required, and missing. */
static bool add_exported(struct copy *copy, const struct exported *exported)
{
	struct finding *finding = copy->finding;
	const char *name = exported->name;
	__u64 address = openssl_function(copy, name);
	struct rule rule = exported->rule;

	if (rule.flags & PROBE(OP) && !(rule.flags & PROBE(DIRECT)))
		rule.target |= TO_EXPORTED;
	/* What we take for OpenSSL's code may include some of the program's. */
	if (copy->embedded && rule.flags & PROBE(DIRECT))
		rule.flags ^= PROBE(DIRECT) | PROBE(ENCLOSES);
	if (exported->digest && !add_update(copy, exported, &address))
		return false;
	if (plan_add(copy->plan, address, &rule))
		return true;
	if (!image_symbol(copy->plan->image, name, STT_GNU_IFUNC))
		return !exported->required;
	/* Only running its resolver would tell where it is. */
	if (!finding->caveat)
		finding->caveat = xasprintf("%s is an IFUNC, which cannot be probed", name);
	if (rule.flags & RULE_HIDES && !finding->reason)
		finding->reason = xstrdup(finding->caveat);
	return true;
}

static const char *add_all(struct copy *copy, const struct exported *table, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		if (!add_exported(copy, &table[i]))
			return table[i].name;
	return NULL;
}

#define ADD_ALL(table) add_all(copy, table, ARRAY_SIZE(table))

const char *openssl_add_exported(struct copy *copy)
{
	const char *missing = copy->layout->major == 1 ? ADD_ALL(before_providers) :
							 ADD_ALL(with_providers);

	return ADD_ALL(always) ?: missing ?: (copy->embedded ? ADD_ALL(when_embedded) : NULL);
}
