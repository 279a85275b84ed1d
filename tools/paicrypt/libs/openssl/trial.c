// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in libcrypto. */
#include "libs/trial.h"

static bool encrypt_once(void)
{
	void *context = TRY(void *, EVP_CIPHER_CTX_new, NULL);
	void *cipher = TRY(void *, EVP_aes_256_gcm, NULL);
	int size;
	bool done = context &&
		    TRY(int, EVP_EncryptInit_ex, context, cipher, NULL, trial_in, trial_in) &&
		    TRY(int, EVP_EncryptUpdate, context, trial_out, &size, trial_in, TRIAL_SIZE) &&
		    TRY(int, EVP_EncryptFinal_ex, context, trial_out, &size);

	TRY(void, EVP_CIPHER_CTX_free, context);
	return done;
}

static bool do_round(void)
{
	void *hash = TRY(void *, EVP_sha512, NULL);

	return TRY(int, EVP_Digest, trial_in, TRIAL_SIZE, trial_out, NULL, hash, NULL) &&
	       TRY(void *, HMAC, hash, trial_in, 32, trial_in, TRIAL_SIZE, trial_out, NULL) &&
	       encrypt_once();
}

const struct trial openssl_trial = {
	do_round, { ONE_MESSAGE(SHA512), ONE_MESSAGE(HMAC_SHA512), ONE_MESSAGE(AES_GCM_ENC) }
};
