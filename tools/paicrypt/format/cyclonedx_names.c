// SPDX-License-Identifier: GPL-2.0
/*
 * Algorithms in CycloneDX's terms. Strengths are from NIST SP 800-57 Part 1, tables 2 and 3,
 * where a hash's is that against collisions; categories from FIPS 203, 204 and 205, and from
 * NIST's definition of them by AES and SHA-2.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/cyclonedx_names.h"
#include "model/counters.h"
#include "model/standing.h"

#define NIST	"2.16.840.1.101.3.4."
#define RSADSI	"1.2.840.113549."
#define X9_62	"1.2.840.10045."

#define set_text(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

/* By name, or else by the name of the family. */
static const struct known {
	const char *name, *oid;
	unsigned int strength, category;
} known[] = {
	{ "AES-128-ECB", NIST "1.1" }, { "AES-192-ECB", NIST "1.21" },
	{ "AES-256-ECB", NIST "1.41" }, { "AES-128-CBC", NIST "1.2" },
	{ "AES-192-CBC", NIST "1.22" }, { "AES-256-CBC", NIST "1.42" },
	{ "AES-128-OFB", NIST "1.3" }, { "AES-192-OFB", NIST "1.23" },
	{ "AES-256-OFB", NIST "1.43" }, { "AES-128-GCM", NIST "1.6" },
	{ "AES-192-GCM", NIST "1.26" }, { "AES-256-GCM", NIST "1.46" },
	{ "AES-128-CCM", NIST "1.7" }, { "AES-192-CCM", NIST "1.27" },
	{ "AES-256-CCM", NIST "1.47" },
	{ "DES-CBC", "1.3.14.3.2.7" }, { "RC4", RSADSI "3.4" },

	{ "MD2", RSADSI "2.2" }, { "MD4", RSADSI "2.4" }, { "MD5", RSADSI "2.5" },
	{ "SHA1", "1.3.14.3.2.26" }, { "RMD160", "1.3.36.3.2.1" }, { "SM3", "1.2.156.10197.1.401" },
	{ "SHA224", NIST "2.4", 112 }, { "SHA256", NIST "2.1", 128, 2 },
	{ "SHA384", NIST "2.2", 192, 4 }, { "SHA512", NIST "2.3", 256, 5 },
	{ "SHA512-224", NIST "2.5", 112 }, { "SHA512-256", NIST "2.6", 128, 2 },
	{ "SHA3-224", NIST "2.7", 112 }, { "SHA3-256", NIST "2.8", 128, 2 },
	{ "SHA3-384", NIST "2.9", 192, 4 }, { "SHA3-512", NIST "2.10", 256, 5 },
	{ "SHAKE128", NIST "2.11" }, { "SHAKE256", NIST "2.12" },

	{ "HMAC-MD5", RSADSI "2.6" }, { "HMAC-SHA1", RSADSI "2.7" },
	{ "HMAC-SHA224", RSADSI "2.8" }, { "HMAC-SHA256", RSADSI "2.9" },
	{ "HMAC-SHA384", RSADSI "2.10" }, { "HMAC-SHA512", RSADSI "2.11" },
	{ "HMAC-SHA512-224", RSADSI "2.12" }, { "HMAC-SHA512-256", RSADSI "2.13" },
	{ "HMAC-SHA3-224", NIST "2.13" }, { "HMAC-SHA3-256", NIST "2.14" },
	{ "HMAC-SHA3-384", NIST "2.15" }, { "HMAC-SHA3-512", NIST "2.16" },
	{ "PBKDF2", RSADSI "1.5.12" }, { "scrypt", "1.3.6.1.4.1.11591.4.11" },

	/* Without a hash or a padding, these have the OIDs of their keys. */
	{ "RSA", RSADSI "1.1.1" }, { "DSA", "1.2.840.10040.4.1" }, { "DH", RSADSI "1.3.1" },
	{ "ECDSA", X9_62 "2.1" }, { "ECDH", X9_62 "2.1" },
	{ "X25519", "1.3.101.110", 128 }, { "X448", "1.3.101.111", 224 },
	{ "Ed25519", "1.3.101.112", 128 }, { "Ed448", "1.3.101.113", 224 },

	{ "ML-KEM-512", NIST "4.1", 128, 1 }, { "ML-KEM-768", NIST "4.2", 192, 3 },
	{ "ML-KEM-1024", NIST "4.3", 256, 5 }, { "ML-DSA-44", NIST "3.17", 128, 2 },
	{ "ML-DSA-65", NIST "3.18", 192, 3 }, { "ML-DSA-87", NIST "3.19", 256, 5 },
	{ "SLH-DSA-SHA2-128s", NIST "3.20", 128, 1 }, { "SLH-DSA-SHA2-128f", NIST "3.21", 128, 1 },
	{ "SLH-DSA-SHA2-192s", NIST "3.22", 192, 3 }, { "SLH-DSA-SHA2-192f", NIST "3.23", 192, 3 },
	{ "SLH-DSA-SHA2-256s", NIST "3.24", 256, 5 }, { "SLH-DSA-SHA2-256f", NIST "3.25", 256, 5 },
	{ "SLH-DSA-SHAKE-128s", NIST "3.26", 128, 1 },
	{ "SLH-DSA-SHAKE-128f", NIST "3.27", 128, 1 },
	{ "SLH-DSA-SHAKE-192s", NIST "3.28", 192, 3 },
	{ "SLH-DSA-SHAKE-192f", NIST "3.29", 192, 3 },
	{ "SLH-DSA-SHAKE-256s", NIST "3.30", 256, 5 },
	{ "SLH-DSA-SHAKE-256f", NIST "3.31", 256, 5 },
	/* As its submission to NIST's third round claims. */
	{ "SNTRUP761", NULL, 128, 2 },
};

