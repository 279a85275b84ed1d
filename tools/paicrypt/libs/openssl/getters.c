// SPDX-License-Identifier: GPL-2.0
/* The layout of libcrypto's structures, from the public functions that read them. */
#include <string.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

#define BIO_METHOD_WORDS 12

/* Which copies cannot be counted without a member. The others only lack a parameter. */
enum need { NEVER, ALWAYS, OLD, NEW, WITH_CMAC };

#define RETURNS(size)		FACT_RETURN, { 1, 1, size, { ANY_OFFSET } }
#define READS(size)		FACT_LOAD, { 1, 1, size, { ANY_OFFSET } }
#define LEADS_TO(size)		FACT_RETURN, { 1, 2, size, { ANY_OFFSET, ANY_OFFSET } }

/* @load says which of the pattern's loads is the member's. @old is the name in 1.1.1. */
static const struct getter {
	enum member member;
	enum need need;
	const char *name, *old;
	enum fact_kind kind;
	struct value pattern;
	int load;
} getters[] = {
	{ MD_NID, ALWAYS, "EVP_MD_get_type", "EVP_MD_type", RETURNS(4) },
	{ MD_CTX_MD, OLD, "EVP_MD_CTX_md", NULL, RETURNS(8) },
	{ HMAC_MD, ALWAYS, "HMAC_CTX_get_md", NULL, RETURNS(8) },
	{ CIPHER_NID, ALWAYS, "EVP_CIPHER_get_nid", "EVP_CIPHER_nid", RETURNS(4) },
	{ CIPHER_KEY_SIZE, NEVER, "EVP_CIPHER_get_key_length", "EVP_CIPHER_key_length",
	  RETURNS(4) },
	{ CIPHER_NAME, NEW, "EVP_CIPHER_get0_name", NULL, RETURNS(8) },
	{ CIPHER_CTX_CIPHER, ALWAYS, "EVP_CIPHER_CTX_get0_cipher", "EVP_CIPHER_CTX_cipher",
	  RETURNS(8) },
	{ CIPHER_CTX_ENCRYPTS, ALWAYS, "EVP_CIPHER_CTX_is_encrypting", "EVP_CIPHER_CTX_encrypting",
	  RETURNS(4) },
	{ CMAC_CIPHER_CTX, WITH_CMAC, "CMAC_CTX_get0_cipher_ctx", NULL, RETURNS(8) },
	{ BIGNUM_WORDS, NEVER, "BN_get_word", NULL, LEADS_TO(8) },
	{ BIGNUM_LENGTH, NEVER, "BN_is_zero", NULL, READS(4) },
	{ RSA_MODULUS, NEVER, "RSA_get0_n", NULL, RETURNS(8) },
	{ DH_PRIME, NEVER, "DH_get0_p", NULL, RETURNS(8) },
	{ DSA_PRIME, NEVER, "DSA_get0_p", NULL, RETURNS(8) },
	{ EC_KEY_GROUP, NEVER, "EC_KEY_get0_group", NULL, RETURNS(8) },
	{ GROUP_ORDER, NEVER, "EC_GROUP_get0_order", NULL, RETURNS(8) },
	{ GROUP_CURVE, NEVER, "EC_GROUP_get_curve_name", NULL, RETURNS(4) },
	{ X509_KEY, NEVER, "X509_get_X509_PUBKEY", NULL, RETURNS(8) },
	{ X509_SIGNATURE, NEVER, "X509_get_signature_nid", NULL, READS(8) },
	{ OBJECT_NID, NEVER, "OBJ_obj2nid", NULL, RETURNS(4) },
	{ X509_KEY_PKEY, NEVER, "X509_PUBKEY_get0", NULL, RETURNS(8) },
	{ PKEY_TYPE, NEVER, "EVP_PKEY_get_id", "EVP_PKEY_id", RETURNS(4) },
	{ PKEY_BITS, NEVER, "EVP_PKEY_get_bits", NULL, READS(4) },
	{ PKEY_KEY, NEVER, "EVP_PKEY_get0", NULL, RETURNS(8) },
	{ BIO_ITS_METHOD, NEVER, "BIO_method_type", NULL, LEADS_TO(4) },
	{ BIO_METHOD_TYPE, NEVER, "BIO_method_type", NULL, LEADS_TO(4), 1 },
	{ BIO_IS_SET, NEVER, "BIO_get_init", NULL, RETURNS(4) },
};

