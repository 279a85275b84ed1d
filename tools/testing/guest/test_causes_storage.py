# SPDX-License-Identifier: GPL-2.0
"""A disk's or a file's crypto is charged to whoever caused its I/O."""
import contextlib
import errno
import json
import os
import re
from pathlib import Path

import pytest

import fleet
import kernels
import pai
import tally
from causes import controllers, ledger
from disks import BLOCK, disk, encrypt_folder, mapped, sectors, volume
from events import Event

TENANTS = {("writer", "AES_XTS_ENC"): 6144, ("reader", "AES_XTS_DEC"): 2048}


@pytest.fixture(autouse=True)
def device_mapper(monkeypatch):
    kernels.need("device mapper")
    monkeypatch.setenv("DM_DISABLE_UDEV", "1")
    pai.run("modprobe -a loop dm_mod")


@pytest.fixture
def tenants(cgroup):
    return cgroup("writer"), cgroup("reader")


def at_once(tenants, device, direct=True):
    """One writes 3 MiB while the other reads 1 MiB, the end of the disk."""
    write = f"dd if=/dev/zero of={device} bs=64k count=48 {'oflag=direct' * direct}"
    read = f"dd if={device} of=/dev/null bs=64k skip=112 {'iflag=direct' * direct}"
    return f"{pai.in_cgroup(tenants[0], write)} & {pai.in_cgroup(tenants[1], read)}; wait"


def io_stat(cgroup, device):
    number = os.stat(device).st_rdev
    line = re.search(rf"^{os.major(number)}:{os.minor(number)} rbytes=(\d+) wbytes=(\d+)",
                     (cgroup / "io.stat").read_text(), re.M)
    return int(line[1]) // 512, int(line[2]) // 512


@pytest.mark.parametrize("on", [pytest.param("", marks=pytest.mark.core), "io memory"])
def test_dm_crypt_in_every_mode(tmp_path, tenants, on):
    for flags in "", "no_read_workqueue no_write_workqueue":
        with controllers(on), volume(tmp_path, "vault", flags=flags) as device:
            for times, direct in (1, True), (2, False):
                # While it is open here, a writer's close does not write it back.
                with ledger() as rows, open(device):
                    pai.run(f"{at_once(tenants, device, direct)}; sync")
                assert rows.work("cgroup") == TENANTS, (flags, direct)
                assert {row.comm for row in rows} == {"dd"}
                if on:
                    assert [io_stat(each, device) for each in tenants] == \
                        [(0, times * 6144), (times * 2048, 0)]


def test_a_cgroup_below_the_io_controller_is_told_apart(tmp_path, cgroup):
    cgroup("pod")
    with controllers("io"), volume(tmp_path, "vault") as device, ledger() as rows:
        pai.run(at_once((cgroup("pod/writer"), cgroup("pod/reader")), device))
    assert rows.work("cgroup") == TENANTS


@kernels.needs("I/O throttling")
def test_io_that_was_throttled_keeps_its_cgroup(tmp_path, tenants):
    """A worker submits it later."""
    with controllers("io"), volume(tmp_path, "vault") as device, ledger() as rows:
        number = os.stat(device).st_rdev
        (tenants[0] / "io.max").write_text(f"{os.major(number)}:{os.minor(number)} wiops=10")
        pai.run(pai.in_cgroup(tenants[0],
                              f"dd if=/dev/zero of={device} bs=4k count=9 oflag=direct"))
    assert rows.work("cgroup") == {("writer", "AES_XTS_ENC"): 72}
    assert any(not row.pid for row in rows)


def test_a_file_that_two_have_dirtied_is_nobodys_without_controllers(tmp_path, tenants):
    with controllers(""), volume(tmp_path, "vault") as device, ledger() as rows, open(device):
        for place, tenant in enumerate(tenants):
            pai.run(pai.in_cgroup(tenant,
                                  f"dd if=/dev/zero of={device} bs=4k count=1 seek={place}"))
        Path("/proc/sysrq-trigger").write_text("s")
        fleet.until(lambda: sectors(device)[1] == 16, "writeback")
    assert rows.work("cgroup") == {(None, "AES_XTS_ENC"): 16}


