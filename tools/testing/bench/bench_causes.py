# SPDX-License-Identifier: GPL-2.0
"""What counting and following causes add to real I/O and traffic, and how true crypto time is."""
import contextlib
import functools
import mmap
import os
import time
from pathlib import Path

import causes
import pai
import ruler
import tunnels
from disks import KEY, mapped
from events import Event

ROUNDS = 200


def cost(step):
    """Of one step: the best of three runs."""
    def run():
        start = time.perf_counter_ns()
        for _ in range(ROUNDS):
            step()
        return (time.perf_counter_ns() - start) / ROUNDS

    return min(run() for _ in range(3))


def workers_ns():
    return sum(int(path.with_name("schedstat").read_text().split()[0])
               for path in Path("/proc").glob("[0-9]*/comm") if "kworker" in path.read_text())


def compare(title, step, hook, target):
    cost(step)
    alone, rows = cost(step), {}
    with Event("CRYPTO_ALL", pid=-1, cpu=0):
        counting = rows["counting"] = cost(step)
        with Event("CRYPTO_ALL", cgroup=causes.CGROUPS, cpu=0, caused=1):
            rows["counting, with the term caused"] = cost(step)
        with causes.ledger() as ledger:
            before = workers_ns()
            rows["counting, with CRYPTO_CAUSES"] = cost(step)
            workers = workers_ns() - before
    with ruler.watching(f"paicrypt export --kernel-only -o /tmp/metrics -- {ruler.READY}"):
        rows["paicrypt export --kernel-only"] = cost(step)
    with ruler.watching(ruler.bpftrace(f"fentry:{hook} {{ @ = count(); }}")):
        rows["bpftrace count(), fentry, one direction"] = cost(step)
    ruler.table(title, alone, rows)
    added = max(cost for name, cost in rows.items() if "with" in name) - counting
    print(f"  following causes adds {100 * added / alone:.1f}%" +
          (f" (target: at most {target}%)" if target else ""))
    crypto = sum(row.ns for row in ledger)
    print(f"  crypto time: {crypto / sum(row.ops for row in ledger):.0f} a request" +
          (f", {100 * crypto / workers:.0f}% of the workers' runtime" if target else ""))


def dm_crypt():
    """On a RAM disk, which costs least and so shows our share at its largest."""
    pai.run("modprobe brd rd_nr=1 rd_size=8192 && modprobe dm_crypt")
    table = f"0 16384 crypt aes-xts-plain64 {KEY.hex()} 0 /dev/ram0 0"
    with mapped(f"dmsetup create tested --table '{table}'") as name:
        disk = os.open(name, os.O_RDWR | os.O_DIRECT)
        for kib in 4, 64:
            buffer = mmap.mmap(-1, kib << 10)
            for verb, call, way in ("write", os.pwritev, "en"), ("read", os.preadv, "de"):
                compare(f"dm-crypt: a direct {verb} of {kib} KiB, in sectors of 512 bytes",
                        functools.partial(call, disk, [buffer], 0),
                        f"vmlinux:crypto_skcipher_{way}crypt", 2)
        os.close(disk)
    pai.load_kwork()
    print("  a bare request of 512 bytes takes "
          f"{cost(lambda: pai.kwork('xts(aes)', 'encrypt', 100, 512)) / 100:.0f}, with its set-up")


@contextlib.contextmanager
def stream(network):
    with tunnels.connection(network) as (client, server):
        def step():
            client.sendall(bytes(32768))
            assert len(reader.read(32768)) == 32768

        reader = server.makefile("rb")
        yield step


def tunnel(name, set_up, network, hook, target):
    with tunnels.link():
        set_up()
        with tunnels.datagrams(network) as exchange:
            compare(f"{name}: a datagram of 1,300 bytes, and its answer",
                    functools.partial(exchange, 1, 1300), hook, target)
        with stream(network) as step:
            compare(f"{name}: 32 KiB over TCP", step, hook, target)


os.environ["DM_DISABLE_UDEV"] = "1"
pai.run("modprobe aesni_intel")
pai.insmod()
dm_crypt()
tunnel("WireGuard", tunnels.set_up_wireguard, "10.0.1",
       "libchacha20poly1305:chacha20poly1305_encrypt_sg_inplace", 3)
tunnel("IPsec", tunnels.set_up_esp, "10.0.0", "crypto_aead_encrypt", None)
