# SPDX-License-Identifier: GPL-2.0
"""paicrypt attach: real programs, scopes, several feeds, and copies of the library."""
import collections
import contextlib
import ctypes
import io
import json
import os
import re
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

import algorithms
import events
import kernels
import pai
from feeding import LIBCRYPTO, OLD, SYSTEM, Feed, Worker, environment, until, user_half
from watched import report_of, users

ORDER, FIVE = "digest MD5 5 100", {"MD5": (5, 500)}


def feeders():
    return int((pai.PMU / "user_feeders").read_text())


def count(command, *specs, **options):
    """What a shell command and its children add to the user half."""
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(events.Event(
            spec.removesuffix(" bytes"), bytes=spec.endswith(" bytes"), exclude_kernel=1,
            inherit=1, disabled=1, enable_on_exec=1)) for spec in specs]
        pai.run(command, **options)
        return [event.read() for event in opened]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_bytes(bytes(100000))
    return tmp_path / "file"


@pytest.mark.core
def test_perf_stat_counts_openssl_dgst(file):
    assert pai.perf_stat(["SHA256:u", "SHA256,bytes=1:u", "CRYPTO_ALL:u"],
                         f"openssl dgst -sha256 {file}",
                         prefix="paicrypt attach --") == [1, 100000, 1]


def test_real_programs(file):
    script = ("import hashlib, hmac; [hashlib.sha1(bytes(50)).digest() for _ in range(7)];"
              "hmac.digest(b'key', bytes(30), 'sha256')")
    enc = f"openssl enc -aes-128-cbc -K {'0' * 32} -iv {'0' * 32} -bufsize 4096 -in {file}"
    with Feed(f"--lib {OLD / LIBCRYPTO}"):
        assert count(enc, "AES_CBC_ENC", "AES_CBC_ENC bytes", "CRYPTO_ALL") == [25, 100000, 25]
        assert count("ssl-work digest SHA512 50 10 3 2", "SHA512", "CRYPTO_ALL") == [300, 300]
        for directory in SYSTEM, OLD:
            assert count("ssl-work direct HMAC 50 10 3 2", "HMAC_SHA1", "SHA1", "CRYPTO_ALL",
                         env=environment(directory)) == [300, 300, 600]
        assert count(["python3", "-Sc", script], "SHA1", "SHA1 bytes", "HMAC_SHA256",
                     "HMAC_SHA256 bytes", "CRYPTO_ALL") == [7, 350, 1, 30, 8]


@pytest.mark.core
@kernels.needs("preemption by default")
def test_many_new_tasks_are_counted_under_preemption():
    """Their probes preempt each other, while the module first learns of them."""
    result = pai.run("paicrypt attach --json -- perf stat -x, -e pai_crypto/SHA512/u -- "
                     "ssl-work digest SHA512 20 10 4 40")
    assert re.search(r"^(\d+),", result.stderr, re.M)[1] == str(20 * 4 * 40)
    assert json.loads(result.stdout)["lost"] == 0


def test_a_child_that_is_looked_at_during_its_fork_stays_in_the_scope():
    with algorithms.helper_module("pai_slow_fork"):
        result = pai.run("paicrypt attach -- perf stat -x, -e pai_crypto/SHA512/u -- "
                         "ssl-work digest SHA512 20 10 1 6")
        # This child's parent is paicrypt, which is outside the scope.
        sibling = report_of("inventory", "exec ssl-detour sibling")
    assert re.search(r"^(\d+),", result.stderr, re.M)[1] == str(20 * 6)
    assert users(sibling, "MD5") == {"ssl-detour": 14}


def test_a_child_that_is_looked_at_before_it_has_its_cgroup_stays_in_the_scope(cgroup):
    scope = cgroup("forking")
    slow_fork = algorithms.helper_module("pai_slow_fork", "before_cgroup=1")
    with slow_fork, Feed(f"--cgroup {scope}") as feed:
        command = pai.in_cgroup(scope, "ssl-work digest SHA512 20 10 1 6")
        assert count(command, "SHA512", "SHA512 bytes") == [20 * 6, 200 * 6]
        assert feed.stop()["lost"] == 0


def test_a_feed_with_nothing_to_do_lists_no_folder_of_libraries():
    libc, in_access = ctypes.CDLL(None), 1

    def listed():
        """The kernel names the file that was read, and nothing for the folder itself."""
        events, found = io.BytesIO(notices.read() or b""), set()
        while head := events.read(16):
            watch, _, _, length = struct.unpack("iIII", head)
            if not events.read(length):
                found.add(folders[watch])
        return found

    with Feed(), open(libc.inotify_init1(os.O_NONBLOCK), "rb") as notices:
        folders = {libc.inotify_add_watch(notices.fileno(), bytes(folder), in_access): folder
                   for folder in (SYSTEM, SYSTEM.parent)}
        time.sleep(2.5)
        assert not listed()
        os.listdir(SYSTEM)
        assert listed() == {SYSTEM}


