// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in BoringSSL or AWS-LC.
 *
 *   boringssl-work all         some of everything, each printed as "COUNTER OPERATIONS BYTES"
 *   boringssl-work tls         handshakes with itself
 *   boringssl-work repeat N    N times SHA256_Update() of 64 bytes
 */
#include <openssl/aead.h>
#include <openssl/aes.h>
#include <openssl/cmac.h>
#include <openssl/curve25519.h>
#include <openssl/dh.h>
#include <openssl/ecdh.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hkdf.h>
#include <openssl/hmac.h>
#include <openssl/md5.h>
#include <openssl/rand.h>
#include <openssl/rc4.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(condition) must(!!(condition), #condition)

int CRYPTO_tls1_prf(const EVP_MD *digest, uint8_t *out, size_t size, const uint8_t *secret,
		    size_t secret_size, const char *label, size_t label_size, const uint8_t *seed,
		    size_t seed_size, const uint8_t *more, size_t more_size);

static uint8_t in[1024], out[1024], back[1024];

static void must(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "boringssl-work: failed: %s\n", what);
	ERR_print_errors_fp(stderr);
	exit(1);
}

static void did(const char *counter, const char *ending, int operations, size_t bytes)
{
	printf("%s%s %d %zu\n", counter, ending, operations, bytes);
}

static void both_ways(const char *counter, int operations, size_t bytes)
{
	did(counter, "_ENC", operations, bytes);
	did(counter, "_DEC", operations, bytes);
}

static void digest(const char *counter, const EVP_MD *type)
{
	EVP_MD_CTX *context = EVP_MD_CTX_new();

	MUST(EVP_DigestInit_ex(context, type, NULL) && EVP_DigestUpdate(context, in, 300) &&
	     EVP_DigestUpdate(context, in, 7) && EVP_DigestFinal_ex(context, out, NULL));
	MUST(EVP_Digest(in, 50, out, NULL, type, NULL));
	did(counter, "", 2, 357);
}

static void hmac(const char *hash, const EVP_MD *type)
{
	HMAC_CTX *context = HMAC_CTX_new();

	/* So long a key is hashed first. */
	MUST(HMAC_Init_ex(context, in, 200, type, NULL) && HMAC_Update(context, in, 30) &&
	     HMAC_Update(context, in, 3) && HMAC_Final(context, out, NULL));
	MUST(HMAC(type, in, 16, in, 500, out, NULL));
	did("HMAC_", hash, 2, 533);
}

