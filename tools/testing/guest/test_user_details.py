# SPDX-License-Identifier: GPL-2.0
"""What decides strength: parameters, purposes and handshakes, and the verdict that follows."""
import json
import os
import shlex
import socket
import ssl
import threading

import pytest

import fleet
import kernels
import pai
import services
from feeding import OLD, SYSTEM, Worker

N = 3
BOTH = pytest.mark.parametrize(
    "directory", [SYSTEM, pytest.param(OLD, marks=pytest.mark.slow)], ids=["3.5", "3.0"])


def gate(command, **options):
    """The status under --fail-on weak, and the report."""
    result = pai.run(f"paicrypt inventory --json --fail-on weak -- sh -ec {shlex.quote(command)}",
                     check=False, **options)
    report = json.loads(result.stdout)
    assert report["command_status"] == 0, result.stderr
    return result.returncode, report


def found(report):
    return {(finding["rule"], each["algorithm"]) for finding in report["findings"]
            for each in finding["evidence"]}


def unexpected(report):
    return [gap for gap in report["not_covered"] if not gap["expected"]]


def report_of_orders(directory, orders, path, command="ssl-work"):
    with Worker(directory, command) as worker, \
            fleet.watching(f"inventory --pid {worker.pid} --json -o {path}/report"):
        for order in orders:
            worker.prepare(order)
            worker.ask("", "done")
    report = json.loads((path / "report").read_text())
    assert unexpected(report) == []
    return report


def parameters(report, algorithm, *keys):
    return {tuple(each[key] for key in keys) for row in report["algorithms"]
            if row["algorithm"] == algorithm for each in row["parameters"]}


@kernels.needs("the programs of scripts/packages/tools")
def test_a_sound_connection_passes():
    with services.nginx(1) as server:
        status, report = gate(
            "curl -sSk --capath . https://127.0.0.1:8443/ >/dev/null; openssl s_client -quiet "
            "-no_ign_eof -CAfile localhost.pem -verify_return_error 127.0.0.1:8443 </dev/null",
            cwd=server.directory)
    assert (status, found(report), unexpected(report)) == (0, set(), [])
    assert parameters(report, "SHA1", "purpose") == {("fingerprint",)}
    assert parameters(report, "X25519", "purpose") == {("hybrid",)}
    [row] = report["protocols"]
    assert row.items() >= dict(
        protocol="TLS", version="1.3", role="client", cipher_suite="TLS_AES_256_GCM_SHA384",
        group="X25519MLKEM768", signature="ecdsa_secp256r1_sha256", peer_key_bits=256,
        handshakes=2, resumed=0).items()
    assert sorted((user["executable"], user["port"], user["peers"]) for user in row["users"]) == [
        ("/usr/bin/curl", None, []), ("/usr/bin/openssl", 8443, ["127.0.0.1"])]


def test_each_weakness_fails_the_gate():
    status, report = gate(
        "KEY_BITS=512 ssl-work sign-message RSA:RSA-SHA256 1 8; "
        "echo | openssl enc -provider legacy -rc2-ecb -K 00 -out /dev/null; "
        "ssl-work sign-message EC:ECDSA-SHA1 1 8; ssl-work seal SM2 1 8")
    assert status == 3
    assert found(report) == {
        ("short-key", "RSA_KEYGEN"), ("short-key", "RSA_SIGN"), ("weak-cipher", "RC2_ENC"),
        ("weak-signature", "SHA1"), ("classical-key-exchange", "SM2_ENC"),
        ("classical-key-exchange", "SM2_DEC")}


@pytest.mark.slow
@pytest.mark.parametrize("command, status", [
    ("KEY_BITS=1024 ssl-work sign RSA:SHA256 1 8", 3),
    ("KEY_BITS=2048 ssl-work sign RSA:SHA256 1 8", 0),
    ("KEY_BITS=2048 ssl-work sign-message RSA:RSA-SHA1 1 8", 3),
    ("KEY_BITS=2048 ssl-work sign-message DSA:DSA-SHA1 1 8", 3),
    ("openssl genpkey -algorithm ed25519 -out /dev/null", 0),
    ("ssl-work seal SM2 1 8", 0),
    ("ssl-work mac HMAC:SHA1 1 8", 0),
    ("openssl dgst -sha1 /dev/null", 3),
])
def test_the_gate(command, status):
    got, report = gate(command)
    assert got == status, (found(report), unexpected(report))


