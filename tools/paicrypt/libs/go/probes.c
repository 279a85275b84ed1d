// SPDX-License-Identifier: GPL-2.0
/*
 * From a program's functions to its probes and frames. A probe goes after the check of
 * the stack, which a call passes just once. Nothing is kept in the thread, since a
 * goroutine changes threads: the frames alone say what a call is part of. Go keeps frame
 * pointers, so the table only tells the library's code from the program's, and has its marks.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/go/go.h"

#define MAX_FUNCTION_SIZE	(1 << 20)
/* In place of a frame's flags. */
#define PROGRAM_FRAME		0
/* A call returns within this, and the next one does not. */
#define CALL_SIZE		5

/* The next rule for a name, from *@at on, which starts as zero. */
struct cursor {
	size_t table, row;
};

static const struct go_rule *next_rule(const struct go *go, const char *name, struct cursor *at)
{
	static const struct go_rule *const tables[] = {
		go_hashes, go_ciphers, go_keys, go_kdfs, go_tls,
	};

	for (; at->table < ARRAY_SIZE(tables); at->table++, at->row = 0) {
		while (tables[at->table][at->row].names) {
			const struct go_rule *rule = &tables[at->table][at->row++];

			if (go->version >= rule->since &&
			    (!rule->until || go->version <= rule->until) &&
			    go_matches(rule->names, name))
				return rule;
		}
	}
	return NULL;
}

bool go_must_be_probed(struct go *go, const char *name)
{
	const struct go_rule *rule;

	for (struct cursor at = {}; (rule = next_rule(go, name, &at));)
		if (!(rule->rule.flags & RULE_SILENT))
			return !rule->wraps;
	return false;
}

static __u8 marks_of(const struct rule *rule)
{
	return PAI_CRYPTO_FRAME_POINTER | rule->purpose << PAI_CRYPTO_FRAME_TAG_SHIFT |
	       (rule->flags & RULE_HIDES ? PAI_CRYPTO_FRAME_HIDES : 0) |
	       (rule->flags & RULE_TLS ? PAI_CRYPTO_FRAME_PROTOCOL : 0);
}

static void add_frame(struct go *go, struct rules *rules, __u64 address, __u8 flags)
{
	struct pai_crypto_frame frame = {
		image_code_offset(go->table.image, address),
		flags ? 0 : PAI_CRYPTO_WORDS_OF_PROGRAM,
		.flags = flags | PAI_CRYPTO_FRAME_POINTER,
	}, *last = rules->nr_frames ? &rules->frames[rules->nr_frames - 1] : NULL;

	if (last && (frame.offset < last->offset ||
		     (frame.words == last->words && frame.flags == last->flags)))
		return;
	if (last && frame.offset == last->offset) {
		*last = frame;
		return;
	}
	rules->frames = grow(rules->frames, rules->nr_frames, sizeof(frame));
	rules->frames[rules->nr_frames++] = frame;
}

static int compare_start(const void *address, const void *function)
{
	return COMPARE(*(const __u64 *)address, ((const struct go_function *)function)->start);
}

/* To be freed. Zeros follow it, for those who look ahead. NULL after failing the program. */
static __u8 *read_code(struct go *go, const struct go_function *function)
{
	size_t size = function->end - function->start;
	__u8 *code = NULL;

	if (size <= MAX_FUNCTION_SIZE && image_code_offset(go->table.image, function->start))
		code = pclntab_read(&go->table, function->start, size);
	if (!code) {
		go_fail(go, function, "is not among its code");
		return NULL;
	}
	code = xreallocarray(code, size + GO_CODE_SIZE, 1);
	memset(code + size, 0, GO_CODE_SIZE);
	return code;
}

static void mark_calls(struct go *go, struct rules *rules, const struct go_function *function,
		       const struct go_rule *rule, __u8 otherwise)
{
	size_t size = function->end - function->start;
	__u8 *code = read_code(go, function);

	for (size_t at = 0; code && at < size; at++) {
		struct jump jump = code_jump(code, at, size);
		const struct go_function *callee;

		if (!jump.found || !jump.call)
			continue;
		callee = bsearch(&(__u64){ function->start + jump.to }, go->functions,
				 go->nr_functions, sizeof(*callee), compare_start);
		if (callee && go_matches(rule->callee, callee->name.text)) {
			add_frame(go, rules, function->start + at, marks_of(&rule->rule));
			add_frame(go, rules, function->start + at + CALL_SIZE, otherwise);
		}
	}
	free(code);
}

/* Only one that has grown its stack jumps back to its start. */
static bool starts_again(const __u8 *code, size_t size)
{
	for (size_t at = 1; at < size; at++) {
		struct jump jump = code_jump(code, at, size);

		if (jump.found && !jump.call && !jump.to)
			return true;
	}
	return false;
}

static void read_call(struct program *program)
{
	if (CALL->rule->length)
		go_parameter(program, BYTES, CALL->rule->length, 1);
	if (CALL->rule->rule.read)
		CALL->rule->rule.read(program);
}

static void add_probe(struct go *go, struct rules *rules, const struct go_function *function,
		      const struct go_rule *of)
{
	__u8 *code = read_code(go, function);
	struct pai_crypto_probe *probe;
	struct rule rule = of->rule;
	bool stepped;
	size_t skip;

	if (!code)
		return;
	skip = go_stack_check(code);
	if (!skip && starts_again(code, function->end - function->start))
		go_fail(go, function, "checks its stack in an unknown way");
	if (of->takes && !go_takes(function, of->takes))
		go_fail(go, function, "takes unknown parameters");
	skip += code_cheapest_probe(code + skip, &stepped);
	rule.read = read_call;
	probe = rules_add(rules, &rule, &(struct go_call){ go, function, of });
	probe->offset = image_code_offset(go->table.image, function->start) + skip;
	probe->flags |= stepped ? PAI_CRYPTO_PROBE_STEPPED : 0;
	memcpy(&probe->code, code + skip, sizeof(probe->code));
	if (probe->nr_steps >= UINT8_MAX || probe->nr_details >= UINT8_MAX)
		go_fail(go, function, "serves too many types");
	free(code);
}

static void plan_function(struct go *go, struct rules *rules, const struct go_function *function)
{
	const struct go_rule *rule, *probed = NULL, *at_calls = NULL;
	__u8 flags = PAI_CRYPTO_FRAME_POINTER;

	for (struct cursor at = {}; (rule = next_rule(go, function->name.text, &at));) {
		if (rule->callee)
			at_calls = rule;
		else
			flags |= marks_of(&rule->rule);
		if (!probed && !(rule->rule.flags & RULE_SILENT))
			probed = rule;
	}
	add_frame(go, rules, function->start, flags);
	if (at_calls)
		mark_calls(go, rules, function, at_calls, flags);
	if (function == go->functions + go->nr_functions - 1 || function[1].start != function->end)
		add_frame(go, rules, function->end, PROGRAM_FRAME);
	if (probed)
		add_probe(go, rules, function, probed);
}

void go_plan(struct go *go, struct rules *rules)
{
	add_frame(go, rules, 0, PROGRAM_FRAME);
	for (size_t i = 0; i < go->nr_functions && !go->fault; i++) {
		plan_function(go, rules, &go->functions[i]);
		if (rules->nr_probes > PAI_CRYPTO_MAX_PROBES ||
		    rules->nr_steps > PAI_CRYPTO_MAX_STEPS)
			go_fail(go, &go->functions[i], "is one probe too many");
	}
}
