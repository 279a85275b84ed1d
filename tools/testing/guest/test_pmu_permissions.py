# SPDX-License-Identifier: GPL-2.0
"""What an ordinary user may learn and cost, at each perf_event_paranoid level."""
import hashlib
import os
import resource
from pathlib import Path

import pytest

import kernels
import pai
from events import MISC_USER, PAUSE_OUTPUT, Event, batch, counter, deltas
from feeding import Feed
from rig import (PARANOID, as_nobody, digest, each, kernel_addresses, kernel_memory, member_of,
                 outcome, pinned, setting, work)
from rig import hooks_held  # noqa: F401

PUSH = dict(period=1, sample="ip tid period callchain raw")
KINDS = {"MD5": {}, "SHA1": PUSH, "CRYPTO_ALL": PUSH, "CRYPTO_LOG": PUSH}
CPU = dict(pid=-1, cpu=1)


def as_user(event, **options):
    options.setdefault("pages", 8)
    with as_nobody():
        return Event(event, exclude_callchain_kernel=options.get("exclude_kernel"), **options)


def test_each_level_grants_what_it_says(cgroup):
    # The highest level at which each is open to an ordinary user.
    scopes = [(2, dict(exclude_kernel=1)), (1, {}), (0, CPU), (0, dict(CPU, exclude_kernel=1)),
              (0, dict(cgroup=cgroup("other"), cpu=1)), (-2, dict(pid=1, exclude_kernel=1))]
    cases = [(highest, name, {**options, **scope})
             for highest, scope in scopes for name, options in KINDS.items()]
    cases += [(0, "CRYPTO_MISSED", CPU), (0, "CRYPTO_MISSED_SAMPLES", CPU)]
    with Event("MD5"):
        for level in 3, 2, 1, 0, -1:
            with setting(PARANOID, level):
                for highest, name, options in cases:
                    assert outcome(as_user, name, **options) == (
                        "ok" if level <= highest else "EACCES"), (level, name, options)


def test_level_2_shows_nothing_of_the_kernel_or_of_others(kwork):
    with setting(PARANOID, 2), pinned(1), Event("MD5", **CPU) as witness, \
            each(as_user(name, exclude_kernel=1, **options) for name, options in KINDS.items()) \
            as events, as_user("CRYPTO_LOG", exclude_kernel=1, mode=2, **PUSH) as timed:
        digest(2, yielding=True)
        digest(2, algorithm="sha1")
        kwork("md5", requests=20, how="softirq")
        pai.run(work(300))
        assert witness.read() == 322
        for event in *events, timed:
            event.disable()
            assert event.read() == 0
            assert not event.ring or event.samples() == []


def test_level_2_samples_of_the_user_half_hold_no_kernel_address():
    """The kernel takes them inside a probe's trap, and while it switches tasks."""
    fields = dict(period=1, sample="ip tid period callchain raw regs_intr", regs_intr=0x1ff,
                  exclude_kernel=1)
    with Feed(), setting(PARANOID, 2), \
            each(as_user(name, **fields) for name in ("MD5", "CRYPTO_ALL", "CRYPTO_LOG")) as events:
        for _ in range(3):
            hashlib.md5(b"mine").digest()
            digest(1, yielding=True)
        pai.run("openssl dgst -md5 /etc/passwd")
        for event in events:
            event.disable()
            samples = event.samples()
            assert sum(sample.period for sample in samples) == event.read() == 3
            for sample in samples:
                assert (sample.tid, sample.cpumode) == (os.getpid(), MISC_USER)
                assert kernel_addresses(sample.body) + kernel_addresses(sample.raw) == []


def test_level_1_shows_the_tasks_own_work_alone(kwork):
    with setting(PARANOID, 1), pinned(1), as_user("MD5") as count, \
            as_user("CRYPTO_ALL", **PUSH) as pushed, as_user("CRYPTO_LOG", **PUSH) as log, \
            as_user("CRYPTO_LOG", mode=2, **PUSH) as timed, as_user("MD5", **PUSH) as every:
        digest(2, yielding=True)
        for how in "softirq", "hardirq":
            kwork("md5", requests=20, how=how)
        pai.run(work(300))
        for event in pushed, log, timed:
            event.disable()
        md5 = counter("MD5")
        assert count.read() == sum(sample.period for sample in every.samples()) == 2
        assert sum(deltas(sample.raw).get(md5, 0) for sample in pushed.samples()) == 2
        for event in log, timed:
            entries = [entry for sample in event.samples() for entry in batch(sample.raw).entries]
            assert {entry.tid for entry in entries} == {os.getpid()}
            # 6.1's AF_ALG hashes by update and final, and a call's entry has only its own bytes.
            assert sum(entry.bytes for entry in entries if entry.counter == md5) == \
                (0 if kernels.VERSION == "6.1" and event is log else 128)


def test_an_overflowed_log_tells_nothing_of_interrupts():
    """It tries to report its losses at every rename, not only after somebody's crypto."""
    name = Path("/proc/self/comm")
    with setting(PARANOID, 1), pinned(1), \
            as_user("CRYPTO_LOG", read="lost", pages=1, **PUSH) as log:
        log.ioctl(PAUSE_OUTPUT, 1)
        digest(1, yielding=True)
        before = log.read()[1]
        for _ in range(100):
            name.write_text(name.read_text().strip())
        assert log.read()[1] - before >= 100


def test_stock_perf_falls_back_to_the_user_half_at_level_2():
    with setting(PARANOID, 2):
        result = pai.run(f"{pai.NOBODY} perf stat -x ';' -e pai_crypto/MD5/ -- true")
    count, _, name, *_ = result.stderr.split(";")
    assert (count, name) == ("0", "pai_crypto/MD5/u")


def test_only_root_feeds_or_tunes():
    paths = ["/dev/pai_crypto_feed", "/sys/module/pai_crypto/parameters/max_sample_rate"]
    with as_nobody():
        assert [outcome(os.open, path, os.O_WRONLY) for path in paths] == ["EACCES"] * 2
        assert outcome(os.open, paths[0], os.O_RDONLY) == "EACCES"


@pytest.mark.slow
def test_a_user_gets_1024_samplers_and_no_more():
    options = dict(period=1, sample="period", exclude_kernel=1, disabled=1, pages=0)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    with setting(PARANOID, 2), each(as_user("MD5", **options) for _ in range(1024)) as events:
        assert outcome(as_user, "MD5", **options) == "EMFILE"
        assert outcome(as_user, "MD5", cpu=1, **options) == "ok"
        assert outcome(as_user, "MD5", exclude_kernel=1) == "ok"
        assert outcome(Event, "MD5", **options) == "ok"
        events[0].close()
        assert outcome(as_user, "MD5", **options) == "ok"


@pytest.mark.slow
def test_a_users_samplers_are_charged_to_their_cgroup(cgroup):
    """So its limit bounds them. What is left over is the core's own struct perf_event."""
    root = Path("/sys/fs/cgroup")
    (root / "cgroup.subtree_control").write_text("+memory")
    group, many = cgroup("user"), 400

    def uncharged():
        stat = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        return kernel_memory() - int(stat["kernel"]) // 1024

    with setting(PARANOID, 1), member_of(group), Event("CRYPTO_LOG", **PUSH):
        for name, options in ("CRYPTO_ALL", PUSH), ("CRYPTO_LOG", dict(PUSH, mode=2)):
            before = uncharged()
            with each(as_user(name, pages=0, disabled=1, **options) for _ in range(many)):
                assert (uncharged() - before) / many < 5, name
