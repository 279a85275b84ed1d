// SPDX-License-Identifier: GPL-2.0
/* From a detail's fields to a usage's. A watched process can make a field any number. */
#include <arpa/inet.h>
#include <string.h>

#include "base/util.h"
#include "libs/details.h"
#include "libs/fields.h"
#include "libs/names.h"
#include "libs/openssh/names.h"
#include "model/counters.h"
#include "model/handshake.h"
#include "sys/owners.h"

#define NAME_IN(names, number) ((number) < ARRAY_SIZE(names) ? (names)[number] : NULL)

static const char *const purposes[] = {
	[FOR_SIGNATURE] = PURPOSE_SIGNATURE, [FOR_CERTIFICATE] = PURPOSE_CERTIFICATE,
	[FOR_MAC] = PURPOSE_MAC, [FOR_KDF] = PURPOSE_KDF, [FOR_FINGERPRINT] = PURPOSE_FINGERPRINT,
	[FOR_HYBRID] = PURPOSE_HYBRID,
};

static const char *const kdfs[] = {
	[KDF_PBKDF2] = "PBKDF2", [KDF_SCRYPT] = "scrypt", [KDF_ARGON2D] = "Argon2d",
	[KDF_ARGON2I] = "Argon2i", [KDF_ARGON2ID] = "Argon2id",
	[KDF_BYTES_TO_KEY] = "EVP_BytesToKey", [KDF_S2K] = "S2K",
	[KDF_BCRYPT_PBKDF] = "bcrypt_pbkdf",
	[KDF_DESCRYPT] = "descrypt", [KDF_BSDICRYPT] = "bsdicrypt", [KDF_NT] = "NT",
	[KDF_MD5CRYPT] = "md5crypt", [KDF_SUNMD5] = "SunMD5", [KDF_SHA1CRYPT] = "sha1crypt",
	[KDF_SHA256CRYPT] = "sha256crypt", [KDF_SHA512CRYPT] = "sha512crypt",
	[KDF_BCRYPT] = "bcrypt", [KDF_YESCRYPT] = "yescrypt", [KDF_GOST_YESCRYPT] = "gost-yescrypt",
};

/* Algorithms that have one curve only. */
static const struct {
	const char *prefix, *curve;
	unsigned int bits;
} fixed_curves[] = {
	{ "X25519", "X25519", 255 }, { "X448", "X448", 448 },
	{ "ED25519", "Ed25519", 255 }, { "ED448", "Ed448", 448 },
};

static bool starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* What the cipher is named for: without parity bits, or the second key of a mode. */
static __u64 cipher_bits(const char *name, __u64 bytes)
{
	static const char *const any_size[] = {
		"RC", "BLOWFISH", "CAST", "OTHER_BLOW", "OTHER_CAST"
	};

	for (size_t i = 0; i < ARRAY_SIZE(any_size); i++)
		if (starts(name, any_size[i]))
			return 0;
	if (starts(name, "DES") || starts(name, "OTHER_DES"))
		return 7 * bytes;
	return (strstr(name, "_XTS") || starts(name, "AES_SIV") ? 4 : 8) * bytes;
}

static __u32 purpose_of(const struct pai_crypto_note *note)
{
	return note->tag & ~(PAI_CRYPTO_TAG_PROTOCOL | PAI_CRYPTO_TAG_PROTOCOL2);
}

static const char *protocol_of(const struct pai_crypto_note *note)
{
	if (note->tag & PAI_CRYPTO_TAG_PROTOCOL2 || note->fields[FIELD_PROTOCOL] == PROTOCOL_SSH)
		return PROTOCOL_NAME_SSH;
	return note->tag & PAI_CRYPTO_TAG_PROTOCOL ? "TLS" : NULL;
}

