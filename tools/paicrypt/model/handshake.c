// SPDX-License-Identifier: GPL-2.0
/*
 * Each part of a handshake gets the counter of its algorithm, so that one rule
 * of a policy serves operations and handshakes alike.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "model/counters.h"
#include "model/group.h"
#include "model/handshake.h"
#include "model/names.h"
#include "model/strength.h"
#include "sys/owners.h"

/* The first whose word is in a name wins. */
struct meaning {
	const char *word;
	unsigned int counter, bits;
	const char *curve;
};

static const struct meaning ciphers[] = {
	{ "AES128GCM", PAI_AES_GCM_ENC }, { "AES256GCM", PAI_AES_GCM_ENC },
	{ "AES128CCM", PAI_AES_CCM_ENC }, { "AES256CCM", PAI_AES_CCM_ENC },
	{ "AES", PAI_AES_CBC_ENC }, { "CHACHA20", PAI_CHACHA20_POLY1305_ENC },
	{ "ARIA", PAI_OTHER_ARIA_ENC }, { "CAMELLIA", PAI_OTHER_CAMELLIA_ENC },
	{ "SM4", PAI_OTHER_SM4_ENC }, { "SEED", PAI_SEED_ENC }, { "IDEA", PAI_IDEA_ENC },
	{ "3DES", PAI_DES3_CBC_ENC }, { "WITHDES", PAI_DES_CBC_ENC }, { "RC4", PAI_RC4_ENC },
	{ "RC2", PAI_RC2_ENC }, {}
};

static const struct meaning groups[] = {
	{ "X25519", PAI_X25519 }, { "X448", PAI_X448 }, { "ffdhe", PAI_DH }, { "sec", PAI_ECDH },
	{ "brainpool", PAI_ECDH }, { "SM2", PAI_ECDH }, { "P1", PAI_ECDH }, { "P2", PAI_ECDH },
	{ "P3", PAI_ECDH }, { "P5", PAI_ECDH }, {}
};

/* A suite of TLS 1.3 does not name its key exchange. */
static const struct meaning exchanges[] = {
	{ "TLSECDH", PAI_ECDH }, { "TLSDH", PAI_DH }, { "TLSRSA", PAI_RSA_ENC },
	{ "WITH", PAI_OTHER_KEX }, {}
};

static const struct meaning signers[] = {
	{ "MLDSA", PAI_ML_DSA_SIGN }, { "SLHDSA", PAI_SLH_DSA_SIGN }, { "ECDSA", PAI_ECDSA_SIGN },
	{ "RSA", PAI_RSA_SIGN }, { "DSA", PAI_DSA_SIGN }, { "Ed25519", PAI_ED25519_SIGN },
	{ "Ed448", PAI_ED448_SIGN }, { "SM2", PAI_SM2_SIGN }, { "EC", PAI_ECDSA_SIGN }, {}
};

static const struct meaning hashes[] = {
	{ "SHA256", PAI_SHA256 }, { "SHA384", PAI_SHA384 }, { "SHA512", PAI_SHA512 },
	{ "SHA224", PAI_SHA224 }, { "MD5", PAI_MD5 }, { "SHA1", PAI_SHA1 }, { "MD4", PAI_MD4 },
	{ "MD2", PAI_MD2 }, { "MDC2", PAI_MDC2 }, { "RIPEMD", PAI_RMD160 }, { "SM3", PAI_SM3 }, {}
};

static const struct meaning ssh_ciphers[] = {
	{ "chacha20-poly1305", PAI_CHACHA20_POLY1305_ENC }, { "3des-cbc", PAI_DES3_CBC_ENC },
	{ "aes128-gcm", PAI_AES_GCM_ENC, 128 }, { "aes256-gcm", PAI_AES_GCM_ENC, 256 },
	{ "aes128-ctr", PAI_AES_CTR_ENC, 128 }, { "aes128-cbc", PAI_AES_CBC_ENC, 128 },
	{ "aes192-ctr", PAI_AES_CTR_ENC, 192 }, { "aes192-cbc", PAI_AES_CBC_ENC, 192 },
	{ "aes256-ctr", PAI_AES_CTR_ENC, 256 }, { "aes256-cbc", PAI_AES_CBC_ENC, 256 }, {}
};

static const struct meaning ssh_macs[] = {
	{ "umac", PAI_UMAC }, { "hmac-sha2-256", PAI_HMAC_SHA256 }, { "hmac-md5", PAI_HMAC_MD5 },
	{ "hmac-sha2-512", PAI_HMAC_SHA512 }, { "hmac-sha1", PAI_HMAC_SHA1 }, {}
};

/* Where the server picks the group, only its operations tell the size. */
static const struct meaning ssh_groups[] = {
	{ "25519", PAI_X25519 }, { "nistp256", PAI_ECDH, 256, "P-256" },
	{ "nistp384", PAI_ECDH, 384, "P-384" }, { "nistp521", PAI_ECDH, 521, "P-521" },
	{ "group1-sha", PAI_DH, 1024 }, { "group14", PAI_DH, 2048 }, { "group16", PAI_DH, 4096 },
	{ "group18", PAI_DH, 8192 }, { "group-exchange", PAI_DH }, { "gss-gex", PAI_DH }, {}
};

