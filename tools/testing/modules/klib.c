// SPDX-License-Identifier: GPL-2.0
/*
 * Calls into lib/crypto, which bypass the crypto API.
 *
 * Write "CALL REQUESTS SIZE" to /sys/kernel/debug/pai_klib; ENOENT means that this
 * kernel has no such call. A name that ends in _steps is init, two updates and final.
 * SIZE is that of the plaintext. Tags are never right, so decryptions end in a refusal.
 */
#include <crypto/blake2s.h>
#include <crypto/chacha20poly1305.h>
#include <crypto/sha2.h>
#include <crypto/algapi.h>
#include <crypto/curve25519.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#ifdef HAVE_AES_MODES
#include <crypto/aes-cbc.h>
#include <crypto/aes-ccm.h>
#include <crypto/aes-ctr.h>
#include <crypto/aes-ecb.h>
#include <crypto/aes-gcm.h>
#include <crypto/aes-xts.h>
#endif
#ifdef HAVE_HASHES
#include <crypto/aes-cbc-macs.h>
#include <crypto/blake2b.h>
#include <crypto/md5.h>
#include <crypto/sha1.h>
#include <crypto/sha3.h>
#else
#define blake2s_ctx blake2s_state
#define sha256_ctx sha256_state
#endif

#include "private.h"

#define MAX_SIZE	4096
#define TAG_SIZE	16
#define HALF		(size / 2)

/* One writer at a time uses these. */
static DEFINE_MUTEX(lock);
static u8 *data, out[64], iv[32] __maybe_unused;
static const u8 key[64] = { 1, 2, 3, [32] = 4 };
static struct dentry *file;

#define STEPS(type, init, name) ({				\
	struct type ctx;					\
								\
	init;							\
	name##_update(&ctx, data, HALF);			\
	name##_update(&ctx, data + HALF, size - HALF);		\
	name##_final(&ctx, out);				\
	0;							\
})

/* CALL(name, expression) for each call; the expression's value is dropped. */
#define BASIC_CALLS									\
	CALL(blake2s_steps, STEPS(blake2s_ctx, blake2s_init(&ctx, 32), blake2s))	\
	CALL(blake2s_keyed_steps,							\
	     STEPS(blake2s_ctx, blake2s_init_key(&ctx, 32, key, 32), blake2s))		\
	CALL(sha256, (sha256(data, size, out), 0))					\
	CALL(sha256_steps, STEPS(sha256_ctx, sha256_init(&ctx), sha256))		\
	CALL(sha224_steps, STEPS(sha224_ctx, sha224_init(&ctx), sha224))

#if IS_ENABLED(CONFIG_CRYPTO_LIB_CHACHA20POLY1305)
static struct scatterlist *scattered(void)
{
	static struct scatterlist sg;

	sg_init_one(&sg, data, MAX_SIZE + TAG_SIZE);
	return &sg;
}

#define CHACHA_CALLS									\
	CALL(chacha20poly1305_encrypt,							\
	     (chacha20poly1305_encrypt(data, data, size, iv, 8, 1, key), 0))		\
	CALL(chacha20poly1305_decrypt,							\
	     chacha20poly1305_decrypt(data, data, size + TAG_SIZE, iv, 8, 2, key))	\
	CALL(xchacha20poly1305_encrypt,							\
	     (xchacha20poly1305_encrypt(data, data, size, iv, 8, iv, key), 0))		\
	CALL(xchacha20poly1305_decrypt,							\
	     xchacha20poly1305_decrypt(data, data, size + TAG_SIZE, iv, 4, iv, key))	\
	CALL(chacha20poly1305_encrypt_sg_inplace,					\
	     chacha20poly1305_encrypt_sg_inplace(scattered(), size, iv, 8, 1, key))	\
	CALL(chacha20poly1305_decrypt_sg_inplace,					\
	     chacha20poly1305_decrypt_sg_inplace(scattered(), size + TAG_SIZE, iv, 8, 2, key))
#else
#define CHACHA_CALLS
#endif

#if IS_ENABLED(CONFIG_CRYPTO_LIB_CURVE25519)
#define CURVE_CALLS									\
	CALL(curve25519, curve25519(out, key, key + 32))				\
	CALL(curve25519_generate_public, curve25519_generate_public(out, key))
#else
#define CURVE_CALLS
#endif

/* The context of any of the subsystems' own copies. */
static u64 context[256] __maybe_unused;

#if IS_ENABLED(CONFIG_SMBFS)
#define MD4_CALLS									\
	CALL(cifs_md4_steps, cifs_md4_init(context) ?: cifs_md4_update(context, data, HALF) ?:	\
	     cifs_md4_update(context, data, size - HALF) ?: cifs_md4_final(context, out))
