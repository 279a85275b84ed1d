// SPDX-License-Identifier: GPL-2.0
/* Which drivers are accelerated, and which generic ones this CPU has instructions for. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "sys/drivers.h"

/* Drivers in plain C, and the flag in /proc/cpuinfo that would replace each. */
static const struct {
	const char *driver;
	const char *feature;
} generic[] = {
	{ "aes-generic", "aes" },
	{ "aes-fixed-time", "aes" },
#ifdef __aarch64__
	{ "aes-arm64", "aes" },
	{ "ghash-generic", "pmull" },
	{ "polyval-generic", "pmull" },
	{ "sha1-generic", "sha1" },
	{ "sha224-generic", "sha2" },
	{ "sha256-generic", "sha2" },
	{ "sha384-generic", "sha512" },
	{ "sha512-generic", "sha512" },
	{ "sha3-224-generic", "sha3" },
	{ "sha3-256-generic", "sha3" },
	{ "sha3-384-generic", "sha3" },
	{ "sha3-512-generic", "sha3" },
	{ "sm3-generic", "sm3" },
	{ "sm4-generic", "sm4" },
#else
	{ "ghash-generic", "pclmulqdq" },
	{ "polyval-generic", "pclmulqdq" },
	{ "sha1-generic", "sha_ni" },
	{ "sha224-generic", "sha_ni" },
	{ "sha256-generic", "sha_ni" },
#endif
};

static bool cpu_has(const char *feature)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
	char *line = NULL, *rest, *word;
	bool found = false;
	size_t size;

	if (!cpuinfo)
		return false;
	while (getline(&line, &size, cpuinfo) > 0) {
		rest = line;
		word = strsep(&rest, " \t");
		if (strcmp(word, "flags") && strcmp(word, "Features"))
			continue;
		while (rest && !found)
			found = !strcmp(strsep(&rest, "\n "), feature);
		break;
	}
	free(line);
	fclose(cpuinfo);
	return found;
}

const char *generic_unused_feature(const char *driver)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
		if (strstr(driver, generic[i].driver) && cpu_has(generic[i].feature))
			return generic[i].feature;
	return NULL;
}

/* In a template's name, the innermost cipher or hash decides, and one generic part is enough. */
const char *driver_acceleration(const char *driver)
{
	if (!fnmatch("*@(-generic|-fixed-time|aes-arm64|-asm)*", driver, FNM_EXTMATCH))
		return "generic";
	if (!fnmatch("*[-_(]@(aesni|ni|vaes|avx*|sse*|ssse3|simd|*clmul*|ce|neon*|padlock|ccp|qat*|caam*)?([-_),]*)",
		     driver, FNM_EXTMATCH))
		return "accelerated";
	return NULL;
}
