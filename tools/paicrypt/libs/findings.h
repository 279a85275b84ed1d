/* SPDX-License-Identifier: GPL-2.0 */
/* The files that have been examined: each once, and in the sandbox. */
#ifndef PAICRYPT_LIBS_FINDINGS_H
#define PAICRYPT_LIBS_FINDINGS_H

#include "libs/library.h"

/* Starts as all zero. Files of which the same was found share one of the @answers. */
struct findings {
	void *files, *answers;
	size_t size;
};

/* The result lasts until the next call. */
const struct finding *findings_get(struct findings *findings, int fd, const char *path);
void findings_free(struct findings *findings);

#endif
