// SPDX-License-Identifier: GPL-2.0
/*
 * The layout of a provider's own structures, which have no getters. A new context has its
 * defaults, whose places we look for; and the function that starts an operation keeps its key.
 */
#include <string.h>

#include "base/util.h"
#include "libs/names.h"
#include "libs/openssl/openssl.h"

#define CONTEXT_SIZE	512
#define SET_SIZE	128
#define LIST_ENTRY_SIZE	32
#define ALL_PARTS	0x87

/* As <openssl/core_dispatch.h> has them. */
enum { NEW_CONTEXT = 1, START = 2, KEYS_GET = 11, DIGEST_SQUEEZE = 14 };

#define NID_ML_KEM_512	1454

/* What a new context has at a member: a number of @size bytes, or two of half that. */
static const struct preset {
	enum member member;
	const char *algorithm;
	enum table table;
	int function;
	size_t size;
	__u64 value;
} presets[] = {
	{ KECCAK_BLOCK_SIZE, "SHA3-256", ANY, NEW_CONTEXT, 8, KECCAK_BLOCK(256) },
	{ KECCAK_PAD, "SHA3-256", ANY, NEW_CONTEXT, 8, KECCAK_PAD_SHA3 },
	{ EXCHANGE_KEY_SIZE, "X448", EXCHANGE, NEW_CONTEXT, 8, X448_KEY_SIZE },
	{ RSA_KEYGEN_BITS, "RSA", KEYS, START, 8, 2048 },
	{ ML_KEM_KEYGEN_NID, "ML-KEM-512", KEYS, START, 4, NID_ML_KEM_512 },
	{ PBKDF2_ITERATIONS, "PBKDF2", OTHER, NEW_CONTEXT, 8, 2048 },
	{ SCRYPT_N, "SCRYPT", OTHER, NEW_CONTEXT, 8, 1 << 20 },
	{ SCRYPT_R, "SCRYPT", OTHER, NEW_CONTEXT, 8, 8 },
	{ ARGON2_PASSES, "ARGON2ID", OTHER, NEW_CONTEXT, 4, 3 },
	{ ARGON2_MEMORY, "ARGON2ID", OTHER, NEW_CONTEXT, 4, 8 },
	{ ARGON2_TYPE, "ARGON2ID", OTHER, NEW_CONTEXT, 4, 2 },
};

static const struct {
	enum member key_set, set_nid;
	const char *names[2];
} sets[] = {
	{ ML_KEM_KEY_SET, ML_KEM_SET_NID, { "ML-KEM-512", "ML-KEM-768" } },
	{ ML_DSA_KEY_SET, ML_DSA_SET_NID, { "ML-DSA-44", "ML-DSA-65" } },
	{ SLH_DSA_KEY_SET, SLH_DSA_SET_NID, { "SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-128f" } },
};

/* Where @bytes have @value, if just once; or -1. */
static int place_of(const __u8 *bytes, size_t nr, __u64 value, size_t size)
{
	int found = -1;

	for (size_t at = 0; at + size <= nr; at += size) {
		if (memcmp(bytes + at, &value, size))
			continue;
		if (found >= 0)
			return -1;
		found = at;
	}
	return found;
}

static void make_context(struct copy *copy, __u64 function, __u8 context[CONTEXT_SIZE])
{
	flow_follow_with(copy->flow, function, 2, (struct value){}, VALUE_NUMBER(ALL_PARTS));
	flow_made(copy->flow, context, CONTEXT_SIZE);
}

static void learn_presets(struct copy *copy)
{
	__u8 context[CONTEXT_SIZE] = {};
	__u64 made = 0;

	for (const struct preset *each = presets; each < presets + ARRAY_SIZE(presets); each++) {
		__u64 function = openssl_provided(copy, each->algorithm, each->table,
						  each->function);

		if (function != made)
			make_context(copy, function, context);
		made = function;
		copy->layout->at[each->member] = place_of(context, sizeof(context), each->value,
							  each->size);
	}
}

