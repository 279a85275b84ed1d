# SPDX-License-Identifier: GPL-2.0
"""SSH's handshakes in the policies and in each format."""
import csv
import io
import json

import pytest

from samples import shown
from saved import evidence, gaps, judge, report, rules, ssh, use
from test_cyclonedx import algorithm, bill

CTR = dict(cipher_suite="aes128-ctr")
OLD = CTR | dict(group="ecdh-sha2-nistp384", mac="hmac-sha2-256-etm@openssh.com")


@pytest.mark.parametrize("changes, wanted", [
    ({}, []),
    *((dict(group=name), []) for name in ("sntrup761x25519-sha512", "mlkem768nistp256-sha256",
                                          "sntrup761x25519-sha512@openssh.com")),
    *((dict(group=name), ["classical-handshake"]) for name in (
        "curve25519-sha256", "ecdh-sha2-nistp521", "diffie-hellman-group14-sha256",
        "diffie-hellman-group18-sha512", "diffie-hellman-group-exchange-sha256")),
    *((dict(group=name), ["weak-key-exchange"]) for name in (
        "diffie-hellman-group14-sha1", "diffie-hellman-group-exchange-sha1",
        "gss-gex-sha1-toWM5Slw5Ew8Mqkay+al2g==")),
    (dict(group="diffie-hellman-group1-sha1"), ["short-key", "weak-key-exchange"]),
    (dict(signature="rsa-sha2-512", key_type="RSA", key_bits=None), []),
    (dict(signature="ssh-rsa", key_type="RSA", key_bits=None), ["weak-signature"]),
    (dict(signature="ssh-rsa-cert-v01@openssh.com"), ["weak-signature"]),
    (dict(signature="ssh-dss", key_type="DSA", key_bits=1024), ["short-key", "weak-signature"]),
    (dict(cipher_suite="3des-cbc", mac="hmac-sha2-256"), ["weak-cipher"]),
    (dict(cipher_suite="none", mac="hmac-sha2-256"), ["unprotected-suite"]),
    *((CTR | dict(mac=name), []) for name in ("umac-64-etm@openssh.com", "hmac-sha1")),
    *((CTR | dict(mac=name), ["weak-ssh-mac"]) for name in (
        "hmac-md5", "hmac-md5-etm@openssh.com", "hmac-sha1-96", "hmac-sha1-96-etm@openssh.com")),
])
def test_the_default_policy(changes, wanted):
    result = judge(ssh(**changes))
    assert (rules(result), gaps(result)) == (wanted, [])


def test_a_finding_names_the_exchange_and_the_peer():
    assert evidence(judge(ssh(group="diffie-hellman-group14-sha1"))) == [
        "key exchange by diffie-hellman-group14-sha1 on port 22 from 192.0.2.1"]


def test_a_handshake_answers_for_its_operations():
    assert not rules(judge(use("SHA1", purpose="digest", protocol="SSH"),
                           use("X25519", protocol="SSH")))


@pytest.mark.parametrize("key", ["group", "signature", "cipher_suite", "mac"])
def test_an_unknown_name_is_no_pass(key):
    result = judge(ssh(**{key: "0x1234"}))
    assert (result["status"], [kind for kind, _ in gaps(result)]) == (4, ["policy"])


def test_the_other_policies():
    assert "unapproved-hash" in rules(judge(ssh(**CTR, mac="umac-64@openssh.com"), policy="nist"))
    assert "cnsa-parameters" in rules(judge(ssh(group="sntrup761x25519-sha512"), policy="cnsa2"))


def test_each_format_has_all_that_was_agreed():
    reports = [report(ssh(3), ssh(**OLD))]
    first = json.loads(shown(reports, "--json"))
    assert first["handshakes"] == dict(total=4, post_quantum=3)
    assert first["protocols"][1].items() >= OLD.items()
    assert json.loads(shown([first], "--json"))["protocols"] == first["protocols"]
    rows = csv.DictReader(io.StringIO(shown(reports, "--csv", "--full")))
    assert [row["mac"] for row in rows if row["record"] == "handshake"] == ["", OLD["mac"]]
    page = shown(reports, "--format", "html")
    for text in page, shown(reports, "--full"):
        assert all(name in text for name in (*OLD.values(), "ssh-ed25519"))
    assert "<title>1 classical</title>" in page


def test_cyclonedx_has_the_protocol_with_its_algorithms():
    assets, needs = bill(report(ssh(), ssh(**OLD), ssh(group="sntrup761x25519-sha512")))
    properties = assets["protocol/SSHv2.0"]["cryptoProperties"]["protocolProperties"]
    assert (properties["type"], properties["version"]) == ("ssh", "2.0")

    def names(refs):
        return {assets[ref]["name"] for ref in refs}

    assert {suite["name"]: names(suite["algorithms"]) for suite in properties["cipherSuites"]} == {
        "chacha20-poly1305@openssh.com": {"CHACHA20-POLY1305", "mlkem768x25519-sha256",
                                          "sntrup761x25519-sha512"},
        "aes128-ctr": {"AES-128-CTR", "HMAC-SHA256", "ECDH-P-384"}}
    assert {each["name"]: (algorithm(each)["nistQuantumSecurityLevel"], names(needs[ref]))
            for ref, each in assets.items() if "x25519-" in each["name"]} == {
        "mlkem768x25519-sha256": (3, {"ML-KEM-768", "X25519"}),
        "sntrup761x25519-sha512": (2, {"SNTRUP761", "X25519"})}
