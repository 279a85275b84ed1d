# SPDX-License-Identifier: GPL-2.0
"""Four servers with their clients and logs, and containers that come and go."""
import contextlib
import os
import shutil
import signal
import types
from pathlib import Path

import fleet
import libraries
import pai
import services
from feeding import Worker

SLICE = Path("/sys/fs/cgroup/system.slice")
GO_PORT, SSH_PORT = 8447, 2222
# What a server signs each handshake with, its log, and there a client's line and an error's.
LOGS = {
    "nginx": ("ECDSA_SIGN", "access.log", '" 200 ', r'" [^2]\d\d '),
    "postgresql": ("ECDSA_SIGN", "log", "connection authorized", "ERROR|FATAL|PANIC|signal"),
    "ssh": ("ED25519_SIGN", "ssh.log", "Accepted publickey", "error|fatal|signal"),
    "caddy": ("ECDSA_SIGN", "caddy.log", "handled request", '"level":"(error|panic|fatal)"'),
}


def unit(name):
    (SLICE / f"{name}.service").mkdir(parents=True, exist_ok=True)
    return SLICE / f"{name}.service"


def prepare(directory):
    services.certify(directory, "localhost")
    shutil.chown(directory / "localhost.key", "postgres")
    pai.run("ssh-keygen -qt ed25519 -N '' -f host; ssh-keygen -qt ed25519 -N '' -f user; "
            "mkdir -p /run/sshd", cwd=directory)
    (directory / "Caddyfile").write_text(services.caddyfile(GO_PORT, "localhost", "log"))
    libraries.set_up()


@contextlib.contextmanager
def servers(directory):
    """In a directory of services.database(). Yields the environment for their clients."""
    sshd = [shutil.which("sshd"), "-D", "-E", directory / "ssh.log", "-f", "/dev/null", "-h",
            directory / "host", f"-p{SSH_PORT}", "-oListenAddress=127.0.0.1", "-oPidFile=none",
            f"-oAuthorizedKeysFile={directory}/user.pub", "-oStrictModes=no"]
    tls = "--ssl=on", "--ssl-cert-file=../localhost.pem", "--ssl-key-file=../localhost.key"
    with open(directory / "caddy.log", "w") as log, \
            services.nginx_in(directory, services.NGINX % 2, 2, unit("nginx")), \
            services.serving(sshd, signal.SIGTERM, unit("ssh")), \
            services.serving(["caddy", "run"], signal.SIGTERM, unit("caddy"), cwd=directory,
                             env={**os.environ, "HOME": str(directory)}, stderr=log), \
            services.postgres_in(directory, *tls, cgroup=unit("postgresql")) as postgres:
        fleet.until(lambda: f":{GO_PORT:04X} " in pai.run("cat /proc/net/tcp*").stdout, "Caddy")
        yield {**postgres.environment, "PGSSLMODE": "require"}


def clients(rng, directory, environment):
    """Now and then a burst, in which the budget may lift probes."""
    pages = rng.choice([2, 3, 5, 8] * 5 + [150])
    for command, answer in (
        (services.curl(pages), services.PAGE * pages),
        (f"curl -sSkf https://127.0.0.1:{GO_PORT}/", services.PAGE),
        (f"{services.POSTGRES.with_name('psql')} -Atc 'select 42' postgres", "42\n"),
        (f"ssh -F none -i user -p {SSH_PORT} -oStrictHostKeyChecking=no "
         "-oUserKnownHostsFile=known 127.0.0.1 echo in", "in\n"),
    ):
        assert pai.run(pai.in_cgroup(unit("clients"), command), cwd=directory,
                       env=environment).stdout == answer


def container_comes(rng):
    """One process in a new cgroup, on its own copy of libcrypto, which may then be upgraded."""
    shelf = libraries.Shelf(rng.choice(["disk", "tmpfs", "overlay"]),
                            rng.choice(libraries.VERSIONS))
    cgroup = SLICE / f"docker-{rng.randbytes(32).hex()}.scope"
    cgroup.mkdir()
    for name in "libssl.so.3", "ossl-modules":
        (shelf.directory / name).symlink_to(libraries.FALLBACK / name)
    worker = Worker(shelf.directory)
    (cgroup / "cgroup.procs").write_text(str(worker.pid))
    rng.choice([shelf.replace, shelf.delete, id])(rng.choice(libraries.VERSIONS))
    return types.SimpleNamespace(shelf=shelf, cgroup=cgroup, worker=worker)


def container_goes(rng, container):
    """Returns the SHA-224 digests that it makes first. Nothing else here makes one."""
    digests = rng.randint(1, 200)
    with container.worker as worker:
        worker.prepare(f"digest SHA224 {digests} 100")
        worker.ask("", "done")
    container.cgroup.rmdir()
    container.shelf.remove()
    return digests + 1      # with the one that warms up
