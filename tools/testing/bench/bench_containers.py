# SPDX-License-Identifier: GPL-2.0
"""The memory that the exporter costs a machine whose containers each have their own OpenSSL."""
import contextlib
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import fleet
import pai
from feeding import LIBCRYPTO, SYSTEM, Worker

CONTAINERS = int(sys.argv[1]) if sys.argv[1:] else 500


def kib(path, *names):
    text = Path(path).read_text()
    return sum(int(re.search(rf"^{name}: +(\d+)", text, re.M)[1]) for name in names)


def held():
    """All that is neither free nor a cache of files, in KiB."""
    pai.run("sync; echo 2 >/proc/sys/vm/drop_caches; echo 1 >/proc/sys/vm/stat_refresh")
    spare = sum(map(int, re.findall(r"count: +(\d+)", Path("/proc/zoneinfo").read_text()))) * 4
    return kib("/proc/meminfo", "MemTotal") - spare - \
        kib("/proc/meminfo", "MemFree", "Cached", "Buffers")


def anonymous(pids):
    return sum(kib(f"/proc/{pid}/smaps_rollup", "Anonymous") for pid in pids)


def container(directory):
    (directory / "ossl-modules").mkdir(parents=True)
    for name in LIBCRYPTO, "libssl.so.3", "ossl-modules/legacy.so":
        shutil.copy(SYSTEM / name, directory / name)
    cgroup = Path("/sys/fs/cgroup", directory.name)
    cgroup.mkdir()
    worker = Worker(directory)
    (cgroup / "cgroup.procs").write_text(str(worker.pid))
    worker.prepare("digest MD5 1 64")
    worker.ask("", "done")
    worker.prepare("digest MD5 5 64")
    return worker


pai.insmod()
with tempfile.TemporaryDirectory(dir="/var/tmp") as name, contextlib.ExitStack() as stack:
    workers = [stack.enter_context(container(Path(name, f"container{number}")))
               for number in range(CONTAINERS)]
    pids, metrics = [worker.pid for worker in workers], Path(name, "metrics")
    machine, theirs, started = held(), anonymous(pids), time.monotonic()
    with fleet.watching(f"export -o {metrics}") as tool:
        seconds = time.monotonic() - started
        for worker in workers:
            worker.ask("", "done")
        machine, theirs, ours = held() - machine, anonymous(pids) - theirs, anonymous([tool.pid])
    counted = sum(fleet.metric(metrics, "operations_total", algorithm="MD5"))

print(f"\n{CONTAINERS} containers, each with a process and its own three files of OpenSSL (MiB)")
for title, size in (("paicrypt export", ours), ("the kernel", machine - theirs - ours),
                    ("the containers' copies of probed pages", theirs),
                    ("all (target: under 128)", machine)):
    print(f"  {title:<52}{size / 1024:>9.1f}")
print(f"  ready after {seconds:.0f} s on the guest's clock; "
      f"{counted} of {5 * CONTAINERS} digests were counted")