/* An operation of an SSH key exchange is known by the name of that. */
static void read_ssh_operation(const __u32 *fields, struct usage *usage)
{
	char space[NUMBER_SIZE];
	const char *exchange = ssh_name(SSH_EXCHANGE, fields[FIELD_GROUP], space) ?: "";

	if (is_post_quantum(exchange))
		usage->purpose = PURPOSE_HYBRID;
	if (starts(exchange, "mlkem768") && starts(counter_name(usage->counter), "ML_KEM"))
		usage->parameter_set = "ML-KEM-768";
}

static void read_operation(const struct pai_crypto_note *note, struct usage *usage)
{
	const char *name = counter_name(note->counter);
	int kind = counter_kind(note->counter);
	__u32 tag = purpose_of(note) ?: note->fields[FIELD_PURPOSE];

	usage->form = USAGE_DETAIL;
	usage->counter = note->counter;
	usage->protocol = protocol_of(note);
	usage->key_bits = note->fields[FIELD_KEY_BITS];
	if (kind == PAI_KIND_CIPHER || kind == PAI_KIND_AEAD)
		usage->key_bits = cipher_bits(name, note->fields[FIELD_KEY_BYTES]);
	usage->curve = curve_name(note->fields[FIELD_CURVE]);
	usage->parameter_set = object_name(note->fields[FIELD_PARAMETER_SET]);
	for (size_t i = 0; i < ARRAY_SIZE(fixed_curves); i++) {
		if (starts(name, fixed_curves[i].prefix)) {
			usage->curve = fixed_curves[i].curve;
			usage->key_bits = fixed_curves[i].bits;
		}
	}
	usage->purpose = NAME_IN(purposes, tag);
	/* A library may offer a MAC through its calls for signatures. */
	if (kind == PAI_KIND_MAC && tag != FOR_KDF)
		usage->purpose = PURPOSE_MAC;
	else if (kind == PAI_KIND_HASH && (!usage->purpose || tag == FOR_HYBRID))
		usage->purpose = PURPOSE_DIGEST;
	else if (kind == PAI_KIND_RNG || (kind == PAI_KIND_KEX && tag == FOR_KDF) ||
		 (kind != PAI_KIND_HASH && tag == FOR_SIGNATURE))
		usage->purpose = NULL;
	if (note->fields[FIELD_PROTOCOL] == PROTOCOL_SSH)
		read_ssh_operation(note->fields, usage);
}

static void read_derivation(const __u32 *fields, struct usage *usage)
{
	usage->form = USAGE_DERIVATION;
	usage->kdf = NAME_IN(kdfs, fields[FIELD_KDF]) ?: "unknown";
	usage->cost = fields[FIELD_COST];
	usage->memory_kib = fields[FIELD_MEMORY];
	if (fields[FIELD_KDF] == KDF_SCRYPT || fields[FIELD_KDF] == KDF_YESCRYPT ||
	    fields[FIELD_KDF] == KDF_GOST_YESCRYPT)
		usage->memory_kib = usage->cost * fields[FIELD_MEMORY] / 8;
}

/* The module gives a port without a peer once it has given enough peers. */
static void read_peer(const __u32 *fields, struct usage *usage, struct usage_space *space)
{
	struct in6_addr peer;

	memcpy(&peer, fields + PAI_CRYPTO_FIELD_PEER, sizeof(peer));
	usage->port = fields[PAI_CRYPTO_FIELD_PORT];
	if (IN6_IS_ADDR_V4MAPPED(&peer))
		usage->peer = inet_ntop(AF_INET, peer.s6_addr + 12, space->peer,
					sizeof(space->peer));
	else if (!IN6_IS_ADDR_UNSPECIFIED(&peer))
		usage->peer = inet_ntop(AF_INET6, &peer, space->peer, sizeof(space->peer));
	else if (usage->port)
		usage->peer = OWNER_OTHER;
}

/* A key that only a provider knows has no object, but its scheme has the same name. */
static const char *key_type(const __u32 *certificate, __u32 scheme)
{
	static const char *const mldsa[] = { "ML-DSA-44", "ML-DSA-65", "ML-DSA-87" };

	return key_type_name(certificate[CERTIFICATE_KEY_TYPE]) ?: NAME_IN(mldsa, scheme - 0x0904);
}

