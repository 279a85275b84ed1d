# SPDX-License-Identifier: GPL-2.0
# What paicrypt judges by, unless it is given another policy. Weak is what has under 112 bits
# of strength, a broken hash where collisions may matter, and TLS below 1.2.
# To add a rule or an exception, write a file with only that: it extends this one.
extends: none

rules:
  - rule: old-protocol
    level: weak
    summary: TLS below 1.2
    source: RFC 8996, sections 4 and 5; RFC 9325, sections 3.1.1 and 3.1.2
    advice: Upgrade the peers that are listed, then allow only TLS 1.2 and 1.3.
    match:
      - {protocol: [TLS, DTLS], version: < 1.2}
      - {protocol: SSL, version: <= 3.0}

  - rule: short-key
    level: weak
    summary: A key with under 112 bits of strength
    source: NIST SP 800-131A Rev. 2, tables 2, 4 and 5
    advice: Replace it with RSA or DH of 2048 bits or more, or a curve such as P-256.
    match: {standing: quantum-vulnerable, strength_bits: < 112}
    # A key share is judged when it is used.
    unless: {evidence: protocol operation, kind: key generation}

  - rule: unprotected-suite
    level: weak
    summary: A cipher suite without encryption or authentication, or for export
    source: RFC 9325, section 4.1; RFC 5246, appendix A.5
    advice: Remove the NULL, anonymous and export suites from the configuration.
    match:
      cipher_suite: ["*_NULL_*", "*_anon_*", "*_EXPORT*", TLS_SHA256_SHA256, TLS_SHA384_SHA384,
                     none]

  - rule: weak-cipher
    level: weak
    summary: A broken or retired cipher
    source: NIST SP 800-131A Rev. 2, tables 1 and 3; RFC 9325, section 4.1
    advice: Move to AES-GCM or ChaCha20-Poly1305, and encrypt stored data again.
    match: {standing: weak, kind: [cipher, random]}

  - rule: weak-certificate
    level: weak
    summary: A certificate signed with a broken hash
    source: NIST SP 800-131A Rev. 2, table 8; RFC 6151, section 2
    advice: Have the certificate issued again with SHA-256 or better.
    match: {standing: weak, kind: hash, purpose: certificate signature}

  - rule: weak-key-exchange
    level: weak
    summary: An SSH key exchange with SHA-1
    source: RFC 9142, sections 1.1 and 4; OpenSSH 8.2, release notes
    advice: Upgrade the peers that are listed, then take the names with sha1 out of KexAlgorithms.
    match: {protocol: SSH, evidence: handshake, standing: weak, kind: hash, purpose: KDF}

  # The hashes that a protocol takes for a handshake are judged by that handshake.
  - rule: weak-signature
    level: weak
    summary: A signature with a broken hash
    source: NIST SP 800-131A Rev. 2, table 8; RFC 6151, section 2; RFC 9155; RFC 8332
    advice: Sign with SHA-256 or better, and stop accepting the old hash.
    match: {standing: weak, kind: hash, purpose: signature, evidence: [operation, handshake]}

  - rule: broken-hash
    level: weak
    summary: A broken hash, where collisions may matter
    source: RFC 6151, section 2; NIST SP 800-131A Rev. 3 (draft), section 11
    advice: Use SHA-256, or for passwords a KDF. If it is only a checksum, make an exception.
    match: {standing: weak, kind: hash, purpose: [digest, unknown], evidence: operation}

  # HMAC does not rest on collisions: RFC 6151 sees no urgency even for HMAC-MD5.
  - rule: weak-mac
    level: weak
    summary: A MAC made of MD4 or of a retired cipher
    source: RFC 6150; NIST SP 800-131A Rev. 2, table 9
    advice: Move to HMAC-SHA-256 or AES-CMAC.
    match: {standing: weak, kind: MAC, evidence: operation}
    unless: {algorithm: [HMAC-MD5, HMAC-SHA-1, HMAC-RIPEMD-160]}

  - rule: weak-ssh-mac
    level: weak
    summary: An SSH MAC that is made of MD5 or cut to 96 bits
    source: OpenSSH 7.2, release notes; RFC 6151, section 2.3
    advice: Take it out of MACs, and prefer hmac-sha2-256-etm@openssh.com or an AEAD cipher.
    match: {protocol: SSH, mac: ["hmac-md5*", "hmac-*-96*"]}

  - rule: weak-password-hash
    level: weak
    summary: A password hash made of DES, MD4 or MD5
    source: crypt(5) of libxcrypt, "Available hashing methods"
    advice: Have these passwords set again, with yescrypt, bcrypt or sha512crypt.
    match: {kdf: [descrypt, bsdicrypt, NT, md5crypt, SunMD5]}

  - rule: classical-handshake
    level: quantum-vulnerable
    summary: A handshake without a post-quantum group
    source: NIST IR 8547 (draft), table 4
    advice: At both ends, allow X25519MLKEM768 in TLS 1.3, or mlkem768x25519-sha256 in SSH.
    match: {evidence: handshake, post_quantum: false}

  - rule: classical-key-exchange
    level: quantum-vulnerable
    summary: Key exchange or public-key encryption without ML-KEM
    source: NIST IR 8547 (draft), table 4
    advice: Move to ML-KEM or a hybrid with it. What is recorded today can be read later.
    match: {standing: quantum-vulnerable, kind: [key exchange, encryption], evidence: operation}
    unless: {purpose: hybrid}

  # These cannot be forged after the fact, so they wait for --fail-on quantum-vulnerable.
  - rule: classical-signature
    level: quantum-vulnerable
    on_request: true
    summary: A classical signature or new key
    source: NIST IR 8547 (draft), tables 2 and 4
    advice: Plan the move to ML-DSA or SLH-DSA for signatures, and to ML-KEM for other keys.
    match:
      - {standing: quantum-vulnerable, kind: signature}
      - {standing: quantum-vulnerable, kind: key generation, evidence: operation}
    unless: {purpose: hybrid}

exceptions:
  - rule: broken-hash
    program: nginx
    algorithm: SHA-1
    purpose: digest
    caller: ngx_ssl_session_cache
    reason: nginx names its session cache by a digest of its own certificates.

  # For a build of ssh in which that function is not found. A key exchange calls EVP_Digest.
  - rule: broken-hash
    program: ssh
    algorithm: SHA-1
    purpose: digest
    call: EVP_DigestFinal_ex
    reason: ssh names each connection by a digest, for %C in its configuration.

  # It signs through a handle, so a signature with SHA-1 is still found.
  - rule: broken-hash
    program: [gpg, gpgv, gpgconf, gpg-agent, gpg-connect-agent, keyboxd]
    algorithm: SHA-1
    purpose: digest
    call: [gcry_md_hash_buffer, gcry_md_hash_buffers]
    reason: GnuPG checks the records of its key files by a digest, and names things by others.
