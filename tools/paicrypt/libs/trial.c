// SPDX-License-Identifier: GPL-2.0
/* Calling into the library that is being tried. */
#include <dlfcn.h>

#include "libs/trial.h"

unsigned char trial_in[TRIAL_SIZE], trial_out[2 * TRIAL_SIZE];
const char *trial_missing;

static void *handle;

const char *trial_open(const char *path)
{
#ifdef STATIC
	return "this paicrypt is linked statically, and cannot load it";
#else
	handle = dlopen(path, RTLD_NOW);
	return handle ? NULL : dlerror();
#endif
}

static long nothing(void)
{
	return 0;
}

void *trial_function(const char *name)
{
	void *function = dlsym(handle, name);

	if (!function && !trial_missing)
		trial_missing = name;
	return function ?: (void *)nothing;
}
