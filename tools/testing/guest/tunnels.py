# SPDX-License-Identifier: GPL-2.0
"""Two network namespaces, with WireGuard, IPsec or kernel TLS between them."""
import contextlib
import os
import socket
import struct

import kernels
import pai

ENDS = {"left": 1, "right": 2}
OTHER = {"left": "right", "right": "left"}
SOL_TLS, TLS_TX, TLS_RX, TCP_ULP = 282, 1, 2, 31
GCM = f"aead rfc4106(gcm(aes)) 0x{'5a' * 20} 128"
CBC = f"enc cbc(aes) 0x{'5a' * 16} auth hmac(sha1) 0x{'5a' * 20}"


def ip(end, *commands):
    return pai.run(f"ip -n {end} -batch -", input="\n".join(commands) + "\n")


def new_socket(end, kind):
    with open("/proc/self/ns/net") as home, open(f"/run/netns/{end}") as there:
        os.setns(there)
        try:
            made = socket.socket(socket.AF_INET, kind)
        finally:
            os.setns(home)
    made.settimeout(120)
    return made


@contextlib.contextmanager
def link():
    """10.0.0.1 and 10.0.0.2 on a veth pair, with neither ARP nor IPv6 to add packets."""
    pai.run("ip netns add left && ip netns add right && ip link add wire netns left "
            "address 2:0:0:0:0:1 type veth peer wire netns right address 2:0:0:0:0:2")
    for end, host in ENDS.items():
        if kernels.has("IPv6"):
            ip(end, "link set wire addrgenmode none")
        ip(end, f"address add 10.0.0.{host}/24 dev wire", "link set wire up",
           f"neighbour add 10.0.0.{3 - host} lladdr 2:0:0:0:0:{3 - host} dev wire")
    try:
        yield
    finally:
        # The kernel dismantles a namespace later; the modules are wanted free now.
        for end in ENDS:
            pai.run(f"ip -n {end} link del tunnel; ip -n {end} xfrm state flush; "
                    f"ip netns del {end}")


@contextlib.contextmanager
def datagrams(network):
    """exchange(count, size) sends that many to the right, and each of them back."""
    with new_socket("left", socket.SOCK_DGRAM) as left, \
            new_socket("right", socket.SOCK_DGRAM) as right:
        def exchange(count, size):
            for _ in range(count):
                left.sendto(bytes(size), (f"{network}.2", 7))
                right.sendto(*right.recvfrom(size))
                assert len(left.recv(size)) == size

        right.bind((f"{network}.2", 7))
        yield exchange


def set_up_wireguard():
    private = {end: pai.run("wg genkey").stdout for end in ENDS}
    for end, host in ENDS.items():
        peer = pai.run("wg pubkey", input=private[OTHER[end]]).stdout.strip()
        ip(end, "link add tunnel type wireguard", f"address add 10.0.1.{host}/24 dev tunnel")
        pai.run(f"ip netns exec {end} wg set tunnel listen-port 500 private-key /dev/stdin "
                f"peer {peer} endpoint 10.0.0.{3 - host}:500 allowed-ips 10.0.1.0/24",
                input=private[end])
        ip(end, "link set tunnel up")


def set_up_esp(rightward=GCM, leftward=GCM):
    for end, host in ENDS.items():
        ip(end, f"xfrm state add src 10.0.0.1 dst 10.0.0.2 proto esp spi 257 {rightward}",
           f"xfrm state add src 10.0.0.2 dst 10.0.0.1 proto esp spi 258 {leftward}",
           f"xfrm policy add src 10.0.0.{host} dst 10.0.0.{3 - host} dir out tmpl proto esp")


@contextlib.contextmanager
def connection(network="10.0.0"):
    with new_socket("right", socket.SOCK_STREAM) as listener, \
            new_socket("left", socket.SOCK_STREAM) as client:
        listener.bind((f"{network}.2", 0))
        listener.listen()
        client.connect(listener.getsockname())
        with listener.accept()[0] as server:
            server.settimeout(120)
            yield client, server


def set_up_tls(client, server, version=0x303, cipher=51, secrets=8 + 16 + 4 + 8):
    for end, way in ((client, TLS_TX), (server, TLS_RX)):
        end.setsockopt(socket.IPPROTO_TCP, TCP_ULP, b"tls")
        end.setsockopt(SOL_TLS, way, struct.pack(f"HH{secrets}x", version, cipher))
