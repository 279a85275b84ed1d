// SPDX-License-Identifier: GPL-2.0
/*
 * The feed: a thread that takes the module's notes. It examines each new file,
 * hands over the rules of those that are libraries, and keeps the gaps, the
 * estimates and the details. Only that thread reads other people's files, so a
 * filesystem that stalls costs a gap, and holds up nothing else.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/ahead.h"
#include "libs/details.h"
#include "libs/estimates.h"
#include "libs/findings.h"
#include "libs/probes.h"
#include "libs/procs.h"
#include "model/options.h"
#include "sys/kernel.h"

/* This often we look whether the system's libraries, or the named ones, were replaced. */
#define AHEAD_MS	1000
#define STALL_SECONDS	(3 * PAI_CRYPTO_WAIT_SECONDS)
#define MAX_UNCOVERED	4096
#define MAX_SLOWED	8

static const char *const gap_reasons[] = {
	[PAI_CRYPTO_GAP_LATE] = "it ran before the probes were in; --lib probes a file ahead of time",
	[PAI_CRYPTO_GAP_EXCLUDED] = "left alone by --exclude",
	[PAI_CRYPTO_GAP_INTERPRETER] = "left alone: the program interprets code",
	[PAI_CRYPTO_GAP_TRACED] = "left alone while it is traced by a debugger",
	[PAI_CRYPTO_GAP_MEMORY] = "left alone: the process is too near its memory limit",
	[PAI_CRYPTO_GAP_DATA] = "left alone: the process maps the file as data, or shared or writable",
	[PAI_CRYPTO_GAP_FUSE] = "not examined: it is on FUSE, which may stall; --lib probes it anyway",
	[PAI_CRYPTO_GAP_UNREAD] = "not examined in time; --lib probes a file ahead of time",
	[PAI_CRYPTO_GAP_OUTLIVED] = "it outlived the command, and is counted no further",
	[PAI_CRYPTO_GAP_VERIFIES] = "left alone: its environment may have it verify its own code",
};

struct slowed {
	char comm[16];
	unsigned int percent;
};

struct feed {
	struct feed_scope scope;
	int device, wakeup;
	pthread_t thread;
	bool started;
	struct findings findings;	/* the thread's, once it has started */
	struct functions functions;	/* the same */

	/* Covers all below. Nobody holds it while reading a file. */
	pthread_mutex_t lock;
	pthread_cond_t caught_up;
	__u64 asked, answered;		/* requests to catch up */
	__u64 progress;			/* when the thread last got on */
	struct pai_crypto_note *current;
	bool ready, stopping, cut_short;
	__u64 lost, module_lost;
	struct crypto_uses uncovered, present;
	void *estimates;
	struct details details;
	__u64 heard;			/* when the module last had no note */
	struct slowed slowed[MAX_SLOWED];
	size_t nr_slowed;
};

static bool has_room(struct feed *feed, const struct crypto_uses *uses)
{
	if (uses->nr == MAX_UNCOVERED && !feed->cut_short) {
		say("only the first %d uses of crypto libraries that are not counted will be listed",
		    MAX_UNCOVERED);
		feed->cut_short = true;
	}
	return uses->nr < MAX_UNCOVERED;
}

static void add_uncovered(struct feed *feed, const struct pai_crypto_note *note,
			  const char *library, const char *reason)
{
	struct mapping mapping = { note->pid, .path = note->path };

	for (size_t i = 0; i < feed->uncovered.nr; i++) {
		const struct crypto_use *use = &feed->uncovered.use[i];

		/* Containers have different files under one path. */
		if (!strcmp(use->path, note->path) && !strcmp(use->comm, note->comm) &&
		    !strcmp(use->library, library) && !strcmp(use->reason, reason))
			return;
	}
	if (has_room(feed, &feed->uncovered)) {
		memcpy(mapping.comm, note->comm, sizeof(mapping.comm));
		crypto_uses_add(&feed->uncovered, &mapping, library, reason);
		feed->uncovered.use[feed->uncovered.nr - 1].excluded =
			note->gap == PAI_CRYPTO_GAP_EXCLUDED;
	}
}

