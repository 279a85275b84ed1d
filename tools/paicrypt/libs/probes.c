// SPDX-License-Identifier: GPL-2.0
/* The module's device for probes. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/code.h"
#include "libs/probes.h"
#include "libs/procs.h"
#include "model/options.h"

#define TIMED_CALLS 400

/* They read a program's code and run a translation of it, breakpoints and all. */
static const char *const interpreters[] = {
	"memcheck-*-linux", "cachegrind-*-linux", "callgrind-*-linux", "helgrind-*-linux",
	"drd-*-linux", "massif-*-linux", "dhat-*-linux", "lackey-*-linux", "none-*-linux",
	"exp-*-linux", "qemu-x86_64*", "qemu-aarch64*", "box64", "FEX*", "libdynamorio.so*",
	"rosetta",
};

/* To be freed. */
static char *join_patterns(struct pai_crypto_scope *scope)
{
	char *patterns;
	size_t size;
	FILE *out = must(open_memstream(&patterns, &size));

	for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++)
		fprintf(out, "%s%c", interpreters[i], 0);
	for (size_t i = 0; i < options.nr_excludes; i++)
		fprintf(out, "%s%c", options.excludes[i], 0);
	fclose(out);
	scope->nr_interpreters = ARRAY_SIZE(interpreters);
	scope->patterns_size = size;
	scope->patterns = (uintptr_t)patterns;
	return patterns;
}

static void say_why_not(const struct feed_scope *scope)
{
	if (errno == EUSERS)
		say("cannot probe libraries: %d feeds are running already", PAI_CRYPTO_MAX_FEEDS);
	else if (errno == E2BIG)
		say("the patterns of --exclude take over %d bytes", PAI_CRYPTO_MAX_PATTERNS_SIZE);
	else if (errno == ESRCH && scope->pid)
		say("no such process: %d", scope->pid);
	else if (errno == EPROTONOSUPPORT)
		say("the loaded module is of another version than paicrypt: reload it");
	else
		say("cannot probe libraries: %m; dmesg may say why");
}

static bool start(int device, const struct feed_scope *scope)
{
	struct pai_crypto_scope asked = {
		.version = PAI_CRYPTO_PROBES_VERSION,
		.kind = scope->tree ? PAI_CRYPTO_SCOPE_COMMAND :
			scope->pid ? PAI_CRYPTO_SCOPE_PROCESS :
			scope->cgroup ? PAI_CRYPTO_SCOPE_CGROUP : PAI_CRYPTO_SCOPE_MACHINE,
		.target = scope->cgroup ? procs_open_cgroup(scope->cgroup) : scope->pid,
		.command = scope->command,
		.budget = options.budget,
		.flags = options.details ? PAI_CRYPTO_SCOPE_DETAILS : 0,
	};
	char *patterns;
	bool started;

	if (asked.target < 0)
		return false;
	patterns = join_patterns(&asked);
	started = !ioctl(device, PAI_CRYPTO_IOC_START, &asked);
	if (!started)
		say_why_not(scope);
	if (scope->cgroup)
		close(asked.target);
	free(patterns);
	return started;
}

int probes_open(const struct feed_scope *scope)
{
	int device = open(PAI_CRYPTO_PROBES_DEVICE, O_RDONLY | O_CLOEXEC);

	if (device < 0) {
		say("cannot open %s: %m", PAI_CRYPTO_PROBES_DEVICE);
	} else if (!start(device, scope)) {
		close(device);
		device = -1;
	}
	return device;
}

char *probes_add(int device, int fd, const struct finding *finding, bool named)
{
	const struct rules *rules = &finding->rules;
	struct pai_crypto_library library = {
		fd, (named ? PAI_CRYPTO_LIBRARY_NAMED : 0) |
		(finding->caveat || finding->present ? PAI_CRYPTO_LIBRARY_PARTIAL : 0),
		finding->code_start, finding->code_size,
		rules->nr_probes, rules->nr_steps, rules->nr_values, rules->nr_frames,
		(uintptr_t)rules->probes, (uintptr_t)rules->steps, (uintptr_t)rules->values,
		(uintptr_t)rules->frames,
	};

	snprintf(library.name, sizeof(library.name), "%s", finding->library ?: "");
	snprintf(library.shunned, sizeof(library.shunned), "%s", finding->shunned ?: "");
	if (!ioctl(device, PAI_CRYPTO_IOC_ADD, &library))
		return NULL;
	if (errno == EMFILE)
		return xasprintf("the limit of %d probed libraries is reached",
				 PAI_CRYPTO_MAX_LIBRARIES);
	if (errno == EEXIST)
		return xstrdup("the kernel may still hold a probe of the file that was there before");
	if (errno == ESTALE || errno == ETXTBSY)
		return xstrdup("it changed while it was being read");
	return xasprintf("the kernel cannot probe it: %m");
}

char *probes_arm(int device)
{
	return ioctl(device, PAI_CRYPTO_IOC_ARM) ? xasprintf("the kernel cannot probe it: %m") :
						   NULL;
}

bool probes_time(int device)
{
	void (*const functions[])(void) = { code_emulated, code_stepped };

	for (int stepped = 0; stepped < 2; stepped++) {
		struct pai_crypto_timing timing = { (uintptr_t)functions[stepped], stepped };

		if (ioctl(device, PAI_CRYPTO_IOC_TIME, &timing))
			return false;
		for (int i = 0; i < TIMED_CALLS; i++) {
			if (stepped)
				code_stepped();
			else
				code_emulated();
		}
	}
	return !ioctl(device, PAI_CRYPTO_IOC_TIME, &(struct pai_crypto_timing){});
}
