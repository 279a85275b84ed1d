/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Steps that read the costs at the head of a stored password hash, which POINTER points
 * into. They go a byte at a time, and stop at the first that does not fit: so none reads
 * past the string's end, and nothing of a salt or a hash reaches a field.
 */
#ifndef PAICRYPT_LIBS_SETTINGS_H
#define PAICRYPT_LIBS_SETTINGS_H

#include "libs/rule.h"

#define BASE64_MAX	63

/* Steps that pass over all up to one place. */
struct exits {
	size_t step[24], nr;
};

void exits_add(struct exits *exits, size_t step);
void exits_always(struct program *program, struct exits *exits);
void exits_land(struct program *program, struct exits *exits);
void exits_end(struct program *program, struct exits *exits);

/* Leaves by @otherwise unless @text is at @at. */
void setting_match(struct program *program, int at, const char *text, struct exits *otherwise);

/* OBJECT becomes the number at POINTER. With @advance, POINTER moves to its end. */
void setting_decimal(struct program *program, bool advance);

/* @to becomes the digit at @at, in crypt's base 64. The rule ends if it is over @most. */
void setting_digit(struct program *program, enum variable to, int at, int most);

/* A field becomes a number of such digits, the lowest first; or 2 to the power of OBJECT. */
void setting_number(struct program *program, enum field field, int at, int digits);
void setting_power(struct program *program, enum field field);

/* N and r, from after "$7$". */
void setting_scrypt(struct program *program);

#endif
