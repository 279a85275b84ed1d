/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_RESERVE_H
#define PAI_RESERVE_H

#include <linux/types.h>

/* What a fork needs, and so what the hooks on it allocate. */
enum pai_reserve { PAI_RESERVE_MEMBER, PAI_RESERVE_PROCESS, PAI_RESERVE_METER, PAI_NR_RESERVES };

extern const size_t pai_member_size, pai_meter_size;

void *pai_reserve_take(enum pai_reserve kind);
int pai_reserves_up(void);
void pai_reserves_down(void);

#endif
