// SPDX-License-Identifier: GPL-2.0
/* libsodium's password hashes. Their costs are arguments, or head the string to be checked. */
#include <string.h>

#include "libs/settings.h"
#include "libs/sodium/sodium.h"

/* The rule's key is the argument with the passes. The memory follows, in bytes. */
static void argon2_arguments(struct program *program)
{
	step_set_field(program, FIELD_KDF, program->rule->value);
	step_field(program, FIELD_COST, argument(program, program->rule->key));
	step(program, OP(SHIFT), NUMBER, argument(program, program->rule->key + 1), 10);
	step_field(program, FIELD_MEMORY, NUMBER);
}

static void pass_over(struct program *program, const char *text)
{
	struct exits otherwise = {};

	setting_match(program, 0, text, &otherwise);
	exits_end(program, &otherwise);
	step(program, OP(ADD), POINTER, POINTER, strlen(text));
}

/* A string without the method's prefix is refused, and nothing is hashed. */
static void begin_string(struct program *program, const char *prefix)
{
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 1), 0));
	pass_over(program, prefix);
	step_set_field(program, FIELD_KDF, program->rule->value);
}

static void argon2_string(struct program *program)
{
	begin_string(program, program->rule->value == KDF_ARGON2I ? "$argon2i$" : "$argon2id$");
	pass_over(program, "v=19$m=");
	setting_decimal(program, true);
	step_field(program, FIELD_MEMORY, OBJECT);
	pass_over(program, ",t=");
	setting_decimal(program, false);
	step_field(program, FIELD_COST, OBJECT);
}

/* Without the argument that has N, the library is yet to choose its costs. */
static void scrypt_arguments(struct program *program)
{
	step_set_field(program, FIELD_KDF, KDF_SCRYPT);
	if (!program->rule->key)
		return;
	step_field(program, FIELD_COST, argument(program, program->rule->key));
	step(program, OP(INT), NUMBER, argument(program, program->rule->key + 1), 0);
	step_field(program, FIELD_MEMORY, NUMBER);
}

static void scrypt_string(struct program *program)
{
	begin_string(program, "$7$");
	setting_scrypt(program);
}

#define HASH(name, how, kdf, argument)	\
	{ "crypto_pwhash_" name, PASSWORD_HASH(.describe = how, .value = (kdf), .key = (argument)) }

const struct export sodium_password_hashes[] = {
	HASH("argon2i", argon2_arguments, KDF_ARGON2I, 6),
	HASH("argon2i_str", argon2_arguments, KDF_ARGON2I, 4),
	HASH("argon2i_str_verify", argon2_string, KDF_ARGON2I, 0),
	HASH("argon2id", argon2_arguments, KDF_ARGON2ID, 6),
	HASH("argon2id_str", argon2_arguments, KDF_ARGON2ID, 4),
	HASH("argon2id_str_verify", argon2_string, KDF_ARGON2ID, 0),
	HASH("scryptsalsa208sha256_ll", scrypt_arguments, KDF_SCRYPT, 5),
	HASH("scryptsalsa208sha256_str", scrypt_arguments, KDF_SCRYPT, 0),
	HASH("scryptsalsa208sha256_str_verify", scrypt_string, KDF_SCRYPT, 0),
	{}
};
