/* SPDX-License-Identifier: GPL-2.0 */
/* Part of ssl-work.c: the same work in 1.1.1, which has no providers. */

#define EVP_MD_fetch(library, name, query)	((EVP_MD *)digest_named(name))
#define EVP_CIPHER_fetch(library, name, query)	((EVP_CIPHER *)EVP_get_cipherbyname(name))
#define EVP_MD_get_flags			EVP_MD_flags
#define EVP_CIPHER_get_flags			EVP_CIPHER_flags
#define EVP_CIPHER_get_mode			EVP_CIPHER_mode
#define EVP_PKEY_is_a(key, name)		(EVP_PKEY_id(key) == key_type(name))
#define EVP_PKEY_derive_set_peer_ex(ctx, peer, check) EVP_PKEY_derive_set_peer(ctx, peer)
#define EVP_PKEY_CTX_new_from_name(library, name, query) EVP_PKEY_CTX_new_id(key_type(name), NULL)
#define EVP_PKEY_CTX_set_group_name(ctx, group)						\
	(*(group) == 'P' ? EVP_PKEY_CTX_set_ec_paramgen_curve_nid(ctx, NID_X9_62_prime256v1) :	\
			   EVP_PKEY_CTX_set_dh_nid(ctx, NID_ffdhe2048))
#define EVP_DigestSignInit_ex			start_signing
#define EVP_DigestVerifyInit_ex			start_verifying

static const EVP_MD *digest_named(const char *hash)
{
	if (!strncmp(hash, "BLAKE2", 6))
		return hash[6] == 'B' ? EVP_blake2b512() : EVP_blake2s256();
	return EVP_get_digestbyname(hash);
}

static int start_signing(EVP_MD_CTX *ctx, EVP_PKEY_CTX **options, const char *hash, void *library,
			 void *query, EVP_PKEY *with, void *settings)
{
	return EVP_DigestSignInit(ctx, options, EVP_get_digestbyname(hash), NULL, with);
}

static int start_verifying(EVP_MD_CTX *ctx, EVP_PKEY_CTX **options, const char *hash, void *library,
			   void *query, EVP_PKEY *with, void *settings)
{
	return EVP_DigestVerifyInit(ctx, options, EVP_get_digestbyname(hash), NULL, with);
}

static int key_type(const char *type)
{
	int nid;

	CHECK(EVP_PKEY_asn1_get0_info(&nid, NULL, NULL, NULL, NULL,
				      EVP_PKEY_asn1_find_str(NULL, type, -1)));
	return nid;
}

static void load_providers(void)
{
}

/* A MAC is a kind of key. */
static void mac_setup(void)
{
	const EVP_CIPHER *block = EVP_get_cipherbyname(second_name());

	pkey = block ? EVP_PKEY_new_CMAC_key(NULL, key, EVP_CIPHER_key_length(block), block) :
	       EVP_PKEY_new_raw_private_key(key_type(name), NULL, key,
					    strcmp(name, "SIPHASH") ? 32 : 16);
	CHECK(pkey);
}

static void known_mac_caller(void)
{
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();

	CHECK(EVP_DigestSignInit(ctx, NULL, digest_named(second_name()), NULL, pkey));
	CHECK(EVP_DigestSignUpdate(ctx, in, size / 2) &&
	      EVP_DigestSignUpdate(ctx, in, size - size / 2));
	CHECK(EVP_DigestSignFinal(ctx, NULL, &made_size) &&
	      EVP_DigestSignFinal(ctx, out, &made_size));
	EVP_MD_CTX_free(ctx);
}

/* With the costs of ssl-kdf.h. */
static void kdf(void)
{
	if (!strcmp(name, "SCRYPT"))
		CHECK(EVP_PBE_scrypt((char *)key, 32, key, 16, 16, 1, 1, 0, out, 32));
	else
		CHECK(PKCS5_PBKDF2_HMAC((char *)key, 32, key, 16, 3, EVP_sha256(), 32, out));
}