static void read_tls(const __u32 *fields, struct usage *usage, struct usage_space *space)
{
	const __u32 *own = fields + FIELD_CERTIFICATE, *peer = fields + FIELD_PEER_CERTIFICATE;
	__u32 scheme = fields[fields[FIELD_SERVES] ? FIELD_SCHEME : FIELD_PEER_SCHEME];

	usage->version = tls_version_name(fields[FIELD_VERSION], &usage->protocol,
					  space->numbers[0]);
	usage->cipher_suite = tls_suite_name(fields[FIELD_SUITE], space->numbers[1]);
	usage->group = tls_group_name(fields[FIELD_GROUP], space->numbers[2]);
	/* A server that has its key sent under RSA picks a scheme, and signs nothing. */
	if (!starts(usage->cipher_suite ?: "", "TLS_RSA_"))
		usage->signature = tls_scheme_name(scheme, space->numbers[3]);
	usage->key_type = key_type(own, fields[FIELD_SCHEME]);
	usage->key_bits = own[CERTIFICATE_KEY_BITS];
	usage->certificate_signature = object_name(own[CERTIFICATE_SIGNATURE]);
	usage->peer_key_type = key_type(peer, fields[FIELD_PEER_SCHEME]);
	usage->peer_key_bits = peer[CERTIFICATE_KEY_BITS];
	usage->peer_certificate_signature = object_name(peer[CERTIFICATE_SIGNATURE]);
}

/* The first whose word is in the name of a host key's algorithm. RSA's size is not in that. */
static const struct host_key {
	const char *word, *type;
	unsigned int bits;
} host_keys[] = {
	{ "mldsa44", "ML-DSA-44" }, { "ed25519", "Ed25519", 256 }, { "rsa", "RSA" },
	{ "nistp256", "EC", 256 }, { "nistp384", "EC", 384 }, { "nistp521", "EC", 521 },
	{ "dss", "DSA", 1024 }, { "" }
};

static void read_ssh(const __u32 *fields, struct usage *usage, struct usage_space *space)
{
	const struct host_key *key = host_keys;
	bool serves = fields[FIELD_SERVES];

	usage->protocol = PROTOCOL_NAME_SSH;
	usage->version = "2.0";
	usage->mac_name = ssh_name(SSH_MAC, fields[FIELD_MAC], space->numbers[0]);
	usage->cipher_suite = ssh_name(SSH_CIPHER, fields[FIELD_SUITE], space->numbers[1]);
	usage->group = ssh_name(SSH_EXCHANGE, fields[FIELD_GROUP], space->numbers[2]);
	usage->signature = ssh_name(SSH_HOST_KEY, fields[FIELD_SCHEME], space->numbers[3]);
	while (!strstr(usage->signature ?: "", key->word))
		key++;
	*(serves ? &usage->key_type : &usage->peer_key_type) = key->type;
	*(serves ? &usage->key_bits : &usage->peer_key_bits) = key->bits;
}

static void read_handshake(const __u32 *fields, struct usage *usage, struct usage_space *space)
{
	usage->form = USAGE_HANDSHAKE;
	usage->role = fields[FIELD_SERVES] ? "server" : "client";
	usage->resumed = fields[FIELD_RESUMED] ? usage->ops : 0;
	read_peer(fields, usage, space);
	if (fields[FIELD_PROTOCOL] == PROTOCOL_SSH)
		read_ssh(fields, usage, space);
	else
		read_tls(fields, usage, space);
}

bool fields_read(const struct pai_crypto_note *note, struct usage *usage,
		 struct usage_space *space)
{
	if (note->counter)
		read_operation(note, usage);
	else if (note->fields[FIELD_PROTOCOL])
		read_handshake(note->fields, usage, space);
	/* scrypt has PBKDF2 inside it. */
	else if (note->fields[FIELD_KDF] && purpose_of(note) != FOR_KDF)
		read_derivation(note->fields, usage);
	return usage->form;
}
