// SPDX-License-Identifier: GPL-2.0
/*
 * TLS and certificates. Each end of a handshake once turns to read the other's Finished,
 * when all has been agreed. That method's receiver begins with the connection.
 */
#include <openssl/obj_mac.h>
#include <stdlib.h>

#include "base/util.h"
#include "libs/go/go.h"

#define TLS_1_3		0x304
/* Where the receivers for TLS 1.3 have the ServerHello, up to Go 1.22. */
#define CLIENTS_HELLO	24
#define SERVERS_HELLO	32

/* By the constants of crypto/x509. */
static const struct pair signatures[] = {
	{ 1, NID_md2WithRSAEncryption }, { 2, NID_md5WithRSAEncryption },
	{ 3, NID_sha1WithRSAEncryption }, { 4, NID_sha256WithRSAEncryption },
	{ 5, NID_sha384WithRSAEncryption }, { 6, NID_sha512WithRSAEncryption },
	{ 7, NID_dsaWithSHA1 }, { 8, NID_dsa_with_SHA256 }, { 9, NID_ecdsa_with_SHA1 },
	{ 10, NID_ecdsa_with_SHA256 }, { 11, NID_ecdsa_with_SHA384 }, { 12, NID_ecdsa_with_SHA512 },
	{ 13, NID_rsassaPss }, { 14, NID_rsassaPss }, { 15, NID_rsassaPss }, { 16, NID_ED25519 }, {}
}, key_types[] = {
	{ 1, NID_rsaEncryption }, { 2, NID_dsa }, { 3, NID_X9_62_id_ecPublicKey },
	{ 4, NID_ED25519 }, {}
};

static void rsa_key(struct program *program, struct go_value key, const struct go_case *is)
{
	go_rsa_bits(program, key, FIELD_PEER_CERTIFICATE + CERTIFICATE_KEY_BITS);
}

static void ecdsa_key(struct program *program, struct go_value key, const struct go_case *is)
{
	go_curve_bits(program, key, FIELD_PEER_CERTIFICATE + CERTIFICATE_KEY_BITS);
}

static void object_field(struct program *program, enum certificate_field field,
			 struct go_value connection, const char *path, const struct pair *objects)
{
	if (!go_load(program, SPARE, connection, path, 0))
		return;
	step_lookup(program, NUMBER, SPARE, objects, 0);
	step_field(program, FIELD_PEER_CERTIFICATE + field, NUMBER);
}

static void peer_certificate(struct program *program, struct go_value connection)
{
	static const struct go_case keys[] = {
		{ "rsa.PublicKey", rsa_key }, { "ecdsa.PublicKey", ecdsa_key }, {}
	};
	size_t none;

	if (!go_load(program, NUMBER, connection, "peerCertificates", 1))
		return;
	none = step_skip(program, OP(SKIP_EQ), NUMBER, 0);
	object_field(program, CERTIFICATE_SIGNATURE, connection,
		     "peerCertificates.0.SignatureAlgorithm", signatures);
	object_field(program, CERTIFICATE_KEY_TYPE, connection,
		     "peerCertificates.0.PublicKeyAlgorithm", key_types);
	go_switch(program, connection, "peerCertificates.0.PublicKey", keys);
	step_land(program, none);
}

static void tcp(struct program *program, struct go_value socket, const struct go_case *is)
{
	if (!go_load(program, SPARE, socket, "fd.pfd.Sysfd", 0))
		return;
	step(program, OP(SET), NUMBER, NUMBER, program->rule->value);
	step(program, OP(SOCKET), NUMBER, SPARE, 0);
}

static void need_field(struct program *program, enum field field, struct go_value from,
		       const char *path)
{
	go_need(program, NUMBER, from, path, 0);
	step_field(program, field, NUMBER);
}

/* Older connections do not keep their group. The message is believed if it has the version. */
static void hello_group(struct program *program, struct go_value connection)
{
	struct go_value hello = { OBJECT, go_type(CALL->go, "tls.serverHelloMsg", 0) };
	size_t none[3];

	if (CALL->go->version > 22)
		return;
	go_need(program, NUMBER, connection, "vers", 0);
	none[0] = step_skip(program, OP(SKIP_NE), NUMBER, TLS_1_3);
	go_parameter(program, OBJECT, 1, 0);
	none[1] = step(program, OP(LOAD64), OBJECT, OBJECT,
		       program->rule->value ? SERVERS_HELLO : CLIENTS_HELLO);
	go_need(program, NUMBER, hello, "supportedVersion", 0);
	none[2] = step_skip(program, OP(SKIP_NE), NUMBER, TLS_1_3);
	need_field(program, FIELD_GROUP, hello, "serverShare.group");
	for (size_t i = 0; i < ARRAY_SIZE(none); i++)
		step_land(program, none[i]);
}

/* A receiver that stays on the stack has no descriptor. */
static void check_receiver(struct program *program)
{
	__u8 *code = pclntab_read(&CALL->go->table, CALL->function->start, GO_CODE_SIZE);

	if (!code || !go_loads_first_word(code))
		go_fail(CALL->go, CALL->function, "keeps its connection in an unknown layout");
	free(code);
}

/* The rule's value is whether this end serves. */
static void handshake(struct program *program)
{
	static const struct go_case sockets[] = { { "net.TCPConn", tcp }, {} };
	struct go_value connection = go_key(program);

	check_receiver(program);
	step_follow(program, POINTER, POINTER, 0);
	step_set_field(program, FIELD_PROTOCOL, PROTOCOL_TLS);
	step_set_field(program, FIELD_SERVES, program->rule->value);
	need_field(program, FIELD_RESUMED, connection, "didResume");
	need_field(program, FIELD_VERSION, connection, "vers");
	need_field(program, FIELD_SUITE, connection, "cipherSuite");
	if (!go_load_field(program, FIELD_GROUP, connection, "curveID"))
		hello_group(program, connection);
	go_load_field(program, FIELD_PEER_SCHEME, connection, "peerSigAlg");
	peer_certificate(program, connection);
	go_switch(program, connection, "conn", sockets);
}

#define HANDSHAKE(serves) \
	{ 0, PROBE(EVENT) | PROBE(STAYS), .describe = handshake, .value = (serves) }, .type = "tls.Conn"

const struct go_rule go_tls[] = {
	{ "tls.(*clientHandshakeState).readFinished", HANDSHAKE(false) },
	{ "tls.(*clientHandshakeStateTLS13).readServerFinished", HANDSHAKE(false) },
	{ "tls.(*serverHandshakeState).readFinished", HANDSHAKE(true) },
	{ "tls.(*serverHandshakeStateTLS13).readClientFinished", HANDSHAKE(true) },
	{ "tls.%", { 0, RULE_SILENT | RULE_TLS } },

	{ "x509.checkSignature x509.signTBS x509.Create% x509.(*Certificate).CreateCRL",
	  SERVES(FOR_CERTIFICATE) },
	/* The identifiers of keys and issuers. */
	{ "x509.CreateCertificate", SERVES(FOR_FINGERPRINT), .callee = "sha1.Sum sha256.Sum256" },
	{ "x/ocsp.CreateRequest x/ssh.Fingerprint% step.keyID", SERVES(FOR_FINGERPRINT) },
	{}
};
