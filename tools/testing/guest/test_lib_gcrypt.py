# SPDX-License-Identifier: GPL-2.0
"""libgcrypt: exact counts and details, and what GnuPG's many uses of SHA-1 come to."""
from pathlib import Path

import pytest

import kernels
import libraries
from feeding import SYSTEM
from test_user_coverage import findings
from test_user_details import found, parameters, unexpected

TOOLS = kernels.needs("the programs of scripts/packages/tools")
BOTH_WAYS = {
    "AES_CBC": 2, "AES_CTS": 2, "AES_XTS": 2, "AES_GCM": 1, "AES_OCB": 1, "CHACHA20_POLY1305": 1,
    "CHACHA20": 2, "DES3_CBC": 2, "OTHER_CAST5": 2, "RC4": 2, "OTHER_CIPHER": 2}
PARTS = {
    "digests": {
        "SHA384": (2, 1003), "SHAKE128": (1, 1003), "MD4": (1, 0), "RMD160": (1, 10),
        "MD5": (1, 1003), "OTHER_HASH": (1, 1003), "HMAC_SHA512": (1, 1003), "WHIRLPOOL": (1, 77),
        "SHA3_256": (1, 90), "HMAC_SHA224": (1, 70), "HMAC_SHA3_512": (1, 300),
        "AES_CMAC": (1, 300), "POLY1305": (1, 300), "DRBG": (2, 111)},
    "ciphers": {f"{name}_{way}": (operations, 96) for name, operations in BOTH_WAYS.items()
                for way in ("ENC", "DEC")},
    "keys": {name: (operations, 0) for name, operations in dict(
        RSA_KEYGEN=1, RSA_SIGN=1, RSA_VERIFY=2, RSA_ENC=1, RSA_DEC=1, SHA1=1, DSA_KEYGEN=1,
        DSA_SIGN=1, DSA_VERIFY=2, DH_KEYGEN=1, ELGAMAL_ENC=1, ELGAMAL_DEC=1, ED25519_KEYGEN=1,
        ED25519_SIGN=1, ED25519_VERIFY=2, ECDH_KEYGEN=2, ECDSA_SIGN=1, ECDSA_VERIFY=2, ECDH=2,
        X25519_KEYGEN=1, X25519=2, OTHER_KEYGEN=1, OTHER_SIGN=1, OTHER_VERIFY=2).items()},
    "kdfs": dict.fromkeys(("SHA256", "HMAC_SHA1", "HMAC_SHA256"), (1, 0)),
    "argon2": {"BLAKE2B": (1, 0)},
    "kems": {"ML_KEM_KEYGEN": (2, 0),
             **dict.fromkeys(("ML_KEM_ENCAP", "ML_KEM_DECAP", "X448_KEYGEN", "X448"), (1, 0))},
    "mldsa": {"ML_DSA_KEYGEN": (1, 0), "ML_DSA_SIGN": (1, 0), "ML_DSA_VERIFY": (2, 0)},
}
GPG = """
set -e
export GNUPGHOME=$(mktemp -d); cd $GNUPGHOME
trap 'gpgconf --kill gpg-agent' EXIT
echo s2k-count 65536 >gpg-agent.conf
gpg() { command gpg --batch --pinentry-mode loopback --passphrase for-a-test "$@" 2>/dev/null; }
echo hello >text
"""


@pytest.mark.parametrize("directory, nr_parts", [
    pytest.param(SYSTEM, 6, id="1.11"),
    *(pytest.param(libraries.SAMPLES / f"gcrypt-{version}", nr, id=version,
                   marks=[pytest.mark.slow, TOOLS])
      for version, nr in {"1.8": 4, "1.9": 4, "1.10": 5, "1.12": 7}.items())])
