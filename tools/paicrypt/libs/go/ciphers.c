// SPDX-License-Identifier: GPL-2.0
/*
 * Ciphers. A mode holds its block cipher in an interface, whose type says which it is.
 * Single blocks of AES have no probe: modes without assembly would trap at each of them,
 * and take a hundred times as long.
 */
#include "libs/go/go.h"

#define AES_TYPES	"fips/aes.Block aes.aesCipher%"
#define TAG_SIZE	16

enum mode { ECB, CBC, CTR, CFB, OFB, XTS, GCM, NR_MODES };
enum family { AES, DES, DES3, BLOWFISH, CAST5, TWOFISH, RC2 };

/* The first stands for any mode that has no counter of its own. */
static const struct {
	__u16 other, modes[NR_MODES];
	__u8 key_bytes;
} families[] = {
	[AES] = { PAI_OTHER_AES_ENC, {
		[CBC] = PAI_AES_CBC_ENC, PAI_AES_CTR_ENC, PAI_AES_CFB_ENC, PAI_AES_OFB_ENC,
		PAI_AES_XTS_ENC, PAI_AES_GCM_ENC } },
	[DES] = { PAI_OTHER_DES_ENC, { [CBC] = PAI_DES_CBC_ENC, PAI_DES_CTR_ENC }, 8 },
	[DES3] = { PAI_OTHER_DES3_ENC, { [CBC] = PAI_DES3_CBC_ENC, PAI_DES3_CTR_ENC }, 24 },
	[BLOWFISH] = { PAI_OTHER_BLOWFISH_ENC, {
		[CBC] = PAI_BLOWFISH_CBC_ENC, PAI_BLOWFISH_CTR_ENC } },
	[CAST5] = { PAI_OTHER_CAST5_ENC, { [CBC] = PAI_CAST5_CBC_ENC, PAI_CAST5_CTR_ENC } },
	[TWOFISH] = { PAI_OTHER_TWOFISH_ENC, {
		[CBC] = PAI_TWOFISH_CBC_ENC, PAI_TWOFISH_CTR_ENC, [XTS] = PAI_TWOFISH_XTS_ENC } },
	[RC2] = { PAI_RC2_ENC },
};

static bool decrypts(const struct program *program)
{
	return program->rule->counter == PAI_OTHER_CIPHER_DEC ||
	       program->rule->counter == PAI_OTHER_AEAD_DEC;
}

static void count_family(struct program *program, struct go_value block, const struct go_case *is)
{
	unsigned int counter = families[is->value].modes[program->rule->value] ?:
			       families[is->value].other;

	step_counter(program, counter + decrypts(program));
	if (program->rule->value == CFB)
		may_count(program, counter + 1);
}

/* The schedule has four words for each round and one more, and a key six words fewer. */
static void aes_key(struct program *program, struct go_value block, const char *rounds)
{
	int twice = program->rule->value == XTS ? 2 : 1;

	if (go_load(program, SPARE, block, rounds, 0)) {
		step(program, OP(SET), NUMBER, NUMBER, 4);
		step(program, OP(SCALE), SPARE, NUMBER, 4);
	} else if (!go_load(program, SPARE, block, "l", 0) &&
		   !go_load(program, SPARE, block, "ks", 1) &&
		   !go_load(program, SPARE, block, "enc", 1)) {
		return;
	}
	step(program, OP(SET), NUMBER, NUMBER, -28 * twice);
	step(program, OP(SCALE), SPARE, NUMBER, twice);
	step_field(program, FIELD_KEY_BYTES, SPARE);
}

static void size_family(struct program *program, struct go_value block, const struct go_case *is)
{
	if (is->value == AES)
		aes_key(program, block, "rounds");
	else if (families[is->value].key_bytes)
		step_set_field(program, FIELD_KEY_BYTES, families[is->value].key_bytes);
}

