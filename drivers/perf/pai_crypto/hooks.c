// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks: one ftrace callback on the entry of every source's functions. It is
 * registered only while an event counts the kernel half.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "classify.h"
#include "fast_path.h"
#include "filter.h"
#include "hooks.h"
#include "maps.h"
#include "nest.h"
#include "sites.h"
#include "source.h"
#include "switch.h"

#define MAX_HOOKS 256

/* The answer for a function is its hook's number, plus MAX_HOOKS times what an inner call needs. */
enum { INNER_HANDLER, INNER_SKIP, INNER_AHASH };

/* Every hook that this kernel can have, from 1 on. Fixed at load. */
static const struct pai_hook *known[MAX_HOOKS] __ro_after_init;
static const struct pai_source *source_of[MAX_HOOKS] __ro_after_init;
static const struct pai_hook *entry_hook[PAI_NR_ENTRIES] __ro_after_init;

/* Where the callback last met each function that has a fast path. */
static unsigned long entry_ip[PAI_NR_ENTRIES] __read_mostly;

/* The filter may also have a function of the same name elsewhere. */
static u32 find_hook(unsigned long ip)
{
	struct pai_symbol symbol;
	u32 i;

	pai_symbol_at(&symbol, ip);
	for (i = 1; i < MAX_HOOKS && known[i]; i++) {
		if (strcmp(known[i]->name, symbol.name) ||
		    strcmp(source_of[i]->module ?: "", symbol.module ?: ""))
			continue;
		if (known[i]->entry)
			WRITE_ONCE(entry_ip[known[i]->entry], ip);
		if (!known[i]->sees_inner)
			return i + MAX_HOOKS * INNER_SKIP;
		return i + MAX_HOOKS * (known[i]->entry >= PAI_ENTRY_AHASH ? INNER_AHASH : 0);
	}
	return MAX_HOOKS * INNER_SKIP;
}

static struct pai_addr_cache hook_at __read_mostly = { .compute = find_hook };

static noinline void handle(const struct pai_hook *hook, unsigned long site,
			    struct ftrace_regs *fregs)
{
	unsigned long flags;

	local_irq_save(flags);
	hook->handler(hook, site, fregs);
	local_irq_restore(flags);
}

static noinline void dispatch(unsigned long ip, unsigned long site, u64 kind,
			      struct ftrace_regs *fregs)
{
	const struct pai_hook *hook;
	unsigned long flags;

	local_irq_save(flags);
	hook = known[pai_addr_cache_get(&hook_at, ip) % MAX_HOOKS];
	if (hook)
		hook->handler(hook, site, fregs);
	local_irq_restore(flags);
}

static noinline void after_task_path(enum pai_entry entry, unsigned long site,
				     struct ftrace_regs *fregs)
{
	if (in_task() ||
	    !pai_fast_path(1, site, pai_addr_cache_peek(&pai_sites, site), fregs, entry))
		handle(entry_hook[entry], site, fregs);
}

/* A function for each entry, so that none saves registers for the sake of another. */
#define FAST_PATH(name, entry)								\
static const enum pai_entry name##_entry = entry;					\
static noinline __used void name(unsigned long ip, unsigned long site, u64 kind,	\
				 struct ftrace_regs *fregs)				\
{											\
	if (unlikely(!pai_fast_path(0, site, kind, fregs, entry)))			\
		after_task_path(entry, site, fregs);					\
}

FAST_PATH(enter_encrypt, PAI_ENTRY_SKCIPHER)
FAST_PATH(enter_decrypt, PAI_ENTRY_SKCIPHER + 1)
FAST_PATH(enter_seal, PAI_ENTRY_AEAD)
FAST_PATH(enter_open, PAI_ENTRY_AEAD + 1)
FAST_PATH(enter_ahash_update, PAI_ENTRY_AHASH + PAI_UPDATE)
FAST_PATH(enter_ahash_final, PAI_ENTRY_AHASH + PAI_FINAL)
FAST_PATH(enter_ahash_finup, PAI_ENTRY_AHASH + PAI_FINUP)
FAST_PATH(enter_ahash_digest, PAI_ENTRY_AHASH + PAI_DIGEST)
FAST_PATH(enter_shash_update, PAI_ENTRY_SHASH + PAI_UPDATE)
FAST_PATH(enter_shash_final, PAI_ENTRY_SHASH + PAI_FINAL)
FAST_PATH(enter_shash_finup, PAI_ENTRY_SHASH + PAI_FINUP)
FAST_PATH(enter_shash_digest, PAI_ENTRY_SHASH + PAI_DIGEST)

/*
 * An address is stored whole, and any that was stored is as good as the newest.
 * READ_ONCE() would cost an instruction each time.
 */
#define IS(name) (ip == data_race(entry_ip[name##_entry]))

/* Whether there is nothing to learn from one of the crypto layer's own calls. */
static __always_inline bool is_dull(unsigned long ip, struct ftrace_regs *fregs)
{
	u64 inner = pai_addr_cache_peek(&hook_at, ip) / MAX_HOOKS;
	struct ahash_request *req = pai_argument(fregs, 0);

	return inner == INNER_SKIP ||
	       (inner == INNER_AHASH && pai_is_met(req->base.tfm->__crt_alg));
}