#define DIRECT(name, context_type) do {							\
	context_type context;								\
											\
	MUST(name##_Init(&context) && name##_Update(&context, in, 129) &&		\
	     name##_Final(out, &context) && name(in, 1000, out));			\
	did(#name, "", 2, 1129);							\
} while (0)

static void hashes(void)
{
	const struct { const char *name; const EVP_MD *type; } types[] = {
		{ "MD5", EVP_md5() }, { "SHA1", EVP_sha1() }, { "SHA224", EVP_sha224() },
		{ "SHA256", EVP_sha256() }, { "SHA384", EVP_sha384() }, { "SHA512", EVP_sha512() },
		{ "SHA512_256", EVP_sha512_256() },
#ifdef OPENSSL_IS_AWSLC
		{ "SHA512_224", EVP_sha512_224() }, { "SHA3_256", EVP_sha3_256() },
		{ "SHA3_512", EVP_sha3_512() },
#endif
	};

	for (size_t i = 0; i < sizeof(types) / sizeof(*types); i++) {
		digest(types[i].name, types[i].type);
		hmac(types[i].name, types[i].type);
	}
	digest("MD4", EVP_md4());
	digest("MD5_SHA1", EVP_md5_sha1());
	digest("BLAKE2B", EVP_blake2b256());
	DIRECT(MD5, MD5_CTX);
	DIRECT(SHA1, SHA_CTX);
	DIRECT(SHA224, SHA256_CTX);
	DIRECT(SHA256, SHA256_CTX);
	DIRECT(SHA384, SHA512_CTX);
	DIRECT(SHA512, SHA512_CTX);
}

static void kdfs(void)
{
	MUST(HKDF(out, 97, EVP_sha384(), in, 20, in, 8, in, 5));
	did("HMAC_SHA384", "", 1 + 3, 20 + 3 * (5 + 1) + 2 * 48);
	MUST(CRYPTO_tls1_prf(EVP_sha512(), out, 128, in, 48, "label", 5, in, 32, in, 10));
	did("HMAC_SHA512", "", 4, 47 + 64 + 2 * (64 + 47));
	MUST(PKCS5_PBKDF2_HMAC("word", 4, in, 8, 10, EVP_sha1(), 20, out));
	did("HMAC_SHA1", "", 10, 8 + 4 + 9 * 20);
	MUST(EVP_PBE_scrypt("word", 4, in, 8, 16, 1, 1, 0, out, 32));
	did("HMAC_SHA256", "", 4 + 1, 4 * (8 + 4) + 128 + 4);
}

static void aead(const char *counter, const EVP_AEAD *type, size_t tag_size)
{
	EVP_AEAD_CTX *context = EVP_AEAD_CTX_new(type, in, EVP_AEAD_key_length(type), tag_size);
	size_t nonce = EVP_AEAD_nonce_length(type), size;

	MUST(EVP_AEAD_CTX_seal(context, out, &size, sizeof(out), in, nonce, in, 333, in, 13));
	MUST(EVP_AEAD_CTX_open(context, back, &size, sizeof(back), in, nonce, out, size, in, 13));
	MUST(EVP_AEAD_CTX_seal_scatter(context, out, out + 70, &size, 64, in, nonce, in, 70, NULL,
				       0, in, 13));
	MUST(EVP_AEAD_CTX_open(context, back, &size, 200, in, nonce, out, 70 + size, in, 13));
	both_ways(counter, 2, 403);
}

/* Both directions pass through the same calls here, which must not hide each other. */
static void cipher(const char *counter, const EVP_CIPHER *type)
{
	bool gcm = EVP_CIPHER_mode(type) == EVP_CIPH_GCM_MODE;
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	uint8_t tag[16];
	int size, last;

	for (volatile int turn = 0; turn < 4; turn++) {
		bool encrypt = !(turn % 2);
		uint8_t *to = encrypt ? out : back;

		MUST(EVP_CipherInit_ex(context, type, NULL, in, in, encrypt));
		EVP_CIPHER_CTX_set_padding(context, 0);
		if (gcm)
			MUST(EVP_CipherUpdate(context, NULL, &size, in, 13));
		if (gcm && !encrypt)
			MUST(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, 16, tag));
		MUST(EVP_CipherUpdate(context, to, &size, encrypt ? in : out, 160));
		MUST(EVP_CipherFinal_ex(context, to + size, &last));
		if (gcm && encrypt)
			MUST(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, 16, tag));
	}
	both_ways(counter, 2, 320);
}

