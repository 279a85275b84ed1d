// SPDX-License-Identifier: GPL-2.0
/*
 * libdw finds the symbol for an address. Left to itself it would map the file, unpack
 * its compressed sections, and fetch the debug files that it names. So it gets a file
 * that we have opened, in which it sees one symbol table of bounded size and no more.
 */
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "base/util.h"
#include "sys/image.h"
#include "sys/pclntab.h"
#include "sys/sandbox.h"
#include "sys/symtab.h"

#define MAX_TABLE	(128 << 20)
#define MAX_NAME	4096

static bool is_plain(Elf_Scn *scn, GElf_Word type, GElf_Shdr *header)
{
	return gelf_getshdr(scn, header) && header->sh_type == type && header->sh_size &&
	       header->sh_size <= MAX_TABLE && !(header->sh_flags & SHF_COMPRESSED);
}

/* A table of this type, or NULL. @strings is the number of the section with its names. */
static Elf_Scn *find_table(Elf *elf, GElf_Word type, size_t *strings)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		if (!is_plain(scn, type, &header) ||
		    header.sh_entsize != gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT))
			continue;
		*strings = header.sh_link;
		if (is_plain(elf_getscn(elf, *strings), SHT_STRTAB, &header))
			return scn;
	}
	return NULL;
}

/* In our copy of the headers, no section keeps its name, and only those needed their data. */
static bool hide_sections(struct image *image, size_t *strings)
{
	Elf *elf = image->elf;
	Elf_Scn *table = find_table(elf, SHT_SYMTAB, strings) ?:
			 find_table(elf, SHT_DYNSYM, strings);
	GElf_Shdr header;
	GElf_Ehdr file;

	if (!table || image->names.bytes[0] || !gelf_getehdr(elf, &file) ||
	    (file.e_type != ET_EXEC && file.e_type != ET_DYN))
		return false;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		if (!gelf_getshdr(scn, &header))
			return false;
		header.sh_name = 0;
		header.sh_flags &= ~SHF_COMPRESSED;
		if (scn != table && elf_ndxscn(scn) != *strings &&
		    elf_ndxscn(scn) != file.e_shstrndx)
			header.sh_type = SHT_NOBITS;
		if (!gelf_update_shdr(scn, &header))
			return false;
	}
	return true;
}

static int lend_elf(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	/* A second reference, which libdw drops. */
	*elf = elf_begin(-1, ELF_C_READ, ((struct image *)*image)->elf);
	return -1;
}

static int no_debug_file(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
			 const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static bool find_symbol(struct image *image, __u64 address, GElf_Sym *symbol)
{
	static const Dwfl_Callbacks callbacks = { lend_elf, no_debug_file };
	Dwfl *session = must(dwfl_begin(&callbacks));
	Dwfl_Module *module = must(dwfl_report_module(session, "", 0, -1ULL));
	GElf_Addr bias, within;
	void **owner;
	bool found;

	dwfl_module_info(module, &owner, NULL, NULL, NULL, NULL, NULL, NULL);
	*owner = image;
	dwfl_report_end(session, NULL, NULL);
	/* Failing a function that holds the address, libdw offers a label before it. */
	found = dwfl_module_getelf(module, &bias) &&
		dwfl_module_addrinfo(module, address + bias, &within, symbol, NULL, NULL, NULL) &&
		GELF_ST_TYPE(symbol->st_info) == STT_FUNC && within < symbol->st_size;
	dwfl_end(session);
	return found;
}

/* From a position in the file to the address that its symbols use; 0 if it is not loaded. */
static __u64 address_of(Elf *elf, __u64 offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}

void symtab_parse(int fd, const void *offset, FILE *name)
{
	struct image image;
	GElf_Sym symbol;
	size_t strings;
	__u64 address = image_open(&image, fd) ? 0 : address_of(image.elf, *(const __u64 *)offset);
	char *in_go = address ? pclntab_function(&image, address) : NULL;

	if (in_go)
		fputs(in_go, name);
	else if (address && hide_sections(&image, &strings) &&
		 find_symbol(&image, address, &symbol))
		fprintf(name, "%.*s", MAX_NAME, elf_strptr(image.elf, strings, symbol.st_name) ?: "");
	free(in_go);
	image_close(&image);
}

char *symtab_function(int fd, __u64 offset)
{
	struct answer name;

	if (!sandbox_parse(fd, symtab_parse, &offset, &name) && name.size && name.size <= MAX_NAME)
		return name.bytes;
	free(name.bytes);
	return NULL;
}
