// SPDX-License-Identifier: GPL-2.0
/*
 * Public keys. Each family has a table of its functions, which are probed in place of the
 * exported ones: they have the family settled, and the key's own list as an argument.
 */
#include <openssl/obj_mac.h>
#include <string.h>

#include "base/util.h"
#include "libs/gcrypt/gcrypt.h"
#include "libs/modulus.h"

/* The words of a table. */
enum {
	NAME = 2, PUBLIC_ELEMENTS = 4, GENERATE = 9, CHECK, ENCRYPT, DECRYPT, SIGN, VERIFY,
	SELF_TEST = 16, NR_WORDS,
};

#define COUNTS(generate, encrypt, decrypt, sign, verify) {				\
	[GENERATE] = PAI_##generate, [ENCRYPT] = PAI_##encrypt, [DECRYPT] = PAI_##decrypt,	\
	[SIGN] = PAI_##sign, [VERIFY] = PAI_##verify						\
}

enum kind { WEIERSTRASS, ED25519, ED448, X25519, X448, SM2, UNKNOWN, NR_KINDS };

static const __u16 kinds[NR_KINDS][NR_WORDS] = {
	[WEIERSTRASS] = COUNTS(ECDH_KEYGEN, ECDH, ECDH, ECDSA_SIGN, ECDSA_VERIFY),
	[ED25519] = COUNTS(ED25519_KEYGEN, OTHER_KEX, OTHER_KEX, ED25519_SIGN, ED25519_VERIFY),
	[ED448] = COUNTS(ED448_KEYGEN, OTHER_KEX, OTHER_KEX, ED448_SIGN, ED448_VERIFY),
	[X25519] = COUNTS(X25519_KEYGEN, X25519, X25519, OTHER_SIGN, OTHER_VERIFY),
	[X448] = COUNTS(X448_KEYGEN, X448, X448, OTHER_SIGN, OTHER_VERIFY),
	[SM2] = COUNTS(ECDH_KEYGEN, SM2_ENC, SM2_DEC, SM2_SIGN, SM2_VERIFY),
	[UNKNOWN] = COUNTS(OTHER_KEYGEN, OTHER_KEX, OTHER_KEX, OTHER_SIGN, OTHER_VERIFY),
};

