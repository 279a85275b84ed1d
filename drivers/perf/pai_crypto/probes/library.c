// SPDX-License-Identifier: GPL-2.0
/*
 * The probed files. A library holds its inode and the pages with its probes, and
 * no mount: fsnotify tells us when the filesystem goes, and we let go there and then.
 *
 * A uprobe is an offset in an inode, and in other code it would break the
 * program. So a file that changes gets no further breakpoint from that moment,
 * with no help from its feed. The pages are held because the core reads them
 * while it blocks every fork, and must not wait for a filesystem then.
 */

#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "control.h"
#include "library.h"
#include "remains.h"
#include "scope.h"
#include "tables.h"

/* The core copies this much at a probe. */
#define INSTRUCTION_SIZE	16
#define IDLE_JIFFIES		(300 * HZ)
#define MAX_BUSY		32

/* Written under pai_control_lock, and read under that or RCU. */
static DEFINE_HASHTABLE(libraries, 10);
static unsigned int nr_libraries;
static u64 last_id;

static struct fsnotify_group *group;
/* Those that have not been freed. An unmount may have the last reference to one. */
static atomic_t nr_allocated;
/* Its work can shut a filesystem down, which waits for pai_workqueue. */
static struct workqueue_struct *deletions;

bool pai_is_on_fuse(const struct inode *inode)
{
	return inode->i_sb->s_magic == FUSE_SUPER_MAGIC;
}

/* It may have changed, or not be armed yet. */
struct pai_library *pai_library_of(const struct inode *inode)
{
	struct pai_library *library;

	hash_for_each_possible_rcu(libraries, library, node, (unsigned long)inode,
				   lockdep_is_held(&pai_control_lock))
		if (library->inode == inode)
			return library;
	return NULL;
}

/* The one after @library, or with NULL the first. */
struct pai_library *pai_library_next(struct pai_library *library)
{
	struct hlist_node *node = library ? library->node.next : NULL;
	unsigned int bucket = 0;

	lockdep_assert_held(&pai_control_lock);
	if (library)
		bucket = hash_min((unsigned long)library->inode, HASH_BITS(libraries)) + 1;
	for (; !node && bucket < HASH_SIZE(libraries); bucket++)
		node = libraries[bucket].first;
	return hlist_entry_safe(node, struct pai_library, node);
}

static bool is_cached(struct page *page, const struct inode *inode)
{
	struct folio *folio = page_folio(page);

	return READ_ONCE(folio->mapping) == inode->i_mapping && folio_test_uptodate(folio);
}

static bool has_code(const struct pai_probe *probe)
{
	size_t at = offset_in_page(probe->rule->offset);
	size_t first = min(sizeof(u64), PAGE_SIZE - at);
	u64 code;

	memcpy_from_page((char *)&code, probe->pages[0], at, first);
	memcpy_from_page((char *)&code + first, probe->pages[1], 0, sizeof(u64) - first);
	return code == probe->rule->code;
}

static bool is_same_file(const struct pai_library *library)
{
	return !READ_ONCE(library->changed) && i_size_read(library->inode) == library->size &&
	       pai_mtime(library->inode) == library->mtime;
}

/* A write through a shared mapping, or on a server, raises no event; so look as well. */
bool pai_probe_is_current(const struct pai_probe *probe)
{
	struct pai_library *library = probe->library;

	if (is_same_file(library) && is_cached(probe->pages[0], library->inode) &&
	    is_cached(probe->pages[1], library->inode) && has_code(probe))
		return true;
	WRITE_ONCE(library->changed, true);
	return false;
}

bool pai_library_is_current(struct pai_library *library)
{
	struct pai_probe *probe;

	if (!is_same_file(library))
		WRITE_ONCE(library->changed, true);
	pai_for_each_probe(probe, library)
		if (!pai_probe_is_current(probe))
			break;
	return !READ_ONCE(library->changed);
}

/*
 * The core waits for each mapper's lock with every fork blocked, and a process may
 * hold its own for as long as a filesystem stalls. So do that waiting here first.
 */
