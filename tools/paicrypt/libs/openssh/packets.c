// SPDX-License-Identifier: GPL-2.0
/*
 * Packets. OpenSSH builds HMAC of libcrypto's hashes, and UMAC on its AES; and its
 * ChaCha20-Poly1305 of two ChaCha20s from there. Each counts once for a packet, as a whole.
 * None of these functions logs anything, so they are known by what they call.
 */
#include "base/util.h"
#include "libs/openssh/openssh.h"

#define MAC_NAME	0
#define SEQUENCE_SIZE	4
/* From mac_compute() or mac_init() to AES, if the compiler inlines nothing. */
#define UMAC_DEPTH	4

static void read_mac(struct program *program)
{
	step_follow(program, POINTER, argument(program, 1), MAC_NAME);
	step_ssh_number(program, SSH_MAC);
	step_ssh_counter(program, SSH_MAC, "umac", PAI_UMAC);
	step_ssh_counter(program, SSH_MAC, "sha2-256", PAI_HMAC_SHA256);
	step_ssh_counter(program, SSH_MAC, "sha2-512", PAI_HMAC_SHA512);
	step_ssh_counter(program, SSH_MAC, "sha1", PAI_HMAC_SHA1);
	step_ssh_counter(program, SSH_MAC, "md5", PAI_HMAC_MD5);
	/* UMAC takes the packet's number as its nonce, and HMAC as data. */
	END_IF(SKIP_EQ, COUNTER, PAI_UMAC);
	step(program, OP(ADD), BYTES, BYTES, SEQUENCE_SIZE);
}

/* Packets that come in must pass the same entry, by way of mac_check(). */
static bool find_macs(struct openssh *ssh)
{
	struct calls *calls = &ssh->calls;
	__u64 set_key = calls_import(calls, "AES_set_encrypt_key"), init = 0;
	__u64 encrypt = calls_import(calls, "AES_encrypt"), compute = 0;

	for_each_call_from(call, calls, ssh->known[SSH_SET_NEWKEYS])
		if (calls_reach(calls, call->to, set_key, 2))
			only_one(&init, call->to);
	for_each_call_from(call, calls, ssh->known[SSH_PACKET_SEND2_WRAPPED])
		if (calls_reach(calls, call->to, encrypt, UMAC_DEPTH) &&
		    !calls_reach(calls, call->to, init, UMAC_DEPTH))
			only_one(&compute, call->to);
	return calls_is_entry(calls, init) &&
	       calls_reach(calls, ssh->known[SSH_PACKET_READ_POLL2], compute, 2) &&
	       plan_add(ssh->plan, init, &(struct rule){ 0, RULE_HIDES | PROBE(STAYS) }) &&
	       plan_add(ssh->plan, compute, &(struct rule){
			PAI_OTHER_MAC, RULE_HIDES | PROBE(OP), read_mac, .length32 = 4 });
}

void openssh_add_macs(struct openssh *ssh)
{
	if (!find_macs(ssh))
		append(&ssh->present, ", ", "HMAC, UMAC");
}

static void chacha_key(struct program *program)
{
	step_set_field(program, FIELD_KEY_BYTES, 32);
}

/*
 * Only two functions set an IV and then encrypt: chachapoly_crypt() three times, and
 * chachapoly_get_length() once. A build that optimizes across files has neither by itself.
 */
void openssh_add_chacha(struct openssh *ssh)
{
	static const struct rule whole = {
		PAI_CHACHA20_POLY1305_ENC, RULE_HIDES | PROBE(OP), .length32 = 5, .encrypt = 8,
		.describe = chacha_key,
	};
	struct calls *calls = &ssh->calls;
	__u64 init = calls_import(calls, "EVP_CipherInit"), crypt = 0, length = 0;
	__u64 cipher = calls_import(calls, "EVP_Cipher");
	__u64 control = calls_import(calls, "EVP_CIPHER_CTX_ctrl");

	for_each_call(call, calls)
		if (call->to == cipher && calls_count(calls, call->from, init) &&
		    !calls_count(calls, call->from, control))
			only_one(calls_count(calls, call->from, cipher) > 1 ? &crypt : &length,
				 call->from);
	if (calls_is_entry(calls, crypt) && calls_is_entry(calls, length)) {
		plan_add(ssh->plan, crypt, &whole);
		/* A new child may come here first, so this needs a probe too. */
		plan_add(ssh->plan, length, &(struct rule){ 0, RULE_HIDES });
	} else if (image_contains(ssh->plan->image, ".rodata", "chacha20-poly1305@")) {
		append(&ssh->present, ", ", "ChaCha20-Poly1305");
	}
}
