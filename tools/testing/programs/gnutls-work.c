// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in GnuTLS. It prints what it has asked for, as lines of a counter,
 * operations and bytes, and a sum of what came out.
 *
 *   gnutls-work calls             each kind of call
 *   gnutls-work tls PRIORITY...   for each, a handshake and its resumption, on sockets
 *                                 that do not block; the lines are its records on the wire
 *   gnutls-work self-tests        the library's own
 *   gnutls-work repeat N          gnutls_aead_cipher_encrypt(), N times
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <gnutls/abstract.h>
#include <gnutls/crypto.h>
#include <gnutls/self-test.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE		1024
#define PORT		4433
#define EACH(rows, work) each(rows, sizeof(rows) / sizeof(*(rows)), work)
#define MUST(call)	must(call, #call)

struct algorithm {
	int id;
	const char *name;
};

static unsigned char in[SIZE + 16], out[SIZE + 32], back[SIZE + 32];
static unsigned int sum;

static int must(int result, const char *call)
{
	if (result < 0)
		errx(1, "%s: %s", call, gnutls_strerror(result));
	return result;
}

static void did(const char *name, const char *suffix, int operations, size_t bytes)
{
	printf("%s%s %d %zu\n", name, suffix, operations, bytes);
	for (size_t i = 0; i < sizeof(out); i++)
		sum = sum * 31 + out[i];
}

static void hash(const struct algorithm *algorithm)
{
	gnutls_hash_hd_t hash;

	MUST(gnutls_hash_fast(algorithm->id, in, 1000, out));
	MUST(gnutls_hash_init(&hash, algorithm->id));
	MUST(gnutls_hash(hash, in, 7));
	MUST(gnutls_hash(hash, in, 500));
	gnutls_hash_output(hash, out);
	MUST(gnutls_hash(hash, in, 128));
	gnutls_hash_deinit(hash, out);
	did(algorithm->name, "", 3, 1635);
}

/* An HMAC first hashes a key that is longer than its block. */
static void mac(const struct algorithm *algorithm)
{
	bool is_hmac = algorithm->id < GNUTLS_MAC_AEAD;
	size_t key = is_hmac ? 200 : gnutls_hmac_get_key_size(algorithm->id);
	size_t nonce = gnutls_mac_get_nonce_size(algorithm->id);
	gnutls_hmac_hd_t mac;

	if (!nonce) {
		MUST(gnutls_hmac_fast(algorithm->id, in, key, in, 1000, out));
		did(algorithm->name, "", 1, 1000);
	}
	MUST(gnutls_hmac_init(&mac, algorithm->id, in, key));
	if (nonce)
		gnutls_hmac_set_nonce(mac, in, nonce);
	MUST(gnutls_hmac(mac, in, 300));
	MUST(gnutls_hmac(mac, in, 5));
	gnutls_hmac_output(mac, out);
	gnutls_hmac_deinit(mac, NULL);
	did(algorithm->name, "", 1, 305);
}

static void cipher(const struct algorithm *algorithm)
{
	gnutls_datum_t key = { in, gnutls_cipher_get_key_size(algorithm->id) };
	gnutls_datum_t iv = { in, gnutls_cipher_get_iv_size(algorithm->id) };
	bool aead = gnutls_cipher_get_tag_size(algorithm->id);
	gnutls_cipher_hd_t cipher;
	size_t size = SIZE;

	MUST(gnutls_cipher_init(&cipher, algorithm->id, &key, &iv));
	MUST(gnutls_cipher_encrypt3(cipher, in, 64, NULL, &size, 0));
	MUST(gnutls_cipher_encrypt3(cipher, in, 64, out, &size, 0));
	MUST(gnutls_cipher_encrypt2(cipher, in, 128, out, SIZE));
	MUST(gnutls_cipher_encrypt(cipher, out, 256));
	if (aead)
		MUST(gnutls_cipher_tag(cipher, out, 16));
	did(algorithm->name, "_ENC", aead ? 1 : 3, 448);
	gnutls_cipher_deinit(cipher);

	MUST(gnutls_cipher_init(&cipher, algorithm->id, &key, &iv));
	MUST(gnutls_cipher_decrypt3(cipher, in, 64, out, &size, 0));
	MUST(gnutls_cipher_decrypt2(cipher, in, 128, out, SIZE));
	MUST(gnutls_cipher_decrypt(cipher, out, 512));
	if (aead)
		MUST(gnutls_cipher_tag(cipher, out, 16));
	did(algorithm->name, "_DEC", aead ? 1 : 3, 704);
	gnutls_cipher_deinit(cipher);
}

