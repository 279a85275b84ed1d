# SPDX-License-Identifier: GPL-2.0
"""A sampling CRYPTO_ALL: a sample of the deltas whenever a task leaves its CPU."""
import collections
import os
import re
import struct
import subprocess
import time

import pytest

import kernels
import pai
from events import PAUSE_OUTPUT, Event, counter, deltas
from rig import digest, each, held, kernel_addresses, member_of, pinned, work
from rig import hooks_held  # noqa: F401


def sampler(sample="tid period raw", **options):
    return Event("CRYPTO_ALL", period=1, sample=sample, **options)


def total(samples, name="MD5"):
    return sum(deltas(sample.raw).get(counter(name), 0) for sample in samples)


def by_task(samples):
    tasks = collections.Counter()
    for sample in samples:
        tasks[sample.pid, sample.tid] += total([sample])
    return +tasks


@pytest.mark.parametrize("scope", [pytest.param("-a", id="machine"),
                                   pytest.param("", id="tree", marks=pytest.mark.slow)])
def test_report_weighs_tasks_by_their_operations(scope):
    # Named after the exec, and the lighter one has far more samples.
    pai.perf_record(f"-R {scope} -e pai_crypto/CRYPTO_ALL/",
                    work(3000, options="-n heavy") + "; " + work(40, options="-n light -s 1000"))
    report = pai.run("perf report -i /tmp/perf.data --stdio --sort comm -F period,comm").stdout
    periods = {comm: int(period) for period, comm in re.findall(r"^ *(\d+) +(\S+)", report, re.M)}
    # Beyond that, only the entropy pool's few hashes.
    assert 3000 <= periods["heavy"] < 3030
    assert 40 <= periods["light"] < 70


@pytest.mark.core
def test_raw_data_is_packed_deltas_in_order():
    with sampler() as operations, sampler(bytes=1) as octets:
        digest(5, 100, "sha512")
        digest(3, 10)
        for event, wanted in (operations, (3, 5)), (octets, (30, 500)):
            event.disable()
            samples = event.samples()
            assert (total(samples), total(samples, "SHA512")) == wanted
            assert sum(sample.period for sample in samples) == event.read()
            for sample in samples:
                whole = len(sample.raw) // 10 * 10
                entries = list(struct.iter_unpack("=HQ", sample.raw[:whole]))
                assert entries == sorted(dict(entries).items())
                assert entries and all(number and delta for number, delta in entries)
                assert sum(delta for _, delta in entries) == sample.period
                assert not any(sample.raw[whole:])


def test_a_sample_for_each_sleep_after_work_and_none_without():
    with sampler() as event:
        digest(10, yielding=True)
        assert [total([sample]) for sample in event.samples() if total([sample])] == [1] * 10
        digest(0)
        os.sched_yield()
        event.disable()
        assert total(event.samples()) == 0


def test_the_last_work_before_exit_is_sampled():
    with held(work(77)) as process, sampler(pid=process.pid) as event:
        process.finish()
        samples = event.samples()
        assert by_task(samples) == {(process.pid, process.pid): 77}
        assert sum(sample.period for sample in samples) == event.read()


def test_children_are_sampled_under_their_own_names():
    with pinned(1), sampler(cpu=1, inherit=1) as event:
        pai.run(work(30, options="-f 3"))
        event.disable()
        samples = event.samples()
        assert list(by_task(samples).values()) == [30] * 3
        assert sum(sample.period for sample in samples) == event.read()


def test_samplers_do_not_disturb_each_other(cgroup):
    group = cgroup("sampled")
    scopes = [{}, dict(pid=-1, cpu=1), dict(cgroup=group, cpu=1)] * 3
    with pinned(1), member_of(group), each(sampler(**scope) for scope in scopes) as events:
        for event in events:
            digest(2, yielding=True)
            digest(3)
            event.disable()
        for place, event in enumerate(events, 1):
            samples = event.samples()
            assert by_task(samples) == {(os.getpid(), os.getpid()): 5 * place}
            assert sum(sample.period for sample in samples) == event.read()