void pai_wait_for_mappers(const struct pai_library *library)
{
	struct address_space *mapping = library->inode->i_mapping;
	struct mm_struct *busy[MAX_BUSY], *mm;
	struct rb_node *node;
	int nr = 0;

	i_mmap_lock_read(mapping);
	node = rb_first_cached(&mapping->i_mmap);
	for (; node && nr < MAX_BUSY; node = rb_next(node)) {
		mm = rb_entry(node, struct vm_area_struct, shared.rb)->vm_mm;
		if (rwsem_is_locked(&mm->mmap_lock) && (!nr || busy[nr - 1] != mm)) {
			mmgrab(mm);
			busy[nr++] = mm;
		}
	}
	i_mmap_unlock_read(mapping);
	while (nr--) {
		while (rwsem_is_locked(&busy[nr]->mmap_lock))
			schedule_timeout_idle(1);
		mmdrop(busy[nr]);
	}
}

static void drop_pages(struct pai_library *library)
{
	struct pai_probe *probe;

	pai_for_each_probe(probe, library)
		for (int i = 0; i < ARRAY_SIZE(probe->pages) && probe->pages[i]; i++)
			put_page(probe->pages[i]);
}

/* Whoever still maps a file that we give up has lost its probes. */
static void search_again(void)
{
	struct pai_feed *feed;

	rcu_read_lock();
	pai_for_each_feed(feed, pai_feeds.all) {
		WRITE_ONCE(feed->search_again, true);
		wake_up_interruptible(&feed->wait);
	}
	rcu_read_unlock();
}

/* Takes it out of the table, and its probes away, and puts it in front of @others. */
static struct pai_library *withdraw(struct pai_library *library, struct pai_library *others)
{
	struct inode *inode = library->inode;
	bool mapped;

	lockdep_assert_held(&pai_control_lock);
	WRITE_ONCE(library->changed, true);
	hash_del_rcu(&library->node);
	nr_libraries--;
	mapped = mapping_mapped(inode->i_mapping);
	pai_wait_for_mappers(library);
	while (library->nr_registered) {
		struct pai_probe *probe = &library->probes[--library->nr_registered];

		pai_uprobe_remove(&probe->uprobe, inode, probe->rule->offset);
		mapped |= mapping_mapped(inode->i_mapping);
	}
	/* The core can fail to let go of a probe only while some process maps the file. */
	if (mapped || library->was_swept)
		pai_remains_add(inode, &library->rules);
	library->next_withdrawn = others;
	return library;
}

/* Lets go of their files, after one wait for all. Under pai_control_lock since withdraw(). */
static void let_go(struct pai_library *withdrawn)
{
	struct pai_library *library;

	if (!withdrawn)
		return;
	/* Wait for the handlers, and for those who found one in the table. */
	pai_uprobes_sync();
	synchronize_rcu();
	while ((library = withdrawn)) {
		withdrawn = library->next_withdrawn;
		if (mapping_mapped(library->inode->i_mapping))
			search_again();
		drop_pages(library);
		/* The mark keeps the inode, and makes an unmount wait, until after this. */
		iput(library->inode);
		/* Whoever sees this need not wait for us. */
		smp_store_release(&library->retired, true);
		fsnotify_destroy_mark(&library->mark, group);
		fsnotify_put_mark(&library->mark);
	}
}

/**
 * pai_library_retire() - take a library's probes away, and let go of its file
 * @library: in the table, or retired already
 *
 * Context: Under pai_control_lock.
 */
void pai_library_retire(struct pai_library *library)
{
	if (!library->retired)
		let_go(withdraw(library, NULL));
}

static int retire(void *library)
{
	pai_library_retire(library);
	return 0;
}

static void retire_deleted(struct work_struct *work)
{
	struct pai_library *library = container_of(work, struct pai_library, gone);

	mutex_lock(&pai_control_lock);
	pai_library_retire(library);
	mutex_unlock(&pai_control_lock);
	deactivate_super(library->held);
	fsnotify_put_mark(&library->mark);
}

/*
 * The file is deleted and unused, or its filesystem is being shut down. Only the
 * second has to wait for us, and after the first it has to be put off until we are done.
 */
static void on_freeing_mark(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	struct pai_library *library = container_of(mark, struct pai_library, mark);

	/* Pairs with pai_library_retire(). */
	if (smp_load_acquire(&library->retired))
		return;
	if (atomic_inc_not_zero(&library->held->s_active)) {
		refcount_inc(&mark->refcnt);
		queue_work(deletions, &library->gone);
	} else {
		pai_control(retire, library);
	}
}

