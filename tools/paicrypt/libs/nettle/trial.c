// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in Nettle and Hogweed. */
#include "libs/trial.h"

static bool hash_and_encrypt(void)
{
	static char context[8192] __attribute__((aligned(64)));

	TRY(void, nettle_sha512_init, context);
	TRY(void, nettle_sha512_update, context, TRIAL_SIZE, trial_in);
	TRY(void, nettle_sha512_digest, context, 64UL, trial_out);
	TRY(void, nettle_gcm_aes256_set_key, context, trial_in);
	TRY(void, nettle_gcm_aes256_set_iv, context, 12UL, trial_in);
	TRY(void, nettle_gcm_aes256_encrypt, context, TRIAL_SIZE, trial_out, trial_in);
	TRY(void, nettle_gcm_aes256_digest, context, 16UL, trial_out);
	return true;
}

const struct trial nettle_trial = {
	hash_and_encrypt, { ONE_MESSAGE(SHA512), ONE_MESSAGE(AES_GCM_ENC) }
};

static bool sign(void)
{
	TRY(void, nettle_ed25519_sha512_sign, trial_in, trial_in, TRIAL_SIZE, trial_in, trial_out);
	return true;
}

const struct trial hogweed_trial = { sign, { { PAI_ED25519_SIGN, 1 } } };