static const struct meaning ssh_exchange_hashes[] = {
	{ "sha256", PAI_SHA256 }, { "sha512", PAI_SHA512 }, { "sha1", PAI_SHA1 },
	{ "nistp256", PAI_SHA256 }, { "nistp384", PAI_SHA384 }, { "nistp521", PAI_SHA512 }, {}
};

/* Some sign the message itself, and GSSAPI needs no host key. */
static const struct meaning ssh_signature_hashes[] = {
	{ "ssh-rsa", PAI_SHA1 }, { "ssh-dss", PAI_SHA1 }, { "rsa-sha2-256", PAI_SHA256 },
	{ "rsa-sha2-512", PAI_SHA512 }, { "nistp256", PAI_SHA256 }, { "nistp384", PAI_SHA384 },
	{ "nistp521", PAI_SHA512 }, { "ed25519" }, { "null" }, {}
};

static const char *const parameter_sets[] = {
	"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87",
};

struct cutter {
	struct usage shared;
	struct part *next;
};

static const struct meaning *row_of(const char *name, const struct meaning *meaning)
{
	while (meaning->word && !name_within(name, meaning->word))
		meaning++;
	return meaning;
}

static unsigned int meaning_of(const char *name, const struct meaning *meaning)
{
	return row_of(name, meaning)->counter;
}

static const char *parameter_set_in(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(parameter_sets); i++)
		if (name_within(name, parameter_sets[i]))
			return parameter_sets[i];
	return NULL;
}

bool is_post_quantum(const char *group)
{
	return name_within(group, "MLKEM") || name_within(group, "sntrup761");
}

static __attribute__((format(printf, 3, 4)))
struct part *cut(struct cutter *cutter, unsigned int counter, const char *what, ...)
{
	struct part *part = cutter->next++;
	va_list args;

	part->usage = cutter->shared;
	part->usage.counter = counter;
	part->unknown = false;
	va_start(args, what);
	vsnprintf(part->what, sizeof(part->what), what, args);
	va_end(args);
	return part;
}

/* A size is a word of its own, unlike the numbers in "CHACHA20_POLY1305_SHA256". */
static unsigned int cipher_bits(const char *suite)
{
	return strstr(suite, "_256_") ? 256 : strstr(suite, "_128_") ? 128 : 0;
}

static void cut_cipher(struct cutter *cutter, const char *suite)
{
	struct part *part = cut(cutter, meaning_of(suite, ciphers), "%s", suite);

	part->usage.cipher_suite = suite;
	part->usage.key_bits = part->usage.counter ? cipher_bits(suite) : 0;
	part->unknown = !part->usage.counter;
}

static void cut_group(struct cutter *cutter, const char *group)
{
	unsigned int classical = meaning_of(group, groups);
	bool post_quantum = is_post_quantum(group);
	struct part *part;

	cutter->shared.group = group;
	cutter->shared.purpose = classical && post_quantum ? PURPOSE_HYBRID : NULL;
	if (post_quantum) {
		part = cut(cutter, PAI_ML_KEM_ENCAP, "key exchange by %s", group);
		part->usage.parameter_set = parameter_set_in(group);
	}
	if (classical || !post_quantum) {
		part = cut(cutter, classical, "key exchange by %s", group);
		part->usage.key_bits = classical ? bits_in(group) : 0;
		part->usage.curve = classical != PAI_DH && !post_quantum ? group : NULL;
		part->unknown = !classical;
	}
	cutter->shared.group = NULL;
	cutter->shared.purpose = NULL;
}

static void cut_exchange(struct cutter *cutter, const char *suite)
{
	unsigned int counter = meaning_of(suite, exchanges);

	cut(cutter, counter, "key exchange %s",
	    counter == PAI_RSA_ENC ? "by RSA" : counter == PAI_DH ? "by DH" :
	    counter == PAI_ECDH ? "by ECDH" : counter ? "without a group" :
	    "by an unknown group")->unknown = !counter;
}

static void cut_hash(struct cutter *cutter, const char *name, const char *what, const char *purpose)
{
	unsigned int counter = meaning_of(name, hashes);

	if (counter)
		cut(cutter, counter, "%s %s", what, name)->usage.purpose = purpose;
}

static void cut_certificate(struct cutter *cutter, const char *whose, const char *type, __u64 bits,
			    const char *signature)
{
	unsigned int key = meaning_of(type, signers), signer = meaning_of(signature, signers);
	struct part *part;
	char what[64];

	if (key) {
		if (bits && !parameter_set_in(type))
			part = cut(cutter, key, "%s%s key of %llu bits", whose, type, bits);
		else
			part = cut(cutter, key, "%s%s key", whose, type);
		part->usage.key_bits = bits;
		part->usage.parameter_set = parameter_set_in(type);
	}
	snprintf(what, sizeof(what), "%scertificate signed with", whose);
	cut_hash(cutter, signature, what, PURPOSE_CERTIFICATE);
	if (signer) {
		part = cut(cutter, signer, "%s %s", what, signature);
		part->usage.parameter_set = parameter_set_in(signature);
	}
}

