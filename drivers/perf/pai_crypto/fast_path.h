/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path for calls to the crypto API, when the caches have the answers and
 * no sampler needs to see the call. It calls nothing, so it needs no stack frame,
 * and turns interrupts off only to add. Each function returns false, having
 * counted nothing, if the hook's handler in api.c has to decide.
 *
 * @level is a constant: 0 for the path of tasks, and 1 for that of softirqs.
 */
#ifndef PAI_FAST_PATH_H
#define PAI_FAST_PATH_H

#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>

#include "account.h"
#include "classify.h"

/* A driver is known once its algorithm has a class. */
static __always_inline bool pai_is_met(const struct crypto_alg *alg)
{
	return pai_addr_cache_is_answer(pai_addr_cache_peek(&pai_classes, (unsigned long)alg));
}

static __always_inline bool pai_is_at(unsigned int level)
{
	return level ? pai_level() == 1 : in_task();
}

enum pai_verdict {
	PAI_UNDECIDED,
	PAI_INNER,
	PAI_IN_SPAN,	/* outer, from a subsystem whose causes are followed */
	PAI_OUTER,
};

/*
 * pai_is_outer() for the plain cases; @kind is what pai_sites has in its first place for
 * @site. The task may migrate between the reads. Its frame then follows it or is void, so
 * the stack pointer, read last, vouches for the rest.
 */
static __always_inline enum pai_verdict pai_judge(unsigned int level, unsigned long site, u64 kind,
						  struct ftrace_regs *fregs, u16 rank)
{
	unsigned long request = ftrace_regs_get_argument(fregs, 0);

	if (unlikely(!pai_is_at(level)))
		return PAI_UNDECIDED;
	if (this_cpu_read(pai_frames[level].site) == site) {
		if (this_cpu_read(pai_frames[level].request) == request) {
			if (rank < PAI_DIGEST && rank < this_cpu_read(pai_frames[level].rank))
				return PAI_UNDECIDED;
		} else if (request - this_cpu_read(pai_frames[level].context) <
			   this_cpu_read(pai_frames[level].room)) {
			if (this_cpu_read(pai_frames[level].sp) ==
			    ftrace_regs_get_stack_pointer(fregs))
				return PAI_INNER;
		}
	}
	if (likely(kind == PAI_SITE_OUTSIDE))
		return PAI_OUTER;
	if (kind == PAI_SITE_INSIDE)
		return PAI_INNER;
	return kind > PAI_SITE_FOLLOWED ? PAI_IN_SPAN : PAI_UNDECIDED;
}

/* With interrupts off, so that a frame is never parked half made. */
static __always_inline void pai_set_frame(unsigned int level, unsigned long site,
					  struct ftrace_regs *fregs, u16 head, u32 room, u16 rank)
{
	unsigned long request = ftrace_regs_get_argument(fregs, 0);

	__this_cpu_write(pai_frames[level].sp, ftrace_regs_get_stack_pointer(fregs));
	__this_cpu_write(pai_frames[level].site, site);
	__this_cpu_write(pai_frames[level].request, request);
	__this_cpu_write(pai_frames[level].context, request + head);
	__this_cpu_write(pai_frames[level].room, room);
	__this_cpu_write(pai_frames[level].rank, rank);
}

/* Only a public algorithm has a counter in the cache. Some have two, or take off an IV. */
static __always_inline bool pai_is_plain(u64 class)
{
	return class - 1 < PAI_NR_COUNTERS - 1;
}

/* With interrupts off. */
static __always_inline bool pai_try_add(unsigned int level, unsigned long site,
					const struct crypto_alg *alg, unsigned long counter,
					bool ops, u32 bytes, bool in_span)
{
	unsigned int context = level ? PAI_CRYPTO_CTX_IRQ : PAI_CRYPTO_CTX_TASK;

	if (in_span && !pai_span_expects(level, site, alg, counter))
		return false;
	if (in_span)
		context = PAI_FOLLOWED(context);
	if (static_branch_unlikely(&pai_observed.key) &&
	    !pai_is_repeat(context, counter, ops, site))
		return false;
	pai_map_add(pai_this_map(), context, counter, ops, bytes);
	if (in_span)
		pai_span_repeat(level, bytes);
	return true;
}

/* What only some calls need is passed by its address, and so read only then. */
struct pai_cipher_call {
	const struct crypto_alg *alg;
	u16 head;
	const unsigned int *room, *length, *tag;
	bool decrypt;
};

static __always_inline bool pai_outer_cipher(unsigned int level, unsigned long site,
					     struct ftrace_regs *fregs,
					     const struct pai_cipher_call call, bool in_span)
{
	u64 class = pai_addr_cache_peek(&pai_classes, (unsigned long)call.alg);
	unsigned long flags;

	if (unlikely(!pai_is_plain(class)))
		return false;
	local_irq_save(flags);
	if (unlikely(!pai_try_add(level, site, call.alg, class + call.decrypt, true,
				  *call.length - (call.tag ? min(*call.length, *call.tag) : 0),
				  in_span))) {
		local_irq_restore(flags);
		return false;
	}
	if (unlikely(call.alg->cra_flags & PAI_ALG_WRAPS))
		pai_set_frame(level, site, fregs, call.head, *call.room, 0);
	else
		__this_cpu_write(pai_frames[level].sp, 0);
	local_irq_restore(flags);
	return true;
}

