// SPDX-License-Identifier: GPL-2.0
/*
 * Which section has Go's table depends on the version and the linker. The runtime's
 * record of its module always begins with the table's header and parts, so we look
 * for that, and believe it if the header and the index say the same.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/pclntab.h"

#define MAX_READ	(256 << 20)
#define MAX_NAME	1024
#define MAX_HEADER	128
#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/* Words of the module's record. */
enum {
	HEADER, NAMES, NAMES_SIZE, NAMES_ROOM, INDEX = 13, INDEX_SIZE, FIRST_PC = 20, LAST_PC, TEXT,
};

struct header {
	__u32 magic;
	__u8 zero[2], instruction_size, pointer_size;
	__u64 nr, nr_files, text, names, units, files, pc_tables, index;
};

static bool read_at(const struct pclntab *table, __u64 address, void *to, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(table->image->elf, i, &segment); i++) {
		__u64 at = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && at < segment.p_filesz &&
		    size <= segment.p_filesz - at)
			return pread(table->image->fd, to, size, segment.p_offset + at) ==
			       (ssize_t)size;
	}
	return false;
}

void *pclntab_read(const struct pclntab *table, __u64 address, __u64 size)
{
	void *bytes = size <= MAX_READ ? xcalloc(1, size + 1) : NULL;

	if (bytes && read_at(table, address, bytes, size))
		return bytes;
	free(bytes);
	return NULL;
}

static __u64 word(const struct pclntab *table, int number)
{
	return section_word(&table->data, table->module + 8 * number);
}

static bool read_index(const struct pclntab *table, __u64 number, struct pclntab_index *index)
{
	return read_at(table, table->index + number * sizeof(*index), index, sizeof(*index));
}

static bool is_module(struct pclntab *table)
{
	__u64 start = word(table, HEADER);
	struct pclntab_index first, last;
	struct header header;

	table->names = word(table, NAMES);
	if (table->names - start - sizeof(header) > MAX_HEADER)
		return false;
	table->names_size = word(table, NAMES_SIZE);
	if (table->names_size != word(table, NAMES_ROOM) ||
	    !read_at(table, start, &header, sizeof(header)))
		return false;
	table->index = word(table, INDEX);
	table->index_size = word(table, INDEX_SIZE);
	table->text = word(table, TEXT);
	table->nr = header.nr;
	/* Where the linker has split the code, the last function ends elsewhere. */
	return (header.magic == MAGIC_1_18 || header.magic == MAGIC_1_20) &&
	       header.pointer_size == 8 && start + header.names == table->names &&
	       start + header.index == table->index &&
	       table->nr < table->index_size / sizeof(first) &&
	       read_index(table, 0, &first) && table->text + first.start == word(table, FIRST_PC) &&
	       read_index(table, table->nr, &last) &&
	       table->text + last.start == word(table, LAST_PC);
}

bool pclntab_open(struct pclntab *table, struct image *image)
{
	static const char *const sections[] = { ".go.module", ".noptrdata" };

	*table = (struct pclntab){ image };
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!image_section(image, sections[i]).size)
			continue;
		table->data = image_relocated(image, sections[i]);
		for (size_t at = 0; at < table->data.size; at += 8) {
			table->module = table->data.header.sh_addr + at;
			if (is_module(table))
				return true;
		}
	}
	return false;
}

char *pclntab_function(struct image *image, __u64 address)
{
	struct pclntab_index index;
	struct pclntab_entry entry;
	struct pclntab table;
	__u64 low = 0, high;

	if (!pclntab_open(&table, image))
		return NULL;
	for (high = table.nr + 1; low < high;) {
		__u64 middle = low + (high - low) / 2;

		if (!read_index(&table, middle, &index))
			return NULL;
		if (table.text + index.start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || low > table.nr || !read_index(&table, low - 1, &index) ||
	    !read_at(&table, table.index + index.entry, &entry, offsetof(typeof(entry), unused)) ||
	    entry.name >= table.names_size)
		return NULL;
	return pclntab_read(&table, table.names + entry.name,
			    MIN(table.names_size - entry.name, MAX_NAME));
}
