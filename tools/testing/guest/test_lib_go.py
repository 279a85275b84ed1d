# SPDX-License-Identifier: GPL-2.0
"""Go programs: go-work prints the counts that its work must come to."""
import json
import os
import shlex
import shutil
import signal

import pytest

import fleet
import kernels
import libraries
import pai
import services
from feeding import Feed
from watched import alone, counted, named, outcome, started

SLOW = pytest.mark.slow
TOOLS = kernels.needs("the programs of scripts/packages/tools")
BUILDS = pytest.mark.parametrize("build", ["1.24"] + [
    pytest.param(build, marks=[SLOW, TOOLS]) for build in "pie cgo 1.19 1.22 1.26 1.27".split()])
CADDYFILE = """{
    admin off
    auto_https disable_redirects
    skip_install_trust
}
https://localhost:8445 {
    tls %s
    respond hello
}
"""


def program(build="1.24"):
    return libraries.SAMPLES / f"go-{build}" / "go-work"


def since(build, minor):
    return not build.startswith("1.") or int(build[2:]) >= minor


def gaps(report):
    return [gap["reason"] for gap in report["not_covered"] if not gap["expected"]]


def work(build, orders, directory):
    """The report, and the counts that the program expects."""
    report = libraries.inventory(f"{program(build)} {orders} >expected && cat expected",
                                 cwd=directory)
    assert gaps(report) == []
    expected = json.loads((directory / "expected").read_text())
    return report, {name: tuple(count) for name, count in expected.items()}


def parameters(report, algorithm, *keys):
    return {tuple(each[key] for key in keys) for row in report["algorithms"]
            if row["algorithm"] == algorithm for each in row["parameters"]}


def rules(report):
    return {finding["rule"] for finding in report["findings"] if finding["level"] == "weak"}


@BUILDS
def test_each_request_counts_once(build, tmp_path):
    report, expected = work(build, "symmetric keys kdfs", tmp_path)
    assert libraries.counts(report) == expected
    for name, bits in dict(AES_GCM_DEC=192, AES_CBC_ENC=192, AES_CTR_ENC=192, AES_CFB_DEC=192,
                           AES_XTS_ENC=128, DES3_CBC_ENC=168, RSA_KEYGEN=1024, RSA_SIGN=1024,
                           RSA_VERIFY=1024, RSA_ENC=1024, RSA_DEC=1024, DSA_SIGN=9).items():
        assert parameters(report, name, "key_bits") == {(bits,)}, name
    for name in "ECDSA_SIGN", "ECDSA_VERIFY":
        assert parameters(report, name, "curve", "key_bits") == {("P-256", 256), ("P-384", 384)}
    if since(build, 20):
        assert parameters(report, "ECDH", "curve") == {("P-256",), ("P-384",), ("P-521",)}
    if since(build, 24):
        assert parameters(report, "ML_KEM_ENCAP", "parameter_set") == {
            ("ML-KEM-768",), ("ML-KEM-1024",)}
    assert parameters(report, "HMAC_SHA384", "purpose") == {("MAC",), ("KDF",)}
    assert {(row["kdf"], row["cost"], row["memory_kib"]) for row in report["kdfs"]} == {
        ("PBKDF2", 11, None), ("scrypt", 64, 16), ("bcrypt", 4, None), ("Argon2id", 3, 16),
        *[("PBKDF2", 7, None)] * since(build, 24)}
    # The program is stripped.
    assert '"main.digest"' in json.dumps(report["findings"])


@BUILDS
def test_counts_are_exact_while_stacks_grow(build):
    command = f"{program(build)} grow 800"
    expected = alone(command)
    with Feed(f"--lib {program(build)}"), counted("MD5") as counts:
        assert outcome(command) == expected
    assert counts == {"MD5": 800}


