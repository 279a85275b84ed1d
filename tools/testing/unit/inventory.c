// SPDX-License-Identifier: GPL-2.0
/* What only a live watch has: counts beside details, and a monitor. Also owners and strengths. */
#include "model/monitor.h"
#include "model/service.h"
#include "model/strength.h"
#include "source/policy/load.h"
#include "unit.h"

#define ID	"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define SECOND	NSEC_PER_SEC

static struct usage sha1(enum usage_form form, const char *command, __u64 ops)
{
	return (struct usage){
		.form = form, .counter = PAI_SHA1, .command = command, .cgroup = "/", .ops = ops,
		.purpose = form == USAGE_DETAIL ? PURPOSE_FINGERPRINT : NULL, .time = SECOND,
	};
}

static void print_use(const struct usage *use)
{
	if (!use->purpose)
		fprintf(out, "%s %llu of %llu bits; ", use->command, use->ops, use->key_bits);
}

static const char *unexplained(const struct usage *usages)
{
	struct inventory inventory = inventory_new();

	while (usages->counter)
		inventory_add(&inventory, usages++);
	inventory_settle(&inventory, NULL);
	inventory_walk(&inventory, print_use);
	return printed();
}

#define UNEXPLAINED(...) unexplained((struct usage[]){ __VA_ARGS__, {} })

TEST(counts_beyond_the_details_are_of_unknown_purpose)
{
	EXPECT_TEXT(UNEXPLAINED(sha1(USAGE_COUNT, "a", 5), sha1(USAGE_DETAIL, "a", 5)), "");
	EXPECT_TEXT(UNEXPLAINED(sha1(USAGE_COUNT, "a", 5), sha1(USAGE_DETAIL, "a", 6)), "");
	EXPECT_TEXT(UNEXPLAINED(sha1(USAGE_COUNT, "a", 5), sha1(USAGE_DETAIL, "a", 3)),
		    "a 2 of 0 bits; ");
}

TEST(neither_an_estimate_nor_a_new_name_is_unexplained)
{
	struct usage estimate = sha1(USAGE_COUNT, "a", 900);

	estimate.estimated = true;
	EXPECT_TEXT(UNEXPLAINED(sha1(USAGE_COUNT, "a", 5), sha1(USAGE_DETAIL, "a", 5), estimate), "");
	EXPECT_TEXT(UNEXPLAINED(sha1(USAGE_COUNT, "a", 5), sha1(USAGE_DETAIL, "b", 5)), "");
}

TEST(details_explain_only_their_own_half)
{
	struct usage kernel = sha1(USAGE_COUNT, "a", 2);

	kernel.context = PAI_CRYPTO_CTX_TASK;
	EXPECT_TEXT(UNEXPLAINED(kernel, sha1(USAGE_DETAIL, "a", 9)), "a 2 of 0 bits; ");
}

TEST(what_the_log_of_key_sizes_missed_has_none)
{
	struct usage bare = sha1(USAGE_COUNT, "a", 2), sized;

	bare.counter = PAI_RSA_VERIFY;
	bare.context = PAI_CRYPTO_CTX_TASK;
	sized = bare;
	sized.form = USAGE_DETAIL;
	sized.ops = 1;
	sized.key_bits = 1024;
	EXPECT_TEXT(UNEXPLAINED(sized, bare), "a 1 of 1024 bits; a 1 of 0 bits; ");
}

TEST(a_hash_that_never_ended_is_a_use)
{
	struct usage begun = sha1(USAGE_COUNT, "a", 0);

	begun.bytes = 64;
	EXPECT_TEXT(UNEXPLAINED(begun), "a 0 of 0 bits; ");
}

static void add(struct monitor *monitor, struct usage usage)
{
	monitor_add(monitor, &usage);
}

static const char *found(const struct monitor *monitor)
{
	for_each_part(finding, monitor->findings)
		fprintf(out, "%s %s %llu; ", finding->sum.rule, finding->sum.service,
			finding->sum.ops);
	return printed();
}

TEST(a_monitor_waits_for_details_and_forgets_after_a_day)
{
	struct monitor monitor = monitor_new(policy_load(NULL), 10);

	add(&monitor, sha1(USAGE_COUNT, "late", 3));
	add(&monitor, sha1(USAGE_COUNT, "never", 2));
	monitor_tick(&monitor, 2 * SECOND, 2 * SECOND);
	monitor_tick(&monitor, 3 * SECOND, 3 * SECOND);
	EXPECT_TEXT(found(&monitor), "");
	add(&monitor, sha1(USAGE_DETAIL, "late", 3));
	for (__u64 now = 10; now < 100; now += 10) {
		monitor_tick(&monitor, now * SECOND, now * SECOND);
		EXPECT_TEXT(found(&monitor), "broken-hash never 2; ");
	}
	EXPECT(!inventory_rows(&monitor.settled));
	monitor_tick(&monitor, 25 * 3600 * SECOND, 25 * 3600 * SECOND);
	EXPECT_TEXT(found(&monitor), "");
}

/* nginx names its session cache by SHA-1. Only the detail shows that this is no weakness. */
static struct usage session_cache(enum usage_form form)
{
	struct usage usage = sha1(form, "nginx", 1);

	if (form == USAGE_DETAIL) {
		usage.purpose = "digest";
		usage.caller = "ngx_ssl_session_cache";
	}
	return usage;
}

