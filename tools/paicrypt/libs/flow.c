// SPDX-License-Identifier: GPL-2.0
/* Following a function with values that stand for its arguments. An answer in doubt is none. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/effects.h"
#include "libs/flow.h"

/* Of one function with all that it calls, and of each call. */
#define MAX_STEPS	20000
#define MAX_FACTS	1024
#define MAX_WAYS	64
#define MAX_FORKS	512
#define MAX_VISITS	3

#define NR_SLOTS	16
#define WINDOW		2048
/* No structure is larger. */
#define MAX_OFFSET	65536
#define ROOT_BITS	4

static const int arguments[] = REG_ARGUMENTS;

struct flow {
	struct plan *plan;
	struct section constants[3];
	struct fact facts[MAX_FACTS];
	size_t nr, steps;
	__u64 window_start;
	__u8 window[WINDOW + LONGEST_INSTRUCTION];
};

/* One way through a function. */
struct way {
	__u64 address;
	struct value regs[NR_REGS];
	struct {
		__u64 offset;
		struct value value;
	} slots[NR_SLOTS];
};

/* A call, whose ways are taken in the order in which they fork. */
struct call {
	struct flow *flow;
	int depth;
	const struct function *function;
	bool outermost, in_doubt;
	struct value result;
	size_t taken, queued, nr_forks;
	struct way ways[MAX_WAYS];
	__u64 forks[MAX_FORKS];
};

static bool is_path(struct value value)
{
	return value.root && value.root != ROOT_NUMBER && value.root != ROOT_STACK;
}

static bool is_same(struct value a, struct value b)
{
	return !memcmp(&a, &b, sizeof(a));
}

static void note(struct flow *flow, enum fact_kind kind, struct value value, struct value place)
{
	for (size_t i = 0; i < flow->nr; i++)
		if (flow->facts[i].kind == kind && is_same(flow->facts[i].value, value) &&
		    is_same(flow->facts[i].place, place))
			return;
	if (value.root && flow->nr < MAX_FACTS)
		flow->facts[flow->nr++] = (struct fact){ kind, value, place };
}

static const char *constant_at(const struct flow *flow, __u64 address, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(flow->constants); i++) {
		const struct section *section = &flow->constants[i];
		__u64 offset = address - section->header.sh_addr;

		if (offset < section->size && section->size - offset >= size)
			return section->bytes + offset;
	}
	return NULL;
}

__u64 flow_constant(struct flow *flow, __u64 address, size_t size)
{
	const char *bytes = constant_at(flow, address, size);
	__u64 number = 0;

	if (bytes)
		memcpy(&number, bytes, size);
	return number;
}

static struct value combine(enum effect_kind kind, struct value a, struct value b)
{
	if (kind == EFFECT_EITHER) {
		/* Such as a pointer or NULL. */
		if (is_same(a, b) || (is_path(a) && b.root == ROOT_NUMBER))
			return a;
		return a.root == ROOT_NUMBER && is_path(b) ? b : (struct value){};
	}
	if (kind == EFFECT_ADD && a.root == ROOT_NUMBER && b.root != ROOT_NUMBER)
		return combine(kind, b, a);
	if (!a.root || b.root != ROOT_NUMBER || (kind > EFFECT_SUBTRACT && a.root != ROOT_NUMBER))
		return (struct value){};
	a.plus = kind == EFFECT_ADD ? a.plus + b.plus : kind == EFFECT_SUBTRACT ? a.plus - b.plus :
		 kind == EFFECT_AND ? a.plus & b.plus : kind == EFFECT_OR ? a.plus | b.plus :
		 a.plus >> (b.plus & 63);
	return a;
}

static struct value narrow(struct value value, size_t size)
{
	if (value.root == ROOT_NUMBER && size < sizeof(value.plus))
		value.plus &= (1ULL << 8 * size) - 1;
	return value;
}

