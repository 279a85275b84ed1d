// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a process's memory where that would fault. A page fault could wait for a
 * filesystem or a userfaultfd, and would give the process a page that it does not
 * have alone. But mostly the bytes are in memory: NUMA balancing and khugepaged hide
 * pages for a while, and the page cache has the constants that it has not yet touched.
 */

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/pagemap.h>

#include "compat.h"
#include "peek.h"

/* Code has pages of its own for our breakpoints, and on arm64 constants lie beside it. */
static bool may_differ(struct vm_area_struct *vma)
{
	return vma->anon_vma && (vma->vm_flags & (VM_WRITE | VM_EXEC)) != VM_EXEC;
}

static struct page *cached_page(struct vm_area_struct *vma, unsigned long address)
{
	struct page *page;

	if (!vma->vm_file || may_differ(vma) ||
	    vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP | VM_SHARED) ||
	    !S_ISREG(file_inode(vma->vm_file)->i_mode))
		return NULL;
	page = find_get_page(vma->vm_file->f_mapping,
			     vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT));
	if (!page || PageUptodate(page))
		return page;
	put_page(page);
	return NULL;
}

static bool peek_in_page(char *to, unsigned long address, size_t size)
{
	struct vm_area_struct *vma = vma_lookup(current->mm, address);
	struct page *page;
	bool read;

	/* Nothing hides hugetlb's pages, and 6.1 would fault one in for all FOLL_NOFAULT. */
	if (!vma || (vma->vm_flags & (VM_READ | VM_HUGETLB)) != VM_READ)
		return false;
	/* Before 6.5, only FOLL_FORCE gets past a NUMA hint. */
	if (pai_get_remote_page(current->mm, address, FOLL_NOFAULT | FOLL_FORCE, &page) != 1)
		page = cached_page(vma, address);
	if (!page)
		return false;
	read = !PageHWPoison(page);
	if (read)
		memcpy_from_page(to, page, offset_in_page(address), size);
	put_page(page);
	return read;
}

/**
 * pai_peek() - read a number of the current process's, without a page fault
 * @address: where it has it
 * @size: at most 8
 * @value: the result
 *
 * Context: Sleeps for the mmap lock, and so until khugepaged has done.
 * Return: false if it is not readable, not in memory, or being moved.
 */
bool pai_peek(unsigned long address, size_t size, u64 *value)
{
	size_t first = min(size, PAGE_SIZE - offset_in_page(address));
	__le64 number = 0;
	bool read;

	if (!current->mm || mmap_read_lock_killable(current->mm))
		return false;
	address = untagged_addr(address);
	read = peek_in_page((char *)&number, address, first) &&
	       (first == size ||
		peek_in_page((char *)&number + first, address + first, size - first));
	mmap_read_unlock(current->mm);
	*value = le64_to_cpu(number);
	return read;
}
