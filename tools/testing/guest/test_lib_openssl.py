# SPDX-License-Identifier: GPL-2.0
"""OpenSSL in a program's own file, under another name, and in every version."""
import os
import re
import shutil
from pathlib import Path

import pytest

import kernels
import libraries
import pai
import test_user_algorithms as cases
from feeding import LIBCRYPTO, SYSTEM, Feed, Worker, build
from test_user_algorithms import MESSAGES, N, bare
from test_user_coverage import coverage, mapped
from test_user_details import parameters, report_of_orders, unexpected

STATIC = Path(shutil.which("ssl-work-static"))
CONDA = [f"conda-{version}" for version in "1.1.1 3.0 3.1 3.2 3.3 3.4 3.5 3.6 4.0".split()]
FETCHED = kernels.needs("the programs of scripts/packages/tools")
MATRIX = [pytest.param(name, marks=FETCHED) for name in ["1.1.1", "3.6", "4.0"]] + [
    pytest.param(name, marks=[FETCHED, kernels.needs("time for conda's OpenSSL")])
    for name in CONDA]


def without(pattern, *groups):
    return [case for group in groups for case in group if not re.search(pattern, case[0])]


def all_cases(name):
    version = name.removeprefix("conda-").replace("static", "3.5")
    groups = [cases.hashes(), cases.macs(), cases.ciphers(), cases.direct_calls(),
              cases.public_keys(), cases.records(), cases.newer_than_3_0(version),
              [("keygen RSA", bare("RSA_KEYGEN"))]]
    if version != "1.1.1":
        return without("^$", *groups)
    # Its libssl has code of its own for the MAC of a CBC record that comes in.
    return without("KECCAK|KMAC|GMAC|BLAKE2.MAC|CTS|SIV|NULL|WRAP|SM2|SHA384:mac-first", *groups)


def test_a_static_copy_counts_the_calls_of_its_own_program():
    """Those that are also made inside the library, and those that jump to a public function."""
    with Worker(*build("static")) as worker, Feed(f"--pid {worker.pid}") as feed:
        cases.check(worker, cases.direct_calls(), cases.cipher_cases("AES-256-GCM=AES_GCM"),
                    cases.signature_cases("EC", "ECDSA", "SHA256"),
                    [("mac HMAC:SHA256", {"HMAC_SHA256": MESSAGES}),
                     ("digest SHA3-256", {"SHA3_256": MESSAGES})])
        report = feed.stop()
    assert (report["lost"], report["uncovered"]) == (0, [])


@pytest.mark.slow
def test_a_static_copy_has_callers_and_handshakes():
    report = libraries.inventory(
        f"{STATIC} one-shot MD5 3 100 >/dev/null && "
        f"{STATIC} handshake TLS_AES_128_GCM_SHA256 2 0 >/dev/null")
    assert unexpected(report) == []
    assert libraries.counts(report)["MD5"] == (3, 300)
    assert parameters(report, "MD5", "purpose") == {("digest",)}
    assert [(each["algorithm"], each["caller"]) for finding in report["findings"]
            for each in finding["evidence"]] == [("MD5", "known_one_shot_caller")]
    assert {(row["role"], row["version"], row["group"], row["handshakes"])
            for row in report["protocols"]} == {
        (role, "1.3", "X25519MLKEM768", 3) for role in ("client", "server")}


def swapped(contents, one, other):
    """A file in which two exported functions, with names of one length, have each other's."""
    names = {one: other, other: one}
    return re.sub(b"(?<=\0)(%s|%s)(?=\0)" % (one, other), lambda found: names[found[1]], contents)


def test_a_build_that_does_not_check_out_is_a_gap(tmp_path):
    crypto, ssl = (SYSTEM / LIBCRYPTO).read_bytes(), (SYSTEM / "libssl.so.3").read_bytes()
    version = re.search(rb"OpenSSL 3\.5\.\d+", crypto)[0].decode()
    with mapped(tmp_path, {
            "getter": swapped(crypto, b"HMAC_CTX_get_md", b"OpenSSL_version"),
            "stripped": STATIC.read_bytes().replace(b"\0.symtab\0", b"\0.hidden\0")}):
        uses = coverage(f"--pid {os.getpid()}")["libraries"]
    assert {Path(use["path"]).name: (use["library"], use["reason"])
            for use in uses if use["library"].startswith("OpenSSL")} == {
        "getter": (version, "the member that HMAC_CTX_get_md reads was not found"),
        "stripped": (version, "it is linked in statically, and has no symbols"),
    }
    (tmp_path / "libssl.so.3").write_bytes(ssl.replace(b"_process_finished", b"_process_whatever"))
    report = libraries.inventory("ssl-work handshake TLS_AES_128_GCM_SHA256 1 0 >/dev/null",
                                 env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert report["protocols"] == []
    assert ["the layout of its connections was not found" in gap["reason"]
            for gap in unexpected(report)] == [True]


@pytest.mark.slow
def test_a_copy_with_a_wheel_s_name_counts(tmp_path):
    """A wheel's builder renames each library, and the references to it."""
    for file in SYSTEM / LIBCRYPTO, SYSTEM / "libssl.so.3", Path(shutil.which("ssl-work")):
        contents = file.read_bytes()
        name = file.name
        for old, new in ("libcrypto.so.3", "libcrypto-1.so"), ("libssl.so.3", "libssl-1.so"):
            contents = contents.replace(f"\0{old}\0".encode(), f"\0{new}\0".encode())
            name = name.replace(old, new)
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "ssl-work").chmod(0o755)
    report = libraries.inventory(
        f"LD_LIBRARY_PATH={tmp_path} {tmp_path}/ssl-work handshake TLS_AES_128_GCM_SHA256 1 0 "
        ">/dev/null")
    assert unexpected(report) == []
    assert libraries.counts(report)["ML_KEM_ENCAP"] == (2, 0)
    assert [row["handshakes"] for row in report["protocols"]] == [2, 2]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["static", *MATRIX])
