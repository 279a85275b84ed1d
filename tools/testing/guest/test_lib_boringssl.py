# SPDX-License-Identifier: GPL-2.0
"""BoringSSL and AWS-LC: shared, linked in, stripped, and as a FIPS module."""
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import fleet
import kernels
import libraries
import pai
from forks import declared, gaps, sample, seen

TOOLS = kernels.needs("the programs of scripts/packages/tools")

DEBIAN = Path("/usr/lib/x86_64-linux-gnu/android")


def handshakes(report):
    return {tuple(row[key] for key in ("role", "version", "cipher_suite", "group", "signature",
                                       "handshakes", "resumed")) for row in report["protocols"]}


def check_all(program, unseen=None):
    report = libraries.inventory(f"{program} all")
    assert libraries.counts(report) == {
        name: amounts for name, amounts in declared(f"{program} all").items() if name != unseen}
    assert seen(report, "AES_GCM_DEC", "key_bits") == {128, 192, 256}
    for algorithm in "RSA_KEYGEN", "RSA_SIGN", "RSA_VERIFY", "RSA_ENC", "RSA_DEC":
        assert seen(report, algorithm, "key_bits") == {1024}
    for algorithm in "ECDH_KEYGEN", "ECDH", "ECDSA_SIGN", "ECDSA_VERIFY":
        assert seen(report, algorithm, "curve") == {"P-256"}
    assert seen(report, "DH", "key_bits") == {2048}
    assert seen(report, "SHA1", "purpose") == {"digest", "signature", "fingerprint"}
    assert seen(report, "SHA224", "purpose") == {"digest", "certificate signature"}
    assert seen(report, "HMAC_SHA384", "purpose") == {"MAC", "KDF"}
    assert {(row["kdf"], row["cost"]) for row in report["kdfs"]} == {("PBKDF2", 10), ("scrypt", 16)}
    return report


@TOOLS
def test_each_call_counts_once():
    assert gaps(check_all("boringssl-work")) == {}


