# SPDX-License-Identifier: GPL-2.0
"""Calls count though the kernel has hidden the pages that their probes read."""
from pathlib import Path

import pytest

import events
import kernels
import pai
from feeding import Feed

BALANCING = Path("/proc/sys/kernel/numa_balancing")
# On one node, only a process with two threads gets hints. Prints how many it ran into.
IDLE_CONTEXTS = """
import ctypes, hashlib, mmap, threading, time

ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)     # PR_SET_THP_DISABLE: a huge page takes only one hint

def vmstat(name):
    return int(dict(line.split() for line in open("/proc/vmstat"))[name])

threading.Thread(target=time.sleep, args=[999], daemon=True).start()
contexts, spacers = zip(*((hashlib.sha256(), bytes(mmap.PAGESIZE)) for _ in range(300)))
enough, deadline = vmstat("numa_pte_updates") + 300, time.time() + 60
while vmstat("numa_pte_updates") < enough and time.time() < deadline:
    pass
before = vmstat("numa_hint_faults")
for context in contexts:
    context.update(b"1234567")
print(vmstat("numa_hint_faults") - before)
"""


@pytest.mark.core
@kernels.needs("NUMA balancing")
def test_contexts_that_numa_balancing_has_hidden(tmp_path):
    (tmp_path / "idle.py").write_text(IDLE_CONTEXTS)
    with Feed() as feed, events.Event("SHA256", bytes=1, exclude_kernel=1, inherit=1) as size:
        BALANCING.write_text("1")
        try:
            # The kernel's scan may have hidden other pages than the contexts'.
            runs = hints = 0
            while hints <= 100 and runs < 5:
                hints = int(pai.run(f"python3 {tmp_path}/idle.py").stdout)
                runs += 1
        finally:
            BALANCING.write_text("0")
        assert hints > 100
        assert (size.read(), feed.stop()["lost"]) == (runs * 300 * 7, 0)
