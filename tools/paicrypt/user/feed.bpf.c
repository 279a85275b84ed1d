// SPDX-License-Identifier: GPL-2.0
/*
 * The feed: uprobes that add to the user half, and hooks that follow the scope
 * and tell the loader what code it maps.
 *
 * A request counts once, at the outermost probed function that it passes. A
 * slow function (PROBE_OUTER) hides what it calls until it returns. A hot one
 * has no return probe, and hides the known number of calls that it makes.
 */
#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_tracing.h>

#include "pai_crypto_kfuncs.h"
#include "probe.h"
#include "call.bpf.h"
#include "caller.bpf.h"
#include "openssl.bpf.h"
#include "tasks.bpf.h"

#define VM_EXEC		0x4
#define ENODEV		19
#define MAX_PATH_DEPTH	32
#define MAX_SKIPPED_FORKS 3

/* How much stack a library may use between a call and the parts of it. */
#define PART_STACK	2048

char LICENSE[] SEC("license") = "GPL";

const volatile bool by_task, with_children, by_cgroup;

/* The loader maps a file at this page offset to ask what we make of it. */
const volatile __u64 question_pgoff;
struct file_id answer;
__u64 answer_time;
__u32 pid_level;

struct probed_library libraries[MAX_LIBRARIES];
struct probe_site probes[MAX_LIBRARIES * MAX_PROBES];

__u64 lost;
/* There may be mappings in scope that the loader has not been told of. */
bool rescan;

struct {
	__uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} scope_cgroup SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, struct file_user);
	__type(value, bool);
} reported SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} mappings SEC(".maps");

const volatile bool never;

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} no_programs SEC(".maps");

/*
 * Newer kernels move a uprobe program's stack to per-CPU memory, and still let it
 * be preempted. The next task overwrites its pointers, and the kernel crashes.
 * A program that has a tail call keeps the task's stack, even if that is dead code.
 */
static __always_inline void keep_own_stack(struct pt_regs *regs)
{
	if (never)
		bpf_tail_call(regs, &no_programs, 0);
}

/* The kernel skips feed_fork() on a CPU where a task has been preempted inside it. */
static __always_inline bool belongs(struct task_struct *task)
{
	struct task_struct *ancestor = task;

	if (is_member(task))
		return true;
	for (int i = 0; with_children && i < MAX_SKIPPED_FORKS; i++) {
		ancestor = ancestor->real_parent;
		if (is_member(ancestor)) {
			add_member(task->group_leader);
			return true;
		}
	}
	return false;
}

static __always_inline bool in_scope(struct task_struct *task)
{
	if (by_task && !belongs(task))
		return false;
	return !by_cgroup || bpf_current_task_under_cgroup(&scope_cgroup, 0) == 1;
}

/*
 * The kernel runs the attachments of one probe from the newest to the oldest.
 * So if a newer one ran last, and here, it has dealt with this very call. That
 * stays true as feeds come, go or are killed, with no owner to hand over.
 */
static __always_inline bool seen_by_another(struct thread *thread, __u64 ip, __u64 attached)
{
	bool seen = thread->ip == ip && thread->attached > attached;

	thread->ip = ip;
	thread->attached = attached;
	return seen;
}

static __always_inline bool just_below(__u64 sp, __u64 outer_sp)
{
	return outer_sp - sp < PART_STACK;
}

static __always_inline bool is_part(struct thread *thread, const struct probe_rule *rule, __u64 sp)
{
	if (!thread->parts)
		return false;
	if ((rule->flags & PROBE_PART) && just_below(sp, thread->parts_sp)) {
		thread->parts += rule->parts - 1;
		return true;
	}
	thread->parts = 0;
	return false;
}

static __always_inline bool is_inner(struct task_struct *task, struct thread *thread,
				     const struct probe_rule *rule, __u64 sp)
{
	if (!thread->outer_sp)
		return false;
	/* It left by longjmp(), or returned while no feed was watching. */
	if (sp > thread->outer_sp || !task->utask->depth) {
		thread->outer_sp = 0;
		return false;
	}
	if (!thread->message || !(rule->flags & PROBE_PART))
		return true;
	if (rule->flags & PROBE_OP)
		thread->message = false;
	return false;
}

static __always_inline bool serves_cipher(struct thread *thread, const struct probe_rule *rule,
					  __u64 sp)
{
	if (!(rule->flags & PROBE_PLUGIN))
		return false;
	if (thread->cipher == rule->counter && just_below(sp + 1, thread->cipher_sp))
		return true;
	thread->cipher = 0;
	return false;
}

static __always_inline void apply_rule(const struct probe_rule *rule, struct call *call)
{
	call->counter = rule->counter;
	call->ops = rule->flags & PROBE_OP;
	call->bytes = rule->block;
	call->parts = rule->parts;
	call->context = 0;
	call->unreadable = false;
	if (rule->context)
		call->context = argument(call, rule->context);
	if (rule->length)
		call->bytes = argument(call, rule->length);
	else if (rule->length32)
		call->bytes = (int)argument(call, rule->length32);
	if (rule->encrypt && !(int)argument(call, rule->encrypt))
		call->counter++;
	if (rule->output && !argument(call, rule->output))
		call->ops = 0;
}

static __always_inline void count(struct call *call, __u64 caller)
{
	int err;

	if (call->unreadable) {
		__sync_fetch_and_add(&lost, 1);
	} else if (call->counter && (call->ops || call->bytes)) {
		err = bpf_pai_crypto_add_user(call->counter, call->ops, call->bytes, caller);
		if (err && err != -ENODEV)
			__sync_fetch_and_add(&lost, 1);
	}
}

