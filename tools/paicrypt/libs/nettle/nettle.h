/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Nettle and Hogweed. But for the size of a curve, what is read of their structures is in
 * their public headers, and so is fixed by the SONAME.
 *
 * GnuTLS does the bulk of some hashes itself, but always has Nettle finish them, so
 * hashes and HMACs are counted here whoever asks. The rest counts only if a program asks.
 */
#ifndef PAICRYPT_LIBS_NETTLE_NETTLE_H
#define PAICRYPT_LIBS_NETTLE_NETTLE_H

#include "libs/library.h"

#define NETTLE_SONAME	"libnettle.so.8"
#define HOGWEED_SONAME	"libhogweed.so.6"

/* What a function may end by jumping to: a mode, a block cipher, or what those are made of. */
#define TO_MODE		TO_EXPORTED
#define TO_PART		TO_HASH_UPDATE

#define MAX_PRIMITIVES	24

/* Where the functions are that a program passes to a mode or to HMAC, by their rows. */
struct nettle_layout {
	struct image *image;
	__u64 encrypt[MAX_PRIMITIVES], decrypt[MAX_PRIMITIVES], digest[MAX_PRIMITIVES];
};

#define NETTLE ((const struct nettle_layout *)program->layout)

/* The address of the function whose name is "nettle_" and @format with @part in it; or 0. */
__u64 nettle_function(struct image *image, const char *format, const char *part);

/*
 * POINTER becomes how far the function at @from is from the probe of the one at @probed.
 * Returns the address that it is measured from.
 */
__u64 nettle_distance(struct program *program, int from, __u64 probed);

/* BYTES loses what @from has, down to 0. It uses @from up. */
void nettle_take_bytes(struct program *program, enum variable from);

/* The key's bits are those of the GMP integer at OBJECT + @offset. */
void nettle_integer_bits(struct program *program, int offset);

/* The curve and the key's bits are those of the NIST curve that has SPARE bits, if any. */
void nettle_nist_curve(struct program *program);

void nettle_add_hashes(struct plan *plan, struct nettle_layout *layout);
void nettle_add_ciphers(struct plan *plan, struct nettle_layout *layout);

/* Names the library; false, with a reason, unless it is a native one of this SONAME. */
bool nettle_check(struct image *image, const char *name, const char *soname,
		  struct finding *finding);

#endif
