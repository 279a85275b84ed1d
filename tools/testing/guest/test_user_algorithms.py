# SPDX-License-Identifier: GPL-2.0
"""Each request to libcrypto counts once, under its own algorithm and under no other."""
import pytest

import kernels
import pai
from feeding import ANY, LIBCRYPTO, OLD, SYSTEM, Feed, Worker

N, SIZE = 3, 96
MESSAGES, BLOCKS, BARE = (N, N * SIZE), (N, N * 16), (N, 0)


def pairs(text):
    """'A=B C' as (A, B), (C, C), with the second of each pair as a counter is written."""
    return [(word.partition("=")[0], word.rpartition("=")[2].replace("-", "_"))
            for word in text.split()]


def hashes():
    for name, counter in pairs(
            "MD4 MD5 RIPEMD160=RMD160 SHA1 SHA224 SHA256 SHA384 SHA512 SHA512-224 SHA512-256 "
            "SHA3-224 SHA3-256 SHA3-384 SHA3-512 SHAKE128 SHAKE256 BLAKE2B-512=BLAKE2B "
            "BLAKE2S-256=BLAKE2S SM3 WHIRLPOOL MD5-SHA1 KECCAK-KMAC-128=KECCAK"):
        yield f"digest {name}", {counter: MESSAGES}
    yield "one-shot SHA256", {"SHA256": MESSAGES}


def macs():
    for name, counter in pairs("MD5 SHA1 SHA224 SHA256 SHA384 SHA512 SHA512-256 SHA3-256 SM3 "
                               "BLAKE2B-512=BLAKE2B RIPEMD160=RMD160"):
        yield f"mac HMAC:{name}", {f"HMAC_{counter}": MESSAGES}
    # BLAKE2's is called from where the CMAC after it is jumped to.
    for name, counter in pairs(
            "HMAC:MD5-SHA1=OTHER_MAC BLAKE2SMAC=BLAKE2S "
            "CMAC:AES-256-CBC=AES_CMAC CMAC:DES-EDE3-CBC=DES3_CMAC "
            "CMAC:CAMELLIA-256-CBC=CAMELLIA_CMAC GMAC:AES-256-GCM=AES_GMAC KMAC128=KMAC "
            "KMAC256=KMAC POLY1305 SIPHASH BLAKE2BMAC=BLAKE2B"):
        yield f"mac {name}", {counter: MESSAGES}


def cipher_cases(names):
    for name, counter in pairs(names):
        yield f"encrypt {name}", {f"{counter}_ENC": MESSAGES}
        yield f"decrypt {name}", {f"{counter}_DEC": MESSAGES}


def ciphers():
    yield from cipher_cases(
        "AES-128-ECB=AES_ECB AES-192-CBC=AES_CBC AES-256-CTR=AES_CTR AES-256-XTS=AES_XTS "
        "AES-128-CFB=AES_CFB AES-128-OFB=AES_OFB AES-128-CBC-CTS=AES_CTS AES-256-GCM=AES_GCM "
        "AES-128-CCM=AES_CCM AES-128-OCB=AES_OCB AES-128-SIV=AES_SIV CHACHA20 CHACHA20-POLY1305 "
        "ARIA-128-GCM=ARIA_GCM ARIA-128-CBC=ARIA_CBC CAMELLIA-128-CBC=CAMELLIA_CBC "
        "CAMELLIA-128-CBC-CTS=CAMELLIA_CTS SM4-CTR DES-EDE3-CBC=DES3_CBC DES-EDE3-ECB=DES3_ECB "
        "DES-CBC DES-ECB DES-CFB=OTHER_DES BF-CBC=BLOWFISH_CBC BF-ECB=BLOWFISH_ECB CAST5-CBC RC4 "
        "RC2-CBC=RC2 SEED-CBC=SEED")
    yield "encrypt AES-128-WRAP", {"AES_KW_ENC": MESSAGES}
    yield "evp-cipher AES-128-GCM", {"AES_GCM_ENC": MESSAGES}
    yield "encrypt NULL", {}


