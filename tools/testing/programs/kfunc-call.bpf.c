// SPDX-License-Identifier: GPL-2.0
/* A program of each type, each of which can call every kfunc. */
#include "vmlinux.h"
#include <bpf/bpf_helpers.h>

#include "kfunc-call.h"
#include "pai_crypto_kfuncs.h"

char LICENSE[] SEC("license") = "GPL";

struct call call;

static __always_inline __u64 dispatch(const __u64 *args)
{
	switch (call.kfunc) {
	case K_COUNTER:
		return bpf_get_cpu_time_counter();
	case K_TO_NS:
		return bpf_cpu_time_counter_to_ns(args[0]);
	case K_READ:
		return bpf_pai_crypto_read(args[0], args[1]);
	case K_NEXT:
		return bpf_pai_crypto_next(args[0], args[1]);
	case K_CHANGES:
		return bpf_pai_crypto_changes();
	case K_ADD_USER:
		return bpf_pai_crypto_add_user(args[0], args[1], args[2], 0);
	default:
		return bpf_pai_crypto_classify(call.name, sizeof(call.name), args[0]);
	}
}

#define PROGRAM(section, name, number)						\
	SEC(section) int in_##name(void *ctx)					\
	{									\
		if (call.program == number &&					\
		    (__u32)bpf_get_current_pid_tgid() == call.tid) {		\
			call.result = dispatch(call.args);			\
			call.program = P_NONE;					\
		}								\
		return 0;							\
	}

PROGRAM("raw_tp/sys_enter", raw_tp, P_RAW_TP)
PROGRAM("tp_btf/sys_enter", tp_btf, P_TP_BTF)
PROGRAM("tracepoint/raw_syscalls/sys_enter", tracepoint, P_TRACEPOINT)
PROGRAM("fentry/__task_pid_nr_ns", fentry, P_FENTRY)
PROGRAM("kprobe/__task_pid_nr_ns", kprobe, P_KPROBE)
PROGRAM("uprobe//proc/self/exe:probed", uprobe, P_UPROBE)
PROGRAM("perf_event", perf_event, P_PERF_EVENT)
PROGRAM("xdp", xdp, P_XDP)
PROGRAM("tc", tc, P_TC)
PROGRAM("socket", socket, P_SOCKET)
