# SPDX-License-Identifier: GPL-2.0
"""WireGuard, IPsec ESP and kernel TLS between two namespaces, against their own figures."""
import json
from unittest.mock import ANY

import pytest

import kernels
import pai
import tunnels
from meter import Meter
from tunnels import CBC, ENDS, GCM, connection, datagrams, set_up_esp, set_up_tls, set_up_wireguard


@pytest.fixture(autouse=True)
def link():
    kernels.need("tunnels")
    with tunnels.link():
        yield


def sent(interface):
    """Packets and bytes, of both ends together."""
    figures = [json.loads(pai.run(f"ip -n {end} -j -s link show {interface}").stdout)
               [0]["stats64"]["tx"] for end in ENDS]
    return tuple(sum(figure[unit] for figure in figures) for unit in ("packets", "bytes"))


@pytest.mark.core
def test_wireguard():
    set_up_wireguard()
    with datagrams("10.0.1") as exchange, Meter() as meter:
        with meter.moved() as handshake:
            exchange(1, 996)
        with meter.moved() as traffic:
            exchange(50, 996)

        # Noise IK: each end makes a key and three secrets, and three fields are sealed.
        meter.check("handshake", handshake, {
            "X25519_KEYGEN": (2, ANY), "X25519": (6, ANY),
            "CHACHA20_POLY1305_ENC": (5, 32 + 12 + 2048),
            "CHACHA20_POLY1305_DEC": (5, 32 + 12 + 2048)})
        meter.check("traffic", traffic, {"CHACHA20_POLY1305_ENC": (100, 100 * 1024),
                                         "CHACHA20_POLY1305_DEC": (100, 100 * 1024)})
        # Messages of 148 and 92 bytes shake hands; one of data adds 32. A keepalive has no more.
        packets, size = sent("tunnel")
        assert packets >= 2 + 102 and size - 148 - 92 - 32 * (packets - 2) == 102 * 1024


@pytest.mark.parametrize("rightward, leftward, counters", [
    # Extended sequence numbers move the request by a few bytes, within the same memory.
    pytest.param(GCM, f"{GCM} flag esn replay-window 32", {"AES_GCM_ENC": 1, "AES_GCM_DEC": 1},
                 id="gcm", marks=pytest.mark.core),
    pytest.param(CBC, CBC, {"AES_CBC_ENC": 1, "AES_CBC_DEC": 1, "HMAC_SHA1": 2}, id="cbc-sha1"),
])
def test_esp(rightward, leftward, counters):
    """UDP's header, 1014 bytes and ESP's trailer are 1024 bytes of plaintext."""
    set_up_esp(rightward, leftward)
    with datagrams("10.0.0") as exchange, Meter() as meter:
        with meter.moved() as counts:
            exchange(50, 1014)
        packets = sent("wire")[0]
        assert packets == 100
        meter.check("traffic", counts, {name: (each * packets, each * packets * 1024)
                                        for name, each in counters.items()})


def test_kernel_tls():
    """Each send is a record. TLS 1.3 encrypts a byte more, for the record's type."""
    pai.run("modprobe tls")
    with Meter() as meter:
        for version, cipher, secrets, counter, size in (
                (0x303, 51, 8 + 16 + 4 + 8, "AES_GCM", 1000),
                (0x304, 54, 12 + 32 + 8, "CHACHA20_POLY1305", 1001)):
            with connection() as (client, server):
                set_up_tls(client, server, version, cipher, secrets)
                with meter.expect(counter, {f"{counter}_ENC": (40, 40 * size),
                                            f"{counter}_DEC": (40, 40 * size)}):
                    for _ in range(40):
                        client.sendall(bytes(1000))
                        assert server.recv(2000) == bytes(1000)
