/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's algorithms, as /proc/crypto lists them. */
#ifndef PAICRYPT_SYS_ALGORITHMS_H
#define PAICRYPT_SYS_ALGORITHMS_H

#include <stdbool.h>
#include <stddef.h>

struct algorithm {
	char name[128], driver[128], type[16];
	bool usable;	/* it has passed its self-test, and is not only for other drivers */
};

struct algorithms {
	struct algorithm *each;
	size_t nr;
};

/* Those that are registered now, the newest first. @each is to be freed. */
struct algorithms algorithms_read(void);

/* By its name or its driver's; or NULL. */
const struct algorithm *algorithms_find(const struct algorithms *algorithms, const char *name);

/* Whether a module is loaded or built in, so that asking for what it has loads nothing. */
bool module_is_present(const char *name);

#endif
