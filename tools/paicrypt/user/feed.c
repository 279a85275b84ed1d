// SPDX-License-Identifier: GPL-2.0
/*
 * The feed: which libraries to probe. The system's own and those that were named
 * come first, then those that processes in scope have mapped. After that the
 * kernel tells a thread of ours of each file that is new to a program.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "paicrypt.h"
#include "probes.h"
#include "procs.h"
#include "feed.skel.h"

#define RESCAN_MS	250
/* A probe holds its file and its mount, so those that nothing maps go this often. */
#define SWEEP_NS	(300 * NSEC_PER_SEC)
#define MAX_UNCOVERED	4096

#define FOUND_LATE	"its first calls came before the probes: name it with --lib"
#define UNREADABLE	"the file was gone before it could be read"

struct feed {
	struct feed_scope scope;
	struct ring_buffer *mappings;
	int stop;
	pthread_t thread;
	bool started;
	__u64 began;

	/* Once the thread has started, the lock covers @mappings' consumer and all below. */
	pthread_mutex_t lock;
	struct probes probes;
	struct findings findings;
	struct crypto_uses uncovered;
	bool cut_short;
	__u64 swept;
};

static void note_uncovered(struct feed *feed, const struct mapping *mapping, const char *library,
			   const char *reason)
{
	for (size_t i = 0; i < feed->uncovered.nr; i++) {
		const struct crypto_use *use = &feed->uncovered.use[i];

		/* Containers have different files under one path. */
		if (!strcmp(use->path, mapping->path) && !strcmp(use->comm, mapping->comm) &&
		    !strcmp(use->library, library) && !strcmp(use->reason, reason))
			return;
	}
	if (feed->uncovered.nr < MAX_UNCOVERED) {
		crypto_uses_add(&feed->uncovered, mapping, library, reason);
	} else if (!feed->cut_short) {
		say("only the first %d uses of crypto libraries that are not counted will be listed",
		    MAX_UNCOVERED);
		feed->cut_short = true;
	}
}

/* To be freed. */
static char *why_no_probes(void)
{
	if (errno == EMFILE)
		return xasprintf("the limit of %d probed libraries is reached", MAX_LIBRARIES);
	return xasprintf("the kernel cannot probe it: %m");
}

/* Calls from @mapped on should have been counted. */
static void consider(struct feed *feed, const struct mapping *mapping, int fd, __u64 mapped)
{
	const struct finding *finding = findings_get(&feed->findings, fd, mapping->path);
	struct probed_file *file;
	char *reason;

	if (!finding->library)
		return;
	if (finding->reason) {
		note_uncovered(feed, mapping, finding->library, finding->reason);
		return;
	}
	file = probes_add(&feed->probes, fd, finding);
	if (!file) {
		reason = why_no_probes();
		note_uncovered(feed, mapping, finding->library, reason);
		free(reason);
		return;
	}
	file->used = true;
	if (file->since > mapped && file->since > feed->began)
		note_uncovered(feed, mapping, finding->library, FOUND_LATE);
}

static void note_unreadable(struct feed *feed, const struct mapping *mapping)
{
	const char *library = library_by_path(mapping->path);

	if (library)
		note_uncovered(feed, mapping, library, UNREADABLE);
}

static void on_running(const struct mapping *mapping, void *data)
{
	struct feed *feed = data;
	int fd = mapping_open(mapping);

	if (fd < 0) {
		note_unreadable(feed, mapping);
		return;
	}
	consider(feed, mapping, fd, now_ns());
	close(fd);
}

static void join_path(char *path, const struct mapping_event *event)
{
	const char *end = event->path + event->path_size, *name;

	*path = '\0';
	for (; end > event->path; end = name) {
		name = memrchr(event->path, '\0', end - 1 - event->path);
		name = name ? name + 1 : event->path;
		if (strcmp(name, "/"))
			path += sprintf(path, "/%s", name);
	}
}

