# SPDX-License-Identifier: GPL-2.0
"""NSS: exact counts by whichever library a program enters, and what its own tools come to."""
from pathlib import Path

import pytest

import kernels
import libraries
from feeding import SYSTEM
from test_user_coverage import findings
from test_user_details import found, parameters, unexpected

TOOLS = kernels.needs("the programs of scripts/packages/tools")
# Each new key is named by a SHA-1 of its public part, and PBKDF2 comes with a random IV.
OLD = {
    "SHA224": (1, 1000), "SHA384": (1, 1000), "MD5": (1, 77), "HMAC_SHA384": (1, 1000),
    "HMAC_MD5": (1, 1000), "AES_CMAC": (1, 1000), "DRBG": (2, 100 + 16),
    **{f"{name}_{way}": (1, 96) for way in ("ENC", "DEC")
       for name in ("AES_CBC", "AES_CTR", "DES_CBC", "DES3_ECB", "DES3_CBC", "RC4")},
    "AES_KW_ENC": (1, 96), "AES_KW_DEC": (1, 104), "AES_GCM_ENC": (3, 296), "AES_GCM_DEC": (2, 196),
    "CHACHA20_POLY1305_ENC": (2, 200), "CHACHA20_POLY1305_DEC": (1, 100),
    **dict.fromkeys(("RSA_KEYGEN", "RSA_SIGN", "RSA_ENC", "RSA_DEC", "ECDH_KEYGEN", "ECDSA_SIGN",
                     "ECDH", "X25519_KEYGEN", "X25519"), (1, 0)),
    "RSA_VERIFY": (2, 0), "ECDSA_VERIFY": (2, 0), "SHA512": (6, 300), "SHA1": (3, 128 + 97 + 32),
    "HMAC_SHA224": (10, 10 * 28), "SHA256": (2, 333)}
NEW = {
    **OLD, "SHA3_256": (1, 1000), "SHA1": (5, OLD["SHA1"][1] + 32 + 1184),
    **dict.fromkeys(("ED25519_KEYGEN", "ED25519_SIGN", "ED25519_VERIFY", "ML_KEM_KEYGEN"), (1, 0))}
DATABASE = """
set -e
cd $(mktemp -d); echo for-a-test >word; head -c 64 /dev/urandom >noise
export NSS_MAX_MP_PBE_ITERATION_COUNT=2
certutil -N -d . -f word
certify() {
    certutil -S -d . -f word -z noise -x -t CT,, -n own -s CN=localhost -m 1 "$@" 2>/dev/null
}
"""


def other(version, expected):
    return pytest.param(libraries.SAMPLES / f"nss-{version}", expected, id=version,
                        marks=[pytest.mark.slow, TOOLS])


@pytest.mark.parametrize("directory, expected", [
    pytest.param(SYSTEM, NEW, id="3.110"), other("3.61", OLD), other("3.87", OLD),
    other("3.118", NEW)])
def test_counts_and_details(directory, expected):
    report = libraries.inventory(f"LD_LIBRARY_PATH={directory} nss-work digests ciphers keys kdfs "
                                 f"lower {'modern' * (expected is NEW)}")
    assert libraries.counts(report) == expected
    assert ["beyond NSS 3.110" in gap["reason"] for gap in unexpected(report)] == [True] * (
        directory.name == "nss-3.118")
    for name, bits in dict(RSA_KEYGEN=1024, RSA_SIGN=1024, RSA_ENC=1024, AES_CBC_DEC=192,
                           AES_GCM_ENC=256).items():
        assert parameters(report, name, "key_bits") == {(bits,)}, name
    for name in "ECDH_KEYGEN", "ECDSA_VERIFY", "ECDH":
        assert parameters(report, name, "curve", "key_bits", "purpose") == {("P-384", 384, None)}
    for name, purpose in dict(MD5="digest", SHA1="fingerprint", SHA512="signature",
                              HMAC_SHA224="KDF", HMAC_MD5="MAC").items():
        assert parameters(report, name, "purpose") == {(purpose,)}, name
    assert [(row["kdf"], row["cost"], row["derivations"]) for row in report["kdfs"]] == [
        ("PBKDF2", 10, 1)]
    if expected is NEW:
        assert parameters(report, "ML_KEM_KEYGEN", "parameter_set") == {("ML-KEM-768",)}


