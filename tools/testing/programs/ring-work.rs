// SPDX-License-Identifier: GPL-2.0
//! Work of known size in ring. Prints "COUNTER OPERATIONS BYTES" for what can be counted of it.
use ring::signature::KeyPair;
use ring::{aead, agreement, digest, rand, signature};

fn seal_and_open(name: &str, algorithm: &'static aead::Algorithm, has_bytes: bool) {
    let key = aead::LessSafeKey::new(aead::UnboundKey::new(algorithm, &[1; 32]).unwrap());
    let nonce = || aead::Nonce::assume_unique_for_key([2; 12]);

    for size in [0, 5, 5000] {
        let mut text = vec![3; size];
        key.seal_in_place_append_tag(nonce(), aead::Aad::from(b"ad"), &mut text).unwrap();
        key.open_in_place(nonce(), aead::Aad::from(b"ad"), &mut text).unwrap();
        for way in ["ENC", "DEC"] {
            println!("{name}_{way} 1 {}", if has_bytes { size } else { 0 });
        }
    }
}

fn agree(algorithm: &'static agreement::Algorithm, random: &rand::SystemRandom) {
    let key = agreement::EphemeralPrivateKey::generate(algorithm, random).unwrap();
    let peer = agreement::UnparsedPublicKey::new(algorithm, key.compute_public_key().unwrap());

    agreement::agree_ephemeral(key, &peer, |_| ()).unwrap();
}

fn verify(algorithm: &'static dyn signature::VerificationAlgorithm, key: &[u8], made: &[u8]) {
    signature::UnparsedPublicKey::new(algorithm, key).verify(b"text", made).unwrap();
}

fn main() {
    let random = rand::SystemRandom::new();
    let p256 = &signature::ECDSA_P256_SHA256_ASN1_SIGNING;
    let stored = signature::EcdsaKeyPair::generate_pkcs8(p256, &random).unwrap();
    let ecdsa = signature::EcdsaKeyPair::from_pkcs8(p256, stored.as_ref(), &random).unwrap();
    let ed25519 = signature::Ed25519KeyPair::from_seed_unchecked(&[4; 32]).unwrap();

    seal_and_open("CHACHA20_POLY1305", &aead::CHACHA20_POLY1305, true);
    seal_and_open("AES_GCM", &aead::AES_256_GCM, false);
    std::hint::black_box(digest::digest(&digest::SHA256, b"text"));
    for _ in 0..2 {
        verify(&signature::ECDSA_P256_SHA256_ASN1, ecdsa.public_key().as_ref(),
               ecdsa.sign(&random, b"text").unwrap().as_ref());
        verify(&signature::ED25519, ed25519.public_key().as_ref(), ed25519.sign(b"text").as_ref());
        for algorithm in [&agreement::ECDH_P256, &agreement::ECDH_P384, &agreement::X25519] {
            agree(algorithm, &random);
        }
        for name in ["ECDSA_VERIFY", "ED25519_SIGN", "ED25519_VERIFY", "ECDH", "X25519",
                     "X25519_KEYGEN"] {
            println!("{name} 1 0");
        }
    }
}
