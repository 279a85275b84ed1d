// SPDX-License-Identifier: GPL-2.0
/* Reads a policy's rules and exceptions. Documentation/policies.md has the language. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "model/names.h"
#include "source/policy/conditions.h"
#include "source/policy/load.h"

#define MAX_BYTES	(1 << 20)
#define MAX_RULES	1000
#define DAY		86400

/* Hidden keeps a label out of the GOT, where arm64's linker takes it for its section's start. */
#define CARRIED(name, path)							\
	extern const char name##_policy[] __attribute__((visibility("hidden")));\
	asm(".pushsection .rodata\n" #name "_policy:\n"				\
	    ".incbin \"" path "\"\n.byte 0\n.popsection")
#define BUILT_IN(name) CARRIED(name, "policies/" #name ".yaml")

BUILT_IN(default);
BUILT_IN(nist);
BUILT_IN(cnsa2);
CARRIED(self_test, "source/policy/self-test.yaml");

static const struct built_in {
	const char *text, *names[6];
} built_ins[] = {
	{ default_policy, { "default" } },
	{ nist_policy, { "nist", "nist-sp-800-131a", "nist-800-131a", "sp-800-131a", "800-131a" } },
	{ cnsa2_policy, { "cnsa2", "cnsa-2.0", "cnsa", "cnsa-suite-2.0", "cnsa-v2" } },
};

static void read_policy(struct policy *policy, const char *name, const char *text, size_t size);

static const struct built_in *built_in(const char *name)
{
	for (size_t i = 0; !strchr(name, '/') && i < ARRAY_SIZE(built_ins); i++)
		for (const char *const *each = built_ins[i].names; *each; each++)
			if (same_name(name, *each))
				return &built_ins[i];
	return NULL;
}

static void read_built_in(struct policy *policy, const struct built_in *one)
{
	read_policy(policy, one->names[0], one->text, strlen(one->text));
}

static void read_matches(struct document *file, yaml_node_t *list, struct matches *matches)
{
	*matches = (struct matches){};
	for_each_item(item, file, list) {
		matches->each = grow(matches->each, matches->nr, sizeof(*matches->each));
		read_match(file, item, &matches->each[matches->nr++], NULL, NULL);
	}
}

/* One that the extended policy has too keeps all that is not given again. */
static void read_rule(struct document *file, yaml_node_t *node, struct policy *policy)
{
	enum { NAME, LEVEL, SUMMARY, SOURCE, ADVICE, ON_REQUEST, MATCH, UNLESS };
	static const char *const keys[] = {
		"rule", "level", "summary", "source", "advice", "on_request", "match", "unless",
		NULL
	};
	const char *const levels[] = {
		standing_names[STANDING_WEAK], standing_names[STANDING_QUANTUM], NULL
	};
	yaml_node_t *given[ARRAY_SIZE(keys)];
	struct rule *rule;
	const char *name;

	if (!document_members(file, node, "a rule", keys, given))
		return;
	name = given[NAME] ? document_text(file, given[NAME]) : NULL;
	rule = name ? policy_rule(policy, name) : NULL;
	for (int i = 0; !rule && keys[i]; i++)
		if (!given[i] && (i <= SUMMARY || i == MATCH))
			mistake(file, node, "this rule lacks '%s'", keys[i]);
	if (rule && rule->file == file->name)
		mistake(file, given[NAME], "there is a rule '%s' already", name);
	if (!rule && policy->nr_rules == MAX_RULES)
		document_refuse(file, node->start_mark.line, "a policy has at most 1000 rules");
	if (!rule) {
		policy->rules = grow(policy->rules, policy->nr_rules, sizeof(*rule));
		rule = &policy->rules[policy->nr_rules++];
		*rule = (struct rule){ name ?: "", .source = policy->name };
	}
	rule->file = file->name;
	if (given[LEVEL])
		rule->level = document_choice(file, given[LEVEL], NULL, levels);
	if (given[SUMMARY])
		rule->summary = document_text(file, given[SUMMARY]);
	if (given[SOURCE])
		rule->source = document_text(file, given[SOURCE]);
	if (given[ADVICE])
		rule->advice = document_text(file, given[ADVICE]);
	if (given[ON_REQUEST])
		rule->on_request = document_flag(file, given[ON_REQUEST], NULL);
	if (given[MATCH])
		read_matches(file, given[MATCH], &rule->match);
	if (given[MATCH] && !rule->match.nr)
		mistake(file, given[MATCH], "'match' is empty");
	if (given[UNLESS])
		read_matches(file, given[UNLESS], &rule->unless);
}