static gnutls_aead_cipher_hd_t new_aead(int id)
{
	gnutls_datum_t key = { in, gnutls_cipher_get_key_size(id) };
	gnutls_aead_cipher_hd_t aead;

	MUST(gnutls_aead_cipher_init(&aead, id, &key));
	return aead;
}

static void aead(const struct algorithm *algorithm)
{
	gnutls_aead_cipher_hd_t aead = new_aead(algorithm->id);
	size_t size = sizeof(out), back_size = sizeof(back), tag_size = 0;
	giovec_t pieces[] = { { back, 100 }, { back + 100, 0 }, { back + 100, 23 } };
	unsigned char tag[16];

	MUST(gnutls_aead_cipher_encrypt(aead, in, 12, in, 5, 0, in, 1000, out, &size));
	MUST(gnutls_aead_cipher_decrypt(aead, in, 12, in, 5, 0, out, size, back, &back_size));
	size = sizeof(out);
	MUST(gnutls_aead_cipher_encryptv(aead, in, 12, pieces, 1, 0, pieces, 3, out, &size));
	MUST(gnutls_aead_cipher_encryptv2(aead, in, 12, NULL, 0, pieces, 3, tag, &tag_size));
	MUST(gnutls_aead_cipher_decryptv2(aead, in, 12, NULL, 0, pieces, 3, tag, tag_size));
	did(algorithm->name, "_ENC", 3, 1246);
	did(algorithm->name, "_DEC", 2, 1123);
	gnutls_aead_cipher_deinit(aead);
}

static gnutls_privkey_t new_key(int id, unsigned int bits, gnutls_pubkey_t *public)
{
	gnutls_privkey_t key;

	MUST(gnutls_privkey_init(&key));
	MUST(gnutls_privkey_generate(key, id, bits, 0));
	MUST(gnutls_pubkey_init(public));
	MUST(gnutls_pubkey_import_privkey(*public, key, 0, 0));
	return key;
}

static void sign(gnutls_privkey_t key, gnutls_pubkey_t public, int scheme, const char *name,
		 const char *hash)
{
	gnutls_datum_t message = { in, 100 }, signature;

	MUST(gnutls_privkey_sign_data2(key, scheme, 0, &message, &signature));
	MUST(gnutls_pubkey_verify_data2(public, scheme, GNUTLS_VERIFY_ALLOW_BROKEN, &message,
					&signature));
	did(name, "_SIGN", 1, 0);
	did(name, "_VERIFY", 1, 0);
	if (hash)
		did(hash, "", 2, 200);
}

static void public_keys(void)
{
	gnutls_datum_t secret = { in, 32 }, sealed, opened;
	gnutls_pubkey_t public;
	gnutls_privkey_t key;

	key = new_key(GNUTLS_PK_RSA, 1024, &public);
	did("RSA_KEYGEN", "", 1, 0);
	sign(key, public, GNUTLS_SIGN_RSA_SHA1, "RSA", "SHA1");
	sign(key, public, GNUTLS_SIGN_RSA_PSS_RSAE_SHA256, "RSA", "SHA256");
	MUST(gnutls_pubkey_encrypt_data(public, 0, &secret, &sealed));
	MUST(gnutls_privkey_decrypt_data(key, 0, &sealed, &opened));
	MUST(gnutls_privkey_decrypt_data2(key, 0, &sealed, out, secret.size));
	did("RSA_ENC", "", 1, 0);
	did("RSA_DEC", "", 2, 0);

	key = new_key(GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP384R1), &public);
	did("ECDH_KEYGEN", "", 1, 0);
	sign(key, public, GNUTLS_SIGN_ECDSA_SHA384, "ECDSA", "SHA384");
	key = new_key(GNUTLS_PK_EDDSA_ED25519, 256, &public);
	did("ED25519_KEYGEN", "", 1, 0);
	sign(key, public, GNUTLS_SIGN_EDDSA_ED25519, "ED25519", NULL);
	key = new_key(GNUTLS_PK_EDDSA_ED448, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_ED448), &public);
	did("ED448_KEYGEN", "", 1, 0);
	sign(key, public, GNUTLS_SIGN_EDDSA_ED448, "ED448", NULL);
}

