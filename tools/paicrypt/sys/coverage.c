// SPDX-License-Identifier: GPL-2.0
/* Where the kernel does crypto, and whether the module counts it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "sys/coverage.h"
#include "sys/kernel.h"

static struct source *read_states(const char *path, size_t *nr)
{
	FILE *file = fopen(path, "re");
	struct source *sources = NULL, next;
	char state[16];

	if (!file)
		die("cannot read %s: %m", path);
	for (*nr = 0; fscanf(file, "%63s %15s", next.name, state) == 2; (*nr)++) {
		next.covered = !strcmp(state, "covered");
		next.absent = !strcmp(state, "absent");
		next.uncovered = !strcmp(state, "uncovered");
		next.failed = !strcmp(state, "failed");
		sources = grow(sources, *nr, sizeof(*sources));
		sources[*nr] = next;
	}
	fclose(file);
	return sources;
}

struct source *sources_read(size_t *nr)
{
	return read_states(PMU_DIR "/sources", nr);
}

static char *list_of(const char *path, bool failed)
{
	size_t nr;
	struct source *sources = read_states(path, &nr);
	char *list = NULL;

	for (size_t i = 0; i < nr; i++)
		if (failed ? sources[i].failed : sources[i].uncovered)
			append(&list, ", ", sources[i].name);
	free(sources);
	return list;
}

char *sources_list(bool failed)
{
	return list_of(PMU_DIR "/sources", failed);
}

char *causes_failed(void)
{
	return list_of(PMU_DIR "/causes", true);
}
