/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels and architectures, for the probes. */
#ifndef PAI_PROBES_COMPAT_H
#define PAI_PROBES_COMPAT_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/uprobes.h>

#include "../compat.h"

/* Uprobes. After pai_uprobe_remove(), a consumer is free once pai_uprobes_sync() returns. */

struct pai_uprobe {
	struct uprobe_consumer consumer;
	struct uprobe *handle;
};

#if PAI_HAVE_UPROBE_SESSION
#define PAI_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *session
#else
#define PAI_HANDLER_ARGS struct uprobe_consumer *consumer, struct pt_regs *regs
#endif

#if PAI_HAVE_UPROBE_HANDLE

#define PAI_FILTER_ARGS struct uprobe_consumer *consumer, struct mm_struct *mm

static inline int pai_uprobe_add(struct pai_uprobe *uprobe, struct inode *inode, loff_t offset)
{
	uprobe->handle = uprobe_register(inode, offset, 0, &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
}

static inline void pai_uprobe_remove(struct pai_uprobe *uprobe, struct inode *inode, loff_t offset)
{
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
}

#define pai_uprobes_sync() uprobe_unregister_sync()

#else

#define PAI_FILTER_ARGS \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, struct mm_struct *mm

static inline int pai_uprobe_add(struct pai_uprobe *uprobe, struct inode *inode, loff_t offset)
{
	return uprobe_register(inode, offset, &uprobe->consumer);
}

static inline void pai_uprobe_remove(struct pai_uprobe *uprobe, struct inode *inode, loff_t offset)
{
	uprobe_unregister(inode, offset, &uprobe->consumer);
}

static inline void pai_uprobes_sync(void)
{
}

#endif

/* With PREEMPT_RT a hook cannot wait for a spinlock: its holder may have been preempted. */

#ifdef CONFIG_PREEMPT_RT
#define pai_lock_in_hook(lock) spin_trylock(lock)
#else
#define pai_lock_in_hook(lock) ({ spin_lock(lock); true; })
#endif

/* Memory. Under the mmap lock, which is not dropped; so userfaultfd fails it at once. */

#if PAI_HAVE_GUP_VMAS
#define pai_get_remote_page(mm, at, flags, page) \
	get_user_pages_remote(mm, at, 1, flags, page, NULL, NULL)
#else
#define pai_get_remote_page(mm, at, flags, page) get_user_pages_remote(mm, at, 1, flags, page, NULL)
#endif

/* Files */

#if !PAI_HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#if !PAI_HAVE_INODE_GET_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

#if !PAI_HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

/* A reference to a process's program, or NULL. */
static inline struct file *pai_get_program(struct mm_struct *mm)
{
	struct file *file;

	rcu_read_lock();
#if PAI_HAVE_GET_FILE_RCU
	file = get_file_rcu(&mm->exe_file);
#else
	file = rcu_dereference(mm->exe_file);
	if (file && !get_file_rcu(file))
		file = NULL;
#endif
	rcu_read_unlock();
	return file;
}

static inline u64 pai_mtime(const struct inode *inode)
{
	struct timespec64 time = inode_get_mtime(inode);

	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline u64 pai_ctime(const struct inode *inode)
{
	struct timespec64 time = inode_get_ctime(inode);

	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* A process's registers, by their DWARF numbers */

#ifdef CONFIG_X86_64

#define PAI_NR_REGISTERS 17

static inline unsigned int pai_register_offset(unsigned int number)
{
#define AT(name) offsetof(struct pt_regs, name)
	static const u8 offsets[PAI_NR_REGISTERS] = {
		AT(ax), AT(dx), AT(cx), AT(bx), AT(si), AT(di), AT(bp), AT(sp),
		AT(r8), AT(r9), AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15), AT(ip),
	};
#undef AT

	return offsets[number];
}

#define pai_code_address(word) (word)

#else

#define PAI_NR_REGISTERS 33

static inline unsigned int pai_register_offset(unsigned int number)
{
	return offsetof(struct pt_regs, regs) + number * sizeof(u64);
}

#define pai_code_address(word) ptrauth_strip_user_insn_pac(word)

#endif

#endif
