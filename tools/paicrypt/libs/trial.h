/* SPDX-License-Identifier: GPL-2.0 */
/* Work of known size in an installed library, for the self-test. None of it may be weak. */
#ifndef PAICRYPT_LIBS_TRIAL_H
#define PAICRYPT_LIBS_TRIAL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "pai_crypto_catalogue.h"
#include "uapi/linux/pai_crypto.h"

#define TRIAL_SIZE	((size_t)PAI_CRYPTO_EXERCISE_SIZE)
#define TRIAL_COUNTERS	3

/* What one round adds to a counter; it ends a list if it has none. */
struct share {
	unsigned int counter;
	__u64 ops, bytes;
};

/* One message, under this counter. */
#define ONE_MESSAGE(name) { PAI_##name, 1, TRIAL_SIZE }

/**
 * struct trial - how to try a library
 * @round: does the work, in a process of its own; false if the library refuses
 * @shares: all that a round counts
 * @kdf: a round also makes one derivation of this name; or NULL
 * @through: the library to load in its place, by name; or NULL
 * @obstacle: why there is no @round
 */
struct trial {
	bool (*round)(void);
	struct share shares[TRIAL_COUNTERS];
	const char *kdf;
	const char *through;
	const char *obstacle;
};

#define NO_TRIAL(why) (&(const struct trial){ .obstacle = why })

/* A message and a key for a round, and room for what it makes. */
extern unsigned char trial_in[TRIAL_SIZE], trial_out[2 * TRIAL_SIZE];

/* Why it cannot be loaded, or NULL. */
const char *trial_open(const char *path);

/* Of the library that is open. One that is missing is a function that returns 0. */
void *trial_function(const char *name);

/* The first that was missing, or NULL. */
extern const char *trial_missing;

/* We have none of their headers. All arguments must be pointers, or integers of the right size. */
#define TRY(type, name, first, ...) \
	((typeof(type) (*)(typeof((first) + 0), ...))trial_function(#name))(first, ##__VA_ARGS__)

#endif
