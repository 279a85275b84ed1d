// SPDX-License-Identifier: GPL-2.0
/*
 * Key exchanges. Nothing in a stripped program leads with certainty to X25519 or to a KEM,
 * but the agreed name says which of their operations each end makes. A probe has one counter,
 * so each operation is counted at another stage that an exchange passes once, close to its own.
 */
#include "base/util.h"
#include "libs/openssh/openssh.h"

/* In a struct ssh, in its state, in its struct kex, and in that one's incoming keys. */
#define SSH_STATE	0
#define SSH_KEX		8
#define STATE_INPUT	0
#define KEX_KEYS_IN	0
#define KEX_SERVES	24
#define KEX_NAME	32
#define KEX_HOST_KEY	40
#define KEYS_CIPHER	0
#define KEYS_MAC	48

#define CONNECTION	argument(program, program->rule->context)

/* The function that agrees on the names logs them, and so loads each. */
static const struct {
	enum known function;
	int offset;
} loads[] = {
	{ KEX_INPUT_KEXINIT, SSH_KEX }, { KEX_INPUT_KEXINIT, KEX_SERVES },
	{ KEX_INPUT_KEXINIT, KEX_NAME }, { KEX_INPUT_KEXINIT, KEX_HOST_KEY },
	{ KEX_INPUT_KEXINIT, KEYS_MAC }, { KEX_DERIVE_KEYS, SSH_KEX },
	{ KEX_DERIVE_KEYS, KEX_SERVES }, { KEX_SEND_NEWKEYS, SSH_KEX },
	{ KEX_INPUT_NEWKEYS, SSH_KEX }, { KEX_GEN_CLIENT, SSH_KEX },
	{ INPUT_KEX_GEN_REPLY, SSH_KEX }, { INPUT_KEX_GEN_INIT, SSH_KEX },
};

/* OBJECT becomes the exchange, and NUMBER that of its name. */
static void read_exchange(struct program *program)
{
	step_follow(program, OBJECT, CONNECTION, SSH_KEX);
	step_follow(program, POINTER, OBJECT, KEX_NAME);
	step_ssh_number(program, SSH_EXCHANGE);
}

static void x25519(struct program *program)
{
	read_exchange(program);
	step_ssh_counter(program, SSH_EXCHANGE, "25519", program->rule->value);
}

static void kem(struct program *program, unsigned int ml_kem, unsigned int sntrup)
{
	step_ssh_counter(program, SSH_EXCHANGE, "mlkem", ml_kem);
	step_ssh_counter(program, SSH_EXCHANGE, "sntrup", sntrup);
}

static void kem_keygen(struct program *program)
{
	read_exchange(program);
	kem(program, PAI_ML_KEM_KEYGEN, PAI_SNTRUP761_KEYGEN);
}

static void kem_secret(struct program *program)
{
	size_t client;

	read_exchange(program);
	kem(program, PAI_ML_KEM_DECAP, PAI_SNTRUP761_DECAP);
	client = step(program, OP(LOAD32), SPARE, OBJECT, KEX_SERVES);
	kem(program, PAI_ML_KEM_ENCAP, PAI_SNTRUP761_ENCAP);
	step_land(program, client);
}

/* The name tells the parameter set, and whether the operation is half of a hybrid. */
static void describe_exchange(struct program *program)
{
	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_SSH);
	read_exchange(program);
	step_field(program, FIELD_GROUP, NUMBER);
}

/* Of the name that OBJECT has at @offset, if it has one. */
static void name_field(struct program *program, enum field field, enum ssh_kind kind, int offset)
{
	size_t none = step(program, OP(LOAD64), POINTER, OBJECT, offset);

	step_ssh_number(program, kind);
	step_field(program, field, NUMBER);
	step_land(program, none);
}

/* The peer has sent its last message. By then only the incoming keys are still at hand. */
static void handshake(struct program *program)
{
	describe_exchange(program);
	name_field(program, FIELD_SCHEME, SSH_HOST_KEY, KEX_HOST_KEY);
	step_load_field(program, FIELD_SERVES, OP(LOAD32), OBJECT, KEX_SERVES);

	step_follow(program, POINTER, CONNECTION, SSH_STATE);
	step(program, OP(LOAD32), SPARE, POINTER, STATE_INPUT);
	step(program, OP(SOCKET), NUMBER, SPARE, 0);

	step_follow(program, OBJECT, OBJECT, KEX_KEYS_IN);
	name_field(program, FIELD_SUITE, SSH_CIPHER, KEYS_CIPHER);
	name_field(program, FIELD_MAC, SSH_MAC, KEYS_MAC);
}

#define COUNTS(how, connection, counter)					\
	{ 0, PROBE(OP) | PROBE(STAYS), how, .context = connection,		\
	  .describe = describe_exchange, .value = counter }

static const struct {
	enum known function;
	struct rule rule;
} stages[] = {
	{ KEX_GEN_CLIENT, COUNTS(kem_keygen, 1, 0) },
	{ INPUT_KEX_GEN_REPLY, COUNTS(x25519, 3, PAI_X25519_KEYGEN) },
	{ INPUT_KEX_GEN_INIT, COUNTS(x25519, 3, PAI_X25519_KEYGEN) },
	{ KEX_DERIVE_KEYS, COUNTS(kem_secret, 1, 0) },
	{ KEX_SEND_NEWKEYS, COUNTS(x25519, 1, PAI_X25519) },
	{ KEX_INPUT_NEWKEYS,
	  { 0, PROBE(EVENT) | PROBE(STAYS), .context = 3, .describe = handshake } },
};

/* A stage that the compiler has made part of another would be counted at the wrong place. */
static bool are_apart(const struct openssh *ssh)
{
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		for (size_t j = 0; j < i; j++)
			if (ssh->known[stages[i].function] == ssh->known[stages[j].function])
				return false;
	for (enum known end = INPUT_KEX_GEN_REPLY; end <= INPUT_KEX_GEN_INIT; end++)
		if (calls_count(&ssh->calls, ssh->known[end], ssh->known[KEX_DERIVE_KEYS]) != 1 ||
		    calls_count(&ssh->calls, ssh->known[end], ssh->known[KEX_SEND_NEWKEYS]) != 1)
			return false;
	return true;
}

bool openssh_add_exchange(struct openssh *ssh)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		if (!calls_load(&ssh->calls, ssh->known[loads[i].function], loads[i].offset))
			return false;
	if (!are_apart(ssh))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		if (!plan_add(ssh->plan, ssh->known[stages[i].function], &stages[i].rule))
			return false;
	/* With a group exchange, no other probe need come before a new child's first operation. */
	for (enum known first = INPUT_KEX_DH_GEX_GROUP; first <= INPUT_KEX_DH_GEX_INIT; first++)
		plan_add(ssh->plan, ssh->known[first], &(struct rule){ 0, PROBE(STAYS) });
	return true;
}
