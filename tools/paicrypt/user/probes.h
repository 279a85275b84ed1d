/* SPDX-License-Identifier: GPL-2.0 */
/* The feed's part in the kernel: its BPF programs, its scope, and the probed files. */
#ifndef PAICRYPT_USER_PROBES_H
#define PAICRYPT_USER_PROBES_H

#include "feed.h"
#include "library.h"

/**
 * struct probed_file - a library that has probes
 * @id: which
 * @ino: its inode number as /proc shows it
 * @since: when the last probe was in place, on the kernel's monotonic clock
 * @enter: the link of the entry probes, or NULL in a free slot
 * @leave: that of the return probes
 * @watch: inotify's descriptor for it
 * @keep: it was named, or is the system's
 * @used: for whoever looks for files that nothing maps
 */
struct probed_file {
	struct file_id id;
	__u64 ino;
	__u64 since;
	struct bpf_link *enter, *leave;
	int watch;
	bool keep, used;
};

/**
 * struct probes - the loaded feed
 * @bpf: the skeleton
 * @device: PAI_CRYPTO_FEED_DEVICE, which is also the lock among feeds
 * @inotify: readable when a probed file has been written to
 * @pid: the one process to put breakpoints in, or 0 for all
 * @skipped: how often the kernel had skipped the hook on mappings, at the last look
 * @files: by slot
 */
struct probes {
	struct feed_bpf *bpf;
	int device;
	int inotify;
	pid_t pid;
	__u64 skipped;
	struct probed_file files[MAX_LIBRARIES];
};

#define NO_PROBES ((struct probes){ .device = -1, .inotify = -1 })

/* @probes starts as NO_PROBES. False after one line on stderr; unload either way. */
bool probes_load(struct probes *probes, const struct feed_scope *scope);
void probes_unload(struct probes *probes);

/* The file as the kernel's uprobes know it. False with errno set. */
bool probes_identify(struct probes *probes, int fd, struct file_id *id);

/* Whether, since the last call, code may have come into the scope without our being told. */
bool probes_missed_any(struct probes *probes);

struct probed_file *probes_find(struct probes *probes, const struct file_id *id);

/* Probes a file, unless it is already. NULL with errno set; EMFILE if no slot is free. */
struct probed_file *probes_add(struct probes *probes, int fd, const struct finding *finding);
void probes_remove(struct probes *probes, struct probed_file *file);

/* Removes the probes of files that have been written to. True if there were any. */
bool probes_remove_changed(struct probes *probes);

#endif