/* It is set as the output begins: by the provider's function, or by one in the context. */
static int learn_keccak_state(struct copy *copy)
{
	__u64 function = openssl_provided(copy, "SHAKE-128", ANY, DIGEST_SQUEEZE);
	__u8 context[CONTEXT_SIZE];
	int state = -1;

	if (!function)
		return -1;
	make_context(copy, openssl_provided(copy, "SHAKE-128", ANY, NEW_CONTEXT), context);
	for (size_t at = 0; state < 0 && at < sizeof(context); at += sizeof(function)) {
		flow_follow(copy->flow, function, 1);
		state = flow_kept(copy->flow, VALUE_NUMBER(XOF_STATE_SQUEEZE), 4);
		memcpy(&function, context + at, sizeof(function));
	}
	return state;
}

/* A set's record begins with its name. An entry in a list of names is soon followed by more. */
static int nid_in_record(const struct section *strings, const struct section *table, size_t at,
			 const char *name)
{
	__u64 address = table->header.sh_addr + at;

	if (strcmp(section_string(strings, section_word(table, address)) ?: "", name))
		return -1;
	for (int next = 8; next <= LIST_ENTRY_SIZE; next += 8)
		if (section_string(strings, section_word(table, address + next)))
			return -1;
	return place_of((__u8 *)table->bytes + at, SET_SIZE, parameter_set_by_name(name), 4);
}

static int learn_set_nid(struct copy *copy, const char *name)
{
	struct section strings = image_section(copy->plan->image, ".rodata");
	int found = -1;

	for (size_t at = 0; at + SET_SIZE <= copy->tables.size; at += 8) {
		int here = nid_in_record(&strings, &copy->tables, at, name);

		if (here >= 0 && found >= 0 && here != found)
			return -1;
		if (here >= 0)
			found = here;
	}
	return found;
}

static void learn_sets(struct copy *copy)
{
	int *at = copy->layout->at;

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		const char *const *names = sets[i].names;
		int nid;

		if (!openssl_provided(copy, names[0], KEYS, KEYS_GET))
			continue;
		nid = learn_set_nid(copy, names[0]);
		at[sets[i].set_nid] = nid == learn_set_nid(copy, names[1]) ? nid : -1;
		/* All the numbers that a key tells of itself are its set's. */
		openssl_follow(copy, names[0], KEYS, KEYS_GET, 1);
		at[sets[i].key_set] = flow_member(copy->flow, FACT_LOAD,
						  VALUE_BEHIND(1, 4, ANY_OFFSET, ANY_OFFSET));
	}
}

/* All signatures that hash their message are read by one rule, so they have to agree. */
static int learn_operation(struct copy *copy)
{
	static const char *const names[] = { "RSA-*", "DSA-*", "ECDSA-*" };
	int found = -1;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int here;

		if (!openssl_provided(copy, names[i], SIGNATURE, SIGN_MESSAGE_INIT))
			continue;
		openssl_follow(copy, names[i], SIGNATURE, SIGN_MESSAGE_INIT, 1);
		here = flow_kept(copy->flow, VALUE_NUMBER(SIGNS_MESSAGE), 4);
		if (here < 0 || (found >= 0 && found != here))
			return -1;
		found = here;
	}
	return found;
}

void openssl_learn_provider(struct copy *copy)
{
	learn_presets(copy);
	learn_sets(copy);
	copy->layout->at[KECCAK_STATE] = learn_keccak_state(copy);
	copy->layout->at[SIGNATURE_OPERATION] = learn_operation(copy);
}

int openssl_learn_key(struct copy *copy, const char *pattern, enum table table)
{
	__u64 start = openssl_provided(copy, pattern, table, START) ?:
		      openssl_provided(copy, pattern, table, SIGN_MESSAGE_INIT);
	int key = SOMEWHERE;

	for (int depth = 0; key < 0 && depth <= 2; depth++) {
		flow_follow(copy->flow, start, depth);
		key = flow_kept(copy->flow, VALUE_ARGUMENT(2), 8);
	}
	return key;
}