static struct value behind(struct value pointer, size_t size)
{
	if (!is_path(pointer) || pointer.loads == MAX_LOADS || pointer.plus >= MAX_OFFSET)
		return (struct value){};
	pointer.at[pointer.loads++] = pointer.plus;
	pointer.plus = 0;
	pointer.size = size;
	return pointer;
}

static struct value load(struct flow *flow, const struct way *way, struct value from, size_t size)
{
	for (int i = 0; from.root == ROOT_STACK && i < NR_SLOTS; i++)
		if (way->slots[i].value.root && way->slots[i].offset == from.plus)
			return way->slots[i].value;
	if (from.root == ROOT_NUMBER && constant_at(flow, from.plus, size))
		return VALUE_NUMBER(flow_constant(flow, from.plus, size));
	note(flow, FACT_LOAD, behind(from, size), (struct value){});
	return behind(from, size);
}

static void store(struct flow *flow, struct way *way, struct value to, struct value what,
		  size_t size)
{
	int slot = -1;

	if (behind(to, size).root)
		note(flow, FACT_STORE, narrow(what, size), behind(to, size));
	for (int i = 0; to.root == ROOT_STACK && i < NR_SLOTS; i++) {
		if (way->slots[i].offset == to.plus)
			way->slots[i].value = (struct value){};
		if (!way->slots[i].value.root)
			slot = i;
	}
	if (slot >= 0 && what.root) {
		way->slots[slot].offset = to.plus;
		way->slots[slot].value = narrow(what, size);
	}
}

/* Whether to go on at @address once more. That ends loops. */
static bool may_visit(struct call *call, __u64 address)
{
	int visits = 0;

	for (size_t i = 0; i < call->nr_forks; i++)
		visits += call->forks[i] == address;
	if (visits == MAX_VISITS || call->nr_forks == MAX_FORKS)
		return false;
	call->forks[call->nr_forks++] = address;
	return true;
}

static void queue(struct call *call, const struct way *way, __u64 address)
{
	struct way *new = &call->ways[call->queued % MAX_WAYS];
	const struct function *only = call->function;

	if (call->queued - call->taken == MAX_WAYS || !may_visit(call, address) ||
	    (only && (address < only->start || address >= only->end)))
		return;
	*new = *way;
	new->address = address;
	call->queued++;
}

static struct value follow(struct flow *flow, const struct way *start, int depth, bool outermost);

/* A callee that is given a variable's address may change it. */
static void forget_numbers(struct way *way)
{
	for (int i = 0; i < NR_SLOTS; i++)
		if (!is_path(way->slots[i].value))
			way->slots[i].value = (struct value){};
}

/* False if the call ends its function, and so never returns. */
static bool make_call(struct call *call, struct way *way, struct value target, __u64 from)
{
	struct frames *frames = plan_frames(call->flow->plan);
	struct way callee = { target.plus };
	struct value result = {};
	bool concerned = false;

	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++) {
		struct value value = way->regs[arguments[i]];

		if (value.root == ROOT_STACK)
			forget_numbers(way);
		else
			callee.regs[arguments[i]] = value;
		concerned |= is_path(value);
		if (concerned)
			note(call->flow, FACT_PASS, callee.regs[arguments[i]],
			     VALUE_ARGUMENT(i + 1));
	}
	if (concerned && call->depth > 0 && target.root && frames_function(frames, target.plus))
		result = follow(call->flow, &callee, call->depth - 1, false);
	for (int i = 0; i < REG_ZERO; i++)
		if (i >= 64 || !(REG_PRESERVED >> i & 1))
			way->regs[i] = (struct value){};
	way->regs[REG_RESULT] = result.root ? result :
				(struct value){ ROOT_RESULT | from << ROOT_BITS };
	return frames_around(frames, way->address) == frames_around(frames, from);
}

