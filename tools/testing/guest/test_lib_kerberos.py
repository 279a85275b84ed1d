# SPDX-License-Identifier: GPL-2.0
"""MIT Kerberos: RC4 and 3DES are findings, AES is none, and OpenSSL underneath adds nothing."""
import pytest

import libraries
from verdicts import altered, builds, derivations, gaps, inventory, parameters, weak

BUILDS = builds("kerberos-debian12", "kerberos-openssl")
SIZE = 96


def times(**numbers):
    return {name: (number, number * SIZE) for name, number in numbers.items()}


@BUILDS
def test_aes_raises_no_alarm(build):
    report = inventory("kerberos-work type:17 prf messages checksums:0 "
                       "type:18 iterations:4100 messages checksums:16 short buffers:16", build)
    assert libraries.counts(report) == {
        **times(AES_CTS_ENC=7, HMAC_SHA1=8), "AES_CTS_DEC": (7, 6 * SIZE)}
    assert parameters(report, "AES_CTS_DEC", "key_bits") == {128, 256}
    assert derivations(report) == {("PBKDF2", 4096, None): 2, ("PBKDF2", 4100, None): 1}
    assert report["findings"] == []


@BUILDS
def test_rc4_and_3des_are_findings(build):
    report = inventory("kerberos-work type:23 messages checksums:0 checksums:-138 gss checksums:7 "
                       "type:16 messages checksums:12", build)
    assert libraries.counts(report) == times(
        RC4_ENC=4, RC4_DEC=3, HMAC_MD5=8, MD5=4, DES3_CBC_ENC=3, DES3_CBC_DEC=3, HMAC_SHA1=4)
    assert weak(report) == {("broken-hash", "MD5"), ("weak-password-hash", "NT")} | {
        ("weak-cipher", f"{name}_{way}") for name in ("RC4", "DES3_CBC") for way in ("ENC", "DEC")}


@pytest.mark.slow
@builds("kerberos-debian12")
def test_the_newer_types(build):
    report = inventory("kerberos-work " + " ".join(
        f"type:{number} messages checksums:0" for number in (19, 20, 25, 26)), build)
    assert libraries.counts(report) == times(
        AES_CTS_ENC=6, AES_CTS_DEC=6, HMAC_SHA256=4, HMAC_SHA384=4,
        CAMELLIA_CTS_ENC=6, CAMELLIA_CTS_DEC=6, CAMELLIA_CMAC=8)
    assert (derivations(report), report["findings"]) == ({("PBKDF2", 32768, None): 4}, [])


@pytest.mark.slow
def test_too_many_buffers_are_a_loss():
    report = libraries.inventory("kerberos-work type:17 buffers:12 buffers:32")
    assert libraries.counts(report) == times(AES_CTS_ENC=1)
    assert len(gaps(report)) == 1


def test_another_layout_is_named(tmp_path):
    assert altered(tmp_path, "libk5crypto.so.3", ("krb5_k_key_enctype", "krb5_c_random_seed")) == [
        ("MIT Kerberos", "krb5_k_key_enctype does not show the layout that we know")]
