# SPDX-License-Identifier: GPL-2.0
"""What the guest's kernel offers, and what a cryptographer would call it.

The naming shares nothing with the module's but the list of counters.
"""
import collections
import contextlib
import os
import re
from pathlib import Path

import kernels
import pai
from meter import COUNTERS, sources

Algorithm = collections.namedtuple("Algorithm", "type name driver asynchronous")

MODULES = Path("/lib/modules") / os.uname().release / "kernel"
NOT_CRYPTO = re.compile(r"crc|xxhash|digest_null|cipher_null")
# These change where the IV comes from, and nothing else.
WRAPPERS = {"seqiv", "echainiv", "essiv", "rfc3686", "rfc4106", "rfc4309"}
# The kernel checks the signature of each module that it loads.
LOADING = ("SHA256", "RSA_VERIFY", "ECDSA_VERIFY")
# Linux 6.1's cryptd fails the kernel's own self-test over an AEAD template, with a warning.
CRYPTD_TAKES_AEADS = kernels.VERSION != "6.1"
SPELLING = {"des3_ede": "des3", "arc4": "rc4", "blake2b": "blake2b", "wp": "whirlpool",
            "streebog": "streebog"}


def offered():
    """The algorithms that are registered now, less those that only drivers may use."""
    entries = [dict(re.findall(r"^(\w+) *: (.*)$", entry, re.MULTILINE))
               for entry in Path("/proc/crypto").read_text().split("\n\n") if entry]
    return [Algorithm(entry["type"], entry["name"], entry["driver"], entry.get("async") == "yes")
            for entry in entries if entry["internal"] == "no" and entry["selftest"] == "passed"]


def portable(name):
    """The name of an algorithm's C driver, which differs between kernels."""
    pai.run(f"modprobe -qa {name}_generic {name}-generic", check=False)
    drivers = {algorithm.driver for algorithm in offered()}
    return f"{name}-generic" if f"{name}-generic" in drivers else f"{name}-lib"


def modules_in(pattern):
    return sorted(path.name.partition(".")[0].replace("-", "_")
                  for path in MODULES.glob(f"{pattern}/*.ko*"))


def loaded():
    return [line.split()[0] for line in Path("/proc/modules").read_text().splitlines()]


def load_accelerated():
    """Some want a CPU feature that the guest lacks."""
    pai.run(["modprobe", "-qa", *modules_in("arch/*/crypto")], check=False)


def load_portable():
    skip = re.compile("tcrypt|xor|lz4|zstd|deflate")
    pai.run(["modprobe", "-qa", *(name for name in modules_in("crypto") if not skip.match(name))],
            check=False)


@contextlib.contextmanager
def unaccelerated():
    """Unload the CPU's own drivers, and keep them from coming back by alias."""
    accelerated = modules_in("arch/*/crypto")
    blacklist = Path("/run/modprobe.d/unaccelerated.conf")
    blacklist.parent.mkdir(parents=True, exist_ok=True)
    blacklist.write_text("".join(f"blacklist {name}\n" for name in accelerated))
    # /proc/modules has users before what they use. Libraries hold on to a few.
    for name in loaded():
        if name in accelerated:
            pai.run(["rmmod", name], check=False)
    try:
        yield
    finally:
        blacklist.unlink()


@contextlib.contextmanager
def helper_module(name, parameters=""):
    """One of tools/testing/modules, loaded for a while."""
    path = pai.BUILD / f"tools/testing/modules/{name}.ko"
    needs = pai.run(f"modinfo -F depends {path}").stdout.replace(",", " ").split()
    if needs:
        pai.run(["modprobe", "-a", *needs])
    pai.run(f"insmod {path} {parameters}")
    try:
        yield
    finally:
        pai.run(["rmmod", name])


def split(name):
    """'a(b(c),d)' is ('a', ['b(c)', 'd'])."""
    head, _, rest = name.partition("(")
    arguments, depth = [""], 0
    for letter in rest[:-1]:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += letter
    return head, arguments if rest else []


def spell(name):
    name = next((new for old, new in SPELLING.items() if name.startswith(old)), name)
    return name.upper().replace("-", "_")


def first_known(*names):
    return [next(name for name in names if name in COUNTERS)]


def hash_counters(name):
    if NOT_CRYPTO.search(name):
        return []
    head, arguments = split(name)
    if not arguments:
        return first_known(spell(head), "OTHER_HASH")
    if head == "hmac":
        return first_known(f"HMAC_{spell(arguments[0])}", "OTHER_MAC")
    return first_known(f"{spell(arguments[0])}_{head.removesuffix('64').upper()}", "OTHER_MAC")


def cipher_counters(name, way, other="CIPHER"):
    """The counters of a cipher or an AEAD; way is ENC or DEC."""
    head, arguments = split(name)
    if head in WRAPPERS:
        return cipher_counters(arguments[0], way, other)
    if head in ("authenc", "authencesn", "krb5enc"):
        return hash_counters(arguments[0]) + cipher_counters(arguments[1], way)
    if NOT_CRYPTO.search(name):
        return []
    if head == "rfc4543":
        return ["AES_GMAC"]
    if head.startswith("rfc7539"):
        return [f"CHACHA20_POLY1305_{way}"]
    if head == "adiantum" or not arguments:
        return first_known(f"{spell(head)}_{way}", f"OTHER_{other}_{way}")
    cipher = spell(split(arguments[0])[1][0] if head == "cts" else arguments[0])
    # A cipher's own OTHER_* is of the kind "cipher", so no AEAD counts there.
    return first_known(f"{cipher}_{head.upper()}_{way}",
                       *[f"OTHER_{cipher}_{way}"] * (other == "CIPHER"), f"OTHER_{other}_{way}")


def requests_of(algorithm):
    """(kind, counters) for each kind of request that pai_kwork can make of an algorithm."""
    name = algorithm.name
    if algorithm.type in ("shash", "ahash"):
        apis = ("hash", "ahash") if algorithm.type == "shash" else ("ahash",)
        return [(api + calls, hash_counters(name))
                for api in apis for calls in ("", "-update", "-finup")]
    if algorithm.type in ("skcipher", "lskcipher"):
        linear = algorithm.type == "lskcipher" and sources()["lskcipher"] == "covered"
        apis = ("", "l") if linear else ("",)
        return [(api + kind, cipher_counters(name, kind[:3].upper()))
                for api in apis for kind in ("encrypt", "decrypt")]
    if algorithm.type == "aead":
        return [("seal", cipher_counters(name, "ENC", "AEAD")),
                ("open", cipher_counters(name, "DEC", "AEAD"))]
    if algorithm.type == "rng":
        families = {"drbg": "DRBG", "ansi_cprng": "ANSI_CPRNG", "jitterentropy": "JITTER_RNG"}
        return [("random", [counter for part, counter in families.items()
                            if part in algorithm.driver] or ["OTHER_RNG"])]
    if algorithm.type == "kpp" and name != "dh":    # which has no group of its own
        counter = {"ecdh": "ECDH", "curv": "X25519", "ffdh": "DH"}[name[:4]]
        return [("keygen", [f"{counter}_KEYGEN"]), ("agree", [counter])]
    return []
