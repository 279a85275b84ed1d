# SPDX-License-Identifier: GPL-2.0
"""Nettle and Hogweed, when a program calls them itself."""
import pytest

import libraries
from feeding import SYSTEM
from nettles import BUILDS, declared, environment, gaps, parameters


@BUILDS
def test_each_call_counts_once(build):
    env = environment(build)
    report = libraries.inventory("nettle-work calls", env=env)
    assert libraries.counts(report) == declared("nettle-work calls", env=env)
    assert gaps(report) == []
    assert parameters(report, "AES_CBC_ENC", "key_bits") == {(128,), (192,)}
    assert parameters(report, "AES_CBC_DEC", "key_bits") == {(192,)}
    assert parameters(report, "AES_GCM_DEC", "key_bits") == {(256,)}
    assert parameters(report, "AES_XTS_ENC", "key_bits") == {(256,)}
    assert parameters(report, "RSA_KEYGEN", "key_bits") == {(1000,)}
    assert parameters(report, "RSA_SIGN", "key_bits") == {(1000,)}
    assert parameters(report, "ECDSA_VERIFY", "key_bits", "curve") == {(224, "P-224")}
    assert parameters(report, "SHA1", "purpose") == {("digest",), ("signature",)}
    assert parameters(report, "HMAC_SHA256", "purpose") == {("MAC",), ("KDF",)}
    assert [(row["kdf"], row["cost"], row["derivations"]) for row in report["kdfs"]] == [
        ("PBKDF2", 7, 1)]


@pytest.mark.slow
def test_another_version_is_a_gap(tmp_path):
    real = (SYSTEM / "libnettle.so.8").read_bytes()
    (tmp_path / "next.so").write_bytes(real.replace(b"libnettle.so.8\0", b"libnettle.so.9\0"))
    report = libraries.inventory(f"LD_PRELOAD={tmp_path}/next.so nettle-work repeat 3")
    assert libraries.counts(report) == {}
    assert any("only Nettle 3.6 to 3.10" in said for _, said in gaps(report))
