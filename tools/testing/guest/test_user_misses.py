# SPDX-License-Identifier: GPL-2.0
"""What the user half does not count, it says that it missed."""
import contextlib
import json
import os
import platform
import struct
from pathlib import Path

import pytest

import fleet
import kernels
import pai
from feeding import LIBCRYPTO, SYSTEM, Feed, Worker, environment, until
from fleet import metric
from watched import FIVE, ORDER, alone, counted, named, own_copy, report_of, started, users

STT_GNU_IFUNC, SHT_DYNSYM = 10, 11


def in_metrics(path):
    """The user half's MD5 digests, and its losses."""
    return (sum(metric(path, "operations_total", algorithm="MD5", half="user")),
            *metric(path, "lost_total", stage="libcrypto"))


def short_commands(tmp_path):
    """Three, with a library and 7 MD5 digests each."""
    return "; ".join(f"LD_LIBRARY_PATH={own_copy(tmp_path / name)} ssl-detour plain"
                     for name in "abc")


def test_a_process_whose_main_thread_has_exited():
    expected = alone("ssl-detour headless", input="\n")[1]
    with counted("MD5") as counts, started("ssl-detour headless") as process:
        until(lambda: "zombie" in Path(f"/proc/{process.pid}/status").read_text(), "its exit")
        with Feed(f"--pid {process.pid}") as feed:
            print(file=process.stdin)
            assert "ready\n" + process.stdout.read() == expected
            report = json.loads(feed.tool.communicate(timeout=120)[0])
    assert (counts["MD5"], report["lost"]) == (100, 0)


@pytest.mark.parametrize("options", [pytest.param("", marks=pytest.mark.core), "-a"],
                         ids=["tree", "all"])
def test_a_command_waits_for_its_own_libraries(options, tmp_path):
    command = short_commands(tmp_path)
    expected = alone(command)[1]
    with counted("MD5") as counts:
        report = report_of(f"attach {options}", f"({command}) >{tmp_path}/output")
    assert (tmp_path / "output").read_text() == expected
    assert (counts["MD5"], report["lost"], named(report, "--lib")) == (21, 0, [])


def test_a_command_waits_for_a_library_that_it_opens_later(tmp_path):
    script = (f"import ctypes; md5 = ctypes.CDLL('{own_copy(tmp_path) / LIBCRYPTO}').MD5;"
              "[md5(b'x', 1, None) for _ in range(7)]")
    report = report_of("inventory", f'python3 -Sc "{script}"')
    assert users(report, "MD5") == {"python3": 7} and named(report, "--lib") == []


@pytest.mark.slow
def test_the_exporter_counts_short_commands_or_their_loss(tmp_path):
    command = short_commands(tmp_path)
    with fleet.watching(f"export -o {tmp_path}/metrics"):
        pai.run(command)
    digests, lost = in_metrics(tmp_path / "metrics")
    assert digests <= 21 <= digests + 7 * lost


@contextlib.contextmanager
def upgrade():
    """Yields a command that replaces the system's library, as dpkg does."""
    library = (SYSTEM / LIBCRYPTO).resolve()
    kept = library.with_name("kept-by-a-test")
    os.link(library, kept)
    try:
        yield f"cp {library} {library}.dpkg-new && mv {library}.dpkg-new {library}"
    finally:
        kept.replace(library)
        kept.unlink(missing_ok=True)


def around(replacement):
    return f"ssl-work digest MD5 10 1; {replacement}" + "; ssl-work digest MD5 50 1" * 2


def test_an_upgrade_within_a_command():
    with upgrade() as replace:
        report = report_of("inventory", around(replace))
    assert users(report, "MD5") == {"ssl-work": 110} and report["complete"]


@pytest.mark.slow
def test_an_upgrade_beside_the_exporter(tmp_path):
    with upgrade() as replace, fleet.watching(f"export -o {tmp_path}/metrics"):
        pai.run(around(replace))
    digests, lost = in_metrics(tmp_path / "metrics")
    assert 10 <= digests <= 110 <= digests + 50 * lost


@pytest.fixture
def snapshots(tmp_path):
    fleet.need("mkfs.btrfs")
    kernels.need("btrfs")
    pai.run("modprobe -a btrfs loop")
    pai.run("truncate -s 128M image && mkfs.btrfs -q image && mkdir top && mount image top",
            cwd=tmp_path)
    top = tmp_path / "top"
    try:
        pai.run(f"btrfs subvolume create {top}/first")
        pai.run(f"btrfs subvolume snapshot {own_copy(top / 'first')} {top}/second")
        assert len({(top / name / LIBCRYPTO).stat().st_ino for name in ("first", "second")}) == 1
        yield top / "first", top / "second"
    finally:
        pai.run(f"umount --lazy {top}")


@pytest.mark.slow
def test_btrfs_snapshots_share_an_inode_number_and_no_probes(snapshots):
    commands = [f"env LD_LIBRARY_PATH={path} ssl-work" for path in snapshots]
    with Worker(command=commands[0]) as first, Worker(command=commands[1]) as second, Feed():
        assert (first.count(ORDER), second.count(ORDER)) == (FIVE, FIVE)
    report = report_of("inventory", "; ".join(f"{command} {ORDER}" for command in commands))
    assert users(report, "MD5") == {"ssl-work": 10} and report["complete"]


