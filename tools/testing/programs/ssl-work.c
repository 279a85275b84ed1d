// SPDX-License-Identifier: GPL-2.0
/*
 * A known amount of work in libcrypto, of any version from 1.1.1 on.
 *
 *	ssl-work KIND NAME REQUESTS SIZE [THREADS [PROCESSES]]
 *
 * does REQUESTS in each thread of each process, and prints the ns that one took.
 * Without arguments it takes orders of the first four words on stdin. For each it
 * sets up its contexts, warms up, says "ready", waits for a line, works, and says
 * "done". The kinds are in kinds[], and those of the older calls in ssl-direct.h.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <err.h>
#include <openssl/err.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_SIZE	65536
#define CHECK(call)	do { if (!(call)) failed(#call); } while (0)

static void failed(const char *call)
{
	ERR_print_errors_fp(stderr);
	errx(1, "not so: %s", call);
}

static unsigned char in[MAX_SIZE + 256], key[256];
static __thread unsigned char out[MAX_SIZE + 256];
static char kind[32], name[64];
static long requests;
static size_t size;

/* What the kind has set up. */
static EVP_MD *md;
static EVP_CIPHER *cipher;
static EVP_CIPHER_CTX *cipher_ctx;
static EVP_PKEY *pkey, *peer;
static unsigned char made[MAX_SIZE + 256], tag[16];
static size_t made_size;

/* NAME may be "FIRST:SECOND". */
static const char *second_name(void)
{
	return name + strlen(name) + 1;
}

#if OPENSSL_VERSION_MAJOR < 3
#include "ssl-old.h"
#endif
#include "ssl-direct.h"
#include "ssl-keys.h"
#include "ssl-tls.h"
#if OPENSSL_VERSION_MAJOR >= 3
#include "ssl-new.h"
#endif

static void digest_setup(void)
{
	md = EVP_MD_fetch(NULL, name, NULL);
	CHECK(md);
}

static void known_evp_caller(void)
{
	static __thread EVP_MD_CTX *ctx;

	ctx = ctx ?: EVP_MD_CTX_new();
	CHECK(EVP_DigestInit_ex(ctx, md, NULL) && EVP_DigestUpdate(ctx, in, size));
	if (EVP_MD_get_flags(md) & EVP_MD_FLAG_XOF)
		CHECK(EVP_DigestFinalXOF(ctx, out, 32));
	else
		CHECK(EVP_DigestFinal_ex(ctx, out, NULL));
}

static void known_one_shot_caller(void)
{
	CHECK(EVP_Digest(in, size, out, NULL, md, NULL));
}

/* One message, in one update. */
static void crypt_message(int encrypt, const unsigned char *from, int length, unsigned char *to)
{
	bool aead = EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER &&
		    !strstr(name, "-HMAC-");
	bool ccm = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_CCM_MODE;
	EVP_CIPHER_CTX *ctx = cipher_ctx;
	int done, last;

	CHECK(EVP_CipherInit_ex(ctx, cipher, NULL, NULL, NULL, encrypt));
	if (ccm)
		CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, 16, encrypt ? NULL : tag));
	CHECK(EVP_CipherInit_ex(ctx, NULL, NULL, key, key, encrypt));
	EVP_CIPHER_CTX_set_padding(ctx, 0);
	if (aead && !ccm && !encrypt)
		CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_TAG, 16, tag));
	if (ccm)
		CHECK(EVP_CipherUpdate(ctx, NULL, &done, NULL, length));
	if (aead)
		CHECK(EVP_CipherUpdate(ctx, NULL, &done, key, 13));
	CHECK(EVP_CipherUpdate(ctx, to, &done, from, length));
	CHECK(EVP_CipherFinal_ex(ctx, to + done, &last));
	if (encrypt)
		made_size = done + last;
	if (aead && encrypt)
		CHECK(EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, 16, tag));
}

static void known_cipher_caller(void)
{
	crypt_message(1, in, size, made);
}

static void decrypt(void)
{
	crypt_message(0, made, made_size, out);
}

static void cipher_setup(void)
{
	cipher = EVP_CIPHER_fetch(NULL, name, NULL);
	cipher_ctx = EVP_CIPHER_CTX_new();
	CHECK(cipher);
	known_cipher_caller();
}

