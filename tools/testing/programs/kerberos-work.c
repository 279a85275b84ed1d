// SPDX-License-Identifier: GPL-2.0
/*
 * Messages, checksums and keys in MIT Kerberos' libk5crypto.
 *
 *	kerberos-work ORDER...
 *
 * type:N derives a key of that encryption type from a password, and prints it. The others
 * use that key, and every message has 96 bytes:
 *
 *	messages	encrypts 3 times and decrypts 3 times: whole, in buffers, and as a stream
 *	checksums:N	makes 2 checksums of that type, and checks each: whole, and in buffers
 *	iterations:N	derives it again, with so many
 *	short		fails to decrypt 5 bytes
 *	prf		derives 16 bytes or more
 *	gss		encrypts once, as GSS-API does with RC4
 *	buffers:N	encrypts once, in so many buffers of data
 *	repeat:N	encrypts so many times
 */
#include <arpa/inet.h>
#include <err.h>
#include <krb5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)	do { if (call) errx(1, "failed: %s", #call); } while (0)
#define DATA(bytes, size) ((krb5_data) { 0, size, bytes })
#define BUFFER(kind, bytes, size) ((krb5_crypto_iov) { KRB5_CRYPTO_TYPE_##kind, DATA(bytes, size) })
#define SIZE		96
#define USAGE		2

krb5_error_code krb5int_arcfour_gsscrypt(const krb5_keyblock *block, krb5_keyusage usage,
					 const krb5_data *salt, krb5_crypto_iov *data, size_t nr);

static krb5_keyblock block;
static krb5_key key;
static char plain[SIZE] = "attack at dawn", sealed[2 * SIZE], opened[2 * SIZE];

static void derive(krb5_enctype type, krb5_data *parameters)
{
	CHECK(krb5_c_string_to_key_with_params(NULL, type, &DATA("password", 8), &DATA("salt", 4),
					       parameters, &block));
	CHECK(krb5_k_create_key(NULL, &block, &key));
	printf("%02x%02x\n", block.contents[0], block.contents[1]);
}

/* The message, in @nr buffers between its header and its trailer. Returns its whole size. */
static unsigned int encrypt_buffers(krb5_crypto_iov *buffers, int nr)
{
	unsigned int size = 0;

	buffers[0] = BUFFER(HEADER, NULL, 0);
	for (int i = 1; i <= nr; i++)
		buffers[i] = BUFFER(DATA, NULL, SIZE / nr);
	buffers[nr + 1] = BUFFER(TRAILER, NULL, 0);
	CHECK(krb5_c_crypto_length_iov(NULL, block.enctype, buffers, nr + 2));
	for (int i = 0; i < nr + 2; size += buffers[i++].data.length)
		buffers[i].data.data = sealed + size;
	memcpy(buffers[1].data.data, plain, SIZE);
	CHECK(krb5_c_encrypt_iov(NULL, &block, USAGE, NULL, buffers, nr + 2));
	return size;
}

static void messages(void)
{
	krb5_enc_data whole = { .ciphertext = DATA(sealed, sizeof(sealed)) };
	krb5_crypto_iov buffers[5];
	unsigned int size;

	CHECK(krb5_c_encrypt(NULL, &block, USAGE, NULL, &DATA(plain, SIZE), &whole));
	CHECK(krb5_k_decrypt(NULL, key, USAGE, NULL, &whole, &DATA(opened, sizeof(opened))));
	CHECK(memcmp(opened, plain, SIZE));

	encrypt_buffers(buffers, 3);
	CHECK(krb5_c_decrypt_iov(NULL, &block, USAGE, NULL, buffers, 5));
	CHECK(memcmp(buffers[1].data.data, plain, SIZE));

	size = encrypt_buffers(buffers, 1);
	buffers[0] = BUFFER(DATA, NULL, 1000);
	buffers[1] = BUFFER(STREAM, sealed, size);
	CHECK(krb5_k_decrypt_iov(NULL, key, USAGE, NULL, buffers, 2));
	CHECK(memcmp(buffers[0].data.data, plain, SIZE));
}

static void checksums(krb5_cksumtype type)
{
	krb5_crypto_iov buffers[] = {
		BUFFER(SIGN_ONLY, plain, 6), BUFFER(DATA, plain + 6, SIZE - 6),
		BUFFER(CHECKSUM, sealed, sizeof(sealed)),
	};
	krb5_checksum sum;
	krb5_boolean valid;

	CHECK(krb5_c_make_checksum(NULL, type, &block, USAGE, &DATA(plain, SIZE), &sum));
	CHECK(krb5_c_verify_checksum(NULL, &block, USAGE, &DATA(plain, SIZE), &sum, &valid));
	CHECK(!valid);
	CHECK(krb5_c_make_checksum_iov(NULL, type, &block, USAGE, buffers, 3));
	CHECK(krb5_k_verify_checksum_iov(NULL, type, key, USAGE, buffers, 3, &valid));
	CHECK(!valid);
	printf("%02x%02x\n", sum.contents[0], sum.contents[1]);
}

static void obey(const char *order, int number)
{
	krb5_enc_data whole = { .enctype = block.enctype, .ciphertext = DATA(sealed, 5) };
	krb5_crypto_iov buffers[SIZE + 2] = { BUFFER(DATA, sealed, SIZE) };
	uint32_t iterations = htonl(number);
	size_t size;

	if (!strcmp(order, "type")) {
		derive(number, NULL);
	} else if (!strcmp(order, "iterations")) {
		derive(block.enctype, &DATA((char *)&iterations, 4));
	} else if (!strcmp(order, "messages")) {
		messages();
	} else if (!strcmp(order, "checksums")) {
		checksums(number);
	} else if (!strcmp(order, "short")) {
		CHECK(!krb5_k_decrypt(NULL, key, USAGE, NULL, &whole, &DATA(opened, SIZE)));
	} else if (!strcmp(order, "prf")) {
		CHECK(krb5_c_prf_length(NULL, block.enctype, &size));
		CHECK(krb5_c_prf(NULL, &block, &DATA(plain, SIZE), &DATA(opened, size)));
	} else if (!strcmp(order, "gss")) {
		CHECK(krb5int_arcfour_gsscrypt(&block, 0, &DATA(plain, 8), buffers, 1));
	} else if (!strcmp(order, "buffers") && number > 0 && number <= SIZE) {
		encrypt_buffers(buffers, number);
	} else if (!strcmp(order, "repeat")) {
		whole.ciphertext.length = sizeof(sealed);
		while (number-- > 0)
			CHECK(krb5_k_encrypt(NULL, key, USAGE, NULL, &DATA(plain, SIZE), &whole));
	} else {
		errx(2, "no order '%s'", order);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2 || strncmp(argv[1], "type:", 5))
		errx(2, "usage: kerberos-work type:N ORDER...");
	for (int i = 1; i < argc; i++) {
		const char *order = strsep(&argv[i], ":");

		obey(order, argv[i] ? atoi(argv[i]) : 0);
	}
	return 0;
}
