// SPDX-License-Identifier: GPL-2.0
/* sandboxed ACT FILE: a parser that misbehaves in paicrypt's sandbox. Prints what comes of it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sys/sandbox.h"

static const char *path;

static void tell(FILE *out, const char *what, long result)
{
	fprintf(out, "%s: %s\n", what, result < 0 ? strerror(errno) : "done");
}

static void parse(int fd, const void *act, FILE *out)
{
	char byte;

	if (!strcmp(act, "reach")) {
		tell(out, "read", pread(fd, &byte, 1, 0));
		tell(out, "open", open(path, O_RDONLY));
		tell(out, "inherited", pread(3, &byte, 1, 0));
		tell(out, "socket", socket(AF_UNIX, SOCK_STREAM, 0));
		tell(out, "fork", fork());
		tell(out, "memory", calloc(SANDBOX_MEMORY_MIB + 1, 1 << 20) ? 0 : -1);
	} else if (!strcmp(act, "crash")) {
		__builtin_trap();
	} else {
		while (strcmp(act, "flood") || fputs("more", out) >= 0)
			__asm__ volatile("");
	}
}

int main(int argc, char **argv)
{
	struct answer answer;
	const char *fault;

	if (argc != 3)
		return 2;
	path = argv[2];
	fault = sandbox_parse(open(path, O_RDONLY), parse, argv[1], &answer);
	fputs(fault ?: answer.bytes, stdout);
	return !!fault;
}
