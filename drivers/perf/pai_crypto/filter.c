// SPDX-License-Identifier: GPL-2.0
/*
 * Which functions the hooks are on, and so each source's state. The filter follows
 * modules for as long as we are loaded, because building it is slow.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kobject.h>
#include <linux/module.h>

#include "filter.h"
#include "maps.h"

static char *skip[16];
static int nr_skip;
module_param_array(skip, charp, &nr_skip, 0444);
MODULE_PARM_DESC(skip, "Sources to leave uncovered, so that the others count where these fail");

struct pai_source * const pai_source_tables[] = {
	pai_api_sources, pai_lib_sources, pai_pubkey_sources, pai_private_sources, NULL
};

static struct ftrace_ops *ops __ro_after_init;

/* Protects the filter and the sources' states. */
static DEFINE_MUTEX(filter_lock);

struct filter_change {
	struct ftrace_ops *ops;
	char text[64];
};

static long set_filter(void *data)
{
	struct filter_change *change = data;

	return ftrace_set_filter(change->ops, change->text, strlen(change->text), 0);
}

/* Out of memory, ftrace would apply a part of the change and report success. */
int pai_filter_name(struct ftrace_ops *whose, const char *sign, const char *name)
{
	struct filter_change change = { whose };

	snprintf(change.text, sizeof(change.text), "%s%s", sign, name);
	return pai_call_in_worker(set_filter, &change);
}

/* Matching a name looks at every function of the kernel, so take an address where we can. */
static int filter_hook(const struct pai_hook *hook)
{
	lockdep_assert_held(&filter_lock);
	if (hook->address)
		return ftrace_set_filter_ip(ops, (unsigned long)hook->address, 0, 0);
	return pai_filter_name(ops, "", hook->name);
}

/* Each function is asked for by itself: a pattern would succeed on any one of them. */
static int cover(struct pai_source *source)
{
	for (const struct pai_hook *hook = source->hooks; hook->name; hook++) {
		int err = filter_hook(hook);

		if (hook->renamed && !err)
			hook++;
		if (!err || (hook->renamed && err == -EINVAL))
			continue;
		pr_err_ratelimited("cannot hook %s: error %d; the parameter skip=%s goes without it\n",
				   hook->name, err, source->name);
		source->state = PAI_SOURCE_FAILED;
		return err;
	}
	source->state = PAI_SOURCE_COVERED;
	return 0;
}

static void uncover(struct pai_source *source)
{
	for (const struct pai_hook *hook = source->hooks; hook->name; hook++)
		pai_filter_name(ops, "!", hook->name);
}

/* NULL stands for the kernel itself. */
bool pai_is_loaded(const char *name)
{
	struct kobject *module;

	if (!name)
		return true;
	module = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, name);
	kobject_put(module);
	return module;
}

/* Tries every source that is in @state. Returns an error if one could not be hooked. */
int pai_filter_cover(enum pai_source_state state)
{
	struct pai_source *source;
	int err = 0;

	mutex_lock(&filter_lock);
	pai_for_each_source(source) {
		if (source->state != state)
			continue;
		if (pai_is_loaded(source->module))
			err = cover(source) ?: err;
		else
			source->state = PAI_SOURCE_UNLOADED;
	}
	mutex_unlock(&filter_lock);
	return err;
}

/* A module that comes is always hooked anew: we may have met it while it was going. */
static void follow(struct pai_source *source, unsigned long action)
{
	if (source->state == PAI_SOURCE_UNCOVERED)
		return;
	if (action == MODULE_STATE_GOING) {
		if (source->state != PAI_SOURCE_UNLOADED)
			uncover(source);
		source->state = PAI_SOURCE_UNLOADED;
	} else if (action == MODULE_STATE_COMING || source->state != PAI_SOURCE_COVERED) {
		if (cover(source))
			pai_lose();
	}
}

void pai_filter_follow(const struct module *module, unsigned long action)
{
	struct pai_source *source;

	mutex_lock(&filter_lock);
	pai_for_each_source(source)
		if (source->module && !strcmp(source->module, module->name))
			follow(source, action);
	mutex_unlock(&filter_lock);
}

ssize_t pai_sources_show(char *buf)
{
	static const char * const states[] = {
		[PAI_SOURCE_ABSENT] = "absent",
		[PAI_SOURCE_UNCOVERED] = "uncovered",
		[PAI_SOURCE_UNLOADED] = "unloaded",
		[PAI_SOURCE_FAILED] = "failed",
		[PAI_SOURCE_COVERED] = "covered",
	};
	struct pai_source *source;
	int length = 0;

	mutex_lock(&filter_lock);
	pai_for_each_source(source) {
		bool away = source->state == PAI_SOURCE_UNCOVERED && !pai_is_loaded(source->module);

		length += sysfs_emit_at(buf, length, "%s %s\n", source->name,
					states[away ? PAI_SOURCE_ABSENT : source->state]);
	}
	mutex_unlock(&filter_lock);
	return length;
}

/* The others rest on the API's first source, and BLAKE2s keeps the filter from being empty. */
static int __init skip_source(const char *name)
{
	struct pai_source *source;

	pai_for_each_source(source) {
		if (strcasecmp(source->name, name) || source == pai_api_sources ||
		    source == pai_lib_sources)
			continue;
		if (source->state == PAI_SOURCE_UNLOADED)
			source->state = PAI_SOURCE_UNCOVERED;
		return 0;
	}
	pr_err("skip=%s: that is no source that can be skipped\n", name);
	return -EINVAL;
}

/* Before anything else here. Nothing is hooked yet. */
int __init pai_filter_init(struct ftrace_ops *hooks)
{
	int err = 0;

	ops = hooks;
	for (int i = 0; i < nr_skip && !err; i++)
		err = skip_source(skip[i]);
	return err;
}
