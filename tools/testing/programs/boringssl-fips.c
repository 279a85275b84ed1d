// SPDX-License-Identifier: GPL-2.0
/* Hashes a word with a FIPS build of BoringSSL, which aborts if its code has been changed. */
#include <stdio.h>

void _goboringcrypto_BORINGSSL_bcm_power_on_self_test(void);
int _goboringcrypto_SHA256_Init(void *context);
int _goboringcrypto_SHA256_Update(void *context, const void *data, size_t size);
int _goboringcrypto_SHA256_Final(unsigned char *digest, void *context);

int main(void)
{
	unsigned char digest[32];
	long context[16];

	_goboringcrypto_BORINGSSL_bcm_power_on_self_test();
	_goboringcrypto_SHA256_Init(context);
	_goboringcrypto_SHA256_Update(context, "abc", 3);
	_goboringcrypto_SHA256_Final(digest, context);
	printf("%02x%02x\n", digest[0], digest[1]);
	return 0;
}
