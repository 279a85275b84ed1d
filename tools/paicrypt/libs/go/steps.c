// SPDX-License-Identifier: GPL-2.0
/* Steps that read Go's values, by the names of their fields and types. */
#include <stdint.h>
#include <string.h>

#include "base/util.h"
#include "libs/go/go.h"

#define MAX_PATH	8
/* An interface with methods begins with a table, which has its value's type and that's hash. */
#define TABLE_TYPE	8
#define TABLE_HASH	16
#define TYPE_HASH	16

void go_fail(struct go *go, const struct go_function *function, const char *problem)
{
	if (!go->fault)
		go->fault = xasprintf("%.100s %s", go->names + function->entry.name, problem);
}

struct go_value go_key(struct program *program)
{
	go_parameter(program, POINTER, CALL->rule->key ?: 1, 0);
	return (struct go_value){
		POINTER, go_type(CALL->go, CALL->rule->type, CALL->function->name.home)
	};
}

/* Each offset but the last is of a pointer; "0" is a slice's first element. 0 if it fails. */
static size_t resolve(const struct go *go, __u64 *type, const char *path, int offsets[MAX_PATH])
{
	char *rest = strdupa(path), *name;
	size_t nr = 1;

	offsets[0] = 0;
	while ((name = strsep(&rest, "."))) {
		__u64 element = go_element(go, *type);
		int offset;

		if (element && nr < MAX_PATH) {
			*type = element;
			offsets[nr++] = 0;
		}
		offset = !strcmp(name, "0") && element ? 0 : go_field(go, type, name);
		if (offset < 0)
			return 0;
		offsets[nr - 1] += offset;
	}
	return nr;
}

__u64 go_load(struct program *program, enum variable to, struct go_value from, const char *path,
	      int word)
{
	int offsets[MAX_PATH];
	size_t nr = resolve(CALL->go, &from.type, path, offsets), nil[MAX_PATH];
	__u64 size = go_type_size(CALL->go, from.type);

	if (!nr || size <= 8U * word)
		return 0;
	for (size_t i = 0; i + 1 < nr; i++)
		nil[i] = step(program, OP(LOAD64), to, i ? to : from.variable, offsets[i]);
	step(program, size >= 8 ? OP(LOAD64) : size >= 4 ? OP(LOAD32) :
		      size >= 2 ? OP(LOAD16) : OP(LOAD8),
	     to, nr > 1 ? to : from.variable, offsets[nr - 1] + 8 * word);
	for (size_t i = 0; i + 1 < nr; i++)
		step_land(program, nil[i]);
	return from.type;
}

void go_need(struct program *program, enum variable to, struct go_value from, const char *path,
	     int word)
{
	if (!go_load(program, to, from, path, word))
		go_fail(CALL->go, CALL->function, "keeps its state in an unknown layout");
}

bool go_load_field(struct program *program, enum field field, struct go_value from,
		   const char *path)
{
	if (!go_load(program, NUMBER, from, path, 0))
		return false;
	step_field(program, field, NUMBER);
	return true;
}

void go_subtract_number(struct program *program)
{
	size_t negative;

	step(program, OP(SCALE), NUMBER, BYTES, -1);
	step(program, OP(SET), BYTES, BYTES, 0);
	negative = step_skip(program, OP(SKIP_GT), NUMBER, INT32_MIN);
	step(program, OP(ADD), BYTES, NUMBER, 0);
	step_land(program, negative);
}

void go_subtract(struct program *program, int amount)
{
	step(program, OP(SET), NUMBER, NUMBER, amount);
	go_subtract_number(program);
}

/*
 * From the first word of an interface in NUMBER, to the hash of its value's type. A table
 * that was made at run time lacks that, but then the type's page has been touched.
 */
static void load_hash(struct program *program, bool has_methods)
{
	size_t nil = step(program, OP(ADD), SPARE, NUMBER, 0), known = 0;

	if (has_methods) {
		step(program, OP(LOAD32), NUMBER, SPARE, TABLE_HASH);
		known = step_skip(program, OP(SKIP_NE), NUMBER, 0);
		step(program, OP(LOAD64), SPARE, SPARE, TABLE_TYPE);
	}
	step(program, OP(LOAD32), NUMBER, SPARE, TYPE_HASH);
	if (has_methods)
		step_land(program, known);
	step(program, OP(INT), NUMBER, NUMBER, 0);
	step_land(program, nil);
}

bool go_switch(struct program *program, struct go_value from, const char *path,
	       const struct go_case *cases)
{
	const struct go *go = CALL->go;
	__u64 interface = 0;

	if (path) {
		interface = go_load(program, NUMBER, from, path, 0);
		if (!interface || !go_load(program, OBJECT, from, path, 1))
			return false;
	} else {
		go_parameter(program, NUMBER, CALL->rule->key, 0);
		go_parameter(program, OBJECT, CALL->rule->key, 1);
	}
	load_hash(program, !path || go_has_methods(go, interface));
	for (; cases->types; cases++) {
		for (size_t i = 0; i < go->nr_types; i++) {
			const struct go_type *type = &go->types[i];
			size_t other;

			if (!type->pointer || !go_matches(cases->types, type->name.text) ||
			    program->rules->nr_steps > PAI_CRYPTO_MAX_STEPS)
				continue;
			other = step_skip(program, OP(SKIP_NE), NUMBER, type->pointer);
			cases->then(program, (struct go_value){ OBJECT, type->address }, cases);
			step(program, OP(SET), NUMBER, NUMBER, 0);
			step_land(program, other);
		}
	}
	return true;
}
