// SPDX-License-Identifier: GPL-2.0
/*
 * Suspends fail-nth while the loader links a module's static keys. That step
 * warns by design when it has no memory, before any of the module's code has run.
 */
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched.h>

/* That of the jump labels' notifier. Among equals, the later one is called later. */
#define KEYS_PRIORITY	1

#ifdef CONFIG_FAULT_INJECTION
/* Only the one task that injects faults uses these. */
static struct task_struct *spared;
static unsigned int nth;

static int suspend(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_COMING && current->fail_nth) {
		spared = current;
		nth = xchg(&current->fail_nth, 0);
	}
	return NOTIFY_DONE;
}

static int resume(struct notifier_block *block, unsigned long state, void *module)
{
	if (spared == current) {
		spared = NULL;
		current->fail_nth = nth;
	}
	return NOTIFY_DONE;
}

static struct notifier_block before = { .notifier_call = suspend, .priority = KEYS_PRIORITY + 1 };
static struct notifier_block after = { .notifier_call = resume, .priority = KEYS_PRIORITY };

/* There is no exit: it stays for the rest of the guest's life. */
static int __init spare_keys_init(void)
{
	register_module_notifier(&after);
	register_module_notifier(&before);
	return 0;
}
module_init(spare_keys_init);
#endif

MODULE_DESCRIPTION("No injected faults in the linking of static keys, for pai_crypto's tests");
MODULE_LICENSE("GPL");
