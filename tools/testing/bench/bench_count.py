# SPDX-License-Identifier: GPL-2.0
"""What counting and logging add to a request and to a context switch, and their memory."""
import contextlib
import functools
import mmap
import os
import re
import socket
import time
from pathlib import Path

import pai
import ruler
from algorithms import helper_module, portable
from events import Event
from meter import COUNTERS

REQUESTS = 3000
TRACING = Path("/sys/kernel/tracing")
# A ring that needs no emptying meanwhile, so that the figures are the kernel's part alone.
RECORD = "perf record --no-bpf-event -BN -a -m 32M -o /tmp/bench.data"


def request_cost(algorithm, kind):
    """Of one 64-byte request: the best of three runs, less the set-up."""
    def best(requests):
        times = []
        for _ in range(3):
            start = time.perf_counter_ns()
            pai.kwork(algorithm, kind, requests)
            times.append(time.perf_counter_ns() - start)
        return min(times)

    return (best(REQUESTS) - best(0)) / REQUESTS


def switch_cost():
    return float(pai.run("ping-pong 2000").stdout)


@contextlib.contextmanager
def loaded():
    pai.insmod()
    try:
        yield
    finally:
        pai.run("rmmod pai_crypto")


@contextlib.contextmanager
def counting(*names, **settings):
    """The first has to count every request, or the figure would mean nothing."""
    with loaded(), contextlib.ExitStack() as stack:
        events = [stack.enter_context(Event(name, pid=-1, cpu=0, **settings)) for name in names]
        yield
        assert settings or events[0].read() == 3 * REQUESTS, events[0].read()


@contextlib.contextmanager
def logging():
    with loaded(), Event("CRYPTO_MISSED", pid=-1, cpu=0) as missed, ruler.watching(
            f"{RECORD} -R -e pai_crypto/CRYPTO_LOG,mode=1,interval=1/ -- {ruler.READY}"):
        yield
        assert missed.read() == 0


@contextlib.contextmanager
def probed(function, command):
    """The event that "perf probe" would make, which needs no debug information this way."""
    (TRACING / "kprobe_events").write_text(f"p:probe/{function} {function}\n")
    try:
        with ruler.watching(f"{command} -e probe:{function} -- {ruler.READY}"):
            yield
    finally:
        (TRACING / "kprobe_events").write_text("")


def bpftrace(program):
    return ruler.watching(ruler.bpftrace(program))


def compare(title, measure, rows):
    """Print a table, and return what each row adds."""
    measure()
    alone, costs = measure(), {}
    for name, condition in rows.items():
        with condition:
            costs[name] = measure()
    # This row shows how far the others can be trusted.
    ruler.table(title, alone, costs | {"alone again, last": measure()})
    return {name: cost - alone for name, cost in costs.items()}


def ratio(added, ours, theirs, target):
    print(f"  {ours} / {theirs}: {added[ours] / added[theirs]:.2f} (target: {target})")


def accelerated():
    hook = "crypto_skcipher_encrypt"
    name = "str((uint64)((struct skcipher_request *)arg0)->base.tfm->__crt_alg + " \
           "offsetof(struct crypto_alg, cra_name), 32)"
    measure = functools.partial(request_cost, "xts(aes)", "encrypt")
    added = compare("A 64-byte request to xts(aes), AES-NI", measure, {
        "loaded, no event": loaded(),
        "empty ftrace callback": helper_module("pai_floor"),
        "counting": counting("AES_XTS_ENC"),
        "counting, 100 events": counting("AES_XTS_ENC", *COUNTERS[:99]),
        "bpftrace count()": bpftrace(f"kprobe:{hook} {{ @ = count(); }}"),
        "bpftrace count(), fentry": bpftrace(f"fentry:vmlinux:{hook} {{ @ = count(); }}"),
        "bpftrace by algorithm name": bpftrace(f"kprobe:{hook} {{ @[{name}] = count(); }}"),
        "perf probe, perf stat": probed(hook, "perf stat -a"),
        "logging": logging(),
        "perf probe, perf record -c 1": probed(hook, f"{RECORD} -c 1"),
    })
    ratio(added, "counting", "bpftrace count()", "at most 0.33")
    ratio(added, "counting", "empty ftrace callback", "1.3")
    ratio(added, "logging", "perf probe, perf record -c 1", "at most 0.25")


