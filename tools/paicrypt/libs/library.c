// SPDX-License-Identifier: GPL-2.0
/* Which crypto a file carries. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/library.h"
#include "model/options.h"

/* A protocol's library has handshakes, which are details, and nothing to count. */
static bool is_wanted(const struct library *library)
{
	return options.details || !library->protocol;
}

static bool has_soname(const struct library *library, const char *name)
{
	return library->soname && is_wanted(library) && !fnmatch(library->soname, name, 0);
}

static const struct library *counted_by_name(const char *name)
{
	for_each_library(library)
		if (has_soname(*library, name) && !(*library)->recognize)
			return *library;
	return NULL;
}

/* A fork keeps the SONAME of what it was forked from, so it is asked first. */
static const struct library *library_of(struct image *image, bool readable)
{
	const struct library *named = counted_by_name(image->soname);

	for_each_library(library)
		if (readable && has_soname(*library, image->soname) && (*library)->recognize &&
		    (*library)->recognize(image))
			return *library;
	/* One with a mark is told at once, where the others would search all the constants. */
	for (int marked = 1; readable && !named && marked >= 0; marked--)
		for_each_library(library)
			if (!(*library)->soname && !!(*library)->mark == marked &&
			    is_wanted(*library) && (*library)->recognize(image))
				return *library;
	return named;
}

const char *protocol_by_path(const char *path)
{
	for_each_library(each) {
		const struct library *library = *each;

		if (library->protocol &&
		    !fnmatch(library->soname, basename(path), 0))
			return library->protocol;
	}
	return NULL;
}

const char *library_by_path(const char *path)
{
	const struct library *library = counted_by_name(basename(path));

	return library ? library->name : uncounted_by_name(basename(path));
}

static bool is_paicrypt(struct image *image)
{
	return image_contains(image, ".shstrtab", "paicrypt_libraries");
}

struct finding library_examine(int fd, const char *path)
{
	const struct library *library;
	struct finding finding = {};
	struct image image;
	struct plan plan = { &image };
	const char *fault = image_open(&image, fd);

	/* We have the very strings and numbers that we look for. */
	if (!fault && is_paicrypt(&image)) {
		image_close(&image);
		return finding;
	}
	library = library_of(&image, !fault);
	if (library)
		library->examine(&image, &plan, &finding);
	else if (!fault)
		uncounted_examine(&image, &finding);
	finding.probed = !finding.reason && (library || (finding.plugin && image.native));
	if (finding.probed) {
		finding.code_start = image.code.p_offset;
		finding.code_size = image.code.p_filesz;
		if (!finding.rules.nr_probes)
			finding.reason = plan_finish(&plan, &finding.rules);
		finding.probed = !finding.reason;
	}
	plan_free(&plan);
	/* A shared library's name says enough. */
	if (!fault && !finding.probed && !library_by_path(image.soname))
		finding.present = constants_present(&image);
	if (!finding.library && !*image.soname && library_by_path(path)) {
		finding.library = xstrdup(library_by_path(path));
		finding.reason = xstrdup(fault ?: "its dynamic section is malformed or has no SONAME");
	}
	image_close(&image);
	return finding;
}

void finding_free(struct finding *finding)
{
	free(finding->library);
	free(finding->reason);
	free(finding->caveat);
	free(finding->present);
	rules_free(&finding->rules);
}
