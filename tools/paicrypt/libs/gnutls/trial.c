// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in GnuTLS. */
#include "libs/trial.h"

/* Its public numbers for them. */
#define SHA512		8
#define AES_256_GCM	11

static bool encrypt_once(void)
{
	struct { void *bytes; unsigned int size; } key = { trial_in, 32 };
	size_t size = sizeof(trial_out);
	void *handle;
	bool done;

	if (TRY(int, gnutls_aead_cipher_init, &handle, AES_256_GCM, &key))
		return false;
	done = !TRY(int, gnutls_aead_cipher_encrypt, handle, trial_in, 12UL, NULL, 0UL, 16UL,
		    trial_in, TRIAL_SIZE, trial_out, &size);
	TRY(void, gnutls_aead_cipher_deinit, handle);
	return done;
}

static bool do_round(void)
{
	return !TRY(int, gnutls_hash_fast, SHA512, trial_in, TRIAL_SIZE, trial_out) &&
	       !TRY(int, gnutls_hmac_fast, SHA512, trial_in, 32UL, trial_in, TRIAL_SIZE,
		    trial_out) &&
	       encrypt_once();
}

const struct trial gnutls_trial = {
	do_round, { ONE_MESSAGE(SHA512), ONE_MESSAGE(HMAC_SHA512), ONE_MESSAGE(AES_GCM_ENC) }
};
