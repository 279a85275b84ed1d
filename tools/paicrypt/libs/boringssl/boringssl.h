/* SPDX-License-Identifier: GPL-2.0 */
/* What the files about BoringSSL and its fork AWS-LC share. */
#ifndef PAICRYPT_LIBS_BORINGSSL_BORINGSSL_H
#define PAICRYPT_LIBS_BORINGSSL_BORINGSSL_H

#include "libs/boringssl/prefix.h"
#include "libs/find.h"
#include "libs/library.h"

#define MAX_AEADS 64

/* Offsets in an SSL, in its state, in a session and in a cipher suite. */
struct connection {
	int serves, state;
	int resumed, resumed_bit, session;
	int version, group, peer_scheme, suite;
	int suite_id;
};

/* What is learnt of a copy. An offset is -1 if the copy does not show it. */
struct layout {
	char prefix[PREFIX_SIZE];
	bool names_digests, names_ciphers;	/* EVP_MD and EVP_CIPHER begin with a NID */
	int sha512_size, tag_size;
	int rsa_modulus, dh_prime, dsa_prime, ec_group, group_curve;
	struct { __u64 address; int row; } aeads[MAX_AEADS];
	size_t nr_aeads;
	struct connection connection;
};

#define LAYOUT		((const struct layout *)program->layout)
#define CONTEXT		argument(program, program->rule->context)
#define KEY		argument(program, program->rule->key)

#define WHOLE(name, ...)	{ name, RULE_HIDES | PROBE(OP), __VA_ARGS__ }
/* Setting up a key is no operation, and neither is the crypto that it takes. */
#define SETUP			{ 0, RULE_HIDES | RULE_SILENT }
/* It is no operation itself, and says what those that it makes are for. */
#define SERVES(what)		{ 0, RULE_SILENT, .purpose = FOR_##what }

struct entry {
	const char *name;
	struct rule rule;
};

/* functions.c: the address of a function by its name without the prefix, or 0. */
__u64 boring_symbol(struct plan *plan, const char *name);

/* Plans those that the copy has. */
void boring_add(struct plan *plan, const struct entry *entries, size_t nr);

/* Gives PAI_CRYPTO_FRAME_* to one function, and not to what it jumps to. */
void boring_mark(struct plan *plan, __u64 start, __u8 flags);

/* Whether a function calls or jumps to the one of this name, within @depth steps. */
bool boring_reaches(struct plan *plan, __u64 start, const char *name, int depth);

/* Call it last: it tells hiding functions of the exported ones that they jump to. */
void boring_follow_jumps(struct plan *plan);

/* Up to @room bytes of a function, followed by zeros. Returns how many. */
size_t boring_code(struct plan *plan, __u64 start, __u8 *code, size_t room);

/* Up to @room addresses of functions, or else of data, that a function takes. */
size_t boring_references(struct plan *plan, __u64 start, bool code, __u64 *found, size_t room);

/* The offset of what a function begins by loading from its first argument; or -1. */
int boring_first_load(struct plan *plan, __u64 start);
int boring_member(struct plan *plan, const char *getter);

/* The one offset from @low to @high that a function loads from; or -1. */
int boring_load(struct plan *plan, __u64 start, int low, int high);

/* Each plans its part. It adds to the finding what it cannot count, or why nothing can be. */
void boring_add_hashes(struct plan *plan, struct finding *finding);
void boring_add_macs(struct plan *plan, struct finding *finding);
void boring_add_ciphers(struct plan *plan, struct finding *finding);
void boring_add_aeads(struct plan *plan, struct finding *finding);
void boring_add_keys(struct plan *plan);
void boring_check_routes(struct plan *plan, struct finding *finding);

/* False if they cannot be read. */
bool boring_add_handshakes(struct plan *plan);

void boring_caveat(struct finding *finding, const char *text);
void boring_refuse(struct finding *finding, const char *text);

#endif
