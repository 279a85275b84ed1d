// SPDX-License-Identifier: GPL-2.0
/*
 * Algorithms that a file has its own code for, known by numbers that they cannot do without.
 * That shows them to be present, not to be used. RC4, and AES in the CPU's own instructions,
 * have no such numbers.
 */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/util.h"
#include "libs/library.h"

#define MAX_SEARCHED	(256 << 20)
#define CHUNK_SIZE	65536
#define NR_WITNESSES	4

/*
 * An algorithm is there if all of one row's witnesses are, @unless is not, and the first witness
 * is there more often than @beyond. A number of over 32 bits stands for eight bytes in
 * little-endian order, and so often for part of a table.
 * Chance alone puts a word of 32 bits into 1 large file of 50, so a row has 96 bits or more.
 */
static const struct sign {
	const char *algorithm;
	__u64 witnesses[NR_WITNESSES], unless, beyond;
} signs[] = {
	{ "MD2", { 0x017cd8a2c9432e29, 0x1306f0eca154363d } },
	/* SHA-1 and RIPEMD-160 have all of its numbers, so it is missed beside them. */
	{ "MD4", { 0x5a827999, 0x6ed9eba1, 0x98badcfe }, 0x8f1bbcdc },
	{ "MD5", { 0xd76aa478, 0xe8c7b756, 0x242070db } },
	{ "SHA-1", { 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6 } },
	{ "RIPEMD-160", { 0x50a28be6, 0x5c4dd124, 0xa953fd4e } },
	/* SHA-512's numbers begin with these. */
	{ "SHA-256", { 0x428a2f98, 0x71374491, 0xb5c0fbcf }, .beyond = 0xd728ae22 },
	{ "SHA-512", { 0x428a2f98d728ae22, 0x7137449123ef65cd } },
	{ "SHA-3", { 0x800000000000808a, 0x8000000080008081 } },
	/* They start from SHA-2's values, and have none of its other numbers. */
	{ "BLAKE2b", { 0x6a09e667f3bcc908, 0x510e527fade682d1 }, 0xd728ae22 },
	{ "BLAKE2s or BLAKE3", { 0xbb67ae856a09e667, 0xa54ff53a3c6ef372 }, 0x428a2f98 },
	{ "SM3", { 0x7380166f, 0x4914b2b9, 0x172442d7 } },

	{ "AES", { 0xc56f6bf27b777c63, 0x76abd7fe2b670130 } },
	{ "AES", { 0xc66363a5, 0xf87c7c84, 0xee777799 } },
	{ "AES", { 0xa56363c6, 0x847c7cf8, 0x997777ee } },
	{ "DES", { 0x080b0f02010d040e, 0x070009050c060a03 } },
	{ "DES", { 0x0101040400010000, 0x0001040401010004 } },
	{ "Blowfish", { 0xd1310ba6, 0x98dfb5ac, 0x2ffd72db } },
	{ "CAST5", { 0x30fb40d4, 0x9fa0ff0b, 0x6beccd2f } },
	{ "Camellia", { 0xe5c027b3ec2c8270, 0x41ae0cea355785e4 } },
	{ "SM4", { 0xb73de1ccfee990d6, 0x052cfb28c214b616 } },
	{ "ChaCha or Salsa", { 0x3320646e61707865, 0x6b20657479622d32 } },
	{ "ChaCha or Salsa", { 0x61707865, 0x3320646e, 0x79622d32, 0x6b206574 } },

	/* The curve's d, in limbs of 51, 64, 25 and 8 bits; then the orders of two others. */
	{ "Ed25519", { 0x00034dca135978a3, 0x0001a8283b156ebd } },
	{ "Ed25519", { 0x75eb4dca135978a3, 0x00700a4d4141d8ab } },
	{ "Ed25519", { 0xff5978b6, 0x00d37285, 0xff156ebd } },
	{ "Ed25519", { 0x00000078000000a3, 0x0000001300000059, 0x0000004d000000ca } },
	{ "P-256", { 0xf3b9cac2fc632551, 0xbce6faada7179e84 } },
	{ "P-256", { 0x512563fcc2cab9f3, 0x849e17a7adfae6bc } },
	{ "secp256k1", { 0xbfd25e8cd0364141, 0xbaaedce6af48a03b } },
	/* Its roots of unity, in Montgomery form and plain. */
	{ "ML-KEM", { 0xfa13fe99fd0afbec, 0x00ca011f058e05d5 } },
	{ "ML-KEM", { 0x0cd90a1406c10001, 0x034f076902760a52 } },
};

#define NR_NUMBERS	(ARRAY_SIZE(signs) * (NR_WITNESSES + 2))

/*
 * One pass finds them all. Wherever a number lies, one of two overlapping pairs of its bytes
 * is aligned. @by_pair leads from a pair to the first of the @anchors that have it.
 */
