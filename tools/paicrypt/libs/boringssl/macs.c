// SPDX-License-Identifier: GPL-2.0
/*
 * HMAC, the KDFs, and what hashes are for. HKDF and TLS 1.2's PRF have HMAC inlined, so their
 * HMACs are worked out from their arguments.
 */
#include <limits.h>
#include <openssl/obj_mac.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"

/* These came after the fork, so OpenSSL numbers them otherwise. */
#define BORING_SHA512_256	962
#define AWS_LC_SHA3_224		965
#define AWS_LC_SHA512_224	978

#define EVP_MD_SIZE		4
#define MAX_BLOCKS		32

/* That of the EVP_MD in POINTER. TLS 1.0's PRF goes by its weaker half. */
static void hmac_of(struct program *program)
{
	static const struct pair hmacs[] = {
		{ NID_md4, PAI_HMAC_MD4 }, { NID_md5, PAI_HMAC_MD5 },
		{ NID_md5_sha1, PAI_HMAC_MD5 },
		{ NID_ripemd160, PAI_HMAC_RMD160 }, { NID_sha1, PAI_HMAC_SHA1 },
		{ NID_sha224, PAI_HMAC_SHA224 }, { NID_sha256, PAI_HMAC_SHA256 },
		{ NID_sha384, PAI_HMAC_SHA384 }, { NID_sha512, PAI_HMAC_SHA512 },
		{ AWS_LC_SHA512_224, PAI_HMAC_SHA512_224 },
		{ BORING_SHA512_256, PAI_HMAC_SHA512_256 },
		{ AWS_LC_SHA3_224, PAI_HMAC_SHA3_224 }, { AWS_LC_SHA3_224 + 1, PAI_HMAC_SHA3_256 },
		{ AWS_LC_SHA3_224 + 2, PAI_HMAC_SHA3_384 },
		{ AWS_LC_SHA3_224 + 3, PAI_HMAC_SHA3_512 }, {}
	};

	END_IF(SKIP_EQ, POINTER, 0);
	if (!LAYOUT->names_digests)
		return;
	step(program, OP(LOAD32), NUMBER, POINTER, 0);
	step_lookup(program, COUNTER, NUMBER, hmacs, PAI_OTHER_MAC);
}

/* An HMAC_CTX begins with its EVP_MD. */
static void by_context(struct program *program)
{
	step(program, OP(LOAD64), POINTER, CONTEXT, 0);
	hmac_of(program);
}

static void by_digest(struct program *program)
{
	step(program, OP(ADD), POINTER, CONTEXT, 0);
	hmac_of(program);
}

static void add(struct program *program, enum variable to, int from)
{
	step(program, OP(SCALE), to, from, 1);
}

/* OBJECT becomes the size of a block of output. The rule ends if that is unknown. */
static void block_size(struct program *program)
{
	static const struct pair sizes[] = {
		{ PAI_HMAC_MD4, 16 }, { PAI_HMAC_MD5, 16 }, { PAI_HMAC_RMD160, 20 },
		{ PAI_HMAC_SHA1, 20 }, { PAI_HMAC_SHA224, 28 }, { PAI_HMAC_SHA256, 32 },
		{ PAI_HMAC_SHA384, 48 }, { PAI_HMAC_SHA512, 64 }, { PAI_HMAC_SHA512_224, 28 },
		{ PAI_HMAC_SHA512_256, 32 }, { PAI_HMAC_SHA3_224, 28 }, { PAI_HMAC_SHA3_256, 32 },
		{ PAI_HMAC_SHA3_384, 48 }, { PAI_HMAC_SHA3_512, 64 }, {}
	};

	by_digest(program);
	step_lookup(program, OBJECT, COUNTER, sizes, 0);
	END_IF(SKIP_EQ, OBJECT, 0);
}

/* Each block after the first takes @ops HMACs, of NUMBER bytes in all. Steps cannot loop. */
static void further_blocks(struct program *program, int length, int ops)
{
	step(program, OP(ADD), POINTER, argument(program, length), -1);
	step(program, OP(SET), SPARE, SPARE, 0);
	step(program, OP(SCALE), OBJECT, SPARE, -1);
	for (int blocks = 2; blocks <= MAX_BLOCKS; blocks++) {
		add(program, POINTER, OBJECT);
		END_IF(SKIP_GT, POINTER, INT_MAX);
		add(program, BYTES, NUMBER);
		if (blocks * ops <= PAI_CRYPTO_MAX_OPS)
			step(program, OP(SET), OPS, OPS, blocks * ops);
	}
}

/* A block is the HMAC of the one before, the info and a byte. */
static void hkdf_expand(struct program *program)
{
	block_size(program);
	step(program, OP(ADD), BYTES, argument(program, 7), 1);
	step(program, OP(ADD), NUMBER, BYTES, 0);
	add(program, NUMBER, OBJECT);
	further_blocks(program, 2, 1);
}

