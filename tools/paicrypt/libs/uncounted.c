// SPDX-License-Identifier: GPL-2.0
/* Crypto that we do not count, known by its name or by a string that it cannot do without. */
#include <fnmatch.h>
#include <string.h>

#include "base/util.h"
#include "libs/library.h"

#define UNSUPPORTED	"this library is not supported"
#define BUILT_IN	"it is linked in statically"

static const struct shared {
	const char *soname;
	const char *library;
} shared[] = {
	{ "libmbedcrypto[.-]*", "Mbed TLS" },
	{ "libwolfssl[.-]*", "wolfSSL" },
	{ "libbotan-*", "Botan" },
	{ "libcrypto++.so*", "Crypto++" },
	{ "libcryptopp.so*", "Crypto++" },
	{ "libtomcrypt.so*", "LibTomCrypt" },
	{ "libjvm.so*", "Java" },
};

/* In .rodata. OpenSSL's forks have kept its names for the CPU's features. */
static const struct {
	const char *text;
	const char *library;
	const char *unless_linked;	/* users of the shared library may have the text too */
} built_in[] = {
	{ "OPENSSL_ia32cap", "OpenSSL or a fork", "libcrypto.so" },
	{ "OPENSSL_armcap", "OpenSSL or a fork", "libcrypto.so" },
	{ "GNUTLS_DEBUG_LEVEL", "GnuTLS" },
	{ "/etc/gcrypt/", "libgcrypt" },
	{ "/rustls-", "rustls" },
};

static const struct shared *shared_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (!fnmatch(shared[i].soname, name, 0))
			return &shared[i];
	return NULL;
}

const char *uncounted_by_name(const char *name)
{
	const struct shared *one = shared_by_name(name);

	return one ? one->library : NULL;
}

static void found(struct finding *finding, const char *library, const char *reason)
{
	finding->library = xstrdup(library);
	finding->reason = xstrdup(reason);
}

/* Ciphers are counted on their way to any provider, and the legacy one's digests in libcrypto. */
static void found_plugin(struct finding *finding, const char *library)
{
	finding->plugin = true;
	if (library) {
		finding->library = xstrdup(library);
		finding->caveat = xstrdup("only its ciphers are counted");
	}
}

static void examine_program(struct image *image, struct finding *finding)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_in) && !finding->library; i++) {
		if (built_in[i].unless_linked && image_needs(image, built_in[i].unless_linked))
			continue;
		if (image_contains(image, ".rodata", built_in[i].text))
			found(finding, built_in[i].library, BUILT_IN);
	}
}

void uncounted_examine(struct image *image, struct finding *finding)
{
	const struct shared *one = shared_by_name(image->soname);

	if (one)
		found(finding, one->library, UNSUPPORTED);
	else if (image_symbol(image, "OSSL_provider_init", STT_FUNC))
		found_plugin(finding, image_contains(image, ".rodata", "provider=legacy") ? NULL :
			     "OpenSSL provider");
	else if (image_symbol(image, "bind_engine", STT_FUNC))
		found_plugin(finding, "OpenSSL engine");
	else
		examine_program(image, finding);
}
