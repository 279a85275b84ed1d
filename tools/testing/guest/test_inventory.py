# SPDX-License-Identifier: GPL-2.0
"""paicrypt inventory, against work of known size."""
import csv
import io
import json
import os
import shlex
import socket
import subprocess
import time
from datetime import datetime
from pathlib import Path

import pytest

import fleet
import kernels
import pai
from fleet import MD5, SHA512

SCHEMAS = pai.TOP / "build/cyclonedx"
MIXED = f"{MD5}; alg-work -k 32 skcipher 'ecb(aes)' 3 32; alg-work hash no-such-hash 1 1; true"


def run(options, command, **more):
    return pai.run(f"paicrypt inventory {options} -- sh -c {shlex.quote(command)}", **more)


def inventory(options, command):
    return json.loads(run(f"--format json {options}", command).stdout)


def algorithm(report, name):
    return next((row for row in report["algorithms"] if row["algorithm"] == name), {"users": []})


def users(report, name, *keys):
    keys = keys or ("command", "operations", "bytes")
    return [tuple(user[key] for key in keys) for user in algorithm(report, name)["users"]]


def binds(report):
    return [(row["command"], row["type"], row["algorithm"], row["error"], row["requests"])
            for row in report["af_alg"]]


def gaps(report):
    return {gap["kind"] for gap in report["not_covered"] if not gap["expected"]}


@pytest.mark.core
def test_a_command_is_counted_and_its_neighbours_are_not(cgroup):
    box = cgroup("box")
    neighbour = subprocess.Popen("alg-work -s 20000 hash sha1 1000000 8".split())
    try:
        before = time.time()
        report = inventory("", f"{pai.in_cgroup(box, MD5)}; alg-work -n pair -f 2 hash md5 4 10; "
                           "alg-work hash no-such-hash 1 1; true")
    finally:
        neighbour.kill()
        neighbour.wait()

    assert users(report, "MD5", "command", "cgroup", "context", "subsystems", "operations",
                 "bytes") == [("alg-work", "/box", "kernel", ["af_alg"], 7, 700),
                              ("pair", "/", "kernel", ["af_alg"], 8, 80)]
    md5 = algorithm(report, "MD5")
    assert (md5["standing"], md5["standard"], md5["operations"]) == ("weak", "RFC 6151", 15)
    first, last = (datetime.fromisoformat(md5[key]).timestamp()
                   for key in ("first_seen", "last_seen"))
    assert before < first < last < time.time()
    assert users(report, "SHA1") == []
    if not kernels.has("BPF trampolines"):
        assert gaps(report) == {"af_alg"}
        return
    assert binds(report) == [("alg-work", "hash", "no-such-hash", "ENOENT", 1),
                             ("alg-work", "hash", "md5", None, 1), ("pair", "hash", "md5", None, 2)]
    assert gaps(report) == set()


def test_the_whole_machine(tmp_path, kwork):
    """With interrupts, a socket from before, and a cgroup and process that are gone by the end."""
    pai.run("alg-work hash sha384 1 1")
    with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as early:
        early.bind(("hash", "sha384"))
        with fleet.watching(f"inventory -k --json -o {tmp_path}/report"):
            brief = Path("/sys/fs/cgroup/brief")
            pai.run(f"mkdir {brief}; {pai.in_cgroup(brief, MD5)}; rmdir {brief}")
            kwork("sha512", requests=9, size=10, how="softirq")
            with early.accept()[0] as request:
                request.send(b"abc")
                request.recv(48)
    report = json.loads((tmp_path / "report").read_text())

    me = Path("/proc/self/comm").read_text().strip()
    assert users(report, "MD5", "command", "cgroup", "operations") == [("alg-work", "/brief", 7)]
    assert users(report, "SHA512", "command", "cgroup", "context", "subsystems", "operations",
                 "bytes") == [(None, None, "interrupt", ["pai_kwork"], 9, 90)]
    assert users(report, "SHA384") == [(me, 1, 3)]
    assert [(row["command"], row["cgroup"], row["algorithm"], row["result"])
            for row in report["af_alg"]] == [("alg-work", "/brief", "md5", "bound"),
                                             (me, "/", "SHA384", "in-use")]


def test_both_halves_by_default(tmp_path):
    (tmp_path / "data").write_bytes(bytes(1000))
    result = run("--json --fail-on quantum-vulnerable",
                 f"openssl dgst -md5 {tmp_path}/data; {MD5}; "
                 f"openssl genpkey -algorithm x25519 -out {tmp_path}/key", check=False)
    report = json.loads(result.stdout)
    assert users(report, "MD5", "command", "context", "operations", "bytes") == [
        ("alg-work", "kernel", 7, 700), ("openssl", "user", 1, 1000)]
    assert algorithm(report, "X25519_KEYGEN")["standing"] == "quantum-vulnerable"
    assert result.returncode == 3


