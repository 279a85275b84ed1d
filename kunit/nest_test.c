// SPDX-License-Identifier: GPL-2.0
/* Telling the crypto layer's own calls from its users'. */

#include "nest.h"
#include "rig.h"
#include "sites.h"

static void sites_are_known_by_function_or_module(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pai_site_named("xts_encrypt", NULL), PAI_SITE_INSIDE);
	KUNIT_EXPECT_EQ(test, pai_site_named("anything", "xts"), PAI_SITE_INSIDE);
	KUNIT_EXPECT_EQ(test, pai_site_named("xts_encrypt", "some_filesystem"), PAI_SITE_OUTSIDE);
	KUNIT_EXPECT_EQ(test, pai_site_named("hmac_add_misc", NULL), PAI_SITE_OUTSIDE);
	KUNIT_EXPECT_EQ(test, pai_site_named("crypt_convert", "dm_crypt"), PAI_SITE_OUTSIDE);
	KUNIT_EXPECT_EQ(test, pai_site_named("pkcs1pad_verify", NULL), PAI_SITE_SIGNATURE);
	KUNIT_EXPECT_EQ(test, pai_site_named("0xffffffffc0001000", NULL), PAI_SITE_TRACER);
}

static const struct pai_frame outer = {
	.sp = 0x8000, .site = 0x1234, .request = 0x100, .context = 0x120, .room = 0x60, .rank = 2,
};

static bool nested(unsigned long sp, unsigned long site, unsigned long at, u16 rank, bool hidden)
{
	const struct pai_frame call = { .sp = sp, .site = site, .request = at, .rank = rank };

	return pai_is_nested(&outer, &call, hidden);
}

static void tail_call_needs_the_frame_and_an_inner_request(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, nested(0x8000, 0x1234, 0x140, 2, false));
	KUNIT_EXPECT_FALSE(test, nested(0x7000, 0x1234, 0x140, 2, false));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x4321, 0x140, 2, false));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x1234, 0x180, 2, false));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x1234, 0x0f8, 2, false));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x1234, 0x110, 2, false));
}

static void same_request_is_nested_only_at_a_lower_rank(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, nested(0x8000, 0x1234, 0x100, 1, false));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x1234, 0x100, 2, false));
}

static void under_a_tracer_the_request_decides(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, nested(0x7000, 0x9999, 0x140, 2, true));
	KUNIT_EXPECT_FALSE(test, nested(0x9000, 0x9999, 0x140, 2, true));
	KUNIT_EXPECT_FALSE(test, nested(0x8000, 0x9999, 0x100, 1, true));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(sites_are_known_by_function_or_module),
	KUNIT_CASE(tail_call_needs_the_frame_and_an_inner_request),
	KUNIT_CASE(same_request_is_nested_only_at_a_lower_rank),
	KUNIT_CASE(under_a_tracer_the_request_decides),
	{}
};

static struct kunit_suite nest_suite = { .name = "pai_nest", .test_cases = cases };
kunit_test_suite(nest_suite);
