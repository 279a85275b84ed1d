// SPDX-License-Identifier: GPL-2.0
/* The algorithm and the size of a request. Of a key, only its type is read. */
#include "base/util.h"
#include "libs/kerberos/kerberos.h"
#include "libs/settings.h"

/* In the public krb5_data, krb5_enc_data and krb5_crypto_iov. */
#define DATA_LENGTH		4
#define DATA_BYTES		8
#define CIPHERTEXT_LENGTH	20
#define BUFFER_LENGTH		12
#define BUFFER_SIZE		24

enum buffer_kind { DATA = 2, SIGN_ONLY = 3, STREAM = 7 };

/* A rule has steps for no more. A request with more is a loss. */
#define MAX_BUFFERS		24

/* The two checksums that go with RC4 have negative numbers. */
#define HMAC_MD5_ARCFOUR	-138

enum column { ENCTYPE, CIPHER, KEY_BYTES, OVERHEAD, CHECKSUM, KDF, ITERATIONS, NR_COLUMNS };

/* By IANA's numbers. The overhead is a ciphertext's header and trailer. */
static const __u16 enctypes[][NR_COLUMNS] = {
	{ 1, PAI_DES_CBC_ENC, 8, 12, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 2, PAI_DES_CBC_ENC, 8, 24, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 3, PAI_DES_CBC_ENC, 8, 24, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 4, PAI_DES_CBC_ENC, 8, 0, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 6, PAI_DES3_CBC_ENC, 24, 0, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 8, PAI_DES_CBC_ENC, 8, 28, PAI_OTHER_MAC, KDF_UNKNOWN },
	{ 16, PAI_DES3_CBC_ENC, 24, 28, PAI_HMAC_SHA1, KDF_UNKNOWN },
	{ 17, PAI_AES_CTS_ENC, 16, 28, PAI_HMAC_SHA1, KDF_PBKDF2, 4096 },
	{ 18, PAI_AES_CTS_ENC, 32, 28, PAI_HMAC_SHA1, KDF_PBKDF2, 4096 },
	{ 19, PAI_AES_CTS_ENC, 16, 32, PAI_HMAC_SHA256, KDF_PBKDF2, 32768 },
	{ 20, PAI_AES_CTS_ENC, 32, 40, PAI_HMAC_SHA384, KDF_PBKDF2, 32768 },
	{ 23, PAI_RC4_ENC, 16, 24, PAI_HMAC_MD5, KDF_NT, 1 },
	{ 24, PAI_RC4_ENC, 16, 24, PAI_HMAC_MD5, KDF_NT, 1 },
	{ 25, PAI_CAMELLIA_CTS_ENC, 16, 32, PAI_CAMELLIA_CMAC, KDF_PBKDF2, 32768 },
	{ 26, PAI_CAMELLIA_CTS_ENC, 32, 32, PAI_CAMELLIA_CMAC, KDF_PBKDF2, 32768 },
};

static const struct pair checksums[] = {
	{ 2, PAI_MD4 }, { 7, PAI_MD5 }, { 9, PAI_SHA1 }, { 14, PAI_SHA1 }, { 12, PAI_HMAC_SHA1 },
	{ 15, PAI_HMAC_SHA1 }, { 16, PAI_HMAC_SHA1 }, { 17, PAI_CAMELLIA_CMAC },
	{ 18, PAI_CAMELLIA_CMAC }, { 19, PAI_HMAC_SHA256 }, { 20, PAI_HMAC_SHA384 }, {}
};

/* @to becomes @plus more than the column's value for the type in OBJECT, or than @otherwise. */
static void look_up(struct program *program, enum variable to, enum column column, int otherwise,
		    int plus)
{
	struct pair pairs[ARRAY_SIZE(enctypes) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(enctypes); i++)
		pairs[i] = (struct pair){ enctypes[i][ENCTYPE], enctypes[i][column] + plus };
	step_lookup(program, to, OBJECT, pairs, otherwise + plus);
}

static void read_cipher(struct program *program, bool decrypts)
{
	step(program, OP(LOAD32), OBJECT, argument(program, 2), KEY_ENCTYPE);
	look_up(program, COUNTER, CIPHER, PAI_OTHER_CIPHER_ENC, decrypts);
}

static void read_length(struct program *program, int offset)
{
	step(program, OP(LOAD32), BYTES, argument(program, program->rule->context), offset);
}

/* A peer may send a ciphertext that is shorter than its overhead. */
static void take_overhead(struct program *program)
{
	size_t too_short;

	look_up(program, NUMBER, OVERHEAD, 0, 0);
	step(program, OP(SCALE), NUMBER, BYTES, -1);
	step(program, OP(SET), BYTES, BYTES, 0);
	too_short = step_skip(program, OP(SKIP_GT), NUMBER, INT32_MAX);
	step(program, OP(ADD), BYTES, NUMBER, 0);
	step_land(program, too_short);
}

