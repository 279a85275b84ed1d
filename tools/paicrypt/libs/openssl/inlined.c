// SPDX-License-Identifier: GPL-2.0
/*
 * Some public functions only pass a call on to one that we probe. Where nothing can be
 * interposed, as in Node, a compiler may copy the second into the first. Then both get a probe.
 */
#include "base/util.h"
#include "libs/openssl/openssl.h"

/* One that only passes a call on, perhaps through a stub, is shorter. */
#define SHORTEST_COPY 96

/* With two to choose from, the first encrypts and @read serves both. */
static const struct wrapper {
	const char *name, *wraps[2];
	void (*read)(struct program *program);
} wrappers[] = {
	{ "SHA224_Update", { "SHA256_Update" } },
	{ "SHA224_Final", { "SHA256_Final" } },
	{ "SHA384_Update", { "SHA512_Update" } },
	{ "SHA384_Final", { "SHA512_Final" } },
	{ "EVP_EncryptFinal", { "EVP_EncryptFinal_ex" } },
	{ "EVP_DecryptFinal", { "EVP_DecryptFinal_ex" } },
	{ "EVP_CipherUpdate", { "EVP_EncryptUpdate", "EVP_DecryptUpdate" }, openssl_either_update },
	{ "EVP_CipherFinal_ex", { "EVP_EncryptFinal_ex", "EVP_DecryptFinal_ex" },
	  openssl_either_final },
	{ "EVP_CipherFinal", { "EVP_EncryptFinal_ex", "EVP_DecryptFinal_ex" },
	  openssl_either_final },
};

static const struct rule *rule_of(const struct plan *plan, __u64 address)
{
	for (size_t i = 0; i < plan->nr; i++)
		if (plan->functions[i].address == address)
			return &plan->functions[i].rule;
	return NULL;
}

/* The set of those that it wraps and still calls, or jumps to. */
static int passes_on(struct copy *copy, const struct wrapper *wrapper, __u64 start, bool calls)
{
	struct targets targets = {};
	int set = 0;

	find_targets(copy->plan, start, calls, &targets);
	for (size_t i = 0; i < targets.nr; i++)
		for (int way = 0; way < 2 && wrapper->wraps[way]; way++)
			if (targets.function[i]->start ==
			    openssl_function(copy, wrapper->wraps[way]))
				set |= 1 << way;
	return set;
}

static void add_wrapper(struct copy *copy, const struct wrapper *wrapper)
{
	const struct rule *wrapped = rule_of(copy->plan, openssl_function(copy, wrapper->wraps[0]));
	__u64 start = openssl_function(copy, wrapper->name);
	const struct function *function = frames_function(plan_frames(copy->plan), start);
	struct rule rule;
	int jumps;

	if (!wrapped || !function || function->end - start < SHORTEST_COPY)
		return;
	jumps = passes_on(copy, wrapper, start, false);
	if ((jumps | passes_on(copy, wrapper, start, true)) == (wrapper->read ? 3 : 1))
		return;
	rule = *wrapped;
	if (wrapper->read) {
		rule.read = wrapper->read;
		rule.value = jumps;
	}
	plan_add(copy->plan, start, &rule);
}

void openssl_add_inlined(struct copy *copy)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++)
		add_wrapper(copy, &wrappers[i]);
}