def direct_calls():
    for name, counter in pairs(
            "MD5 MD5_Init=MD5 SHA1 SHA1_Init=SHA1 SHA224_Init=SHA224 CMAC_Init=AES_CMAC "
            "AES_cbc_encrypt=AES_CBC_ENC AES_cfb128_encrypt=AES_CFB_DEC AES_wrap_key=AES_KW_ENC "
            "DES_ede3_cbc_encrypt=DES3_CBC_DEC BF_cbc_encrypt=BLOWFISH_CBC_ENC RC4=RC4_ENC"):
        yield f"direct {name}", {counter: MESSAGES}
    yield "direct AES_encrypt", {"AES_ECB_ENC": BLOCKS}
    yield "direct AES_ecb_encrypt", {"AES_ECB_DEC": BLOCKS}
    yield "direct HMAC", {"HMAC_SHA1": MESSAGES, "SHA1": MESSAGES}


def bare(names):
    return dict.fromkeys(names.split(), BARE)


def signature_cases(name, counter, message=None):
    hashed = {message: MESSAGES} if message else {}
    name += f":{message}" if message else ""
    yield f"sign {name}", bare(f"{counter}_SIGN") | hashed
    yield f"verify {name}", bare(f"{counter}_VERIFY") | hashed


def public_keys():
    yield from signature_cases("RSA", "RSA", "SHA1")
    yield "direct-key RSA", bare("RSA_SIGN RSA_VERIFY RSA_ENC RSA_DEC")
    yield from signature_cases("EC", "ECDSA", "SHA256")
    yield "direct-key EC", bare("ECDSA_SIGN ECDSA_VERIFY ECDH")
    for name in "ED25519", "ED448":
        yield from signature_cases(name, name)
        yield f"load {name}", {}
    yield "keygen ED25519", bare("ED25519_KEYGEN")
    yield "seal SM2", bare("SM2_ENC SM2_DEC")
    for name, counter in pairs("EC=ECDH X25519 X448 DH"):
        yield f"keygen {name}", bare(f"{counter}_KEYGEN")
        yield f"derive {name}", bare(counter)
    yield "random -", {"DRBG": MESSAGES}


def records():
    for suite, counter in pairs("TLS_AES_128_GCM_SHA256=AES_GCM "
                                "ECDHE-ECDSA-AES128-GCM-SHA256=AES_GCM "
                                "ECDHE-ECDSA-CHACHA20-POLY1305=CHACHA20_POLY1305"):
        # TLS 1.3 encrypts a record's type with it.
        size = N * (SIZE + suite.startswith("TLS_"))
        yield f"transfer {suite}", {f"{counter}_ENC": (N, size), f"{counter}_DEC": (N, size)}
    # The first is one cipher that does both, where the CPU has it.
    for suite, hmac in pairs("AES128-SHA=SHA1 AES256-SHA384=SHA384"):
        yield f"transfer ECDHE-ECDSA-{suite}:mac-first", {
            "AES_CBC_ENC": N, "AES_CBC_DEC": N, f"HMAC_{hmac}": 2 * N, "DRBG": ANY}


def new_in_3_2():
    yield "digest KECCAK-256", {"KECCAK": MESSAGES}
    yield from cipher_cases("AES-128-GCM-SIV=AES_GCM_SIV SM4-GCM SM4-CCM SM4-XTS")
    for curve, name in pairs("x25519=X25519 x448=X448 P-256=ECDH"):
        hmac = "SHA512" if curve == "x448" else "SHA256"
        yield f"hpke {curve},hkdf-{hmac.lower()},aes-128-gcm", bare(f"{name} {name}_KEYGEN") | {
            f"HMAC_{hmac}": 8 * N, "DRBG": N}


def new_in_3_3():
    yield "squeeze SHAKE256", {"SHAKE256": MESSAGES}


