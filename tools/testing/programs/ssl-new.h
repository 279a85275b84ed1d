/* SPDX-License-Identifier: GPL-2.0 */
/* Part of ssl-work.c: the calls that came with providers, or later. */
#include <dlfcn.h>
#include <openssl/hpke.h>
#include <openssl/provider.h>

/* 3.0 lacks it. */
#ifdef STATIC
#define NEWER(function)	(function)
#else
#define NEWER(function)	((typeof(function) *)dlsym(RTLD_DEFAULT, #function))
#endif

#include "ssl-kdf.h"

static void load_providers(void)
{
	CHECK(OSSL_PROVIDER_load(NULL, "default") && OSSL_PROVIDER_load(NULL, "legacy"));
}

static void squeeze(void)
{
	typeof(EVP_DigestSqueeze) *more = NEWER(EVP_DigestSqueeze);
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();

	CHECK(EVP_DigestInit_ex(ctx, md, NULL) && EVP_DigestUpdate(ctx, in, size));
	CHECK(more(ctx, out, 10) && more(ctx, out, 500));
	EVP_MD_CTX_free(ctx);
}

static struct evp_mac_ctx_st *mac;

static void mac_setup(void)
{
	OSSL_PARAM params[3] = {};

	if (*second_name())
		params[0] = OSSL_PARAM_construct_utf8_string(strcmp(name, "HMAC") ? "cipher" : "digest",
							     (char *)second_name(), 0);
	mac = EVP_MAC_CTX_new(EVP_MAC_fetch(NULL, name, NULL));
	CHECK(mac && EVP_MAC_CTX_set_params(mac, params));
}

static void known_mac_caller(void)
{
	OSSL_PARAM iv[] = { OSSL_PARAM_octet_string("iv", key, 12), OSSL_PARAM_END };
	size_t key_size = strstr(second_name(), "DES") ? 24 : strcmp(name, "SIPHASH") ? 32 : 16;

	CHECK(EVP_MAC_init(mac, key, key_size, strcmp(name, "GMAC") ? NULL : iv));
	CHECK(EVP_MAC_update(mac, in, size / 2) && EVP_MAC_update(mac, in, 0) &&
	      EVP_MAC_update(mac, in, size - size / 2));
	CHECK(EVP_MAC_final(mac, out, &made_size, MAX_SIZE));
}

/* The second name is the signature's algorithm, which includes its hash. */
static void message(bool verify, bool pieces)
{
	EVP_SIGNATURE *algorithm = EVP_SIGNATURE_fetch(NULL, second_name(), NULL);
	OSSL_PARAM context[] = {
		OSSL_PARAM_octet_string("context-string", key, 4), OSSL_PARAM_END
	};
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(pkey, NULL);

	CHECK((verify ? NEWER(EVP_PKEY_verify_message_init) : NEWER(EVP_PKEY_sign_message_init))
	      (ctx, algorithm, strstr(second_name(), "ctx") ? context : NULL) > 0);
	if (verify && pieces)
		CHECK(NEWER(EVP_PKEY_CTX_set_signature)(ctx, made, made_size) > 0 &&
		      NEWER(EVP_PKEY_verify_message_update)(ctx, in, size) > 0 &&
		      NEWER(EVP_PKEY_verify_message_final)(ctx) > 0);
	else if (verify)
		CHECK(EVP_PKEY_verify(ctx, made, made_size, in, size) > 0);
	else if (pieces)
		CHECK(NEWER(EVP_PKEY_sign_message_update)(ctx, in, size) > 0 &&
		      NEWER(EVP_PKEY_sign_message_final)(ctx, NULL, &made_size) > 0 &&
		      NEWER(EVP_PKEY_sign_message_final)(ctx, made, &made_size) > 0);
	else
		CHECK(EVP_PKEY_sign(ctx, NULL, &made_size, in, size) > 0 &&
		      EVP_PKEY_sign(ctx, made, &made_size, in, size) > 0);
	EVP_PKEY_CTX_free(ctx);
	EVP_SIGNATURE_free(algorithm);
}

static void sign_message(void)
{
	message(false, false);
}

static void sign_pieces(void)
{
	message(false, true);
}

static void verify_message(void)
{
	message(true, false);
}

static void verify_pieces(void)
{
	message(true, true);
}

static void message_setup(void)
{
	key_setup();
	sign_message();
}

/* There and back. */
static void kem(void)
{
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new(pkey, NULL);
	size_t secret;

	CHECK(EVP_PKEY_encapsulate_init(ctx, NULL) > 0);
	CHECK(EVP_PKEY_encapsulate(ctx, NULL, &made_size, NULL, &secret) > 0 &&
	      EVP_PKEY_encapsulate(ctx, made, &made_size, out, &secret) > 0);
	CHECK(EVP_PKEY_decapsulate_init(ctx, NULL) > 0);
	CHECK(EVP_PKEY_decapsulate(ctx, NULL, &secret, made, made_size) > 0 &&
	      EVP_PKEY_decapsulate(ctx, out, &secret, made, made_size) > 0);
	EVP_PKEY_CTX_free(ctx);
}

static OSSL_HPKE_SUITE suite;

/* NAME is a suite, such as "x25519,hkdf-sha256,aes-128-gcm". */
static void hpke_setup(void)
{
	EVP_PKEY *own;

	made_size = MAX_SIZE;
	CHECK(NEWER(OSSL_HPKE_str2suite)(name, &suite) &&
	      NEWER(OSSL_HPKE_keygen)(suite, made, &made_size, &own, NULL, 0, NULL, NULL));
}

static void hpke(void)
{
	OSSL_HPKE_CTX *ctx = NEWER(OSSL_HPKE_CTX_new)(OSSL_HPKE_MODE_BASE, suite,
						      OSSL_HPKE_ROLE_SENDER, NULL, NULL);
	size_t room = MAX_SIZE;

	CHECK(NEWER(OSSL_HPKE_encap)(ctx, out, &room, made, made_size, NULL, 0));
	NEWER(OSSL_HPKE_CTX_free)(ctx);
}
