# SPDX-License-Identifier: GPL-2.0
"""Every algorithm that `openssl list` shows, in each provider, counts exactly and has a verdict."""
import json
import re

import pytest

import fleet
import kernels
import pai
from feeding import ANY, SYSTEM, Worker, build, counter_names, environment

N, SIZE = 2, 96
MESSAGES, BARE = (N, N * SIZE), (N, 0)
# SM2 first hashes the signer's identity. arm64's code blinds an inversion for that key's point.
SM2_IDENTITY = {"SM3": ANY} | ({"DRBG": (N, N * 32)} if "arm64" in kernels.TAGS else {})
# Keys for these are only a way to call a MAC or a KDF, which the walk does directly.
NO_KEYS = "HMAC CMAC SIPHASH POLY1305 HKDF TLS1-PRF SCRYPT".split()
# What 32 bytes take, by each KDF's specification and ssl-kdf.h's parameters.
KDFS = {
    "HKDF": ("HMAC_SHA256", 2), "TLS13-KDF": ("HMAC_SHA256", 1), "TLS1-PRF": ("HMAC_SHA256", 2),
    "KBKDF": ("HMAC_SHA256", 1), "PBKDF2": ("HMAC_SHA256", 3), "SCRYPT": ("HMAC_SHA256", 5),
    "HMAC-DRBG-KDF": ("HMAC_SHA256", 7), "SSKDF": ("SHA256", 1), "SSHKDF": ("SHA256", 1),
    "X942KDF-CONCAT": ("SHA256", 1), "X942KDF": ("SHA256", 1), "PKCS12KDF": ("SHA256", 3),
    "PBKDF1": ("SHA256", 3), "PVKKDF": ("SHA256", 1), "KRB5KDF": ("AES_CBC_ENC", 2),
    **dict.fromkeys(["ARGON2I", "ARGON2D", "ARGON2ID"], ("BLAKE2B", 64)),
}
MACS = {"HMAC": ("HMAC:SHA256", "HMAC_SHA256"), "CMAC": ("CMAC:AES-256-CBC", "AES_CMAC"),
        "GMAC": ("GMAC:AES-256-GCM", "AES_GMAC")}


@pytest.fixture
def openssl(request, version, tmp_path, monkeypatch):
    """Programs have that version, and prefer the provider that is the parameter."""
    directory, _ = build(version)
    if directory != SYSTEM:
        kernels.need("the programs of scripts/packages/tools")
        monkeypatch.setenv("PATH", str(directory), prepend=":")
        for name in "LD_LIBRARY_PATH", "OPENSSL_MODULES":
            monkeypatch.setenv(name, environment(directory)[name])
    configuration = f"openssl_conf=main\n[main]\nproviders=all\nalg_section=use\n[use]\n" \
        f"default_properties=?provider={request.param}\n[on]\nactivate=1\n" \
        "[all]\ndefault=on\nlegacy=on\n"
    if request.param == "fips":
        kernels.need("the programs of scripts/packages/tools")
        pai.run(f"openssl fipsinstall -module {directory}/ossl-modules/fips.so "
                f"-out {tmp_path}/fips")
        configuration += f"fips=fips_sect\n.include {tmp_path}/fips\n"
        monkeypatch.setenv("KEY_BITS", "2048")
    (tmp_path / "conf").write_text(configuration)
    monkeypatch.setenv("OPENSSL_CONF", str(tmp_path / "conf"))
    return request.param


def listed(what, provider):
    """Of each algorithm's names, the one that is written most like a standard's."""
    for names in re.findall(rf"^ +(?:IDs: )?\{{?(.*?)\}}? @ {provider}$",
                            pai.run(f"openssl list -{what}").stdout, re.M):
        names = [name for name in re.findall(r"[^ ,]+", names)
                 if not re.match(r"\d|id-|[a-z]+(Enc|Key|With|_with|-with|public)|sha|ripe", name)]
        modes = [name for name in names if re.search(r"-(CBC|ECB)$|^RIPEMD160|SHA1$|SHA2-", name)]
        yield (modes or names)[0]


def hash_counter(name):
    name = re.sub(r"SHA2?-(?=[1-5])|SHA-256/192", "SHA", name.upper().replace("/192", ""))
    name = re.sub(r"^(KECCAK|BLAKE2.)-.*", r"\1", name).replace("RIPEMD", "RMD")
    return re.sub("[-/]", "_", name.replace("SHAKE-", "SHAKE"))


