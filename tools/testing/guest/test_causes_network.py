# SPDX-License-Identifier: GPL-2.0
"""Sent traffic's crypto is its sender's. Received traffic has its interface, and no more."""
import contextlib
import json
import os
import socket

import pytest

import kernels
import pai
import tunnels
from causes import CGROUPS, inside, ledger
from events import Event
from tunnels import connection, datagrams, ip, new_socket


@pytest.fixture(autouse=True)
def link():
    kernels.need("tunnels")
    with tunnels.link():
        yield
    # Or it would be a gap in every later report.
    if not kernels.has("WireGuard's encrypt_packet()"):
        pai.run("modprobe -r wireguard")


def netns(end):
    return os.stat(f"/run/netns/{end}").st_ino


def send(tenant, client, count):
    with inside(tenant):
        for _ in range(count):
            client.send(bytes(1000))


def two_senders(cgroup, end, address):
    """Their sockets were made outside their cgroups."""
    with new_socket("right", socket.SOCK_DGRAM) as server, \
            new_socket(end, socket.SOCK_DGRAM) as one, new_socket(end, socket.SOCK_DGRAM) as two:
        server.bind((address, 9))
        one.connect((address, 9))
        with ledger() as rows:
            send(cgroup("one"), one, 30)
            with inside(cgroup("two")):
                for _ in range(10):
                    two.sendto(bytes(1000), (address, 9))
            for _ in range(40):
                server.recv(2000)
    return rows


def set_up(kind):
    """Returns the far end's address, the interface and the counter."""
    if kind == "esp":
        tunnels.set_up_esp()
        return "10.0.0.2", "wire", "AES_GCM"
    kernels.need("WireGuard's encrypt_packet()")
    tunnels.set_up_wireguard()
    with datagrams("10.0.1") as exchange:
        exchange(1, 100)
    return "10.0.1.2", "tunnel", "CHACHA20_POLY1305"


def check(rows, interface, counter):
    """A keepalive has no bytes."""
    rows[:] = [row for row in rows if row.bytes or not row.ops]
    assert rows.work("cgroup", "device", "netns", prefix=counter) == {
        ("one", interface, netns("left"), f"{counter}_ENC"): 30,
        ("two", interface, netns("left"), f"{counter}_ENC"): 10,
        (None, interface, netns("right"), f"{counter}_DEC"): 40}
    assert all(any(row.ns for row in rows if row.netns == netns(end)) for end in tunnels.ENDS)


@pytest.mark.core
@pytest.mark.parametrize("kind", ["wireguard", "esp"])
def test_two_senders(cgroup, kind):
    address, interface, counter = set_up(kind)
    check(two_senders(cgroup, "left", address), interface, counter)


@pytest.mark.parametrize("kind", ["wireguard", "esp"])
def test_containers_behind_a_veth(cgroup, kind):
    """Their packets have lost their sockets by the time that the host encrypts them."""
    inner, gateway = "10.0.1.9", "10.0.3.1"
    if kind == "esp":
        for end, way in ("left", "out"), ("right", "in"):
            ip(end, "xfrm state add src 10.0.0.1 dst 10.0.0.2 proto esp spi 300 mode tunnel "
               + tunnels.GCM, f"xfrm policy add src {inner} dst 10.0.0.2 dir {way} "
               "tmpl src 10.0.0.1 dst 10.0.0.2 proto esp mode tunnel")
        ip("right", f"route add {inner} via 10.0.0.1")
    address, interface, counter = ("10.0.0.2", "wire", "AES_GCM") if kind == "esp" else set_up(kind)
    pai.run("ip netns add pod && ip link add eth netns pod address 2:0:0:0:1:1 type veth "
            "peer pod netns left address 2:0:0:0:1:2 && "
            "ip netns exec left sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'")
    try:
        ip("left", f"address add {gateway}/32 dev pod", "link set pod up",
           f"route add {inner} dev pod")
        ip("pod", f"address add {inner}/32 dev eth", "link set eth up",
           f"route add default via {gateway} dev eth onlink",
           f"neighbour add {gateway} lladdr 2:0:0:0:1:2 dev eth")
        check(two_senders(cgroup, "pod", address), interface, counter)
    finally:
        pai.run("ip netns del pod")


def test_work_without_a_cause_stays_with_its_worker():
    set_up("wireguard")
    with datagrams("10.0.1") as exchange, contextlib.ExitStack() as stack:
        opened = [stack.enter_context(Event("CHACHA20_POLY1305_DEC", cgroup=CGROUPS, cpu=cpu,
                                            caused=1, bytes=1)) for cpu in range(os.cpu_count())]
        exchange(5, 996)
        assert sum(event.read() for event in opened) == 10 * 1024


def test_a_subsystem_that_lacks_a_function_is_a_gap():
    """As where clang has inlined it."""
    tunnels.set_up_wireguard()
    with pai.tampered(b"encrypt_packet", b"encrypt_packeX"):
        report = json.loads(pai.run("paicrypt inventory -k --json -- true").stdout)
        assert "wireguard failed" in (pai.PMU / "causes").read_text()
    assert [(gap["kind"], gap["subject"]) for gap in report["not_covered"]
            if not gap["expected"]] == [("cause", "wireguard")]


def test_tcp_sends_from_softirqs_too(cgroup):
    tunnels.set_up_esp()
    tenant = cgroup("one")
    with connection() as (client, server), ledger() as rows:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        with inside(tenant):
            client.sendall(bytes(200000))
        assert len(server.makefile("rb").read(200000)) == 200000
    sent = [row for row in rows if row.netns == netns("left") and row.cgroup]
    assert {row.cgroup for row in sent} == {tenant.stat().st_ino}
    assert sum(row.bytes for row in sent) > 200000
    assert len({row.runner for row in sent}) > 1


def test_kernel_tls(cgroup):
    pai.run("modprobe tls")
    with connection() as (client, server):
        tunnels.set_up_tls(client, server)
        with ledger() as rows:
            send(cgroup("one"), client, 20)
            with inside(cgroup("two")):
                assert len(server.makefile("rb").read(20000)) == 20000
    assert rows.work("cgroup", "device", "netns") == {
        ("one", "wire", netns("left"), "AES_GCM_ENC"): 20,
        ("two", "wire", netns("right"), "AES_GCM_DEC"): 20}
    assert all(any(row.ns for row in rows if row.netns == netns(end)) for end in tunnels.ENDS)