def test_tls_exchange(tmp_path):
    pai.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out cert",
            cwd=tmp_path)
    with Feed(), subprocess.Popen(
            "openssl s_server -accept 127.0.0.1:4433 -naccept 1 -key key -cert cert -tls1_3 "
            "-num_tickets 0 -no_dhe -rev".split(), cwd=tmp_path, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            assert any(line.startswith("ACCEPT") for line in process.stdout)
            with user_half(process.pid) as server:
                client = count("openssl s_client -connect 127.0.0.1:4433 -quiet -no-CAstore "
                               "-no-CAfile -no-CApath -groups X25519MLKEM768",
                               "ML_KEM_KEYGEN", "X25519_KEYGEN", "ML_KEM_DECAP", "X25519",
                               "ED25519_VERIFY", "SHA3_256", "SHAKE128", "SHA512",
                               input="hello\nCLOSE\n")
                process.communicate(timeout=120)
        finally:
            process.kill()
    assert client == [1, 1, 1, 1, 1, 0, 0, 0]
    operations = {name: moved[0] for name, moved in server.items()}
    assert operations.keys() - {"SHA384", "HMAC_SHA384", "DRBG", "SHA1", "AES_GCM_ENC"} == {
        "ML_KEM_ENCAP", "X25519_KEYGEN", "X25519", "ED25519_SIGN", "AES_GCM_DEC"}
    assert [operations[name] for name in ("ML_KEM_ENCAP", "X25519", "ED25519_SIGN")] == [1, 1, 1]
    # The client's Finished, its two lines, and its close_notify; each with a byte for its type.
    assert server["AES_GCM_DEC"] == (3, (4 + 48) + 12 + 2 + 3)


def test_halves_add_up_to_the_event_and_its_samples(file):
    script = (f"import hashlib, socket; s = socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET);"
              f"s.bind(('hash', 'md5')); o = s.accept()[0]; print(flush=True); input()\n"
              f"for _ in range(4): o.send(b'x'); o.recv(16)\n"
              f"for _ in range(9): hashlib.md5(open('{file}', 'rb').read()).digest()")
    with Feed(), subprocess.Popen(["python3", "-Sc", script], stdin=subprocess.PIPE,
                                  stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with events.Event("MD5", process.pid, exclude_kernel=1) as user, \
                events.Event("MD5", process.pid, exclude_user=1) as kernel, \
                events.Event("MD5", process.pid) as both, \
                events.Event("CRYPTO_ALL", process.pid, period=1, sample="raw") as sampler:
            process.communicate(b"\n")
            sampled = sum(events.deltas(sample.raw).get(events.counter("MD5"), 0)
                          for sample in sampler.samples())
            assert (user.read(), kernel.read(), both.read(), sampled) == (9, 4, 13, 13)


def test_a_command_means_its_tree_and_gives_its_status():
    script = "echo started >&2; read line; (ssl-work digest MD5 7 1 2); exit 3"
    with Worker() as outsider, \
            events.Event("MD5", exclude_kernel=1, inherit=1) as descendants:
        for options, outside, total in ([], {}, 14), (["-a"], FIVE, 28):
            with subprocess.Popen(["paicrypt", "attach", *options, "--", "sh", "-c", script],
                                  stdin=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
                assert tool.stderr.readline() == b"started\n"
                assert outsider.count(ORDER) == outside
                assert tool.communicate(b"\n")[1] == b""
            assert (tool.returncode, descendants.read()) == (3, total)


@pytest.mark.slow
def test_feeds_come_and_go_and_never_count_twice(cgroup):
    inner = cgroup("fed") / "inner"
    cgroup("fed/inner")
    mixed = "direct HMAC 5 100", {"HMAC_SHA1": (5, 500), "SHA1": (5, 500)}
    with Worker() as first, Worker(command=pai.in_cgroup(inner, "ssl-work")) as second:
        assert feeders() == 0 and first.count(ORDER) == {}
        first.prepare("encrypt AES-128-GCM 5 100")
        with Feed(f"--pid {first.pid}") as by_pid:
            assert first.work() == {"AES_GCM_ENC": (5, 500)}
            assert second.count(ORDER) == {} and not second.has_breakpoints()
            with Feed("--cgroup ' /fed '") as by_cgroup, Feed() as everything:
                assert feeders() == 3
                for worker in first, second:
                    assert worker.count(mixed[0]) == mixed[1]
                    assert worker.count("sign ED25519 2 1") == {"ED25519_SIGN": (2, 0)}
                first.prepare(ORDER)
                second.prepare(ORDER)
                everything.kill()
                assert first.work() == FIVE and second.work() == FIVE
                by_pid.kill()
                assert first.count(ORDER) == {} and second.count(ORDER) == FIVE
                assert second.has_breakpoints()
                by_cgroup.kill()
        assert feeders() == 0 and second.count(ORDER) == {}
        assert not first.has_breakpoints() and not second.has_breakpoints()


def container(layer, scratch):
    """A command that runs ssl-work with the library from an overlay in a namespace of its own."""
    return (f"unshare --mount sh -c 'mount -t tmpfs none {scratch} && cd {scratch} && "
            f"mkdir upper work root && mount -t overlay overlay "
            f"-o lowerdir={layer},upperdir=upper,workdir=work root && "
            f"LD_PRELOAD={scratch}/root/{LIBCRYPTO} exec ssl-work'")


def test_containers_before_and_after_share_one_set_of_probes(tmp_path):
    layer, late, scratch = (tmp_path / name for name in ("layer", "late", "scratch"))
    for directory in layer, late, scratch:
        directory.mkdir()
    shutil.copy(SYSTEM / LIBCRYPTO, layer)
    shutil.copy(SYSTEM / LIBCRYPTO, late)
    with Worker(command=container(layer, scratch)) as before, Feed() as feed:
        assert before.count(ORDER) == FIVE
        with Worker(command=container(layer, scratch)) as sibling:
            assert sibling.count(ORDER) == FIVE and before.count(ORDER) == FIVE
        with Worker(command=container(late, scratch)) as after:
            until(lambda: after.count(ORDER) == FIVE, "its probes")
        uncovered = [use for use in feed.stop()["uncovered"] if use["command"] == "ssl-work"]
    assert [use["pid"] for use in uncovered] == [after.pid]
    assert "--lib" in uncovered[0]["reason"]


@pytest.mark.slow
def test_a_library_that_is_overwritten_loses_its_probes(tmp_path):
    shutil.copy(SYSTEM / LIBCRYPTO, tmp_path)
    with Feed(f"--lib {tmp_path / LIBCRYPTO}"):
        shutil.copytree(OLD, tmp_path, dirs_exist_ok=True)
        with Worker(tmp_path) as worker:
            assert worker.version.startswith("3.0")
            until(lambda: worker.count(ORDER) == FIVE, "the new probes")


@pytest.mark.slow
def test_a_process_that_moves_into_the_cgroup_brings_its_library(cgroup):
    path = cgroup("fed")
    with Worker(OLD) as worker, Feed(f"--cgroup {path}"):
        assert worker.count(ORDER) == {}
        (path / "cgroup.procs").write_text(str(worker.pid))
        until(lambda: worker.count(ORDER) == FIVE, "its probes")


def test_a_threaded_cgroups_running_programs_are_found(cgroup):
    domain, threaded = cgroup("domain"), cgroup("domain/threaded")
    (threaded / "cgroup.type").write_text("threaded")
    with Worker(OLD, pai.in_cgroup(domain, "ssl-work")) as worker:
        (threaded / "cgroup.threads").write_text(str(worker.pid))
        with Feed(f"--cgroup {threaded}"):
            assert worker.count(ORDER) == FIVE


@pytest.mark.slow
def test_one_container_writing_its_copy_does_not_hide_another(tmp_path):
    layer, scratch = tmp_path / "layer", tmp_path / "scratch"
    for directory in layer, scratch:
        directory.mkdir()
    shutil.copy(SYSTEM / LIBCRYPTO, layer)
    with Worker(command=container(layer, scratch)) as writer, Feed(), \
            Worker(command=container(layer, scratch)) as other:
        with open(f"/proc/{writer.pid}/root{scratch}/root/{LIBCRYPTO}", "ab") as copy:
            copy.write(b"more")
        with Worker(OLD) as afterwards:
            until(lambda: afterwards.count(ORDER) == FIVE, "the feed to have seen the write")
        assert other.count(ORDER) == FIVE


@pytest.mark.slow
def test_the_feed_of_a_process_ends_with_it():
    with Worker() as worker, Feed(f"--pid {worker.pid}") as feed:
        worker.process.kill()
        assert json.loads(feed.tool.communicate(timeout=120)[0])["lost"] == 0


@pytest.mark.slow
def test_a_process_may_end_while_its_feed_starts():
    def has_device():
        return any(path.resolve().name == "pai_crypto_probes"
                   for path in Path(f"/proc/{tool.pid}/fd").iterdir())

    with Worker() as worker, subprocess.Popen(
            ["paicrypt", "attach", "--pid", str(worker.pid)], stderr=subprocess.PIPE) as tool:
        try:
            until(lambda: has_device() and worker.has_breakpoints(), "the first probes")
            worker.process.kill()
            worker.process.wait()
            assert tool.wait(timeout=30) == 0
        finally:
            tool.kill()


def callers(report):
    """The symbols in the call chains of perf script's samples, one list a sample."""
    chains = [[line.split() for line in sample.strip().splitlines()]
              for sample in report.strip().split("\n\n")]
    for chain in chains:
        # On arm64, perf adds the first caller again from the link register, less one byte.
        if int(chain[1][0], 16) + 1 == int(chain[2][0], 16):
            del chain[1]
    return [[frame[1] for frame in chain] for chain in chains]


def test_call_chains_name_the_user_function():
    pai.perf_record("-e pai_crypto/MD5/u -c 10 -g", "exec ssl-work direct MD5_Init 105 64",
                    prefix="paicrypt attach --")
    chains = callers(pai.run("perf script --no-inline -i /tmp/perf.data -F ip,sym").stdout)
    assert len(chains) == 10
    for chain in chains:
        assert chain[0].startswith("MD5_Final") and chain[1:3] == ["known_direct_caller", "work"]


@pytest.mark.slow
def test_dwarf_call_chains_pass_through_evp():
    pai.perf_record("-e pai_crypto/MD5/u -c 10 --call-graph dwarf",
                    "exec ssl-work digest MD5 35 64", prefix="paicrypt attach --")
    chains = callers(pai.run("perf script --no-inline -i /tmp/perf.data -F ip,sym").stdout)
    assert len(chains) == 3 and all("known_evp_caller" in chain for chain in chains)


def functions_of(worker):
    """A function that names the one of ssl-work's functions that an address is in."""
    base = int(Path(f"/proc/{worker.pid}/maps").read_text().split("-")[0], 16)
    functions = elf_functions(Path(shutil.which("ssl-work")).read_bytes())
    return lambda address: next((name for name, start, size in functions
                                 if 0 <= address - base - start < size), hex(address))


def elf_functions(image):
    """Each STT_FUNC in the SHT_SYMTAB, as (name, address, size)."""
    offset, = struct.unpack_from("Q", image, 40)
    headers = [struct.unpack_from("IIQQQQI", image, offset + 64 * i)
               for i in range(struct.unpack_from("H", image, 60)[0])]
    _, _, _, _, at, size, link = next(header for header in headers if header[1] == 2)
    names = image[headers[link][4]:][:headers[link][5]]
    return [(names[name:names.index(0, name)].decode(), start, length)
            for name, info, start, length in struct.iter_unpack("IB3xQQ", image[at:at + size])
            if info & 15 == 2]


@pytest.mark.parametrize("directory", [SYSTEM, pytest.param(OLD, marks=pytest.mark.slow)],
                         ids=["3.5", "3.0"])
def test_the_log_names_the_user_function(directory):
    with Worker(directory) as worker, Feed(f"--pid {worker.pid}"):
        function = functions_of(worker)
        for order, counter, caller in [
                ("direct MD5_Init", "MD5", "known_direct_caller"),
                ("direct MD5", "MD5", "known_direct_caller"),
                ("direct SHA1", "SHA1", "known_direct_caller"),
                ("digest MD5", "MD5", "known_evp_caller"),
                ("digest SHAKE128", "SHAKE128", "known_evp_caller"),
                ("one-shot SHA512", "SHA512", "known_one_shot_caller"),
                ("mac HMAC:SHA256", "HMAC_SHA256", "known_mac_caller"),
                ("encrypt AES-128-GCM", "AES_GCM_ENC", "crypt_message"),
                ("sign ED25519", "ED25519_SIGN", "signature")]:
            worker.prepare(f"{order} 20 64")
            with events.Event("CRYPTO_LOG", worker.pid, exclude_kernel=1, period=1, sample="raw",
                              mode=1, interval=1) as log:
                worker.work()
                log.disable()
                entries = [entry for sample in log.samples()
                           for entry in events.batch(sample.raw).entries]
            assert collections.Counter((entry.counter, entry.tid, entry.context,
                                        function(entry.caller)) for entry in entries) == {
                (events.counter(counter), worker.pid, events.CTX_USER, caller): 20}, order


@pytest.mark.parametrize("arguments, status, message", [
    ("--pid 4000000", 1, "no such process: 4000000"),
    ("--pid x", 2, "--pid wants a number"),
    ("--pid 1 --cgroup x", 2, "one --pid or one --cgroup"),
    ("--cgroup nowhere", 1, "no such cgroup: 'nowhere'"),
    ("--lib /nowhere", 1, "cannot count /nowhere: No such file"),
    ("--lib /dev/null", 1, "not a regular file"),
    ("--lib /usr/bin/dash", 1, "not a crypto library"),
])
def test_refusals(arguments, status, message, tmp_path):
    result = pai.run(f"paicrypt attach {arguments} -- touch {tmp_path}/ran", check=False)
    assert result.returncode == status and message in result.stderr
    assert len(result.stderr.splitlines()) == 1 and not (tmp_path / "ran").exists()
