# SPDX-License-Identifier: GPL-2.0
"""sysfs, refusals, CPU hotplug, and what is attached when."""
import re
import struct
import time
from collections import Counter
from pathlib import Path

import pytest

import kernels
import pai
from events import RECORD_TEXT_POKE, Event, config, counter, deltas
from rig import (CPUS, digest, held, hooks, kernel_log, offline, outcome, pinned, setting,
                 wait_for, work)

FTRACE = Path("/proc/sys/kernel/ftrace_enabled")
CPU = dict(pid=-1, cpu=0)
SAMPLER = dict(period=1, sample="period raw")

REFUSALS = {
    "below the counters": ("EINVAL", 0xfff, {}),
    "no such counter": ("EINVAL", 0x13ff, {}),
    "above the events": ("EINVAL", 0x2003, {}),
    "high bits of config": ("EINVAL", 1 << 32 | 0x1000, {}),
    "reserved bit of config1": ("EINVAL", "MD5", dict(config1=1 << 8)),
    "reserved bit of config2": ("EINVAL", "MD5", dict(config2=1 << 16)),
    "mode of a counter": ("EINVAL", "MD5", dict(mode=1)),
    "timer of a counter": ("EINVAL", "MD5", dict(timer=5)),
    "neither half": ("EINVAL", "MD5", dict(exclude_user=1, exclude_kernel=1)),
    "without idle": ("EOPNOTSUPP", "MD5", dict(exclude_idle=1)),
    "interval of a counter": ("EINVAL", "MD5", dict(interval=5)),
    "no such mode": ("EINVAL", "CRYPTO_LOG", dict(SAMPLER, mode=3)),
    "too long an interval": ("EINVAL", "CRYPTO_LOG", dict(SAMPLER, interval=2**32 - 1)),
    "bytes of the log": ("EINVAL", "CRYPTO_LOG", dict(SAMPLER, bytes=1)),
    "timer of the losses": ("EINVAL", "CRYPTO_MISSED", dict(CPU, timer=5)),
    "sum without period or raw": ("EINVAL", "CRYPTO_ALL", dict(period=1, sample="ip tid")),
    "log without raw": ("EINVAL", "CRYPTO_LOG", dict(period=1, sample="period")),
    "interval of a log that counts": ("EINVAL", "CRYPTO_LOG", dict(interval=5)),
    "losses of a task": ("EINVAL", "CRYPTO_MISSED", {}),
    "lost samples of a task": ("EINVAL", "CRYPTO_MISSED_SAMPLES", {}),
    "sampled losses": ("EOPNOTSUPP", "CRYPTO_MISSED", dict(SAMPLER, **CPU)),
    "inherited sampler without a CPU": ("EINVAL", "CRYPTO_ALL", dict(SAMPLER, inherit=1)),
    "branch stack": ("EOPNOTSUPP", "MD5", dict(period=1, sample="branch_stack",
                                               branch_sample_type=8)),
    "sigtrap": ("EOPNOTSUPP", "MD5", dict(SAMPLER, sigtrap=1, remove_on_exec=1)),
    "a bystander's registers": ("EOPNOTSUPP", "CRYPTO_ALL",
                                dict(CPU, period=1, sample="period regs_user", regs_user=1)),
    "a bystander's stack": ("EOPNOTSUPP", "CRYPTO_ALL",
                            dict(CPU, period=1, sample="period stack_user", stack_user=64)),
}


def test_sysfs_has_every_counter_under_its_number():
    listed = re.findall(r"^PAI_COUNTER\((\d+), (\w+),",
                        (pai.TOP / "include/pai_crypto_counters.h").read_text(), re.M)
    wanted = {name: 0x1000 + int(number) for number, name in listed}
    wanted.update(CRYPTO_ALL=0x1000, CRYPTO_MISSED=0x2000, CRYPTO_MISSED_SAMPLES=0x2001,
                  CRYPTO_LOG=0x2002, CRYPTO_CAUSES=0x2003)
    assert {path.name: path.read_text() for path in (pai.PMU / "events").iterdir()} == {
        name: f"event={number:#06x}\n" for name, number in wanted.items()}
    assert len(set(wanted.values())) == len(wanted)


@pytest.mark.core
def test_every_event_opens_for_counting():
    """As lspai of s390-tools does it."""
    with Event("CRYPTO_ALL", **CPU):
        assert [path.name for path in (pai.PMU / "events").iterdir()
                if outcome(Event, int(path.read_text().split("=")[1], 16), **CPU) != "ok"] == []


def test_the_log_counts_as_the_sum_does():
    specs = [f"CRYPTO_{name}{terms}" for terms in ("", ",bytes=1", ",caused=1")
             for name in ("ALL", "LOG")]
    counts = pai.perf_stat([*specs, "MD5"], "alg-work hash md5 7 100")
    assert counts[0:6:2] == counts[1:6:2] and counts[0] >= counts[-1] == 7 and counts[2] >= 700


@pytest.mark.core
def test_it_leaves_other_modules_their_per_cpu_memory():
    """All modules share 8 KiB, and on a real machine a good part is taken."""
    module = (pai.BUILD / "pai_crypto.ko").read_bytes()
    table, number, names = struct.unpack_from("<40xQ12xHH", module)
    sections = [struct.unpack_from("<I20xQQ", module, table + 64 * i) for i in range(number)]
    assert [size <= 1280 for name, _, size in sections
            if module.startswith(b".data..percpu\0", sections[names][1] + name)] == [True]


