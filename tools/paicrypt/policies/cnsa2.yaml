# SPDX-License-Identifier: GPL-2.0
# The NSA's Commercial National Security Algorithm Suite 2.0, as it stands once the transition is
# over: AES-256, SHA-384 or SHA-512, ML-KEM-1024 and ML-DSA-87. Here, weak is whatever else is not
# a classical public key. The suite also has LMS and XMSS, for signing software; neither is counted.
extends: default

rules:
  - rule: classical-handshake
    source: &table NSA, CNSA 2.0 FAQ, version 2.1, table of algorithms
    advice: Allow TLS 1.3 with ML-KEM-1024 at both ends.

  - rule: classical-key-exchange
    source: *table
    advice: Move to ML-KEM-1024.

  - rule: classical-signature
    on_request: false
    source: *table
    advice: Move to ML-DSA-87 for signatures, and to ML-KEM-1024 for other keys.

  - rule: cnsa-cipher
    level: weak
    summary: A cipher other than AES-256
    source: *table
    advice: Move to AES with keys of 256 bits.
    match: {standing: current, kind: cipher}
    unless: {algorithm: AES, key_bits: ">= 256"}

  - rule: cnsa-hash
    level: weak
    summary: A hash other than SHA-384 or SHA-512
    source: *table
    advice: Move to SHA-384 or SHA-512.
    match:
      - {standing: current, kind: hash}
      - {algorithm: HMAC}
    unless:
      - algorithm: [SHA-384, SHA-512, HMAC-SHA-384, HMAC-SHA-512]
      - purpose: fingerprint

  - rule: cnsa-parameters
    level: weak
    summary: A post-quantum algorithm other than ML-KEM-1024 or ML-DSA-87
    source: *table
    advice: Move to ML-KEM-1024 and ML-DSA-87.
    match: {algorithm: [ML-KEM, ML-DSA, SLH-DSA, SNTRUP761]}
    unless:
      - {algorithm: [ML-KEM, ML-DSA], parameter_set: [ML-KEM-1024, ML-DSA-87]}
      # A key share is judged when it is used.
      - {evidence: protocol operation, kind: key generation}

exceptions:
  - rule: cnsa-hash
    algorithm: BLAKE2s
    context: [kernel, interrupt]
    reason: Every kernel mixes its entropy with BLAKE2s. WireGuard is found by its cipher.
