// SPDX-License-Identifier: GPL-2.0
/*
 * Password hashes in Argon2's reference library.
 *
 *	argon2-work all | repeat COUNT
 *
 * "all" hashes once with Argon2d, in two threads; and hashes and checks with Argon2i and
 * Argon2id. "repeat" makes the cheapest hash that there is.
 */
#include <argon2.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)	do { if (call) errx(1, "failed: %s", #call); } while (0)
#define INPUT		"password", 8, "saltsalt", 8

int main(int argc, char **argv)
{
	unsigned char hash[16];
	char text[128];

	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		for (long count = atol(argv[2]); count > 0; count--)
			CHECK(argon2id_hash_raw(1, 8, 1, INPUT, hash, sizeof(hash)));
		return 0;
	}
	if (argc != 2 || strcmp(argv[1], "all"))
		errx(2, "usage: argon2-work all | repeat COUNT");
	CHECK(argon2d_hash_raw(1, 32, 2, INPUT, hash, sizeof(hash)));
	printf("%02x%02x\n", hash[0], hash[1]);
	CHECK(argon2i_hash_encoded(3, 16, 1, INPUT, 16, text, sizeof(text)));
	CHECK(argon2i_verify(text, "password", 8));
	puts(text);
	CHECK(argon2id_hash_encoded(2, 64, 1, INPUT, 16, text, sizeof(text)));
	CHECK(argon2_verify(text, "password", 8, Argon2_id));
	puts(text);
	return 0;
}
