/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which crypto a file carries, and where to probe it. To count a further
 * library, add a folder like openssl/ that registers a struct library.
 */
#ifndef PAICRYPT_LIBS_LIBRARY_H
#define PAICRYPT_LIBS_LIBRARY_H

#include "sys/image.h"
#include "libs/plan.h"
#include "libs/trial.h"

/**
 * struct finding - what a file is to us
 * @library: such as "OpenSSL 3.5.4"; NULL if it has no crypto of its own that we know of
 * @reason: why that cannot be counted, or NULL if it can
 * @caveat: what of it is not counted all the same, or NULL
 * @present: the algorithms that it carries and we do not count, by their constants; or NULL
 * @shunned: as in struct pai_crypto_library, or NULL; it is not freed
 * @plugin: it serves a library's calls, so the module needs its frames
 * @probed: it is to be given to the module
 * @code_start: the file offset of its code
 * @code_size: the size of that
 * @rules: for the module
 */
struct finding {
	char *library;
	char *reason;
	char *caveat;
	char *present;
	const char *shunned;
	bool plugin, probed;
	__u32 code_start;
	__u32 code_size;
	struct rules rules;
};

/**
 * struct library - a library that we count
 * @name: what to call a copy that cannot be read
 * @soname: a shell pattern for its SONAME, or NULL
 * @recognize: tells a file that has it, among those of that SONAME if there is one; or NULL
 * @protocol: what it speaks, if handshakes are all that it has, such as "TLS"; or NULL
 * @installed: a pattern, with braces, for the system's own copies; or NULL
 * @plugins: a pattern, with braces, for those that come with a copy, from its folder; or NULL
 * @trial: how the self-test tries what is @installed; or NULL
 * @mark: bytes in the first 4 KiB of a program that has it built in; or NULL
 * @mark_size: how many
 * @examine: given such a file, sets @library; and @reason, the plan, or the rules themselves
 *
 * The two functions run in a process of their own, which keeps nothing but the finding.
 */
struct library {
	const char *name;
	const char *soname;
	bool (*recognize)(struct image *image);
	const char *protocol;
	const char *installed;
	const char *plugins;
	const struct trial *trial;
	const char *mark;
	size_t mark_size;
	void (*examine)(struct image *image, struct plan *plan, struct finding *finding);
};

#ifdef __aarch64__
#define MULTIARCH	"aarch64-linux-gnu"
#else
#define MULTIARCH	"x86_64-linux-gnu"
#endif

/*
 * For @installed: a file in the system's folders of libraries. It is looked for every
 * second, so it has no wildcard, which would list those folders.
 */
#define INSTALLED(file)	"{,/usr,/usr/local}/{lib,lib64,lib/" MULTIARCH "}/" file

#define REGISTER_LIBRARY(variable)						\
	static const struct library *const variable##_entry			\
	__attribute__((used, section("paicrypt_libraries"))) = &(variable)

extern const struct library *const __start_paicrypt_libraries[];
extern const struct library *const __stop_paicrypt_libraries[];

#define for_each_library(each)							\
	for (const struct library *const *each = __start_paicrypt_libraries;	\
	     each < __stop_paicrypt_libraries; each++)

/* @path matters only for a file that cannot be parsed. */
struct finding library_examine(int fd, const char *path);

/* The library that a file of this name would be, or NULL. */
const char *library_by_path(const char *path);

/* The protocol that a file of this name speaks, or NULL. */
const char *protocol_by_path(const char *path);

void finding_free(struct finding *finding);

/* From constants.c: a finding's @present. */
char *constants_present(struct image *image);

/* From uncounted.c: crypto that we know only well enough to say that it is there. */
const char *uncounted_by_name(const char *name);
void uncounted_examine(struct image *image, struct finding *finding);

#endif
