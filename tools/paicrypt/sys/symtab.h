/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the functions in an untrusted ELF file. */
#ifndef PAICRYPT_SYS_SYMTAB_H
#define PAICRYPT_SYS_SYMTAB_H

#include <linux/types.h>
#include <stdio.h>

/* The function whose code is at @offset in the file, to be freed; or NULL. */
char *symtab_function(int fd, __u64 offset);

/* What that runs in the sandbox, with a pointer to the offset. */
void symtab_parse(int fd, const void *offset, FILE *name);

#endif
