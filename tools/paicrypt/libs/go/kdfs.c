// SPDX-License-Identifier: GPL-2.0
/* KDFs count as their hashes. Those for passwords also tell their costs. */
#include "libs/go/go.h"

static void parameter_field(struct program *program, enum field field, int number)
{
	go_parameter(program, NUMBER, number, 0);
	/* The upper half of a small parameter's register is undefined. */
	if (CALL->rule->takes[number - 1] == 's')
		step(program, OP(INT), NUMBER, NUMBER, 0);
	step_field(program, field, NUMBER);
}

static void cost(struct program *program)
{
	step_set_field(program, FIELD_KDF, program->rule->value);
	parameter_field(program, FIELD_COST, CALL->rule->key);
}

static void cost_and_memory(struct program *program)
{
	cost(program);
	parameter_field(program, FIELD_MEMORY, CALL->rule->key + 1);
}

/* Its modes are numbered as in RFC 9106. */
static void argon2(struct program *program)
{
	cost_and_memory(program);
	go_parameter(program, NUMBER, 1, 0);
	step(program, OP(ADD), NUMBER, NUMBER, KDF_ARGON2D);
	step_field(program, FIELD_KDF, NUMBER);
}

#define KDF(name, how, hides) { 0, PROBE(EVENT) | PROBE(STAYS) | (hides), .purpose = FOR_KDF, \
				.describe = (how), .value = KDF_##name }

const struct go_rule go_kdfs[] = {
	{ "x/pbkdf2.Key", KDF(PBKDF2, cost, 0), "33111", .key = 3, .wraps = true },
	/* A generic's first parameter is a dictionary. */
	{ "pbkdf2.Key[go.shape.%]", KDF(PBKDF2, cost, 0), "112311", .key = 5 },
	{ "x/scrypt.Key", KDF(SCRYPT, cost_and_memory, 0), "331111", .key = 3 },
	{ "x/argon2.deriveKey", KDF(ARGON2D, argon2, 0), "13333ssss", .key = 6 },
	{ "x/bcrypt.bcrypt", KDF(BCRYPT, cost, RULE_HIDES), "313", .key = 2 },
	{ "x/openpgp/s2k.Iterated", KDF(S2K, cost, 0), "32331", .key = 5 },
	{ "x/ssh/internal/bcrypt_pbkdf.bcryptHash", HIDES },

	/* These have HMAC's writes inlined, which would pass for those of SHA-3 itself. */
	{ "fips/hkdf.Extract[go.% fips/hkdf.Expand[go.% fips/pbkdf2.Key[go.% fips/tls12.pHash[go.%",
	  HIDES },
	{ "fips/hkdf.Extract[go.% fips/hkdf.Expand[go.% fips/pbkdf2.Key[go.% fips/tls12.pHash[go.%",
	  SERVES(FOR_KDF), .callee = "fips/hmac.(*HMAC).Sum" },

	{ "x/hkdf.% fips/hkdf.% fips/tls12.% fips/tls13.% tls.pHash", SERVES(FOR_KDF) },
	{ "x509.rfc1423Algo.deriveKey x/pkcs12.pbkdf x/openpgp/s2k.Salted", SERVES(FOR_KDF) },
	{ "x/ssh/internal/bcrypt_pbkdf.Key x/ssh.generateKeyMaterial", SERVES(FOR_KDF) },
	{}
};
