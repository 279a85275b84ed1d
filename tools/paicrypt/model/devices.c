// SPDX-License-Identifier: GPL-2.0
/* The rows of devices. */
#include <stdlib.h>

#include "base/text.h"
#include "model/devices.h"
#include "sys/owners.h"

/* Two names can have one label, and two equal series would spoil a file of metrics. */
void devices_add(struct group *devices, const struct usage *usage, size_t limit)
{
	char *device = text_safe(usage->device ?: OWNER_UNKNOWN);
	char *node = usage->node ? text_safe(usage->node) : NULL;
	struct usage row = *usage;

	row.device = device;
	row.node = node;
	if (devices->nr_parts >= limit && !group_find(devices, &row)) {
		row.device = OWNER_OTHER;
		row.node = NULL;
		row.netns = 0;
		row.host = row.host ? OWNER_OTHER : NULL;
	}
	group_add(devices, &row);
	free(device);
	free(node);
}
