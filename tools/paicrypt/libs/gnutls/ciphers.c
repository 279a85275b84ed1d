// SPDX-License-Identifier: GPL-2.0
/* Ciphers, as programs call them and in TLS's records; and the MACs that are no HMACs. */
#include "libs/gnutls/gnutls.h"

#define NULL_CIPHER	1
#define LAST_HMAC	200
#define VECTOR_SIZE	16
#define VECTOR_LENGTH	8
#define MAX_VECTORS	32
/* A ticket also has its key's name, an IV, a length and a MAC. */
#define TICKET_OVERHEAD	(16 + 16 + 2 + 20)
#define TICKET_KEY_SIZE	32

#define DECRYPTS	(program->rule->value)

static const struct pair ciphers[] = {
	{ NULL_CIPHER, 0 },
	{ 2, PAI_RC4_ENC }, { 6, PAI_RC4_ENC }, { 17, PAI_RC2_ENC },
	{ 3, PAI_DES3_CBC_ENC }, { 18, PAI_DES_CBC_ENC },
	{ 4, PAI_AES_CBC_ENC }, { 5, PAI_AES_CBC_ENC }, { 9, PAI_AES_CBC_ENC },
	{ 10, PAI_AES_GCM_ENC }, { 11, PAI_AES_GCM_ENC }, { 39, PAI_AES_GCM_ENC },
	{ 19, PAI_AES_CCM_ENC }, { 20, PAI_AES_CCM_ENC },
	{ 21, PAI_AES_CCM_ENC }, { 22, PAI_AES_CCM_ENC },
	{ 29, PAI_AES_CFB_ENC }, { 30, PAI_AES_CFB_ENC }, { 31, PAI_AES_CFB_ENC },
	{ 44, PAI_AES_CFB_ENC }, { 45, PAI_AES_CFB_ENC }, { 46, PAI_AES_CFB_ENC },
	{ 32, PAI_AES_XTS_ENC }, { 33, PAI_AES_XTS_ENC },
	{ 37, PAI_AES_SIV_ENC }, { 38, PAI_AES_SIV_ENC },
	{ 42, PAI_AES_GCM_SIV_ENC }, { 43, PAI_AES_GCM_SIV_ENC },
	{ 7, PAI_CAMELLIA_CBC_ENC }, { 8, PAI_CAMELLIA_CBC_ENC }, { 12, PAI_CAMELLIA_CBC_ENC },
	{ 15, PAI_OTHER_CAMELLIA_ENC }, { 16, PAI_OTHER_CAMELLIA_ENC },
	{ 13, PAI_SALSA20_ENC }, { 14, PAI_SALSA20_ENC },
	{ 35, PAI_CHACHA20_ENC }, { 36, PAI_CHACHA20_ENC }, { 23, PAI_CHACHA20_POLY1305_ENC },
	{}
};

static const struct pair macs[] = {
	{ 201, PAI_UMAC }, { 202, PAI_UMAC }, { 203, PAI_AES_CMAC }, { 204, PAI_AES_CMAC },
	{ 205, PAI_AES_GMAC }, { 206, PAI_AES_GMAC }, { 207, PAI_AES_GMAC }, {}
};

/* OBJECT becomes the cipher's entry, and the counter the one for encrypting with it. */
static void find_cipher(struct program *program, int offset)
{
	step(program, OP(LOAD64), OBJECT, argument(program, program->rule->context), offset);
	step(program, OP(LOAD32), NUMBER, OBJECT, ENTRY_ID);
	step_lookup(program, COUNTER, NUMBER, ciphers, program->rule->counter);
	END_IF(SKIP_EQ, COUNTER, 0);
	for (const struct pair *cipher = ciphers + 1; cipher->key; cipher++)
		may_count(program, cipher->value + 1);
	may_count(program, program->rule->counter + 1);
	if (DECRYPTS)
		step(program, OP(ADD), COUNTER, COUNTER, 1);
}

/* An AEAD's message is finished by its tag, whose call is the same both ways. */
void gnutls_update(struct program *program)
{
	/* It may only ask for a size, or have no data. */
	step_counter_if(program, OPS, 0, 0);
	step_counter_if(program, BYTES, 0, 0);
	END_IF(SKIP_EQ, COUNTER, 0);
	find_cipher(program, HANDLE_CIPHER);
	step_ends(program, step(program, OP(LOAD16), NUMBER, OBJECT, CIPHER_TAG_SIZE));
	step(program, OP(SET), OPS, OPS, 0);
	if (DECRYPTS)
		step(program, OP(REMEMBER), NUMBER, argument(program, 1), 0);
}

