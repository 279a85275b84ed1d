// SPDX-License-Identifier: GPL-2.0
/* Signatures, the passphrases of keys, and the hashes by which keys and hosts are looked up. */
#include <string.h>

#include "base/util.h"
#include "libs/openssh/openssh.h"

/* A struct sshkey_impl begins with two names. Its functions are numbered in words. */
#define TYPE_SHORT_NAME	8
#define TYPE_FUNCTIONS	48
enum { GENERATE = 8, SIGN = 10, VERIFY };

/* Longer ones are hashed all the same. */
#define MAX_HOST_NAME	120

static void ml_dsa_44(struct program *program)
{
	step_set_field(program, FIELD_PARAMETER_SET, parameter_set_by_name("ML-DSA-44"));
}

#define OWN(counter)	{ counter, RULE_HIDES | PROBE(OP) | PROBE(STAYS) }
/* libcrypto counts the other half. */
#define HYBRID(counter)	{ counter, PROBE(OP) | PROBE(STAYS), .purpose = FOR_HYBRID, \
			  .describe = ml_dsa_44 }
/* Before 9.9, these hash the message in a call of their own. */
#define SIGNS		{ 0, PROBE(STAYS), .purpose = FOR_SIGNATURE }

static const struct {
	const char *type;
	int function;
	struct rule rule;
} operations[] = {
	{ "ED25519", GENERATE, OWN(PAI_ED25519_KEYGEN) },
	{ "ED25519", SIGN, OWN(PAI_ED25519_SIGN) },
	{ "ED25519-SK", VERIFY, OWN(PAI_ED25519_VERIFY) },
	{ "MLDSA44-ED25519", GENERATE, HYBRID(PAI_ML_DSA_KEYGEN) },
	{ "MLDSA44-ED25519", SIGN, HYBRID(PAI_ML_DSA_SIGN) },
	{ "MLDSA44-ED25519", VERIFY, HYBRID(PAI_ML_DSA_VERIFY) },
	{ "RSA", SIGN, SIGNS }, { "RSA", VERIFY, SIGNS },
	{ "DSA", SIGN, SIGNS }, { "DSA", VERIFY, SIGNS },
	{ "ECDSA", SIGN, SIGNS }, { "ECDSA", VERIFY, SIGNS },
};

/* @tables are among the @strings in a program that is not relocated. */
struct types {
	struct section tables, strings;
};

/* 0 if there is no such type. Types that share a short name share their functions. */
static __u64 function_of(const struct types *types, const char *type, int number)
{
	const struct section *tables = &types->tables;

	for (size_t offset = 0; offset < tables->size; offset += 8) {
		__u64 at = tables->header.sh_addr + offset;
		__u64 name = section_word(tables, at + TYPE_SHORT_NAME);
		__u64 functions = section_word(tables, at + TYPE_FUNCTIONS);

		if (section_word(tables, functions + 8 * VERIFY) &&
		    !strcmp(section_string(&types->strings, name) ?: "", type))
			return section_word(tables, functions + 8 * number);
	}
	return 0;
}

/* The layout is right if it leads to the one function that we know by its text. */
static bool add_types(struct openssh *ssh, struct section tables)
{
	struct types types = { tables, image_section(ssh->plan->image, ".rodata") };
	__u64 start;

	if (function_of(&types, "ED25519", VERIFY) != ssh->known[SSH_ED25519_VERIFY])
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		start = function_of(&types, operations[i].type, operations[i].function);
		if (calls_is_entry(&ssh->calls, start))
			plan_add(ssh->plan, start, &operations[i].rule);
	}
	return true;
}

static void bcrypt_rounds(struct program *program)
{
	step_set_field(program, FIELD_KDF, KDF_BCRYPT_PBKDF);
	step(program, OP(INT), NUMBER, argument(program, 7), 0);
	step_field(program, FIELD_COST, NUMBER);
}

/*
 * The protocol takes its hashes from a table. Only Ed25519, sntrup761 and bcrypt_pbkdf() ask
 * for SHA-512 by name, and of those only the last allocates.
 */
static bool add_sha512_users(struct openssh *ssh)
{
	static const struct rule bcrypt = {
		0, RULE_HIDES | PROBE(EVENT) | PROBE(STAYS), .describe = bcrypt_rounds
	};
	static const struct rule part = { 0, RULE_HIDES | RULE_SILENT };
	struct calls *calls = &ssh->calls;
	__u64 sha512 = calls_import(calls, "EVP_sha512"), calloc = calls_import(calls, "calloc");
	__u64 digest = calls_import(calls, "EVP_Digest"), start = 0;
	__u64 sign = calls_import(calls, "EVP_DigestSign");
	__u64 verify = calls_import(calls, "EVP_DigestVerify");
	bool found;

	for (int depth = 1; depth <= 2 && !start; depth++)
		for_each_call(call, calls)
			if (call->to == calloc && calls_reach(calls, call->from, sha512, depth))
				only_one(&start, call->from);
	found = plan_add(ssh->plan, start, &bcrypt);
	for_each_call(call, calls)
		if (call->to == sha512 && calls_count(calls, call->from, digest) &&
		    !calls_reach(calls, call->from, sign, 2) &&
		    !calls_reach(calls, call->from, verify, 2))
			plan_add(ssh->plan, call->from, &part);
	return found;
}

static void host_length(struct program *program)
{
	for (int i = 0; i < MAX_HOST_NAME; i++) {
		step_ends(program, step(program, OP(LOAD8), NUMBER, argument(program, 1), i));
		step(program, OP(ADD), BYTES, BYTES, 1);
	}
}

void openssh_add_keys(struct openssh *ssh)
{
	/* It counts nothing, but may be the first that a process hits. */
	static const struct rule fingerprint = { 0, PROBE(STAYS), .purpose = FOR_FINGERPRINT };
	static const struct rule host = { PAI_HMAC_SHA1, RULE_HIDES | PROBE(OP), host_length };
	struct image *image = ssh->plan->image;

	plan_add(ssh->plan, ssh->known[SSH_ED25519_VERIFY], &(struct rule)OWN(PAI_ED25519_VERIFY));
	if (!add_types(ssh, image_relocated(image, ".data.rel.ro")) &&
	    !add_types(ssh, image_section(image, ".rodata")))
		append(&ssh->present, ", ", "Ed25519 signing");
	if (!add_sha512_users(ssh))
		append(&ssh->present, ", ", "bcrypt_pbkdf");
	plan_add(ssh->plan, ssh->known[HOST_HASH], &host);
	plan_add(ssh->plan, ssh->known[SSH_CONNECTION_HASH], &fingerprint);
	plan_add(ssh->plan, ssh->known[SSHKEY_FINGERPRINT], &fingerprint);
}
