# SPDX-License-Identifier: GPL-2.0
"""Crypto of a program's own is named by the constants that it carries, and only that."""
import glob
import json
import mmap
import os
import struct
import subprocess
from pathlib import Path

import pytest

from saved import PAICRYPT

MD5 = struct.pack("<3I", 0xd76aa478, 0xe8c7b756, 0x242070db)
SHA512 = struct.pack("<3Q", 0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f)
SHA256 = struct.pack("<3I", 0x428a2f98, 0x71374491, 0xb5c0fbcf)
CHUNK = 65536


def present(path):
    with open(path, "rb") as file, \
            mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC):
        report = subprocess.check_output([PAICRYPT, "coverage", "--json", f"--pid={os.getpid()}"])
    reasons = [use["reason"] for use in json.loads(report)["libraries"]
               if use["path"] == os.path.realpath(path) and use["library"] == "its own"]
    return {name for reason in reasons
            for name in reason.removeprefix("present, not counted: ").split(", ")}


def carrying(data, compiler="gcc", code=""):
    """A stripped library whose constants are a segment of their own, which begins with data."""
    Path("data").write_bytes(data)
    source = 'asm(".section .rodata; .incbin \\"data\\"; .text");' + code
    subprocess.run([compiler, "-xc", "-", "-O2", "-s", "-shared", "-nostdlib", "-o", "file"],
                   input=source, text=True, check=True)
    return "file"


@pytest.mark.parametrize("pattern, algorithms", [
    ("/usr/bin/git", "SHA-1, SHA-256"),
    ("/usr/bin/busybox", "MD5, SHA-1, SHA-256, SHA-512, AES"),
    ("/usr/bin/b2sum", "BLAKE2b"),
    ("/usr/lib/*/perl/*/auto/Digest/MD5/MD5.so", "MD5"),
    ("/usr/lib/*/perl/*/auto/Digest/SHA/SHA.so", "SHA-1, SHA-256, SHA-512"),
    # It is in Rust, and stripped.
    ("/usr/bin/sqv", "SHA-1"),
])
def test_real_programs(pattern, algorithms):
    assert present(glob.glob(pattern)[0]) == set(algorithms.split(", "))


def test_programs_that_call_a_library_or_have_no_crypto_carry_none():
    assert not any(map(present, ["/usr/bin/dash", "/usr/bin/md5sum", "/usr/bin/openssl", PAICRYPT]))


def test_words_are_not_chacha():
    assert not present(carrying(b"expansion\0and 3.\0 32-byte AVX\0template keyword\0"))
    assert present(carrying(b"expand 32-byte k")) == {"ChaCha or Salsa"}


@pytest.mark.parametrize("offset", [0, 1, *range(CHUNK - 9, CHUNK + 2)])
def test_constants_are_found_once_wherever_they_lie(offset):
    assert present(carrying(bytes(offset) + SHA512 + MD5)) == {"SHA-512", "MD5"}
    assert present(carrying(bytes(offset) + SHA256 + SHA512)) == {"SHA-256", "SHA-512"}


def test_arm64_has_its_constants_in_halves():
    code = "void put(int, int, int); void md5(void) { put(0xd76aa478, 0xe8c7b756, 0x242070db); }"
    assert present(carrying(b"", "aarch64-linux-gnu-gcc", code)) == {"MD5"}
