// SPDX-License-Identifier: GPL-2.0
/*
 * Handshakes. Each end calls ssl_FinishHandshake() once for each, with its socket, and
 * that calls the program back.
 */
#include <openssl/obj_mac.h>

#include "base/util.h"
#include "libs/nss/nss.h"

#define ECH_RETRY_WITH		(-0x3000 + 188)
#define ECH_RETRY_WITHOUT	(-0x3000 + 189)

/* The start of a socket is the same in all releases. Its suite moves, and is learnt. */
#define VERSION		0xa0
#define IS_SERVER	0xa8
#define KEY_TYPE	0xe0
#define KEY_BITS	0xe4
#define SCHEME		0xe8
#define GROUP		0xf8
#define RESUMED_GROUP	0x100
#define SESSION		0x140
#define CALLBACK	0x1d0
#define RESUMES_AFTER_SUITE 0x38

#define MIN_SUITE	0x400
#define MAX_SUITE	0x1000
/* What has no number on the wire has a larger one. */
#define MAX_WIRE	0xffff

#define SOCKET		ARG(1)

static __u64 exported(struct plan *plan, const char *name)
{
	return image_symbol(plan->image, name, STT_FUNC);
}

static bool is_confirmed(struct plan *plan)
{
	static const struct {
		const char *function;
		int offset;
	} members[] = {
		{ "SSL_GetChannelInfo", VERSION }, { "SSL_GetNegotiatedHostInfo", VERSION },
		{ "SSL_GetNegotiatedHostInfo", IS_SERVER }, { "SSL_GetChannelInfo", KEY_BITS },
		{ "SSL_GetChannelInfo", SCHEME }, { "SSL_GetChannelInfo", GROUP },
		{ "SSL_GetChannelInfo", RESUMED_GROUP }, { "SSL_GetSessionID", SESSION },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		if (!nss_touches(plan, exported(plan, members[i].function), members[i].offset))
			return false;
	return true;
}

/* The one member that both getters read, with the flag of a resumption behind it; or 0. */
static int learn_suite(struct plan *plan)
{
	__u64 final = exported(plan, "SSL_GetChannelInfo");
	__u64 early = exported(plan, "SSL_GetPreliminaryChannelInfo");
	int found = 0;

	for (int at = MIN_SUITE; at < MAX_SUITE; at += 8) {
		if (!nss_touches(plan, early, at) || !nss_touches(plan, final, at) ||
		    !nss_touches(plan, final, at + RESUMES_AFTER_SUITE))
			continue;
		if (found)
			return 0;
		found = at;
	}
	return found;
}

static bool calls_back(struct plan *plan, __u64 start)
{
	return nss_touches(plan, start, CALLBACK) && nss_touches(plan, start, CALLBACK + 8);
}

/* It gives two errors of ECH. In older releases its caller for TLS 1.3 does. */
static __u64 find_finish(struct plan *plan)
{
	__u64 start = nss_find_by_number(plan, ECH_RETRY_WITH), found = 0;
	struct targets callees = {};

	if (start != nss_find_by_number(plan, ECH_RETRY_WITHOUT))
		return 0;
	if (calls_back(plan, start))
		return start;
	find_targets(plan, start, true, &callees);
	find_targets(plan, start, false, &callees);
	for (size_t i = 0; i < callees.nr; i++) {
		if (!calls_back(plan, callees.function[i]->start))
			continue;
		if (found)
			return 0;
		found = callees.function[i]->start;
	}
	return found;
}

static void wire_field(struct program *program, enum field field, int from, int offset)
{
	size_t other;

	step(program, OP(LOAD32), NUMBER, from, offset);
	other = step_skip(program, OP(SKIP_GT), NUMBER, MAX_WIRE);
	step_field(program, field, NUMBER);
	step_land(program, other);
}

/* Both ends know the server's key and its scheme. With a resumption, it signs nothing. */
static void server_key(struct program *program, enum field certificate, enum field scheme)
{
	static const struct pair types[] = {
		{ 1, NID_rsaEncryption }, { 2, NID_dsa }, { 4, NID_X9_62_id_ecPublicKey },
		{ 5, NID_X9_62_id_ecPublicKey }, { 6, NID_X9_62_id_ecPublicKey },
		{ 7, NID_rsaEncryption }, { 8, NID_rsassaPss }, {}
	};

	wire_field(program, scheme, SOCKET, SCHEME);
	step(program, OP(LOAD32), SPARE, SOCKET, KEY_TYPE);
	step_lookup(program, NUMBER, SPARE, types, 0);
	step_field(program, certificate + CERTIFICATE_KEY_TYPE, NUMBER);
	step_load_field(program, certificate + CERTIFICATE_KEY_BITS, OP(LOAD32), SOCKET, KEY_BITS);
}

/* The rule's value is where the suite is. TLS 1.3 shows a resumption by the old group alone. */
static void handshake(struct program *program)
{
	const int suite = program->rule->value;
	size_t skip;

	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_TLS);
	step_load_field(program, FIELD_SERVES, OP(LOAD32), SOCKET, IS_SERVER);
	step_load_field(program, FIELD_VERSION, OP(LOAD16), SOCKET, VERSION);
	step_load_field(program, FIELD_SUITE, OP(LOAD16), SOCKET, suite);
	step(program, OP(LOAD32), OBJECT, SOCKET, suite + RESUMES_AFTER_SUITE);
	skip = step(program, OP(LOAD64), POINTER, SOCKET, RESUMED_GROUP);
	step(program, OP(SET), OBJECT, OBJECT, 1);
	wire_field(program, FIELD_GROUP, POINTER, 0);
	step_land(program, skip);
	skip = step(program, OP(LOAD64), POINTER, SOCKET, GROUP);
	wire_field(program, FIELD_GROUP, POINTER, 0);
	step_land(program, skip);
	step_field(program, FIELD_RESUMED, OBJECT);
	END_IF(SKIP_NE, OBJECT, 0);

	skip = step(program, OP(LOAD32), NUMBER, SOCKET, IS_SERVER);
	server_key(program, FIELD_CERTIFICATE, FIELD_SCHEME);
	END_IF(SKIP_EQ, OBJECT, 0);
	step_land(program, skip);
	server_key(program, FIELD_PEER_CERTIFICATE, FIELD_PEER_SCHEME);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	struct rule rule = { 0, PROBE(EVENT) | PROBE(STAYS), .describe = handshake };
	struct frames *frames;

	if (!nss_begin(image, finding))
		return;
	rule.value = is_confirmed(plan) ? learn_suite(plan) : 0;
	if (!rule.value || !plan_add(plan, find_finish(plan), &rule)) {
		finding->reason = xstrdup("its handshakes cannot be read in this build");
		return;
	}
	/* A trail from freebl leads through here, so the caller's file would not tell. */
	frames = plan_frames(plan);
	for (size_t i = 0; i < frames->nr; i++)
		frames->functions[i].flags |= PAI_CRYPTO_FRAME_PROTOCOL;
}

static const struct library libssl3 = {
	.name = "NSS",
	.soname = "libssl3.so*",
	.protocol = "TLS",
	.installed = INSTALLED("libssl3.so"),
	.examine = examine,
};

REGISTER_LIBRARY(libssl3);
