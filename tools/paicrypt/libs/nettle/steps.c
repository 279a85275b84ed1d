// SPDX-License-Identifier: GPL-2.0
/* Steps that the rules of Nettle, Hogweed and GnuTLS have in common. */
#include <openssl/obj_mac.h>
#include <unistd.h>

#include "libs/code.h"
#include "libs/nettle/nettle.h"

#ifdef __aarch64__
#define INSTRUCTION_POINTER	32
#else
#define INSTRUCTION_POINTER	16
#endif

#define INTEGER_SIZE		4
#define INTEGER_WORDS		8
/* No tag or nonce is as long, so above this a difference was negative. */
#define BELOW_ZERO		(-0x40000000)

__u64 nettle_distance(struct program *program, int from, __u64 probed)
{
	struct image *image = NETTLE->image;
	__u8 code[CODE_LOOKAHEAD] = {};
	bool stepped;

	step(program, OP(REGISTER), POINTER, POINTER, INSTRUCTION_POINTER);
	step(program, OP(SCALE), POINTER, from, -1);
	if (pread(image->fd, code, sizeof(code), image_code_offset(image, probed)) < 0)
		return probed;
	return probed + code_cheapest_probe(code, &stepped);
}

void nettle_take_bytes(struct program *program, enum variable from)
{
	size_t negative;

	step(program, OP(SCALE), from, BYTES, -1);
	step(program, OP(SET), BYTES, BYTES, 0);
	negative = step_skip(program, OP(SKIP_GT), from, BELOW_ZERO);
	step(program, OP(ADD), BYTES, from, 0);
	step_land(program, negative);
}

void nettle_integer_bits(struct program *program, int offset)
{
	step_ends(program, step(program, OP(LOAD32), NUMBER, OBJECT, offset + INTEGER_SIZE));
	step_follow(program, OBJECT, OBJECT, offset + INTEGER_WORDS);
	step(program, OP(WIDTH), NUMBER, OBJECT, 0);
	step_field(program, FIELD_KEY_BITS, NUMBER);
}

void nettle_nist_curve(struct program *program)
{
	static const struct pair curves[] = {
		{ 192, NID_X9_62_prime192v1 }, { 224, NID_secp224r1 },
		{ 256, NID_X9_62_prime256v1 }, { 384, NID_secp384r1 }, { 521, NID_secp521r1 }, {}
	};

	step_field(program, FIELD_KEY_BITS, SPARE);
	step_lookup(program, NUMBER, SPARE, curves, 0);
	step_field(program, FIELD_CURVE, NUMBER);
}