#else
#define MD4_CALLS
#endif

#ifdef HAVE_SMB_RC4
#define RC4_CALLS									\
	CALL(cifs_arc4_crypt,								\
	     (cifs_arc4_setkey(context, key, 16), cifs_arc4_crypt(context, data, data, size), 0))
#else
#define RC4_CALLS
#endif

#ifdef HAVE_MICHAEL
#define MICHAEL_CALLS CALL(michael_mic, (michael_mic(key, context, data, size, out), 0))
#else
#define MICHAEL_CALLS
#endif

#ifdef HAVE_AES_MODES
static struct aes_key aes;
static struct aes_xts_key xts;
static struct aes_gcm_key gcm;
static struct aes_ccm_key ccm;

static int prepare_modes(void)
{
	return aes_preparekey(&aes, key, 32) ?: aes_xts_preparekey(&xts, key, 64, 0) ?:
	       aes_gcm_preparekey(&gcm, key, 32, TAG_SIZE) ?:
	       aes_ccm_preparekey(&ccm, key, 32, TAG_SIZE);
}

#define AEAD_STEPS(mode, init, way) ({					\
	struct aes_##mode##_ctx ctx;					\
	int err = init;							\
									\
	aes_##mode##_auth_update(&ctx, iv, 8);				\
	aes_##mode##_##way##_update(&ctx, data, data, HALF);		\
	aes_##mode##_##way##_update(&ctx, data, data, size - HALF);	\
	err ?: aes_##mode##_##way##_final(&ctx, out);			\
})
#define GCM_STEPS(way) AEAD_STEPS(gcm, (aes_gcm_init(&ctx, iv, &gcm), 0), way)
#define CCM_STEPS(way) AEAD_STEPS(ccm, aes_ccm_init(&ctx, size, 8, iv, 12, &ccm), way)
#define aes_gcm_encrypt_final(ctx, tag) (aes_gcm_encrypt_final(ctx, tag), 0)
#define aes_ccm_encrypt_final(ctx, tag) (aes_ccm_encrypt_final(ctx, tag), 0)

#define MODE_CALLS									\
	CALL(aes_ecb_encrypt, (aes_ecb_encrypt(data, data, size, &aes), 0))		\
	CALL(aes_ecb_decrypt, (aes_ecb_decrypt(data, data, size, &aes), 0))		\
	CALL(aes_cbc_encrypt, (aes_cbc_encrypt(data, data, size, iv, &aes), 0))		\
	CALL(aes_cbc_decrypt, (aes_cbc_decrypt(data, data, size, iv, &aes), 0))		\
	CALL(aes_cbc_cts_encrypt, (aes_cbc_cts_encrypt(data, data, size, iv, &aes), 0))	\
	CALL(aes_cbc_cts_decrypt, (aes_cbc_cts_decrypt(data, data, size, iv, &aes), 0))	\
	CALL(aes_ctr, (aes_ctr(data, data, size, iv, &aes), 0))				\
	CALL(aes_xctr, (aes_xctr(data, data, size, &(u64){ 1 }, iv, &aes), 0))		\
	CALL(aes_xts_encrypt, (aes_xts_encrypt(data, data, size, iv, &xts, false), 0))	\
	CALL(aes_xts_decrypt, (aes_xts_decrypt(data, data, size, iv, &xts, false), 0))	\
	CALL(aes_gcm_encrypt, (aes_gcm_encrypt(data, data, size, out, iv, 8, iv, &gcm), 0)) \
	CALL(aes_gcm_decrypt, aes_gcm_decrypt(data, data, size, out, iv, 4, iv, &gcm))	\
	CALL(aes_ccm_encrypt, aes_ccm_encrypt(data, data, size, out, iv, 8, iv, 12, &ccm)) \
	CALL(aes_ccm_decrypt, aes_ccm_decrypt(data, data, size, out, iv, 4, iv, 12, &ccm)) \
	CALL(aes_gcm_encrypt_steps, GCM_STEPS(encrypt))					\
	CALL(aes_gcm_decrypt_steps, GCM_STEPS(decrypt))					\
	CALL(aes_ccm_encrypt_steps, CCM_STEPS(encrypt))					\
	CALL(aes_ccm_decrypt_steps, CCM_STEPS(decrypt))
#else
#define MODE_CALLS
#define prepare_modes() 0
#endif

#ifdef HAVE_HASHES
static struct aes_cmac_key cmac;

