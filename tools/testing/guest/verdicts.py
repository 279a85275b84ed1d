# SPDX-License-Identifier: GPL-2.0
"""Helpers for the tests of small libraries: a report's verdicts, and those on altered copies."""
import pytest

import kernels
import libraries
from feeding import SYSTEM
from test_user_coverage import findings

MATRIX = [pytest.mark.slow, kernels.needs("the programs of scripts/packages/tools")]


def builds(*samples):
    """Runs a test with the system's build, and in the matrix with others: as `build`."""
    return pytest.mark.parametrize("build", ["system", *(
        pytest.param(sample, marks=MATRIX) for sample in samples)])


def inventory(command, build="system"):
    """A report that misses nothing."""
    if build != "system":
        assert (libraries.SAMPLES / build).exists(), "the matrix takes PAI_ALL_SAMPLES=1 to build"
        command = f"export LD_LIBRARY_PATH={libraries.SAMPLES / build}; {command}"
    report = libraries.inventory(command)
    assert not gaps(report), gaps(report)
    return report


def gaps(report):
    """All but those that any algorithm without a name makes."""
    return [gap for gap in report["not_covered"]
            if not gap["expected"] and not gap["subject"].startswith("OTHER_")]


def derivations(report):
    return {(row["kdf"], row["cost"], row["memory_kib"]): row["derivations"]
            for row in report["kdfs"]}


def weak(report):
    """The weak findings, as {(rule, algorithm or KDF)}."""
    return {(finding["rule"], each.get("kdf") or each["algorithm"])
            for finding in report["findings"] if finding["level"] == "weak"
            for each in finding["evidence"]}


def parameters(report, algorithm, key):
    return {each[key] for row in report["algorithms"] if row["algorithm"] == algorithm
            for each in row["parameters"]}


def altered(directory, file, *changes):
    """The library and the reason that a copy gets, for each pair of symbols to be swapped."""
    def swapped(names):
        one, other = (f"\0{name}\0".encode() for name in names)
        real = (SYSTEM / file).read_bytes()
        assert len(one) == len(other) and one in real
        return other.join(part.replace(other, one) for part in real.split(one))

    found = findings(directory, {str(i): swapped(names) for i, names in enumerate(changes)})
    return [found.get(str(i)) for i in range(len(changes))]
