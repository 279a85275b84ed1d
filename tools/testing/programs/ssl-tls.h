/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Part of ssl-work.c: both ends of a TLS connection, in memory. NAME is the cipher suite.
 * With a second name, a record's MAC is made before it is encrypted.
 */

static SSL_CTX *tls;
static SSL *client, *server;

static void tls_handshake(void)
{
	BIO *near, *far;

	SSL_free(client);
	SSL_free(server);
	client = SSL_new(tls);
	server = SSL_new(tls);
	CHECK(BIO_new_bio_pair(&near, 2 * MAX_SIZE, &far, 2 * MAX_SIZE));
	SSL_set_bio(client, near, near);
	SSL_set_bio(server, far, far);
	for (int turns = 0; (SSL_connect(client) != 1) | (SSL_accept(server) != 1); turns++)
		CHECK(turns < 10);
}

/* One record for each 16 KiB. */
static void tls_transfer(void)
{
	CHECK(SSL_write(client, in, size) == (int)size);
	for (int got, left = size; left; left -= got) {
		got = SSL_read(server, out, left);
		CHECK(got > 0);
	}
}

static void tls_setup(void)
{
	EVP_PKEY *own = new_key("EC");
	X509 *certificate = X509_new();

	X509_gmtime_adj(X509_getm_notBefore(certificate), 0);
	X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
	CHECK(X509_set_pubkey(certificate, own) && X509_sign(certificate, own, EVP_sha256()));
	tls = SSL_CTX_new(TLS_method());
	if (*second_name())
		SSL_CTX_set_options(tls, SSL_OP_NO_ENCRYPT_THEN_MAC);
	CHECK(SSL_CTX_use_certificate(tls, certificate) && SSL_CTX_use_PrivateKey(tls, own));
	if (!strncmp(name, "TLS_", 4))
		CHECK(SSL_CTX_set_ciphersuites(tls, name));
	else
		CHECK(SSL_CTX_set_max_proto_version(tls, TLS1_2_VERSION) &&
		      SSL_CTX_set_cipher_list(tls, name));
	tls_handshake();
}
