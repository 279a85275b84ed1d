/* SPDX-License-Identifier: GPL-2.0 */
/* What we need of a kernel, and all that differs between kernels and architectures. */
#ifndef PAI_COMPAT_H
#define PAI_COMPAT_H

#include <linux/version.h>

#if KERNEL_VERSION(6, 1, 0) > LINUX_VERSION_CODE
#error "pai_crypto needs Linux 6.1 or later"
#elif !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "pai_crypto needs x86-64 or arm64"
#elif !defined(CONFIG_PERF_EVENTS)
#error "pai_crypto needs CONFIG_PERF_EVENTS"
#elif !defined(CONFIG_DYNAMIC_FTRACE)
#error "pai_crypto needs CONFIG_DYNAMIC_FTRACE"
#elif !defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS) && !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#error "pai_crypto needs CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS or CONFIG_DYNAMIC_FTRACE_WITH_REGS"
#elif !defined(CONFIG_KALLSYMS)
#error "pai_crypto needs CONFIG_KALLSYMS"
#elif !defined(CONFIG_KPROBES)
#error "pai_crypto needs CONFIG_KPROBES"
#elif !defined(CONFIG_CGROUPS) || !defined(CONFIG_BLOCK) || !defined(CONFIG_NET)
#error "pai_crypto needs CONFIG_CGROUPS, CONFIG_BLOCK and CONFIG_NET"
#elif !defined(CONFIG_SYSFS)
#error "pai_crypto needs CONFIG_SYSFS"
#elif !defined(CONFIG_GLOB)
#error "pai_crypto needs CONFIG_GLOB"
#elif defined(CONFIG_LTO)
#error "pai_crypto cannot count with CONFIG_LTO, which copies hooked functions into their callers"
#endif

#include <linux/ftrace.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>
#include <linux/btf_ids.h>

#include "compat-have.h"

#if !PAI_HAVE_COMPILER
#error "compat.mk could not compile against this kernel's headers"
#endif

#if defined(CONFIG_DEBUG_INFO_BTF_MODULES) && defined(BTF_KFUNCS_START)
#define PAI_HAVE_KFUNCS 1
#else
#define PAI_HAVE_KFUNCS 0
#endif

/*
 * An old core leaves a task's context pointing at the PMU of its first event
 * until the task exits, with no hold on the module. Let a built-in PMU be first.
 */
static inline int pai_prepare_context(const struct perf_event *event)
{
#if !PAI_HAVE_PMU_CONTEXT
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct perf_event *dummy;

	if (event->attach_state & PERF_ATTACH_TASK) {
		dummy = perf_event_create_kernel_counter(&attr, -1, event->hw.target, NULL, NULL);
		return IS_ERR(dummy) ? PTR_ERR(dummy) : perf_event_release_kernel(dummy);
	}
#endif
	return 0;
}

/*
 * How often softirqs are off when a task's packet reaches a device without a queue. No
 * compiler can tell, and too low a number only leaves a packet to its socket's cgroup.
 */
#define PAI_XMIT_SOFTIRQ_DEPTH (KERNEL_VERSION(6, 2, 0) > LINUX_VERSION_CODE ? 2 : 1)

#if defined(CONFIG_SMBFS_COMMON_MODULE)
#define CONFIG_SMBFS_MODULE 1
#elif defined(CONFIG_SMBFS_COMMON)
#define CONFIG_SMBFS 1
#endif

/*
 * Levels: 0 for a task, 1 for a softirq, 2 for a hardirq and 3 for an NMI. With PREEMPT_RT a
 * softirq is a state of the task that runs it, and is switched out and in with that task.
 */
#ifdef CONFIG_PREEMPT_RT
#define PAI_NR_TASK_LEVELS	2
#define pai_level()		(interrupt_context_level() ?: !!in_serving_softirq())
#define pai_level_of(task)	(!!((task)->softirq_disable_cnt & SOFTIRQ_OFFSET))
#else
#define PAI_NR_TASK_LEVELS	1
#define pai_level()		interrupt_context_level()
#define pai_level_of(task)	0
#endif

/* The self-test's work */

/* The arguments changed places when the context got its name. */
#if PAI_HAVE_BLAKE2S_CTX
#define pai_blake2s(in, size, out) blake2s(NULL, 0, in, size, out, BLAKE2S_HASH_SIZE)
#else
#define pai_blake2s(in, size, out) blake2s(out, in, NULL, BLAKE2S_HASH_SIZE, size, 0)
#endif

