/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * How paicrypt has the module probe libraries. Documentation/probes.md describes
 * it. It takes CAP_SYS_ADMIN, and each open file of the device is one feed.
 */
#ifndef _UAPI_LINUX_PAI_CRYPTO_PROBES_H
#define _UAPI_LINUX_PAI_CRYPTO_PROBES_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PAI_CRYPTO_PROBES_DEVICE	"/dev/pai_crypto_probes"
#define PAI_CRYPTO_PROBES_VERSION	2

#define PAI_CRYPTO_MAX_FEEDS		32
#define PAI_CRYPTO_MAX_PATTERNS_SIZE	16384
#define PAI_CRYPTO_MAX_NOTES		16384	/* that a feed has yet to take */
#define PAI_CRYPTO_MAX_DETAILS		4096	/* kinds, until the feed next reads */
#define PAI_CRYPTO_MAX_PEERS		16	/* of one kind in that time */
#define PAI_CRYPTO_MAX_LIBRARIES	8192
#define PAI_CRYPTO_MAX_PROBES		512	/* in one library, as are the next three */
#define PAI_CRYPTO_MAX_STEPS		16384
#define PAI_CRYPTO_MAX_VALUES		16384
#define PAI_CRYPTO_MAX_FRAMES		262144
#define PAI_CRYPTO_MAX_OPS		8	/* of one call */
#define PAI_CRYPTO_WAIT_SECONDS		10	/* the most that a command waits for a file */
#define PAI_CRYPTO_COUNTER_WORDS	16	/* of a bitmap of counters */
#define PAI_CRYPTO_NAME_SIZE		48

enum pai_crypto_scope_kind {
	PAI_CRYPTO_SCOPE_MACHINE,
	PAI_CRYPTO_SCOPE_COMMAND,
	PAI_CRYPTO_SCOPE_PROCESS,
	PAI_CRYPTO_SCOPE_CGROUP,
};

/* The feed is to get PAI_CRYPTO_NOTE_DETAIL. */
#define PAI_CRYPTO_SCOPE_DETAILS	0x01

/**
 * struct pai_crypto_scope - whose calls a feed counts
 * @version: PAI_CRYPTO_PROBES_VERSION
 * @kind: an enum pai_crypto_scope_kind
 * @target: the process's ID, or a descriptor of the cgroup
 * @command: a process that waits for new files, as do its descendants; or 0
 * @budget: what probes may add to a process's CPU time, in millionths; 0 is no limit
 * @nr_interpreters: how many of the first patterns name programs that interpret code
 * @patterns_size: the size of all patterns
 * @flags: PAI_CRYPTO_SCOPE_DETAILS, or 0
 * @patterns: globs, each with its NUL, for the processes to leave alone
 */
struct pai_crypto_scope {
	__u32 version;
	__u32 kind;
	__s32 target;
	__s32 command;
	__u32 budget;
	__u32 nr_interpreters;
	__u32 patterns_size;
	__u32 flags;
	__u64 patterns;
};

/* A rule's variables. The first three say what the call comes to. */
enum pai_crypto_variable {
	PAI_CRYPTO_VAR_COUNTER,		/* starts as the probe's; 0 counts nothing */
	PAI_CRYPTO_VAR_OPS,		/* starts as 1 with PAI_CRYPTO_PROBE_OP */
	PAI_CRYPTO_VAR_BYTES,
	PAI_CRYPTO_VAR_FREE,
	PAI_CRYPTO_VAR_PLAIN = 7,	/* if set, PAI_CRYPTO_PROBE_MESSAGE does not apply */
	PAI_CRYPTO_NR_VARS,
};

/* A detail's fields. What those before the port mean is between a rule and its reader. */
enum pai_crypto_field {
	PAI_CRYPTO_FIELD_PORT = 21,
	PAI_CRYPTO_FIELD_PEER,		/* an IPv6 address, or an IPv4 one mapped to that */
	PAI_CRYPTO_NR_FIELDS = PAI_CRYPTO_FIELD_PEER + 4,
};

/* In place of a variable to read: the CPU's register of this DWARF number. */
#define PAI_CRYPTO_FROM_REGISTER(number) (0x80 + (number))

/*
 * With v for the variables, and unsigned arithmetic on 64 bits. A step that writes
 * a variable also passes over skip steps if what it wrote is 0.
 */
