# SPDX-License-Identifier: GPL-2.0
"""libxcrypt: each password hash is a derivation, and those of DES, MD4 and MD5 are findings."""
import json
import shlex

import pytest

import fleet
import libraries
import pai
from verdicts import altered, builds, derivations, inventory, weak

SALT = "NaCl.NaCl.NaCl.NaCl..."
SOUND = {
    "$y$j75$NaCl": ("yescrypt", 1024, 1024),
    "$gy$j5T$NaCl": ("gost-yescrypt", 256, 1024),
    "$7$2//.../....NaCl": ("scrypt", 16, 130),
    "$6$1234NaCl": ("sha512crypt", 5000, None),
    "$6$rounds=1234$NaCl": ("sha512crypt", 1234, None),
    "$5$": ("sha256crypt", 5000, None),
    "$sha1$48$NaCl": ("sha1crypt", 48, None),
    f"$2b$04${SALT}": ("bcrypt", 4, None),
    f"$2y$05${SALT}": ("bcrypt", 5, None),
}
WEAK = {
    "$1$NaCl": ("md5crypt", 1000, None),
    "$3$": ("NT", 1, None),
    "$md5,rounds=10$NaCl": ("SunMD5", 4106, None),
    "Na": ("descrypt", 25, None),
    "_J9..NaCl": ("bsdicrypt", 725, None),
}
NO_SETTINGS = ["", "*", "!", "x", "!!", "*0", "*LK*", "a!", "!$1$NaCl", "$", "_J9"]


def work(count, settings):
    return f"xcrypt-work {count} {shlex.join(settings)}"


@builds("xcrypt-debian12")
def test_methods_and_costs(build):
    report = inventory(f"{work(1, SOUND)} && {work(4, [*WEAK, *NO_SETTINGS])}", build)
    assert derivations(report) == {**dict.fromkeys(SOUND.values(), 1),
                                   **dict.fromkeys(WEAK.values(), 4)}
    assert weak(report) == {("weak-password-hash", kdf) for kdf, _, _ in WEAK.values()}
    assert libraries.counts(report) == {}
    assert "NaCl" not in json.dumps(report["kdfs"] + report["findings"])


@pytest.mark.slow
@builds("xcrypt-conda")
def test_settings_that_are_large_new_or_cut_off(build):
    settings = ["$y$jD.$NaCl", "$sm3$NaCl", "$md", "$6$rounds=", "$y$", "$7$2"]
    assert derivations(inventory(work(1, settings), build)) == {
        ("yescrypt", 65536, 8192): 1, ("unknown", None, None): 2, ("sha512crypt", None, None): 1,
        ("yescrypt", None, None): 1, ("scrypt", 16, None): 1}


def shadow(directory, setting):
    stored = pai.run(work(1, [setting])).stdout.strip()
    (directory / "shadow").write_text(f"root:{stored}:20000::::::\n")
    return directory / "shadow"


def test_pam_has_an_md5crypt_of_its_own(tmp_path):
    fleet.need("chpasswd")
    script = (f"mount --bind {shadow(tmp_path, '$1$NaCl')} /etc/shadow; "
              r"printf 'correct horse\0' | unix_chkpwd root nonull")
    report = inventory(f"unshare -m sh -ec {shlex.quote(script)}")
    assert derivations(report) == {("md5crypt", 1000, None): 1}


def log_in(directory, change):
    """Root's password is changed in a copy of /etc, and su is made to ask for it."""
    fleet.need("chpasswd", "su")
    script = (f"cp -a /etc {directory}; mount --bind {directory}/etc /etc; "
              f"sed -i /pam_rootok/d /etc/pam.d/su; {change}; echo correct horse | su -c id")
    return inventory(f"unshare -m sh -ec {shlex.quote(script)}")


def hashers(report):
    return {(row["kdf"], user["command"], user["library"]) for row in report["kdfs"]
            for user in row["users"]}


@pytest.mark.slow
def test_a_yescrypt_login_is_no_finding(tmp_path):
    report = log_in(tmp_path, "echo root:correct horse | chpasswd")
    assert (list(derivations(report)), report["findings"]) == ([("yescrypt", 4096, 16384)], [])
    assert hashers(report) == {("yescrypt", command, "libxcrypt")
                               for command in ("chpasswd", "unix_chkpwd")}


@pytest.mark.slow
@pytest.mark.parametrize("setting, kdf, library", [
    ("$1$NaCl", "md5crypt", "pam_unix"), ("Na", "descrypt", "libxcrypt")], ids=["MD5", "DES"])
def test_a_weak_login_is_a_finding(tmp_path, setting, kdf, library):
    report = log_in(tmp_path, f"cp {shadow(tmp_path, setting)} /etc")
    assert hashers(report) == {(kdf, "unix_chkpwd", library)}
    assert weak(report) == {("weak-password-hash", kdf)}


def test_other_builds_are_named(tmp_path):
    assert altered(tmp_path, "libcrypt.so.1", ("XCRYPT_2.0", "GLIBC_2.99"),
                   ("crypt_rn", "crypt_xx")) == [
        ("libcrypt", "only libxcrypt is supported, not glibc's own"),
        ("libxcrypt", "this build lacks crypt_rn")]
