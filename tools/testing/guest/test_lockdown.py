# SPDX-License-Identifier: GPL-2.0
"""Under Secure Boot, as scripts/test sets it up: $PAI_BUILD has the module, signed by the owner.

A level of lockdown cannot be left, so these run in this order.
"""
import json
from pathlib import Path

import pytest

import fleet
import pai

pytestmark = pytest.mark.lockdown

LOCKDOWN = Path("/sys/kernel/security/lockdown")
WORK = f"{fleet.MD5}; ssl-work digest SHA224 3 100"


@pytest.fixture(scope="module", autouse=True)
def secure_boot():
    pai.run("mount -t securityfs none /sys/kernel/security")
    assert "[integrity]" in LOCKDOWN.read_text()


def counts_and_says(limited):
    assert pai.perf_stat(["MD5"], fleet.MD5) == [7]
    pai.perf_record("-R -e pai_crypto/CRYPTO_ALL/", fleet.MD5)
    assert "MD5" in pai.run("paicrypt report -i /tmp/perf.data").stdout
    report = json.loads(pai.run(f"paicrypt inventory --json -- sh -c '{WORK}'").stdout)
    counts = {row["algorithm"]: row["operations"] for row in report["algorithms"]}
    assert (counts["MD5"], counts["SHA224"]) == (7, 3)
    gaps = {gap["kind"] for gap in report["not_covered"] if not gap["expected"]}
    assert gaps == ({"af_alg"} if limited else set())
    assert fleet.metric(pai.run(f"paicrypt export -- sh -c '{WORK}'").stdout, "operations_total",
                        algorithm="SHA224") == [3]
    check = pai.run("paicrypt check --self-test").stdout
    assert "none wrong" in check and ("lockdown" in check) == limited


def test_only_the_signed_module_loads():
    pai.run("rmmod pai_crypto")
    unsigned = pai.run(f"insmod {pai.BUILD.parent}/pai_crypto.ko", check=False)
    assert unsigned.returncode and "Key was rejected" in unsigned.stderr
    pai.insmod()
    assert "E" not in Path("/sys/module/pai_crypto/taint").read_text()


def test_integrity():
    counts_and_says(limited=False)
    assert "alg-work" in pai.run(f"paicrypt top --json -- {fleet.MD5}").stdout


def test_confidentiality():
    LOCKDOWN.write_text("confidentiality")
    counts_and_says(limited=True)
    views = {view: pai.run(f"paicrypt {view} --json -- {fleet.MD5}", check=False)
             for view in ("top", "cgroups", "latency")}
    assert {view: "MD5" in result.stdout or "lockdown" in result.stderr and "refused"
            for view, result in views.items()} == \
        dict(top=True, cgroups="refused", latency="refused")
