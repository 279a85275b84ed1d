/* SPDX-License-Identifier: GPL-2.0 */
/* How a source lists the functions that it counts at. hooks.c attaches to them. */
#ifndef PAI_SOURCE_H
#define PAI_SOURCE_H

#include "compat.h"

struct pai_hook;

/* Runs at the function's entry, with interrupts off. @site is where it returns to. */
typedef void pai_handler_t(const struct pai_hook *hook, unsigned long site,
			   struct ftrace_regs *fregs);

/* The calls of a hash, in rising rank. */
enum pai_step { PAI_UPDATE, PAI_FINAL, PAI_FINUP, PAI_DIGEST, PAI_NR_STEPS };

/* The functions that fast_path.h knows: a cipher's two directions, and a hash's steps. */
enum pai_entry {
	PAI_ENTRY_NONE,
	PAI_ENTRY_SKCIPHER,
	PAI_ENTRY_AEAD = PAI_ENTRY_SKCIPHER + 2,
	PAI_ENTRY_AHASH = PAI_ENTRY_AEAD + 2,
	PAI_ENTRY_SHASH = PAI_ENTRY_AHASH + PAI_NR_STEPS,
	PAI_NR_ENTRIES = PAI_ENTRY_SHASH + PAI_NR_STEPS
};

/**
 * struct pai_hook - a function that we count at
 * @name: its name
 * @address: where it is, if it is built in and exported
 * @handler: what reads its arguments; the rest is for the handler
 * @counter: the counter, or what to add to the algorithm's: 1 for decryption
 * @ops: how many operations a call finishes
 * @length: which argument has the bytes, from 1; 0 for none
 * @offset: where in the first argument the bytes are
 * @extra: how many of those bytes are a tag or a key
 * @rank: higher than that of any function that it jumps to with the same request
 * @entry: an enum pai_entry, if the callback tries fast_path.h before the handler
 * @sees_inner: the handler wants the crypto layer's own calls too, to learn of algorithms
 * @renamed: some kernels have it under the name of the next hook instead
 */
struct pai_hook {
	const char *name;
	void *address;
	pai_handler_t *handler;
	u16 counter;
	u8 ops;
	u8 length;
	u16 offset;
	u8 extra;
	u8 rank;
	u8 entry;
	bool sees_inner;
	bool renamed;
};

#define PAI_STATIC(function, handler_fn, ...) \
	{ .name = #function, .handler = handler_fn, __VA_ARGS__ }

/* The address is named only when it is in the kernel itself, so we depend on no module. */
#define PAI_EXPORTED(option, function, handler_fn, ...) \
	{ .name = #function, .address = IS_BUILTIN(option) ? function : NULL, \
	  .handler = handler_fn, __VA_ARGS__ }

enum pai_source_state {
	PAI_SOURCE_ABSENT,
	PAI_SOURCE_UNCOVERED,
	PAI_SOURCE_UNLOADED,
	PAI_SOURCE_FAILED,
	PAI_SOURCE_COVERED,
};

/**
 * struct pai_source - functions that come and go together
 * @name: its name in sysfs; NULL ends a table
 * @module: the module that has them, or NULL if they are built in
 * @hooks: the functions; one without a name ends the list
 * @state: changes under the filter's lock
 */
struct pai_source {
	const char *name;
	const char *module;
	const struct pai_hook *hooks;
	enum pai_source_state state;
};

#define PAI_SOURCE(source, option, module_name, list) \
	{ .name = source, .module = IS_MODULE(option) ? module_name : NULL, .hooks = list, \
	  .state = IS_ENABLED(option) ? PAI_SOURCE_UNLOADED : PAI_SOURCE_ABSENT }

/* Crypto that this kernel can do and we cannot see. */
#define PAI_UNCOVERED(source, exists) \
	{ .name = source, .state = (exists) ? PAI_SOURCE_UNCOVERED : PAI_SOURCE_ABSENT }

/* The same in one driver, which is worth a mention only while that is loaded. */
#define PAI_UNCOVERED_IN(source, option, module_name) \
	{ .name = source, .module = IS_MODULE(option) ? module_name : NULL, \
	  .state = IS_ENABLED(option) ? PAI_SOURCE_UNCOVERED : PAI_SOURCE_ABSENT }

/* Counts a plain function by its hook's counter, ops and length. */
pai_handler_t pai_on_library_call;

extern struct pai_source pai_api_sources[], pai_lib_sources[], pai_pubkey_sources[];
extern struct pai_source pai_private_sources[];

#endif
