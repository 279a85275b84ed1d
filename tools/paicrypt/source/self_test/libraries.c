// SPDX-License-Identifier: GPL-2.0
/*
 * The user half of the self-test. A runner is the feed's command, and loads each installed
 * library in a child of its own, so that none sees another and a crash ends only that one.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/ahead.h"
#include "libs/feed.h"
#include "libs/library.h"
#include "model/options.h"
#include "source/self_test/self_test.h"
#include "sys/kernel.h"

/* It waits for each of its files to be examined. */
#define TRIAL_SECONDS 120

static struct subject {
	const struct library *library;
	char *path;
	struct stat file;
	__u64 derivations;
} *subjects;

static size_t nr_subjects;
/* One for each, shared with the runner's children. */
static struct verdict *verdicts;

/* Links lead to one file by several paths. What cannot be tried gets one line in all. */
static void add_subject(const char *path, void *data)
{
	const struct library *library = data;
	struct subject new = { library };

	if (stat(path, &new.file))
		return;
	for (struct subject *old = subjects; old < subjects + nr_subjects; old++)
		if ((old->file.st_dev == new.file.st_dev && old->file.st_ino == new.file.st_ino) ||
		    (old->library == library && !library->trial->round))
			return;
	new.path = xstrdup(path);
	subjects = grow(subjects, nr_subjects, sizeof(*subjects));
	subjects[nr_subjects++] = new;
}

static const char *do_round(void *data)
{
	const struct trial *trial = data;
	bool done = trial->round();

	if (trial_missing)
		return xasprintf("it lacks %s", trial_missing);
	return done ? NULL : "it refuses the work";
}

static void try_subject(const struct subject *subject, struct verdict *verdict)
{
	const struct trial *trial = subject->library->trial;
	const char *obstacle;

	alarm(TRIAL_SECONDS);
	obstacle = trial_open(trial->through ?: subject->path);
	if (obstacle)
		verdict_set(verdict, NOT_TESTABLE, "%s", obstacle);
	else
		*verdict = measure(true, trial->shares, do_round, (void *)trial);
}

static __attribute__((noreturn)) void run(int gate)
{
	char go;

	prctl(PR_SET_NAME, SELF_TEST_COMMAND);
	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	for (size_t i = 0; i < nr_subjects; i++) {
		pid_t child = subjects[i].library->trial->round ? fork() : -1;

		if (!child) {
			try_subject(&subjects[i], &verdicts[i]);
			_exit(EXIT_SUCCESS);
		}
		if (child > 0)
			waitpid(child, NULL, 0);
	}
	_exit(EXIT_SUCCESS);
}

static bool is_file_of(const struct subject *subject, const char *path)
{
	struct stat file;

	return !stat(path, &file) && file.st_dev == subject->file.st_dev &&
	       file.st_ino == subject->file.st_ino;
}

static void take_detail(struct usage *usage, __u64 cgroup, void *data)
{
	for (struct subject *each = subjects; each < subjects + nr_subjects; each++)
		if (usage->form == USAGE_DERIVATION && each->library->trial->kdf && usage->kdf &&
		    !strcmp(usage->kdf, each->library->trial->kdf))
			each->derivations += usage->ops;
}

/* A detail does not say which of a library's copies it is from. */
static void judge_derivations(const struct subject *subject, struct verdict *verdict)
{
	const char *kdf = subject->library->trial->kdf;
	__u64 done = 0;

	for (size_t i = 0; i < nr_subjects; i++)
		done += subjects[i].library == subject->library ? verdicts[i].rounds : 0;
	verdict->silent = !subject->derivations;
	if (subject->derivations == done)
		verdict_set(verdict, EXACT, "%u derivations", verdict->rounds);
	else
		verdict_set(verdict, WRONG, "%s has %llu derivations, not %llu", kdf,
			    subject->derivations, done);
}

/* A library that we leave alone, and say so, is not counted wrongly. */
static void judge(struct feed *feed)
{
	struct crypto_uses gaps = {}, present = {};

	feed_settle(feed);
	feed_take_details(feed, take_detail, NULL);
	feed_uncovered(feed, &gaps, &present);
	for (size_t i = 0; i < nr_subjects; i++) {
		if (subjects[i].library->trial->kdf && verdicts[i].outcome == EXACT)
			judge_derivations(&subjects[i], &verdicts[i]);
		for (size_t j = 0; j < gaps.nr; j++)
			if (verdicts[i].outcome == WRONG && verdicts[i].silent &&
			    is_file_of(&subjects[i], gaps.use[j].path))
				verdict_set(&verdicts[i], NOT_TESTABLE, "not counted: %s",
					    gaps.use[j].reason);
	}
	crypto_uses_free(&gaps);
	crypto_uses_free(&present);
}

static void try_all(void)
{
	struct feed *feed;
	pid_t runner;
	int gate[2];

	signal(SIGCHLD, SIG_DFL);
	runner = pipe(gate) ? -1 : fork();
	if (runner < 0)
		die("cannot start the self-test: %m");
	close(gate[!runner]);
	if (!runner)
		run(gate[0]);
	options.details = true;
	feed = feed_start(&(struct feed_scope){ .tree = runner, .command = runner });
	if (!feed || write(gate[1], "", 1) != 1)
		for (size_t i = 0; i < nr_subjects; i++)
			verdict_set(&verdicts[i], WRONG, "no library could be probed");
	close(gate[1]);
	waitpid(runner, NULL, 0);
	if (feed)
		judge(feed);
	feed_stop(feed);
}

void self_test_libraries(take_verdict_fn take)
{
	const char *lack = kernel_lacks(NEED_PROBES);

	for_each_library(library)
		if ((*library)->trial)
			ahead_matching((*library)->installed, add_subject, (void *)*library);
	if (!nr_subjects)
		return;
	verdicts = mmap(NULL, nr_subjects * sizeof(*verdicts), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(verdicts == MAP_FAILED ? NULL : verdicts);
	for (size_t i = 0; i < nr_subjects; i++) {
		const char *obstacle = subjects[i].library->trial->obstacle ?: lack;

		verdict_set(&verdicts[i], obstacle ? NOT_TESTABLE : WRONG, "%s",
			    obstacle ?: "the work crashed, or did not end");
	}
	if (!lack)
		try_all();
	for (size_t i = 0; i < nr_subjects; i++) {
		const struct subject *subject = &subjects[i];
		struct verdict verdict = verdicts[i];

		if (subject->library->trial->round)
			verdict_set(&verdict, verdict.outcome, "%s: %s", subject->path,
				    verdicts[i].detail);
		take("user", subject->library->name, &verdict);
	}
}
