/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the fields and the tag of a detail mean, in every library's rules. 0 is unknown.
 * One feed reads what the rules of another fill in, so a change here takes a new
 * PAI_CRYPTO_PROBES_VERSION.
 */
#ifndef PAICRYPT_LIBS_FIELDS_H
#define PAICRYPT_LIBS_FIELDS_H

#include "uapi/linux/pai_crypto_probes.h"

/* A frame's tag. */
enum purpose {
	FOR_SIGNATURE = 1,
	FOR_CERTIFICATE,
	FOR_MAC,
	FOR_KDF,
	FOR_FINGERPRINT,
	FOR_HYBRID,
};

/* The commonest come first, which makes them cheapest. Objects go by OpenSSL's NIDs. */
enum field {
	FIELD_KEY_BYTES,		/* a cipher's */
	FIELD_KEY_BITS,
	FIELD_CURVE,			/* an object, as is the next */
	FIELD_PARAMETER_SET,

	FIELD_KDF,			/* an enum kdf */
	FIELD_COST,
	FIELD_MEMORY,			/* in KiB; for scrypt and yescrypt, the block size */

	FIELD_PROTOCOL,			/* an enum protocol */
	FIELD_SERVES,
	FIELD_RESUMED,
	FIELD_VERSION,			/* as on the wire, like the next four */
	FIELD_SUITE,
	FIELD_GROUP,
	FIELD_SCHEME,
	FIELD_PEER_SCHEME,
	FIELD_CERTIFICATE,		/* this end's: an enum certificate_field from here on */
	FIELD_PEER_CERTIFICATE = FIELD_CERTIFICATE + 3,
	FIELD_END = FIELD_PEER_CERTIFICATE + 3,

	/* An operation's enum purpose, where the call itself shows it and no frame does. */
	FIELD_PURPOSE = FIELD_SERVES,
	/* SSH has names, which its rules make numbers of. The scheme is the host key's. */
	FIELD_MAC = FIELD_PEER_SCHEME,
};

_Static_assert((int)FIELD_END <= (int)PAI_CRYPTO_FIELD_PORT, "the module has too few fields");

/* The first two are objects. */
enum certificate_field { CERTIFICATE_SIGNATURE, CERTIFICATE_KEY_TYPE, CERTIFICATE_KEY_BITS };

enum kdf {
	KDF_PBKDF2 = 1, KDF_SCRYPT, KDF_ARGON2D, KDF_ARGON2I, KDF_ARGON2ID, KDF_BYTES_TO_KEY,
	KDF_S2K, KDF_BCRYPT_PBKDF,
	/* Password hashes, as crypt(5) calls them. */
	KDF_DESCRYPT, KDF_BSDICRYPT, KDF_NT, KDF_MD5CRYPT, KDF_SUNMD5, KDF_SHA1CRYPT,
	KDF_SHA256CRYPT, KDF_SHA512CRYPT, KDF_BCRYPT, KDF_YESCRYPT, KDF_GOST_YESCRYPT,
};

enum protocol { PROTOCOL_TLS = 1, PROTOCOL_SSH };

#endif
