# SPDX-License-Identifier: GPL-2.0
"""A request counts once under each algorithm that it names, whichever driver serves it."""
import os

import pytest

import algorithms
import kernels
import pai
from algorithms import helper_module, portable
from meter import Meter

pytestmark = pytest.mark.usefixtures("kwork")

# Every kernel has these. A * stands for ENC or DEC, and {aes} for the C driver of AES.
CIPHERS = {
    "xts(aes)": "AES_XTS_*",
    "cbc(aes)": "AES_CBC_*",
    "xts(ecb({aes}))": "AES_XTS_*",
    "ctr({aes})": "AES_CTR_*",
    "cts(cbc({aes}))": "AES_CTS_*",
    "rfc3686(ctr(aes))": "AES_CTR_*",
    "essiv(cbc(aes),sha256)": "AES_CBC_*",
    "adiantum(xchacha12,aes)": "ADIANTUM_*",
    "cbc(des3_ede)": "DES3_CBC_*",
    "ecb(cipher_null)": "",
}
AEADS = {
    "gcm(aes)": "AES_GCM_*",
    "gcm_base(ctr({aes}),{ghash})": "AES_GCM_*",
    "rfc4106(gcm(aes))": "AES_GCM_*",
    "rfc4106(gcm_base(ctr({aes}),{ghash}))": "AES_GCM_*",
    "ccm(aes)": "AES_CCM_*",
    "rfc7539(chacha20,poly1305)": "CHACHA20_POLY1305_*",
    "authenc(hmac(sha1),cbc(aes))": "AES_CBC_* HMAC_SHA1",
}
HASHES = {
    "md5": "MD5",
    "sha256": "SHA256",
    "{sha256}": "SHA256",
    "sha3-256": "SHA3_256",
    "hmac(sha256)": "HMAC_SHA256",
    "{hmac}({sha512})": "HMAC_SHA512",
    "cmac(aes)": "AES_CMAC",
    "crc32c": "",
}
HASH_KINDS = "hash hash-tfm hash-update hash-finup ahash ahash-update ahash-finup".split()
WAYS = {"encrypt": "ENC", "decrypt": "DEC", "seal": "ENC", "open": "DEC"}


@pytest.fixture(scope="module")
def drivers():
    pai.run("modprobe -qa aesni_intel sha256_ssse3 aes_ce_blk ghash_ce sha2_ce", check=False)
    names = {name: portable(name) for name in ("aes", "ghash", "sha256", "sha512")}
    # Where the library has HMAC, the template for shash goes by another name.
    return {**names, "hmac": "hmac-shash" if names["sha512"].endswith("-lib") else "hmac"}


def check(meter, algorithm, kinds, counters, **options):
    for kind in kinds:
        names = counters.replace("*", WAYS.get(kind, "")).split()
        meter.requests(algorithm, kind, names, **options)


@pytest.mark.core
def test_a_sample_of_algorithms(drivers):
    kernels.need("a stock kernel's algorithms")
    with Meter() as meter:
        for table, kinds in ((CIPHERS, ["encrypt", "decrypt"]), (AEADS, ["seal", "open"]),
                             (HASHES, HASH_KINDS)):
            for algorithm, counters in table.items():
                check(meter, algorithm.format_map(drivers), kinds, counters)


@pytest.mark.core
@pytest.mark.parametrize("kind", ["hash-one-site", "ahash-one-site"])
def test_the_next_call_from_the_same_place_is_no_tail_call(kind):
    with Meter() as meter:
        check(meter, "sha256", [kind], "SHA256", requests=7)
        check(meter, "hmac(sha256)", [kind], "HMAC_SHA256", requests=7)


def test_the_shape_of_a_request_does_not_matter(drivers):
    """Many pages, odd pieces, a last partial block, and nothing at all."""
    gcm = "gcm_base(ctr({aes}),{ghash})".format_map(drivers)
    with Meter() as meter:
        for size, how in ((0, "task"), (17, "task"), (9001, "task"), (1001, "scattered")):
            for algorithm, counter in (("sha256", "SHA256"), ("hmac(sha1)", "HMAC_SHA1")):
                check(meter, algorithm, HASH_KINDS[2:], counter, size=size, how=how)
            for algorithm in ("gcm(aes)", gcm):
                check(meter, algorithm, ["seal", "open"], "AES_GCM_*", size=size, how=how)
            for algorithm in ("xts(aes)", "xts(ecb({aes}))".format_map(drivers)) if size else ():
                check(meter, algorithm, ["encrypt", "decrypt"], "AES_XTS_*", size=size, how=how)


