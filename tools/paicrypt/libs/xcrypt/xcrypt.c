// SPDX-License-Identifier: GPL-2.0
/*
 * libxcrypt. Each password hash is a derivation, whose method and cost are at the head of
 * its setting. The password is never read. Making a salt is no operation.
 */
#include <string.h>

#include "base/util.h"
#include "libs/exports.h"
#include "libs/settings.h"

#define DES_ITERATIONS	25
#define SUNMD5_ROUNDS	4096
/* yescrypt writes greater numbers with further digits. */
#define ONE_DIGIT_MAX	47

/* What follows a method's prefix. */
enum form { NOTHING, ROUNDS, DECIMAL, SCRYPT, YESCRYPT, NR_FORMS };

/* The prefixes, after their '$'. The first two bytes tell them apart. */
static const struct method {
	const char *prefix;
	enum kdf kdf;
	enum form form;
	int cost;
} methods[] = {
	{ "y$", KDF_YESCRYPT, YESCRYPT },
	{ "6$", KDF_SHA512CRYPT, ROUNDS, 5000 },
	{ "5$", KDF_SHA256CRYPT, ROUNDS, 5000 },
	{ "1$", KDF_MD5CRYPT, NOTHING, 1000 },
	{ "2a$", KDF_BCRYPT, DECIMAL },
	{ "2b$", KDF_BCRYPT, DECIMAL },
	{ "2x$", KDF_BCRYPT, DECIMAL },
	{ "2y$", KDF_BCRYPT, DECIMAL },
	{ "3$", KDF_NT, NOTHING, 1 },
	{ "7$", KDF_SCRYPT, SCRYPT },
	{ "gy$", KDF_GOST_YESCRYPT, YESCRYPT },
	{ "sha1$", KDF_SHA1CRYPT, DECIMAL },
	{ "md5", KDF_SUNMD5, ROUNDS, SUNMD5_ROUNDS },
};

/* Two digits of salt are all that marks DES. "*", "!" and "x" are no setting. */
static void read_des(struct program *program, struct exits *done)
{
	struct exits plain = {};

	exits_add(&plain, step_skip(program, OP(SKIP_NE), NUMBER, '_'));
	setting_number(program, FIELD_COST, 1, 4);
	step_set_field(program, FIELD_KDF, KDF_BSDICRYPT);
	exits_always(program, done);
	exits_land(program, &plain);
	setting_digit(program, NUMBER, 0, BASE64_MAX);
	setting_digit(program, NUMBER, 1, BASE64_MAX);
	step_set_field(program, FIELD_KDF, KDF_DESCRYPT);
	step_set_field(program, FIELD_COST, DES_ITERATIONS);
	exits_always(program, done);
}

/* OBJECT has the two bytes after the '$'. SunMD5's prefix ends with ',' or '$'. */
static void read_method(struct program *program, const struct method *method, struct exits *forms)
{
	const char *prefix = method->prefix;
	bool sun = method->kdf == KDF_SUNMD5;
	struct exits other = {};

	exits_add(&other, step_skip(program, OP(SKIP_NE), OBJECT, prefix[0] | prefix[1] << 8));
	setting_match(program, 3, prefix + 2, &other);
	if (sun)
		exits_add(&other, step(program, OP(LOAD8), NUMBER, POINTER, 4));
	step_set_field(program, FIELD_KDF, method->kdf);
	if (method->cost)
		step_set_field(program, FIELD_COST, method->cost);
	if (sun)
		step(program, OP(SET), BYTES, BYTES, SUNMD5_ROUNDS);
	if (method->form)
		step(program, OP(ADD), POINTER, POINTER, 1 + strlen(prefix) + sun);
	exits_always(program, &forms[method->form]);
	exits_land(program, &other);
}

/* BYTES has the rounds that a method adds to those of its setting. */
static void read_costs(struct program *program, struct exits *forms)
{
	struct exits *done = &forms[NOTHING];

	exits_land(program, &forms[ROUNDS]);
	setting_match(program, 0, "rounds=", done);
	step(program, OP(ADD), POINTER, POINTER, strlen("rounds="));
	exits_land(program, &forms[DECIMAL]);
	setting_decimal(program, false);
	step(program, OP(SCALE), OBJECT, BYTES, 1);
	step_field(program, FIELD_COST, OBJECT);
	exits_always(program, done);

	exits_land(program, &forms[SCRYPT]);
	setting_scrypt(program);
	exits_always(program, done);

	/* Its flavour; then N's logarithm and r, each less one. */
	exits_land(program, &forms[YESCRYPT]);
	setting_digit(program, OBJECT, 0, ONE_DIGIT_MAX);
	setting_digit(program, OBJECT, 1, ONE_DIGIT_MAX);
	step(program, OP(ADD), OBJECT, OBJECT, 1);
	setting_power(program, FIELD_COST);
	setting_digit(program, OBJECT, 2, ONE_DIGIT_MAX);
	step(program, OP(ADD), OBJECT, OBJECT, 1);
	step_field(program, FIELD_MEMORY, OBJECT);
}

/* A detail that is left without a KDF is dropped. A prefix that we do not know may be new. */
static void read_setting(struct program *program)
{
	struct exits forms[NR_FORMS] = {};
	size_t dollar;

	END_IF(SKIP_EQ, argument(program, 1), 0);
	step_ends(program, step(program, OP(ADD), POINTER, argument(program, 2), 0));
	step(program, OP(LOAD8), NUMBER, POINTER, 0);
	dollar = step_skip(program, OP(SKIP_EQ), NUMBER, '$');
	read_des(program, &forms[NOTHING]);
	step_land(program, dollar);
	setting_digit(program, NUMBER, 1, BASE64_MAX);
	step_set_field(program, FIELD_KDF, KDF_UNKNOWN);
	step(program, OP(LOAD16), OBJECT, POINTER, 1);
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++)
		read_method(program, &methods[i], forms);
	exits_always(program, &forms[NOTHING]);
	read_costs(program, forms);
	exits_end(program, &forms[NOTHING]);
}

#define HASHES(...) PASSWORD_HASH(.describe = read_setting, __VA_ARGS__)

static const struct export exports[] = {
	/* It may jump to crypt_r(), call it, or have it inlined. */
	{ "crypt", { 0, PROBE(EVENT) | PROBE(STAYS) | PROBE(ENCLOSES) | RULE_HIDES,
		     .jumps = TO_EXPORTED, .describe = read_setting } },
	{ "crypt_r", HASHES(.target = TO_EXPORTED), true },
	{ "crypt_rn", HASHES(), true },
	{ "crypt_ra", HASHES() },
	{}
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	if (!image_contains(image, ".dynstr", "XCRYPT_2.0")) {
		finding->library = xstrdup("libcrypt");
		finding->reason = xstrdup("only libxcrypt is supported, not glibc's own");
		return;
	}
	finding->library = xstrdup("libxcrypt");
	exports_add(plan, finding, exports);
}

extern const struct trial xcrypt_trial;

static const struct library xcrypt = {
	.name = "libcrypt",
	.soname = "libcrypt[.-]*",
	.installed = INSTALLED("libcrypt.so.{1,2}"),
	.trial = &xcrypt_trial,
	.examine = examine,
};

REGISTER_LIBRARY(xcrypt);