TEST(a_monitor_waits_for_a_feed_that_has_fallen_behind)
{
	struct monitor monitor = monitor_new(policy_load(NULL), 10);

	add(&monitor, session_cache(USAGE_COUNT));
	for (__u64 now = 1; now < 100; now++)
		monitor_tick(&monitor, now * SECOND, SECOND);
	add(&monitor, session_cache(USAGE_DETAIL));
	monitor_finish(&monitor);
	EXPECT_TEXT(found(&monitor), "");
}

TEST(a_monitor_does_not_wait_for_ever)
{
	struct monitor monitor = monitor_new(policy_load(NULL), 10);

	add(&monitor, session_cache(USAGE_COUNT));
	for (__u64 now = 1; now < 1500; now++)
		monitor_tick(&monitor, now * SECOND, SECOND);
	EXPECT_TEXT(found(&monitor), "broken-hash nginx 1; ");
}

TEST(a_monitor_that_was_stopped_keeps_the_details_of_its_counts)
{
	struct monitor monitor = monitor_new(policy_load(NULL), 10);

	monitor_tick(&monitor, SECOND, SECOND);
	add(&monitor, session_cache(USAGE_COUNT));
	add(&monitor, session_cache(USAGE_DETAIL));
	/* What this leaves unexplained in the algorithm's sum is not to fall on nginx. */
	add(&monitor, sha1(USAGE_COUNT, "never", 1));
	monitor_tick(&monitor, 300 * SECOND, 300 * SECOND);
	monitor_finish(&monitor);
	EXPECT_TEXT(found(&monitor), "broken-hash never 1; ");
}

TEST(a_monitor_s_series_are_bounded_and_distinct)
{
	struct monitor monitor = monitor_new(policy_load(NULL), 1);
	static const char *const names[] = { "\1", "\\x01", "b", "c" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		add(&monitor, sha1(USAGE_COUNT, names[i], 1));
	monitor_finish(&monitor);
	EXPECT_TEXT(found(&monitor), "broken-hash \\x01 2; broken-hash (other) 2; ");

	for (int i = 0; i < 2000; i++)
		add(&monitor, (struct usage){
			.form = USAGE_HANDSHAKE, .protocol = "TLS", .version = "1.3",
			.group = xasprintf("0x%04x", i), .ops = 1,
		});
	EXPECT(monitor.handshakes->nr_parts == 1001 && monitor.handshakes->sum.ops == 2000);
	EXPECT(monitor.unjudged == 2000);
}

TEST(units_and_containers)
{
	static const char *const cases[][3] = {
		{ "/", "", "" },
		{ "(unknown)", "", "" },
		{ "/system.slice/ssh.service/payload", "ssh.service", "" },
		{ "/user.slice/user@1.service/app.slice/a.scope", "a.scope", "" },
		{ "/docker/" ID, "", "0123456789ab" },
		{ "/system.slice/docker-" ID ".scope", "docker-" ID ".scope", "0123456789ab" },
		{ "/machine.slice/libpod-" ID ".scope/container", "libpod-" ID ".scope",
		  "0123456789ab" },
		{ "/libpod-conmon-" ID ".scope", "libpod-conmon-" ID ".scope", "" },
		{ "/kubepods.slice/cri-containerd-" ID ".scope", "cri-containerd-" ID ".scope",
		  "0123456789ab" },
		{ "/kubepods/burstable/pod1/crio-" ID, "", "0123456789ab" },
		{ "/lxc.payload.web/system.slice/a.service", "a.service", "web" },
		{ "/lxc.monitor.web", "", "" },
		{ "/machine.slice/systemd-nspawn@db.service/payload", "systemd-nspawn@db.service",
		  "db" },
		{ "/machine.slice/machine-a\\x2db.scope", "machine-a\\x2db.scope", "a-b" },
		{ "/machine-qemu\\x2d1.scope", "machine-qemu\\x2d1.scope", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TEXT(cgroup_unit(cases[i][0]) ?: "", cases[i][1]);
		EXPECT_TEXT(cgroup_container(cases[i][0]) ?: "", cases[i][2]);
	}
}

TEST(strengths)
{
	static const struct usage cases[] = {
		{ .counter = PAI_RSA_SIGN, .key_bits = 512, .strength_bits = 57 },
		{ .counter = PAI_DH, .key_bits = 2047, .strength_bits = 80 },
		{ .counter = PAI_DSA_SIGN, .key_bits = 2048, .strength_bits = 112 },
		{ .counter = PAI_ECDH, .curve = "c2pnb163v1", .strength_bits = 81 },
		{ .counter = PAI_ECDSA_SIGN, .key_bits = 576, .strength_bits = 256 },
		{ .counter = PAI_ED448_KEYGEN, .strength_bits = 224 },
		{ .counter = PAI_ML_KEM_ENCAP, .parameter_set = "ML-KEM-768",
		  .strength_bits = 192 },
		{ .counter = PAI_SLH_DSA_SIGN, .parameter_set = "SLH-DSA-SHA2-128s",
		  .strength_bits = 128 },
		{ .counter = PAI_RSA_SIGN }, { .counter = PAI_AES_GCM_ENC, .key_bits = 256 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT(strength_of(&cases[i]) == cases[i].strength_bits);
}
