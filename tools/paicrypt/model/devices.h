/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's work by disk or interface. */
#ifndef PAICRYPT_MODEL_DEVICES_H
#define PAICRYPT_MODEL_DEVICES_H

#include "model/group.h"

#define DEVICE_KEYS	"device node netns layer algorithm driver acceleration"
#define DEVICE_AMOUNTS	"operations bytes crypto_time_ns"

/* @devices is divided by DEVICE_KEYS. With @limit rows, further devices are "(other)". */
void devices_add(struct group *devices, const struct usage *usage, size_t limit);

#endif
