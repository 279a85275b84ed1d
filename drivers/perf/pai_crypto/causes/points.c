// SPDX-License-Identifier: GPL-2.0
/*
 * Following causes: a second ftrace callback, on the points of each subsystem that is
 * loaded. It is registered only while an event asks for causes. Finding a function by
 * name is slow, so the filter is built at the first asking, and then kept.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/reboot.h>

#include "../filter.h"
#include "../sites.h"
#include "memos.h"
#include "points.h"

#define MAX_POINTS 64

static struct pai_path * const tables[] = { pai_storage_paths, pai_network_paths, NULL };

#define for_each_path(path) \
	for (struct pai_path * const *table = tables; *table; table++) \
		for (path = *table; path->name; path++)
#define for_each_point(point, path) for (point = (path)->points; point->name; point++)

/* Every point that this kernel can have, from 1 on. Fixed at load. */
static const struct pai_point *known[MAX_POINTS] __ro_after_init;
static const char *module_of[MAX_POINTS] __ro_after_init;

/* Protects the filter, the paths' and points' states, and this. */
static DEFINE_MUTEX(filter_lock);
static bool wanted;

static u32 find_point(unsigned long ip)
{
	struct pai_symbol symbol;

	pai_symbol_at(&symbol, ip);
	for (u32 i = 1; i < MAX_POINTS && known[i]; i++)
		if (!strcmp(known[i]->name, symbol.name) &&
		    !strcmp(module_of[i] ?: "", symbol.module ?: ""))
			return i;
	return 0;
}

static struct pai_addr_cache point_at __read_mostly = { .compute = find_point };

static void callback(unsigned long ip, unsigned long site, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	const struct pai_point *point;
	unsigned long flags;

	if (in_nmi())
		return;
	local_irq_save(flags);
	point = known[pai_addr_cache_get(&point_at, ip)];
	if (point)
		point->handler(point, site, fregs);
	local_irq_restore(flags);
}

static struct ftrace_ops ops = {
	.func = callback,
	.flags = PAI_FTRACE_FLAGS,
};

void pai_on_end(const struct pai_point *point, unsigned long site, struct ftrace_regs *fregs)
{
	pai_span_end(point->subsystem);
}

void pai_on_shared_end(const struct pai_point *point, unsigned long site,
		       struct ftrace_regs *fregs)
{
	if (pai_span_of(point->subsystem) && pai_site_subsystem(site) == point->subsystem)
		pai_span_end(point->subsystem);
}

static int filter_point(struct pai_point *point, bool hooked)
{
	const char *sign = hooked ? "" : "!";
	int err;

	lockdep_assert_held(&filter_lock);
	if (point->hooked == hooked)
		return 0;
	if (point->address)
		err = ftrace_set_filter_ip(&ops, (unsigned long)point->address, !hooked, 0);
	else
		err = pai_filter_name(&ops, sign, point->name);
	if (err == -EINVAL && point->clone)
		err = pai_filter_name(&ops, sign, point->clone);
	point->hooked = hooked && !err;
	return err;
}

static void unhook(struct pai_path *path)
{
	struct pai_point *point;

	for_each_point(point, path)
		filter_point(point, false);
	path->hooked = false;
}

static void hook(struct pai_path *path)
{
	struct pai_point *point;

	for_each_point(point, path) {
		int err = filter_point(point, true);

		if (err && !point->optional) {
			pr_err_ratelimited("cannot follow the causes of %s: %s gave error %d\n",
					   path->name, point->name, err);
			unhook(path);
			path->failed = true;
			return;
		}
	}
	path->hooked = true;
}

static bool is_of_use(const struct pai_path *path)
{
	struct pai_path *other;

	for_each_path(other)
		for (const char *const *name = path->serves; name && *name; name++)
			if (other->hooked && !strcmp(other->name, *name))
				return true;
	return !path->serves;
}

