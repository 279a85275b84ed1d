// SPDX-License-Identifier: GPL-2.0
/*
 * A copy's functions, and what they call, load and refer to. A shared library reaches its
 * own exported functions through stubs.
 */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"
#include "libs/code.h"

#define FUNCTION_SIZE	8192
#define STUB_SIZE	16

/* The two kinds of exported function that others jump to. */
#define TO_JUMPING	TO_EXPORTED
#define TO_LAST		TO_BLOCK_CIPHER

/* Static functions get no prefix. Any other name without it may be another library's. */
__u64 boring_symbol(struct plan *plan, const char *name)
{
	const struct layout *layout = plan->layout;
	bool local = islower(*name) || strstr(name, "_maybe_fips");

	return prefix_symbol(plan->image, layout->prefix, name) ?:
	       local ? image_any_symbol(plan->image, name) : 0;
}

void boring_mark(struct plan *plan, __u64 start, __u8 flags)
{
	struct function *function = frames_function(plan_frames(plan), start);

	if (function)
		function->flags |= flags;
}

/* The plan would pass a purpose on to what is jumped to, such as a static EVP_Digest(). */
void boring_add(struct plan *plan, const struct entry *entries, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		__u64 start = boring_symbol(plan, entries[i].name);
		struct rule rule = entries[i].rule;

		boring_mark(plan, start, rule.purpose << PAI_CRYPTO_FRAME_TAG_SHIFT);
		rule.purpose = 0;
		if (rule.flags != RULE_SILENT)
			plan_add(plan, start, &rule);
	}
}

static size_t read_code(struct plan *plan, __u64 start, __u8 *code, size_t size, size_t room)
{
	__u32 offset = image_code_offset(plan->image, start);

	memset(code, 0, room);
	return offset && pread(plan->image->fd, code, size, offset) == (ssize_t)size ? size : 0;
}

size_t boring_code(struct plan *plan, __u64 start, __u8 *code, size_t room)
{
	const struct function *function = frames_function(plan_frames(plan), start);

	return read_code(plan, start, code, function ? MIN(function->end - start, room) : 0, room);
}

#ifdef __x86_64__

/* Where a stub takes its target from, or 0. */
static __u64 stub_slot(const __u8 code[STUB_SIZE], __u64 address)
{
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
	__s32 distance;

	at += code[at] == 0xf2;
	memcpy(&distance, code + at + 2, sizeof(distance));
	return memcmp(code + at, "\xff\x25", 2) ? 0 : address + at + 6 + distance;
}

/* The length of what makes a frame pointer, and of the escape byte of a movz after that. */
static size_t prologue(const __u8 *code)
{
	size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;

	at += memcmp(code + at, "\x55\x48\x89\xe5", 4) ? 0 : 4;
	return at + (code[at] == 0x0f);
}

static void near_references(const __u8 *code, size_t size, __u64 address, code_visit *visit,
			    void *data)
{
}

#else

/* An ADRP of x16 and an LDR of x17, perhaps after a landing pad. */
static __u64 stub_slot(const __u8 code[STUB_SIZE], __u64 address)
{
	__u32 words[STUB_SIZE / 4], *word = words;

	memcpy(words, code, sizeof(words));
	word += *word == 0xd503245f;
	if ((word[0] & 0x9f00001f) != 0x90000010 || (word[1] & 0xffc003ff) != 0xf9400211)
		return 0;
	return ((address + 4 * (word - words)) & ~0xfffULL) + (word[1] >> 10 & 0xfff) * 8 +
	       (__s64)(((__s32)(word[0] << 8) >> 11 & ~3) | (word[0] >> 29 & 3)) * 4096;
}

static size_t prologue(const __u8 *code)
{
	return 0;
}

/* LLD makes one ADR of an ADRP and an ADD, where that reaches. */
static void near_references(const __u8 *code, size_t size, __u64 address, code_visit *visit,
			    void *data)
{
	for (size_t at = 0; at + 4 <= size; at += 4) {
		__u32 word;

		memcpy(&word, code + at, sizeof(word));
		if ((word & 0x9f000000) == 0x10000000)
			visit(address + at, address + at + (word >> 29 & 3) +
			      ((__s32)(word << 8) >> 11 & ~3), data);
	}
}

#endif

static struct function *behind_stub(struct plan *plan, __u64 address)
{
	struct section relocations;
	__u8 code[STUB_SIZE];
	GElf_Sym symbol;
	GElf_Rela rela;
	__u64 slot;

	read_code(plan, address, code, sizeof(code), sizeof(code));
	slot = stub_slot(code, address);
	if (!slot)
		return NULL;
	relocations = image_section(plan->image, ".rela.plt");
	for (int i = 0; gelf_getrela(relocations.data, i, &rela); i++)
		if (rela.r_offset == slot &&
		    gelf_getsym(image_section(plan->image, ".dynsym").data,
				GELF_R_SYM(rela.r_info), &symbol))
			return frames_function(plan_frames(plan), symbol.st_value);
	return NULL;
}