static bool switch_block(struct program *program,
			 void (*then)(struct program *, struct go_value, const struct go_case *))
{
	static const char *const fields[NR_MODES] = {
		[CBC] = "b", "b", "b", "b", "k1", "cipher"
	};
	const struct go_case blocks[] = {
		{ AES_TYPES, then, AES },
		{ "des.desCipher", then, DES },
		{ "des.tripleDESCipher", then, DES3 },
		{ "x/blowfish.Cipher", then, BLOWFISH },
		{ "x/cast5.Cipher", then, CAST5 },
		{ "x/twofish.Cipher", then, TWOFISH },
		{ "x/pkcs12/internal/rc2.rc2Cipher", then, RC2 },
		{}
	};

	return go_switch(program, go_key(program), fields[program->rule->value], blocks);
}

static void with_data(struct program *program)
{
	size_t some = step_skip(program, OP(SKIP_NE), BYTES, 0);

	step(program, OP(SET), OPS, OPS, 0);
	step_land(program, some);
}

static void less_tag(struct program *program)
{
	if (CALL->rule->type) {
		go_need(program, NUMBER, go_key(program), "tagSize", 0);
		go_subtract_number(program);
	} else {
		go_subtract(program, TAG_SIZE);
	}
}

static void read_mode(struct program *program)
{
	size_t encrypts;

	if (program->rule->value != GCM)
		with_data(program);
	else if (decrypts(program))
		less_tag(program);
	if (!switch_block(program, count_family))
		go_fail(CALL->go, CALL->function, "keeps its cipher in an unknown layout");
	if (program->rule->value != CFB)
		return;
	may_count(program, PAI_OTHER_CIPHER_DEC);
	go_need(program, NUMBER, go_key(program), "decrypt", 0);
	encrypts = step_skip(program, OP(SKIP_EQ), NUMBER, 0);
	step(program, OP(ADD), COUNTER, COUNTER, 1);
	step_land(program, encrypts);
}

static void describe_mode(struct program *program)
{
	switch_block(program, size_family);
}

static void describe_aes(struct program *program)
{
	aes_key(program, go_key(program), program->rule->value == GCM ? "cipher.rounds" : "b.rounds");
}

static void describe_fixed(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, program->rule->value);
}

#define MODE(counter, mode)	{ PAI_OTHER_##counter, COUNTS, read_mode, \
				  .describe = describe_mode, .value = (mode) }
#define AES(counter, read, mode) { PAI_AES_##counter, COUNTS, read, \
				   .describe = describe_aes, .value = (mode) }
#define FIXED(counter, read, key) { PAI_##counter, COUNTS, read, \
				    .describe = describe_fixed, .value = (key) }
#define BLOCK(type, counter, size, key)							\
	{ type ".Encrypt", { PAI_##counter##_ENC, COUNTS, .block = (size),		\
			     .describe = describe_fixed, .value = (key) } },		\
	{ type ".Decrypt", { PAI_##counter##_DEC, COUNTS, .block = (size),		\
			     .describe = describe_fixed, .value = (key) } }

