// SPDX-License-Identifier: GPL-2.0
/* The libraries of NSS that lie above softoken. They count nothing, and give purposes. */
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "libs/nss/nss.h"

#define BANNER		"Version: NSS "
#define FIRST_MINOR	61

bool nss_begin(struct image *image, struct finding *finding)
{
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes ? memmem(strings.bytes, strings.size, BANNER,
						strlen(BANNER)) : NULL;
	char version[16];
	int minor;

	at = at ? section_string(&strings, strings.header.sh_addr + (at - strings.bytes)) : NULL;
	if (!at || sscanf(at, BANNER "%15[0-9.]", version) != 1) {
		finding->library = xstrdup("NSS");
		finding->reason = xstrdup("it names no version");
		return false;
	}
	finding->library = xasprintf("NSS %s", version);
	if (sscanf(version, "3.%4d", &minor) != 1 || minor < FIRST_MINOR)
		finding->reason = xasprintf("only 3.%d and later are supported", FIRST_MINOR);
	else if (!image->native)
		finding->reason = xstrdup("it is built for another architecture");
	return !finding->reason;
}

void nss_end(struct finding *finding, const char *fault)
{
	if (fault)
		finding->reason = xasprintf("%s is not as expected in this build", fault);
}

static const struct {
	const char *pattern;
	struct rule rule;
} purposes[] = {
	{ "@(SGN_End|VFY_End*|SEC_SignData*|VFY_VerifyData*)", SERVES(SIGNATURE) },
	{ "@(NSS_CMSDigestContext_Finish*|SEC_PKCS7DecoderFinish)", SERVES(SIGNATURE) },
	/* Also for requests and revocation lists. */
	{ "@(SEC_DerSignData*|CERT_VerifySignedData*)", SERVES(CERTIFICATE) },
	{ "@(PK11_MakeIDFromPubKey|CERT_GetSubject*Digest|SEC_PKCS12AddCert*AndKey)",
	  SERVES(FINGERPRINT) },
	/* A trust record names its certificate by an MD5 and a SHA-1. */
	{ "@(CERT_ChangeCertTrust|*CERT_AddTempCertToPerm)", SERVES(FINGERPRINT) },
};

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	static const struct rule identifies = SERVES(FINGERPRINT);

	if (!nss_begin(image, finding))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(purposes); i++) {
		__u64 address;

		for (int at = 0; (address = image_next_symbol(image, purposes[i].pattern, STT_FUNC,
							      &at));)
			plan_add(plan, address, &purposes[i].rule);
	}
	/* libnss3 itself uses this for nothing but the identifiers of keys and certificates. */
	if (image_symbol(image, "PK11_HashBuf", STT_FUNC) &&
	    !nss_add_callers(plan, "PK11_HashBuf", &identifies))
		nss_end(finding, "PK11_HashBuf");
}

static const struct library libnss = {
	.name = "NSS",
	.soname = "libnss3.so*",
	.examine = examine,
};

REGISTER_LIBRARY(libnss);

static const struct library libsmime = {
	.name = "NSS",
	.soname = "libsmime3.so*",
	.examine = examine,
};

REGISTER_LIBRARY(libsmime);
