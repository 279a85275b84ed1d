# SPDX-License-Identifier: GPL-2.0
"""Makes saved reports, and has paicrypt inventory --from judge them."""
import json
import os
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]
PAICRYPT = os.environ.get("PAICRYPT", TOP / "build/amd64/bin/paicrypt")
RELEASED = Path(__file__).resolve().parent / "reports/1.0.json"
OWNER = ("command", "cgroup")
WEB = dict(command="nginx", cgroup="/system.slice/nginx.service")

SOUND = dict(protocol="TLS", version="1.3", role="server", cipher_suite="TLS_AES_256_GCM_SHA384",
             group="X25519MLKEM768", signature="rsa_pss_rsae_sha256", key_type="RSA",
             key_bits=2048, certificate_signature="sha256WithRSAEncryption")
OLD = dict(version="1.0", cipher_suite="TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA", group="x25519",
           signature="rsa_pkcs1_md5_sha1")
SSH = dict(protocol="SSH", version="2.0", cipher_suite="chacha20-poly1305@openssh.com",
           group="mlkem768x25519-sha256", signature="ssh-ed25519", key_type="Ed25519",
           key_bits=256, certificate_signature=None, command="sshd-auth",
           cgroup="/system.slice/ssh.service")


def use(algorithm, operations=1, context="user", **detail):
    """Operations of one algorithm, by nginx unless the detail names another owner."""
    detail = WEB | detail
    owner = {key: detail.pop(key) for key in OWNER}
    return "algorithms", dict(algorithm=algorithm, operations=operations, users=[owner | dict(
        context=context, operations=operations, bytes=64 * operations,
        uses=[detail | dict(operations=operations)])])


def handshake(handshakes=1, port=443, peers=("192.0.2.1",), **changes):
    row = WEB | SOUND | changes
    owner = {key: row.pop(key) for key in OWNER}
    return "protocols", row | dict(users=[owner | dict(handshakes=handshakes, port=port,
                                                       peers=list(peers))])


def ssh(handshakes=1, **changes):
    return handshake(handshakes, 22, **SSH | changes)


def derivation(kdf, **costs):
    return "kdfs", dict(kdf=kdf, users=[WEB | dict(derivations=1)]) | costs


def report(*rows, **header):
    whole = dict(version=1, subcommand="inventory", host="web1", kernel="6.12", scope="machine",
                 user_half=True, started="2026-01-01T00:00:00.000Z", duration_ns=10**9,
                 algorithms=[], complete=True, not_covered=[]) | header
    for key, row in rows:
        whole.setdefault(key, []).append(row)
    return whole


def save(name, content):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else
                     (content if isinstance(content, str) else json.dumps(content)).encode())
    return name


def run(*arguments, **options):
    return subprocess.run([PAICRYPT, "inventory", *arguments], capture_output=True, text=True,
                          timeout=120, **options)


def read(*arguments, fail_on="weak"):
    """The report, with the exit status and standard error as two more members."""
    result = run("--json", "--fail-on", fail_on, *arguments)
    assert result.returncode in (0, 3, 4, 5), result.stderr
    return json.loads(result.stdout) | dict(status=result.returncode, said=result.stderr)


def judge(*rows, policy="default", baseline=None, fail_on="weak"):
    """A policy is a name or a file's text, and a baseline a list of rows."""
    more = [] if baseline is None else ["--baseline", save("baseline.json", report(*baseline))]
    return read("--policy", save("policy.yaml", policy) if ":" in policy else policy, *more,
                "--from", save("report.json", report(*rows)), fail_on=fail_on)


def rules(result, key="findings"):
    return [finding["rule"] for finding in result[key]]


def evidence(result, key="findings"):
    return [piece["text"] for finding in result[key] for piece in finding["evidence"]]


def gaps(result):
    return [(gap["kind"], gap["subject"]) for gap in result["not_covered"] if not gap["expected"]]


def refusal(*arguments, status):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    return result.stderr
