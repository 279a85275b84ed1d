// SPDX-License-Identifier: GPL-2.0
/* Searching a process's environment, which here is two pages. */

#include "probes/environment.h"
#include "user_page.h"

#define WORDS	"check=on check=debug"
#define TEXT	"A=1,check=debug"

/* The pages' address. TEXT is at @offset. */
static unsigned long environment(struct kunit *test, size_t offset)
{
	unsigned long pages = user_page(test, "", 1);

	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)pages + offset, TEXT, sizeof(TEXT)), 0);
	current->mm->arg_start = pages;
	return pages;
}

static bool may_have(unsigned long start, unsigned long end, const char *words)
{
	struct mm_struct *mm = current->mm;
	bool result;

	mm->env_start = start;
	mm->env_end = end;
	mmap_read_lock(mm);
	result = pai_environment_may_have(mm, words);
	mmap_read_unlock(mm);
	return result;
}

static void only_a_whole_word_is_found(struct kunit *test)
{
	unsigned long at = environment(test, 9), end = at + 2 * PAGE_SIZE;

	KUNIT_EXPECT_TRUE(test, may_have(at, end, WORDS));
	KUNIT_EXPECT_FALSE(test, may_have(at, end, "check=on  check=debugs "));
}

static void word_may_lie_in_two_pages(struct kunit *test)
{
	for (size_t before = 0; before <= sizeof(TEXT); before++) {
		unsigned long at = environment(test, PAGE_SIZE - before);

		KUNIT_EXPECT_TRUE(test, may_have(at + PAGE_SIZE - 20, at + 2 * PAGE_SIZE, WORDS));
	}
}

static void nothing_outside_it_is_searched(struct kunit *test)
{
	unsigned long at = environment(test, 0);

	KUNIT_EXPECT_FALSE(test, may_have(at, at + strlen(TEXT) - 1, WORDS));
	KUNIT_EXPECT_FALSE(test, may_have(at + strlen("A=1,c"), at + PAGE_SIZE, WORDS));
	KUNIT_EXPECT_FALSE(test, may_have(at, at, WORDS));
}

static void during_execve_the_arguments_lead_to_it(struct kunit *test)
{
	environment(test, PAGE_SIZE);
	KUNIT_EXPECT_TRUE(test, may_have(0, 0, WORDS));
	KUNIT_EXPECT_FALSE(test, may_have(0, 0, "other"));
}

static void what_cannot_be_read_may_have_anything(struct kunit *test)
{
	unsigned long at = environment(test, 0);

	KUNIT_EXPECT_TRUE(test, may_have(1, 2, "other"));
	KUNIT_EXPECT_TRUE(test, may_have(at + 1, at, "other"));
	KUNIT_EXPECT_TRUE(test, may_have(at, at + PAI_MAX_ENVIRONMENT + 1, "other"));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_a_whole_word_is_found),
	KUNIT_CASE(word_may_lie_in_two_pages),
	KUNIT_CASE(nothing_outside_it_is_searched),
	KUNIT_CASE(during_execve_the_arguments_lead_to_it),
	KUNIT_CASE(what_cannot_be_read_may_have_anything),
	{}
};

static struct kunit_suite suite = { .name = "pai_environment", .test_cases = cases };

kunit_test_suite(suite);
