// SPDX-License-Identifier: GPL-2.0
/*
 * Public keys. Go signs a digest that its caller has made, so that counts by itself.
 * Of a key, only the length of its modulus or the name of its curve is read.
 */
#include <openssl/obj_mac.h>
#include <stdio.h>

#include "base/util.h"
#include "libs/go/go.h"
#include "libs/names.h"

#define X25519_SIZE	32
#define X25519_BASE	9

static const struct {
	int object, bits;
} curves[] = {
	{ NID_secp224r1, 224 }, { NID_X9_62_prime256v1, 256 }, { NID_secp384r1, 384 },
	{ NID_secp521r1, 521 },
};

/* @path leads to the words of a big.Int. */
static void number_bits(struct program *program, struct go_value key, const char *path,
			enum field field)
{
	if (!go_load(program, NUMBER, key, path, 1))
		return;
	go_load(program, SPARE, key, path, 0);
	step(program, OP(WIDTH), NUMBER, SPARE, 0);
	step_field(program, field, NUMBER);
}

void go_rsa_bits(struct program *program, struct go_value key, enum field field)
{
	number_bits(program, key, "N.abs", field);
}

static void rsa(struct program *program)
{
	go_rsa_bits(program, go_key(program), FIELD_KEY_BITS);
}

static void prime(struct program *program)
{
	number_bits(program, go_key(program), "P.abs", FIELD_KEY_BITS);
}