@BUILDS
def test_handshakes(build, tmp_path):
    report, expected = work(build, "tls", tmp_path)
    assert libraries.counts(report)["ECDSA_SIGN"] == expected["ECDSA_SIGN"]
    assert rules(report) == set()
    found = {}
    for row in report["protocols"]:
        key = row["version"], row["role"], row["cipher_suite"]
        before = found.get(key, (0, 0))
        found[key] = before[0] + row["handshakes"], before[1] + row["resumed"]
        assert [(user["port"], user["peers"]) for user in row["users"]] == [(8444, ["127.0.0.1"])]
        if row["role"] == "client":
            assert row["peer_key_bits"] == 384
    assert found == {(version, role, suite): (3, 2) for role in ("client", "server")
                     for version, suite in [("1.3", "TLS_AES_128_GCM_SHA256"),
                                            ("1.2", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA")]}
    assert {row["group"] for row in report["protocols"]} - {None} == (
        {"X25519MLKEM768", "secp384r1"} if since(build, 24) else {"x25519"})


@pytest.mark.parametrize("build", [pytest.param("1.24", marks=pytest.mark.core),
                                   pytest.param("cgo", marks=[SLOW, TOOLS]),
                                   pytest.param("1.27", marks=[SLOW, TOOLS])])
def test_a_program_that_verifies_its_code_is_left_alone(build):
    command = f"{program(build)} repeat 5"
    verifying = [f"GODEBUG=x=1,fips140={mode} {command}" for mode in ("on", "debug")]
    expected = [alone(each) for each in verifying]
    with Feed(f"--lib {program(build)}") as feed, counted("MD5") as counts:
        assert [outcome(each) for each in verifying] == expected
        assert outcome(f"GODEBUG=fips140=off {command}") == expected[0]
        assert {gap["command"] for gap in named(feed.stop(), "verify its own")} == {"go-work"}
    assert counts == {"MD5": 5}


@SLOW
def test_it_is_left_alone_by_probes_that_come_later():
    [reason] = gaps(libraries.inventory(f"GODEBUG=fips140=on {program()} repeat 5"))
    assert "verify its own" in reason
    with counted("MD5") as counts, started(f"env GODEBUG=fips140=on {program()} wait") as shy, \
            started(f"{program()} wait") as other, Feed() as feed:
        for process in shy, other:
            print(file=process.stdin)
            assert process.stdout.readline() == "done\n"
        assert [gap["pid"] for gap in named(feed.stop(), "verify its own")] == [shy.pid]
    assert counts == {"MD5": 5}


@SLOW
@TOOLS
@pytest.mark.parametrize("build, word", [("fips", "verify its own"), ("inlined", "inlined")])
def test_a_build_that_cannot_be_counted_is_named(build, word):
    [reason] = gaps(libraries.inventory(f"{program(build)} repeat 5"))
    assert word in reason


def test_a_layout_that_does_not_check_out_is_not_probed(tmp_path):
    code = program().read_bytes()
    assert b"\x05is224" in code
    (tmp_path / "changed").write_bytes(code.replace(b"\x05is224", b"\x05is225"))
    shutil.copymode(program(), tmp_path / "changed")
    report = libraries.inventory(f"{tmp_path}/changed repeat 5")
    [reason] = gaps(report)
    assert "unknown layout" in reason and libraries.counts(report) == {}


@SLOW
@TOOLS
@pytest.mark.parametrize("key, weak", [("rsa:1024", {"short-key"}), ("rsa:2048", set()),
                                       ("internal", set())])
def test_caddy_from_its_start(key, weak, tmp_path):
    if key != "internal":
        services.certify(tmp_path, "localhost", key, "-addext subjectAltName=DNS:localhost")
    (tmp_path / "Caddyfile").write_text(
        CADDYFILE % (key if key == "internal" else "localhost.pem localhost.key"))
    client = ("import ssl, socket; context = ssl._create_unverified_context(); "
              "context.set_ciphers('DEFAULT@SECLEVEL=0'); context.wrap_socket("
              "socket.create_connection(('127.0.0.1', 8445)), server_hostname='localhost')")
    with open(tmp_path / "log", "w") as log, \
            fleet.watching(f"inventory --lib /usr/bin/caddy --exclude 'python*' --json "
                           f"-o {tmp_path}/report"), \
            services.serving(["caddy", "run"], signal.SIGTERM, cwd=tmp_path, stderr=log,
                             env={**os.environ, "HOME": str(tmp_path)}):
        fleet.until(lambda: not outcome(f"python3 -c {shlex.quote(client)}")[0], "Caddy")
    report = json.loads((tmp_path / "report").read_text())
    assert rules(report) == weak
    assert [gap for gap in gaps(report) if "caddy" in gap] == []
    [row] = report["protocols"]
    assert (row["role"], row["version"], row["users"][0]["port"]) == ("server", "1.3", 8445)


@TOOLS
def test_debians_programs_can_be_counted():
    paths = {f"/usr/bin/{name}" for name in ("caddy", "prometheus-node-exporter")}
    mapper = ("import mmap, sys; held = [mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, 5) "
              "for file in list(map(open, sys.argv[1:]))]; print('ready', flush=True); input()")
    with started(f"python3 -Sc {shlex.quote(mapper)} {' '.join(paths)} 2>/dev/null") as process:
        result = pai.run(f"paicrypt coverage --counted --json --pid {process.pid}")
    report = json.loads(result.stdout)
    assert {use["path"]: (use["library"][:7], use["reason"]) for use in report["libraries"]
            if use["path"] in paths and use["library"] != "its own"} == dict.fromkeys(
                paths, ("Go 1.24", None))
    assert "edwards25519" in result.stdout
