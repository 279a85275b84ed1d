/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parsing a file that a container may have written. Each file gets a process of its own,
 * without privilege, that can read that file and write its answer. Whoever takes it over
 * can lie about that one file, and no more.
 */
#ifndef PAICRYPT_SYS_SANDBOX_H
#define PAICRYPT_SYS_SANDBOX_H

#include <stddef.h>
#include <stdio.h>

#define SANDBOX_SECONDS		20
#define SANDBOX_MEMORY_MIB	1024
#define SANDBOX_ANSWER_MIB	4

/* @bytes is to be freed, and has a NUL after its @size. It is as untrusted as the file. */
struct answer {
	char *bytes;
	size_t size;
};

typedef void (*parse_fn)(int fd, const void *question, FILE *answer);

/* Returns why there is no answer, or NULL. */
const char *sandbox_parse(int fd, parse_fn parse, const void *question, struct answer *answer);

#endif
