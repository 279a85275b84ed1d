// SPDX-License-Identifier: GPL-2.0
/*
 * Where a library's probes go, and which of its code hides what it calls or gives it
 * a purpose. A function that ends by jumping to another leaves no frame, so the
 * unexported functions that it can jump to do the same.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/find.h"

bool plan_add(struct plan *plan, __u64 address, const struct rule *rule)
{
	if (!address || !image_code_offset(plan->image, address))
		return false;
	for (size_t i = 0; i < plan->nr; i++)
		if (plan->functions[i].address == address)
			return true;
	/* One too many is enough to say so. */
	if (plan->nr <= PAI_CRYPTO_MAX_PROBES) {
		plan->functions = grow(plan->functions, plan->nr, sizeof(*plan->functions));
		plan->functions[plan->nr++] = (struct planned){ address, *rule };
	}
	return true;
}

struct frames *plan_frames(struct plan *plan)
{
	if (!plan->frames.image)
		frames_open(&plan->frames, plan->image);
	return &plan->frames;
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct planned *)a)->address, ((const struct planned *)b)->address);
}

/* False if the function's extent is unknown. */
static bool mark_frames(struct plan *plan, struct planned *outer, int *next_bit)
{
	struct targets reach = { { frames_function(plan_frames(plan), outer->address) }, 1 };
	bool hides = outer->rule.flags & RULE_HIDES;

	if (!reach.function[0])
		return false;
	for (size_t i = 0; i < reach.nr; i++) {
		struct function *function = reach.function[i];
		struct planned *inner = bsearch(&(struct planned){ function->start },
						plan->functions, plan->nr, sizeof(*inner),
						compare_addresses);

		if (i && (function->public ||
			  (!function->internal && image_exports(plan->image, function->start))))
			continue;
		function->flags |= hides ? PAI_CRYPTO_FRAME_HIDES : 0;
		function->flags |= outer->rule.flags & RULE_TLS ? PAI_CRYPTO_FRAME_PROTOCOL : 0;
		if (!(function->flags & PAI_CRYPTO_FRAME_TAG))
			function->flags |= outer->rule.purpose << PAI_CRYPTO_FRAME_TAG_SHIFT;
		find_targets(plan, function->start, false, &reach);
		if (!hides || !inner || inner == outer || inner->rule.flags & RULE_SILENT)
			continue;
		if (!(inner->rule.target >> TO_FIRST_FREE))
			inner->rule.target |= 1U << (TO_FIRST_FREE +
						     (*next_bit)++ % (32 - TO_FIRST_FREE));
		outer->rule.jumps |= inner->rule.target >> TO_FIRST_FREE << TO_FIRST_FREE;
	}
	return true;
}

/* False if the file ends there. */
static bool add_probe(struct rules *rules, const struct plan *plan, const struct planned *at)
{
	const struct image *image = plan->image;
	__u32 offset = image_code_offset(image, at->address);
	struct pai_crypto_probe *probe;
	__u8 code[CODE_LOOKAHEAD];
	bool stepped;
	size_t skip;

	if (pread(image->fd, code, sizeof(code), offset) != sizeof(code))
		return false;
	skip = code_cheapest_probe(code, &stepped);
	probe = rules_add(rules, &at->rule, plan->layout);
	probe->offset = offset + skip;
	probe->flags |= plan->flags | (stepped ? PAI_CRYPTO_PROBE_STEPPED : 0);
	memcpy(&probe->code, code + skip, sizeof(probe->code));
	return true;
}

static const char *fill(struct plan *plan, struct rules *rules)
{
	struct planned *end = plan->nr ? plan->functions + plan->nr : NULL, *function;
	int next_bit = 0;

	if (plan->nr > PAI_CRYPTO_MAX_PROBES)
		return "it would take too many probes";
	if (plan->nr)
		qsort(plan->functions, plan->nr, sizeof(*plan->functions), compare_addresses);
	for (function = plan->functions; function < end; function++)
		if ((function->rule.flags & (RULE_HIDES | RULE_TLS) || function->rule.purpose) &&
		    !mark_frames(plan, function, &next_bit))
			return "it lacks call frame information";
	for (function = plan->functions; function < end; function++)
		if (!(function->rule.flags & RULE_SILENT) && !add_probe(rules, plan, function))
			return "its code is cut off";
	rules->frames = frames_table(plan_frames(plan), &rules->nr_frames);
	if (rules->nr_frames > PAI_CRYPTO_MAX_FRAMES || rules->nr_steps > PAI_CRYPTO_MAX_STEPS)
		return "it is too large";
	return NULL;
}

char *plan_finish(struct plan *plan, struct rules *rules)
{
	const char *fault = fill(plan, rules);

	if (fault)
		rules_free(rules);
	return fault ? xstrdup(fault) : NULL;
}

void plan_free(struct plan *plan)
{
	frames_close(&plan->frames);
	free(plan->functions);
	free(plan->layout);
}
