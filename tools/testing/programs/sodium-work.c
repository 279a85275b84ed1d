// SPDX-License-Identifier: GPL-2.0
/*
 * Work in libsodium, through its outermost wrappers.
 *
 *	sodium-work all | repeat COUNT
 *
 * "all" gives each function a message of 100 bytes. It prints a value that depends on the
 * results, and whether it could use AES-GCM and what came with 1.0.19. "repeat" makes
 * BLAKE2b hashes of 64 bytes.
 */
#include <dlfcn.h>
#include <err.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define CHECK(call)	do { if (call) errx(1, "failed: %s", #call); mix(); } while (0)
#define SIZE		100

static unsigned char plain[32 + SIZE], sealed[256], opened[256];
static unsigned char key[32] = { 1 }, nonce[32], public[32], secret[64];
static unsigned int sum;

static void mix(void)
{
	sum = 31 * sum + opened[0];
}

static void aead(__typeof__(crypto_aead_chacha20poly1305_encrypt) seal,
		 __typeof__(crypto_aead_chacha20poly1305_decrypt) open)
{
	unsigned long long size;

	CHECK(seal(sealed, &size, plain, SIZE, key, 7, NULL, nonce, key));
	CHECK(open(opened, NULL, NULL, sealed, size, key, 7, nonce, key));
}

#define AEAD(name)	aead(crypto_aead_##name##_encrypt, crypto_aead_##name##_decrypt)
#define NEWER(name)	dlsym(RTLD_DEFAULT, "crypto_" name)

static void secret_keys(void)
{
	crypto_secretstream_xchacha20poly1305_state stream;
	unsigned char header[crypto_secretstream_xchacha20poly1305_HEADERBYTES];

	AEAD(chacha20poly1305);
	AEAD(chacha20poly1305_ietf);
	AEAD(xchacha20poly1305_ietf);
	if (crypto_aead_aes256gcm_is_available()) {
		AEAD(aes256gcm);
		puts("AES-GCM");
	}
	CHECK(crypto_secretbox_easy(sealed, plain, SIZE, nonce, key));
	CHECK(crypto_secretbox_open_easy(opened, sealed, SIZE + 16, nonce, key));
	CHECK(crypto_secretbox(sealed, plain, 32 + SIZE, nonce, key));
	CHECK(crypto_secretbox_open(opened, sealed, 32 + SIZE, nonce, key));
	CHECK(crypto_secretbox_xchacha20poly1305_easy(sealed, plain, SIZE, nonce, key));
	CHECK(crypto_secretbox_xchacha20poly1305_open_easy(opened, sealed, SIZE + 16, nonce, key));
	CHECK(crypto_secretstream_xchacha20poly1305_init_push(&stream, header, key));
	CHECK(crypto_secretstream_xchacha20poly1305_push(&stream, sealed, NULL, plain, SIZE, NULL,
							 0, 0));
	crypto_secretstream_xchacha20poly1305_rekey(&stream);
	CHECK(crypto_secretstream_xchacha20poly1305_init_pull(&stream, header, key));
	CHECK(crypto_secretstream_xchacha20poly1305_pull(&stream, opened, NULL, NULL, sealed,
							 SIZE + 17, NULL, 0));
}