struct search {
	struct number {
		__u64 value;
		size_t found;
	} numbers[NR_NUMBERS];
	struct anchor {
		struct number *number;
		__u16 at, next;
	} anchors[1 + 2 * NR_NUMBERS];
	__u16 by_pair[1 << 16];
	size_t nr;
	__u64 registers[32];
};

static struct number *number_of(struct search *search, __u64 value)
{
	for (size_t i = 0; i < search->nr; i++)
		if (search->numbers[i].value == value)
			return &search->numbers[i];
	return NULL;
}

static void want(struct search *search, __u64 value)
{
	struct number *number = &search->numbers[search->nr];
	int at = 0;

	if (!value || number_of(search, value))
		return;
	number->value = value;
	/* Zeros would have us look everywhere. */
	while (at < 5 && (!(__u16)(value >> 8 * at) || !(__u16)(value >> 8 * (at + 1))))
		at++;
	for (int i = 0; i < 2; i++) {
		__u16 *first = &search->by_pair[(__u16)(value >> 8 * (at + i))];
		size_t index = 1 + 2 * search->nr + i;

		search->anchors[index] = (struct anchor){ number, at + i, *first };
		*first = index;
	}
	search->nr++;
}

/* ChaCha's numbers are also syllables. */
static bool is_in_text(__u64 bytes)
{
	for (int i = 0; i < 6; i++)
		if (!isprint((__u8)(bytes >> 8 * i)))
			return false;
	return true;
}

/* There are eight bytes on either side of @pair. */
static void look_closer(struct search *search, const __u16 *pair)
{
	for (int i = search->by_pair[*pair]; i; i = search->anchors[i].next) {
		struct number *number = search->anchors[i].number;
		__u64 there;

		memcpy(&there, (const char *)pair - search->anchors[i].at, sizeof(there));
		number->found += number->value >> 32 ? number->value == there :
				 number->value == (__u32)there && !is_in_text(there);
	}
}

/* arm64 builds a number in a register, 16 bits at a time. */
static void follow_moves(struct search *search, const __u32 *code, size_t nr)
{
	for (size_t at = 0; at < nr; at++) {
		__u32 kind = code[at] & 0x7f800000, shift = (code[at] >> 21 & 3) * 16;
		__u64 bits = (__u64)(code[at] >> 5 & 0xffff) << shift;
		__u64 *to = &search->registers[code[at] & 31];

		if (kind == 0x52800000)
			*to = bits;
		if (kind != 0x72800000)
			continue;
		*to = (*to & ~(0xffffULL << shift)) | bits;
		for (size_t i = 0; i < search->nr; i++)
			search->numbers[i].found += search->numbers[i].value == *to;
	}
}

static void search_segment(struct search *search, int fd, const GElf_Phdr *segment, bool moves,
			   __u64 *left)
{
	enum { MARGIN = 8 };
	char chunk[MARGIN + CHUNK_SIZE + MARGIN] __attribute__((aligned(8))) = {};

	for (__u64 at = 0; at < segment->p_filesz && *left; at += CHUNK_SIZE) {
		ssize_t size = pread(fd, chunk + MARGIN, CHUNK_SIZE + MARGIN,
				     segment->p_offset + at);
		const __u16 *pairs = (const __u16 *)(chunk + MARGIN);

		if (size <= 0)
			return;
		size = MIN((__u64)size, MIN(CHUNK_SIZE, segment->p_filesz - at));
		*left -= MIN(*left, (__u64)size);
		for (ssize_t i = 0; i < size / 2; i++)
			if (search->by_pair[pairs[i]])
				look_closer(search, &pairs[i]);
		if (moves && segment->p_flags & PF_X)
			follow_moves(search, (const __u32 *)(chunk + MARGIN), size / 4);
		memcpy(chunk, chunk + CHUNK_SIZE, MARGIN);
	}
}

static size_t times_found(struct search *search, __u64 value)
{
	return value ? number_of(search, value)->found : 0;
}

static bool is_shown(struct search *search, const struct sign *sign)
{
	for (int i = 0; i < NR_WITNESSES && sign->witnesses[i]; i++)
		if (!times_found(search, sign->witnesses[i]))
			return false;
	return !times_found(search, sign->unless) &&
	       times_found(search, sign->witnesses[0]) > times_found(search, sign->beyond);
}

char *constants_present(struct image *image)
{
	struct search search = {};
	const char *last = "";
	__u64 left = MAX_SEARCHED;
	char *present = NULL;
	GElf_Phdr segment;
	GElf_Ehdr header;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		for (int j = 0; j < NR_WITNESSES; j++)
			want(&search, signs[i].witnesses[j]);
		want(&search, signs[i].unless);
		want(&search, signs[i].beyond);
	}
	gelf_getehdr(image->elf, &header);
	for (int i = 0; i < header.e_phnum && gelf_getphdr(image->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			search_segment(&search, image->fd, &segment, header.e_machine == EM_AARCH64,
				       &left);
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (strcmp(signs[i].algorithm, last) && is_shown(&search, &signs[i])) {
			last = signs[i].algorithm;
			append(&present, ", ", last);
		}
	}
	return present;
}
