/* SPDX-License-Identifier: GPL-2.0 */
/* The code that running processes have mapped, and what we have found in it. */
#ifndef PAICRYPT_LIBS_PROCS_H
#define PAICRYPT_LIBS_PROCS_H

#include "libs/feed.h"
#include "libs/library.h"

/**
 * struct mapping - a file that a process has mapped for execution
 * @pid: the process, or one of its threads if the first has ended
 * @comm: its name
 * @start: the address
 * @end: where it ends
 * @ino: the file's inode number
 * @path: the file's path in the process's mount namespace
 */
struct mapping {
	pid_t pid;
	char comm[16];
	__u64 start, end, ino;
	const char *path;
};

/* Returns how many processes were closed to us, or -1 after one line on stderr. */
int procs_walk(const struct feed_scope *scope, void (*visit)(const struct mapping *, void *),
	       void *data);

/* A pidfd, or -1 after one line on stderr. */
int procs_open_process(pid_t pid);

/* The directory of a cgroup, given as a path or below the root; or -1 after one line. */
int procs_open_cgroup(const char *name);

/* Whether the process or cgroup of @scope exists; if not, after one line on stderr. */
bool procs_scope_exists(const struct feed_scope *scope);

/* The mapped file for reading, even if it is deleted or in a container; or -1. */
int mapping_open(const struct mapping *mapping);

/* Opens for reading, unless it is no regular file: opening a device may be an action. */
int open_regular(const char *path);

/* @reason may be NULL. */
void crypto_uses_add(struct crypto_uses *uses, const struct mapping *mapping, const char *library,
		     const char *reason);
void crypto_uses_add_present(struct crypto_uses *uses, const struct mapping *mapping,
			     const struct finding *finding);

#endif