static void each(const struct algorithm *rows, size_t nr, void (*work)(const struct algorithm *))
{
	for (size_t i = 0; i < nr; i++)
		work(&rows[i]);
}

static void calls(void)
{
	static const struct algorithm hashes[] = {
		{ GNUTLS_DIG_MD5, "MD5" }, { GNUTLS_DIG_SHA1, "SHA1" },
		{ GNUTLS_DIG_SHA224, "SHA224" }, { GNUTLS_DIG_SHA256, "SHA256" },
		{ GNUTLS_DIG_SHA384, "SHA384" }, { GNUTLS_DIG_SHA512, "SHA512" },
		{ GNUTLS_DIG_SHA3_256, "SHA3_256" },
		{ GNUTLS_DIG_STREEBOG_256, "STREEBOG" }, { GNUTLS_DIG_GOSTR_94, "OTHER_HASH" },
	}, macs[] = {
		{ GNUTLS_MAC_MD5, "HMAC_MD5" }, { GNUTLS_MAC_SHA1, "HMAC_SHA1" },
		{ GNUTLS_MAC_SHA224, "HMAC_SHA224" }, { GNUTLS_MAC_SHA256, "HMAC_SHA256" },
		{ GNUTLS_MAC_SHA384, "HMAC_SHA384" }, { GNUTLS_MAC_SHA512, "HMAC_SHA512" },
		{ GNUTLS_MAC_STREEBOG_256, "HMAC_STREEBOG" }, { GNUTLS_MAC_UMAC_96, "UMAC" },
		{ GNUTLS_MAC_AES_CMAC_128, "AES_CMAC" }, { GNUTLS_MAC_AES_GMAC_256, "AES_GMAC" },
		{ GNUTLS_MAC_GOST28147_TC26Z_IMIT, "OTHER_MAC" },
	}, ciphers[] = {
		{ GNUTLS_CIPHER_AES_192_CBC, "AES_CBC" }, { GNUTLS_CIPHER_AES_256_GCM, "AES_GCM" },
		{ GNUTLS_CIPHER_AES_128_XTS, "AES_XTS" }, { GNUTLS_CIPHER_3DES_CBC, "DES3_CBC" },
		{ GNUTLS_CIPHER_CAMELLIA_128_CBC, "CAMELLIA_CBC" },
		{ GNUTLS_CIPHER_ARCFOUR_128, "RC4" }, { GNUTLS_CIPHER_CHACHA20_32, "CHACHA20" },
		{ GNUTLS_CIPHER_GOST28147_TC26Z_CFB, "OTHER_CIPHER" },
	}, aeads[] = {
		{ GNUTLS_CIPHER_AES_128_GCM, "AES_GCM" },
		{ GNUTLS_CIPHER_AES_128_CCM_8, "AES_CCM" },
		{ GNUTLS_CIPHER_CHACHA20_POLY1305, "CHACHA20_POLY1305" },
		{ GNUTLS_CIPHER_AES_128_SIV, "AES_SIV" },
	};
	gnutls_datum_t key = { in, 32 }, salt = { in, 16 };

	EACH(hashes, hash);
	EACH(macs, mac);
	EACH(ciphers, cipher);
	EACH(aeads, aead);
	public_keys();
	MUST(gnutls_pbkdf2(GNUTLS_MAC_SHA512, &key, &salt, 5, out, 64));
	did("HMAC_SHA512", "", 5, 16 + 4 + 4 * 64);
	MUST(gnutls_hkdf_extract(GNUTLS_MAC_SHA384, &key, &salt, out));
	MUST(gnutls_hkdf_expand(GNUTLS_MAC_SHA384, &key, &salt, out, 48));
	did("HMAC_SHA384", "", 2, 32 + 16 + 1);
	MUST(gnutls_rnd(GNUTLS_RND_KEY, back, 77));
	did("DRBG", "", 1, 77);
	printf("sum %x\n", sum);
}

