/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The usage record: what ran, for whom, and how much. Sources fill in what they
 * know and leave the rest zero, groups add them up, and formats print them.
 *
 * A new attribute is a field here and a column in columns.c. A field is untrusted
 * text or a 64-bit number.
 */
#ifndef PAICRYPT_MODEL_USAGE_H
#define PAICRYPT_MODEL_USAGE_H

#include <linux/types.h>

/* What a usage's @ops are. Only those of the first kind add up to the counters. */
enum usage_form {
	USAGE_COUNT,
	USAGE_DETAIL,		/* more about operations that a count has too */
	USAGE_HANDSHAKE,
	USAGE_DERIVATION,	/* of a key from a password */
};

/* What a hash or a MAC was for; and that a key exchange was part of a hybrid. */
#define PURPOSE_DIGEST		"digest"
#define PURPOSE_SIGNATURE	"signature"
#define PURPOSE_CERTIFICATE	"certificate signature"
#define PURPOSE_MAC		"MAC"
#define PURPOSE_KDF		"KDF"
#define PURPOSE_FINGERPRINT	"fingerprint"
#define PURPOSE_HYBRID		"hybrid"

#define PROTOCOL_NAME_SSH	"SSH"

/* In a time: it is a saved report's, and counts from 1970. */
#define TIME_SAVED		(1ULL << 63)

struct usage {
	/* What ran. */
	__u64 form;			/* an enum usage_form */
	__u64 counter;			/* 0 for what is no algorithm's, such as CPU time */
	__u64 context;			/* an enum pai_crypto_context */
	__u64 mac;			/* a second counter, for an authenc that is timed as one */
	const char *type, *name;	/* as the kernel or an AF_ALG request calls it */
	const char *driver, *call;	/* that was timed; or by which a library was entered */
	__u64 queued;			/* the call returned before the work was done */
	__u64 error;			/* with which the kernel refused a request */
	__u64 event;			/* an ordinary perf event, counting from 1 */

	/* What decides its strength. */
	__u64 key_bits;			/* in a handshake, of this end's certificate */
	const char *curve, *parameter_set, *purpose;
	__u64 strength_bits;		/* of a public key; worked out from the above when needed */
	const char *kdf;
	__u64 cost, memory_kib;		/* a KDF's iterations or scrypt's N; and its memory */

	/* A handshake. A detail has the protocol if the handshake's library made the call. */
	const char *protocol, *version, *role;
	const char *cipher_suite, *group, *signature;
	const char *mac_name;		/* SSH agrees on it apart from the cipher */
	const char *key_type, *certificate_signature;
	const char *peer_key_type, *peer_certificate_signature;
	__u64 peer_key_bits;
	__u64 port;			/* the server's */
	const char *peer;		/* the other end's address */

	/* For whom. */
	const char *host;		/* in a merged report */
	const char *executable, *library;
	const char *kind;		/* of owner, in the tally */
	const char *command;		/* NULL in an interrupt, like the next */
	const char *cgroup;
	const char *service;		/* in a finding: what people know its owner by */
	const char *path;		/* the cgroup's own, where the above was made safe */
	__s64 pid, tid, cpu;
	__u64 id;			/* a task's start time, or a cgroup's ID */
	__u64 exec;			/* tells the programs that one task ran apart */
	__u64 kernel_thread, ended;
	__u64 gone_since;		/* when a group's owner was first found to be gone */

	/* For which disk or interface. */
	const char *device, *node;	/* as people call it, and as the kernel does */
	__u64 netns;
	const char *layer;		/* that did its crypto, such as "dm-crypt" */
	const char *acceleration;	/* of @driver */

	/* From where, and when. */
	__u64 address;			/* that the call returned to */
	const char *caller, *object;	/* its function and file */
	const char *subsystem;		/* in a saved report, which has no address */
	__u64 time;			/* CLOCK_MONOTONIC */
	__u64 size;			/* of the one call: its bytes, or in a histogram its time */

	/* What a policy says of it. */
	const char *rule, *level;
	const char *what;		/* that the rule matched, such as "TLS 1.0" */
	__u64 exception;		/* that applies, counting from 1 */
	__u64 known;			/* the baseline has it too; in that, it is still seen */

	/* How much. */
	__u64 ops, bytes, ns;
	__u64 caused_ops, caused_bytes;	/* in a series, beside what ran in the cgroup */
	__u64 estimated;		/* not counted; with no amount, some may have been missed */
	__u64 resumed;			/* of the handshakes */
	__u64 detailed;			/* in an inventory, the operations that details tell of */
	__u64 size_min, size_max, errors, max_ns;
	__u64 count, enabled_ns, running_ns;	/* of the event */

	/* group_add() works these out. */
	__u64 user_ops, user_bytes, user_detailed;
	__u64 estimated_ops, estimated_bytes;
	__u64 first_seen, last_seen;	/* from @time, unless they are given */
};

/* How a source hands one over. It is valid during the call. */
typedef void (*take_fn)(const struct usage *usage);

#endif
