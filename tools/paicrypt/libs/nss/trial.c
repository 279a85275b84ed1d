// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in NSS. */
#include "libs/trial.h"

#define SEC_OID_SHA512 193

static bool do_round(void)
{
	return !TRY(int, NSS_NoDB_Init, NULL) &&
	       !TRY(int, PK11_HashBuf, SEC_OID_SHA512, trial_out, trial_in, TRIAL_SIZE);
}

const struct trial nss_trial = { do_round, { ONE_MESSAGE(SHA512) }, .through = "libnss3.so" };
