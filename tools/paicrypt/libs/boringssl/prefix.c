// SPDX-License-Identifier: GPL-2.0
/* Symbols that a build has renamed. Every file is asked, so their names are searched first. */
#include <stdio.h>
#include <string.h>

#include "libs/boringssl/prefix.h"

static int search(struct image *image, const char *table, const char *names, const char *name,
		  char prefix[PREFIX_SIZE])
{
	size_t length = strlen(name);
	struct section symbols, strings;
	GElf_Sym symbol;
	int found = 0;

	if (!image_contains(image, names, name))
		return 0;
	symbols = image_section(image, table);
	strings = image_section(image, names);
	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
		const char *text = section_string(&strings,
						  strings.header.sh_addr + symbol.st_name);
		size_t before = text ? strlen(text) - length : PREFIX_SIZE;

		if (before >= PREFIX_SIZE || symbol.st_shndx == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) != STT_FUNC || strcmp(text + before, name) ||
		    (before && text[before - 1] != '_'))
			continue;
		if (found && (strlen(prefix) != before || memcmp(prefix, text, before)))
			return 2;
		snprintf(prefix, PREFIX_SIZE, "%.*s", (int)before, text);
		found = 1;
	}
	return found;
}

int prefix_find(struct image *image, const char *name, char prefix[PREFIX_SIZE])
{
	return search(image, ".symtab", ".strtab", name, prefix) ?:
	       search(image, ".dynsym", ".dynstr", name, prefix);
}

__u64 prefix_symbol(struct image *image, const char *prefix, const char *name)
{
	char whole[PREFIX_SIZE + 80];

	snprintf(whole, sizeof(whole), "%s%s", prefix, name);
	return image_any_symbol(image, whole);
}
