// SPDX-License-Identifier: GPL-2.0
/*
 * freebl. It hands out one vector of functions, whose order is its ABI: a release only adds
 * to the end. Of the few members of contexts that we read, each is checked against the code.
 */
#include <stdlib.h>

#include "base/util.h"
#include "libs/nss/nss.h"

#define VECTOR_MAJOR	3
#define MIN_FUNCTIONS	240

/* Of a SECHashObject, which is public. The function that ends a digest follows. */
#define OBJECT_SIZE	72
#define OBJECT_UPDATE	40
#define OBJECT_BLOCK	56

/* Places in the vector. */
enum {
	DES_ENCRYPT = 27, AES_ENCRYPT = 31, RNG_INIT = 64, AES_INIT = 120, DES_INIT = 122,
	HMAC_FINISH = 143, EC_POINT_SIZE = 214,
};

#define WHOLE		(RULE_HIDES | PROBE(OP))
#define SLOW		(WHOLE | PROBE(STAYS))
/* It counts inside softoken's making of a key pair, which hides all else. */
#define KEYGEN		(SLOW | PROBE(DIGEST))

/* Some end by jumping to a relative, such as SHA-384's to SHA-512's. */
#define HASH(update, name)								\
	{ update, { PAI_##name, RULE_HIDES | PROBE(DIGEST), .length32 = 3,	\
		    .target = TO_HASH_UPDATE } },					\
	{ (update) + 1, { PAI_##name, WHOLE | PROBE(DIGEST) } }
#define BUFFER(name, size)	{ PAI_##name, WHOLE, .length32 = (size) }
#define CIPHER(name, ...)	{ PAI_##name, WHOLE, .length32 = 6, __VA_ARGS__ }
#define BOTH_WAYS(first, name)						\
	{ first, CIPHER(name##_ENC, .read = nss_has_data) },		\
	{ (first) + 1, CIPHER(name##_DEC, .read = nss_has_data) }
#define AES(how, ...)		\
	{ 0, WHOLE, nss_##how, .length32 = 6, .describe = nss_aes_key, __VA_ARGS__ }
#define CHACHA(way, ...)	\
	CIPHER(CHACHA20_POLY1305_##way, .describe = nss_chacha_key, __VA_ARGS__)

/* The argument @key leads to a structure that has the modulus, a SECItem, at @at. */
#define MODULUS(argument, at)	.describe = nss_modulus, .key = (argument), .value = (at)
#define RSA_PUBLIC(name)	{ PAI_RSA_##name, SLOW, MODULUS(1, 8) }
#define RSA_PRIVATE(name)	{ PAI_RSA_##name, SLOW, MODULUS(1, 32) }
#define EC(name, flags, at)	{ PAI_##name, flags, nss_ec, .describe = nss_curve, .key = (at) }
#define KYBER(name, flags)	\
	{ PAI_OTHER_##name, flags, nss_kyber, .describe = nss_kyber_set, \
	  .value = PAI_ML_KEM_##name }

static const struct {
	int number;
	struct rule rule;
} functions[] = {
	HASH(38, MD5), HASH(48, MD2), HASH(58, SHA1), HASH(178, SHA224), HASH(77, SHA256),
	HASH(99, SHA384), HASH(88, SHA512), HASH(222, BLAKE2B), HASH(247, SHA3_224),
	HASH(255, SHA3_256), HASH(263, SHA3_384), HASH(271, SHA3_512), HASH(278, SHAKE128),
	HASH(285, SHAKE256),
	{ 34, BUFFER(MD5, 3) }, { 54, BUFFER(SHA1, 3) }, { 180, BUFFER(SHA224, 3) },
	{ 79, BUFFER(SHA256, 3) }, { 101, BUFFER(SHA384, 3) }, { 90, BUFFER(SHA512, 3) },
	{ 249, BUFFER(SHA3_224, 3) }, { 257, BUFFER(SHA3_256, 3) }, { 265, BUFFER(SHA3_384, 3) },
	{ 273, BUFFER(SHA3_512, 3) }, { 280, BUFFER(SHAKE128, 4) }, { 287, BUFFER(SHAKE256, 4) },

	/* An HMAC begins by jumping to its hash's update, with the padded key. */
	{ 140, { 0, RULE_HIDES | PROBE(ENCLOSES), .jumps = TO_HASH_UPDATE } },
	{ 141, { 0, RULE_HIDES, nss_hmac, .length32 = 3, .jumps = TO_HASH_UPDATE } },
	{ HMAC_FINISH, { 0, WHOLE, nss_hmac } },
	{ 190, { 0, WHOLE, nss_record_hmac } },
	{ 191, { PAI_OTHER_MAC, WHOLE } },
	{ 231, { PAI_AES_CMAC, RULE_HIDES, .length32 = 3 } },
	{ 232, { PAI_AES_CMAC, WHOLE } },
	{ 136, SERVES(KDF) }, { 174, SERVES(KDF) },

	{ AES_ENCRYPT, AES(aes) }, { 32, AES(aes, .value = true) }, { 236, AES(aes_message) },
	BOTH_WAYS(109, AES_KW), BOTH_WAYS(237, AES_KW), BOTH_WAYS(15, RC4), BOTH_WAYS(19, RC2),
	BOTH_WAYS(160, SEED), BOTH_WAYS(152, OTHER_CAMELLIA),
	{ 212, CHACHA(ENC) }, { 213, CHACHA(DEC, .read = nss_drop_tag) },
	{ 234, CHACHA(ENC) }, { 235, CHACHA(DEC) },
	{ 227, { PAI_CHACHA20_ENC, WHOLE, .length32 = 3, .describe = nss_chacha_key } },

	{ 0, { PAI_RSA_KEYGEN, KEYGEN, .describe = nss_bits } },
	{ 192, RSA_PRIVATE(SIGN) }, { 201, RSA_PRIVATE(SIGN) }, { 203, RSA_PRIVATE(SIGN) },
	{ 193, RSA_PUBLIC(VERIFY) }, { 194, RSA_PUBLIC(VERIFY) }, { 202, RSA_PUBLIC(VERIFY) },
	{ 204, RSA_PUBLIC(VERIFY) }, { 205, RSA_PUBLIC(VERIFY) },
	{ 195, RSA_PUBLIC(ENC) }, { 197, RSA_PUBLIC(ENC) }, { 199, RSA_PUBLIC(ENC) },
	{ 196, RSA_PRIVATE(DEC) }, { 198, RSA_PRIVATE(DEC) }, { 200, RSA_PRIVATE(DEC) },
	{ 3, { PAI_DSA_KEYGEN, KEYGEN, MODULUS(1, 8) } },
	{ 4, { PAI_DSA_SIGN, SLOW, MODULUS(1, 8) } },
	{ 5, { PAI_DSA_VERIFY, SLOW, MODULUS(1, 8) } },
	{ 9, { PAI_DH_KEYGEN, KEYGEN, MODULUS(1, 8) } },
	{ 10, { PAI_DH, SLOW, MODULUS(2, 0) } },
	{ 113, EC(ECDH_KEYGEN, KEYGEN, 1) }, { 116, EC(ECDH, SLOW, 2) },
	{ 117, EC(ECDSA_SIGN, SLOW, 1) }, { 118, EC(ECDSA_VERIFY, SLOW, 1) },
	{ 292, { PAI_ED25519_SIGN, SLOW } }, { 293, { PAI_ED25519_VERIFY, SLOW } },
	{ 289, KYBER(KEYGEN, KEYGEN) }, { 290, KYBER(ENCAP, SLOW) }, { 291, KYBER(DECAP, SLOW) },
	/* The last step of J-PAKE. */
	{ 173, { PAI_OTHER_KEX, SLOW } },

	{ 66, { PAI_DRBG, WHOLE, .length = 2 } },
};

/* Setting up keys, groups and the random generator, checking files, and the rest of J-PAKE. */
static const int hidden[] = {
	8, 12, 65, 68, 69, 70, 72, 111, 112, 114, 138, 139, 145, 168, 169, 170, 171, 172, 187,
	188, 189, 228, 229, 239, 294, 295, 296,
};

struct vector {
	struct section data;
	__u64 address;
	int nr, nr_known;
};

/* 0 for one that came after this release. */
static __u64 function_of(const struct vector *vector, int number)
{
	if (number >= vector->nr || number >= vector->nr_known)
		return 0;
	return section_word(&vector->data, vector->address + 8 + 8 * number);
}

/* It begins with its size and its version. A vendor may add functions of its own to the end. */
static bool find_vector(struct plan *plan, __u64 getter, struct vector *vector)
{
	struct addresses taken = nss_addresses(plan, getter);

	vector->data = image_relocated(plan->image, ".data.rel.ro");
	for (size_t i = 0; i < taken.nr; i++) {
		__u64 head = section_word(&vector->data, taken.each[i]);
		__u8 minor = head >> 16;

		vector->nr_known = minor < 0x26 ? 243 : minor == 0x26 ? 289 : 297;
		vector->address = taken.each[i];
		vector->nr = (__u16)head / 8 - 1;
		if (head >> 24 == VECTOR_MAJOR && !(head % 8) && vector->nr >= MIN_FUNCTIONS)
			return true;
	}
	return false;
}

static bool leads_to(struct plan *plan, __u64 start, __u64 function)
{
	struct targets targets = {};

	find_targets(plan, start, false, &targets);
	find_targets(plan, start, true, &targets);
	return start == function ||
	       targets_have(&targets, frames_function(plan_frames(plan), function));
}

/* By the sizes of its digest and its block, and its type. */
static __u64 find_md5_object(const struct section *data)
{
	for (size_t at = 0; at < data->size; at += 8) {
		__u64 object = data->header.sh_addr + at;

		if (section_word(data, object) == 16 &&
		    section_word(data, object + OBJECT_BLOCK) == (64 | 2ULL << 32))
			return object;
	}
	return 0;
}

/* HMACs and others hash through a table of objects, which must not have copies inlined. */
static bool has_plain_objects(struct plan *plan, const struct vector *vector)
{
	static const int updates[] = { [2] = 38, 58, 77, 99, 88, 178 };
	__u64 object = find_md5_object(&vector->data);

	for (size_t type = 2; type < ARRAY_SIZE(updates); type++, object += OBJECT_SIZE)
		for (int end = 0; end < 2; end++)
			if (!leads_to(plan,
				      section_word(&vector->data, object + OBJECT_UPDATE + 8 * end),
				      function_of(vector, updates[type] + end)))
				return false;
	return true;
}

static const char *check_contexts(struct plan *plan, const struct vector *vector)
{
	static const struct {
		const char *name;
		int function, offset;
	} loads[] = {
		{ "the context of AES", AES_INIT, AES_MODE },
		{ "the context of AES", AES_ENCRYPT, AES_MODE - 4 },
		{ "the context of DES", DES_ENCRYPT, DES_DIRECTION },
		{ "the context of an HMAC", HMAC_FINISH, HMAC_HASH },
		{ "the description of a curve", EC_POINT_SIZE, EC_CURVE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		if (!nss_touches(plan, function_of(vector, loads[i].function), loads[i].offset))
			return loads[i].name;
	return NULL;
}

static int compare_sizes(const void *a, const void *b)
{
	const struct function *const *one = a, *const *other = b;

	return COMPARE((*one)->end - (*one)->start, (*other)->end - (*other)->start);
}

/*
 * A context of DES has no mode, only one of six workers. Three make @rounds calls for a
 * block, and the shortest of those does no chaining.
 */
static bool add_des(struct plan *plan, const struct vector *vector, unsigned int rounds,
		    unsigned int ecb, unsigned int cbc)
{
	struct addresses taken = nss_addresses(plan, function_of(vector, DES_INIT));
	struct targets workers = {};

	for (size_t i = 0; i < taken.nr; i++)
		if (nss_nr_calls(plan, taken.each[i]) == rounds)
			workers.function[workers.nr++] = frames_function(plan_frames(plan),
									 taken.each[i]);
	qsort(workers.function, workers.nr, sizeof(*workers.function), compare_sizes);
	for (size_t i = 0; i < workers.nr; i++)
		plan_add(plan, workers.function[i]->start,
			 &(struct rule){ i ? cbc : ecb, PROBE(OP), nss_des, .length32 = 4 });
	return workers.nr == 3;
}

/* What seeds the generator is run once, and has another such function hash its first entropy. */
static void hide_seeding(struct plan *plan, __u64 start)
{
	struct addresses once = nss_addresses(plan, start);

	nss_hide(plan, start);
	for (size_t i = 0; i < once.nr; i++) {
		struct targets callees = {};

		nss_hide_once(plan, once.each[i]);
		find_targets(plan, once.each[i], true, &callees);
		while (callees.nr)
			nss_hide_once(plan, callees.function[--callees.nr]->start);
	}
}

/* Returns what does not check out, or NULL. Where two are one, we could not tell them apart. */
static const char *add_all(struct plan *plan, const struct vector *vector, __u64 getter)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		__u64 start = function_of(vector, functions[i].number);
		size_t before = plan->nr;

		if (start && (!plan_add(plan, start, &functions[i].rule) || plan->nr == before))
			return "the vector of functions";
	}
	if (!add_des(plan, vector, 1, PAI_DES_ECB_ENC, PAI_DES_CBC_ENC) ||
	    !add_des(plan, vector, 3, PAI_DES3_ECB_ENC, PAI_DES3_CBC_ENC))
		return "DES";
	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		nss_hide(plan, function_of(vector, hidden[i]));
	hide_seeding(plan, function_of(vector, RNG_INIT));
	/* The getter runs the self-tests that could not run at the start. */
	if (!nss_hide_constructors(plan) || !nss_hide(plan, getter))
		return "the start-up code";
	if (!has_plain_objects(plan, vector))
		return "the table of hashes";
	return check_contexts(plan, vector);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	__u64 getter = image_symbol(image, "FREEBL_GetVector", STT_FUNC);
	struct vector vector;

	/* Where there is a libfreeblpriv3, libfreebl3 only loads it. */
	if (image->native && !image_symbol(image, "NSSLOW_GetVector", STT_FUNC) &&
	    image_contains(image, ".rodata", "NSSLOW_GetVector")) {
		finding->library = xstrdup("NSS");
		return;
	}
	if (!nss_begin(image, finding))
		return;
	plan->flags = PROBE(PLUGIN);
	if (!find_vector(plan, getter, &vector)) {
		nss_end(finding, "the vector of functions");
		return;
	}
	nss_end(finding, add_all(plan, &vector, getter));
	if (vector.nr > vector.nr_known)
		finding->caveat = xstrdup("what it has beyond NSS 3.110, such as ML-DSA, is not counted");
}

extern const struct trial nss_trial;

static const struct library freebl = {
	.name = "NSS",
	.soname = "libfreebl*3.so*",
	.installed = INSTALLED("libfreeblpriv3.so"),
	.trial = &nss_trial,
	.plugins = "lib{freebl,softokn,nss,smime}3.so",
	.examine = examine,
};

REGISTER_LIBRARY(freebl);
