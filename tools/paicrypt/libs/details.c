// SPDX-License-Identifier: GPL-2.0
/* The module's details, with the names of the functions that made and took each call. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/procs.h"
#include "sys/symtab.h"
#include "uapi/linux/pai_crypto.h"

/* With more, we start afresh. */
#define MAX_FUNCTIONS	16384
#define MAX_WAITING	65536
#define DELETED		" (deleted)"

enum { PROGRAM, CALLER, CALLEE, NR_PATHS };

/* The note ends with its paths. */
struct detail {
	struct pai_crypto_note *note;
	char *paths[NR_PATHS];
	char *caller, *call;
	__u64 time;
};

/* By the file that was read, so that no process can name another's functions. */
struct looked_up {
	__u64 device, inode, changed, offset;
	char *function;
};

static int compare(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct looked_up, function));
}

static void free_looked_up(void *node)
{
	free(((struct looked_up *)node)->function);
	free(node);
}

void functions_free(struct functions *functions)
{
	tdestroy(functions->tree, free_looked_up);
	*functions = (struct functions){};
}

static const char *function_in(struct functions *functions, int fd, const struct stat *file,
			       __u64 offset)
{
	struct looked_up key = { file->st_dev, file->st_ino, file->st_ctime, offset };
	struct looked_up *known, **found = tfind(&key, &functions->tree, compare);

	if (found)
		return (*found)->function;
	if (functions->nr++ == MAX_FUNCTIONS)
		functions_free(functions);
	known = xcalloc(1, sizeof(*known));
	*known = key;
	known->function = symtab_function(fd, offset);
	must(tsearch(known, &functions->tree, compare));
	return known->function;
}

/* To be freed; or NULL. The process may have mapped another file there by now. */
static char *function_at(struct functions *functions, pid_t pid,
			 const struct pai_crypto_place *place, char *path)
{
	struct mapping mapping = { pid, "", place->start, place->end, place->inode, path };
	int fd = place->inode ? mapping_open(&mapping) : -1;
	const char *function = NULL;
	struct stat file;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) && file.st_ino == place->inode)
		function = function_in(functions, fd, &file, place->offset);
	close(fd);
	return function ? xstrdup(function) : NULL;
}

/* A file that an upgrade has replaced keeps its name. */
static void drop_deleted(char *path)
{
	size_t length = strlen(path);

	if (length > strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED))
		path[length - strlen(DELETED)] = '\0';
}

static const char *library_path(const struct pai_crypto_note *note)
{
	const char *path = note->path;

	for (int i = 0; i < CALLEE; i++)
		path += strlen(path) + 1;
	return path;
}

struct detail *detail_new(const struct pai_crypto_note *note, struct functions *functions)
{
	struct detail *detail = xcalloc(1, sizeof(*detail));
	size_t size = strchr(library_path(note), '\0') + 1 - (const char *)note;

	detail->note = memcpy(xcalloc(1, size), note, size);
	detail->paths[0] = detail->note->path;
	for (int i = 1; i < NR_PATHS; i++)
		detail->paths[i] = detail->paths[i - 1] + strlen(detail->paths[i - 1]) + 1;
	for (int i = 0; i < NR_PATHS; i++)
		drop_deleted(detail->paths[i]);
	detail->caller = function_at(functions, note->pid, &note->caller, detail->paths[CALLER]);
	detail->call = function_at(functions, note->pid, &note->entry, detail->paths[CALLEE]);
	/* In a stripped file, this is what a debugger takes. */
	if (!detail->caller && note->caller.end)
		detail->caller = xasprintf("%#llx", note->caller.offset + 1);
	detail->time = now_ns();
	return detail;
}

static void detail_free(struct detail *detail)
{
	free(detail->note);
	free(detail->caller);
	free(detail->call);
	free(detail);
}

bool details_add(struct details *details, struct detail *detail)
{
	if (details->nr == MAX_WAITING) {
		detail_free(detail);
		return false;
	}
	details->detail = grow(details->detail, details->nr, sizeof(detail));
	details->detail[details->nr++] = detail;
	return true;
}

/* Where the library is the program, a walk out of it ends at what has started that. */
static bool has_caller(char *const *paths)
{
	return strcmp(paths[CALLEE], paths[PROGRAM]) || strcmp(basename(paths[CALLER]), "libc.so.6");
}

static void give(const struct detail *detail, take_detail_fn take, void *data)
{
	const struct pai_crypto_note *note = detail->note;
	char *const *paths = detail->paths;
	struct usage_space space;
	struct usage usage = {
		.context = PAI_CRYPTO_CTX_USER,
		.command = note->comm,
		.executable = *paths[PROGRAM] ? paths[PROGRAM] : NULL,
		.library = note->library,
		.time = detail->time,
		.ops = note->ops,
	};

	if (!fields_read(note, &usage, &space))
		return;
	if (usage.form != USAGE_HANDSHAKE && has_caller(paths)) {
		usage.call = detail->call;
		usage.caller = detail->caller;
		usage.object = *paths[CALLER] ? basename(paths[CALLER]) : NULL;
		usage.protocol = usage.protocol ?: protocol_by_path(paths[CALLER]);
	}
	take(&usage, note->cgroup, data);
}

void details_take(struct details *details, take_detail_fn take, void *data)
{
	for (size_t i = 0; i < details->nr; i++) {
		if (take)
			give(details->detail[i], take, data);
		detail_free(details->detail[i]);
	}
	free(details->detail);
	*details = (struct details){};
}
