// SPDX-License-Identifier: GPL-2.0
/*
 * Most algorithms have no exported name. We take their addresses from a provider's tables.
 */
#include <fnmatch.h>
#include <string.h>

#include "base/util.h"
#include "libs/names.h"
#include "libs/openssl/openssl.h"

/* Sets of function numbers, as <openssl/core_dispatch.h> has them. */
#define DIGEST_UPDATE		FN(3)
#define DIGEST_FINAL		FN(4)
#define DIGEST_SQUEEZE		FN(14)
#define CIPHER_INIT		(FN(2) | FN(3))
#define CIPHER_ANY_WORK		(CIPHER_INIT | FN(4) | FN(5) | FN(6))
#define MAC_SET_KEY		(FN(4) | FN(9))
#define MAC_UPDATE		FN(5)
#define MAC_FINAL		FN(6)
#define RAND_SEED		(FN(3) | FN(6))
#define RAND_GENERATE		FN(5)
#define KEYS_GENERATE		FN(6)
#define KEYS_LOAD_OR_CHECK	(FN(8) | FN(13) | FN(22) | FN(40))
#define DECODE			FN(11)
#define KDF_DERIVE		FN(5)
#define SIGN			(FN(3) | FN(11))
#define SIGN_FINAL		(FN(10) | FN(29))
#define VERIFY			(FN(5) | FN(7) | FN(15))
#define VERIFY_FINAL		(FN(14) | FN(32))
#define ENCRYPT			FN(3)
#define DECRYPT			FN(5)
#define DERIVE			FN(3)

#define HASH(names, counter)								\
	{ names, ANY, DIGEST_UPDATE, UPDATE(counter, 0) },				\
	{ names, ANY, DIGEST_FINAL, FINAL(counter, 0) }

#define MAC(names, counter, to)								\
	{ names, ANY, MAC_SET_KEY, SETUP },						\
	{ names, ANY, MAC_UPDATE, { counter, RULE_HIDES, .length = 3, .jumps = to } },	\
	{ names, ANY, MAC_FINAL, WHOLE(counter) }

#define PLAIN_MAC(names, counter)							\
	{ names, OTHER, MAC_UPDATE, { counter, .length = 3 } },				\
	{ names, OTHER, MAC_FINAL, { counter, PROBE(OP) } }

#define SIGNS(names, counter, ...)							\
	{ names, SIGNATURE, SIGN | SIGN_FINAL, SLOW(counter, .output = 2, __VA_ARGS__) },\
	{ names, SIGNATURE, VERIFY | VERIFY_FINAL, SLOW((counter) + 1, __VA_ARGS__) }

#define HASH_THEN(counter, kind, ...)							\
	{ counter, PUBLIC_KEY | PROBE(MESSAGE), .purpose = FOR_SIGNATURE, .context = 1,	\
	  WITHIN(kind), __VA_ARGS__ }

#define SIGNS_HASH(names, counter, kind, how)						\
	{ names, SIGNATURE, SIGN, HASH_THEN(counter, kind, .read = how, .output = 2) },	\
	{ names, SIGNATURE, SIGN_FINAL, HASH_THEN(counter, kind, .output = 2) },	\
	{ names, SIGNATURE, VERIFY, HASH_THEN((counter) + 1, kind, .read = how) },	\
	{ names, SIGNATURE, VERIFY_FINAL, HASH_THEN((counter) + 1, kind) }

#define ENCRYPTS(names, counter, ...)							\
	{ names, OTHER, ENCRYPT, SLOW(counter, .output = 2, __VA_ARGS__) },		\
	{ names, OTHER, DECRYPT, SLOW((counter) + 1, .output = 2, __VA_ARGS__) }

/* libcrypto has these where it exports them. */
#define IN_FIPS(names, table, functions, ...) { names, table, functions, __VA_ARGS__, .fips = true }

static void never_hashes(struct program *program)
{
	step(program, OP(SET), PLAIN, PLAIN, 1);
}

