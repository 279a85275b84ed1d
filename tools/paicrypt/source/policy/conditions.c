// SPDX-License-Identifier: GPL-2.0
/* The one table of conditions. One on an attribute has the name of its column. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "model/names.h"
#include "model/service.h"
#include "source/policy/conditions.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* Less than the step between two versions. */
#define HAIR 0.001

static const char *const kinds[] = {
	"cipher", "hash", "MAC", "signature", "encryption", "key exchange", "key generation",
	"random", NULL
};

static const char *const kind_names[] = {
	[PAI_KIND_CIPHER] = "cipher", [PAI_KIND_AEAD] = "cipher", [PAI_KIND_HASH] = "hash",
	[PAI_KIND_MAC] = "MAC", [PAI_KIND_SIGNATURE] = "signature",
	[PAI_KIND_PK_CIPHER] = "encryption", [PAI_KIND_KEX] = "key exchange",
	[PAI_KIND_KEM] = "key exchange", [PAI_KIND_KEYGEN] = "key generation",
	[PAI_KIND_RNG] = "random",
};

static const struct known {
	const char *key;
	enum test_kind test;
	const char *const *words;
} known[] = {
	{ "algorithm", TEST_ALGORITHM },
	{ "kind", TEST_KIND, kinds },
	{ "standing", TEST_STANDING, WORDS("weak", "quantum-vulnerable", "current", "unknown") },
	{ "evidence", TEST_EVIDENCE,
	  WORDS(EVIDENCE_OPERATION, EVIDENCE_PROTOCOL, EVIDENCE_HANDSHAKE, EVIDENCE_DERIVATION) },
	{ "purpose", TEST_TEXT,
	  WORDS(PURPOSE_DIGEST, PURPOSE_SIGNATURE, PURPOSE_CERTIFICATE, PURPOSE_MAC, PURPOSE_KDF,
		PURPOSE_FINGERPRINT, PURPOSE_HYBRID, VALUE_UNKNOWN) },
	{ "key_bits", TEST_NUMBER }, { "strength_bits", TEST_NUMBER },
	{ "curve", TEST_NAME }, { "parameter_set", TEST_NAME },
	{ "kdf", TEST_NAME }, { "cost", TEST_NUMBER }, { "memory_kib", TEST_NUMBER },
	{ "version", TEST_NUMBER },
	{ "protocol", TEST_TEXT, WORDS("TLS", "DTLS", "SSL", PROTOCOL_NAME_SSH) },
	{ "role", TEST_TEXT, WORDS("server", "client") },
	{ "cipher_suite", TEST_NAME }, { "group", TEST_NAME }, { "post_quantum", TEST_TEXT },
	{ "mac", TEST_NAME }, { "port", TEST_NUMBER },
	{ "program", TEST_PROGRAM }, { "unit", TEST_UNIT }, { "container", TEST_TEXT },
	{ "cgroup", TEST_PATH }, { "host", TEST_TEXT }, { "library", TEST_PATH },
	{ "call", TEST_TEXT }, { "caller", TEST_TEXT }, { "object", TEST_PATH },
	{ "context", TEST_TEXT, WORDS("user", "kernel", "interrupt") },
	/* Only an exception has the rest. */
	{ "rule", TEST_RULE }, { "service", TEST_UNIT }, { "reason" }, { "expires" },
};

enum { EXPIRES = ARRAY_SIZE(known) - 1, REASON = EXPIRES - 1, NR_FOR_RULES = REASON - 2 };

/* A key exchange stands for the making of its keys, too. */
static void choose_algorithm(struct document *file, yaml_node_t *node, const char *name,
			     bool *chosen)
{
	bool named[PAI_NR_COUNTERS] = {};

	if (!counters_named_without_size(name, named))
		mistake(file, node, counters_named(name, named) ?
			"'%s' has a size: give it as key_bits or parameter_set, beside the name" :
			"'%s' is no counter or family of them: 'perf list pai_crypto' has them",
			name);
	for (unsigned int counter = 1; counter < PAI_NR_COUNTERS; counter++)
		chosen[counter] |= named[counter] ||
				   (named[counter - 1] &&
				    counter_kind(counter - 1) == PAI_KIND_KEX &&
				    counter > PAI_OTHER_RNG);
}

static void choose_class(enum test_kind test, const char *word, bool *chosen)
{
	for (unsigned int counter = 1; counter < PAI_NR_COUNTERS; counter++)
		chosen[counter] |= !strcmp(word, test == TEST_KIND ?
					   kind_names[counter_kind(counter)] :
					   standing_names[verdict_of(counter)->standing]);
}

