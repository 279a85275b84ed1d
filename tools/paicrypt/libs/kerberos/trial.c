// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in MIT Kerberos. */
#include "libs/trial.h"

#define AES256_CTS_HMAC_SHA384 20

/* As in krb5.h. */
struct data {
	int magic;
	unsigned int size;
	void *bytes;
};

static bool do_round(void)
{
	struct { int magic, type; unsigned int size; void *bytes; } key = {
		0, AES256_CTS_HMAC_SHA384, 32, trial_in
	};
	struct { int magic, type, version; struct data data; } sealed = {
		.data = { 0, sizeof(trial_out), trial_out }
	};
	struct data plain = { 0, TRIAL_SIZE, trial_in };

	return !TRY(int, krb5_c_encrypt, NULL, &key, 1, NULL, &plain, &sealed);
}

const struct trial kerberos_trial = { do_round, { ONE_MESSAGE(AES_CTS_ENC) } };
