# SPDX-License-Identifier: GPL-2.0
"""What every guest test gets: the module loaded, and a check that it is left idle."""
import collections
import os
import time
from pathlib import Path

import pytest

import kernels
import pai

totals = collections.Counter()


def pytest_configure(config):
    if "PAI_KERNEL" not in os.environ:
        pytest.exit("these tests load modules: run them with scripts/test or scripts/guest")


@pytest.fixture(scope="session", autouse=True)
def machine():
    pai.run("modprobe -a af_alg algif_hash algif_skcipher algif_aead")
    restrict = Path("/proc/sys/crypto/af_alg_restrict")
    if restrict.exists():
        restrict.write_text("0")


@pytest.fixture(autouse=True)
def module(machine):
    if not pai.PMU.exists():
        pai.insmod()
    yield
    refcnt = Path("/sys/module/pai_crypto/refcnt")
    deadline = time.monotonic() + 20
    while refcnt.exists() and int(refcnt.read_text()):
        assert time.monotonic() < deadline, "something still holds the module"
        time.sleep(0.05)


@pytest.fixture
def cgroup():
    """cgroup(name) makes one and returns its path; all are removed afterwards."""
    made = []

    def make(name):
        made.append(Path("/sys/fs/cgroup") / name)
        made[-1].mkdir()
        return made[-1]

    yield make
    for path in reversed(made):
        if path.exists():
            path.rmdir()


@pytest.fixture
def kwork():
    """kwork(algorithm, ...) runs requests inside the kernel: see pai.kwork."""
    pai.load_kwork()
    return pai.kwork


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Only kernels.py may excuse a test."""
    report = yield
    if report.skipped and kernels.SKIP not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped, and kernels.py does not say why: {report.longrepr}"
    return report


def pytest_runtest_logreport(report):
    if report.when == "call" or report.outcome != "passed":
        totals[report.outcome] += 1
    if report.failed:
        # pytest tells at the end, which a guest that times out or crashes never reaches.
        with open("/out/failures", "a") as failures:
            print(report.nodeid, report.longreprtext, report.capstderr, sep="\n", file=failures)


def pytest_sessionfinish():
    Path("/out/totals").write_text("{passed} {failed} {skipped}\n".format_map(totals))