@tally.needs_kfuncs
def test_cgroups_has_what_each_caused_and_adds_up(tmp_path, tenants):
    with volume(tmp_path, "vault") as device:
        report = json.loads(pai.run(["paicrypt", "cgroups", "--json", "--", "sh", "-c",
                                     at_once(tenants, device)]).stdout)
        text = pai.run(["paicrypt", "cgroups", "--", "sh", "-c", at_once(tenants, device)]).stdout
    print(text)
    rows = {row["cgroup"]: row for row in report["cgroups"]}
    assert tally.work(rows["/writer"]["caused"]) == {"AES_XTS_ENC": (6144, 3 << 20)}
    assert tally.work(rows["/reader"]["caused"]) == {"AES_XTS_DEC": (2048, 1 << 20)}
    assert not tally.work(rows["/writer"]["own"]) and report["complete"]
    workers = rows["[kernel workers]"]
    assert len(tally.work(workers["own"])) == 2 and not tally.work(workers["caused"])
    for unit in "operations", "bytes":
        assert sum(row["caused"][unit] for row in rows.values()) == report["total"][unit]
    time = sum(row["caused"]["cpu_time_ns"] for row in rows.values())
    assert 0 < time == sum(row["crypto_time_ns"] for row in report["devices"])
    assert [(row["device"], row["algorithm"], row["operations"]) for row in report["devices"]] == \
        [("vault", "AES_XTS_ENC", 6144), ("vault", "AES_XTS_DEC", 2048)]
    assert re.search(r"AES_XTS_ENC +0 .* 6144 .* /writer$", text, re.M)


def test_stock_perf_counts_causes_only_with_the_term(tmp_path, tenants):
    specs = ["AES_XTS_ENC,caused=1", "AES_XTS_DEC,caused=1,bytes=1", "AES_XTS_ENC"]
    with volume(tmp_path, "vault") as device:
        both = at_once(tenants, device)
        assert pai.perf_stat(specs, both) == [6144, 1 << 20, 0]
        assert pai.perf_stat(specs, both, "-a --for-each-cgroup writer,reader") == \
            [6144, 0, 0, 0, 1 << 20, 0]
        assert pai.perf_stat([*specs, "AES_XTS_ENC,direct=1", "CRYPTO_CAUSES"], both, "-a") == \
            [6144, 1 << 20, 6144, 0, 8192]
        # An event that is not inherited knows nothing of a child's work.
        with Event("AES_XTS_ENC", caused=1) as ours:
            pai.run(both)
            assert ours.read() == 0
        with Event("AES_XTS_ENC", caused=1, inherit=1, disabled=1, enable_on_exec=1) as childs, \
                Event("dummy", cgroup=tenants[0], cpu=0, disabled=1) as leader, \
                Event("CRYPTO_ALL", cgroup=tenants[0], cpu=0, group=leader, caused=1) as member:
            pai.run(both)
            assert (childs.read(), member.read()) == (6144, 0)
        pai.perf_record("-a -P -e pai_crypto/CRYPTO_CAUSES/", both)
    report = pai.run("perf report -i /tmp/perf.data -q --stdio --sort comm --show-total-period")
    assert report.stdout.split() == ["100.00%", "8192", "dd"]


def test_what_makes_no_sense_is_refused():
    for error, name, settings in (
            (errno.EINVAL, "MD5", dict(caused=1, exclude_kernel=1)),
            (errno.EINVAL, "MD5", dict(caused=1, direct=1)),
            (errno.EOPNOTSUPP, "MD5", dict(caused=1, period=1)),
            (errno.EINVAL, "CRYPTO_CAUSES", {})):
        with pytest.raises(OSError) as refusal:
            Event(name, **settings)
        assert refusal.value.errno == error, settings
    assert "followed" not in (pai.PMU / "causes").read_text()


