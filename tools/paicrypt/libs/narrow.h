/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the module which stretch of a program's code is a library that is linked into it. */
#ifndef PAICRYPT_LIBS_NARROW_H
#define PAICRYPT_LIBS_NARROW_H

#include "libs/plan.h"

/*
 * Call it when all is planned. The image's code becomes the stretch that has the planned and
 * the marked functions, and those whose symbol begins with one of @beginnings, which end in NULL.
 */
void plan_narrow(struct plan *plan, const char *const *beginnings);

#endif