def test_sysfs_has_the_format():
    assert {path.name: path.read_text() for path in (pai.PMU / "format").iterdir()} == dict(
        event="config:0-63\n", bytes="config1:0\n", mode="config1:1-2\n",
        bystander="config1:3\n", distinct="config1:4\n", caused="config1:5\n",
        direct="config1:6\n", interval="config1:32-63\n", timer="config2:0-15\n")


@pytest.mark.parametrize("case", REFUSALS)
def test_refused(case):
    error, event, options = REFUSALS[case]
    assert outcome(Event, event, **options) == error


def test_a_bystanders_registers_can_be_asked_for():
    _, event, options = REFUSALS["a bystander's registers"]
    assert outcome(Event, event, bystander=1, **options) == "ok"


def test_a_sampler_that_would_say_nothing_is_told_what_to_add():
    # A fresh module, whose messages are not yet rate limited.
    pai.run("rmmod pai_crypto")
    pai.insmod()
    with kernel_log() as logged:
        result = pai.run(f"{pai.NO_MODULE_FILES} perf record --no-bpf-event -o /tmp/perf.data -c 1 "
                         "-e pai_crypto/CRYPTO_ALL/ true", check=False)
        assert result.returncode != 0
        assert re.search(r"pai_crypto: .*-[PR]\b", logged())


@pytest.mark.core
def test_hooks_and_the_module_stay_for_as_long_as_events():
    config("MD5")
    assert hooks() == []
    with Event("MD5", exclude_kernel=1):
        assert hooks() == []
        with Event("MD5") as event:
            with Event("SHA1"):
                assert any("crypto_skcipher_encrypt" in line for line in hooks())
            digest(3)
            assert event.read() == 3
        assert "in use" in pai.run("rmmod pai_crypto", check=False).stderr
    wait_for(lambda: not hooks(), "the hooks to go")
    pai.run("rmmod pai_crypto")
    assert hooks() == []
    assert not pai.PMU.exists()
    assert not Path("/dev/pai_crypto_feed").exists()
    digest(3, yielding=True)
    pai.insmod()
    with Event("MD5") as event:
        digest(5)
        assert event.read() == 5


@pytest.mark.core
def test_a_task_outlives_its_event_and_the_module():
    with held(work(1)) as process:
        Event("MD5", pid=process.pid, exclude_kernel=1).close()
        wait_for(lambda: pai.run("rmmod pai_crypto", check=False).returncode == 0, "rmmod")
        process.finish()
    assert not pai.PMU.exists()


@kernels.needs("reports of patched code")
def test_opening_in_a_loop_does_not_patch_the_kernel_each_time():
    options = dict(SAMPLER, exclude_kernel=1, pages=0)
    with pinned(0), Event("CRYPTO_ALL", **options), \
            Event("dummy", period=1, text_poke=1, pages=256, **CPU) as watcher:
        start = time.monotonic()
        for _ in range(100):
            Event("MD5", **options).close()
        allowed = 2 * (10 * (time.monotonic() - start) + 1)
        patches = Counter(body[:8] for kind, _, body in watcher.records()
                          if kind == RECORD_TEXT_POKE)
    assert 0 < max(patches.values()) <= allowed


def test_ftrace_being_off_is_never_a_silent_zero():
    kernels.need("a switch for ftrace")
    wait_for(lambda: not hooks(), "the hooks to go")
    with setting(FTRACE, 0), kernel_log() as logged:
        assert outcome(Event, "MD5") != "ok"
        assert re.search("pai_crypto: .*ftrace", logged())
    with Event("MD5") as event:
        assert outcome(FTRACE.write_text, "0") == "EBUSY"
        digest(4)
        assert event.read() == 4


def test_a_task_stays_exact_while_cpus_go_and_come():
    last = CPUS[-1]
    with offline(last):
        count, pushed = Event("MD5"), Event("CRYPTO_ALL", **SAMPLER)
        tenth = Event("MD5", period=10, sample="period")
        digest(11)
    with count, pushed, tenth:
        with pinned(last):
            digest(22)
            with offline(last):
                digest(33)
        with pinned(last):
            digest(44)
        pushed.disable()
        assert count.read() == 110
        assert sum(deltas(s.raw).get(counter("MD5"), 0) for s in pushed.samples()) == 110
        assert sum(sample.period for sample in tenth.samples()) == 110


def test_a_cpu_bound_event_ends_with_its_cpu():
    last = CPUS[-1]
    with Event("MD5", pid=-1, cpu=last) as old:
        with pinned(last):
            digest(5)
        with offline(last):
            assert outcome(Event, "MD5", pid=-1, cpu=last) == "ENODEV"
        with Event("MD5", pid=-1, cpu=last) as new, pinned(last):
            digest(7)
            assert (old.read(), new.read()) == (5, 7)


def test_a_group_that_ended_with_its_cpu_takes_no_member():
    cpu = dict(pid=-1, cpu=CPUS[-1])
    with Event("MD5", **cpu) as leader:
        assert outcome(Event, "SHA1", group=leader, **cpu) == "ok"
        with offline(CPUS[-1]):
            pass
        assert outcome(Event, "SHA1", group=leader, **cpu) == "ENODEV"