static void ciphers(void)
{
	CMAC_CTX *cmac = CMAC_CTX_new();
	RC4_KEY rc4;
	AES_KEY aes;
	size_t size;

	aead("AES_GCM", EVP_aead_aes_128_gcm(), 12);
	aead("AES_GCM", EVP_aead_aes_256_gcm(), 0);
	aead("AES_GCM_SIV", EVP_aead_aes_256_gcm_siv(), 0);
	aead("AES_CCM", EVP_aead_aes_128_ccm_bluetooth(), 0);
	aead("CHACHA20_POLY1305", EVP_aead_chacha20_poly1305(), 0);
	aead("XCHACHA20_POLY1305", EVP_aead_xchacha20_poly1305(), 0);
	aead("OTHER_AEAD", EVP_aead_aes_128_ctr_hmac_sha256(), 0);
	cipher("AES_GCM", EVP_aes_192_gcm());
	cipher("AES_CBC", EVP_aes_256_cbc());
	cipher("AES_CTR", EVP_aes_128_ctr());
	cipher("DES3_CBC", EVP_des_ede3_cbc());
	cipher("RC4", EVP_rc4());

	AES_set_encrypt_key(in, 128, &aes);
	AES_encrypt(in, out, &aes);
	AES_ecb_encrypt(in, out, &aes, AES_ENCRYPT);
	did("AES_ECB_ENC", "", 2, 32);
	AES_cbc_encrypt(in, out, 48, &aes, back, AES_ENCRYPT);
	did("AES_CBC_ENC", "", 1, 48);
	MUST(AES_wrap_key(&aes, NULL, out, in, 32) == 40);
	did("AES_KW_ENC", "", 1, 32);
	RC4_set_key(&rc4, 16, in);
	RC4(&rc4, 77, in, out);
	did("RC4_ENC", "", 1, 77);
	MUST(AES_CMAC(out, in, 16, in, 100) && CMAC_Init(cmac, in, 16, EVP_aes_128_cbc(), NULL) &&
	     CMAC_Update(cmac, in, 40) && CMAC_Final(cmac, out, &size));
	did("AES_CMAC", "", 2, 140);
	MUST(RAND_bytes(out, 24));
	did("DRBG", "", 1, 24);
}

static EVP_PKEY *new_key(int type)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_id(type, NULL);
	EVP_PKEY *key = NULL;

	MUST(EVP_PKEY_keygen_init(context));
	if (type == EVP_PKEY_RSA)
		MUST(EVP_PKEY_CTX_set_rsa_keygen_bits(context, 1024));
	if (type == EVP_PKEY_EC)
		MUST(EVP_PKEY_CTX_set_ec_paramgen_curve_nid(context, NID_X9_62_prime256v1));
#ifdef OPENSSL_IS_AWSLC
	if (type == EVP_PKEY_KEM)
		MUST(EVP_PKEY_CTX_kem_set_params(context, NID_MLKEM768));
	if (type == EVP_PKEY_PQDSA)
		MUST(EVP_PKEY_CTX_pqdsa_set_params(context, NID_MLDSA44));
#endif
	MUST(EVP_PKEY_keygen(context, &key));
	return key;
}

static X509 *new_certificate(EVP_PKEY *key, const EVP_MD *type)
{
	X509 *certificate = X509_new();

	MUST(X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
	     X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
	     X509_set_pubkey(certificate, key) && X509_sign(certificate, key, type));
	return certificate;
}

static void signature(const char *counter, EVP_PKEY *key, const char *hash, const EVP_MD *type,
		      int padding)
{
	EVP_MD_CTX *signer = EVP_MD_CTX_new(), *verifier = EVP_MD_CTX_new();
	EVP_PKEY_CTX *signing, *verifying;
	uint8_t made[4096];
	size_t size;

	MUST(EVP_DigestSignInit(signer, &signing, type, NULL, key));
	MUST(EVP_DigestVerifyInit(verifier, &verifying, type, NULL, key));
	if (padding)
		MUST(EVP_PKEY_CTX_set_rsa_padding(signing, padding) &&
		     EVP_PKEY_CTX_set_rsa_padding(verifying, padding));
	MUST(EVP_DigestSign(signer, NULL, &size, in, 90));
	MUST(EVP_DigestSign(signer, made, &size, in, 90));
	MUST(EVP_DigestVerify(verifier, made, size, in, 90));
	did(counter, "_SIGN", 1, 0);
	did(counter, "_VERIFY", 1, 0);
	if (hash)
		did(hash, "", 2, 180);
}

static void exchange(const char *counter, EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
	size_t size;

	MUST(EVP_PKEY_derive_init(context) && EVP_PKEY_derive_set_peer(context, key) &&
	     EVP_PKEY_derive(context, NULL, &size) && EVP_PKEY_derive(context, out, &size));
	did(counter, "", 1, 0);
	did(counter, "_KEYGEN", 1, 0);
}

