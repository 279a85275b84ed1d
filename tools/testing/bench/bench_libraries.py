# SPDX-License-Identifier: GPL-2.0
"""What a call costs in each library, beside bpftrace; and what a large Go program does."""
import json
import mmap
import os
import shutil
import time
from pathlib import Path

import events
import pai
import ruler
from feeding import SYSTEM
from libraries import SAMPLES

GO = Path("/var/tmp/go-work")
CALLS = 10000
# The command for N calls, and the file and functions that bpftrace needs to see as much.
CASES = {
    "Go: an MD5 digest": (f"{GO} repeat N", GO, ['"crypto/md5.(*digest).checkSum"']),
    "GnuTLS: an AES-GCM message":
        ("gnutls-work repeat N", "libgnutls.so.30", ["gnutls_aead_cipher_encrypt"]),
    "Nettle: a digest": ("nettle-work repeat N", "libnettle.so.8", ["nettle_sha256_digest"]),
    "libgcrypt: a digest": ("gcrypt-work repeat N", "libgcrypt.so.20", ["gcry_md_hash_buffer"]),
    "NSS: a digest": ("nss-work repeat N", "libnss3.so", ["PK11_HashBuf"]),
    "libxcrypt: an NT hash":
        ("xcrypt-work N $3$", "libcrypt.so.1", ["crypt_r", "crypt_rn", "crypt_ra"]),
    "MIT Kerberos: a message":
        ("kerberos-work type:17 repeat:N", "libk5crypto.so.3", ["krb5_k_encrypt"]),
    "libsodium: a digest":
        ("sodium-work repeat N", "libsodium.so.23", ["crypto_generichash_blake2b"]),
    "Argon2: a hash": ("argon2-work repeat N", "libargon2.so.1", ["argon2_ctx"]),
    "libmd: a digest": ("md-work repeat N", "libmd.so.0", ["MD5Final"]),
    "BoringSSL: a digest":
        ("boringssl-work repeat N", "android/libcrypto.so.0", ["SHA256_Update", "SHA256_Final"]),
}


def cost(command):
    """The CPU time of one call, less the program's start. Waiting for a file would blur a clock."""
    def run(calls):
        words = command.replace("N", str(calls)).split()
        quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ,
                                                    file_actions=quiet), 0)
        assert status == 0, command
        return 1e9 * (usage.ru_utime + usage.ru_stime)

    calls = CALLS // 10 if "argon2" in command else CALLS
    few = min(run(10) for _ in range(2))
    return (run(10 + calls) - few) / calls


def examining():
    """Its pages are cached, as a running program's are. A feed has it examined only once."""
    def survey():
        start = time.perf_counter()
        said = pai.run(f"paicrypt coverage --counted --json --pid {os.getpid()}").stdout
        return time.perf_counter() - start, json.loads(said)["libraries"]

    def parsers(command):
        said = pai.run(["perf", "stat", "-x,", "-e", "task:task_rename", "--filter",
                        'newcomm=="paicrypt-parse"', "paicrypt", "attach", "--", "sh", "-c",
                        command]).stderr
        return int(said.splitlines()[-1].split(",")[0])

    without = min(survey()[0] for _ in range(2))
    with open(GO, "rb") as file, mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE,
                                           mmap.PROT_READ | mmap.PROT_EXEC):
        seconds, uses = min(survey() for _ in range(2))
    assert any(use["path"] == str(GO) and use["counted"] for use in uses), uses
    once, often = (parsers(f"{GO} repeat 1; " * runs) for runs in (1, 5))
    print(f"\nA Go program of {GO.stat().st_size / 1e6:.0f} MB is examined in "
          f"{seconds - without:.2f} s on the guest's clock (target: under 1); "
          f"four more runs of it start {often - once} more parsers")


shutil.copy(SAMPLES / "go-large/go-work", GO)
for command, _, _ in CASES.values():
    if not command.startswith("/"):
        shutil.copy(shutil.which(command.split()[0]), GO.parent)
os.environ["PATH"] = f"{GO.parent}:{os.environ['PATH']}"
pai.insmod()
examining()
alone = {title: cost(case[0]) for title, case in CASES.items()}
named = f"--lib {GO} --lib {SYSTEM}/android/libcrypto.so.0"
with ruler.watching(f"paicrypt attach -a {named} -- {ruler.READY}"), \
        events.Event("CRYPTO_ALL", exclude_kernel=1, inherit=1):
    ours = {title: cost(case[0]) for title, case in CASES.items()}
for title, (command, file, functions) in CASES.items():
    probes = ",".join(f"uprobe:{SYSTEM / file}:{function}" for function in functions)
    with ruler.watching(ruler.bpftrace(probes + " { @ = count(); }")):
        theirs = cost(command)
    ruler.table(title, alone[title], {"paicrypt attach": ours[title], "bpftrace count()": theirs})
