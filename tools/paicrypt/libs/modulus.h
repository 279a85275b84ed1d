/* SPDX-License-Identifier: GPL-2.0 */
/* The size of a public modulus that a library keeps as bytes, the highest first. */
#ifndef PAICRYPT_LIBS_MODULUS_H
#define PAICRYPT_LIBS_MODULUS_H

#include "libs/rule.h"

/* Fills in FIELD_KEY_BITS. POINTER leads to the bytes, and SPARE is their number, not 0. */
void step_modulus_bits(struct program *program);

#endif
