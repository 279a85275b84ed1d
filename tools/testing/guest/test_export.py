# SPDX-License-Identifier: GPL-2.0
"""paicrypt export, alone and with Debian's node_exporter, Prometheus and systemd."""
import contextlib
import json
import re
import shlex
import shutil
import socket
import subprocess
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

import fleet
import kernels
import pai
from fleet import MD5, metric, until

ALERTS = pai.TOP / "packaging/alerts.yml"
CGROUPS = Path("/sys/fs/cgroup")


def by_cgroup(path, name="cgroup_operations_total"):
    return {labels["cgroup"]: value
            for labels, value in fleet.parse_metrics(path.read_text()).get(name, [])
            if labels["algorithm"] == "MD5"}


def wait_for_md5(path, operations):
    until(lambda: metric(path, "operations_total", algorithm="MD5") == [operations], "the count")


@contextlib.contextmanager
def server(command, log, **options):
    with open(log, "w") as output, \
            subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            yield
        finally:
            process.terminate()
            print(log.read_text())


@pytest.mark.core
def test_counts_by_algorithm_half_and_cgroup(tmp_path, cgroup):
    path = tmp_path / "pai_crypto.prom"
    (tmp_path / "data").write_bytes(bytes(1000))
    with fleet.watching(f"export -i 0.2 -o {path}"):
        assert metric(path, "half_covered", half="user") == [1]
        pai.run(pai.in_cgroup(cgroup("web"), MD5))
        wait_for_md5(path, 7)
        pai.run(pai.in_cgroup(cgroup("web/db"), f"openssl dgst -md5 {tmp_path}/data"))

    md5 = dict(algorithm="MD5", standing="weak")
    assert metric(path, "bytes_total", half="kernel", **md5) == [700]
    assert metric(path, "cgroup_operations_total", half="kernel", cgroup="/web", **md5) == [7]
    assert metric(path, "cgroup_bytes_total", half="user", cgroup="/web/db", **md5) == [1000]
    assert metric(path, "lost_total") == [0] * 5
    assert len(metric(path, "source_covered")) == \
        len((pai.PMU / "sources").read_text().splitlines())


def test_the_cap_and_removed_cgroups(tmp_path, cgroup):
    path = tmp_path / "metrics"
    with fleet.watching(f"export -k -i 0.2 --max-series 20 --linger 1ms -o {path}"):
        boxes = [cgroup(f"box{number}") for number in range(24)]
        pai.run("; ".join(pai.in_cgroup(box, MD5) for box in boxes))
        wait_for_md5(path, 24 * 7)
        counts = by_cgroup(path)
        assert metric(path, "cgroup_series") == metric(path, "cgroup_series_limit") == [20]
        assert sum(counts.values()) == 24 * 7 and counts["(other)"] >= 4 * 7
        for box in boxes:
            box.rmdir()
        until(lambda: list(by_cgroup(path)) == ["(other)"], "their series to go")
    assert metric(path, "operations_total", algorithm="MD5") == [24 * 7]


def test_a_removed_cgroup_stays_until_it_is_printed(cgroup):
    box = cgroup("brief")
    text = pai.run(["paicrypt", "export", "-k", "-i", "0.1", "--linger", "1ms", "--", "sh", "-ec",
                    f"{pai.in_cgroup(box, MD5)}; rmdir {box}; sleep 2"]).stdout
    assert metric(text, "cgroup_operations_total", algorithm="MD5", cgroup="/brief") == [7]


def test_odd_names_and_a_full_disk(tmp_path, cgroup):
    with fleet.small_disk(tmp_path / "disk") as disk:
        path = disk / "metrics"
        with fleet.watching(f"export -k -i 0.2 -o {path}") as export:
            # The last two have the same label.
            for name in ('a"} 1 \\', "\x01", "\\x01"):
                pai.run(pai.in_cgroup(cgroup(name), MD5))
            wait_for_md5(path, 21)
            with fleet.stopped(export):
                pai.run(f"ln {path} {disk}/kept")
                fleet.fill(disk)
            assert "No space left" in export.stderr.readline()
            pai.run(pai.in_cgroup(cgroup("late"), MD5))
            assert by_cgroup(path) == {'/a"} 1 \\': 7, "/\\x01": 14}
            pai.run(f"rm {disk}/filler")
            wait_for_md5(path, 28)
        shutil.copy(path, tmp_path)
    fleet.need("promtool")
    assert pai.run(f"promtool check metrics <{tmp_path}/metrics").stderr == ""


def query(expression):
    url = "http://127.0.0.1:9090/api/v1/query?" + urllib.parse.urlencode({"query": expression})
    try:
        with urllib.request.urlopen(url, timeout=60) as reply:
            return [row["value"][1] for row in json.load(reply)["data"]["result"]]
    except OSError:
        return []


