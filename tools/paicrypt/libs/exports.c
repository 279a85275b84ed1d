// SPDX-License-Identifier: GPL-2.0
/* Probing a table of exported functions, and checking what that takes for granted. */
#include "base/util.h"
#include "libs/exports.h"
#include "libs/find.h"

void exports_add(struct plan *plan, struct finding *finding, const struct export *exports)
{
	if (!plan->image->native && !finding->reason)
		finding->reason = xstrdup("it is built for another architecture");
	for (const struct export *each = exports; each->name && !finding->reason; each++) {
		if (plan_add(plan, image_symbol(plan->image, each->name, STT_FUNC), &each->rule))
			continue;
		if (image_symbol(plan->image, each->name, STT_GNU_IFUNC))
			finding->reason = xasprintf("%s is an IFUNC, which cannot be probed",
						    each->name);
		else if (each->required)
			finding->reason = xasprintf("this build lacks %s", each->name);
	}
}

/* A call through the linker's table is not followed: what can be interposed is not inlined. */
bool exports_reach(struct plan *plan, const char *outer, const char *inner)
{
	__u64 from = image_symbol(plan->image, outer, STT_FUNC);
	__u64 to = image_symbol(plan->image, inner, STT_FUNC);
	struct targets targets = {};

	if (!from || !to)
		return false;
	find_targets(plan, from, true, &targets);
	find_targets(plan, from, false, &targets);
	return targets_have(&targets, frames_function(plan_frames(plan), to)) ||
	       image_slot_of(plan->image, ".rela.plt", to) ||
	       image_slot_of(plan->image, ".rela.dyn", to);
}

void exports_need_reach(struct plan *plan, struct finding *finding, const char *outer,
			const char *inner)
{
	if (!finding->reason && !exports_reach(plan, outer, inner))
		finding->reason = xasprintf("in this build %s does not call %s", outer, inner);
}

void exports_need_load(struct plan *plan, struct finding *finding, const char *function,
		       int offset)
{
	if (!finding->reason && image_symbol(plan->image, function, STT_FUNC) &&
	    !find_load(plan, function, offset))
		finding->reason = xasprintf("%s does not show the layout that we know", function);
}
