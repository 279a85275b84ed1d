/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_RESOURCE_H
#define PAI_RESOURCE_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

/**
 * struct pai_resource - something that exists only while it has users
 * @lock: protects @users and @stuck, and is held around @up and @down
 * @users: how many references there are
 * @stuck: it could not be removed, and is of no more use
 * @up: makes it for the first user; leaves nothing behind if it fails
 * @down: removes it after the last
 */
struct pai_resource {
	struct mutex lock; /* see above */
	unsigned long users;
	bool stuck;
	int (*up)(void);
	void (*down)(void);
};

#define PAI_RESOURCE(name, up_fn, down_fn) \
	{ .lock = __MUTEX_INITIALIZER(name.lock), .up = up_fn, .down = down_fn }

int pai_get(struct pai_resource *resource);
void pai_put(struct pai_resource *resource);
void pai_abandon(struct pai_resource *resource, const char *what);

/*
 * Some kernel calls handle a failed allocation badly, and a task that the OOM
 * killer has picked can have one fail. A worker's small allocations never do.
 */
#define pai_call_in_worker(function, argument) work_on_cpu(WORK_CPU_UNBOUND, function, argument)

#endif
