// SPDX-License-Identifier: GPL-2.0
/* Reference counts for all that an idle module must not hold: memory, hooks and probes. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "resource.h"

/**
 * pai_get() - take a reference, and make the resource if it is the first
 * @resource: the resource
 *
 * Context: Sleeps.
 * Return: 0, or an error with no reference taken.
 */
int pai_get(struct pai_resource *resource)
{
	int err = 0;

	mutex_lock(&resource->lock);
	if (resource->stuck)
		err = -EIO;
	else if (!resource->users)
		err = resource->up();
	if (!err)
		resource->users++;
	mutex_unlock(&resource->lock);
	return err;
}

/**
 * pai_put() - drop a reference, and remove the resource if it was the last
 * @resource: the resource
 *
 * Context: Sleeps.
 */
void pai_put(struct pai_resource *resource)
{
	mutex_lock(&resource->lock);
	if (!--resource->users)
		resource->down();
	mutex_unlock(&resource->lock);
}

/**
 * pai_abandon() - give up on a resource that the kernel will not let go of
 * @resource: the resource
 * @what: its name, for the log
 *
 * The kernel may still call our code or walk our data, so the module stays.
 *
 * Context: The resource's down().
 */
void pai_abandon(struct pai_resource *resource, const char *what)
{
	lockdep_assert_held(&resource->lock);
	resource->stuck = true;
	__module_get(THIS_MODULE);
	pr_err("cannot detach from %s: events that need it fail, and the module stays loaded\n",
	       what);
}
