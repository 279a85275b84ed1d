// SPDX-License-Identifier: GPL-2.0
/* The options that subcommands share: each has one spelling and one meaning. */
#include <limits.h>

#include "cmd/command.h"
#include "model/names.h"

#define CGROUP_ROOT	"/sys/fs/cgroup"
#define EXPLAINED	(TAKES_SCOPE | TAKES_CPUS | TAKES_ALGORITHM | TAKES_HALVES | TAKES_BUDGET)

/* In a key: its letter means something else to this subcommand. */
#define LONG_ONLY	0x2000

enum {
	KEY_JSON = 0x1000, KEY_CSV, KEY_FULL, KEY_ALGORITHM, KEY_LIB, KEY_EXCLUDE, KEY_BUDGET,
	KEY_USAGE
};

static const struct shared {
	unsigned int takes;
	struct argp_option option;
} shared[] = {
	{ TAKES_LIVE, { "duration", 'd', "TIME", 0, "Stop after TIME, such as 10, 0.5 or 5m" } },
	{ TAKES_JSON, { "format", 'f', "FORMAT", 0, "The report's format (table)" } },
	{ TAKES_JSON, { "json", KEY_JSON, NULL, 0, "The same as --format json" } },
	{ TAKES_CSV, { "csv", KEY_CSV, NULL, 0, "The same as --format csv" } },
	{ TAKES_CYCLONEDX, { "full", KEY_FULL, NULL, 0,
			     "Leave nothing out of the table, the CSV or the HTML page" } },
	{ TAKES_OUTPUT, { "output", 'o', "FILE", 0, "Write the report to FILE" } },
	{ TAKES_ALL, { "all", 'a', NULL, 0, "The whole machine, even with a command" } },
	{ TAKES_PID, { "pid", 'p', "PID", 0, "Only this process, with all its threads" } },
	{ TAKES_CGROUP, { "cgroup", 'G', "NAME", 0, "Only this cgroup, with those below it" } },
	{ TAKES_CPUS, { "cpu", 'C', "LIST", 0, "Only these CPUs, such as 0,2-3" } },
	{ TAKES_ALGORITHM, { "algorithm", KEY_ALGORITHM, "NAMES", 0,
			     "Only these algorithms, such as md5,sha-1,'xts(aes)',rsa" } },
	{ TAKES_USER, { "user", 'u', NULL, 0, "Count the crypto libraries too, or fail" } },
	{ TAKES_KERNEL_ONLY, { "kernel-only", 'k', NULL, 0, "Leave crypto libraries alone" } },
	{ TAKES_USER, { "lib", KEY_LIB, "PATH", 0,
			"Probe this library before any process maps it; may be repeated" } },
	{ TAKES_USER, { "exclude", KEY_EXCLUDE, "PATTERN", 0,
			"Put no probes into this program or cgroup; may be repeated" } },
	{ TAKES_BUDGET, { "max-overhead", KEY_BUDGET, "PERCENT", 0,
			  "Estimate where probes would slow a process by more than this" } },
	{ 0, { "verbose", 'v', NULL, 0, "Show libbpf's log" } },
	{ 0, { "help", 'h', NULL, 0, "Show this help", -1 } },
	{ 0, { "usage", KEY_USAGE, NULL, OPTION_HIDDEN } },
};

/* The same, with the keys that they have for this subcommand. */
static struct argp_option offered[ARRAY_SIZE(shared) + 1];
static const struct command *command;
static bool whole_machine, kernel_only;

static void parse_format(const char *arg)
{
	static const char *const names[] = { "table", "json", "csv", "cyclonedx", "html" }, *chosen;
	size_t nr = command->takes & TAKES_CYCLONEDX ? 5 : command->takes & TAKES_CSV ? 3 : 2;
	char *name = trim(xstrdup(arg)), *list = NULL;
	size_t i = 0;

	for (; i < nr && strcasecmp(name, names[i]); i++)
		append(&list, i + 1 < nr ? ", " : " or ", names[i]);
	if (i == nr)
		die_usage("--format wants %s, not '%s'", list, arg);
	if (chosen && chosen != names[i])
		die_usage("%s and %s exclude each other: choose one format", chosen, names[i]);
	chosen = names[i];
	options.format = i;
	free(list);
	free(name);
}

/* A comma between parentheses is part of a name. */
static void parse_algorithms(const char *list)
{
	for (const char *end = list; end; list = end ? end + 1 : NULL) {
		char *name;

		end = list;
		for (int depth = 0; *end && (depth > 0 || *end != ','); end++)
			depth += (*end == '(') - (*end == ')');
		name = trim(must(strndup(list, end - list)));
		if (!counters_named(name, options.algorithms))
			die_usage("--algorithm: '%s' is no single counter or family of them: 'perf list pai_crypto' has them",
				  name);
		free(name);
		end = *end ? end : NULL;
	}
	options.some_algorithms = true;
}

static void add_to(char ***list, size_t *nr, char *text)
{
	*list = grow(*list, *nr, sizeof(text));
	(*list)[(*nr)++] = text;
}

/* The module knows a cgroup by its path from the root, and a program by its real path. */
static void parse_exclude(const char *arg)
{
	char *pattern = trim(xstrdup(arg)), *real;

	if (!strncmp(pattern, CGROUP_ROOT "/", strlen(CGROUP_ROOT "/")))
		pattern += strlen(CGROUP_ROOT);
	for (size_t end = strlen(pattern); end && pattern[end - 1] == '/'; end--)
		pattern[end - 1] = '\0';
	if (!*pattern)
		die_usage("--exclude wants a program or a cgroup below the root, not '%s'", arg);
	add_to(&options.excludes, &options.nr_excludes, pattern);
	real = strchr(pattern, '/') ? realpath(pattern, NULL) : NULL;
	if (real)
		add_to(&options.excludes, &options.nr_excludes, real);
}