def socket_cost():
    """The same for SHA-256 through AF_ALG."""
    def run():
        start = time.perf_counter_ns()
        for _ in range(REQUESTS):
            request.send(message)
            request.recv_into(message, 32)
        return time.perf_counter_ns() - start

    # One that happened to cross a page would take a longer path through the kernel.
    message = mmap.mmap(-1, 64)
    with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as algorithm:
        algorithm.bind(("hash", "sha256"))
        with algorithm.accept()[0] as request:
            return min(run() for _ in range(3)) / REQUESTS


@contextlib.contextmanager
def tool(arguments):
    with loaded(), ruler.watching(f"paicrypt {arguments} -k -o /tmp/out -- {ruler.READY}"):
        yield


def others():
    """bpftrace on the one function that the request enters by, with each kind of probe."""
    aes, ghash = portable("aes"), portable("ghash")
    pai.run("modprobe -a algif_hash sha256_ssse3")
    for algorithm, kind, counter, hook, peer, target in (
            ("xts(aes)", "encrypt", "AES_XTS_ENC", "skcipher_encrypt", "fentry", 0.5),
            ("gcm(aes)", "seal", "AES_GCM_ENC", "aead_encrypt", "fentry", 0.5),
            ("sha256, through AF_ALG", None, "SHA256", "ahash_digest", "fentry", 1),
            (f"xts(ecb({aes}))", "encrypt", "AES_XTS_ENC", "skcipher_encrypt", "kprobe", 1.5),
            (f"gcm_base(ctr({aes}),{ghash})", "seal", "AES_GCM_ENC", "aead_encrypt", "kprobe", 1.5),
            ("hmac(sha256)", "hash", "HMAC_SHA256", "shash_digest", "kprobe", 1.5)):
        measure = functools.partial(request_cost, algorithm, kind) if kind else socket_cost
        added = compare(f"A 64-byte request to {algorithm}", measure, {
            "counting": counting(counter),
            "paicrypt inventory": tool("inventory -a"),
            "paicrypt export": tool("export"),
            "bpftrace count(), fentry":
                bpftrace(f"fentry:crypto_{hook} {{ @ = count(); }}"),
            "bpftrace count(), kprobe": bpftrace(f"kprobe:crypto_{hook} {{ @ = count(); }}"),
        })
        ratio(added, "counting", f"bpftrace count(), {peer}", f"at most {target}")


def switches():
    compare("A context switch, nothing moved; target: at most 60 added", switch_cost, {
        "loaded, no event": loaded(),
        "a CPU-wide counter": counting("CRYPTO_ALL", bytes=0),
        "a CPU-wide sampler": counting("CRYPTO_ALL", period=1, sample="tid period raw"),
        "bpftrace count() at sched_switch":
            bpftrace("rawtracepoint:sched_switch { @ = count(); }"),
    })


def memory():
    """What the module allocates, from loading to an open sampler, by the allocators' events."""
    switches = [TRACING / "events" / name / "enable"
                for name in ("percpu/percpu_alloc_percpu", "kmem/kmalloc")]
    (TRACING / "buffer_size_kb").write_text("32768")
    (TRACING / "options/sym-offset").write_text("1")
    for switch in switches:
        switch.write_text("1")
    with loaded(), Event("CRYPTO_ALL", pid=-1, cpu=0, period=1, sample="period raw", pages=0):
        for switch in switches:
            switch.write_text("0")
        ours = pai.run(["grep", "-E", r"\[pai_crypto\]|percpu: call_site=load_module",
                        TRACING / "trace"]).stdout
    per_cpu = sum(map(int, re.findall(r"percpu_alloc_percpu: .*? size=(\d+)", ours)))
    other = sum(map(int, re.findall(r"kmalloc: .* bytes_alloc=(\d+)", ours)))
    print("\nMemory with a CPU-wide sampler, in KiB; target: at most 32 a CPU")
    print(f"  {'per-CPU areas, each CPU':<52}{per_cpu / 1024:>9.1f}")
    print(f"  {f'kmalloc, in all, with {os.cpu_count()} CPU':<52}{other / 1024:>9.1f}")


if __name__ == "__main__":
    pai.run("modprobe aesni_intel")
    pai.load_kwork()
    accelerated()
    others()
    switches()
    memory()
