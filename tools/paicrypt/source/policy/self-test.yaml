# SPDX-License-Identifier: GPL-2.0
# Every policy gets these. Any program can take the name, so they excuse nothing that is broken.
extends: none

exceptions:
  - program: paicrypt-test
    evidence: operation
    standing: current
    reason: &why This is the work of paicrypt check --self-test.

  - program: paicrypt-test
    evidence: operation
    standing: quantum-vulnerable
    strength_bits: [">= 112", unknown]
    reason: *why

  - program: paicrypt-test
    kdf: [Argon2id, yescrypt]
    reason: *why
