# SPDX-License-Identifier: GPL-2.0
# NIST's transitions: SP 800-131A Rev. 2, and the draft of IR 8547. It adds to the default policy
# what is sound but not approved, and every classical signature. It judges algorithms, and says
# nothing of whether a module is validated under FIPS 140.
extends: default

rules:
  - rule: old-protocol
    source: NIST SP 800-52 Rev. 2, sections 3.1 and 4.1; RFC 8996

  - rule: weak-mac
    summary: A MAC made of MD4, MD5, RIPEMD or a retired cipher
    source: NIST SP 800-131A Rev. 2, tables 8 and 9
    unless: {algorithm: HMAC-SHA-1}

  - rule: classical-signature
    on_request: false

  - rule: unapproved-cipher
    level: weak
    summary: A cipher other than AES
    source: NIST SP 800-131A Rev. 2, table 1
    advice: Move to AES.
    match: {standing: current, kind: cipher}
    unless: {algorithm: AES}

  - rule: unapproved-hash
    level: weak
    summary: A hash or a MAC that NIST does not approve
    source: NIST SP 800-131A Rev. 2, tables 8 and 9
    advice: Move to SHA-2 or SHA-3, and to HMAC, KMAC or AES-CMAC.
    match:
      - algorithm: [BLAKE2b, BLAKE2s, SM3, Streebog, Whirlpool, Keccak]
      - algorithm: [HMAC-BLAKE2b, HMAC-BLAKE2s, HMAC-SM3, HMAC-Streebog, HMAC-Whirlpool]
      - algorithm: [Poly1305, UMAC, SipHash, AES-XCBC, AES-VMAC, Camellia-CMAC, SM4-CMAC]
      - {algorithm: [MD2, MD4, MD5, MDC2, RIPEMD-160], purpose: [MAC, KDF], evidence: operation}

  - rule: few-iterations
    level: weak
    summary: PBKDF2 with under 1,000 iterations
    source: NIST SP 800-132, section 5.2
    advice: Raise the count as far as its users can wait for.
    match: {kdf: PBKDF2, cost: < 1000}

exceptions:
  - rule: unapproved-hash
    algorithm: BLAKE2s
    context: [kernel, interrupt]
    reason: Every kernel mixes its entropy with BLAKE2s. WireGuard is found by its cipher.