static void note_uncovered(struct feed *feed, const struct pai_crypto_note *note,
			   const char *library, const char *reason)
{
	pthread_mutex_lock(&feed->lock);
	add_uncovered(feed, note, library, reason);
	pthread_mutex_unlock(&feed->lock);
}

/* Once for each file, whichever programs have it. */
static void note_present(struct feed *feed, const struct pai_crypto_note *note,
			 const struct finding *finding)
{
	struct crypto_uses *uses = &feed->present;
	size_t i = 0;

	pthread_mutex_lock(&feed->lock);
	while (i < uses->nr && (strcmp(uses->use[i].path, note->path) ||
				strcmp(strchr(uses->use[i].reason, ':') + 2, finding->present)))
		i++;
	if (i == uses->nr && has_room(feed, uses))
		crypto_uses_add_present(uses, &(struct mapping){ .path = note->path }, finding);
	pthread_mutex_unlock(&feed->lock);
}

/* What ran before the feed was ready is not late. */
static void note_late(struct feed *feed, const struct pai_crypto_note *note, const char *library,
		      unsigned int times)
{
	pthread_mutex_lock(&feed->lock);
	if (feed->ready && times) {
		feed->lost += times;
		if (!options.lists_no_late)
			add_uncovered(feed, note, library, gap_reasons[PAI_CRYPTO_GAP_LATE]);
	}
	pthread_mutex_unlock(&feed->lock);
}

static unsigned int answer(struct feed *feed, const struct pai_crypto_note *note, int verdict)
{
	struct pai_crypto_answer answer = { note->id, verdict };

	ioctl(feed->device, PAI_CRYPTO_IOC_ANSWER, &answer);
	return answer.late;
}

static void take_unread(struct feed *feed, const struct pai_crypto_note *note)
{
	note_uncovered(feed, note, library_by_path(note->path) ?: "unknown",
		       gap_reasons[note->gap ?: PAI_CRYPTO_GAP_UNREAD]);
	answer(feed, note, note->gap ? PAI_CRYPTO_VERDICT_NAMED : PAI_CRYPTO_VERDICT_ASK_AGAIN);
	pthread_mutex_lock(&feed->lock);
	feed->lost += !note->gap;
	pthread_mutex_unlock(&feed->lock);
}

static void take_file(struct feed *feed, const struct pai_crypto_note *note)
{
	const struct finding *finding = findings_get(&feed->findings, note->fd, note->path);
	const char *library = finding->library ?: "OpenSSL provider";
	char *refusal = finding->probed ? probes_add(feed->device, note->fd, finding, false) : NULL;
	const char *reason;

	/* Our descriptor would keep the filesystem busy. */
	close(note->fd);
	if (finding->probed && !refusal)
		refusal = probes_arm(feed->device);
	reason = refusal ?: finding->reason ?: finding->caveat;
	if (reason)
		note_uncovered(feed, note, library, reason);
	if (finding->present)
		note_present(feed, note, finding);
	if (finding->probed && !refusal)
		note_late(feed, note, library, answer(feed, note, PAI_CRYPTO_VERDICT_ASK_AGAIN));
	else
		answer(feed, note, reason ? PAI_CRYPTO_VERDICT_NAMED : PAI_CRYPTO_VERDICT_PLAIN);
	free(refusal);
}

static void say_slowed(const struct slowed *slowed)
{
	say("the probes have slowed %s by about %u%%: --exclude leaves it alone, and %s",
	    slowed->comm, slowed->percent, options.exact ?
	    "the inventory has --max-overhead" : "--max-overhead bounds the cost");
}

static void take_figures(struct feed *feed, const struct pai_crypto_note *note)
{
	struct slowed *slowed = feed->slowed;

	if (note->kind != PAI_CRYPTO_NOTE_SLOWED) {
		estimates_add(&feed->estimates, note);
		return;
	}
	while (slowed < feed->slowed + feed->nr_slowed && strcmp(slowed->comm, note->comm))
		slowed++;
	if (slowed < feed->slowed + feed->nr_slowed || feed->nr_slowed == MAX_SLOWED)
		return;
	feed->nr_slowed++;
	memcpy(slowed->comm, note->comm, sizeof(slowed->comm));
	slowed->percent = note->percent;
	/* A live view has the screen until its end. */
	if (!options.exact)
		say_slowed(slowed);
}

