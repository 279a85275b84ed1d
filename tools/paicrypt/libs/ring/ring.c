// SPDX-License-Identifier: GPL-2.0
/*
 * ring, in a program that has kept its symbols. Rust is inlined freely and has no stable calling
 * convention. So we count the parts in C and assembly that serve one operation each, and two
 * functions that forbid inlining, without their arguments. The rest is the caveat.
 */
#include <fnmatch.h>
#include <openssl/obj_mac.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/narrow.h"
#include "libs/ring/ring.h"
#include "model/options.h"

/* A symbol of C is like ring_core_0_17_14__NAME, and a source's path like /ring-0.17.14/src/. */
#define PREFIX		"ring_core_0_17_"
#define FOLDER		"/ring-0."
#define LAST_RELEASE	14

#define CAVEAT "ring's hashes, MACs, RSA, P-384, ECDSA signing and P-256 key generation are not counted, nor "

static void p256(struct program *program)
{
	step_set_field(program, FIELD_CURVE, NID_X9_62_prime256v1);
	step_set_field(program, FIELD_KEY_BITS, 256);
}

static void chacha20(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, 32);
}

/* A verification multiplies the base point, and then the key as an exchange does. */
static void begins_verifying(struct program *program)
{
	step(program, OP(SET), NUMBER, NUMBER, PAI_ECDSA_VERIFY);
	step(program, OP(REMEMBER), SPARE, NUMBER, 0);
}

static void unless_verifying(struct program *program)
{
	step(program, OP(SET), NUMBER, NUMBER, PAI_ECDSA_VERIFY);
	step_ends(program, step(program, OP(RECALL), NUMBER, NUMBER, 0));
	step_counter(program, 0);
	step(program, OP(SET), OPS, OPS, 0);
}

#define SLOW(name, ...)	{ name, PROBE(OP) | PROBE(STAYS), __VA_ARGS__ }
#define CHACHA20(way)	\
	{ PAI_CHACHA20_POLY1305_##way, PROBE(OP), .length = 3, .describe = chacha20 }
#define CORE(name)	PREFIX "+([0-9])_?(_)" name
/* In either of Rust's manglings, perhaps with a suffix of the optimizer's. */
#define RUST(path)	"_[RZ]*4ring" path "?(17h+([0-9a-f])E)?(.*)"

/* Some are known to hold only for the last release. */
static const struct {
	const char *pattern;
	struct rule rule;
	bool last_only;
} functions[] = {
	{ CORE("chacha20_poly1305_seal?(_avx2|_sse41)"), CHACHA20(ENC) },
	{ CORE("chacha20_poly1305_open?(_avx2|_sse41)"), CHACHA20(DEC) },
	{ CORE("x25519_scalar_mult_@(adx|generic_masked)"), SLOW(PAI_X25519) },
	{ CORE("x25519_public_from_private_generic_masked"), SLOW(PAI_X25519_KEYGEN) },
	{ CORE("x25519_sc_muladd"), SLOW(PAI_ED25519_SIGN) },
	{ CORE("x25519_ge_double_scalarmult_vartime"), SLOW(PAI_ED25519_VERIFY) },
	{ CORE("p256_point_mul_base_vartime"),
	  SLOW(PAI_ECDSA_VERIFY, begins_verifying, .describe = p256), true },
	{ CORE("p256_point_mul"), SLOW(PAI_ECDH, unless_verifying, .describe = p256), true },
	{ RUST("4aead7aes_gcm4seal"), { PAI_AES_GCM_ENC, PROBE(OP) }, true },
	{ RUST("4aead7aes_gcm4open"), { PAI_AES_GCM_DEC, PROBE(OP) }, true },
};

/* The name and address of the next function from *@index on that may be ring's, or NULL. */
static const char *next_function(struct image *image, int *index, __u64 *address)
{
	struct section symbols = image_section(image, ".symtab");
	struct section names = image_section(image, ".strtab");
	GElf_Sym symbol;

	while (gelf_getsym(symbols.data, (*index)++, &symbol)) {
		const char *name = section_string(&names, names.header.sh_addr + symbol.st_name);

		*address = symbol.st_value;
		if (name && symbol.st_shndx != SHN_UNDEF && strlen(name) < 128 &&
		    GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    (!strncmp(name, PREFIX, strlen(PREFIX)) || strstr(name, "4ring4aead")))
			return name;
	}
	return NULL;
}

/* The N of 0.17.N, if it has that release's symbols; or -1. Cargo links only one of them. */
static int release_by_symbols(struct image *image)
{
	const char *name;
	unsigned int release;
	__u64 address;
	int index = 0;

	if (!image_contains(image, ".strtab", PREFIX))
		return -1;
	while ((name = next_function(image, &index, &address)))
		if (sscanf(name, PREFIX "%3u_", &release) == 1)
			return release;
	return -1;
}

/* Such as "ring 0.16.20", to be freed; or NULL. A panic's message has the path of its source. */
static char *name_by_paths(struct image *image)
{
	struct section text = {};
	const char *at, *end;

	if (image_contains(image, ".rodata", FOLDER))
		text = image_section(image, ".rodata");
	end = text.bytes ? text.bytes + text.size : NULL;
	for (at = text.bytes; at && (at = memmem(at, end - at, FOLDER, strlen(FOLDER))); at++) {
		unsigned int minor, patch;
		char path[32] = "";
		int length = 0;

		memcpy(path, at, end - at < 31 ? end - at : 31);
		if (sscanf(path, FOLDER "%2u.%3u/src/%n", &minor, &patch, &length) == 2 && length)
			return xasprintf("ring 0.%u.%u", minor, patch);
	}
	return NULL;
}

static void add_functions(struct plan *plan, int release)
{
	const char *name;
	__u64 address;
	int index = 0;

	while ((name = next_function(plan->image, &index, &address)))
		for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
			if ((release == LAST_RELEASE || !functions[i].last_only) &&
			    !fnmatch(functions[i].pattern, name, FNM_EXTMATCH))
				plan_add(plan, address, &functions[i].rule);
}

void ring_add(struct plan *plan, struct finding *finding)
{
	int release = release_by_symbols(plan->image);
	char *name = release < 0 ? name_by_paths(plan->image) :
				   xasprintf("ring 0.17.%d", release);
	size_t before = plan->nr;

	if (release >= 0 && release <= LAST_RELEASE && plan->image->native)
		add_functions(plan, release);
	if (name) {
		append(&finding->library, " and ", name);
		append(&finding->caveat, "; ", plan->nr == before ? "ring is not counted" :
		       release == LAST_RELEASE ? CAVEAT "AES-GCM's bytes" :
						 CAVEAT "AES-GCM or the rest of P-256");
	}
	if (options.details && image_contains(plan->image, ".rodata", "/rustls-"))
		append(&finding->caveat, "; ", "the handshakes of rustls are not read");
	free(name);
}

static bool recognize(struct image *image)
{
	char *name = name_by_paths(image);
	bool found = name || release_by_symbols(image) >= 0;

	free(name);
	return found;
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	ring_add(plan, finding);
	if (plan->nr) {
		plan_narrow(plan, (const char *const[]){ NULL });
		return;
	}
	free(finding->caveat);
	finding->caveat = NULL;
	finding->reason = xstrdup(image_section(image, ".symtab").size ?
				  "none of its functions that we can count was found" :
				  "it is linked in statically, and has no symbols");
}

static const struct library ring = {
	.name = "ring",
	.recognize = recognize,
	.examine = examine,
};

REGISTER_LIBRARY(ring);
