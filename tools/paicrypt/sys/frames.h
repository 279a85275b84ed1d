/* SPDX-License-Identifier: GPL-2.0 */
/* A library's functions, as its call frame information has them even when it is stripped. */
#ifndef PAICRYPT_SYS_FRAMES_H
#define PAICRYPT_SYS_FRAMES_H

#include <elfutils/libdw.h>

#include "sys/image.h"
#include "uapi/linux/pai_crypto_probes.h"

/**
 * struct function - a function, or a part of one that the compiler has moved away
 * @start: its address
 * @end: where it ends
 * @fde: its frame information
 * @flags: PAI_CRYPTO_FRAME_HIDES, PAI_CRYPTO_FRAME_PROTOCOL and PAI_CRYPTO_FRAME_TAG
 * @public: anyone may call it, though its file need not export it
 * @internal: unless @public, only its library does, though its file may export it
 */
struct function {
	__u64 start, end;
	Dwarf_FDE fde;
	__u8 flags;
	bool public, internal;
};

/* Where the frame's top is, and how many words below that the frame pointer is saved. */
struct cfa {
	__u64 base, offset, saved_fp;
};

struct frames {
	struct image *image;
	struct section section;
	struct function *functions;
	size_t nr, instructions;
	/* Nearly all functions share a CIE: the last one read, and its rule. */
	Dwarf_Off cie;
	struct cfa initial;
};

void frames_open(struct frames *frames, struct image *image);
void frames_close(struct frames *frames);

/* The one that begins at @start, or NULL. */
struct function *frames_function(const struct frames *frames, __u64 start);

/* The one that has @address, or NULL. */
struct function *frames_around(const struct frames *frames, __u64 address);

/* On x86-64: whether at @address the function has only its return address on the stack. */
bool frames_is_bare(struct frames *frames, const struct function *function, __u64 address);

/* The module's table, to be freed. */
struct pai_crypto_frame *frames_table(struct frames *frames, size_t *nr);

#endif