/* By enum pai_kind: the primitive, and the function of a counter whose name tells none. */
static const char *const kinds[][2] = {
	[PAI_KIND_CIPHER]	= { "block-cipher", "other" },
	[PAI_KIND_AEAD]		= { "ae", "other" },
	[PAI_KIND_HASH]		= { "hash", "digest" },
	[PAI_KIND_MAC]		= { "mac", "tag" },
	[PAI_KIND_SIGNATURE]	= { "signature", "other" },
	[PAI_KIND_PK_CIPHER]	= { "pke", "other" },
	[PAI_KIND_KEX]		= { "key-agree", "keyderive" },
	[PAI_KIND_KEM]		= { "kem", "other" },
	[PAI_KIND_KEYGEN]	= { "key-agree", "keygen" },
	[PAI_KIND_RNG]		= { "drbg", "generate" },
};

/* These map a part of a counter's name to a word. */
static const char *const primitives[][2] = {
	{ "RC4_", "stream-cipher" }, { "CHACHA20_ENC", "stream-cipher" },
	{ "CHACHA20_DEC", "stream-cipher" }, { "CHACHA12_", "stream-cipher" }, { "SHAKE", "xof" },
	{ "ML_KEM", "kem" }, { "SNTRUP", "kem" }, { "RSA_KEYGEN", "pke" },
	{ "DSA_", "signature" },
	{ "ED25519", "signature" }, { "ED448", "signature" }, { "OTHER_KEYGEN", "unknown" },
	{ "OTHER_CIPHER", "unknown" }, { "JITTER", "other" }, {}
};

static const char *const functions[][2] = {
	{ "_ENCAP", "encapsulate" }, { "_DECAP", "decapsulate" }, { "_ENC", "encrypt" },
	{ "_DEC", "decrypt" }, { "_SIGN", "sign" }, { "_VERIFY", "verify" },
	{ "_KEYGEN", "keygen" }, {}
};

static const char *const modes[][2] = {
	{ "_GCM_SIV_", "other" }, { "_CBC_", "cbc" }, { "_ECB_", "ecb" }, { "_CCM_", "ccm" },
	{ "_GCM_", "gcm" }, { "_CFB_", "cfb" }, { "_OFB_", "ofb" }, { "_CTR_", "ctr" }, {}
};

/* A family that has one curve: that, and its name. */
static const char *const one_curve[][3] = {
	{ "ED25519", "Ed25519", "Ed25519" }, { "ED448", "Ed448", "Ed448" },
	{ "X25519", "Curve25519", "X25519" }, { "X448", "Curve448", "X448" },
	{ "SM2", "SM2", "SM2" },
};

static const char *word_for(const char *name, const char *const words[][2])
{
	for (size_t i = 0; words[i][0]; i++)
		if (strstr(name, words[i][0]))
			return words[i][1];
	return NULL;
}

static void look_up(struct asset *asset)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (strcmp(known[i].name, asset->name))
			continue;
		asset->oid = known[i].oid;
		asset->strength = known[i].strength ?: asset->strength;
		asset->category = known[i].category ?: asset->category;
	}
}

static unsigned int modulus_strength(__u64 bits)
{
	return bits >= 15360 ? 256 : bits >= 7680 ? 192 : bits >= 3072 ? 128 : bits >= 2048 ? 112 :
	       bits >= 1024 ? 80 : 0;
}