#define STREAM(name) do {							\
	CHECK(crypto_stream_##name(opened, SIZE, nonce, key));			\
	CHECK(crypto_stream_##name##_xor(opened, plain, SIZE, nonce, key));	\
} while (0)
#define COUNTED_STREAM(name) do {						\
	STREAM(name);								\
	CHECK(crypto_stream_##name##_xor_ic(opened, plain, SIZE, nonce, 5, key)); \
} while (0)

static void streams(void)
{
	COUNTED_STREAM(chacha20);
	COUNTED_STREAM(chacha20_ietf);
	COUNTED_STREAM(xchacha20);
	COUNTED_STREAM(salsa20);
	COUNTED_STREAM(xsalsa20);
	STREAM(salsa2012);
}

#define IN_PARTS(name, start, end) do {					\
	crypto_##name##_state state;					\
									\
	CHECK(crypto_##name##_init start);				\
	CHECK(crypto_##name##_update(&state, plain, 30));		\
	CHECK(crypto_##name##_update(&state, plain, SIZE - 30));	\
	CHECK(crypto_##name##_final end);				\
} while (0)

static void hashes(void)
{
	CHECK(crypto_hash_sha256(opened, plain, SIZE));
	IN_PARTS(hash_sha256, (&state), (&state, opened));
	CHECK(crypto_hash(opened, plain, SIZE));
	CHECK(crypto_generichash(opened, 32, plain, SIZE, NULL, 0));
	IN_PARTS(generichash, (&state, key, 32, 32), (&state, opened, 32));
	CHECK(crypto_kdf_derive_from_key(opened, 32, 1, "context!", key));
	CHECK(crypto_auth(opened, plain, SIZE, key));
	CHECK(crypto_auth_verify(opened, plain, SIZE, key));
	/* A key this long is hashed first. */
	IN_PARTS(auth_hmacsha256, (&state, plain, SIZE), (&state, opened));
	CHECK(crypto_onetimeauth(opened, plain, SIZE, key));
	CHECK(crypto_onetimeauth_verify(opened, plain, SIZE, key));
	IN_PARTS(onetimeauth, (&state, key), (&state, opened));
	CHECK(crypto_shorthash(opened, plain, SIZE, key));
}

static void public_keys(void)
{
	crypto_sign_state state;

	CHECK(crypto_sign_keypair(public, secret));
	CHECK(crypto_sign(sealed, NULL, plain, SIZE, secret));
	CHECK(crypto_sign_open(opened, NULL, sealed, 64 + SIZE, public));
	CHECK(crypto_sign_init(&state) || crypto_sign_update(&state, plain, SIZE));
	CHECK(crypto_sign_final_create(&state, sealed, NULL, secret));
	CHECK(crypto_sign_init(&state) || crypto_sign_update(&state, plain, SIZE));
	CHECK(crypto_sign_final_verify(&state, sealed, public));
	CHECK(crypto_sign_ed25519_sk_to_curve25519(sealed, secret));

	CHECK(crypto_box_seed_keypair(public, secret, key));
	CHECK(crypto_box_seal(sealed, plain, SIZE, public));
	CHECK(crypto_box_seal_open(opened, sealed, SIZE + crypto_box_SEALBYTES, public, secret));
	CHECK(crypto_kx_seed_keypair(public, secret, key));
	CHECK(crypto_kx_client_session_keys(opened, NULL, public, secret, public));
	CHECK(crypto_scalarmult_ristretto255_base(public, key));
	CHECK(crypto_scalarmult_ristretto255(opened, key, public));
}

static void passwords(void)
{
	char text[crypto_pwhash_STRBYTES];

	CHECK(crypto_pwhash(opened, 32, "word", 4, nonce, 3, 24576, crypto_pwhash_ALG_ARGON2I13));
	CHECK(crypto_pwhash_str(text, "word", 4, 12, 100 << 10));
	CHECK(crypto_pwhash_str_verify(text, "word", 4));
	text[0] = '!';
	CHECK(!crypto_pwhash_argon2id_str_verify(text, "word", 4));
	CHECK(crypto_pwhash_scryptsalsa208sha256_ll(plain, 4, nonce, 8, 16, 4, 1, opened, 32));
	CHECK(crypto_pwhash_scryptsalsa208sha256_str(text, "word", 4, 32768, 16 << 20));
	CHECK(crypto_pwhash_scryptsalsa208sha256_str_verify(text, "word", 4));
}

static void newer(void)
{
	int (*extract)(void *out, void *salt, size_t salt_size, void *in, size_t size);

	extract = NEWER("kdf_hkdf_sha256_extract");
	if (!extract)
		return;
	CHECK(extract(opened, nonce, 8, plain, SIZE));
	aead(NEWER("aead_aegis128l_encrypt"), NEWER("aead_aegis128l_decrypt"));
	aead(NEWER("aead_aegis256_encrypt"), NEWER("aead_aegis256_decrypt"));
	puts("1.0.19");
}

int main(int argc, char **argv)
{
	CHECK(sodium_init());
	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		for (long count = atol(argv[2]); count > 0; count--)
			CHECK(crypto_generichash(opened, 32, plain, 64, NULL, 0));
	} else if (argc == 2 && !strcmp(argv[1], "all")) {
		secret_keys();
		streams();
		hashes();
		public_keys();
		passwords();
		newer();
	} else {
		errx(2, "usage: sodium-work all | repeat COUNT");
	}
	printf("%x\n", sum);
	return 0;
}