static void add_targets(struct plan *plan, __u64 start, bool calls, struct targets *targets)
{
	__u8 code[FUNCTION_SIZE];
	size_t size = boring_code(plan, start, code, sizeof(code));

	find_targets(plan, start, calls, targets);
	for (size_t at = 0; at < size && targets->nr < MAX_TARGETS; at++) {
		struct jump jump = code_jump(code, at, size);
		struct function *to = jump.found && !jump.doubtful && jump.call == calls &&
				      (__u64)jump.to >= size ?
				      behind_stub(plan, start + jump.to) : NULL;

		if (to && !targets_have(targets, to))
			targets->function[targets->nr++] = to;
	}
}

bool boring_reaches(struct plan *plan, __u64 start, const char *name, int depth)
{
	struct function *goal = frames_function(plan_frames(plan), boring_symbol(plan, name));
	struct targets reach = { { frames_function(plan_frames(plan), start) }, 1 };
	size_t done = 0;

	while (goal && reach.function[0] && depth--) {
		for (size_t known = reach.nr; done < known; done++) {
			add_targets(plan, reach.function[done]->start, true, &reach);
			add_targets(plan, reach.function[done]->start, false, &reach);
		}
	}
	return goal && targets_have(&reach, goal);
}

static struct rule *rule_at(struct plan *plan, __u64 address)
{
	for (size_t i = 0; i < plan->nr; i++)
		if (plan->functions[i].address == address)
			return &plan->functions[i].rule;
	return NULL;
}

/* The first pass finds which functions jump on, and the second tells each its targets' kinds. */
static void follow_jumps_of(struct plan *plan, struct planned *outer, bool second)
{
	struct targets jumps = {};

	add_targets(plan, outer->address, false, &jumps);
	for (size_t i = 0; i < jumps.nr; i++) {
		__u64 start = jumps.function[i]->start;
		struct rule *inner = rule_at(plan, start);

		if (start == outer->address || !image_exports(plan->image, start))
			continue;
		jumps.function[i]->flags |= PAI_CRYPTO_FRAME_HIDES;
		if (!inner || inner->flags & RULE_SILENT)
			continue;
		if (second && !(inner->target & TO_HASH_UPDATE))
			inner->target |= inner->jumps ? TO_JUMPING : TO_LAST;
		outer->rule.jumps |= second ? inner->target : TO_LAST;
	}
}

void boring_follow_jumps(struct plan *plan)
{
	for (int pass = 0; pass < 2; pass++)
		for (size_t i = 0; i < plan->nr; i++)
			if (plan->functions[i].rule.flags & RULE_HIDES)
				follow_jumps_of(plan, &plan->functions[i], pass);
}

struct references {
	struct plan *plan;
	bool code;
	__u64 *found;
	size_t nr, room;
};

static bool is_data(struct image *image, __u64 address)
{
	Elf_Scn *scn = NULL;
	GElf_Shdr header;

	while ((scn = elf_nextscn(image->elf, scn)))
		if (gelf_getshdr(scn, &header) && header.sh_flags & SHF_ALLOC &&
		    address - header.sh_addr < header.sh_size)
			return !(header.sh_flags & SHF_EXECINSTR);
	return false;
}

static void take_reference(__u64 from, __u64 to, void *data)
{
	struct references *list = data;

	if (list->nr < list->room && (list->code ? !!frames_function(plan_frames(list->plan), to) :
				      is_data(list->plan->image, to)))
		list->found[list->nr++] = to;
}

size_t boring_references(struct plan *plan, __u64 start, bool code, __u64 *found, size_t room)
{
	struct references list = { plan, code, found, 0, room };
	__u8 bytes[FUNCTION_SIZE];
	size_t size = boring_code(plan, start, bytes, sizeof(bytes));

	code_references(bytes, size, start, take_reference, &list);
	near_references(bytes, size, start, take_reference, &list);
	return list.nr;
}

int boring_first_load(struct plan *plan, __u64 start)
{
	__u8 code[2 * CODE_LOOKAHEAD];

	return boring_code(plan, start, code, sizeof(code)) ?
	       code_first_load(code + prologue(code)) : -1;
}

int boring_member(struct plan *plan, const char *getter)
{
	return boring_first_load(plan, boring_symbol(plan, getter));
}

int boring_load(struct plan *plan, __u64 start, int low, int high)
{
	__u8 code[FUNCTION_SIZE];
	size_t size = boring_code(plan, start, code, sizeof(code));
	int found = -1;

	for (size_t at = 0; at < size; at++) {
		int offset = code_load(code, at, sizeof(code));

		if (offset < low || offset > high)
			continue;
		if (found >= 0 && found != offset)
			return -1;
		found = offset;
	}
	return found;
}
