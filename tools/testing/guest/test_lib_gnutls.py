# SPDX-License-Identifier: GPL-2.0
"""GnuTLS, with its own assembly and without: calls, handshakes, records and real programs."""
import socket
import subprocess

import pytest

import fleet
import kernels
import libraries
import pai
import services
from feeding import SYSTEM
from nettles import BUILDS, declared, environment, found, gaps, parameters

PLAIN = "GNUTLS_CPUID_OVERRIDE=0x1"
CLASSICAL = "classical-handshake", None
TOOLS = kernels.needs("the programs of scripts/packages/tools")
NEW = "NORMAL:-CIPHER-ALL:+AES-256-GCM:-GROUP-ALL:+GROUP-X25519"
OLD = "NORMAL:-VERS-TLS1.3:-CIPHER-ALL:+{}:-GROUP-ALL:+GROUP-SECP384R1"


def both_ways(command):
    return f"{command} && {PLAIN} {command}"


def handshakes(report, *keys):
    return sorted((tuple(row[key] for key in keys) for row in report["protocols"]), key=str)


@BUILDS
def test_each_call_counts_once_accelerated_or_not(build):
    env, command = environment(build), both_ways("gnutls-work calls")
    report = libraries.inventory(f"{command} && gnutls-work self-tests", env=env)
    assert libraries.counts(report) == declared(command, env=env)
    assert gaps(report) == []
    assert parameters(report, "AES_CBC_DEC", "key_bits") == {(192,)}
    assert parameters(report, "AES_GCM_ENC", "key_bits") == {(128,), (256,)}
    assert parameters(report, "AES_XTS_ENC", "key_bits") == {(128,)}
    for name in "KEYGEN", "SIGN", "VERIFY", "ENC", "DEC":
        assert parameters(report, f"RSA_{name}", "key_bits") == {(1024,)}
    for name in "ECDH_KEYGEN", "ECDSA_SIGN", "ECDSA_VERIFY":
        assert parameters(report, name, "key_bits", "curve") == {(384, "P-384")}
    assert parameters(report, "SHA1", "purpose") == {("digest",), ("signature",)}
    assert parameters(report, "HMAC_SHA384", "purpose") == {("MAC",), ("KDF",)}
    assert [(row["kdf"], row["cost"], row["derivations"]) for row in report["kdfs"]] == [
        ("PBKDF2", 5, 2)]


@BUILDS
def test_handshakes_and_records_on_sockets_that_do_not_block(build):
    env = environment(build)
    command = both_ways(f"gnutls-work tls {NEW} {OLD.format('AES-128-GCM')}")
    report = libraries.inventory(command, env=env)
    counts, records = libraries.counts(report), declared(command, env=env)
    assert {name: counts[name] for name in records} == records and len(records) == 2
    assert (found(report), gaps(report)) == ({CLASSICAL}, [])
    # TLS 1.3 has a key exchange even when it resumes. Each certificate is signed too.
    assert {name: counts[name][0] for name in (
        "X25519", "ECDH", "ED25519_SIGN", "ED25519_VERIFY", "AES_CBC_DEC")} == dict(
        X25519=8, ECDH=4, ED25519_SIGN=8, ED25519_VERIFY=4, AES_CBC_DEC=4)
    assert parameters(report, "AES_GCM_DEC", "key_bits") == {(128,), (256,)}
    expected = [(*kind, role, None if resumed else "ed25519",
                 256 if role == "server" and not resumed else None, 2, resumed)
                for kind in (("1.3", "TLS_AES_256_GCM_SHA384", "x25519"),
                             ("1.2", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "secp384r1"))
                for role in ("client", "server") for resumed in (0, 2)]
    assert handshakes(report, "version", "cipher_suite", "group", "role", "signature", "key_bits",
                      "handshakes", "resumed") == sorted(expected, key=str)
    assert {(user["port"], *user["peers"]) for row in report["protocols"]
            for user in row["users"]} == {(4433, "127.0.0.1")}


@pytest.mark.slow
@pytest.mark.parametrize("cipher", ["AES-128-CBC", "CHACHA20-POLY1305", "AES-128-CCM"])
def test_older_records_count_the_same_accelerated_or_not(cipher):
    command = f"gnutls-work tls {OLD.format(cipher)}"
    own, plain = (libraries.counts(libraries.inventory(f"{how} {command}")) for how in ("", PLAIN))
    name = cipher.replace("-128", "").replace("-", "_")
    # A number that begins with a zero byte is hashed without it.
    assert ({key: ops for key, (ops, _) in own.items()} ==
            {key: ops for key, (ops, _) in plain.items()})
    assert own[f"{name}_ENC"] == plain[f"{name}_ENC"]
    # Two handshakes, each with a Finished and some data both ways; CBC also seals the ticket.
    assert own[f"{name}_DEC"][0] == 8 + (name == "AES_CBC")


