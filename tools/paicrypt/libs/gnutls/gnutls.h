/* SPDX-License-Identifier: GPL-2.0 */
/*
 * GnuTLS. It is probed above the choice between its own assembly and Nettle, so the
 * counts are the same on every CPU. Hashes and HMACs are left to Nettle's probes, which
 * follow the stack through here for their purpose. Algorithms go by their numbers in
 * <gnutls/gnutls.h>.
 */
#ifndef PAICRYPT_LIBS_GNUTLS_GNUTLS_H
#define PAICRYPT_LIBS_GNUTLS_GNUTLS_H

#include "libs/nettle/nettle.h"

/* Private offsets that 3.7 and 3.8 share. layout.c holds each against the file. */
#define ENTRY_ID		8	/* of a cipher, a suite, a group or a version */
#define CIPHER_KEY_SIZE		14
#define CIPHER_EXPLICIT_IV	22
#define CIPHER_TAG_SIZE		26
#define MAC_ID			24
#define HANDLE_CIPHER		8
#define EPOCH_CIPHER		8
#define SESSION_SUITE		16
#define KEY_CURVE		140

/* Public ones. */
#define DATUM_SIZE		8
#define TLS_1_3			5

/* Those that are learnt: in a session, and the last in a public key. The last two may be -1. */
struct gnutls_layout {
	int version, group, scheme, resumed, transport;
	int certificates, key_type;
};

#define GNUTLS ((const struct gnutls_layout *)program->layout)

/* Returns what did not check out, or NULL. @verify is where _wrap_nettle_pk_verify() is. */
const char *gnutls_learn(struct plan *plan, __u64 verify, struct gnutls_layout *layout);

/* Whether one of the library's tables points to @address. */
bool gnutls_is_listed(struct image *image, __u64 address);

/* For ciphers. A rule's value is 1 if it decrypts. */
void gnutls_update(struct program *program);
void gnutls_tag(struct program *program);
void gnutls_message(struct program *program);
void gnutls_vector(struct program *program);
void gnutls_record(struct program *program);
void gnutls_ticket(struct program *program);
void gnutls_cipher_key(struct program *program);
void gnutls_ticket_key(struct program *program);
void gnutls_mac(struct program *program);

/* For public keys. A rule's value is an enum gnutls_action. */
enum gnutls_action { SIGN, VERIFY, ENCRYPT, DECRYPT, DERIVE, ENCAPSULATE, DECAPSULATE, GENERATE };
void gnutls_public_key(struct program *program);
void gnutls_key_size(struct program *program);

/* The handshake is over if the rule's key, an argument, is 1. */
void gnutls_agreed(struct program *program);

#endif