static int on_event(struct fsnotify_mark *mark, u32 mask, struct inode *inode, struct inode *dir,
		    const struct qstr *name, u32 cookie)
{
	if (mask & FS_MODIFY)
		WRITE_ONCE(container_of(mark, struct pai_library, mark)->changed, true);
	return 0;
}

static void free_rules(struct pai_rules *rules)
{
	pai_table_put(rules->probes);
	pai_table_put(rules->steps);
	pai_table_put(rules->values);
	pai_table_put(rules->frames);
}

static void free_library(struct fsnotify_mark *mark)
{
	struct pai_library *library = container_of(mark, struct pai_library, mark);

	free_rules(&library->rules);
	kvfree(library);
	if (atomic_dec_and_test(&nr_allocated))
		wake_up_var(&nr_allocated);
}

static const struct fsnotify_ops notify_operations = {
	.handle_inode_event = on_event,
	.freeing_mark = on_freeing_mark,
	.free_mark = free_library,
};

#define COPY(name) pai_table_from_user(shape->name, shape->nr_##name * sizeof(*rules->name), &err)

static int copy_rules(struct pai_rules *rules, const struct pai_crypto_library *shape)
{
	int err = 0;

	rules->shape = *shape;
	rules->probes = COPY(probes);
	rules->steps = COPY(steps);
	rules->values = COPY(values);
	rules->frames = COPY(frames);
	err = err ?: pai_rules_check(rules);
	if (err)
		return err;
	rules->probes = pai_table_share(rules->probes);
	rules->steps = pai_table_share(rules->steps);
	rules->values = pai_table_share(rules->values);
	rules->frames = pai_table_share(rules->frames);
	return 0;
}

/* Only a read gets through an overlay, and only a mapping fills some filesystems' cache. */
static struct page *hold_page(struct file *file, struct inode *inode, loff_t offset)
{
	struct address_space *mapping = inode->i_mapping;
	loff_t position = offset;
	struct page *page;
	char byte;

	if (file_inode(file) == inode && mapping->a_ops->read_folio)
		page = read_mapping_page(mapping, offset >> PAGE_SHIFT, file);
	else if (kernel_read(file, &byte, 1, &position) == 1)
		page = find_get_page(mapping, offset >> PAGE_SHIFT);
	else
		page = NULL;
	return IS_ERR(page) ? NULL : page;
}

static int hold_pages(struct pai_library *library, struct file *file)
{
	const struct pai_crypto_probe *rule = library->rules.probes;
	struct pai_probe *probe;

	pai_for_each_probe(probe, library) {
		probe->library = library;
		probe->rule = rule++;
		if ((loff_t)probe->rule->offset + INSTRUCTION_SIZE > library->size)
			return -EINVAL;
		for (int i = 0; i < ARRAY_SIZE(probe->pages); i++) {
			probe->pages[i] = hold_page(file, library->inode, probe->rule->offset +
						    i * (INSTRUCTION_SIZE - 1));
			if (!probe->pages[i])
				return -EIO;
		}
		library->nr_pages += probe == library->probes ||
				     probe->pages[0] != probe[-1].pages[0];
	}
	return pai_library_is_current(library) ? 0 : -ESTALE;
}

static struct pai_library *longest_unused(void)
{
	struct pai_library *library, *oldest = NULL;

	pai_for_each_library(library)
		if (!mapping_mapped(library->inode->i_mapping) &&
		    (!oldest || time_before(library->used, oldest->used)))
			oldest = library;
	return oldest;
}

/* The core cannot remove a probe beyond the end of a file that is mapped, and leaks it. */
static bool is_cut_short(const struct pai_library *library)
{
	return library->nr_registered && mapping_mapped(library->inode->i_mapping) &&
	       library->probes[library->nr_registered - 1].rule->offset >=
	       i_size_read(library->inode);
}

/* Returns 1 if the table has taken the library. */
static int insert(void *new)
{
	struct pai_library *library = new, *old = pai_library_of(library->inode);
	struct pai_probe *probe;
	int err;

	if (old && pai_library_is_current(old))
		return 0;
	if (!old && nr_libraries == PAI_CRYPTO_MAX_LIBRARIES) {
		old = longest_unused();
		if (!old)
			return -EMFILE;
	}
	if (old && is_cut_short(old))
		return -ETXTBSY;
	if (old)
		pai_library_retire(old);
	if (pai_remains_clash(library->inode, &library->rules))
		return -EEXIST;
	err = fsnotify_add_inode_mark(&library->mark, library->inode, 0);
	if (err)
		return err;
	ihold(library->inode);
	library->id = ++last_id;
	library->used = jiffies;
	pai_for_each_probe(probe, library)
		probe->id = PAI_PROBE_ID(library, probe - library->probes);
	hash_add_rcu(libraries, &library->node, (unsigned long)library->inode);
	nr_libraries++;
	return 1;
}

