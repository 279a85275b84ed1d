// SPDX-License-Identifier: GPL-2.0
/*
 * Errands: from a hook that cannot sleep, have the current task do something on
 * its way back to user space. task_work_add() does that, but is not exported.
 * The last fput() of a file calls it, so an errand is a file whose release does
 * the work. The file also holds the module for as long as that runs.
 */

#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "control.h"
#include "errand.h"

#define NR_SPARES 256

struct carrier {
	struct pai_errand errand;
	struct task_struct *sender;
};

/* Protects the next three. Hooks take it with interrupts off. */
static DEFINE_RAW_SPINLOCK(spares_lock);
static struct file *spares[NR_SPARES];
static unsigned int nr_spares;
static bool open;

/* Held for reading by each errand that runs, so that pai_errands_down() can wait. */
static DECLARE_RWSEM(running);

static void restock_work(struct work_struct *work);
static DECLARE_WORK(restocking, restock_work);

static int release(struct inode *inode, struct file *file)
{
	struct carrier *carrier = file->private_data;

	/* A task that is exiting leaves its files to a worker. */
	if (carrier->sender == current && !(current->flags & PF_EXITING)) {
		down_read(&running);
		if (READ_ONCE(open)) {
			if (READ_ONCE(nr_spares) < NR_SPARES * 3 / 4)
				queue_work(pai_workqueue, &restocking);
			if (READ_ONCE(nr_spares) < NR_SPARES / 2)
				flush_work(&restocking);
			carrier->errand.run(&carrier->errand);
		}
		up_read(&running);
	}
	if (carrier->sender)
		put_task_struct(carrier->errand.task);
	kfree(carrier);
	return 0;
}

static const struct file_operations carrier_operations = {
	.owner = THIS_MODULE,
	.release = release,
};

/* Only one caller at a time adds, so there stays room. */
static int restock(void)
{
	struct carrier *carrier;
	struct file *file;

	while (READ_ONCE(nr_spares) < NR_SPARES) {
		carrier = kzalloc(sizeof(*carrier), GFP_KERNEL);
		if (!carrier)
			return -ENOMEM;
		file = anon_inode_getfile("[pai_crypto]", &carrier_operations, carrier, O_RDONLY);
		if (IS_ERR(file)) {
			kfree(carrier);
			return PTR_ERR(file);
		}
		raw_spin_lock_irq(&spares_lock);
		spares[nr_spares++] = file;
		raw_spin_unlock_irq(&spares_lock);
	}
	return 0;
}

static void restock_work(struct work_struct *work)
{
	restock();
}

/**
 * pai_errand_send() - have the current task run an errand
 * @errand: copied; a reference to its task is taken
 *
 * Context: A user task, not in an interrupt.
 * Return: false if too many are under way.
 */
bool pai_errand_send(const struct pai_errand *errand)
{
	struct file *file = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&spares_lock, flags);
	if (nr_spares && open)
		file = spares[--nr_spares];
	raw_spin_unlock_irqrestore(&spares_lock, flags);
	if (!file)
		return false;
	get_task_struct(errand->task);
	*(struct carrier *)file->private_data = (struct carrier){ *errand, current };
	fput(file);
	return true;
}

/* In a worker, so that the files are charged to nobody. */
int pai_errands_up(void *unused)
{
	int err = restock();

	if (err) {
		pai_errands_down();
		return err;
	}
	raw_spin_lock_irq(&spares_lock);
	open = true;
	raw_spin_unlock_irq(&spares_lock);
	return 0;
}

/* Those that have been sent and not yet begun will do nothing. */
void pai_errands_down(void)
{
	raw_spin_lock_irq(&spares_lock);
	open = false;
	raw_spin_unlock_irq(&spares_lock);
	down_write(&running);
	up_write(&running);
	cancel_work_sync(&restocking);
	while (nr_spares)
		fput(spares[--nr_spares]);
}
