/* SPDX-License-Identifier: GPL-2.0 */
/* Messages, memory and numbers. */
#ifndef PAICRYPT_BASE_UTIL_H
#define PAICRYPT_BASE_UTIL_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b)		(((a) > (b)) - ((a) < (b)))
#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

#define EXIT_USAGE		2

#define PAICRYPT_VERSION	"1.1"

/* Whether to pass on what libbpf and perf say. */
extern bool verbose;

/* Each prints one line, "paicrypt: ...", on stderr. Arguments may be untrusted text. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
void die_usage(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* These die when memory runs out. */
void *must(void *allocated);
void *xcalloc(size_t nr, size_t size);
void *xreallocarray(void *old, size_t nr, size_t size);
char *xstrdup(const char *text);
char *xvasprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Make room for element number @nr in an array that only this function has sized. */
void *grow(void *array, size_t nr, size_t size);

/* Adds to the end of *@text, which may start as NULL; after @separator unless it does. */
void append(char **text, const char *separator, const char *more);

/* Strips white space from both ends, in place. */
char *trim(char *text);

/* A file's trimmed contents, to be freed; or NULL with errno set. */
char *read_text(const char *path);

/* The argument of @option, or death with a message. Durations: 1.5, 100ms, 2s, 5m, 1h, 1d. */
__u64 parse_number(const char *option, const char *text, __u64 min, __u64 max);
__u64 parse_duration_ns(const char *option, const char *text);

/* CLOCK_MONOTONIC, and a time of that clock as one since 1970. */
__u64 now_ns(void);
__u64 wall_ns(__u64 time);

#endif
