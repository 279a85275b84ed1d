/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols that a build has renamed, so that several copies of a library fit in one program. */
#ifndef PAICRYPT_LIBS_BORINGSSL_PREFIX_H
#define PAICRYPT_LIBS_BORINGSSL_PREFIX_H

#include "sys/image.h"

#define PREFIX_SIZE 48

/*
 * Finds what comes before @name in the symbol of a function that the file defines: nothing,
 * or a text that ends in an underscore. Returns 0 if there is no such symbol, and 2 if they
 * differ in that; @prefix is then the first one's.
 */
int prefix_find(struct image *image, const char *name, char prefix[PREFIX_SIZE]);

/* As image_any_symbol(), for the two together. */
__u64 prefix_symbol(struct image *image, const char *prefix, const char *name);

#endif
