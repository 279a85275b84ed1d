# SPDX-License-Identifier: GPL-2.0
"""soak SEED SECONDS: the exporter, as its unit runs it, beside real servers for a long time."""
import collections
import os
import random
import re
import shutil
import statistics
import sys
import time
from pathlib import Path

import fleet
import load
import pai
import services

ROUND_SECONDS, CONTAINERS = 30, 2
METRICS = Path("/var/tmp/metrics")
# What may be gained from the second quarter to the last: in the first, removed cgroups pile up.
FLAT = {"exporter KiB": 128, "descriptors": 4, "kernel KiB": 4096}
failures = []


def expect(holds, text):
    print(f"{'ok' if holds else 'FAILED':7}{text}", flush=True)
    if not holds:
        failures.append(text)


def kib(path, *names):
    text = Path(path).read_text()
    return sum(int(re.search(rf"^{name}:\s+(\d+)", text, re.M)[1]) for name in names)


def held(pid):
    return {"exporter KiB": kib(f"/proc/{pid}/status", "RssAnon"),
            "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
            "kernel KiB": kib("/proc/meminfo", "SUnreclaim", "Percpu", "VmallocUsed")}


def total(name, **labels):
    return sum(fleet.metric(METRICS, name, **labels))


def judge_memory(readings):
    quarter = max(len(readings) // 4, 1)
    for name, slack in FLAT.items():
        early, late = (statistics.median(reading[name] for reading in part)
                       for part in (readings[quarter:2 * quarter], readings[-quarter:]))
        expect(late - early <= slack, f"{name}: {early:.0f}, then {late:.0f}")


def judge_count(what, counted, done, estimated):
    expect(done and (counted == done or estimated),
           f"{what}: {counted} counted, {done} done{', marked as an estimate' * bool(estimated)}")


def judge_servers(directory):
    served = collections.Counter()
    for name, (algorithm, log, client, error) in load.LOGS.items():
        lines = (directory / log).read_text().splitlines()
        clients = sum(client in line for line in lines)
        labels = dict(algorithm=algorithm, cgroup=f"/system.slice/{name}.service")
        errors = [line for line in lines if re.search(error, line)]
        if name == "nginx":
            errors += (directory / "error.log").read_text().splitlines()
        expect(not errors, f"{name}: {len(errors)} errors {' '.join(errors[:3])}".strip())
        judge_count(f"{name}'s signatures", total("cgroup_operations_total", **labels), clients,
                    total("cgroup_estimated_operations_total", **labels))
        served["SSH" if name == "ssh" else "TLS"] += clients
    for protocol, clients in served.items():
        judge_count(f"{protocol} handshakes",
                    total("handshakes_total", protocol=protocol, role="server"), clients, False)


def soak(rng, seconds, directory, environment, exporter):
    """Returns the digests that containers made, and a reading of memory for each round."""
    end, digests, readings, containers = time.monotonic() + seconds, 0, [], []
    while (began := time.monotonic()) < end or len(readings) < 2:
        load.clients(rng, directory, environment)
        digests += sum(load.container_goes(rng, container) for container in containers)
        containers = [load.container_comes(rng) for _ in range(CONTAINERS)]
        # By the next round their libraries are probed, so their start is not late for the count.
        time.sleep(max(began + ROUND_SECONDS - time.monotonic(), ROUND_SECONDS / 2))
        readings.append(held(exporter.pid))
        if len(readings) % 20 == 1:
            print(f"round {len(readings)}: {readings[-1]}", flush=True)
            shutil.copy(METRICS, "/out")
    return digests + sum(load.container_goes(rng, container) for container in containers), readings


def main(seed, seconds):
    pai.insmod()
    with services.database() as directory:
        load.prepare(directory)
        with fleet.watching(f"export -o {METRICS} --max-overhead 2") as exporter, \
                load.servers(directory) as environment:
            digests, readings = soak(random.Random(seed), seconds, directory, environment, exporter)
            # A server that is told to stop says so in the words of an error.
            logs = shutil.copytree(directory, "/out/logs", ignore=lambda _, names: [
                name for name in names if not name.endswith("log")])
    shutil.copy(METRICS, "/out")
    print(f"{len(readings)} rounds, {CONTAINERS * len(readings)} containers")
    judge_memory(readings)
    judge_servers(Path(logs))
    judge_count("the containers' digests", total("operations_total", algorithm="SHA224"), digests,
                total("estimated_operations_total", algorithm="SHA224"))
    expect(not total("finding_evidence_total", level="weak"), "nothing weak was found")
    for labels, lost in fleet.parse_metrics(METRICS.read_text())["lost_total"]:
        # Each container's start with a new copy of a library is late, and is said to be.
        expect(not lost or labels["stage"] == "libcrypto", f"lost at {labels['stage']}: {lost}")
    return bool(failures)


sys.exit(main(*map(int, sys.argv[1:])))
