/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_DETAILS_H
#define PAI_DETAILS_H

#include "library.h"
#include "scope.h"

/**
 * struct pai_origin - where a call came from
 * @caller: the first return address outside the library, or the last that was found
 * @entry: an address in the last function before that
 * @tag: the outermost on the way
 * @protocol: PAI_CRYPTO_TAG_PROTOCOL, or 0
 */
struct pai_origin {
	unsigned long caller, entry;
	u32 tag, protocol;
};

void pai_detail_add(u32 set, const struct pai_probe *probe, const struct pt_regs *regs,
		    const struct pai_call *call, const struct pai_origin *origin);
bool pai_details_due(struct pai_feed *feed);
void pai_details_post(struct pai_feed *feed);

#endif
