/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_FOLLOWERS_H
#define PAI_FOLLOWERS_H

#include <linux/types.h>

struct pai_span;
struct perf_event;

/* For an event that was opened with the term "caused", and counts a task or a cgroup. */
int pai_follower_create(struct perf_event *event);
void pai_follower_destroy(struct perf_event *event);

/* The same, or one that was inherited from it. Interrupts off, as for the next two. */
void pai_follower_start(struct perf_event *event);
void pai_follower_stop(struct perf_event *event);

void pai_followers_of_current(u32 *families);
void pai_followers_add(const struct pai_span *span, bool irq);

#endif
