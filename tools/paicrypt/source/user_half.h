/* SPDX-License-Identifier: GPL-2.0 */
/* The user half: feeds the counters from crypto libraries, and says what they lack. */
#ifndef PAICRYPT_SOURCE_USER_HALF_H
#define PAICRYPT_SOURCE_USER_HALF_H

#include "libs/feed.h"
#include "model/usage.h"

/**
 * struct user_half - how the user half is fed
 * @feed: or NULL
 * @fed: there is one, or there was
 * @lack: why not, if it was wanted
 * @lost: as of the last update, like @uncovered
 * @uncovered: the libraries that were met and are not counted
 * @present: the files that have crypto of their own, which may never run
 */
struct user_half {
	struct feed *feed;
	bool fed;
	const char *lack;
	__u64 lost;
	struct crypto_uses uncovered, present;
};

extern struct user_half user_half;

/* As the options say; @command may be 0. Without a feed, the rest do nothing. */
void user_half_start(pid_t command);

/* Hands over the estimates and details that have come. Returns as feed_take_details(). */
__u64 user_half_read(take_fn take);

/* Drops the details so far, which no count will have. */
void user_half_forget(void);

/* Brings @lost and @uncovered up to date; with @settle, after waiting for the latest. */
void user_half_update(bool settle);

/* A last update, and the last estimates unless @take is NULL. Takes the probes away. */
void user_half_stop(take_fn take);

void user_half_gaps(void);

#endif
