// SPDX-License-Identifier: GPL-2.0
/* The self-test's work in libxcrypt. */
#include "libs/trial.h"

/* A failure begins with an asterisk. */
static bool do_round(void)
{
	const char *hash = TRY(const char *, crypt, "self-test", "$y$j5T$NaCl");

	return hash && *hash == '$';
}

const struct trial xcrypt_trial = { do_round, .kdf = "yescrypt" };
