# SPDX-License-Identifier: GPL-2.0
"""Helpers for tests of the user half: a running feed, and libcrypto work of known size."""
import collections
import contextlib
import functools
import json
import os
import platform
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import events
import pai

SYSTEM = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
OLD = Path(shutil.which("paicrypt")).parents[1] / "openssl-3.0"
LIBCRYPTO = "libcrypto.so.3"
# For a counter that may move or not.
ANY = None


def environment(directory):
    """For a program that is to use the OpenSSL in a directory."""
    return {**os.environ, "LD_LIBRARY_PATH": str(directory),
            "OPENSSL_MODULES": f"{directory}/ossl-modules"}


def build(name):
    """A Worker's arguments for a build of tools/testing/samples/openssl, "3.5" or "static"."""
    if name in ("3.5", "static"):
        return SYSTEM, "ssl-work-static" if name == "static" else "ssl-work"
    version = name.removeprefix("conda-")
    return OLD.with_name(f"openssl-{name}"), \
        "ssl-work" if version.startswith("3.") else f"ssl-work-for-{version}"


def until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.05)


class Feed:
    """paicrypt attach, feeding by the time that this returns."""

    def __init__(self, options=""):
        self.tool = subprocess.Popen(["paicrypt", "attach", "--json", *shlex.split(options)],
                                     text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        line = self.tool.stderr.readline()
        if "watching" not in line:
            self.tool.terminate()
            raise AssertionError(line + self.tool.communicate()[1])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    def kill(self):
        if self.tool.returncode is None:
            self.tool.kill()
            self.tool.communicate()

    def stop(self):
        """Its report. Its messages are left in `said`."""
        self.tool.send_signal(signal.SIGINT)
        output, self.said = self.tool.communicate()
        assert self.tool.returncode == 0, self.said
        return json.loads(output)


@functools.cache
def counter_names():
    return {events.counter(path.name): path.name for path in (pai.PMU / "events").iterdir()}


@contextlib.contextmanager
def user_half(pid):
    """Yields a dict, which afterwards has every counter that moved: (operations, bytes)."""
    moved = {}
    sampling = dict(pid=pid, exclude_kernel=1, period=1, sample="period raw", pages=16)
    with events.Event("CRYPTO_ALL", **sampling) as ops, \
            events.Event("CRYPTO_ALL", bytes=1, **sampling) as size:
        yield moved
        sums = []
        for event in ops, size:
            event.disable()
            sums.append(collections.Counter())
            for sample in event.samples():
                sums[-1].update(events.deltas(sample.raw))
            assert sums[-1].total() == event.read()
    moved.update({counter_names()[n]: (sums[0][n], sums[1][n]) for n in sums[0] | sums[1]})


class Worker:
    """A running ssl-work."""

    def __init__(self, directory=SYSTEM, command="ssl-work"):
        self.process = subprocess.Popen(f"exec {command}", shell=True, text=True, bufsize=1,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=environment(directory))
        self.pid = self.process.pid
        self.version = self.process.stdout.readline().strip()
        assert self.version

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def ask(self, line, answer):
        print(line, file=self.process.stdin)
        assert self.process.stdout.readline().strip() == answer, line

    def prepare(self, order):
        self.ask(order, "ready")

    def work(self):
        with user_half(self.pid) as moved:
            self.ask("", "done")
        return moved

    def count(self, order):
        self.prepare(order)
        return self.work()

    def miscounts(self, expected):
        """The orders that move other than {counter: (operations, bytes), operations or ANY}."""
        wrong = {}
        with events.Event("CRYPTO_ALL", exclude_kernel=1):
            for order, wanted in expected.items():
                moved = self.count(order)
                seen = {name: amounts[0] if isinstance(wanted.get(name), int) else amounts
                        for name, amounts in moved.items() if wanted.get(name, 0) is not ANY}
                if seen != {name: amounts for name, amounts in wanted.items() if amounts}:
                    wrong[order] = moved
        return wrong

    def has_breakpoints(self):
        """Whether its copy of libcrypto's code differs from the file's."""
        proc = Path(f"/proc/{self.pid}")
        span, _, offset = next(line.split()[:3] for line in (proc / "maps").read_text().split("\n")
                               if " r-xp " in line and LIBCRYPTO in line)
        start, end = (int(address, 16) for address in span.split("-"))
        with open(proc / "mem", "rb", buffering=0) as memory, \
                open(proc / "map_files" / f"{start:x}-{end:x}", "rb", buffering=0) as file:
            return os.pread(memory.fileno(), end - start, start) != \
                os.pread(file.fileno(), end - start, int(offset, 16))
