# SPDX-License-Identifier: GPL-2.0
"""CRYPTO_LOG, the sampler, and its controls in hwsampling/."""
import collections
import os

import pytest

import events
import kernels
import pai
from events import Event, batch, counter
from rig import (CPUS, HWSAMPLING, as_nobody, digest, each, held, module_text, offline, outcome,
                 pinned, setting, wait_for, work)
from rig import hooks_held  # noqa: F401

OPS, TIMER = 1, 2


def log(**options):
    return Event("CRYPTO_LOG", **{"period": 1, "sample": "tid raw", "pages": 256, **options})


def drain(event):
    event.disable()
    return [batch(sample.raw) for sample in event.samples()]


def entries(batches, name=None):
    return [entry for each_batch in batches for entry in each_batch.entries
            if name is None or entry.counter == counter(name)]


def control(name):
    return int((HWSAMPLING / name).read_text())


def test_a_distinct_log_leaves_out_repeats_and_costs_no_other_log_any():
    terms = dict(mode=OPS, interval=1)
    with log(distinct=1, **terms) as distinct:
        digest(500, 64)
        digest(1, 64, "sha512")
        batches = drain(distinct)
        assert distinct.read() >= 501
    assert 0 < len(entries(batches, "MD5")) < 250 and len(entries(batches, "SHA512")) == 1
    with log(distinct=1, **terms), log(**terms) as whole:
        digest(500, 64)
        assert len(entries(drain(whole), "MD5")) == 500


@pytest.mark.core
def test_every_operation_gets_an_entry():
    with log() as event:
        for size in 1, 512, 4096:
            digest(100, size)
        digest(2, 7, "sha512")
        batches = drain(event)
        assert len(entries(batches)) == event.read()
    hertz = int((pai.PMU / "time_source").read_text().split()[1])
    assert {(b.version, b.mode, b.header_size, b.entry_size, b.interval, b.timer_ms, b.clock_hz,
             b.lost) for b in batches} == {(1, OPS, 48, 32, 1, 100, hertz, 0)}
    assert all(48 + 32 * b.nr_entries <= 4096 for b in batches)
    assert all(0 < entry.time <= b.time for b in batches for entry in b.entries)
    md5 = entries(batches, "MD5")
    # 6.1's AF_ALG hashes by update and final, and an entry has only the last call's bytes.
    whole = kernels.VERSION != "6.1"
    assert [entry.bytes for entry in md5] == [n * whole for n in (1, 512, 4096) for _ in range(100)]
    assert {(e.tid, e.context, e.key_words) for e in md5} == {(os.getpid(), events.CTX_TASK, 0)}
    assert {entry.caller for entry in md5} <= set(module_text("algif_hash"))
    assert [entry.bytes for entry in entries(batches, "SHA512")] == [7 * whole] * 2


def test_the_interval_is_a_term_and_the_period_is_ignored():
    with log(interval=10, period=1000) as event:
        digest(500)
        digest(5, yielding=True)
        batches = drain(event)
        assert {b.interval for b in batches} == {10}
        assert len(entries(batches)) == event.read() // 10 >= 50


def test_defaults_are_latched_when_the_event_opens():
    with setting(HWSAMPLING / "hw_interval", 5), setting(HWSAMPLING / "hwsampler", 0), \
            log() as timed, log(mode=OPS) as counted:
        digest(20)
        assert {b.mode for b in drain(timed)} == {TIMER}
        assert {(b.mode, b.interval) for b in drain(counted)} == {(OPS, 5)}


def test_timer_mode_has_an_entry_for_each_counter_that_moved():
    with log(mode=TIMER, timer=20) as event:
        digest(400, 100)
        digest(3, 50, "sha1", yielding=True)
        batches = drain(event)
        assert sum(entry.caller for entry in entries(batches)) == event.read()
    assert {(b.mode, b.timer_ms, b.lost) for b in batches} == {(TIMER, 20, 0)}
    for name, wanted in ("MD5", (400, 40000)), ("SHA1", (3, 150)):
        moved = entries(batches, name)
        assert (sum(e.caller for e in moved), sum(e.bytes for e in moved)) == wanted
    assert all(entry.caller or entry.bytes for entry in entries(batches))


def test_batches_come_at_schedule_out_and_at_exit():
    with log(timer=60000) as event:
        digest(3, yielding=True)
        assert len(entries((batch(sample.raw) for sample in event.samples()), "MD5")) == 3
        with held(work(9)) as process, log(pid=process.pid, timer=60000) as other:
            process.finish()
            assert [entry.tid for entry in entries(drain(other), "MD5")] == [process.pid] * 9


