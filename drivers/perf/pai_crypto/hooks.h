/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_HOOKS_H
#define PAI_HOOKS_H

#include <linux/types.h>

int pai_hooks_get(void);
void pai_hooks_put(void);
int pai_hooks_init(void);
void pai_hooks_exit(void);

#endif
