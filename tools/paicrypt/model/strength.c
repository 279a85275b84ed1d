// SPDX-License-Identifier: GPL-2.0
/* Strengths are those of NIST SP 800-57 Part 1, table 2, and of IR 8547, tables 2 to 5. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/strength.h"

#define DIGITS "0123456789"

unsigned int bits_in(const char *name)
{
	for (char *rest = (char *)name; rest && *(rest += strcspn(rest, DIGITS));) {
		unsigned long bits = strtoul(rest, &rest, 10);

		if (bits >= 40)
			return bits <= 16384 ? bits : 0;
	}
	return 0;
}

/* Below the table, it is the work of the number field sieve. */
static unsigned int of_modulus(__u64 bits)
{
	static const unsigned int steps[][2] = {
		{ 15360, 256 }, { 7680, 192 }, { 3072, 128 }, { 2048, 112 }, { 1024, 80 },
	};
	double size = bits * M_LN2;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (bits >= steps[i][0])
			return steps[i][1];
	return bits < 16 ? !!bits : (1.923 * cbrt(size * log(size) * log(size)) - 4.69) / M_LN2;
}

static bool is(const char *name, const char *family)
{
	return !strncmp(name, family, strlen(family));
}

unsigned int strength_of(const struct usage *usage)
{
	const char *name = counter_name(usage->counter);
	unsigned int set = bits_in(usage->parameter_set);

	if (is(name, "RSA") || is(name, "DSA") || is(name, "DH") || is(name, "ELGAMAL"))
		return of_modulus(usage->key_bits);
	if (is(name, "EC"))
		return MIN((usage->key_bits ?: bits_in(usage->curve)) / 2, 256);
	if (strstr(name, "25519") || is(name, "SM2"))
		return 128;
	if (strstr(name, "448"))
		return 224;
	if (is(name, "ML_KEM"))
		return set / 4;
	if (is(name, "ML_DSA"))
		return set == 44 ? 128 : set == 65 ? 192 : set == 87 ? 256 : 0;
	return is(name, "SLH_DSA") ? set : 0;
}
