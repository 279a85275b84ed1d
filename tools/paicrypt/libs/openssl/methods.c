// SPDX-License-Identifier: GPL-2.0
/*
 * What 1.1.1 has in place of a provider: an EVP_MD for each digest, and an EVP_PKEY_METHOD
 * for each kind of key. Public getters tell where those are, and where their functions.
 */
#include <openssl/obj_mac.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

#define MAX_METHODS 64

static void keccak(struct program *program)
{
	static const struct pair digests[] = {
		{ NID_sha3_224, PAI_SHA3_224 }, { NID_sha3_256, PAI_SHA3_256 },
		{ NID_sha3_384, PAI_SHA3_384 }, { NID_sha3_512, PAI_SHA3_512 },
		{ NID_shake128, PAI_SHAKE128 }, { NID_shake256, PAI_SHAKE256 }, {}
	};

	step_follow(program, POINTER, CONTEXT, AT(MD_CTX_MD));
	step(program, OP(LOAD32), NUMBER, POINTER, AT(MD_NID));
	step_lookup(program, COUNTER, NUMBER, digests, PAI_KECCAK);
}

static void keygen(struct program *program)
{
	static const struct pair keys[] = {
		{ NID_X448, PAI_X448_KEYGEN }, { NID_ED25519, PAI_ED25519_KEYGEN },
		{ NID_ED448, PAI_ED448_KEYGEN }, {}
	};

	step_follow(program, POINTER, CONTEXT, AT(PKEY_CTX_METHOD));
	step(program, OP(LOAD32), NUMBER, POINTER, AT(PKEY_METHOD_NID));
	step_lookup(program, COUNTER, NUMBER, keys, PAI_X25519_KEYGEN);
}

/* The other digests make their direct calls. */
static const struct {
	const char *getter;
	struct rule update, final;
} digests[] = {
	{ "EVP_sha3_256", UPDATE(0, 0, .read = keccak), FINAL(0, 0, keccak, .context = 1) },
	{ "EVP_blake2b512", UPDATE(PAI_BLAKE2B, 0), FINAL(PAI_BLAKE2B, 0) },
	{ "EVP_blake2s256", UPDATE(PAI_BLAKE2S, 0), FINAL(PAI_BLAKE2S, 0) },
	{ "EVP_sm3", UPDATE(PAI_SM3, 0), FINAL(PAI_SM3, 0) },
	{ "EVP_md5_sha1", UPDATE(PAI_MD5_SHA1, RULE_HIDES, .jumps = TO_HASH_UPDATE),
	  FINAL(PAI_MD5_SHA1, RULE_HIDES, .jumps = TO_EXPORTED) },
};

/* A getter, and the argument through which it gives the function. */
#define MAIN(name)	"EVP_PKEY_meth_get_" name, 3
#define ONLY(name)	"EVP_PKEY_meth_get_" name, 2

/* So do the other kinds of key. With @installs, it is the function that this one passes on. */
static const struct operation {
	int nid;
	const char *getter;
	int argument;
	struct rule rule;
	bool installs;
} operations[] = {
	{ NID_X25519, MAIN("keygen"), SLOW(PAI_X25519_KEYGEN, keygen, .context = 1) },
	{ NID_X25519, MAIN("derive"), SLOW(PAI_X25519, .output = 2) },
	{ NID_X448, MAIN("derive"), SLOW(PAI_X448, .output = 2) },
	{ NID_ED25519, ONLY("digestsign"), SLOW(PAI_ED25519_SIGN, .output = 2) },
	{ NID_ED25519, ONLY("digestverify"), SLOW(PAI_ED25519_VERIFY) },
	{ NID_ED448, ONLY("digestsign"), SLOW(PAI_ED448_SIGN, .output = 2) },
	{ NID_ED448, ONLY("digestverify"), SLOW(PAI_ED448_VERIFY) },
	{ NID_sm2, MAIN("sign"), SLOW(PAI_SM2_SIGN, .output = 2) },
	{ NID_sm2, MAIN("verify"), SLOW(PAI_SM2_VERIFY) },
	{ NID_sm2, MAIN("encrypt"), SLOW(PAI_SM2_ENC, .output = 2) },
	{ NID_sm2, MAIN("decrypt"), SLOW(PAI_SM2_DEC, .output = 2) },
	{ NID_poly1305, ONLY("signctx"), { PAI_POLY1305, .length = 3 }, true },
	{ NID_poly1305, MAIN("signctx"), { PAI_POLY1305, PROBE(OP), .output = 2 } },
	{ NID_siphash, ONLY("signctx"), { PAI_SIPHASH, .length = 3 }, true },
	{ NID_siphash, MAIN("signctx"), { PAI_SIPHASH, PROBE(OP), .output = 2 } },
	{ NID_hkdf, MAIN("derive"), SERVES(KDF) },
	{ NID_tls1_prf, MAIN("derive"), SERVES(KDF) },
};