@TOOLS
def test_handshakes_full_and_resumed():
    report = libraries.inventory("boringssl-work tls")
    assert gaps(report) == {}
    # A server does not keep the scheme that it signed with.
    assert handshakes(report) == {
        row for kind in (("1.3", "TLS_AES_128_GCM_SHA256", "x25519"),
                         ("1.2", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA", "secp256r1"))
        for row in (("client", *kind, "ecdsa_secp256r1_sha256", 2, 0),
                    ("client", *kind, None, 1, 1), ("server", *kind, None, 3, 1))}
    counts = libraries.counts(report)
    assert (counts["X25519"], counts["ECDSA_VERIFY"]) == ((6, 0), (4, 0))
    # A CBC record's HMAC is no use of SHA-1 as a digest.
    assert "SHA1" not in counts


@TOOLS
def test_a_fips_build_starts_and_is_named_even_when_stripped(tmp_path):
    pai.run(f"strip -o {tmp_path}/stripped {shutil.which('boringssl-fips')}")
    report = libraries.inventory(f"boringssl-fips && {tmp_path}/stripped")
    assert libraries.counts(report) == {}
    assert sorted(gap["subject"] for gap in report["not_covered"]
                  if gap["reason"].startswith("BoringSSL FIPS in")
                  ) == ["boringssl-fips", "stripped"]


def changed(directory, library, old, new):
    code = (DEBIAN / library).read_bytes()
    assert old in code
    (directory / library).write_bytes(code.replace(old, new))


@TOOLS
def test_builds_that_do_not_check_out_are_named(tmp_path):
    changed(tmp_path, "libssl.so.0", b"SSL_SESSION_get0_cipher", b"SSL_SESSION_get0_zipher")
    # SHA512_Final() loads the digest's size from another place.
    changed(tmp_path, "libcrypto.so.0", *map(bytes.fromhex, ("4889f28bb6d4", "4889f28bb6d0")))
    report = libraries.inventory(f"LD_LIBRARY_PATH={tmp_path} boringssl-work repeat 3")
    assert libraries.counts(report) == {}
    found = gaps(report)
    assert "SHA-512 context" in found["BoringSSL"] and "handshakes" in found["BoringSSL's libssl"]


@pytest.mark.slow
def test_debian_12_is_counted_but_for_its_handshakes():
    """On arm64, the loader's hole before LLD's code maps BLAKE2b's page a second time."""
    hole = "arm64" in kernels.TAGS
    found = gaps(check_all(sample("boringssl-13/work"), "BLAKE2B" if hole else None))
    assert set(found) == {"BoringSSL's libssl", *["BoringSSL"] * hole}
    assert not hole or "as data" in found["BoringSSL"]


@pytest.mark.slow
@TOOLS
def test_aws_lc_linked_in():
    report = check_all(sample("aws-lc-gcc/work"))
    assert gaps(report) == {}
    assert seen(report, "ML_KEM_DECAP", "parameter_set") == {"ML-KEM-768"}
    assert seen(report, "ML_DSA_SIGN", "parameter_set") == {"ML-DSA-44"}


@pytest.mark.slow
@TOOLS
def test_aws_lc_under_a_prefix_names_what_clang_has_inlined():
    command = f"{sample('aws-lc-clang-prefixed/work')} all"
    report = libraries.inventory(command)
    assert gaps(report)["AWS-LC"].endswith("in PKCS5_PBKDF2_HMAC")
    # Without PBKDF2's HMACs, and without the seed of ML-KEM's key.
    assert libraries.counts(report) == declared(command) | dict(
        HMAC_SHA1=(2, 533), HMAC_SHA256=(2, 533), DRBG=(1, 24))


@pytest.mark.slow
@TOOLS
def test_a_stripped_rust_program_has_aws_lc_named():
    report = libraries.inventory(f"{sample('aws-lc-stripped/lychee')} --version")
    assert "no symbols" in gaps(report)["AWS-LC"]


FETCH = """
import ctypes, sys
curl = ctypes.CDLL(sys.argv[1])
curl.curl_easy_init.restype = ctypes.c_void_p
handle = ctypes.c_void_p(curl.curl_easy_init())
URL, VERIFY_PEER, VERIFY_HOST = 10002, 64, 81
for option, value in ((URL, b"https://127.0.0.1:4435/"), (VERIFY_PEER, 0), (VERIFY_HOST, 0)):
    curl.curl_easy_setopt(handle, option, value)
sys.exit(curl.curl_easy_perform(handle))
"""


def listens():
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", 4435))


@pytest.mark.slow
@TOOLS
def test_the_curl_in_a_python_module(tmp_path):
    (tmp_path / "fetch.py").write_text(FETCH)
    pai.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj /CN=a "
            "-keyout server.pem -out server.pem", cwd=tmp_path)
    with subprocess.Popen("openssl s_server -quiet -www -accept 127.0.0.1:4435 -groups X25519 "
                          "-ciphersuites TLS_AES_256_GCM_SHA384".split(), cwd=tmp_path) as server:
        try:
            fleet.until(listens, "s_server")
            report = libraries.inventory(
                f"{sys.executable} fetch.py {sample('boringssl-curl/_wrapper.abi3.so')} >/dev/null",
                cwd=tmp_path)
        finally:
            server.kill()
    assert gaps(report) == {}
    assert handshakes(report) == {
        ("client", "1.3", "TLS_AES_256_GCM_SHA384", "x25519", "ecdsa_secp384r1_sha384", 1, 0)}
    counts = libraries.counts(report)
    assert (counts["X25519"], counts["ECDSA_VERIFY"]) == ((1, 0), (1, 0))
    assert seen(report, "ECDSA_VERIFY", "curve") == {"P-384"}
    assert seen(report, "AES_GCM_DEC", "key_bits") == {256}