static void parse_budget(const char *arg)
{
	char *text = trim(xstrdup(arg)), *unit;
	double percent = strtod(text, &unit);

	if (!strcasecmp(text, "off"))
		percent = 0;
	else if (!(percent >= 0.1 && percent <= 100) || (*trim(unit) && strcmp(unit, "%")))
		die_usage("--max-overhead wants a percentage from 0.1 to 100, or off, not '%s'",
			  arg);
	options.budget = percent * 10000 + 0.5;
	free(text);
}

static void parse_scope(int key, const char *arg)
{
	if (options.pid || options.cgroup)
		die_usage("give one --pid or one --cgroup, and no more");
	if (key == 'p')
		options.pid = parse_number("--pid", arg, 1, INT_MAX);
	else
		options.cgroup = trim(xstrdup(arg));
}

/* The key that a shared option has everywhere. Dies if it cannot apply here. */
static int shared_key(int key)
{
	for (size_t i = 0; offered[i].name; i++) {
		const struct shared *option = shared;

		if (offered[i].key != key)
			continue;
		while (option->option.name != offered[i].name)
			option++;
		for (size_t j = 0; option->takes & ~command->takes; j++)
			if (command->refusals[j].options & option->takes)
				die_usage("--%s cannot apply to %s: %s", offered[i].name,
					  command->name, command->refusals[j].reason);
		return option->option.key;
	}
	return key;
}

static error_t parse_shared(int key, char *arg, struct argp_state *state)
{
	key = shared_key(key);
	if (key == 'd')
		options.duration_ns = parse_duration_ns("--duration", arg);
	else if (key == 'f' || key == KEY_JSON || key == KEY_CSV)
		parse_format(arg ?: key == KEY_JSON ? "json" : "csv");
	else if (key == KEY_FULL)
		options.full = true;
	else if (key == 'o')
		options.output = strcmp(arg, "-") ? arg : NULL;
	else if (key == 'a')
		whole_machine = true;
	else if (key == 'p' || key == 'G')
		parse_scope(key, arg);
	else if (key == 'C')
		cpus_parse(arg, &options.cpus);
	else if (key == KEY_ALGORITHM)
		parse_algorithms(arg);
	else if (key == 'u')
		options.user = true;
	else if (key == 'k')
		kernel_only = true;
	else if (key == KEY_LIB)
		add_to(&options.libs, &options.nr_libs, arg);
	else if (key == KEY_EXCLUDE)
		parse_exclude(arg);
	else if (key == KEY_BUDGET)
		parse_budget(arg);
	else if (key == 'v')
		verbose = true;
	else if (key == 'h' || key == KEY_USAGE)
		argp_state_help(state, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG |
				ARGP_HELP_DOC | ARGP_HELP_EXIT_OK);
	else if (key == ARGP_KEY_ARG)
		die_usage("unexpected argument '%s'%s", arg,
			  command->takes & TAKES_LIVE ? ": put -- before a command to run" : "");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* Returns how many arguments are ours. */
static int split_command(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--"))
			continue;
		if (i + 1 == argc)
			die_usage("a command to run must follow --");
		options.command = &argv[i + 1];
		return i;
	}
	return argc;
}

static bool is_own_letter(int key)
{
	for (const struct argp_option *own = command->argp.options; own && own->name; own++)
		if (own->key == key)
			return true;
	return key == command->letter.key;
}

static void offer_options(void)
{
	struct argp_option *next = offered;

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++) {
		if (shared[i].takes & ~command->takes & ~EXPLAINED)
			continue;
		*next = shared[i].option;
		if (shared[i].takes & ~command->takes)
			next->flags |= OPTION_HIDDEN;
		if (command->letter.name && !strcmp(next->name, command->letter.name))
			next->key = command->letter.key;
		else if (is_own_letter(next->key))
			next->key |= LONG_ONLY;
		next++;
	}
}

static void settle_options(void)
{
	if (kernel_only && (options.user || options.nr_libs))
		die_usage("%s and --kernel-only exclude each other: choose one",
			  options.user ? "--user" : "--lib");
	if (command->takes & USER_BY_DEFAULT) {
		options.user_optional = !options.user && command->takes & TAKES_KERNEL_ONLY;
		options.user = !kernel_only;
	} else if (!options.user && (options.nr_excludes || options.nr_libs)) {
		die_usage("%s, and so needs --user", options.nr_libs ? "--lib probes a library" :
			  "--exclude keeps probes out of programs");
	}
	options.exact = !(command->takes & TAKES_BUDGET);
	options.tree = command->takes & SCOPE_IS_COMMAND && options.command && !whole_machine &&
		       !options.pid && !options.cgroup;
	options.some_cpus = cpus_next(&options.cpus, -1) >= 0;
	if (!options.some_cpus)
		memset(options.cpus.has, true, cpus_possible());
}

void options_parse(const struct command *chosen, int argc, char **argv)
{
	struct argp shared_argp = { offered, parse_shared };
	struct argp_child children[] = { { &chosen->argp }, { &shared_argp }, {} };
	struct argp root = { .children = children };

	command = chosen;
	offer_options();
	if (command->takes & TAKES_LIVE)
		argc = split_command(argc, argv);
	options.name = command->name;
	argv[0] = xasprintf("paicrypt %s", command->name);
	argp_err_exit_status = EXIT_USAGE;
	if (argp_parse(&root, argc, argv, ARGP_NO_HELP, NULL, NULL))
		exit(EXIT_USAGE);
	settle_options();
}
