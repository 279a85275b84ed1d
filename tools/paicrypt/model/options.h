/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asked for, in the terms that all subcommands share. */
#ifndef PAICRYPT_MODEL_OPTIONS_H
#define PAICRYPT_MODEL_OPTIONS_H

#include <sys/types.h>

#include "model/counters.h"
#include "model/usage.h"
#include "sys/cpus.h"

enum format {
	FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_CYCLONEDX, FORMAT_HTML, FORMAT_PROMETHEUS
};

struct options {
	const char *name;	/* the subcommand's */
	__u64 duration_ns;	/* or 0 */
	char **command;		/* what follows "--", ending in NULL; or NULL */
	enum format format;
	bool full;		/* cut nothing to fit a screen or a page */
	const char *output;	/* the report's file, or NULL for stdout */

	/* The scope: at most one of these three, or else the whole machine. */
	bool tree;		/* the command, with its descendants */
	pid_t pid;
	const char *cgroup;	/* as it was typed */
	const char *cgroup_path; /* the same as usages name it, once a source has looked */

	/* Filters. */
	struct cpus cpus;	/* those chosen, or else all possible ones */
	bool some_cpus, some_algorithms;
	bool algorithms[PAI_CRYPTO_MAX_COUNTER + 1];

	/* The user half. */
	bool user;		/* count it */
	bool user_optional;	/* but go on without it if it cannot be */
	bool exact;		/* the subcommand has no place for estimates */
	bool details;		/* it wants details, handshakes and derivations too */
	bool lists_no_late;	/* it wants late starts as a number, and not by name */
	char **libs, **excludes;
	size_t nr_libs, nr_excludes;
	unsigned int budget;	/* --max-overhead in millionths, or 0 */
};

extern struct options options;

/* Whether something passes the scope and the filters. Sources hand over nothing else. */
bool wants_counter(unsigned int counter);
bool wants_cgroup(const char *path);
bool wants_usage(const struct usage *usage);

#endif
