// SPDX-License-Identifier: GPL-2.0
/*
 * The arrays of a library's rules. Containers have files of their own, but few
 * different builds, so equal arrays are kept once. A table is its maker's to
 * write until it is shared, and nobody's from then on.
 */

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "tables.h"

struct table {
	struct hlist_node node;
	unsigned int users;
	u32 hash;
	size_t size;
	u8 bytes[] __aligned(8);
};

/* Covers the hash table, and each table's @node and @users. Nothing is taken under it. */
static DEFINE_MUTEX(lock);
static DEFINE_HASHTABLE(tables, 8);

static struct table *table_of(void *bytes)
{
	return bytes - offsetof(struct table, bytes);
}

/**
 * pai_table_from_user() - copy an array
 * @from: its address
 * @size: in bytes, and within the limits of a library
 * @err: set on failure; if it is set already, nothing is done
 *
 * Context: The feed's ioctl.
 * Return: a table to be put whatever @err is; or NULL.
 */
void *pai_table_from_user(u64 from, size_t size, int *err)
{
	struct table *table;

	if (*err)
		return NULL;
	table = kvmalloc(struct_size(table, bytes, size), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!table) {
		*err = -ENOMEM;
		return NULL;
	}
	*table = (struct table){ .users = 1, .size = size };
	if (copy_from_user(table->bytes, u64_to_user_ptr(from), size))
		*err = -EFAULT;
	return table->bytes;
}

/* Takes a table that has not been shared, and returns it or an equal one. May sleep. */
void *pai_table_share(void *bytes)
{
	struct table *new = table_of(bytes), *old;

	new->hash = jhash(new->bytes, new->size, 0);
	mutex_lock(&lock);
	hash_for_each_possible(tables, old, node, new->hash)
		if (old->hash == new->hash && old->size == new->size &&
		    !memcmp(old->bytes, new->bytes, new->size))
			break;
	if (old)
		old->users++;
	else
		hash_add(tables, &new->node, new->hash);
	mutex_unlock(&lock);
	if (!old)
		return bytes;
	kvfree(new);
	return old->bytes;
}

/* @bytes may be NULL. May sleep. */
void pai_table_put(void *bytes)
{
	struct table *table;
	bool last;

	if (!bytes)
		return;
	table = table_of(bytes);
	mutex_lock(&lock);
	last = !--table->users;
	if (last)
		hash_del(&table->node);
	mutex_unlock(&lock);
	if (last)
		kvfree(table);
}