/*
 * A shared libssl is examined apart from its libcrypto, and shows nothing of that one's
 * structures. So it takes these, for versions 1, 3 and 4, and each libcrypto is held to them.
 */
static const struct {
	enum member member;
	int at[3];
} assumed[] = {
	{ X509_KEY, { 80, 80, 80 } }, { X509_SIGNATURE, { 136, 136, 136 } },
	{ OBJECT_NID, { 16, 16, 16 } }, { X509_KEY_PKEY, { 16, 16, 16 } },
	{ PKEY_TYPE, { 0, 0, 0 } }, { PKEY_BITS, { -1, 136, 120 } }, { PKEY_KEY, { 40, -1, -1 } },
	{ RSA_MODULUS, { 24, -1, -1 } }, { DSA_PRIME, { 8, -1, -1 } },
	{ EC_KEY_GROUP, { 24, -1, -1 } }, { GROUP_ORDER, { 16, -1, -1 } },
	{ BIGNUM_WORDS, { 0, -1, -1 } }, { BIGNUM_LENGTH, { 8, -1, -1 } },
	{ BIO_ITS_METHOD, { 0, 8, 8 } }, { BIO_METHOD_TYPE, { 0, 0, 0 } },
	{ BIO_IS_SET, { 32, 40, 40 } }, { BIO_DESCRIPTOR, { 48, 56, 56 } },
};

void openssl_assume_layout(struct layout *layout)
{
	for (size_t i = 0; i < ARRAY_SIZE(assumed); i++)
		layout->at[assumed[i].member] = assumed[i].at[layout->major == 1 ? 0 :
							      layout->major - 2];
}

static bool is_as_assumed(const struct layout *layout)
{
	struct layout libssl = *layout;

	openssl_assume_layout(&libssl);
	for (int i = 0; i < NR_MEMBERS; i++)
		if (libssl.at[i] >= 0 && layout->at[i] >= 0 && libssl.at[i] != layout->at[i])
			return false;
	return true;
}

/* It has no getter, but the socket's method passes it to write(). */
static int learn_descriptor(struct copy *copy)
{
	struct flow *flow = copy->flow;
	struct value method, passed = {};

	flow_follow(flow, openssl_function(copy, "BIO_s_socket"), 0);
	method = flow_value(flow, FACT_RETURN, VALUE_NUMBER(0));
	for (int i = 0; method.root && i < BIO_METHOD_WORDS && !passed.root; i++) {
		flow_follow(flow, flow_constant(flow, method.plus + 8 * i, 8), 0);
		passed = flow_given(flow, FACT_PASS, 1, VALUE_BEHIND(1, 4, ANY_OFFSET));
	}
	return value_offset(passed);
}

static bool is_needed(const struct copy *copy, enum need need)
{
	return need == ALWAYS || need == (copy->layout->major == 1 ? OLD : NEW) ||
	       (need == WITH_CMAC && openssl_function(copy, "CMAC_Update"));
}

const char *openssl_learn_getters(struct copy *copy)
{
	struct layout *layout = copy->layout;

	for (const struct getter *each = getters; each < getters + ARRAY_SIZE(getters); each++) {
		const char *name = layout->major == 1 && each->old ? each->old : each->name;
		struct value value;

		flow_follow(copy->flow, openssl_function(copy, name), 0);
		value = flow_value(copy->flow, each->kind, each->pattern);
		if (value.root)
			layout->at[each->member] = value.at[each->load];
		else if (is_needed(copy, each->need))
			return name;
	}
	layout->at[BIO_DESCRIPTOR] = learn_descriptor(copy);
	if (!copy->embedded && !is_as_assumed(layout))
		openssl_caveat(copy, "the certificates and peers of its libssl's handshakes are misread");
	return NULL;
}
