// SPDX-License-Identifier: GPL-2.0
/*
 * The sources that are some subsystem's own copy of a weak algorithm, outside both
 * the API and lib/crypto. One that only hashes file names, as ext4's half of MD4
 * does, protects nothing and is left out.
 */

#include "maps.h"
#include "source.h"

#define CALL(function, name, ...) \
	PAI_STATIC(function, pai_on_library_call, .counter = PAI_##name, __VA_ARGS__)

/* NTLM's hash of a password. */
static const struct pai_hook smb_md4_hooks[] = {
	CALL(cifs_md4_update, MD4, .length = 3),
	CALL(cifs_md4_final, MD4, .ops = 1),
	{}
};

#if PAI_EXPORTS_cifs_arc4_crypt
static const struct pai_hook smb_rc4_hooks[] = {
	CALL(cifs_arc4_crypt, RC4_ENC, .ops = 1, .length = 4),
	{}
};
#endif

/* TKIP's MAC of one frame. */
static const struct pai_hook michael_hooks[] __maybe_unused = {
	CALL(michael_mic, MICHAEL_MIC, .ops = 1, .length = 4),
	{}
};

struct pai_source pai_private_sources[] = {
	PAI_SOURCE("smb-md4", CONFIG_SMBFS, "cifs_md4", smb_md4_hooks),
#if PAI_EXPORTS_cifs_arc4_crypt
	PAI_SOURCE("smb-rc4", CONFIG_SMBFS, "cifs_arc4", smb_rc4_hooks),
#endif
#if PAI_EXPORTS_michael_mic
	PAI_SOURCE("wifi-michael", CONFIG_CFG80211, "cfg80211", michael_hooks),
#elif defined(CONFIG_MAC80211) && \
	(defined(CONFIG_LIB80211_CRYPT_TKIP) || defined(CONFIG_RTLLIB_CRYPTO_TKIP))
	/* Built in, it cannot be told from their functions of the same name. */
	PAI_UNCOVERED("wifi-michael", true),
#else
	PAI_SOURCE("wifi-michael", CONFIG_MAC80211, "mac80211", michael_hooks),
#endif
	PAI_UNCOVERED_IN("r8723bs-michael", CONFIG_RTL8723BS, "r8723bs"),
	PAI_UNCOVERED_IN("r8188eu-michael", CONFIG_R8188EU, "r8188eu"),
	PAI_UNCOVERED_IN("r8712u-michael", CONFIG_R8712U, "r8712u"),
	PAI_UNCOVERED_IN("lpfc-sha1", CONFIG_SCSI_LPFC, "lpfc"),
#if defined(CONFIG_RXKAD) && !IS_ENABLED(CONFIG_CRYPTO_FCRYPT)
	PAI_UNCOVERED_IN("rxkad-fcrypt-des", CONFIG_AF_RXRPC, "rxrpc"),
#endif
	{}
};