@pytest.mark.slow
def test_prometheus_returns_the_count_and_alerts(tmp_path, cgroup):
    fleet.need("prometheus", "prometheus-node-exporter")
    (tmp_path / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "3s", "evaluation_interval": "3s"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "node",
                            "static_configs": [{"targets": ["127.0.0.1:9100"]}]}]}))
    node = ["prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100",
            "--collector.disable-defaults", "--collector.textfile",
            f"--collector.textfile.directory={tmp_path}"]
    prometheus = ["prometheus", "--web.listen-address=127.0.0.1:9090",
                  f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/db"]
    with server(node, tmp_path / "node.log"), server(prometheus, tmp_path / "prometheus.log"), \
            fleet.watching(f"export -k -i 1 -o {tmp_path}/pai_crypto.prom"):
        pai.run(pai.in_cgroup(cgroup("web"), "alg-work hash md5 1234 64"))
        until(lambda: query('pai_crypto_cgroup_operations_total{algorithm="MD5",cgroup="/web"}')
              == ["1234"], "the count")
        until(lambda: query('ALERTS{alertname="WeakCryptoInUse",rule="broken-hash"}'),
              "the alert")
        assert query("node_textfile_scrape_error") == ["0"]
        assert query('ALERTS{alertname!="WeakCryptoInUse"}') == []


@pytest.mark.slow
def test_the_alerts_for_losses_and_staleness(tmp_path):
    fleet.need("promtool")
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": [{
        "interval": "1m",
        "input_series": [
            {"series": 'pai_crypto_lost_total{stage="perf"}', "values": "0x5 3x20"},
            {"series": "pai_crypto_export_timestamp_seconds", "values": "0x25"}],
        "promql_expr_test": [
            {"expr": "count by (alertname) (ALERTS)", "eval_time": when,
             "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names]}
            for when, names in (("4m", []), ("8m", ["CryptoCountsLost"]),
                                ("24m", ["CryptoMetricsStale"]))]}]}))
    pai.run(f"promtool test rules {tmp_path}/test.yml")


def resident_kib(process):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def come_and_go(numbers, request):
    """Each cgroup gets one MD5 from this process, which then sleeps so that it is sampled there."""
    previous = None
    for number in numbers:
        box = CGROUPS / f"churn-{number}"
        box.mkdir()
        (box / "cgroup.procs").write_text("0")
        request.send(b"x")
        request.recv(16)
        time.sleep(0.001)
        if previous:
            previous.rmdir()
        previous = box
    (CGROUPS / "cgroup.procs").write_text("0")
    previous.rmdir()


@pytest.mark.slow
def test_memory_stays_flat_while_10000_cgroups_come_and_go(tmp_path):
    path = tmp_path / "metrics"
    # Without this, every move waits for an RCU grace period.
    pai.run(f"mount -o remount,favordynmods {CGROUPS}")
    with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
        tfm.bind(("hash", "md5"))
        with tfm.accept()[0] as request, fleet.watching(f"export -k -i 1 -o {path}") as export:
            come_and_go(range(2500), request)
            wait_for_md5(path, 2500)
            warm = resident_kib(export)
            come_and_go(range(2500, 10000), request)
            wait_for_md5(path, 10000)
            end = resident_kib(export)
    print(f"anonymous memory after 2,500 cgroups: {warm} KiB; after 10,000: {end} KiB")
    # Keeping them all would take over 2,000 KiB more.
    assert end - warm < 400
    assert set(metric(path, "lost_total")) == {0}
    assert "(unknown)" not in by_cgroup(path) and "(other)" not in by_cgroup(path)


@pytest.mark.slow
def test_the_hardened_unit_counts_both_halves(tmp_path):
    """Under a system manager in a PID namespace, since the guest has another init."""
    fleet.need("systemctl")
    path = Path("/var/lib/prometheus/node-exporter/pai_crypto.prom")
    unit = tmp_path / "paicrypt-export.service"
    unit.write_text((pai.TOP / "packaging/paicrypt-export.service.in").read_text()
                    .replace("@PROGRAM@", shutil.which("paicrypt"))
                    .replace("[Service]", f"[Service]\nStandardOutput=append:{tmp_path}/said"))
    for target in "idle", "basic", "sysinit":
        (tmp_path / f"{target}.target").write_text("[Unit]\n")
    (tmp_path / "data").write_bytes(bytes(1000))
    Path("/etc/default/paicrypt-export").write_text("OPTIONS=--interval 1\n")
    manager = CGROUPS / "manager"
    manager.mkdir()
    systemd = subprocess.Popen("exec " + pai.in_cgroup(
        manager, "unshare --pid --mount-proc --kill-child env container=test "
        f"SYSTEMD_UNIT_PATH={tmp_path} SYSTEMD_GENERATOR_PATH=/none SYSTEMD_LOG_TARGET=kmsg "
        "/usr/lib/systemd/systemd --system --unit=idle.target"), shell=True)

    def inside(command, check=True):
        return pai.run(f"nsenter -p -m -t $(pgrep -P {systemd.pid}) "
                       f"sh -c {shlex.quote(command)}", check=check)

    def show():
        return inside(f"systemctl show -p Result,ExecMainStatus,MainPID {unit.name}; "
                      f"cat {tmp_path}/said; dmesg | tail").stdout

    try:
        until(lambda: not inside(f"systemctl start {unit.name}", False).returncode, "systemd")
        until(lambda: path.exists() or "Result=success" not in show(), "the first metrics")
        assert path.exists(), show()
        inside(f"{MD5}; {pai.NOBODY} openssl dgst -md5 <{tmp_path}/data")
        until(lambda: sorted(metric(path, "bytes_total", algorithm="MD5")) == [700, 1000],
              "both halves")
        assert path.stat().st_mode & 0o777 == 0o644
        pid = re.search(r"MainPID=(\d+)", show())[1]
        filtered = "Seccomp:\t2" in inside(f"cat /proc/{pid}/status").stdout
        assert filtered == kernels.has("seccomp")
        inside(f"systemctl stop {unit.name}")
        assert not path.exists()
    finally:
        systemd.kill()
        systemd.wait()
        until(lambda: "populated 0" in (manager / "cgroup.events").read_text(), "systemd's end")
        pai.run(f"rm -rf /run/systemd /etc/default/paicrypt-export; "
                f"find {manager} -depth -type d -delete")
