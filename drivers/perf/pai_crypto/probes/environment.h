/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_ENVIRONMENT_H
#define PAI_ENVIRONMENT_H

#include <linux/mm_types.h>
#include <linux/sizes.h>

#define PAI_MAX_ENVIRONMENT SZ_2M

bool pai_environment_may_have(struct mm_struct *mm, const char *words);

#endif
