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
#define PAI_CRYPTO_CAUSES		0x2003	/* for whom the kernel's work was done */

/* perf_event_attr::config1. Each is the term of the same name. */
#define PAI_CRYPTO_BYTES		0x1ULL
#define PAI_CRYPTO_MODE_SHIFT		1
#define PAI_CRYPTO_MODE_MASK		(0x3ULL << PAI_CRYPTO_MODE_SHIFT)
#define PAI_CRYPTO_BYSTANDER		0x8ULL	/* an interrupt's sample may describe one */
#define PAI_CRYPTO_DISTINCT		0x10ULL	/* a log may leave out a kernel call's repeats */
#define PAI_CRYPTO_CAUSED		0x20ULL	/* count work for its cause, wherever it ran */
#define PAI_CRYPTO_DIRECT		0x40ULL	/* leave out what PAI_CRYPTO_CAUSES has */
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

enum pai_crypto_subsystem {
	PAI_CRYPTO_FOR_DM_CRYPT = 1,
	PAI_CRYPTO_FOR_DM_VERITY,
	PAI_CRYPTO_FOR_FSCRYPT,
	PAI_CRYPTO_FOR_WIREGUARD,
	PAI_CRYPTO_FOR_IPSEC,
	PAI_CRYPTO_FOR_TLS,
};

enum pai_crypto_runner {
	PAI_CRYPTO_RUN_BY_TASK,
	PAI_CRYPTO_RUN_BY_WORKER,	/* any kernel thread */
	PAI_CRYPTO_RUN_IN_IRQ,
};

#define PAI_CRYPTO_MAX_FOLLOWERS	4
#define PAI_CRYPTO_DRIVER_SIZE		64

/**
 * struct pai_crypto_device - a disk or a network interface; all zero if it is not known
 * @id: a disk's diskseq, or an interface's index
 * @netns: the inode number of an interface's namespace; 0 for a disk
 * @name: as the kernel calls it, such as "dm-3" or "wg0", with its NUL
 */
struct pai_crypto_device {
	__u64 id;
	__u64 netns;
	char name[16];
};

/**
 * struct pai_crypto_cause - the raw data of a CRYPTO_CAUSES sample; it may grow at its end
 * @ops: operations since the last sample that was otherwise the same
 * @bytes: their bytes
 * @ns: their CPU time
 * @caller: an address that their calls return to
 * @cgroup: the ID of the cgroup that caused them; 0 if the cause is not known
 * @runner_cgroup: that of the task that ran them; 0 in an interrupt
 * @pid: the process that caused them, or 0
 * @counter: the counter's number
 * @subsystem: an enum pai_crypto_subsystem
 * @runner: an enum pai_crypto_runner
 * @followers: for each set of events with the term "caused" that counted that process, the
 *	low half of the first one's ID; then zeroes
 * @comm: that process's name; if the cause is not known, the name of the task that ran them
 * @device: what they were for
 * @driver: the algorithm's driver, with its NUL; empty for a call to a library
 */
struct pai_crypto_cause {
	__u64 ops;
	__u64 bytes;
	__u64 ns;
	__u64 caller;
	__u64 cgroup;
	__u64 runner_cgroup;
	__u32 pid;
	__u16 counter;
	__u8 subsystem;
	__u8 runner;
	__u32 followers[PAI_CRYPTO_MAX_FOLLOWERS];
	char comm[16];
	struct pai_crypto_device device;
	char driver[PAI_CRYPTO_DRIVER_SIZE];
};

/* The bytes of each message that the sysfs file "exercise" has processed. */
#define PAI_CRYPTO_EXERCISE_SIZE	256

#endif
