/* SPDX-License-Identifier: GPL-2.0 */
/* What a handshake is made of, and who its peers were. */
#ifndef PAICRYPT_MODEL_HANDSHAKE_H
#define PAICRYPT_MODEL_HANDSHAKE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/usage.h"

#define MAX_PARTS	13
#define MAX_PEERS	16
/* In a sum, or from a saved report, a usage's peer is a list with this between. */
#define PEER_SEPARATOR	" "

/**
 * struct part - one thing that a handshake agreed on
 * @usage: its owner, protocol, role and port, with the attributes of this part alone
 * @what: its name for people
 * @unknown: we do not know what the name stands for
 */
struct part {
	struct usage usage;
	char what[128];
	bool unknown;
};

/* The version, the cipher and the MAC, the key exchange, keys and hashes. Returns how many. */
size_t handshake_parts(const struct usage *handshake, struct part parts[MAX_PARTS]);

/* @group may be NULL. */
bool is_post_quantum(const char *group);

/* Adds those of @more, which may be NULL, to a sum. After MAX_PEERS comes "(other)". */
void peers_add(struct usage *sum, const char *more);

#endif
