// SPDX-License-Identifier: GPL-2.0
/* The process that parses an untrusted file. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <locale.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "sys/sandbox.h"

/* No account has this ID, so no other process may send ours a signal. */
#define NO_USER		65533
#define EXIT_UNCONFINED	100
#define TEXT_OF(macro)	QUOTED(macro)
#define QUOTED(words)	#words

static const int allowed[] = {
	SCMP_SYS(pread64), SCMP_SYS(write), SCMP_SYS(fstat), SCMP_SYS(brk), SCMP_SYS(mmap),
	SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(mprotect), SCMP_SYS(madvise),
	SCMP_SYS(exit_group),
};

/* Leaves the file as standard input, and the pipe as standard output. */
static bool keep_only(int file, int pipe)
{
	return dup2(file, STDIN_FILENO) >= 0 && dup2(pipe, STDOUT_FILENO) >= 0 &&
	       !close_range(STDERR_FILENO, ~0U, 0);
}

/* The filter then keeps it from undoing any of these. */
static bool set_limits(void)
{
	const struct rlimit memory = { SANDBOX_MEMORY_MIB << 20, SANDBOX_MEMORY_MIB << 20 };
	sigset_t none;

	sigemptyset(&none);
	signal(SIGALRM, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	alarm(SANDBOX_SECONDS);
	/* Where that would raise the limit, the lower one stays. */
	return !setrlimit(RLIMIT_DATA, &memory) || errno == EPERM;
}

/* An ordinary user cannot become another, and has no capabilities to lose. */
static bool drop_privilege(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (!setgroups(0, NULL) && !setgid(NO_USER) && setuid(NO_USER))
		return false;
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_DUMPABLE, 0);
}

/* The last two are how libelf looks at its descriptor. */
static bool filter_calls(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int err = !filter;

	for (size_t i = 0; !err && i < ARRAY_SIZE(allowed); i++)
		err = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
	return !err &&
	       !seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(newfstatat), 2,
				 SCMP_A0_32(SCMP_CMP_EQ, STDIN_FILENO),
				 SCMP_A3_32(SCMP_CMP_EQ, AT_EMPTY_PATH)) &&
	       !seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1,
				 SCMP_A1_32(SCMP_CMP_EQ, F_GETFD)) &&
	       !seccomp_load(filter);
}

static __attribute__((noreturn)) void run(int fd, int pipe, parse_fn parse, const void *question)
{
	FILE *answer;

	prctl(PR_SET_NAME, "paicrypt-parse");
	/* Symbols are bytes, and matching them as UTF-8 is many times slower. */
	uselocale(newlocale(LC_ALL_MASK, "C", NULL));
	answer = keep_only(fd, pipe) ? fdopen(STDOUT_FILENO, "w") : NULL;
	/* On a kernel without seccomp it still has no privilege. */
	if (!answer || !set_limits() || !drop_privilege() ||
	    (prctl(PR_GET_SECCOMP) >= 0 && !filter_calls()))
		_exit(EXIT_UNCONFINED);
	parse(STDIN_FILENO, question, answer);
	_exit(fflush(answer) ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* It stops at the limit, and the writer then fails. */
static void collect(int pipe, struct answer *answer)
{
	FILE *all = must(open_memstream(&answer->bytes, &answer->size));
	char chunk[1 << 16];
	ssize_t got;

	while (ftell(all) < SANDBOX_ANSWER_MIB << 20 &&
	       (got = TEMP_FAILURE_RETRY(read(pipe, chunk, sizeof(chunk)))) > 0)
		fwrite(chunk, 1, got, all);
	fclose(all);
	close(pipe);
}

static const char *fault_of(pid_t parser)
{
	int status;

	if (parser < 0 || TEMP_FAILURE_RETRY(waitpid(parser, &status, 0)) < 0)
		return "no process could be started to parse it";
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return "parsing it took over " TEXT_OF(SANDBOX_SECONDS) " seconds";
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_UNCONFINED)
		return "its parser could not give up its privilege";
	return status ? "its parser crashed or passed a limit of size" : NULL;
}

const char *sandbox_parse(int fd, parse_fn parse, const void *question, struct answer *answer)
{
	int ends[2] = { -1, -1 };
	pid_t parser = pipe2(ends, O_CLOEXEC) ? -1 : fork();

	if (!parser)
		run(fd, ends[1], parse, question);
	close(ends[1]);
	collect(ends[0], answer);
	return fault_of(parser);
}
