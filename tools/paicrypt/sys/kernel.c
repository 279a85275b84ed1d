// SPDX-License-Identifier: GPL-2.0
/* What we need of the kernel: privilege, the PMU, and BPF. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/kernel.h"
#include "uapi/linux/pai_crypto.h"
#include "uapi/linux/pai_crypto_probes.h"

const char *kernel_lacks(unsigned int needs)
{
	if (needs & NEED_ROOT && geteuid())
		return "this needs root: run it with sudo";
	if (needs & NEED_MODULE && access(PMU_DIR, F_OK))
		return "the pai_crypto module is not loaded: run 'sudo modprobe pai_crypto'";
	if (needs & (NEED_BTF | NEED_KFUNCS) && access("/sys/kernel/btf/vmlinux", F_OK))
		return "this kernel has no BTF: boot one with CONFIG_DEBUG_INFO_BTF, or use perf";
	if (needs & NEED_KFUNCS && access("/sys/kernel/btf/pai_crypto", F_OK))
		return "the module has no BTF, so no kfuncs: build it with pahole, on Linux 6.12+";
	if (needs & NEED_PROBES && access(PAI_CRYPTO_PROBES_DEVICE, F_OK))
		return "the module has no " PAI_CRYPTO_PROBES_DEVICE
		       ": reload it after an upgrade; "
		       "it needs CONFIG_UPROBES, CONFIG_MEMCG and CONFIG_FSNOTIFY";
	return NULL;
}

void kernel_require(unsigned int needs)
{
	const char *lack = kernel_lacks(needs);

	if (lack)
		die("%s", lack);
}

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags)
{
	attr->size = sizeof(*attr);
	return syscall(SYS_perf_event_open, attr, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
}

int pmu_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group, unsigned long flags)
{
	char *type = read_text(PMU_DIR "/type");

	if (!type)
		return -1;
	attr->type = atoi(type);
	free(type);
	return perf_open(attr, pid, cpu, group, flags);
}

/* Any task's event would slow every context switch. A CPU's holds on even if the CPU goes. */
int pmu_hold(bool kernel)
{
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_ALL,
		.disabled = 1,
		.exclude_kernel = !kernel,
	};
	int fd = pmu_open(&attr, -1, sched_getcpu(), -1, 0);

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		die("cannot open a pai_crypto event: %m; run as root, outside any container");
	if (fd < 0)
		die("cannot open a pai_crypto event: %m; dmesg says why");
	return fd;
}

struct perf_reading perf_read(int fd)
{
	struct perf_reading reading = {};

	if (read(fd, &reading, sizeof(reading)) <= 0)
		die("cannot read a perf event: %m");
	return reading;
}

bool perf_has_ended(int fd)
{
	__u64 before = perf_read(fd).time_enabled;

	if (perf_read(fd).time_enabled != before)
		return false;
	/* The clock may be coarse. */
	usleep(20000);
	return perf_read(fd).time_enabled == before;
}

__u64 pmu_missed(const struct cpus *cpus)
{
	struct perf_event_attr attr = {
		.config = PAI_CRYPTO_MISSED,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
	};
	static int events[MAX_CPUS];
	static __u64 of_ended;
	__u64 of_open = 0;

	for_each_cpu(cpu, cpus) {
		if (events[cpu] > 0) {
			if (!perf_has_ended(events[cpu])) {
				of_open += perf_read(events[cpu]).count;
				continue;
			}
			of_ended += perf_read(events[cpu]).count;
			close(events[cpu]);
		}
		events[cpu] = pmu_open(&attr, -1, cpu, -1, 0);
		if (events[cpu] < 0 && errno != ENODEV)
			die("cannot open CRYPTO_MISSED on CPU %d: %m", cpu);
	}
	return of_ended + of_open;
}

bool kernel_is_locked_down(const char *level)
{
	int error = errno;
	char *levels = read_text("/sys/kernel/security/lockdown");
	const char *chosen = levels ? strchr(levels, '[') : NULL;
	bool is = chosen && !strncmp(chosen + 1, level, strlen(level));

	free(levels);
	errno = error;
	return is;
}

void die_bpf(const char *what)
{
	/* The verifier then only says that it knows no such helper. */
	if (kernel_is_locked_down("confidentiality"))
		die("cannot %s: this kernel's lockdown keeps BPF from reading its memory", what);
	if (errno == EPERM)
		die("cannot %s: %m; run as root, outside any container and kernel lockdown", what);
	die("cannot %s: %m%s", what, verbose ? "" : "; --verbose shows libbpf's log");
}

__u64 skipped_runs(const struct bpf_object *object)
{
	struct bpf_program *program;
	__u64 skipped = 0;

	bpf_object__for_each_program(program, object) {
		struct bpf_prog_info info = {};
		__u32 size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			skipped += info.recursion_misses;
	}
	return skipped;
}

bool run_on_cpu(const struct bpf_program *program, int cpu, __u64 argument)
{
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.ctx_in = &argument,
		.ctx_size_in = sizeof(argument),
		.flags = BPF_F_TEST_RUN_ON_CPU,
		.cpu = cpu,
	};

	while (!bpf_prog_test_run_opts(bpf_program__fd(program), &run))
		if ((int)run.retval != -EAGAIN)
			return true;
	if (errno != ENXIO)
		die_bpf("run a BPF program on each CPU");
	return false;
}