def test_each_request_counts_once(name):
    with Worker(*build(name)) as worker, Feed(f"--pid {worker.pid}") as feed:
        assert worker.version.startswith(name.removeprefix("conda-").replace("static", "3.5"))
        cases.check(worker, all_cases(name))
        assert worker.count(f"seal RSA {N} 32") == bare("RSA_ENC RSA_DEC")
        report = feed.stop()
    assert (report["lost"], report["uncovered"]) == (0, [])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["static", MATRIX[0]])
def test_generic_code_counts_the_same(name):
    directory, command = build(name)
    with Worker(directory, f"env OPENSSL_ia32cap=0:0 OPENSSL_armcap=0 {command}") as worker, \
            Feed(f"--pid {worker.pid}"):
        cases.check(worker, without("^(digest|sign|verify|keygen|derive|transfer.*mac-first)",
                                    all_cases(name)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["static", *MATRIX])
def test_parameters_purposes_and_costs(name, tmp_path):
    directory, command = build(name)
    report = report_of_orders(directory, [f"{order} 1 32" for order in (
        "sign RSA:SHA384", "derive EC", "derive DH", "encrypt AES-192-GCM", "one-shot MD5",
        "kdf PBKDF2", "kdf SCRYPT")], tmp_path, command)
    sizes = "key_bits", "curve"
    assert parameters(report, "RSA_KEYGEN", *sizes) == {(1024, None)}
    assert parameters(report, "RSA_SIGN", *sizes) == {(1024, None)}
    assert parameters(report, "ECDH", *sizes) == {(256, "P-256")}
    assert parameters(report, "DH", *sizes) == {(2048, None)}
    assert parameters(report, "AES_GCM_ENC", "key_bits") == {(192,)}
    assert parameters(report, "SHA384", "purpose") == {("signature",)}
    assert parameters(report, "MD5", "purpose") == {("digest",)}
    assert parameters(report, "HMAC_SHA256", "purpose") == {("KDF",)}
    assert {(row["kdf"], row["cost"], row["memory_kib"], row["derivations"])
            for row in report["kdfs"]} == {("PBKDF2", 3, None, 2), ("scrypt", 16, 2, 2)}


@pytest.mark.slow
@pytest.mark.parametrize("name", MATRIX)
def test_handshakes_of_its_own_client_and_server(name, tmp_path):
    directory, _ = build(name)
    pai.run("openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out pem -subj /CN=x",
            cwd=tmp_path)
    (tmp_path / "script").write_text(f"""
        export LD_LIBRARY_PATH={directory} OPENSSL_CONF=/dev/null PATH={directory}:$PATH
        openssl s_server -key key -cert pem -port 8441 -naccept 2 -www | {{
            grep -qm1 ACCEPT
            for version in 2 3; do
                openssl s_client -tls1_$version -groups P-384 -cipher ECDHE-RSA-AES128-GCM-SHA256 \\
                    -ciphersuites TLS_AES_128_GCM_SHA256 -connect 127.0.0.1:8441 </dev/null
            done
        }}""")
    report = libraries.inventory("sh -e script >/dev/null 2>&1", cwd=tmp_path)
    assert unexpected(report) == []
    rows = {(row["version"], row["role"]): row for row in report["protocols"]}
    assert len(rows) == len(report["protocols"]) == 4
    for (version, role), row in rows.items():
        owner = "peer_" if role == "client" else ""
        assert row.items() >= {
            "cipher_suite": "TLS_AES_128_GCM_SHA256" if version == "1.3" else
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "group": None if name.endswith("1.1.1") and version == "1.2" else "secp384r1",
            "signature": "rsa_pss_rsae_sha256", f"{owner}key_type": "RSA", f"{owner}key_bits": 2048,
            f"{owner}certificate_signature": "sha256WithRSAEncryption", "handshakes": 1}.items()
        assert [(user["port"], user["peers"]) for user in row["users"]] == [(8441, ["127.0.0.1"])]
