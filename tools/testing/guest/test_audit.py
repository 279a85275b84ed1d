# SPDX-License-Identifier: GPL-2.0
"""An audit of real servers and clients finds each weakness that was planted, and nothing else."""
import contextlib
import json
import os
import shlex
import shutil
import signal

import fleet
import kernels
import pai
import services
from services import PASSWORD, certify

pytestmark = kernels.needs("the programs of scripts/packages/tools")

ANY_STRENGTH = "DEFAULT:@SECLEVEL=0"
SOUND, SHORT_KEY, SHA1, OLD, CLASSICAL, SOUND_TOO = range(8441, 8447)
# The port, the certificate, and the settings.
SHOP = [(SOUND, "ec", "ssl_session_cache shared:cache:1m;")]
INTRANET = [
    (SHORT_KEY, "short", f"ssl_ciphers {ANY_STRENGTH};"),
    (SHA1, "sha1", f"ssl_ciphers {ANY_STRENGTH};"),
    (OLD, "rsa", f"ssl_protocols TLSv1; ssl_ciphers {ANY_STRENGTH};"),
    (CLASSICAL, "ec", "ssl_ecdh_curve X25519:prime256v1;"),
    (SOUND_TOO, "rsa", ""),
]
GO_SOUND, GO_SHORT_KEY, SSH = 8447, 8448, 2222
GPG = "gpg --homedir keys --batch --quiet --passphrase ''"
OLD_EXCHANGE = "diffie-hellman-group14-sha1"
UNITS = "shop intranet postgresql ssh caddy legacy-go monitor old-client billing backup".split()


def sites(directory, name, chosen, cgroup):
    servers = "".join(f"""server {{
        listen 127.0.0.1:{port} ssl; {settings}
        ssl_certificate ../{certificate}.pem; ssl_certificate_key ../{certificate}.key;
        return 200 "hello\\n";
    }}""" for port, certificate, settings in chosen)
    (directory / name).mkdir()
    return services.nginx_in(directory / name, "daemon off; pid nginx.pid; events {} "
                             f"http {{ access_log off; {servers} }}", 1, cgroup)


def prepare(directory, cluster):
    certify(directory, "ca", "rsa:2048")
    issued = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    certify(directory, "ec", options=issued)
    certify(directory, "rsa", "rsa:2048", issued)
    certify(directory, "short", "rsa:1024", issued)
    certify(directory, "sha1", options=f"{issued} -sha1")
    pai.run("ssh-keygen -qt ed25519 -N '' -f host; ssh-keygen -qt ed25519 -N '' -f user; "
            "mkdir -p /run/sshd", cwd=directory)
    (directory / "caddy").write_text(services.caddyfile(GO_SOUND, "ec"))
    (directory / "legacy-go").write_text(services.caddyfile(GO_SHORT_KEY, "short"))
    (directory / "ask").write_text(f"#!/bin/sh\necho {PASSWORD}\n")
    (directory / "ask").chmod(0o700)
    pai.run(f"id operator1 || useradd operator1 && echo operator1:{PASSWORD} | chpasswd && "
            f"mkdir -m 700 keys && {GPG} --quick-gen-key backup ed25519 && "
            "gpgconf --homedir keys --kill all", cwd=directory)
    for name in "ec.pem", "ec.key":
        shutil.chown(shutil.copy(directory / name, cluster / "data"), "postgres")
    (cluster / "data/pg_hba.conf").write_text("host all billing 127.0.0.1/32 md5\n"
                                              "host all all 127.0.0.1/32 scram-sha-256\n")
    pai.run([services.POSTGRES, "--single", "-F", "-D", "data"], cwd=cluster, user="postgres",
            input=f"set password_encryption = md5\ncreate user billing password '{PASSWORD}'\n")


@contextlib.contextmanager
def servers(directory, cluster, unit):
    sshd = [shutil.which("sshd"), "-De", "-f", "/dev/null", "-h", directory / "host", f"-p{SSH}",
            "-oListenAddress=127.0.0.1", f"-oAuthorizedKeysFile={directory}/user.pub",
            "-oStrictModes=no", "-oPidFile=none", "-oUsePAM=yes",
            f"-oKexAlgorithms=+{OLD_EXCHANGE}"]

    def caddy(name):
        return services.serving(["caddy", "run", "--adapter=caddyfile", f"--config={name}"],
                                signal.SIGTERM, unit[name], cwd=directory,
                                env={**os.environ, "HOME": str(directory)})

    # Before version 18, PostgreSQL allows one group, and it cannot be a hybrid.
    settings = "--ssl=on", "--ssl-cert-file=ec.pem", "--ssl-key-file=ec.key"
    with sites(directory, "shop", SHOP, unit["shop"]), \
            sites(directory, "intranet", INTRANET, unit["intranet"]), \
            services.serving(sshd, signal.SIGTERM, unit["ssh"]), \
            caddy("caddy"), caddy("legacy-go"), \
            services.postgres_in(cluster, *settings, cgroup=unit["postgresql"]) as postgres:
        fleet.until(lambda: all(f":{port:04X} " in pai.run("cat /proc/net/tcp*").stdout
                                for port in (GO_SOUND, GO_SHORT_KEY)), "Caddy")
        yield postgres.environment