/* By now the process may have ended, or mapped something else there. */
static int open_reported(struct feed *feed, const struct mapping *mapping,
			 const struct file_id *wanted)
{
	struct mapping attempt = *mapping;
	struct file_id id;

	for (int i = 0; i < 2; i++, attempt.end = 0) {
		int fd = mapping_open(&attempt);

		if (fd < 0)
			break;
		if (probes_identify(&feed->probes, fd, &id) && !memcmp(&id, wanted, sizeof(id)))
			return fd;
		close(fd);
	}
	return -1;
}

static int on_mapping(void *data, void *record, size_t size)
{
	const struct mapping_event *event = record;
	struct feed *feed = data;
	char path[sizeof(event->path) + 1];
	struct mapping mapping = {
		event->pid, {}, event->start, event->end, event->user.file.ino, path
	};
	struct probed_file *file = probes_find(&feed->probes, &event->user.file);
	int fd;

	if (file) {
		file->used = true;
		if (file->since < event->time)
			return 0;
	}
	memcpy(mapping.comm, event->user.comm, sizeof(mapping.comm));
	join_path(path, event);
	fd = open_reported(feed, &mapping, &event->user.file);
	if (fd < 0) {
		note_unreadable(feed, &mapping);
		bpf_map_delete_elem(bpf_map__fd(feed->probes.bpf->maps.reported), &event->user);
		return 0;
	}
	consider(feed, &mapping, fd, event->time);
	close(fd);
	return 0;
}

static void mark_used(const struct mapping *mapping, void *data)
{
	struct probes *probes = data;

	for (int i = 0; i < MAX_LIBRARIES; i++)
		if (probes->files[i].ino == mapping->ino)
			probes->files[i].used = true;
}

/* Forgetting what was reported makes any further use of a file known again. */
static void forget_reported(struct feed *feed)
{
	const struct bpf_map *map = feed->probes.bpf->maps.reported;
	struct file_user user;

	for (__u32 i = 0; i < bpf_map__max_entries(map) &&
	     !bpf_map_get_next_key(bpf_map__fd(map), NULL, &user); i++)
		bpf_map_delete_elem(bpf_map__fd(map), &user);
}

static void sweep(struct feed *feed)
{
	struct probed_file *files = feed->probes.files;
	bool any = false;

	feed->swept = now_ns();
	for (int i = 0; i < MAX_LIBRARIES; i++)
		any |= files[i].enter && !files[i].keep;
	if (!any)
		return;
	forget_reported(feed);
	if (procs_walk(&(struct feed_scope){}, mark_used, &feed->probes))
		return;
	for (int i = 0; i < MAX_LIBRARIES; i++) {
		if (!files[i].keep && !files[i].used)
			probes_remove(&feed->probes, &files[i]);
		files[i].used = false;
	}
}

static void catch_up(struct feed *feed)
{
	/* A write to an overlay changes a copy, and others may still use the original. */
	bool changed = probes_remove_changed(&feed->probes);

	if (changed)
		forget_reported(feed);
	ring_buffer__consume_n(feed->mappings, 4096);
	if (probes_missed_any(&feed->probes) || changed)
		procs_walk(&feed->scope, on_running, feed);
	if (now_ns() - feed->swept > SWEEP_NS)
		sweep(feed);
}

static void *follow(void *data)
{
	struct feed *feed = data;
	struct pollfd fds[] = {
		{ feed->stop, POLLIN },
		{ ring_buffer__epoll_fd(feed->mappings), POLLIN },
		{ feed->probes.inotify, POLLIN },
	};

	while (poll(fds, ARRAY_SIZE(fds), RESCAN_MS) < 0 || !fds[0].revents) {
		pthread_mutex_lock(&feed->lock);
		catch_up(feed);
		pthread_mutex_unlock(&feed->lock);
	}
	return NULL;
}