/* One end of a connection, and the lengths of the records that it has encrypted. */
static struct end {
	gnutls_session_t session;
	int socket, records;
	size_t bytes;
	bool has_keys;
} ends[2];

/* Each piece is one record. TLS 1.3 sends a ChangeCipherSpec only for show. */
static ssize_t push(gnutls_transport_ptr_t transport, const giovec_t *pieces, int nr)
{
	struct end *end = &ends[ends[1].socket == (long)transport];
	bool is_new = gnutls_protocol_get_version(end->session) == GNUTLS_TLS1_3;

	for (int i = 0; i < nr; i++) {
		int type = *(const unsigned char *)pieces[i].iov_base;

		if (is_new ? type == 23 : end->has_keys) {
			end->records++;
			end->bytes += pieces[i].iov_len - 5;
		}
		end->has_keys |= type == 20;
	}
	return writev(end->socket, pieces, nr);
}

static void connect_ends(void)
{
	struct sockaddr_in address = { AF_INET, htons(PORT), { htonl(INADDR_LOOPBACK) }, {} };
	int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1, pair[2];

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	pair[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, &address, sizeof(address)) || listen(listener, 1) ||
	    connect(pair[0], &address, sizeof(address)))
		err(1, "port %d", PORT);
	pair[1] = accept(listener, NULL, NULL);
	close(listener);
	for (int i = 0; i < 2; i++) {
		setsockopt(pair[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
		fcntl(pair[i], F_SETFL, O_NONBLOCK);
		ends[i] = (struct end){ .socket = pair[i] };
	}
}

/* With Ed25519 every signature, and so every record, has the same size each time. */
static gnutls_certificate_credentials_t new_credentials(void)
{
	gnutls_certificate_credentials_t credentials;
	gnutls_x509_crt_t certificate;
	gnutls_x509_privkey_t key;

	MUST(gnutls_x509_privkey_init(&key));
	MUST(gnutls_x509_privkey_generate(key, GNUTLS_PK_EDDSA_ED25519, 256, 0));
	MUST(gnutls_x509_crt_init(&certificate));
	MUST(gnutls_x509_crt_set_key(certificate, key));
	MUST(gnutls_x509_crt_set_dn(certificate, "CN=localhost", NULL));
	MUST(gnutls_x509_crt_set_serial(certificate, "\1", 1));
	MUST(gnutls_x509_crt_set_activation_time(certificate, 1));
	MUST(gnutls_x509_crt_set_expiration_time(certificate, 2));
	MUST(gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA512, 0));
	MUST(gnutls_certificate_allocate_credentials(&credentials));
	MUST(gnutls_certificate_set_x509_key(credentials, &certificate, 1, key));
	return credentials;
}

static bool is_done(int result)
{
	return result != GNUTLS_E_AGAIN && MUST(result) >= 0;
}

static void talk(void)
{
	for (bool done[2] = {}; !done[0] || !done[1];)
		for (int i = 0; i < 2; i++)
			done[i] = done[i] || is_done(gnutls_handshake(ends[i].session));
	for (int i = 0; i < 2; i++) {
		MUST(gnutls_record_send(ends[i].session, in, 1000));
		while (!is_done(gnutls_record_recv(ends[!i].session, back, sizeof(back))))
			;
	}
}