static void take_detail(struct feed *feed, const struct pai_crypto_note *note)
{
	struct detail *detail = detail_new(note, &feed->functions);

	pthread_mutex_lock(&feed->lock);
	feed->lost += !details_add(&feed->details, detail);
	pthread_mutex_unlock(&feed->lock);
}

static void take_note(struct feed *feed, const struct pai_crypto_note *note)
{
	if (note->kind == PAI_CRYPTO_NOTE_FILE && note->fd >= 0) {
		take_file(feed, note);
	} else if (note->kind == PAI_CRYPTO_NOTE_FILE) {
		take_unread(feed, note);
	} else if (note->kind == PAI_CRYPTO_NOTE_DETAIL) {
		take_detail(feed, note);
	} else if (note->gap == PAI_CRYPTO_GAP_LATE) {
		note_late(feed, note, note->library, 1);
	} else if (note->kind == PAI_CRYPTO_NOTE_GAP) {
		note_uncovered(feed, note, note->library, gap_reasons[note->gap]);
	} else {
		pthread_mutex_lock(&feed->lock);
		take_figures(feed, note);
		pthread_mutex_unlock(&feed->lock);
	}
}

static void make_progress(struct feed *feed)
{
	__atomic_store_n(&feed->progress, now_ns(), __ATOMIC_RELAXED);
}

/* Returns why not, to be freed, or NULL. Until the device is open, it only checks. */
static char *add_ahead(struct feed *feed, const char *path, bool named)
{
	int fd = open_regular(path);
	const struct finding *finding;
	char *reason = NULL;

	if (fd < 0)
		return errno == EINVAL ? xstrdup("it is not a regular file") : xasprintf("%m");
	finding = findings_get(&feed->findings, fd, path);
	if (finding->library && finding->reason)
		reason = xasprintf("%s: %s", finding->library, finding->reason);
	else if (!finding->probed)
		reason = xstrdup("it is not a crypto library that paicrypt knows");
	else if (feed->device >= 0)
		reason = probes_add(feed->device, fd, finding, named);
	close(fd);
	make_progress(feed);
	return reason;
}

static void add_found(const char *path, void *feed)
{
	free(add_ahead(feed, path, false));
}

static void add_named_plugin(const char *path, void *feed)
{
	free(add_ahead(feed, path, true));
}

static void add_installed(const char *path, void *feed)
{
	add_found(path, feed);
	ahead_plugins(path, add_found, feed);
}

/* With @strict, false after one line on stderr if one cannot be probed. */
static bool add_named(struct feed *feed, bool strict)
{
	for (size_t i = 0; i < feed->scope.nr_libs; i++) {
		char *reason = add_ahead(feed, feed->scope.libs[i], true);
		bool failed = reason && strict;

		if (!reason && strict && feed->device >= 0) {
			reason = probes_arm(feed->device);
			failed = reason;
		}
		if (failed)
			say("cannot count %s: %s", feed->scope.libs[i], reason);
		free(reason);
		if (failed)
			return false;
		ahead_plugins(feed->scope.libs[i], add_named_plugin, feed);
	}
	return true;
}

/* One that cannot be counted is reported if something maps it. */
static void probe_ahead(struct feed *feed)
{
	add_named(feed, false);
	/* A command waits for what it maps. Programs are large, and only reports need them all. */
	if (!feed->scope.tree)
		ahead_installed(add_installed, feed);
	if (!feed->scope.tree && !feed->scope.pid && options.details)
		ahead_programs(add_found, feed);
	free(probes_arm(feed->device));
}

