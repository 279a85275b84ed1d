// SPDX-License-Identifier: GPL-2.0
/*
 * Layouts, from the descriptors that a program keeps for reflection and for its
 * collector. That of a named struct is followed by its package and then by its fields,
 * and points to those, which is how we tell it. The runtime's own struct for a module
 * is among them, and says where the names of types begin.
 */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/go/go.h"

#define MAX_TYPES	16384
#define MAX_FIELDS	256
#define MAX_EMBEDDING	4
#define NAME_SIZE	512

/* Offsets in a descriptor; from ELEMENT on, by its kind. */
enum {
	SIZE = 0, HASH = 16, KIND = 23, NAME = 40, POINTER_TO = 44,
	ELEMENT = 48, NR_METHODS = 64,
	FIELDS = 56, NR_FIELDS = 64, FIELDS_ROOM = 72, PACKAGE = 80, FIRST_FIELD = 96,
};

enum { FIELD_NAME = 0, FIELD_TYPE = 8, FIELD_OFFSET = 16, FIELD_SIZE = 24 };
enum { KIND_POINTER = 22, KIND_SLICE, KIND_STRUCT = 25, KIND_MASK = 31 };

/* In the first byte of a name. */
#define EMBEDDED 8

static __u64 word(const struct go *go, __u64 address)
{
	return section_word(&go->descriptors, address);
}

static int kind_of(const struct go *go, __u64 type)
{
	return word(go, type + HASH) >> 8 * (KIND - HASH) & KIND_MASK;
}

/* Flags, a length of seven bits a byte, and the text. Returns the flags. */
static int read_name(const struct go *go, __u64 address, char name[NAME_SIZE])
{
	const struct section *section = &go->descriptors;
	__u64 at = address - section->header.sh_addr, length;
	const __u8 *bytes;

	*name = '\0';
	if (at >= section->size || section->size - at < 3)
		return 0;
	bytes = (const __u8 *)section->bytes + at;
	length = bytes[1] < 128 ? bytes[1] : bytes[1] - 128 + 128 * bytes[2];
	at += bytes[1] < 128 ? 2 : 3;
	if (length < NAME_SIZE && length <= section->size - at)
		*(char *)mempcpy(name, section->bytes + at, length) = '\0';
	return bytes[0];
}

static int find_field(const struct go *go, __u64 *type, const char *wanted, int depth)
{
	__u64 field = word(go, *type + FIELDS), nr = word(go, *type + NR_FIELDS);
	__u64 embedded = 0, within = 0;
	char name[NAME_SIZE];
	int offset;

	if (!*type || kind_of(go, *type) != KIND_STRUCT || nr > MAX_FIELDS)
		return -1;
	for (; nr--; field += FIELD_SIZE) {
		int flags = read_name(go, word(go, field + FIELD_NAME), name);
		__u64 at = word(go, field + FIELD_OFFSET), its = word(go, field + FIELD_TYPE);

		if (at > word(go, *type + SIZE) || at >> 24)
			return -1;
		if (!strcmp(name, wanted)) {
			*type = its;
			return at;
		}
		if (!embedded && flags & EMBEDDED && kind_of(go, its) == KIND_STRUCT) {
			embedded = its;
			within = at;
		}
	}
	offset = depth ? find_field(go, &embedded, wanted, depth - 1) : -1;
	if (offset < 0)
		return -1;
	*type = embedded;
	return within + offset;
}

int go_field(const struct go *go, __u64 *type, const char *name)
{
	return find_field(go, type, name, MAX_EMBEDDING);
}

__u64 go_type_size(const struct go *go, __u64 type)
{
	return word(go, type + SIZE);
}

bool go_has_methods(const struct go *go, __u64 interface)
{
	return word(go, interface + NR_METHODS);
}

__u64 go_element(const struct go *go, __u64 type)
{
	int kind = kind_of(go, type);

	return kind == KIND_POINTER || kind == KIND_SLICE ? word(go, type + ELEMENT) : 0;
}

__u64 go_type(const struct go *go, const char *pattern, __u32 home)
{
	for (size_t i = 0; i < go->nr_types; i++)
		if (go->types[i].name.home == home && go_matches(pattern, go->types[i].name.text))
			return go->types[i].address;
	return 0;
}

/* The next named struct after @type, or with 0 the first; 0 if there is none. */
static __u64 next_struct(const struct go *go, __u64 type)
{
	const struct section *section = &go->descriptors;
	__u64 start = section->header.sh_addr, fields;

	for (size_t at = type ? type - start + 8 : 0; at + FIRST_FIELD <= section->size; at += 8) {
		memcpy(&fields, section->bytes + at + FIELDS, sizeof(fields));
		type = start + at;
		if (fields == type + FIRST_FIELD && kind_of(go, type) == KIND_STRUCT &&
		    word(go, type + NR_FIELDS) == word(go, type + FIELDS_ROOM))
			return type;
	}
	return 0;
}

static __u64 module_word(const struct go *go, __u64 module, const char *name)
{
	int offset = go_field(go, &module, name);

	return offset < 0 ? 0 : section_word(&go->table.data, go->table.module + offset);
}

/* Where names and types count from, or 0. */
static __u64 find_base(struct go *go)
{
	char name[NAME_SIZE];

	for (__u64 type = 0; (type = next_struct(go, type));) {
		read_name(go, word(go, type + ELEMENT), name);
		if (!strcmp(name, "runtime") && module_word(go, type, "pcHeader") &&
		    module_word(go, type, "text") == go->table.text) {
			go->function_data = module_word(go, type, "gofunc");
			return module_word(go, type, "types");
		}
	}
	return 0;
}

static void add_type(struct go *go, __u64 base, __u64 address)
{
	__u32 pointer = word(go, address + POINTER_TO);
	char name[NAME_SIZE], path[2 * NAME_SIZE];
	struct go_type type = { .address = address };

	read_name(go, base + (__u32)word(go, address + PACKAGE), path);
	read_name(go, base + (__u32)word(go, address + NAME), name);
	strcat(path, strchrnul(name, '.'));
	type.name = go_shorten(path);
	if (!type.name.text)
		return;
	if (pointer && go_element(go, base + pointer) == address)
		type.pointer = word(go, base + pointer + HASH);
	go->types = grow(go->types, go->nr_types, sizeof(type));
	go->types[go->nr_types++] = type;
}

bool go_read_types(struct go *go)
{
	static const char *const sections[] = {
		".go.type", ".data.rel.ro.go.type", ".data.rel.ro", ".rodata",
	};
	struct image *image = go->table.image;
	__u64 base = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections) && !base; i++) {
		go->descriptors = image_section(image, sections[i]);
		if (go->descriptors.header.sh_flags & SHF_WRITE)
			go->descriptors = image_relocated(image, sections[i]);
		base = find_base(go);
	}
	for (__u64 type = 0; base && go->nr_types < MAX_TYPES && (type = next_struct(go, type));)
		add_type(go, base, type);
	return base && go->function_data && go->nr_types < MAX_TYPES;
}