static void read_range(struct document *file, yaml_node_t *node, const char *key,
		       struct value *value)
{
	const char *text = value->text, *digits = text + strspn(text, "<>=");
	bool version = !strcmp(key, "version"), equal = digits == text || digits[-1] == '=';
	double number;
	char *end;

	if (!strcasecmp(text, VALUE_UNKNOWN))
		return;
	number = strtod(digits, &end);
	if (end == digits || *end ||
	    digits[strspn(digits, version ? " .0123456789" : " 0123456789")] ||
	    digits - text > 1 + (equal && *text != '='))
		mistake(file, node, "%s wants a number or a bound, such as %s, not '%s'", key,
			version ? "1.0 or < 1.2" : "1024 or < 2048", text);
	value->least = *text == '<' ? -INFINITY : number + (equal ? -HAIR : HAIR);
	value->most = *text == '>' ? INFINITY : number + (equal ? HAIR : -HAIR);
}

struct reading {
	struct document *file;
	const struct policy *policy;
	const struct known *known;
	struct condition condition;
	bool chosen[PAI_NR_COUNTERS];
};

static void read_value(struct reading *reading, yaml_node_t *node, char *text)
{
	struct condition *condition = &reading->condition;
	const struct known *kind = reading->known;
	struct document *file = reading->file;
	struct value value = { text };

	if (kind->words)
		value.text = kind->words[document_choice(file, node, text, kind->words)];
	else if (!strcmp(kind->key, "post_quantum"))
		value.text = document_flag(file, node, text) ? "true" : "false";
	else if (!strcmp(kind->key, "container") && is_id(text, 64))
		text[SHORT_ID] = '\0';

	if (kind->test == TEST_ALGORITHM)
		choose_algorithm(file, node, text, reading->chosen);
	else if (kind->test == TEST_KIND || kind->test == TEST_STANDING)
		choose_class(kind->test, value.text, reading->chosen);
	else if (kind->test == TEST_NUMBER)
		read_range(file, node, kind->key, &value);
	else if (kind->test == TEST_RULE && !policy_rule(reading->policy, text))
		mistake(file, node, "the policy has no rule '%s'", text);
	condition->values = grow(condition->values, condition->nr_values, sizeof(value));
	condition->values[condition->nr_values++] = value;
}

/* Commas make a list without brackets too, except in a number. */
static void read_condition(struct reading *reading, yaml_node_t *list, struct match *match)
{
	size_t nr_mistakes = reading->file->nr_mistakes;
	struct condition *condition = &reading->condition;

	condition->test = reading->known->test;
	for_each_item(item, reading->file, list) {
		char *rest = document_text(reading->file, item), *word;

		while ((word = strsep(&rest, condition->test == TEST_NUMBER ? "" : ",")))
			if (*trim(word))
				read_value(reading, item, word);
	}
	if (!condition->nr_values && nr_mistakes == reading->file->nr_mistakes)
		mistake(reading->file, list, "'%s' has no value", reading->known->key);
	if (condition->test >= TEST_ALGORITHM) {
		for (unsigned int counter = 0; counter < PAI_NR_COUNTERS; counter++)
			match->barred[counter] |= !reading->chosen[counter];
		return;
	}
	if (condition->test != TEST_EVIDENCE && condition->test != TEST_PROGRAM)
		condition->column = columns_of(reading->known->key);
	match->conditions = grow(match->conditions, match->nr_conditions, sizeof(*condition));
	match->conditions[match->nr_conditions++] = *condition;
}

bool read_match(struct document *file, yaml_node_t *node, struct match *match,
		const struct policy *policy, struct exception_members *members)
{
	size_t nr = members ? ARRAY_SIZE(known) : NR_FOR_RULES, nr_mistakes = file->nr_mistakes;
	const char *keys[ARRAY_SIZE(known) + 1] = {};
	yaml_node_t *given[ARRAY_SIZE(known)] = {};
	bool any = false;

	*match = (struct match){};
	for (size_t i = 0; i < nr; i++)
		keys[i] = known[i].key;
	if (!document_members(file, node, members ? "an exception" : "a match", keys, given))
		return false;
	for (size_t i = 0; i < REASON; i++) {
		any |= !!given[i];
		if (given[i])
			read_condition(&(struct reading){ file, policy, &known[i] }, given[i],
				       match);
	}
	if (nr_mistakes == file->nr_mistakes && !any)
		mistake(file, node, "this has no condition, so it would match everything");
	else if (nr_mistakes == file->nr_mistakes && !memchr(match->barred, false, PAI_NR_COUNTERS))
		mistake(file, node, "no algorithm fits all of these conditions");
	if (members)
		*members = (struct exception_members){ given[REASON], given[EXPIRES] };
	return true;
}
