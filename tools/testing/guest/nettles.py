# SPDX-License-Identifier: GPL-2.0
"""Helpers for the tests of GnuTLS and Nettle, whose work programs say what they have done."""
import os

import pytest

import kernels
import libraries
import pai

BUILDS = pytest.mark.parametrize("build", [
    "system", pytest.param("debian-12", marks=pytest.mark.slow),
    pytest.param("conda", marks=[pytest.mark.slow, kernels.needs("conda's GnuTLS")])])


def environment(build):
    if build == "system":
        return dict(os.environ)
    directory = libraries.SAMPLES / f"gnutls-{build}"
    assert directory.is_dir(), "the matrix of libraries was not fetched: set PAI_ALL_SAMPLES"
    return {**os.environ, "LD_LIBRARY_PATH": str(directory)}


def declared(command, **run):
    """What a shell command says that it does, as {counter: (operations, bytes)}."""
    found = {}
    for words in map(str.split, pai.run(command, **run).stdout.splitlines()):
        if len(words) == 3:
            operations, size = found.get(words[0], (0, 0))
            found[words[0]] = (operations + int(words[1]), size + int(words[2]))
    return found


def parameters(report, algorithm, *keys):
    return {tuple(each[key] for key in keys) for row in report["algorithms"]
            if row["algorithm"] == algorithm for each in row["parameters"]}


def found(report):
    return {(finding["rule"], each.get("algorithm")) for finding in report["findings"]
            for each in finding["evidence"]}


def gaps(report):
    """But for those of the OTHER_* counters, which the work programs use on purpose."""
    return [(gap["subject"], gap["reason"]) for gap in report["not_covered"]
            if not gap["expected"] and not gap["subject"].startswith("OTHER_")]
