// SPDX-License-Identifier: GPL-2.0
/* Which function of a program calls which. Only direct calls are seen, and no jumps. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/openssh/calls.h"

/* Real programs have under a tenth of each. */
#define MAX_CODE	(16 << 20)
#define MAX_CALLS	(1 << 19)
#define MAX_FOLLOWED	(1 << 24)

#define STUB_SIZE	16

static __u64 code_start(const struct calls *calls)
{
	return calls->plan->image->code.p_vaddr;
}

#ifdef __x86_64__

/* The first byte of a call. */
static size_t next_candidate(const struct calls *calls, size_t at)
{
	const __u8 *found = memchr(calls->code + at, 0xe8, calls->size - at);

	return found ? (size_t)(found - calls->code) : calls->size;
}

/* An endbr64 and a prefix may come before the indirect jump. */
static __u64 slot_of_stub(const __u8 *stub, __u64 address)
{
	size_t at = memcmp(stub, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
	__s32 distance;

	at += stub[at] == 0xf2;
	memcpy(&distance, stub + at + 2, sizeof(distance));
	return stub[at] == 0xff && stub[at + 1] == 0x25 ? address + at + 6 + distance : 0;
}

/* r12 as a base takes one more byte, which we leave out. */
static int load_at(const struct calls *calls, size_t at)
{
	const __u8 *code = calls->code + at;
	__u8 plain[8] = { code[1], code[2] & ~7 };

	if ((code[0] & 0xf3) != 0x41 || (code[2] & 7) != 4 || code[3] != 0x24)
		return code_load(calls->code, at, calls->size);
	memcpy(plain + 2, code + 4, sizeof(plain) - 2);
	return code_load(plain, 0, sizeof(plain));
}

bool calls_is_entry(struct calls *calls, __u64 start)
{
	struct frames *frames = plan_frames(calls->plan);
	const struct function *function = frames_function(frames, start);

	return function && frames_is_bare(frames, function, start);
}

#else

static size_t next_candidate(const struct calls *calls, size_t at)
{
	return (at + 3) & ~3UL;
}

/* After a BTI, if any: an ADRP of x16, and an LDR of x17 from there. */
static __u64 slot_of_stub(const __u8 *stub, __u64 address)
{
	__u32 words[STUB_SIZE / 4], *word = words;
	__s64 pages;

	memcpy(words, stub, sizeof(words));
	word += *word == 0xd503245f;
	if ((word[0] & 0x9f00001f) != 0x90000010 || (word[1] & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = ((__s32)(word[0] << 8) >> 11 & ~3) | (word[0] >> 29 & 3);
	return ((address + 4 * (word - words)) & ~0xfffULL) + pages * 4096 +
	       8 * (word[1] >> 10 & 0xfff);
}

static int load_at(const struct calls *calls, size_t at)
{
	return code_load(calls->code, at, calls->size);
}

bool calls_is_entry(struct calls *calls, __u64 start)
{
	return frames_function(plan_frames(calls->plan), start);
}

#endif

static __u64 callee_at(const struct calls *calls, __u64 offset)
{
	__u64 address = code_start(calls) + offset;

	if (offset >= calls->size || calls->size - offset < STUB_SIZE)
		return 0;
	return slot_of_stub(calls->code + offset, address) ?:
	       frames_function(plan_frames(calls->plan), address) ? address : 0;
}

/* Functions may overlap in a malformed file, so the order is seen to here. */
static void add_call(struct calls *calls, size_t at, __u64 to)
{
	const struct function *from = frames_around(plan_frames(calls->plan),
						    code_start(calls) + at);

	if (!from || (calls->nr && from->start < calls->each[calls->nr - 1].from))
		return;
	calls->each = grow(calls->each, calls->nr, sizeof(*calls->each));
	calls->each[calls->nr++] = (struct call){ from->start, to };
}

void calls_open(struct calls *calls, struct plan *plan)
{
	const GElf_Phdr *segment = &plan->image->code;
	size_t size = segment->p_filesz <= MAX_CODE ? segment->p_filesz : 0;
	ssize_t got;

	*calls = (struct calls){ plan, xcalloc(size + CODE_LOOKAHEAD, 1) };
	got = pread(plan->image->fd, calls->code, size, segment->p_offset);
	calls->size = got > 0 ? got : 0;
	calls->each = xcalloc(1, sizeof(*calls->each));
	for (size_t at = 0; (at = next_candidate(calls, at)) < calls->size; at++) {
		struct jump jump = code_jump(calls->code, at, calls->size);
		__u64 to = jump.found && jump.call ? callee_at(calls, jump.to) : 0;

		if (to && calls->nr < MAX_CALLS)
			add_call(calls, at, to);
	}
}

void calls_close(struct calls *calls)
{
	free(calls->code);
	free(calls->each);
}

static bool is_named(const struct image *image, const GElf_Sym *symbol, const char *name)
{
	const struct section *names = &image->dynstr;

	return !strcmp(section_string(names, names->header.sh_addr + symbol->st_name) ?: "", name);
}

/* A table of the program's may have the function's address too. */
static bool is_called(const struct calls *calls, __u64 to)
{
	for_each_call(call, calls)
		if (call->to == to)
			return true;
	return false;
}

__u64 calls_import(const struct calls *calls, const char *name)
{
	static const char *const tables[] = { ".rela.plt", ".rela.dyn" };
	struct image *image = calls->plan->image;
	struct section symbols = image_section(image, ".dynsym");
	GElf_Sym symbol;
	GElf_Rela rela;

	for (size_t table = 0; table < ARRAY_SIZE(tables); table++) {
		struct section relocations = image_section(image, tables[table]);

		for (int i = 0; gelf_getrela(relocations.data, i, &rela); i++)
			if (GELF_R_SYM(rela.r_info) &&
			    gelf_getsym(symbols.data, GELF_R_SYM(rela.r_info), &symbol) &&
			    is_named(image, &symbol, name) && is_called(calls, rela.r_offset))
				return rela.r_offset;
	}
	return 0;
}

const struct call *calls_from(const struct calls *calls, __u64 from)
{
	size_t low = 0, high = calls->nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (calls->each[middle].from < from)
			low = middle + 1;
		else
			high = middle;
	}
	return calls->each + low;
}

unsigned int calls_count(const struct calls *calls, __u64 from, __u64 to)
{
	unsigned int nr = 0;

	for_each_call_from(call, calls, from)
		nr += call->to == to;
	return nr;
}

bool calls_reach(struct calls *calls, __u64 from, __u64 to, int depth)
{
	for_each_call_from(call, calls, from)
		if (calls->followed++ < MAX_FOLLOWED &&
		    (call->to == to || (depth > 1 && calls_reach(calls, call->to, to, depth - 1))))
			return true;
	return false;
}

bool calls_load(const struct calls *calls, __u64 start, int offset)
{
	const struct function *function = frames_function(plan_frames(calls->plan), start);

	for (__u64 at = start - code_start(calls);
	     function && at < function->end - code_start(calls) && at < calls->size; at++)
		if (load_at(calls, at) == offset)
			return true;
	return false;
}

void only_one(__u64 *found, __u64 candidate)
{
	*found = !*found || *found == candidate ? candidate : -1ULL;
}
