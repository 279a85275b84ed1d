/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel does crypto, and whether the module counts it. */
#ifndef PAICRYPT_SYS_COVERAGE_H
#define PAICRYPT_SYS_COVERAGE_H

#include <stdbool.h>
#include <stddef.h>

struct source {
	char name[64];
	bool covered;
	bool absent;	/* this kernel does not have it */
	bool uncovered;	/* the module never counts it on this kernel */
	bool failed;	/* it should, but a hook would not attach */
};

/* The PMU's "sources" file as it is now, to be freed. May die. */
struct source *sources_read(size_t *nr);

/* The names of those that failed, or else of the uncovered, to be freed; NULL if there is none. */
char *sources_list(bool failed);

/* The same for the subsystems whose causes cannot be followed on this kernel. */
char *causes_failed(void);

#endif
