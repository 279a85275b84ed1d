/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of processes and cgroups, which outlive them until all their samples
 * are read. Names are untrusted text, and valid until the next call.
 */
#ifndef PAICRYPT_SYS_OWNERS_H
#define PAICRYPT_SYS_OWNERS_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#define OWNER_UNKNOWN	"(unknown)"
#define OWNER_INTERRUPT	"(interrupt)"
#define OWNER_OTHER	"(other)"

/* Learns of those that exist now. perf's side-band records tell of the rest. */
void owners_scan(void);

void owners_set_program(pid_t pid, const char *name);
void owners_set_cgroup(__u64 id, const char *path);

/* What reports call a process of this name. */
const char *owners_name(const char *name);

const char *owners_program(pid_t pid);
const char *owners_cgroup(__u64 id);
bool owners_cgroup_exists(const char *path);

/* An open cgroup's name in these terms, to be freed; NULL if samples name another hierarchy's. */
char *owners_cgroup_path(int directory);

/* Call after each reading of the samples: forgets who had gone before it began. */
void owners_sweep(void);

#endif
