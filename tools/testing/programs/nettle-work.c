// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in Nettle and Hogweed. It prints what it has asked for, as lines of
 * a counter, operations and bytes, and a sum of what came out.
 *
 *   nettle-work calls      each kind of call
 *   nettle-work repeat N   nettle_sha256_digest(), N times
 */
#include <err.h>
#include <nettle/cbc.h>
#include <nettle/ccm.h>
#include <nettle/cfb.h>
#include <nettle/chacha-poly1305.h>
#include <nettle/cmac.h>
#include <nettle/ctr.h>
#include <nettle/curve25519.h>
#include <nettle/des.h>
#include <nettle/eax.h>
#include <nettle/ecc-curve.h>
#include <nettle/ecdsa.h>
#include <nettle/eddsa.h>
#include <nettle/gcm.h>
#include <nettle/hmac.h>
#include <nettle/knuth-lfib.h>
#include <nettle/nettle-meta.h>
#include <nettle/nist-keywrap.h>
#include <nettle/ocb.h>
#include <nettle/pbkdf2.h>
#include <nettle/rsa.h>
#include <nettle/sha3.h>
#include <nettle/siv-cmac.h>
#include <nettle/siv-gcm.h>
#include <nettle/umac.h>
#include <nettle/xts.h>
#include <nettle/yarrow.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) ((call) ? (void)0 : errx(1, "%s failed", #call))

/* These came after Debian 12's version. */
#pragma weak nettle_ocb_aes128_set_encrypt_key
#pragma weak nettle_ocb_aes128_encrypt_message
#pragma weak nettle_ocb_decrypt_message
#pragma weak nettle_siv_gcm_aes128_encrypt_message
#pragma weak nettle_siv_gcm_aes128_decrypt_message

static uint8_t in[1024], out[1024], back[1024], iv[16];
static _Alignas(16) char context[3][8192];
static struct knuth_lfib_ctx lfib;
static unsigned int sum;

static void did(const char *name, const char *suffix, int operations, size_t bytes)
{
	printf("%s%s %d %zu\n", name, suffix, operations, bytes);
	for (size_t i = 0; i < sizeof(out); i++)
		sum = sum * 31 + out[i];
}

static void both(const char *name, int operations, size_t bytes)
{
	did(name, "_ENC", operations, bytes);
	did(name, "_DEC", operations, bytes);
}

static void hash(const struct nettle_hash *hash, const char *name, const char *hmac)
{
	hash->init(context);
	hash->update(context, 7, in);
	hash->update(context, 993, in);
	hash->digest(context, hash->digest_size, out);
	did(name, "", 1, 1000);
	hmac_set_key(context[0], context[1], context[2], hash, 200, in);
	for (int i = 0; i < 2; i++) {
		hmac_update(context[2], hash, 150, in);
		hmac_digest(context[0], context[1], context[2], hash, hash->digest_size, out);
	}
	did(hmac, "", 2, 300);
}

#define HASH(id, name) hash(&nettle_##id, name, "HMAC_" name)

static void hashes(void)
{
	HASH(md4, "MD4");
	HASH(md5, "MD5");
	HASH(ripemd160, "RMD160");
	HASH(sha1, "SHA1");
	HASH(sha224, "SHA224");
	HASH(sha256, "SHA256");
	HASH(sha384, "SHA384");
	HASH(sha512, "SHA512");
	HASH(sha512_224, "SHA512_224");
	HASH(sha512_256, "SHA512_256");
	HASH(sha3_224, "SHA3_224");
	HASH(sha3_256, "SHA3_256");
	HASH(sha3_384, "SHA3_384");
	HASH(sha3_512, "SHA3_512");
	HASH(sm3, "SM3");
	HASH(streebog256, "STREEBOG");
	hash(&nettle_md2, "MD2", "OTHER_MAC");
	hash(&nettle_gosthash94, "OTHER_HASH", "OTHER_MAC");
	sha3_256_init((void *)context);
	sha3_256_shake((void *)context, 100, out);
	did("SHAKE256", "", 1, 0);
	pbkdf2_hmac_sha256(8, in, 7, 16, in, 32, out);
	did("HMAC_SHA256", "", 7, 16 + 4 + 6 * 32);
}

static void mac(const struct nettle_mac *mac, const char *name)
{
	mac->set_key(context, in);
	mac->update(context, 100, in);
	mac->update(context, 11, in);
	mac->digest(context, mac->digest_size, out);
	did(name, "", 1, 111);
}

static void aead(const struct nettle_aead *aead, const char *name)
{
	for (int decrypts = 0; decrypts < 2; decrypts++) {
		aead->set_encrypt_key(context, in);
		aead->set_nonce(context, in);
		aead->update(context, 16, in);
		for (int i = 0; i < 2; i++)
			(decrypts ? aead->decrypt : aead->encrypt)(context, 64, out, in);
		aead->digest(context, aead->digest_size, out);
	}
	both(name, 1, 128);
}

