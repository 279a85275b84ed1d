/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user half, as the subcommands see it: a feed counts what programs do in
 * the crypto libraries that we know, and a survey says what it cannot count.
 */
#ifndef PAICRYPT_LIBS_FEED_H
#define PAICRYPT_LIBS_FEED_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "libs/details.h"

/**
 * struct feed_scope - whose work to count; all zero means the whole machine
 * @tree: a command that is forked but has not yet exec'ed, with its descendants
 * @pid: one running process, with all its threads
 * @cgroup: a cgroup, with those below it
 * @command: a command that waits for new files to be probed, be it the scope or not
 * @libs: libraries to probe before any process maps them
 * @nr_libs: how many @libs has
 */
struct feed_scope {
	pid_t tree;
	pid_t pid;
	const char *cgroup;
	pid_t command;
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
 * @excluded: the reason is --exclude
 * @present: it is no library, but a file with crypto of its own, which may never run
 */
struct crypto_use {
	pid_t pid;
	char comm[16];
	char *path;
	char *library;
	char *reason;
	bool excluded, present;
};

struct crypto_uses {
	struct crypto_use *use;
	size_t nr;
};

/**
 * struct estimate - work that went unseen while probes were lifted from a program
 * @comm: its name; untrusted text
 * @cgroup: its cgroup's ID
 * @counter: the algorithm
 * @ops: about how many operations
 * @bytes: and bytes; both are 0 if none was seen, but some would have been missed
 */
struct estimate {
	char comm[16];
	__u64 cgroup;
	unsigned int counter;
	__u64 ops, bytes;
};

struct feed;

/* Returns NULL after one line on stderr. A thread of its own follows new libraries. */
struct feed *feed_start(const struct feed_scope *scope);

/* Takes the probes away and frees @feed, which may be NULL. */
void feed_stop(struct feed *feed);

/* Gives what the command left behind this long to end, and then notes it as a gap. */
#define FEED_OUTLIVE_MS 1000
void feed_await_command(struct feed *feed);

/* Brings the four below up to date. */
void feed_settle(struct feed *feed);

/* Gives each estimate once. */
void feed_take_estimates(struct feed *feed,
			 void (*take)(const struct estimate *estimate, void *data), void *data);

/*
 * Gives each detail once, if the options ask for them. @take may be NULL.
 * Returns the last time at which the module had no other ready.
 */
__u64 feed_take_details(struct feed *feed, take_detail_fn take, void *data);

/* The late starts so far, and the calls and files that were dropped. */
#define FEED_LOSSES "late starts or dropped calls, which may make the counts too low"
unsigned long long feed_lost(struct feed *feed);

/*
 * What the feed has met in its scope and does not count, processes that have
 * since ended included: one entry for each program name, path, library and reason.
 * @present gets one for each file that has constants of algorithms. Both are overwritten.
 */
void feed_uncovered(struct feed *feed, struct crypto_uses *uses, struct crypto_uses *present);

/*
 * Every crypto library in every running process of @scope, countable or not.
 * Needs neither a feed nor the module. Returns how many processes could not be
 * looked into for lack of permission, or -1 after one line on stderr.
 */
int crypto_survey(const struct feed_scope *scope, struct crypto_uses *uses);

void crypto_uses_free(struct crypto_uses *uses);

#endif
