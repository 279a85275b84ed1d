// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size in NSS. It prints a checksum of all results that are not random.
 *
 * nss-work PART...	digests, ciphers, keys, kdfs, lower; modern (from 3.110); fips
 * nss-work repeat N	N digests of 64 bytes
 */
#include <cryptohi.h>
#include <dlfcn.h>
#include <err.h>
#include <hasht.h>
#include <keyhi.h>
#include <nss.h>
#include <pk11pub.h>
#include <pkcs11.h>
#include <prerror.h>
#include <secoid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nsslowhash.h>

#define MUST(call)	({ typeof(call) result = (call); must(!!result, #call); result; })
#define TRY(call)	must(!(call), #call)
#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))
#define ITEM(at, size)	(&(SECItem) { siBuffer, (unsigned char *)(at), size })

static unsigned char data[4096], out[4096];
static unsigned int checksum, size;
static PK11SlotInfo *slot;

static void must(int holds, const char *call)
{
	if (!holds)
		errx(1, "%s: error %d", call, PR_GetError());
}

static void keep(const unsigned char *result, size_t length)
{
	while (length--)
		checksum = checksum * 31 + *result++;
}

static PK11SymKey *secret(CK_MECHANISM_TYPE mechanism, unsigned int length)
{
	return MUST(PK11_ImportSymKey(slot, mechanism, PK11_OriginUnwrap, CKA_ENCRYPT,
				      ITEM(data, length), NULL));
}

/* 1,000 bytes in two calls. */
static void absorb(PK11Context *context)
{
	TRY(PK11_DigestBegin(MUST(context)));
	TRY(PK11_DigestOp(context, data, 1));
	TRY(PK11_DigestOp(context, data, 999));
	TRY(PK11_DigestFinal(context, out, &size, sizeof(out)));
	keep(out, size);
	PK11_DestroyContext(context, PR_TRUE);
}

static void mac(CK_MECHANISM_TYPE mechanism)
{
	PK11SymKey *key = MUST(PK11_ImportSymKey(slot, mechanism, PK11_OriginUnwrap, CKA_SIGN,
						 ITEM(data, mechanism == CKM_AES_CMAC ? 16 : 200),
						 NULL));

	absorb(PK11_CreateContextBySymKey(mechanism, CKA_SIGN, key, ITEM(NULL, 0)));
}

static void digests(void)
{
	absorb(PK11_CreateDigestContext(SEC_OID_SHA224));
	absorb(PK11_CreateDigestContext(SEC_OID_SHA384));
	TRY(PK11_HashBuf(SEC_OID_MD5, out, data, 77));
	mac(CKM_SHA384_HMAC);
	mac(CKM_MD5_HMAC);
	mac(CKM_AES_CMAC);
	TRY(PK11_GenerateRandom(out, 100));
}

/* There and back, with 96 bytes. */
static void cipher(CK_MECHANISM_TYPE mechanism, unsigned int key_size, SECItem *parameters)
{
	PK11SymKey *key = secret(mechanism, key_size);

	TRY(PK11_Encrypt(key, mechanism, parameters, out, &size, 200, data, 96));
	keep(out, size);
	TRY(PK11_Decrypt(key, mechanism, parameters, out + 200, &size, 200, out, size));
}

/* As TLS does it: two records of 100 bytes one way, and the last of them back. */
static void messages(CK_MECHANISM_TYPE mechanism)
{
	PK11SymKey *key = secret(mechanism, 32);
	unsigned char tag[16];
	int length;

	for (int i = 0; i < 3; i++) {
		CK_ATTRIBUTE_TYPE way = CKA_NSS_MESSAGE | (i < 2 ? CKA_ENCRYPT : CKA_DECRYPT);
		PK11Context *context = PK11_CreateContextBySymKey(mechanism, way, key,
								  ITEM(NULL, 0));

		TRY(PK11_AEADOp(MUST(context), CKG_NO_GENERATE, 0, data, 12, data, 13,
				i < 2 ? out : out + 200, &length, 200, tag, sizeof(tag),
				i < 2 ? data : out, 100));
		keep(tag, sizeof(tag));
	}
}

static void ciphers(void)
{
	CK_GCM_PARAMS_V3 gcm = { data, 12, 96, data, 13, 128 };
	CK_AES_CTR_PARAMS counter = { .ulCounterBits = 32 };

	cipher(CKM_AES_CBC, 24, ITEM(data, 16));
	cipher(CKM_AES_CTR, 16, ITEM(&counter, sizeof(counter)));
	cipher(CKM_AES_GCM, 32, ITEM(&gcm, sizeof(gcm)));
	cipher(CKM_AES_KEY_WRAP, 16, NULL);
	cipher(CKM_DES_CBC, 8, ITEM(data, 8));
	cipher(CKM_DES3_ECB, 24, NULL);
	cipher(CKM_DES3_CBC, 24, ITEM(data, 8));
	cipher(CKM_RC4, 16, NULL);
	messages(CKM_AES_GCM);
	messages(CKM_CHACHA20_POLY1305);
}

struct pair {
	SECKEYPrivateKey *private;
	SECKEYPublicKey *public;
};

static struct pair generate(CK_MECHANISM_TYPE mechanism, void *parameters)
{
	struct pair pair;

	pair.private = MUST(PK11_GenerateKeyPair(slot, mechanism, parameters, &pair.public,
						 PR_FALSE, PR_FALSE, NULL));
	return pair;
}

static struct pair on_curve(CK_MECHANISM_TYPE mechanism, SECOidTag curve)
{
	const SECItem *oid = &MUST(SECOID_FindOIDByTag(curve))->oid;
	unsigned char encoded[32] = { SEC_ASN1_OBJECT_ID, oid->len };

