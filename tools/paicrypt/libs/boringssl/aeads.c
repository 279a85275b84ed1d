// SPDX-License-Identifier: GPL-2.0
/*
 * EVP_AEAD. Nothing in one names its algorithm, so it is known by its address: each has an
 * accessor that refers to it, and its distance from a probe is the same in every process.
 */
#include <limits.h>
#include <stdio.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"
#include "libs/code.h"

#ifdef __aarch64__
#define PROGRAM_COUNTER	PAI_CRYPTO_FROM_REGISTER(32)
#else
#define PROGRAM_COUNTER	PAI_CRYPTO_FROM_REGISTER(16)
#endif

/* The public EVP_AEAD_CTX begins with its EVP_AEAD, and has the tag's size after its state. */
#define STATE_SIZE_MIN	512
#define STATE_SIZE_MAX	1024

/* The commonest come first, which makes them cheapest. TLS's CBC suites count as their cipher. */
static const struct {
	const char *name;
	__u16 counter, key_bytes;
} aeads[] = {
	{ "aes_128_gcm_tls13", PAI_AES_GCM_ENC, 16 },
	{ "aes_256_gcm_tls13", PAI_AES_GCM_ENC, 32 },
	{ "aes_128_gcm", PAI_AES_GCM_ENC, 16 },
	{ "aes_256_gcm", PAI_AES_GCM_ENC, 32 },
	{ "chacha20_poly1305", PAI_CHACHA20_POLY1305_ENC, 32 },
	{ "aes_128_gcm_tls12", PAI_AES_GCM_ENC, 16 },
	{ "aes_256_gcm_tls12", PAI_AES_GCM_ENC, 32 },
	{ "aes_192_gcm", PAI_AES_GCM_ENC, 24 },
	{ "aes_128_gcm_randnonce", PAI_AES_GCM_ENC, 16 },
	{ "aes_256_gcm_randnonce", PAI_AES_GCM_ENC, 32 },
	{ "xchacha20_poly1305", PAI_XCHACHA20_POLY1305_ENC, 32 },
	{ "aes_128_gcm_siv", PAI_AES_GCM_SIV_ENC, 16 },
	{ "aes_256_gcm_siv", PAI_AES_GCM_SIV_ENC, 32 },
	{ "aes_128_ccm_bluetooth", PAI_AES_CCM_ENC, 16 },
	{ "aes_128_ccm_bluetooth_8", PAI_AES_CCM_ENC, 16 },
	{ "aes_128_ccm_matter", PAI_AES_CCM_ENC, 16 },
	{ "aes_128_cbc_sha1_tls", PAI_AES_CBC_ENC, 16 },
	{ "aes_128_cbc_sha1_tls_implicit_iv", PAI_AES_CBC_ENC, 16 },
	{ "aes_128_cbc_sha256_tls", PAI_AES_CBC_ENC, 16 },
	{ "aes_256_cbc_sha1_tls", PAI_AES_CBC_ENC, 32 },
	{ "aes_256_cbc_sha1_tls_implicit_iv", PAI_AES_CBC_ENC, 32 },
	{ "aes_256_cbc_sha384_tls", PAI_AES_CBC_ENC, 32 },
	{ "des_ede3_cbc_sha1_tls", PAI_DES3_CBC_ENC, 24 },
	{ "des_ede3_cbc_sha1_tls_implicit_iv", PAI_DES3_CBC_ENC, 24 },
};

/* @to becomes a known AEAD's counter or key size. The rule's value is the probe's address. */
static void look_up(struct program *program, enum variable to, int direction)
{
	size_t found[MAX_AEADS];

	step(program, OP(LOAD64), POINTER, argument(program, 1), 0);
	step(program, OP(ADD), OBJECT, PROGRAM_COUNTER, -program->rule->value);
	step(program, OP(SCALE), OBJECT, POINTER, -1);
	for (size_t i = 0; i < LAYOUT->nr_aeads; i++) {
		size_t other = step_skip(program, OP(SKIP_NE), OBJECT, LAYOUT->aeads[i].address);
		int row = LAYOUT->aeads[i].row;

		if (to == COUNTER)
			step_counter(program, aeads[row].counter + direction);
		else
			step(program, OP(SET), to, to, aeads[row].key_bytes);
		found[i] = step_skip(program, OP(SKIP_NE), to, 0);
		step_land(program, other);
	}
	for (size_t i = 0; i < LAYOUT->nr_aeads; i++)
		step_land(program, found[i]);
}