/* A block is the HMAC of a link and the seed. A link is that of the one before, or of the seed. */
static void tls_prf(struct program *program)
{
	block_size(program);
	step(program, OP(SET), OPS, OPS, 2);
	step(program, OP(ADD), NUMBER, argument(program, 7), 0);
	add(program, NUMBER, argument(program, 9));
	add(program, NUMBER, argument(program, 11));
	step(program, OP(ADD), BYTES, NUMBER, 0);
	step(program, OP(SCALE), BYTES, OBJECT, 2);
	add(program, NUMBER, OBJECT);
	add(program, NUMBER, OBJECT);
	further_blocks(program, 3, 2);
}

static void for_kdf(struct program *program)
{
	step_set_field(program, FIELD_PURPOSE, FOR_KDF);
}

/* The rule's value is the KDF, and its key the argument that has the cost. */
static void derivation(struct program *program)
{
	step_set_field(program, FIELD_KDF, program->rule->value);
	step(program, OP(INT), NUMBER, KEY, 0);
	step_field(program, FIELD_COST, NUMBER);
	if (program->rule->value == KDF_SCRYPT)
		step_field(program, FIELD_MEMORY, argument(program, 6));
}

/* Without a password, it only tells the size of the key. */
static void bytes_to_key(struct program *program)
{
	END_IF(SKIP_EQ, argument(program, 4), 0);
	derivation(program);
}

#define HMACS(how, digest, ...)	WHOLE(PAI_OTHER_MAC, how, .context = (digest), __VA_ARGS__)
#define DERIVES(kdf, how, cost)	\
	{ 0, PROBE(EVENT) | PROBE(STAYS), .purpose = FOR_KDF, .describe = (how), .key = (cost), \
	  .value = KDF_##kdf }

static const struct entry entries[] = {
	{ "HMAC", HMACS(by_digest, 1, .length = 5) },
	{ "HMAC_Init_ex", SETUP },
	{ "HMAC_Update",
	  { PAI_OTHER_MAC, 0, by_context, .context = 1, .length = 3, .jumps = TO_HASH_UPDATE } },
	{ "HMAC_Final", HMACS(by_context, 1) },
	{ "HKDF_extract", HMACS(by_digest, 3, .length = 5, .describe = for_kdf) },
	{ "HKDF_expand", HMACS(hkdf_expand, 3, .describe = for_kdf) },
	{ "CRYPTO_tls1_prf", HMACS(tls_prf, 1, .describe = for_kdf) },
	{ "CRYPTO_poly1305_update", { PAI_POLY1305, .length = 3 } },
	{ "CRYPTO_poly1305_finish", WHOLE(PAI_POLY1305) },
	{ "SIPHASH_24", WHOLE(PAI_SIPHASH, .length = 3) },

	{ "PKCS5_PBKDF2_HMAC", DERIVES(PBKDF2, derivation, 5) },
	{ "EVP_PBE_scrypt", DERIVES(SCRYPT, derivation, 5) },
	{ "EVP_BytesToKey", DERIVES(BYTES_TO_KEY, bytes_to_key, 6) },
	{ "HKDF", SERVES(KDF) },
	{ "SSHKDF", SERVES(KDF) },
	{ "SSKDF_digest", SERVES(KDF) },
	{ "SSKDF_hmac", SERVES(KDF) },
	{ "KBKDF_ctr_hmac", SERVES(KDF) },

	{ "EVP_SignFinal", SERVES(SIGNATURE) },
	{ "EVP_VerifyFinal", SERVES(SIGNATURE) },
	{ "EVP_DigestSign", SERVES(SIGNATURE) },
	{ "EVP_DigestVerify", SERVES(SIGNATURE) },
	{ "EVP_DigestSignFinal", SERVES(SIGNATURE) },
	{ "EVP_DigestVerifyFinal", SERVES(SIGNATURE) },
	{ "ASN1_item_sign_ctx", SERVES(CERTIFICATE) },
	{ "ASN1_item_verify", SERVES(CERTIFICATE) },
	{ "X509_sign_ctx", SERVES(CERTIFICATE) },
	{ "X509_verify", SERVES(CERTIFICATE) },
	{ "ASN1_item_digest", SERVES(FINGERPRINT) },
	{ "X509_digest", SERVES(FINGERPRINT) },
	{ "X509_NAME_hash", SERVES(FINGERPRINT) },
	{ "X509_NAME_hash_old", SERVES(FINGERPRINT) },
	{ "X509V3_EXT_nconf", SERVES(FINGERPRINT) },
	{ "X509V3_EXT_nconf_nid", SERVES(FINGERPRINT) },
	/* It ends in a jump to EVP_Digest(). */
	{ "X509_pubkey_digest", { 0, PROBE_FOR(FOR_FINGERPRINT), .purpose = FOR_FINGERPRINT } },
};

void boring_add_macs(struct plan *plan, struct finding *finding)
{
	struct layout *layout = plan->layout;

	layout->names_digests = boring_member(plan, "EVP_MD_type") == 0 ||
				boring_member(plan, "EVP_MD_size") == EVP_MD_SIZE;
	if (!layout->names_digests && boring_symbol(plan, "HMAC_Init_ex"))
		boring_caveat(finding, "its HMACs cannot be told apart");
	boring_add(plan, entries, ARRAY_SIZE(entries));
	/* It may jump to EVP_DigestUpdate(), which must hide nothing. */
	boring_mark(plan, boring_symbol(plan, "HMAC_Update"), PAI_CRYPTO_FRAME_HIDES);
}