/* Returns the time at which none was left; or 0, after as many as the module can hold. */
static __u64 take_notes(struct feed *feed)
{
	for (int i = 0; i < PAI_CRYPTO_MAX_NOTES &&
	     !__atomic_load_n(&feed->stopping, __ATOMIC_RELAXED); i++) {
		__u64 now = now_ns();

		if (ioctl(feed->device, PAI_CRYPTO_IOC_NOTE, feed->current))
			return now;
		take_note(feed, feed->current);
		feed->current->kind = PAI_CRYPTO_NOTE_GAP;
		make_progress(feed);
	}
	return 0;
}

static void *follow(void *data)
{
	struct feed *feed = data;
	struct pollfd fds[] = { { feed->wakeup, POLLIN }, { feed->device, POLLIN } };
	__u64 asked, heard, looked = 0;
	eventfd_t count;
	bool stopping;

	do {
		pthread_mutex_lock(&feed->lock);
		asked = feed->asked;
		stopping = feed->stopping;
		pthread_mutex_unlock(&feed->lock);
		make_progress(feed);
		if (!stopping && (!looked || now_ns() - looked >= AHEAD_MS * NSEC_PER_MSEC)) {
			probe_ahead(feed);
			looked = now_ns();
		}
		heard = take_notes(feed);

		pthread_mutex_lock(&feed->lock);
		feed->heard = heard ?: feed->heard;
		feed->answered = asked;
		pthread_cond_broadcast(&feed->caught_up);
		pthread_mutex_unlock(&feed->lock);
		if (!stopping && poll(fds, ARRAY_SIZE(fds), AHEAD_MS) > 0 && fds[0].revents)
			eventfd_read(feed->wakeup, &count);
	} while (!stopping);
	return NULL;
}

static bool is_stalled(struct feed *feed)
{
	__u64 progress = __atomic_load_n(&feed->progress, __ATOMIC_RELAXED);

	return now_ns() - progress > STALL_SECONDS * NSEC_PER_SEC;
}

/* Has the thread take all notes so far. False, with a gap noted, if it is stuck. */
static bool catch_up(struct feed *feed)
{
	struct pai_crypto_note *stuck = feed->current;
	struct timespec second;
	bool done;

	pthread_mutex_lock(&feed->lock);
	feed->asked++;
	eventfd_write(feed->wakeup, 1);
	/* We may have been stopped ourselves, so it gets a second in any case. */
	do {
		clock_gettime(CLOCK_MONOTONIC, &second);
		second.tv_sec++;
		while (feed->answered != feed->asked &&
		       !pthread_cond_clockwait(&feed->caught_up, &feed->lock, CLOCK_MONOTONIC,
					       &second))
			;
		done = feed->answered == feed->asked;
	} while (!done && !is_stalled(feed));
	if (!done)
		add_uncovered(feed, stuck->kind == PAI_CRYPTO_NOTE_FILE ? stuck :
			      &(struct pai_crypto_note){}, "unknown",
			      "its filesystem has stalled, and no later file was examined");
	pthread_mutex_unlock(&feed->lock);
	return done;
}

static bool start_following(struct feed *feed)
{
	sigset_t all, old;

	feed->wakeup = eventfd(0, EFD_CLOEXEC);
	make_progress(feed);
	if (feed->wakeup >= 0) {
		sigfillset(&all);
		pthread_sigmask(SIG_BLOCK, &all, &old);
		errno = pthread_create(&feed->thread, NULL, follow, feed);
		feed->started = !errno;
		pthread_sigmask(SIG_SETMASK, &old, NULL);
	}
	if (!feed->started)
		say("cannot follow new libraries: %m");
	return feed->started;
}

static bool become_ready(struct feed *feed)
{
	catch_up(feed);
	/* Without a budget, the module's own guess will do for a warning. */
	if (!probes_time(feed->device) && options.budget) {
		say("cannot time a probe, as --max-overhead needs: %m");
		return false;
	}
	pthread_mutex_lock(&feed->lock);
	feed->ready = true;
	pthread_mutex_unlock(&feed->lock);
	ioctl(feed->device, PAI_CRYPTO_IOC_READY);
	return true;
}