	memcpy(encoded + 2, oid->data, oid->len);
	return generate(mechanism, ITEM(encoded, 2 + oid->len));
}

/* One signature of 50 bytes, checked twice. */
static void sign(struct pair pair, SECOidTag algorithm)
{
	SECItem signature;

	TRY(SEC_SignData(&signature, data, 50, pair.private, algorithm));
	for (int i = 0; i < 2; i++)
		TRY(VFY_VerifyData(data, 50, pair.public, &signature, algorithm, NULL));
}

static void agree(struct pair pair)
{
	MUST(PK11_PubDeriveWithKDF(pair.private, pair.public, PR_FALSE, NULL, NULL,
				   CKM_ECDH1_DERIVE, CKM_AES_CBC, CKA_ENCRYPT, 16, CKD_NULL, NULL,
				   NULL));
}

static void keys(void)
{
	CK_RSA_PKCS_OAEP_PARAMS oaep = { CKM_SHA_1, CKG_MGF1_SHA1, CKZ_DATA_SPECIFIED, NULL, 0 };
	PK11RSAGenParams sizes = { 1024, 65537 };
	struct pair rsa = generate(CKM_RSA_PKCS_KEY_PAIR_GEN, &sizes);
	struct pair ec = on_curve(CKM_EC_KEY_PAIR_GEN, SEC_OID_SECG_EC_SECP384R1);

	sign(rsa, SEC_OID_PKCS1_SHA512_WITH_RSA_ENCRYPTION);
	TRY(PK11_PubEncrypt(rsa.public, CKM_RSA_PKCS_OAEP, ITEM(&oaep, sizeof(oaep)), out, &size,
			    200, data, 16, NULL));
	TRY(PK11_PrivDecrypt(rsa.private, CKM_RSA_PKCS_OAEP, ITEM(&oaep, sizeof(oaep)), out + 200,
			     &size, 200, out, size));
	sign(ec, SEC_OID_ANSIX962_ECDSA_SHA512_SIGNATURE);
	agree(ec);
	agree(on_curve(CKM_EC_KEY_PAIR_GEN, SEC_OID_CURVE25519));
}

static void kdfs(void)
{
	SECAlgorithmID *how = PK11_CreatePBEV2AlgorithmID(SEC_OID_PKCS5_PBKDF2, SEC_OID_AES_128_CBC,
							  SEC_OID_HMAC_SHA224, 16, 10,
							  ITEM(data, 24));

	MUST(PK11_PBEKeyGen(slot, MUST(how), ITEM(data + 1, 20), PR_FALSE, NULL));
}

#define CALL(library, name) ((typeof(name) *)MUST(dlsym(library, #name)))

/* Straight into softoken, and straight into freebl. */
static void lower(void)
{
	void *softoken = MUST(dlopen("libsoftokn3.so", RTLD_NOW));
	void *freebl = MUST(dlopen("libfreebl3.so", RTLD_NOW));
	CK_MECHANISM mechanism = { CKM_SHA256, NULL, 0 };
	CK_ULONG length = sizeof(out);
	CK_FUNCTION_LIST *functions;
	CK_SESSION_HANDLE session;
	NSSLOWHASHContext *hash;

	TRY(CALL(softoken, C_GetFunctionList)(&functions));
	TRY(functions->C_OpenSession(PK11_GetSlotID(slot), CKF_SERIAL_SESSION, NULL, NULL,
				     &session));
	TRY(functions->C_DigestInit(session, &mechanism));
	TRY(functions->C_Digest(session, data, 300, out, &length));
	keep(out, length);

	hash = CALL(freebl, NSSLOWHASH_NewContext)(CALL(freebl, NSSLOW_Init)(), HASH_AlgSHA256);
	CALL(freebl, NSSLOWHASH_Begin)(MUST(hash));
	CALL(freebl, NSSLOWHASH_Update)(hash, data, 33);
	CALL(freebl, NSSLOWHASH_End)(hash, out, &size, sizeof(out));
	keep(out, size);
}

static void modern(void)
{
	struct pair ed = on_curve(CKM_EC_EDWARDS_KEY_PAIR_GEN, SEC_OID_ED25519_PUBLIC_KEY);
	SECItem *signature = ITEM(out, 64);
	CK_ULONG set = CKP_NSS_ML_KEM_768;

	TRY(PK11_SignWithMechanism(ed.private, CKM_EDDSA, NULL, signature, ITEM(data, 50)));
	TRY(PK11_VerifyWithMechanism(ed.public, CKM_EDDSA, NULL, signature, ITEM(data, 50), NULL));
	generate(CKM_NSS_ML_KEM_KEY_PAIR_GEN, &set);
	absorb(PK11_CreateDigestContext(SEC_OID_SHA3_256));
}

static void fips(void)
{
	must(PK11_IsFIPS(), "FIPS mode");
	absorb(PK11_CreateDigestContext(SEC_OID_SHA256));
}

static void run(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "digests", digests }, { "ciphers", ciphers }, { "keys", keys }, { "kdfs", kdfs },
		{ "lower", lower }, { "modern", modern }, { "fips", fips },
	};

	for (size_t i = 0; i < COUNT(parts); i++)
		if (!strcmp(parts[i].name, name))
			return parts[i].run();
	errx(2, "%s: no such part", name);
}

int main(int argc, char **argv)
{
	TRY(NSS_NoDB_Init(NULL));
	slot = MUST(PK11_GetInternalSlot());
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = i * 7;
	if (argc == 3 && !strcmp(argv[1], "repeat")) {
		for (long n = atol(argv[2]); n > 0; n--)
			TRY(PK11_HashBuf(SEC_OID_SHA256, out, data, 64));
		return 0;
	}
	while (*++argv)
		run(*argv);
	printf("%08x\n", checksum);
	return 0;
}