static void read_expiry(struct document *file, yaml_node_t *node, struct exception *exception)
{
	const char *text = document_text(file, node), *rest;
	struct tm day = {}, checked;

	if (!text)
		return;
	rest = strptime(text, "%Y-%m-%d", &day);
	checked = day;
	exception->expires = text;
	exception->end = timegm(&checked) + DAY;
	if (!rest || *rest || day.tm_year < 70 || checked.tm_mday != day.tm_mday)
		mistake(file, node, "'%s' is no date of the form 2030-12-31", text);
}

static void read_exception(struct document *file, yaml_node_t *node, struct policy *policy)
{
	struct exception *exception;
	struct exception_members given = {};

	policy->exceptions = grow(policy->exceptions, policy->nr_exceptions, sizeof(*exception));
	exception = &policy->exceptions[policy->nr_exceptions++];
	*exception = (struct exception){
		.place = xasprintf("%s:%zu", file->name, node->start_mark.line + 1),
	};
	if (!read_match(file, node, &exception->match, policy, &given))
		return;
	if (given.reason)
		exception->reason = document_text(file, given.reason);
	else
		mistake(file, node, "this exception lacks a 'reason'");
	if (given.expires)
		read_expiry(file, given.expires, exception);
}

static void read_policy(struct policy *policy, const char *name, const char *text, size_t size)
{
	enum { NAME, EXTENDS, RULES, EXCEPTIONS };
	static const char *const keys[] = { "name", "extends", "rules", "exceptions", NULL };
	yaml_node_t *given[ARRAY_SIZE(keys)] = {}, *root;
	const char *base = "default";
	struct document file;

	root = document_open(&file, name, text, size);
	document_members(&file, root, "a policy", keys, given);
	if (given[EXTENDS])
		base = document_text(&file, given[EXTENDS]) ?: base;
	if (built_in(base))
		read_built_in(policy, built_in(base));
	else if (!same_name(base, "none"))
		mistake(&file, given[EXTENDS], "'%s' is not default, nist, cnsa2 or none", base);
	policy->name = given[NAME] ? document_text(&file, given[NAME]) : name;
	for_each_item(rule, &file, given[RULES])
		read_rule(&file, rule, policy);
	for_each_item(exception, &file, given[EXCEPTIONS])
		read_exception(&file, exception, policy);
	if (!policy->nr_rules && !file.nr_mistakes)
		mistake(&file, root, "this policy has no rules");
	document_close(&file);
}

static void read_file(struct policy *policy, const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = xcalloc(MAX_BYTES + 1, 1);
	size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;

	if (!file && errno == ENOENT)
		die_usage("--policy wants default, nist, cnsa2 or a file, not '%s'", path);
	if (!file || ferror(file))
		die("cannot read %s: %m", path);
	if (size > MAX_BYTES)
		die_usage("%s: a policy has at most 1 MiB", path);
	read_policy(policy, xstrdup(path), text, size);
	fclose(file);
	free(text);
}

struct policy *policy_load(const char *name)
{
	struct policy *policy = xcalloc(1, sizeof(*policy));
	const struct built_in *one = built_in(name ?: "default");

	if (one)
		read_built_in(policy, one);
	else
		read_file(policy, name);
	name = policy->name;
	read_policy(policy, "self-test", self_test_policy, strlen(self_test_policy));
	policy->name = name;
	for (size_t i = 0; i < policy->nr_exceptions; i++) {
		char *expiry = exception_expiry(&policy->exceptions[i]);

		if (expiry)
			say("%s", expiry);
		free(expiry);
	}
	return policy;
}
