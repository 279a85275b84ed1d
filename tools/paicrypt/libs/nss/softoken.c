// SPDX-License-Identifier: GPL-2.0
/* softoken, by the tables of functions that PKCS #11 lays down. */
#include "base/util.h"
#include "libs/nss/nss.h"

/* The words of a table. The first has its version. */
enum {
	INITIALIZE = 1, GET_TOKEN_INFO = 7, INIT_TOKEN = 10, INIT_PIN, SET_PIN, OPEN_SESSION,
	GET_SESSION_INFO = 16, LOGIN = 19, LOGOUT, CREATE_OBJECT, SIGN = 44, SIGN_FINAL = 46,
	VERIFY = 50, VERIFY_FINAL = 52, GENERATE_KEY = 59, GENERATE_KEY_PAIR, DERIVE_KEY = 63,
	ENCRYPT_MESSAGE = 74, DECRYPT_MESSAGE = 79,
};

#define MECHANISM_PARAMETERS	8
#define CKM_PKCS5_PBKD2		0x3b0
#define PBKDF2_ITERATIONS	24

static void pbkdf2(struct program *program)
{
	END_IF(SKIP_EQ, ARG(2), 0);
	step(program, OP(LOAD64), NUMBER, ARG(2), 0);
	END_IF(SKIP_NE, NUMBER, CKM_PKCS5_PBKD2);
	step_follow(program, POINTER, ARG(2), MECHANISM_PARAMETERS);
	step_set_field(program, FIELD_KDF, KDF_PBKDF2);
	step_load_field(program, FIELD_COST, OP(LOAD64), POINTER, PBKDF2_ITERATIONS);
}

static void tell_direction(struct program *program)
{
	step(program, OP(SET), NUMBER, NUMBER, program->rule->value);
	step(program, OP(REMEMBER), SPARE, NUMBER, 0);
}

static const struct {
	int word;
	struct rule rule;
} functions[] = {
	/* These may try the database's password, which is hashed with SHA-1 before its KDF. */
	{ GET_TOKEN_INFO, SERVES(KDF) }, { INIT_TOKEN, SERVES(KDF) }, { INIT_PIN, SERVES(KDF) },
	{ SET_PIN, SERVES(KDF) }, { OPEN_SESSION, SERVES(KDF) }, { GET_SESSION_INFO, SERVES(KDF) },
	{ LOGIN, SERVES(KDF) }, { LOGOUT, SERVES(KDF) }, { CREATE_OBJECT, SERVES(KDF) },

	{ SIGN, SERVES(SIGNATURE) }, { SIGN_FINAL, SERVES(SIGNATURE) },
	{ VERIFY, SERVES(SIGNATURE) }, { VERIFY_FINAL, SERVES(SIGNATURE) },
	{ DERIVE_KEY, SERVES(KDF) },
	{ GENERATE_KEY,
	  { 0, PROBE(EVENT) | PROBE(STAYS), .purpose = FOR_KDF, .describe = pbkdf2 } },
	/* It tries each new pair out. Only the first operation in it, which makes that, counts. */
	{ GENERATE_KEY_PAIR, { 0, RULE_HIDES | PROBE(ENCLOSES) | PROBE(MESSAGE) | PROBE(STAYS) } },
	/* freebl has one function for both. */
	{ ENCRYPT_MESSAGE, { 0, 0, tell_direction } },
	{ DECRYPT_MESSAGE, { 0, 0, tell_direction, .value = DECRYPTS_MESSAGE } },
};

static __u64 word_of(const struct section *data, __u64 table, int word)
{
	return section_word(data, table + 8 * word);
}

/* One of version @major in which @getter, which gives tables out, has its own place. */
static __u64 find_table(const struct section *data, __u8 major, __u64 getter)
{
	static const int get_function_list = 4;

	for (size_t at = 0; getter && at < data->size; at += 8) {
		__u64 table = data->header.sh_addr + at;

		if ((__u8)word_of(data, table, 0) == major &&
		    word_of(data, table, get_function_list) == getter)
			return table;
	}
	return 0;
}

/* The functions of FIPS mode only add checks to the others, but for the self-tests. */
static const char *add_all(struct plan *plan, const struct section *data)
{
	__u64 fips_getter = image_symbol(plan->image, "FC_GetFunctionList", STT_FUNC);
	__u64 plain = find_table(data, 3, image_symbol(plan->image, "NSC_GetFunctionList",
						       STT_FUNC));
	__u64 fips = find_table(data, 3, fips_getter);

	if (!plain || (fips_getter && !fips))
		return "the table of PKCS #11 functions";
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (!plan_add(plan, word_of(data, plain, functions[i].word), &functions[i].rule))
			return "a PKCS #11 function";
	if (!nss_hide_constructors(plan) || !nss_hide(plan, word_of(data, plain, INITIALIZE)) ||
	    (fips && !nss_hide(plan, word_of(data, fips, INITIALIZE))))
		return "the start-up code";
	return NULL;
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	struct section data = image_relocated(image, ".data");

	plan->flags = PROBE(PLUGIN);
	if (nss_begin(image, finding))
		nss_end(finding, add_all(plan, &data));
}

static const struct library softoken = {
	.name = "NSS",
	.soname = "libsoftokn3.so*",
	.examine = examine,
};

REGISTER_LIBRARY(softoken);