def test_counts_and_details(directory, nr_parts):
    parts = list(PARTS)[:nr_parts]
    report = libraries.inventory(f"LD_LIBRARY_PATH={directory} gcrypt-work {' '.join(parts)}")
    assert libraries.counts(report) == {name: count for part in parts
                                        for name, count in PARTS[part].items()}
    assert {gap["subject"].split("_")[0] for gap in unexpected(report)} == {"OTHER"}
    for name, bits in dict(RSA_KEYGEN=1020, RSA_SIGN=1020, RSA_ENC=1020, DSA_VERIFY=512,
                           AES_CTS_ENC=192, AES_XTS_DEC=256, AES_GCM_DEC=256, DES3_CBC_ENC=168,
                           ELGAMAL_DEC=512).items():
        assert parameters(report, name, "key_bits") == {(bits,)}, name
    assert parameters(report, "ECDSA_VERIFY", "curve", "key_bits") == {("P-224", 224)}
    assert parameters(report, "ECDH", "curve", "key_bits") == {("brainpoolP160r1", 160)}
    for name, purpose in dict(MD5="digest", SHA1="fingerprint", SHA256="KDF").items():
        assert parameters(report, name, "purpose") == {(purpose,)}
    assert {(row["kdf"], row["cost"], row["memory_kib"], row["derivations"])
            for row in report["kdfs"]} == {
        ("S2K", 65536, None, 1), ("PBKDF2", 1234, None, 1), ("scrypt", 64, 64, 1),
        *[("Argon2id", 3, 64, 1)] * ("argon2" in parts)}
    if "kems" in parts:
        assert parameters(report, "ML_KEM_DECAP", "parameter_set") == {("ML-KEM-768",)}


@pytest.mark.slow
def test_fips_mode_starts_and_its_self_tests_count_as_nothing():
    report = libraries.inventory("LIBGCRYPT_FORCE_FIPS_MODE=1 gcrypt-work fips")
    assert libraries.counts(report) == {"SHA256": (1, 1003), "ECDH_KEYGEN": (1, 0)}


@pytest.mark.slow
@TOOLS
def test_gpg_with_a_modern_key_has_nothing_weak():
    report = libraries.inventory(GPG + """
        gpg --quick-gen-key modern future-default
        gpg --sign --armor text; gpg --status-fd 2 --verify text.asc
        gpg --encrypt -r modern -o - text | gpg --decrypt
        gpg --rfc4880 --encrypt -r modern -o - text | gpg --decrypt""")
    assert found(report) == {("classical-key-exchange", "X25519")}
    assert unexpected(report) == []
    assert parameters(report, "SHA1", "purpose") >= {("fingerprint",), ("MAC",)}
    assert ("signature",) in parameters(report, "SHA512", "purpose")


@pytest.mark.slow
@TOOLS
@pytest.mark.parametrize("script, weak", [
    ("gpg --quick-gen-key a ed25519; gpg --digest-algo SHA1 --sign text",
     {("weak-signature", "SHA1")}),
    ("gpg --quick-gen-key a rsa1024",
     {("short-key", f"RSA_{what}") for what in ("KEYGEN", "SIGN", "VERIFY")}),
    ("for c in 3DES CAST5; do gpg --allow-old-cipher-algos --cipher-algo $c -c -o $c text; done",
     {("weak-cipher", "OTHER_DES3_ENC"), ("weak-cipher", "OTHER_CAST5_ENC")}),
    ("gpg --print-md SHA1 text", {("broken-hash", "SHA1")}),
], ids=["signature", "key", "ciphers", "digest"])
def test_what_is_weak_in_gpg_is_found(script, weak):
    assert found(libraries.inventory(GPG + script)) == weak


def test_a_build_that_does_not_check_out_is_named(tmp_path):
    real = Path(SYSTEM, "libgcrypt.so.20").read_bytes()
    reasons = findings(tmp_path, {
        "future": real.replace(b"This is Libgcrypt 1.", b"This is Libgcrypt 2."),
        "tables": real.replace(b"pabgnhq\0", b"pabgnhx\0"),
        "handle": real.replace(b"gcry_cipher_info\0", b"gcry_cipher_none\0")})
    assert {name: reason for name, (_, reason) in reasons.items()} == {
        "future": "only 1.8 to 1.12 are supported",
        "tables": "the table of public-key algorithms is not as expected in this build",
        "handle": "the handle of a cipher is not as expected in this build"}
