# SPDX-License-Identifier: GPL-2.0
"""ring: the part that its symbols show, and the naming of the rest."""
import shutil
from pathlib import Path

import pytest

import kernels
import libraries
from forks import declared, gaps, sample, seen

TOOLS = kernels.needs("the programs of scripts/packages/tools")


def check(report, program):
    assert libraries.counts(report) == declared(program)
    assert seen(report, "ECDH", "curve") == seen(report, "ECDSA_VERIFY", "curve") == {"P-256"}
    assert "hashes" in gaps(report)["ring 0.17.14"]


def test_a_known_release_is_counted_in_part_and_a_later_one_is_named(tmp_path):
    code = Path(shutil.which("ring-likeness")).read_bytes()
    later = tmp_path / "later"
    later.write_bytes(code.replace(b"_0_17_14_", b"_0_17_15_"))
    later.chmod(0o755)
    report = libraries.inventory(f"ring-likeness && {later}")
    check(report, "ring-likeness")
    assert "ring 0.17.15" in gaps(report)


@pytest.mark.slow
@TOOLS
@pytest.mark.parametrize("build", ["plain", "whole"])
def test_debian_13s_crate_optimized_by_parts_and_as_a_whole(build):
    program = str(sample(f"ring/{build}"))
    check(libraries.inventory(program), program)


@pytest.mark.slow
@TOOLS
def test_a_stripped_program_has_it_named():
    report = libraries.inventory(f"{sample('ring-stripped/xh')} --version")
    assert libraries.counts(report) == {}
    assert "no symbols" in gaps(report)["ring 0.17.14"]
