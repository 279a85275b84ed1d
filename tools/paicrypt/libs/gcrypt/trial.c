// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in libgcrypt. */
#include "libs/trial.h"

/* Its public numbers for them. */
#define SHA512	10
#define AES_256	9
#define CBC	3

static bool do_round(void)
{
	void *handle;
	bool done;

	TRY(void, gcry_check_version, NULL);
	TRY(void, gcry_md_hash_buffer, SHA512, trial_out, trial_in, TRIAL_SIZE);
	if (TRY(int, gcry_cipher_open, &handle, AES_256, CBC, 0))
		return false;
	done = !TRY(int, gcry_cipher_setkey, handle, trial_in, 32UL) &&
	       !TRY(int, gcry_cipher_encrypt, handle, trial_out, TRIAL_SIZE, trial_in, TRIAL_SIZE);
	TRY(void, gcry_cipher_close, handle);
	return done;
}

const struct trial gcrypt_trial = { do_round, { ONE_MESSAGE(SHA512), ONE_MESSAGE(AES_CBC_ENC) } };
