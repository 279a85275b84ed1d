// SPDX-License-Identifier: GPL-2.0

package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"io"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
	"golang.org/x/crypto/blowfish"
	"golang.org/x/crypto/chacha20"
	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/crypto/hkdf"
	"golang.org/x/crypto/md4"
	"golang.org/x/crypto/nacl/secretbox"
	"golang.org/x/crypto/pbkdf2"
	"golang.org/x/crypto/poly1305"
	"golang.org/x/crypto/ripemd160"
	"golang.org/x/crypto/salsa20"
	"golang.org/x/crypto/scrypt"
	"golang.org/x/crypto/sha3"
	"golang.org/x/crypto/xts"
)

var key [32]byte

func digest(counter string, h hash.Hash, bytes int) {
	h.Write(data)
	h.Write(data)
	h.Sum(nil)
	expect(counter, 1, bytes)
}

func hashes() {
	for name, create := range map[string]func() hash.Hash{
		"MD4": md4.New, "MD5": md5.New, "RMD160": ripemd160.New, "SHA1": sha1.New,
		"SHA224": sha256.New224, "SHA256": sha256.New, "SHA384": sha512.New384,
		"SHA512": sha512.New, "SHA512_224": sha512.New512_224, "SHA512_256": sha512.New512_256,
		"BLAKE2B": func() hash.Hash { return must(blake2b.New512(nil)) },
		"BLAKE2S": func() hash.Hash { return must(blake2s.New256(nil)) },
	} {
		digest(name, create(), 2*size)
		mac := hmac.New(create, make([]byte, 200))
		digest("HMAC_"+name, mac, 2*size)
		mac.Reset()
		digest("HMAC_"+name, mac, 2*size)
	}
	digest("BLAKE2B", must(blake2b.New256(key[:])), 2*size)
	digest("SHA3_224", sha3.New224(), 2*size)
	digest("SHA3_512", sha3.New512(), 2*size)
	digest("KECCAK", sha3.NewLegacyKeccak256(), 2*size)
	digest("HMAC_SHA3_256", hmac.New(sha3.New256, key[:]), 0)

	sha1.Sum(data)
	sha256.Sum256(data)
	sha512.Sum384(data)
	blake2b.Sum256(data)
	blake2s.Sum256(data)
	sha3.Sum384(data)
	sha3.ShakeSum128(make([]byte, 500), data)
	sha3.ShakeSum256(make([]byte, 500), data)
	poly1305.Sum(new([16]byte), data, &key)
	for _, name := range []string{"SHA1", "SHA256", "SHA384", "BLAKE2B", "BLAKE2S", "SHA3_384",
		"SHAKE128", "SHAKE256", "POLY1305"} {
		expect(name, 1, size)
	}
}

func crypt(counter string, call func(dst, src []byte)) {
	call(make([]byte, size), data)
	call(nil, nil)
	expect(counter, 1, size)
}

func sealAndOpen(name string, aead cipher.AEAD) {
	nonce := make([]byte, aead.NonceSize())
	must(aead.Open(nil, nonce, aead.Seal(nil, nonce, data, key[:7]), key[:7]))
	expect(name+"_ENC", 1, size)
	expect(name+"_DEC", 1, size)
}

func blockCiphers() {
	aes192, single := must(aes.NewCipher(key[:24])), must(des.NewCipher(key[:8]))
	for name, block := range map[string]cipher.Block{
		"AES": aes192, "DES": single, "DES3": must(des.NewTripleDESCipher(key[:24])),
		"BLOWFISH": must(blowfish.NewCipher(key[:])),
	} {
		iv := key[:block.BlockSize()]
		crypt(name+"_CBC_ENC", cipher.NewCBCEncrypter(block, iv).CryptBlocks)
		crypt(name+"_CBC_DEC", cipher.NewCBCDecrypter(block, iv).CryptBlocks)
		crypt(name+"_CTR_ENC", cipher.NewCTR(block, iv).XORKeyStream)
	}
	crypt("AES_CFB_ENC", cipher.NewCFBEncrypter(aes192, key[:16]).XORKeyStream)
	crypt("AES_CFB_DEC", cipher.NewCFBDecrypter(aes192, key[:16]).XORKeyStream)
	crypt("AES_OFB_ENC", cipher.NewOFB(aes192, key[:16]).XORKeyStream)
	crypt("OTHER_DES_DEC", cipher.NewCFBDecrypter(single, key[:8]).XORKeyStream)
	disk := must(xts.NewCipher(aes.NewCipher, key[:]))
	crypt("AES_XTS_ENC", func(dst, src []byte) { disk.Encrypt(dst, src, 1) })
	sealAndOpen("AES_GCM", must(cipher.NewGCM(aes192)))
	sealAndOpen("AES_GCM", must(cipher.NewGCMWithTagSize(aes192, 12)))
	single.Decrypt(make([]byte, 8), data)
	expect("DES_ECB_DEC", 1, 8)
}

func streamCiphers() {
	var nonce [24]byte
	crypt("RC4_ENC", must(rc4.NewCipher(key[:])).XORKeyStream)
	crypt("CHACHA20_ENC", must(chacha20.NewUnauthenticatedCipher(key[:], nonce[:12])).XORKeyStream)
	crypt("SALSA20_ENC", func(dst, src []byte) { salsa20.XORKeyStream(dst, src, nonce[:], &key) })
	sealAndOpen("CHACHA20_POLY1305", must(chacha20poly1305.New(key[:])))
	sealAndOpen("XCHACHA20_POLY1305", must(chacha20poly1305.NewX(key[:])))
	_, opened := secretbox.Open(nil, secretbox.Seal(nil, data, &nonce, &key), &nonce, &key)
	assert(opened)
	expect("XSALSA20_POLY1305_ENC", 1, size)
	expect("XSALSA20_POLY1305_DEC", 1, size)
}

func kdfs() {
	salt := key[:16]
	pbkdf2.Key(data, salt, 11, 20, sha1.New)
	expect("HMAC_SHA1", 11, 20+10*20)
	must(scrypt.Key(data, salt, 64, 2, 1, 32))
	expect("HMAC_SHA256", 8+1, 8*20+256+4)
	must(io.ReadFull(hkdf.New(sha512.New384, data, salt, nil), make([]byte, 48)))
	expect("HMAC_SHA384", 2, size+1)
	check(bcrypt.CompareHashAndPassword(must(bcrypt.GenerateFromPassword(salt, 4)), salt))
	// One digest of the inputs, 31 for each of two first blocks, and one of the last block.
	argon2.IDKey(data, salt, 3, 16, 1, 32)
	expect("BLAKE2B", 1+2*31+1, 40+size+16+2*(76+30*64)+4+1024)
}
