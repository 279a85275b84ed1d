// SPDX-License-Identifier: GPL-2.0
/*
 * Which processes get a breakpoint. The uprobe core asks our filter when a file is
 * mapped, when a consumer comes or goes, and when a handler wants to be taken out.
 *
 * It has no exported way to ask again. So each probe has a twin: registering it
 * puts the breakpoint into those that the filter now accepts, and unregistering
 * it takes it from those that it no longer does. The core blocks forks while it
 * does either, so this is done in batches, and seldom.
 */

#include <linux/mm.h>
#include <linux/sizes.h>
#include <asm/syscall.h>

#include "arm.h"
#include "control.h"
#include "hit.h"
#include "memory.h"
#include "process.h"

/*
 * The core asks once for each mapping of a probe's place, and each time we walk all
 * of the process's. One for which that comes to more than this is left alone for good.
 */
#define MAX_WALK	131072

/* Under pai_control_lock. The filter of any other task only compares it with itself. */
static struct task_struct *remover;

static bool covers(const struct vm_area_struct *vma, const struct inode *inode, u32 first, u32 last)
{
	u64 start = (u64)vma->vm_pgoff << PAGE_SHIFT;

	return vma->vm_file && file_inode(vma->vm_file) == inode && start <= last &&
	       start + vma->vm_end - vma->vm_start > first;
}

bool pai_covers_probes(const struct vm_area_struct *vma, const struct pai_library *library)
{
	const struct pai_rules *rules = &library->rules;

	return rules->shape.nr_probes && covers(vma, library->inode, rules->probes[0].offset,
						rules->probes[rules->shape.nr_probes - 1].offset);
}

/* The core patches any private mapping that is not writable, and could be made executable. */
static bool would_be_patched(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_MAYEXEC | VM_MAYSHARE | VM_WRITE)) == VM_MAYEXEC;
}

