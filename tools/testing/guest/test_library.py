# SPDX-License-Identifier: GPL-2.0
"""lib/crypto, the modules that hold it coming and going, and the sources file."""
from pathlib import Path
from unittest.mock import ANY

import pytest

import algorithms
import kernels
import pai
from events import Event
from meter import Meter, sources
from rig import outcome

CALLS = {
    "blake2s_steps blake2s_keyed_steps": "BLAKE2S",
    "sha256 sha256_steps": "SHA256",
    "sha224_steps": "SHA224",
    "chacha20poly1305_encrypt chacha20poly1305_encrypt_sg_inplace": "CHACHA20_POLY1305_ENC",
    "chacha20poly1305_decrypt chacha20poly1305_decrypt_sg_inplace": "CHACHA20_POLY1305_DEC",
    "xchacha20poly1305_encrypt": "XCHACHA20_POLY1305_ENC",
    "xchacha20poly1305_decrypt": "XCHACHA20_POLY1305_DEC",
    "curve25519": "X25519",
    "curve25519_generate_public": "X25519_KEYGEN",
}
NEWER_CALLS = {
    **{f"{name} {name}_steps": name.upper() for name in
       "md5 sha1 sha224 sha384 sha512 sha3_224 sha3_256 sha3_384 sha3_512".split()},
    **{f"hmac_{name} hmac_{name}_usingrawkey hmac_{name}_steps": f"HMAC_{name.upper()}"
       for name in "md5 sha1 sha224 sha256 sha384 sha512".split()},
    "aes_cmac_steps": "AES_CMAC",
    "blake2b_steps": "BLAKE2B",
    "shake128": "SHAKE128",
    "shake256": "SHAKE256",
}
MODE_CALLS = {
    **{f"aes_{mode}_{way}rypt": f"AES_{mode[-3:].upper()}_{way.upper()}"
       for mode in "ecb cbc cbc_cts xts gcm ccm".split() for way in ("enc", "dec")},
    **{f"aes_{mode}_{way}rypt_steps": f"AES_{mode.upper()}_{way.upper()}"
       for mode in ("gcm", "ccm") for way in ("enc", "dec")},
    "aes_ctr": "AES_CTR_ENC",
    "aes_xctr": "AES_XCTR_ENC",
}


def call(name, requests, size):
    Path("/sys/kernel/debug/pai_klib").write_text(f"{name} {requests} {size}")


def check(meter, table):
    for names, counter in table.items():
        for name in names.split():
            for size in (48, 1008):
                amount = ANY if counter.startswith("X25519") else 3 * size
                with meter.expect(f"{name} of {size}", {counter: (3, amount)}):
                    call(name, 3, size)


@pytest.mark.core
def test_library_calls():
    with algorithms.helper_module("pai_klib"), Meter(task=True) as meter:
        check(meter, CALLS)
        if kernels.has("modes in lib/crypto"):
            check(meter, MODE_CALLS)
        if kernels.has("HMAC in lib/crypto"):
            check(meter, NEWER_CALLS)
            with meter.expect("two messages at once", {"SHA256": (6, 6 * 512)}):
                call("sha256_finup_2x", 3, 512)


@pytest.mark.core
@pytest.mark.parametrize("feature, name, counter", [
    ("SMB", "cifs_md4_steps", "MD4"), ("SMB's own RC4", "cifs_arc4_crypt", "RC4_ENC"),
    ("an exported Michael", "michael_mic", "MICHAEL_MIC")])
def test_private_copies(feature, name, counter):
    kernels.need(feature)
    with algorithms.helper_module("pai_klib"), Meter(task=True) as meter:
        check(meter, {name: counter})


@kernels.needs("Wi-Fi")
def test_private_copies_are_hooked_or_named_while_they_are_loaded():
    def states():
        return [sources()[name] for name in ("wifi-michael", "lpfc-sha1")]

    pai.run("modprobe -a mac80211 lpfc")
    assert states() == ["covered", "uncovered"]
    pai.run("modprobe -r mac80211 lpfc; modprobe -r cfg80211")
    assert states() == ["unloaded", "absent"]


def test_a_source_that_lacks_one_function_is_not_covered():
    """Of rsa_enc and rsa_dec, this module asks for only one that exists."""
    pai.run("modprobe -qa rsa_generic dh_generic", check=False)
    with pai.tampered(b"rsa_dec", b"rsa_xyz"):
        assert sources()["rsa"] == "failed"
        assert outcome(Event, "MD5") == "EIO"
        assert "cannot hook rsa_xyz" in pai.run("dmesg").stdout
    with pai.tampered(b"rsa_dec", b"rsa_xyz", "skip=RSA,dh"):
        assert (sources()["rsa"], sources()["dh"]) == ("uncovered", "uncovered")
        assert pai.perf_stat(["MD5"], "alg-work hash md5 7 100") == [7]


@pytest.mark.parametrize("name", ["nothing", "registration", "lib-blake2s"])
def test_what_cannot_be_skipped(name):
    pai.run("rmmod pai_crypto")
    assert pai.run(f"insmod {pai.BUILD}/pai_crypto.ko skip={name}", check=False).returncode
    assert f"skip={name}: that is no source" in pai.run("dmesg").stdout


def test_modules_come_and_go_while_counting():
    def state():
        return {state for name, state in sources().items() if "chacha20poly1305" in name}

    pai.run("modprobe -qr wireguard; modprobe -qr chacha20poly1305; rmmod libchacha20poly1305",
            check=False)
    with Meter() as meter:
        for _ in range(2):
            assert state() == {"unloaded"}
            with algorithms.helper_module("pai_klib"):
                assert state() == {"covered"}
                with meter.expect("the library", {"CHACHA20_POLY1305_ENC": (7, 700)}):
                    call("chacha20poly1305_encrypt", 7, 100)
            pai.run("rmmod libchacha20poly1305")


def test_an_algorithm_in_the_place_of_an_unloaded_one(kwork):
    """Instances of one template get the addresses of those before them."""
    kernels.need("a stock kernel's algorithms")
    with Meter() as meter:
        for name in ("cast5", "blowfish", "cast5"):
            pai.run(f"modprobe {name}_generic")
            meter.requests(f"ctr({name}-generic)", "encrypt", [f"{name.upper()}_CTR_ENC"])
            users = Path(f"/sys/module/{name}_generic/holders").iterdir()
            pai.run(["rmmod", *(user.name for user in users), f"{name}_generic"])


@pytest.mark.core
def test_sources():
    states = sources()
    assert set(states.values()) <= {"covered", "unloaded", "absent", "uncovered"}, states
    for part in ("skcipher", "aead", "shash", "ahash", "blake2s", "sha256", "rsa"):
        assert "covered" in {state for name, state in states.items() if part in name}, part
