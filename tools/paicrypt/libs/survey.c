// SPDX-License-Identifier: GPL-2.0
/* Which crypto libraries running processes have. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/findings.h"
#include "libs/procs.h"

void crypto_uses_add(struct crypto_uses *uses, const struct mapping *mapping, const char *library,
		     const char *reason)
{
	struct crypto_use *use;

	uses->use = grow(uses->use, uses->nr, sizeof(*uses->use));
	use = &uses->use[uses->nr++];
	use->pid = mapping->pid;
	use->excluded = false;
	use->present = false;
	memcpy(use->comm, mapping->comm, sizeof(use->comm));
	use->path = xstrdup(mapping->path);
	use->library = xstrdup(library);
	use->reason = reason ? xstrdup(reason) : NULL;
}

void crypto_uses_add_present(struct crypto_uses *uses, const struct mapping *mapping,
			     const struct finding *finding)
{
	char *reason = xasprintf("present, not counted: %s", finding->present);

	crypto_uses_add(uses, mapping, "its own", reason);
	uses->use[uses->nr - 1].present = true;
	free(reason);
}

void crypto_uses_free(struct crypto_uses *uses)
{
	for (size_t i = 0; i < uses->nr; i++) {
		free(uses->use[i].path);
		free(uses->use[i].library);
		free(uses->use[i].reason);
	}
	free(uses->use);
	*uses = (struct crypto_uses){};
}

struct survey {
	struct findings findings;
	struct crypto_uses *uses;
};

/* A file may be mapped in pieces. */
static bool is_listed(const struct crypto_uses *uses, const struct mapping *mapping)
{
	for (size_t i = uses->nr; i && uses->use[i - 1].pid == mapping->pid; i--)
		if (!strcmp(uses->use[i - 1].path, mapping->path))
			return true;
	return false;
}

static void survey_mapping(const struct mapping *mapping, void *data)
{
	struct survey *survey = data;
	const struct finding *finding;
	int fd;

	if (is_listed(survey->uses, mapping))
		return;
	fd = mapping_open(mapping);
	if (fd < 0) {
		if (library_by_path(mapping->path))
			crypto_uses_add(survey->uses, mapping, library_by_path(mapping->path),
					"the file cannot be opened");
		return;
	}
	finding = findings_get(&survey->findings, fd, mapping->path);
	if (finding->library)
		crypto_uses_add(survey->uses, mapping, finding->library,
				finding->reason ?: finding->caveat);
	if (finding->present)
		crypto_uses_add_present(survey->uses, mapping, finding);
	close(fd);
}

int crypto_survey(const struct feed_scope *scope, struct crypto_uses *uses)
{
	struct survey survey = { .uses = uses };
	int denied;

	*uses = (struct crypto_uses){};
	if (!procs_scope_exists(scope))
		return -1;
	denied = procs_walk(scope, survey_mapping, &survey);
	findings_free(&survey.findings);
	return denied;
}
