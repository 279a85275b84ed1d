# SPDX-License-Identifier: GPL-2.0
"""paicrypt coverage: what cannot be counted is named, and no library is trusted."""
import contextlib
import csv
import json
import mmap
import os
import re
import struct
from pathlib import Path

import pytest

import pai
from feeding import LIBCRYPTO, OLD, SYSTEM, Feed, Worker

REAL = (SYSTEM / LIBCRYPTO).read_bytes()
VERSION = re.search(rb"OpenSSL 3\.5\.\d+", REAL)[0]


def coverage(options):
    return json.loads(pai.run(f"paicrypt coverage --json {options}").stdout)


@contextlib.contextmanager
def mapped(directory, files):
    """Map files for execution, in this process, without running any."""
    with contextlib.ExitStack() as stack:
        for name, contents in files.items():
            (directory / name).write_bytes(contents)
            with open(directory / name, "rb") as file:
                stack.enter_context(mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE,
                                              mmap.PROT_READ | mmap.PROT_EXEC))
        yield


def findings(directory, files):
    with mapped(directory, files):
        return {Path(use["path"]).name: (use["library"], use["reason"])
                for use in coverage(f"--pid {os.getpid()}")["libraries"]
                if use["path"].startswith(str(directory))}


def renamed(soname):
    return REAL.replace(b"\0libcrypto.so.3\0", b"\0" + soname.ljust(15, b"\0"))


@pytest.mark.core
def test_countable_libraries_are_listed_only_when_asked_for():
    with Worker(OLD) as worker:
        assert coverage(f"--pid {worker.pid}")["libraries"] == []
        assert coverage(f"--counted --pid {worker.pid}")["libraries"] == [dict(
            pid=worker.pid, command="ssl-work", library=f"OpenSSL {worker.version}",
            path=str(OLD / LIBCRYPTO), counted=True, reason=None)]


def test_other_libraries_and_versions_are_named(tmp_path):
    future = VERSION.replace(b"3.5", b"3.9")
    assert findings(tmp_path, {
        "future": REAL.replace(VERSION, future),
        "nameless": REAL.replace(VERSION, VERSION.lower()),
        "lacking": REAL.replace(b"\0HMAC_Final\0", b"\0HMAC_Other\0"),
        "foreign": REAL[:18] + struct.pack("H", 243) + REAL[20:],
        "botan": renamed(b"libbotan-3.so"),
        "plain": Path("/usr/bin/dash").read_bytes(),
    }) == {
        "future": (future.decode(), "only releases of 1.1.1, 3.0 to 3.6 and 4.0 are supported"),
        "nameless": ("libcrypto", "it names no version of OpenSSL"),
        "lacking": (VERSION.decode(), "this build lacks HMAC_Final"),
        "foreign": (VERSION.decode(), "it is built for another architecture"),
        "botan": ("Botan", "this library is not supported"),
    }


def test_a_program_that_uses_libcrypto_may_carry_other_crypto(tmp_path):
    program, text = Path("/usr/bin/openssl").read_bytes(), b"Standard commands"
    assert findings(tmp_path, {
        "rust": program.replace(text, b"/rustls-".ljust(len(text))),
        "plain": program.replace(text, b"OPENSSL_ia32cap".ljust(len(text))),
    }) == {"rust": ("rustls", "it is linked in statically")}


def test_malformed_libraries_get_a_message(tmp_path):
    assert findings(tmp_path, {
        "libcrypto.so.text": b"#!/bin/sh\n" * 100,
        "libcrypto.so.cut": REAL[:100000],
        "libcrypto.so.huge": REAL[:60] + b"\xff\xfe" + REAL[62:4096],
        "libcrypto.so.bare": REAL[:60] + b"\0\0" + REAL[62:4096],
    }) == {
        "libcrypto.so.text": ("libcrypto", "it is not an ELF file"),
        "libcrypto.so.cut": ("libcrypto", "its section headers are malformed or cut off"),
        "libcrypto.so.huge": ("libcrypto", "it has too many sections or segments"),
        "libcrypto.so.bare": ("libcrypto", "it has no section headers"),
    }


def test_deleted_files_are_read_and_names_stay_text(tmp_path):
    name = "\x1b[2J,\"x"
    with mapped(tmp_path, {name: renamed(b"libnss3.so")}):
        (tmp_path / name).unlink()
        text, table = (pai.run(f"paicrypt coverage {options}").stdout for options in ("", "--csv"))
    shown = f"{tmp_path}/\\x1b[2J,\"x (deleted)"
    assert shown in text and "\x1b" not in text
    assert [row["library"] for row in csv.DictReader(table.splitlines())
            if row["path"] == shown] == ["NSS"]


def test_an_ordinary_user_is_told_what_was_closed():
    result = pai.run(f"{pai.NOBODY} paicrypt coverage --json --pid 1")
    assert json.loads(result.stdout)["processes_denied"] == 1 and "sudo" in result.stderr


def test_attach_refuses_an_unknown_version_and_reports_what_it_met(tmp_path):
    with mapped(tmp_path, {"future": REAL.replace(VERSION, VERSION.replace(b"3.5", b"3.9"))}):
        refusal = pai.run(f"paicrypt attach --lib {tmp_path}/future -- true", check=False)
        report = pai.run(f"paicrypt attach --pid {os.getpid()} -- true")
    assert refusal.returncode == 1
    for said in refusal.stderr, report.stderr:
        assert "OpenSSL 3.9" in said and "only releases of" in said


def test_two_libraries_under_one_path_are_both_reported(tmp_path):
    """As two containers' are."""
    with Feed(f"--pid {os.getpid()}") as feed, contextlib.ExitStack() as stack:
        for soname in b"libnss3.so", b"libgnutls.so":
            stack.enter_context(mapped(tmp_path, {"same": renamed(soname)}))
            (tmp_path / "same").unlink()
        uses = feed.stop()["uncovered"]
    assert [use["library"] for use in uses if use["path"] == f"{tmp_path}/same"] == \
        ["NSS", "GnuTLS"]


@pytest.mark.slow
def test_a_list_that_is_cut_short_says_so(tmp_path):
    with contextlib.ExitStack() as stack:
        for number in range(4100):
            (tmp_path / f"libcrypto.so.{number}").write_text("text")
            with open(tmp_path / f"libcrypto.so.{number}") as file:
                stack.enter_context(mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE,
                                              mmap.PROT_READ | mmap.PROT_EXEC, trackfd=False))
        result = pai.run(f"paicrypt attach --json --pid {os.getpid()} -- true")
    assert len(json.loads(result.stdout)["uncovered"]) == 4096
    assert result.stderr.count("only the first 4096") == 1