def new_in_3_4():
    for key, name in pairs("RSA DSA EC=ECDSA"):
        for way in "sign-message", "sign-pieces", "verify-message", "verify-pieces":
            yield f"{way} {key}:{name}-SHA1", {
                f"{name}_{way.partition('-')[0].upper()}": BARE, "SHA1": MESSAGES}


def new_in_3_5():
    yield from signature_cases("ML-DSA-44", "ML_DSA")
    yield "load ML-DSA-44", {}
    yield "keygen ML-KEM-768", bare("ML_KEM_KEYGEN")
    yield "kem ML-KEM-768", bare("ML_KEM_ENCAP ML_KEM_DECAP")
    yield "load ML-KEM-768", {}
    yield "kem X25519MLKEM768", bare("ML_KEM_ENCAP ML_KEM_DECAP X25519_KEYGEN") | {
        "X25519": (2 * N, 0)}


def newer_than_3_0(version):
    for since, group in enumerate([new_in_3_2, new_in_3_3, new_in_3_4, new_in_3_5], 2):
        if version >= f"3.{since}":
            yield from group()


def check(worker, *groups):
    wrong = worker.miscounts({f"{order} {N} {SIZE}": moved
                              for group in groups for order, moved in group})
    assert not wrong, "\n".join(f"{order}: {moved}" for order, moved in wrong.items())


@pytest.mark.core
def test_one_of_each_kind():
    """Arguments in registers and on the stack, contexts, jumps, and frames that hide."""
    with Worker() as worker, Feed(f"--pid {worker.pid}"):
        check(worker, direct_calls(), cipher_cases("AES-256-GCM=AES_GCM"),
              signature_cases("EC", "ECDSA", "SHA256"),
              [("digest SHA3-256", {"SHA3_256": MESSAGES})])


@pytest.mark.parametrize("version", ["3.5", "3.0"])
def test_each_request_counts_once(version):
    directory = OLD if version == "3.0" else SYSTEM
    with Worker(directory) as worker, Feed(f"--pid {worker.pid}") as feed:
        assert worker.version.startswith(version)
        check(worker, hashes(), macs(), ciphers(), direct_calls(), public_keys(), records(),
              newer_than_3_0(version))
        assert worker.count(f"seal RSA {N} 32") == bare("RSA_ENC RSA_DEC")
        report = feed.stop()
    assert (report["lost"], report["uncovered"]) == (0, [])


def test_records_that_are_made_four_at_a_time():
    """libssl then makes each 512 bytes shorter, and so needs a fifth for 64 KiB."""
    sent = 5 if kernels.has("multi-block TLS records") else 4
    with Worker() as worker, Feed(f"--pid {worker.pid}"):
        moved = worker.count("transfer ECDHE-ECDSA-AES128-SHA:mac-first 1 65536")
    moved.pop("DRBG")
    assert {name: ops for name, (ops, _) in moved.items()} == {
        "AES_CBC_ENC": sent, "AES_CBC_DEC": sent, "HMAC_SHA1": 2 * sent}
    assert 65536 <= moved["AES_CBC_ENC"][1] <= 65536 + sent * 48


@pytest.mark.slow
def test_slow_keys():
    with Worker() as worker, Feed(f"--pid {worker.pid}"):
        check(worker, [("keygen RSA", bare("RSA_KEYGEN"))])
        assert worker.count(f"verify SLH-DSA-SHA2-128f 1 {SIZE}") == {"SLH_DSA_VERIFY": (1, 0)}


@pytest.mark.slow
def test_generic_code_counts_the_same():
    """Without AES instructions, providers call the functions that programs call directly."""
    plain = "env OPENSSL_ia32cap=0:0 OPENSSL_armcap=0 ssl-work"
    for directory in SYSTEM, OLD:
        with Worker(directory, plain) as worker, Feed(f"--pid {worker.pid}"):
            assert str(directory / LIBCRYPTO) in pai.run(f"cat /proc/{worker.pid}/maps").stdout
            check(worker, macs(), ciphers(), direct_calls(), records())
