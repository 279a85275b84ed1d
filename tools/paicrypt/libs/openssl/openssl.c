// SPDX-License-Identifier: GPL-2.0
/*
 * Which files are OpenSSL's libcrypto, have a copy of it, or are its FIPS provider.
 * Layouts are learnt. Which function serves which request cannot be, so we admit only
 * the releases for which that has been tested.
 */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

#define VERSION_SIZE	32
#define TESTED		"@(1.1.1*([a-z])|3.[0-6].+([0-9])|4.0.+([0-9]))?(+*)"
#define UNTESTED	"only releases of 1.1.1, 3.0 to 3.6 and 4.0 are supported"
#define STRIPPED	"it is linked in statically, and has no symbols"

/* What OpenSSL_version() returns is like "OpenSSL 3.5.4 30 Sep 2025". A fork's has no date. */
#define VERSION_TEXT	"OpenSSL [0-9].[0-9]*.[0-9]* *"
#define OLD_TEXT	"OpenSSL 1.1.1* [A-Z]?? 20[0-9][0-9]"

/* The first text that begins with @start and fits @pattern, or NULL. */
static const char *find_string(struct image *image, const char *start, const char *pattern)
{
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes, *text;

	while (at && (at = memmem(at, strings.bytes + strings.size - at, start, strlen(start)))) {
		text = section_string(&strings, strings.header.sh_addr + (at++ - strings.bytes));
		if (text && !fnmatch(pattern, text, 0))
			return text;
	}
	return NULL;
}

/* The function that tells a provider's name tells its version too, as a number alone. */
static bool provider_version(struct copy *copy, const char *provider, char version[VERSION_SIZE])
{
	struct section strings = image_section(copy->plan->image, ".rodata");
	const struct fact *facts;
	__u64 start;
	size_t nr;

	find_by_text(copy->plan, &provider, 1, &start);
	flow_follow(copy->flow, start, ONLY_ITSELF);
	facts = flow_facts(copy->flow, &nr);
	for (size_t i = 0; i < nr; i++) {
		const char *text = section_string(&strings, facts[i].value.plus);

		if (facts[i].value.root == ROOT_NUMBER && text && strlen(text) < VERSION_SIZE &&
		    !fnmatch("[0-9].+([0-9]).+([0-9])?([-+]*)", text, FNM_EXTMATCH))
			return sscanf(text, "%31[0-9a-z.+-]", version) == 1;
	}
	return false;
}

static bool library_version(struct image *image, char version[VERSION_SIZE])
{
	const char *text = find_string(image, "OpenSSL ", VERSION_TEXT);

	return text && sscanf(text, "OpenSSL %31[0-9a-z.+-]", version) == 1;
}

/* False, with a reason, unless the copy is one to go on with. */
static bool admit(struct copy *copy, const char *name, const char *version)
{
	struct finding *finding = copy->finding;

	finding->library = xasprintf("%s %s", name, version);
	copy->layout->major = *version - '0';
	if (fnmatch(TESTED, version, FNM_EXTMATCH))
		finding->reason = xstrdup(UNTESTED);
	else if (!copy->plan->image->native)
		finding->reason = xstrdup("it is built for another architecture");
	return !finding->reason;
}

static void not_found(struct finding *finding, const char *what)
{
	if (what && !finding->reason)
		finding->reason = xasprintf("%s was not found in this build", what);
}

static void add_libcrypto(struct copy *copy)
{
	struct finding *finding = copy->finding;
	const char *missing = openssl_add_exported(copy);

	if (missing && !finding->reason)
		finding->reason = xasprintf("this build lacks %s", missing);
	missing = finding->reason ? NULL : openssl_learn_getters(copy);
	if (missing)
		finding->reason = xasprintf("the member that %s reads was not found", missing);
	if (finding->reason)
		return;
	openssl_add_inlined(copy);
	if (copy->layout->major == 1) {
		not_found(finding, openssl_add_methods(copy));
		return;
	}
	openssl_learn_provider(copy);
	not_found(finding, openssl_add_provided(copy));
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	char version[VERSION_SIZE];
	struct copy copy;

	if (!library_version(image, version)) {
		finding->library = xstrdup("libcrypto");
		finding->reason = xstrdup("it names no version of OpenSSL");
		return;
	}
	openssl_open(&copy, plan, finding);
	if (admit(&copy, "OpenSSL", version)) {
		openssl_list_algorithms(&copy);
		add_libcrypto(&copy);
	}
	openssl_close(&copy);
}

