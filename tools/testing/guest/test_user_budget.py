# SPDX-License-Identifier: GPL-2.0
"""--max-overhead: what stays exact, and how an estimate shows. Speed is for the benchmarks."""
import csv
import io
import json
import re
import shlex

import pytest

import fleet
import pai
from feeding import Feed, Worker, until, user_half
from fleet import metric
from watched import FIVE, ORDER, alone, counted, named, report_of, started

BUDGET = "--max-overhead 2"
# So small that an exact feed puts lifted probes back long before the debt is paid.
LONG_LIFTS = "--max-overhead 0.1"
# Many times the burst of probe hits that a process gets.
FLOOD = 40000
MIXED = f"ssl-flood SHA256 {FLOOD} MD5"


def rows(report):
    return {row["algorithm"]: row for row in report["algorithms"]}


def figures(row):
    return row["operations"], row["bytes"], row["estimated"]


def inventory_of(command, tmp_path):
    """Under the budget; the command must compute what it does alone."""
    expected = alone(command)[1].split()[0]
    report = report_of(f"inventory {BUDGET}", f"{command} >{tmp_path}/output")
    assert (tmp_path / "output").read_text().split()[0] == expected
    return report


@pytest.mark.parametrize("flood", [pytest.param(FLOOD, marks=pytest.mark.core),
                                   pytest.param(2000000, marks=pytest.mark.slow)])
def test_three_digests_in_a_flood_of_another_kind(flood, tmp_path):
    report = inventory_of(f"ssl-flood SHA256 {flood} MD5", tmp_path)
    md5, sha256 = rows(report)["MD5"], rows(report)["SHA256"]
    assert [figures(row) for row in (md5, *md5["users"])] == [(3, 192, False)] * 2
    assert md5["estimated"] is False and sha256["estimated"] is True
    assert [figures(user) for user in sha256["users"]] == [figures(sha256)]
    assert named(report, "--max-overhead")


@pytest.mark.parametrize("flood, rare, counter", [
    ("pbkdf2:SHA256", "MD5 hmac:MD5", "HMAC_SHA256"),
    ("hmac:SHA256", "hmac:MD5 MD5", "HMAC_SHA256"),
    pytest.param("pbkdf2:SHA1", "hmac:MD5 MD5", "HMAC_SHA1", marks=pytest.mark.slow),
])
def test_three_digests_in_a_flood_of_hmacs(flood, rare, counter, tmp_path):
    found = rows(inventory_of(f"ssl-flood {flood} {FLOOD // 2} {rare}", tmp_path))
    assert figures(found["MD5"]) == (3, 192, False)
    assert found[counter]["estimated"] is True
    assert counter.removeprefix("HMAC_") not in found


def test_a_flood_of_hmac_md5_is_no_plain_md5(tmp_path):
    found = rows(inventory_of(f"ssl-flood hmac:MD5 {FLOOD // 2}", tmp_path))
    assert found["HMAC_MD5"]["estimated"] is True and "MD5" not in found


def finished(hmac):
    """What the rest of ssl-stall's work counts as."""
    with user_half(hmac.pid) as moved:
        print(file=hmac.stdin)
        assert hmac.wait() == 0
    return moved


def test_an_hmac_that_is_under_way_when_its_probe_returns_is_no_plain_md5(tmp_path):
    with Feed(LONG_LIFTS), started("ssl-stall 4000") as hmac:
        assert hmac.stdout.readline() == "stalled\n"
        with fleet.watching(f"inventory --json --pid {hmac.pid} -o {tmp_path}/report") as exact:
            assert finished(hmac) == {"HMAC_MD5": (1, 0)}
            assert exact.wait() == 0
    report = json.loads((tmp_path / "report").read_text())
    assert list(rows(report)) == ["HMAC_MD5"] and named(report, "--max-overhead")


def test_an_hmac_that_began_among_the_first_probes_is_no_plain_md5():
    with started("ssl-stall probed") as hmac, Feed(f"--pid {hmac.pid}"):
        assert hmac.stdout.readline() == "stalled\n"
        assert finished(hmac) == {"HMAC_MD5": (1, 0)}


def test_the_first_hash_after_the_probes_of_hmac_return_is_exact():
    with Worker() as worker, Feed(LONG_LIFTS):
        assert worker.count("mac HMAC:MD5 4000 64").get("HMAC_MD5", [0])[0] < 4000
        worker.prepare(ORDER)
        with Feed(f"--pid {worker.pid}"):
            assert worker.work() == FIVE


def test_a_quiet_process_beside_a_flood_is_exact():
    report = report_of(f"inventory {BUDGET}", f"{MIXED} & ssl-work digest SHA256 200 64; wait; "
                       "ssl-work digest SHA256 100 64")
    sha256 = rows(report)["SHA256"]
    by_command = {user["command"]: figures(user) for user in sha256["users"]}
    assert by_command["ssl-work"] == (300, 300 * 64, False)
    assert by_command["ssl-flood"][2] is True and sha256["estimated"] is True


def test_nothing_is_estimated_without_a_flood():
    report = report_of(f"inventory {BUDGET}", "ssl-flood SHA256 200 MD5")
    assert figures(rows(report)["SHA256"]) == (200, 200 * 64, False)
    assert named(report, "--max-overhead") == [] and report["complete"]


@pytest.mark.slow
def test_public_keys_are_never_lifted():
    found = rows(report_of("inventory --max-overhead 0.5", "ssl-flood x25519 6000"))
    assert figures(found["X25519_KEYGEN"]) == (6000, 0, False)