def cipher_counter(name):
    name = re.sub(r"-(40|64|128|192|256)\b|-HMAC.*|-INV|-PAD|(?<=[CO]FB)\d+", "", name.upper())
    for old, new in (("DES-EDE3?", "DES3"), ("^BF", "BLOWFISH"), ("CAST-", "CAST5-"),
                     ("WRAP", "KW"), ("CBC-CTS", "CTS")):
        name = re.sub(old, new, name)
    family = name.partition("-")[0].replace("DESX", "DES")
    return next(counter for counter in (name.replace("-", "_"), family, f"OTHER_{family}")
                if f"{counter}_ENC" in counter_names().values())


def key_counter(name):
    return re.sub(r"-(\d+|SHA.*|RIPEMD.*|SM3|PSS)$|ph$|ctx$|(?<=DH)X", "", name).replace("-", "_")


def parts(name):
    """A hybrid's."""
    return ["ML_KEM", "ECDH" if name.startswith("Sec") else name.partition("MLKEM")[0]]


def symmetric(provider):
    for name in listed("digest-algorithms", provider):
        yield f"digest {name}", {} if name == "NULL" else {hash_counter(name): MESSAGES}
        if f"HMAC_{hash_counter(name)}" in counter_names().values() and "/192" not in name:
            yield f"mac HMAC:{name}", {f"HMAC_{hash_counter(name)}": MESSAGES}
    for name in listed("cipher-algorithms", provider):
        if name == "NULL":
            yield "encrypt NULL", {}
            continue
        counter = cipher_counter(name)
        added = 16 if name == "DES3-WRAP" else 8 if "WRAP" in name else 0
        yield f"encrypt {name}", {f"{counter}_ENC": MESSAGES}
        yield f"decrypt {name}", {f"{counter}_DEC": (N, N * (SIZE + added))}
    for name in listed("mac-algorithms", provider):
        order, counter = MACS.get(name, (name, re.sub(r"-\d+|(?<=2[BS])MAC", "", name)))
        yield f"mac {order}", {counter: MESSAGES}
    for name in listed("kdf-algorithms", provider):
        yield f"kdf {name}", {KDFS[name][0]: N * KDFS[name][1]}
    if provider != "legacy":
        yield "random -", {"DRBG": MESSAGES}


def signatures(provider):
    for name in sorted(set(listed("signature-algorithms", provider)) - set(NO_KEYS)):
        counter = key_counter(name)
        key = name if "_DSA" in counter else counter.replace("ECDSA", "EC")
        digest = name.partition("-")[2] if counter in ("RSA", "DSA", "ECDSA") else ""
        if name in ("RSA", "DSA", "ECDSA", "SM2"):
            digest = "SM3" if name == "SM2" else "SHA256"
            ways, order = ["sign", "verify"], f"{key}:{digest}"
        else:
            ways, order = ["sign-message", "verify-message"], f"{key}:{name}"
            ways += ["sign-pieces", "verify-pieces"] if digest else []
        # The FIPS provider checks such signatures, and makes none.
        if provider == "fips" and digest == "SHA1":
            continue
        for way in ways:
            hashed = {hash_counter(digest): MESSAGES} if digest else {}
            yield f"{way} {order}", {f"{counter}_{way.partition('-')[0].upper()}": BARE} | (
                SM2_IDENTITY if name == "SM2" else hashed)


def exchanges(provider):
    for name in sorted(set(listed("key-managers", provider)) - set(NO_KEYS)):
        counters = parts(name) if "MLKEM" in name else [key_counter(name)]
        yield f"keygen {name}", {f"{re.sub('^(EC|SM2)$', 'ECDH', counter)}_KEYGEN": BARE
                                 for counter in counters}
    for name in sorted(set(listed("key-exchange-algorithms", provider)) - set(NO_KEYS)):
        yield f"derive {name.replace('ECDH', 'EC')}", {name: BARE}
    for name in listed("asymcipher-algorithms", provider):
        yield f"seal {name}", {f"{name}_ENC": BARE, f"{name}_DEC": BARE}
    for name in listed("kem-algorithms", provider):
        curve = parts(name)[1] if "MLKEM" in name else name.replace("EC", "ECDH")
        moved = {"ML_KEM_ENCAP": BARE, "ML_KEM_DECAP": BARE} if "KEM" in name else {}
        if name == "RSA":
            moved = {"RSA_ENC": BARE, "RSA_DEC": BARE}
        elif not name.startswith("ML-KEM"):
            moved |= {curve: (2 * N, 0), f"{curve}_KEYGEN": BARE}
        if name in ("EC", "X25519", "X448"):
            moved |= {"HMAC_SHA512" if name == "X448" else "HMAC_SHA256": 4 * N, "DRBG": N}
        yield f"kem {name}", moved


