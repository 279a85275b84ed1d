/* SPDX-License-Identifier: GPL-2.0 */
/* Part of ssl-work.c: public keys. NAME is the kind of key. */

static int key_bits(void)
{
	return atoi(getenv("KEY_BITS") ?: "1024");
}

/* They take long to make. */
static EVP_PKEY *dsa_parameters(void)
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, "DSA", NULL);
	static EVP_PKEY *kept;

	CHECK(kept || (EVP_PKEY_paramgen_init(ctx) > 0 &&
		       EVP_PKEY_CTX_set_dsa_paramgen_bits(ctx, key_bits()) > 0 &&
		       EVP_PKEY_paramgen(ctx, &kept) > 0));
	EVP_PKEY_CTX_free(ctx);
	return kept;
}

static EVP_PKEY *new_key(const char *type)
{
	EVP_PKEY_CTX *ctx = strcmp(type, "DSA") ? EVP_PKEY_CTX_new_from_name(NULL, type, NULL) :
						  EVP_PKEY_CTX_new(dsa_parameters(), NULL);
	EVP_PKEY *new = NULL;

	CHECK(ctx && EVP_PKEY_keygen_init(ctx) > 0);
	if (!strncmp(type, "RSA", 3))
		CHECK(EVP_PKEY_CTX_set_rsa_keygen_bits(ctx, key_bits()) > 0);
	else if (!strcmp(type, "EC") || !strncmp(type, "DH", 2))
		CHECK(EVP_PKEY_CTX_set_group_name(ctx, *type == 'E' ? "P-256" : "ffdhe2048") > 0);
	CHECK(EVP_PKEY_keygen(ctx, &new) > 0);
	EVP_PKEY_CTX_free(ctx);
	return new;
}

static void keygen(void)
{
	EVP_PKEY_free(new_key(name));
}

static void key_setup(void)
{
	if (!pkey || !EVP_PKEY_is_a(pkey, name))
		pkey = new_key(name);
}

static void load_key(void)
{
	unsigned char *end = made;
	const unsigned char *start = made;
	int length = i2d_PrivateKey(pkey, &end);
	EVP_PKEY *copy = d2i_AutoPrivateKey(NULL, &start, length);

	CHECK(copy);
	EVP_PKEY_free(copy);
}

/* The second name is the message's hash. RSA pads with PSS, which hashes much more. */
static void signature(bool verify)
{
	const char *hash = *second_name() ? second_name() : NULL;
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();
	EVP_PKEY_CTX *options;

	CHECK((verify ? EVP_DigestVerifyInit_ex : EVP_DigestSignInit_ex)
	      (ctx, &options, hash, NULL, NULL, pkey, NULL) > 0);
	if (!strcmp(name, "RSA"))
		CHECK(EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) > 0);
	if (verify)
		CHECK(EVP_DigestVerify(ctx, made, made_size, in, size) > 0);
	else
		CHECK(EVP_DigestSign(ctx, NULL, &made_size, in, size) > 0 &&
		      EVP_DigestSign(ctx, made, &made_size, in, size) > 0);
	EVP_MD_CTX_free(ctx);
}

static void sign(void)
{
	signature(false);
}

static void verify(void)
{
	signature(true);
}

static void verify_setup(void)
{
	key_setup();
	sign();
}

static void derive_setup(void)
{
	key_setup();
	peer = new_key(name);
}

static void derive(void)
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(pkey, NULL);

	CHECK(EVP_PKEY_derive_init(ctx) > 0 && EVP_PKEY_derive_set_peer_ex(ctx, peer, 0) > 0);
	CHECK(EVP_PKEY_derive(ctx, NULL, &made_size) > 0 &&
	      EVP_PKEY_derive(ctx, out, &made_size) > 0);
	EVP_PKEY_CTX_free(ctx);
}

/* Encrypts and decrypts. RSA pads with OAEP, which hashes. */
static void seal(void)
{
	bool rsa = !strcmp(name, "RSA");
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(pkey, NULL);
	size_t room = MAX_SIZE;

	CHECK(EVP_PKEY_encrypt_init(ctx) > 0 &&
	      (!rsa || EVP_PKEY_CTX_set_rsa_padding(ctx, RSA_PKCS1_OAEP_PADDING) > 0));
	CHECK(EVP_PKEY_encrypt(ctx, NULL, &made_size, in, size) > 0 &&
	      EVP_PKEY_encrypt(ctx, made, &made_size, in, size) > 0);
	CHECK(EVP_PKEY_decrypt_init(ctx) > 0 &&
	      (!rsa || EVP_PKEY_CTX_set_rsa_padding(ctx, RSA_PKCS1_OAEP_PADDING) > 0));
	CHECK(EVP_PKEY_decrypt(ctx, out, &room, made, made_size) > 0);
	EVP_PKEY_CTX_free(ctx);
}
