// SPDX-License-Identifier: GPL-2.0
/*
 * Hashes and MACs. Most keep their length, so one probe at the end tells all: the
 * bytes are those that a digest covers, and a write costs no trap.
 */
#include "libs/go/go.h"

#define SHA256_TYPES	"sha256.digest fips/sha256.Digest"
#define SHA512_TYPES	"sha512.digest fips/sha512.Digest"
#define KECCAK_TYPES	"x/sha3.state fips/sha3.Digest"

/* The first bits of Keccak's padding. */
enum { PAD_KECCAK = 1, PAD_SHA3 = 6 };

static const struct pair hmacs[] = {
	{ PAI_MD4, PAI_HMAC_MD4 }, { PAI_MD5, PAI_HMAC_MD5 }, { PAI_RMD160, PAI_HMAC_RMD160 },
	{ PAI_SHA1, PAI_HMAC_SHA1 }, { PAI_SHA224, PAI_HMAC_SHA224 },
	{ PAI_SHA256, PAI_HMAC_SHA256 }, { PAI_SHA384, PAI_HMAC_SHA384 },
	{ PAI_SHA512, PAI_HMAC_SHA512 }, { PAI_SHA512_224, PAI_HMAC_SHA512_224 },
	{ PAI_SHA512_256, PAI_HMAC_SHA512_256 }, { PAI_SHA3_224, PAI_HMAC_SHA3_224 },
	{ PAI_SHA3_256, PAI_HMAC_SHA3_256 }, { PAI_SHA3_384, PAI_HMAC_SHA3_384 },
	{ PAI_SHA3_512, PAI_HMAC_SHA3_512 }, { PAI_BLAKE2B, PAI_HMAC_BLAKE2B },
	{ PAI_BLAKE2S, PAI_HMAC_BLAKE2S }, {}
};

static bool is_hmac(const struct program *program)
{
	return program->rule->counter == PAI_OTHER_MAC;
}

static unsigned int counter_of(const struct program *program, unsigned int hash)
{
	const struct pair *pair = hmacs;

	while (pair->key && pair->key != hash)
		pair++;
	return is_hmac(program) ? pair->value ?: PAI_OTHER_MAC : hash;
}

/* By the value in NUMBER. */
static void choose(struct program *program, const struct pair *hashes)
{
	for (; hashes->key; hashes++)
		step_counter_if(program, NUMBER, hashes->key, counter_of(program, hashes->value));
}

/* An HMAC's hash has had a block for the key. */
static void length(struct program *program, struct go_value state, const char *field, int block)
{
	go_need(program, BYTES, state, field, 0);
	if (is_hmac(program))
		go_subtract(program, block);
}

static void plain(struct program *program, struct go_value state, const struct go_case *is)
{
	step_counter(program, counter_of(program, is->value));
	length(program, state, is->value == PAI_RMD160 ? "tc" : "len", 64);
}

static void sha256(struct program *program, struct go_value state, const struct go_case *is)
{
	plain(program, state, is);
	go_need(program, NUMBER, state, "is224", 0);
	choose(program, (struct pair[]){ { true, PAI_SHA224 }, {} });
}

static void sha512(struct program *program, struct go_value state, const struct go_case *is)
{
	static const struct pair by_size[] = {
		{ 48, PAI_SHA384 }, { 28, PAI_SHA512_224 }, { 32, PAI_SHA512_256 }, {}
	}, by_constant[] = {
		{ 6, PAI_SHA384 }, { 14, PAI_SHA512_224 }, { 15, PAI_SHA512_256 }, {}
	};
	bool has_size = go_load(program, NUMBER, state, "size", 0);

	if (!has_size)
		go_need(program, NUMBER, state, "function", 0);
	step_counter(program, counter_of(program, PAI_SHA512));
	choose(program, has_size ? by_size : by_constant);
	length(program, state, "len", 128);
}

/* It keeps no length, so an HMAC of it has no bytes. */
static void keccak(struct program *program, struct go_value state, const struct go_case *is)
{
	static const struct pair shakes[] = { { 168, PAI_SHAKE128 }, { 136, PAI_SHAKE256 }, {} };
	static const struct pair digests[] = {
		{ 144, PAI_SHA3_224 }, { 136, PAI_SHA3_256 }, { 104, PAI_SHA3_384 },
		{ 72, PAI_SHA3_512 }, {}
	};
	size_t other;

	go_need(program, NUMBER, state, "rate", 0);
	go_need(program, SPARE, state, "dsbyte", 0);
	choose(program, shakes);
	other = step_skip(program, OP(SKIP_NE), SPARE, PAD_SHA3);
	choose(program, digests);
	step_land(program, other);
	step_counter_if(program, SPARE, PAD_KECCAK, counter_of(program, PAI_KECCAK));
}