def test_either_the_period_or_raw_data_is_enough():
    with sampler("period") as period, sampler("raw") as raw:
        digest(9)
        period.disable()
        raw.disable()
        assert sum(sample.period for sample in period.samples()) == period.read() >= 9
        assert total(raw.samples()) == 9


def test_interrupts_get_samples_with_nothing_of_the_bystander(kwork, cgroup):
    group = cgroup("bystander")
    # 6.1 would write the bystander's cgroup over ours, so the module refuses the field there.
    fields = "ip tid period callchain raw" + (" cgroup" if kernels.VERSION != "6.1" else "")
    with pinned(1), member_of(group), sampler(fields, pid=-1, cpu=1) as cpu, sampler() as task:
        for how, requests in ("task", 1), ("softirq", 20), ("hardirq", 300):
            kwork("md5", requests=requests, how=how)
        cpu.disable()
        task.disable()
        samples, own = cpu.samples(), (os.getpid(), os.getpid())
        assert by_task(task.samples()) == {own: 1}
    assert by_task(samples) == {own: 1, (-1, -1): 320}
    for sample in samples:
        if sample.tid == -1:
            assert "cgroup" not in fields or sample.cgroup != group.stat().st_ino
            assert not [address for address in (sample.ip, *sample.callchain)
                        if 0 < address < 2**63]


def test_a_sample_without_the_kernel_has_no_kernel_address():
    fields = "ip tid period callchain raw regs_intr"
    with sampler(fields, regs_intr=0x1ff, exclude_kernel=1) as user, \
            sampler(fields, regs_intr=0x1ff) as kernel:
        digest(5, yielding=True)
        assert (user.samples(), user.read()) == ([], 0)
        assert any(kernel_addresses(sample.body) for sample in kernel.samples())


def test_the_timer_pushes_for_a_task_that_keeps_its_cpu():
    command = f"taskset -c 1 chrt -f 1 {work(10**9)}"
    with pinned(0), held(command) as process, \
            sampler(pid=process.pid, timer=10) as timed, sampler(pid=process.pid) as plain:
        try:
            process.stdin.write(b"\n")
            process.stdin.flush()
            samples = []
            # The scheduler still takes the CPU now and then; the plain event shows how often.
            switches = 0
            while len(samples) < switches + 20:
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.1)
                samples += timed.samples()
                switches += len(plain.samples())
                assert switches < 200
        finally:
            process.kill()
            process.wait()
        samples += timed.samples()
        assert sum(sample.period for sample in samples) == timed.read()


def test_a_full_ring_is_reported_and_the_count_stays_exact():
    with pinned(1), Event("CRYPTO_MISSED_SAMPLES", pid=-1, cpu=1) as missed, \
            sampler("tid period raw callchain", pages=1) as event, Event("MD5") as count:
        digest(60, yielding=True)
        samples = event.samples()
        digest(1, yielding=True)
        event.disable()
        samples += event.samples()
        assert event.lost > 0
        assert event.read() >= count.read() == 61
        assert sum(sample.period for sample in samples) + missed.read() == event.read()


@pytest.mark.parametrize("name", ["CRYPTO_ALL", "CRYPTO_LOG"])
def test_an_interrupt_names_no_task_even_after_an_overflow(kwork, name):
    cpu = dict(pid=-1, cpu=1)
    with pinned(1), Event("CRYPTO_MISSED_SAMPLES", **cpu) as missed, \
            Event(name, period=1, sample="tid period raw", sample_id_all=1, **cpu) as event:
        event.ioctl(PAUSE_OUTPUT, 1)
        for _ in range(2):
            kwork("md5", requests=5, how="softirq")
            time.sleep(0.05)
        event.ioctl(PAUSE_OUTPUT, 0)
        kwork("md5", requests=70, how="softirq")
        event.disable()
        samples = event.samples()
        assert sum(sample.period for sample in samples if sample.tid == -1) >= 70
        assert event.read() - sum(sample.period for sample in samples) == missed.read() >= 10
