// SPDX-License-Identifier: GPL-2.0

//go:build go1.20

package main

import (
	"crypto/ecdh"
	"crypto/rand"
)

func init() {
	laterKeys = append(laterKeys, func() {
		for name, curve := range map[string]ecdh.Curve{"X25519": ecdh.X25519(), "ECDH": ecdh.P521()} {
			private := must(curve.GenerateKey(rand.Reader))
			must(private.ECDH(private.PublicKey()))
			once(name+"_KEYGEN", name)
		}
	})
}