enum pai_crypto_opcode {
	PAI_CRYPTO_OP_REGISTER,		/* v[to] = the CPU's register of DWARF number value */
	PAI_CRYPTO_OP_SET,		/* v[to] = value */
	PAI_CRYPTO_OP_ADD,		/* v[to] = v[from] + value */
	PAI_CRYPTO_OP_INT,		/* v[to] = (__s32)v[from] */
	PAI_CRYPTO_OP_LOAD8,		/* v[to] = the process's memory at v[from] + value */
	PAI_CRYPTO_OP_LOAD32,
	PAI_CRYPTO_OP_LOAD64,
	PAI_CRYPTO_OP_LOOKUP,		/* v[to] = values[value + v[from]]; values[value - 1] is
					 * the table's length, and beyond it v[to] stays
					 */
	PAI_CRYPTO_OP_SKIP_EQ,		/* if v[from] == value, pass over skip steps */
	PAI_CRYPTO_OP_SKIP_NE,
	PAI_CRYPTO_OP_SKIP_GT,
	PAI_CRYPTO_OP_REMEMBER,		/* the thread's one word = v[from] */
	PAI_CRYPTO_OP_RECALL,		/* v[to] = whether that word is v[from]; it becomes 0 */
	PAI_CRYPTO_OP_LOAD16,
	PAI_CRYPTO_OP_SCALE,		/* v[to] = v[to] * value + v[from] */
	PAI_CRYPTO_OP_WIDTH,		/* v[to] = the bits in the v[to] words at v[from] */
	PAI_CRYPTO_OP_FIELD,		/* field number value = v[from], at most 2^32 - 1 */
	PAI_CRYPTO_OP_SOCKET,		/* the port and the peer are those of descriptor v[from]:
					 * its own port if v[to] is set, or else the peer's
					 */
	PAI_CRYPTO_OP_SHIFT,		/* v[to] = v[from] >> value % 64 */
	PAI_CRYPTO_NR_OPCODES,
};

/**
 * struct pai_crypto_step - one step of a rule
 * @opcode: an enum pai_crypto_opcode
 * @to: the variable that it writes
 * @from: the variable that it reads
 * @skip: how many steps it may pass over, up to the rule's end
 * @value: extended by its sign
 */
struct pai_crypto_step {
	__u8 opcode;
	__u8 to;
	__u8 from;
	__u8 skip;
	__s32 value;
};

/* A call finishes one operation, unless its rule says otherwise. */
#define PAI_CRYPTO_PROBE_OP		0x01
/* It counts only when called from outside its library. */
#define PAI_CRYPTO_PROBE_DIRECT		0x02
/* A plug-in may call it: follow the stack through every library that the module knows. */
#define PAI_CRYPTO_PROBE_PLUGIN		0x04
/* It may jump to code that no frame marks; all that runs under it is part of it. */
#define PAI_CRYPTO_PROBE_ENCLOSES	0x08
/* Inside it, each PAI_CRYPTO_PROBE_DIGEST counts, until one has finished an operation. */
#define PAI_CRYPTO_PROBE_MESSAGE	0x10
#define PAI_CRYPTO_PROBE_DIGEST		0x20
/* No budget lifts it. */
#define PAI_CRYPTO_PROBE_STAYS		0x40
/* The kernel single-steps its instruction, which costs a second trap. */
#define PAI_CRYPTO_PROBE_STEPPED	0x80
/* A call is one operation with details, though it counts under no counter. */
#define PAI_CRYPTO_PROBE_EVENT		0x100
/* As PAI_CRYPTO_FRAME_TAG, for a function that leaves no frame. */
#define PAI_CRYPTO_PROBE_TAG_SHIFT	9
#define PAI_CRYPTO_PROBE_TAG		(0xf << PAI_CRYPTO_PROBE_TAG_SHIFT)
/* Its file builds on other libraries: from now on, the process's calls heed the caller's frames. */
#define PAI_CRYPTO_PROBE_BUILDS_ON	0x2000

/**
 * struct pai_crypto_probe - a place in a library, and what reaching it means
 * @offset: in the file, where a function has touched neither its arguments nor its stack
 * @flags: PAI_CRYPTO_PROBE_*
 * @counter: what its rule starts with
 * @first_step: where its rule is among the library's steps
 * @nr_steps: the rule's length
 * @nr_details: that of a second rule, which follows it and fills in an operation's fields
 * @jumps: it may end in a jump to a probe whose @target has one of these bits
 * @target: see @jumps; such a call is part of the first
 * @code: the eight bytes at @offset, as they were when the file was read
 * @counters: all that its rule may count under
 */
struct pai_crypto_probe {
	__u32 offset;
	__u32 flags;
	__u16 counter;
	__u16 first_step;
	__u16 nr_steps;
	__u16 nr_details;
	__u32 jumps;
	__u32 target;
	__u64 code;
	__u64 counters[PAI_CRYPTO_COUNTER_WORDS];
};