/* Whether that keeps some probe out. Under the mmap lock. */
bool pai_is_mapped_as_data(struct mm_struct *mm, const struct pai_library *library)
{
	VMA_ITERATOR(vmi, mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(vmi, vma)
		if (!(vma->vm_flags & VM_EXEC) && would_be_patched(vma) &&
		    pai_covers_probes(vma, library))
			return true;
	return false;
}

/* The core does not say which mapping it asks about, so all must be fit. */
static struct vm_area_struct *find_code(struct pai_process *process, const struct pai_probe *probe,
					bool *data)
{
	VMA_ITERATOR(vmi, process->mm, 0);
	struct vm_area_struct *vma, *code = NULL;
	u32 offset = probe->rule->offset;
	struct mm_struct *mm = process->mm;
	long walk = 0;

	mmap_assert_locked(mm);
	for_each_vma(vmi, vma) {
		if (!covers(vma, probe->library->inode, offset, offset) || !would_be_patched(vma))
			continue;
		walk += mm->map_count;
		if (walk > MAX_WALK) {
			pai_process_refuse(process, PAI_CRYPTO_GAP_DATA);
			return vma;
		}
		*data |= !(vma->vm_flags & VM_EXEC);
		/* An interpreter may run what it has mapped as data. */
		if (vma->vm_flags & VM_EXEC ||
		    READ_ONCE(process->exclusion) == PAI_CRYPTO_GAP_INTERPRETER)
			code = vma;
	}
	return code;
}

/* When a handler wants out, the core asks without the mmap lock; a trap is no system call. */
static bool asked_after_hit(const struct mm_struct *mm)
{
	return mm == current->mm && !(current->flags & PF_IO_WORKER) &&
	       syscall_get_nr(current, task_pt_regs(current)) < 0;
}

static bool may_patch(struct pai_process *process, const struct pai_probe *probe)
{
	struct pai_library *library = probe->library;
	bool data = false, own = process->mm == current->mm;
	struct vm_area_struct *code;

	if (READ_ONCE(process->refusal) == PAI_CRYPTO_GAP_DATA)
		return false;
	code = find_code(process, probe, &data);
	if (!code)
		return false;
	if (pai_process_shuns(process, library)) {
		pai_process_tell(process, library, code->vm_file, PAI_CRYPTO_GAP_VERIFIES);
		return false;
	}
	if (pai_process_is_wanted(process) && !data)
		pai_process_admit(process, library);
	if (!pai_process_is_wanted(process)) {
		pai_process_tell(process, library, code->vm_file, READ_ONCE(process->refusal));
		return false;
	}
	/* In its own mmap() it may be making the data mapping; if not, pai_on_mapping() tells. */
	if (data && !own)
		pai_process_tell(process, library, code->vm_file, PAI_CRYPTO_GAP_DATA);
	if (data)
		return false;
	if (pai_probe_is_current(probe))
		return true;
	if (probe == library->probes)
		pai_feeds_lose(READ_ONCE(process->feeds));
	return false;
}

static bool wants(const struct pai_probe *probe, struct mm_struct *mm)
{
	struct pai_process *process;

	/* The core decodes an instruction once, for the first process that gets it. */
	if (mm->task_size <= SZ_4G)
		return false;
	process = pai_process_of(mm);
	if (!process || !READ_ONCE(process->scope) || pai_budget_peek(process, probe) == PAI_LIFTED)
		return false;
	if (READ_ONCE(remover) == current || asked_after_hit(mm))
		return pai_process_is_wanted(process) && !READ_ONCE(probe->library->changed);
	return may_patch(process, probe);
}

static bool filter(PAI_FILTER_ARGS)
{
	return wants(container_of(consumer, struct pai_probe, uprobe.consumer), mm);
}

static bool filter_for_sweep(PAI_FILTER_ARGS)
{
	return wants(container_of(consumer, struct pai_probe, twin.consumer), mm);
}

static bool filter_for_return(PAI_FILTER_ARGS)
{
	const struct pai_probe *probe = container_of(consumer, struct pai_probe, twin.consumer);
	struct pai_process *process = pai_process_find(mm);

	return process && pai_budget_peek(process, probe) == PAI_RETURNING && wants(probe, mm);
}

/* A breakpoint goes only if every consumer says so. */
static int on_twin_hit(PAI_HANDLER_ARGS)
{
	return UPROBE_HANDLER_REMOVE;
}

static int arm_library(struct pai_library *library)
{
	struct pai_probe *probe;
	int err;

	pai_wait_for_mappers(library);
	pai_for_each_probe(probe, library) {
		probe->uprobe.consumer.handler = pai_on_hit;
		probe->uprobe.consumer.filter = filter;
		err = pai_uprobe_add(&probe->uprobe, library->inode, probe->rule->offset);
		if (err)
			return err;
		library->nr_registered++;
		cond_resched();
	}
	WRITE_ONCE(library->armed, true);
	return 0;
}

/**
 * pai_arm() - put in the probes of each library that is new
 *
 * Context: Under pai_control_lock.
 * Return: 0, or the error of a library that failed and is gone.
 */
int pai_arm(void)
{
	struct pai_library *library = pai_library_next(NULL), *next;
	int result = 0, err;

	for (; library; library = next) {
		next = pai_library_next(library);
		err = library->armed ? 0 : arm_library(library);
		if (err) {
			pai_library_retire(library);
			result = err;
		}
	}
	pai_memory_forget_promises();
	return result;
}

static void mark_stale(u64 id)
{
	struct pai_library *library;

	pai_for_each_library(library)
		if (library->id == id / PAI_CRYPTO_MAX_PROBES)
			library->probes[id % PAI_CRYPTO_MAX_PROBES].stale = true;
}

static void recall(struct pai_process *process, void *sweep)
{
	if (*(bool *)sweep) {
		pai_process_check(process);
		WRITE_ONCE(process->dirty, false);
		WRITE_ONCE(process->late, 0);
	}
	pai_budget_recall(process, *(bool *)sweep, mark_stale);
}

static void returned(struct pai_process *process, void *unused)
{
	pai_budget_returned(process);
}

static void add_twins(struct pai_library *library, bool sweep)
{
	struct pai_probe *probe;

	pai_for_each_probe(probe, library) {
		if (!sweep && !probe->stale)
			continue;
		probe->twin.consumer = (struct uprobe_consumer){
			.handler = on_twin_hit,
			.filter = sweep ? filter_for_sweep : filter_for_return,
		};
		probe->stale = !pai_uprobe_add(&probe->twin, library->inode, probe->rule->offset);
		if (!probe->stale)
			pai_feeds_lose(pai_feeds.all);
		cond_resched();
	}
}

static void remove_twins(struct pai_library *library)
{
	struct pai_probe *probe;

	pai_for_each_probe(probe, library) {
		if (probe->stale)
			pai_uprobe_remove(&probe->twin, library->inode, probe->rule->offset);
		probe->stale = false;
		cond_resched();
	}
}

static void ask_again(bool sweep)
{
	struct pai_library *library;
	bool any = false;

	lockdep_assert_held(&pai_control_lock);
	pai_processes_each(recall, &sweep);
	pai_for_each_library(library) {
		if (library->armed && pai_library_is_current(library) &&
		    mapping_mapped(library->inode->i_mapping)) {
			pai_wait_for_mappers(library);
			add_twins(library, sweep);
			library->was_swept = true;
			any = true;
		} else {
			for (int i = 0; i < library->rules.shape.nr_probes; i++)
				library->probes[i].stale = false;
		}
	}
	pai_processes_each(returned, NULL);
	WRITE_ONCE(remover, current);
	pai_for_each_library(library)
		remove_twins(library);
	WRITE_ONCE(remover, NULL);
	if (any)
		pai_uprobes_sync();
	pai_memory_forget_promises();
}

/* Gives every process the probes that it should have, and no others. Under pai_control_lock. */
void pai_sweep(void)
{
	ask_again(true);
}

/* Puts back the lifted probes of the processes that have paid for them. The same. */
void pai_put_back(void)
{
	ask_again(false);
}