def test_the_full_table_ends_with_what_was_not_covered():
    text = run("-k --full", MIXED).stdout
    lines = [line.split() for line in text.splitlines()]
    assert "MD5 weak RFC 6151 7 700 B".split() in lines
    assert "AES_ECB_ENC current FIPS 197 3 96 B".split() in lines
    assert "alg-work hash no-such-hash refused ENOENT 1 /".split() in lines
    assert "may be a harmless checksum" in text
    assert text.split("\n\n")[-1].startswith("Not covered:")
    assert "single-block-cipher" in text.split("\n\n")[-1]


def test_csv_keeps_names_as_text():
    text = run("-k --format ' CSV'", "alg-work -n '=1,\"\033[2J' hash md5 7 100").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["record"], row["command"], row["operations"]) for row in rows
            if row["algorithm"].upper() == "MD5"] == [("use", "'=1,\"\\x1b[2J", "7"),
                                                      ("af_alg", "'=1,\"\\x1b[2J", "")]
    assert any(row["record"] == "note" for row in rows)


def test_cyclonedx():
    bom = json.loads(run("-k --format cyclonedx", MIXED).stdout)
    assets = {component["name"]: component for component in bom["components"]}
    assert assets["AES_ECB_ENC"]["cryptoProperties"]["algorithmProperties"] == {
        "primitive": "block-cipher", "mode": "ecb", "cryptoFunctions": ["encrypt"]}
    assert {"name": "paicrypt:operations", "value": "7"} in assets["MD5"]["properties"]
    assert assets["MD5"]["evidence"]["occurrences"][0]["location"] == "alg-work"

    import jsonschema
    import referencing
    schemas = {path.name: json.loads(path.read_text()) for path in SCHEMAS.glob("*.schema.json")}
    registry = referencing.Registry().with_resources(
        (schema["$id"], referencing.Resource.from_contents(schema)) for schema in schemas.values())
    validator = jsonschema.Draft7Validator(schemas["bom-1.6.schema.json"], registry=registry)
    validator.validate(bom)
    assets["MD5"]["cryptoProperties"]["algorithmProperties"]["primitive"] = "nonsense"
    assert not validator.is_valid(bom)


@pytest.mark.parametrize("options, command, status", [
    ("--fail-on weak", SHA512, 0),
    ("--fail-on 'Quantum-Vulnerable, weak'", f"{MD5}; exit 9", 3),
    ("--fail-on weak", "exit 3", 5),
    pytest.param("--fail-on weak -d 0.1", "exec sleep 1000", 4, marks=pytest.mark.slow),
    pytest.param("--fail-on quantum-vulnerable", MD5, 0, marks=pytest.mark.slow),
    pytest.param("", f"{MD5}; exit 9", 9, marks=pytest.mark.slow),
])
def test_exit_status(options, command, status):
    result = run(f"-k {options}", command, check=False)
    assert result.returncode == status, result.stdout + result.stderr


def test_a_signal_that_ends_the_command_too_is_no_pass():
    """As after Ctrl-C, the command is dead by the time that paicrypt sees its own signal."""
    result = run("-k --json --fail-on weak", "kill -STOP $PPID; "
                 "until grep -q stopped /proc/$PPID/status; do :; done; "
                 "(until grep -q zombie /proc/$$/status; do :; done; kill -CONT $PPID) & "
                 "kill $PPID $$", check=False)
    assert (result.returncode, gaps(json.loads(result.stdout))) == (4, {"scope"})


def test_a_program_that_its_user_cannot_read_is_a_gap():
    report = inventory("-k", "install -m 711 $(command -v alg-work) /tmp/unreadable; "
                       f"{pai.NOBODY} env /tmp/unreadable hash md5 7 100 && rm /tmp/unreadable")
    assert (report["command_status"], users(report, "MD5")) == (0, [])
    assert gaps(report) == {"lost"}


