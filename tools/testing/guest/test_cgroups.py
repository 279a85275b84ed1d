# SPDX-License-Identifier: GPL-2.0
"""paicrypt cgroups, against known work and against perf stat."""
import csv
import io
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import kernels
import pai
from events import Event
from tally import CGROUPS, cpu_sum, digests, load, needs_kfuncs, offline, running, watching, work

pytestmark = needs_kfuncs
DEPTH, LONG_NAME = 30, "d" * 200


def rows(report, path):
    return [row for row in report["cgroups"] if row["cgroup"] == path]


def one(report, path):
    (row,) = rows(report, path)
    return row


def briefly(name, steps):
    (CGROUPS / name).mkdir()
    pai.run(["steps", "join", CGROUPS / name, *steps.split()])
    (CGROUPS / name).rmdir()


def work_deep_down(parent, depth):
    """Below where a path can reach."""
    os.mkdir(LONG_NAME, dir_fd=parent)
    child = os.open(LONG_NAME, os.O_DIRECTORY, dir_fd=parent)
    if depth > 1:
        work_deep_down(child, depth - 1)
    else:
        pai.run(f"steps join /dev/fd/{child} hash sha224 8", pass_fds=[child])
    os.close(child)
    os.rmdir(LONG_NAME, dir_fd=parent)


@pytest.fixture(scope="module")
def report(machine):
    """One run, which sees many cgroups."""
    load()
    pai.load_kwork()
    names = ["shop", "shop/web", "shop/db", "shop-2", "quiet"]
    for name in names:
        (CGROUPS / name).mkdir()
    shop = CGROUPS / "shop"
    with watching("cgroups --json") as tool:
        pai.run(f"steps join {shop}/web hash md5 3 hash sha1 4 join {shop}/db hash md5 5 spin 50")
        pai.run(f"steps join {shop} hash md5 7 join {shop}-2 hash md5 1")
        briefly("again", "hash md5 11")
        briefly("again", "hash md5 12")
        briefly("a\x1b[2J b", "hash md5 2")
        work_deep_down(os.open(CGROUPS, os.O_DIRECTORY), DEPTH)
        pai.run(pai.in_cgroup(shop, f"sh -c 'echo hash sha512 20 64 softirq >{pai.KWORK}'"))
    for name in reversed(names):
        (CGROUPS / name).rmdir()
    return tool.report


@pytest.mark.core
def test_rolls_up_to_ancestors(report):
    shop, web, db = (one(report, path) for path in ("/shop", "/shop/web", "/shop/db"))
    assert (work(web), work(db)) == (digests(MD5=3, SHA1=4), digests(MD5=5))
    assert (work(shop["own"]), work(shop)) == (digests(MD5=7), digests(MD5=15, SHA1=4))
    assert shop["cpu_time_ns"] == sum(row["own"]["cpu_time_ns"] for row in (shop, web, db))
    assert work(one(report, "/")) == digests(MD5=41, SHA1=4, SHA224=8)


def test_lists_active_cgroups_as_a_tree(report):
    paths = [row["cgroup"] for row in report["cgroups"] if row["cgroup"].startswith(("/s", "/q"))]
    assert paths == ["/shop", "/shop/db", "/shop/web", "/shop-2"]
    assert work(one(report, "/a\\x1b[2J b")) == digests(MD5=2)


def test_cgroups_made_and_removed(report):
    assert [(work(row), row["removed"]) for row in rows(report, "/again")] == \
        [(digests(MD5=11), True), (digests(MD5=12), True)]
    assert not one(report, "/shop")["removed"]


def test_any_depth(report):
    assert work(one(report, f"/{LONG_NAME}" * DEPTH)["own"]) == digests(SHA224=8)
    assert work(one(report, f"/{LONG_NAME}")) == digests(SHA224=8)


@pytest.mark.core
def test_rows_sum_to_the_machine(report):
    assert work(one(report, "[interrupts]")) == {"SHA512": (20, 20 * 64)}
    assert one(report, "[kernel workers]")["cpu_time_ns"] > 0
    for member in "cpu_time_ns", "operations", "bytes":
        assert sum(row["own"][member] for row in report["cgroups"]) == report["total"][member]
    assert report["total"]["cpu_time_ns"] == cpu_sum(report, "total_ns")
    assert (report["missed"], report["lost"]["updates"]) == (0, 0)


def perf_by_cgroup(text):
    fields = [line.split(";") for line in text.splitlines() if ";" in line]
    return {(field[3], field[2]): int(field[0]) for field in fields}


def test_equals_perf_stat_with_events(cgroup, tmp_path):
    top, left, right = cgroup("p"), cgroup("p/l"), cgroup("p/r")
    jobs = f"steps join {left} hash md5 300 touch 500 & " \
           f"steps join {right} series 5 hash md5 40 & steps join {top} hash md5 9; wait"
    pai.run(["paicrypt", "cgroups", "--json", "-o", tmp_path / "ours", "-e", "Page-Faults",
             "p", f"{CGROUPS}/p/l/", "/p/[r]", "--",
             "perf", "stat", "-a", "-x;", "-o", tmp_path / "perf", "--for-each-cgroup", "p,p/l,p/r",
             "-e", "pai_crypto/MD5/,page-faults", "--",
             "sh", "-c", jobs])
    report = json.loads((tmp_path / "ours").read_text())
    perf = perf_by_cgroup((tmp_path / "perf").read_text())
    assert [work(row) for row in report["cgroups"]] == \
        [digests(MD5=509), digests(MD5=300), digests(MD5=200)]
    for row in report["cgroups"]:
        (event,) = row["events"]
        assert work(row)["MD5"][0] == perf[row["cgroup"][1:], "pai_crypto/MD5/"]
        assert event["count"] == perf[row["cgroup"][1:], "page-faults"]
        assert 0 < event["running_ns"] == event["enabled_ns"]
    assert one(report, "/p/l")["events"][0]["count"] >= 500