/* The constant that a function returns for the argument @first, or 0. */
static __u64 constant_result(struct copy *copy, const char *name, __u64 first)
{
	flow_follow_with(copy->flow, openssl_function(copy, name), ONLY_ITSELF, VALUE_NUMBER(first),
			 VALUE_ARGUMENT(2));
	return flow_value(copy->flow, FACT_RETURN, VALUE_NUMBER(0)).plus;
}

static const char *add_digests(struct copy *copy)
{
	for (size_t i = 0; i < ARRAY_SIZE(digests); i++) {
		const char *getter = digests[i].getter;
		__u64 digest = constant_result(copy, getter, 0);

		if (openssl_function(copy, getter) &&
		    !(plan_add(copy->plan, constant_result(copy, "EVP_MD_meth_get_update", digest),
			       &digests[i].update) &&
		      plan_add(copy->plan, constant_result(copy, "EVP_MD_meth_get_final", digest),
			       &digests[i].final)))
			return getter;
	}
	return NULL;
}

/* Of the functions that it passes as a second argument. Flags are passed there too. */
static __u64 installed_by(struct copy *copy, __u64 function)
{
	struct value pattern = VALUE_NUMBER(copy->plan->image->code.p_vaddr);

	flow_follow(copy->flow, function, 0);
	return flow_given(copy->flow, FACT_PASS, 2, pattern).plus;
}

static bool add_operation(struct copy *copy, __u64 method, const struct operation *operation)
{
	struct flow *flow = copy->flow;
	__u64 function;

	flow_follow_with(flow, openssl_function(copy, operation->getter), ONLY_ITSELF,
			 VALUE_NUMBER(method), VALUE_ARGUMENT(2));
	function = flow_given(flow, FACT_STORE, operation->argument, VALUE_NUMBER(0)).plus;
	return plan_add(copy->plan, operation->installs ? installed_by(copy, function) : function,
			&operation->rule);
}

const char *openssl_add_methods(struct copy *copy)
{
	__u64 nr = constant_result(copy, "EVP_PKEY_meth_get_count", 0);
	int *at = copy->layout->at;
	struct value nid;

	/* It compares the NID of a context's method with the one that its caller expects. */
	flow_follow(copy->flow, openssl_function(copy, "EVP_PKEY_CTX_ctrl"), ONLY_ITSELF);
	nid = flow_value(copy->flow, FACT_LOAD, VALUE_BEHIND(1, 4, ANY_OFFSET, ANY_OFFSET));
	if (!nr || nr > MAX_METHODS || !nid.root)
		return "its methods for keys";
	at[PKEY_CTX_METHOD] = nid.at[0];
	at[PKEY_METHOD_NID] = nid.at[1];
	for (__u64 i = 0; i < nr; i++) {
		__u64 method = constant_result(copy, "EVP_PKEY_meth_get0", i);
		int kind = flow_constant(copy->flow, method + at[PKEY_METHOD_NID], sizeof(kind));

		if (!method || !kind)
			return "its methods for keys";
		for (size_t j = 0; j < ARRAY_SIZE(operations); j++)
			if (operations[j].nid == kind &&
			    !add_operation(copy, method, &operations[j]))
				return operations[j].getter;
	}
	return add_digests(copy);
}