@kernels.needs("a stock kernel's algorithms")
def test_a_commands_inventory_has_its_volume_and_not_its_neighbours(tmp_path, tenants):
    pai.run("modprobe -q aesni_intel || modprobe aes_ce_blk")
    with volume(tmp_path, "old", "des3_ede-cbc-plain64", 24) as old, \
            volume(tmp_path, "new") as new, contextlib.ExitStack() as stack:
        def audit(device):
            result = pai.run("paicrypt inventory --json --fail-on weak -- "
                             f"dd if=/dev/zero of={device} bs=64k count=2", check=False)
            return result.returncode, json.loads(result.stdout)

        stack.enter_context(fleet.watching(f"export --kernel-only -o {tmp_path}/metrics"))
        status, report = audit(old)
        stack.enter_context(tally.running(
            f"python3 -uc 'import os; disk = os.open(\"{old}\", os.O_WRONLY | os.O_SYNC); "
            "print(\"ready\")\nwhile os.pwrite(disk, bytes(4096), 0): pass'"))
        sound_status, sound = audit(new)
        pai.run(at_once(tenants, new))
    assert (status, sound_status) == (3, 0)
    assert [(finding["owner"]["command"], evidence["device"], evidence["count"])
            for finding in report["findings"] for evidence in finding["evidence"]] == \
        [("dd", "old", 256)]
    assert [(row["device"], row["layer"], row["acceleration"], row["bytes"])
            for row in report["devices"] + sound["devices"]] == \
        [("old", "dm-crypt", "generic", 128 << 10), ("new", "dm-crypt", "accelerated", 128 << 10)]
    (tmp_path / "report").write_text(json.dumps(report))
    again = json.loads(pai.run(f"paicrypt inventory --json --from {tmp_path}/report").stdout)
    assert again["devices"] == report["devices"]

    metrics = tmp_path / "metrics"
    for (name, algorithm), count in TENANTS.items():
        series = dict(cgroup=f"/{name}", algorithm=algorithm)
        assert fleet.metric(metrics, "cgroup_caused_operations_total", **series) == [count]
        assert fleet.metric(metrics, "cgroup_operations_total", **series) == [0]
    assert fleet.metric(metrics, "operations_total", algorithm="AES_XTS_ENC") == [6144 + 256] == \
        fleet.metric(metrics, "device_operations_total", device="new", algorithm="AES_XTS_ENC")
    assert re.search(r'^pai_crypto_cgroup_crypto_seconds_total\{.*"/writer".* \d+\.\d{9}$',
                     metrics.read_text(), re.M)


def test_dm_verity(tmp_path, tenants):
    with controllers(""), disk(tmp_path / "data", 256) as data, disk(tmp_path / "tree", 8) as tree:
        header = pai.run(f"veritysetup format --salt=- {data} {tree}").stdout
        root = header.partition("Root hash:")[2].split()[0]
        with mapped(f"veritysetup open {data} tested {tree} {root}") as device:
            read = f"dd if={device} of=/dev/null bs=16k iflag=direct"
            pai.run(read)
            with ledger() as rows:
                pai.run(f"{pai.in_cgroup(tenants[0], f'{read} count=10')} & "
                        f"{pai.in_cgroup(tenants[1], read)}; wait")
    assert rows.work("cgroup") == {("writer", "SHA256"): 40, ("reader", "SHA256"): 256}


@pytest.mark.parametrize("on", ["", "io memory"])
def test_fscrypt(tmp_path, tenants, on):
    file = tmp_path / "mounted/private/file"
    with controllers(on), disk(tmp_path / "disk", 1024) as device, contextlib.ExitStack() as stack:
        pai.run(f"mkfs.ext4 -q -b {BLOCK} -O encrypt,^has_journal {device} && mkdir mounted && "
                f"mount {device} mounted && mkdir mounted/private", cwd=tmp_path)
        stack.callback(pai.run, f"umount {device}")
        encrypt_folder(file.parent)
        with ledger() as rows:
            pai.run(pai.in_cgroup(tenants[0], f"dd if=/dev/zero of={file} bs={BLOCK} count=37"))
            pai.run(f"sync; dd if={file} iflag=nocache count=0")
            pai.run(pai.in_cgroup(tenants[1], f"cat {file}"))
    assert rows.work("cgroup", "device") == {("writer", Path(device).name, "AES_XTS_ENC"): 37,
                                             ("reader", Path(device).name, "AES_XTS_DEC"): 37}
    assert all(any(row.ns for row in rows if row.comm == name) for name in ("dd", "cat"))