/* Hybrids and KDFs count as the algorithms that they are made of. */
static const struct provided {
	const char *name;	/* a pattern for an algorithm's first name */
	enum table table;
	__u64 functions;
	struct rule rule;
	bool required, fips;
} provided[] = {
	/* SHA-3, SHAKE and Keccak share these. */
	{ "SHA3-256", ANY, DIGEST_UPDATE, UPDATE(0, 0, .read = openssl_keccak), true },
	{ "SHA3-256", ANY, DIGEST_FINAL, FINAL(0, 0, openssl_keccak, .context = 1), true },
	{ "SHAKE-128", ANY, DIGEST_SQUEEZE, FINAL(0, 0, openssl_squeeze, .context = 1) },
	HASH("BLAKE2B-512", PAI_BLAKE2B),
	HASH("BLAKE2S-256", PAI_BLAKE2S),
	HASH("SM3", PAI_SM3),
	{ "MD5-SHA1", ANY, DIGEST_UPDATE,
	  UPDATE(PAI_MD5_SHA1, RULE_HIDES, .jumps = TO_HASH_UPDATE) },
	{ "MD5-SHA1", ANY, DIGEST_FINAL, FINAL(PAI_MD5_SHA1, RULE_HIDES) },

	{ "CMAC", OTHER, MAC_SET_KEY, SETUP },
	MAC("GMAC", PAI_AES_GMAC, 0),
	MAC("KMAC-[12][25][86]", PAI_KMAC, TO_HASH_UPDATE),
	MAC("BLAKE2BMAC", PAI_BLAKE2B, TO_HASH_UPDATE),
	MAC("BLAKE2SMAC", PAI_BLAKE2S, TO_HASH_UPDATE),
	PLAIN_MAC("POLY1305", PAI_POLY1305),
	PLAIN_MAC("SIPHASH", PAI_SIPHASH),

	/* Counted in EVP, and made of further calls to EVP. */
	{ "AES-128-*SIV", ANY, CIPHER_ANY_WORK, SETUP },
	/* These may call AES_encrypt(), and EVP may jump to them and leave no frame of its own. */
	{ "AES-128-GCM", ANY, CIPHER_INIT, SETUP },
	{ "AES-128-OCB", ANY, CIPHER_INIT, SETUP },

	{ "*-DRBG", ANY, RAND_SEED, SETUP },
	{ "*-DRBG", ANY, RAND_GENERATE, WHOLE(PAI_DRBG, .length = 3), true },

	SIGNS_HASH("RSA*", PAI_RSA_SIGN, rsa, openssl_signature),
	SIGNS_HASH("DSA*", PAI_DSA_SIGN, dsa, openssl_signature),
	SIGNS_HASH("ECDSA*", PAI_ECDSA_SIGN, ec, openssl_signature),
	SIGNS_HASH("SM2", PAI_SM2_SIGN, ec, never_hashes),
	SIGNS("ED25519*", PAI_ED25519_SIGN),
	SIGNS("ED448*", PAI_ED448_SIGN),
	SIGNS("ML-DSA-*", PAI_ML_DSA_SIGN, WITHIN(ml_dsa)),
	SIGNS("SLH-DSA-*", PAI_SLH_DSA_SIGN, WITHIN(slh_dsa)),
	ENCRYPTS("RSA", PAI_RSA_ENC, WITHIN(rsa)),
	ENCRYPTS("SM2", PAI_SM2_ENC, WITHIN(ec)),
	ENCRYPTS("ML-KEM-*", PAI_ML_KEM_ENCAP, WITHIN(ml_kem)),
	{ "*MLKEM*", OTHER, ENCRYPT | DECRYPT, SERVES(HYBRID) },
	{ "*MLKEM*", KEYS, KEYS_GENERATE, SERVES(HYBRID) },

	{ "PBKDF2", OTHER, KDF_DERIVE, DERIVES(pbkdf2, .key = 1), true },
	{ "SCRYPT", OTHER, KDF_DERIVE, DERIVES(scrypt, .key = 1) },
	{ "ARGON2*", OTHER, KDF_DERIVE, DERIVES(argon2, .key = 1) },
	{ "TLS1-PRF", OTHER, KDF_DERIVE, SERVES(KDF) },
	{ "*KDF*", OTHER, KDF_DERIVE, SERVES(KDF) },

	{ "RSA", KEYS, KEYS_GENERATE, SLOW(PAI_RSA_KEYGEN, WITH(keygen_bits, 1)) },
	{ "X25519", KEYS, KEYS_GENERATE, SLOW(PAI_X25519_KEYGEN) },
	{ "X448", KEYS, KEYS_GENERATE, SLOW(PAI_X448_KEYGEN) },
	{ "ED25519", KEYS, KEYS_GENERATE, SLOW(PAI_ED25519_KEYGEN) },
	{ "ED448", KEYS, KEYS_GENERATE, SLOW(PAI_ED448_KEYGEN) },
	{ "ML-KEM-*", KEYS, KEYS_GENERATE, SLOW(PAI_ML_KEM_KEYGEN, WITH(ml_kem_keygen, 1)) },
	{ "ML-DSA-*", KEYS, KEYS_GENERATE, SLOW(PAI_ML_DSA_KEYGEN, WITH(named_set, 0)) },
	{ "SLH-DSA-*", KEYS, KEYS_GENERATE, SLOW(PAI_SLH_DSA_KEYGEN, WITH(named_set, 0)) },
	/* These keys are hashed or expanded as they are loaded. */
	{ "ED[24]*", KEYS, KEYS_LOAD_OR_CHECK, SETUP },
	{ "*-DSA-*", KEYS, KEYS_LOAD_OR_CHECK, SETUP },
	{ "ML-KEM-*", KEYS, KEYS_LOAD_OR_CHECK, SETUP },
	{ "*MLKEM*", KEYS, KEYS_LOAD_OR_CHECK, SETUP },
	{ "ED25519", DECODER, DECODE, SETUP },

	/* SHA-224's update jumps to SHA-256's, and those of the rest to SHA-512's. */
	IN_FIPS("SHA1", ANY, DIGEST_UPDATE, UPDATE(PAI_SHA1, 0), true),
	IN_FIPS("SHA2-256", ANY, DIGEST_UPDATE, UPDATE(PAI_SHA256, 0, .read = openssl_sha256),
		true),
	IN_FIPS("SHA2-512", ANY, DIGEST_UPDATE, UPDATE(PAI_SHA512, 0, .read = openssl_sha512),
		true),
	IN_FIPS("SHA1", ANY, DIGEST_FINAL, FINAL(PAI_SHA1, 0)),
	IN_FIPS("SHA2-2*", ANY, DIGEST_FINAL, FINAL(PAI_SHA256, 0, openssl_sha256, .context = 1)),
	IN_FIPS("SHA2-[35]*", ANY, DIGEST_FINAL,
		FINAL(PAI_SHA512, 0, openssl_sha512, .context = 1)),
	IN_FIPS("DH", EXCHANGE, DERIVE, SLOW(PAI_DH, .output = 2, WITHIN(dh))),
	IN_FIPS("DSA", KEYS, KEYS_GENERATE, SLOW(PAI_DSA_KEYGEN, WITH(dsa_parameters, 1))),
};