SEC("uprobe.multi")
int feed_enter(struct pt_regs *regs)
{
	__u64 cookie = bpf_get_attach_cookie(regs) % (MAX_LIBRARIES * MAX_PROBES);
	const struct probed_library *library = &libraries[cookie / MAX_PROBES];
	const struct probe_rule *rule = &probes[cookie].rule;
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 ip = PT_REGS_IP(regs), sp = PT_REGS_SP(regs), caller = 0, code;
	struct thread *thread;
	struct call call;

	keep_own_stack(regs);
	if (!in_scope(task))
		return 0;
	thread = make_thread(task);
	if (!thread) {
		__sync_fetch_and_add(&lost, 1);
		return 0;
	}
	if (seen_by_another(thread, ip, library->attached) || is_part(thread, rule, sp) ||
	    is_inner(task, thread, rule, sp))
		return 0;

	read_registers(&call, regs);
	apply_rule(rule, &call);
	openssl_read(thread, &call, rule->reader);
	if (call.ops)
		caller = return_address(regs, &call);

	code = ip - probes[cookie].offset + library->code_start;
	if ((rule->flags & PROBE_DIRECT) &&
	    (caller - code < library->code_size || serves_cipher(thread, rule, sp)))
		return 0;
	/* Inside an outer call, the stack has its return probe where its caller was. */
	if (thread->outer_sp)
		caller = thread->outer_caller;
	else if (call.ops)
		caller = outside_caller(regs, cookie / MAX_PROBES, code, library->code_size,
					caller);
	if (rule->flags & PROBE_OUTER) {
		thread->outer_sp = sp;
		thread->outer_caller = caller;
		thread->message = rule->flags & PROBE_MESSAGE;
	}
	thread->parts = call.parts;
	thread->parts_sp = sp;
	count(&call, caller);
	return 0;
}

SEC("uretprobe.multi")
int feed_leave(struct pt_regs *regs)
{
	struct thread *thread = find_thread(bpf_get_current_task_btf());

	keep_own_stack(regs);
	if (thread && PT_REGS_SP(regs) - CALL_PUSHES >= thread->outer_sp)
		thread->outer_sp = 0;
	return 0;
}

/* Threads are members too, for one that calls exec becomes the leader. */
SEC("tp_btf/sched_process_fork")
int BPF_PROG(feed_fork, struct task_struct *parent, struct task_struct *child)
{
	if ((with_children || child->tgid == parent->tgid) && belongs(parent) && !add_member(child))
		__sync_fetch_and_add(&lost, 1);
	return 0;
}

SEC("tp_btf/sched_process_free")
int BPF_PROG(feed_free, struct task_struct *task)
{
	forget_member(task);
	return 0;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(feed_migrate)
{
	rescan = true;
	return 0;
}

static __always_inline void identify(struct file_id *id, struct inode *inode)
{
	id->ino = inode->i_ino;
	id->dev = inode->i_sb->s_dev;
	id->generation = inode->i_generation;
	id->size = inode->i_size;
	id->mtime = inode->i_mtime_sec * 1000000000 + inode->i_mtime_nsec;
}

/* The process may be gone before the loader looks, so take the path now. */
static __always_inline void copy_path(struct mapping_event *event, struct file *file)
{
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry), *parent;
	struct mount *mount, *above;
	__u64 used;
	long size;

	mount = (void *)BPF_CORE_READ(file, f_path.mnt) - bpf_core_field_offset(struct mount, mnt);
	event->path_size = 0;
	for (int depth = 0; depth < MAX_PATH_DEPTH; depth++) {
		if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
			above = BPF_CORE_READ(mount, mnt_parent);
			if (above == mount)
				return;
			dentry = BPF_CORE_READ(mount, mnt_mountpoint);
			mount = above;
			continue;
		}
		used = event->path_size;
		if (used >= MAPPING_PATH_SIZE)
			return;
		size = bpf_probe_read_kernel_str(event->path + used, 256,
						 BPF_CORE_READ(dentry, d_name.name));
		parent = BPF_CORE_READ(dentry, d_parent);
		if (size < 0)
			return;
		event->path_size += size;
		if (parent == dentry)
			return;
		dentry = parent;
	}
}

static __always_inline __u32 pid_for_loader(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
	struct upid *numbers = (void *)pid + bpf_core_field_offset(struct pid, numbers);

	if (BPF_CORE_READ(pid, level) < pid_level)
		return 0;
	numbers += pid_level;
	return BPF_CORE_READ(numbers, nr);
}

SEC("fentry/perf_event_mmap")
int BPF_PROG(feed_mmap, struct vm_area_struct *vma)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct file *file = vma->vm_file;
	struct mapping_event *event;
	struct file_user user = {};
	bool yes = true;

	if (!file)
		return 0;
	if (vma->vm_pgoff == question_pgoff) {
		identify(&answer, file->f_inode);
		answer_time = bpf_ktime_get_ns();
		pid_level = task->thread_pid->level;
		return 0;
	}
	if (!(vma->vm_flags & VM_EXEC) || !in_scope(task))
		return 0;

	identify(&user.file, file->f_inode);
	bpf_get_current_comm(user.comm, sizeof(user.comm));
	if (bpf_map_lookup_elem(&reported, &user))
		return 0;
	event = bpf_ringbuf_reserve(&mappings, sizeof(*event), 0);
	if (!event) {
		rescan = true;
		return 0;
	}
	bpf_map_update_elem(&reported, &user, &yes, BPF_ANY);
	event->user = user;
	event->time = bpf_ktime_get_ns();
	event->start = vma->vm_start;
	event->end = vma->vm_end;
	event->pid = pid_for_loader(task);
	copy_path(event, file);
	bpf_ringbuf_submit(event, 0);
	return 0;
}
