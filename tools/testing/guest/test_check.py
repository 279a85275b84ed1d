# SPDX-License-Identifier: GPL-2.0
"""paicrypt check."""
import json
import shutil

import pytest

import fleet
import pai


def check(prefix=""):
    result = pai.run(f"{prefix} {shutil.which('paicrypt')} check --json", check=False)
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["ready"] else 1)
    for row in report["checks"]:
        assert (row["remedy"] is None) == (row["result"] == "ok")
    return report["ready"], {row["check"]: row for row in report["checks"]}


@pytest.mark.core
def test_a_ready_machine():
    ready, rows = check()
    assert ready
    assert [rows[name]["result"] for name in ("kernel", "module", "perf", "permissions",
                                              "libraries")] == ["ok"] * 5
    assert rows["BTF"]["result"] == ("ok" if fleet.has_kfuncs() else "limited")
    for line in (pai.PMU / "sources").read_text().splitlines():
        name, state = line.split()
        assert (name in rows["coverage"]["detail"].replace(",", "").split()) == \
            (state == "uncovered")


def test_without_root_and_perf():
    ready, rows = check(f"{pai.NOBODY} env PATH=/nowhere")
    assert not ready
    assert "sudo" in rows["permissions"]["remedy"]
    assert (rows["perf"]["result"], rows["perf"]["remedy"]) == ("limited", "install linux-perf")


def test_without_the_module():
    pai.run("rmmod pai_crypto")
    result = pai.run("paicrypt check", check=False)
    assert result.returncode == 1
    assert "not installed" in result.stdout and "modprobe pai_crypto" in result.stdout
    assert result.stdout.endswith("Not ready.\n")
    for subcommand in ("inventory", "export"):
        result = pai.run(f"paicrypt {subcommand}", check=False)
        assert result.returncode == 1 and "modprobe pai_crypto" in result.stderr
