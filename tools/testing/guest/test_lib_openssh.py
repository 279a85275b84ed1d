# SPDX-License-Identifier: GPL-2.0
"""OpenSSH's handshakes and its own algorithms. Its programs are the workload."""
import contextlib
import functools
import json
import re
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

import fleet
import kernels
import libraries
import pai
import services
import watched

pytestmark = kernels.needs("the programs of scripts/packages/tools")

PORT, SIZE = 2222, 4000
SYSTEM = Path("/")
BUILDS = [pytest.param(SYSTEM, id="10.0"),
          pytest.param(libraries.SAMPLES / "openssh-9.2", id="9.2", marks=pytest.mark.slow),
          # Its sshd serves nobody without a sandbox.
          pytest.param(libraries.SAMPLES / "openssh-backports", id="backports",
                       marks=[pytest.mark.slow, kernels.needs("seccomp")])]
OLD = "diffie-hellman-group14-sha1"
# The client's operations and the server's, by a word in the key exchange's name.
EXCHANGES = {
    "mlkem": ("ML_KEM_KEYGEN ML_KEM_DECAP", "ML_KEM_ENCAP"),
    "sntrup": ("SNTRUP761_KEYGEN SNTRUP761_DECAP", "SNTRUP761_ENCAP"),
    "25519": ("X25519_KEYGEN X25519",) * 2,
    "nistp": ("ECDH_KEYGEN ECDH",) * 2,
    "diffie": ("DH_KEYGEN DH",) * 2,
}
EXCHANGED = {name for ends in EXCHANGES.values() for name in " ".join(ends).split()}


@pytest.fixture
def home(tmp_path):
    pai.run("ssh-keygen -qt ed25519 -N '' -f key; mkdir -p /run/sshd", cwd=tmp_path)
    return tmp_path


@functools.cache
def offered(build, kind):
    return [name for name in pai.run(f"{build}/usr/bin/ssh -Q {kind}").stdout.split()
            if not re.search("^gss|sk-|dss|mldsa", name)]


def sshd(home, build=SYSTEM, *options):
    """It allows all that it has, and logs nothing."""
    helpers = [f"-o{option}={path}" for name, option in (("session", "SshdSessionPath"),
                                                         ("auth", "SshdAuthPath"))
               if (path := build / f"usr/lib/openssh/sshd-{name}").exists()]
    return [str(build / "usr/sbin/sshd"), "-f/dev/null", f"-h{home}/key", "-oLogLevel=QUIET",
            f"-oAuthorizedKeysFile={home}/key.pub", "-oStrictModes=no", "-oPidFile=none",
            "-oPermitRootLogin=yes", "-oHostKeyAlgorithms=*", *helpers, *options,
            *(f"-o{kind}={','.join(offered(build, kind))}"
              for kind in ("KexAlgorithms", "Ciphers", "MACs"))]


