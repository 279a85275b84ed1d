// SPDX-License-Identifier: GPL-2.0
/* Where things are in GnuTLS's private structures, as its getters and its tables show. */
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/find.h"
#include "libs/gnutls/gnutls.h"

#define MAX_FUNCTION_SIZE	16384
#define MAX_OFFSET		65536
/* From a session's transport to the certificates that it has chosen. */
#define CERTIFICATES_BEYOND	0x68

/* A value that an entry of this name must have, in so many bytes at an offset. */
static const struct fact {
	const char *name;
	__u8 offset, size;
	__u32 value;
} facts[] = {
	{ "AES-256-CCM-8", ENTRY_ID, 4, 22 },
	{ "AES-256-CCM-8", CIPHER_KEY_SIZE, 2, 32 },
	{ "AES-256-CCM-8", CIPHER_TAG_SIZE, 2, 8 },
	{ "AES-256-GCM", CIPHER_TAG_SIZE, 2, 16 },
	{ "AES-256-GCM", CIPHER_EXPLICIT_IV, 2, 8 },
	{ "AES-CMAC-128", MAC_ID, 4, 203 },
	{ "GNUTLS_AES_256_GCM_SHA384", ENTRY_ID, 2, 0x0213 },
	{ "TLS1.3", ENTRY_ID, 4, TLS_1_3 },
	{ "FFDHE3072", ENTRY_ID, 4, 257 },
};

bool gnutls_is_listed(struct image *image, __u64 address)
{
	struct section table = image_relocated(image, ".data");

	for (size_t at = 0; at < table.size; at += sizeof(__u64))
		if (section_word(&table, table.header.sh_addr + at) == address)
			return true;
	return false;
}

static bool has_fact(const struct section *table, const struct section *strings,
		     const struct fact *fact)
{
	__u64 mask = (1ULL << 8 * fact->size) - 1, end = table->header.sh_addr + table->size;

	for (__u64 at = table->header.sh_addr; at < end; at += sizeof(__u64)) {
		const char *name;

		if ((section_word(table, at + fact->offset) & mask) != fact->value)
			continue;
		name = section_string(strings, section_word(table, at));
		if (name && !strcmp(name, fact->name))
			return true;
	}
	return false;
}

static const char *check_tables(struct image *image)
{
	struct section strings = image_section(image, ".rodata");
	struct section constant = image_relocated(image, ".data.rel.ro");
	struct section variable = image_relocated(image, ".data");

	for (const struct fact *fact = facts; fact < facts + ARRAY_SIZE(facts); fact++)
		if (!has_fact(&constant, &strings, fact) && !has_fact(&variable, &strings, fact))
			return fact->name;
	return NULL;
}

/* The least offset, from @least on, that the function at @start loads from; or -1. */
static int least_load(struct plan *plan, __u64 start, int least)
{
	const struct function *function = frames_function(plan_frames(plan), start);
	__u8 code[MAX_FUNCTION_SIZE + CODE_LOOKAHEAD] = {};
	size_t size = function ? function->end - function->start : 0;
	ssize_t got = pread(plan->image->fd, code,
			    size < MAX_FUNCTION_SIZE ? size : MAX_FUNCTION_SIZE,
			    image_code_offset(plan->image, start));
	int found = MAX_OFFSET;

	for (ssize_t at = 0; at < got; at++) {
		int offset = code_load(code, at, got + CODE_LOOKAHEAD);

		if (offset >= least && offset < found)
			found = offset;
	}
	return found < MAX_OFFSET ? found : -1;
}

static int getter_load(struct plan *plan, const char *getter, int least)
{
	return least_load(plan, image_symbol(plan->image, getter, STT_FUNC), least);
}

const char *gnutls_learn(struct plan *plan, __u64 verify, struct gnutls_layout *at)
{
	const struct {
		const char *getter;
		int *learnt, offset;
	} getters[] = {
		{ "gnutls_protocol_get_version", &at->version, ENTRY_ID },
		{ "gnutls_group_get", &at->group, ENTRY_ID },
		{ "gnutls_sign_algorithm_get", &at->scheme },
		{ "gnutls_transport_get_int", &at->transport },
		{ "gnutls_kx_get", NULL, SESSION_SUITE },
		{ "gnutls_cipher_get", NULL, EPOCH_CIPHER },
		{ "gnutls_cipher_tag", NULL, HANDLE_CIPHER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(getters); i++) {
		const char *getter = getters[i].getter;

		if (getters[i].learnt)
			*getters[i].learnt = find_member(plan, getter);
		if ((getters[i].learnt && *getters[i].learnt < 0) ||
		    (getters[i].offset && !find_load(plan, getter, getters[i].offset)))
			return getter;
	}
	/* Beyond the version, it reads the flag and then only the session that was resumed. */
	at->resumed = getter_load(plan, "gnutls_session_is_resumed", at->version + 1);
	if (at->resumed < 0 || at->resumed > at->transport)
		return "gnutls_session_is_resumed";
	if (least_load(plan, verify, KEY_CURVE) != KEY_CURVE)
		return "the curve of a key";
	at->certificates = at->transport + CERTIFICATES_BEYOND;
	if (!find_load(plan, "gnutls_certificate_get_ours", at->certificates))
		at->certificates = -1;
	at->key_type = find_load(plan, "gnutls_pubkey_get_pk_algorithm", 0) ?
		       getter_load(plan, "gnutls_pubkey_get_pk_algorithm", KEY_CURVE) : -1;
	return check_tables(plan->image);
}