void gnutls_tag(struct program *program)
{
	find_cipher(program, HANDLE_CIPHER);
	step(program, OP(RECALL), NUMBER, argument(program, 1), 0);
	step(program, OP(SCALE), COUNTER, NUMBER, 1);
}

/* A ciphertext includes its tag, whose size is the cipher's unless the call gives one. */
void gnutls_message(struct program *program)
{
	size_t given;

	find_cipher(program, HANDLE_CIPHER);
	if (!DECRYPTS)
		return;
	step(program, OP(ADD), NUMBER, argument(program, 6), 0);
	given = step_skip(program, OP(SKIP_NE), NUMBER, 0);
	step(program, OP(LOAD16), NUMBER, OBJECT, CIPHER_TAG_SIZE);
	step_land(program, given);
	nettle_take_bytes(program, NUMBER);
}

/* The rule's key is the argument with the pieces, and their number follows it. */
void gnutls_vector(struct program *program)
{
	find_cipher(program, HANDLE_CIPHER);
	step(program, OP(ADD), POINTER, argument(program, program->rule->key), 0);
	step_ends(program,
		  step(program, OP(INT), OBJECT, argument(program, program->rule->key + 1), 0));
	for (int i = 0; i < MAX_VECTORS; i++) {
		step(program, OP(LOAD64), NUMBER, POINTER, i * VECTOR_SIZE + VECTOR_LENGTH);
		step(program, OP(SCALE), BYTES, NUMBER, 1);
		step_ends(program, step(program, OP(ADD), OBJECT, OBJECT, -1));
	}
	/* The module refuses this, and so reports the call as lost. */
	step(program, OP(SET), OPS, OPS, PAI_CRYPTO_MAX_OPS + 1);
}

/* Returns the step that passes over what follows, if the session's version is @how TLS 1.3. */
static size_t skip_by_version(struct program *program, enum pai_crypto_opcode how)
{
	step_follow(program, POINTER, argument(program, 1), GNUTLS->version);
	step(program, OP(LOAD32), NUMBER, POINTER, ENTRY_ID);
	return step_skip(program, how, NUMBER, TLS_1_3);
}

/* In TLS 1.3 the plaintext includes the record's type and its padding. */
void gnutls_record(struct program *program)
{
	find_cipher(program, EPOCH_CIPHER);
	if (!DECRYPTS) {
		step_ends(program, skip_by_version(program, OP(SKIP_NE)));
		step(program, OP(SCALE), BYTES, argument(program, 4), 1);
		step(program, OP(ADD), BYTES, BYTES, 1);
		return;
	}
	step(program, OP(LOAD32), BYTES, argument(program, 2), DATUM_SIZE);
	step(program, OP(LOAD16), NUMBER, OBJECT, CIPHER_TAG_SIZE);
	nettle_take_bytes(program, NUMBER);
	step_ends(program, skip_by_version(program, OP(SKIP_EQ)));
	step(program, OP(LOAD16), NUMBER, OBJECT, CIPHER_EXPLICIT_IV);
	nettle_take_bytes(program, NUMBER);
}

void gnutls_ticket(struct program *program)
{
	step(program, OP(LOAD32), BYTES, argument(program, 2), DATUM_SIZE);
	if (!DECRYPTS)
		return;
	step(program, OP(SET), NUMBER, NUMBER, TICKET_OVERHEAD);
	nettle_take_bytes(program, NUMBER);
}

/* A handle and an epoch have their cipher at the same offset. */
void gnutls_cipher_key(struct program *program)
{
	_Static_assert(HANDLE_CIPHER == EPOCH_CIPHER, "they need a rule each");

	step_follow(program, OBJECT, argument(program, program->rule->context), HANDLE_CIPHER);
	step_load_field(program, FIELD_KEY_BYTES, OP(LOAD16), OBJECT, CIPHER_KEY_SIZE);
}

void gnutls_ticket_key(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, TICKET_KEY_SIZE);
}

/* The first argument is a handle, which begins with its entry; or without a context, an ID. */
void gnutls_mac(struct program *program)
{
	size_t other;

	if (program->rule->context) {
		step_follow(program, OBJECT, argument(program, 1), 0);
		step(program, OP(LOAD32), NUMBER, OBJECT, MAC_ID);
	} else {
		step(program, OP(INT), NUMBER, argument(program, 1), 0);
	}
	other = step_skip(program, OP(SKIP_GT), NUMBER, LAST_HMAC);
	step_ends(program, step(program, OP(SET), COUNTER, COUNTER, 0));
	step_land(program, other);
	step_lookup(program, COUNTER, NUMBER, macs, PAI_OTHER_MAC);
}
