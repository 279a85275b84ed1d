/* SPDX-License-Identifier: GPL-2.0 */
/* The system's own files with crypto that we count, to be probed before anything maps them. */
#ifndef PAICRYPT_LIBS_AHEAD_H
#define PAICRYPT_LIBS_AHEAD_H

#include <stdbool.h>

typedef void (*visit_fn)(const char *path, void *data);

/* The files that a pattern with braces names. */
void ahead_matching(const char *pattern, visit_fn visit, void *data);

/* Those that the libraries know by name. */
void ahead_installed(visit_fn visit, void *data);

/* The programs that have a library built in, by its mark. For one thread only. */
void ahead_programs(visit_fn visit, void *data);

/* The plug-ins that come with the library at @path. */
void ahead_plugins(const char *path, visit_fn visit, void *data);

#endif