@pytest.mark.parametrize("mode", [OPS, TIMER], ids=["operations", "timer"])
def test_interrupts_have_batches_of_their_own(kwork, mode):
    with pinned(1), log(pid=-1, cpu=1, mode=mode) as cpu, log(mode=mode) as task:
        for how, requests in ("task", 1), ("softirq", 20), ("hardirq", 30):
            kwork("md5", requests=requests, how=how)
        cpu.disable()
        seen = collections.Counter()
        for sample in cpu.samples():
            for entry in entries([batch(sample.raw)], "MD5"):
                seen[sample.pid, entry.tid, entry.context] += 1 if mode == OPS else entry.caller
        assert [entry.bytes for entry in entries(drain(task), "MD5")] == [64]
    assert seen == {(os.getpid(), os.getpid(), events.CTX_TASK): 1, (-1, -1, events.CTX_IRQ): 50}


def test_entries_and_losses_equal_the_count_under_interrupt_load(kwork):
    with setting(HWSAMPLING / "hw_sdbt_blocks", 1), pinned(1), log(pid=-1, cpu=1) as event, \
            held(work(2000)) as process:
        process.stdin.write(b"\n")
        process.stdin.flush()
        for how in ("softirq", "hardirq") * 3:
            kwork("md5", requests=500, how=how)
        process.wait()
        batches = drain(event)
        assert len(entries(batches)) + sum(b.lost for b in batches) == event.read() >= 5000


def test_entries_that_a_full_ring_turns_away_are_reported():
    with log(pages=2) as event:
        digest(2000)
        batches = [batch(sample.raw) for sample in event.samples()]
        digest(1)
        batches += drain(event)
        lost = sum(b.lost for b in batches)
        assert lost > 0
        assert len(entries(batches)) + lost == event.read()


def test_entries_and_losses_equal_the_count_across_hotplug():
    last = CPUS[-1]
    with offline(last):
        event = log()
        digest(200)
    with event:
        with pinned(last):
            digest(200)
            with offline(last):
                digest(200)
        with pinned(last):
            digest(200)
        batches = drain(event)
        assert len(entries(batches, "MD5")) == 800
        assert len(entries(batches)) + sum(b.lost for b in batches) == event.read()


def test_a_cpu_hands_over_its_log_as_it_goes():
    last = CPUS[-1]
    with log(pid=-1, cpu=last, timer=60000) as event:
        with pinned(last):
            digest(50)
        with offline(last):
            assert len(entries(drain(event), "MD5")) == 50


def test_the_timer_leaves_an_idle_cpu_alone():
    def timer_interrupts():
        with open("/proc/interrupts") as table:
            return sum(int(line.split()[2]) for line in table
                       if "Local timer" in line or "arch_timer" in line)

    with pinned(0), log(pid=-1, cpu=1, mode=TIMER, timer=1), \
            Event("task-clock", pid=-1, cpu=1) as clock:
        before = timer_interrupts()
        wait_for(lambda: clock.read() > 10**9, "a second")
        # The timer would have fired a thousand times.
        assert timer_interrupts() - before < clock.read() / 10**6 / 3


@pytest.mark.slow
def test_record_takes_the_terms():
    pai.perf_record("-R -e pai_crypto/CRYPTO_LOG,mode=1,interval=1,timer=50/", "exec " + work(300))
    script = pai.run("perf script -i /tmp/perf.data -F period").stdout
    # Beyond that, only the entropy pool's few hashes.
    assert 300 <= sum(map(int, script.split())) < 330


def test_the_controls_and_their_defaults():
    assert {path.name: path.stat().st_mode & 0o777 for path in HWSAMPLING.iterdir()} == dict(
        hwsampler=0o644, hw_interval=0o644, hw_sdbt_blocks=0o644,
        hw_min_interval=0o444, hw_max_interval=0o444)
    assert [control(name) for name in ("hwsampler", "hw_interval", "hw_sdbt_blocks")] == [1, 1, 8]


@pytest.mark.parametrize("name", ["hwsampler", "hw_interval", "hw_sdbt_blocks"])
def test_a_control_takes_its_range_and_nothing_else(name):
    low, high = dict(hwsampler=(0, 1), hw_sdbt_blocks=(1, 256),
                     hw_interval=(control("hw_min_interval"), control("hw_max_interval")))[name]
    path = HWSAMPLING / name
    with setting(path, low):
        for good in f"{high}", f"{low}\n", f" {high} \n":
            path.write_text(good)
            assert control(name) == int(good)
        for bad in low - 1, high + 1, 2**32 + low, 2**64 + low, "\n", "on", "1 1", "1x", "1.0":
            assert (bad, outcome(path.write_text, str(bad))) == (bad, "EINVAL")
        with as_nobody():
            assert outcome(path.write_text, str(low)) == "EACCES"
        assert control(name) == high


def test_the_controls_are_busy_while_the_sampler_runs():
    values = dict(hwsampler=0, hw_interval=2, hw_sdbt_blocks=2)
    with Event("MD5"):
        with log():
            for name, value in values.items():
                assert outcome((HWSAMPLING / name).write_text, str(value)) == "EBUSY"
                assert control(name) != value
        with each(setting(HWSAMPLING / name, value) for name, value in values.items()):
            assert {name: control(name) for name in values} == values
