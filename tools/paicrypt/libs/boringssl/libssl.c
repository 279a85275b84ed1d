// SPDX-License-Identifier: GPL-2.0
/*
 * Handshakes. When one is complete, SSL_do_handshake() calls a function that may free the
 * connection's configuration. By then the session has what was agreed. The offsets are read
 * from the getters, as Clang compiles them for x86-64; any other code is refused.
 */
#include <string.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"

#define GETTER_SIZE	48
#define ANY		-1

/* An instruction, or a few, and where an operand is in that. */
struct pattern {
	short bytes[12];
	size_t size;
	int at, width;
};

#define ANY4		ANY, ANY, ANY, ANY
#define PATTERN(at, width, ...) \
	{ { __VA_ARGS__ }, ARRAY_SIZE(((short[]){ __VA_ARGS__ })), at, width }

/* movzbl N(%rdi),%eax; and $1,%eax */
static const struct pattern lowest_bit = PATTERN(3, 4, 0x0f, 0xb6, 0x87, ANY4, 0x83, 0xe0, 0x01);
/* testb $BIT,N(%rcx) */
static const struct pattern tested_byte = PATTERN(2, 4, 0xf6, 0x81, ANY4, ANY);
static const struct pattern tested_bit = PATTERN(6, 1, 0xf6, 0x81, ANY4, ANY);
/* mov STATE(%rdi),%rcx; mov N(%rcx),%rax */
static const struct pattern of_state = PATTERN(7, 4, 0x48, 0x8b, 0x4f, ANY, 0x48, 0x8b, 0x81, ANY4);
/* movzwl N(%rax),%eax */
static const struct pattern of_result = PATTERN(3, 1, 0x0f, 0xb7, 0x40, ANY);
/* mov N(%rdi),%rax; cmpq $0,HANDSHAKE(%rax) */
static const struct pattern if_done =
	PATTERN(3, 1, 0x48, 0x8b, 0x47, ANY, 0x48, 0x83, 0xb8, ANY4, 0);

/* The operand of the first match near a function's start, or -1. */
static int operand(struct plan *plan, __u64 start, const struct pattern *pattern)
{
	__u8 code[GETTER_SIZE];
	size_t size = boring_code(plan, start, code, sizeof(code));
	int value = 0;

	for (size_t at = 0; at + pattern->size <= size; at++) {
		size_t same = 0;

		while (same < pattern->size &&
		       (pattern->bytes[same] == ANY || pattern->bytes[same] == code[at + same]))
			same++;
		if (same == pattern->size) {
			memcpy(&value, code + at + pattern->at, pattern->width);
			return value;
		}
	}
	return -1;
}

static int learn(struct plan *plan, const char *getter, const struct pattern *pattern)
{
	return operand(plan, boring_symbol(plan, getter), pattern);
}

static bool learn_connection(struct plan *plan, struct connection *at)
{
	*at = (struct connection){
		.serves = learn(plan, "SSL_is_server", &lowest_bit),
		.state = boring_member(plan, "SSL_get_session"),
		.resumed = learn(plan, "SSL_session_reused", &tested_byte),
		.resumed_bit = learn(plan, "SSL_session_reused", &tested_bit),
		.session = learn(plan, "SSL_get_session", &of_state),
		.version = boring_member(plan, "SSL_SESSION_get_protocol_version"),
		.group = learn(plan, "SSL_get_curve_id", &of_result),
		.peer_scheme = learn(plan, "SSL_get_peer_signature_algorithm", &of_result),
		.suite = boring_member(plan, "SSL_SESSION_get0_cipher"),
		.suite_id = boring_member(plan, "SSL_CIPHER_get_protocol_id"),
	};
	if (at->group < 0)
		at->group = learn(plan, "SSL_get_group_id", &of_result);
	/* One that is -1 makes them all negative. */
	return (at->serves | at->state | at->resumed | at->resumed_bit | at->session | at->version |
		at->group | at->peer_scheme | at->suite | at->suite_id) >= 0 &&
	       at->state == boring_member(plan, "SSL_session_reused");
}

