// SPDX-License-Identifier: GPL-2.0
/* Reading untrusted ELF files. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/image.h"

#ifdef __aarch64__
#define NATIVE_MACHINE	EM_AARCH64
#define R_RELATIVE	R_AARCH64_RELATIVE
#define R_ABSOLUTE	R_AARCH64_ABS64
#else
#define NATIVE_MACHINE	EM_X86_64
#define R_RELATIVE	R_X86_64_RELATIVE
#define R_ABSOLUTE	R_X86_64_64
#endif

/* Node's .rodata has about 40 MiB. */
#define MAX_LOADED	(512 << 20)
#define MAX_SEARCHED	(256 << 20)
#define MAX_SYMBOL	128
#define MAX_SECTIONS	1024
#define MAX_SEGMENTS	256
#define MAX_STRING	4096

static struct section load(Elf_Scn *scn)
{
	struct section section = {};

	if (!scn || !gelf_getshdr(scn, &section.header) || section.header.sh_size > MAX_LOADED)
		return section;
	section.data = elf_getdata(scn, NULL);
	if (section.data && section.data->d_buf) {
		section.bytes = section.data->d_buf;
		section.size = section.data->d_size;
	} else {
		section.data = NULL;
	}
	return section;
}

static const char *string_at(const struct section *section, __u64 offset)
{
	size_t room = section->size - offset;

	if (offset >= section->size ||
	    !memchr(section->bytes + offset, '\0', room < MAX_STRING ? room : MAX_STRING))
		return NULL;
	return section->bytes + offset;
}

const char *section_string(const struct section *section, __u64 address)
{
	return string_at(section, address - section->header.sh_addr);
}

static char *word_at(const struct section *section, __u64 address)
{
	__u64 offset = address - section->header.sh_addr;

	if (offset >= section->size || section->size - offset < sizeof(__u64))
		return NULL;
	return section->bytes + offset;
}

__u64 section_word(const struct section *section, __u64 address)
{
	const char *at = word_at(section, address);
	__u64 word = 0;

	if (at)
		memcpy(&word, at, sizeof(word));
	return word;
}

static Elf_Scn *find_section(struct image *image, const char *name, GElf_Shdr *header)
{
	Elf_Scn *scn = NULL;

	while ((scn = elf_nextscn(image->elf, scn)))
		if (gelf_getshdr(scn, header) &&
		    !strcmp(string_at(&image->names, header->sh_name) ?: "", name))
			return scn;
	return NULL;
}

struct section image_section(struct image *image, const char *name)
{
	GElf_Shdr header;

	return load(find_section(image, name, &header));
}

/* Packed relocations need no work: their addends are in place. */
struct section image_relocated(struct image *image, const char *name)
{
	struct section section = image_section(image, name);
	struct section relocations = image_section(image, ".rela.dyn");
	struct section symbols = image_section(image, ".dynsym");
	GElf_Rela rela;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(relocations.data, i, &rela); i++) {
		char *at = word_at(&section, rela.r_offset);
		__u64 value = rela.r_addend;

		if (!at)
			continue;
		if (GELF_R_TYPE(rela.r_info) == R_ABSOLUTE &&
		    gelf_getsym(symbols.data, GELF_R_SYM(rela.r_info), &symbol))
			value += symbol.st_value;
		else if (GELF_R_TYPE(rela.r_info) != R_RELATIVE)
			continue;
		memcpy(at, &value, sizeof(value));
	}
	return section;
}

bool image_contains(struct image *image, const char *section, const char *text)
{
	size_t length = strlen(text);
	char chunk[1 << 16];
	GElf_Shdr header;

	if (!find_section(image, section, &header) || header.sh_type == SHT_NOBITS)
		return false;
	for (__u64 at = 0; at < header.sh_size && at < MAX_SEARCHED; at += sizeof(chunk) - length) {
		size_t left = header.sh_size - at;
		ssize_t got = pread(image->fd, chunk, left < sizeof(chunk) ? left : sizeof(chunk),
				    header.sh_offset + at);

		if (got <= 0)
			return false;
		if (memmem(chunk, got, text, length))
			return true;
	}
	return false;
}

static const char *dynamic_name(struct image *image, int tag, const char *prefix)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(image->dynamic.data, i, &entry) && entry.d_tag; i++) {
		const char *name = entry.d_tag == tag ?
				   string_at(&image->dynstr, entry.d_un.d_val) : NULL;

		if (name && !strncmp(name, prefix, strlen(prefix)))
			return name;
	}
	return NULL;
}

bool image_needs(struct image *image, const char *prefix)
{
	return dynamic_name(image, DT_NEEDED, prefix);
}

__u64 image_symbol(struct image *image, const char *name, int type)
{
	struct section symbols = image_section(image, ".dynsym");
	const struct section *strings = &image->dynstr;
	size_t size = strlen(name) + 1;
	GElf_Sym symbol;

	if (strings->size < size)
		return 0;
	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++)
		if (symbol.st_name <= strings->size - size && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) == type &&
		    !memcmp(strings->bytes + symbol.st_name, name, size))
			return symbol.st_value;
	return 0;
}

struct symbol {
	const char *name;
	__u64 address;
};

