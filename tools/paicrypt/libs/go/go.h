/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of this folder share. Functions and types go by short names:
 * crypto/md5 is "md5", crypto/internal/fips140/aes is "fips/aes", and
 * golang.org/x/crypto/md4 is "x/md4" wherever it is vendored. A pattern is a list of
 * names with spaces between them, in which % stands for any text.
 */
#ifndef PAICRYPT_LIBS_GO_H
#define PAICRYPT_LIBS_GO_H

#include "libs/library.h"
#include "sys/pclntab.h"

/* @home tells the copies of one package apart, which may be of different versions. */
struct go_name {
	char *text;
	__u32 home;
};

/* @entry is in the table of functions. */
struct go_function {
	struct go_name name;
	__u64 start, end;
	struct pclntab_entry entry;
};

/* A struct. @pointer is the hash by which an interface knows a pointer to it, or 0. */
struct go_type {
	struct go_name name;
	__u64 address;
	__s32 pointer;
};

/**
 * struct go - a program
 * @table: its functions
 * @version: 24 for Go 1.24
 * @names: those of its functions
 * @functions: those that have a short name, by address
 * @nr_functions: how many
 * @trees: the end of the lists of what is inlined where, from @function_data
 * @function_data: the address of the functions' further tables
 * @descriptors: the section that describes its types
 * @types: those that have a short name
 * @nr_types: how many
 * @fault: the first reason why it cannot be counted, or NULL
 */
struct go {
	struct pclntab table;
	int version;
	char *names;
	struct go_function *functions;
	size_t nr_functions;
	__u64 trees, function_data;
	struct section descriptors;
	struct go_type *types;
	size_t nr_types;
	char *fault;
};

/**
 * struct go_rule - what a call of some functions means
 * @names: a pattern
 * @rule: its counter, flags, purpose, functions and value
 * @takes: a digit for each parameter's words, the receiver first; or s for less than one
 * @length: the parameter that is a slice of the bytes
 * @key: the one that @rule's functions look into
 * @type: the struct which that points to
 * @callee: a pattern; the flags and purpose replace the function's own at its calls of those
 * @since: the first version that it is for, or 0
 * @until: the last, or 0
 * @wraps: where it is small enough to be inlined, it only calls another that is probed
 *
 * Parameters are numbered from 1. An array of rules ends with an empty one.
 */
struct go_rule {
	const char *names;
	struct rule rule;
	const char *takes;
	__u8 length, key;
	const char *type, *callee;
	__u8 since, until;
	bool wraps;
};

#define COUNTS		(PROBE(OP) | RULE_HIDES)
#define HIDES		{ 0, RULE_SILENT | RULE_HIDES }
#define SERVES(what)	{ 0, RULE_SILENT, .purpose = (what) }

extern const struct go_rule go_hashes[], go_ciphers[], go_keys[], go_kdfs[], go_tls[];

/* A struct program's layout. */
struct go_call {
	struct go *go;
	const struct go_function *function;
	const struct go_rule *rule;
};

#define CALL ((const struct go_call *)program->layout)

/* From names.c. The text is to be freed, and NULL for a name that is nothing to us. */
struct go_name go_shorten(const char *name);
bool go_matches(const char *pattern, const char *text);

/* From functions.c. The second names one that must be probed and is inlined, or is NULL. */
bool go_read_functions(struct go *go);
const char *go_find_inlined(struct go *go);

/* From types.c. A type is the address of its descriptor, or 0. */
bool go_read_types(struct go *go);
__u64 go_type(const struct go *go, const char *pattern, __u32 home);
__u64 go_type_size(const struct go *go, __u64 type);
bool go_has_methods(const struct go *go, __u64 interface);
/* What a pointer or a slice leads to, or 0 for another type. */
__u64 go_element(const struct go *go, __u64 type);
/* Its offset, also within an embedded struct; or -1. *@type becomes the field's. */
int go_field(const struct go *go, __u64 *type, const char *name);

/* From abi.c. */
#define GO_CODE_SIZE 128
bool go_takes(const struct go_function *function, const char *takes);
/* @to becomes a word of a parameter: 1 is a slice's length, or what an interface holds. */
void go_parameter(struct program *program, enum variable to, int number, int word);
/* How much of a function is the check that may grow its stack and start it again. */
size_t go_stack_check(const __u8 code[GO_CODE_SIZE]);
/* Whether a method begins by loading the first word of its receiver. */
bool go_loads_first_word(const __u8 code[GO_CODE_SIZE]);

/* From steps.c. */

/* The value of @type that @variable points to. */
struct go_value {
	enum variable variable;
	__u64 type;
};

/* Keeps the first reason, which is "FUNCTION PROBLEM". */
void go_fail(struct go *go, const struct go_function *function, const char *problem);

/* POINTER becomes the rule's @key. */
struct go_value go_key(struct program *program);

/*
 * @to becomes a word of the field that a path such as "fd.pfd.Sysfd" leads to, or 0 if a pointer
 * on the way is nil. Returns the field's type. If there is none, go_load() adds no step,
 * and go_need() fails the program.
 */
__u64 go_load(struct program *program, enum variable to, struct go_value from, const char *path,
	      int word);
void go_need(struct program *program, enum variable to, struct go_value from, const char *path,
	     int word);
bool go_load_field(struct program *program, enum field field, struct go_value from,
		   const char *path);

/* Takes @amount, or the value in NUMBER, from BYTES, and leaves no less than 0. */
void go_subtract(struct program *program, int amount);
void go_subtract_number(struct program *program);

/* For a switch over what an interface holds. An array of them ends with an empty one. */
struct go_case {
	const char *types;
	void (*then)(struct program *program, struct go_value value, const struct go_case *is);
	int value;
};

/* The interface is at a path; or with NULL is the rule's @key. False if there is no such path. */
bool go_switch(struct program *program, struct go_value from, const char *path,
	       const struct go_case *cases);

/* From keys.c: @field becomes the size of a key. */
void go_rsa_bits(struct program *program, struct go_value key, enum field field);
void go_curve_bits(struct program *program, struct go_value key, enum field field);

/* From probes.c. */
void go_plan(struct go *go, struct rules *rules);
bool go_must_be_probed(struct go *go, const char *name);

#endif
