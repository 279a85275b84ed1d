// SPDX-License-Identifier: GPL-2.0
/* Findings as JSON, each with a line of text for every piece of its evidence. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/inventory.h"
#include "model/handshake.h"

#define MAX_EVIDENCE 16

enum list { FINDINGS, EXCEPTED, GONE };

static const char *const notes[] = {
	"What did not run during the watch is not listed, and neither is a handshake that failed.",
	"A plain digest may be a harmless checksum: only its program's owner can tell.",
	"Key sizes and purposes are known for libraries; in the kernel, only public keys' sizes.",
};

static char *handshake_text(const struct usage *sum)
{
	bool server = !sum->role || strcmp(sum->role, "client");
	int length = strcspn(sum->peer ?: "", PEER_SEPARATOR);
	char *text = sum->port ? xasprintf("%s %s port %llu", sum->what, server ? "on" : "to",
					   sum->port) : xstrdup(sum->what);
	char *peers;

	if (!length)
		return text;
	peers = xasprintf("%s %s %.*s%s", text, server ? "from" : sum->port ? "of" : "to", length,
			  sum->peer, sum->peer[length] ? " and others" : "");
	free(text);
	return peers;
}

static char *use_text(const struct usage *sum)
{
	char *text = xstrdup(sum->what);

	if (sum->purpose)
		append(&text, !strcmp(sum->purpose, PURPOSE_DIGEST) ? " as a plain " : " in a ",
		       sum->purpose);
	else if (counter_kind(sum->counter) == PAI_KIND_HASH)
		append(&text, " ", "of unknown purpose");
	if (sum->form == USAGE_DETAIL && sum->context != PAI_CRYPTO_CTX_USER)
		append(&text, ", ", "in the kernel");
	if (sum->device)
		append(&text, " for ", sum->device);
	if (sum->caller)
		append(&text, strncmp(sum->caller, "0x", 2) ? ", called by " : ", called from ",
		       sum->caller);
	if (sum->caller && sum->object && !strncmp(sum->caller, "0x", 2))
		append(&text, " in ", sum->object);
	return text;
}

static void add_evidence(struct json_object *row, const struct usage *sum, enum list list)
{
	char *text = sum->form == USAGE_HANDSHAKE ? handshake_text(sum) : use_text(sum);

	json_add_text(row, "text", text);
	json_add_u64(row, "count", sum->ops);
	if (list == FINDINGS)
		json_add_bool(row, "new", !sum->known);
	for_each_column(column, columns_of(EVIDENCE_KEYS))
		if (usage_value(sum, column))
			json_add_usage(row, sum, column->key);
	if (sum->form == USAGE_HANDSHAKE)
		json_add_peers(row, sum);
	free(text);
}

static bool any(const struct usage *evidence)
{
	return true;
}

static bool has_executable(const struct usage *evidence)
{
	return evidence->executable;
}

/* A fleet has the same words in thousands of findings. */
static struct json_object *words_of(const struct policy *policy, const struct usage *sum,
				    struct json_object *kept)
{
	const struct rule *rule = policy_rule(policy, sum->rule);
	struct json_object *words = member(kept, sum->rule);

	if (words)
		return words;
	words = json_add_usage(json_add_object(kept, sum->rule), sum, "rule level");
	json_add_text(words, "summary", rule->summary);
	json_add_text(words, "source", rule->source);
	json_add_text(words, "advice", rule->advice ?: "Replace it, or make an exception.");
	return words;
}

static void add_finding(struct json_object *row, struct group *finding, enum list list, bool merged)
{
	struct json_object *owner = json_add_object(row, "owner"), *evidence;

	json_add_usage(owner, &finding->sum, "service");
	json_add_text(owner, "host", merged ? finding->sum.host : NULL);
	json_add_common(owner, finding, "command", any);
	json_add_common(owner, finding, "executable", has_executable);
	json_add_usage(owner, &finding->sum, "unit container cgroup");
	json_add_bool(row, "new", list != GONE && !finding->sum.known);
	evidence = json_add_array(row, "evidence");
	group_sort(finding, "known operations");
	for (size_t i = 0; i < finding->nr_parts && i < MAX_EVIDENCE; i++)
		add_evidence(json_add_object(evidence, NULL), &finding->parts[i]->sum, list);
	if (finding->nr_parts > MAX_EVIDENCE)
		json_add_u64(row, "more_evidence", finding->nr_parts - MAX_EVIDENCE);
}

static int worst_first(const void *a, const void *b, void *policy)
{
	const struct usage *left = &(*(struct group *const *)a)->sum;
	const struct usage *right = &(*(struct group *const *)b)->sum;
	const struct rule *first, *second;

	if (!strcmp(left->rule, right->rule))
		return usage_compare(left, right, columns_of("host service exception"));
	first = policy_rule(policy, left->rule);
	second = policy_rule(policy, right->rule);
	return COMPARE(first->level, second->level) ?: COMPARE(first, second);
}

static void add_list(struct json_object *array, struct findings *findings, enum list list,
		     bool merged)
{
	struct json_object *kept = must(json_object_new_object()), *row;
	const struct policy *policy = findings->policy;
	struct group *all = findings->all;

	if (all->nr_parts && list != EXCEPTED)
		qsort_r(all->parts, all->nr_parts, sizeof(*all->parts), worst_first,
			(void *)policy);
	for_each_part(finding, all) {
		const struct usage *sum = &finding->sum;

		if ((list == EXCEPTED ? !sum->exception : sum->exception) ||
		    (list == GONE && sum->known))
			continue;
		row = json_add_object(array, NULL);
		json_object_object_foreach(words_of(policy, sum, kept), key, value)
			json_object_object_add(row, key, json_object_get(value));
		add_finding(row, finding, list, merged);
		if (list != EXCEPTED)
			continue;
		json_add_text(row, "reason", policy->exceptions[sum->exception - 1].reason);
		json_add_text(row, "expires", policy->exceptions[sum->exception - 1].expires);
	}
	json_object_put(kept);
}

void json_add_findings(struct json_object *report, struct findings *findings,
		       struct findings *baseline, bool merged)
{
	struct json_object *list;

	json_add_text(report, "policy", findings->policy->name);
	add_list(json_add_array(report, "findings"), findings, FINDINGS, merged);
	add_list(json_add_array(report, "excepted"), findings, EXCEPTED, merged);
	list = json_add_array(report, "gone");
	if (baseline)
		add_list(list, baseline, GONE, merged);

	list = json_add_array(report, "notes");
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		json_add_text(list, NULL, notes[i]);
	for (size_t i = 0; i < findings->policy->nr_exceptions; i++) {
		char *expiry = exception_expiry(&findings->policy->exceptions[i]);

		if (expiry)
			json_add_text(list, NULL, expiry);
		free(expiry);
	}
}