static void algorithm(struct program *program)
{
	look_up(program, COUNTER, program->rule->counter - PAI_OTHER_AEAD_ENC);
}

static void key_size(struct program *program)
{
	step(program, OP(SET), NUMBER, NUMBER, 0);
	look_up(program, NUMBER, 0);
	step_field(program, FIELD_KEY_BYTES, NUMBER);
}

/* It takes a second piece of plaintext, such as the type of a TLS 1.3 record. */
static void seal_scatter(struct program *program)
{
	step(program, OP(SCALE), BYTES, argument(program, 11), 1);
	algorithm(program);
}

/* The input ends with the tag. A CBC record's plaintext is unknown until it is decrypted. */
static void open_whole(struct program *program)
{
	algorithm(program);
	END_IF(SKIP_EQ, COUNTER, PAI_AES_CBC_DEC);
	END_IF(SKIP_EQ, COUNTER, PAI_DES3_CBC_DEC);
	step(program, OP(LOAD8), NUMBER, argument(program, 1), LAYOUT->tag_size);
	step(program, OP(SCALE), NUMBER, BYTES, -1);
	step(program, OP(SET), BYTES, BYTES, 0);
	END_IF(SKIP_GT, NUMBER, INT_MAX);
	step(program, OP(ADD), BYTES, NUMBER, 0);
}

static const struct entry entries[] = {
	{ "EVP_AEAD_CTX_seal", WHOLE(PAI_OTHER_AEAD_ENC, algorithm, .length = 8) },
	{ "EVP_AEAD_CTX_seal_scatter", WHOLE(PAI_OTHER_AEAD_ENC, seal_scatter, .length = 9) },
	{ "EVP_AEAD_CTX_open", WHOLE(PAI_OTHER_AEAD_DEC, open_whole, .length = 8) },
	{ "EVP_AEAD_CTX_open_gather", WHOLE(PAI_OTHER_AEAD_DEC, algorithm, .length = 6) },
};

/* A key may be one for HMAC. */
static const struct entry setups[] = {
	{ "EVP_AEAD_CTX_new", SETUP },
	{ "EVP_AEAD_CTX_init", SETUP },
	{ "EVP_AEAD_CTX_init_with_direction", SETUP },
};

/* An accessor may also refer to a lock, or to the AEAD for another CPU. Neither does harm. */
static void learn_addresses(struct plan *plan, struct layout *layout)
{
	for (size_t row = 0; row < ARRAY_SIZE(aeads); row++) {
		__u64 found[3];
		char name[64];
		size_t nr;

		snprintf(name, sizeof(name), "EVP_aead_%s", aeads[row].name);
		nr = boring_references(plan, boring_symbol(plan, name), false, found,
				       ARRAY_SIZE(found));
		while (nr-- && layout->nr_aeads < MAX_AEADS) {
			layout->aeads[layout->nr_aeads].address = found[nr];
			layout->aeads[layout->nr_aeads++].row = row;
		}
	}
}

void boring_add_aeads(struct plan *plan, struct finding *finding)
{
	__u64 open = boring_symbol(plan, "EVP_AEAD_CTX_open");
	struct layout *layout = plan->layout;

	layout->tag_size = boring_load(plan, open, STATE_SIZE_MIN, STATE_SIZE_MAX);
	if (open && layout->tag_size < 0)
		boring_refuse(finding, "its AEAD context does not check out");
	if (boring_symbol(plan, "EVP_AEAD_CTX_sealv") || boring_symbol(plan, "EVP_AEAD_CTX_openv"))
		boring_caveat(finding, "its AEAD calls for vectors are not counted");
	learn_addresses(plan, layout);
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		__u64 start = boring_symbol(plan, entries[i].name);
		struct rule rule = entries[i].rule;
		__u8 code[CODE_LOOKAHEAD];
		bool stepped;

		boring_code(plan, start, code, sizeof(code));
		rule.value = (start + code_cheapest_probe(code, &stepped)) & INT_MAX;
		rule.describe = key_size;
		plan_add(plan, start, &rule);
	}
	boring_add(plan, setups, ARRAY_SIZE(setups));
}
