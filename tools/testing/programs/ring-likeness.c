// SPDX-License-Identifier: GPL-2.0
/*
 * Has some of ring's symbols and calls them as it does, for guests that have no Rust program.
 * It prints "COUNTER OPERATIONS BYTES" for each part.
 */
#include <stdio.h>

#define FUNCTION(name, symbol)								\
	void name(long first, long second, long third) asm(symbol);			\
	__attribute__((noipa)) void name(long first, long second, long third)		\
	{										\
		asm volatile("" :: "r"(first), "r"(second), "r"(third));		\
	}

FUNCTION(multiply_base, "ring_core_0_17_14__p256_point_mul_base_vartime")
FUNCTION(multiply, "ring_core_0_17_14__p256_point_mul")
FUNCTION(chacha20, "ring_core_0_17_14__chacha20_poly1305_seal_avx2")
FUNCTION(seal, "_ZN4ring4aead7aes_gcm4seal17h0123456789abcdefE.llvm.1")
FUNCTION(closure, "_ZN4ring4aead7aes_gcm4seal9something17h0123456789abcdefE")
FUNCTION(open_v0, "_RNvNtNtCs1234_4ring4aead7aes_gcm4open")

int main(void)
{
	multiply_base(0, 0, 0);
	for (int i = 0; i < 3; i++)
		multiply(0, 0, 0);
	chacha20(0, 0, 100);
	seal(0, 0, 0);
	closure(0, 0, 0);
	open_v0(0, 0, 0);
	puts("ECDSA_VERIFY 1 0\nECDH 2 0\nCHACHA20_POLY1305_ENC 1 100");
	puts("AES_GCM_ENC 1 0\nAES_GCM_DEC 1 0");
	return 0;
}
