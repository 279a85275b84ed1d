// SPDX-License-Identifier: GPL-2.0
/*
 * Ciphers, and the MACs that are made of them. A mode has one function that is passed
 * its cipher, which is known by its address, and for the common ciphers one that is not.
 */
#include <stdio.h>

#include "base/util.h"
#include "libs/nettle/nettle.h"
#include "model/counters.h"

/* In a struct nettle_cipher. */
#define CIPHER_ENCRYPT 40

/* One that has a single function for both directions counts that as encryption. */
static const struct cipher {
	const char *name, *family;
	__u8 key_bytes;
	bool single, composite;
} ciphers[] = {
	{ "aes128", "AES", 16 },
	{ "aes256", "AES", 32 },
	{ "aes192", "AES", 24 },
	{ "aes", "AES", .composite = true },
	{ "des3", "DES3", 24, .composite = true },
	{ "des", "DES", 8 },
	{ "camellia128", "CAMELLIA", 16, .single = true },
	/* Also for keys of 192 bits. */
	{ "camellia256", "CAMELLIA", .single = true },
	{ "sm4", "SM4", 16, .single = true },
	{ "arctwo", "RC2" },
	{ "blowfish", "BLOWFISH" },
	{ "cast128", "CAST5" },
	{ "serpent", "SERPENT" },
	{ "twofish", "TWOFISH" },
};

_Static_assert(ARRAY_SIZE(ciphers) <= MAX_PRIMITIVES, "the layout has too few rows");

/* A call is an operation; or gives bytes to one, or finishes it; or only prepares. */
enum part { ENCRYPTS, DECRYPTS, SEALS, OPENS, TAGS, ABSORBS, SIGNS, PREPARES };

/*
 * A function, and its arguments that have the cipher, the length, and a tag's share of that.
 * A message is known by the first argument, or by @message: the specific function may jump to
 * the generic one, so both must go by the same address.
 */
struct call {
	const char *name;
	__u8 cipher, length, tag, message;
};