def clients(directory, environment, unit):
    def urls(*ports):
        return " ".join(f"https://127.0.0.1:{port}/" for port in ports)

    psql = f"{services.POSTGRES.with_name('psql')} -Atc 'select 42' postgres"
    ssh = f"ssh -F none -i user -p {SSH} -oStrictHostKeyChecking=no -oUserKnownHostsFile=known"
    for name, command, answer in (
        ("monitor", f"curl -sS --cacert ca.pem {urls(SOUND, SOUND_TOO)}", "hello\n" * 2),
        ("monitor", psql, "42\n"),
        ("monitor", f"{ssh} 127.0.0.1 echo in", "in\n"),
        ("monitor", f"env SSH_ASKPASS=./ask SSH_ASKPASS_REQUIRE=force {ssh} "
         "-oPubkeyAuthentication=no operator1@127.0.0.1 echo in", "in\n"),
        ("backup", f"wget -qO- --ca-certificate=ca.pem {urls(GO_SOUND)}", "hello\n"),
        ("backup", "sh -c " + shlex.quote(f"echo signed | {GPG} --sign | {GPG} --decrypt; "
                                          "gpgconf --homedir keys --kill all"), "signed\n"),
        ("old-client", f"{ssh} -oKexAlgorithms={OLD_EXCHANGE} -b 127.0.0.77 127.0.0.1 echo in",
         "in\n"),
        ("old-client", f"curl -sS --cacert ca.pem --tlsv1.0 --ciphers {ANY_STRENGTH} "
         f"--interface 127.0.0.77 {urls(SHORT_KEY, SHA1, OLD, CLASSICAL, GO_SHORT_KEY)}",
         "hello\n" * 5),
        ("billing", f"env PGUSER=billing PGREQUIREAUTH=md5 PGSSLMODE=require {psql}", "42\n"),
    ):
        assert pai.run(pai.in_cgroup(unit[name], command), cwd=directory,
                       env=environment).stdout == answer


def evidence(report, rule, unit, key):
    return {each.get(key) for finding in report["findings"] for each in finding["evidence"]
            if (finding["rule"], finding["owner"]["unit"]) == (rule, f"{unit}.service")}


def test_planted_weaknesses_are_found_and_nothing_else(tmp_path, cgroup):
    cgroup("system.slice")
    unit = {name: cgroup(f"system.slice/{name}.service") for name in UNITS}
    with services.database() as cluster:
        prepare(tmp_path, cluster)
        with fleet.watching(f"inventory --json -o {tmp_path}/report"), \
                fleet.watching(f"export -o {tmp_path}/metrics"), \
                servers(tmp_path, cluster, unit) as environment:
            clients(tmp_path, environment, unit)
    text = (tmp_path / "report").read_text()
    report = json.loads(text)
    table = pai.run(f"paicrypt inventory --from {tmp_path}/report --fail-on weak", check=False)
    print(table.stdout)

    assert [gap for gap in report["not_covered"] if not gap["expected"]] == []
    # Debian 13's Caddy and GnuTLS offer no post-quantum group.
    planted = {(rule, f"{name}.service") for rule, names in {
        "short-key": "intranet legacy-go old-client", "weak-certificate": "intranet old-client",
        "weak-key-exchange": "ssh old-client",
        "old-protocol": "intranet old-client", "broken-hash": "postgresql billing",
        "classical-handshake": "intranet old-client postgresql billing backup caddy legacy-go",
    }.items() for name in names.split()}
    assert {(each["rule"], each["owner"]["unit"]) for each in report["findings"]} == planted
    assert table.returncode == 3 and len(table.stdout.splitlines()) <= 24
    assert evidence(report, "short-key", "legacy-go", "key_bits") == {1024}
    assert evidence(report, "weak-key-exchange", "ssh", "group") == {OLD_EXCHANGE}
    assert {(row["kdf"], user["unit"]) for row in report["kdfs"] for user in row["users"]
            if "crypt" in row["kdf"]} == {("yescrypt", "ssh.service")}
    assert {user["unit"] for row in report["algorithms"] for user in row["users"]
            if (user["library"] or "").startswith(("GnuTLS", "libgcrypt"))} == {"backup.service"}
    for rule, ports in (("short-key", {SHORT_KEY}), ("weak-certificate", {SHA1}),
                        ("old-protocol", {OLD}), ("classical-handshake", {CLASSICAL})):
        assert evidence(report, rule, "intranet", "port") - {None} == ports
    assert evidence(report, "broken-hash", "postgresql", "algorithm") == {"MD5"}
    assert evidence(report, "broken-hash", "postgresql", "caller") == {"pg_cryptohash_final"}
    # curl gives libssl no socket, so its side knows neither port nor peer.
    assert [(row["role"], user["unit"], user["port"], user["peers"], user["handshakes"])
            for row in sorted(report["protocols"], key=lambda row: row["role"])
            for user in row["users"] if row["version"] == "1.0"] == [
        ("client", "old-client.service", None, [], 1),
        ("server", "intranet.service", OLD, ["127.0.0.77"], 1)]
    assert report["handshakes"] == {"total": 2 * 12, "post_quantum": 2 * 6}
    assert PASSWORD not in text

    metrics = fleet.parse_metrics((tmp_path / "metrics").read_text())
    assert {(labels["rule"], labels["service"])
            for labels, _ in metrics["finding_evidence_total"]} == planted
    assert fleet.metric(tmp_path / "metrics", "handshakes_total", version="1.0") == [1, 1]
    assert sum(count for _, count in metrics["handshakes_total"]) == 2 * 12