/* Both are exported, and only a header that is not installed declares them. */
struct crypto_alg *crypto_alg_mod_lookup(const char *name, u32 type, u32 mask);
void crypto_mod_put(struct crypto_alg *alg);

/* Samples */

/* Before perf_sample_save_raw_data(), the core overwrote a preset cgroup. */
#define PAI_CAN_PRESET_CGROUP PAI_HAVE_SAVE_RAW_DATA

static inline void pai_save_raw(struct perf_sample_data *data, struct perf_event *event,
				struct perf_raw_record *raw)
{
#if PAI_HAVE_SAVE_RAW_DATA_EVENT
	perf_sample_save_raw_data(data, event, raw);
#elif PAI_HAVE_SAVE_RAW_DATA
	perf_sample_save_raw_data(data, raw);
#else
	data->raw = raw;
	data->sample_flags |= PERF_SAMPLE_RAW;
#endif
}

static inline void pai_save_callchain(struct perf_sample_data *data,
				      struct perf_callchain_entry *chain)
{
	data->callchain = chain;
	data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
#if PAI_HAVE_SAVE_RAW_DATA
	data->dyn_size += (1 + chain->nr) * sizeof(u64);
#endif
}

/* The cgroup that an event counts, or NULL. Under RCU, unless the event is running. */
static inline struct cgroup *pai_event_cgroup(const struct perf_event *event)
{
#ifdef CONFIG_CGROUP_PERF
	struct perf_cgroup *cgrp = READ_ONCE(event->cgrp);

	return cgrp ? cgrp->css.cgroup : NULL;
#else
	return NULL;
#endif
}

/* The registers at a hooked function's entry */

/* Permanent, so that kernel.ftrace_enabled=0 is refused instead of stopping the count. */
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define PAI_FTRACE_FLAGS FTRACE_OPS_FL_PERMANENT
#else
#define PAI_FTRACE_FLAGS (FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_SAVE_REGS)
#endif

#if !PAI_HAVE_FTRACE_REGS_GET
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#define ftrace_regs_get_stack_pointer(fregs) ((fregs)->regs.sp)
#endif

#ifndef arch_ftrace_regs
#define arch_ftrace_regs(fregs) (fregs)
#endif

/*
 * pai_unwind_to_caller() gives @regs the stack of the function that called the
 * hooked one. pai_frame_is_live() says whether the call that had the stack
 * pointer @sp, above ours on this stack, has yet to return to @site.
 */
#ifdef CONFIG_X86_64

static inline void pai_unwind_to_caller(struct pt_regs *regs, struct ftrace_regs *fregs)
{
	regs->sp = ftrace_regs_get_stack_pointer(fregs);
	/* Only a frame record that ftrace makes up, 4 or 5 words lower, leads to the caller. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		regs->sp -= 5 * sizeof(long);
}

static inline bool pai_frame_is_live(unsigned long sp, unsigned long site)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)sp) == site;
}

#else

#include <asm/compiler.h>
#include <asm/pointer_auth.h>

#ifndef ptrauth_strip_kernel_insn_pac
#define ptrauth_strip_kernel_insn_pac(address)	ptrauth_strip_insn_pac(address)
#define ptrauth_strip_user_insn_pac(address)	ptrauth_strip_insn_pac(address)
#endif

static inline void pai_unwind_to_caller(struct pt_regs *regs, struct ftrace_regs *fregs)
{
	regs->sp = ftrace_regs_get_stack_pointer(fregs);
#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
	regs->regs[29] = arch_ftrace_regs(fregs)->fp;
#else
	regs->regs[29] = fregs->regs.regs[29];
#endif
}

static inline bool pai_frame_is_live(unsigned long sp, unsigned long site)
{
	const unsigned long *record = __builtin_frame_address(0);

	while (record[0] > (unsigned long)record && record[0] < sp)
		record = (const unsigned long *)record[0];
	return ptrauth_strip_kernel_insn_pac(record[1]) == site;
}

#endif

/* The CPU's time counter. Its rate is 0 where it cannot be trusted. */

#ifdef CONFIG_X86_64

#include <asm/msr.h>
#include <asm/tsc.h>

#define PAI_TIME_COUNTER	"tsc"
#define pai_time_counter()	rdtsc_ordered()
#define pai_time_counter_hz()	(check_tsc_unstable() ? 0 : tsc_khz * 1000ULL)

#else

#include <asm/arch_timer.h>

#define PAI_TIME_COUNTER	"cntvct"
#define pai_time_counter()	__arch_counter_get_cntvct_stable()
#define pai_time_counter_hz()	arch_timer_get_cntfrq()

#endif

#endif
