// SPDX-License-Identifier: GPL-2.0
/* The kernel's algorithms, as /proc/crypto lists them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/algorithms.h"

struct algorithms algorithms_read(void)
{
	FILE *file = fopen("/proc/crypto", "re");
	struct algorithms all = {};
	struct algorithm *last = NULL;
	char line[256], key[16], value[128];

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%15s : %127s", key, value) != 2)
			continue;
		if (!strcmp(key, "name")) {
			all.each = grow(all.each, all.nr, sizeof(*all.each));
			last = &all.each[all.nr++];
			*last = (struct algorithm){ .usable = true };
			strcpy(last->name, value);
		} else if (last && !strcmp(key, "driver")) {
			strcpy(last->driver, value);
		} else if (last && !strcmp(key, "type")) {
			snprintf(last->type, sizeof(last->type), "%.15s", value);
		} else if (last && !strcmp(key, "selftest")) {
			last->usable &= !strcmp(value, "passed");
		} else if (last && !strcmp(key, "internal")) {
			last->usable &= !strcmp(value, "no");
		}
	}
	if (file)
		fclose(file);
	return all;
}

const struct algorithm *algorithms_find(const struct algorithms *algorithms, const char *name)
{
	for (size_t i = 0; i < algorithms->nr; i++)
		if (!strcmp(algorithms->each[i].name, name) ||
		    !strcmp(algorithms->each[i].driver, name))
			return &algorithms->each[i];
	return NULL;
}

bool module_is_present(const char *name)
{
	char *path = xasprintf("/sys/module/%s", name), *file = xasprintf("/%s.ko", name);
	bool present = !access(path, F_OK);
	struct utsname machine;
	char *built_in;

	uname(&machine);
	free(path);
	path = xasprintf("/lib/modules/%s/modules.builtin", machine.release);
	built_in = present ? NULL : read_text(path);
	present |= built_in && strstr(built_in, file);
	free(built_in);
	free(path);
	free(file);
	return present;
}