/* What this code calls is part of its own work, and does not count. */
#define PAI_CRYPTO_FRAME_HIDES		0x01
/* The frame pointer leads to the caller. On arm64 it always does. */
#define PAI_CRYPTO_FRAME_POINTER	0x02
/* This code speaks one of two protocols: the details of what it calls have that one's tag. */
#define PAI_CRYPTO_FRAME_PROTOCOL	0x04
#define PAI_CRYPTO_FRAME_PROTOCOL2	0x08
#define PAI_CRYPTO_TAG_PROTOCOL		0x10
#define PAI_CRYPTO_TAG_PROTOCOL2	0x20
/* A number for the details of what this code calls. The outermost that is not 0 stands. */
#define PAI_CRYPTO_FRAME_TAG_SHIFT	4
#define PAI_CRYPTO_FRAME_TAG		(0xf << PAI_CRYPTO_FRAME_TAG_SHIFT)

/* For a frame's size: the library is linked into this code, which is therefore the caller. */
#define PAI_CRYPTO_WORDS_OF_PROGRAM	0xffff

/**
 * struct pai_crypto_frame - the stack frame at the calls from an offset on
 * @offset: in the file
 * @words: its size with the return address, or 0 if unknown
 * @saved_fp: how many words below its top the frame pointer is saved, or 0
 * @flags: PAI_CRYPTO_FRAME_*
 */
struct pai_crypto_frame {
	__u32 offset;
	__u16 words;
	__u8 saved_fp;
	__u8 flags;
};

/* It was asked for by name, so it may be on FUSE. */
#define PAI_CRYPTO_LIBRARY_NAMED	0x01
/* Some of it is not counted, so feeds are still to hear of each program that maps it. */
#define PAI_CRYPTO_LIBRARY_PARTIAL	0x02

/**
 * struct pai_crypto_library - a file to probe
 * @fd: open for reading; it may be closed at once
 * @flags: PAI_CRYPTO_LIBRARY_*
 * @code_start: the file offset of its code
 * @code_size: the size of that
 * @nr_probes: may be 0, for a plug-in whose frames are all that matters
 * @nr_steps: how many @steps has
 * @nr_values: how many @values has
 * @nr_frames: how many @frames has
 * @probes: of struct pai_crypto_probe, by rising offset
 * @steps: of struct pai_crypto_step
 * @values: of __u16, for PAI_CRYPTO_OP_LOOKUP
 * @frames: of struct pai_crypto_frame, by rising offset
 * @name: what notes call it, with its NUL
 * @shunned: words, with spaces between and a NUL. A process that has any of them in its
 *	first environment would verify the file's code, and gets no probe in that
 */
struct pai_crypto_library {
	__s32 fd;
	__u32 flags;
	__u32 code_start;
	__u32 code_size;
	__u32 nr_probes;
	__u32 nr_steps;
	__u32 nr_values;
	__u32 nr_frames;
	__u64 probes;
	__u64 steps;
	__u64 values;
	__u64 frames;
	char name[PAI_CRYPTO_NAME_SIZE];
	char shunned[PAI_CRYPTO_NAME_SIZE];
};

enum pai_crypto_note_kind {
	PAI_CRYPTO_NOTE_FILE,		/* new code, to be examined and answered */
	PAI_CRYPTO_NOTE_GAP,		/* a process has a library, and lacks or lacked probes */
	PAI_CRYPTO_NOTE_LIFTED,		/* calls under these counters may have gone unseen */
	PAI_CRYPTO_NOTE_ESTIMATE,	/* about this many did */
	PAI_CRYPTO_NOTE_SLOWED,		/* probes added this much to a process's CPU time */
	PAI_CRYPTO_NOTE_DETAIL,		/* this many operations were alike */
};

/* Why a process has no probes. */
enum pai_crypto_gap {
	PAI_CRYPTO_GAP_NONE,
	PAI_CRYPTO_GAP_LATE,		/* it gets them, but has been running without */
	PAI_CRYPTO_GAP_EXCLUDED,
	PAI_CRYPTO_GAP_INTERPRETER,
	PAI_CRYPTO_GAP_TRACED,
	PAI_CRYPTO_GAP_MEMORY,
	PAI_CRYPTO_GAP_DATA,		/* it also maps the file as data */
	PAI_CRYPTO_GAP_FUSE,
	PAI_CRYPTO_GAP_UNREAD,		/* the file could not be opened, or not in time */
	PAI_CRYPTO_GAP_OUTLIVED,	/* it descends from the command, and still runs */
	PAI_CRYPTO_GAP_VERIFIES,	/* its environment may have a shunned word */
};

/**
 * struct pai_crypto_place - a place in the code of a process
 * @start: the address of its mapping
 * @end: where that ends
 * @inode: the number of the mapped file; 0 if there is none that is safe to read
 * @offset: in that file
 */