def test_processes_outside_its_pid_namespace_get_no_other_s_name(kwork):
    kwork("md5", requests=0)
    with subprocess.Popen("unshare --pid --kill-child --mount-proc paicrypt inventory -a -k --json "
                          "-- sh -c 'echo ready; read line'", shell=True, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as tool:
        assert tool.stderr.readline() == "ready\n"
        pai.run("true")
        kwork("md5", requests=7, size=100)
        report = json.loads(tool.communicate("\n")[0])
    assert users(report, "MD5") == [("(unknown)", 7, 700)]


def test_lost_samples_make_it_incomplete():
    """The command stops paicrypt, and fills a CPU's buffer with records of new names."""
    result = run("-k --json --fail-on weak", "kill -STOP $PPID; taskset -pc 0 $$; "
                 "until grep -q stopped /proc/$PPID/status; do :; done; "
                 "for name in $(seq 15000); do echo $name; done >/proc/$$/comm; "
                 f"{MD5}; kill -CONT $PPID", check=False)
    report = json.loads(result.stdout)
    assert users(report, "MD5") == []
    assert [gap["subject"] for gap in report["not_covered"] if gap["kind"] == "lost"] == ["perf"]
    assert (result.returncode, report["complete"]) == (4, False)


def test_a_full_disk_leaves_the_old_report(tmp_path):
    with fleet.small_disk(tmp_path / "disk") as disk:
        (disk / "report").write_text("old")
        fleet.fill(disk)
        result = run(f"-k -o {disk}/report", "true", check=False)
        assert result.returncode == 1 and "No space left" in result.stderr
        assert (disk / "report").read_text() == "old"
        assert sorted(os.listdir(disk)) == ["filler", "report"]


@pytest.mark.parametrize("arguments, status, message", [
    ("--format xml", 2, "cyclonedx"),
    ("--fail-on strong", 2, "weak, quantum-vulnerable"),
    ("--json --format csv", 2, "choose one"),
    ("-o /no/such/folder/report", 1, "No such file"),
])
def test_bad_arguments(arguments, status, message):
    result = pai.run(f"paicrypt inventory {arguments} -- true", check=False)
    assert result.returncode == status and message in result.stderr


@pytest.mark.core
def test_binds_that_the_kernel_restricts():
    restrict = Path("/proc/sys/crypto/af_alg_restrict")
    kernels.need("af_alg_restrict")
    try:
        report = inventory("-k", f"echo 1 >{restrict}; alg-work hash sha3-256 1 1; "
                           f"echo 2 >{restrict}; {MD5}; true")
    finally:
        restrict.write_text("0")
    assert [(row["algorithm"], row["result"]) for row in report["af_alg"]] == [
        (None, "refused"), ("sha3-256", "refused")]


@pytest.mark.slow
@kernels.needs("a stock kernel's algorithms")
def test_standings():
    wanted = {"hash sha1": ("SHA1", "weak"), "-k 16 hash 'hmac(sha1)'": ("HMAC_SHA1", "weak"),
              "-k 8 skcipher 'ecb(des)'": ("DES_ECB_ENC", "weak"),
              "-k 24 skcipher 'ecb(des3_ede)'": ("DES3_ECB_ENC", "weak"),
              "hash sha3-256": ("SHA3_256", "current"), "hash sha224": ("SHA224", "current")}
    report = inventory("-k", "; ".join(f"alg-work {work} 1 16" for work in wanted))
    for name, standing in wanted.values():
        assert algorithm(report, name)["standing"] == standing


@pytest.mark.slow
def test_threads_count_for_their_program_and_work_stays_before_an_exec():
    script = """if True:
        import os, socket, threading
        def work(name):
            open("/proc/thread-self/comm", "w").write(name)
            with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
                tfm.bind(("hash", "md5"))
                request = tfm.accept()[0]
                request.send(b"abc")
                request.recv(16)
        for _ in range(5):
            thread = threading.Thread(target=work, args=["worker"])
            thread.start()
            thread.join()
        work("python3")
        os.execvp("true", ["true"])"""
    for scope in ("", "-a"):
        report = inventory(f"-k {scope}", f"python3 -c {shlex.quote(script)}")
        assert users(report, "MD5") == [("python3", 6, 18)]


@pytest.mark.slow
def test_a_program_that_gains_privilege_is_a_gap():
    report = inventory("-k", "cp /bin/true /tmp/raised; chmod u+s /tmp/raised; "
                       f"{pai.NOBODY} /tmp/raised; rm /tmp/raised")
    assert "set-user-ID" in [gap["subject"] for gap in report["not_covered"]]


@pytest.mark.slow
def test_a_cpu_that_comes_back_is_watched_and_reported(tmp_path):
    online = Path("/sys/devices/system/cpu/cpu1/online")
    metrics = tmp_path / "metrics"
    with fleet.watching(f"export -k -i 0.2 -o {metrics}"):
        with fleet.watching(f"inventory -k --json -o {tmp_path}/report"):
            pai.run(f"taskset -c 1 {MD5}")
            online.write_text("0")
            online.write_text("1")
        fleet.until(lambda: fleet.metric(metrics, "lost_total", stage="cpu") == [1], "the CPU")
        pai.run(f"taskset -c 1 {MD5}")
    report = json.loads((tmp_path / "report").read_text())
    assert users(report, "MD5") == [("alg-work", 7, 700)]
    assert "CPUs" in [gap["subject"] for gap in report["not_covered"]]
    assert fleet.metric(metrics, "operations_total", algorithm="MD5") == [14]
