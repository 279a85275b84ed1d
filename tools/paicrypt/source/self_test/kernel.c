// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's half of the self-test. The module does the work, with the drivers that
 * are registered here. No module is loaded for it, and the instances that it makes go.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/util.h"
#include "source/self_test/self_test.h"
#include "sys/algorithms.h"
#include "sys/coverage.h"
#include "sys/kernel.h"

#define TEMPLATES "templates"

#define CIPHER(name)	{ ONE_MESSAGE(name##_ENC), ONE_MESSAGE(name##_DEC) }
#define HASH(name)	{ { PAI_##name, 3, 3 * TRIAL_SIZE } }

/**
 * struct work - an algorithm to try
 * @source: the line that it is for, unless its driver is a template's
 * @kind: as the module knows it
 * @name: each driver of this name is tried; for a library, the name itself
 * @key_size: in bytes
 * @shares: what a round counts
 * @template: what can make it, if no driver is there
 * @module: the template's
 * @child: what that makes it of. It must look for nothing else first, or modules would load.
 */
struct work {
	const char *source, *kind, *name;
	unsigned int key_size;
	struct share shares[TRIAL_COUNTERS];
	const char *template, *module, *child;
};

static const struct work works[] = {
	{ "skcipher", "skcipher", "xts(aes)", 64, CIPHER(AES_XTS) },
	{ "skcipher", "skcipher", "cbc(aes)", 32, CIPHER(AES_CBC) },
	{ "skcipher", "skcipher", "ctr(aes)", 32, CIPHER(AES_CTR), "ctr", "ctr", "aes" },
	{ "skcipher", "skcipher", "cts(cbc(aes))", 32, CIPHER(AES_CTS), "cts", "cts", "cbc(aes)" },
	{ "skcipher", "skcipher", "essiv(cbc(aes),sha256)", 32, CIPHER(AES_CBC) },
	{ "aead", "aead", "gcm(aes)", 32, CIPHER(AES_GCM) },
	{ "aead", "aead", "rfc4106(gcm(aes))", 36, CIPHER(AES_GCM),
	  "rfc4106", "gcm", "gcm(aes)" },
	{ "aead", "aead", "ccm(aes)", 32, CIPHER(AES_CCM) },
	{ "aead", "aead", "rfc7539(chacha20,poly1305)", 32, CIPHER(CHACHA20_POLY1305) },
#define HASHES(type)								\
	{ type, type, "sha256", 0, HASH(SHA256) },				\
	{ type, type, "sha512", 0, HASH(SHA512) },				\
	{ type, type, "hmac(sha256)", 32, HASH(HMAC_SHA256),			\
	  "hmac", "hmac", "sha256" },						\
	{ type, type, "hmac(sha512)", 32, HASH(HMAC_SHA512) },			\
	{ type, type, "cmac(aes)", 32, HASH(AES_CMAC) }
	HASHES("shash"),
	HASHES("ahash"),
	/* Drivers for hardware are not covered. */
	{ "rsa", "rsa", "rsa-generic", 0, { { PAI_RSA_ENC, 1 } } },
	{ "dh", "dh", "dh-generic", 32, { { PAI_DH_KEYGEN, 1 } } },
	{ "ecdh", "ecdh", "ecdh-nist-p384-generic", 48, { { PAI_ECDH_KEYGEN, 1 } } },
	{ "lib-blake2s", "library", "blake2s", 0, { ONE_MESSAGE(BLAKE2S) } },
	{ "lib-sha256", "library", "sha256", 0, { ONE_MESSAGE(SHA256) } },
	{ "lib-sha512", "library", "sha512", 0, { ONE_MESSAGE(HMAC_SHA512) } },
	{ "lib-sha3", "library", "sha3", 0, { ONE_MESSAGE(SHA3_512) } },
	{ "lib-chacha20poly1305", "library", "chacha20poly1305", 0,
	  { ONE_MESSAGE(CHACHA20_POLY1305_ENC) } },
};

/* Why a source that is covered may have had no work. The first that matches is told. */
static const char *const obstacles[][2] = {
	{ "@(lib-@(arc4|md5|sha1)|smb-*|wifi-*)", "trying it would be a use of weak crypto" },
	{ "lib-*", "pai_crypto has no way to call it" },
	{ "@(skcipher|aead|?hash|rsa|dh|ecdh|" TEMPLATES ")",
	  "none of the drivers that are tried is loaded" },
	{ "*", "the self-test has no work for it" },
};

struct line {
	const char *name;
	unsigned int drivers;
	struct verdict verdict;
};

static struct line *lines;
static size_t nr_lines;
static int exercise;

/* The module's error, or 0. */
static int order(const char *kind, const char *name, unsigned int key_size)
{
	char *text = xasprintf("%s %s %u", kind, name, key_size);
	int error = pwrite(exercise, text, strlen(text), 0) < 0 ? errno : 0;

	free(text);
	return error;
}

struct request {
	const struct work *work;
	const char *driver;
	int error;
};

static const char *do_round(void *data)
{
	struct request *request = data;

	request->error = order(request->work->kind, request->driver, request->work->key_size);
	return request->error ? strerror(request->error) : NULL;
}

