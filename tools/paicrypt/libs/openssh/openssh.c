// SPDX-License-Identifier: GPL-2.0
/*
 * OpenSSH. Each of its programs has its own copy of the protocol, and of the algorithms that
 * it does not take from libcrypto. Several of those are built of libcrypto's hashes and ciphers,
 * which then do not count. The programs are stripped, so a function is known by what it logs,
 * by a table that points to it, or by what it calls.
 *
 * libcrypto's probes look at our frames only once the process has hit one of ours.
 */
#include <fnmatch.h>
#include <string.h>

#include "base/util.h"
#include "libs/find.h"
#include "libs/openssh/openssh.h"

static const char *const texts[NR_KNOWN] = {
	[KEX_INPUT_KEXINIT] = "kex: host key algorithm: %s",
	[KEX_GEN_CLIENT] = "expecting SSH2_MSG_KEX_ECDH_REPLY",
	[INPUT_KEX_GEN_REPLY] = "SSH2_MSG_KEX_ECDH_REPLY received",
	[INPUT_KEX_GEN_INIT] = "SSH2_MSG_KEX_ECDH_INIT received",
	[INPUT_KEX_DH_GEX_GROUP] = "SSH2_MSG_KEX_DH_GEX_GROUP received",
	[INPUT_KEX_DH_GEX_REPLY] = "SSH2_MSG_KEX_DH_GEX_REPLY received",
	[INPUT_KEX_DH_GEX_REQUEST] = "SSH2_MSG_KEX_DH_GEX_REQUEST received",
	[INPUT_KEX_DH_GEX_INIT] = "SSH2_MSG_KEX_DH_GEX_INIT received",
	[KEX_DERIVE_KEYS] = "already have session ID at kex",
	[KEX_SEND_NEWKEYS] = "SSH2_MSG_NEWKEYS sent",
	[KEX_INPUT_NEWKEYS] = "SSH2_MSG_NEWKEYS received",
	[MM_ANSWER_SIGN] = "mm_answer_sign",
	[SSH_SET_NEWKEYS] = "ssh_set_newkeys",
	[SSH_PACKET_SEND2_WRAPPED] = "outgoing seqnr wraps around",
	[SSH_PACKET_READ_POLL2] = "incoming seqnr wraps around",
	[SSH_ED25519_VERIFY] = "ssh_ed25519_verify",
	[HOST_HASH] = "ssh_hmac failed",
	[SSH_CONNECTION_HASH] = "mux digest failed",
	[SSHKEY_FINGERPRINT] = " .o+=*BOX@%&#/^SE",
};

/* What these call is what a handshake has agreed on, so that handshake answers for it. */
static const enum known speakers[] = {
	KEX_GEN_CLIENT, INPUT_KEX_GEN_REPLY, INPUT_KEX_GEN_INIT, INPUT_KEX_DH_GEX_GROUP,
	INPUT_KEX_DH_GEX_REPLY, INPUT_KEX_DH_GEX_REQUEST, INPUT_KEX_DH_GEX_INIT, MM_ANSWER_SIGN,
	SSH_PACKET_SEND2_WRAPPED, SSH_PACKET_READ_POLL2,
};

static bool is_openssh(struct image *image)
{
	return !*image->soname && image_needs(image, "libcrypto.so") &&
	       image_contains(image, ".rodata", texts[SSH_ED25519_VERIFY]);
}

/* Not every program has its version. Texts with more in them are patterns for peers. */
static char *name_of(struct image *image)
{
	static const char prefix[] = "OpenSSH_";
	struct section strings = image_section(image, ".rodata");
	const char *at = strings.bytes, *text;

	while (at && (at = memmem(at, strings.bytes + strings.size - at, prefix, strlen(prefix)))) {
		text = section_string(&strings, strings.header.sh_addr + (at++ - strings.bytes));
		if (text && !fnmatch("OpenSSH_+([0-9]).+([0-9])?(p[0-9]*)", text, FNM_EXTMATCH))
			return xasprintf("OpenSSH %.*s", (int)strcspn(text + strlen(prefix), "p"),
					 text + strlen(prefix));
	}
	return xstrdup("OpenSSH");
}

static void find_known(struct openssh *ssh)
{
	struct frames *frames = plan_frames(ssh->plan);
	struct function *function;

	find_by_text(ssh->plan, texts, NR_KNOWN, ssh->known);
	for (size_t i = 0; i < NR_KNOWN; i++)
		if (!calls_is_entry(&ssh->calls, ssh->known[i]))
			ssh->known[i] = 0;
	for (size_t i = 0; i < ARRAY_SIZE(speakers); i++) {
		function = frames_function(frames, ssh->known[speakers[i]]);
		if (function)
			function->flags |= PAI_CRYPTO_FRAME_PROTOCOL2;
	}
}

static void examine(struct image *image, struct plan *plan, struct finding *finding)
{
	struct openssh ssh = { plan };
	bool connects = image_contains(image, ".rodata", texts[KEX_GEN_CLIENT]);

	finding->library = name_of(image);
	if (!image->native) {
		finding->reason = xstrdup("it is built for another architecture");
		return;
	}
	plan->flags = PROBE(BUILDS_ON);
	calls_open(&ssh.calls, plan);
	find_known(&ssh);
	if (!ssh.known[SSH_ED25519_VERIFY]) {
		finding->reason = xstrdup("its functions cannot be told apart");
	} else if (connects && !openssh_add_exchange(&ssh)) {
		finding->reason = xstrdup("its key exchange is not laid out as in 9.2 to 10.6");
	} else {
		openssh_add_keys(&ssh);
		openssh_add_chacha(&ssh);
		if (connects)
			openssh_add_macs(&ssh);
		finding->present = ssh.present;
	}
	calls_close(&ssh.calls);
}

static const struct library openssh = {
	.name = "OpenSSH",
	.recognize = is_openssh,
	/* sshd starts its helpers anew for each connection, and none of them waits for us. */
	.installed = "/usr{,/local}/{bin/ssh{,-add,-agent,-keygen,-keyscan},sbin/sshd,"
		     "{lib/openssh,lib/ssh,libexec,libexec/openssh}/sshd-{session,auth}}",
	.trial = NO_TRIAL("its work needs a connection"),
	.examine = examine,
};

REGISTER_LIBRARY(openssh);
