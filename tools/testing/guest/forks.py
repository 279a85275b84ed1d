# SPDX-License-Identifier: GPL-2.0
"""Helpers for the tests of BoringSSL and of what has descended from it."""
import libraries
import pai


def declared(command):
    """What a work program says that it does, as {counter: (operations, bytes)}."""
    total = {}
    for name, *sizes in map(str.split, pai.run(command).stdout.splitlines()):
        total[name] = tuple(a + int(b) for a, b in zip(total.get(name, (0, 0)), sizes))
    return total


def gaps(report):
    """Of libraries, as {name: reason}."""
    return {gap["reason"].split(" in /")[0]: gap["reason"] for gap in report["not_covered"]
            if gap["kind"] == "library" and not gap["expected"]}


def seen(report, algorithm, key):
    """The values of one of an algorithm's parameters."""
    return {one[key] for row in report["algorithms"] if row["algorithm"] == algorithm
            for one in row["parameters"]}


def sample(name):
    path = libraries.SAMPLES / name
    assert path.exists(), "run tools/testing/samples/ with $PAI_ALL_SAMPLES set"
    return path
