// SPDX-License-Identifier: GPL-2.0
/* Run latency.bpf.c on those of its functions that this kernel has, and read its rows. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "model/gap.h"
#include "model/options.h"
#include "source/latency/latency.skel.h"
#include "source/latency/timings.h"
#include "sys/kernel.h"

#define KEYS "algorithm timed_mac kernel_name driver call timed / size"

/* The kernel's own, which arm64 gives for a function that cannot be traced. */
#define ENOTSUPP 524

static const char *const call_names[] = {
	[LATENCY_ENCRYPT] = "encrypt",
	[LATENCY_DECRYPT] = "decrypt",
	[LATENCY_UPDATE] = "update",
	[LATENCY_FINAL] = "final",
	[LATENCY_DIGEST] = "digest",
	[LATENCY_SIGN] = "sign",
	[LATENCY_VERIFY] = "verify",
	[LATENCY_KEYGEN] = "keygen",
	[LATENCY_AGREE] = "agree",
	[LATENCY_GENERATE] = "generate",
};

static struct latency_bpf *skeleton;

/* The kernel function of the program enter_FUNCTION or leave_FUNCTION, or NULL. */
static const char *target(const struct bpf_program *program)
{
	if (program == skeleton->progs.forget_interrupts)
		return NULL;
	return strchr(bpf_program__name(program), '_') + 1;
}

static bool is_entry(const struct bpf_program *program)
{
	return bpf_program__expected_attach_type(program) == BPF_TRACE_FENTRY;
}

/*
 * Where a function of the API is inline, a module that takes its address has a local copy.
 * BTF lists that, but the kernel refuses to trace it; what it calls is timed. Ask only after
 * a refusal, since a module's GPL exports look local too.
 */
static bool is_local_copy(const char *function)
{
	char *symbols = read_text("/proc/kallsyms"), *line = xasprintf(" t %s\t[", function);
	bool found = symbols && strstr(function, "crypto_") == function && strstr(symbols, line);

	free(line);
	free(symbols);
	return found;
}

static void link_up(const struct bpf_program *program, struct bpf_link **link)
{
	int error;

	*link = bpf_program__attach(program);
	error = errno;
	if (*link || ((error == EINVAL || error == ENOTSUPP) && target(program) &&
		      is_local_copy(target(program))))
		return;
	errno = error;
	die_bpf("attach to the crypto API");
}

void timings_attach(void)
{
	struct bpf_program *program;

	skeleton = latency_bpf__open();
	if (!skeleton)
		die_bpf("open the BPF programs");
	bpf_object__for_each_program(program, skeleton->obj)
		if (target(program) && !bpf_program__set_attach_target(program, 0, target(program)))
			bpf_program__set_autoload(program, true);
	if (latency_bpf__load(skeleton))
		die_bpf("load the BPF programs");
	for (int i = 0; i < skeleton->skeleton->prog_cnt; i++) {
		const struct bpf_prog_skeleton *slot = &skeleton->skeleton->progs[i];

		if (bpf_program__autoload(*slot->prog))
			link_up(*slot->prog, slot->link);
	}
}

void timings_start(void)
{
	skeleton->bss->watching = true;
}

/* The module classifies only ciphers, AEADs and hashes by name. */
static __u64 counters_of(const char *name, __u32 call, __u64 classified)
{
	switch (call) {
	case LATENCY_GENERATE:
		return PAI_DRBG;
	case LATENCY_KEYGEN:
	case LATENCY_AGREE:
		return strstr(name, "ecdh") ? PAI_ECDH : PAI_DH;
	case LATENCY_SIGN:
	case LATENCY_VERIFY:
		if (strstr(name, "rsa"))
			return PAI_RSA_SIGN;
		if (strstr(name, "ecdsa"))
			return PAI_ECDSA_SIGN;
		if (strstr(name, "mldsa"))
			return PAI_ML_DSA_SIGN;
		return strstr(name, "ecrdsa") ? PAI_ECRDSA_SIGN : PAI_OTHER_SIGN;
	default:
		return strcmp(name, "rsa") ? classified : PAI_RSA_ENC;
	}
}