/* The one callee that begins by asking whether the handshake's state is gone. */
static __u64 find_end(struct plan *plan, const struct connection *at)
{
	struct targets calls = {};
	__u64 found = 0;

	find_targets(plan, boring_symbol(plan, "SSL_do_handshake"), true, &calls);
	for (size_t i = 0; i < calls.nr; i++) {
		if (operand(plan, calls.function[i]->start, &if_done) != at->state)
			continue;
		if (found)
			return 0;
		found = calls.function[i]->start;
	}
	return found;
}

/* A field, and NUMBER, become whether the byte at @from + @offset has @bit. */
static void flag(struct program *program, enum field field, int from, int offset, int bit)
{
	struct pair set[256] = {}, *pair = set;

	for (int byte = 1; byte < 256; byte++)
		if (byte & bit)
			*pair++ = (struct pair){ byte, 1 };
	step(program, OP(LOAD8), SPARE, from, offset);
	step_lookup(program, NUMBER, SPARE, set, 0);
	step_field(program, field, NUMBER);
}

static void handshake(struct program *program)
{
	const struct connection *at = &LAYOUT->connection;
	size_t resumed;

	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_TLS);
	flag(program, FIELD_SERVES, KEY, at->serves, 1);
	step_follow(program, POINTER, KEY, at->state);
	step_follow(program, OBJECT, POINTER, at->session);
	flag(program, FIELD_RESUMED, POINTER, at->resumed, at->resumed_bit);
	/* A resumed session remembers a signature that this handshake did not have. */
	resumed = step_skip(program, OP(SKIP_NE), NUMBER, 0);
	step_load_field(program, FIELD_PEER_SCHEME, OP(LOAD16), OBJECT, at->peer_scheme);
	step_land(program, resumed);
	step_load_field(program, FIELD_VERSION, OP(LOAD16), OBJECT, at->version);
	step_load_field(program, FIELD_GROUP, OP(LOAD16), OBJECT, at->group);
	step_follow(program, OBJECT, OBJECT, at->suite);
	step_load_field(program, FIELD_SUITE, OP(LOAD16), OBJECT, at->suite_id);
}

bool boring_add_handshakes(struct plan *plan)
{
	static const struct rule end = {
		0, PROBE(EVENT) | PROBE(STAYS), .describe = handshake, .key = 1
	};
	static const char *const speakers[] = {
		"SSL_do_handshake", "SSL_read", "SSL_peek", "SSL_write", "SSL_shutdown",
	};
	struct layout *layout = plan->layout;
	GElf_Ehdr header;

	if (!plan->image->native || !gelf_getehdr(plan->image->elf, &header) ||
	    header.e_machine != EM_X86_64 || !learn_connection(plan, &layout->connection) ||
	    !plan_add(plan, find_end(plan, &layout->connection), &end))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(speakers); i++)
		boring_mark(plan, boring_symbol(plan, speakers[i]), PAI_CRYPTO_FRAME_PROTOCOL);
	return true;
}

/* Only these two libraries have it. */
static bool recognize(struct image *image)
{
	return image_symbol(image, "SSL_CTX_set_grease_enabled", STT_FUNC);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	bool aws_lc = image_symbol(image, "SSL_from_bytes", STT_FUNC);

	plan->layout = xcalloc(1, sizeof(struct layout));
	finding->library = xasprintf("%s's libssl", aws_lc ? "AWS-LC" : "BoringSSL");
	if (!boring_add_handshakes(plan))
		boring_refuse(finding, "its handshakes cannot be read: its code does not check out");
}

static const struct library libssl = {
	.name = "libssl",
	.soname = "libssl[.-]*",
	.recognize = recognize,
	.protocol = "TLS",
	.examine = examine,
};

REGISTER_LIBRARY(libssl);
