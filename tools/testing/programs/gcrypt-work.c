// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in libgcrypt. It prints a checksum of all results that are not random.
 *
 * gcrypt-work PART...	digests, ciphers, keys, kdfs, fips; argon2 from 1.10 on,
 *			kems from 1.11, and mldsa from 1.12
 * gcrypt-work repeat N	N digests of 64 bytes
 */
#include <err.h>
#include <gcrypt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)	try(call, #call)
#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))

static unsigned char data[4096], out[4096];
static unsigned int checksum;

static void try(gcry_error_t error, const char *call)
{
	if (error)
		errx(1, "%s: %s", call, gcry_strerror(error));
}

static void keep(const unsigned char *result, size_t size)
{
	while (size--)
		checksum = checksum * 31 + *result++;
}

/* 1,003 bytes, of which the last 3 reach the library without a call. */
static gcry_md_hd_t hashed(int algorithm, int flags)
{
	gcry_md_hd_t md;

	TRY(gcry_md_open(&md, algorithm, flags));
	if (flags)
		TRY(gcry_md_setkey(md, data, 200));
	gcry_md_putc(md, 1);
	gcry_md_write(md, data, 999);
	for (int i = 0; i < 3; i++)
		gcry_md_putc(md, i);
	return md;
}

static void digest(int algorithm, int flags)
{
	gcry_md_hd_t md = hashed(algorithm, flags);

	gcry_md_final(md);
	keep(gcry_md_read(md, 0), 3);
	keep(gcry_md_read(md, algorithm), 3);
	gcry_md_close(md);
}

static void mac(int algorithm)
{
	size_t size = 16;
	gcry_mac_hd_t mac;

	TRY(gcry_mac_open(&mac, algorithm, 0, NULL));
	TRY(gcry_mac_setkey(mac, data, 32));
	TRY(gcry_mac_write(mac, data, 100));
	TRY(gcry_mac_write(mac, data, 200));
	TRY(gcry_mac_read(mac, out, &size));
	keep(out, size);
	gcry_mac_close(mac);
}

static void digests(void)
{
	gcry_buffer_t pieces[] = { { 0, 0, 20, data }, { 0, 5, 30, data }, { 0, 0, 40, data } };
	gcry_md_hd_t md = hashed(GCRY_MD_SHA384, 0), copy;

	TRY(gcry_md_copy(&copy, md));
	keep(gcry_md_read(md, 0), 48);
	keep(gcry_md_read(copy, 0), 48);
	TRY(gcry_md_extract(hashed(GCRY_MD_SHAKE128, 0), 0, out, 100));
	TRY(gcry_md_open(&md, GCRY_MD_MD4, 0));
	TRY(gcry_md_enable(md, GCRY_MD_RMD160));
	gcry_md_write(md, data, 10);
	gcry_md_final(md);
	keep(gcry_md_read(md, GCRY_MD_MD4), 16);
	keep(gcry_md_read(md, GCRY_MD_RMD160), 20);
	digest(GCRY_MD_MD5, 0);
	digest(GCRY_MD_CRC32, 0);
	digest(GCRY_MD_TIGER1, 0);
	digest(GCRY_MD_SHA512, GCRY_MD_FLAG_HMAC);
	gcry_md_hash_buffer(GCRY_MD_WHIRLPOOL, out, data, 77);
	TRY(gcry_md_hash_buffers(GCRY_MD_SHA3_256, 0, out, pieces, 3));
	TRY(gcry_md_hash_buffers(GCRY_MD_SHA224, GCRY_MD_FLAG_HMAC, out, pieces, 3));
	keep(out, 100);
	mac(GCRY_MAC_HMAC_SHA3_512);
	mac(GCRY_MAC_CMAC_AES);
	mac(GCRY_MAC_POLY1305);
	gcry_randomize(out, 100, GCRY_STRONG_RANDOM);
	gcry_create_nonce(out, 11);
}

static gcry_cipher_hd_t keyed(int algorithm, int mode, int flags, int iv)
{
	size_t size = gcry_cipher_get_algo_keylen(algorithm);
	gcry_cipher_hd_t cipher;

	TRY(gcry_cipher_open(&cipher, algorithm, mode, flags));
	TRY(gcry_cipher_setkey(cipher, data, mode == GCRY_CIPHER_MODE_XTS ? 2 * size : size));
	if (iv)
		TRY(gcry_cipher_setiv(cipher, data, iv));
	return cipher;
}