/* Numbers are how a function fails, and do not put its result in doubt. */
static void leave(struct call *call, struct value result)
{
	if (call->outermost)
		note(call->flow, FACT_RETURN, result, (struct value){});
	if (!is_path(result))
		return;
	call->in_doubt |= call->result.root && !is_same(call->result, result);
	call->result = result;
}

/* False if the way ends. */
static bool apply(struct call *call, struct way *way, const struct effect *effect, __u64 from)
{
	struct value *regs = way->regs, a = regs[effect->a], b = regs[effect->b], result;

	if (effect->shift && b.root != ROOT_NUMBER)
		b = (struct value){};
	if (b.root)
		b.plus = (b.plus << effect->shift) + effect->number;
	switch (effect->kind) {
	case EFFECT_LOAD:
		result = load(call->flow, way, combine(EFFECT_ADD, a, b), effect->size);
		break;
	case EFFECT_STORE:
		store(call->flow, way, combine(EFFECT_ADD, a, b), regs[effect->reg], effect->size);
		return true;
	case EFFECT_BRANCH:
		queue(call, way, way->address);
		__attribute__((fallthrough));
	case EFFECT_JUMP:
		if (b.root)
			queue(call, way, b.plus);
		return false;
	case EFFECT_CALL:
		return make_call(call, way, b, from);
	case EFFECT_RETURN:
		leave(call, regs[REG_RESULT]);
		return false;
	default:
		result = narrow(combine(effect->kind, a, b), effect->size);
	}
	if (effect->reg < REG_ZERO)
		regs[effect->reg] = result;
	return true;
}

static const __u8 *code_at(struct flow *flow, __u64 address)
{
	const struct image *image = flow->plan->image;
	__u32 offset = image_code_offset(image, address);

	if (!offset)
		return NULL;
	if (!flow->window_start || address - flow->window_start >= WINDOW) {
		memset(flow->window, 0, sizeof(flow->window));
		flow->window_start = 0;
		if (pread(image->fd, flow->window, sizeof(flow->window), offset) <= 0)
			return NULL;
		flow->window_start = address;
	}
	return flow->window + (address - flow->window_start);
}

static bool advance(struct call *call, struct way *way)
{
	const __u8 *code = code_at(call->flow, way->address);
	struct effects effects = {};
	__u64 from = way->address;

	way->address += code ? effects_of(code, from, &effects) : 0;
	if (way->address == from || call->flow->steps++ >= MAX_STEPS)
		return false;
	for (size_t i = 0; i < effects.nr; i++)
		if (!apply(call, way, &effects.effect[i], from))
			return false;
	return true;
}

static struct value follow(struct flow *flow, const struct way *start, int depth, bool outermost)
{
	struct call *call = xreallocarray(NULL, 1, sizeof(*call));
	struct way way = *start;
	struct value result;

	memset(call, 0, offsetof(struct call, ways));
	call->flow = flow;
	call->depth = depth;
	call->outermost = outermost;
	if (depth == ONLY_ITSELF)
		call->function = frames_around(plan_frames(flow->plan), way.address);
	way.regs[REG_ZERO] = VALUE_NUMBER(0);
	way.regs[REG_STACK] = (struct value){ ROOT_STACK };
	queue(call, &way, way.address);
	while (call->taken < call->queued) {
		way = call->ways[call->taken++ % MAX_WAYS];
		while (advance(call, &way))
			;
	}
	result = call->in_doubt ? (struct value){} : call->result;
	free(call);
	return result;
}

void flow_follow_with(struct flow *flow, __u64 start, int depth, struct value first,
		      struct value second)
{
	struct way way = { start };

	way.regs[arguments[0]] = first;
	way.regs[arguments[1]] = second;
	/* It may be where a result goes. */
	if (depth <= 0)
		way.regs[arguments[2]] = VALUE_ARGUMENT(3);
	flow->nr = 0;
	flow->steps = 0;
	if (start)
		follow(flow, &way, depth, true);
}