/* Through the functions that are passed their cipher. */
static void modes(const struct nettle_cipher *cipher, const char *family, const char *cfb)
{
	size_t block = cipher->block_size;
	char name[32];

	cipher->set_encrypt_key(context[0], in);
	cipher->set_decrypt_key(context[1], in);
	cipher->encrypt(context[0], 32, out, in);
	cipher->decrypt(context[1], 32, out, in);
	snprintf(name, sizeof(name), "%s_ECB", family);
	both(name, 1, 32);
	cbc_encrypt(context[0], cipher->encrypt, block, iv, 48, out, in);
	cbc_decrypt(context[1], cipher->decrypt, block, iv, 48, out, in);
	snprintf(name, sizeof(name), "%s_CBC", family);
	both(name, 1, 48);
	ctr_crypt(context[0], cipher->encrypt, block, iv, 50, out, in);
	did(family, "_CTR_ENC", 1, 50);
	cfb_encrypt(context[0], cipher->encrypt, block, iv, 51, out, in);
	cfb_decrypt(context[0], cipher->encrypt, block, iv, 51, out, in);
	both(cfb, 1, 51);
}

static void own_cipher(const void *unused, size_t length, uint8_t *to, const uint8_t *from)
{
	(void)unused;
	memmove(to, from, length);
}

static void messages(void)
{
	void *key = context[0], *other = context[1];
	struct ocb_aes128_encrypt_key *ocb = key;

	aes128_set_encrypt_key(key, in);
	aes128_set_decrypt_key(other, in);
	cbc_aes128_encrypt(key, iv, 64, out, in);
	did("AES_CBC_ENC", "", 1, 64);
	aes128_keywrap(key, in, 40, out, in);
	MUST(aes128_keyunwrap(other, in, 32, back, out));
	did("AES_KW_ENC", "", 1, 32);
	did("AES_KW_DEC", "", 1, 40);
	if (siv_gcm_aes128_encrypt_message) {
		siv_gcm_aes128_encrypt_message(key, 12, in, 5, in, 116, out, in);
		MUST(siv_gcm_aes128_decrypt_message(key, 12, in, 5, in, 100, back, out));
		both("AES_GCM_SIV", 1, 100);
		ocb_aes128_set_encrypt_key(key, in);
		ocb_aes128_encrypt_message(key, 12, in, 5, in, 16, 116, out, in);
		MUST(ocb_decrypt_message(&ocb->ocb, &ocb->encrypt, nettle_aes128.encrypt, other,
					 nettle_aes128.decrypt, 12, in, 5, in, 16, 100, back, out));
		both("AES_OCB", 1, 100);
	}
	ccm_aes128_set_key(key, in);
	ccm_aes128_encrypt_message(key, 12, in, 5, in, 8, 108, out, in);
	MUST(ccm_aes128_decrypt_message(key, 12, in, 5, in, 8, 100, back, out));
	both("AES_CCM", 1, 100);
	ccm_aes128_set_nonce(key, 12, in, 0, 100, 16);
	ccm_aes128_encrypt(key, 100, out, in);
	ccm_aes128_digest(key, 16, out);
	did("AES_CCM_ENC", "", 1, 100);
	siv_cmac_aes128_set_key(key, in);
	siv_cmac_aes128_encrypt_message(key, 12, in, 5, in, 116, out, in);
	MUST(siv_cmac_aes128_decrypt_message(key, 12, in, 5, in, 100, back, out));
	both("AES_SIV", 1, 100);
	xts_aes256_set_encrypt_key(key, in);
	xts_aes256_encrypt_message(key, iv, 100, out, in);
	xts_aes256_decrypt_message(key, iv, 100, out, in);
	both("AES_XTS", 1, 100);
}