extern const struct trial openssl_trial;

static const struct library openssl = {
	.name = "libcrypto",
	.soname = "libcrypto[.-]*",
	.installed = INSTALLED("libcrypto.so.{1.1,3,4}"),
	.trial = &openssl_trial,
	.plugins = "ossl-modules/{legacy,fips}.so",
	.examine = examine,
};

REGISTER_LIBRARY(openssl);

#define DEFAULT_PROVIDER	"OpenSSL Default Provider"
#define FIPS_PROVIDER		"OpenSSL FIPS Provider"

/* A program that uses the shared library may have the text of its version, or name a provider. */
static bool is_embedded(struct image *image)
{
	if (uncounted_by_name(image->soname) || !image_contains(image, ".rodata", "OpenSSL "))
		return false;
	if (image_contains(image, ".rodata", DEFAULT_PROVIDER))
		return image_contains(image, ".rodata", "provider=default,fips=");
	return image_contains(image, ".rodata", "OpenSSL 1.1.1") &&
	       image_contains(image, ".rodata", "evp/digest.c") &&
	       find_string(image, "OpenSSL ", OLD_TEXT);
}

static void add_embedded(struct copy *copy)
{
	struct image *image = copy->plan->image;
	const char *fault;

	add_libcrypto(copy);
	if (copy->finding->reason)
		return;
	fault = image_contains(image, ".rodata", "TLS_AES_128_GCM_SHA256") &&
		image_contains(image, ".rodata", "statem/statem_lib.c") ?
		openssl_add_handshakes(copy) : NULL;
	if (fault)
		openssl_caveat(copy, fault);
	if (image_contains(image, ".rodata", "/rustls-"))
		openssl_caveat(copy, "it also has rustls, which is not counted");
}

static void examine_embedded(struct image *image, struct plan *plan, struct finding *finding)
{
	char version[VERSION_SIZE];
	struct copy copy;
	bool has_symbols;

	openssl_open(&copy, plan, finding);
	copy.embedded = true;
	openssl_list_algorithms(&copy);
	has_symbols = image->native && openssl_narrow(&copy);
	if (!(has_symbols && provider_version(&copy, DEFAULT_PROVIDER, version)) &&
	    !library_version(image, version)) {
		finding->library = xstrdup("OpenSSL");
		finding->reason = xstrdup(has_symbols ? "it names no version" : STRIPPED);
	} else if (admit(&copy, "OpenSSL", version) && has_symbols) {
		add_embedded(&copy);
	} else if (!finding->reason) {
		finding->reason = xstrdup(STRIPPED);
	}
	openssl_close(&copy);
}

static const struct library embedded = {
	.name = "OpenSSL",
	.recognize = is_embedded,
	.examine = examine_embedded,
};

REGISTER_LIBRARY(embedded);

static bool is_fips(struct image *image)
{
	return image->native && image_symbol(image, "OSSL_provider_init", STT_FUNC) &&
	       image_contains(image, ".rodata", FIPS_PROVIDER);
}

/*
 * It has its own copy of each algorithm. It checks its file, not its memory, so probes
 * do not fail its self-test, which counts as nothing. Ciphers are counted on their way to
 * it, for which the module needs its frames even if we cannot count the rest.
 */
static void examine_fips(struct image *image, struct plan *plan, struct finding *finding)
{
	char version[VERSION_SIZE];
	struct copy copy;

	openssl_open(&copy, plan, finding);
	copy.layout->fips = true;
	if (!provider_version(&copy, FIPS_PROVIDER, version))
		strcpy(version, "of no version");
	if (admit(&copy, "OpenSSL FIPS provider", version)) {
		plan->flags = PROBE(PLUGIN);
		plan_add(plan, openssl_function(&copy, "OSSL_provider_init"), &(struct rule)SETUP);
		openssl_list_algorithms(&copy);
		openssl_learn_provider(&copy);
		not_found(finding, openssl_learn_fips(&copy) ?: openssl_add_provided(&copy));
	}
	if (finding->reason) {
		free(finding->caveat);
		finding->caveat = xasprintf("only its ciphers are counted: %s", finding->reason);
		free(finding->reason);
		finding->reason = NULL;
		plan->nr = 0;
	}
	openssl_close(&copy);
}

static const struct library fips = {
	.name = "OpenSSL FIPS provider",
	.recognize = is_fips,
	.examine = examine_fips,
};

REGISTER_LIBRARY(fips);
