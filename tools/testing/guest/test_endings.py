# SPDX-License-Identifier: GPL-2.0
"""What paicrypt says when its watch, its output or its sources do not go as planned."""
import json
import lzma
import os
import subprocess
from pathlib import Path

import pytest

import fleet
import kernels
import pai
from events import Event
from fleet import MD5
from tally import needs_kfuncs, watching

BUSY = "alg-work -n endless -s 100 hash md5 100000000 8"


def unexpected(report):
    return [(gap["kind"], gap["subject"]) for gap in report["not_covered"] if not gap["expected"]]


def test_a_signal_before_the_end_of_the_duration_is_no_pass():
    with subprocess.Popen("paicrypt inventory -k --json -d 1d --fail-on weak".split(), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
        assert "watching" in tool.stderr.readline()
        tool.terminate()
        report = json.loads(tool.stdout.read())
    assert (tool.returncode, report["complete"]) == (4, False)
    assert unexpected(report) == [("scope", "duration")]


@needs_kfuncs
def test_other_subcommands_tell_of_it_too():
    with watching("top --json -d 1d") as tool:
        pass
    assert unexpected(tool.report) == [("scope", "duration")] and "a signal ended" in tool.err


def test_a_killed_inventory_leaves_a_partial_report(tmp_path):
    path = tmp_path / "report"
    with watching(f"inventory -k --json -d 1d -i 0.2 -o {path}") as tool:
        pai.run(MD5)
        fleet.until(lambda: path.exists() and '"MD5"' in path.read_text(), "a partial report")
        tool.kill()
    report = json.loads(path.read_text())
    assert (report["partial"], report["complete"]) == (True, False)
    assert unexpected(report) == [("scope", "report")]
    assert os.listdir(tmp_path) == ["report"]


def test_the_last_report_replaces_the_partial_ones(tmp_path):
    pai.run(f"paicrypt inventory -k --json -i 1ms -o {tmp_path}/report -- "
            f"sh -c 'until [ -e {tmp_path}/report ]; do sleep 0.2; done; {MD5}'")
    report = json.loads((tmp_path / "report").read_text())
    assert (report["partial"], report["complete"]) == (False, True)


@pytest.mark.parametrize("closed", ["2>&-", "<&- >&- 2>&-"])
def test_closed_descriptors_do_not_spoil_the_file(tmp_path, closed):
    pai.run(f"paicrypt inventory -k --json -d 0.1 -o {tmp_path}/report {closed}")
    assert json.loads((tmp_path / "report").read_text())["complete"]


@pytest.mark.parametrize("arguments", [
    "trace", f"trace --json -- {BUSY}", "inventory -k -- true", "export -k -- true", "coverage",
])
def test_a_full_device_is_named(arguments):
    result = pai.run(f"paicrypt {arguments} >/dev/full", check=False)
    assert result.returncode == 1 and "No space left" in result.stderr
    assert pai.run("pgrep -x endless", check=False).stdout == ""


@pytest.mark.parametrize("command", [BUSY, f"sh -c '{MD5}; exec sleep 99999'"])
def test_trace_ends_with_its_reader(command):
    result = pai.run(["bash", "-o", "pipefail", "-c",
                      f"paicrypt trace -a md5 -- {command} | head -2"])
    assert len(result.stdout.splitlines()) == 2 and result.stderr == ""
    assert pai.run("pgrep -x 'endless|sleep'", check=False).stdout == ""


@kernels.needs("the programs of scripts/packages/tools")
def test_letter_case_does_not_follow_the_locale(tmp_path):
    packed = Path(__file__).parent / "recordings/1.0-all.data.xz"
    (tmp_path / "data").write_bytes(lzma.decompress(packed.read_bytes()))
    # Turkish's own collation takes minutes to compile, and only its letters matter.
    (tmp_path / "source").write_text(
        "comment_char %\nescape_char /\nLC_CTYPE\ntoupper (<U0069>,<U0130>)\n"
        "tolower (<U0049>,<U0131>)\nEND LC_CTYPE\n")
    pai.run(f"localedef -c -f ISO-8859-9 -i {tmp_path}/source {tmp_path}/tr_TR", check=False)
    turkish = f"env -u LC_ALL LOCPATH={tmp_path} LC_CTYPE=tr_TR"
    assert pai.run(f"echo I | {turkish} grep -ci '^i$'", check=False).stdout == "0\n"
    command = f"paicrypt REPORT {tmp_path}/data -b TIME,ALGORITHM --algorithm MD5,siphash"
    assert pai.run(f"{turkish} {command}").stdout == pai.run(command).stdout


def test_a_log_of_callers_that_overflows_is_a_gap(kwork):
    def gaps():
        report = json.loads(pai.run([
            "paicrypt", "inventory", "-k", "--json", "--", "taskset", "-c", "0", "sh", "-c",
            "kill -STOP $PPID; until grep -q stopped /proc/$PPID/status; do :; done; "
            f"echo hash md5 40000 1 task >{pai.KWORK}; kill -CONT $PPID"]).stdout)
        assert report["algorithms"][0]["operations"] == 40000
        return unexpected(report)

    kwork("md5", requests=0)
    assert gaps() == []
    # Beside a sampler that needs every call, the log gets the repeats too.
    with Event("SHA512", pid=-1, cpu=0, period=1000):
        assert gaps() == [("lost", "callers")]


# One task binds without pause, and another keeps preempting it to do the same.
PREEMPTED_BINDS = """if True:
    import os, socket, time
    os.sched_setaffinity(0, [0])
    sock = socket.socket(socket.AF_UNIX)
    def bind():
        try:
            sock.bind("/")
        except OSError:
            pass
    if not (child := os.fork()):
        while True:
            bind()
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    for _ in range(6000):
        time.sleep(0.001)
        bind()
    os.kill(child, 9)
    os.wait()"""


@pytest.mark.slow
def test_bpf_programs_that_the_kernel_skips_are_a_gap():
    kernels.need("a choice of preemption")
    preempt = Path("/sys/kernel/debug/sched/preempt")
    before = preempt.read_text().partition("(")[2].partition(")")[0]
    preempt.write_text("full")
    try:
        result = pai.run(["paicrypt", "inventory", "-k", "--json", "--",
                          "python3", "-Sc", PREEMPTED_BINDS])
    finally:
        preempt.write_text(before)
    assert ("lost", "BPF") in unexpected(json.loads(result.stdout))
