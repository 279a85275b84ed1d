// SPDX-License-Identifier: GPL-2.0
/*
 * Key derivations. Each is one operation of the hash or MAC that it is made of, and no probe
 * lies in its loop: gpg-agent and cryptsetup time that, and would choose too low a cost.
 */
#include "libs/gcrypt/gcrypt.h"

enum {
	SIMPLE_S2K = 16, SALTED_S2K, ITERATED_S2K = 19, PBKDF2 = 34, SCRYPT = 48, ARGON2 = 64,
	ONE_STEP_MAC = 97, HKDF,
};

#define SCRYPT_BLOCK_SIZE	8
#define ARGON2_TYPES		3
#define ARGON2_PASSES		8
#define ARGON2_MEMORY		16

/* The fourth argument is a hash, or scrypt's cost. */
void gcrypt_derive(struct program *program)
{
	step(program, OP(INT), OBJECT, ARG(3), 0);
	step_counter(program, PAI_HMAC_SHA256);
	END_IF(SKIP_GT, OBJECT, PBKDF2);
	gcrypt_hash(program, ARG(4));
	END_IF(SKIP_NE, OBJECT, PBKDF2);
	gcrypt_hmac(program);
}

/* An S2K's cost is the bytes that it hashes, unless it only takes the passphrase once. */
void gcrypt_derive_cost(struct program *program)
{
	static const struct pair kdfs[] = {
		{ SIMPLE_S2K, KDF_S2K }, { SALTED_S2K, KDF_S2K }, { ITERATED_S2K, KDF_S2K },
		{ PBKDF2, KDF_PBKDF2 }, { SCRYPT, KDF_SCRYPT }, {}
	};

	step(program, OP(INT), OBJECT, ARG(3), 0);
	step_lookup(program, NUMBER, OBJECT, kdfs, 0);
	step_field(program, FIELD_KDF, NUMBER);
	step_set_field(program, FIELD_COST, 1);
	END_IF(SKIP_EQ, OBJECT, SIMPLE_S2K);
	END_IF(SKIP_EQ, OBJECT, SALTED_S2K);
	step_field(program, FIELD_COST, ARG(7));
	END_IF(SKIP_NE, OBJECT, SCRYPT);
	step(program, OP(INT), NUMBER, ARG(4), 0);
	step_field(program, FIELD_COST, NUMBER);
	step_set_field(program, FIELD_MEMORY, SCRYPT_BLOCK_SIZE);
}

/* The third argument is a MAC, a hash, or Argon2's type. */
void gcrypt_kdf_open(struct program *program)
{
	step(program, OP(INT), OBJECT, ARG(2), 0);
	step_counter(program, PAI_BLAKE2B);
	END_IF(SKIP_EQ, OBJECT, ARGON2);
	gcrypt_mac(program, ARG(3));
	END_IF(SKIP_EQ, OBJECT, ONE_STEP_MAC);
	END_IF(SKIP_EQ, OBJECT, HKDF);
	gcrypt_hash(program, ARG(3));
}

void gcrypt_kdf_open_cost(struct program *program)
{
	step(program, OP(INT), NUMBER, ARG(2), 0);
	END_IF(SKIP_NE, NUMBER, ARGON2);
	step(program, OP(INT), NUMBER, ARG(3), 0);
	END_IF(SKIP_GT, NUMBER, ARGON2_TYPES - 1);
	END_IF(SKIP_EQ, ARG(4), 0);
	step(program, OP(ADD), NUMBER, NUMBER, KDF_ARGON2D);
	step_field(program, FIELD_KDF, NUMBER);
	step_load_field(program, FIELD_COST, OP(LOAD32), ARG(4), ARGON2_PASSES);
	step_load_field(program, FIELD_MEMORY, OP(LOAD32), ARG(4), ARGON2_MEMORY);
}
