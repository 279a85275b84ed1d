// SPDX-License-Identifier: GPL-2.0
/*
 * Searching the environment that a process began with. A setting there can make a
 * program verify its own code, which one breakpoint would fail. The strings are on
 * the stack before the program is mapped, so the answer never comes too late.
 */

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <uapi/linux/pai_crypto_probes.h>

#include "compat.h"
#include "environment.h"

/* Of the page before, for a word that lies in both. */
#define KEPT PAI_CRYPTO_NAME_SIZE

static bool has_any(const char *text, size_t size, const char *words)
{
	char copy[PAI_CRYPTO_NAME_SIZE], *rest = copy, *word;

	strscpy(copy, words, sizeof(copy));
	while ((word = strsep(&rest, " ")))
		if (*word && strnstr(text, word, size))
			return true;
	return false;
}

static bool may_have(struct mm_struct *mm, unsigned long at, unsigned long end, const char *words,
		     char *text)
{
	while (at < end) {
		size_t size = min(end - at, PAGE_SIZE - offset_in_page(at));
		struct page *page;

		if (pai_get_remote_page(mm, at, 0, &page) != 1)
			return true;
		memcpy_from_page(text + KEPT, page, offset_in_page(at), size);
		put_page(page);
		if (has_any(text, KEPT + size, words))
			return true;
		memmove(text, text + size, KEPT);
		at += size;
		cond_resched();
	}
	return false;
}

/**
 * pai_environment_may_have() - search a process's first environment
 * @mm: its memory
 * @words: with spaces between them
 *
 * Context: Under the mmap lock. Sleeps for memory and swap, but for no filesystem or process.
 * Return: false if it was all read, and has none of @words.
 */
bool pai_environment_may_have(struct mm_struct *mm, const char *words)
{
	unsigned long start = READ_ONCE(mm->env_start), end = READ_ONCE(mm->env_end);
	struct vm_area_struct *stack;
	bool found;
	char *text;

	mmap_assert_locked(mm);
	if (end && start == end)
		return false;
	/* execve() has yet to find where the arguments end. */
	if (!end)
		start = READ_ONCE(mm->arg_start);
	stack = vma_lookup(mm, start);
	if (!stack || !vma_is_anonymous(stack))
		return true;
	end = end ?: stack->vm_end;
	if (end > stack->vm_end || end - start > PAI_MAX_ENVIRONMENT)
		return true;
	text = kzalloc(KEPT + PAGE_SIZE, GFP_KERNEL | __GFP_NOWARN);
	found = !text || may_have(mm, start, end, words, text);
	kfree_sensitive(text);
	return found;
}
