# SPDX-License-Identifier: GPL-2.0
"""paicrypt trace, against operations of known number, size and caller."""
import collections
import contextlib
import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import pai


def trace(command, *options):
    return pai.run(["paicrypt", "trace", *options, "--", "sh", "-ec", command])


def parse(text):
    *entries, summary = map(json.loads, text.splitlines())
    assert summary["type"] == "summary" and all(entry["type"] == "entry" for entry in entries)
    return entries, summary


def tally(entries, *keys):
    return collections.Counter(tuple(entry[key] for key in keys) for entry in entries)


@contextlib.contextmanager
def tracing(*options):
    with subprocess.Popen(["paicrypt", "trace", "--json", *options], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
        try:
            assert "watching" in tool.stderr.readline()
            yield tool
        finally:
            tool.kill()


def finish(tool):
    tool.send_signal(signal.SIGINT)
    text = tool.stdout.read()
    assert tool.wait() == 0
    return parse(text)


@pytest.mark.core
def test_every_operation_has_its_task_size_and_caller(kwork):
    for algorithm, kind in ("cbc(aes)", "encrypt"), ("md5", "hash"):
        kwork(algorithm, kind, 0)
    entries, summary = parse(trace(
        f"echo 'encrypt cbc(aes) 300 512 task' >{pai.KWORK}; "
        f"echo 'hash md5 9 40 softirq' >{pai.KWORK}; "
        "alg-work -n 'a\x1b[2Jb' -k 16 -f 2 skcipher 'cbc(aes)' 4 32", "--json", "-a",
        " aes_cbc_enc, MD5").stdout)

    assert tally(entries, "command", "context", "algorithm", "operations", "bytes") == {
        ("sh", "kernel", "AES_CBC_ENC", 1, 512): 300,
        ("[interrupts]", "interrupt", "MD5", 1, 40): 9,
        ("a\\x1b[2Jb", "kernel", "AES_CBC_ENC", 1, 32): 8}
    # Which one calls depends on whether the compiler made a tail call.
    callers = tally(entries, "caller", "object")
    assert sum(callers[name, "[pai_kwork]"]
               for name in ("kwork_known_caller", "kwork_hash", "kwork_encrypt")) == 309
    assert len(tally(entries, "pid")) == 4
    times = [entry["time_ns"] for entry in entries if entry["command"] == "sh"]
    assert 0 < max(times) - min(times) < summary["duration_ns"]
    assert summary["logged"] == summary["operations"] >= len(entries)
    assert summary["lost"] == summary["missed"] == summary["gaps"] == 0


def test_timer_as_csv_on_one_cpu():
    last = os.cpu_count() - 1
    assert last
    rows = list(csv.DictReader(trace(
        "taskset -c 0 alg-work hash sha1 11 10; "
        f"taskset -c {last} alg-work -n =sum hash sha1 50 10",
        "--csv", "--timer", "10ms", "-C", str(last), "-a", "sha1").stdout.splitlines()))
    assert set(tally(rows, "cpu", "command", "caller")) == {(str(last), "'=sum", "")}
    assert [sum(int(row[key]) for row in rows) for key in ("operations", "bytes")] == [50, 500]


def test_it_prints_while_it_runs_and_owns_up_to_losses(kwork):
    kwork("md5", requests=0)
    with tracing("--algorithm", "md5", "--pid", str(os.getpid())) as tool:
        pai.run("alg-work hash md5 3 7")
        kwork("md5", size=77)
        first = json.loads(tool.stdout.readline())
        assert (first["pid"], first["bytes"]) == (os.getpid(), 77)

        # More than a ring holds, with nobody reading.
        tool.send_signal(signal.SIGSTOP)
        os.waitpid(tool.pid, os.WUNTRACED)
        pai.run(f"taskset -c 0 sh -c 'echo hash md5 40000 1 task >{pai.KWORK}'")
        tool.send_signal(signal.SIGCONT)
        entries, summary = finish(tool)
        assert entries == [] and 20000 < summary["lost"] < 40000
        assert summary["logged"] + summary["lost"] == summary["operations"] > 40000
        assert f"lost {summary['lost']} entries" in tool.stderr.read()


@pytest.mark.slow
def test_text_with_an_interval(kwork):
    kwork("md5", requests=0)
    heading, *lines = trace(f"taskset -c 0 sh -c 'echo hash md5 1000 64 task >{pai.KWORK}'",
                            "--interval", "100", "-a", "md5").stdout.splitlines()
    assert heading.split()[-1] == "CALLER"
    assert [line.split()[3:] for line in lines] in (
        [["sh", "kernel", "MD5", "100", "64", caller]] * 10
        for caller in ("kwork_known_caller", "kwork_hash"))


@pytest.mark.slow
def test_it_names_a_running_program_s_own_function():
    with tracing("--user", "-a", "md5", "--interval", "100") as tool, \
            subprocess.Popen("ssl-work digest MD5 1000000000 64".split()) as work:
        try:
            entry = json.loads(tool.stdout.readline())
        finally:
            work.kill()
    assert (entry["pid"], entry["context"], entry["object"]) == (work.pid, "user", "ssl-work")
    assert f" {entry['caller']}(" in (pai.TOP / "tools/testing/programs/ssl-work.c").read_text()


@pytest.mark.slow
def test_it_follows_a_cpu_that_goes_and_comes():
    online = Path("/sys/devices/system/cpu/cpu1/online")
    with tracing("-a", "sha1") as tool:
        online.write_text("0")
        online.write_text("1")
        assert "CPU 1 came online" in tool.stderr.readline()
        pai.run("taskset -c 1 alg-work hash sha1 12 64")
        entries, summary = finish(tool)
    assert tally(entries, "cpu") == {(1,): 12} and summary["gaps"] == 1


@pytest.mark.parametrize("options, message", [
    ("-a md6", "'md6' is no single counter"),
    ("--interval 0", "--interval"),
    ("--timer 2m", "between 1ms and 65s"),
    ("--timer 1s --interval 5", "exclude each other"),
])
def test_bad_options(options, message):
    result = pai.run(f"paicrypt trace {options}", check=False)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
