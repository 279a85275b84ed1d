// SPDX-License-Identifier: GPL-2.0
/*
 * Digests in libmd.
 *
 *	md-work HASH... | repeat COUNT
 *
 * It makes two digests with each hash, such as MD5, and prints them: one of 1,000 bytes
 * in a single call, and one of 7 and 100. "repeat" makes MD5s of 64 bytes.
 */
#include <sys/types.h>

#include <dlfcn.h>
#include <err.h>
#include <md5.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t data[1000];

/* Each hash has calls like SHA-512's, and a context that is no larger. */
#define CALL(hash, name) ((__typeof__(SHA512##name) *)look_up(hash, #name))

static void *look_up(const char *hash, const char *suffix)
{
	char name[64];
	void *found;

	snprintf(name, sizeof(name), "%s%s", hash, suffix);
	found = dlsym(RTLD_DEFAULT, name);
	if (!found)
		errx(2, "no function %s", name);
	return found;
}

static void digests(const char *hash)
{
	char text[SHA512_DIGEST_STRING_LENGTH];
	SHA2_CTX context;

	puts(CALL(hash, Data)(data, sizeof(data), text));
	CALL(hash, Init)(&context);
	CALL(hash, Update)(&context, data, 7);
	CALL(hash, Update)(&context, data, 100);
	puts(CALL(hash, End)(&context, text));
}

int main(int argc, char **argv)
{
	MD5_CTX md5;

	if (argc < 2)
		errx(2, "usage: md-work HASH... | repeat COUNT");
	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		for (long count = atol(argv[2]); count > 0; count--) {
			MD5Init(&md5);
			MD5Update(&md5, data, 64);
			MD5Final(data, &md5);
		}
		return 0;
	}
	for (int i = 1; i < argc; i++)
		digests(argv[i]);
	return 0;
}
