/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_TRACEPOINT_H
#define PAI_TRACEPOINT_H

/* A function for the tracepoint of this name. */
struct pai_tracepoint {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* Both sleep. The first says in the log why it fails; the second waits for the function. */
int pai_tracepoint_on(struct pai_tracepoint *probe);
void pai_tracepoint_off(struct pai_tracepoint *probe);

/* The same for all of a list, which ends with an empty one; or for none. */
int pai_tracepoints_on(struct pai_tracepoint *probes);
void pai_tracepoints_off(struct pai_tracepoint *probes);

#endif
