/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about OpenSSH share. */
#ifndef PAICRYPT_LIBS_OPENSSH_OPENSSH_H
#define PAICRYPT_LIBS_OPENSSH_OPENSSH_H

#include "libs/library.h"
#include "libs/openssh/calls.h"
#include "libs/openssh/names.h"

/* The functions that are known by a text which they log, under their names in its source. */
enum known {
	KEX_INPUT_KEXINIT, KEX_GEN_CLIENT, INPUT_KEX_GEN_REPLY, INPUT_KEX_GEN_INIT,
	INPUT_KEX_DH_GEX_GROUP, INPUT_KEX_DH_GEX_REPLY, INPUT_KEX_DH_GEX_REQUEST,
	INPUT_KEX_DH_GEX_INIT, KEX_DERIVE_KEYS, KEX_SEND_NEWKEYS, KEX_INPUT_NEWKEYS,
	MM_ANSWER_SIGN, SSH_SET_NEWKEYS, SSH_PACKET_SEND2_WRAPPED, SSH_PACKET_READ_POLL2,
	SSH_ED25519_VERIFY, HOST_HASH, SSH_CONNECTION_HASH, SSHKEY_FINGERPRINT, NR_KNOWN
};

/**
 * struct openssh - one of its programs, while it is examined
 * @plan: for its rules
 * @calls: between its functions
 * @known: where those start; 0 for one that it lacks
 * @present: what it has and we cannot count, or NULL
 */
struct openssh {
	struct plan *plan;
	struct calls calls;
	__u64 known[NR_KNOWN];
	char *present;
};

/* exchange.c: false if the key exchange is not as we know it. */
bool openssh_add_exchange(struct openssh *ssh);

/* packets.c and keys.c: these add to @present what they do not find. */
void openssh_add_macs(struct openssh *ssh);
void openssh_add_chacha(struct openssh *ssh);
void openssh_add_keys(struct openssh *ssh);

#endif