/*
 * Even all these comparisons cost less than a look-up and an indirect call. Each of the
 * functions is reached by a bare jump, with the arguments where they are.
 */
static void callback(unsigned long ip, unsigned long site, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	u64 kind = (unsigned long)ops;	/* a cipher ignores it, and this needs no move */

	if (IS(enter_seal))
		return enter_seal(ip, site, kind, fregs);
	if (IS(enter_encrypt))
		return enter_encrypt(ip, site, kind, fregs);
	if (IS(enter_open))
		return enter_open(ip, site, kind, fregs);
	if (IS(enter_decrypt))
		return enter_decrypt(ip, site, kind, fregs);
	kind = pai_addr_cache_peek(&pai_sites, site);
	if (kind == PAI_SITE_INSIDE && is_dull(ip, fregs))
		return;
	if (IS(enter_ahash_digest))
		enter_ahash_digest(ip, site, kind, fregs);
	else if (IS(enter_shash_digest))
		enter_shash_digest(ip, site, kind, fregs);
	else if (IS(enter_shash_update))
		enter_shash_update(ip, site, kind, fregs);
	else if (IS(enter_ahash_update))
		enter_ahash_update(ip, site, kind, fregs);
	else if (IS(enter_shash_finup))
		enter_shash_finup(ip, site, kind, fregs);
	else if (IS(enter_shash_final))
		enter_shash_final(ip, site, kind, fregs);
	else if (IS(enter_ahash_final))
		enter_ahash_final(ip, site, kind, fregs);
	else if (IS(enter_ahash_finup))
		enter_ahash_finup(ip, site, kind, fregs);
	else
		dispatch(ip, site, kind, fregs);
}

static struct ftrace_ops ops = {
	.func = callback,
	.flags = PAI_FTRACE_FLAGS,
};

static void forget_addresses(void)
{
	for (unsigned int entry = 0; entry < PAI_NR_ENTRIES; entry++)
		WRITE_ONCE(entry_ip[entry], 0);
	pai_addr_cache_clear(&hook_at);
	pai_addr_cache_clear(&pai_sites);
	pai_addr_cache_clear(&pai_classes);
}

/* Each step of a module's life gives addresses a new meaning. */
static int module_changed(struct notifier_block *block, unsigned long action, void *data)
{
	struct module *module = data;

	if (action == MODULE_STATE_GOING)
		pai_sites_remove_driver(module);
	forget_addresses();
	pai_filter_follow(module, action);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static int hooks_up(void)
{
	int err;

	/* Nobody saw the algorithms that came and went since the last time. */
	forget_addresses();
	pai_nest_reset();
	err = pai_get(&pai_maps);
	if (err)
		return err;
	err = pai_get(&pai_switch_probe);
	if (err)
		goto put_maps;
	err = register_ftrace_function(&ops);
	if (!err)
		return 0;
	pr_err_ratelimited("cannot attach to ftrace: error %d%s\n", err,
			   err == -EBUSY ? "; is kernel.ftrace_enabled 0?" : "");
	pai_put(&pai_switch_probe);
put_maps:
	pai_put(&pai_maps);
	return err;
}

static struct pai_resource hooks;

static void hooks_down(void)
{
	/*
	 * This waits for every callback, preempted ones too: then the maps may go.
	 * It fails once ftrace has shut itself down, and the callbacks then go on.
	 */
	if (unregister_ftrace_function(&ops)) {
		pai_abandon(&hooks, "ftrace");
		return;
	}
	pai_put(&pai_switch_probe);
	pai_put(&pai_maps);
}

static struct pai_resource hooks = PAI_RESOURCE(hooks, hooks_up, hooks_down);

/**
 * pai_hooks_get() - have the kernel half counted, until pai_hooks_put()
 *
 * An empty filter would hook every function. It cannot be empty here, because
 * every kernel has BLAKE2s built in.
 *
 * Context: Sleeps.
 * Return: 0, or an error if any source cannot be hooked; the log says why.
 */
int pai_hooks_get(void)
{
	return pai_filter_cover(PAI_SOURCE_FAILED) ? -EIO : pai_get(&hooks);
}

void pai_hooks_put(void)
{
	pai_put(&hooks);
}

int __init pai_hooks_init(void)
{
	const struct pai_hook *hook;
	struct pai_source *source;
	unsigned int nr = 1;
	int err;

	err = pai_filter_init(&ops);
	if (err)
		return err;
	pai_for_each_source(source) {
		if (source->state != PAI_SOURCE_UNLOADED)
			continue;
		for (hook = source->hooks; hook->name; hook++) {
			if (WARN_ON(nr == MAX_HOOKS))
				return -E2BIG;
			source_of[nr] = source;
			known[nr++] = hook;
			entry_hook[hook->entry] = hook;
		}
	}
	err = register_module_notifier(&module_notifier);
	if (err)
		return err;
	/* A source that fails shows in sysfs, and is tried again when an event opens. */
	pai_filter_cover(PAI_SOURCE_UNLOADED);
	return 0;
}

void pai_hooks_exit(void)
{
	unregister_module_notifier(&module_notifier);
	ftrace_free_filter(&ops);
}
