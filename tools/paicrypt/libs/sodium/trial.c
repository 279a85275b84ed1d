// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in libsodium. */
#include "libs/trial.h"

static bool do_round(void)
{
	return !TRY(int, crypto_hash_sha512, trial_out, trial_in, TRIAL_SIZE) &&
	       !TRY(int, crypto_aead_chacha20poly1305_ietf_encrypt, trial_out, NULL, trial_in,
		    TRIAL_SIZE, NULL, 0UL, NULL, trial_in, trial_in);
}

const struct trial sodium_trial = {
	do_round, { ONE_MESSAGE(SHA512), ONE_MESSAGE(CHACHA20_POLY1305_ENC) }
};