/* A mode that CycloneDX does not know may have two keys, as XTS has: there the size comes last. */
static void set_cipher_key(struct asset *asset, const char *family, __u64 bits)
{
	int length = strcspn(family, "-");

	set_text(asset->parameter_set, "%llu", bits);
	if (!asset->mode || !strncmp(family, "DES", strlen("DES"))) {
		set_text(asset->name, "%.80s-%llu", family, bits);
		return;
	}
	set_text(asset->name, "%.*s-%llu%.40s", length > 40 ? 40 : length, family, bits,
		 family + length);
	if (!strncmp(family, "AES-", strlen("AES-")) &&
	    (bits == 128 || bits == 192 || bits == 256)) {
		asset->strength = bits;
		asset->category = bits / 32 - 3;
	}
}

static void set_public_key(struct asset *asset, const char *family, __u64 bits, const char *curve)
{
	static const char *const aliases[][2] = {
		{ "secp192r1", "P-192" }, { "secp224r1", "P-224" }, { "secp256r1", "P-256" },
		{ "secp384r1", "P-384" }, { "secp521r1", "P-521" }, { "SecP256r1", "P-256" },
		{ "SecP384r1", "P-384" }, {}
	};

	if (curve)
		curve = word_for(curve, aliases) ?: curve;
	if (bits)
		set_text(asset->parameter_set, "%llu", bits);
	set_text(asset->curve, "%s", curve ?: "");
	set_text(asset->name, "%.40s-%.80s", family, curve ?: asset->parameter_set);
	if (!strncmp(family, "EC", strlen("EC")))
		asset->strength = bits > 512 ? 256 : bits / 2;
	else if (asset->quantum_vulnerable)
		asset->strength = modulus_strength(bits);
}

static bool set_parameters(struct asset *asset, int kind, __u64 bits, const char *curve,
			   const char *set)
{
	char family[ASSET_NAME_SIZE];
	size_t length = strlen(strcpy(family, asset->name));

	if (asset->post_quantum) {
		if (!set || strncmp(set, family, length) || set[length] != '-')
			return false;
		set_text(asset->name, "%s", set);
		set_text(asset->parameter_set, "%s", set + length + 1);
	} else if (bits && (kind == PAI_KIND_CIPHER || kind == PAI_KIND_AEAD)) {
		set_cipher_key(asset, family, bits);
	} else if ((bits || curve) && asset->quantum_vulnerable && !*asset->curve) {
		set_public_key(asset, family, bits, curve);
	} else {
		return false;
	}
	return true;
}

struct asset asset_of(const char *counter, __u64 key_bits, const char *curve,
		      const char *parameter_set)
{
	static const char *const unknown[] = { "unknown", "unknown" };
	int number = counter_by_name(counter), kind = counter_kind(number);
	const char *const *words = kind < 0 ? unknown : kinds[kind];
	const char *function = word_for(counter, functions);
	struct asset asset = {
		.primitive = word_for(counter, primitives) ?: words[0],
		.function = function ?: words[1],
		.mode = word_for(counter, modes),
		.post_quantum = kind >= 0 && (strstr(counter, "ML_") || strstr(counter, "SLH_")),
		.quantum_vulnerable = kind >= 0 && verdict_of(number)->standing == STANDING_QUANTUM,
	};

	set_text(asset.family, "%.*s",
		 (int)(function ? (size_t)(strrchr(counter, '_') - counter) : strlen(counter)),
		 counter);
	/* OTHER_ARIA is ARIA, in a mode that we cannot name. */
	strcpy(asset.name, asset.family + (kind == PAI_KIND_CIPHER && !strstr(counter, "CIPHER") &&
					   strstr(counter, "OTHER_") ? strlen("OTHER_") : 0));
	for (char *c = asset.name; (c = strchr(c, '_'));)
		*c = '-';
	for (size_t i = 0; i < ARRAY_SIZE(one_curve); i++) {
		if (strcmp(asset.family, one_curve[i][0]))
			continue;
		strcpy(asset.curve, one_curve[i][1]);
		strcpy(asset.name, one_curve[i][2]);
	}
	look_up(&asset);
	asset.has_parameters = set_parameters(&asset, kind, key_bits, curve, parameter_set);
	look_up(&asset);
	return asset;
}

struct asset asset_named(const char *name, const char *primitive)
{
	struct asset asset = { .primitive = primitive };

	set_text(asset.name, "%s", name);
	look_up(&asset);
	return asset;
}
