// SPDX-License-Identifier: GPL-2.0
/* A provider's dispatch tables, whose form is OpenSSL's public ABI and which survive stripping. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

#define MAX_ALGORITHMS		2048
#define DISPATCH_SIZE		16

/* As <openssl/core_dispatch.h> has them. */
#define KEYS_IMPORT		FN(40)
#define SIGNATURE_DUPCTX	FN(17)
#define BEYOND_EXCHANGE		(FN(11) | FN(12))

/* A table is an array of { number, function } that ends with 0. Returns the set of numbers. */
static __u64 read_dispatch(const struct copy *copy, __u64 at)
{
	__u64 has = 0;

	for (int i = 0; i < MAX_FUNCTIONS; i++, at += DISPATCH_SIZE) {
		__u32 number = flow_constant(copy->flow, at, sizeof(number));

		if (!number)
			return has;
		if (number < MAX_FUNCTIONS)
			has |= FN(number);
	}
	return 0;
}

__u64 algorithm_function(const struct copy *copy, const struct algorithm *algorithm, int number)
{
	__u64 at = algorithm->dispatch;

	for (int i = 0; i < MAX_FUNCTIONS && algorithm->has & FN(number); i++, at += DISPATCH_SIZE)
		if (flow_constant(copy->flow, at, sizeof(number)) == (__u64)number)
			return flow_constant(copy->flow, at + 8, 8);
	return 0;
}

static enum table table_of_algorithm(const char *properties, __u64 has)
{
	if (strstr(properties, "input=der"))
		return DECODER;
	if (has & KEYS_IMPORT)
		return KEYS;
	if (has & SIGNATURE_DUPCTX)
		return SIGNATURE;
	return has & BEYOND_EXCHANGE ? OTHER : EXCHANGE;
}

/* An OSSL_ALGORITHM begins with pointers to its names, its properties and its functions. */
static void try_algorithm(struct copy *copy, const struct section *strings, __u64 at)
{
	const struct section *tables = &copy->tables;
	const char *provider = copy->layout->fips ? "provider=fips" : "provider=default";
	const char *properties = section_string(strings, section_word(tables, at + 8)), *names;
	struct algorithm algorithm = {};

	if (!properties || strncmp(properties, provider, strlen(provider)) ||
	    strstr(properties, "output="))
		return;
	names = section_string(strings, section_word(tables, at));
	if (!names || sscanf(names, "%31[^:]", algorithm.name) != 1)
		return;
	algorithm.dispatch = section_word(tables, at + 16);
	algorithm.has = read_dispatch(copy, algorithm.dispatch);
	algorithm.table = table_of_algorithm(properties, algorithm.has);
	if (algorithm.table != DECODER && strstr(properties, "input="))
		return;
	copy->algorithms = grow(copy->algorithms, copy->nr_algorithms, sizeof(algorithm));
	copy->algorithms[copy->nr_algorithms++] = algorithm;
}

/* The flow has relocated them. Code that cannot be moved has them among its strings. */
void openssl_list_algorithms(struct copy *copy)
{
	struct image *image = copy->plan->image;
	struct section strings = image_section(image, ".rodata");
	struct section tables[] = { image_section(image, ".data.rel.ro"), strings };

	for (size_t i = 0; i < ARRAY_SIZE(tables) && !copy->nr_algorithms; i++) {
		copy->tables = tables[i];
		for (size_t at = 0; at < tables[i].size && copy->nr_algorithms < MAX_ALGORITHMS;
		     at += 8)
			try_algorithm(copy, &strings, tables[i].header.sh_addr + at);
	}
}

__u64 openssl_provided(const struct copy *copy, const char *pattern, enum table table, int number)
{
	for (size_t i = 0; i < copy->nr_algorithms; i++) {
		const struct algorithm *algorithm = &copy->algorithms[i];

		if ((table == ANY || table == algorithm->table) && algorithm->has & FN(number) &&
		    !fnmatch(pattern, algorithm->name, 0))
			return algorithm_function(copy, algorithm, number);
	}
	return 0;
}

void openssl_follow(struct copy *copy, const char *pattern, enum table table, int number, int depth)
{
	flow_follow_with(copy->flow, openssl_provided(copy, pattern, table, number), depth,
			 VALUE_ARGUMENT(1), (struct value){});
}
