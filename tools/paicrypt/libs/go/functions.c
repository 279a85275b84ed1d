// SPDX-License-Identifier: GPL-2.0
/*
 * The library's functions in a program. A call that was inlined passes no probe. Those
 * that we probe are too large for that unless the build was guided by a profile, and
 * the tables that Go keeps for its tracebacks say whether it has happened.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/util.h"
#include "libs/go/go.h"

#define MAX_FUNCTIONS	65536
#define TREE_DATA	3
#define NO_DATA		0xffffffff
/* The last list has no end that we know of. */
#define MAX_TREE	(64 << 10)
#define FILTER_SIZE	(1 << 16)

/* One inlined call, from Go 1.20. */
struct inlined {
	__u32 kind, name, place, line;
};

static void note_tree(struct go *go, const char *index, __u64 at, const struct pclntab_entry *entry)
{
	__u32 tree;

	at += sizeof(*entry) + sizeof(tree) * ((__u64)entry->nr_pc_tables + TREE_DATA);
	if (go->version < 20 || entry->nr_data <= TREE_DATA ||
	    at + sizeof(tree) > go->table.index_size)
		return;
	memcpy(&tree, index + at, sizeof(tree));
	if (tree != NO_DATA)
		go->trees = MAX(go->trees, tree + 1ULL);
}

static bool read_function(struct go *go, const char *index, size_t number)
{
	const struct pclntab_index *at = (const struct pclntab_index *)index + number;
	struct go_function function = {
		.start = go->table.text + at[0].start, go->table.text + at[1].start
	};

	if (at[0].start > at[1].start || at->entry + sizeof(function.entry) > go->table.index_size)
		return false;
	memcpy(&function.entry, index + at->entry, sizeof(function.entry));
	if (function.entry.start != at->start || function.entry.name >= go->table.names_size)
		return false;
	note_tree(go, index, at->entry, &function.entry);
	function.name = go_shorten(go->names + function.entry.name);
	if (function.name.text) {
		go->functions = grow(go->functions, go->nr_functions, sizeof(function));
		go->functions[go->nr_functions++] = function;
	}
	return go->nr_functions < MAX_FUNCTIONS;
}

bool go_read_functions(struct go *go)
{
	char *index = pclntab_read(&go->table, go->table.index, go->table.index_size);
	bool sound;

	go->names = pclntab_read(&go->table, go->table.names, go->table.names_size);
	sound = index && go->names;
	/* The last is only a mark, and its entry may be short. */
	for (size_t i = 0; sound && i + 1 < go->table.nr; i++)
		sound = read_function(go, index, i);
	free(index);
	return sound;
}

static const struct go_function *by_name(const struct go *go, __u32 name)
{
	for (size_t i = 0; i < go->nr_functions; i++)
		if (go->functions[i].entry.name == name)
			return &go->functions[i];
	return NULL;
}

/* The lists lie among other data, but a name beside its function's first line is no chance. */
static const char *search_trees(struct go *go, const bool *probed)
{
	__u64 size = go->trees + MAX_TREE;
	const char *found = NULL;
	__u32 *words;

	while (!(words = pclntab_read(&go->table, go->function_data, size)) && size > go->trees)
		size = go->trees + (size - go->trees) / 2;
	for (size_t i = 0; words && !found && 4 * i + sizeof(struct inlined) <= size; i++) {
		const struct inlined *call = (const struct inlined *)(words + i);
		const struct go_function *function;

		if (call->kind || !call->name || !probed[call->name % FILTER_SIZE])
			continue;
		function = by_name(go, call->name);
		if (function && function->entry.line == call->line &&
		    go_must_be_probed(go, function->name.text))
			found = go->names + call->name;
	}
	free(words);
	return found;
}

const char *go_find_inlined(struct go *go)
{
	bool *probed = xcalloc(FILTER_SIZE, sizeof(*probed));
	const char *found = NULL;

	for (size_t at = 0; !found && at < go->table.names_size; at += strlen(go->names + at) + 1) {
		char *name = go_shorten(go->names + at).text;

		if (name && go_must_be_probed(go, name)) {
			probed[at % FILTER_SIZE] = true;
			if (!by_name(go, at))
				found = go->names + at;
		}
		free(name);
	}
	if (!found && go->trees)
		found = search_trees(go, probed);
	free(probed);
	return found;
}
