// SPDX-License-Identifier: GPL-2.0
/*
 * Go's standard library and golang.org/x/crypto, of which each program has its own copy.
 *
 * From 1.24, a program in FIPS mode hashes the module's code in memory as it starts, and
 * panics at a breakpoint. The mode comes from GODEBUG, for which the kernel searches each
 * process, or from the default that the linker has put in the file.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/go/go.h"

#define OLDEST		19
#define NEWEST		27
#define FIRST_FIPS	24
/* "on" begins "only" too. */
#define FIPS_ON		"fips140=on"
#define FIPS_DEBUG	"fips140=debug"

/* In .go.buildinfo. Before 1.18 there is only a pointer to the version. */
#define INFO_FLAGS	15
#define INFO_HAS_TEXT	2
#define INFO_VERSION	32

/* Builds that leave the work to another library, which would count it again. */
#define BACKENDS	"internal/boring._Cfunc_% internal/backend.%"

#ifdef __aarch64__
#define OPENSSL_MARK	"OPENSSL_armcap"
#else
#define OPENSSL_MARK	"OPENSSL_ia32cap"
#endif

/* What we do not count, by a part of its functions' names. */
static const struct {
	const char *text, *name;
} others[] = {
	{ "x/crypto/ssh.(*handshakeTransport)", "the handshakes of x/crypto/ssh" },
	{ "/qtls", "a fork of crypto/tls" }, { "/utls.", "uTLS" },
	{ "/cloudflare/circl/", "CIRCL" }, { "/ProtonMail/go-crypto/", "ProtonMail's OpenPGP" },
	{ "filippo.io/edwards25519.", "edwards25519" }, { "/secp256k1", "secp256k1" },
	{ "/blake3", "BLAKE3" }, { "/sha256-simd.", "sha256-simd" }, { "/md5-simd.", "md5-simd" },
};

static bool recognize(struct image *image)
{
	return image_contains(image, ".go.buildinfo", "Go buildinf:") &&
	       (image_contains(image, ".gopclntab", "crypto/") ||
		image_contains(image, ".data.rel.ro.gopclntab", "crypto/") ||
		image_contains(image, ".data.rel.ro", "crypto/"));
}

/* To be freed. The version stays 0 if it cannot be read. */
static char *read_version(struct go *go, struct image *image)
{
	struct section info = image_section(image, ".go.buildinfo");
	char text[128] = "", number[12], *at;
	size_t length;

	if (info.size > INFO_VERSION && info.bytes[INFO_FLAGS] & INFO_HAS_TEXT) {
		length = (__u8)info.bytes[INFO_VERSION];
		if (length < sizeof(text) && length < info.size - INFO_VERSION)
			memcpy(text, info.bytes + INFO_VERSION + 1, length);
	}
	at = strstr(text, "go1.");
	if (!at || sscanf(at, "go1.%3d", &go->version) != 1 ||
	    sscanf(at, "go%11[0-9.]", number) != 1)
		return xstrdup("Go");
	return xasprintf("Go %s", number);
}

/* Whether some string variable begins as a list of settings that has the text at @address. */
static bool is_a_default(const struct section *data, const struct section *texts, __u64 address)
{
	for (__u64 at = data->header.sh_addr; at - data->header.sh_addr < data->size; at += 8) {
		__u64 start = section_word(data, at), length = section_word(data, at + 8);

		if (start >= texts->header.sh_addr && start <= address &&
		    address - start < length &&
		    length <= texts->size - (start - texts->header.sh_addr) &&
		    (start == address || texts->bytes[address - texts->header.sh_addr - 1] == ','))
			return true;
	}
	return false;
}

/* The list of build settings has it too, but not every way of building writes one. */
static bool has_default(struct image *image, const char *setting)
{
	struct section texts = image_section(image, ".rodata"), data = {};
	const char *at = texts.bytes, *end = texts.size ? at + texts.size : at;

	for (; at && (at = memmem(at, end - at, setting, strlen(setting))); at++) {
		if (!data.size)
			data = image_relocated(image, ".data");
		if (!data.size ||
		    is_a_default(&data, &texts, texts.header.sh_addr + (at - texts.bytes)))
			return true;
	}
	return false;
}

static bool has_backend(const struct go *go)
{
	for (size_t i = 0; i < go->nr_functions; i++)
		if (go_matches(BACKENDS, go->functions[i].name.text))
			return true;
	return false;
}

static const char *read_program(struct go *go, struct image *image)
{
	if (!image->native)
		return "it is built for another architecture";
	if (go->version < OLDEST)
		return "it is older than Go 1.19, or hides its version";
	if (!image_section(image, ".rodata").size)
		return "its constants cannot be read, or take over 512 MiB";
	if (go->version >= FIRST_FIPS &&
	    (has_default(image, FIPS_ON) || has_default(image, FIPS_DEBUG)))
		return "left alone: it is built to verify its own code, in FIPS mode";
	if (!pclntab_open(&go->table, image) || !go_read_functions(go))
		return "its table of functions cannot be read";
	if (has_backend(go))
		return "it is built to leave its crypto to BoringSSL or OpenSSL";
	return go_read_types(go) ? NULL : "its types cannot be read";
}

/* To be freed; or NULL. */
static char *find_others(const struct go *go)
{
	char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (memmem(go->names, go->table.names_size, others[i].text, strlen(others[i].text)))
			append(&list, ", ", others[i].name);
	return list;
}

/* The same. */
static char *find_caveat(struct go *go, struct image *image)
{
	const char *inlined = go_find_inlined(go);

	if (inlined)
		return xasprintf("inlined calls are missed, as of %.100s", inlined);
	if (go->version > NEWEST)
		return xasprintf("what has changed since Go 1.%d may be missed", NEWEST);
	if (!image_needs(image, "libcrypto.so") && image_contains(image, ".rodata", OPENSSL_MARK))
		return xstrdup("it also has OpenSSL or a fork linked in, which is not counted");
	return NULL;
}

static void go_free(struct go *go)
{
	for (size_t i = 0; i < go->nr_functions; i++)
		free(go->functions[i].name.text);
	for (size_t i = 0; i < go->nr_types; i++)
		free(go->types[i].name.text);
	free(go->functions);
	free(go->types);
	free(go->names);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	const char *fault;
	struct go go = {};

	finding->library = read_version(&go, image);
	fault = read_program(&go, image);
	if (!fault)
		go_plan(&go, &finding->rules);
	finding->reason = fault ? xstrdup(fault) : go.fault;
	if (finding->reason || !finding->rules.nr_probes)
		rules_free(&finding->rules);
	if (!finding->reason) {
		finding->caveat = find_caveat(&go, image);
		finding->present = finding->rules.nr_probes ? find_others(&go) : NULL;
	}
	if (go.version >= FIRST_FIPS)
		finding->shunned = FIPS_ON " " FIPS_DEBUG;
	go_free(&go);
}

static const struct library go = {
	.name = "Go",
	.recognize = recognize,
	/* The type and the name of its build ID's note. */
	.mark = "\4\0\0\0Go\0",
	.mark_size = 8,
	.examine = examine,
};

REGISTER_LIBRARY(go);
