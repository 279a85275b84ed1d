/* SPDX-License-Identifier: GPL-2.0 */
/* The module's details, on their way from a feed's thread to whoever takes usages. */
#ifndef PAICRYPT_LIBS_DETAILS_H
#define PAICRYPT_LIBS_DETAILS_H

#include <stdbool.h>
#include <stddef.h>

#include "model/usage.h"
#include "uapi/linux/pai_crypto_probes.h"

struct detail;

/* Those that wait. Starts as all zero. */
struct details {
	struct detail **detail;
	size_t nr;
};

/* The names of functions that have been looked up. Starts as all zero. */
struct functions {
	void *tree;
	size_t nr;
};

/* Reads the files that @note names, which may stall. */
struct detail *detail_new(const struct pai_crypto_note *note, struct functions *functions);
void functions_free(struct functions *functions);

/* Takes @detail. False if there was no room for it. */
bool details_add(struct details *details, struct detail *detail);

/* Gives each as a usage, unless @take is NULL, and frees them. @cgroup is an ID. */
typedef void (*take_detail_fn)(struct usage *usage, __u64 cgroup, void *data);
void details_take(struct details *details, take_detail_fn take, void *data);

/* From fields.c: the usage of a note. False if it is only part of another. */
struct usage_space {
	char peer[48], numbers[4][16];
};

bool fields_read(const struct pai_crypto_note *note, struct usage *usage,
		 struct usage_space *space);

#endif
