// SPDX-License-Identifier: GPL-2.0
/*
 * Hashes. The direct calls may be inlined anywhere in the library, and EVP's calls too, but an
 * EVP_MD's methods are reached through pointers. So those are probed beside the direct calls.
 * An update that leads to the one of its family, such as SHA256_Update(), is counted there.
 */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"

/* Where the public contexts have the size of their digest. SHA-512's was once repacked. */
#define SHA256_SIZE		108
#define SHA512_SIZE		212
#define SHA512_SIZE_PACKED	66

#define MAX_METHODS		8
#define NAME_SIZE		64

#define UPDATE(name, more, ...)	\
	{ name, PROBE(DIGEST) | (more), .context = 1, .length = 3, .target = TO_HASH_UPDATE, \
	  __VA_ARGS__ }
#define FINAL(name)		{ name, RULE_HIDES | PROBE(OP) | PROBE(DIGEST) }

static void sha256(struct program *program)
{
	step(program, OP(LOAD16), NUMBER, CONTEXT, SHA256_SIZE);
	step_counter_if(program, NUMBER, 224 / 8, PAI_SHA224);
}

static void sha512(struct program *program)
{
	static const struct pair sizes[] = {
		{ 224 / 8, PAI_SHA512_224 }, { 256 / 8, PAI_SHA512_256 },
		{ 384 / 8, PAI_SHA384 }, {}
	};

	step(program, OP(LOAD16), NUMBER, CONTEXT, LAYOUT->sha512_size);
	step_lookup(program, COUNTER, NUMBER, sizes, PAI_SHA512);
}

/* Since 2024, BoringSSL's public function only leads to one inside its FIPS module. */
static const struct family {
	const char *update, *inside;
	struct rule rule;
} families[] = {
	{ "MD4_Update", NULL, UPDATE(PAI_MD4, 0) },
	{ "MD5_Update", NULL, UPDATE(PAI_MD5, 0) },
	{ "RIPEMD160_Update", NULL, UPDATE(PAI_RMD160, 0) },
	{ "BLAKE2B256_Update", NULL, UPDATE(PAI_BLAKE2B, 0) },
	{ "SHA1_Update", "BCM_sha1_update", UPDATE(PAI_SHA1, 0) },
	{ "SHA256_Update", "BCM_sha256_update", UPDATE(PAI_SHA256, 0, .read = sha256) },
	{ "SHA512_Update", "BCM_sha512_update", UPDATE(PAI_SHA512, 0, .read = sha512) },
};

enum { MD4, MD5, RIPEMD160, BLAKE2B, SHA1, SHA256, SHA512, NO_FAMILY };

/* By the names of its direct calls and of its EVP_MD. One of no family is counted there alone. */
static const struct hash {
	const char *direct, *evp;
	__u16 counter, family;
} hashes[] = {
	{ "MD4", "md4", PAI_MD4, MD4 },
	{ "MD5", "md5", PAI_MD5, MD5 },
	{ "RIPEMD160", "ripemd160", PAI_RMD160, RIPEMD160 },
	{ "BLAKE2B256", "blake2b256", PAI_BLAKE2B, BLAKE2B },
	{ "SHA1", "sha1", PAI_SHA1, SHA1 },
	{ "SHA224", "sha224", PAI_SHA224, SHA256 },
	{ "SHA256", "sha256", PAI_SHA256, SHA256 },
	{ "SHA384", "sha384", PAI_SHA384, SHA512 },
	{ "SHA512", "sha512", PAI_SHA512, SHA512 },
	{ "SHA512_224", "sha512_224", PAI_SHA512_224, SHA512 },
	{ "SHA512_256", "sha512_256", PAI_SHA512_256, SHA512 },
	{ NULL, "md5_sha1", PAI_MD5_SHA1, NO_FAMILY },
	{ NULL, "sha3_224", PAI_SHA3_224, NO_FAMILY },
	{ NULL, "sha3_256", PAI_SHA3_256, NO_FAMILY },
	{ NULL, "sha3_384", PAI_SHA3_384, NO_FAMILY },
	{ NULL, "sha3_512", PAI_SHA3_512, NO_FAMILY },
	{ NULL, "shake128", PAI_SHAKE128, NO_FAMILY },
	{ NULL, "shake256", PAI_SHAKE256, NO_FAMILY },
	{ NULL, "keccak256", PAI_KECCAK, NO_FAMILY },
};

struct methods {
	__u64 update, final;
};

static __u64 symbol_of(struct plan *plan, const char *first, const char *second)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "%s%s", first, second);
	return boring_symbol(plan, name);
}

static const char *update_of(struct plan *plan, const struct family *family)
{
	return family->inside && boring_symbol(plan, family->inside) ? family->inside :
								       family->update;
}

/* A static function of C or of C++. */
static __u64 method_by_name(struct plan *plan, const char *hash, const char *method,
			    const char *types)
{
	char name[2 * NAME_SIZE];

	snprintf(name, sizeof(name), "_ZL%zu%s%sP13env_md_ctx_st%s", strlen(hash) + strlen(method),
		 hash, method, types);
	return image_any_symbol(plan->image, name) ?: symbol_of(plan, hash, method);
}

