/* SPDX-License-Identifier: GPL-2.0 */
/* An inventory: the sums of what ran, with all that is known of it. */
#ifndef PAICRYPT_MODEL_INVENTORY_H
#define PAICRYPT_MODEL_INVENTORY_H

#include "model/group.h"

/* The attributes that tell rows apart, as reports list them. */
#define USE_KEYS	"executable library purpose protocol key_bits curve parameter_set " \
			"call caller object device"
#define HANDSHAKE_KEYS	"protocol version role cipher_suite mac group signature key_type " \
			"key_bits certificate_signature peer_key_type peer_key_bits " \
			"peer_certificate_signature"
#define KDF_KEYS	"kdf cost memory_kib"

/**
 * struct inventory - an inventory
 * @algorithms: by algorithm, then user. A user's parts are its uses, whose form is
 *		USAGE_DETAIL and whose amount is "detailed", and its callers in the kernel.
 * @protocols: handshakes, then their users
 * @kdfs: derivations, then their users
 * @requests: for AF_ALG, by program
 * @devices: the kernel's work for disks and interfaces, which @algorithms has too
 * @max_rows: in any of those; further users are summed as "(other)"
 * @overflow: how much came after that
 * @merged: it is of several reports, so it shows its users' hosts
 */
struct inventory {
	struct group *algorithms, *protocols, *kdfs, *requests, *devices;
	size_t max_rows;
	__u64 overflow;
	bool merged;
};

struct inventory inventory_new(void);

/* A usage of any form; a request for AF_ALG; and a device's work. */
void inventory_add(struct inventory *inventory, const struct usage *usage);
void inventory_add_request(struct inventory *inventory, const struct usage *usage);
void inventory_add_device(struct inventory *inventory, const struct usage *usage);

/* The detail of operations of which only the count is known. */
struct usage bare_detail(const struct usage *count, __u64 ops);

/*
 * Gives a bare detail to each user whose counted operations have none. @take, unless
 * NULL, gets them too.
 */
void inventory_settle(struct inventory *inventory, take_fn take);

/*
 * Hands over every use, handshake and derivation. A hash that had bytes but never came
 * to an end is a use with no operations.
 */
void inventory_walk(const struct inventory *inventory, take_fn take);

size_t inventory_rows(const struct inventory *inventory);

#endif
