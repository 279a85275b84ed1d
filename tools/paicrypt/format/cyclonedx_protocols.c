// SPDX-License-Identifier: GPL-2.0
/* Handshakes in CycloneDX: a component for each version, and the algorithms that it needs. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "format/cyclonedx.h"
#include "format/walk.h"
#include "model/counters.h"
#include "model/handshake.h"
#include "model/inventory.h"

static struct usage usage_in(struct json_object *handshake)
{
	struct usage usage = {};

	for_each_column(column, columns_of(HANDSHAKE_KEYS)) {
		if (holds_text(column))
			*text_in(&usage, column) = member_text(handshake, column->key);
		else
			*number_in(&usage, column) = amount_in(handshake, column->key);
	}
	return usage;
}

/* The halves of a hybrid come through the whole, which gets the level of the first: the KEM. */
static struct json_object *add_part(struct bom *bom, const struct usage *part)
{
	struct asset asset = asset_of(counter_name(part->counter), part->key_bits,
				      part->counter == PAI_ECDH ? part->curve ?: part->group : NULL,
				      part->parameter_set);
	struct json_object *component = bom_algorithm(bom, &asset), *whole;
	struct asset hybrid;

	if (strcmp(part->purpose ?: "", PURPOSE_HYBRID))
		return component;
	hybrid = asset_named(part->group, "combiner");
	hybrid.category = asset.category;
	whole = bom_algorithm(bom, &hybrid);
	bom_add_need(bom, whole, component);
	return whole;
}

static struct json_object *properties_of(struct json_object *version)
{
	return entry_in(member(version, "cryptoProperties"), "protocolProperties");
}

static const char *type_of(const char *protocol)
{
	if (!strcmp(protocol, PROTOCOL_NAME_SSH))
		return "ssh";
	return strcmp(protocol, "TLS") ? "other" : "tls";
}

/* Adds the HMAC that a suite's name ends with: of its records, or of its KDF. */
static size_t add_hmac(struct part *parts, size_t nr, const char *suite)
{
	const char *hash = strrchr(suite, '_') ?: "";
	char *name = xasprintf("HMAC%s", strcmp(hash, "_SHA") ? hash : "_SHA1");

	if (counter_by_name(name) > 0)
		parts[nr++].usage = (struct usage){ .counter = counter_by_name(name) };
	free(name);
	return nr;
}

/* A suite gets the key exchanges that it was seen with, but not keys and their signatures. */
static void add_handshake(struct bom *bom, struct json_object *versions,
			  struct json_object *handshake)
{
	const char *protocol = member_text(handshake, "protocol") ?: "unknown";
	char *name = xasprintf("%sv%s", protocol, words_in(handshake, "version"));
	struct json_object *version = bom_component(bom, "protocol/", name, "protocol"), *suite;
	struct usage usage = usage_in(handshake);
	struct part parts[MAX_PARTS + 1];
	size_t nr = add_hmac(parts, handshake_parts(&usage, parts), usage.cipher_suite ?: "");

	json_add_text(properties_of(version), "type", type_of(protocol));
	json_add_text(properties_of(version), "version", words_in(handshake, "version"));
	bom_add_users(version, handshake);
	bom_add_need(bom, NULL, version);
	suite = entry_in(entry_in(versions, member_text(version, "bom-ref")),
			 words_in(handshake, "cipher_suite"));
	for (size_t i = 0; i < nr; i++) {
		int kind = counter_kind(parts[i].usage.counter);
		struct json_object *needed;

		if (!parts[i].usage.counter)
			continue;
		needed = add_part(bom, &parts[i].usage);
		bom_add_need(bom, version, needed);
		if (kind != PAI_KIND_SIGNATURE && kind != PAI_KIND_HASH)
			add_amount(suite, member_text(needed, "bom-ref"), 1);
	}
	free(name);
}

void bom_add_protocols(struct bom *bom, struct json_object *report)
{
	struct json_object *versions = must(json_object_new_object()), *each;

	json_for_each(each, list_in(report, "protocols"))
		add_handshake(bom, versions, each);
	json_object_object_foreach(versions, ref, suites) {
		struct json_object *properties = properties_of(member(bom->components, ref));

		json_object_object_foreach(suites, name, algorithms) {
			each = json_add_object(array_in(properties, "cipherSuites"), NULL);
			json_add_text(each, "name", name);
			json_object_object_add(each, "algorithms", keys_of(algorithms));
		}
		json_object_object_add(properties, "cryptoRefArray",
				       keys_of(entry_in(bom->needs, ref)));
	}
	json_object_put(versions);
}
