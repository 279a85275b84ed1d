# SPDX-License-Identifier: GPL-2.0
"""paicrypt top and cgroups with 10,000 tasks in 1,000 cgroups."""
import json
import re
import signal
from pathlib import Path

import pytest

import kernels
import pai
from tally import digests, needs_kfuncs, watching, work

pytestmark = [needs_kfuncs, pytest.mark.slow]
TASKS, CGROUPS = 10000, 1000


def maps_size(pid):
    infos = [path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir()]
    return sum(int(re.search(r"memlock:\s*(\d+)", info)[1]) for info in infos
               if "map_type" in info or "prog_type" in info)


def finish(tool):
    """Its report, and its peak memory. It waits for us to read, so we see it to the end."""
    maps, peak, text = maps_size(tool.pid), 0, ""
    tool.send_signal(signal.SIGINT)
    while part := tool.stdout.read(16384):
        text += part
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{tool.pid}/status").read_text())
        peak = int(found[1]) * 1024 if found else peak
    print(f"{tool.args[1]}: {peak / 2**20:.1f} MiB at most, and {maps / 2**20:.1f} MiB of maps")
    assert peak and maps and peak + maps < 64 << 20
    return json.loads(text)


def test_nothing_dropped_in_64_mib(cgroup):
    kernels.need("room for 10,000 tasks")
    crowd = cgroup("crowd")
    # With so long an interval, top's maps have to hold all the tasks at once.
    with watching("top --json --interval 1h") as top, watching("cgroups --json") as cgroups:
        for number in range(CGROUPS):
            cgroup(f"crowd/{number}")
        pai.run(f"steps name member crowd {crowd} {CGROUPS} {TASKS} hash md5 2 hash sha1 1",
                timeout=3000)
        by_task, by_cgroup = finish(top), finish(cgroups)
    for report in by_task, by_cgroup:
        assert (report["missed"], report["lost"]["updates"]) == (0, 0)
    # Newer kernels hash the BPF programs that the second tool loads with SHA-256.
    assert [work(task) for task in by_task["tasks"]
            if work(task) and task["pid"] != cgroups.pid] == [digests(MD5=2, SHA1=1)] * TASKS
    assert [work(row) for row in by_cgroup["cgroups"] if row["cgroup"].startswith("/crowd/")] == \
        [digests(MD5=20, SHA1=10)] * CGROUPS
