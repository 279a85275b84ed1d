// SPDX-License-Identifier: GPL-2.0
/* Public keys. Each action has one function, whose first argument is the algorithm. */
#include "base/util.h"
#include "libs/gnutls/gnutls.h"
#include "libs/names.h"
#include "model/counters.h"

/* What gives a key its size: its first number, which is a modulus, or its curve. */
enum size { FIXED, MODULUS, CURVE };

/* The counters for signing, for encrypting, deriving or encapsulating, and for a new key. */
static const struct algorithm {
	__u16 id;
	enum size size;
	__u16 sign, exchange, generate;
	const char *set;
} algorithms[] = {
	{ 1, MODULUS, PAI_RSA_SIGN, PAI_RSA_ENC, PAI_RSA_KEYGEN },
	{ 2, MODULUS, PAI_DSA_SIGN, 0, PAI_DSA_KEYGEN },
	{ 3, MODULUS, 0, PAI_DH, PAI_DH_KEYGEN },
	{ 4, CURVE, PAI_ECDSA_SIGN, PAI_ECDH, PAI_ECDH_KEYGEN },
	{ 5, FIXED, 0, PAI_X25519, PAI_X25519_KEYGEN },
	{ 6, MODULUS, PAI_RSA_SIGN, 0, PAI_RSA_KEYGEN },
	{ 7, FIXED, PAI_ED25519_SIGN, 0, PAI_ED25519_KEYGEN },
	{ 8, FIXED, PAI_ECRDSA_SIGN },
	{ 9, FIXED, PAI_ECRDSA_SIGN },
	{ 10, FIXED, PAI_ECRDSA_SIGN },
	{ 11, FIXED, 0, PAI_X448, PAI_X448_KEYGEN },
	{ 12, FIXED, PAI_ED448_SIGN, 0, PAI_ED448_KEYGEN },
	{ 13, MODULUS, 0, PAI_RSA_ENC, PAI_RSA_KEYGEN },
	{ 14, FIXED, 0, PAI_ML_KEM_ENCAP, PAI_ML_KEM_KEYGEN, "ML-KEM-768" },
	{ 15, FIXED, PAI_ML_DSA_SIGN, 0, PAI_ML_DSA_KEYGEN, "ML-DSA-44" },
	{ 16, FIXED, PAI_ML_DSA_SIGN, 0, PAI_ML_DSA_KEYGEN, "ML-DSA-65" },
	{ 17, FIXED, PAI_ML_DSA_SIGN, 0, PAI_ML_DSA_KEYGEN, "ML-DSA-87" },
	{ 18, FIXED, 0, PAI_ML_KEM_ENCAP, PAI_ML_KEM_KEYGEN, "ML-KEM-1024" },
};

static const struct pair curve_bits[] = {
	{ 1, 224 }, { 2, 256 }, { 3, 384 }, { 4, 521 }, { 5, 192 }, {}
};

/* 0 unless the algorithm has a counter of the same kind as @other. */
static unsigned int counter_for(const struct algorithm *algorithm, enum gnutls_action action,
				unsigned int other)
{
	unsigned int counter = action == GENERATE ? algorithm->generate :
			       action == SIGN || action == VERIFY ? algorithm->sign :
			       algorithm->exchange;

	if (!counter || counter_kind(counter) != counter_kind(other))
		return 0;
	return counter + (action == VERIFY || action == DECRYPT || action == DECAPSULATE);
}

void gnutls_public_key(struct program *program)
{
	const struct rule *rule = program->rule;
	struct pair counters[ARRAY_SIZE(algorithms) + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(algorithms); i++) {
		counters[i].key = algorithms[i].id;
		counters[i].value = counter_for(&algorithms[i], rule->value, rule->counter) ?:
				    rule->counter;
	}
	step(program, OP(INT), NUMBER, argument(program, 1), 0);
	step_lookup(program, COUNTER, NUMBER, counters, rule->counter);
}

/* A key that is yet to be made has its curve, or for RSA its size, in the second argument. */
void gnutls_key_size(struct program *program)
{
	struct pair sets[ARRAY_SIZE(algorithms) + 1] = {}, sizes[ARRAY_SIZE(algorithms) + 1] = {};
	bool is_new = program->rule->value == GENERATE;
	size_t other;

	for (size_t i = 0; i < ARRAY_SIZE(algorithms); i++) {
		const struct algorithm *each = &algorithms[i];

		sets[i] = (struct pair){ each->id, parameter_set_by_name(each->set ?: "") };
		sizes[i] = (struct pair){ each->id, each->size };
	}
	step(program, OP(INT), OBJECT, argument(program, 1), 0);
	step_lookup(program, NUMBER, OBJECT, sets, 0);
	step_field(program, FIELD_PARAMETER_SET, NUMBER);
	if (!program->rule->key)
		return;
	step_lookup(program, POINTER, OBJECT, sizes, FIXED);
	step(program, OP(ADD), OBJECT, argument(program, program->rule->key), 0);

	other = step_skip(program, OP(SKIP_NE), POINTER, CURVE);
	if (is_new)
		step(program, OP(INT), NUMBER, argument(program, 2), 0);
	else
		step(program, OP(LOAD32), NUMBER, OBJECT, KEY_CURVE);
	step_lookup(program, SPARE, NUMBER, curve_bits, 0);
	nettle_nist_curve(program);
	step_land(program, other);

	END_IF(SKIP_NE, POINTER, MODULUS);
	if (is_new) {
		other = step_skip(program, OP(SKIP_NE), COUNTER, PAI_RSA_KEYGEN);
		step(program, OP(INT), NUMBER, argument(program, 2), 0);
		step_field(program, FIELD_KEY_BITS, NUMBER);
		step_land(program, other);
		END_IF(SKIP_EQ, COUNTER, PAI_RSA_KEYGEN);
	}
	step_follow(program, OBJECT, OBJECT, 0);
	nettle_integer_bits(program, 0);
}
