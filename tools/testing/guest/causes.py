# SPDX-License-Identifier: GPL-2.0
"""What the tests of causes share: a ledger of CRYPTO_CAUSES, and work in a cgroup."""
import collections
import contextlib
import os
import struct
from pathlib import Path

import events
from feeding import counter_names

Cause = collections.namedtuple(
    "Cause", "ops bytes ns caller cgroup runner_cgroup pid counter subsystem runner followers "
    "comm device_id netns device driver")
LAYOUT = struct.Struct("6QIH2B16s16s2Q16s64s")
CGROUPS = Path("/sys/fs/cgroup")


class Ledger(list):
    def work(self, *keys, prefix=""):
        """{(value of each key, counter): operations}; a cgroup is its name, or None."""
        names = {path.stat().st_ino: path.name for path in CGROUPS.glob("**/")}
        sums = collections.Counter()
        for cause in self:
            cause = cause._replace(cgroup=names.get(cause.cgroup))
            name = counter_names()[cause.counter]
            if cause.ops and name.startswith(prefix):
                sums[(*(getattr(cause, key) for key in keys), name)] += cause.ops
        return dict(sums)


@contextlib.contextmanager
def ledger():
    """Yields a Ledger, which afterwards has what was followed meanwhile."""
    rows = Ledger()
    with contextlib.ExitStack() as stack:
        opened = [stack.enter_context(events.Event("CRYPTO_CAUSES", pid=-1, cpu=cpu, period=1,
                                                   sample="tid period raw"))
                  for cpu in range(os.cpu_count())]
        yield rows
        for event in opened:
            event.disable()
            for sample in event.samples():
                cause = Cause(*(field.partition(b"\0")[0].decode(errors="replace")
                                if isinstance(field, bytes) else field
                                for field in LAYOUT.unpack_from(sample.raw)))
                assert sample.period == cause.ops and sample.pid in (cause.pid, -1, 2**32 - 1)
                rows.append(cause)


@contextlib.contextmanager
def inside(cgroup):
    """This process is in the cgroup meanwhile."""
    (cgroup / "cgroup.procs").write_text("0")
    try:
        yield
    finally:
        (CGROUPS / "cgroup.procs").write_text("0")


@contextlib.contextmanager
def controllers(wanted):
    """Of io and memory, only these are on for the root's children meanwhile."""
    control = CGROUPS / "cgroup.subtree_control"

    def choose(chosen):
        control.write_text(" ".join("-+"[name in chosen] + name for name in ("io", "memory")))

    before = control.read_text()
    choose(wanted)
    try:
        yield
    finally:
        choose(before)
