# SPDX-License-Identifier: GPL-2.0
"""paicrypt latency, against requests of known number and size."""
import csv
import json
import shlex
from pathlib import Path

import pytest

import kernels
import pai

GENERIC_XTS = "xts(ecb(aes-generic))"


@pytest.fixture(autouse=True)
def needs_kfuncs(kwork):
    kernels.need("kfuncs")


def orders(*lines):
    return "; ".join(f"echo {shlex.quote(line)} >{pai.KWORK}" for line in lines)


def latency(command, *options, **settings):
    return pai.run(["paicrypt", "latency", *options, "--", "sh", "-ec", command], **settings)


def totals(report):
    return {(row["algorithm"], row["call"], row["timed"]): (row["calls"], row["bytes"])
            for row in report["drivers"]}


@pytest.mark.core
def test_each_request_is_timed_once(kwork):
    """On 7.3, pai_kwork also has a local copy of the inline crypto_ahash_final()."""
    work = ["encrypt xts(aes) {} 512 task", "decrypt cbc(aes) {} 64 migrating",
            "seal authenc(hmac(sha1),cbc(aes)) {} 32 sleeping",
            "ahash hmac(sha512) {} 900 scattered",
            "hash-update md5 {} 100 task", "hash sha384 {} 10 softirq", "hash sha224 {} 20 hardirq",
            "hash crc32c {} 64 task", "open gcm(aes) {} 48 task"]
    times = 1
    if not kernels.has("memory for BPF in a hard interrupt"):
        work.insert(0, "hash sha224 {} 20 task")        # makes the row
        times = 2
    # Loading an algorithm may run its self-test.
    pai.run(orders(*(order.format(0) for order in work)))
    report = json.loads(latency(orders(*(order.format(20) for order in work)), "--json").stdout)

    assert totals(report) == {
        ("AES_XTS_ENC", "encrypt", "work"): (20, 20 * 512),
        ("AES_CBC_DEC", "decrypt", "work"): (20, 20 * 64),
        ("AES_CBC_ENC+HMAC_SHA1", "encrypt", "work"): (20, 20 * 32),
        ("HMAC_SHA512", "digest", "work"): (20, 20 * 900),
        ("MD5", "update", "work"): (40, 20 * 100),
        ("MD5", "final", "work"): (20, 0),
        ("SHA384", "digest", "work"): (20, 20 * 10),
        ("SHA224", "digest", "work"): (times * 20, times * 20 * 20),
        ("AES_GCM_DEC", "decrypt", "work"): (20, 20 * 48),
    }
    assert (report["lost"], report["untimed_functions"]) == (0, [])
    drivers = Path("/proc/crypto").read_text()
    for row in report["drivers"]:
        buckets = row["histogram"]
        assert f": {row['driver']}\n" in drivers and row["errors"] == 0
        assert sum(bucket["calls"] for bucket in buckets) == row["calls"]
        assert sum(bucket["calls"] * bucket["from_ns"] for bucket in buckets) <= row["total_ns"] \
            < sum(bucket["calls"] * bucket["below_ns"] for bucket in buckets)
        assert buckets[-1]["from_ns"] <= row["max_ns"] < buckets[-1]["below_ns"]
        assert row["total_ns"] < report["duration_ns"]
        if row["bytes"]:
            assert row["bytes_per_second"] == \
                pytest.approx(row["bytes"] * 1e9 / row["total_ns"], abs=1)


def test_generic_and_asynchronous_drivers_are_pointed_out(kwork):
    queued = "cryptd(cbc(aes-generic))"
    kernels.need("aes-generic")
    kernels.need("cryptd")
    kwork(GENERIC_XTS, "encrypt", 0)
    kwork(queued, "encrypt", 0)
    result = latency(orders(f"encrypt {GENERIC_XTS} 7 4096 task", f"encrypt {queued} 5 64 task")
                     + "; exit 3", check=False)
    table, *histograms = result.stdout.split("\n\n")

    assert result.returncode == 3
    assert sorted(line.split()[:5] for line in table.splitlines()[1:]) == [
        ["AES_CBC_ENC", "cbc(aes-generic)", "encrypt", "work", "5"],
        ["AES_CBC_ENC", queued, "encrypt", "submission", "5"],
        ["AES_XTS_ENC", GENERIC_XTS, "encrypt", "work", "7"]]
    assert sorted(sum(int(line.split()[3]) for line in histogram.splitlines()[1:])
                  for histogram in histograms) == [5, 5, 7]
    assert "'submission' times the call that queued" in result.stderr
    assert (f"{GENERIC_XTS} is generic code" in result.stderr) == \
        ("aes" in Path("/proc/cpuinfo").read_text().split())


@pytest.mark.slow
def test_calls_that_interrupt_calls_are_timed_or_reported(kwork):
    kwork("hmac(md5)", requests=0)
    report = json.loads(latency(orders("hash hmac(md5) 300 4096 task+softirq"), "--json").stdout)
    rows = totals(report)
    calls, _ = rows.pop(("HMAC_MD5", "digest", "work"))
    # The two hashes inside an HMAC whose start was lost look like calls of their own.
    assert sum(inner for inner, _ in rows.values()) <= 2 * report["lost"]
    assert calls <= 600 <= calls + report["lost"]


@pytest.mark.slow
def test_a_module_that_comes_too_late_is_reported():
    pai.run("modprobe -r ecdh_generic")
    assert "ecdh" not in Path("/proc/crypto").read_text()
    result = latency("modprobe ecdh_generic", "--json")
    assert json.loads(result.stdout)["untimed_functions"] == ["ecdh_compute_value"]
    assert "ecdh_compute_value was not timed" in result.stderr


@pytest.mark.slow
def test_csv_of_key_exchange_and_random_numbers(kwork):
    kernels.need("drbg")
    pai.run("modprobe ecdh_generic")
    work = ["keygen ecdh-nist-p256 {} 1 task", "random drbg_nopr_hmac_sha256 {} 32 task"]
    pai.run(orders(*(order.format(1) for order in work)))
    text = latency(orders(*(order.format(4) for order in work)), "--csv").stdout
    rows = {row["driver"]: row for row in csv.DictReader(text.splitlines())}
    assert [rows["drbg_nopr_hmac_sha256"][key] for key in ("algorithm", "calls", "bytes")] == \
        ["DRBG", "4", "128"]
    assert [rows["ecdh-nist-p256-generic"][key] for key in ("algorithm", "calls")] == \
        ["ECDH_KEYGEN", "4"]
    assert not any(row["algorithm"].startswith("HMAC") for row in rows.values())


def test_it_needs_root():
    result = pai.run(f"{pai.NOBODY} paicrypt latency -d 1", check=False)
    assert (result.returncode, result.stdout) == (1, "") and "sudo" in result.stderr
