/* SPDX-License-Identifier: GPL-2.0 */
/* How a subsystem lists the functions at which its causes show. points.c attaches to them. */
#ifndef PAI_POINTS_H
#define PAI_POINTS_H

#include "../compat.h"
#include "../resource.h"
#include "../tracepoint.h"
#include "span.h"

struct pai_point;

/* Runs at the function's entry, with interrupts off. */
typedef void pai_point_fn(const struct pai_point *point, unsigned long site,
			  struct ftrace_regs *fregs);

/**
 * struct pai_point - a function that hands work over, takes it up or passes it on
 * @name: its name; NULL ends a list
 * @handler: what reads its arguments
 * @subsystem: whose spans it is about
 * @address: where it is, if it is built in and exported
 * @built_in: it is in the kernel itself, wherever its subsystem is
 * @optional: some kernels do without it
 * @clone: a pattern for the name that gcc may give it instead. A clone's arguments can
 *         differ, so the handler must check them and not follow them
 * @hooked: it is in the filter; changes under the filter's lock
 */
struct pai_point {
	const char *name, *clone;
	pai_point_fn *handler;
	enum pai_crypto_subsystem subsystem;
	void *address;
	bool built_in, optional, hooked;
};

/**
 * struct pai_path - points that are of use only together
 * @name: its name in sysfs; NULL ends a table
 * @exists: this kernel has it
 * @module: the module that has them, or NULL if they are built in
 * @serves: if not NULL, it is hooked only while one of these paths is
 * @points: the functions
 * @hooked: all of them are; changes under the filter's lock, like the next
 * @failed: one is missing, or would not attach
 */
struct pai_path {
	const char *name;
	bool exists;
	const char *module;
	const char *const *serves;
	struct pai_point *points;
	bool hooked, failed;
};

#define PAI_PATH(path, option, module_name, list, ...) \
	{ .name = path, .exists = IS_ENABLED(option), \
	  .module = IS_MODULE(option) ? module_name : NULL, .points = list, __VA_ARGS__ }

#define PAI_POINT(function, handler_fn, kind, ...) \
	{ .name = #function, .handler = handler_fn, .subsystem = PAI_CRYPTO_FOR_##kind, \
	  __VA_ARGS__ }

#define pai_point_argument(fregs, n) ((void *)ftrace_regs_get_argument(fregs, n))

/* The subsystem passes its work on. The second is for a function that others call too. */
pai_point_fn pai_on_end, pai_on_shared_end;

extern struct pai_path pai_storage_paths[], pai_network_paths[];
extern struct pai_tracepoint pai_storage_tracepoints[];

/* Held by each event that needs causes, and only beside the hooks. */
extern struct pai_resource pai_causes;

ssize_t pai_paths_show(char *buf);
int pai_points_init(void);
void pai_points_exit(void);

#endif
