// SPDX-License-Identifier: GPL-2.0
/* Where the system keeps its libraries and programs. */
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/ahead.h"
#include "libs/library.h"
#include "libs/procs.h"

#define FOLDERS		"/usr{,/local}/{,s}bin"
/* A smaller program has no such library. */
#define SMALLEST	(1 << 20)

void ahead_matching(const char *pattern, visit_fn visit, void *data)
{
	glob_t found;

	if (!glob(pattern, GLOB_BRACE, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			visit(found.gl_pathv[i], data);
	globfree(&found);
}

void ahead_installed(visit_fn visit, void *data)
{
	for_each_library(library)
		if ((*library)->installed)
			ahead_matching((*library)->installed, visit, data);
}

void ahead_plugins(const char *path, visit_fn visit, void *data)
{
	char *folder = xstrdup(path);

	dirname(folder);
	for_each_library(library) {
		char *pattern;

		if (!(*library)->plugins)
			continue;
		pattern = xasprintf("%s/%s", strchr(path, '/') ? folder : ".", (*library)->plugins);
		ahead_matching(pattern, visit, data);
		free(pattern);
	}
	free(folder);
}

/* As of when the folders last changed. */
static char **programs;
static size_t nr_programs;

static bool has_mark(const char *head, size_t size)
{
	for_each_library(library)
		if ((*library)->mark && memmem(head, size, (*library)->mark, (*library)->mark_size))
			return true;
	return false;
}

static void glance_at(const char *path, void *unused)
{
	struct stat file;
	char head[4096];
	int fd = !stat(path, &file) && file.st_size >= SMALLEST ? open_regular(path) : -1;

	if (fd < 0)
		return;
	if (read(fd, head, sizeof(head)) == sizeof(head) && has_mark(head, sizeof(head))) {
		programs = grow(programs, nr_programs, sizeof(*programs));
		programs[nr_programs++] = xstrdup(path);
	}
	close(fd);
}

static void add_time(const char *path, void *sum)
{
	struct stat folder;

	if (!stat(path, &folder))
		*(__u64 *)sum += folder.st_mtim.tv_sec * NSEC_PER_SEC + folder.st_mtim.tv_nsec;
}

void ahead_programs(visit_fn visit, void *data)
{
	static __u64 before;
	__u64 changed = 0;

	ahead_matching(FOLDERS, add_time, &changed);
	if (changed != before) {
		before = changed;
		while (nr_programs)
			free(programs[--nr_programs]);
		ahead_matching(FOLDERS "/*", glance_at, NULL);
	}
	for (size_t i = 0; i < nr_programs; i++)
		visit(programs[i], data);
}