#define NIST(bits, object, ...) \
	{ WEIERSTRASS, NID_##object, bits, \
	  { "NIST P-" #bits, "nistp" #bits, "secp" #bits "r1", __VA_ARGS__ } }
#define BRAINPOOL(bits, number, ...) \
	{ WEIERSTRASS, NID_brainpoolP##bits##r1, bits, \
	  { "brainpoolP" #bits "r1", "1.3.36.3.3.2.8.1.1." #number, __VA_ARGS__ } }

static const struct curve {
	__u16 kind, object, bits;
	const char *names[6];
} curves[] = {
	{ ED25519, .names = { "Ed25519", "1.3.6.1.4.1.11591.15.1", "1.3.101.112" } },
	{ X25519, .names = { "Curve25519", "1.3.6.1.4.1.3029.1.5.1", "1.3.101.110", "X25519" } },
	{ ED448, .names = { "Ed448", "1.3.101.113" } },
	{ X448, .names = { "X448", "1.3.101.111" } },
	NIST(256, X9_62_prime256v1, "1.2.840.10045.3.1.7", "prime256v1"),
	NIST(384, secp384r1, "1.3.132.0.34"),
	NIST(521, secp521r1, "1.3.132.0.35"),
	NIST(224, secp224r1, "1.3.132.0.33"),
	NIST(192, X9_62_prime192v1, "1.2.840.10045.3.1.1", "prime192v1"),
	BRAINPOOL(160, 1), BRAINPOOL(192, 3), BRAINPOOL(224, 5), BRAINPOOL(256, 7, "bp256"),
	BRAINPOOL(320, 9), BRAINPOOL(384, 11, "bp384"), BRAINPOOL(512, 13, "bp512"),
	{ WEIERSTRASS, NID_secp256k1, 256, { "secp256k1", "1.3.132.0.10" } },
	{ SM2, NID_sm2, 256, { "sm2p256v1", "1.2.156.10197.1.301" } },
};

#define NR_CURVES ARRAY_SIZE(curves)

/* OBJECT becomes the curve's place in our table, counted from 1. Else the rule ends. */
static void find_curve(struct program *program)
{
	size_t found[NR_CURVES * ARRAY_SIZE(curves->names)], nr = 0;

	gcrypt_find(program, program->rule->key, "curve");
	gcrypt_name(program);
	for (size_t i = 0; i < NR_CURVES; i++) {
		step(program, OP(SET), OBJECT, OBJECT, i + 1);
		for (const char *const *name = curves[i].names; *name; name++)
			found[nr++] = step_skip(program, OP(SKIP_EQ), NUMBER,
						gcrypt_digest_of(*name));
	}
	step_ends(program, step(program, OP(SET), OBJECT, OBJECT, 0));
	while (nr)
		step_land(program, found[--nr]);
}

static void count_curve(struct program *program)
{
	struct pair counters[NR_CURVES + 1] = {};

	for (size_t i = 0; i < NR_CURVES; i++)
		counters[i] = (struct pair){ i + 1, kinds[curves[i].kind][program->rule->value] };
	find_curve(program);
	step_lookup(program, COUNTER, OBJECT, counters, program->rule->counter);
}

static void describe_curve(struct program *program)
{
	struct pair objects[NR_CURVES + 1] = {}, bits[NR_CURVES + 1] = {};

	for (size_t i = 0; i < NR_CURVES; i++) {
		objects[i] = (struct pair){ i + 1, curves[i].object };
		bits[i] = (struct pair){ i + 1, curves[i].bits };
	}
	find_curve(program);
	step_lookup(program, NUMBER, OBJECT, objects, 0);
	step_field(program, FIELD_CURVE, NUMBER);
	step_lookup(program, NUMBER, OBJECT, bits, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

static void size_by(struct program *program, const char *modulus)
{
	bool generates = program->rule->value == GENERATE;

	gcrypt_find(program, program->rule->key, generates ? "nbits" : modulus);
	if (generates)
		gcrypt_decimal(program);
	else
		step_modulus_bits(program);
}

static void size_by_n(struct program *program)
{
	size_by(program, "n");
}

static void size_by_p(struct program *program)
{
	size_by(program, "p");
}

static void count_kem(struct program *program)
{
	gcrypt_head(program, program->rule->key);
	step_counter_if(program, NUMBER, LETTERS('k', 'y', 'b', 'e'), PAI_ML_KEM_KEYGEN);
	step_counter_if(program, NUMBER, LETTERS('s', 'n', 't', 'r'), PAI_SNTRUP761_KEYGEN);
}

/* An ElGamal key is a DH key. */
static const struct family {
	__u32 number;
	const char *name, *elements;
	const __u16 *counters;
	void (*describe)(struct program *program);
	void (*read)(struct program *program);
} families[] = {
	{ 1, "RSA", "ne", (const __u16[NR_WORDS])
	  COUNTS(RSA_KEYGEN, RSA_ENC, RSA_DEC, RSA_SIGN, RSA_VERIFY), size_by_n },
	{ 18, "ECC", "pabgnhq", kinds[UNKNOWN], describe_curve, count_curve },
	{ 17, "DSA", "pqgy", (const __u16[NR_WORDS])
	  COUNTS(DSA_KEYGEN, OTHER_PK_ENC, OTHER_PK_DEC, DSA_SIGN, DSA_VERIFY), size_by_p },
	{ 20, "ELG", "pgy", (const __u16[NR_WORDS])
	  COUNTS(DH_KEYGEN, ELGAMAL_ENC, ELGAMAL_DEC, OTHER_SIGN, OTHER_VERIFY), size_by_p },
	{ 332, "ML-DSA", "p", (const __u16[NR_WORDS])
	  COUNTS(ML_DSA_KEYGEN, OTHER_PK_ENC, OTHER_PK_DEC, ML_DSA_SIGN, ML_DSA_VERIFY) },
	{ 333, "KEM", "p", (const __u16[NR_WORDS])
	  COUNTS(OTHER_KEYGEN, OTHER_ENCAP, OTHER_DECAP, OTHER_SIGN, OTHER_VERIFY),
	  .read = count_kem },
	{ 0 },
};

/* A build may leave out the others. */
#define NR_REQUIRED 2

struct tables {
	struct section data, strings;
};

static __u64 word_of(const struct tables *tables, __u64 table, int word)
{
	return section_word(&tables->data, table + 8 * word);
}

static bool has_text(const struct tables *tables, __u64 table, int word, const char *text)
{
	return !strcmp(section_string(&tables->strings, word_of(tables, table, word)) ?: "", text);
}

static __u64 find_table(const struct tables *tables, const struct family *family)
{
	for (size_t at = 0; at < tables->data.size; at += 8) {
		__u64 table = tables->data.header.sh_addr + at;

		if ((__u32)word_of(tables, table, 0) == family->number &&
		    has_text(tables, table, NAME, family->name) &&
		    has_text(tables, table, PUBLIC_ELEMENTS, family->elements))
			return table;
	}
	return 0;
}

/* The functions name themselves in their debugging messages. All tables have one order. */
static bool is_in_order(struct plan *plan, const struct tables *tables, __u64 ecc)
{
	static const char *const messages[] = {
		"ecc_encrypt    => %s\n", "ecc_decrypt    => %s\n", "ecc_sign      => %s\n",
		"ecc_verify    => %s\n",
	};
	__u64 starts[ARRAY_SIZE(messages)];

	find_by_text(plan, messages, ARRAY_SIZE(messages), starts);
	for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
		if (!starts[i] || starts[i] != word_of(tables, ecc, ENCRYPT + i))
			return false;
	return true;
}

/* Self-tests, and the test of a new key, come back through the table. */
static bool add_family(struct plan *plan, const struct tables *tables, __u64 table,
		       const struct family *family)
{
	for (int word = GENERATE; word < NR_WORDS; word++) {
		struct rule rule = {
			family->counters[word], RULE_HIDES | SLOW, family->read,
			.describe = family->describe, .key = word == GENERATE ? 1 : 3, .value = word
		};
		__u64 function = word_of(tables, table, word);

		if (word == SELF_TEST)
			rule = (struct rule){ 0, RULE_HIDES | RULE_SILENT };
		else if (!rule.counter)
			continue;
		if (function && !plan_add(plan, function, &rule))
			return false;
	}
	return true;
}

bool gcrypt_add_keys(struct plan *plan)
{
	struct tables tables = {
		image_relocated(plan->image, ".data"), image_section(plan->image, ".rodata")
	};

	for (const struct family *family = families; family->number; family++) {
		__u64 table = find_table(&tables, family);

		if (table ? !add_family(plan, &tables, table, family) :
			    family < families + NR_REQUIRED)
			return false;
		if (family->read == count_curve && !is_in_order(plan, &tables, table))
			return false;
	}
	return true;
}
