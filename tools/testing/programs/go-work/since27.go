// SPDX-License-Identifier: GPL-2.0

//go:build go1.27

package main

import "crypto/mldsa"

func init() {
	laterKeys = append(laterKeys, func() {
		private := must(mldsa.GenerateKey(mldsa.MLDSA65()))
		check(mldsa.Verify(private.PublicKey(), data, must(private.Sign(nil, data, nil)), nil))
		once("ML_DSA_KEYGEN", "ML_DSA_SIGN", "ML_DSA_VERIFY")
	})
}