void flow_follow(struct flow *flow, __u64 start, int depth)
{
	flow_follow_with(flow, start, depth, VALUE_ARGUMENT(1), VALUE_ARGUMENT(2));
}

struct flow *flow_open(struct plan *plan)
{
	struct flow *flow = xcalloc(1, sizeof(*flow));

	flow->plan = plan;
	flow->constants[0] = image_section(plan->image, ".rodata");
	flow->constants[1] = image_relocated(plan->image, ".data.rel.ro");
	flow->constants[2] = image_relocated(plan->image, ".data");
	return flow;
}

void flow_close(struct flow *flow)
{
	free(flow);
}

const struct fact *flow_facts(const struct flow *flow, size_t *nr)
{
	*nr = flow->nr;
	return flow->facts;
}

static bool fits(struct value value, struct value pattern)
{
	if (value.root != pattern.root || (pattern.size && value.size != pattern.size))
		return false;
	if (value.root == ROOT_NUMBER)
		return value.plus > pattern.plus;
	for (int i = 0; i < pattern.loads; i++)
		if (pattern.at[i] != ANY_OFFSET && pattern.at[i] != value.at[i])
			return false;
	return !value.plus && (pattern.loads ? value.loads == pattern.loads : value.loads);
}

struct value flow_given(const struct flow *flow, enum fact_kind kind, int argument,
			struct value pattern)
{
	struct value best = {};
	bool alone = true;

	for (const struct fact *fact = flow->facts; fact < flow->facts + flow->nr; fact++) {
		if (fact->kind != kind || (argument && fact->place.root != (__u32)argument) ||
		    !fits(fact->value, pattern) || (best.root && fact->value.loads > best.loads))
			continue;
		if (!best.root || fact->value.loads < best.loads)
			alone = true;
		else if (!is_same(fact->value, best))
			alone = false;
		best = fact->value;
	}
	return alone ? best : (struct value){};
}

struct value flow_value(const struct flow *flow, enum fact_kind kind, struct value pattern)
{
	return flow_given(flow, kind, 0, pattern);
}

int flow_member(const struct flow *flow, enum fact_kind kind, struct value pattern)
{
	int index = 0, offset = -1;

	while (index < MAX_LOADS - 1 && pattern.at[index] != ANY_OFFSET)
		index++;
	for (const struct fact *fact = flow->facts; fact < flow->facts + flow->nr; fact++) {
		if (fact->kind != kind || !fits(fact->value, pattern))
			continue;
		if (offset >= 0 && offset != fact->value.at[index])
			return -1;
		offset = fact->value.at[index];
	}
	return offset;
}

int flow_kept(const struct flow *flow, struct value value, size_t size)
{
	int offset = -1;

	for (const struct fact *fact = flow->facts; fact < flow->facts + flow->nr; fact++) {
		if (fact->kind != FACT_STORE || !is_same(fact->value, value) ||
		    !fits(fact->place, VALUE_BEHIND(1, size, ANY_OFFSET)))
			continue;
		if (offset >= 0)
			return -1;
		offset = fact->place.at[0];
	}
	return offset;
}

static bool is_returned(const struct flow *flow, __u32 root)
{
	for (const struct fact *fact = flow->facts; fact < flow->facts + flow->nr; fact++)
		if (fact->kind == FACT_RETURN && is_same(fact->value, (struct value){ root }))
			return true;
	return false;
}

void flow_made(const struct flow *flow, __u8 *bytes, size_t size)
{
	memset(bytes, 0, size);
	for (const struct fact *fact = flow->facts; fact < flow->facts + flow->nr; fact++) {
		const struct value *place = &fact->place;

		if (fact->kind == FACT_STORE && fact->value.root == ROOT_NUMBER &&
		    fact->value.plus && place->loads == 1 &&
		    place->at[0] + (size_t)place->size <= size && is_returned(flow, place->root))
			memcpy(bytes + place->at[0], &fact->value.plus, place->size);
	}
}
