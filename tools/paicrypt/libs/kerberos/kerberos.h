/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about MIT Kerberos share. */
#ifndef PAICRYPT_LIBS_KERBEROS_KERBEROS_H
#define PAICRYPT_LIBS_KERBEROS_KERBEROS_H

#include "libs/exports.h"

/* In a krb5_key, as in the public krb5_keyblock. */
#define KEY_ENCTYPE	4

/*
 * From requests.c, for a rule's @read. Its @context is the argument with the message;
 * where that is an array of buffers, their number follows it.
 */
void kerberos_encrypt(struct program *program);
void kerberos_decrypt(struct program *program);
void kerberos_encrypt_buffers(struct program *program);
void kerberos_decrypt_buffers(struct program *program);
void kerberos_checksum(struct program *program);
void kerberos_checksum_buffers(struct program *program);
void kerberos_rc4_buffers(struct program *program);

/* For a rule's @describe. */
void kerberos_key_size(struct program *program);
void kerberos_string_to_key(struct program *program);

#endif
