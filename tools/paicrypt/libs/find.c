// SPDX-License-Identifier: GPL-2.0
/* Finding in a stripped library what it has no symbol for. An answer in doubt is none. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/find.h"

/* So much of a function is searched, and of a file at a time. */
#define CHUNK_SIZE	32768
#define IN_DOUBT	-1ULL

/* Returns how much of it there is. */
static size_t read_function(struct plan *plan, const struct function *function,
			    __u8 code[CHUNK_SIZE])
{
	size_t size = function ? function->end - function->start : 0;
	ssize_t got = size ? pread(plan->image->fd, code, size < CHUNK_SIZE ? size : CHUNK_SIZE,
				   image_code_offset(plan->image, function->start)) : 0;

	return got > 0 ? got : 0;
}

bool targets_have(const struct targets *targets, const struct function *function)
{
	for (size_t i = 0; i < targets->nr; i++)
		if (targets->function[i] == function)
			return true;
	return false;
}

void find_targets(struct plan *plan, __u64 start, bool calls, struct targets *targets)
{
	struct frames *frames = plan_frames(plan);
	const struct function *from = frames_function(frames, start);
	__u8 code[CHUNK_SIZE];
	size_t size = read_function(plan, from, code);

	for (size_t at = 0; at < size && targets->nr < MAX_TARGETS; at++) {
		struct jump jump = code_jump(code, at, size);
		struct function *to = jump.found && jump.call == calls ?
				      frames_function(frames, start + jump.to) : NULL;

		if (to && !targets_have(targets, to) &&
		    (!jump.doubtful || frames_is_bare(frames, from, start + at)))
			targets->function[targets->nr++] = to;
	}
}

struct search {
	struct frames *frames;
	size_t nr;
	__u64 *texts, *starts;
	__u64 lowest, highest;
};

static void take_reference(__u64 from, __u64 to, void *data)
{
	struct search *search = data;
	const struct function *function;

	if (to < search->lowest || to > search->highest)
		return;
	for (size_t i = 0; i < search->nr; i++) {
		function = search->texts[i] == to ? frames_around(search->frames, from) : NULL;
		if (function && search->starts[i] != function->start)
			search->starts[i] = search->starts[i] ? IN_DOUBT : function->start;
	}
}

/* Its address, if it is there once; or 0. */
static __u64 find_text(const struct section *strings, const char *text)
{
	const char *at = strings->bytes, *end = at ? at + strings->size : NULL;
	__u64 found = 0;

	for (; at && (at = memmem(at, end - at, text, strlen(text) + 1)); at++) {
		if (at > strings->bytes && at[-1] >= '0' && at[-1] <= 'z')
			continue;
		if (found)
			return 0;
		found = strings->header.sh_addr + (at - strings->bytes);
	}
	return found;
}

void find_by_text(struct plan *plan, const char *const *texts, size_t nr, __u64 *starts)
{
	struct section strings = image_section(plan->image, ".rodata");
	struct search search = { plan_frames(plan), nr, xcalloc(nr, sizeof(__u64)), starts, -1ULL };
	const GElf_Phdr *segment = &plan->image->code;
	/* A reference that one chunk cuts off is whole in the next. */
	const size_t step = CHUNK_SIZE - 1024;
	__u8 code[CHUNK_SIZE];
	ssize_t size;

	for (size_t i = 0; i < nr; i++) {
		starts[i] = 0;
		search.texts[i] = find_text(&strings, texts[i]);
		if (search.texts[i] && search.texts[i] < search.lowest)
			search.lowest = search.texts[i];
		if (search.texts[i] > search.highest)
			search.highest = search.texts[i];
	}
	for (__u64 at = 0; search.highest && at < segment->p_filesz; at += step) {
		size = pread(plan->image->fd, code, sizeof(code), segment->p_offset + at);
		if (size <= 0)
			break;
		code_references(code, size, segment->p_vaddr + at, take_reference, &search);
	}
	for (size_t i = 0; i < nr; i++)
		if (starts[i] == IN_DOUBT)
			starts[i] = 0;
	free(search.texts);
}

void find_by_name(struct plan *plan, const char *const *names, size_t nr, __u64 *starts)
{
	bool missing = false;

	for (size_t i = 0; i < nr; i++) {
		starts[i] = 0;
		missing |= !image_any_symbol(plan->image, names[i]);
	}
	if (missing)
		find_by_text(plan, names, nr, starts);
	for (size_t i = 0; i < nr; i++)
		starts[i] = image_any_symbol(plan->image, names[i]) ?: starts[i];
}

__u64 find_by_number(struct plan *plan, __u16 number)
{
	const struct frames *frames = plan_frames(plan);
	__u8 code[CHUNK_SIZE];
	size_t most = 1;
	__u64 found = 0;

	for (size_t i = 0; i < frames->nr; i++) {
		size_t size = read_function(plan, &frames->functions[i], code), times = 0;

		for (size_t at = 0; at < size; at++)
			times += code_passes_third(code, at, size, number);
		if (times >= most)
			found = times > most ? frames->functions[i].start : 0;
		if (times > most)
			most = times;
	}
	return found;
}

int find_member(struct plan *plan, const char *getter)
{
	__u32 offset = image_code_offset(plan->image, image_symbol(plan->image, getter, STT_FUNC));
	__u8 code[CODE_LOOKAHEAD];

	return offset && pread(plan->image->fd, code, sizeof(code), offset) == sizeof(code) ?
	       code_first_load(code) : -1;
}

bool find_load(struct plan *plan, const char *function, int offset)
{
	__u64 start = image_symbol(plan->image, function, STT_FUNC);
	__u8 code[CHUNK_SIZE + CODE_LOOKAHEAD];
	size_t size = read_function(plan, frames_function(plan_frames(plan), start), code);

	memset(code + size, 0, CODE_LOOKAHEAD);
	for (size_t at = 0; at < size; at++)
		if (code_load(code, at, size + CODE_LOOKAHEAD) == offset)
			return true;
	return false;
}
