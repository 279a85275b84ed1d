/* SPDX-License-Identifier: GPL-2.0 */
/* The table of functions that Go's runtime needs, and that even a stripped program has. */
#ifndef PAICRYPT_SYS_PCLNTAB_H
#define PAICRYPT_SYS_PCLNTAB_H

#include "sys/image.h"

/**
 * struct pclntab - where the table's parts are, as addresses
 * @image: the program
 * @data: the section that has @module
 * @module: the runtime's record of all its tables
 * @text: what functions' starts count from
 * @names: their names, each with its NUL
 * @names_size: the size of all
 * @index: @nr + 1 struct pclntab_index, and after them each function's struct pclntab_entry
 * @index_size: the size of both
 * @nr: how many functions there are
 */
struct pclntab {
	struct image *image;
	struct section data;
	__u64 module, text;
	__u64 names, names_size, index, index_size, nr;
};

/* @entry counts from the index. */
struct pclntab_index {
	__u32 start, entry;
};

/* Before Go 1.20 there is no @line. Offsets into further tables follow. */
struct pclntab_entry {
	__u32 start, name, argument_size, unused[4], nr_pc_tables, unit, line;
	__u8 kind[3], nr_data;
};

/* False unless it is a program of Go 1.18 or later, whose tables agree with each other. */
bool pclntab_open(struct pclntab *table, struct image *image);

/* @size bytes of the program and a NUL, to be freed; or NULL. */
void *pclntab_read(const struct pclntab *table, __u64 address, __u64 size);

/* The name of the function that has @address, to be freed; or NULL. */
char *pclntab_function(struct image *image, __u64 address);

#endif
