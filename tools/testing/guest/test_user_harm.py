# SPDX-License-Identifier: GPL-2.0
"""A watched program behaves as it does alone, or is left alone and named."""
import ctypes
import filecmp
import os
import platform
import re
from pathlib import Path

import pytest

import fleet
import kernels
import pai
from feeding import LIBCRYPTO, SYSTEM, Feed, Worker
from watched import FIVE, ORDER, alone, copied_kib, counted, named, outcome, started, untouched

LIBRARY = SYSTEM / LIBCRYPTO
PTRACE_SEIZE = 0x4206
MIB = 1 << 20

# For each line: maps the library as data if it has not yet, hashes, and compares with the file.
READER = f"""
import _hashlib, mmap, sys
file, data = open("{LIBRARY}", "rb"), None
print("ready", flush=True)
for line in sys.stdin:
    data = data or mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ)
    _hashlib.openssl_md5(b"x").digest()
    file.seek(0)
    print("same" if data[:] == file.read() else "changed", flush=True)
"""


@pytest.mark.parametrize("way, signed, verified, digests", [
    pytest.param("async", 5, 5, 14, marks=pytest.mark.core),
    ("fibers", 5, 5, 14),
    ("longjmp", 103, 3, 207),
])
def test_a_slow_call_may_be_left_midway(way, signed, verified, digests):
    expected = alone(f"ssl-detour {way}")
    with Feed(), counted("RSA_SIGN", "RSA_VERIFY", "MD5") as counts:
        assert outcome(f"ssl-detour {way}") == expected
    assert counts == {"RSA_SIGN": signed, "RSA_VERIFY": verified, "MD5": digests}


def test_an_exception_passes_through_key_generation():
    fleet.need("ssl-throw")
    expected = alone("ssl-throw")
    with Feed(), counted("RSA_KEYGEN", "MD5") as counts:
        assert outcome("ssl-throw") == expected
    assert counts == {"RSA_KEYGEN": 3, "MD5": 21}


@pytest.mark.slow
def test_openssl_speed_with_jobs_that_wait_for_the_kernel():
    def without_figures(result):
        return result[0], re.findall(r"^cmac\S+", result[1], re.M), "error" in result[2].lower()

    speed = ("openssl speed -engine afalg -async_jobs 2 -seconds 1 -elapsed -bytes 256 "
             "-cmac aes-128-cbc")
    kernels.need("ciphers for the afalg engine")
    assert "[ available ]" in pai.run("openssl engine -t afalg").stdout
    expected = without_figures(alone(speed))
    with Feed():
        assert without_figures(outcome(speed)) == expected


@pytest.mark.slow
def test_git_hashes_the_library_as_it_is(tmp_path):
    fleet.need("git")
    expected = alone(f"git hash-object {LIBRARY}", cwd=tmp_path)
    with fleet.watching(f"export -o {tmp_path}/metrics"):
        assert outcome(f"git hash-object {LIBRARY}", cwd=tmp_path) == expected


@pytest.mark.slow
def test_llvm_strip_copies_the_library_as_it_is(tmp_path):
    fleet.need("llvm-strip")
    expected = alone(f"llvm-strip -o alone {LIBRARY}", cwd=tmp_path)
    with Feed():
        assert outcome(f"llvm-strip -o watched {LIBRARY}", cwd=tmp_path) == expected
    assert filecmp.cmp(tmp_path / "alone", tmp_path / "watched", shallow=False)


def test_a_program_may_both_run_the_library_and_read_it(tmp_path):
    def compare(reader):
        print(file=reader.stdin)
        return reader.stdout.readline().strip()

    (tmp_path / "reader").write_text(READER)
    command = f"python3 -S {tmp_path}/reader"
    with counted("MD5") as counts, started(command) as early, started(command) as late:
        assert compare(early) == "same"
        with Feed() as feed:
            assert (compare(early), compare(late)) == ("same", "same")
            # Another feed makes the kernel go over every mapping again.
            with Feed():
                assert (compare(early), compare(late)) == ("same", "same")
            gaps = [gap["pid"] for gap in named(feed.stop(), "as data")]
    assert gaps and set(gaps) <= {early.pid, late.pid}
    assert counts["MD5"] <= 2


@pytest.fixture
def limited(cgroup):
    """A cgroup that can have a memory limit, and one below it that has none."""
    control = Path("/sys/fs/cgroup/cgroup.subtree_control")
    had = "memory" in control.read_text()
    control.write_text("+memory")
    outer = cgroup("limited")
    (outer / "cgroup.subtree_control").write_text("+memory")
    yield outer, cgroup("limited/inner")
    (outer / "cgroup.subtree_control").write_text("-memory")
    if not had:
        control.write_text("-memory")


def leave_spare(group, size):
    (group / "memory.max").write_text(str(int((group / "memory.current").read_text()) + size))


@pytest.mark.parametrize("level", [0, pytest.param(1, marks=pytest.mark.slow)],
                         ids=["ancestor", "own"])
def test_nobody_is_pushed_into_a_memory_limit(limited, level):
    def state():
        kills = re.search(r"oom_kill (\d+)", (inner / "memory.events").read_text())[1]
        return int(kills), len((inner / "cgroup.procs").read_text().split())

    inner = limited[1]
    with started(pai.in_cgroup(inner, "ssl-detour idle 80")) as idle:
        leave_spare(limited[level], 8 * MIB)
        assert state() == (0, 80)
        with Feed() as feed:
            assert state() == (0, 80)
            assert copied_kib(idle.pid) == 0
            with Worker(command=pai.in_cgroup(inner, "ssl-work")) as newcomer:
                assert newcomer.count(ORDER) == {} and untouched(newcomer)
            report = feed.stop()
        assert state() == (0, 80)
    assert idle.returncode == 0
    assert {gap["command"] for gap in named(report, "memory limit")} == {"ssl-detour", "ssl-work"}


def test_a_limit_that_is_full_of_cache_is_no_reason_to_stay_away(limited, tmp_path):
    outer, inner = limited
    (outer / "memory.max").write_text(str(48 * MIB))
    with Worker(command=pai.in_cgroup(inner, "ssl-work")) as worker:
        with open(tmp_path / "hole", "wb") as file:
            file.truncate(64 * MIB)
        pai.run(pai.in_cgroup(inner, f"dd if={tmp_path}/hole of=/dev/null bs=1M"))
        assert int((outer / "memory.current").read_text()) > 40 * MIB
        with Feed(f"--cgroup {outer}") as feed:
            assert worker.count(ORDER) == FIVE
            assert named(feed.stop(), "memory limit") == []


@pytest.mark.parametrize("interpreter", [pytest.param("valgrind -q", marks=pytest.mark.slow),
                                         f"qemu-{platform.machine()}"])
def test_interpreters_are_left_alone(interpreter):
    fleet.need(interpreter.split()[0])
    command = f"{interpreter} $(command -v ssl-detour) plain"
    expected = alone(command)
    with Feed() as feed:
        assert outcome(command) == expected
        assert named(feed.stop(), "interprets")


def test_a_program_in_a_debugger_is_left_alone():
    with Worker() as traced, Worker() as other:
        assert ctypes.CDLL(None).ptrace(PTRACE_SEIZE, traced.pid, None, None) == 0
        assert f"TracerPid:\t{os.getpid()}\n" in Path(f"/proc/{traced.pid}/status").read_text()
        with Feed() as feed:
            assert untouched(traced)
            assert (traced.count(ORDER), other.count(ORDER)) == ({}, FIVE)
            assert [gap["pid"] for gap in named(feed.stop(), "traced")] == [traced.pid]
