/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the feed keeps for each task. It lives in task storage, but the kernel
 * makes none on a CPU where another task has been preempted while using any.
 * A hash map stands in then.
 */
#ifndef PAICRYPT_USER_TASKS_BPF_H
#define PAICRYPT_USER_TASKS_BPF_H

#include "call.bpf.h"

#define MAX_SPARES 4096

/* A number alone may be used again. */
struct task_key {
	__u64 pid;
	__u64 start_time;
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} pai_threads_v1 SEC(".maps");

/* A thread stays here until one of its calls can move it. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MAX_SPARES);
	__type(key, struct task_key);
	__type(value, struct thread);
} pai_spares_v1 SEC(".maps");

/* With by_task, the processes in scope. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, int);
} members SEC(".maps");

/* A process stays here until it is freed. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_SPARES);
	__type(key, __u64);
	__type(value, bool);
} spare_members SEC(".maps");

static const struct thread new_thread;
static bool any_spare_member;

static __always_inline struct task_key key_of(struct task_struct *task)
{
	return (struct task_key){ task->pid, task->start_time };
}

static __always_inline struct thread *find_thread(struct task_struct *task)
{
	struct thread *thread = bpf_task_storage_get(&pai_threads_v1, task, NULL, 0);
	struct task_key key;

	if (thread)
		return thread;
	key = key_of(task);
	return bpf_map_lookup_elem(&pai_spares_v1, &key);
}

static __always_inline struct thread *make_thread(struct task_struct *task)
{
	struct thread *thread = bpf_task_storage_get(&pai_threads_v1, task, NULL, 0);
	struct task_key key;

	if (thread)
		return thread;
	key = key_of(task);
	thread = bpf_task_storage_get(&pai_threads_v1, task,
				      bpf_map_lookup_elem(&pai_spares_v1, &key),
				      BPF_LOCAL_STORAGE_GET_F_CREATE);
	if (thread) {
		bpf_map_delete_elem(&pai_spares_v1, &key);
		return thread;
	}
	bpf_map_update_elem(&pai_spares_v1, &key, &new_thread, BPF_NOEXIST);
	return bpf_map_lookup_elem(&pai_spares_v1, &key);
}

static __always_inline bool is_member(struct task_struct *task)
{
	struct task_struct *leader = task->group_leader;
	__u64 address = (__u64)leader;

	return bpf_task_storage_get(&members, leader, NULL, 0) ||
	       (any_spare_member && bpf_map_lookup_elem(&spare_members, &address));
}

/* False if there is no room. */
static __always_inline bool add_member(struct task_struct *task)
{
	__u64 address = (__u64)task;
	bool yes = true;

	if (bpf_task_storage_get(&members, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE))
		return true;
	any_spare_member = true;
	return !bpf_map_update_elem(&spare_members, &address, &yes, BPF_ANY);
}

static __always_inline void forget_member(struct task_struct *task)
{
	__u64 address = (__u64)task;

	if (any_spare_member)
		bpf_map_delete_elem(&spare_members, &address);
}

#endif
