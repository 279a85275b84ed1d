// SPDX-License-Identifier: GPL-2.0
/* Questions about NSS's code, which has neither symbols nor its functions' names in it. */
#include <string.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/nss/nss.h"

#define STUB_SIZE	16
#define MAX_CONSTRUCTORS 8

struct code {
	const __u8 *bytes;
	size_t size;
};

/* Empty unless a function begins at @start. */
static struct code code_of(struct plan *plan, __u64 start)
{
	const struct function *function = frames_function(plan_frames(plan), start);
	struct section text = image_section(plan->image, ".text");
	__u64 at = start - text.header.sh_addr;

	if (!function || at >= text.size || function->end - start > text.size - at)
		return (struct code){};
	return (struct code){ (__u8 *)text.bytes + at, function->end - start };
}

static void take_address(__u64 from, __u64 to, void *data)
{
	struct addresses *addresses = data;

	for (size_t i = 0; i < addresses->nr; i++)
		if (addresses->each[i] == to)
			return;
	if (addresses->nr < ARRAY_SIZE(addresses->each))
		addresses->each[addresses->nr++] = to;
}

struct addresses nss_addresses(struct plan *plan, __u64 start)
{
	struct code code = code_of(plan, start);
	struct addresses addresses = {};

	code_references(code.bytes, code.size, start, take_address, &addresses);
	return addresses;
}

#ifdef __aarch64__
#define ALIGNMENT 4

/* A store differs from a load by one bit. */
static bool touches(const __u8 code[8], int offset)
{
	const __u8 load[] = { code[0], code[1], code[2] | 0x40, code[3] };

	return code_load(load, 0, sizeof(load)) == offset;
}

/* A MOVN into any register. */
static bool has_negative(__u32 word, int number)
{
	return word >> 5 == (0x12800000 >> 5 | ~(__u32)number);
}
#else
#define ALIGNMENT 1

/* An operand with a long displacement is rare enough to tell, whatever the instruction. */
static bool touches(const __u8 code[8], int offset)
{
	return code_load(code, 0, 8) == offset ||
	       (code[1] >> 6 == 2 && !memcmp(code + 2 + ((code[1] & 7) == 4), &offset, 4));
}

static bool has_negative(__u32 word, int number)
{
	return word == (__u32)number;
}
#endif

bool nss_touches(struct plan *plan, __u64 start, int offset)
{
	struct code code = code_of(plan, start);

	for (size_t at = 0; at + 8 <= code.size; at += ALIGNMENT)
		if (touches(code.bytes + at, offset))
			return true;
	return false;
}

__u64 nss_find_by_number(struct plan *plan, int number)
{
	struct section text = image_section(plan->image, ".text");
	const struct function *found = NULL, *function;
	__u32 word;

	for (size_t at = 0; at + sizeof(word) <= text.size; at += ALIGNMENT) {
		memcpy(&word, text.bytes + at, sizeof(word));
		/* On x86-64 the distance of a jump may look like it. */
		if (!has_negative(word, number) ||
		    (at && code_jump((__u8 *)text.bytes, at - 1, text.size).found))
			continue;
		function = frames_around(plan_frames(plan), text.header.sh_addr + at);
		if (found && function != found)
			return 0;
		found = function;
	}
	return found ? found->start : 0;
}

/* Those to the library's own functions. */
unsigned int nss_nr_calls(struct plan *plan, __u64 start)
{
	struct code code = code_of(plan, start);
	unsigned int nr = 0;

	for (size_t at = 0; at < code.size; at++) {
		struct jump jump = code_jump(code.bytes, at, code.size);

		nr += jump.found && jump.call &&
		      frames_function(plan_frames(plan), start + jump.to);
	}
	return nr;
}

/* The trail would end in NSPR, short of the function that asked it. */
void nss_hide_once(struct plan *plan, __u64 start)
{
	struct addresses addresses = nss_addresses(plan, start);

	for (size_t i = 0; i < addresses.nr; i++)
		if (frames_function(plan_frames(plan), addresses.each[i]))
			plan_add(plan, addresses.each[i], &(struct rule)SETUP);
}

bool nss_hide(struct plan *plan, __u64 start)
{
	nss_hide_once(plan, start);
	return plan_add(plan, start, &(struct rule)SETUP);
}

/* They run the self-tests. The compiler adds one of its own, which may have no frame. */
bool nss_hide_constructors(struct plan *plan)
{
	struct section array = image_relocated(plan->image, ".init_array");

	for (size_t at = 0; at < array.size; at += 8) {
		__u64 start = section_word(&array, array.header.sh_addr + at);

		if (at == 8 * MAX_CONSTRUCTORS)
			return false;
		if (frames_function(plan_frames(plan), start))
			nss_hide(plan, start);
	}
	return true;
}

struct stub {
	__u64 slot, inside;
};

static void take_stub(__u64 from, __u64 to, void *data)
{
	struct stub *stub = data;

	if (to == stub->slot)
		stub->inside = from;
}

/* On x86-64 a stub jumps through its slot, and on arm64 it takes the slot's address. */
static void find_stub(struct image *image, const char *name, struct stub *stub)
{
	struct section stubs = image_section(image, name);
	__s32 distance;

	code_references((__u8 *)stubs.bytes, stubs.size, stubs.header.sh_addr, take_stub, stub);
	for (size_t at = 0; at + 6 <= stubs.size; at++) {
		__u64 from = stubs.header.sh_addr + at;

		memcpy(&distance, stubs.bytes + at + 2, sizeof(distance));
		if (!memcmp(stubs.bytes + at, "\xff\x25", 2))
			take_stub(from, from + 6 + distance, stub);
	}
}

bool nss_add_callers(struct plan *plan, const char *name, const struct rule *rule)
{
	__u64 start = image_symbol(plan->image, name, STT_FUNC);
	struct stub stub = { image_slot_of(plan->image, ".rela.plt", start) };
	struct section text = image_section(plan->image, ".text");
	bool any = false;

	if (stub.slot) {
		find_stub(plan->image, ".plt", &stub);
		find_stub(plan->image, ".plt.sec", &stub);
	}
	for (size_t at = 0; at < text.size; at++) {
		struct jump jump = code_jump((__u8 *)text.bytes, at, text.size);
		__u64 to = text.header.sh_addr + jump.to;
		const struct function *caller;

		if (!jump.call || !jump.found || (to != start && stub.inside - to >= STUB_SIZE))
			continue;
		caller = frames_around(plan_frames(plan), text.header.sh_addr + at);
		any |= caller && plan_add(plan, caller->start, rule);
	}
	return any;
}
