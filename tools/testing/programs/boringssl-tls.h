/* SPDX-License-Identifier: GPL-2.0 */
/* For boringssl-work: both ends of TLS connections, in one thread. */
#include <openssl/ssl.h>

/* The last that the client was given. */
static struct ssl_session_st *session;

static int keep_session(struct ssl_st *client __attribute__((unused)), struct ssl_session_st *new)
{
	session = new;
	return 1;
}

static void connect_once(SSL_CTX *context, bool resume)
{
	SSL *client = SSL_new(context), *server = SSL_new(context);
	BIO *near, *far;
	int done = 0;

	MUST(BIO_new_bio_pair(&near, 0, &far, 0));
	SSL_set_bio(client, near, near);
	SSL_set_bio(server, far, far);
	if (resume)
		MUST(SSL_set_session(client, session));
	for (int i = 0; i < 10 && done < 2; i++)
		done = (SSL_connect(client) == 1) + (SSL_accept(server) == 1);
	MUST(done == 2 && SSL_session_reused(client) == resume);
	MUST(SSL_write(server, in, 100) == 100 && SSL_read(client, out, 100) == 100);
	SSL_free(client);
	SSL_free(server);
}

/* Two full handshakes, and one that resumes. */
static void handshakes(int version, const char *suite, const char *group)
{
	EVP_PKEY *key = new_key(EVP_PKEY_EC);
	SSL_CTX *context = SSL_CTX_new(TLS_method());

	MUST(SSL_CTX_use_certificate(context, new_certificate(key, EVP_sha256())));
	MUST(SSL_CTX_use_PrivateKey(context, key));
	MUST(SSL_CTX_set_max_proto_version(context, version));
	MUST(SSL_CTX_set_strict_cipher_list(context, suite));
	MUST(SSL_CTX_set1_curves_list(context, group));
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_CLIENT);
	SSL_CTX_sess_set_new_cb(context, keep_session);
	for (int i = 0; i < 3; i++)
		connect_once(context, i == 2);
}

static void tls(void)
{
	handshakes(TLS1_3_VERSION, "ALL", "X25519");
	handshakes(TLS1_2_VERSION, "ECDHE-ECDSA-AES256-SHA", "P-256");
}