/* @extra is added to the length. With @described, the cipher comes in a struct nettle_cipher. */
static const struct mode {
	const char *name;
	enum part part;
	struct call generic, specific;
	int extra;
	bool described;
} modes[] = {
	{ "CBC", ENCRYPTS, { "cbc_encrypt", 2, 5 }, { "cbc_%s_encrypt", 0, 3 } },
	{ "CBC", DECRYPTS, { "cbc_decrypt", 2, 5 } },
	{ "CFB", ENCRYPTS, { "cfb_encrypt", 2, 5 } },
	{ "CFB", DECRYPTS, { "cfb_decrypt", 2, 5 } },
	{ "CFB", ENCRYPTS, { "cfb8_encrypt", 2, 5 } },
	{ "CFB", DECRYPTS, { "cfb8_decrypt", 2, 5 } },
	{ "CTR", ENCRYPTS, { "ctr_crypt", 2, 5 } },
	{ "XTS", ENCRYPTS, { "xts_encrypt_message", 3, 5 }, { "xts_%s_encrypt_message", 0, 3 } },
	{ "XTS", DECRYPTS, { "xts_decrypt_message", 3, 6 }, { "xts_%s_decrypt_message", 0, 3 } },
	{ "KW", ENCRYPTS, { "nist_keywrap16", 2, 4 }, { "%s_keywrap", 0, 3 }, -8 },
	{ "KW", DECRYPTS, { "nist_keyunwrap16", 2, 4 }, { "%s_keyunwrap", 0, 3 }, 8 },
	{ "GCM", SEALS, { "gcm_encrypt", 4, 5 }, { "gcm_%s_encrypt", 0, 2 } },
	{ "GCM", OPENS, { "gcm_decrypt", 4, 5, .message = 2 }, { "gcm_%s_decrypt", 0, 2 } },
	{ "GCM", TAGS, { "gcm_digest", 4, .message = 2 }, { "gcm_%s_digest" } },
	{ "EAX", SEALS, { "eax_encrypt", 4, 5 }, { "eax_%s_encrypt", 0, 2 } },
	{ "EAX", OPENS, { "eax_decrypt", 4, 5, .message = 2 }, { "eax_%s_decrypt", 0, 2 } },
	{ "EAX", TAGS, { "eax_digest", 4, .message = 2 }, { "eax_%s_digest" } },
	{ "OCB", SEALS, { "ocb_encrypt", 4, 5 }, { "ocb_%s_encrypt", 0, 3 } },
	{ "OCB", OPENS, { "ocb_decrypt", 4, 7 }, { "ocb_%s_decrypt", 0, 4 } },
	{ "OCB", TAGS, { "ocb_digest", 4 }, { "ocb_%s_digest" } },
	{ "OCB", ENCRYPTS, { "ocb_encrypt_message", 3, 9, 8 },
	  { "ocb_%s_encrypt_message", 0, 7, 6 } },
	{ "OCB", DECRYPTS, { "ocb_decrypt_message", 3, 11 }, { "ocb_%s_decrypt_message", 0, 8 } },
	{ "CCM", ENCRYPTS, { "ccm_encrypt", 3, 4 }, { "ccm_%s_encrypt", 0, 2 } },
	{ "CCM", DECRYPTS, { "ccm_decrypt", 3, 4 }, { "ccm_%s_decrypt", 0, 2 } },
	{ "CCM", ENCRYPTS, { "ccm_encrypt_message", 2, 8, 7 },
	  { "ccm_%s_encrypt_message", 0, 7, 6 } },
	{ "CCM", DECRYPTS, { "ccm_decrypt_message", 2, 8 }, { "ccm_%s_decrypt_message", 0, 7 } },
	/* These may end by jumping to the cipher or to CTR, which the program did not call. */
	{ "CCM", PREPARES, { "ccm_set_nonce" } },
	{ "CCM", PREPARES, { "ccm_digest" } },
	{ "SIV", ENCRYPTS, { "siv_cmac_encrypt_message", 3, 9 },
	  { "siv_cmac_%s_encrypt_message", 0, 6 }, -16, true },
	{ "SIV", DECRYPTS, { "siv_cmac_decrypt_message", 3, 9 },
	  { "siv_cmac_%s_decrypt_message", 0, 6 }, 0, true },
	{ "GCM_SIV", ENCRYPTS, { "siv_gcm_encrypt_message", 1, 8 },
	  { "siv_gcm_%s_encrypt_message", 0, 6 }, -16, true },
	{ "GCM_SIV", DECRYPTS, { "siv_gcm_decrypt_message", 1, 8 },
	  { "siv_gcm_%s_decrypt_message", 0, 6 }, 0, true },
	{ "CMAC", ABSORBS, { "cmac128_update", 3, 4 }, { "cmac_%s_update", 0, 2 } },
	{ "CMAC", SIGNS, { "cmac128_digest", 4 }, { "cmac_%s_digest" } },
	{ "CMAC", ABSORBS, { "cmac64_update", 3, 4 } },
	{ "CMAC", SIGNS, { "cmac64_digest", 4 } },
};

/* What needs no block cipher from its caller. A length is the second argument. */
static const struct stream {
	const char *name;
	enum part part;
	__u16 counter;
	__u8 key_bytes;
} streams[] = {
	{ "arcfour_crypt", ENCRYPTS, PAI_RC4_ENC },
	{ "chacha_crypt", ENCRYPTS, PAI_CHACHA20_ENC, 32 },
	{ "chacha_crypt32", ENCRYPTS, PAI_CHACHA20_ENC, 32 },
	{ "salsa20_crypt", ENCRYPTS, PAI_SALSA20_ENC },
	{ "salsa20r12_crypt", ENCRYPTS, PAI_SALSA20_ENC },
	{ "chacha_poly1305_encrypt", SEALS, PAI_CHACHA20_POLY1305_ENC },
	{ "chacha_poly1305_decrypt", OPENS, PAI_CHACHA20_POLY1305_DEC },
	{ "chacha_poly1305_digest", TAGS, PAI_CHACHA20_POLY1305_ENC, 32 },
	{ "poly1305_aes_update", ABSORBS, PAI_POLY1305 },
	{ "poly1305_aes_digest", SIGNS, PAI_POLY1305 },
	{ "umac32_update", ABSORBS, PAI_UMAC }, { "umac32_digest", SIGNS, PAI_UMAC },
	{ "umac64_update", ABSORBS, PAI_UMAC }, { "umac64_digest", SIGNS, PAI_UMAC },
	{ "umac96_update", ABSORBS, PAI_UMAC }, { "umac96_digest", SIGNS, PAI_UMAC },
	{ "umac128_update", ABSORBS, PAI_UMAC }, { "umac128_digest", SIGNS, PAI_UMAC },
};

