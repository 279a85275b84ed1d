/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about libgcrypt share. Numbers of algorithms are those of its public header. */
#ifndef PAICRYPT_LIBS_GCRYPT_GCRYPT_H
#define PAICRYPT_LIBS_GCRYPT_GCRYPT_H

#include "libs/find.h"
#include "libs/library.h"

/* What differs between builds: offsets in a digest's context, and in a cipher's handle. */
struct gcrypt_layout {
	int digest_flags, digest_list, cipher_mode;
};

/* What is the same in all that we take. A description of an algorithm begins with its number. */
#define ENTRY_NEXT	8
#define CIPHER_SPEC	24
#define MAC_ALGORITHM	4
#define FLAGS_FROM_MODE	4

#define LAYOUT		((const struct gcrypt_layout *)program->layout)
#define ARG(number)	argument(program, number)

#define SLOW		(PROBE(OP) | PROBE(STAYS))

/* layout.c: returns what does not check out, or NULL. */
const char *gcrypt_learn(struct plan *plan, struct gcrypt_layout *layout);

/* The function that does the work of an exported one; or 0. */
__u64 gcrypt_core(struct plan *plan, const char *name);

/* keys.c: false if the tables of public-key algorithms do not check out. */
bool gcrypt_add_keys(struct plan *plan);

/* sexp.c: NUMBER becomes the first letters in the list that is the argument @list. */
#define LETTERS(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
void gcrypt_head(struct program *program, int list);

/*
 * Finds the list's element of this name. POINTER then leads to its value, and SPARE is the
 * length of that. The rule ends if there is none.
 */
void gcrypt_find(struct program *program, int list, const char *name);

/* Of that value. The first gives the key's bits, and the second leaves a digest in NUMBER. */
void gcrypt_decimal(struct program *program);
void gcrypt_name(struct program *program);
int gcrypt_digest_of(const char *name);

/* For a rule's @read and @describe, from digests.c, ciphers.c, kdfs.c and kems.c. */
void gcrypt_hash(struct program *program, int from);
void gcrypt_hmac(struct program *program);
void gcrypt_mac(struct program *program, int from);
void gcrypt_md_write(struct program *program);
void gcrypt_md_flush(struct program *program);
void gcrypt_md_finish(struct program *program);
void gcrypt_md_ctl(struct program *program);
void gcrypt_hash_buffer(struct program *program);
void gcrypt_hash_buffers(struct program *program);
void gcrypt_mac_handle(struct program *program);
void gcrypt_purpose(struct program *program);
void gcrypt_md_purpose(struct program *program);

void gcrypt_crypt(struct program *program);
void gcrypt_tag(struct program *program);
void gcrypt_cipher_key(struct program *program);

void gcrypt_derive(struct program *program);
void gcrypt_derive_cost(struct program *program);
void gcrypt_kdf_open(struct program *program);
void gcrypt_kdf_open_cost(struct program *program);

enum { KEM_KEYGEN, KEM_ENCAP, KEM_DECAP };
void gcrypt_kem(struct program *program);
void gcrypt_kem_set(struct program *program);
void gcrypt_mul_point(struct program *program);

#endif
