# SPDX-License-Identifier: GPL-2.0
"""Argon2's reference library: each hash and each check is a derivation."""
import pytest

import libraries
from verdicts import altered, builds, derivations, inventory, weak


@builds("argon2-debian12")
def test_types_and_costs(build):
    report = inventory("argon2-work all && argon2-work repeat 5", build)
    assert derivations(report) == {("Argon2d", 1, 32): 1, ("Argon2i", 3, 16): 2,
                                   ("Argon2id", 2, 64): 2, ("Argon2id", 1, 8): 5}
    assert (libraries.counts(report), weak(report)) == ({}, set())


@pytest.mark.slow
def test_another_build_is_named(tmp_path):
    assert altered(tmp_path, "libargon2.so.1", ("argon2_ctx", "argon2_xxx")) == [
        ("Argon2", "this build lacks argon2_ctx")]
