# SPDX-License-Identifier: GPL-2.0
"""paicrypt check --self-test."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import algorithms
import fleet
import kernels
import pai
from feeding import SYSTEM

LIBRARIES = "libcrypto GnuTLS Nettle Hogweed libgcrypt NSS libsodium libmd Argon2 libcrypt".split()
LIBRARIES += ["MIT Kerberos"]
SOURCES = "skcipher aead shash ahash templates rsa lib-blake2s lib-sha256".split()


def self_test(prefix=""):
    """Its status, and the lines by their result."""
    result = pai.run(f"{prefix} paicrypt check --self-test --json", check=False)
    assert result.stdout, result.stderr
    lines = {"exact": {}, "wrong": {}, "not testable": {}}
    for row in json.loads(result.stdout)["self_test"]:
        lines[row["result"]][row["name"]] = row["detail"]
    print(json.dumps(lines, indent=1))
    return result.returncode, lines


def state():
    return {"modules": set(algorithms.loaded()),
            "drivers": set(pai.run("grep ^driver /proc/crypto").stdout.split()),
            "files": pai.run("find /tmp /var/tmp /run /root /dev/shm -maxdepth 1").stdout,
            "processes": pai.run("pgrep paicrypt", check=False).stdout,
            "feeders": (pai.PMU / "user_feeders").read_text()}


@pytest.fixture
def drivers():
    """What udev loads on a real machine, and what a tunnel or a disk would."""
    pai.run("modprobe -qa aesni_intel aes_ce_blk ghash_ce gcm ctr cbc cts xts hmac rsa_generic "
            "dh_generic ecdh_generic", check=False)
    fleet.until(lambda: "larval" not in Path("/proc/crypto").read_text(), "the kernel's own tests")


@pytest.mark.core
def test_all_is_exact_and_nothing_is_left(drivers, kwork):
    # Where the CPU's drivers serve every name, the self-test makes no instance of its own.
    kwork(f"ctr({algorithms.portable('aes')})", "encrypt", 0)
    before = state()
    status, lines = self_test()
    assert (status, lines["wrong"]) == (0, {})
    assert {*SOURCES, *LIBRARIES} <= set(lines["exact"])
    assert all(lines["not testable"].values())
    for what, now in state().items():
        assert now == before[what]


@pytest.mark.slow
def test_every_driver_of_a_busy_machine(kwork):
    algorithms.load_accelerated()
    algorithms.load_portable()
    for name, kind in (("essiv(cbc(aes),sha256)", "encrypt"), ("rfc4106(gcm(aes))", "seal"),
                       ("ccm(aes)", "seal"), ("cmac(aes)", "hash"), ("hmac(sha512)", "hash")):
        if kernels.has("a stock kernel's algorithms") or "essiv" not in name:
            kwork(name, kind, 0)
    noise = "while :; do alg-work hash sha512 50 256; ssl-work digest SHA512 50 256; done"
    with subprocess.Popen(["timeout", "900", "sh", "-c", noise], stdout=subprocess.DEVNULL) as busy:
        try:
            status, lines = self_test()
        finally:
            busy.terminate()
    assert (status, lines["wrong"]) == (0, {})
    assert {*SOURCES, "dh", "ecdh"} <= set(lines["exact"])


@pytest.mark.slow
def test_it_loads_no_driver_for_a_template():
    with algorithms.unaccelerated():
        pai.run("modprobe -qa cbc ctr cts xts ecb", check=False)
    before = algorithms.loaded()
    assert "skcipher" in self_test()[1]["exact"]
    assert algorithms.loaded() == before


def test_a_broken_hook_is_wrong(drivers):
    with pai.tampered(b"crypto_skcipher_decrypt", b"crypto_skcipher_decrypX"):
        result = pai.run("paicrypt check --self-test", check=False)
    print(result.stdout)
    wrong = [line.split() for line in result.stdout.splitlines() if line.split()[2:3] == ["wrong"]]
    assert result.returncode == 1 and result.stdout.endswith("Not ready.\n")
    assert {line[1] for line in wrong} - {"templates"} == {"skcipher"}
    assert "_DEC has 0 operations of 0 bytes, not 5 of 1280" in " ".join(wrong[0])


@pytest.mark.slow
def test_copies_that_cannot_be_tried():
    folder = Path("/usr/local/lib")
    folder.mkdir(parents=True, exist_ok=True)
    argon2 = (SYSTEM / "libargon2.so.1").read_bytes()
    (folder / "libargon2.so.1").write_bytes(argon2.replace(b"argon2_ctx\0", b"argon2_xxx\0"))
    shutil.copy(SYSTEM / "libz.so.1", folder / "libmd.so.0")
    try:
        status, lines = self_test()
    finally:
        for name in "libargon2.so.1", "libmd.so.0":
            os.unlink(folder / name)
    assert status == 0 and {"Argon2", "libmd"} <= set(lines["exact"]) & set(lines["not testable"])


def test_it_needs_the_module_and_root():
    for prefix, remedy in (pai.NOBODY, "sudo"), ("rmmod pai_crypto &&", "modprobe pai_crypto"):
        result = pai.run(f"{prefix} {shutil.which('paicrypt')} check --self-test", check=False)
        assert result.returncode == 1
        assert remedy in result.stdout.partition("self-test    failed   not run")[2]


@pytest.mark.parametrize("policy", ["cnsa2", pytest.param("nist", marks=pytest.mark.slow),
                                    pytest.param("default", marks=pytest.mark.slow)])
def test_it_sets_off_no_alert(drivers, tmp_path, policy):
    metrics = tmp_path / "metrics"
    with fleet.watching(f"export --policy {policy} --max-overhead 2 -o {metrics}"):
        assert self_test()[0] == 0
    assert fleet.metric(metrics, "operations_total", algorithm="RSA_ENC") == [6]
    assert fleet.parse_metrics(metrics.read_text()).get("finding_evidence_total", []) == []
    assert not any(fleet.metric(metrics, "lost_total") + fleet.metric(metrics, "unjudged_total"))


@pytest.mark.core
def test_its_exceptions_are_all_that_a_policy_gains(tmp_path):
    (tmp_path / "policy").write_text("extends: none\nrules:\n  - {rule: own, level: weak, "
                                     "summary: SHA-256, match: [{algorithm: SHA256}]}\n")
    shutil.copy(shutil.which("alg-work"), tmp_path / "paicrypt-test")
    report = json.loads(pai.run(
        f"paicrypt inventory --kernel-only --json --policy {tmp_path}/policy -- sh -c '"
        f"{tmp_path}/paicrypt-test hash sha256 1 1; alg-work hash md5 1 1; "
        "alg-work hash sha256 1 1'").stdout)
    assert [(each["rule"], [one["count"] for one in each["evidence"]])
            for each in report["findings"]] == [("own", [1])]


def test_its_name_excuses_nothing_weak(tmp_path):
    shutil.copy(shutil.which("alg-work"), tmp_path / "paicrypt-test")
    result = pai.run(f"paicrypt inventory --kernel-only --fail-on weak -- {tmp_path}/paicrypt-test "
                     "hash md5 1 1", check=False)
    assert result.returncode == 3


@pytest.mark.parametrize("order, error", [
    ("skcipher", "Invalid argument"), ("skcipher cbc(aes) 65", "Invalid argument"),
    ("nothing x 0", "Package not installed"), ("shash nothing 0", "No such file")])
def test_orders_that_the_module_refuses(order, error):
    with pytest.raises(OSError, match=error):
        (pai.PMU / "exercise").write_text(order)


def test_it_removes_no_driver():
    driver = next(each.driver for each in algorithms.offered()
                  if each.name == "sha256" and "(" not in each.driver)
    with pytest.raises(OSError, match="Invalid argument"):
        (pai.PMU / "exercise").write_text(f"remove {driver} 0")