@pytest.mark.parametrize("subcommand, status", [
    ("inventory --fail-on weak", 4),
    ("inventory --fail-on weak --kernel-only", 4),
    ("attach", 0),
])
def test_children_that_outlive_the_command_are_a_gap(subcommand, status, tmp_path):
    os.mkfifo(tmp_path / "later")
    command = "(read line <later; md5sum /dev/null >sum) >/dev/null 2>&1 & exit 0"
    try:
        result = pai.run(f"paicrypt {subcommand} --json -- sh -c '{command}'", check=False,
                         cwd=tmp_path)
    finally:
        pai.run("echo >later", cwd=tmp_path, timeout=30)
    until(lambda: (tmp_path / "sum").exists() and (tmp_path / "sum").read_text(), "the child")
    assert (tmp_path / "sum").read_text().startswith("d41d8cd9")
    assert result.returncode == status and named(json.loads(result.stdout), "outlived")


def test_children_that_ended_in_time_are_no_gap():
    report = report_of("inventory --fail-on weak", "(ssl-work digest SHA256 5 1) & wait")
    assert users(report, "SHA256") == {"ssl-work": 5} and named(report, "outlived") == []


def resolver(at, target):
    """The code of a function that returns an address."""
    if platform.machine() == "x86_64":
        return b"\x48\x8d\x05" + struct.pack("i", target - at - 7) + b"\xc3"
    pages = (target >> 12) - (at >> 12)
    return struct.pack("3I", 0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5,
                       0x91000000 | (target & 0xfff) << 10, 0xd65f03c0)


def make_ifunc(path, function, unused):
    """The resolver takes the place of an unused function."""
    image = bytearray(path.read_bytes())
    offset, = struct.unpack_from("Q", image, 40)
    headers = [struct.unpack_from("IIQQQQI", image, offset + 64 * i)
               for i in range(struct.unpack_from("H", image, 60)[0])]
    _, _, _, _, table, size, link = next(header for header in headers if header[1] == SHT_DYNSYM)
    symbols = {}
    for entry in range(table, table + size, 24):
        name, section, address = struct.unpack_from("I2xHQ", image, entry)
        name += headers[link][4]
        symbols[image[name:image.index(0, name)].decode()] = entry, section, address
    (entry, _, target), (_, text, at) = symbols[function], symbols[unused]
    code, place = resolver(at, target), at - headers[text][3] + headers[text][4]
    image[place:place + len(code)] = code
    image[entry + 4] = image[entry + 4] & 0xf0 | STT_GNU_IFUNC
    struct.pack_into("Q", image, entry + 8, at)
    path.write_bytes(image)


def test_an_ifunc_is_named_and_the_rest_is_counted(tmp_path):
    make_ifunc(own_copy(tmp_path) / LIBCRYPTO, "MD5_Final", "TS_REQ_print_bio")
    alone("ssl-work direct MD5_Init 5 100", env=environment(tmp_path))
    with Worker(command=f"env LD_LIBRARY_PATH={tmp_path} ssl-work") as worker, Feed() as feed:
        worker.count("direct MD5_Init 5 100")
        assert worker.count("digest SHA256 5 100") == {"SHA256": (5, 500)}
        assert [gap["path"] for gap in named(feed.stop(), "IFUNC")] == [str(tmp_path / LIBCRYPTO)]


def test_a_late_start_is_a_loss(tmp_path):
    with Feed() as feed, Worker(command=f"env LD_LIBRARY_PATH={own_copy(tmp_path)} ssl-work") \
            as worker:
        until(lambda: worker.count(ORDER) == FIVE, "its probes")
        report = feed.stop()
    assert [(gap["pid"], gap["path"]) for gap in named(report, "--lib")] == \
        [(worker.pid, str(tmp_path / LIBCRYPTO))]
    assert report["lost"] >= 1


@pytest.mark.slow
def test_a_late_start_makes_an_inventory_incomplete(tmp_path):
    with fleet.watching(f"inventory --json -o {tmp_path}/report"), \
            Worker(command=f"env LD_LIBRARY_PATH={own_copy(tmp_path)} ssl-work") as worker:
        until(lambda: worker.count(ORDER) == FIVE, "its probes")
    report = json.loads((tmp_path / "report").read_text())
    assert {gap["expected"] for gap in named(report, "--lib")} == {False}
    assert not report["complete"]


def test_the_exporter_does_not_keep_a_late_library_as_uncovered(tmp_path):
    path = tmp_path / "metrics"
    with fleet.watching(f"export -o {path} --exclude ssl-detour"):
        before, = metric(path, "uncovered_libraries")
        with Worker(command=f"env LD_LIBRARY_PATH={own_copy(tmp_path)} ssl-work") as worker:
            until(lambda: worker.count(ORDER) == FIVE, "its probes")
        pai.run("ssl-detour plain")
    assert metric(path, "lost_total", stage="libcrypto") >= [1]
    assert metric(path, "uncovered_libraries") == [before + 1]


def test_a_library_that_was_named_ahead_is_not_late(tmp_path):
    with Feed(f"--lib {own_copy(tmp_path) / LIBCRYPTO}") as feed, counted("MD5") as counts:
        pai.run("ssl-detour plain", env=environment(tmp_path))
        report = feed.stop()
    assert (counts["MD5"], report["lost"], named(report, "--lib")) == (7, 0, [])


def test_joining_the_cgroup_is_a_late_start(cgroup):
    fed = cgroup("fed")
    with Worker() as worker, Feed(f"--cgroup {fed}") as feed:
        assert worker.count(ORDER) == {}
        (fed / "cgroup.procs").write_text(str(worker.pid))
        until(lambda: worker.count(ORDER) == FIVE, "its probes")
        report = feed.stop()
    assert report["lost"] >= 1 and [gap["pid"] for gap in named(report, "--lib")] == [worker.pid]
