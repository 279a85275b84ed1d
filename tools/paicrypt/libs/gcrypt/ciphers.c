// SPDX-License-Identifier: GPL-2.0
/* Ciphers. A handle has a family and a mode, and the two make a counter's name. */
#include <stdio.h>

#include "base/util.h"
#include "libs/gcrypt/gcrypt.h"
#include "model/counters.h"

enum { MODE_CBC = 3, MODE_XTS = 13, MODE_SIV = 15, MODE_CTS = 19, NR_MODES };

/* The last is ours, for CBC with the flag that steals ciphertext. */
static const char *const modes[NR_MODES] = {
	[1] = "ECB", "CFB", "CBC", [5] = "OFB", "CTR", "KW", "CCM", "GCM", "POLY1305", "OCB",
	"CFB", "XTS", [15] = "SIV", "GCM_SIV", [MODE_CTS] = "CTS",
};

/* Key sizes are in bytes, and left out where any is taken. */
static const struct {
	__u16 number, key_size;
	const char *family;
} ciphers[] = {
	{ 1, 16, "IDEA" }, { 2, 24, "DES3" }, { 3, 0, "CAST5" }, { 4, 0, "BLOWFISH" },
	{ 7, 16, "AES" }, { 8, 24, "AES" }, { 9, 32, "AES" }, { 10, 32, "TWOFISH" },
	{ 301, 0, "RC4" }, { 302, 8, "DES" }, { 303, 16, "TWOFISH" }, { 304, 16, "SERPENT" },
	{ 305, 24, "SERPENT" }, { 306, 32, "SERPENT" }, { 307, 0, "RC2" }, { 308, 0, "RC2" },
	{ 309, 16, "SEED" }, { 310, 16, "CAMELLIA" }, { 311, 24, "CAMELLIA" },
	{ 312, 32, "CAMELLIA" }, { 313, 32, "SALSA20" }, { 314, 32, "SALSA20" },
	{ 316, 32, "CHACHA20" }, { 318, 16, "SM4" }, { 319, 16, "ARIA" }, { 320, 24, "ARIA" },
	{ 321, 32, "ARIA" },
};

#define NR_CIPHERS ARRAY_SIZE(ciphers)

/* An AEAD whose message may come in pieces, and ends with its tag. */
#define STREAMING(value) {									\
	{ PAI_AES_GCM_ENC, value }, { PAI_CHACHA20_POLY1305_ENC, value },			\
	{ PAI_AES_OCB_ENC, value }, { PAI_ARIA_GCM_ENC, value }, { PAI_SM4_GCM_ENC, value }, {}	\
}

static int counter_of(const char *family, const char *mode)
{
	char name[PAI_CRYPTO_NAME_SIZE];
	int counter;

	snprintf(name, sizeof(name), "%s_%s_ENC", family, mode ?: "");
	counter = counter_by_name(name);
	snprintf(name, sizeof(name), "OTHER_%s_ENC", family);
	if (counter < 0)
		counter = counter_by_name(name);
	return counter < 0 ? counter_by_name(name + sizeof("OTHER")) : counter;
}

/* By a cipher's place in our table, counted from 1, and its mode. */
static const struct pair *counters(void)
{
	static struct pair pairs[NR_CIPHERS * NR_MODES + 1];

	for (size_t i = 0; i < NR_CIPHERS * NR_MODES && !pairs[i].key; i++)
		pairs[i] = (struct pair){
			NR_MODES + i, counter_of(ciphers[i / NR_MODES].family, modes[i % NR_MODES])
		};
	return pairs;
}

/* OBJECT becomes the handle's mode, and NUMBER its algorithm. Mode 0 only copies. */
static void open_handle(struct program *program)
{
	END_IF(SKIP_EQ, ARG(1), 0);
	step_ends(program, step(program, OP(LOAD32), OBJECT, ARG(1), LAYOUT->cipher_mode));
	step_follow(program, NUMBER, ARG(1), CIPHER_SPEC);
	step(program, OP(LOAD32), NUMBER, NUMBER, 0);
}

/* The counter becomes the one for encryption. */
static void cipher(struct program *program)
{
	static const struct pair stealing[] = {
		{ 4, MODE_CTS }, { 5, MODE_CTS }, { 6, MODE_CTS }, { 7, MODE_CTS }, {}
	};
	struct pair places[NR_CIPHERS + 1] = {};
	size_t other;

	for (size_t i = 0; i < NR_CIPHERS; i++)
		places[i] = (struct pair){ ciphers[i].number, i + 1 };
	open_handle(program);
	END_IF(SKIP_GT, OBJECT, MODE_CTS - 1);
	other = step_skip(program, OP(SKIP_NE), OBJECT, MODE_CBC);
	step(program, OP(LOAD8), SPARE, ARG(1), LAYOUT->cipher_mode + FLAGS_FROM_MODE);
	step_lookup(program, OBJECT, SPARE, stealing, MODE_CBC);
	step_land(program, other);
	step_lookup(program, SPARE, NUMBER, places, 0);
	step(program, OP(SCALE), SPARE, OBJECT, NR_MODES);
	step_lookup(program, COUNTER, SPARE, counters(), PAI_OTHER_CIPHER_ENC);
}

static void decrypting(struct program *program)
{
	step(program, OP(ADD), COUNTER, COUNTER, 1);
	for (const struct pair *pair = counters(); pair->key; pair++)
		may_count(program, pair->value + 1);
	may_count(program, PAI_OTHER_CIPHER_DEC);
}

/* Without an input, the output is changed in place. */
void gcrypt_crypt(struct program *program)
{
	static const struct pair streaming[] = STREAMING(0);
	size_t skip;

	step(program, OP(ADD), BYTES, ARG(3), 0);
	skip = step_skip(program, OP(SKIP_EQ), ARG(4), 0);
	step(program, OP(ADD), BYTES, ARG(5), 0);
	step_land(program, skip);
	END_IF(SKIP_EQ, BYTES, 0);
	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 1);
	if (program->rule->value)
		decrypting(program);
	END_IF(SKIP_NE, OPS, 0);
	step(program, OP(REMEMBER), SPARE, program->rule->value ? ARG(1) : OPS, 0);
}

/* A program that has decrypted may get the tag, and compare it itself. */
void gcrypt_tag(struct program *program)
{
	static const struct pair streaming[] = STREAMING(1);
	size_t encrypted;

	cipher(program);
	step_lookup(program, OPS, COUNTER, streaming, 0);
	encrypted = step(program, OP(RECALL), NUMBER, ARG(1), 0);
	if (!program->rule->value)
		step_ends(program, encrypted);
	decrypting(program);
}

/* Two modes take two keys. */
void gcrypt_cipher_key(struct program *program)
{
	static const struct pair keys[] = { { MODE_XTS, 2 }, { MODE_SIV, 2 }, {} };
	struct pair sizes[NR_CIPHERS + 1] = {};

	for (size_t i = 0; i < NR_CIPHERS; i++)
		sizes[i] = (struct pair){ ciphers[i].number, ciphers[i].key_size };
	open_handle(program);
	step_lookup(program, SPARE, NUMBER, sizes, 0);
	step_field(program, FIELD_KEY_BYTES, SPARE);
	step_lookup(program, NUMBER, OBJECT, keys, 0);
	END_IF(SKIP_EQ, NUMBER, 0);
	step(program, OP(SCALE), SPARE, SPARE, 1);
	step_field(program, FIELD_KEY_BYTES, SPARE);
}