/* There and back, with 96 bytes in two calls each way. An AEAD has an IV of 12 bytes. */
static void cipher(int algorithm, int mode, int flags, int iv)
{
	unsigned char tag[16];

	for (int back = 0; back < 2; back++) {
		gcry_cipher_hd_t cipher = keyed(algorithm, mode, flags, iv);

		if (iv == 12)
			TRY(gcry_cipher_authenticate(cipher, data, 13));
		TRY(back ? gcry_cipher_decrypt(cipher, out, 64, NULL, 0) :
			   gcry_cipher_encrypt(cipher, out, sizeof(out), data, 64));
		TRY(gcry_cipher_final(cipher));
		TRY(back ? gcry_cipher_decrypt(cipher, out + 64, 32, NULL, 0) :
			   gcry_cipher_encrypt(cipher, out + 64, 32, data, 32));
		if (iv == 12)
			TRY(back && mode != GCRY_CIPHER_MODE_OCB ?
			    gcry_cipher_checktag(cipher, tag, sizeof(tag)) :
			    gcry_cipher_gettag(cipher, tag, sizeof(tag)));
		keep(out, 96);
		gcry_cipher_close(cipher);
	}
}

static void ciphers(void)
{
	static const int all[][4] = {
		{ GCRY_CIPHER_AES128, GCRY_CIPHER_MODE_CBC, GCRY_CIPHER_SECURE, 16 },
		{ GCRY_CIPHER_AES192, GCRY_CIPHER_MODE_CBC, GCRY_CIPHER_CBC_CTS, 16 },
		{ GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_XTS, 0, 16 },
		{ GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM, 0, 12 },
		{ GCRY_CIPHER_AES128, GCRY_CIPHER_MODE_OCB, 0, 12 },
		{ GCRY_CIPHER_CHACHA20, GCRY_CIPHER_MODE_POLY1305, 0, 12 },
		{ GCRY_CIPHER_CHACHA20, GCRY_CIPHER_MODE_STREAM, 0, 8 },
		{ GCRY_CIPHER_3DES, GCRY_CIPHER_MODE_CBC, 0, 8 },
		{ GCRY_CIPHER_CAST5, GCRY_CIPHER_MODE_CFB, 0, 8 },
		{ GCRY_CIPHER_ARCFOUR, GCRY_CIPHER_MODE_STREAM },
		{ GCRY_CIPHER_GOST28147, GCRY_CIPHER_MODE_ECB },
	};

	for (size_t i = 0; i < COUNT(all); i++)
		cipher(all[i][0], all[i][1], all[i][2], all[i][3]);
}

static gcry_sexp_t sexp(const char *format)
{
	gcry_sexp_t made;

	TRY(gcry_sexp_build(&made, NULL, format, 20, data + 1));
	return made;
}

static gcry_sexp_t generate(const char *parameters)
{
	gcry_sexp_t key;

	TRY(gcry_pk_genkey(&key, sexp(parameters)));
	return key;
}

#define SECRET(key) gcry_sexp_find_token(key, "private-key", 0)
#define RAW "(data(flags raw)(value %b))"

/* One signature, checked twice. */
static void sign(gcry_sexp_t key, const char *format)
{
	gcry_sexp_t signature;

	TRY(gcry_pk_sign(&signature, sexp(format), SECRET(key)));
	for (int i = 0; i < 2; i++)
		TRY(gcry_pk_verify(signature, sexp(format), key));
}

static void transport(gcry_sexp_t key, const char *format)
{
	gcry_sexp_t sealed, opened;

	TRY(gcry_pk_encrypt(&sealed, sexp(format), key));
	TRY(gcry_pk_decrypt(&opened, sealed, SECRET(key)));
}

