// SPDX-License-Identifier: GPL-2.0
/* Short names, which only the library's own code has, and patterns for them. */
#include <ctype.h>
#include <string.h>

#include "base/util.h"
#include "libs/go/go.h"

#define X_CRYPTO	"golang.org/x/crypto/"
#define VENDOR		"vendor/"
#define FIPS		"crypto/internal/fips140/"

#define PREFIX(text, becomes)	{ text, sizeof(text) - 1, becomes }
#define KEPT(text)		PREFIX(text, text)

static const struct {
	const char *text;
	size_t length;
	const char *becomes;
} prefixes[] = {
	PREFIX(FIPS, "fips/"), PREFIX("crypto/", ""), PREFIX(X_CRYPTO, "x/"), KEPT("crypto."),
	/* Crypto calls crypto through these. */
	KEPT("io.ReadFull"), KEPT("io.ReadAtLeast"), KEPT("sync.(*Once)"), KEPT("sync.Once"),
	KEPT("net.TCPConn"),
	/* Caddy makes a CA of its own with these, as it first starts. */
	PREFIX("go.step.sm/crypto/x509util.generateSubjectKeyID", "step.keyID"),
	PREFIX("github.com/smallstep/cli/crypto/x509util.generateSubjectKeyID", "step.keyID"),
};

struct go_name go_shorten(const char *name)
{
	const char *vendored = strstr(name, VENDOR X_CRYPTO), *rest;
	__u32 home = 0;

	/* Not among the arguments of a generic. */
	if (vendored && !memchr(name, '[', vendored - name))
		while (name < vendored + strlen(VENDOR))
			home = 31 * home + *name++;
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (*name != *prefixes[i].text ||
		    strncmp(name, prefixes[i].text, prefixes[i].length))
			continue;
		rest = name + prefixes[i].length;
		/* A certified snapshot of the module has its version in its path. */
		if (!i && rest[0] == 'v' && isdigit((unsigned char)rest[1]) && strchr(rest, '/'))
			rest = strchr(rest, '/') + 1;
		return (struct go_name){ xasprintf("%s%s", prefixes[i].becomes, rest), home };
	}
	return (struct go_name){};
}

static bool matches_first(const char *pattern, const char *text)
{
	const char *after_any = NULL, *resume = NULL;

	while (*text) {
		if (*pattern == '%') {
			after_any = ++pattern;
			resume = text;
		} else if (*pattern == *text && *pattern != ' ') {
			pattern++;
			text++;
		} else if (after_any) {
			pattern = after_any;
			text = ++resume;
		} else {
			return false;
		}
	}
	pattern += *pattern == '%';
	return !*pattern || *pattern == ' ';
}

bool go_matches(const char *pattern, const char *text)
{
	while (*pattern != *text || !matches_first(pattern, text)) {
		pattern = strchr(pattern, ' ');
		if (!pattern)
			return false;
		pattern++;
	}
	return true;
}
