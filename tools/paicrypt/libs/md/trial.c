// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in libmd. */
#include "libs/trial.h"

static bool do_round(void)
{
	static __u64 context[64];

	TRY(void, SHA512Init, context);
	TRY(void, SHA512Update, context, trial_in, TRIAL_SIZE);
	TRY(void, SHA512Final, trial_out, context);
	return true;
}

const struct trial md_trial = { do_round, { ONE_MESSAGE(SHA512) } };
