// SPDX-License-Identifier: GPL-2.0
/*
 * Telling feeds of the code in their scope. A file that is mapped for execution,
 * and is neither probed nor known to need no probes, becomes a note. A command's
 * processes wait for the answer. Any other goes on, and is counted as late.
 */

#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/siphash.h>
#include <linux/slab.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "arm.h"
#include "errand.h"
#include "files.h"
#include "notes.h"
#include "process.h"

/* A millisecond or more apart. */
#define MAX_LOCK_TRIES	500

/* Secret, so that nobody can make a library pass for a file that needs no probes. */
static siphash_key_t secret;

struct keys {
	u64 file, named;
};

void __init pai_files_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
}

/*
 * Snapshots share their inodes' numbers, so the address is part of it. So is whether
 * the file has probes: what a feed said of it then does not hold once they are gone.
 */
static struct keys keys_of(const struct inode *inode, const struct task_struct *task, bool probed)
{
	u64 version[] = {
		(unsigned long)inode, inode->i_ino, inode->i_generation, i_size_read(inode),
		pai_mtime(inode), pai_ctime(inode), probed,
	};
	u64 name[TASK_COMM_LEN / sizeof(u64)];
	struct keys keys = { siphash(version, sizeof(version), &secret) };

	strscpy_pad((char *)name, task->group_leader->comm, sizeof(name));
	keys.named = siphash_3u64(keys.file, name[0], name[1], &secret);
	return keys;
}

static u64 *seen_entry(struct pai_feed *feed, u64 key)
{
	return &feed->seen[key % PAI_SEEN_SIZE];
}

static bool has_seen(struct pai_feed *feed, struct keys keys)
{
	return READ_ONCE(*seen_entry(feed, keys.file)) == keys.file ||
	       READ_ONCE(*seen_entry(feed, keys.named)) == keys.named;
}

/* Under RCU. */
static struct pai_library *probed(const struct inode *inode)
{
	struct pai_library *library = pai_library_of(inode);

	return library && READ_ONCE(library->armed) && pai_library_is_current(library) ?
	       library : NULL;
}

static bool is_probed(const struct file *file)
{
	bool is;

	rcu_read_lock();
	is = probed(file_inode(file));
	rcu_read_unlock();
	return is;
}

static struct pai_note *find_note(struct list_head *list, u64 key)
{
	struct pai_note *note;

	list_for_each_entry_reverse(note, list, node)
		if (note->named_key == key)
			return note;
	return NULL;
}

/* Returns a reference to the feed's note of this file, or NULL. Under RCU. */
static struct pai_note *post_file(struct pai_feed *feed, struct task_struct *task,
				  struct file *file, const char *path, bool late)
{
	bool has_probes = probed(file_inode(file));
	struct keys keys = keys_of(file_inode(file), task, has_probes);
	struct pai_subject subject;
	struct pai_note *note, *new;

	if (has_seen(feed, keys))
		return NULL;
	pai_subject_of(&subject, task);
	new = pai_note_new(feed, PAI_CRYPTO_NOTE_FILE, &subject, path);
	if (!new) {
		WRITE_ONCE(feed->search_again, true);
		return NULL;
	}
	new->has_probes = has_probes;
	new->key = keys.file;
	new->named_key = keys.named;

	spin_lock(&feed->lock);
	note = find_note(&feed->taken, keys.named) ?: find_note(&feed->notes, keys.named);
	if (!note && pai_note_add(feed, new)) {
		swap(note, new);
		feed->nr_files++;
		pai_note_text(note)->id = ++feed->last_id;
		/* Its server may never answer, and the core would wait with every fork blocked. */
		if (pai_is_on_fuse(file_inode(file))) {
			pai_note_text(note)->gap = PAI_CRYPTO_GAP_FUSE;
		} else {
			note->file = file->f_path;
			path_get(&note->file);
		}
	}
	if (note) {
		kref_get(&note->kref);
		atomic_add(late && !has_probes, &note->late);
	} else {
		WRITE_ONCE(feed->search_again, true);
	}
	spin_unlock(&feed->lock);
	if (new)
		pai_note_put(new);
	return note;
}

