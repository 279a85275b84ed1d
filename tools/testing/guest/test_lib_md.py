# SPDX-License-Identifier: GPL-2.0
"""libmd: its digests, without their padding."""
from pathlib import Path

import pytest

import libraries
from verdicts import altered, builds, inventory, parameters, weak

BROKEN = ["MD2", "MD4", "MD5", "RMD160", "SHA1"]


@builds("md-debian12")
def test_digests(build):
    hashes = BROKEN + ["SHA256", "SHA384", "SHA512"]
    hashes += ["SHA224", "SHA512_256"] if build == "system" else []
    report = inventory(f"md-work {' '.join(hashes)}", build)
    assert libraries.counts(report) == dict.fromkeys(hashes, (2, 1107))
    assert weak(report) == {("broken-hash", name) for name in BROKEN}
    assert parameters(report, "SHA256", "purpose") == {"digest"}


@pytest.mark.slow
def test_dpkg_verifies_a_package(tmp_path):
    (tmp_path / "info").mkdir()
    (tmp_path / "status").write_text(
        "Package: one\nStatus: install ok installed\nVersion: 1\nArchitecture: all\n"
        "Maintainer: nobody\nDescription: one file\n")
    (tmp_path / "info/one.list").write_text("/usr/bin/dash\n")
    (tmp_path / "info/one.md5sums").write_text(f"{32 * '0'}  usr/bin/dash\n")
    report = inventory(f"dpkg --admindir={tmp_path} --verify one")
    assert libraries.counts(report) == {"MD5": (1, Path("/usr/bin/dash").stat().st_size)}


@pytest.mark.slow
def test_another_layout_is_named(tmp_path):
    assert altered(tmp_path, "libmd.so.0", ("SHA256Pad", "MD5Update")) == [
        ("libmd", "SHA256Pad does not show the layout that we know")]