/* Before TLS 1.2 the signature's hash is no choice, but belongs to the version. */
static bool chooses_hash(const struct usage *handshake)
{
	return !handshake->version ||
	       (strcmp(handshake->version, "1.2") >= 0 && strcmp(handshake->protocol ?: "", "SSL"));
}

static void cut_tls(struct cutter *cutter, const struct usage *whole)
{
	if (whole->cipher_suite)
		cut_cipher(cutter, whole->cipher_suite);
	if (whole->group)
		cut_group(cutter, whole->group);
	else
		cut_exchange(cutter, whole->cipher_suite);
	if (chooses_hash(whole))
		cut_hash(cutter, whole->signature, "handshake signed with", PURPOSE_SIGNATURE);
}

static struct usage *cut_named(struct cutter *cutter, const struct meaning *meanings,
			       const char *what, const char *name)
{
	const struct meaning *meaning = row_of(name, meanings);
	struct part *part = cut(cutter, meaning->counter, "%s %s", what, name ?: "of no name");

	part->usage.key_bits = meaning->bits;
	part->usage.curve = meaning->curve;
	part->unknown = !meaning->word;
	return &part->usage;
}

/* The hash in its name binds the exchange together, and derives the keys. */
static void cut_ssh_exchange(struct cutter *cutter, const char *name)
{
	static const char what[] = "key exchange by";

	cutter->shared.group = name;
	if (is_post_quantum(name)) {
		cutter->shared.purpose = PURPOSE_HYBRID;
		cut(cutter, name_within(name, "MLKEM") ? PAI_ML_KEM_ENCAP : PAI_SNTRUP761_ENCAP,
		    "%s %s", what, name)->usage.parameter_set = parameter_set_in(name);
	}
	cut_named(cutter, ssh_groups, what, name);
	cutter->shared.purpose = NULL;
	if (meaning_of(name, ssh_exchange_hashes))
		cut_named(cutter, ssh_exchange_hashes, what, name)->purpose = PURPOSE_KDF;
	cutter->shared.group = NULL;
}

static void cut_ssh(struct cutter *cutter, const struct usage *whole)
{
	const char *cipher = whole->cipher_suite;

	cut_named(cutter, ssh_ciphers, "cipher", cipher)->cipher_suite = cipher;
	if (whole->mac_name)
		cut_named(cutter, ssh_macs, "MAC", whole->mac_name)->mac_name = whole->mac_name;
	cut_ssh_exchange(cutter, whole->group);
	cut_named(cutter, ssh_signature_hashes, "host key algorithm",
		  whole->signature)->purpose = PURPOSE_SIGNATURE;
}

size_t handshake_parts(const struct usage *whole, struct part parts[MAX_PARTS])
{
	struct cutter cutter = { {
		.form = USAGE_HANDSHAKE, .protocol = whole->protocol, .role = whole->role,
		.port = whole->port, .host = whole->host, .command = whole->command,
		.cgroup = whole->cgroup, .executable = whole->executable, .library = whole->library,
	}, parts };
	struct part *version = cut(&cutter, 0, "%s %s", whole->protocol ?: "protocol",
				   whole->version ?: "of no known version");

	version->usage.version = whole->version;
	version->unknown = !whole->version || !strchr(whole->version, '.');
	if (!strcmp(whole->protocol ?: "", PROTOCOL_NAME_SSH))
		cut_ssh(&cutter, whole);
	else
		cut_tls(&cutter, whole);
	cut_certificate(&cutter, "", whole->key_type, whole->key_bits,
			whole->certificate_signature);
	cut_certificate(&cutter, "peer's ", whole->peer_key_type, whole->peer_key_bits,
			whole->peer_certificate_signature);
	return cutter.next - parts;
}

static void add_peer(struct usage *sum, const char *peer)
{
	size_t nr = 0, length;

	for (const char *at = sum->peer ?: ""; *at; at += length + !!at[length], nr++) {
		length = strcspn(at, PEER_SEPARATOR);
		if (!strncmp(at, peer, length) && !peer[length])
			return;
	}
	append((char **)&sum->peer, PEER_SEPARATOR, nr < MAX_PEERS ? peer : OWNER_OTHER);
}

void peers_add(struct usage *sum, const char *more)
{
	char *copy = xstrdup(more ?: ""), *rest = copy, *peer;

	while (!strstr(sum->peer ?: "", OWNER_OTHER) && (peer = strsep(&rest, PEER_SEPARATOR)))
		if (*peer)
			add_peer(sum, peer);
	free(copy);
}