static void keys(void)
{
	gcry_sexp_t rsa = generate("(genkey(rsa(flags transient-key)(nbits 4:1020)))");

	sign(rsa, "(data(flags pss)(hash sha1 %b))");
	transport(rsa, "(data(flags oaep)(value %b))");
	keep(gcry_pk_get_keygrip(rsa, NULL), 0);
	sign(generate("(genkey(dsa(nbits 3:512)(qbits 3:160)(flags transient-key)))"), RAW);
	transport(generate("(genkey(elg(nbits 3:512)))"), RAW);
	sign(generate("(genkey(ecc(flags eddsa transient-key)(curve Ed25519)))"),
	     "(data(flags eddsa)(hash-algo sha512)(value %b))");
	sign(generate("(genkey(ecc(curve \"1.3.132.0.33\")))"), RAW);
	transport(generate("(genkey(ecc(curve brainpoolP160r1)))"), RAW);
	transport(generate("(genkey(ecc(curve Curve25519)(flags djb-tweak comp)))"), RAW);
	sign(generate("(genkey(ecc(curve GOST2001-test)))"), "(data(flags gost)(value %b))");
}

static void derive(int algorithm, int detail, unsigned long cost)
{
	TRY(gcry_kdf_derive(data, 20, algorithm, detail, data, 8, cost, 16, out));
	keep(out, 16);
}

static void kdfs(void)
{
	derive(GCRY_KDF_ITERSALTED_S2K, GCRY_MD_SHA256, 65536);
	derive(GCRY_KDF_PBKDF2, GCRY_MD_SHA1, 1234);
	derive(GCRY_KDF_SCRYPT, 64, 1);
}

static void argon2(void)
{
	static const unsigned long parameters[] = { 32, 3, 64, 1 };
	gcry_kdf_hd_t kdf;

	TRY(gcry_kdf_open(&kdf, GCRY_KDF_ARGON2, GCRY_KDF_ARGON2ID, parameters, 4, data, 20, data,
			  16, NULL, 0, NULL, 0));
	TRY(gcry_kdf_compute(kdf, NULL));
	TRY(gcry_kdf_final(kdf, 32, out));
	keep(out, 32);
}

static void kems(void)
{
	unsigned char public[GCRY_KEM_MLKEM768_PUBKEY_LEN], secret[GCRY_KEM_MLKEM768_SECKEY_LEN];
	unsigned char sealed[GCRY_KEM_MLKEM768_ENCAPS_LEN];

	TRY(gcry_kem_keypair(GCRY_KEM_MLKEM768, public, sizeof(public), secret, sizeof(secret)));
	TRY(gcry_kem_encap(GCRY_KEM_MLKEM768, public, sizeof(public), sealed, sizeof(sealed), out,
			   32, NULL, 0));
	TRY(gcry_kem_decap(GCRY_KEM_MLKEM768, secret, sizeof(secret), sealed, sizeof(sealed), out,
			   32, NULL, 0));
	TRY(gcry_ecc_mul_point(GCRY_ECC_CURVE448, public, data, NULL));
	TRY(gcry_ecc_mul_point(GCRY_ECC_CURVE448, out, data, public));
	keep(out, 56);
	generate("(genkey(kyber768))");
}

static void mldsa(void)
{
	sign(generate("(genkey(dilithium2(S 32:a seed that is of the right size)))"),
	     "(data(raw)(flags no-prefix)(value %b))");
}

static void fips(void)
{
	if (!gcry_fips_mode_active())
		errx(1, "not in FIPS mode");
	TRY(gcry_control(GCRYCTL_SELFTEST));
	digest(GCRY_MD_SHA256, 0);
	generate("(genkey(ecc(curve nistp256)))");
}

static void run(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "digests", digests }, { "ciphers", ciphers }, { "keys", keys }, { "kdfs", kdfs },
		{ "argon2", argon2 }, { "kems", kems }, { "mldsa", mldsa }, { "fips", fips },
	};

	for (size_t i = 0; i < COUNT(parts); i++)
		if (!strcmp(parts[i].name, name))
			return parts[i].run();
	errx(2, "%s: no such part", name);
}

int main(int argc, char **argv)
{
	gcry_control(GCRYCTL_ENABLE_QUICK_RANDOM, 0);
	gcry_check_version(NULL);
	gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
	gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = i * 7;
	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		for (long n = atol(argv[2]); n > 0; n--)
			gcry_md_hash_buffer(GCRY_MD_SHA256, out, data, 64);
		return 0;
	}
	while (*++argv)
		run(*argv);
	printf("%08x\n", checksum);
	return 0;
}