static void rsa(void)
{
	EVP_PKEY *key = new_key(EVP_PKEY_RSA);
	X509 *certificate = new_certificate(key, EVP_sha224());
	RSA *inner = EVP_PKEY_get0_RSA(key);

	did("RSA_KEYGEN", "", 1, 0);
	MUST(X509_verify(certificate, key) && X509_digest(certificate, EVP_sha1(), out, NULL));
	did("RSA_SIGN", "", 1, 0);
	did("RSA_VERIFY", "", 1, 0);
	did("SHA224", "", 2, 2 * i2d_X509_tbs(certificate, NULL));
	did("SHA1", "", 1, i2d_X509(certificate, NULL));
	signature("RSA", key, "SHA1", EVP_sha1(), RSA_PKCS1_PADDING);
	signature("RSA", key, "SHA256", EVP_sha256(), RSA_PKCS1_PSS_PADDING);
	MUST(RSA_public_encrypt(20, in, out, inner, RSA_PKCS1_OAEP_PADDING) == 128);
	MUST(RSA_private_decrypt(128, out, back, inner, RSA_PKCS1_OAEP_PADDING) == 20);
	both_ways("RSA", 1, 0);
}

static void keys(void)
{
	EVP_PKEY *ec = new_key(EVP_PKEY_EC);
	DH *dh = DH_get_rfc7919_2048();

	/* This also keeps in a static build the getter that shows where a group has its name. */
	MUST(EC_GROUP_get_curve_name(EC_KEY_get0_group(EVP_PKEY_get0_EC_KEY(ec))));
	signature("ECDSA", ec, "SHA384", EVP_sha384(), 0);
	exchange("ECDH", ec);
	exchange("X25519", new_key(EVP_PKEY_X25519));
	signature("ED25519", new_key(EVP_PKEY_ED25519), NULL, NULL, 0);
	did("ED25519_KEYGEN", "", 1, 0);
	MUST(DH_set_length(dh, 256) && DH_generate_key(dh));
	MUST(DH_compute_key_padded(out, DH_get0_pub_key(dh), dh) == 256);
	did("DH", "", 1, 0);
	did("DH_KEYGEN", "", 1, 0);
}

static void post_quantum(void)
{
#ifdef OPENSSL_IS_AWSLC
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(new_key(EVP_PKEY_KEM), NULL);
	uint8_t sealed[1088];
	size_t size, secret;

	MUST(EVP_PKEY_encapsulate(context, NULL, &size, NULL, &secret));
	MUST(EVP_PKEY_encapsulate(context, sealed, &size, out, &secret));
	MUST(EVP_PKEY_decapsulate(context, back, &secret, sealed, size));
	did("ML_KEM_KEYGEN", "", 1, 0);
	/* The seed is drawn before the parameter set's own function is called. */
	did("DRBG", "", 1, 64);
	did("ML_KEM_ENCAP", "", 1, 0);
	did("ML_KEM_DECAP", "", 1, 0);
	signature("ML_DSA", new_key(EVP_PKEY_PQDSA), NULL, NULL, 0);
	did("ML_DSA_KEYGEN", "", 1, 0);
#endif
}

#ifdef WITH_TLS
#include "boringssl-tls.h"
#endif

static void repeat(long times)
{
	SHA256_CTX context;

	SHA256_Init(&context);
	while (times-- > 0)
		SHA256_Update(&context, in, 64);
	SHA256_Final(out, &context);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "all")) {
		hashes();
		kdfs();
		ciphers();
		rsa();
		keys();
		post_quantum();
#ifdef WITH_TLS
	} else if (argc == 2 && !strcmp(argv[1], "tls")) {
		tls();
#endif
	} else if (argc == 3 && !strcmp(argv[1], "repeat")) {
		repeat(atol(argv[2]));
	} else {
		fprintf(stderr, "usage: boringssl-work all | tls | repeat N\n");
		return 2;
	}
	return 0;
}
