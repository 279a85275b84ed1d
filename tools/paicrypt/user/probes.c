// SPDX-License-Identifier: GPL-2.0
/* Loading the feed's BPF programs, and attaching them to files. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "paicrypt.h"
#include "probes.h"
#include "procs.h"
#include "feed.skel.h"

/* A millisecond apart. */
#define MAX_QUESTIONS 100

#define for_each_slot(file, probes) \
	for (struct probed_file *file = (probes)->files; \
	     file < (probes)->files + MAX_LIBRARIES; file++)

static bool failed_to(const char *what)
{
	say("cannot %s: %m%s", what, options.verbose ? "" : "; --verbose shows libbpf's log");
	return false;
}

/* Feeds find each other's map by its name, so that none leaves anything pinned. */
static void share_map(struct bpf_map *map)
{
	for (__u32 id = 0; !bpf_map_get_next_id(id, &id);) {
		struct bpf_map_info info = {};
		__u32 size = sizeof(info);
		int fd = bpf_map_get_fd_by_id(id);
		bool shared;

		if (fd < 0)
			continue;
		shared = !bpf_map_get_info_by_fd(fd, &info, &size) &&
			 info.type == bpf_map__type(map) &&
			 !strcmp(info.name, bpf_map__name(map)) && !bpf_map__reuse_fd(map, fd);
		close(fd);
		if (shared)
			return;
	}
}

static bool add_member(struct probes *probes, pid_t pid)
{
	int pidfd = procs_open_process(pid), member = 1;
	bool added;

	if (pidfd < 0)
		return false;
	added = !bpf_map_update_elem(bpf_map__fd(probes->bpf->maps.members), &pidfd, &member, 0) ||
		failed_to("follow the process");
	close(pidfd);
	return added;
}

static bool set_cgroup(struct probes *probes, const char *name)
{
	int fd = procs_open_cgroup(name), first = 0;
	bool set;

	if (fd < 0)
		return false;
	set = !bpf_map_update_elem(bpf_map__fd(probes->bpf->maps.scope_cgroup), &first, &fd, 0) ||
	      failed_to("choose the cgroup");
	close(fd);
	return set;
}

static bool load_programs(struct probes *probes, const struct feed_scope *scope)
{
	struct feed_bpf *bpf = feed_bpf__open();
	__u32 random = 0;

	probes->bpf = bpf;
	if (!bpf || getrandom(&random, sizeof(random), 0) < 0)
		return failed_to("open the user half's BPF programs");
	bpf->rodata->by_task = scope->tree || scope->pid;
	bpf->rodata->with_children = scope->tree;
	bpf->rodata->by_cgroup = scope->cgroup;
	bpf->rodata->question_pgoff = (1ULL << 32) + random;
	bpf_program__set_autoload(bpf->progs.feed_fork, bpf->rodata->by_task);
	bpf_program__set_autoload(bpf->progs.feed_free, bpf->rodata->by_task);
	bpf_program__set_autoload(bpf->progs.feed_migrate, scope->cgroup);
	share_map(bpf->maps.pai_threads_v1);
	share_map(bpf->maps.pai_spares_v1);
	return !feed_bpf__load(bpf) || failed_to("load the user half's BPF programs");
}

bool probes_load(struct probes *probes, const struct feed_scope *scope)
{
	bool loaded;

	probes->pid = scope->pid;
	probes->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	if (probes->inotify < 0) {
		say("cannot watch files: %m; raise fs.inotify.max_user_instances");
		return false;
	}
	probes->device = open(PAI_CRYPTO_FEED_DEVICE, O_RDONLY | O_CLOEXEC);
	if (probes->device < 0) {
		say("cannot open %s: %m", PAI_CRYPTO_FEED_DEVICE);
		return false;
	}
	flock(probes->device, LOCK_EX);
	loaded = load_programs(probes, scope);
	flock(probes->device, LOCK_UN);

	return loaded && (!scope->cgroup || set_cgroup(probes, scope->cgroup)) &&
	       (!feed_bpf__attach(probes->bpf) || failed_to("follow new libraries")) &&
	       (!probes->bpf->rodata->by_task || add_member(probes, scope->tree ?: scope->pid));
}

void probes_unload(struct probes *probes)
{
	for_each_slot(file, probes)
		probes_remove(probes, file);
	feed_bpf__destroy(probes->bpf);
	close(probes->inotify);
	close(probes->device);
}

/*
 * Containers that share a layer show one library under many devices, and no
 * system call names the inode beneath. So map the file, with no access and far
 * beyond its end, and let feed_mmap() say. That also reads the kernel's clock.
 * There is no answer while the kernel skips the program: see probes_missed_any().
 */
bool probes_identify(struct probes *probes, int fd, struct file_id *id)
{
	long page = sysconf(_SC_PAGESIZE);

	probes->bpf->bss->answer_time = 0;
	for (int i = 0; i < MAX_QUESTIONS; i++) {
		void *question = mmap(NULL, page, PROT_NONE, MAP_PRIVATE, fd,
				      probes->bpf->rodata->question_pgoff * page);

		if (question == MAP_FAILED)
			return false;
		munmap(question, page);
		if (probes->bpf->bss->answer_time) {
			*id = probes->bpf->bss->answer;
			return true;
		}
		usleep(1000);
	}
	errno = EOPNOTSUPP;
	return false;
}

