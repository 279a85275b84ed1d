// SPDX-License-Identifier: GPL-2.0
/*
 * Never linked: compat.mk tries to compile each part. Defining a function tells
 * whether the kernel has it out of line, where it can be hooked.
 */

#ifdef PROBE_COMPILER
#include <linux/perf_event.h>
#endif

#ifdef PROBE_PMU_CONTEXT
#include <linux/perf_event.h>
struct perf_event_pmu_context probe;
int size = sizeof(probe);
#endif

#ifdef PROBE_SAVE_RAW_DATA
#include <linux/perf_event.h>
void *probe = perf_sample_save_raw_data;
#endif

#ifdef PROBE_SAVE_RAW_DATA_EVENT
#include <linux/perf_event.h>
static inline void probe(void)
{
	perf_sample_save_raw_data(NULL, NULL, NULL);
}
#endif

#ifdef PROBE_FTRACE_REGS_GET
#include <linux/ftrace.h>
static inline unsigned long probe(struct ftrace_regs *fregs)
{
	return ftrace_regs_get_argument(fregs, 0);
}
#endif

#ifdef PROBE_SHASH_UPDATE
#include <crypto/hash.h>
int crypto_shash_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return 0;
}
#endif

#ifdef PROBE_AHASH_UPDATE
#include <crypto/hash.h>
int crypto_ahash_update(struct ahash_request *req)
{
	return 0;
}
#endif

#ifdef PROBE_AHASH_FINAL
#include <crypto/hash.h>
int crypto_ahash_final(struct ahash_request *req)
{
	return 0;
}
#endif

#ifdef PROBE_LIB_HMAC
#include <crypto/sha2.h>
void *probe = hmac_sha256_usingrawkey;
#endif

#ifdef PROBE_SHA256_FINUP_2X
#include <crypto/sha2.h>
void *probe = sha256_finup_2x;
#endif

#ifdef PROBE_CURVE25519_ARCH
#include <crypto/curve25519.h>
void *probe = curve25519_arch;
#endif

#ifdef PROBE_AKCIPHER_SYNC
#include <crypto/akcipher.h>
void *probe = crypto_akcipher_sync_decrypt;
#endif

#ifdef PROBE_SIG_ALG
#include <crypto/sig.h>
struct sig_alg probe;
#endif

#ifdef PROBE_LSKCIPHER
#include <crypto/skcipher.h>
void *probe = crypto_lskcipher_encrypt;
#endif

#ifdef PROBE_UPROBE_HANDLE
#include <linux/perf_event.h>
#include <linux/uprobes.h>
void *probe = uprobe_unregister_nosync;
#endif

#ifdef PROBE_UPROBE_SESSION
#include <linux/perf_event.h>
#include <linux/uprobes.h>
static inline int probe(struct uprobe_consumer *consumer)
{
	return consumer->handler(consumer, NULL, NULL);
}
#endif

#ifdef PROBE_INODE_GET_MTIME
#include <linux/fs.h>
void *probe = inode_get_mtime;
#endif

#ifdef PROBE_INODE_GET_CTIME
#include <linux/fs.h>
void *probe = inode_get_ctime;
#endif

#ifdef PROBE_FILE_USER_PATH
#include <linux/fs.h>
void *probe = file_user_path;
#endif

#ifdef PROBE_GET_FILE_RCU
#include <linux/file.h>
#include <linux/fs.h>
void *probe = get_file_rcu;
#endif

#ifdef PROBE_GUP_VMAS
#include <linux/mm.h>
static inline void probe(void)
{
	get_user_pages_remote(NULL, 0, 0, 0, NULL, NULL, NULL);
}
#endif

#ifdef PROBE_FSCRYPT_DECRYPT_PAGECACHE
#include <linux/fscrypt.h>
void *probe = fscrypt_decrypt_pagecache_blocks;
#endif

#ifdef PROBE_BLAKE2S_CTX
#include <crypto/blake2s.h>
struct blake2s_ctx probe;
#endif