/* Adds up the data, and buffers of @also. A stream is a whole ciphertext, and stands for all. */
static void read_buffers(struct program *program, enum buffer_kind also)
{
	int buffers = program->rule->context;
	struct exits streams = {};

	for (int i = 0; i < MAX_BUFFERS; i++) {
		size_t taken = 0, other;

		END_IF(SKIP_EQ, argument(program, buffers + 1), i);
		step(program, OP(LOAD32), NUMBER, argument(program, buffers), i * BUFFER_SIZE);
		step(program, OP(LOAD32), SPARE, argument(program, buffers),
		     i * BUFFER_SIZE + BUFFER_LENGTH);
		if (also == STREAM)
			exits_add(&streams, step_skip(program, OP(SKIP_EQ), NUMBER, STREAM));
		if (also == SIGN_ONLY)
			taken = step_skip(program, OP(SKIP_EQ), NUMBER, SIGN_ONLY);
		other = step_skip(program, OP(SKIP_NE), NUMBER, DATA);
		if (also == SIGN_ONLY)
			step_land(program, taken);
		step(program, OP(SCALE), BYTES, SPARE, 1);
		step_land(program, other);
	}
	END_IF(SKIP_EQ, argument(program, buffers + 1), MAX_BUFFERS);
	step(program, OP(SET), OPS, OPS, PAI_CRYPTO_MAX_OPS + 1);
	if (also != STREAM)
		return;
	exits_land(program, &streams);
	step(program, OP(ADD), BYTES, SPARE, 0);
	take_overhead(program);
}

void kerberos_encrypt(struct program *program)
{
	read_cipher(program, false);
	read_length(program, DATA_LENGTH);
}

void kerberos_decrypt(struct program *program)
{
	read_cipher(program, true);
	read_length(program, CIPHERTEXT_LENGTH);
	take_overhead(program);
}

void kerberos_encrypt_buffers(struct program *program)
{
	read_cipher(program, false);
	read_buffers(program, DATA);
}

void kerberos_decrypt_buffers(struct program *program)
{
	read_cipher(program, true);
	read_buffers(program, STREAM);
}

void kerberos_rc4_buffers(struct program *program)
{
	read_buffers(program, DATA);
}

/* Type 0 asks for the one that goes with the key. */
static void read_checksum(struct program *program)
{
	size_t other;

	step(program, OP(INT), NUMBER, argument(program, 2), 0);
	step_lookup(program, COUNTER, NUMBER, checksums, PAI_OTHER_MAC);
	step_counter_if(program, NUMBER, HMAC_MD5_ARCFOUR, PAI_HMAC_MD5);
	step_counter_if(program, NUMBER, HMAC_MD5_ARCFOUR + 1, PAI_HMAC_MD5);
	other = step_skip(program, OP(SKIP_NE), NUMBER, 0);
	END_IF(SKIP_EQ, argument(program, 3), 0);
	step(program, OP(LOAD32), OBJECT, argument(program, 3), KEY_ENCTYPE);
	look_up(program, COUNTER, CHECKSUM, PAI_OTHER_MAC, 0);
	step_land(program, other);
}

void kerberos_checksum(struct program *program)
{
	read_checksum(program);
	read_length(program, DATA_LENGTH);
}

void kerberos_checksum_buffers(struct program *program)
{
	read_checksum(program);
	read_buffers(program, SIGN_ONLY);
}

void kerberos_key_size(struct program *program)
{
	step(program, OP(LOAD32), OBJECT, argument(program, 2), KEY_ENCTYPE);
	look_up(program, NUMBER, KEY_BYTES, 0, 0);
	step_field(program, FIELD_KEY_BYTES, NUMBER);
}

/* PBKDF2's parameters, if it is given any, are its iterations: four bytes, the highest first. */
void kerberos_string_to_key(struct program *program)
{
	step(program, OP(INT), OBJECT, argument(program, 2), 0);
	look_up(program, NUMBER, ITERATIONS, 0, 0);
	step_field(program, FIELD_COST, NUMBER);
	look_up(program, NUMBER, KDF, 0, 0);
	step_field(program, FIELD_KDF, NUMBER);
	END_IF(SKIP_NE, NUMBER, KDF_PBKDF2);
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 5), 0));
	step(program, OP(LOAD32), NUMBER, POINTER, DATA_LENGTH);
	END_IF(SKIP_NE, NUMBER, 4);
	step_follow(program, POINTER, POINTER, DATA_BYTES);
	for (int i = 0; i < 4; i++) {
		step(program, OP(LOAD8), NUMBER, POINTER, i);
		step(program, OP(SCALE), BYTES, NUMBER, 256);
	}
	step_field(program, FIELD_COST, BYTES);
}
