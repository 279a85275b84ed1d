// SPDX-License-Identifier: GPL-2.0
/*
 * A linker keeps an archive's code together. The walk up the stack ends where it leaves that
 * stretch, and finds the caller there. Too wide a stretch only names a later caller, but too
 * narrow a one may miss a frame that hides: hence the margin, for static functions at its ends.
 */
#include <string.h>
#include <sys/param.h>

#include "libs/narrow.h"

#define MARGIN 16384

struct stretch {
	__u64 start, end;
};

static void include(struct plan *plan, struct stretch *stretch, __u64 address)
{
	if (!image_code_offset(plan->image, address))
		return;
	stretch->start = MIN(stretch->start, address);
	stretch->end = MAX(stretch->end, address + 1);
}

/* The linker puts a function's rare cases before the program's own code. */
static bool is_wanted(const char *name, const char *const *beginnings)
{
	while (*beginnings && strncmp(name, *beginnings, strlen(*beginnings)))
		beginnings++;
	return *beginnings && !strstr(name, ".cold");
}

static void include_named(struct plan *plan, struct stretch *stretch, const char *const *beginnings)
{
	struct section symbols = image_section(plan->image, ".symtab");
	struct section names = image_section(plan->image, ".strtab");
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
		const char *name = section_string(&names, names.header.sh_addr + symbol.st_name);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && is_wanted(name, beginnings))
			include(plan, stretch, symbol.st_value);
	}
}

void plan_narrow(struct plan *plan, const char *const *beginnings)
{
	struct frames *frames = plan_frames(plan);
	GElf_Phdr *code = &plan->image->code;
	struct stretch stretch = { -1ULL, 0 };
	size_t kept = 0;

	include_named(plan, &stretch, beginnings);
	for (size_t i = 0; i < plan->nr; i++)
		include(plan, &stretch, plan->functions[i].address);
	for (size_t i = 0; i < frames->nr; i++)
		if (frames->functions[i].flags)
			include(plan, &stretch, frames->functions[i].start);
	if (stretch.start >= stretch.end)
		return;
	stretch.start -= MIN(stretch.start - code->p_vaddr, MARGIN);
	stretch.end += MIN(code->p_vaddr + code->p_filesz - stretch.end, MARGIN);
	/* A function at either end is kept whole. */
	for (size_t i = 0; i < frames->nr; i++) {
		struct function function = frames->functions[i];

		if (function.end <= stretch.start || function.start >= stretch.end)
			continue;
		stretch.start = MIN(stretch.start, function.start);
		stretch.end = MAX(stretch.end, function.end);
		frames->functions[kept++] = function;
	}
	frames->nr = kept;
	code->p_offset += stretch.start - code->p_vaddr;
	code->p_vaddr = stretch.start;
	code->p_filesz = stretch.end - stretch.start;
}