static __always_inline bool pai_fast_cipher(unsigned int level, unsigned long site,
					    struct ftrace_regs *fregs,
					    const struct pai_cipher_call call)
{
	enum pai_verdict verdict;

	if (call.alg->cra_flags & CRYPTO_ALG_INTERNAL)
		return true;
	verdict = pai_judge(level, site, pai_addr_cache_peek(&pai_sites, site), fregs, 0);
	if (likely(verdict == PAI_OUTER))
		return pai_outer_cipher(level, site, fregs, call, false);
	/* A span expects only a site that it has seen, so the kind need not have been one. */
	if (verdict == PAI_IN_SPAN)
		return pai_outer_cipher(level, site, fregs, call, true);
	return verdict == PAI_INNER && pai_is_met(call.alg);
}

static __always_inline bool pai_fast_skcipher(unsigned int level, unsigned long site,
					      struct ftrace_regs *fregs, bool decrypt)
{
	struct skcipher_request *req = pai_argument(fregs, 0);
	struct crypto_skcipher *tfm = crypto_skcipher_reqtfm(req);

	return pai_fast_cipher(level, site, fregs, (struct pai_cipher_call){
		tfm->base.__crt_alg, sizeof(*req), &tfm->reqsize, &req->cryptlen, NULL, decrypt
	});
}

static __always_inline bool pai_fast_aead(unsigned int level, unsigned long site,
					  struct ftrace_regs *fregs, bool decrypt)
{
	struct aead_request *req = pai_argument(fregs, 0);
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);

	return pai_fast_cipher(level, site, fregs, (struct pai_cipher_call){
		tfm->base.__crt_alg, sizeof(*req), &tfm->reqsize, &req->cryptlen,
		decrypt ? &tfm->authsize : NULL, decrypt
	});
}

static __always_inline bool pai_fast_hash(unsigned int level, unsigned long site,
					  struct ftrace_regs *fregs, const struct crypto_alg *alg,
					  u16 head, u32 room, u16 rank, bool ops, u32 bytes)
{
	u64 class = pai_addr_cache_peek(&pai_classes, (unsigned long)alg);
	unsigned long flags;

	/* A checksum has no counter. */
	if (unlikely(!pai_is_plain(class)))
		return !class;
	local_irq_save(flags);
	if (unlikely(!pai_try_add(level, site, alg, class, ops, bytes, false))) {
		local_irq_restore(flags);
		return false;
	}
	pai_set_frame(level, site, fregs, head, room, rank);
	local_irq_restore(flags);
	return true;
}

static __always_inline bool pai_fast_ahash(unsigned int level, unsigned long site, u64 kind,
					   struct ftrace_regs *fregs, enum pai_step step)
{
	enum pai_verdict verdict = pai_judge(level, site, kind, fregs, PAI_UNRANKED);
	struct ahash_request *req = pai_argument(fregs, 0);
	struct crypto_ahash *tfm = crypto_ahash_reqtfm(req);

	if (verdict != PAI_OUTER)
		return verdict == PAI_INNER && pai_is_met(tfm->base.__crt_alg);
	return pai_fast_hash(level, site, fregs, tfm->base.__crt_alg, sizeof(*req),
			     crypto_ahash_reqsize(tfm), 0, step != PAI_UPDATE,
			     step == PAI_FINAL ? 0 : req->nbytes);
}

static __always_inline bool pai_fast_shash(unsigned int level, unsigned long site, u64 kind,
					   struct ftrace_regs *fregs, enum pai_step step)
{
	enum pai_verdict verdict = pai_judge(level, site, kind, fregs, step);
	struct shash_desc *desc = pai_argument(fregs, 0);

	if (verdict != PAI_OUTER)
		return verdict == PAI_INNER;
	return pai_fast_hash(level, site, fregs, desc->tfm->base.__crt_alg, sizeof(*desc),
			     crypto_shash_descsize(desc->tfm), step,
			     pai_shash_finishes(fregs, step), pai_shash_bytes(fregs, step));
}

/* A cipher looks up its site itself, and a driver's inner half need not. */
static __always_inline bool pai_fast_path(unsigned int level, unsigned long site, u64 kind,
					  struct ftrace_regs *fregs, enum pai_entry entry)
{
	if (entry >= PAI_ENTRY_SHASH)
		return pai_fast_shash(level, site, kind, fregs, entry - PAI_ENTRY_SHASH);
	if (entry >= PAI_ENTRY_AHASH)
		return pai_fast_ahash(level, site, kind, fregs, entry - PAI_ENTRY_AHASH);
	if (entry >= PAI_ENTRY_AEAD)
		return pai_fast_aead(level, site, fregs, entry - PAI_ENTRY_AEAD);
	return pai_fast_skcipher(level, site, fregs, entry - PAI_ENTRY_SKCIPHER);
}

#endif
