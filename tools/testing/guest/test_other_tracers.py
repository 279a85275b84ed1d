# SPDX-License-Identifier: GPL-2.0
"""Counts stay exact while other tracers hook the same functions, and theirs do too."""
import contextlib
import signal
import subprocess
from pathlib import Path

import pytest

import kernels
from algorithms import portable
from meter import Meter

TRACING = Path("/sys/kernel/tracing")
FUNCTIONS = ["crypto_skcipher_encrypt", "crypto_aead_encrypt", "crypto_shash_digest",
             "crypto_shash_finup", "crypto_ahash_digest"]
# The user guide lists a one-call HMAC on 6.1 as inexact beside whatever hooks returns.
INEXACT = ["HMAC_SHA256"] * (kernels.FAMILY == "6.1")
# Beside a kretprobe it is so on arm64 too, where GCM's setkey also shows, as the guide says.
BESIDE_KRETPROBES = ["HMAC_SHA256"] * (kernels.VERSION == "6.1") + \
    ["AES_GCM_ENC"] * (kernels.FAMILY in ("6.1-arm64", "6.12-arm64"))


@pytest.fixture
def work(kwork):
    """work(meter) checks some templates; it makes 10 AEAD requests."""
    aes, ghash, sha1 = map(portable, ("aes", "ghash", "sha1"))
    orders = [("xts(aes)", "encrypt", ["AES_XTS_ENC"]),
              (f"xts(ecb({aes}))", "encrypt", ["AES_XTS_ENC"]),
              (f"gcm_base(ctr({aes}),{ghash})", "seal", ["AES_GCM_ENC"]),
              (f"authenc(hmac({sha1}),ctr({aes}))", "seal", ["AES_CTR_ENC", "HMAC_SHA1"]),
              ("hmac(sha256)", "hash", ["HMAC_SHA256"]), ("sha256", "ahash", ["SHA256"])]
    for algorithm, kind, _ in orders:
        kwork(algorithm, kind, 0)

    def run(meter, leave_out=()):
        for order in orders:
            if order[2][0] not in leave_out:
                meter.requests(*order)

    return run


@contextlib.contextmanager
def kprobes(kind):
    (TRACING / "kprobe_events").write_text(
        "".join(f"{kind}:beside/{function} {function}\n" for function in FUNCTIONS))
    (TRACING / "events/beside/enable").write_text("1")
    try:
        yield
    finally:
        (TRACING / "events/beside/enable").write_text("0")
        (TRACING / "kprobe_events").write_text("")


def hits(function):
    lines = map(str.split, (TRACING / "kprobe_profile").read_text().splitlines())
    return next(int(line[1]) for line in lines if line[0] == function)


def test_kprobes_before_us_and_kretprobes_after(work):
    with contextlib.ExitStack() as probes:
        probes.enter_context(kprobes("p"))
        with Meter() as meter:
            work(meter)
            assert hits("crypto_aead_encrypt") == 10
            probes.close()
            with kprobes("r"):
                work(meter, leave_out=BESIDE_KRETPROBES)
                assert hits("crypto_aead_encrypt") == \
                    (5 if "AES_GCM_ENC" in BESIDE_KRETPROBES else 10)
            work(meter)


@pytest.mark.slow
def test_the_function_graph_tracer(work):
    """It replaces return addresses."""
    (TRACING / "set_ftrace_filter").write_text("crypto_*")
    try:
        (TRACING / "current_tracer").write_text("function_graph")
        with Meter() as meter:
            work(meter, leave_out=INEXACT)
        assert "crypto_aead_encrypt" in (TRACING / "trace").read_text()
    finally:
        (TRACING / "current_tracer").write_text("nop")
        (TRACING / "set_ftrace_filter").write_text("")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fentry", "fexit"])
def test_bpf_trampolines(work, kind):
    """fexit calls the function from its trampoline, so that the caller changes."""
    kernels.need("the programs of scripts/packages/tools")
    program = "".join(f"{kind}:vmlinux:{name} {{ @{name} = count(); }} " for name in FUNCTIONS)
    program += 'interval:ms:100 /!@ready/ { @ready = 1; print("ready"); }'
    with subprocess.Popen(["bpftrace", "-B", "line", "-e", program], text=True,
                          stdout=subprocess.PIPE) as tracer:
        try:
            assert "ready\n" in tracer.stdout
            with Meter() as meter:
                work(meter, leave_out=INEXACT if kind == "fexit" else ())
        finally:
            tracer.send_signal(signal.SIGINT)
        assert "@crypto_aead_encrypt: 10\n" in tracer.stdout.read()
