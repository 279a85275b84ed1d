/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files about NSS share. All of its crypto is done in freebl, so that alone counts,
 * whether a program enters by libnss3, by softoken's PKCS #11 or by freebl itself. The
 * others' frames say what is a self-test, and what an operation is for.
 */
#ifndef PAICRYPT_LIBS_NSS_NSS_H
#define PAICRYPT_LIBS_NSS_NSS_H

#include "libs/find.h"
#include "libs/library.h"

#define ARG(number)	argument(program, number)

#define SETUP		{ 0, RULE_HIDES | RULE_SILENT }
#define SERVES(what)	{ 0, RULE_SILENT, .purpose = FOR_##what }

/* Offsets in freebl's contexts, and in the ECParams that an EC key begins with. */
#define HMAC_HASH	8
#define AES_ROUNDS	244
#define AES_MODE	300
#define DES_DIRECTION	392
#define EC_CURVE	216

/* What a probe in softoken leaves in the thread's word, for the next one in freebl. */
#define DECRYPTS_MESSAGE 1

/* nss.c: names the library. False, with a reason, if it cannot be probed. */
bool nss_begin(struct image *image, struct finding *finding);

/* Gives a reason unless @fault, which says what did not check out, is NULL. */
void nss_end(struct finding *finding, const char *fault);

/* code.c: the addresses that the function at @start takes, as many as there is room for. */
struct addresses {
	__u64 each[MAX_TARGETS];
	size_t nr;
};

struct addresses nss_addresses(struct plan *plan, __u64 start);

/* Whether it loads or stores at @offset in some structure; and how many calls it makes. */
bool nss_touches(struct plan *plan, __u64 start, int offset);
unsigned int nss_nr_calls(struct plan *plan, __u64 start);

/* The one function that has a small negative number in it; or 0. */
__u64 nss_find_by_number(struct plan *plan, int number);

/* Hides the functions that one has NSPR run once; or it too, and is false if it is not code. */
void nss_hide_once(struct plan *plan, __u64 start);
bool nss_hide(struct plan *plan, __u64 start);
bool nss_hide_constructors(struct plan *plan);

/* Gives @rule to each function that calls an exported one. False if none does. */
bool nss_add_callers(struct plan *plan, const char *name, const struct rule *rule);

/* For a rule's @read and @describe, from contexts.c. */
void nss_has_data(struct program *program);
void nss_hmac(struct program *program);
void nss_record_hmac(struct program *program);
void nss_aes(struct program *program);
void nss_aes_message(struct program *program);
void nss_aes_key(struct program *program);
void nss_drop_tag(struct program *program);
void nss_chacha_key(struct program *program);
void nss_des(struct program *program);
void nss_modulus(struct program *program);
void nss_bits(struct program *program);
void nss_ec(struct program *program);
void nss_curve(struct program *program);
void nss_kyber(struct program *program);
void nss_kyber_set(struct program *program);

#endif