/* A path comes after those that it serves. @going is still there, and is about to go. */
static void update_filter(const struct module *going)
{
	struct pai_path *path;

	lockdep_assert_held(&filter_lock);
	for_each_path(path) {
		if (!path->exists)
			continue;
		if ((going && path->module && !strcmp(path->module, going->name)) ||
		    !is_of_use(path)) {
			unhook(path);
			path->failed = false;
		} else if (wanted && !going && !path->hooked && !path->failed &&
			   pai_is_loaded(path->module)) {
			hook(path);
		}
	}
}

/* A module that has gone may have been hooked while it was going. */
static void forget(const struct module *coming)
{
	struct pai_point *point;
	struct pai_path *path;

	for_each_path(path) {
		if (!path->module || strcmp(path->module, coming->name))
			continue;
		for_each_point(point, path)
			point->hooked &= point->built_in;
		path->hooked = false;
		path->failed = false;
	}
}

static int module_changed(struct notifier_block *block, unsigned long action, void *module)
{
	pai_addr_cache_clear(&point_at);
	mutex_lock(&filter_lock);
	if (action == MODULE_STATE_COMING)
		forget(module);
	else
		update_filter(action == MODULE_STATE_GOING ? module : NULL);
	mutex_unlock(&filter_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static void want(bool now)
{
	struct pai_path *path;

	mutex_lock(&filter_lock);
	wanted = now;
	for_each_path(path)
		path->failed &= !now;
	update_filter(NULL);
	mutex_unlock(&filter_lock);
}

/* Call sites mean more, or less, from now on. */
static void set_following(bool following)
{
	/* Whoever sees it set sees the memos. */
	smp_store_release(&pai_following, following);
	pai_addr_cache_clear(&pai_sites);
}

static int causes_up(void)
{
	/* An empty filter would hook every function. This one is as good as never called. */
	int err = ftrace_set_filter_ip(&ops, (unsigned long)orderly_reboot, 0, 0) ?: pai_memos_up();

	if (err)
		return err;
	err = pai_spans_up();
	if (err)
		goto free_memos;
	err = pai_tracepoints_on(pai_storage_tracepoints);
	if (err)
		goto end_spans;
	want(true);
	/* Before any span begins, so that none is left to the next task. */
	set_following(true);
	synchronize_rcu_expedited();
	err = register_ftrace_function(&ops);
	if (!err)
		return 0;
	pr_err_ratelimited("cannot attach to ftrace: error %d\n", err);
	set_following(false);
	want(false);
	pai_tracepoints_off(pai_storage_tracepoints);
end_spans:
	pai_spans_down();
free_memos:
	pai_memos_down();
	return err;
}

static void causes_down(void)
{
	set_following(false);
	want(false);
	if (unregister_ftrace_function(&ops)) {
		pai_abandon(&pai_causes, "ftrace");
		return;
	}
	pai_tracepoints_off(pai_storage_tracepoints);
	pai_spans_down();
	pai_memos_down();
}

struct pai_resource pai_causes = PAI_RESOURCE(pai_causes, causes_up, causes_down);

static const char *state_of(const struct pai_path *path)
{
	if (!path->exists)
		return "absent";
	if (!pai_is_loaded(path->module))
		return "unloaded";
	if (path->failed)
		return "failed";
	return wanted && path->hooked ? "followed" : "idle";
}

ssize_t pai_paths_show(char *buf)
{
	struct pai_path *path;
	int length = 0;

	mutex_lock(&filter_lock);
	for_each_path(path)
		length += sysfs_emit_at(buf, length, "%s %s\n", path->name, state_of(path));
	mutex_unlock(&filter_lock);
	return length;
}

int __init pai_points_init(void)
{
	const struct pai_point *point;
	struct pai_path *path;
	unsigned int nr = 1;

	for_each_path(path) {
		for_each_point(point, path) {
			if (WARN_ON(nr == MAX_POINTS))
				return -E2BIG;
			module_of[nr] = point->built_in ? NULL : path->module;
			known[nr++] = point;
		}
	}
	return register_module_notifier(&module_notifier);
}

void pai_points_exit(void)
{
	unregister_module_notifier(&module_notifier);
	ftrace_free_filter(&ops);
}
