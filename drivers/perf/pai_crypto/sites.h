/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_SITES_H
#define PAI_SITES_H

#include <linux/kallsyms.h>
#include <linux/module.h>

#include "addr_cache.h"

/* What the address that a hooked call returns to says about it. */
enum pai_site {
	PAI_SITE_OUTSIDE,	/* a user of crypto */
	PAI_SITE_INSIDE,	/* the crypto layer, at work on something else */
	PAI_SITE_TRACER,	/* a tracer's trampoline, which hides the caller */
	PAI_SITE_SIGNATURE,	/* a template that makes or checks signatures */
	PAI_SITE_FOLLOWED,	/* plus its subsystem: a user whose causes are being followed */
};

struct pai_symbol {
	char name[KSYM_SYMBOL_LEN];
	const char *module;	/* NULL in the kernel itself */
};

extern struct pai_addr_cache pai_sites;

void pai_symbol_at(struct pai_symbol *symbol, unsigned long address);
enum pai_site pai_site_named(const char *function, const char *module);
void pai_sites_add_driver(struct module *module);
void pai_sites_remove_driver(struct module *module);

/* With preemption off. */
static __always_inline enum pai_site pai_site(unsigned long address)
{
	return pai_addr_cache_get(&pai_sites, address);
}

/* An enum pai_crypto_subsystem, or 0. With preemption off. */
static __always_inline unsigned int pai_site_subsystem(unsigned long address)
{
	return max_t(u32, pai_site(address), PAI_SITE_FOLLOWED) - PAI_SITE_FOLLOWED;
}

#endif