@BOTH
def test_parameters_purposes_and_costs(directory, tmp_path):
    report = report_of_orders(directory, [f"{order} {N} 32" for order in (
        "sign RSA:SHA384", "derive EC", "derive DH", "sign ED448", "encrypt AES-192-GCM",
        "encrypt AES-128-XTS", "digest MD5", "kdf PBKDF2", "kdf SCRYPT")], tmp_path)
    sizes = "key_bits", "curve", "strength_bits"
    assert parameters(report, "RSA_SIGN", *sizes) == {(1024, None, 80)}
    assert parameters(report, "ECDH", *sizes) == {(256, "P-256", 128)}
    assert parameters(report, "DH", *sizes) == {(2048, None, 112)}
    assert parameters(report, "ED448_SIGN", *sizes) == {(448, "Ed448", 224)}
    assert parameters(report, "AES_GCM_ENC", "key_bits") == {(192,)}
    assert parameters(report, "AES_XTS_ENC", "key_bits") == {(128,)}
    assert parameters(report, "SHA384", "purpose") == {("signature",)}
    assert parameters(report, "MD5", "purpose") == {("digest",)}
    assert parameters(report, "HMAC_SHA256", "purpose") == {("KDF",)}
    # A worker does each order once before it is ready.
    assert {(row["kdf"], row["cost"], row["memory_kib"], row["derivations"])
            for row in report["kdfs"]} == {("PBKDF2", 3, None, N + 1), ("scrypt", 16, 2, N + 1)}
    assert [(each["caller"], each["count"]) for finding in report["findings"]
            for each in finding["evidence"] if each["algorithm"] == "MD5"] == [
        ("known_evp_caller", N + 1)]


def test_post_quantum_sets(tmp_path):
    report = report_of_orders(SYSTEM, [f"{order} 1 32" for order in (
        "kem ML-KEM-512", "kem ML-KEM-1024", "sign ML-DSA-65", "kdf ARGON2ID")], tmp_path)
    for name in "KEYGEN", "ENCAP", "DECAP":
        assert parameters(report, f"ML_KEM_{name}", "parameter_set") == {
            ("ML-KEM-512",), ("ML-KEM-1024",)}
    assert parameters(report, "ML_DSA_SIGN", "parameter_set") == {("ML-DSA-65",)}
    assert [(row["kdf"], row["cost"], row["memory_kib"]) for row in report["kdfs"]] == [
        ("Argon2id", 3, 16)]
    assert report["findings"] == []


@BOTH
def test_handshakes_without_a_socket(directory, tmp_path):
    report = report_of_orders(directory, [f"handshake {suite} {N} 0" for suite in (
        "TLS_AES_128_GCM_SHA256", "ECDHE-ECDSA-AES256-GCM-SHA384")], tmp_path)
    group = "X25519MLKEM768" if directory == SYSTEM else "x25519"
    assert {(row["version"], row["cipher_suite"], row["group"], row["role"], row["handshakes"],
             row["users"][0]["port"]) for row in report["protocols"]} == {
        (*kind, role, N + 2, None) for role in ("client", "server")
        for kind in (("1.3", "TLS_AES_128_GCM_SHA256", group),
                     ("1.2", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "x25519"))}


@pytest.mark.slow
def test_peers_are_bounded_and_resumptions_are_told_apart(tmp_path):
    services.certify(tmp_path, "own")
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl._create_unverified_context()
    server.load_cert_chain(tmp_path / "own.pem", tmp_path / "own.key")
    peers, session = [f"127.0.0.{number}" for number in range(2, 42)], None

    def serve():
        for _ in peers:
            with server.wrap_socket(listener.accept()[0], server_side=True) as connection:
                connection.send(b"x")

    with socket.create_server(("127.0.0.1", 8440)) as listener, \
            fleet.watching(f"inventory --pid {os.getpid()} --json -o {tmp_path}/report"):
        threading.Thread(target=serve, daemon=True).start()
        for peer in peers:
            with client.wrap_socket(socket.create_connection(("127.0.0.1", 8440), None, (peer, 0)),
                                    session=session) as connection:
                assert connection.recv(1) == b"x"
                session = connection.session
    rows = [row for row in json.loads((tmp_path / "report").read_text())["protocols"]
            if row["role"] == "server"]
    assert [(row["handshakes"], row["resumed"]) for row in rows] == [(39, 39), (1, 0)]
    resumed, full = (row["users"][0] for row in rows)
    assert (full["port"], full["peers"], full["more_peers"]) == (8440, peers[:1], False)
    assert resumed["more_peers"] and set() < set(resumed["peers"]) < set(peers[1:])