/* As OpenSSH does it. */
static void evp_cipher(void)
{
	CHECK(EVP_CipherInit(cipher_ctx, cipher, key, key, 1));
	CHECK(EVP_Cipher(cipher_ctx, NULL, key, 4) >= 0);
	CHECK(EVP_Cipher(cipher_ctx, out, in, size) >= 0);
	CHECK(EVP_Cipher(cipher_ctx, NULL, NULL, 0) >= 0);
}

static void random_bytes(void)
{
	CHECK(RAND_bytes(out, size) == 1);
}

static const struct kind {
	const char *name;
	void (*setup)(void);
	void (*request)(void);
} kinds[] = {
	{ "digest", digest_setup, known_evp_caller },
	{ "one-shot", digest_setup, known_one_shot_caller },
	{ "mac", mac_setup, known_mac_caller },
	{ "encrypt", cipher_setup, known_cipher_caller },
	{ "decrypt", cipher_setup, decrypt },
	{ "evp-cipher", cipher_setup, evp_cipher },
	{ "random", NULL, random_bytes },
	{ "keygen", NULL, keygen },
	{ "load", key_setup, load_key },
	{ "sign", key_setup, sign },
	{ "verify", verify_setup, verify },
	{ "kdf", NULL, kdf },
	{ "derive", derive_setup, derive },
	{ "seal", key_setup, seal },
	{ "direct", NULL, known_direct_caller },
	{ "direct-key", key_setup, direct_key },
	{ "handshake", tls_setup, tls_handshake },
	{ "transfer", tls_setup, tls_transfer },
#if OPENSSL_VERSION_MAJOR >= 3
	{ "squeeze", digest_setup, squeeze },
	{ "sign-message", key_setup, sign_message },
	{ "sign-pieces", key_setup, sign_pieces },
	{ "verify-message", message_setup, verify_message },
	{ "verify-pieces", message_setup, verify_pieces },
	{ "hpke", hpke_setup, hpke },
	{ "kem", key_setup, kem },
#endif
};

static const struct kind *set_up(void)
{
	char *colon = strchr(name, ':');

	CHECK(size <= MAX_SIZE);
	name[strlen(name) + 1] = '\0';
	if (colon)
		*colon = '\0';
	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		if (strcmp(kinds[i].name, kind))
			continue;
		if (kinds[i].setup)
			kinds[i].setup();
		return &kinds[i];
	}
	errx(2, "no kind '%s'", kind);
}

static void *work(void *chosen)
{
	for (long i = 0; i < requests; i++)
		((const struct kind *)chosen)->request();
	return NULL;
}

static void take_orders(void)
{
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		const struct kind *chosen;

		CHECK(sscanf(line, "%31s %62s %ld %zu", kind, name, &requests, &size) == 4);
		chosen = set_up();
		chosen->request();
		puts("ready");
		CHECK(fgets(line, sizeof(line), stdin));
		work((void *)chosen);
		puts("done");
	}
}

static void work_at_once(const struct kind *chosen, int threads, int processes)
{
	pthread_t thread[threads];
	int status;
	pid_t child = processes > 1 ? fork() : -1;

	if (!child) {
		work_at_once(chosen, threads, processes - 1);
		_exit(0);
	}
	for (int i = 1; i < threads; i++)
		CHECK(!pthread_create(&thread[i], NULL, work, (void *)chosen));
	work((void *)chosen);
	for (int i = 1; i < threads; i++)
		pthread_join(thread[i], NULL);
	CHECK(processes == 1 || (waitpid(child, &status, 0) > 0 && !status));
}

int main(int argc, char **argv)
{
	const struct kind *chosen;
	struct timespec start, end;

	setlinebuf(stdout);
	for (size_t i = 0; i < sizeof(key); i++)
		key[i] = i;
	if (argc == 1) {
		load_providers();
		CHECK(sscanf(OpenSSL_version(OPENSSL_VERSION), "OpenSSL %62s", name) == 1);
		puts(name);
		take_orders();
		return 0;
	}
	if (argc < 5)
		errx(2, "usage: ssl-work [KIND NAME REQUESTS SIZE [THREADS [PROCESSES]]]");
	snprintf(kind, sizeof(kind), "%s", argv[1]);
	snprintf(name, sizeof(name) - 1, "%s", argv[2]);
	requests = atol(argv[3]);
	size = atol(argv[4]);
	chosen = set_up();
	clock_gettime(CLOCK_MONOTONIC, &start);
	work_at_once(chosen, argc > 5 ? atoi(argv[5]) : 1, argc > 6 ? atoi(argv[6]) : 1);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.1f\n",
	       ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / requests);
	return 0;
}
