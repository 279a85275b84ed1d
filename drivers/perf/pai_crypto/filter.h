/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_FILTER_H
#define PAI_FILTER_H

#include "source.h"

extern struct pai_source * const pai_source_tables[];

#define pai_for_each_source(source) \
	for (struct pai_source * const *table = pai_source_tables; *table; table++) \
		for (source = *table; source->name; source++)

/* All of these sleep. */
int pai_filter_init(struct ftrace_ops *hooks);
int pai_filter_cover(enum pai_source_state state);
void pai_filter_follow(const struct module *module, unsigned long action);
int pai_filter_name(struct ftrace_ops *whose, const char *sign, const char *name);
bool pai_is_loaded(const char *name);
ssize_t pai_sources_show(char *buf);

#endif
