// SPDX-License-Identifier: GPL-2.0
/*
 * The function at an address: from /proc/kallsyms, or from the file that a living
 * process has mapped there. Modules and mappings change, so answers last a second.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/symbols.h"
#include "sys/symtab.h"

#define NR_ANSWERS	1024
/* Further from any symbol than this is code of a module that has gone. */
#define MAX_FUNCTION	0x10000

struct kernel_symbol {
	__u64 address;
	char *line;		/* "function" or "function\t[module]" */
};

static struct answer {
	__u64 address, time;
	pid_t pid;
	__u64 inode, offset;	/* in a process: the place in its file */
	char *function, *object;
} answers[NR_ANSWERS];

static struct kernel_symbol *symbols;
static size_t nr_symbols;
static __u64 loaded_modules;

/* A hash of which modules are where. */
static __u64 hash_modules(void)
{
	FILE *modules = fopen("/proc/modules", "re");
	char *line = NULL;
	__u64 hash = 0;
	size_t size;

	if (!modules)
		return 0;
	while (getline(&line, &size, modules) > 0) {
		for (char *letter = line; *letter && *letter != ' '; letter++)
			hash = hash * 31 + *letter;
		hash = hash * 31 + strtoull(strstr(line, " 0x") ?: "", NULL, 16);
	}
	free(line);
	fclose(modules);
	return hash;
}

static int by_address(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

void trace_symbols_load(void)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	char *line = NULL, *rest;
	size_t size;

	while (nr_symbols)
		free(symbols[--nr_symbols].line);
	free(symbols);
	symbols = NULL;
	loaded_modules = hash_modules();
	if (!kallsyms)
		return;
	while (getline(&line, &size, kallsyms) > 0) {
		__u64 address = strtoull(line, &rest, 16);

		if (!address || strlen(rest) < strlen(" t x") || !strchr("tTwW", rest[1]))
			continue;
		symbols = grow(symbols, nr_symbols, sizeof(*symbols));
		symbols[nr_symbols++] = (struct kernel_symbol){ address, xstrdup(trim(rest + 2)) };
	}
	if (nr_symbols)
		qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
	free(line);
	fclose(kallsyms);
}

static void ask_kernel(struct answer *answer)
{
	size_t low = 0, high, length;
	const char *line;

	if (hash_modules() != loaded_modules)
		trace_symbols_load();
	for (high = nr_symbols; low < high;) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= answer->address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || answer->address - symbols[low - 1].address > MAX_FUNCTION)
		return;
	line = symbols[low - 1].line;
	length = strcspn(line, "\t");
	answer->function = must(strndup(line, length));
	answer->object = xstrdup(line[length] ? line + length + 1 : "[kernel.kallsyms]");
}

/* To be freed; or NULL. */
static char *file_function(const char *path, __u64 offset)
{
	struct stat status;
	char *name;
	int fd;

	/* A process may map a device, which opening could disturb. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	name = symtab_function(fd, offset);
	close(fd);
	return name;
}

/* @before has the last answer in this slot. Reading the file takes a process, so seldom do. */
static void ask_process(struct answer *answer, const struct answer *before)
{
	char *path = xasprintf("/proc/%d/maps", answer->pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	__u64 start, end, offset;
	size_t size;

	free(path);
	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0) {
		if (sscanf(line, "%llx-%llx %*s %llx %*s %llu", &start, &end, &offset,
			   &answer->inode) != 4 ||
		    answer->address < start || answer->address >= end || !strchr(line, '/'))
			continue;
		/* This link leads to the file even in a container, or after an upgrade. */
		path = xasprintf("/proc/%d/map_files/%llx-%llx", answer->pid, start, end);
		answer->offset = answer->address - start + offset;
		answer->object = xstrdup(basename(trim(line)));
		if (before->pid != answer->pid || before->inode != answer->inode ||
		    before->offset != answer->offset)
			answer->function = file_function(path, answer->offset);
		else if (before->function)
			answer->function = xstrdup(before->function);
		free(path);
		break;
	}
	free(line);
	fclose(maps);
}

struct trace_symbol trace_symbol(pid_t pid, __u64 address)
{
	struct answer *answer = &answers[(address + pid) % NR_ANSWERS];

	if (answer->address != address || answer->pid != pid ||
	    now_ns() - answer->time > NSEC_PER_SEC) {
		struct answer before = *answer;

		*answer = (struct answer){ .address = address, .pid = pid };
		if (pid)
			ask_process(answer, &before);
		else
			ask_kernel(answer);
		answer->time = now_ns();
		free(before.function);
		free(before.object);
	}
	return (struct trace_symbol){ answer->function, answer->object };
}
