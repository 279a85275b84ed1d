// SPDX-License-Identifier: GPL-2.0
/* A finding's way out of the sandbox, and the memory of it. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/util.h"
#include "libs/findings.h"
#include "sys/sandbox.h"

/* With more, we start afresh. */
#define MAX_KEPT	(32 << 20)
#define TEXT_SIZE	320

/* An answer: this, and then the rules' arrays in the same order. An empty text is none. */
struct packed {
	char library[PAI_CRYPTO_NAME_SIZE], reason[TEXT_SIZE], caveat[TEXT_SIZE];
	char present[TEXT_SIZE];
	char shunned[PAI_CRYPTO_NAME_SIZE];
	__u32 probed, code_start, code_size, padding;
	__u32 nr_probes, nr_steps, nr_frames, nr_values;
};

struct kept {
	struct answer answer;
	struct finding finding;		/* points into that */
};

struct file {
	struct {
		__u64 dev, ino, size, ctime;
	} key;
	const struct finding *finding;
};

#define PACK_TEXT(name)	snprintf(packed.name, sizeof(packed.name), "%s", finding->name ?: "")
#define PACK_ARRAY(name) fwrite(rules->name, sizeof(*rules->name), rules->nr_##name, out)

static void pack(const struct finding *finding, FILE *out)
{
	const struct rules *rules = &finding->rules;
	struct packed packed = {
		.probed = finding->probed, finding->code_start, finding->code_size, 0,
		rules->nr_probes, rules->nr_steps, rules->nr_frames, rules->nr_values,
	};

	PACK_TEXT(library);
	PACK_TEXT(reason);
	PACK_TEXT(caveat);
	PACK_TEXT(present);
	PACK_TEXT(shunned);
	fwrite(&packed, sizeof(packed), 1, out);
	PACK_ARRAY(probes);
	PACK_ARRAY(steps);
	PACK_ARRAY(frames);
	PACK_ARRAY(values);
}

#define TEXT(name) (packed->name[sizeof(packed->name) - 1] = '\0', \
		    *packed->name ? packed->name : NULL)
#define ARRAY(name) ((void *)(at += sizeof(*finding->rules.name) * packed->nr_##name, \
			      at - sizeof(*finding->rules.name) * packed->nr_##name))

/* False if the answer is not whole. The module checks the rules themselves. */
static bool unpack(const struct answer *answer, struct finding *finding)
{
	struct packed *packed = (struct packed *)answer->bytes;
	unsigned long at = (unsigned long)(packed + 1);

	if (answer->size < sizeof(*packed))
		return false;
	*finding = (struct finding){
		TEXT(library), TEXT(reason), TEXT(caveat), TEXT(present), TEXT(shunned),
		.probed = packed->probed, packed->code_start, packed->code_size,
		{ .nr_probes = packed->nr_probes, packed->nr_steps, packed->nr_values,
		  packed->nr_frames },
	};
	finding->rules.probes = ARRAY(probes);
	finding->rules.steps = ARRAY(steps);
	finding->rules.frames = ARRAY(frames);
	finding->rules.values = ARRAY(values);
	return at - (unsigned long)packed == answer->size;
}

static void examine(int fd, const void *path, FILE *out)
{
	struct finding finding = library_examine(fd, path);

	pack(&finding, out);
}

/* A file that could not be examined may have any crypto. */
static void replace_by_fault(struct kept *kept, const char *path, const char *fault)
{
	struct finding finding = { (char *)library_by_path(path) ?: "unknown", (char *)fault };
	FILE *out;

	free(kept->answer.bytes);
	out = must(open_memstream(&kept->answer.bytes, &kept->answer.size));
	pack(&finding, out);
	fclose(out);
	unpack(&kept->answer, &kept->finding);
}

static int compare_kept(const void *a, const void *b)
{
	const struct answer *x = a, *y = b;

	return COMPARE(x->size, y->size) ?: memcmp(x->bytes, y->bytes, x->size);
}

static void free_kept(void *kept)
{
	free(((struct kept *)kept)->answer.bytes);
	free(kept);
}

static const struct finding *ask(struct findings *findings, int fd, const char *path)
{
	struct kept *new = xcalloc(1, sizeof(*new)), **kept;
	const char *fault = sandbox_parse(fd, examine, path, &new->answer);

	if (fault || !unpack(&new->answer, &new->finding))
		replace_by_fault(new, path, fault ?: "it is too large");
	kept = must(tsearch(new, &findings->answers, compare_kept));
	if (*kept == new)
		findings->size += sizeof(*new) + new->answer.size;
	else
		free_kept(new);
	return &(*kept)->finding;
}

static int compare_files(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct file, finding));
}

const struct finding *findings_get(struct findings *findings, int fd, const char *path)
{
	struct file key = {}, *file, **known;
	struct stat status = {};

	fstat(fd, &status);
	key.key.dev = status.st_dev;
	key.key.ino = status.st_ino;
	key.key.size = status.st_size;
	key.key.ctime = status.st_ctim.tv_sec * NSEC_PER_SEC + status.st_ctim.tv_nsec;
	known = tfind(&key, &findings->files, compare_files);
	if (known)
		return (*known)->finding;
	if (findings->size > MAX_KEPT)
		findings_free(findings);
	key.finding = ask(findings, fd, path);
	file = memcpy(xcalloc(1, sizeof(key)), &key, sizeof(key));
	must(tsearch(file, &findings->files, compare_files));
	/* Its node in the tree is no larger. */
	findings->size += 2 * sizeof(*file);
	return file->finding;
}

void findings_free(struct findings *findings)
{
	tdestroy(findings->files, free);
	tdestroy(findings->answers, free_kept);
	*findings = (struct findings){};
}
