// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in Argon2's library. */
#include "libs/trial.h"

static bool do_round(void)
{
	return !TRY(int, argon2id_hash_raw, 1, 8, 1, trial_in, 8UL, trial_in, 16UL, trial_out,
		    32UL);
}

const struct trial argon2_trial = { do_round, .kdf = "Argon2id" };