/* Whether a function leads to the call with this ending, of any hash. */
static bool leads_to(struct plan *plan, __u64 start, const char *ending)
{
	char name[NAME_SIZE];

	for (const struct hash *hash = hashes; hash->direct; hash++) {
		snprintf(name, sizeof(name), "%s%s", hash->direct, ending);
		if (boring_reaches(plan, start, name, 1))
			return true;
	}
	return false;
}

static struct targets targets_of(struct plan *plan, __u64 start)
{
	struct targets targets = {};

	find_targets(plan, start, true, &targets);
	find_targets(plan, start, false, &targets);
	return targets;
}

/*
 * The accessor has a function fill in the EVP_MD, once. Its three methods differ in what they
 * call. Of the two that we want, one may have its call inlined: it is the one that is left.
 */
static struct methods methods_by_calls(struct plan *plan, __u64 accessor)
{
	__u64 fill[2], found[MAX_METHODS], left = 0;
	struct methods methods = {};

	if (boring_references(plan, accessor, true, fill, ARRAY_SIZE(fill)) != 1 ||
	    boring_references(plan, fill[0], true, found, ARRAY_SIZE(found)) != 3)
		return methods;
	for (int i = 0; i < 3; i++) {
		__u64 *method = leads_to(plan, found[i], "_Update") ? &methods.update :
				leads_to(plan, found[i], "_Final") ? &methods.final :
				leads_to(plan, found[i], "_Init") ? NULL :
				targets_of(plan, found[i]).nr ? &left : NULL;

		if (method && *method)
			return (struct methods){};
		if (method)
			*method = found[i];
	}
	if (!methods.update && !methods.final)
		return methods;
	return (struct methods){ methods.update ?: left, methods.final ?: left };
}

/* A linker may have made one function of two that were alike. */
static bool add_method(struct plan *plan, __u64 start, const struct rule *rule)
{
	for (size_t i = 0; i < plan->nr; i++)
		if (plan->functions[i].address == start)
			return plan->functions[i].rule.counter == rule->counter;
	return plan_add(plan, start, rule);
}

/* Whether an update function leads to its family's. */
static bool is_counted(struct plan *plan, const struct hash *hash, __u64 update)
{
	return hash->family != NO_FAMILY &&
	       boring_reaches(plan, update, update_of(plan, &families[hash->family]), 3);
}

/* False if the hash would be miscounted through EVP. */
static bool add_methods(struct plan *plan, const struct hash *hash, __u64 accessor)
{
	struct methods methods = {
		method_by_name(plan, hash->evp, "_update", "PKvm"),
		method_by_name(plan, hash->evp, "_final", "Ph"),
	};
	__u64 fill;

	/* A constant EVP_MD is outside the FIPS module, where its methods make the direct calls. */
	if (hash->family < SHA1 && !boring_references(plan, accessor, true, &fill, 1))
		return true;
	if (!methods.update || !methods.final)
		methods = methods_by_calls(plan, accessor);
	return add_method(plan, methods.final, &(struct rule)FINAL(hash->counter)) &&
	       (is_counted(plan, hash, methods.update) ||
		add_method(plan, methods.update, &(struct rule)UPDATE(hash->counter, RULE_HIDES)));
}

static int sha512_size_in(struct plan *plan, __u64 start)
{
	return MAX(boring_load(plan, start, SHA512_SIZE, SHA512_SIZE),
		   boring_load(plan, start, SHA512_SIZE_PACKED, SHA512_SIZE_PACKED));
}

/* The final call loads it, or the one function that it leads to does. */
static int learn_sha512(struct plan *plan)
{
	__u64 final = boring_symbol(plan, "BCM_sha512_final") ?:
		      boring_symbol(plan, "SHA512_Final") ?:
		      method_by_name(plan, "sha512", "_final", "Ph");
	struct targets next = targets_of(plan, final);
	int size = sha512_size_in(plan, final);

	return size < 0 && next.nr == 1 ? sha512_size_in(plan, next.function[0]->start) : size;
}

static void add_direct(struct plan *plan, const struct hash *hash)
{
	__u64 update = symbol_of(plan, hash->direct, "_Update");

	plan_add(plan, symbol_of(plan, hash->direct, ""),
		 &(struct rule)WHOLE(hash->counter, .length = 2));
	plan_add(plan, symbol_of(plan, hash->direct, "_Final"), &(struct rule)FINAL(hash->counter));
	if (!is_counted(plan, hash, update))
		plan_add(plan, update, &(struct rule)UPDATE(hash->counter, RULE_HIDES));
}

void boring_add_hashes(struct plan *plan, struct finding *finding)
{
	struct layout *layout = plan->layout;
	char text[NAME_SIZE];

	layout->sha512_size = learn_sha512(plan);
	if (layout->sha512_size < 0 && boring_symbol(plan, update_of(plan, &families[SHA512])))
		boring_refuse(finding, "its SHA-512 context does not check out");
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		plan_add(plan, boring_symbol(plan, update_of(plan, &families[i])),
			 &families[i].rule);
	for (const struct hash *hash = hashes; hash < hashes + ARRAY_SIZE(hashes); hash++) {
		__u64 accessor = symbol_of(plan, "EVP_", hash->evp);

		if (hash->direct)
			add_direct(plan, hash);
		if (!accessor || add_methods(plan, hash, accessor))
			continue;
		snprintf(text, sizeof(text), "the methods of EVP_%s() were not found", hash->evp);
		(hash->direct ? boring_refuse : boring_caveat)(finding, text);
	}
}