def test_every_context(drivers):
    """Also with templates interrupted, in mid-request, by the same templates."""
    work = [("hmac(sha256)", "hash-update", "HMAC_SHA256"), ("sha256", "ahash", "SHA256"),
            ("xts(aes)", "encrypt", "AES_XTS_*"), ("gcm(aes)", "seal", "AES_GCM_*"),
            ("gcm_base(ctr({aes}),{ghash})", "open", "AES_GCM_*"),
            ("authenc(hmac(sha1),cbc(aes))", "seal", "AES_CBC_* HMAC_SHA1")]
    with Meter() as meter:
        for algorithm, kind, counters in work:
            ways = ["sleeping", "migrating", "softirq", "task+softirq"]
            for how in ways + ["hardirq", "task+hardirq"] * ("hash" in kind):
                check(meter, algorithm.format_map(drivers), [kind], counters,
                      requests=40, size=8192, how=how)


@kernels.needs("a pcrypt that lockdep accepts")
def test_requests_deferred_to_pcrypt(drivers):
    """padata nests two locks of one class."""
    with Meter() as meter:
        check(meter, "pcrypt(gcm_base(ctr({aes}),{ghash}))".format_map(drivers), ["seal", "open"],
              "AES_GCM_*")


def test_requests_deferred_to_cryptd(drivers):
    kernels.need("cryptd")
    with Meter() as meter:
        gcm = "gcm_base(ctr({aes}),{ghash})".format_map(drivers)
        if algorithms.CRYPTD_TAKES_AEADS:
            check(meter, f"cryptd({gcm})", ["seal", "open"], "AES_GCM_*")
        check(meter, "cryptd(ctr({aes}))".format_map(drivers), ["encrypt", "decrypt"], "AES_CTR_*")
        check(meter, "cryptd({sha256})".format_map(drivers), HASH_KINDS[4:], "SHA256")
        # The rest of the template's work follows in the worker, once its child is done.
        check(meter, "gcm_base(cryptd(ctr({aes})),{ghash})".format_map(drivers),
              ["seal", "open"], "AES_GCM_*")
        check(meter, "authenc(hmac({sha256}),cryptd(ctr({aes})))".format_map(drivers),
              ["seal", "open"], "AES_CTR_* HMAC_SHA256")


def test_unknown_algorithms_and_drivers_that_sleep_migrate_and_fall_back(drivers):
    with helper_module("pai_kdrivers"), Meter() as meter:
        check(meter, "toycipher", ["encrypt", "decrypt"], "OTHER_CIPHER_*")
        check(meter, "toyhash", HASH_KINDS, "OTHER_HASH")
        if drivers["hmac"] == "hmac":       # the newer one asks more of a hash
            check(meter, "hmac(toyhash)", HASH_KINDS, "OTHER_MAC")
        check(meter, "authenc(hmac(sha256),toycipher)", ["seal", "open"],
              "OTHER_CIPHER_* HMAC_SHA256")
        check(meter, "cbc-aes-detour", ["encrypt", "decrypt"], "AES_CBC_*")
        check(meter, "gcm_base(ctr-aes-detour,{ghash})".format_map(drivers), ["seal", "open"],
              "AES_GCM_*")


def test_keys_and_self_tests_are_no_operations(drivers):
    """A new instance is tested before its first use; these setkeys encrypt or hash."""
    kernels.need("a stock kernel's algorithms")
    fresh = [("gcm_base(ctr(camellia-generic),{ghash})", "seal"), ("hmac(rmd160)", "hash"),
             ("essiv(cbc({aes}),{sha256})", "encrypt"), ("adiantum(xchacha20,aes)", "encrypt"),
             ("authenc(hmac(sha512),cbc(des3_ede))", "seal"), ("xcbc(aes)", "hash")]
    pai.run("modprobe -a gcm ctr camellia_generic rmd160 essiv adiantum authenc des_generic xcbc")
    pai.kwork("adiantum(xchacha12,aes)", "encrypt", 0)       # loads its parts
    with Meter() as meter:
        for algorithm, kind in fresh:
            for what in ("first use", "setkey"):
                with meter.expect(f"{what} of {algorithm}", {}):
                    pai.kwork(algorithm.format_map(drivers), kind, 0)
        pai.run("rmmod md4", check=False)
        with meter.moved() as counts:
            pai.run("modprobe md4")
        meter.check("loading a driver", set(counts) - set(algorithms.LOADING), set())


def test_a_task_is_charged_once_wherever_it_runs(drivers):
    assert len(os.sched_getaffinity(0)) > 1
    with helper_module("pai_kdrivers"), Meter(task=True) as meter:
        check(meter, "gcm_base(ctr-aes-detour,{ghash})".format_map(drivers), ["seal"], "AES_GCM_*")
        check(meter, "hmac(sha256)", ["ahash-update"], "HMAC_SHA256", how="migrating")
        with meter.expect("its own half", {"HMAC_SHA256": (50, 50 * 8192)}):
            pai.kwork("hmac(sha256)", "hash", 50, 8192, "task+hardirq")