def is_slow(order, provider):
    """Under emulation these take many minutes, and differ from their kin only in constants."""
    signs = provider == "fips" or not order.startswith("keygen")    # it tests each new key
    return signs and re.search(r" SLH-DSA-\S*(s|(192|256)f)\b", order)


@pytest.mark.slow
@pytest.mark.parametrize("openssl, at_least", [("default", 500), ("legacy", 55), ("fips", 250)],
                         indirect=["openssl"])
@pytest.mark.parametrize("version", ["3.5"])
def test_walk(openssl, version, at_least, tmp_path):
    expected = {f"{order} {N} {32 if order.startswith('seal') else SIZE}": moved
                for group in (symmetric, signatures, exchanges)
                for order, moved in group(openssl) if not is_slow(order, openssl)}
    print(f"{len(expected)} checks of the {openssl} provider")
    with Worker(*build(version)) as worker, \
            fleet.watching(f"inventory --pid {worker.pid} --json -o {tmp_path}/report"):
        wrong = worker.miscounts(expected)
    assert not wrong, "\n".join(f"{key}: {wrong[key]}, not {expected[key]}" for key in wrong)
    assert len(expected) >= at_least
    report = json.loads((tmp_path / "report").read_text())
    assert [gap for gap in report["not_covered"] if not gap["expected"]] == []
    assert [row["algorithm"] for row in report["algorithms"] if row["standing"] == "unknown"] == []
    assert {each["key_bits"] for row in report["algorithms"] for each in row["parameters"]
            if re.match("[RD]SA_", row["algorithm"])} <= {2048 if openssl == "fips" else 1024}
    libraries = {use["library"] for row in report["algorithms"] if row["algorithm"] == "RSA_SIGN"
                 for user in row["users"] for use in user["uses"]}
    assert all(("FIPS" in library) == (openssl == "fips") for library in libraries)


@pytest.mark.slow
@pytest.mark.parametrize("openssl", ["fips"], indirect=True)
@pytest.mark.parametrize("version", ["3.5", "3.6", "4.0"])
def test_each_fips_provider(openssl, version, tmp_path):
    """An order for each function that is found by its callers, and each layout that is learnt."""
    expected = {f"{order} {N} {SIZE}": moved for order, moved in [
        *((f"digest {name}", {hash_counter(name): MESSAGES})
          for name in ("SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA3-256")),
        *((f"mac {order}", {counter: MESSAGES}) for order, counter in MACS.values()),
        ("encrypt AES-256-GCM", {"AES_GCM_ENC": MESSAGES}), ("random -", {"DRBG": MESSAGES}),
        ("kdf PBKDF2", {"HMAC_SHA256": 3 * N}), ("kdf HKDF", {"HMAC_SHA256": 2 * N}),
        ("sign RSA:SHA256", {"RSA_SIGN": BARE, "SHA256": MESSAGES}),
        ("verify-message EC:ECDSA-SHA256", {"ECDSA_VERIFY": BARE, "SHA256": MESSAGES}),
        ("sign ED25519", {"ED25519_SIGN": BARE}), ("sign ML-DSA-44", {"ML_DSA_SIGN": BARE}),
        ("kem ML-KEM-768", {"ML_KEM_ENCAP": BARE, "ML_KEM_DECAP": BARE}),
        *((f"{order} {key}", {counter + suffix: BARE})
          for key, counter in (("EC", "ECDH"), ("DH", "DH"), ("X448", "X448"))
          for order, suffix in (("keygen", "_KEYGEN"), ("derive", "")))]}
    with Worker(*build(version)) as worker, \
            fleet.watching(f"inventory --pid {worker.pid} --json -o {tmp_path}/report"):
        assert worker.miscounts(expected) == {}
    report = json.loads((tmp_path / "report").read_text())
    assert [gap for gap in report["not_covered"] if not gap["expected"]] == []
    rows = {row["algorithm"]: row for row in report["algorithms"]}
    for name, *wanted in [("RSA_KEYGEN", 2048, None, None), ("RSA_SIGN", 2048, None, None),
                          ("ECDSA_VERIFY", 256, "P-256", None), ("DH", 2048, None, None),
                          ("ML_KEM_ENCAP", None, None, "ML-KEM-768")]:
        assert {(each["key_bits"], each["curve"], each["parameter_set"])
                for each in rows[name]["parameters"]} == {tuple(wanted)}
        assert {use["library"].rpartition(".")[0] for user in rows[name]["users"]
                for use in user["uses"]} == {f"OpenSSL FIPS provider {version}"}
