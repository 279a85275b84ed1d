# SPDX-License-Identifier: GPL-2.0
"""Helpers for guest tests: commands, stock perf, and workloads of known size."""
import contextlib
import os
import shlex
import subprocess
from pathlib import Path

KERNEL = os.environ.get("PAI_KERNEL", "")
BUILD = Path(os.environ.get("PAI_BUILD", ""))
TOP = Path(__file__).resolve().parents[3]
PMU = Path("/sys/bus/event_source/devices/pai_crypto")
KWORK = Path("/sys/kernel/debug/pai_kwork")
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
# perf record would look at every module's file, which takes long over 9p.
NO_MODULE_FILES = """unshare -m sh -c 'mount -t tmpfs none /usr/lib/modules; exec "$@"' sh"""


def run(command, check=True, timeout=300, **options):
    """Run a shell command, or an argument list; the result has stdout and stderr."""
    result = subprocess.run(command, shell=isinstance(command, str), text=True, errors="replace",
                            capture_output=True, timeout=timeout, **options)
    assert not check or result.returncode == 0, \
        f"{command}: status {result.returncode}\n{result.stdout}{result.stderr}"
    return result


def insmod(parameters=""):
    run(f"insmod {BUILD}/pai_crypto.ko {parameters}")


@contextlib.contextmanager
def tampered(name, wrong, parameters=""):
    """The module, loaded with a function's name misspelt in its lists of hooks."""
    whole = (BUILD / "pai_crypto.ko").read_bytes()
    assert len(name) == len(wrong) and name + b"\0" in whole
    # The first is among its strings; the symbols that it imports come later.
    Path("/tmp/pai_crypto.ko").write_bytes(whole.replace(name + b"\0", wrong + b"\0", 1))
    run(f"rmmod pai_crypto && insmod /tmp/pai_crypto.ko {parameters}")
    try:
        yield
    finally:
        run("rmmod pai_crypto")
        insmod()


def event(spec):
    """'MD5', 'MD5,bytes=1' or 'MD5:k' as perf wants it."""
    terms, _, modifiers = spec.partition(":")
    return f"pai_crypto/{terms}/{modifiers}"


def perf_stat(specs, command, options="", prefix=""):
    """The counts of these events while a shell command runs, in order."""
    events = " ".join(f"-e {event(spec)}" for spec in specs)
    lines = run(f"{prefix} perf stat -x ';' {events} {options} -- sh -c {shlex.quote(command)}")
    return [int(line.split(";")[0]) for line in lines.stderr.splitlines() if "pai_crypto/" in line]


def perf_record(options, command, output="/tmp/perf.data", prefix=""):
    return run(f"{NO_MODULE_FILES} {prefix} perf record --no-bpf-event -BN -o {output} "
               f"{options} -- sh -c {shlex.quote(command)}")


def in_cgroup(path, command):
    """A shell command that runs another in a cgroup."""
    return "sh -c " + shlex.quote(f"echo $$ >{shlex.quote(str(path))}/cgroup.procs; exec {command}")


def load_kwork():
    if not KWORK.exists():
        run("modprobe -q aead; modprobe -q rng", check=False)
        run(f"insmod {BUILD}/tools/testing/modules/pai_kwork.ko")


def kwork(algorithm, kind="hash", requests=1, size=64, how="task"):
    """Run requests inside the kernel, on this CPU. FileNotFoundError if it lacks the algorithm.

    tools/testing/modules/kwork.c lists the kinds and the ways.
    """
    descriptor = os.open(KWORK, os.O_WRONLY)
    try:
        os.write(descriptor, f"{kind} {algorithm} {requests} {size} {how}".encode())
    except OSError as error:
        error.filename = algorithm
        raise
    finally:
        os.close(descriptor)
