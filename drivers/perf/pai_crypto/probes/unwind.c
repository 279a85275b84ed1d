// SPDX-License-Identifier: GPL-2.0
/*
 * Walking up a user stack, through libraries that have no frame pointers. It is
 * how we know what a call is part of: the live stack stays true through longjmp(),
 * exceptions and fibers, and asks nothing of the process.
 */

#include <linux/mm.h>

#include "unwind.h"

/* The frame at the call that returns to @offset, under that offset. */
u64 pai_frame_search(struct pai_library *library, u32 offset)
{
	const struct pai_crypto_frame *frames = library->rules.frames;
	u32 low = 0, high = library->rules.shape.nr_frames;
	union {
		u64 word;
		struct pai_crypto_frame frame;
	} found = {};

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (frames[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		found.frame = frames[low - 1];
	found.frame.offset = offset;
	return found.word;
}

/**
 * pai_trail_cross() - follow a trail into another library that we know
 * @trail: outside its own
 *
 * Context: The process's, under its mmap lock and RCU.
 * Return: false, with @trail as it was, if there is none at its address.
 */
bool pai_trail_cross(struct pai_trail *trail)
{
	struct vm_area_struct *vma = vma_lookup(current->mm, trail->pc);
	struct pai_trail there = *trail;

	if (!vma || !vma->vm_file)
		return false;
	there.library = pai_library_of(file_inode(vma->vm_file));
	there.bias = vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);
	if (!there.library || !pai_trail_is_inside(&there))
		return false;
	*trail = there;
	return true;
}

/**
 * pai_trail_chain() - the call chain at a probe, for perf
 * @probe: the struct pai_probe that the current task has hit
 * @ips: filled with the probe's address and then the callers'
 * @room: at least 1
 *
 * Context: The probe's handler.
 * Return: how many addresses there are.
 */
unsigned int pai_trail_chain(const void *probe, u64 *ips, unsigned int room)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct pai_trail trail;
	unsigned int nr = 0;
	bool more;

	ips[nr++] = instruction_pointer(regs);
	pagefault_disable();
	more = pai_trail_start(&trail, probe, regs, false);
	while (more && nr < room && trail.pc && trail.pc < TASK_SIZE_MAX) {
		ips[nr++] = trail.pc;
		if (pai_trail_is_inside(&trail))
			more = pai_trail_step(&trail, pai_trail_frame(&trail));
		else
			more = pai_trail_follow_fp(&trail);
	}
	pagefault_enable();
	return nr;
}
