/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about libsodium share. */
#ifndef PAICRYPT_LIBS_SODIUM_SODIUM_H
#define PAICRYPT_LIBS_SODIUM_SODIUM_H

#include "libs/exports.h"

/* Where the public states have their length, in bits. An HMAC's begins with its inner hash's. */
#define SHA256_BITS	32
#define SHA512_BITS	72

extern const struct export sodium_functions[];
extern const struct export sodium_password_hashes[];

#endif
