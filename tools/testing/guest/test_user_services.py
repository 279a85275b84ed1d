# SPDX-License-Identifier: GPL-2.0
"""paicrypt inventory -a beside nginx and PostgreSQL under load: they notice nothing."""
import contextlib
import json
import re
import signal

import pytest

import fleet
import pai
import services
from watched import users


@contextlib.contextmanager
def inventory(tmp_path, options=""):
    """Yields a dict, which afterwards has the report."""
    report = {}
    with fleet.watching(f"inventory -a --json {options} -o {tmp_path}/report"):
        yield report
    report.update(json.loads((tmp_path / "report").read_text()))
    assert [gap for gap in report["not_covered"] if gap["kind"] == "lost"] == []


def statuses(server):
    return re.findall(r'" (\d{3}) ', (server.directory / "access.log").read_text())


@pytest.mark.slow
def test_nginx_with_curl(tmp_path):
    fleet.need("nginx", "curl")
    with services.nginx() as server:
        workers = server.workers()
        assert pai.run(services.curl(2)).stdout == services.PAGE * 2
        with inventory(tmp_path) as report:
            result = pai.run(services.curl(30, parallel=4))
        assert (result.stdout, result.stderr) == (services.PAGE * 30, "")
        assert pai.run(services.curl(2)).stdout == services.PAGE * 2
        assert statuses(server) == ["200"] * 34 and server.workers() == workers
        assert (server.directory / "error.log").read_text() == ""
    assert users(report, "ECDSA_SIGN") == {"nginx": 30}
    assert users(report, "ECDSA_VERIFY") == {"curl": 30}
    assert users(report, "X25519") == {"nginx": 30, "curl": 30}


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--max-overhead 2"], ids=["exact", "budget"])
def test_nginx_while_probes_come_and_go_under_load(options, tmp_path):
    fleet.need("nginx", "wrk")
    connections = 8
    with services.nginx() as server:
        workers = server.workers()
        # wrk takes a connection that the server closes for an error.
        wrk = f"wrk -t 1 -c {connections} -d 1h --timeout 20s {services.URL}keep".split()
        with open(tmp_path / "wrk", "w") as output, \
                services.serving(wrk, signal.SIGINT, stdout=output):
            def load():
                goal = len(statuses(server)) + 1000
                fleet.until(lambda: len(statuses(server)) >= goal, "more requests")

            load()
            first = len(statuses(server))
            with inventory(tmp_path, options) as report:
                during = -len(statuses(server))
                load()
                during += len(statuses(server))
            at_most = len(statuses(server)) - first
            load()
        assert set(statuses(server)) == {"200"} and server.workers() == workers
        assert (server.directory / "error.log").read_text() == ""
    said = (tmp_path / "wrk").read_text()
    assert " requests in " in said and "errors" not in said and "Non-2xx" not in said, said
    records = users(report, "AES_GCM_DEC")["nginx"]
    assert records > 0 if options else during - connections <= records <= at_most + connections


@pytest.mark.slow
def test_postgresql_with_scram_logins(tmp_path):
    def log_in(clients, each):
        result = services.pgbench(server, clients, each)
        assert f"processed: {clients * each}/{clients * each}\n" in result.stdout
        assert result.stderr == ""
        return clients * each + 1

    fleet.need(services.POSTGRES)
    with services.postgres() as server:
        unwatched = log_in(1, 1)
        with inventory(tmp_path) as report:
            logins = log_in(3, 3)
        unwatched += log_in(1, 1)
        log = server.log.read_text()
    assert not re.search(r"WARNING|ERROR|FATAL|PANIC|terminated", log), log
    assert log.count("method=scram-sha-256") == logins + unwatched
    # The client derives its key, then takes two HMACs of that and two of the exchange.
    assert users(report, "HMAC_SHA256") == {"pgbench": logins * (services.SCRAM_ITERATIONS + 4),
                                            "postgres": logins * 2}