static bool is_stalled(u32 bit)
{
	struct pai_feed *feed;
	bool stalled;

	rcu_read_lock();
	feed = pai_next_feed(&bit);
	stalled = !feed || pai_feed_is_stalled(feed);
	rcu_read_unlock();
	return stalled;
}

/* No signal but a fatal one ends the wait, so the program sees nothing of it but time. */
static void wait_for_answer(struct pai_note *note, u32 bit, unsigned long deadline)
{
	while (time_before(jiffies, deadline) && !is_stalled(bit))
		if (wait_for_completion_killable_timeout(&note->answered, HZ / 10))
			break;
}

/* With @running, @task is going on already. Otherwise it is the current one, and has not. */
static void announce(u32 set, struct task_struct *task, struct file *file, bool running)
{
	unsigned long deadline = jiffies + PAI_CRYPTO_WAIT_SECONDS * HZ;
	struct pai_note *notes[PAI_CRYPTO_MAX_FEEDS] = {};
	char *space, *path = pai_path_of(file, &space);
	struct pai_feed *feed;
	u32 holding = 0;
	bool late;
	int i;

	rcu_read_lock();
	if (pid_alive(task)) {
		holding = running || pai_is_on_fuse(file_inode(file)) ? 0 :
			  pai_feeds_holding(task_tgid(task));
		pai_for_each_feed(feed, set)
			notes[__ffs(feed->bit)] = post_file(feed, task, file, path, running);
	}
	rcu_read_unlock();
	kfree(space);

	for (i = 0; i < PAI_CRYPTO_MAX_FEEDS; i++)
		if (notes[i] && holding & BIT(i))
			wait_for_answer(notes[i], BIT(i), deadline);
	/* Whichever feed has probed it, they all count its calls. */
	late = !running && !is_probed(file);
	for (i = 0; i < PAI_CRYPTO_MAX_FEEDS; i++) {
		if (notes[i]) {
			atomic_add(late, &notes[i]->late);
			pai_note_put(notes[i]);
		}
	}
}

/* A process that is stuck in a filesystem must not take its visitor with it. */
static bool lock_memory(struct mm_struct *mm)
{
	if (mm == current->mm)
		return !mmap_read_lock_killable(mm);
	for (int i = 0; i < MAX_LOCK_TRIES; i++) {
		if (mmap_read_trylock(mm))
			return true;
		if (schedule_timeout_killable(1))
			break;
	}
	return false;
}

/* The next file that is mapped for execution, from *@address on; a reference, or NULL. */
static struct file *next_code(struct mm_struct *mm, unsigned long *address, unsigned long end)
{
	VMA_ITERATOR(vmi, mm, *address);
	struct vm_area_struct *vma;
	struct file *file = NULL;

	if (*address >= end)
		return NULL;
	if (!lock_memory(mm))
		return ERR_PTR(-EBUSY);
	for_each_vma_range(vmi, vma, end) {
		if (vma->vm_flags & VM_EXEC && vma->vm_file &&
		    S_ISREG(file_inode(vma->vm_file)->i_mode)) {
			file = get_file(vma->vm_file);
			*address = vma->vm_end;
			break;
		}
	}
	mmap_read_unlock(mm);
	return file;
}

/**
 * struct visit - a look at some of a process's code
 * @task: the process
 * @mm: its memory, of which we are a user
 * @set: the feeds to tell of new files
 * @running: the process is going on meanwhile
 * @gap_set: the feeds to tell that it lacks the probes of files that have them
 * @gap: why
 */
struct visit {
	struct task_struct *task;
	struct mm_struct *mm;
	u32 set;
	bool running;
	u32 gap_set, gap;
};

static void note_lack(const struct visit *visit, struct file *file, const char *library, u64 id)
{
	struct pai_process *process = pai_process_of(visit->mm);
	u32 set = process ? visit->gap_set & READ_ONCE(process->feeds) : 0;
	u32 gap;

	if (!set)
		return;
	gap = READ_ONCE(process->refusal) ?: visit->gap;
	if (pai_process_first_telling(process, id, gap))
		pai_note_gap(set, visit->task, gap, library, file);
	if (gap == PAI_CRYPTO_GAP_LATE)
		WRITE_ONCE(process->dirty, true);
}

