/* SPDX-License-Identifier: GPL-2.0 */
/* The subsystems' own copies of algorithms, which the kernel exports without a public header. */
#ifndef PAI_TESTING_PRIVATE_H
#define PAI_TESTING_PRIVATE_H

#include <linux/types.h>

int cifs_md4_init(void *context);
int cifs_md4_update(void *context, const u8 *data, unsigned int length);
int cifs_md4_final(void *context, u8 *digest);
int cifs_arc4_setkey(void *context, const u8 *key, unsigned int length);
void cifs_arc4_crypt(void *context, u8 *to, const u8 *from, unsigned int length);
void michael_mic(const u8 *key, void *header, const u8 *data, size_t length, u8 *mic);

#endif
