# SPDX-License-Identifier: GPL-2.0
"""Helpers for the tests of each library: a command's inventory, beside the command alone."""
import json
import shlex
import shutil
import tempfile
from pathlib import Path

import watched

# Where tools/testing/samples/ puts other builds.
SAMPLES = Path(shutil.which("paicrypt")).parents[1]


def inventory(command, options="", **run):
    """The report of a shell command, which must print and return what it does alone."""
    alone = watched.alone(command, **run)
    with tempfile.NamedTemporaryFile("r") as file:
        status, output, errors = watched.outcome(
            f"paicrypt inventory {options} --json -o {file.name} -- sh -c {shlex.quote(command)}",
            **run)
        report = Path(file.name).read_text()
    errors = "".join(line for line in errors.splitlines(True) if not line.startswith("paicrypt"))
    assert (status, output, errors) == alone
    return json.loads(report)


def counts(report):
    """The user half of a report, as {counter: (operations, bytes)}."""
    found = {}
    for row in report["algorithms"]:
        users = [user for user in row["users"] if user["context"] == "user"]
        if users:
            found[row["algorithm"]] = (sum(user["operations"] for user in users),
                                       sum(user["bytes"] for user in users))
    return found
