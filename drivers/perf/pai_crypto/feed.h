/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_FEED_H
#define PAI_FEED_H

#include <linux/types.h>

int pai_feed_add(u32 counter, u32 ops, u64 bytes, unsigned long caller);
int pai_feeders(void);
void pai_feed_init(void);
void pai_feed_exit(void);

#endif