const struct go_rule go_ciphers[] = {
	{ "fips/aes/gcm.seal", AES(GCM_ENC, NULL, GCM), "31333", 4, 2, "fips/aes/gcm.GCM" },
	{ "fips/aes/gcm.open", AES(GCM_DEC, NULL, GCM), "31333", 1, 2, "fips/aes/gcm.GCM" },
	{ "aes.(*gcmAsm).Seal", AES(GCM_ENC, NULL, GCM), "13333", 4, 1, "aes.gcmAsm" },
	{ "aes.(*gcmAsm).Open", AES(GCM_DEC, less_tag, GCM), "13333", 4, 1, "aes.gcmAsm" },
	{ "fips/aes.(*CBCEncrypter).CryptBlocks", AES(CBC_ENC, with_data, CBC), "133", 3, 1,
	  "fips/aes.CBCEncrypter" },
	{ "fips/aes.(*CBCDecrypter).CryptBlocks", AES(CBC_DEC, with_data, CBC), "133", 3, 1,
	  "fips/aes.CBCDecrypter" },
	{ "fips/aes.(*CTR).XORKeyStreamAt", AES(CTR_ENC, with_data, CTR), "1331", 3, 1,
	  "fips/aes.CTR" },

	{ "cipher.(*gcm).Seal cipher.(*gcmFallback).Seal", MODE(AEAD_ENC, GCM), "13333", 4, 1,
	  "cipher.gcm cipher.gcmFallback" },
	{ "cipher.(*gcm).Open cipher.(*gcmFallback).Open", MODE(AEAD_DEC, GCM), "13333", 4, 1,
	  "cipher.gcm cipher.gcmFallback" },
	{ "cipher.(*cbcEncrypter).CryptBlocks", MODE(CIPHER_ENC, CBC), "133", 3, 1,
	  "cipher.cbcEncrypter" },
	{ "cipher.(*cbcDecrypter).CryptBlocks", MODE(CIPHER_DEC, CBC), "133", 3, 1,
	  "cipher.cbcDecrypter" },
	{ "cipher.(*ctr).XORKeyStream", MODE(CIPHER_ENC, CTR), "133", 3, 1, "cipher.ctr" },
	{ "cipher.(*cfb).XORKeyStream", MODE(CIPHER_ENC, CFB), "133", 3, 1, "cipher.cfb" },
	{ "cipher.(*ofb).XORKeyStream", MODE(CIPHER_ENC, OFB), "133", 3, 1, "cipher.ofb" },
	{ "x/xts.(*Cipher).Encrypt", MODE(CIPHER_ENC, XTS), "1331", 3, 1, "x/xts.Cipher" },
	{ "x/xts.(*Cipher).Decrypt", MODE(CIPHER_DEC, XTS), "1331", 3, 1, "x/xts.Cipher" },

	BLOCK("des.(*desCipher)", DES_ECB, 8, 8),
	BLOCK("des.(*tripleDESCipher)", DES3_ECB, 8, 24),
	BLOCK("x/blowfish.(*Cipher)", BLOWFISH_ECB, 8, 0),
	BLOCK("x/cast5.(*Cipher)", CAST5_ECB, 8, 0),
	BLOCK("x/twofish.(*Cipher)", TWOFISH_ECB, 16, 0),
	BLOCK("x/pkcs12/internal/rc2.(*rc2Cipher)", RC2, 8, 0),
	{ "x/tea.(*tea).Encrypt x/xtea.encryptBlock",
	  { PAI_OTHER_CIPHER_ENC, COUNTS, .block = 8 } },
	{ "x/tea.(*tea).Decrypt x/xtea.decryptBlock",
	  { PAI_OTHER_CIPHER_DEC, COUNTS, .block = 8 } },

	{ "rc4.(*Cipher).XORKeyStream", FIXED(RC4_ENC, with_data, 0), "133", 3 },
	{ "x/chacha20.(*Cipher).XORKeyStream", FIXED(CHACHA20_ENC, with_data, 32), "133", 3 },
	{ "x/salsa20.XORKeyStream", FIXED(SALSA20_ENC, with_data, 32), "3331", 2 },
	{ "x/chacha20poly1305.(*chacha20poly1305).Seal", FIXED(CHACHA20_POLY1305_ENC, NULL, 32),
	  "13333", 4 },
	{ "x/chacha20poly1305.(*chacha20poly1305).Open", FIXED(CHACHA20_POLY1305_DEC, less_tag, 32),
	  "13333", 4 },
	{ "x/chacha20poly1305.(*xchacha20poly1305).Seal", FIXED(XCHACHA20_POLY1305_ENC, NULL, 32),
	  "13333", 4 },
	{ "x/chacha20poly1305.(*xchacha20poly1305).Open",
	  FIXED(XCHACHA20_POLY1305_DEC, less_tag, 32), "13333", 4 },
	{ "x/nacl/secretbox.Seal", FIXED(XSALSA20_POLY1305_ENC, NULL, 32), "3311", 2 },
	{ "x/nacl/secretbox.Open", FIXED(XSALSA20_POLY1305_DEC, less_tag, 32), "3311", 2 },
	{ "x/nacl/box.sealNonce", HIDES },
	{}
};