def test_fips_mode_starts_and_its_self_tests_count_as_nothing():
    report = libraries.inventory("NSS_FIPS=1 nss-work fips")
    assert libraries.counts(report) == {"SHA256": (1, 1000)}


@pytest.mark.slow
@TOOLS
@pytest.mark.parametrize("options, weak", [
    ("-k ec -q nistp256", set()),
    ("-k rsa -g 1024 -Z SHA1", {
        ("weak-certificate", "SHA1"),
        *(("short-key", f"RSA_{what}") for what in ("KEYGEN", "SIGN", "VERIFY"))}),
], ids=["sound", "weak"])
def test_certutil(options, weak):
    report = libraries.inventory(DATABASE + f"""certify {options}
        certutil -V -d . -f word -n own -u V -e; certutil -K -d . -f word >/dev/null""")
    assert found(report) == weak
    assert unexpected(report) == []


@pytest.mark.slow
@TOOLS
@pytest.mark.parametrize("directory", [SYSTEM, libraries.SAMPLES / "nss-3.87"],
                         ids=["3.110", "3.87"])
def test_handshakes(directory, tmp_path):
    # The tools need the libnss3 that they came with.
    (tmp_path / "libssl3.so").symlink_to(directory / "libssl3.so")
    report = libraries.inventory(DATABASE + f"""certify -k ec -q nistp256
        export LD_LIBRARY_PATH={tmp_path}
        selfserv -d . -f word -e own -p 8444 -V tls1.2: -u -I P256 -c :1301:c02c >/dev/null 2>&1 &
        until tstclnt -D -h localhost -p 8444 -q -t 1 2>/dev/null; do sleep 1; done
        for version in tls1.2 tls1.3; do
            strsclnt -d . -w for-a-test -p 8444 -c 3 -t 1 -u -V $version:$version localhost \\
                >/dev/null 2>&1
        done; kill $!; wait""")
    assert {(row["version"], row["cipher_suite"], row["group"], row["role"], row["signature"],
             row["handshakes"], row["resumed"]) for row in report["protocols"]} == {
        (*kind, "secp256r1", role, *how) for role in ("client", "server")
        for kind in (("1.3", "TLS_AES_128_GCM_SHA256"),
                     ("1.2", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"))
        for how in (("ecdsa_secp256r1_sha256", 1, 0), (None, 2, 2))}
    assert {(row["role"], row["key_bits"], row["peer_key_bits"]) for row in report["protocols"]
            if not row["resumed"]} == {("server", 256, None), ("client", None, 256)}
    # Before TLS 1.3, NSS keeps the secret of a session wrapped in 3DES.
    assert {each["algorithm"] for finding in report["findings"] for each in finding["evidence"]
            if finding["rule"] != "classical-handshake"} == {"DES3_ECB_ENC", "DES3_ECB_DEC"}
    assert unexpected(report) == []


def test_a_build_that_does_not_check_out_is_named(tmp_path):
    freebl, softoken = (Path(SYSTEM, f"lib{name}3.so").read_bytes()
                        for name in ("freeblpriv", "softokn"))
    reasons = findings(tmp_path, {
        "old": freebl.replace(b"Version: NSS 3.110", b"Version: NSS 3.11 "),
        "vector": freebl.replace(bytes.fromhex("5009270300000000"), bytes(8)),
        "table": softoken.replace(b"NSC_GetFunctionList\0", b"NSC_GetFunctionLost\0")})
    assert {name: reason for name, (_, reason) in reasons.items()} == {
        "old": "only 3.61 and later are supported",
        "vector": "the vector of functions is not as expected in this build",
        "table": "the table of PKCS #11 functions is not as expected in this build"}