static void blake2(struct program *program, struct go_value state, const struct go_case *is)
{
	int block = is->value == PAI_BLAKE2B ? 128 : 64;
	size_t no_key;

	step_counter(program, counter_of(program, is->value));
	go_need(program, BYTES, state, "offset", 0);
	go_need(program, NUMBER, state, "c", 0);
	step(program, OP(SCALE), BYTES, NUMBER, 1);
	if (is_hmac(program))
		go_subtract(program, block);
	go_need(program, NUMBER, state, "keyLen", 0);
	no_key = step_skip(program, OP(SKIP_EQ), NUMBER, 0);
	go_subtract(program, block);
	step_land(program, no_key);
}

/* TLS wraps the SHA-1 of a record's MAC, to finish it in constant time. */
static void wrapped(struct program *program, struct go_value wrapper, const struct go_case *is)
{
	static const struct go_case sha1[] = { { "sha1.digest", plain, PAI_SHA1 }, {} };

	go_switch(program, wrapper, "h", sha1);
}

static const struct go_case hashes[] = {
	{ SHA256_TYPES, sha256, PAI_SHA256 },
	{ SHA512_TYPES, sha512, PAI_SHA512 },
	{ "sha1.digest", plain, PAI_SHA1 },
	{ "md5.digest", plain, PAI_MD5 },
	{ "x/md4.digest", plain, PAI_MD4 },
	{ "x/ripemd160.digest", plain, PAI_RMD160 },
	{ "x/blake2b.digest", blake2, PAI_BLAKE2B },
	{ "x/blake2s.digest", blake2, PAI_BLAKE2S },
	{ KECCAK_TYPES, keccak, PAI_KECCAK },
	{ "tls.cthWrapper", wrapped },
	{}
};

static void read_hash(struct program *program)
{
	const struct go_case *is = hashes;

	while (is->value != program->rule->counter)
		is++;
	is->then(program, go_key(program), is);
}

static void read_hmac(struct program *program)
{
	if (!go_switch(program, go_key(program), "inner", hashes))
		go_fail(CALL->go, CALL->function, "keeps its hash in an unknown layout");
}

#define HASH(counter)	{ PAI_##counter, COUNTS, read_hash }

const struct go_rule go_hashes[] = {
	{ "md5.(*digest).checkSum", HASH(MD5), .type = "md5.digest" },
	{ "sha1.(*digest).checkSum sha1.(*digest).constSum", HASH(SHA1), .type = "sha1.digest" },
	{ "sha256.(*digest).checkSum fips/sha256.(*Digest).checkSum", HASH(SHA256),
	  .type = SHA256_TYPES },
	{ "sha512.(*digest).checkSum fips/sha512.(*Digest).checkSum", HASH(SHA512),
	  .type = SHA512_TYPES },
	{ "x/md4.(*digest).Sum", HASH(MD4), .type = "x/md4.digest" },
	{ "x/ripemd160.(*digest).Sum", HASH(RMD160), .type = "x/ripemd160.digest" },

	{ "x/blake2b.(*digest).finalize", HASH(BLAKE2B), .type = "x/blake2b.digest" },
	{ "x/blake2s.(*digest).finalize", HASH(BLAKE2S), .type = "x/blake2s.digest" },
	{ "x/blake2b.checkSum", { PAI_BLAKE2B, COUNTS }, "113", 3 },
	{ "x/blake2s.checkSum", { PAI_BLAKE2S, COUNTS }, "113", 3 },

	{ "fips/sha3.(*Digest).padAndPermute", HASH(KECCAK), .type = "fips/sha3.Digest" },
	{ "fips/sha3.(*Digest).writeGeneric", { PAI_KECCAK, 0, read_hash }, "13", 2,
	  .type = "fips/sha3.Digest" },
	{ "x/sha3.(*state).padAndPermute", HASH(KECCAK), .type = "x/sha3.state" },
	{ "x/sha3.(*state).Write", { PAI_KECCAK, 0, read_hash }, "13", 2, .type = "x/sha3.state" },

	{ "hmac.(*hmac).Sum fips/hmac.(*HMAC).Sum", { PAI_OTHER_MAC, COUNTS, read_hmac },
	  .type = "hmac.hmac fips/hmac.HMAC" },
	{ "hmac.New% hmac.(*hmac).% fips/hmac.New% fips/hmac.(*HMAC).%", HIDES },

	{ "x/%poly1305.finalize", { PAI_POLY1305, COUNTS } },
	{ "x/%poly1305.(*mac).Write", { PAI_POLY1305, RULE_HIDES }, "13", 2, .wraps = true },
	{ "x/%poly1305.(*macGeneric).Write", { PAI_POLY1305 }, "13", 2 },
	{}
};
