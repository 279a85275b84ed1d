// SPDX-License-Identifier: GPL-2.0
/* paicrypt check: is this machine ready, and what to do where it is not. */
#include <stdarg.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/command.h"
#include "source/self_test/self_test.h"
#include "sys/coverage.h"

#define KEY_SELF_TEST 0x100
#define LINUX(major, minor) ((major) * 1000 + (minor))

/* With LIMITED, some things work; with FAILED, counts would be missing. */
enum result { OK, LIMITED, FAILED };

static const char *const result_names[] = { "ok", "limited", "failed" };

static struct json_object *checks, *self_tests;
static bool wants_self_test;
static unsigned int outcomes[WRONG + 1];
static enum result worst;
static struct utsname machine;
static int version;

static void __attribute__((format(printf, 4, 5)))
found(const char *check, enum result result, const char *remedy, const char *format, ...)
{
	struct json_object *row = json_add_object(checks, NULL);
	char detail[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(detail, sizeof(detail), format, args);
	va_end(args);
	json_add_text(row, "check", check);
	json_add_text(row, "result", result_names[result]);
	json_add_text(row, "detail", detail);
	json_add_text(row, "remedy", remedy);
	if (result > worst)
		worst = result;
}

static bool file_has(const char *path, const char *word)
{
	char *text = read_text(path);
	bool has = text && strstr(text, word);

	free(text);
	return has;
}

static void check_kernel(void)
{
	if (version < LINUX(6, 1))
		found("kernel", FAILED, "boot Linux 6.1 or later", "%s is too old",
		      machine.release);
	else if (kernel_is_locked_down("confidentiality"))
		found("kernel", LIMITED, "boot with lockdown=integrity",
		      "%s, under lockdown: no cgroups, latency or AF_ALG binds", machine.release);
	else
		found("kernel", OK, NULL, "%s", machine.release);
}

static bool module_installed(void)
{
	char *path = xasprintf("/lib/modules/%s/modules.dep", machine.release);
	bool installed = file_has(path, "/pai_crypto.ko");

	free(path);
	return installed;
}

static void check_module(void)
{
	if (!kernel_lacks(NEED_MODULE))
		found("module", OK, NULL, "loaded");
	else if (!module_installed())
		found("module", FAILED,
		      "install pai-crypto-dkms and this kernel's headers, then run 'sudo modprobe pai_crypto'",
		      "not loaded, and not installed for this kernel");
	else if (kernel_is_locked_down("integrity") || kernel_is_locked_down("confidentiality") ||
		 file_has("/sys/module/module/parameters/sig_enforce", "Y"))
		found("module", FAILED,
		      "enrol DKMS's key with 'sudo mokutil --import /var/lib/dkms/mok.pub', reboot, and run 'sudo modprobe pai_crypto'",
		      "not loaded, and this kernel takes only signed modules");
	else
		found("module", FAILED, "run 'sudo modprobe pai_crypto'", "not loaded");
}

static void check_btf(void)
{
	if (kernel_lacks(NEED_BTF))
		found("BTF", LIMITED, "boot a kernel with CONFIG_DEBUG_INFO_BTF",
		      "the kernel has none: no top, cgroups or latency");
	else if (kernel_lacks(NEED_MODULE))
		found("BTF", OK, NULL, "the kernel has it; the module's shows once it is loaded");
	else if (kernel_lacks(NEED_KFUNCS))
		found("BTF", LIMITED, version < LINUX(6, 12) ? "boot Linux 6.12 or later" :
		      "install pahole, then rebuild the module while this kernel runs, and reload it",
		      "the module has none: no top, cgroups or latency");
	else
		found("BTF", OK, NULL, "the kernel and the module have it");
}

static void check_perf(void)
{
	char *path = xstrdup(getenv("PATH") ?: "/usr/bin"), *rest = path, *dir, *perf = NULL;

	while (!perf && (dir = strsep(&rest, ":"))) {
		perf = xasprintf("%s/perf", dir);
		if (access(perf, X_OK)) {
			free(perf);
			perf = NULL;
		}
	}
	if (perf)
		found("perf", OK, NULL, "%s", perf);
	else
		found("perf", LIMITED, "install linux-perf",
		      "not on PATH: no perf stat, record or report");
	free(perf);
	free(path);
}

/* The event stays open, so that the sources show how attaching went. */
static void check_permissions(void)
{
	struct perf_event_attr attr = { .config = PAI_CRYPTO_ALL, .disabled = 1 };
	char *level = read_text("/proc/sys/kernel/perf_event_paranoid");

	if (!level)
		found("permissions", FAILED, "boot a kernel with CONFIG_PERF_EVENTS",
		      "cannot read perf_event_paranoid: %m");
	else if (kernel_lacks(NEED_ROOT))
		found("permissions", FAILED, "run paicrypt and perf with sudo",
		      "not root; perf_event_paranoid is %s", level);
	else if (!kernel_lacks(NEED_MODULE) && pmu_open(&attr, 0, -1, -1, 0) < 0)
		found("permissions", FAILED, "run outside any container, and see what dmesg says",
		      "root, but an event does not open: %m");
	else
		found("permissions", OK, NULL, "root; perf_event_paranoid is %s", level);
	free(level);
}

static void check_kernel_coverage(void)
{
	char *failed = sources_list(true), *uncovered = sources_list(false);

	if (failed)
		found("coverage", FAILED, "dmesg says why", "hooks would not attach to %s", failed);
	else
		found("coverage", OK, NULL, "the kernel's crypto%s%s", uncovered ? ", except " : "",
		      uncovered ?: "");
	free(uncovered);
	free(failed);
}

static void check_user_coverage(void)
{
	struct crypto_uses uses = {};
	int hidden = crypto_survey(&(struct feed_scope){}, &uses);
	size_t libraries = 0, uncounted = 0;

	/* Every machine has files with crypto of their own, such as liblzma. */
	for (size_t i = 0; i < uses.nr; i++) {
		libraries += !uses.use[i].present;
		uncounted += !uses.use[i].present && uses.use[i].reason;
	}
	if (kernel_lacks(NEED_PROBES))
		found("libraries", LIMITED, "'sudo paicrypt attach' says what is lacking",
		      "none can be probed");
	else if (uncounted)
		found("libraries", LIMITED, "'sudo paicrypt coverage' lists them",
		      "%zu of %zu in running programs cannot be counted", uncounted, libraries);
	else if (hidden)
		found("libraries", LIMITED, "run 'sudo paicrypt coverage'",
		      "not every process could be looked into");
	else
		found("libraries", OK, NULL, "no running program has one that cannot be counted");
	crypto_uses_free(&uses);
}

static void take_verdict(const char *half, const char *name, const struct verdict *verdict)
{
	static const char *const names[] = {
		[NOT_TESTABLE] = "not testable", [EXACT] = "exact", [WRONG] = "wrong"
	};
	struct json_object *row = json_add_object(self_tests, NULL);

	json_add_text(row, "half", half);
	json_add_text(row, "name", name);
	json_add_text(row, "result", names[verdict->outcome]);
	json_add_text(row, "detail", verdict->detail);
	outcomes[verdict->outcome]++;
}

static void self_test(void)
{
	const char *lack = kernel_lacks(NEED_ROOT | NEED_MODULE);

	if (lack) {
		found("self-test", FAILED, lack, "not run");
		return;
	}
	self_test_kernel(take_verdict);
	self_test_libraries(take_verdict);
	if (outcomes[WRONG])
		found("self-test", FAILED,
		      "do not trust what is wrong, and report this output with that of dmesg",
		      "%u exact, %u wrong, %u not testable", outcomes[EXACT], outcomes[WRONG],
		      outcomes[NOT_TESTABLE]);
	else
		found("self-test", OK, NULL, "%u exact, none wrong, %u not testable",
		      outcomes[EXACT], outcomes[NOT_TESTABLE]);
}

static void print_self_test(FILE *out)
{
	struct json_object *row;

	json_for_each(row, self_tests)
		fprintf(out, "%-6s %-21s %-12s  %s\n", member_text(row, "half"),
			member_text(row, "name"), member_text(row, "result"),
			member_text(row, "detail"));
	if (json_object_array_length(self_tests))
		fputc('\n', out);
}

static void print_text(FILE *out)
{
	static const char *const verdicts[] = {
		"Ready.", "Ready, within these limits.", "Not ready."
	};
	struct json_object *row;

	if (self_tests)
		print_self_test(out);
	json_for_each(row, checks) {
		fprintf(out, "%-12s %-8s %s\n", member_text(row, "check"),
			member_text(row, "result"), member_text(row, "detail"));
		if (member(row, "remedy"))
			fprintf(out, "%-21s -> %s\n", "", member_text(row, "remedy"));
	}
	fprintf(out, "%s\n", verdicts[worst]);
}

static int check_run(void)
{
	struct json_object *report = json_report();
	FILE *out = command_begin(0);
	int major = 0, minor = 0;

	uname(&machine);
	if (sscanf(machine.release, "%d.%d", &major, &minor) == 2)
		version = LINUX(major, minor);
	checks = json_add_array(report, "checks");
	check_kernel();
	check_module();
	check_btf();
	check_perf();
	check_permissions();
	if (!kernel_lacks(NEED_MODULE)) {
		check_kernel_coverage();
		check_user_coverage();
	}
	if (wants_self_test) {
		self_tests = json_add_array(report, "self_test");
		self_test();
	}

	json_add_bool(report, "ready", worst != FAILED);
	if (options.format == FORMAT_JSON) {
		json_print(out, report, NULL, NULL);
	} else {
		print_text(out);
		json_object_put(report);
	}
	return command_end(out, worst == FAILED ? EXIT_FAILURE : EXIT_SUCCESS);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	wants_self_test |= key == KEY_SELF_TEST;
	return key == KEY_SELF_TEST ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option option_list[] = {
	{ "self-test", KEY_SELF_TEST, NULL, 0,
	  "Do work of known size in the kernel and in each library, and compare the counts" },
	{}
};

static const struct command check = {
	.name = "check",
	.summary = "Say whether this machine is ready, and what to do if not",
	.takes = TAKES_JSON | TAKES_OUTPUT,
	.refusals = { { -1, "it counts nothing, and judges the whole machine" } },
	.argp = {
		option_list, parse_option,
		.doc = "Check the kernel, the module, BTF, perf, permissions and coverage.\n"
		       "Exit with 1 if any check fails.\n"
		       "\vExamples:\n  sudo paicrypt check\n  sudo paicrypt check --self-test",
	},
	.run = check_run,
};

REGISTER_COMMAND(check);
