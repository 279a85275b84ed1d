/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_TABLES_H
#define PAI_TABLES_H

#include <linux/types.h>

void *pai_table_from_user(u64 from, size_t size, int *err);
void *pai_table_share(void *bytes);
void pai_table_put(void *bytes);

#endif