/* The most exact counter that there is. @family may be "", for an unknown one. */
static unsigned int counter_of(const char *family, const char *mode, enum part part)
{
	static const char *const formats[] = { "%s_%s_ENC", "OTHER_%s_ENC", "%s_ENC" };
	char name[32];
	int counter;

	if (part == ABSORBS || part == SIGNS) {
		snprintf(name, sizeof(name), "%s_%s", family, mode);
		counter = counter_by_name(name);
		return counter > 0 ? counter : PAI_OTHER_MAC;
	}
	counter = 0;
	for (size_t i = 0; i < ARRAY_SIZE(formats) && counter <= 0; i++) {
		snprintf(name, sizeof(name), formats[i], family, mode);
		counter = counter_by_name(name);
	}
	return (counter > 0 ? counter : PAI_OTHER_CIPHER_ENC) + (part == DECRYPTS || part == OPENS);
}

/* The call for a tag is the same both ways, so the thread remembers what it has decrypted. */
static void take_part(struct program *program, enum part part, int message)
{
	if (part == OPENS)
		step(program, OP(REMEMBER), NUMBER, argument(program, message), 0);
	if (part != TAGS)
		return;
	step(program, OP(RECALL), NUMBER, argument(program, message), 0);
	step(program, OP(SCALE), COUNTER, NUMBER, 1);
}

static void may_count_part(struct program *program, unsigned int counter, enum part part)
{
	may_count(program, counter);
	may_count(program, counter + (part == TAGS));
}

static void read_call(struct program *program, const struct mode *mode, const struct call *call)
{
	if (call->tag) {
		step(program, OP(ADD), NUMBER, argument(program, call->tag), 0);
		nettle_take_bytes(program, NUMBER);
	}
	if (mode->extra) {
		step(program, OP(SET), NUMBER, NUMBER, -mode->extra);
		nettle_take_bytes(program, NUMBER);
	}
	may_count_part(program, program->rule->counter, mode->part);
	take_part(program, mode->part, call->message ?: 1);
}

/* @to becomes the value for the row of the cipher that was passed, or @otherwise. */
static void look_up_cipher(struct program *program, enum variable to, const struct pair *values,
			   int otherwise)
{
	const struct mode *mode = &modes[program->rule->value];
	int from = argument(program, mode->generic.cipher);
	__u64 base;

	if (mode->described) {
		step(program, OP(LOAD64), OBJECT, from, CIPHER_ENCRYPT);
		from = OBJECT;
	}
	base = nettle_distance(program, from,
			       nettle_function(NETTLE->image, "%s", mode->generic.name));
	step(program, OP(SET), OBJECT, OBJECT, 0);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(ciphers); i++) {
		__u64 function = (i % 2 ? NETTLE->decrypt : NETTLE->encrypt)[i / 2];
		size_t other;

		if (!function || !values[i / 2].value || (i % 2 && mode->part != DECRYPTS))
			continue;
		other = step_skip(program, OP(SKIP_NE), POINTER, function - base);
		step(program, OP(SET), OBJECT, OBJECT, values[i / 2].key);
		step_land(program, other);
	}
	step_lookup(program, to, OBJECT, values, otherwise);
}

static void generic(struct program *program)
{
	const struct mode *mode = &modes[program->rule->value];
	struct pair counters[ARRAY_SIZE(ciphers) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++) {
		counters[i].key = i + 1;
		counters[i].value = counter_of(ciphers[i].family, mode->name, mode->part);
		may_count_part(program, counters[i].value, mode->part);
	}
	look_up_cipher(program, COUNTER, counters, program->rule->counter);
	read_call(program, mode, &mode->generic);
}

static void specific(struct program *program)
{
	read_call(program, &modes[program->rule->value], &modes[program->rule->value].specific);
}

static void stream(struct program *program)
{
	may_count_part(program, program->rule->counter, program->rule->value);
	take_part(program, program->rule->value, 1);
}