static void enter(const char *name, const char *driver, const struct verdict *verdict)
{
	struct line *line = lines;

	while (line < lines + nr_lines && strcmp(line->name, name))
		line++;
	if (line == lines + nr_lines)
		return;
	line->drivers += verdict->outcome == EXACT;
	if (verdict->outcome == WRONG && line->verdict.outcome != WRONG)
		verdict_set(&line->verdict, WRONG, "%s: %s", driver, verdict->detail);
	else if (verdict->outcome == NOT_TESTABLE && line->verdict.outcome == NOT_TESTABLE)
		verdict_set(&line->verdict, NOT_TESTABLE, "%s refuses the work: %s", driver,
			    verdict->detail);
	else if (verdict->outcome == EXACT && line->verdict.outcome != WRONG)
		verdict_set(&line->verdict, EXACT, line->drivers == 1 ? "%s" : "%s and %u more",
			    driver, line->drivers - 1);
}

/* A template's driver is its type's too. */
static void try_driver(const struct work *work, const char *driver)
{
	struct request request = { work, driver };
	struct verdict verdict = measure(false, work->shares, do_round, &request);

	if (request.error == ENOPKG)
		return;
	enter(work->source, driver, &verdict);
	if (strchr(driver, '('))
		enter(TEMPLATES, driver, &verdict);
}

static bool is_covered(const struct source *sources, size_t nr, const char *name)
{
	while (nr--)
		if (!strcmp(sources[nr].name, name))
			return sources[nr].covered;
	return true;
}

static bool suits(const struct work *work, const struct algorithm *algorithm, bool updates_seen)
{
	if (!algorithm->usable ||
	    (strcmp(algorithm->name, work->name) && strcmp(algorithm->driver, work->name)))
		return false;
	if (!strcmp(algorithm->type, "ahash"))
		return !strcmp(work->kind, "ahash") && updates_seen;
	return true;
}

static void try_work(const struct work *work, const struct algorithms *known, bool updates_seen)
{
	const struct algorithm *child = work->template ? algorithms_find(known, work->child) : NULL;

	if (!strcmp(work->kind, "library")) {
		try_driver(work, work->name);
	} else if (child && child->usable && strcmp(child->type, "ahash") &&
		   !algorithms_find(known, work->name) && module_is_present(work->module)) {
		char *instance = xasprintf("%s(%s)", work->template, child->driver);

		try_driver(work, instance);
		free(instance);
	}
	for (size_t i = 0; i < known->nr; i++)
		if (suits(work, &known->each[i], updates_seen))
			try_driver(work, known->each[i].driver);
}

/* The newest first, so that each goes before what it is made of. */
static void remove_new_instances(const struct algorithms *before)
{
	struct algorithms now = algorithms_read();

	for (size_t i = 0; i < now.nr; i++)
		if (!algorithms_find(before, now.each[i].driver))
			order("remove", now.each[i].driver, 0);
	free(now.each);
}

static void add_line(const char *name, const struct source *source)
{
	size_t i = 0;

	while (fnmatch(obstacles[i][0], name, FNM_EXTMATCH))
		i++;
	lines = grow(lines, nr_lines, sizeof(*lines));
	lines[nr_lines] = (struct line){ name };
	if (source && source->failed)
		verdict_set(&lines[nr_lines].verdict, WRONG, "it is not hooked; dmesg says why");
	else
		verdict_set(&lines[nr_lines].verdict, NOT_TESTABLE, "%s",
			    !source || source->covered ? obstacles[i][1] :
			    "its module is not loaded, so nothing uses it");
	nr_lines++;
}

/* No signal ends it half way, under the wrong name or with instances left. */
static void try_all(const struct source *sources, size_t nr)
{
	bool updates_seen = is_covered(sources, nr, "ahash-update-offload");
	struct algorithms known = algorithms_read();
	sigset_t all, old;
	char name[16];

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, SELF_TEST_COMMAND);
	for (size_t i = 0; i < ARRAY_SIZE(works); i++)
		if (is_covered(sources, nr, works[i].source))
			try_work(&works[i], &known, updates_seen);
	remove_new_instances(&known);
	prctl(PR_SET_NAME, name);
	sigprocmask(SIG_SETMASK, &old, NULL);
	free(known.each);
}

void self_test_kernel(take_verdict_fn take)
{
	size_t nr;
	struct source *sources = sources_read(&nr);

	exercise = open(PMU_DIR "/exercise", O_WRONLY | O_CLOEXEC);
	if (exercise < 0)
		die("cannot ask the module for work: %m; reload it after an upgrade");
	/* Two at once would remove each other's instances. */
	flock(exercise, LOCK_EX);
	for (size_t i = 0; i < nr; i++) {
		/* That one counts nothing. */
		if (!sources[i].absent && !sources[i].uncovered &&
		    strcmp(sources[i].name, "registration"))
			add_line(sources[i].name, &sources[i]);
		if (!strcmp(sources[i].name, "ahash"))
			add_line(TEMPLATES, NULL);
	}
	try_all(sources, nr);
	for (size_t i = 0; i < nr_lines; i++)
		take("kernel", lines[i].name, &lines[i].verdict);
	close(exercise);
	free(sources);
	free(lines);
}
