// SPDX-License-Identifier: GPL-2.0
/*
 * Functions that are neither exported nor in a provider's tables. They are known by
 * the name that they give in errors, or by who calls them.
 */
#include "base/util.h"
#include "libs/openssl/openssl.h"

/* No other function that an HMAC's update calls comes near this size. */
#define RECORD_HMAC_SIZE 1024

enum { EXCHANGE_DERIVE = 3, MAC_INIT, MAC_UPDATE, MAC_FINAL, KDF_DERIVE = 5 };

/* HPKE calls the first three directly. libcrypto exports the rest, or what leads to them. */
#define NR_IN_LIBCRYPTO 3

static const struct {
	const char *name;
	struct rule rule;
} named[] = {
	{ "ossl_ecx_compute_key",
	  SLOW(PAI_X25519, openssl_ecx_by_size, .context = 3, .output = 4) },
	{ "ossl_ecx_dhkem_derive_private",
	  SLOW(PAI_X25519_KEYGEN, openssl_ecx_keygen, .context = 1) },
	{ "ossl_ec_dhkem_derive_private", SLOW(PAI_ECDH_KEYGEN, WITH(ec, 1)) },
	{ "ECDH_compute_key", METHOD(PAI_ECDH, WITH(ec, 4)) },
	{ "EC_KEY_generate_key", METHOD(PAI_ECDH_KEYGEN, WITH(ec, 1)) },
	{ "generate_key", SLOW(PAI_DH_KEYGEN, WITH(dh, 1)) },
};

static struct targets targets_of(struct plan *plan, __u64 start, bool calls)
{
	struct targets targets = {};

	find_targets(plan, start, calls, &targets);
	return targets;
}

/* The one of @these that is among @those, or with !@among is not; or 0. */
static __u64 only(struct targets these, struct targets those, bool among)
{
	__u64 found = 0;

	for (size_t i = 0; i < these.nr; i++) {
		if (targets_have(&those, these.function[i]) != among)
			continue;
		if (found)
			return 0;
		found = these.function[i]->start;
	}
	return found;
}

static __u64 only_jump(struct plan *plan, __u64 start)
{
	return only(targets_of(plan, start, false), (struct targets){}, false);
}

static __u64 record_hmac(struct plan *plan, __u64 hmac_update)
{
	struct targets calls = targets_of(plan, hmac_update, true), large = {};

	for (size_t i = 0; i < calls.nr; i++)
		if (calls.function[i]->end - calls.function[i]->start > RECORD_HMAC_SIZE)
			large.function[large.nr++] = calls.function[i];
	return only(large, (struct targets){}, false);
}

static __u64 mac_function(const struct copy *copy, const char *name, int number)
{
	return openssl_provided(copy, name, OTHER, number);
}

/* KDFs call these directly, so the provider's own functions would not do. */
static const char *add_macs(struct copy *copy)
{
	struct plan *plan = copy->plan;
	__u64 hmac_init = mac_function(copy, "HMAC", MAC_INIT);
	__u64 hmac_final = mac_function(copy, "HMAC", MAC_FINAL);
	__u64 pbkdf2 = openssl_provided(copy, "PBKDF2", OTHER, KDF_DERIVE);
	const struct {
		const char *name;
		__u64 address;
		struct rule rule;
	} macs[] = {
		{ "HMAC_Init_ex", only(targets_of(plan, hmac_init, false),
				       targets_of(plan, pbkdf2, true), true), SETUP },
		{ "HMAC_Update", only_jump(plan, mac_function(copy, "HMAC", MAC_UPDATE)),
		  HMAC_UPDATE },
		{ "HMAC_Final", only(targets_of(plan, hmac_final, true),
				     targets_of(plan, hmac_init, true), false), HMAC_FINAL },
		{ "CMAC_Update", only_jump(plan, mac_function(copy, "CMAC", MAC_UPDATE)),
		  CMAC_UPDATE },
		{ "CMAC_Final", only_jump(plan, mac_function(copy, "CMAC", MAC_FINAL)),
		  CMAC_FINAL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(macs); i++)
		if (!plan_add(plan, macs[i].address, &macs[i].rule))
			return macs[i].name;
	return NULL;
}

/* Before there was HPKE, the provider's function did the work itself. */
static const char *add_old_exchange(struct copy *copy)
{
	static const struct rule rule = SLOW(PAI_X25519, openssl_ecx, .context = 1, .output = 2);
	__u64 derive = openssl_provided(copy, "X25519", EXCHANGE, EXCHANGE_DERIVE);

	if (derive && copy->layout->at[EXCHANGE_KEY_SIZE] < 0)
		return "the size of an X25519 key";
	plan_add(copy->plan, derive, &rule);
	return NULL;
}

const char *openssl_add_hidden(struct copy *copy)
{
	static const struct rule record = WHOLE(0, openssl_record_hmac, .context = 1, .length = 6);
	size_t nr = copy->layout->fips ? ARRAY_SIZE(named) : NR_IN_LIBCRYPTO;
	int *type = &copy->layout->at[ECX_KEY_TYPE];
	const char *names[ARRAY_SIZE(named)];
	struct plan *plan = copy->plan;
	__u64 starts[ARRAY_SIZE(named)];

	for (size_t i = 0; i < nr; i++)
		names[i] = named[i].name;
	find_by_name(plan, names, nr, starts);
	/* Its key's type is the only int that it reads there. */
	flow_follow(copy->flow, starts[1], 0);
	*type = flow_member(copy->flow, FACT_LOAD, VALUE_BEHIND(1, 4, ANY_OFFSET));
	if (starts[1] && *type < 0)
		return "the type of an X25519 key";
	for (size_t i = 0; i < nr; i++)
		if (!plan_add(plan, starts[i], &named[i].rule) && i >= NR_IN_LIBCRYPTO)
			return names[i];
	plan_add(plan, record_hmac(plan, mac_function(copy, "HMAC", MAC_UPDATE)), &record);
	return (starts[0] ? NULL : add_old_exchange(copy)) ?:
	       (copy->layout->fips ? add_macs(copy) : NULL);
}