/* Only an AEAD's records show on the wire how much they hold. */
static void tell_records(void)
{
	gnutls_cipher_algorithm_t id = gnutls_cipher_get(ends[0].session);
	bool is_new = gnutls_protocol_get_version(ends[0].session) == GNUTLS_TLS1_3;
	bool is_chacha = id == GNUTLS_CIPHER_CHACHA20_POLY1305;
	int records = ends[0].records + ends[1].records, tag = gnutls_cipher_get_tag_size(id);
	size_t bytes = ends[0].bytes + ends[1].bytes - records * (tag + 8 * !(is_new || is_chacha));

	if (!tag)
		return;
	did(is_chacha ? "CHACHA20_POLY1305" : "AES_GCM", "_ENC", records, bytes);
	did(is_chacha ? "CHACHA20_POLY1305" : "AES_GCM", "_DEC", records, bytes);
}

static void tls(const char *priority)
{
	gnutls_certificate_credentials_t credentials[2] = { NULL, new_credentials() };
	gnutls_datum_t ticket_key, saved = {};

	MUST(gnutls_certificate_allocate_credentials(&credentials[0]));
	MUST(gnutls_session_ticket_key_generate(&ticket_key));
	for (int resumes = 0; resumes < 2; resumes++) {
		connect_ends();
		for (int i = 0; i < 2; i++) {
			gnutls_session_t *session = &ends[i].session;

			MUST(gnutls_init(session, GNUTLS_NONBLOCK | GNUTLS_KEY_SHARE_TOP |
					 (i ? GNUTLS_SERVER : GNUTLS_CLIENT)));
			MUST(gnutls_priority_set_direct(*session, priority, NULL));
			MUST(gnutls_credentials_set(*session, GNUTLS_CRD_CERTIFICATE,
						    credentials[i]));
			gnutls_transport_set_int(*session, ends[i].socket);
			gnutls_transport_set_vec_push_function(*session, push);
		}
		MUST(gnutls_session_ticket_enable_server(ends[1].session, &ticket_key));
		if (resumes)
			MUST(gnutls_session_set_data(ends[0].session, saved.data, saved.size));
		talk();
		if (gnutls_session_is_resumed(ends[1].session) != resumes)
			errx(1, "%s: the session was not resumed", priority);
		MUST(gnutls_session_get_data2(ends[0].session, &saved));
		tell_records();
		for (int i = 0; i < 2; i++) {
			gnutls_deinit(ends[i].session);
			close(ends[i].socket);
		}
	}
}

static void self_tests(void)
{
	MUST(gnutls_digest_self_test(0, GNUTLS_DIG_MD5));
	MUST(gnutls_mac_self_test(0, GNUTLS_MAC_SHA1));
	MUST(gnutls_cipher_self_test(0, GNUTLS_CIPHER_3DES_CBC));
	MUST(gnutls_hkdf_self_test(0, GNUTLS_MAC_SHA256));
	MUST(gnutls_tlsprf_self_test(0, GNUTLS_MAC_SHA256));
	MUST(gnutls_pk_self_test(0, GNUTLS_PK_ECDSA));
	printf("fips %u\n", gnutls_fips140_mode_enabled());
}

static void repeat(long times)
{
	gnutls_aead_cipher_hd_t aead = new_aead(GNUTLS_CIPHER_AES_128_GCM);

	for (long i = 0; i < times; i++) {
		size_t size = sizeof(out);

		MUST(gnutls_aead_cipher_encrypt(aead, in, 12, NULL, 0, 0, in, 64, out, &size));
	}
	did("AES_GCM", "_ENC", times, 64 * times);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	for (size_t i = 0; i < sizeof(in); i++)
		in[i] = i * 7;
	if (!strcmp(mode, "calls"))
		calls();
	else if (!strcmp(mode, "self-tests"))
		self_tests();
	else if (!strcmp(mode, "repeat") && argc == 3)
		repeat(atol(argv[2]));
	else if (strcmp(mode, "tls"))
		errx(2, "usage: calls | tls PRIORITY... | self-tests | repeat N");
	else
		for (int i = 2; i < argc; i++)
			tls(argv[i]);
	return 0;
}
