# SPDX-License-Identifier: GPL-2.0
"""Every driver that the kernel offers, and its templates over them: N requests count N."""
import contextlib
import itertools
import os
import re

import pytest

import algorithms
import kernels
import pai
from meter import Meter

pytestmark = [pytest.mark.slow, pytest.mark.walk, pytest.mark.usefixtures("kwork")]

# For each algorithm of a type whose name matches: templates to put over its driver.
OVER_DRIVERS = [
    ("cipher", "", "encrypt", "ecb(%) cbc(%) ctr(%)"),
    ("cipher", "aes camellia serpent twofish cast6 sm4", "encrypt", "xts(ecb(%)) lrw(ecb(%))"),
    ("cipher", "aes", "encrypt", "cfb(%) ofb(%) kw(%) xctr(%) pcbc(%)"),
    ("cipher", "fcrypt", "encrypt", "pcbc(%)"),
    ("cipher", "aes camellia des3_ede sm4", "hash", "cmac(%)"),
    ("cipher", "aes", "hash", "xcbc(%) vmac64(%) cbcmac(%)"),
    ("shash", "md4 md5 rmd160 sha1 sha224 sha256 sha384 sha512 sha3-224 sha3-256 sha3-384 "
     "sha3-512 sm3 streebog256 streebog512 wp512", "hash", "hmac(%)"),
    ("shash", "sha1 hmac(sha256)", "ahash", "cryptd(%)"),
    ("skcipher lskcipher", "ecb(aes) ecb(serpent)", "encrypt", "xts(%) lrw(%)"),
    ("skcipher lskcipher", "cbc(aes) cbc(camellia)", "encrypt", "cts(%) essiv(%,sha256) cryptd(%)"),
    ("skcipher lskcipher", "cbc(aes) cbc(des3_ede)", "seal",
     "authenc(hmac(sha1),%) authencesn(hmac(sha256),%)"),
    ("skcipher", "ctr(aes)", "encrypt", "rfc3686(%)"),
    ("skcipher", "ctr(aes)", "seal",
     "gcm_base(%,ghash) gcm_base(%,ghash-generic) ccm_base(%,cbcmac(aes))"),
    ("skcipher", "chacha20", "seal", "rfc7539(%,poly1305) rfc7539esp(%,poly1305)"),
    ("skcipher", "xchacha12 xchacha20", "encrypt", "adiantum(%,aes)"),
    ("aead", "gcm(aes)", "seal", "rfc4106(%) rfc4543(%) pcrypt(%)"),
    ("aead", "gcm(aes)", "seal", "cryptd(%)" if algorithms.CRYPTD_TAKES_AEADS else ""),
    ("aead", "ccm(aes)", "seal", "rfc4309(%)"),
]
BY_NAME = {
    "encrypt": "hctr2(aes) ecb(arc4)",
    "seal": "seqiv(rfc4106(gcm(aes))) seqiv(rfc4543(gcm(aes))) seqiv(rfc4309(ccm(aes))) "
            "seqiv(rfc7539esp(chacha20,poly1305)) seqiv(authenc(hmac(sha256),rfc3686(ctr(aes)))) "
            "echainiv(authenc(hmac(sha256),cbc(aes))) echainiv(authencesn(hmac(md5),cbc(des))) "
            "authenc(hmac(sha1),ecb(cipher_null)) authenc(digest_null,cbc(aes)) "
            "authenc(xcbc(aes),cbc(aes)) essiv(authenc(hmac(sha256),cbc(aes)),sha256) "
            "pcrypt(authenc(hmac(sha1),cbc(aes))) krb5enc(hmac(sha1),cts(cbc(aes))) "
            "gcm(camellia) gcm(sm4) ccm(sm4)",
    "keygen": "ffdhe2048(dh)",
}
# The null cipher has no block to count in. Asked by name, pcrypt wraps its own instances until the
# driver's name is too long. They are walked, but the longest then stands for what it wraps: so no
# other template here may go over that algorithm.
IMPOSSIBLE = r"^ctr\(cipher_null|^pcrypt\(authenc"


def instantiate(name, kind, driver=None):
    """What went wrong, or None."""
    if name.startswith("pcrypt") and not kernels.has("a pcrypt that lockdep accepts"):
        return "not tried"
    try:
        pai.kwork(name, kind, 0)
    except OSError as error:
        # An instance that names one part by its driver comes out with all named so, and the
        # request for it fails.
        template, parts = algorithms.split(name)
        made = (algorithms.split(algorithm.driver) for algorithm in algorithms.offered())
        # So does a synchronous HMAC where that has a driver name of its own.
        heads = [template] * (len(parts) > 1) + [f"{template}-shash"]
        if not any(head in heads and driver in inner for head, inner in made):
            return error.strerror


def attempts():
    """Each instance, and its fault or None. A row's drivers may be instances of those above."""
    for types, names, kind, templates in OVER_DRIVERS:
        drivers = [algorithm for algorithm in algorithms.offered()
                   if algorithm.type in types.split() and "cryptd" not in algorithm.driver
                   and "pcrypt" not in algorithm.driver]
        for name in names.split() or [None]:
            wanted = [algorithm for algorithm in drivers if name in (None, algorithm.name)]
            if not wanted:
                yield name, "no driver"
            for algorithm, template in itertools.product(wanted, templates.split()):
                # cryptd takes only synchronous drivers.
                if not (algorithm.asynchronous and template.startswith("cryptd")):
                    instance = template.replace("%", algorithm.driver)
                    yield instance, instantiate(instance, kind, algorithm.driver)
    for kind, names in BY_NAME.items():
        for name in names.split():
            yield name, instantiate(name, kind)


def instantiate_templates():
    """Those that this kernel should have, and does not."""
    excused = "|".join([IMPOSSIBLE, *kernels.ABSENT[kernels.FAMILY].split()])
    return {name: fault for name, fault in attempts() if fault and not re.search(excused, name)}


@pytest.mark.parametrize("accelerated", [False, True], ids=["portable", "accelerated"])
def test_every_driver(accelerated):
    with contextlib.nullcontext() if accelerated else algorithms.unaccelerated(), Meter() as meter:
        with meter.moved() as counts:
            if accelerated:
                algorithms.load_accelerated()
            algorithms.load_portable()
            meter.check("making instances", instantiate_templates(), {})
        # Modules are signed, and an IV generator draws its salt.
        meter.check("self-tests", {name: count for name, count in counts.items()
                                   if name not in algorithms.LOADING + ("DRBG",)}, {})
        drivers = 0
        for algorithm in algorithms.offered():
            work = algorithms.requests_of(algorithm)
            drivers += bool(work)
            for kind, counters in work:
                try:
                    meter.requests(algorithm.driver, kind, counters, requests=3)
                except OSError as error:
                    meter.check(f"making {kind} requests of {algorithm.driver}", error, None)
        print(f"{drivers} drivers, {meter.checked} checks")
        # Under KVM, the host's CPU decides which accelerated drivers there are.
        emulated = os.environ["PAI_ACCEL"] == "tcg"
        least = kernels.DRIVERS[kernels.FAMILY][accelerated and emulated]
        meter.check("the number of drivers, up to the least", min(drivers, least), least)