static int compare_symbols(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

static void add_symbols(struct image *image, const char *table, const char *names)
{
	struct section symbols = image_section(image, table), strings = image_section(image, names);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
		const char *name = string_at(&strings, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);

		if (!name || symbol.st_shndx == SHN_UNDEF || strlen(name) >= MAX_SYMBOL ||
		    (type != STT_FUNC && type != STT_OBJECT))
			continue;
		image->symbols = grow(image->symbols, image->nr_symbols, sizeof(*image->symbols));
		image->symbols[image->nr_symbols++] = (struct symbol){ name, symbol.st_value };
	}
}

/* Leaves one entry for each name, without an address if they differ. */
static void sort_symbols(struct image *image)
{
	struct symbol *last = image->symbols;

	qsort(image->symbols, image->nr_symbols, sizeof(*last), compare_symbols);
	for (size_t i = 1; i < image->nr_symbols; i++) {
		if (compare_symbols(last, &image->symbols[i]))
			*++last = image->symbols[i];
		else if (last->address != image->symbols[i].address)
			last->address = 0;
	}
	image->nr_symbols = last + 1 - image->symbols;
}

__u64 image_any_symbol(struct image *image, const char *name)
{
	const struct symbol *found;

	if (!image->symbols) {
		image->symbols = grow(NULL, 0, sizeof(*image->symbols));
		image->symbols[image->nr_symbols++] = (struct symbol){ "" };
		add_symbols(image, ".dynsym", ".dynstr");
		add_symbols(image, ".symtab", ".strtab");
		sort_symbols(image);
	}
	found = bsearch(&(struct symbol){ name }, image->symbols, image->nr_symbols, sizeof(*found),
			compare_symbols);
	return found ? found->address : 0;
}

__u64 image_next_symbol(struct image *image, const char *pattern, int type, int *index)
{
	struct section symbols = image_section(image, ".dynsym");
	const struct section *strings = &image->dynstr;
	GElf_Sym symbol;

	while (gelf_getsym(symbols.data, (*index)++, &symbol)) {
		if (symbol.st_shndx == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) != type ||
		    symbol.st_name >= strings->size)
			continue;
		if (memchr(strings->bytes + symbol.st_name, '\0',
			   MIN(strings->size - symbol.st_name, MAX_SYMBOL)) &&
		    !fnmatch(pattern, strings->bytes + symbol.st_name, FNM_EXTMATCH))
			return symbol.st_value;
	}
	return 0;
}

bool image_exports(struct image *image, __u64 address)
{
	struct section symbols = image_section(image, ".dynsym");
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++)
		if (symbol.st_value == address && symbol.st_shndx != SHN_UNDEF)
			return true;
	return false;
}

__u64 image_slot_of(struct image *image, const char *table, __u64 function)
{
	struct section relocations = image_section(image, table);
	struct section symbols = image_section(image, ".dynsym");
	GElf_Sym symbol;
	GElf_Rela rela;

	for (int i = 0; gelf_getrela(relocations.data, i, &rela); i++)
		if (gelf_getsym(symbols.data, GELF_R_SYM(rela.r_info), &symbol) &&
		    symbol.st_value == function)
			return rela.r_offset;
	return 0;
}

__u32 image_code_offset(const struct image *image, __u64 address)
{
	if (address - image->code.p_vaddr >= image->code.p_filesz)
		return 0;
	return address - image->code.p_vaddr + image->code.p_offset;
}

static void find_code(struct image *image, int segments)
{
	GElf_Phdr segment;
	GElf_Shdr text;

	if (!find_section(image, ".text", &text))
		return;
	for (int i = 0; i < segments && gelf_getphdr(image->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    text.sh_addr - segment.p_vaddr < segment.p_filesz &&
		    segment.p_offset <= INT32_MAX && segment.p_filesz <= INT32_MAX)
			image->code = segment;
}

/* libelf allocates for as many sections as a file claims, so look before it does. */
static const char *check_header(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	unsigned int sections, segments;
	bool wide;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG))
		return "it is not an ELF file";
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	sections = wide ? header.wide.e_shnum : header.narrow.e_shnum;
	segments = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	if (header.wide.e_ident[EI_DATA] != ELFDATA2LSB)
		return "it is not little-endian";
	if (!sections)
		return "it has no section headers";
	if (sections > MAX_SECTIONS || segments > MAX_SEGMENTS)
		return "it has too many sections or segments";
	return NULL;
}

const char *image_open(struct image *image, int fd)
{
	const char *fault = check_header(fd);
	GElf_Ehdr header;

	*image = (struct image){ .fd = fd, .soname = "" };
	if (fault)
		return fault;
	elf_version(EV_CURRENT);
	image->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!image->elf || !gelf_getehdr(image->elf, &header))
		return "its ELF header is malformed";
	image->native = header.e_ident[EI_CLASS] == ELFCLASS64 &&
			header.e_machine == NATIVE_MACHINE;
	image->names = load(elf_getscn(image->elf, header.e_shstrndx));
	if (!image->names.size)
		return "its section headers are malformed or cut off";
	image->dynamic = image_section(image, ".dynamic");
	image->dynstr = image_section(image, ".dynstr");
	image->soname = dynamic_name(image, DT_SONAME, "") ?: "";
	find_code(image, header.e_phnum);
	return NULL;
}

void image_close(struct image *image)
{
	free(image->symbols);
	elf_end(image->elf);
}