static void asked_bits(struct program *program)
{
	go_parameter(program, NUMBER, CALL->rule->key, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

/* The case's value is the field for the size. */
static void other_curve(struct program *program, struct go_value curve, const struct go_case *is)
{
	go_load_field(program, is->value, curve, "BitSize");
}

static void nist_curve(struct program *program, struct go_value curve, const struct go_case *is)
{
	if (!go_load_field(program, is->value, curve, "params.BitSize"))
		return;
	for (size_t i = 0; is->value == FIELD_KEY_BITS && i < ARRAY_SIZE(curves); i++) {
		size_t other = step_skip(program, OP(SKIP_NE), NUMBER, curves[i].bits);

		step_set_field(program, FIELD_CURVE, curves[i].object);
		step_land(program, other);
	}
}

static void switch_curve(struct program *program, struct go_value key, const char *path,
			 enum field field)
{
	go_switch(program, key, path, (struct go_case[]){
		{ "elliptic.nistCurve[% elliptic.p256Curve", nist_curve, field },
		{ "elliptic.CurveParams", other_curve, field }, {}
	});
}

void go_curve_bits(struct program *program, struct go_value key, enum field field)
{
	switch_curve(program, key, "Curve", field);
}

static void ecdsa(struct program *program)
{
	go_curve_bits(program, go_key(program), FIELD_KEY_BITS);
}

static void asked_curve(struct program *program)
{
	switch_curve(program, (struct go_value){}, NULL, FIELD_KEY_BITS);
}

/* All instances of the generic have one layout. In 1.19 their dictionary comes first. */
static void own_curve(struct program *program)
{
	struct go_value curve = go_key(program);

	if (CALL->go->version == 19 && go_takes(CALL->function, "11113"))
		go_parameter(program, curve.variable, 2, 0);
	nist_curve(program, curve, &(struct go_case){ .value = FIELD_KEY_BITS });
}

/* Such as "P-256", whose last two digits tell it. */
static void named_curve(struct program *program)
{
	if (!go_load(program, SPARE, go_key(program), "name", 0))
		return;
	step(program, OP(LOAD16), SPARE, SPARE, 3);
	for (size_t i = 0; i < ARRAY_SIZE(curves); i++) {
		int digits = ('0' + curves[i].bits / 10 % 10) | ('0' + curves[i].bits % 10) << 8;
		size_t other = step_skip(program, OP(SKIP_NE), SPARE, digits);

		step_set_field(program, FIELD_CURVE, curves[i].object);
		step_set_field(program, FIELD_KEY_BITS, curves[i].bits);
		step_land(program, other);
	}
}

/* With the base point for the peer's public key, it makes a key. */
static void x25519_point(struct program *program)
{
	if (CALL->rule->takes[2] == '3') {
		go_parameter(program, NUMBER, 3, 1);
		END_IF(SKIP_NE, NUMBER, X25519_SIZE);
	}
	go_parameter(program, POINTER, 3, 0);
	step(program, OP(LOAD64), NUMBER, POINTER, 0);
	step_counter_if(program, NUMBER, X25519_BASE, PAI_X25519_KEYGEN);
}

static void set_named(struct program *program, const char *family, int number)
{
	char name[16];

	snprintf(name, sizeof(name), "%s-%d", family, number);
	step_set_field(program, FIELD_PARAMETER_SET, parameter_set_by_name(name));
}

static void ml_kem(struct program *program)
{
	set_named(program, "ML-KEM", program->rule->value);
}

/* A set is named for the rows and columns of its matrix. */
static void ml_dsa(struct program *program)
{
	static const int sets[] = { 44, 65, 87 };
	struct go_value key;

	if (program->rule->value)
		return set_named(program, "ML-DSA", program->rule->value);
	key = go_key(program);
	if (!go_load(program, SPARE, key, "pub.p.k", 0) && !go_load(program, SPARE, key, "p.k", 0))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		size_t other = step_skip(program, OP(SKIP_NE), SPARE, sets[i] / 10);

		set_named(program, "ML-DSA", sets[i]);
		step_land(program, other);
	}
}

#define KEY(counter, how, ...) \
	{ PAI_##counter, COUNTS | PROBE(STAYS), .describe = (how), __VA_ARGS__ }
/* A private key begins with its public one, and a program may describe only either. */
#define OF(package, number)	.key = (number), package ".PublicKey " package ".PrivateKey"

const struct go_rule go_keys[] = {
	{ "rsa.SignPKCS1v15", KEY(RSA_SIGN, rsa), "2113", OF("rsa", 2) },
	{ "rsa.SignPSS", KEY(RSA_SIGN, rsa), "21131", OF("rsa", 2) },
	{ "rsa.VerifyPKCS1v15", KEY(RSA_VERIFY, rsa), "1133", OF("rsa", 1) },
	{ "rsa.VerifyPSS", KEY(RSA_VERIFY, rsa), "11331", OF("rsa", 1) },
	{ "rsa.EncryptPKCS1v15", KEY(RSA_ENC, rsa), "213", OF("rsa", 2) },
	{ "rsa.EncryptOAEP", KEY(RSA_ENC, rsa), "22133", OF("rsa", 3), .until = 25 },
	{ "rsa.encryptOAEP", KEY(RSA_ENC, rsa), "222133", OF("rsa", 4) },
	{ "rsa.decryptPKCS1v15", KEY(RSA_DEC, rsa), "213", OF("rsa", 2), .until = 19 },
	{ "rsa.decryptPKCS1v15", KEY(RSA_DEC, rsa), "13", OF("rsa", 1) },
	{ "rsa.DecryptOAEP", KEY(RSA_DEC, rsa), "22133", OF("rsa", 3), .until = 19 },
	{ "rsa.decryptOAEP", KEY(RSA_DEC, rsa), "222133", OF("rsa", 4), .until = 23 },
	{ "rsa.decryptOAEP", KEY(RSA_DEC, rsa), "22133", OF("rsa", 3) },
	{ "rsa.GenerateKey", KEY(RSA_KEYGEN, asked_bits), "21", .key = 2, .since = 24 },
	{ "rsa.GenerateMultiPrimeKey", KEY(RSA_KEYGEN, asked_bits), "211", .key = 3 },

	{ "dsa.Sign", KEY(DSA_SIGN, prime), "213", OF("dsa", 2) },
	{ "dsa.Verify", KEY(DSA_VERIFY, prime), "1311", OF("dsa", 1) },
	{ "dsa.GenerateKey", KEY(DSA_KEYGEN, prime), "12", OF("dsa", 1) },
	{ "x/openpgp/elgamal.Encrypt", KEY(ELGAMAL_ENC, prime), "213",
	  OF("x/openpgp/elgamal", 2) },
	{ "x/openpgp/elgamal.Decrypt", KEY(ELGAMAL_DEC, prime), "111",
	  OF("x/openpgp/elgamal", 1) },

	{ "ecdsa.Sign", KEY(ECDSA_SIGN, ecdsa), "213", OF("ecdsa", 2), .until = 19 },
	{ "ecdsa.Verify", KEY(ECDSA_VERIFY, ecdsa), "1311", OF("ecdsa", 1), .until = 19 },
	{ "ecdsa.SignASN1", KEY(ECDSA_SIGN, ecdsa), "213", OF("ecdsa", 2), .since = 20 },
	{ "ecdsa.VerifyASN1", KEY(ECDSA_VERIFY, ecdsa), "133", OF("ecdsa", 1), .since = 20 },
	{ "ecdsa.signRFC6979", KEY(ECDSA_SIGN, ecdsa), "132", OF("ecdsa", 1) },
	{ "ecdsa.GenerateKey elliptic.GenerateKey", KEY(ECDH_KEYGEN, asked_curve), "22", .key = 1 },

	/* A method of a generic has a wrapper of the same name, which takes one word less. */
	{ "ecdh.(*nistCurve%).ecdh", KEY(ECDH, named_curve), .type = "ecdh.nistCurve%" },
	{ "ecdh.(*nistCurve%).GenerateKey", KEY(ECDH_KEYGEN, named_curve),
	  .type = "ecdh.nistCurve%" },
	{ "elliptic.(*nistCurve[%]).ScalarMult", KEY(ECDH, own_curve),
	  .type = "elliptic.nistCurve[%", .wraps = true },

	{ "ecdh.(*x25519Curve).ecdh", KEY(X25519, NULL) },
	{ "ecdh.(*x25519Curve).GenerateKey", KEY(X25519_KEYGEN, NULL) },
	{ "x/curve25519.x25519", KEY(X25519, NULL, .read = x25519_point), "133" },
	{ "x/curve25519.ScalarMult x/curve25519.scalarMult",
	  KEY(X25519, NULL, .read = x25519_point), "111", .wraps = true },
	{ "x/curve25519.ScalarBaseMult x/curve25519.scalarBaseMult", KEY(X25519_KEYGEN, NULL),
	  .wraps = true },

	{ "ed25519.sign", KEY(ED25519_SIGN, NULL), .until = 23 },
	{ "ed25519.Verify", KEY(ED25519_VERIFY, NULL), .until = 19 },
	{ "ed25519.verify fips/ed25519.verifyWithDom", KEY(ED25519_VERIFY, NULL) },
	{ "fips/ed25519.signWithDom", KEY(ED25519_SIGN, NULL) },
	{ "ed25519.GenerateKey", KEY(ED25519_KEYGEN, NULL) },
	{ "ed25519.newKeyFromSeed fips/ed25519.newPrivateKey% fips/ed25519.precomputePrivateKey",
	  HIDES },

	{ "fips/mlkem.generateKey", KEY(ML_KEM_KEYGEN, ml_kem, .value = 768) },
	{ "fips/mlkem.kemEncaps", KEY(ML_KEM_ENCAP, ml_kem, .value = 768) },
	{ "fips/mlkem.kemDecaps", KEY(ML_KEM_DECAP, ml_kem, .value = 768) },
	{ "fips/mlkem.generateKey1024", KEY(ML_KEM_KEYGEN, ml_kem, .value = 1024) },
	{ "fips/mlkem.kemEncaps1024", KEY(ML_KEM_ENCAP, ml_kem, .value = 1024) },
	{ "fips/mlkem.kemDecaps1024", KEY(ML_KEM_DECAP, ml_kem, .value = 1024) },
	{ "internal/mlkem768.generateKey", KEY(ML_KEM_KEYGEN, ml_kem, .value = 768) },
	{ "internal/mlkem768.kemEncaps", KEY(ML_KEM_ENCAP, ml_kem, .value = 768) },
	{ "internal/mlkem768.kemDecaps", KEY(ML_KEM_DECAP, ml_kem, .value = 768) },
	{ "fips/mlkem.kemKeyGen% fips/mlkem.parseEK%", HIDES },
	{ "internal/mlkem768.kemKeyGen internal/mlkem768.parseEK", HIDES },

	{ "fips/mldsa.GenerateKey44", KEY(ML_DSA_KEYGEN, ml_dsa, .value = 44) },
	{ "fips/mldsa.GenerateKey65", KEY(ML_DSA_KEYGEN, ml_dsa, .value = 65) },
	{ "fips/mldsa.GenerateKey87", KEY(ML_DSA_KEYGEN, ml_dsa, .value = 87) },
	{ "fips/mldsa.signInternal", KEY(ML_DSA_SIGN, ml_dsa), "111", .key = 1,
	  "fips/mldsa.PrivateKey" },
	{ "fips/mldsa.verifyInternal", KEY(ML_DSA_VERIFY, ml_dsa), "113", .key = 1,
	  "fips/mldsa.PublicKey" },
	{ "fips/mldsa.compute% fips/mldsa.new%", HIDES },

	{ "hpke.(*hybrid% x/ssh.(*mlkem%", SERVES(FOR_HYBRID) },
	{}
};