@TOOLS
@pytest.mark.slow
def test_wget_from_a_sound_server_raises_no_alarm():
    with services.nginx(1) as server:
        report = libraries.inventory(
            "wget -qO- --ca-certificate=localhost.pem https://localhost:8443/",
            cwd=server.directory)
    assert (found(report), gaps(report)) == ({CLASSICAL}, [])
    [row] = report["protocols"]
    assert row.items() >= dict(version="1.3", role="client", handshakes=1, resumed=0,
                               signature="ecdsa_secp256r1_sha256").items()
    assert [(user["executable"], user["port"]) for user in row["users"]] == [
        ("/usr/bin/wget", 8443)]


def certify(directory, bits, digest):
    (directory / "template").write_text('cn = localhost\nserial = 1\nexpiration_days = 1\n')
    return (f"certtool --generate-privkey --rsa --bits {bits} --outfile key 2>/dev/null && "
            f"certtool --generate-self-signed --load-privkey key --template template "
            f"--hash {digest} --outfile certificate 2>/dev/null && "
            "certtool -i --infile certificate >/dev/null")


@pytest.mark.slow
@TOOLS
@pytest.mark.parametrize("bits, digest, weak", [
    (2048, "SHA256", set()),
    (1024, "SHA1", {("short-key", "RSA_KEYGEN"), ("short-key", "RSA_SIGN"),
                    ("weak-certificate", "SHA1")})])
def test_certtool_is_judged_by_its_certificate_not_by_its_key_ids(bits, digest, weak, tmp_path):
    report = libraries.inventory(certify(tmp_path, bits, digest), cwd=tmp_path)
    assert (found(report), gaps(report)) == (weak, [])
    assert ("fingerprint",) in parameters(report, "SHA1", "purpose")


def listens(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@pytest.mark.slow
@TOOLS
def test_an_old_protocol_between_gnutls_serv_and_gnutls_cli(tmp_path):
    priority = "NORMAL:-VERS-ALL:+VERS-TLS1.0:-KX-ALL:+DHE-RSA:-GROUP-ALL:+GROUP-FFDHE2048"
    pai.run(certify(tmp_path, 2048, "SHA256"), cwd=tmp_path)
    with subprocess.Popen(["gnutls-serv", "-q", "-p", "4434", "--x509keyfile", "key", "--priority",
                           priority, "--x509certfile", "certificate"], cwd=tmp_path) as server:
        try:
            fleet.until(lambda: listens(4434), "gnutls-serv")
            report = libraries.inventory(f"gnutls-cli --insecure --priority {priority} -p 4434 "
                                         "127.0.0.1 </dev/null >/dev/null", "-a")
        finally:
            server.kill()
    assert handshakes(report, "role", "version", "group", "key_type", "key_bits",
                      "handshakes") == [("client", "1.0", "ffdhe2048", None, None, 1),
                                        ("server", "1.0", "ffdhe2048", "RSA", 2048, 1)]
    assert parameters(report, "DH", "key_bits") == {(2048,)}
    assert {rule for rule, _ in found(report)} == {"old-protocol"}


@pytest.mark.slow
@BUILDS
def test_it_starts_as_it_does_alone_when_asked_for_fips_mode(build):
    report = libraries.inventory("GNUTLS_FORCE_FIPS_MODE=1 gnutls-work repeat 3",
                                 env=environment(build))
    assert (libraries.counts(report), gaps(report)) == ({"AES_GCM_ENC": (3, 192)}, [])


@pytest.mark.parametrize("old, new, reason", [
    (b"AES-256-CCM-8\0", b"AES-256-CCM-9\0", "its layout does not check out"),
    pytest.param(b"_gnutls_decrypt\0", b"_gnutls_decrypx\0", "_gnutls_decrypt was not found",
                 marks=pytest.mark.slow),
    pytest.param(b"Enabled GnuTLS 3.8", b"Enabled GnuTLS 3.9", "only 3.7 and 3.8",
                 marks=pytest.mark.slow)], ids=["layout", "function", "version"])
def test_a_build_that_does_not_check_out_is_a_gap(old, new, reason, tmp_path):
    real = (SYSTEM / "libgnutls.so.30").read_bytes()
    (tmp_path / "libgnutls.so.30").write_bytes(real.replace(old, new))
    report = libraries.inventory(f"LD_LIBRARY_PATH={tmp_path} gnutls-work tls {NEW}")
    assert {name.removeprefix("HMAC_") for name in libraries.counts(report)} == {
        "SHA1", "SHA256", "SHA384", "SHA3_512"}
    assert found(report) == set()
    assert any(reason in said for _, said in gaps(report))
