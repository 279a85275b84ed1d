/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file that anyone may have written, and may be changing. It is read,
 * never mapped or run, and what a file can make us read or allocate is bounded.
 */
#ifndef PAICRYPT_SYS_IMAGE_H
#define PAICRYPT_SYS_IMAGE_H

#include <gelf.h>
#include <linux/types.h>
#include <stdbool.h>

/**
 * struct section - a section in memory; empty if the file has none that we can read
 * @header: as in the file
 * @data: libelf's handle
 * @bytes: its contents
 * @size: how many
 */
struct section {
	GElf_Shdr header;
	Elf_Data *data;
	char *bytes;
	size_t size;
};

/**
 * struct image - an open ELF file
 * @fd: the caller's descriptor
 * @elf: libelf's handle
 * @native: it has this machine's architecture and word size
 * @soname: its name as a shared library, or ""
 * @code: the executable segment that has .text
 * @names: the sections' names
 * @dynamic: .dynamic
 * @dynstr: .dynstr
 * @symbols: what image_any_symbol() searches, from its first call on
 * @nr_symbols: how many those are
 */
struct image {
	int fd;
	Elf *elf;
	bool native;
	const char *soname;
	GElf_Phdr code;
	struct section names, dynamic, dynstr;
	struct symbol *symbols;
	size_t nr_symbols;
};

/* Returns what is wrong with the file, or NULL. Close it either way. */
const char *image_open(struct image *image, int fd);
void image_close(struct image *image);

/* Lasts as long as the image. */
struct section image_section(struct image *image, const char *name);

/* The same, with its pointers as they would be if the file were loaded at address 0. */
struct section image_relocated(struct image *image, const char *name);

/* Whether a section has @text, however large the section is. */
bool image_contains(struct image *image, const char *section, const char *text);

/* Whether it links against a library whose name starts with @prefix. */
bool image_needs(struct image *image, const char *prefix);

/* The address of a symbol of this STT_* that it exports, or 0. */
__u64 image_symbol(struct image *image, const char *name, int type);
bool image_exports(struct image *image, __u64 address);

/* The same for a function or object in .symtab too, if no other has its name. */
__u64 image_any_symbol(struct image *image, const char *name);

/* The same for the next exported symbol from *@index on that fits an extended shell pattern. */
__u64 image_next_symbol(struct image *image, const char *pattern, int type, int *index);

/* Where a table of relocations has the linker keep the address of @function; or 0. */
__u64 image_slot_of(struct image *image, const char *table, __u64 function);

/* Where in the file the code at @address is, or 0 if that is not code. */
__u32 image_code_offset(const struct image *image, __u64 address);

/* The string at @address, or NULL unless all of it is in @section. */
const char *section_string(const struct section *section, __u64 address);

/* The word at @address, or 0 if that is outside @section. */
__u64 section_word(const struct section *section, __u64 address);

#endif
