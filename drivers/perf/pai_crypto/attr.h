/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_ATTR_H
#define PAI_ATTR_H

#include <linux/perf_event.h>
#include <uapi/linux/pai_crypto.h>

static inline bool pai_needs_causes(const struct perf_event *event)
{
	return event->attr.config == PAI_CRYPTO_CAUSES || event->attr.config1 & PAI_CRYPTO_CAUSED;
}

/* What a counter's event or a log counts. */
static inline u64 pai_counter_of(const struct perf_event *event)
{
	return event->attr.config == PAI_CRYPTO_LOG ? 0 : event->attr.config - PAI_CRYPTO_ALL;
}

int pai_check_attr(const struct perf_event *event);

#endif
