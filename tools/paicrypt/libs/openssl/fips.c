// SPDX-License-Identifier: GPL-2.0
/*
 * The FIPS provider has its own copy of libcrypto's structures, and exports no getter.
 * Their layout shows where its functions tell their sizes.
 */
#include "libs/openssl/openssl.h"

/* As <openssl/core_dispatch.h> has them. */
enum { SIGN_START = 2, SIGN = 3, KEYS_TEMPLATE = 3, MAC_GET = 8, KEYS_GET = 11 };

/* The members along the one way of its length, from its @first load on. */
static bool learn_way(struct copy *copy, struct value pattern, int first,
		      const enum member *members)
{
	struct value value = flow_value(copy->flow, FACT_LOAD, pattern);

	for (int i = first; value.root && i < value.loads; i++)
		copy->layout->at[members[i - first]] = value.at[i];
	return value.root;
}

#define ANY_2	ANY_OFFSET, ANY_OFFSET
#define LEARN_WAY(pattern, first, ...) \
	learn_way(copy, pattern, first, (const enum member[]){ __VA_ARGS__ })

/* A key tells its size from one BIGNUM, of which it reads the top word. */
static void learn_modulus(struct copy *copy, const char *name, enum member modulus)
{
	int *at = copy->layout->at;
	struct value word;

	openssl_follow(copy, name, KEYS, KEYS_GET, 1);
	word = flow_value(copy->flow, FACT_LOAD, VALUE_BEHIND(1, 8, ANY_OFFSET, 0, 0));
	if (!word.root ||
	    !flow_value(copy->flow, FACT_LOAD, VALUE_BEHIND(1, 4, word.at[0], 8)).root)
		return;
	at[modulus] = word.at[0];
	at[BIGNUM_WORDS] = 0;
	at[BIGNUM_LENGTH] = 8;
}

/* ECDSA asks whether its key's curve is approved, and takes a signature's size from the order. */
static void learn_curve(struct copy *copy)
{
	int key = openssl_learn_key(copy, "ECDSA", SIGNATURE), *at = copy->layout->at;
	struct value curve;

	openssl_follow(copy, "ECDSA", SIGNATURE, SIGN_START, 3);
	curve = flow_given(copy->flow, FACT_PASS, 1, VALUE_BEHIND(1, 4, key, ANY_2));
	if (key < 0 || !curve.root)
		return;
	at[EC_KEY_GROUP] = curve.at[1];
	at[GROUP_CURVE] = curve.at[2];
	openssl_follow(copy, "ECDSA", SIGNATURE, SIGN, 2);
	LEARN_WAY(VALUE_BEHIND(1, 8, key, curve.at[1], ANY_OFFSET), 2, GROUP_ORDER);
}

const char *openssl_learn_fips(struct copy *copy)
{
	struct value parameters = VALUE_ARGUMENT(2);
	int *at = copy->layout->at;

	openssl_follow(copy, "HMAC", OTHER, MAC_GET, 2);
	if (!LEARN_WAY(VALUE_BEHIND(1, 4, ANY_OFFSET, ANY_2), 1, HMAC_MD, MD_SIZE) ||
	    !LEARN_WAY(VALUE_BEHIND(1, 4, ANY_2), 1, MD_BLOCK_SIZE))
		return "the digest of an HMAC";
	openssl_follow(copy, "CMAC", OTHER, MAC_GET, 2);
	if (!LEARN_WAY(VALUE_BEHIND(1, 4, ANY_2, ANY_2), 1, CMAC_CIPHER_CTX, CIPHER_CTX_CIPHER,
		       CIPHER_BLOCK_SIZE))
		return "the cipher of a CMAC";
	learn_modulus(copy, "RSA", RSA_MODULUS);
	learn_modulus(copy, "DH", DH_PRIME);
	learn_modulus(copy, "DSA", DSA_PRIME);
	parameters.plus = at[DSA_PRIME];
	flow_follow(copy->flow, openssl_provided(copy, "DSA", KEYS, KEYS_TEMPLATE), 1);
	at[DSA_KEYGEN_PARAMETERS] = flow_kept(copy->flow, parameters, 8);
	learn_curve(copy);
	return NULL;
}
