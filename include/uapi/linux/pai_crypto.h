/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The pai_crypto PMU's event numbers, format terms and records. Append only. */
#ifndef _UAPI_LINUX_PAI_CRYPTO_H
#define _UAPI_LINUX_PAI_CRYPTO_H

#ifndef __VMLINUX_H__
#include <linux/types.h>
#endif

/* perf_event_attr::config. Counter n is PAI_CRYPTO_ALL + n. */
#define PAI_CRYPTO_ALL			0x1000
#define PAI_CRYPTO_MAX_COUNTER		0x03ff

/* Events that are no part of the sum. */
#define PAI_CRYPTO_MISSED		0x2000	/* anything dropped */
#define PAI_CRYPTO_MISSED_SAMPLES	0x2001	/* of which: counted, but in no sample */
#define PAI_CRYPTO_LOG			0x2002	/* the sampler */

/* perf_event_attr::config1. Each is the term of the same name. */
#define PAI_CRYPTO_BYTES		0x1ULL
#define PAI_CRYPTO_MODE_SHIFT		1
#define PAI_CRYPTO_MODE_MASK		(0x3ULL << PAI_CRYPTO_MODE_SHIFT)
#define PAI_CRYPTO_BYSTANDER		0x8ULL	/* an interrupt's sample may describe one */
#define PAI_CRYPTO_DISTINCT		0x10ULL	/* a log may leave out a kernel call's repeats */
#define PAI_CRYPTO_INTERVAL_SHIFT	32
#define PAI_CRYPTO_INTERVAL_MASK	(0xffffffffULL << PAI_CRYPTO_INTERVAL_SHIFT)

/* perf_event_attr::config2. The term "timer", in milliseconds. */
#define PAI_CRYPTO_TIMER_MASK		0xffffULL

enum pai_crypto_mode {
	PAI_CRYPTO_MODE_DEFAULT,	/* as hwsampling/hwsampler says */
	PAI_CRYPTO_MODE_OPS,		/* an entry every "interval" operations */
	PAI_CRYPTO_MODE_TIMER,		/* an entry for each counter that moved */
};

/* Where an operation ran. The first is the user half, the others the kernel's. */
enum pai_crypto_context {
	PAI_CRYPTO_CTX_USER,
	PAI_CRYPTO_CTX_TASK,
	PAI_CRYPTO_CTX_IRQ,
};

/* Flags of the kfuncs: the contexts to add up, and the unit. */
#define PAI_CRYPTO_F_USER		(1U << PAI_CRYPTO_CTX_USER)
#define PAI_CRYPTO_F_TASK		(1U << PAI_CRYPTO_CTX_TASK)
#define PAI_CRYPTO_F_IRQ		(1U << PAI_CRYPTO_CTX_IRQ)
#define PAI_CRYPTO_F_BYTES		(1U << 8)

/* The most that one call may add to the user half. */
#define PAI_CRYPTO_MAX_USER_BYTES	(1ULL << 40)

/*
 * Whoever feeds the user half holds this device open, which takes root. The
 * PMU's user_feeders file counts the holders.
 */
#define PAI_CRYPTO_FEED_DEVICE		"/dev/pai_crypto_feed"

/*
 * The raw data of a CRYPTO_ALL sample is an array of these, in rising order of
 * counter. perf pads raw data with fewer bytes than one entry has.
 */
struct pai_crypto_delta {
	__u16 counter;
	__u64 delta;
} __attribute__((packed));

#define PAI_CRYPTO_LOG_MAGIC		0x4c494150	/* "PAIL" */
#define PAI_CRYPTO_LOG_VERSION		1
#define PAI_CRYPTO_BLOCK_SIZE		4096

/**
 * struct pai_crypto_batch - how the raw data of a CRYPTO_LOG sample begins
 * @magic: PAI_CRYPTO_LOG_MAGIC
 * @version: PAI_CRYPTO_LOG_VERSION
 * @mode: PAI_CRYPTO_MODE_OPS or PAI_CRYPTO_MODE_TIMER
 * @header_size: where the first entry is
 * @entry_size: from one entry to the next
 * @nr_entries: how many follow; may be 0
 * @interval: operations an entry stands for in PAI_CRYPTO_MODE_OPS
 * @timer_ms: the timer's period
 * @clock_hz: ticks of the time counter in a second
 * @time: the time counter when the batch was handed to perf
 * @lost: entries that found no room since the last batch that perf took
 *
 * All entries of a batch belong to its sample's task, or all to interrupts.
 */
struct pai_crypto_batch {
	__u32 magic;
	__u16 version;
	__u16 mode;
	__u16 header_size;
	__u16 entry_size;
	__u32 nr_entries;
	__u32 interval;
	__u32 timer_ms;
	__u64 clock_hz;
	__u64 time;
	__u64 lost;
};

/**
 * struct pai_crypto_entry - one entry of the log
 * @time: the time counter
 * @caller: in PAI_CRYPTO_MODE_OPS, the address that the call returns to, or 0
 * @ops: in PAI_CRYPTO_MODE_TIMER, operations since the counter's last entry
 * @bytes: those of the call, or since the counter's last entry
 * @tid: in the PID namespace of the event's owner; -1 in an interrupt
 * @counter: the counter's number
 * @context: an enum pai_crypto_context
 * @key_words: the size of the kernel's RSA or DH modulus or NIST curve, in whole words
 *	of 64 bits; or 0
 * @reserved: that byte's former name
 */
struct pai_crypto_entry {
	__u64 time;
	union {
		__u64 caller;
		__u64 ops;
	};
	__u64 bytes;
	__u32 tid;
	__u16 counter;
	__u8 context;
	union {
		__u8 key_words;
		__u8 reserved;
	};
};

#endif