static bool is_known(const struct inode *inode)
{
	struct pai_library *library;
	bool known;

	rcu_read_lock();
	library = pai_library_of(inode);
	known = library && pai_library_is_current(library);
	if (known)
		WRITE_ONCE(library->used, jiffies);
	rcu_read_unlock();
	return known;
}

static int add_file(struct file *file, struct inode *inode, const struct pai_crypto_library *shape)
{
	struct pai_library *library;
	int result;

	library = kvzalloc(struct_size(library, probes, shape->nr_probes), GFP_KERNEL_ACCOUNT);
	if (!library)
		return -ENOMEM;
	atomic_inc(&nr_allocated);
	fsnotify_init_mark(&library->mark, group);
	library->mark.mask = FS_MODIFY;
	INIT_WORK(&library->gone, retire_deleted);
	library->inode = inode;
	library->held = inode->i_sb;
	library->size = i_size_read(inode);
	library->mtime = pai_mtime(inode);

	result = copy_rules(&library->rules, shape) ?: hold_pages(library, file) ?:
		 pai_control(insert, library);
	if (result > 0)
		return 0;
	drop_pages(library);
	fsnotify_put_mark(&library->mark);
	return result;
}

/**
 * pai_library_add() - take a file's rules, unless we have them
 * @shape: as the user gave it
 *
 * Context: The feed's ioctl; it waits for the file's filesystem, under no lock.
 * Return: 0; -ESTALE if the file is not what the rules say; -EREMOTE on FUSE;
 * -EMFILE if there are too many libraries; or another error.
 */
int pai_library_add(const struct pai_crypto_library *shape)
{
	int err = pai_rules_check_shape(shape);
	struct inode *inode;
	struct file *file;

	if (err)
		return err;
	file = fget(shape->fd);
	if (!file)
		return -EBADF;
	inode = d_real_inode(file->f_path.dentry);
	if (!S_ISREG(inode->i_mode) || !(file->f_mode & FMODE_READ))
		err = -EBADF;
	else if (pai_is_on_fuse(inode) && !(shape->flags & PAI_CRYPTO_LIBRARY_NAMED))
		err = -EREMOTE;
	else if (!is_known(inode))
		err = add_file(file, inode, shape);
	fput(file);
	return err;
}

static bool is_due(struct pai_library *library)
{
	if (mapping_mapped(library->inode->i_mapping))
		WRITE_ONCE(library->used, jiffies);
	return (!is_same_file(library) && !is_cut_short(library)) ||
	       time_after(jiffies, READ_ONCE(library->used) + IDLE_JIFFIES);
}

/* Whether pai_libraries_tidy() has anything to do. */
bool pai_libraries_due(void)
{
	struct pai_library *library;
	bool due = false;
	int bucket;

	rcu_read_lock();
	hash_for_each_rcu(libraries, bucket, library, node)
		due |= is_due(library);
	rcu_read_unlock();
	return due;
}

/* Retires those that have changed or are long unused, and all once there is no feed. */
void pai_libraries_tidy(void)
{
	struct pai_library *library, *withdrawn = NULL;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(libraries, bucket, next, library, node)
		if (!pai_feeds.all || is_due(library))
			withdrawn = withdraw(library, withdrawn);
	let_go(withdrawn);
}

int __init pai_libraries_init(void)
{
	deletions = alloc_workqueue("pai_crypto_gone", WQ_UNBOUND, 0);
	if (!deletions)
		return -ENOMEM;
	group = fsnotify_alloc_group(&notify_operations, 0);
	if (IS_ERR(group))
		destroy_workqueue(deletions);
	return PTR_ERR_OR_ZERO(group);
}

/* All are retired. They are freed late, by our code, which fsnotify has to be out of. */
void pai_libraries_exit(void)
{
	wait_var_event(&nr_allocated, !atomic_read(&nr_allocated));
	fsnotify_wait_marks_destroyed();
	destroy_workqueue(deletions);
	fsnotify_put_group(group);
	pai_remains_free();
}