@pytest.mark.slow
def test_task_moved_while_it_runs(cgroup):
    """perf counts inside our run, and the task hashes only inside perf's."""
    places = [cgroup("here"), cgroup("there")]
    between_moves = [0, 0]
    with watching("cgroups --json here there") as tool:
        perf = subprocess.Popen("exec taskset 1 perf stat -a -x';' -e pai_crypto/MD5/ "
                                "--for-each-cgroup here,there -- sh -c 'echo ready; exec cat'",
                                shell=True, text=True, stdin=subprocess.PIPE,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert perf.stdout.readline() == "ready\n"
        with running(f"taskset 2 steps join {places[0]} ready loop md5") as task, \
                Event("MD5", pid=task.pid) as progress:
            for move in range(1, 21):
                before = progress.read()
                (places[move % 2] / "cgroup.procs").write_text(str(task.pid))
                after = now = progress.read()
                while now - after < 10 + 5 * (after - before):
                    assert task.poll() is None
                    time.sleep(0.01)
                    now = progress.read()
                between_moves[move % 2] += now - after
            task.send_signal(signal.SIGUSR1)
            done = int(task.stdout.readline())
        theirs = perf_by_cgroup(perf.communicate("")[1])
    ours = [work(one(tool.report, f"/{place.name}"))["MD5"][0] for place in places]
    perfs = [theirs[place.name, "pai_crypto/MD5/"] for place in places]
    # What is hashed during a move can go to either: a tick may show it to us before perf.
    for here, there in ours, perfs:
        assert here + there == done
        assert here >= between_moves[0] and there >= between_moves[1]


@pytest.mark.slow
def test_kernel_workers(cgroup):
    """dm-crypt encrypts in workers, whoever writes."""
    kernels.need("device mapper")
    writer = cgroup("writer")
    pai.run("modprobe brd rd_nr=1 rd_size=1024; modprobe dm-crypt")
    pai.run("dmsetup create --noudevsync tally --table "
            f"'0 2048 crypt aes-xts-plain64 {bytes(range(64)).hex()} 0 /dev/ram0 0'")
    try:
        pai.run("dmsetup mknodes tally")
        with watching("cgroups --json") as tool:
            pai.run(pai.in_cgroup(writer, "dd if=/dev/zero of=/dev/mapper/tally bs=4k count=16 "
                                          "oflag=direct"))
    finally:
        pai.run("dmsetup remove --noudevsync tally")
    for path in "[kernel workers]", "/":
        assert work(one(tool.report, path)) == {"AES_XTS_ENC": (128, 65536)}
    assert work(one(tool.report, "/writer")) == work(one(tool.report, "/")["own"]) == {}


def test_csv_with_cpu_list_and_pattern():
    jobs = f"mkdir {CGROUPS}/job-1; taskset 2 steps join {CGROUPS}/job-1 hash md5 6; " \
           f"taskset 1 steps join {CGROUPS}/job-1 hash sha1 7; rmdir {CGROUPS}/job-1"
    result = pai.run(["paicrypt", "cgroups", "--csv", "-C1", "job-*", "none*", "--",
                      "sh", "-c", jobs], check=False)
    table = [(row["cgroup"], row["algorithm"], row["operations"], row["own_bytes"])
             for row in csv.DictReader(io.StringIO(result.stdout))
             if row["algorithm"] not in ("BLAKE2S", "CRYPTO_ALL")]
    assert table == [("/job-1", "MD5", "6", "600")]
    assert result.returncode == 1 and "no cgroup matched 'none*'" in result.stderr


@pytest.mark.slow
def test_text(cgroup):
    text = pai.run(f"paicrypt cgroups -e faults -- steps join {cgroup('shown')} hash md5 6").stdout
    lines = [line.split() for line in text.splitlines()]
    assert lines[3] == ("CPU TIME OWN TIME ALGORITHM OPS BYTES OWN OPS faults %RUN "
                        "CAUSED OPS CRYPTO TIME CGROUP").split()
    assert "- - MD5 6 600 B 6 - - 6 0 ns /shown".split() in lines


@pytest.mark.slow
def test_follows_cpus(cgroup):
    place = cgroup("late")
    with offline(1), watching("cgroups --json -e page-faults") as tool:
        Path("/sys/devices/system/cpu/cpu1/online").write_text("1")
        pai.run(f"taskset 2 steps join {place} hash md5 5")
        with offline(1):
            pass
        pai.run(f"taskset 2 steps join {place} hash md5 6")
    assert work(one(tool.report, "/late")) == digests(MD5=11)
    assert "the -e events of CPU 1 have a gap" in tool.err
    assert tool.report["total"]["cpu_time_ns"] == cpu_sum(tool.report, "total_ns")
