// SPDX-License-Identifier: GPL-2.0

//go:build go1.24

//go:debug tlsmlkem=1
package main

import (
	"crypto/hkdf"
	"crypto/mlkem"
	"crypto/pbkdf2"
	"crypto/sha3"
	"crypto/sha512"
)

func init() {
	laterSymmetric = append(laterSymmetric, func() {
		digest("SHA3_256", sha3.New256(), 2*size)
		sha3.SumSHAKE128(data, 500)
		expect("SHAKE128", 1, size)
	})
	laterKeys = append(laterKeys, func() {
		small := must(mlkem.NewDecapsulationKey768(must(mlkem.GenerateKey768()).Bytes()))
		_, sent := must(mlkem.NewEncapsulationKey768(small.EncapsulationKey().Bytes())).Encapsulate()
		must(small.Decapsulate(sent))
		must(mlkem.GenerateKey1024()).EncapsulationKey().Encapsulate()
		once("ML_KEM_KEYGEN", "ML_KEM_KEYGEN", "ML_KEM_ENCAP", "ML_KEM_ENCAP", "ML_KEM_DECAP")
	})
	laterKDFs = append(laterKDFs, func() {
		must(pbkdf2.Key(sha512.New, "password", key[:16], 7, 64))
		expect("HMAC_SHA512", 7, 20+6*64)
		must(hkdf.Key(sha3.New384, data, nil, "", 48))
		expect("HMAC_SHA3_384", 2, 0)
	})
}
