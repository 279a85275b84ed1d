/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user half, as the subcommands see it: a feed counts what programs do in
 * the crypto libraries that we know, and a survey says what it cannot count.
 */
#ifndef PAICRYPT_USER_FEED_H
#define PAICRYPT_USER_FEED_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/**
 * struct feed_scope - whose work to count; all zero means the whole machine
 * @tree: a command that is forked but has not yet exec'ed, with its descendants
 * @pid: one running process, with all its threads
 * @cgroup: a cgroup, with those below it
 * @libs: libraries to probe before any process maps them
 * @nr_libs: how many @libs has
 */
struct feed_scope {
	pid_t tree;
	pid_t pid;
	const char *cgroup;
	const char **libs;
	size_t nr_libs;
};

/**
 * struct crypto_use - one crypto library in one running process
 * @pid: the process
 * @comm: its name; untrusted text
 * @path: the file that carries the library, as the process sees it; untrusted text
 * @library: such as "OpenSSL 3.5.4", "GnuTLS" or "Go"
 * @reason: why it is not counted, or NULL if it is
 */
struct crypto_use {
	pid_t pid;
	char comm[16];
	char *path;
	char *library;
	char *reason;
};

struct crypto_uses {
	struct crypto_use *use;
	size_t nr;
};

struct feed;

/* Returns NULL after one line on stderr. A thread of its own follows new libraries. */
struct feed *feed_start(const struct feed_scope *scope);

/* Takes the probes away and frees @feed, which may be NULL. */
void feed_stop(struct feed *feed);

/* How many probed calls could not be counted so far. */
unsigned long long feed_lost(struct feed *feed);

/*
 * What the feed has met in its scope and does not count, processes that have
 * since ended included: one entry for each program name, path, library and reason.
 */
void feed_uncovered(struct feed *feed, struct crypto_uses *uses);

/*
 * Every crypto library in every running process of @scope, countable or not.
 * Needs neither a feed nor the module. Returns how many processes could not be
 * looked into for lack of permission, or -1 after one line on stderr.
 */
int crypto_survey(const struct feed_scope *scope, struct crypto_uses *uses);

void crypto_uses_free(struct crypto_uses *uses);

#endif