struct pai_crypto_place {
	__u64 start, end, inode, offset;
};

/**
 * struct pai_crypto_note - what the module has to say about a process
 * @kind: an enum pai_crypto_note_kind
 * @gap: an enum pai_crypto_gap
 * @pid: in the feed's PID namespace, or 0
 * @fd: for a file, open for reading; otherwise, or with some gaps, -1
 * @id: a file's, for the answer
 * @cgroup: the process's, by ID
 * @counter: an estimate's or a detail's
 * @percent: by how much it was slowed
 * @ops: an estimate's or a detail's
 * @bytes: an estimate's
 * @counters: those whose probes were lifted
 * @caller: where a detail's call came from
 * @entry: where it entered the library
 * @tag: a detail's PAI_CRYPTO_FRAME_TAG, and PAI_CRYPTO_TAG_PROTOCOL or _PROTOCOL2
 * @reserved: zero
 * @fields: a detail's
 * @comm: the process's name
 * @library: a gap's or a detail's
 * @path: a file's or a gap's, as the process sees it. A detail has three, each with its
 *	NUL: the program's, the caller's and the entry's
 */
struct pai_crypto_note {
	__u32 kind;
	__u32 gap;
	__s32 pid;
	__s32 fd;
	__u64 id;
	__u64 cgroup;
	__u32 counter;
	__u32 percent;
	__u64 ops;
	__u64 bytes;
	__u64 counters[PAI_CRYPTO_COUNTER_WORDS];
	struct pai_crypto_place caller, entry;
	__u32 tag;
	__u32 reserved;
	__u32 fields[PAI_CRYPTO_NR_FIELDS];
	char comm[16];
	char library[PAI_CRYPTO_NAME_SIZE];
	char path[4096];
};

enum pai_crypto_verdict {
	PAI_CRYPTO_VERDICT_ASK_AGAIN,	/* whenever it is mapped while it has no probes */
	PAI_CRYPTO_VERDICT_NAMED,	/* ask again only for a program of another name */
	PAI_CRYPTO_VERDICT_PLAIN,	/* it has no crypto: never ask again */
};

/**
 * struct pai_crypto_answer - what a file has turned out to be
 * @id: its note's
 * @verdict: an enum pai_crypto_verdict
 * @late: set to how many times it was mapped by a process that did not wait
 */
struct pai_crypto_answer {
	__u64 id;
	__u32 verdict;
	__u32 late;
};

/**
 * struct pai_crypto_timing - have the module time a trap
 * @address: an instruction that the caller now runs a few hundred times; or 0 when done
 * @stepped: whether the kernel single-steps it
 */
struct pai_crypto_timing {
	__u64 address;
	__u64 stepped;
};

#define PAI_CRYPTO_IOC(direction, number, size) _IOC(direction, 0xb9, 0xc0 + (number), size)
#define PAI_CRYPTO_IOW(number, type)	PAI_CRYPTO_IOC(_IOC_WRITE, number, sizeof(type))

/* First, and once. The libraries of other feeds are probed in the new scope when it returns. */
#define PAI_CRYPTO_IOC_START	PAI_CRYPTO_IOW(0, struct pai_crypto_scope)
/* Takes a library's rules. It is no error if the module has the file already. */
#define PAI_CRYPTO_IOC_ADD	PAI_CRYPTO_IOW(1, struct pai_crypto_library)
/* Puts in the probes of all that was added. A library that fails is forgotten. */
#define PAI_CRYPTO_IOC_ARM	PAI_CRYPTO_IOC(_IOC_NONE, 2, 0)
/* From now on the feed is among user_feeders. */
#define PAI_CRYPTO_IOC_READY	PAI_CRYPTO_IOC(_IOC_NONE, 3, 0)
/* Takes a note, or fails with EAGAIN. poll() says when there may be one. */
#define PAI_CRYPTO_IOC_NOTE	PAI_CRYPTO_IOC(_IOC_READ, 4, sizeof(struct pai_crypto_note))
#define PAI_CRYPTO_IOC_ANSWER	PAI_CRYPTO_IOC(_IOC_READ | _IOC_WRITE, 5, \
					       sizeof(struct pai_crypto_answer))
/* Notes the estimates and details up to now, and gives the number of losses so far. */
#define PAI_CRYPTO_IOC_SETTLE	PAI_CRYPTO_IOC(_IOC_READ, 6, sizeof(__u64))
/* Returns how many of the command's processes still run. With an argument of 1, notes each. */
#define PAI_CRYPTO_IOC_OUTLIVED	PAI_CRYPTO_IOC(_IOC_NONE, 7, 0)
#define PAI_CRYPTO_IOC_TIME	PAI_CRYPTO_IOW(8, struct pai_crypto_timing)

#endif
