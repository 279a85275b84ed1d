// SPDX-License-Identifier: GPL-2.0

package main

import (
	"crypto"
	"crypto/dsa"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"math/big"

	"golang.org/x/crypto/curve25519"
)

func once(counters ...string) {
	for _, counter := range counters {
		expect(counter, 1, 0)
	}
}

func rsaKeys() {
	private := must(rsa.GenerateKey(rand.Reader, 1024))
	public, sum := &private.PublicKey, key[:]
	check(rsa.VerifyPKCS1v15(public, crypto.SHA256, sum,
		must(private.Sign(rand.Reader, sum, crypto.SHA256))))
	check(rsa.VerifyPSS(public, crypto.SHA256, sum,
		must(rsa.SignPSS(rand.Reader, private, crypto.SHA256, sum, nil)), nil))
	must(private.Decrypt(rand.Reader, must(rsa.EncryptPKCS1v15(rand.Reader, public, sum)), nil))
	must(private.Decrypt(rand.Reader,
		must(rsa.EncryptOAEP(sha1.New(), rand.Reader, public, sum, nil)),
		&rsa.OAEPOptions{Hash: crypto.SHA1}))
	once("RSA_KEYGEN", "RSA_SIGN", "RSA_SIGN", "RSA_VERIFY", "RSA_VERIFY",
		"RSA_ENC", "RSA_ENC", "RSA_DEC", "RSA_DEC")
}

// A toy group of nine bits: only the calls matter.
func dsaKeys() {
	private := dsa.PrivateKey{PublicKey: dsa.PublicKey{Parameters: dsa.Parameters{
		P: big.NewInt(503), Q: big.NewInt(251), G: big.NewInt(4)}}}
	private.X, private.Y = big.NewInt(3), big.NewInt(64)
	r, s, err := dsa.Sign(rand.Reader, &private, key[:1])
	assert(err == nil && dsa.Verify(&private.PublicKey, key[:1], r, s))
	once("DSA_SIGN", "DSA_VERIFY")
}

func otherKeys() {
	dsaKeys()
	for _, curve := range []elliptic.Curve{elliptic.P256(), elliptic.P384()} {
		private := must(ecdsa.GenerateKey(curve, rand.Reader))
		assert(ecdsa.VerifyASN1(&private.PublicKey, key[:],
			must(private.Sign(rand.Reader, key[:], crypto.SHA256))))
		r, s, err := ecdsa.Sign(rand.Reader, private, key[:])
		assert(err == nil && ecdsa.Verify(&private.PublicKey, key[:], r, s))
		curve.ScalarMult(private.X, private.Y, private.D.Bytes())
		once("ECDH_KEYGEN", "ECDSA_SIGN", "ECDSA_SIGN", "ECDSA_VERIFY", "ECDSA_VERIFY", "ECDH")
	}

	public, private, err := ed25519.GenerateKey(rand.Reader)
	assert(err == nil && ed25519.Verify(public, data, ed25519.Sign(private, data)))
	must(ed25519.NewKeyFromSeed(key[:]).Sign(nil, data, crypto.Hash(0)))
	once("ED25519_KEYGEN", "ED25519_SIGN", "ED25519_SIGN", "ED25519_VERIFY")

	must(curve25519.X25519(key[:], must(curve25519.X25519(key[:], curve25519.Basepoint))))
	curve25519.ScalarBaseMult(new([32]byte), &key)
	once("X25519_KEYGEN", "X25519_KEYGEN", "X25519")
}
