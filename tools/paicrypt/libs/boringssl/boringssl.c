// SPDX-License-Identifier: GPL-2.0
/*
 * Which files have BoringSSL or its fork AWS-LC: as a shared libcrypto, or linked in. Neither
 * has a stable ABI, and BoringSSL has no versions, so a copy is judged by its code alone. It
 * is counted if it has its symbols, with or without a prefix, and is no FIPS build.
 */
#include <fnmatch.h>
#include <string.h>

#include "base/util.h"
#include "libs/boringssl/boringssl.h"
#include "libs/narrow.h"
#include "libs/ring/ring.h"
#include "model/options.h"

/* Nearly all of either library needs this function. OpenSSL, LibreSSL and ring lack it. */
#define LANDMARK "CRYPTO_once"

/* The message of the check that a FIPS build makes of its code in memory, before main(). */
#define FIPS_TEXT "FIPS integrity test"

void boring_caveat(struct finding *finding, const char *text)
{
	append(&finding->caveat, "; ", text);
}

void boring_refuse(struct finding *finding, const char *text)
{
	finding->reason = finding->reason ?: xstrdup(text);
}

/* A static FIPS build keeps its constants among its code. */
static bool has_fips_text(struct image *image)
{
	return image_contains(image, ".rodata", FIPS_TEXT) ||
	       image_contains(image, ".text", FIPS_TEXT);
}

static bool is_fips(struct image *image)
{
	char prefix[PREFIX_SIZE];

	return prefix_find(image, "BORINGSSL_integrity_test", prefix) ||
	       prefix_find(image, "BORINGSSL_bcm_power_on_self_test", prefix) ||
	       has_fips_text(image);
}

/* A stripped copy has the names of its source files. A Go program's copy is left to Go. */
static bool recognize(struct image *image)
{
	char prefix[PREFIX_SIZE];

	if (image_contains(image, ".go.buildinfo", "Go buildinf:"))
		return false;
	return prefix_find(image, LANDMARK, prefix) ||
	       image_contains(image, ".rodata", "crypto/fipsmodule/digest/") ||
	       (image_contains(image, ".rodata", "OPENSSL_ia32cap") &&
		image_contains(image, ".text", FIPS_TEXT));
}

static bool is_aws_lc(struct image *image, const char *prefix)
{
	return !strncmp(prefix, "aws_lc", strlen("aws_lc")) ||
	       image_contains(image, ".rodata", "/aws-lc") ||
	       image_contains(image, ".rodata", "AWS-LC FIPS") ||
	       image_symbol(image, "awslc_api_version_num", STT_FUNC);
}

static bool is_shared(struct image *image)
{
	return !fnmatch("lib@(crypto|boringssl)[._-]*", image->soname, FNM_EXTMATCH);
}

/* What a copy that is linked in may have beside it. */
static void add_neighbours(struct plan *plan, struct finding *finding)
{
	if (options.details && boring_symbol(plan, "SSL_do_handshake") &&
	    !boring_add_handshakes(plan))
		boring_caveat(finding, "its handshakes cannot be read");
	if (image_any_symbol(plan->image, "CRYPTO_THREAD_run_once"))
		boring_caveat(finding, "the OpenSSL beside it is not counted");
	ring_add(plan, finding);
}

static void narrow(struct plan *plan, const char *prefix)
{
	plan_narrow(plan, (const char *const[]){
		"EVP_", "BN_", "EC_", "RSA_", "X509", "ASN1_", "CRYPTO_", "SSL_", "_ZN4bssl", "BCM_",
		*prefix ? prefix : NULL, NULL
	});
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	struct layout *layout = plan->layout = xcalloc(1, sizeof(*layout));
	int copies = prefix_find(image, LANDMARK, layout->prefix);
	bool aws_lc = is_aws_lc(image, layout->prefix), fips = is_fips(image);

	finding->library = xasprintf("%s%s", aws_lc ? "AWS-LC" : "BoringSSL", fips ? " FIPS" : "");
	if (fips)
		boring_refuse(finding, "it checks its own code at start, and a probe would stop it");
	/* Of a copy that is linked in, a stripped program may export some part. */
	else if (!copies || !(is_shared(image) || image_section(image, ".symtab").size))
		boring_refuse(finding, "it is linked in statically, and has no symbols");
	else if (!image->native)
		boring_refuse(finding, "it is built for another architecture");
	if (finding->reason)
		return;
	boring_add_hashes(plan, finding);
	boring_add_macs(plan, finding);
	boring_add_ciphers(plan, finding);
	boring_add_aeads(plan, finding);
	boring_add_keys(plan);
	boring_check_routes(plan, finding);
	boring_follow_jumps(plan);
	if (!plan->nr)
		boring_refuse(finding, "none of its functions was found");
	if (copies > 1)
		boring_caveat(finding, "only one of its copies is counted");
	if (aws_lc && boring_symbol(plan, "EVP_PKEY_CTX_free") &&
	    !boring_symbol(plan, "ml_kem_768_encaps"))
		boring_caveat(finding, "some of EVP_PKEY's methods were not found");
	add_neighbours(plan, finding);
	if (!is_shared(image))
		narrow(plan, layout->prefix);
}

static const struct library shared = {
	.name = "BoringSSL",
	.soname = "libcrypto[.-]*",
	.recognize = recognize,
	.examine = examine,
};

REGISTER_LIBRARY(shared);

static const struct library linked_in = {
	.name = "BoringSSL",
	.recognize = recognize,
	.examine = examine,
};

REGISTER_LIBRARY(linked_in);