def test_the_table_shows_estimates():
    text = pai.run(f"paicrypt inventory --full {BUDGET} -- {MIXED}").stdout
    assert re.search(r"^ALGORITHM .* ESTIMATED\b", text, re.M)
    for algorithm, answer in ("MD5", "no"), ("SHA256", "yes"):
        assert set(re.findall(rf"^{algorithm} .*\b(yes|no)\b", text, re.M)) == {answer}


def test_csv_shows_estimates():
    table = csv.DictReader(io.StringIO(
        pai.run(f"paicrypt inventory --csv {BUDGET} -- {MIXED}").stdout))
    uses = {row["algorithm"]: row["estimated"] for row in table if row["context"] == "user"}
    assert table.fieldnames[-1] == "estimated"
    assert (uses["MD5"], uses["SHA256"]) in (("no", "yes"), ("false", "true"))


def test_metrics_tell_the_estimate_from_the_count(tmp_path):
    def value(name, algorithm):
        return metric(tmp_path / "metrics", name, algorithm=algorithm, half="user")

    with fleet.watching(f"export {BUDGET} -o {tmp_path}/metrics"), counted("SHA256") as counts:
        pai.run(MIXED)
    estimate, = value("estimated_operations_total", "SHA256")
    assert estimate > 0 and value("operations_total", "SHA256") == [counts["SHA256"] + estimate]
    assert 0 < value("estimated_bytes_total", "SHA256")[0] < value("bytes_total", "SHA256")[0]
    assert (value("estimated", "SHA256"), value("estimated", "MD5")) == ([1], [0])
    assert value("operations_total", "MD5") == [3]
    assert sum(value("estimated_operations_total", "MD5")) == 0


def test_an_event_never_has_the_estimate():
    with counted("SHA256", "MD5") as counts:
        report = report_of(f"attach {BUDGET}", MIXED)
    estimate, = report["estimates"]
    assert (estimate["command"], estimate["algorithm"]) == ("ssl-flood", "SHA256")
    assert estimate["bytes"] > 0 and counts["MD5"] == 3
    # Had the event the estimate too, it would be the larger.
    assert 0 < counts["SHA256"] < min(FLOOD, estimate["operations"])


@pytest.mark.parametrize("feeds", [(BUDGET, ""), pytest.param(("", BUDGET),
                                                              marks=pytest.mark.slow)],
                         ids=["budget first", "exact first"])
def test_the_exact_one_of_two_feeds_wins(feeds):
    with Feed(feeds[0]) as first, Feed(feeds[1]) as second, counted("SHA256") as counts:
        pai.run("ssl-flood SHA256 10000")
        estimates = first.stop()["estimates"] + second.stop()["estimates"]
    assert (counts["SHA256"], estimates) == (10000, [])


@pytest.mark.slow
def test_an_exact_feed_puts_lifted_probes_back_and_only_while_it_lasts():
    def flood():
        return worker.count("digest SHA256 8000 64").get("SHA256", [0])[0]

    with Worker() as worker, Feed(BUDGET):
        assert flood() < 8000
        with Feed(f"--pid {worker.pid}") as exact:
            assert flood() == 8000
            exact.stop()
        assert flood() < 8000


@pytest.mark.slow
def test_probes_come_back_after_a_flood():
    with Worker() as worker, Feed(BUDGET):
        assert worker.count(f"digest MD5 {FLOOD} 64").get("MD5", [0])[0] < FLOOD
        until(lambda: worker.count(ORDER) == FIVE, "its probes")


@pytest.mark.parametrize("options, digests, warns", [
    ("", FLOOD, True),
    ("", 8, False),
    pytest.param(BUDGET, 50 * FLOOD, False, marks=pytest.mark.slow),
], ids=["flood", "quiet", "budget"])
def test_the_warning_of_a_slowed_process(options, digests, warns):
    with counted("SHA256") as counts:
        said = pai.run(f"paicrypt attach {options} -- ssl-flood SHA256 {digests}").stderr
    assert options or counts["SHA256"] == digests
    assert ("slowed" in said and "--max-overhead" in said) == warns, said


def test_each_exact_feed_is_warned_of_its_own_time():
    def warned(digests):
        with Feed(f"--pid {worker.pid}") as exact:
            assert worker.count(f"digest SHA256 {digests} 64")["SHA256"][0] == digests
            exact.stop()
        return "slowed" in exact.said

    with Worker() as worker, Feed(f"{BUDGET} --pid {worker.pid}"):
        assert [warned(digests) for digests in (FLOOD, 8, FLOOD)] == [True, False, True]


@pytest.mark.parametrize("subcommand, values", [
    ("attach", ["", "%", "two", "2x", "2%%", "2 2", "-1", "101", "nan", "inf", "1e999"]),
    ("inventory", ["two"]),
    ("export", ["-1"]),
])
def test_bad_budgets_are_usage_errors(subcommand, values, tmp_path):
    for value in values:
        result = pai.run(["paicrypt", subcommand, "--max-overhead", value, "--", "touch",
                          tmp_path / "ran"], check=False)
        assert result.returncode == 2 and "--max-overhead" in result.stderr, value
        assert "unrecognized" not in result.stderr and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("value", ["2%", " 2 ", "0.5"])
def test_good_budgets(value):
    with counted("MD5") as counts:
        report = report_of(f"attach --max-overhead {shlex.quote(value)}", "ssl-detour plain")
    assert (counts["MD5"], report["estimates"]) == (7, [])
