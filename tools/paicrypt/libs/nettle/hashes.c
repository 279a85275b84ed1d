// SPDX-License-Identifier: GPL-2.0
/*
 * Hashes and HMACs. Most contexts keep count of their bytes, so only the call that
 * finishes them needs a probe. All HMACs finish in one function, which is told the hash.
 */
#include "base/util.h"
#include "libs/nettle/nettle.h"

/* In a struct nettle_hash, and in the context of any SHA-3. */
#define HASH_DIGEST	40
#define SHA3_INDEX	200

/* Where a context has its number of blocks, and of further bytes. The commonest come first. */
static const struct hash {
	const char *name;
	__u16 counter, hmac;
	__u8 block_size, blocks, index;
} hashes[] = {
	{ "sha256", PAI_SHA256, PAI_HMAC_SHA256, 64, 32, 40 },
	{ "sha384", PAI_SHA384, PAI_HMAC_SHA384, 128, 64, 80 },
	{ "sha1", PAI_SHA1, PAI_HMAC_SHA1, 64, 24, 32 },
	{ "sha512", PAI_SHA512, PAI_HMAC_SHA512, 128, 64, 80 },
	{ "md5", PAI_MD5, PAI_HMAC_MD5, 64, 16, 24 },
	{ "sha224", PAI_SHA224, PAI_HMAC_SHA224, 64, 32, 40 },
	{ "sha512_224", PAI_SHA512_224, PAI_HMAC_SHA512_224, 128, 64, 80 },
	{ "sha512_256", PAI_SHA512_256, PAI_HMAC_SHA512_256, 128, 64, 80 },
	{ "md4", PAI_MD4, PAI_HMAC_MD4, 64, 16, 24 },
	{ "ripemd160", PAI_RMD160, PAI_HMAC_RMD160, 64, 24, 32 },
	{ "sm3", PAI_SM3, PAI_HMAC_SM3, 64, 32, 40 },
	{ "gosthash94", PAI_OTHER_HASH, PAI_OTHER_MAC, 32, 64, 72 },
	{ "gosthash94cp", PAI_OTHER_HASH, PAI_OTHER_MAC, 32, 64, 72 },
	{ "md2", PAI_MD2, PAI_OTHER_MAC },
	{ "sha3_224", PAI_SHA3_224, PAI_HMAC_SHA3_224 },
	{ "sha3_256", PAI_SHA3_256, PAI_HMAC_SHA3_256 },
	{ "sha3_384", PAI_SHA3_384, PAI_HMAC_SHA3_384 },
	{ "sha3_512", PAI_SHA3_512, PAI_HMAC_SHA3_512 },
	{ "streebog256", PAI_STREEBOG, PAI_HMAC_STREEBOG },
	{ "streebog512", PAI_STREEBOG, PAI_HMAC_STREEBOG },
};

_Static_assert(ARRAY_SIZE(hashes) <= MAX_PRIMITIVES, "the layout has too few rows");

static void read_bytes(struct program *program, const struct hash *hash, int context)
{
	step(program, OP(LOAD64), BYTES, argument(program, context), hash->blocks);
	step(program, OP(LOAD32), NUMBER, argument(program, context), hash->index);
	step(program, OP(SCALE), BYTES, NUMBER, hash->block_size);
}

static void digest(struct program *program)
{
	if (hashes[program->rule->value].block_size)
		read_bytes(program, &hashes[program->rule->value], 1);
}

/* Only the first piece of output finishes the message. It leaves the index negative. */
static void squeeze(struct program *program)
{
	step(program, OP(LOAD32), NUMBER, argument(program, 1), SHA3_INDEX);
	step(program, OP(SET), OPS, OPS, 0);
	END_IF(SKIP_GT, NUMBER, SHA3_INDEX);
	step(program, OP(SET), OPS, OPS, 1);
}

/* The context is the argument before the hash. */
static void hmac(struct program *program)
{
	bool finishes = program->rule->flags & PROBE(OP);
	int context = program->rule->context;
	__u64 base;

	step(program, OP(LOAD64), OBJECT, argument(program, context + 1), HASH_DIGEST);
	base = nettle_distance(program, OBJECT, nettle_function(NETTLE->image, "hmac_%s",
								finishes ? "digest" : "update"));
	for (size_t i = 0; i < ARRAY_SIZE(hashes); i++) {
		const struct hash *hash = &hashes[i];
		size_t other;

		if (!NETTLE->digest[i])
			continue;
		other = step_skip(program, OP(SKIP_NE), POINTER, NETTLE->digest[i] - base);
		step_counter(program, finishes || !hash->block_size ? hash->hmac : 0);
		if (finishes && hash->block_size) {
			read_bytes(program, hash, context);
			/* The first block was the key. */
			step(program, OP(ADD), BYTES, BYTES, -hash->block_size);
		}
		step_ends(program, step(program, OP(SET), NUMBER, NUMBER, 0));
		step_land(program, other);
	}
}

#define UPDATE(counter)		{ counter, PROBE(DIGEST), .length = 2, .target = TO_PART }
#define FINAL(counter, ...)	{ counter, PROBE(DIGEST) | PROBE(OP), __VA_ARGS__ }

static const struct {
	const char *name;
	struct rule rule;
} others[] = {
	{ "sha3_128_update", UPDATE(PAI_SHAKE128) },
	{ "sha3_128_shake", FINAL(PAI_SHAKE128) },
	{ "sha3_128_shake_output", FINAL(PAI_SHAKE128, squeeze) },
	/* Its updates are SHA3-256's, and cannot be told from them. */
	{ "sha3_256_shake", FINAL(PAI_SHAKE256) },
	{ "sha3_256_shake_output", FINAL(PAI_SHAKE256, squeeze) },
	{ "hmac_digest", { PAI_OTHER_MAC, RULE_HIDES | PROBE(OP), hmac, .context = 3 } },
	{ "hmac_update", { PAI_OTHER_MAC, 0, hmac, .context = 1, .length = 3, .jumps = TO_PART } },
	{ "hmac_streebog512_update",
	  { PAI_HMAC_STREEBOG, RULE_HIDES, .length = 2, .jumps = TO_PART } },
};

void nettle_add_hashes(struct plan *plan, struct nettle_layout *layout)
{
	for (size_t i = 0; i < ARRAY_SIZE(hashes); i++) {
		const struct hash *hash = &hashes[i];

		layout->digest[i] = nettle_function(plan->image, "%s_digest", hash->name);
		plan_add(plan, layout->digest[i],
			 &(struct rule)FINAL(hash->counter, digest, .value = i));
		if (!hash->block_size)
			plan_add(plan, nettle_function(plan->image, "%s_update", hash->name),
				 &(struct rule)UPDATE(hash->counter));
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		plan_add(plan, nettle_function(plan->image, "%s", others[i].name), &others[i].rule);
}
