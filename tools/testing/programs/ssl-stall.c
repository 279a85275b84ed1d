// SPDX-License-Identifier: GPL-2.0
/*
 * An HMAC-MD5 of 64 bytes that stops on its way from HMAC_Update() to the hash. There it
 * says "stalled", and waits for a line.
 *
 *	ssl-stall COUNT		after that many others
 *	ssl-stall probed	as soon as HMAC_Update() has got a breakpoint
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <err.h>
#include <openssl/hmac.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(call)	do { if (!(call)) errx(1, "not so: %s", #call); } while (0)

static unsigned char data[EVP_MAX_MD_SIZE];
static void *hash_context;

static void *on_own_page(size_t size, const char *file, int line)
{
	(void)file;
	(void)line;
	return valloc(size);
}

static void stall(int number)
{
	char line;

	signal(number, SIG_DFL);
	if (mprotect(hash_context, 1, PROT_READ | PROT_WRITE) || write(1, "stalled\n", 8) != 8 ||
	    read(0, &line, 1) != 1)
		_exit(1);
}

int main(int argc, char **argv)
{
	unsigned char code[16];
	HMAC_CTX *ctx;

	if (argc != 2)
		errx(2, "usage: ssl-stall COUNT|probed");
	CHECK(CRYPTO_set_mem_functions(on_own_page, NULL, NULL));
	ctx = HMAC_CTX_new();
	CHECK(HMAC_Init_ex(ctx, "key", 3, EVP_md5(), NULL));
	memcpy(code, HMAC_Update, sizeof(code));
	CHECK(write(1, "ready\n", 6) == 6);

	for (long left = atol(argv[1]); left; left--)
		CHECK(HMAC_Update(ctx, data, sizeof(data)) && HMAC_Final(ctx, data, NULL) &&
		      HMAC_Init_ex(ctx, NULL, 0, NULL, NULL));
	while (!strcmp(argv[1], "probed") && !memcmp(code, HMAC_Update, sizeof(code)))
		usleep(100);

	/* The second member, which only EVP_DigestUpdate() reads through. */
	hash_context = ((void **)ctx)[1];
	signal(SIGSEGV, stall);
	CHECK(!mprotect(hash_context, 1, PROT_NONE));
	CHECK(HMAC_Update(ctx, data, sizeof(data)) && HMAC_Final(ctx, data, NULL));
	return 0;
}
