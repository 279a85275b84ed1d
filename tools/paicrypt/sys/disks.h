/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAICRYPT_SYS_DISKS_H
#define PAICRYPT_SYS_DISKS_H

#include <linux/types.h>

/*
 * What people call the disk that was @node, such as "dm-3", while it had this sequence
 * number: its name in /dev/mapper, or else @node. Untrusted text, valid until the next call.
 */
const char *disk_name(const char *node, __u64 sequence);

#endif
