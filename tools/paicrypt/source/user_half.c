// SPDX-License-Identifier: GPL-2.0
/* The user half, for every subcommand that has it. */
#include <stdlib.h>

#include "base/util.h"
#include "model/gap.h"
#include "model/options.h"
#include "source/user_half.h"
#include "sys/kernel.h"
#include "sys/owners.h"

struct user_half user_half;
static bool estimated;

void user_half_start(pid_t command)
{
	struct feed_scope scope = {
		.tree = options.tree ? command : 0,
		.pid = options.pid,
		.cgroup = options.cgroup,
		.command = command,
		.libs = (const char **)options.libs,
		.nr_libs = options.nr_libs,
	};

	if (!options.user)
		return;
	user_half.lack = options.user_optional ? kernel_lacks(NEED_PROBES) : NULL;
	if (!user_half.lack) {
		user_half.feed = feed_start(&scope);
		user_half.fed = user_half.feed;
		if (user_half.feed)
			return;
		/* A library that was asked for by name is not left out. */
		if (!options.user_optional || options.nr_libs)
			exit(EXIT_FAILURE);
		user_half.lack = "libraries could not be probed; 'paicrypt attach' says why";
	}
	say("counting only the kernel half: %s", user_half.lack);
}

/* The feed has kept to the scope. */
static void take_estimate(const struct estimate *estimate, void *take)
{
	if (!wants_counter(estimate->counter))
		return;
	estimated = true;
	((take_fn)take)(&(struct usage){
		.counter = estimate->counter,
		.context = PAI_CRYPTO_CTX_USER,
		.command = estimate->comm,
		.cgroup = owners_cgroup(estimate->cgroup),
		.time = now_ns(),
		.ops = estimate->ops,
		.bytes = estimate->bytes,
		.estimated = true,
	});
}

static void take_detail(struct usage *usage, __u64 cgroup, void *take)
{
	usage->cgroup = owners_cgroup(cgroup);
	if (usage->form == USAGE_DETAIL ? wants_counter(usage->counter) : !options.some_algorithms)
		((take_fn)take)(usage);
}

__u64 user_half_read(take_fn take)
{
	if (!user_half.feed)
		return now_ns();
	feed_take_estimates(user_half.feed, take_estimate, take);
	return feed_take_details(user_half.feed, take_detail, take);
}

void user_half_forget(void)
{
	if (!user_half.feed || !options.details)
		return;
	feed_settle(user_half.feed);
	feed_take_details(user_half.feed, NULL, NULL);
}

void user_half_update(bool settle)
{
	if (!user_half.feed)
		return;
	if (settle)
		feed_settle(user_half.feed);
	user_half.lost = feed_lost(user_half.feed);
	feed_uncovered(user_half.feed, &user_half.uncovered, &user_half.present);
}

void user_half_stop(take_fn take)
{
	user_half_update(true);
	if (take)
		user_half_read(take);
	feed_stop(user_half.feed);
	user_half.feed = NULL;
}

void user_half_gaps(void)
{
	if (user_half.lack)
		gap_add("half", "user half", "%s", user_half.lack);
	if (!user_half.fed)
		return;
	gap_add("library", "programs", "crypto that they implement themselves")->expected = true;
	gap_lost("libcrypto", user_half.lost, FEED_LOSSES);
	if (estimated)
		gap_add("estimate", "libcrypto",
			"--max-overhead lifted probes: estimates of very short calls can be several times off, and a rare algorithm that shares a probe may be missing");
	for (size_t i = 0; i < user_half.uncovered.nr; i++) {
		const struct crypto_use *use = &user_half.uncovered.use[i];

		if (*use->library)
			gap_add("library", use->comm, "%s in %s: %s", use->library, use->path,
				use->reason)->expected = use->excluded;
		else
			gap_add("scope", use->comm, "%s", use->reason);
	}
	/* libuuid and nginx are such files: no machine's report would ever be complete. */
	for (size_t i = 0; i < user_half.present.nr; i++)
		gap_add("present", user_half.present.use[i].path, "%s",
			user_half.present.use[i].reason)->expected = true;
}
