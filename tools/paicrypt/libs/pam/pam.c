// SPDX-License-Identifier: GPL-2.0
/*
 * Linux-PAM's pam_unix and unix_chkpwd, which leave every password hash to libcrypt but
 * md5crypt. They compile that twice, once for each byte order, and neither has a symbol:
 * so it is the two functions of one size that refer to its prefix. Where one has been
 * inlined, the file is only listed as carrying MD5.
 */
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/exports.h"

#define PREFIX		"$1$"
#define ITERATIONS	1000
#define MIN_SIZE	512
#define MAX_SIZE	8192
#define MAX_USERS	16

struct search {
	struct section strings;
	bool found;
};

static void take_reference(__u64 from, __u64 to, void *data)
{
	struct search *search = data;

	search->found |= !strcmp(section_string(&search->strings, to) ?: "", PREFIX);
}

static size_t size_of(const struct function *function)
{
	return function->end - function->start;
}

static bool uses_prefix(struct image *image, const struct function *function)
{
	struct search search = { image_section(image, ".rodata") };
	size_t size = size_of(function);
	__u8 code[MAX_SIZE];

	if (size >= MIN_SIZE && size <= MAX_SIZE &&
	    pread(image->fd, code, size, image_code_offset(image, function->start)) == (int)size)
		code_references(code, size, function->start, take_reference, &search);
	return search.found;
}

/* False unless there is exactly one such pair. */
static bool find_twins(struct plan *plan, __u64 twins[2])
{
	const struct frames *frames = plan_frames(plan);
	const struct function *users[MAX_USERS];
	size_t nr = 0, pairs = 0;

	for (size_t i = 0; i < frames->nr && nr < MAX_USERS; i++)
		if (uses_prefix(plan->image, &frames->functions[i]))
			users[nr++] = &frames->functions[i];
	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < i; j++) {
			if (size_of(users[i]) != size_of(users[j]))
				continue;
			twins[0] = users[i]->start;
			twins[1] = users[j]->start;
			pairs++;
		}
	}
	return pairs == 1;
}

static bool recognize(struct image *image)
{
	struct plan plan = { image };
	__u64 twins[2];
	bool found = image->native && image_needs(image, "libcrypt.so") &&
		     image_contains(image, ".rodata", "unix_chkpwd") && find_twins(&plan, twins);

	plan_free(&plan);
	return found;
}

static void describe(struct program *program)
{
	step_set_field(program, FIELD_KDF, KDF_MD5CRYPT);
	step_set_field(program, FIELD_COST, ITERATIONS);
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	const struct rule rule = PASSWORD_HASH(.describe = describe);
	__u64 twins[2];

	finding->library = xstrdup("pam_unix");
	if (!find_twins(plan, twins) || !plan_add(plan, twins[0], &rule) ||
	    !plan_add(plan, twins[1], &rule))
		finding->reason = xstrdup("its md5crypt was not found");
}

static const struct library pam = {
	.name = "pam_unix",
	.recognize = recognize,
	.installed = "{" INSTALLED("security/pam_unix.so") ",{,/usr}/sbin/unix_chkpwd}",
	.trial = NO_TRIAL("its work needs a login"),
	.examine = examine,
};

REGISTER_LIBRARY(pam);
