# SPDX-License-Identifier: GPL-2.0
"""The process that parses a container's files can do nothing else, and only within limits."""
import signal
import subprocess
from pathlib import Path

import pytest

import fleet
import kernels
import pai

pytestmark = kernels.needs("seccomp")


@pytest.mark.core
def test_a_parser_reaches_only_its_file():
    assert pai.run("sandboxed reach /etc/passwd").stdout.splitlines() == [
        "read: done", "open: Operation not permitted", "inherited: Bad file descriptor",
        "socket: Operation not permitted", "fork: Operation not permitted",
        "memory: Cannot allocate memory"]


@pytest.mark.parametrize("act, fault", [
    ("crash", "its parser crashed or passed a limit of size"),
    ("flood", "its parser crashed or passed a limit of size"),
    pytest.param("spin", "parsing it took over 20 seconds", marks=pytest.mark.slow)])
def test_a_parser_that_fails_gives_a_reason(act, fault):
    result = pai.run(f"sandboxed {act} /etc/passwd", check=False)
    assert (result.returncode, result.stdout) == (1, fault)


def test_a_parser_has_no_privilege():
    def confined():
        child = pai.run(f"pgrep -P {parent.pid}", check=False).stdout.strip()
        lines = Path(f"/proc/{child}/status").read_text().splitlines() if child else []
        status = {name: value.split() for name, value in (line.split(":") for line in lines)}
        return status.get("Seccomp") == ["2"] and status

    with subprocess.Popen(["sandboxed", "spin", "/etc/passwd"]) as parent:
        status = fleet.until(confined, "the parser")
        pai.run(f"kill -{signal.SIGKILL.value} {status['Pid'][0]}")
    assert status["Uid"] == status["Gid"] == ["65533"] * 4 and status["Groups"] == []
    assert int(status["CapPrm"][0], 16) == 0 and status["NoNewPrivs"] == ["1"]
