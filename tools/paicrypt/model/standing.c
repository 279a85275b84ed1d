// SPDX-License-Identifier: GPL-2.0
/*
 * The one table of standings. A row applies to every counter that has its words
 * in its name, so "SHA1" takes in HMAC_SHA1, and "DES3" takes in OTHER_DES3_ENC.
 * The first row that applies wins. A standing is about the algorithm alone:
 * counters know neither key sizes nor purposes.
 */
#include <stdbool.h>
#include <string.h>

#include "model/counters.h"
#include "model/standing.h"

const char *const standing_names[NR_STANDINGS] = {
	[STANDING_WEAK]		= "weak",
	[STANDING_QUANTUM]	= "quantum-vulnerable",
	[STANDING_UNKNOWN]	= "unknown",
	[STANDING_CURRENT]	= "current",
};

static const struct verdict verdicts[] = {
	{ "MD2",	STANDING_WEAK, "RFC 6149" },
	{ "MDC2",	STANDING_WEAK, "NIST SP 800-57 (128-bit digest)" },
	{ "MD4",	STANDING_WEAK, "RFC 6150" },
	{ "MD5",	STANDING_WEAK, "RFC 6151" },
	{ "SHA1",	STANDING_WEAK, "NIST SP 800-131A Rev. 3 (draft)" },
	{ "RMD160",	STANDING_WEAK, "RFC 9580" },
	{ "DES",	STANDING_WEAK, "RFC 6649" },
	{ "DES3",	STANDING_WEAK, "NIST SP 800-131A" },
	{ "IDEA",	STANDING_WEAK, "RFC 5469" },
	{ "RC2",	STANDING_WEAK, "RFC 8551" },
	{ "RC5",	STANDING_WEAK, "RFC 8221" },
	{ "RC4",	STANDING_WEAK, "RFC 7465" },
	{ "BLOWFISH",	STANDING_WEAK, "RFC 8221" },
	{ "CAST5",	STANDING_WEAK, "RFC 9580" },
	{ "FCRYPT",	STANDING_WEAK, "NIST SP 800-57 (56-bit key)" },
	{ "MICHAEL",	STANDING_WEAK, "IEEE 802.11 (TKIP)" },
	{ "ANSI_CPRNG",	STANDING_WEAK, "NIST SP 800-131A" },

	/* Ahead of DSA, which is in their names. */
	{ "ML_DSA",	STANDING_CURRENT, "FIPS 204" },
	{ "SLH_DSA",	STANDING_CURRENT, "FIPS 205" },
	{ "ML_KEM",	STANDING_CURRENT, "FIPS 203" },
	{ "SNTRUP761",	STANDING_CURRENT, "no standard (NIST third-round alternate)" },

	{ "RSA",	STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "DSA",	STANDING_QUANTUM, "NIST IR 8105" },
	{ "DH",		STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "ECDH",	STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "ECDSA",	STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "ED25519",	STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "ED448",	STANDING_QUANTUM, "NIST IR 8547 (draft)" },
	{ "X25519",	STANDING_QUANTUM, "NIST IR 8105" },
	{ "X448",	STANDING_QUANTUM, "NIST IR 8105" },
	{ "ECRDSA",	STANDING_QUANTUM, "NIST IR 8105" },
	{ "SM2",	STANDING_QUANTUM, "NIST IR 8105" },
	{ "ELGAMAL",	STANDING_QUANTUM, "NIST IR 8105" },

	{ "AES",	STANDING_CURRENT, "FIPS 197" },
	{ "ARIA",	STANDING_CURRENT, "RFC 5794" },
	{ "CAMELLIA",	STANDING_CURRENT, "RFC 3713" },
	{ "CAST6",	STANDING_CURRENT, "RFC 2612" },
	{ "SEED",	STANDING_CURRENT, "RFC 4269" },
	{ "SERPENT",	STANDING_CURRENT, "no standard (AES finalist)" },
	{ "TWOFISH",	STANDING_CURRENT, "no standard (AES finalist)" },
	{ "SM4",	STANDING_CURRENT, "GB/T 32907" },
	{ "CHACHA20",	STANDING_CURRENT, "RFC 8439" },
	{ "XCHACHA20",	STANDING_CURRENT, "draft-irtf-cfrg-xchacha" },
	{ "XCHACHA12",	STANDING_CURRENT, "no standard (part of Adiantum)" },
	{ "NHPOLY1305",	STANDING_CURRENT, "no standard (part of Adiantum)" },
	{ "ADIANTUM",	STANDING_CURRENT, "no standard" },
	{ "AEGIS128",	STANDING_CURRENT, "no standard (CAESAR portfolio)" },
	{ "AEGIS256",	STANDING_CURRENT, "draft-irtf-cfrg-aegis-aead" },
	{ "SALSA20",	STANDING_CURRENT, "no standard (eSTREAM portfolio)" },
	{ "XSALSA20",	STANDING_CURRENT, "no standard (part of NaCl)" },
	{ "UMAC",	STANDING_CURRENT, "RFC 4418" },
	{ "SHA224",	STANDING_CURRENT, "FIPS 180-4" },
	{ "SHA256",	STANDING_CURRENT, "FIPS 180-4" },
	{ "SHA384",	STANDING_CURRENT, "FIPS 180-4" },
	{ "SHA512",	STANDING_CURRENT, "FIPS 180-4" },
	{ "SHA3",	STANDING_CURRENT, "FIPS 202" },
	{ "SHAKE128",	STANDING_CURRENT, "FIPS 202" },
	{ "SHAKE256",	STANDING_CURRENT, "FIPS 202" },
	{ "KECCAK",	STANDING_CURRENT, "no standard (SHA-3 before its padding)" },
	{ "KMAC",	STANDING_CURRENT, "NIST SP 800-185" },
	{ "BLAKE2B",	STANDING_CURRENT, "RFC 7693" },
	{ "BLAKE2S",	STANDING_CURRENT, "RFC 7693" },
	{ "SM3",	STANDING_CURRENT, "GB/T 32905" },
	{ "STREEBOG",	STANDING_CURRENT, "RFC 6986" },
	{ "WHIRLPOOL",	STANDING_CURRENT, "ISO/IEC 10118-3" },
	{ "GHASH",	STANDING_CURRENT, "NIST SP 800-38D" },
	{ "POLYVAL",	STANDING_CURRENT, "RFC 8452" },
	{ "POLY1305",	STANDING_CURRENT, "RFC 8439" },
	{ "SIPHASH",	STANDING_CURRENT, "no standard" },
	{ "DRBG",	STANDING_CURRENT, "NIST SP 800-90A" },
	{ "JITTER_RNG",	STANDING_CURRENT, "NIST SP 800-90B" },

	{ NULL,		STANDING_UNKNOWN, "none" }
};

static bool has_words(const char *name, const char *words)
{
	size_t length = strlen(words);

	for (const char *at = name; (at = strstr(at, words)); at++)
		if ((at == name || at[-1] == '_') && (!at[length] || at[length] == '_'))
			return true;
	return false;
}

const struct verdict *verdict_of(unsigned int counter)
{
	static const struct verdict *known[PAI_CRYPTO_MAX_COUNTER + 1];
	const struct verdict *verdict = known[counter];

	if (verdict)
		return verdict;
	for (verdict = verdicts; verdict->words; verdict++)
		if (has_words(counter_name(counter), verdict->words))
			break;
	known[counter] = verdict;
	return verdict;
}