/* XTS and SIV have two keys of the cipher's size. */
static int nr_keys(unsigned int counter)
{
	return counter == PAI_AES_XTS_ENC || counter == PAI_AES_XTS_DEC ||
	       counter == PAI_CAMELLIA_XTS_ENC || counter == PAI_CAMELLIA_XTS_DEC ||
	       counter == PAI_SM4_XTS_ENC || counter == PAI_SM4_XTS_DEC ||
	       counter == PAI_AES_SIV_ENC || counter == PAI_AES_SIV_DEC ? 2 : 1;
}

static void generic_key(struct program *program)
{
	const struct mode *mode = &modes[program->rule->value];
	struct pair sizes[ARRAY_SIZE(ciphers) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++) {
		sizes[i].key = i + 1;
		sizes[i].value = ciphers[i].key_bytes *
				 nr_keys(counter_of(ciphers[i].family, mode->name, mode->part));
	}
	look_up_cipher(program, NUMBER, sizes, 0);
	step_field(program, FIELD_KEY_BYTES, NUMBER);
}

/* The rule's key is the size itself. */
static void known_key(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES,
		       program->rule->key * nr_keys(program->rule->counter));
}

static struct rule rule_for(unsigned int counter, enum part part, int length, int key_bytes)
{
	bool finishes = part == ENCRYPTS || part == DECRYPTS || part == TAGS || part == SIGNS;

	return (struct rule){
		counter, PROBE(DIRECT) | (finishes ? PROBE(OP) : 0), .length = length,
		.describe = finishes ? known_key : NULL, .key = key_bytes,
	};
}

static void add_mode(struct plan *plan, int row)
{
	const struct mode *mode = &modes[row];
	struct rule rule = rule_for(counter_of("", mode->name, mode->part), mode->part,
				    mode->generic.length, 0);
	bool is_part = counter_of("AES", mode->name, mode->part) == PAI_AES_CTR_ENC;

	rule.read = generic;
	rule.describe = rule.describe ? generic_key : NULL;
	rule.value = row;
	if (mode->part == PREPARES)
		rule = (struct rule){ 0, PROBE(DIRECT) | PROBE(ENCLOSES) };
	rule.target = is_part ? TO_PART : TO_MODE;
	rule.jumps = TO_BLOCK_CIPHER | (is_part ? 0 : TO_PART);
	plan_add(plan, nettle_function(plan->image, "%s", mode->generic.name), &rule);

	for (size_t i = 0; i < ARRAY_SIZE(ciphers) && mode->specific.name; i++) {
		rule = rule_for(counter_of(ciphers[i].family, mode->name, mode->part), mode->part,
				mode->specific.length, ciphers[i].key_bytes);
		rule.read = specific;
		rule.value = row;
		rule.jumps = TO_MODE;
		plan_add(plan, nettle_function(plan->image, mode->specific.name, ciphers[i].name),
			 &rule);
	}
}

static __u64 add_block_cipher(struct plan *plan, const struct cipher *cipher, const char *format,
			      enum part part)
{
	struct rule rule = rule_for(counter_of(cipher->family, "ECB", part), part, 2,
				    cipher->key_bytes);
	__u64 address = nettle_function(plan->image, format, cipher->name);

	rule.target = TO_BLOCK_CIPHER | (cipher->composite ? 0 : TO_PART);
	rule.jumps = cipher->composite ? TO_PART : 0;
	plan_add(plan, address, &rule);
	return address;
}

void nettle_add_ciphers(struct plan *plan, struct nettle_layout *layout)
{
	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++) {
		const char *format = ciphers[i].single ? "%s_crypt" : "%s_encrypt";

		layout->encrypt[i] = add_block_cipher(plan, &ciphers[i], format, ENCRYPTS);
		layout->decrypt[i] = add_block_cipher(plan, &ciphers[i], "%s_decrypt", DECRYPTS);
	}
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		add_mode(plan, i);
	for (const struct stream *each = streams; each < streams + ARRAY_SIZE(streams); each++) {
		struct rule rule = rule_for(each->counter, each->part,
					    each->part == TAGS || each->part == SIGNS ? 0 : 2,
					    each->key_bytes);

		rule.read = stream;
		rule.value = each->part;
		plan_add(plan, nettle_function(plan->image, "%s", each->name), &rule);
	}
}
