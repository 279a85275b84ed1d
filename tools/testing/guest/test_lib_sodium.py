# SPDX-License-Identifier: GPL-2.0
"""libsodium: each request counts once, though its AEADs are made of its own exported parts."""
import pytest

import libraries
import pai
from verdicts import MATRIX, altered, builds, derivations, gaps, inventory, parameters, weak


def both_ways(**messages):
    return {f"{name}_{way}": (number, 100 * number) for name, number in messages.items()
            for way in ("ENC", "DEC")}


def expected(output):
    newer = "1.0.19" in output
    return {
        **both_ways(CHACHA20_POLY1305=2, XCHACHA20_POLY1305=3, XSALSA20_POLY1305=3),
        **(both_ways(AES_GCM=1) if "AES-GCM" in output else {}),
        **(both_ways(AEGIS128=1, AEGIS256=1) if newer else {}),
        "CHACHA20_ENC": (6, 600), "XCHACHA20_ENC": (3, 300), "SALSA20_ENC": (6, 600),
        "OTHER_CIPHER_ENC": (2, 200), "SHA256": (2, 200), "SHA512": (1, 100), "BLAKE2B": (3, 200),
        "HMAC_SHA256": (1 + newer, 100 + 100 * newer), "HMAC_SHA512": (2, 200),
        "POLY1305": (3, 300), "SIPHASH": (1, 100),
        "ED25519_KEYGEN": (1, 0), "ED25519_SIGN": (2, 0), "ED25519_VERIFY": (2, 0),
        "X25519_KEYGEN": (3, 0), "X25519": (3, 0), "OTHER_KEYGEN": (1, 0), "OTHER_KEX": (1, 0),
    }


@builds("sodium-1.0.20")
def test_requests(build, tmp_path):
    report = inventory(f"sodium-work all >{tmp_path}/output && cat {tmp_path}/output", build)
    output = (tmp_path / "output").read_text()
    assert ("1.0.19" in output) == (build != "system")
    assert libraries.counts(report) == expected(output)
    assert derivations(report) == {
        ("Argon2i", 3, 24): 1, ("Argon2id", 12, 100): 2, ("scrypt", 16, 8): 1,
        ("scrypt", None, None): 1, ("scrypt", 1024, 1024): 1}
    assert parameters(report, "BLAKE2B", "purpose") == {"digest", "KDF"}
    assert parameters(report, "XSALSA20_POLY1305_ENC", "key_bits") == {256}
    assert weak(report) == set()


@pytest.mark.parametrize("build", [pytest.param("sodium-1.0.22", marks=MATRIX)])
def test_a_newer_version_is_counted_in_part(build):
    command = f"LD_LIBRARY_PATH={libraries.SAMPLES / build} sodium-work all"
    report = libraries.inventory(command)
    assert libraries.counts(report) == expected(pai.run(command).stdout)
    assert ["ML-KEM" in gap["reason"] for gap in gaps(report)] == [True]


@pytest.mark.slow
def test_other_builds_are_named(tmp_path):
    assert [reason for _, reason in altered(
        tmp_path, "libsodium.so.23", ("crypto_hash_sha256_final", "crypto_hash_sha512_final"),
        ("crypto_generichash_update", "crypto_secretbox_detached"))] == [
        "crypto_hash_sha256_final does not show the layout that we know",
        "it was built with too little optimization"]