static struct usage usage_of(const struct latency_key *key, const struct latency_row *rows)
{
	struct usage usage = {
		.name = "chacha20poly1305", .driver = "lib/crypto",
		.call = call_names[key->call], .queued = key->queued,
	};
	__u64 counters = *key->driver ? 0 : PAI_CHACHA20_POLY1305_ENC;

	if (*key->driver) {
		for (int cpu = 1; cpu < cpus_possible() && !*rows->name; cpu++)
			rows++;
		usage.name = rows->name;
		usage.driver = key->driver;
		counters = counters_of(rows->name, key->call, rows->counters);
	}
	/* An AEAD that only authenticates has just the MAC. */
	usage.counter = counters & 0xffff ?: counters >> 16;
	if (counters & 0xffff) {
		usage.mac = counters >> 16;
		usage.counter += key->call == LATENCY_DECRYPT || key->call == LATENCY_VERIFY ||
				 key->call == LATENCY_KEYGEN;
	}
	return usage;
}

/* The sums go with the first bucket. */
static void add_row(struct group *drivers, struct usage usage, const struct latency_row *row)
{
	struct usage sums = usage;

	sums.errors = row->errors;
	sums.bytes = row->bytes;
	sums.ns = row->ns;
	sums.max_ns = row->max_ns;
	for (int i = 0; i < LATENCY_BUCKETS; i++) {
		sums.size = 1ULL << i;
		sums.ops = row->buckets[i];
		if (!sums.ops)
			continue;
		group_add(drivers, &sums);
		sums = usage;
	}
}

static void read_rows(struct group *drivers)
{
	struct latency_row *rows = xcalloc(cpus_possible(), sizeof(*rows));
	int map = bpf_map__fd(skeleton->maps.rows);
	struct latency_key key, *last = NULL;

	for (; !bpf_map_get_next_key(map, last, &key); last = &key) {
		struct usage usage;

		if (bpf_map_lookup_elem(map, &key, rows))
			die_bpf("read the timings");
		usage = usage_of(&key, rows);
		/* Checksums pass through the same functions, and have no counter. */
		if (usage.counter &&
		    (wants_counter(usage.counter) || (usage.mac && wants_counter(usage.mac))))
			for (int cpu = 0; cpu < cpus_possible(); cpu++)
				add_row(drivers, usage, &rows[cpu]);
	}
	free(rows);
}

/* A fresh object sees the modules that are loaded now. */
static const char **late_functions(void)
{
	struct latency_bpf *fresh = latency_bpf__open();
	const char **late = NULL;
	struct bpf_program *program;
	size_t nr = 0;

	if (!fresh)
		die_bpf("open the BPF programs");
	bpf_object__for_each_program(program, skeleton->obj) {
		if (bpf_program__autoload(program) || !is_entry(program) ||
		    bpf_program__set_attach_target(fresh->progs.enter_rsa_enc, 0, target(program)))
			continue;
		late = grow(late, nr, sizeof(*late));
		late[nr++] = target(program);
	}
	late = grow(late, nr, sizeof(*late));
	late[nr] = NULL;
	latency_bpf__destroy(fresh);
	return late;
}

void timings_stop(struct timings *timings)
{
	skeleton->bss->watching = false;
	*timings = (struct timings){ .lost = skeleton->bss->lost + skipped_runs(skeleton->obj) };
	timings->drivers = group_new(levels_of(KEYS));
	read_rows(timings->drivers);
	group_sort(timings->drivers, "runtime_ns");
	timings->late = late_functions();
	if (timings->lost)
		gap_add("lost", "calls",
			"about %llu calls were not timed; their inner calls may show instead, such as MD5 for an HMAC_MD5",
			timings->lost);
	for (const char **function = timings->late; *function; function++)
		gap_add("source", *function,
			"%s was not timed, because its module was loaded after the start: run again",
			*function);
}
