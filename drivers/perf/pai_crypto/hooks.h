/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_HOOKS_H
#define PAI_HOOKS_H

#include <linux/types.h>

struct ftrace_ops;

int pai_filter_glob(struct ftrace_ops *whose, const char *sign, const char *glob);
bool pai_is_loaded(const char *name);
int pai_hooks_get(void);
void pai_hooks_put(void);
ssize_t pai_sources_show(char *buf);
int pai_hooks_init(void);
void pai_hooks_exit(void);

#endif
