// SPDX-License-Identifier: GPL-2.0
/*
 * Password hashes in libxcrypt.
 *
 *	xcrypt-work COUNT SETTING...
 *
 * Each setting is hashed COUNT times, by the four calls in turn, from the very end of a
 * mapping. It prints each hash.
 */
#include <crypt.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PASSWORD "correct horse"

static const char *hash(int call, const char *setting)
{
	static struct crypt_data data;
	static void *allocated;
	static int size;

	switch (call) {
	case 0:
		return crypt(PASSWORD, setting);
	case 1:
		return crypt_r(PASSWORD, setting, &data);
	case 2:
		return crypt_rn(PASSWORD, setting, &data, sizeof(data));
	default:
		return crypt_ra(PASSWORD, setting, &allocated, &size);
	}
}

int main(int argc, char **argv)
{
	long page = sysconf(_SC_PAGESIZE);
	char *room = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc < 3)
		errx(2, "usage: xcrypt-work COUNT SETTING...");
	if (room == MAP_FAILED || mprotect(room, page, PROT_READ | PROT_WRITE))
		err(1, "mmap");
	for (int i = 2; i < argc; i++) {
		size_t size = strnlen(argv[i], page - 1) + 1;
		const char *setting = memcpy(room + page - size, argv[i], size), *result = NULL;

		for (long done = 0, count = atol(argv[1]); done < count; done++)
			result = hash(done % 4, setting);
		puts(result && *result != '*' ? result : "refused");
	}
	return 0;
}
