/* SPDX-License-Identifier: GPL-2.0 */
/* A probed call, as the feed's BPF program and the libraries' readers see it. */
#ifndef PAICRYPT_USER_CALL_BPF_H
#define PAICRYPT_USER_CALL_BPF_H

#ifdef bpf_target_arm64
#define IN_REGISTERS	8
#define CALL_PUSHES	0
#define return_address(regs, call)	PT_REGS_RET(regs)
#else
#define IN_REGISTERS	6
#define CALL_PUSHES	8
#define return_address(regs, call)	read_u64(call, PT_REGS_SP(regs))
#endif

/**
 * struct thread - where a thread is in its crypto library
 * @ip: the last probe that it hit
 * @attached: the last attachment that saw that hit
 * @outer_sp: the stack pointer of the PROBE_OUTER call that it is in, or 0
 * @outer_caller: who made that call
 * @parts_sp: that of the call that has @parts to come
 * @cipher_sp: that of the last cipher call that a plug-in may be serving
 * @record: a cipher context whose next update is a whole TLS record
 * @cipher: the _ENC counter of the call at @cipher_sp
 * @parts: see struct probe_rule
 * @message: the outer call has yet to finish its message's hash
 *
 * All feeds on a machine share these: change the maps' names with the layout. They
 * tell that a call has been counted by its address, so they must probe the same.
 */
struct thread {
	__u64 ip;
	__u64 attached;
	__u64 outer_sp;
	__u64 outer_caller;
	__u64 parts_sp;
	__u64 cipher_sp;
	__u64 record;
	__u16 cipher;
	__u8 parts;
	__u8 message;
};

/* What a call comes to. Its rule fills this in, and its reader amends it. */
struct call {
	__u64 argument[1 + IN_REGISTERS];
	__u64 sp;
	__u64 context;
	__u64 bytes;
	__u32 counter;
	__u32 ops;
	__u32 parts;
	bool unreadable;
};

static __always_inline void read_user(struct call *call, void *to, __u32 size, __u64 from)
{
	if (bpf_probe_read_user(to, size, (void *)from))
		call->unreadable = true;
}

static __always_inline __u64 read_u64(struct call *call, __u64 from)
{
	__u64 value;

	read_user(call, &value, sizeof(value), from);
	return value;
}

static __always_inline __u32 read_u32(struct call *call, __u64 from)
{
	__u32 value;

	read_user(call, &value, sizeof(value), from);
	return value;
}

static __always_inline void read_registers(struct call *call, struct pt_regs *regs)
{
	call->sp = PT_REGS_SP(regs);
	call->argument[1] = PT_REGS_PARM1(regs);
	call->argument[2] = PT_REGS_PARM2(regs);
	call->argument[3] = PT_REGS_PARM3(regs);
	call->argument[4] = PT_REGS_PARM4(regs);
	call->argument[5] = PT_REGS_PARM5(regs);
	call->argument[6] = PT_REGS_PARM6(regs);
#ifdef bpf_target_arm64
	call->argument[7] = PT_REGS_PARM7(regs);
	call->argument[8] = PT_REGS_PARM8(regs);
#endif
}

/* Argument @n, from 1, of a function that has just been entered. */
static __always_inline __u64 argument(struct call *call, __u64 n)
{
	if (n <= IN_REGISTERS)
		return call->argument[n];
	return read_u64(call, call->sp + CALL_PUSHES + 8 * (n - IN_REGISTERS - 1));
}

#endif
