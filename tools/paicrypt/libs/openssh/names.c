// SPDX-License-Identifier: GPL-2.0
/*
 * A name's number is a weighted sum of its first letters: as many as tell the names of its
 * kind apart, since a rule's steps are few. Nothing beyond its end is read. It is also the
 * last check of a layout, for what is no name gives a number that we do not know.
 */
#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "libs/openssh/names.h"

#define MAX_LETTERS	34
#define VENDOR(name)	name "@openssh.com"
#define CERTIFIED(name)	VENDOR(name "-cert-v01")
#define ETM(name)	VENDOR(name "-etm")
/* The suffix stands for Kerberos, as RFC 4462 has it. */
#define GSS(name)	"gss-" name "-toWM5Slw5Ew8Mqkay+al2g=="

static const char *const exchanges[] = {
	"mlkem768x25519-sha256", "mlkem768nistp256-sha256",
	"sntrup761x25519-sha512", VENDOR("sntrup761x25519-sha512"),
	"curve25519-sha256", "curve25519-sha256@libssh.org",
	"ecdh-sha2-nistp256", "ecdh-sha2-nistp384", "ecdh-sha2-nistp521",
	"diffie-hellman-group-exchange-sha256", "diffie-hellman-group-exchange-sha1",
	"diffie-hellman-group18-sha512", "diffie-hellman-group16-sha512",
	"diffie-hellman-group14-sha256", "diffie-hellman-group14-sha1",
	"diffie-hellman-group1-sha1",
	GSS("curve25519-sha256"), GSS("nistp256-sha256"), GSS("group16-sha512"),
	GSS("group14-sha256"), GSS("group14-sha1"), GSS("group1-sha1"), GSS("gex-sha1"), NULL
};

static const char *const host_keys[] = {
	"ssh-ed25519", CERTIFIED("ssh-ed25519"),
	VENDOR("sk-ssh-ed25519"), CERTIFIED("sk-ssh-ed25519"),
	"ecdsa-sha2-nistp256", CERTIFIED("ecdsa-sha2-nistp256"),
	"ecdsa-sha2-nistp384", CERTIFIED("ecdsa-sha2-nistp384"),
	"ecdsa-sha2-nistp521", CERTIFIED("ecdsa-sha2-nistp521"),
	VENDOR("sk-ecdsa-sha2-nistp256"), CERTIFIED("sk-ecdsa-sha2-nistp256"),
	"rsa-sha2-512", CERTIFIED("rsa-sha2-512"), "rsa-sha2-256", CERTIFIED("rsa-sha2-256"),
	"ssh-rsa", CERTIFIED("ssh-rsa"), "ssh-dss", CERTIFIED("ssh-dss"),
	"ssh-mldsa44-ed25519", "ssh-mldsa44-ed25519-cert",
	VENDOR("ssh-mldsa44-ed25519"), CERTIFIED("ssh-mldsa44-ed25519"), "null", NULL
};

static const char *const ciphers[] = {
	VENDOR("chacha20-poly1305"), VENDOR("aes128-gcm"), VENDOR("aes256-gcm"),
	"aes128-ctr", "aes192-ctr", "aes256-ctr", "aes128-cbc", "aes192-cbc", "aes256-cbc",
	"3des-cbc", "none", NULL
};

static const char *const macs[] = {
	VENDOR("umac-64"), ETM("umac-64"), VENDOR("umac-128"), ETM("umac-128"),
	"hmac-sha2-256", ETM("hmac-sha2-256"), "hmac-sha2-512", ETM("hmac-sha2-512"),
	"hmac-sha1", ETM("hmac-sha1"), "hmac-sha1-96", ETM("hmac-sha1-96"),
	"hmac-md5", ETM("hmac-md5"), "hmac-md5-96", ETM("hmac-md5-96"), NULL
};

static const struct {
	int letters;	/* an even number */
	const char *const *names;
} kinds[] = {
	[SSH_EXCHANGE] = { MAX_LETTERS, exchanges },
	[SSH_HOST_KEY] = { 26, host_keys },
	[SSH_CIPHER] = { 12, ciphers },
	[SSH_MAC] = { 16, macs },
};

/* They have 17 bits, so that a sum has under 31. */
static int next_weight(int weight)
{
	return weight * 48271LL % 131071;
}

static __u32 number_of(enum ssh_kind kind, const char *name)
{
	__u32 sum = 0;

	for (int i = 0, weight = 1; i < kinds[kind].letters && name[i]; i++) {
		weight = next_weight(weight);
		sum += name[i] * weight;
	}
	return sum;
}

/* Two variables take turns as the letter and the sum so far. At the end, one of them is 0. */
void step_ssh_number(struct program *program, enum ssh_kind kind)
{
	size_t ends[MAX_LETTERS];

	step(program, OP(SET), SPARE, SPARE, 0);
	for (int i = 0, weight = 1; i < kinds[kind].letters; i++) {
		enum variable letter = i % 2 ? SPARE : NUMBER, sum = i % 2 ? NUMBER : SPARE;

		weight = next_weight(weight);
		ends[i] = step(program, OP(LOAD8), letter, POINTER, i);
		step(program, OP(SCALE), letter, sum, weight);
	}
	step(program, OP(SET), NUMBER, NUMBER, 0);
	for (int i = 0; i < kinds[kind].letters; i++)
		step_land(program, ends[i]);
	step(program, OP(SCALE), NUMBER, SPARE, 1);
}

void step_ssh_counter(struct program *program, enum ssh_kind kind, const char *word,
		      unsigned int counter)
{
	for (const char *const *name = kinds[kind].names; *name; name++)
		if (strstr(*name, word))
			step_counter_if(program, NUMBER, number_of(kind, *name), counter);
}

const char *ssh_name(enum ssh_kind kind, __u32 number, char space[NUMBER_SIZE])
{
	for (const char *const *name = kinds[kind].names; *name; name++)
		if (number_of(kind, *name) == number)
			return *name;
	snprintf(space, NUMBER_SIZE, "%#x", number);
	return number ? space : NULL;
}
