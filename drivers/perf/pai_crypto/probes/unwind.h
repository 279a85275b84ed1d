/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_UNWIND_H
#define PAI_UNWIND_H

#include <linux/uaccess.h>

#include "library.h"
#include "peek.h"

#define PAI_MAX_DEPTH 64

/**
 * struct pai_trail - a place on the way up a user stack
 * @pc: where a call returns to
 * @sp: the stack pointer after that return
 * @fp: the frame pointer then, unless there is a @saved_fp
 * @saved_fp: where on the stack that is; few frames need it, so it is read late
 * @library: the one that @pc was last in
 * @bias: its address less its file offset
 * @may_sleep: the caller holds neither the mmap lock nor anything atomic
 *
 * What the stack holds is the process's to choose. It can only steer these reads
 * of its own memory, and the search in a table that root gave us.
 */
struct pai_trail {
	unsigned long pc, sp, fp;
	unsigned long __user *saved_fp;
	struct pai_library *library;
	unsigned long bias;
	bool may_sleep;
};

/* Those below are called with page faults disabled. False means that the trail is lost. */

static __always_inline bool pai_trail_read(const struct pai_trail *trail, unsigned long *to,
					   unsigned long __user *at)
{
	u64 word;

	if (likely(!get_user(*to, at)))
		return true;
	if (!trail->may_sleep || !pai_peek((unsigned long)at, sizeof(*to), &word))
		return false;
	*to = word;
	return true;
}

static __always_inline bool pai_trail_start(struct pai_trail *trail, const struct pai_probe *probe,
					    struct pt_regs *regs, bool may_sleep)
{
	trail->may_sleep = may_sleep;
	trail->library = probe->library;
	trail->bias = instruction_pointer(regs) - probe->rule->offset;
	trail->fp = frame_pointer(regs);
	trail->saved_fp = NULL;
	trail->sp = user_stack_pointer(regs);
#ifdef CONFIG_X86_64
	trail->sp += sizeof(long);
	return pai_trail_read(trail, &trail->pc, (unsigned long __user *)regs->sp);
#else
	/* Go keeps half of a frame's record below the stack pointer. */
	trail->sp -= sizeof(long);
	trail->pc = pai_code_address(procedure_link_pointer(regs));
	return true;
#endif
}

/* With @pc, this tells one call from any other that is under way. */
static __always_inline unsigned long pai_trail_place(const struct pai_trail *trail)
{
	return IS_ENABLED(CONFIG_X86_64) ? trail->sp : trail->fp;
}

static __always_inline bool pai_trail_is_inside(const struct pai_trail *trail)
{
	const struct pai_crypto_library *shape = &trail->library->rules.shape;

	return trail->pc - trail->bias - shape->code_start < shape->code_size;
}

u64 pai_frame_search(struct pai_library *library, u32 offset);

/* The frame of the function that @trail is in, which is inside its library. */
static __always_inline struct pai_crypto_frame pai_trail_frame(const struct pai_trail *trail)
{
	u32 offset = trail->pc - trail->bias;
	u64 *recent = &trail->library->recent[hash_32(offset, ilog2(PAI_RECENT_FRAMES))];
	union {
		u64 word;
		struct pai_crypto_frame frame;
	} found = { READ_ONCE(*recent) };

	if (unlikely(found.frame.offset != offset)) {
		found.word = pai_frame_search(trail->library, offset);
		WRITE_ONCE(*recent, found.word);
	}
	return found.frame;
}

static __always_inline bool pai_trail_follow_fp(struct pai_trail *trail)
{
	unsigned long __user *record;
	unsigned long pc;

	if (trail->saved_fp && !pai_trail_read(trail, &trail->fp, trail->saved_fp))
		return false;
	trail->saved_fp = NULL;
	record = (unsigned long __user *)trail->fp;
	if (trail->fp < trail->sp || !pai_trail_read(trail, &pc, record + 1))
		return false;
	trail->pc = pai_code_address(pc);
	trail->sp = (unsigned long)(record + 2);
	return pai_trail_read(trail, &trail->fp, record);
}

static __always_inline bool pai_frame_is_known(struct pai_crypto_frame frame)
{
	return IS_ENABLED(CONFIG_ARM64) || frame.words || frame.flags & PAI_CRYPTO_FRAME_POINTER;
}

static __always_inline bool pai_trail_step(struct pai_trail *trail, struct pai_crypto_frame frame)
{
	unsigned long __user *top = (unsigned long __user *)trail->sp + frame.words;
	unsigned long pc;

	if (IS_ENABLED(CONFIG_ARM64) || frame.flags & PAI_CRYPTO_FRAME_POINTER)
		return pai_trail_follow_fp(trail);
	if (!frame.words || !pai_trail_read(trail, &pc, top - 1))
		return false;
	if (frame.saved_fp)
		trail->saved_fp = top - frame.saved_fp;
	trail->pc = pc;
	trail->sp = (unsigned long)top;
	return true;
}

bool pai_trail_cross(struct pai_trail *trail);
unsigned int pai_trail_chain(const void *probe, u64 *ips, unsigned int room);

#endif