/* The kernel skips feed_mmap() on a CPU where a task has been preempted inside it. */
bool probes_missed_any(struct probes *probes)
{
	bool missed = __atomic_exchange_n(&probes->bpf->bss->rescan, false, __ATOMIC_SEQ_CST);
	__u64 skipped = skipped_runs_of(probes->bpf->progs.feed_mmap);

	missed |= skipped != probes->skipped;
	probes->skipped = skipped;
	return missed;
}

struct probed_file *probes_find(struct probes *probes, const struct file_id *id)
{
	for_each_slot(file, probes)
		if (file->enter && !memcmp(&file->id, id, sizeof(*id)))
			return file;
	return NULL;
}

void probes_remove(struct probes *probes, struct probed_file *file)
{
	int watch = file->watch;

	bpf_link__destroy(file->enter);
	bpf_link__destroy(file->leave);
	*file = (struct probed_file){};
	/* An overlay's file and its copy are two files to uprobes, and one to inotify. */
	for_each_slot(other, probes)
		if (other->watch == watch)
			return;
	inotify_rm_watch(probes->inotify, watch);
}

/* A probe is an offset in an inode. In other code, it would break the program. */
bool probes_remove_changed(struct probes *probes)
{
	struct inotify_event event;
	bool any = false;

	while (read(probes->inotify, &event, sizeof(event)) == sizeof(event)) {
		for_each_slot(file, probes) {
			bool written = file->watch == event.wd && event.mask & IN_MODIFY;

			/* After an overflow, any file may have been. */
			if (!file->enter || !(written || event.mask & IN_Q_OVERFLOW))
				continue;
			probes_remove(probes, file);
			any = true;
		}
	}
	return any;
}

static bool link_probes(struct probes *probes, size_t slot, const char *path,
			const struct finding *finding, bool returns)
{
	struct probed_file *file = &probes->files[slot];
	struct bpf_link **link = returns ? &file->leave : &file->enter;
	unsigned long offsets[MAX_PROBES];
	__u64 cookies[MAX_PROBES];
	struct bpf_uprobe_multi_opts where = {
		.sz = sizeof(where),
		.offsets = offsets,
		.cookies = cookies,
		.retprobe = returns,
	};

	for (size_t i = 0; i < finding->nr_probes; i++) {
		if (returns && !(finding->probes[i].rule.flags & PROBE_OUTER))
			continue;
		offsets[where.cnt] = finding->probes[i].offset;
		cookies[where.cnt++] = slot * MAX_PROBES + i;
	}
	if (!where.cnt)
		return true;
	*link = bpf_program__attach_uprobe_multi(returns ? probes->bpf->progs.feed_leave :
						 probes->bpf->progs.feed_enter,
						 probes->pid ?: -1, path, NULL, &where);
	return *link;
}

static bool set_frames(struct probes *probes, __u32 slot, const struct finding *finding)
{
	struct frame_table *table = xcalloc(1, sizeof(*table));
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, "frame_table", sizeof(slot), sizeof(*table), 1,
				 NULL);
	__u32 first = 0;
	bool set;

	for (size_t i = 0; i < MAX_FRAMES; i++)
		table->rows[i] = i < finding->nr_frames ? finding->frames[i] : -1U;
	set = map >= 0 && !bpf_map_update_elem(map, &first, table, 0) &&
	      !bpf_map_update_elem(bpf_map__fd(probes->bpf->maps.frame_tables), &slot, &map, 0);
	if (map >= 0)
		close(map);
	free(table);
	return set;
}

/* Under the lock, so that the order of the times is the order of the attachments. */
static bool attach(struct probes *probes, size_t slot, int fd, const struct finding *finding)
{
	struct probed_file *file = &probes->files[slot];
	struct feed_bpf__bss *bss = probes->bpf->bss;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	file->watch = inotify_add_watch(probes->inotify, path, IN_MODIFY);
	if (file->watch < 0 || !set_frames(probes, slot, finding) ||
	    !probes_identify(probes, fd, &file->id))
		return false;
	bss->libraries[slot] = (struct probed_library){
		bss->answer_time, finding->code_start, finding->code_size
	};
	memcpy(&bss->probes[slot * MAX_PROBES], finding->probes,
	       finding->nr_probes * sizeof(*finding->probes));

	/* Returns first: a call that is seen to begin must be seen to end. */
	if (!link_probes(probes, slot, path, finding, true) ||
	    !link_probes(probes, slot, path, finding, false) ||
	    !probes_identify(probes, fd, &file->id))
		return false;
	file->since = bss->answer_time;
	return true;
}

static struct probed_file *free_slot(struct probes *probes, const struct file_id *id)
{
	struct probed_file *free = NULL;

	for_each_slot(file, probes) {
		/* An earlier version of the same file. */
		if (file->enter && file->id.dev == id->dev && file->id.ino == id->ino &&
		    file->id.generation == id->generation)
			probes_remove(probes, file);
		if (!file->enter && !free)
			free = file;
	}
	errno = EMFILE;
	return free;
}

struct probed_file *probes_add(struct probes *probes, int fd, const struct finding *finding)
{
	struct probed_file *file;
	struct stat status;
	struct file_id id;
	int error;

	if (fstat(fd, &status) || !probes_identify(probes, fd, &id))
		return NULL;
	file = probes_find(probes, &id);
	if (file)
		return file;
	file = free_slot(probes, &id);
	if (!file)
		return NULL;

	file->ino = status.st_ino;
	flock(probes->device, LOCK_EX);
	error = attach(probes, file - probes->files, fd, finding) ? 0 : errno;
	flock(probes->device, LOCK_UN);
	if (!error)
		return file;
	probes_remove(probes, file);
	errno = error;
	return NULL;
}
