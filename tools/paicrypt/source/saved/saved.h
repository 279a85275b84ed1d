/* SPDX-License-Identifier: GPL-2.0 */
/* Saved inventories: the JSON of any release, back into usages and gaps. */
#ifndef PAICRYPT_SOURCE_SAVED_SAVED_H
#define PAICRYPT_SOURCE_SAVED_SAVED_H

#include <stdbool.h>

#include "base/json.h"
#include "model/gap.h"
#include "model/group.h"

/* Rises only when a member changes its meaning or goes away. */
#define REPORT_VERSION 1

/**
 * struct saved_run - one watch of one host
 * @host: its name
 * @kernel: its release, or NULL
 * @started: with TIME_SAVED
 * @duration_ns: how long it lasted
 * @complete: it has no unexpected gap but those that judging will find again
 */
struct saved_run {
	const char *host, *kernel;
	__u64 started, duration_ns;
	bool complete;
};

/**
 * struct saved_taker - what gets a report's contents, in this order
 * @report: its JSON, for the members that only describe it
 * @run: each of its runs; a merged report has several. May be NULL, like the last two.
 * @usage: its counts, details, handshakes and derivations. Every usage has its host, and
 *	   the details account for all that was counted.
 * @request: its requests for AF_ALG
 * @device: its devices' work
 * @gap: its gaps
 */
struct saved_taker {
	void (*report)(struct json_object *report, __u64 started);
	void (*run)(const struct saved_run *run);
	take_fn usage, request, device;
	void (*gap)(const struct gap *gap, const char *host);
};

/*
 * Reads files, the *.json in and below folders, and "-"; @paths ends with NULL. A file may
 * hold several reports. One that was read already is left out. Dies of anything else.
 */
void saved_read(char **paths, const struct saved_taker *taker);

/* For that: one report, from the file @name. @runs has those that were read before. */
void saved_take(struct json_object *report, const char *name, struct group *runs,
		const struct saved_taker *taker);

#endif
