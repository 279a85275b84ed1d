# SPDX-License-Identifier: GPL-2.0
"""What each guest lacks. It must have everything else.

A test asks here, and never asks the guest: one that looked would also skip itself, and pass,
on the day that the thing went missing by mistake.
"""
import pytest

import pai

# What a test can need, and the guests without it.
FEATURES = {
    "kfuncs": "6.1",
    "a stock kernel's algorithms": "debug",
    "IP": "debug",
    "user namespaces": "debug",
    "seccomp": "debug",
    "btrfs": "debug",
    "ciphers for the afalg engine": "debug",
    "fault injection": "6.1 6.12 6.12-arm64 7.3",
    "preemption by default": "6.1 6.12 6.12-arm64",
    "device mapper": "debug",
    "a package of headers": "debug",
    "room for 10,000 tasks": "debug",
    "a pcrypt that lockdep accepts": "debug",
    "the programs of scripts/packages/tools": "6.12-arm64",
    "multi-block TLS records": "6.12-arm64",
    "reports of patched code": "6.12-arm64",
    "a switch for ftrace": "7.3",
    "a choice of preemption": "6.12-arm64 debug",
    "af_alg_restrict": "6.1 6.12 6.12-arm64 debug",
    "modes and HMAC in lib/crypto": "6.1 6.12 6.12-arm64 debug",
    "aes-generic": "7.3",
    "cryptd": "7.3 6.12-arm64",
    "curve25519": "7.3",
    "ecdsa": "6.1 debug",
    "ffdhe": "6.1",
    "drbg": "7.3",
    "drbg over hashes and ciphers": "7.3 debug",
}
# For test_walk.py: patterns for the algorithms and instances that a kernel does not have,
ABSENT = {
    "6.1": "sm3 sm4 ^xctr ^hctr2 arc4 ^krb5enc ^ffdhe",
    "6.12": "sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^krb5enc",
    "6.12-arm64": "sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^krb5enc ^cryptd",
    "7.3": r"sm3 sm4 ^cfb ^ofb ^xctr ^hctr2 arc4 ^kw ^pcbc ^fcrypt ^vmac64 ^cryptd ^hmac\(md4 "
           "ghash-generic",
    "debug": ".",       # it is built with few
}
# and how many drivers it has at least, without and with the CPU's own.
DRIVERS = {"6.1": (200, 342), "6.12": (191, 349), "7.3": (155, 233),
           "6.12-arm64": (192, 285), "debug": (66, 104)}
# conftest.py fails a test that skips for any other reason.
SKIP = f"the {pai.KERNEL} guest lacks "


def has(feature):
    return pai.KERNEL not in FEATURES[feature].split()


def need(feature):
    if not has(feature):
        pytest.skip(SKIP + feature)


def needs(feature):
    """The same, as a mark."""
    return pytest.mark.skipif(not has(feature), reason=SKIP + feature)