static int prepare_keys(void)
{
	return prepare_modes() ?: aes_cmac_preparekey(&cmac, key, 32);
}

#define HASH_CALLS(hash)								\
	CALL(hash, (hash(data, size, out), 0))						\
	CALL(hash##_steps, STEPS(hash##_ctx, hash##_init(&ctx), hash))

/* A key longer than a block is hashed first, which is no operation of its own. */
#define HMAC_CALLS(hmac)								\
	CALL(hmac, ({									\
		struct hmac##_key prepared;						\
											\
		hmac##_preparekey(&prepared, data, 200);				\
		hmac(&prepared, data, size, out);					\
		0;									\
	}))										\
	CALL(hmac##_usingrawkey, (hmac##_usingrawkey(key, 32, data, size, out), 0))	\
	CALL(hmac##_steps, STEPS(hmac##_ctx, hmac##_init_usingrawkey(&ctx, key, 32), hmac))

#define SHA3_CALLS(hash)								\
	CALL(hash, (hash(data, size, out), 0))						\
	CALL(hash##_steps, STEPS(sha3_ctx, hash##_init(&ctx), sha3))

#define NEWER_CALLS									\
	HASH_CALLS(md5) HASH_CALLS(sha1) HASH_CALLS(sha384) HASH_CALLS(sha512)		\
	HMAC_CALLS(hmac_md5) HMAC_CALLS(hmac_sha1) HMAC_CALLS(hmac_sha224)		\
	HMAC_CALLS(hmac_sha256) HMAC_CALLS(hmac_sha384) HMAC_CALLS(hmac_sha512)		\
	SHA3_CALLS(sha3_224) SHA3_CALLS(sha3_256) SHA3_CALLS(sha3_384) SHA3_CALLS(sha3_512) \
	CALL(sha224, (sha224(data, size, out), 0))					\
	CALL(sha256_finup_2x, (sha256_finup_2x(NULL, data, data, size, out, out + 32), 0)) \
	CALL(shake128, (shake128(data, size, out, 32), 0))				\
	CALL(shake256, (shake256(data, size, out, 32), 0))				\
	CALL(blake2b_steps, STEPS(blake2b_ctx, blake2b_init(&ctx, 64), blake2b))	\
	CALL(aes_cmac_steps, STEPS(aes_cmac_ctx, aes_cmac_init(&ctx, &cmac), aes_cmac))
#else
#define sha224_ctx sha256_state
#ifndef sha224_update
#define sha224_update sha256_update
#endif
#define NEWER_CALLS

static int prepare_keys(void)
{
	return 0;
}
#endif

#define CALLS BASIC_CALLS CHACHA_CALLS CURVE_CALLS MD4_CALLS RC4_CALLS MICHAEL_CALLS NEWER_CALLS \
	MODE_CALLS

#define CALL(name, expression)				\
	static int klib_##name(unsigned int size)	\
	{						\
		return expression;			\
	}
CALLS
#undef CALL

static const struct call {
	const char *name;
	int (*run)(unsigned int size);
} calls[] = {
#define CALL(name, expression) { #name, klib_##name },
	CALLS
	{}
};

static ssize_t klib_write(struct file *filp, const char __user *text, size_t length, loff_t *pos)
{
	const struct call *call = calls;
	char line[96] = "", name[64];
	unsigned int requests, size;

	if (length >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, text, length))
		return -EFAULT;
	if (sscanf(line, "%63s %u %u", name, &requests, &size) != 3 || size > MAX_SIZE)
		return -EINVAL;
	while (call->name && strcmp(call->name, name))
		call++;
	if (!call->name)
		return -ENOENT;
	mutex_lock(&lock);
	while (requests--) {
		call->run(size);
		cond_resched();
	}
	mutex_unlock(&lock);
	return length;
}

static const struct file_operations klib_fops = {
	.owner = THIS_MODULE,
	.write = klib_write,
};

static int __init klib_init(void)
{
	int err = prepare_keys();

	if (err)
		return err;
	data = kzalloc(MAX_SIZE + TAG_SIZE, GFP_KERNEL);
	if (!data)
		return -ENOMEM;
	file = debugfs_create_file("pai_klib", 0200, NULL, NULL, &klib_fops);
	if (IS_ERR(file))
		kfree(data);
	return PTR_ERR_OR_ZERO(file);
}

static void __exit klib_exit(void)
{
	debugfs_remove(file);
	kfree(data);
}

module_init(klib_init);
module_exit(klib_exit);
MODULE_DESCRIPTION("lib/crypto calls of known size, for pai_crypto's tests");
MODULE_LICENSE("GPL");