/* Returns why not, to be freed, or NULL. Until the programs are loaded, it only checks. */
static char *probe_ahead(struct feed *feed, const char *path)
{
	int fd = open_regular(path);
	const struct finding *finding;
	struct probed_file *file;
	char *reason = NULL;

	if (fd < 0)
		return errno == EINVAL ? xstrdup("it is not a regular file") : xasprintf("%m");
	finding = findings_get(&feed->findings, fd, path);
	if (!finding->library) {
		reason = xstrdup("it is not a crypto library that paicrypt knows");
	} else if (finding->reason) {
		reason = xasprintf("%s: %s", finding->library, finding->reason);
	} else if (feed->probes.bpf) {
		file = probes_add(&feed->probes, fd, finding);
		if (file)
			file->keep = true;
		else
			reason = why_no_probes();
	}
	close(fd);
	return reason;
}

static bool probe_named(struct feed *feed, const struct feed_scope *scope)
{
	for (size_t i = 0; i < scope->nr_libs; i++) {
		char *reason = probe_ahead(feed, scope->libs[i]);

		if (reason) {
			say("cannot count %s: %s", scope->libs[i], reason);
			free(reason);
			return false;
		}
	}
	return true;
}

/* One that cannot be counted is reported if something maps it. */
static void probe_installed(struct feed *feed)
{
	glob_t found;

	for_each_library(library) {
		if (!glob((*library)->installed, GLOB_BRACE, NULL, &found))
			for (size_t i = 0; i < found.gl_pathc; i++)
				free(probe_ahead(feed, found.gl_pathv[i]));
		globfree(&found);
	}
}

static bool start_following(struct feed *feed)
{
	int mappings = bpf_map__fd(feed->probes.bpf->maps.mappings);
	sigset_t all, old;

	feed->began = now_ns();
	feed->swept = feed->began;
	feed->stop = eventfd(0, EFD_CLOEXEC);
	feed->mappings = ring_buffer__new(mappings, on_mapping, feed, NULL);
	if (feed->stop >= 0 && feed->mappings) {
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

struct feed *feed_start(const struct feed_scope *scope)
{
	const char *lack = kernel_lacks(NEED_ALL);
	struct feed *feed;

	if (lack) {
		say("%s", lack);
		return NULL;
	}
	if (!procs_scope_exists(scope))
		return NULL;
	feed = xcalloc(1, sizeof(*feed));
	feed->scope = *scope;
	feed->stop = -1;
	feed->probes = NO_PROBES;
	feed->began = -1ULL;
	pthread_mutex_init(&feed->lock, NULL);
	if (probe_named(feed, scope) && probes_load(&feed->probes, scope) &&
	    probe_named(feed, scope)) {
		probe_installed(feed);
		if ((scope->tree || procs_walk(scope, on_running, feed) >= 0) &&
		    start_following(feed))
			return feed;
	}
	feed_stop(feed);
	return NULL;
}

void feed_stop(struct feed *feed)
{
	if (!feed)
		return;
	if (feed->started) {
		eventfd_write(feed->stop, 1);
		pthread_join(feed->thread, NULL);
	}
	close(feed->stop);
	ring_buffer__free(feed->mappings);
	probes_unload(&feed->probes);
	findings_free(&feed->findings);
	crypto_uses_free(&feed->uncovered);
	free(feed);
}

unsigned long long feed_lost(struct feed *feed)
{
	return __atomic_load_n(&feed->probes.bpf->bss->lost, __ATOMIC_RELAXED);
}

void feed_uncovered(struct feed *feed, struct crypto_uses *uses)
{
	*uses = (struct crypto_uses){};
	pthread_mutex_lock(&feed->lock);
	catch_up(feed);
	for (size_t i = 0; i < feed->uncovered.nr; i++) {
		const struct crypto_use *use = &feed->uncovered.use[i];
		struct mapping mapping = { .pid = use->pid, .path = use->path };

		memcpy(mapping.comm, use->comm, sizeof(mapping.comm));
		crypto_uses_add(uses, &mapping, use->library, use->reason);
	}
	pthread_mutex_unlock(&feed->lock);
}