static bool is_news(const struct pai_library *library)
{
	return !library || library->rules.shape.flags & PAI_CRYPTO_LIBRARY_PARTIAL;
}

static void visit_file(const struct visit *visit, struct file *file)
{
	char name[PAI_CRYPTO_NAME_SIZE] = "";
	struct pai_library *library;
	u64 id = 0;
	bool news;

	rcu_read_lock();
	library = probed(file_inode(file));
	news = is_news(library);
	if (library && library->rules.shape.nr_probes) {
		strscpy(name, library->rules.shape.name, sizeof(name));
		id = library->id;
	}
	rcu_read_unlock();
	if (news)
		announce(visit->set, visit->task, file, visit->running);
	if (id && visit->gap_set)
		note_lack(visit, file, name, id);
}

static void visit_code(const struct visit *visit, unsigned long address, unsigned long end)
{
	struct file *file;

	while ((file = next_code(visit->mm, &address, end))) {
		if (IS_ERR(file)) {
			if (!fatal_signal_pending(current))
				pai_feeds_lose(visit->set);
			return;
		}
		visit_file(visit, file);
		fput(file);
		cond_resched();
	}
}

static u32 feeds_of(struct task_struct *task)
{
	u32 set;

	rcu_read_lock();
	set = pid_alive(task) ? pai_feeds_of(task) : 0;
	rcu_read_unlock();
	return set;
}

static void after_mapping(const struct pai_errand *errand)
{
	struct visit visit = { current, current->mm, feeds_of(current), .gap = errand->gap };

	if (errand->gap)
		visit.gap_set = visit.set;
	if (visit.mm && visit.set)
		visit_code(&visit, errand->start, errand->end);
}

/* Why the core will not put a probed library's breakpoints into this new mapping. */
static u32 gap_of_mapping(struct vm_area_struct *vma, const struct pai_library *library)
{
	int call = syscall_get_nr(current, task_pt_regs(current));

	if (vma->anon_vma || !pai_covers_probes(vma, library))
		return PAI_CRYPTO_GAP_NONE;
	if (vma->vm_flags & (VM_WRITE | VM_MAYSHARE))
		return PAI_CRYPTO_GAP_DATA;
	if (call == __NR_mprotect || call == __NR_pkey_mprotect)
		return PAI_CRYPTO_GAP_LATE;
	return pai_is_mapped_as_data(vma->vm_mm, library) ? PAI_CRYPTO_GAP_DATA :
							    PAI_CRYPTO_GAP_NONE;
}

static void give_up(u32 set)
{
	struct pai_feed *feed;

	pai_feeds_lose(set);
	pai_for_each_feed(feed, set)
		WRITE_ONCE(feed->search_again, true);
}

/**
 * pai_on_mapping() - the current task has mapped a file for execution
 * @vma: the mapping
 *
 * Context: Under the mmap lock and RCU.
 */
void pai_on_mapping(struct vm_area_struct *vma)
{
	struct pai_errand errand = { after_mapping, current, vma->vm_start, vma->vm_end };
	struct inode *inode = file_inode(vma->vm_file);
	u32 set = pai_feeds_of(current), news = 0;
	struct pai_library *library;
	struct pai_feed *feed;
	struct keys keys;

	if (!set || !S_ISREG(inode->i_mode))
		return;
	library = probed(inode);
	if (library) {
		WRITE_ONCE(library->used, jiffies);
		errand.gap = gap_of_mapping(vma, library);
		news = errand.gap ? set : 0;
	}
	if (is_news(library)) {
		keys = keys_of(inode, current, library);
		pai_for_each_feed(feed, set)
			if (!has_seen(feed, keys))
				news |= feed->bit;
	}
	if (news && !pai_errand_send(&errand))
		give_up(news);
}

/* A process lives on after its first thread has ended. */
static struct mm_struct *get_memory(struct task_struct *task)
{
	struct mm_struct *mm = NULL;
	struct task_struct *thread;

