# SPDX-License-Identifier: GPL-2.0
"""Real servers on the guest's loopback, for tests and benchmarks."""
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import types
from pathlib import Path

import fleet
import pai

URL = "https://127.0.0.1:8443/"
PAGE = "hello\n"
# Every request but those for /keep takes a connection and a full handshake.
NGINX = """
daemon off;
worker_processes %d;
pid nginx.pid;
error_log error.log warn;
events {}
http {
    access_log access.log;
    keepalive_timeout 0;
    server {
        listen 127.0.0.1:8443 ssl;
        ssl_certificate localhost.pem;
        ssl_certificate_key localhost.key;
        ssl_protocols TLSv1.3;
        ssl_session_tickets off;
        location / {
            return 200 "hello\\n";
        }
        location /keep {
            keepalive_timeout 1h;
            keepalive_requests 100000000;
            return 200 "hello\\n";
        }
    }
}
"""
POSTGRES = next(Path("/usr/lib/postgresql").glob("*/bin/postgres"), Path("postgres"))
SCRAM_ITERATIONS = 4096
PASSWORD = "for-a-test"


@contextlib.contextmanager
def serving(command, stop, cgroup=None, user=None, **options):
    if user:
        command = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *command]
    if cgroup:
        command = ["sh", "-c", f'echo 0 >{cgroup}/cgroup.procs && exec "$@"', "sh", *command]
    with subprocess.Popen(command, **options) as server:
        try:
            yield server
            server.send_signal(stop)
            assert server.wait(120) == 0
        finally:
            server.send_signal(stop)


def certify(directory, name, key="ec -pkeyopt ec_paramgen_curve:P-256", options=""):
    """Makes NAME.key and NAME.pem."""
    pai.run(f"openssl req -x509 -newkey {key} -nodes -subj /CN={name} {options} "
            f"-keyout {name}.key -out {name}.pem", cwd=directory)


def caddyfile(port, certificate, more=""):
    """One site, with the files that certify() has made."""
    return f"""{{
    admin off
    auto_https off
}}
https://:{port} {{
    tls {certificate}.pem {certificate}.key
    respond "{PAGE}"
    {more}
}}
"""


@contextlib.contextmanager
def nginx_in(directory, configuration, workers, cgroup=None):
    """Yields its .directory, with the logs, and .workers(), their PIDs."""
    (directory / "nginx.conf").write_text(configuration)
    with serving(["nginx", "-p", directory, "-c", "nginx.conf", "-e", "error.log"],
                 signal.SIGQUIT, cgroup) as master:
        def children():
            assert master.poll() is None
            return pai.run(f"pgrep -P {master.pid}", check=False).stdout.split()

        fleet.until(lambda: len(children()) == workers, "nginx")
        yield types.SimpleNamespace(directory=directory, workers=children)


@contextlib.contextmanager
def nginx(workers=2):
    with tempfile.TemporaryDirectory() as name:
        certify(name, "localhost")
        with nginx_in(Path(name), NGINX % workers, workers) as server:
            yield server


def curl(requests, parallel=1):
    return (f"curl -sSkf --no-sessionid --no-progress-meter --parallel --parallel-immediate "
            f"--parallel-max {parallel} '{URL}[1-{requests}]'")


@contextlib.contextmanager
def database():
    """Yields a directory with a new cluster in data/."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        shutil.chown(directory, "postgres")
        (directory / "password").write_text(f"{PASSWORD}\n")
        (directory / "select.sql").write_text("select 1;\n")
        pai.run([POSTGRES.with_name("initdb"), "--no-sync", "--no-locale", "-A", "scram-sha-256",
                 "--pwfile=password", "-c", "shared_buffers=16MB", "-c", "max_connections=20",
                 "data"], cwd=directory, timeout=900, user="postgres", group="postgres",
                extra_groups=[])
        yield directory


@contextlib.contextmanager
def postgres_in(directory, *arguments, cgroup=None):
    """Yields its .directory and .log, and an .environment for clients, who log in by SCRAM."""
    log = directory / "log"
    environment = {**os.environ, "PGHOST": "127.0.0.1", "PGUSER": "postgres",
                   "PGPASSWORD": PASSWORD, "PGSSLMODE": "disable",
                   "PGGSSENCMODE": "disable", "PGREQUIREAUTH": "scram-sha-256"}
    with open(log, "w") as output, serving(
            [POSTGRES, "-D", "data", "-k", directory, "-h", "127.0.0.1", "-F", "-c",
             "autovacuum=off", "-c", "log_connections=on", *arguments], signal.SIGINT, cgroup,
            "postgres", cwd=directory, stderr=output):
        fleet.until(lambda: "ready to accept" in log.read_text(), "PostgreSQL")
        yield types.SimpleNamespace(directory=directory, log=log, environment=environment)


@contextlib.contextmanager
def postgres():
    with database() as directory, postgres_in(directory) as server:
        yield server


def pgbench(server, clients, logins):
    """Each client logs in so many times, and pgbench itself once more."""
    return pai.run([POSTGRES.with_name("pgbench"), "-nC", "-c", str(clients), "-t", str(logins),
                    "-f", server.directory / "select.sql"], env=server.environment, timeout=900)