struct feed *feed_start(const struct feed_scope *scope)
{
	const char *lack = kernel_lacks(NEED_FEED);
	struct feed *feed;

	if (lack) {
		say("%s", lack);
		return NULL;
	}
	if (!procs_scope_exists(scope))
		return NULL;
	feed = xcalloc(1, sizeof(*feed));
	*feed = (struct feed){
		*scope, -1, -1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.caught_up = PTHREAD_COND_INITIALIZER,
		.current = xcalloc(1, sizeof(*feed->current)),
	};
	if (add_named(feed, true)) {
		feed->device = probes_open(scope);
		if (feed->device >= 0 && add_named(feed, true) && start_following(feed) &&
		    become_ready(feed))
			return feed;
	}
	feed_stop(feed);
	return NULL;
}

/* A thread that is stuck keeps all that it uses, and the probes end with the process. */
void feed_stop(struct feed *feed)
{
	if (!feed)
		return;
	if (feed->started) {
		__atomic_store_n(&feed->stopping, true, __ATOMIC_RELAXED);
		if (!catch_up(feed))
			return;
		pthread_join(feed->thread, NULL);
	}
	close(feed->wakeup);
	close(feed->device);
	for (size_t i = 0; options.exact && i < feed->nr_slowed; i++)
		say_slowed(&feed->slowed[i]);
	findings_free(&feed->findings);
	functions_free(&feed->functions);
	details_take(&feed->details, NULL, NULL);
	crypto_uses_free(&feed->uncovered);
	crypto_uses_free(&feed->present);
	estimates_take(feed->estimates, NULL, NULL);
	free(feed->current);
	free(feed);
}

void feed_await_command(struct feed *feed)
{
	if (!feed->scope.tree)
		return;
	for (int ms = 0; ms < FEED_OUTLIVE_MS &&
	     ioctl(feed->device, PAI_CRYPTO_IOC_OUTLIVED, 0) > 0; ms += 20)
		usleep(20 * 1000);
	ioctl(feed->device, PAI_CRYPTO_IOC_OUTLIVED, 1);
}

void feed_settle(struct feed *feed)
{
	ioctl(feed->device, PAI_CRYPTO_IOC_SETTLE, &feed->module_lost);
	catch_up(feed);
}

unsigned long long feed_lost(struct feed *feed)
{
	__u64 lost;

	pthread_mutex_lock(&feed->lock);
	lost = feed->lost + feed->module_lost;
	pthread_mutex_unlock(&feed->lock);
	return lost;
}

static void copy_uses(struct crypto_uses *to, const struct crypto_uses *from)
{
	crypto_uses_free(to);
	for (size_t i = 0; i < from->nr; i++) {
		const struct crypto_use *use = &from->use[i];
		struct mapping mapping = { .pid = use->pid, .path = use->path };

		memcpy(mapping.comm, use->comm, sizeof(mapping.comm));
		crypto_uses_add(to, &mapping, use->library, use->reason);
		to->use[i].excluded = use->excluded;
	}
}

void feed_uncovered(struct feed *feed, struct crypto_uses *uses, struct crypto_uses *present)
{
	pthread_mutex_lock(&feed->lock);
	copy_uses(uses, &feed->uncovered);
	copy_uses(present, &feed->present);
	pthread_mutex_unlock(&feed->lock);
}

void feed_take_estimates(struct feed *feed,
			 void (*take)(const struct estimate *estimate, void *data), void *data)
{
	void *estimates;

	pthread_mutex_lock(&feed->lock);
	estimates = feed->estimates;
	feed->estimates = NULL;
	pthread_mutex_unlock(&feed->lock);
	estimates_take(estimates, take, data);
}

__u64 feed_take_details(struct feed *feed, take_detail_fn take, void *data)
{
	struct details details;
	__u64 heard;

	pthread_mutex_lock(&feed->lock);
	heard = feed->heard;
	details = feed->details;
	feed->details = (struct details){};
	pthread_mutex_unlock(&feed->lock);
	details_take(&details, take, data);
	return heard;
}