@contextlib.contextmanager
def listening(command):
    with services.serving([*command, "-D", f"-oListenAddress=127.0.0.1:{PORT}"],
                          signal.SIGTERM) as server:
        fleet.until(lambda: server.poll() is not None or
                    f":{PORT:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text(), "sshd")
        yield


def ssh(options="", build=SYSTEM, command="echo in"):
    return (f"{build}/usr/bin/ssh -F none -i key -p {PORT} -oStrictHostKeyChecking=no "
            f"-oUserKnownHostsFile=known -oUpdateHostKeys=no {options} 127.0.0.1 {command}")


def piped(home, build):
    """An option by which the client starts the server, so that one command has both."""
    return f"-oProxyCommand='{' '.join(sshd(home, build))} -i'".replace("*", r"\*")


@contextlib.contextmanager
def machine(home, options=""):
    """Yields a dict, which afterwards has the report."""
    report = {}
    with fleet.watching(f"inventory {options} --json -o {home}/report"):
        yield report
    report.update(json.loads((home / "report").read_text()))
    assert not [gap for gap in report["not_covered"] if "OpenSSH" in gap["reason"]]


def of(report, client, field="operations"):
    """The amounts of the client's processes, or of the server's."""
    found = Counter()
    for row in report["algorithms"]:
        for user in row["users"]:
            if user["context"] == "user" and re.fullmatch("ssh" if client else "sshd.*",
                                                          user["command"]):
                found[row["algorithm"]] += user[field]
    return found


def handshakes(report, *keys):
    found = Counter()
    for row in report["protocols"]:
        found[tuple(row[key] for key in ("role", *keys))] += row["handshakes"]
    return found


def at_both_ends(*agreed):
    return Counter((role, *each) for each in agreed for role in ("client", "server"))


def check_exchanges(report, names):
    for end, client in enumerate((True, False)):
        wanted = Counter(counter for name in names for word, ends in EXCHANGES.items()
                         if word in name for counter in ends[end].split())
        assert {name: nr for name, nr in of(report, client).items() if name in EXCHANGED} == wanted


def rules(report):
    return {finding["rule"] for finding in report["findings"]
            if finding["owner"]["service"].startswith("ssh")}


def packets(log):
    """How many the client sent and received under keys. It does not log the one of output."""
    return [log.split(f"{way} packet: type 21\n", 1)[1].count(f"{way} packet: type") + more
            for way, more in (("send", 0), ("receive", 1 + log.count("rcvd adjust")))]


@pytest.mark.slow
def test_default_logins_by_key_and_by_password(home):
    secret = pai.run(f"openssl passwd -6 {services.PASSWORD}").stdout.strip()
    (home / "shadow").write_text(f"root:{secret}:20000::::::\n")
    (home / "ask").write_text(f"#!/bin/sh\necho {services.PASSWORD}\n")
    (home / "ask").chmod(0o700)
    with_password = ["unshare", "-m", "sh", "-c",
                     f'mount --bind {home}/shadow /etc/shadow && exec "$@"', "sh"]
    with listening(with_password + sshd(home)), machine(home) as report:
        for command in (ssh("-q -oHashKnownHosts=yes"), "SSH_ASKPASS=./ask "
                        "SSH_ASKPASS_REQUIRE=force " + ssh("-q -oPubkeyAuthentication=no")):
            assert watched.outcome(command, cwd=home) == (0, "in\n", "")

    assert not rules(report)
    assert handshakes(report, "protocol", "version", "group", "post_quantum", "signature",
                      "cipher_suite", "mac") == at_both_ends(*2 * [(
                          "SSH", "2.0", "mlkem768x25519-sha256", True, "ssh-ed25519",
                          "chacha20-poly1305@openssh.com", None)])
    assert {(row["key_type"], row["peer_key_type"], user["executable"], user["library"],
             user["port"], *user["peers"])
            for row in report["protocols"] for user in row["users"]} == {
        (None, "Ed25519", "/usr/bin/ssh", "OpenSSH 10.0", PORT, "127.0.0.1"),
        ("Ed25519", None, "/usr/lib/openssh/sshd-auth", "OpenSSH 10.0", PORT, "127.0.0.1")}
    check_exchanges(report, 2 * ["mlkem768x25519"])
    client, server = of(report, True), of(report, False)
    assert (client["ED25519_SIGN"], client["ED25519_VERIFY"]) == (1, 2)
    assert (server["ED25519_SIGN"], server["ED25519_VERIFY"]) == (2, 1)
    assert not {"CHACHA20_ENC", "CHACHA20_DEC", "SHA512"} & set(client)
    assert of(report, True, "bytes")["HMAC_SHA1"] == client["HMAC_SHA1"] * len(
        f"[127.0.0.1]:{PORT}") > 0
    details = {row["algorithm"]: {(each["parameter_set"], each["purpose"])
                                  for each in row["parameters"]} for row in report["algorithms"]}
    assert details["ML_KEM_ENCAP"] == {("ML-KEM-768", "hybrid")}
    assert (details["X25519"], details["SHA1"]) == ({(None, "hybrid")}, {(None, "fingerprint")})


@pytest.mark.parametrize("build", BUILDS)
def test_each_packet_counts_once_and_weak_choices_are_found(home, build):
    chosen = [("curve25519-sha256", "chacha20-poly1305@openssh.com", None),
              ("curve25519-sha256", "aes128-ctr", "umac-64-etm@openssh.com"),
              (OLD, "3des-cbc", "hmac-md5")]
    report = libraries.inventory("rm -f log?; " + "; ".join(
        ssh(f"{piped(home, build)} -vvv -E log{i} -oKexAlgorithms={exchange} -c {cipher} "
            f"-m {mac or 'hmac-sha1'}", build, f"printf %{SIZE}s")
        for i, (exchange, cipher, mac) in enumerate(chosen)), cwd=home)

    assert handshakes(report, "group", "cipher_suite", "mac") == at_both_ends(*chosen)
    check_exchanges(report, [each[0] for each in chosen])
    chacha, umac, hmac = (packets((home / f"log{i}").read_text()) for i in range(3))
    client, sizes = of(report, True), of(report, True, "bytes")
    assert [client["CHACHA20_POLY1305_ENC"], client["CHACHA20_POLY1305_DEC"]] == chacha
    assert (client["UMAC"], client["HMAC_MD5"]) == (sum(umac), sum(hmac))
    for name in "CHACHA20_POLY1305_DEC", "UMAC", "HMAC_MD5":
        assert SIZE < sizes[name] < SIZE + 4096
    # Both take in all that the cipher does, and four bytes for each packet.
    assert sizes["UMAC"] == sizes["AES_CTR_ENC"] + sizes["AES_CTR_DEC"] + 4 * sum(umac)
    assert sizes["HMAC_MD5"] == sizes["DES3_CBC_ENC"] + sizes["DES3_CBC_DEC"] + 4 * sum(hmac)
    assert [name for name in libraries.counts(report)
            if name in ("CHACHA20_ENC", "CHACHA20_DEC", "AES_ECB_ENC", "MD5")] == []
    # The server hashes its own settings with it.
    assert "SHA512" not in client
    assert rules(report) == {"weak-key-exchange", "weak-cipher", "weak-ssh-mac",
                             "classical-handshake"}


@pytest.mark.parametrize("build", BUILDS)
def test_a_key_with_a_passphrase(home, build):
    keygen = f"{build}/usr/bin/ssh-keygen"
    report = libraries.inventory(
        f"rm -f new*; {keygen} -qt ed25519 -a 2 -N phrase -f new && "
        f"{keygen} -yP phrase -f new | wc -l && {keygen} -lE md5 -f key.pub", cwd=home)
    counts = libraries.counts(report)
    assert counts["ED25519_KEYGEN"] == (1, 0) and "SHA512" not in counts
    assert [(row["kdf"], row["cost"], row["derivations"]) for row in report["kdfs"]] == [
        ("bcrypt_pbkdf", 2, 2)]
    assert "MD5" in counts and not report["findings"]


@pytest.mark.slow
def test_a_build_that_does_not_check_out_is_a_gap(home):
    code = Path(shutil.which("ssh")).read_bytes()
    (home / "ssh").write_bytes(code.replace(b"NEWKEYS received", b"NEWKEYS arrived!"))
    (home / "ssh").chmod(0o700)
    report = libraries.inventory("./ssh -V", cwd=home)
    assert watched.named(report, "key exchange is not laid out") and not report["complete"]


@pytest.mark.slow
@pytest.mark.parametrize("build", BUILDS)
def test_every_name_that_it_offers(home, build):
    pai.run("ssh-keygen -qt rsa -b 2048 -N '' -f rsa; for bits in 256 384 521; do "
            "ssh-keygen -qt ecdsa -b $bits -N '' -f ec$bits; done; for name in rsa ec??? key; do "
            "ssh-keygen -qs key -hI host -n 127.0.0.1 $name.pub; done; "
            "mv key-cert.pub host-cert.pub", cwd=home)
    keys = [f"-h{home}/{name}" for name in ("rsa", "ec256", "ec384", "ec521")]
    keys += [f"-oHostCertificate={path}" for path in home.glob("*-cert.pub")]
    *lists, ciphers = (offered(build, kind)
                       for kind in ("KexAlgorithms", "HostKeyAlgorithms", "MACs", "Ciphers"))
    plain = [name for name in ciphers if "@" not in name]
    chosen = [(*(each[i % len(each)] for each in lists), plain[i % len(plain)])
              for i in range(max(map(len, lists)))]
    chosen += [("curve25519-sha256", "ssh-ed25519", None, name) for name in ciphers if "@" in name]
    ahead = "" if build == SYSTEM else " ".join(
        f"--lib {path}" for name in ("bin/ssh", "sbin/sshd", "lib/openssh/sshd-*")
        for path in build.glob(f"usr/{name}"))
    with machine(home, ahead) as report, listening(sshd(home, build, *keys)):
        for exchange, key, mac, cipher in chosen:
            command = ssh(f"-q -oKexAlgorithms={exchange} -oHostKeyAlgorithms={key} -c {cipher} "
                          f"-m {mac or 'hmac-sha1'}", build)
            (home / "known").write_text("@cert-authority * " + (home / "key.pub").read_text())
            assert watched.outcome(command, cwd=home) == (0, "in\n", "")
    assert handshakes(report, "group", "signature", "mac", "cipher_suite") == at_both_ends(*chosen)
    check_exchanges(report, [each[0] for each in chosen])
    assert not [gap for gap in report["not_covered"] if gap["kind"] == "policy"]
    assert rules(report) == {"weak-key-exchange", "weak-cipher", "weak-ssh-mac", "weak-signature",
                             "short-key", "classical-handshake"}


@pytest.mark.slow
def test_a_hybrid_signature_counts_as_its_parts(home):
    build = libraries.SAMPLES / "openssh-backports"
    keygen = f"{build}/usr/bin/ssh-keygen"
    report = libraries.inventory(
        f"rm -f new*; {keygen} -qt mldsa44-ed25519 -N '' -f new && "
        f"{keygen} -qY sign -n test -f new <key.pub >new.sig && "
        f"{keygen} -qY check-novalidate -n test -s new.sig <key.pub", cwd=home)
    assert libraries.counts(report).items() >= {
        name: (1, 0) for name in ("ML_DSA_KEYGEN", "ML_DSA_SIGN", "ML_DSA_VERIFY", "ED25519_SIGN",
                                  "ED25519_VERIFY")}.items()


@pytest.mark.slow
def test_each_new_key_is_a_handshake_and_a_scan_is_none(home):
    with listening(sshd(home)), machine(home) as report, \
            fleet.watching(f"export -o {home}/metrics"):
        pai.run(ssh("-v -E log -oRekeyLimit=64K", command="head -c 300000 /dev/zero"), cwd=home)
        pai.run(f"ssh-keyscan -t ed25519 -p {PORT} 127.0.0.1")
    times = (home / "log").read_text().count("SSH2_MSG_NEWKEYS received")
    assert times > 1 and handshakes(report) == at_both_ends(*times * [()])
    assert of(report, False)["ML_KEM_ENCAP"] == times + 1
    assert fleet.metric(home / "metrics", "handshakes_total", protocol="SSH", post_quantum="true",
                        group="mlkem768x25519-sha256") == [times, times]


@pytest.mark.slow
def test_perf_has_the_counts_without_an_inventory(home):
    with watched.counted("X25519", "ED25519_VERIFY", "CHACHA20_ENC") as counts:
        pai.run("paicrypt attach -- " + ssh(f"-q {piped(home, SYSTEM)}"), cwd=home)
    assert {name: count for name, count in counts.items() if count} == dict(
        X25519=2, ED25519_VERIFY=2)