/* False if the rule would have to read what was not found. */
static bool can_read(struct copy *copy, const struct rule *rule)
{
	const int *at = copy->layout->at;

	if (rule->read != openssl_keccak && rule->read != openssl_squeeze)
		return true;
	if (at[KECCAK_BLOCK_SIZE] >= 0 && at[KECCAK_PAD] >= 0 &&
	    (rule->read == openssl_keccak || at[KECCAK_STATE] >= 0))
		return true;
	openssl_caveat(copy, "SHA-3 is not counted: the layout of its context was not found");
	return false;
}

/* False if there is no such function. @key is where a context has its key. */
static bool add_provided(struct copy *copy, const struct provided *wanted, int key)
{
	struct rule rule = wanted->rule;
	struct plan *plan = copy->plan;
	bool found = false;

	if (rule.value == SOMEWHERE)
		rule.value = key;
	/* For a MAC this would hide the next HMAC or CMAC, which is jumped to from there. */
	if ((rule.flags & PUBLIC_KEY) == PUBLIC_KEY)
		rule.jumps |= TO_EXPORTED;
	for (size_t i = 0; i < copy->nr_algorithms; i++) {
		const struct algorithm *algorithm = &copy->algorithms[i];
		__u64 has = algorithm->has & wanted->functions;

		if ((wanted->table != ANY && wanted->table != algorithm->table) || !has ||
		    fnmatch(wanted->name, algorithm->name, 0))
			continue;
		if (!can_read(copy, &rule))
			return true;
		if (rule.describe == openssl_named_set)
			rule.value = parameter_set_by_name(algorithm->name);
		for (int number = 0; number < MAX_FUNCTIONS; number++)
			if (has & FN(number) &&
			    plan_add(plan, algorithm_function(copy, algorithm, number), &rule))
				found = true;
	}
	return found;
}

const char *openssl_add_provided(struct copy *copy)
{
	const struct provided *learnt = NULL;
	int key = SOMEWHERE;

	for (const struct provided *wanted = provided; wanted < provided + ARRAY_SIZE(provided);
	     wanted++) {
		if (wanted->fips > copy->layout->fips)
			continue;
		if (wanted->rule.value == SOMEWHERE &&
		    (!learnt || learnt->table != wanted->table ||
		     strcmp(learnt->name, wanted->name))) {
			key = openssl_learn_key(copy, wanted->name, wanted->table);
			learnt = wanted;
		}
		if (!add_provided(copy, wanted, key) && wanted->required)
			return wanted->name;
	}
	if (openssl_provided(copy, "*", SIGNATURE, SIGN_MESSAGE_INIT) &&
	    copy->layout->at[SIGNATURE_OPERATION] < 0)
		return "the kind of a signature's input";
	return openssl_add_hidden(copy);
}