static void ciphers(void)
{
	void *key = context;

	modes(&nettle_aes192, "AES", "AES_CFB");
	modes(&nettle_twofish128, "TWOFISH", "OTHER_TWOFISH");
	modes(&nettle_cast128, "CAST5", "OTHER_CAST5");
	aead(&nettle_gcm_aes256, "AES_GCM");
	aead(&nettle_gcm_camellia128, "OTHER_CAMELLIA");
	aead(&nettle_eax_aes128, "OTHER_AES");
	aead(&nettle_chacha_poly1305, "CHACHA20_POLY1305");
	mac(&nettle_cmac_aes128, "AES_CMAC");
	mac(&nettle_cmac_des3, "DES3_CMAC");
	mac(&nettle_hmac_sha1, "HMAC_SHA1");
	mac(&nettle_hmac_streebog512, "HMAC_STREEBOG");
	messages();
	des3_set_key(key, in);
	des3_encrypt(key, 16, out, in);
	des3_decrypt(key, 16, out, in);
	both("DES3_ECB", 1, 16);
	cbc_encrypt(NULL, own_cipher, 16, iv, 32, out, in);
	did("OTHER_CIPHER_ENC", "", 1, 32);
	chacha_set_key(key, in);
	chacha_set_nonce(key, in);
	chacha_crypt(key, 100, out, in);
	did("CHACHA20_ENC", "", 1, 100);
	umac64_set_key(key, in);
	umac64_update(key, 100, in);
	umac64_digest(key, 8, out);
	did("UMAC", "", 1, 100);
	yarrow256_init(key, 0, NULL);
	yarrow256_seed(key, 32, in);
	yarrow256_random(key, 77, out);
	did("DRBG", "", 1, 77);
}

static void draw(void *unused, size_t length, uint8_t *to)
{
	(void)unused;
	knuth_lfib_random(&lfib, length, to);
}

static void signed_and_verified(const char *name, int operations)
{
	did(name, "_SIGN", operations, 0);
	did(name, "_VERIFY", operations, 0);
}

static void rsa(void)
{
	struct rsa_private_key key;
	struct rsa_public_key public;
	struct sha1_ctx hash;
	mpz_t number;

	mpz_init(number);
	rsa_private_key_init(&key);
	rsa_public_key_init(&public);
	mpz_set_ui(public.e, 65537);
	MUST(rsa_generate_keypair(&public, &key, NULL, draw, NULL, NULL, 1000, 0));
	did("RSA_KEYGEN", "", 1, 0);
	sha1_init(&hash);
	sha1_update(&hash, 100, in);
	MUST(rsa_sha1_sign(&key, &hash, number));
	sha1_update(&hash, 100, in);
	MUST(rsa_sha1_verify(&public, &hash, number));
	did("SHA1", "", 2, 200);
	MUST(rsa_pss_sha256_sign_digest_tr(&public, &key, NULL, draw, 32, in, in, number));
	MUST(rsa_pss_sha256_verify_digest(&public, 32, in, number));
	signed_and_verified("RSA", 2);
	MUST(rsa_encrypt(&public, NULL, draw, 32, in, number));
	MUST(rsa_sec_decrypt(&public, &key, NULL, draw, 32, out, number));
	both("RSA", 1, 0);
}

static void curves(void)
{
	struct dsa_signature signature;
	struct ecc_point public, shared;
	struct ecc_scalar key;

	dsa_signature_init(&signature);
	ecc_point_init(&public, nettle_get_secp_224r1());
	ecc_point_init(&shared, nettle_get_secp_224r1());
	ecc_scalar_init(&key, nettle_get_secp_224r1());
	ecdsa_generate_keypair(&public, &key, NULL, draw);
	did("ECDH_KEYGEN", "", 1, 0);
	ecc_point_mul(&shared, &key, &public);
	did("ECDH", "", 1, 0);
	ecdsa_sign(&key, NULL, draw, 28, in, &signature);
	MUST(ecdsa_verify(&public, 28, in, &signature));
	signed_and_verified("ECDSA", 1);
	curve25519_mul_g(back, in);
	did("X25519_KEYGEN", "", 1, 0);
	curve25519_mul(out, in, back);
	did("X25519", "", 1, 0);
	ed25519_sha512_public_key(back, in);
	did("ED25519_KEYGEN", "", 1, 0);
	ed25519_sha512_sign(back, in, 100, in, out);
	MUST(ed25519_sha512_verify(back, 100, in, out));
	signed_and_verified("ED25519", 1);
	ed448_shake256_public_key(back, in);
	did("ED448_KEYGEN", "", 1, 0);
	ed448_shake256_sign(back, in, 100, in, out);
	MUST(ed448_shake256_verify(back, 100, in, out));
	signed_and_verified("ED448", 1);
}

static void repeat(long times)
{
	struct sha256_ctx hash;

	sha256_init(&hash);
	for (long i = 0; i < times; i++) {
		sha256_update(&hash, 64, in);
		sha256_digest(&hash, SHA256_DIGEST_SIZE, out);
	}
	did("SHA256", "", times, 64 * times);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; i < sizeof(in); i++)
		in[i] = i * 7;
	knuth_lfib_init(&lfib, 1);
	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		repeat(atol(argv[2]));
	} else if (argc == 2 && !strcmp(argv[1], "calls")) {
		hashes();
		ciphers();
		rsa();
		curves();
	} else {
		errx(2, "usage: calls | repeat N");
	}
	printf("sum %x\n", sum);
	return 0;
}
