# SPDX-License-Identifier: GPL-2.0
"""What each guest lacks. It must have everything else.

A test asks here, and never asks the guest: one that looked would also skip itself, and pass,
on the day that the thing went missing by mistake.
"""
import pytest

import pai

# Our own kernels are made from Debian's 6.12, but have few of its options.
OWN = {"debug": "own debug", "cfi": "own cfi rt"}
VERSION, *FLAVOURS = OWN.get(pai.KERNEL, pai.KERNEL).replace("-", " ").split()
TAGS = {VERSION, *FLAVOURS, "arm64" if "arm64" in FLAVOURS else "amd64",
        "rt" if "rt" in FLAVOURS else "plain"}

# What a test can need, and the tags of the guests without it. A guest with all of a+b is one.
FEATURES = {
    "kfuncs": "6.1",
    "BPF trampolines": "6.1+arm64",
    "memory for BPF in a hard interrupt": "7.3+rt+arm64",
    "a stock kernel's algorithms": "own",
    "tunnels": "debug",
    "WireGuard's encrypt_packet()": "cfi",
    "IPv6": "cfi",
    "user namespaces": "debug",
    "seccomp": "debug",
    "I/O throttling": "own",
    "btrfs": "own",
    "ciphers for the afalg engine": "own",
    "fault injection": "6.1 6.12 7.2 7.3",
    "preemption by default": "6.1+plain 6.12+plain",
    "NUMA balancing": "own rt",
    "device mapper": "debug",
    "time for conda's OpenSSL": "own",
    "room for 10,000 tasks": "own",
    "a pcrypt that lockdep accepts": "own",
    "the programs of scripts/packages/tools": "arm64",
    "conda's GnuTLS": "arm64",
    "multi-block TLS records": "arm64",
    "reports of patched code": "arm64",
    "stack walks by the frames' sizes": "arm64",
    "a switch for ftrace": "7.3",
    "a choice of preemption": "arm64 own rt",
    "af_alg_restrict": "6.1 6.12 7.2 own",
    "HMAC in lib/crypto": "6.1 6.12 own",
    "modes in lib/crypto": "6.1 6.12 7.2 own",
    "aes-generic": "7.2 7.3",
    "cryptd": "7.2 7.3 arm64",
    "curve25519": "7.2 7.3",
    "ecdsa": "6.1 own",
    "ffdhe": "6.1",
    "drbg": "7.2 7.3",
    "drbg over hashes and ciphers": "7.2 7.3 own",
    "SMB": "own",
    "SMB's own RC4": "7.2 7.3 own",
    "Wi-Fi": "cloud own",
    "an exported Michael": "6.1 6.12 cloud own",
}
# For test_walk.py: patterns for the algorithms and instances that a kernel does not have,
ABSENT = {
    "6.1": "sm3 sm4 ^xctr ^hctr2 arc4 ^krb5enc ^ffdhe",
    "6.12": "sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^krb5enc",
    "6.12-arm64": "sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^krb5enc ^cryptd",
    "7.3": r"sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^kw ^pcbc ^fcrypt ^vmac64 ^cryptd ^hmac\(md4 "
           "ghash-generic",
    "own": ".",       # it is built with few
}
ABSENT["6.1-arm64"] = ABSENT["6.1"] + " ^cryptd"
ABSENT["7.2"] = ABSENT["7.2-arm64"] = ABSENT["7.3-arm64"] = ABSENT["7.3"]
# and how many drivers it has at least after the core tests, without and with the CPU's own.
DRIVERS = {"6.1": (200, 342), "6.1-arm64": (203, 289), "6.12": (191, 349), "6.12-arm64": (192, 285),
           "7.2": (142, 218), "7.2-arm64": (143, 179), "7.3": (155, 233), "7.3-arm64": (157, 193),
           "own": (56, 97)}
# The key of both tables. A cloud or RT kernel has the algorithms of the plain one.
FAMILY = VERSION + "-arm64" * ("arm64" in TAGS)
# conftest.py fails a test that skips for any other reason.
SKIP = f"the {pai.KERNEL} guest lacks "


def has(feature):
    return not any(set(tags.split("+")) <= TAGS for tags in FEATURES[feature].split())


def need(feature):
    if not has(feature):
        pytest.skip(SKIP + feature)


def needs(feature):
    """The same, as a mark."""
    return pytest.mark.skipif(not has(feature), reason=SKIP + feature)