	rcu_read_lock();
	if (pid_alive(task)) {
		for_each_thread(task, thread) {
			mm = get_task_mm(thread);
			if (mm)
				break;
		}
	}
	rcu_read_unlock();
	return mm;
}

/* A child of vfork() has its parent's memory, which is not its to answer for. */
static bool begin_visit(struct visit *visit, struct task_struct *task)
{
	*visit = (struct visit){ .mm = get_memory(task), .running = true };
	if (!visit->mm)
		return false;
	visit->task = pai_get_owner(visit->mm);
	if (visit->task && same_thread_group(visit->task, task)) {
		visit->set = feeds_of(visit->task);
		return true;
	}
	if (visit->task)
		put_task_struct(visit->task);
	mmput(visit->mm);
	return false;
}

static void end_visit(struct visit *visit)
{
	put_task_struct(visit->task);
	mmput(visit->mm);
}

static void after_join(const struct pai_errand *errand)
{
	struct pai_process *process;
	struct visit visit;
	bool known;

	if (!begin_visit(&visit, errand->task))
		return;
	known = pai_process_find(visit.mm);
	process = pai_process_review(visit.mm);
	if (process) {
		spin_lock(&process->lock);
		visit.gap_set = known ? process->late : process->feeds;
		process->late = 0;
		spin_unlock(&process->lock);
	}
	visit.gap = PAI_CRYPTO_GAP_LATE;
	visit.set &= READ_ONCE(pai_feeds.cgroups) | visit.gap_set;
	if (visit.set)
		visit_code(&visit, 0, ULONG_MAX);
	end_visit(&visit);
}

/* The current task has put @task into another cgroup. Under RCU. */
void pai_on_join(struct task_struct *task)
{
	struct pai_errand errand = { after_join, task };

	if (current->flags & PF_KTHREAD || !pai_errand_send(&errand))
		give_up(pai_cgroup_feeds(task, READ_ONCE(pai_feeds.cgroups)));
}

static struct task_struct *next_process(int *number)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = find_ge_pid(*number, &init_pid_ns))) {
		*number = pid_nr(pid) + 1;
		task = pid_task(pid, PIDTYPE_TGID);
	}
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

/**
 * pai_files_search() - look through the running processes, if the feed may have missed a file
 * @feed: the feed
 *
 * It stops at the first that has a new one, and goes on when the feed has answered.
 *
 * Context: The feed's ioctl.
 */
void pai_files_search(struct pai_feed *feed)
{
	int number = READ_ONCE(feed->search_from);
	struct task_struct *task;
	struct visit visit;

	if (!number && xchg(&feed->search_again, false))
		number = 1;
	while (number && !READ_ONCE(feed->nr_files) &&
	       READ_ONCE(feed->nr_notes) < PAI_CRYPTO_MAX_NOTES / 2 &&
	       !fatal_signal_pending(current)) {
		task = next_process(&number);
		if (!task) {
			number = 0;
			break;
		}
		if (begin_visit(&visit, task)) {
			visit.set &= feed->bit;
			if (visit.set)
				visit_code(&visit, 0, ULONG_MAX);
			end_visit(&visit);
		}
		put_task_struct(task);
		cond_resched();
	}
	WRITE_ONCE(feed->search_from, number);
}

/* Lets the processes that wait for a file go on. */
int pai_files_answer(struct pai_feed *feed, struct pai_crypto_answer *answer)
{
	struct pai_note *note;
	u64 key;

	if (answer->verdict > PAI_CRYPTO_VERDICT_PLAIN)
		return -EINVAL;
	spin_lock(&feed->lock);
	note = pai_note_answered(feed, answer->id);
	if (note && (answer->verdict != PAI_CRYPTO_VERDICT_ASK_AGAIN || note->has_probes)) {
		key = answer->verdict == PAI_CRYPTO_VERDICT_PLAIN ? note->key : note->named_key;
		WRITE_ONCE(*seen_entry(feed, key), key);
	}
	spin_unlock(&feed->lock);
	if (!note)
		return -ENOENT;
	answer->late = atomic_read(&note->late);
	complete_all(&note->answered);
	pai_note_put(note);
	return 0;
}
