/* SPDX-License-Identifier: GPL-2.0 */
/* For a library that may share a Rust program with ring. */
#ifndef PAICRYPT_LIBS_RING_RING_H
#define PAICRYPT_LIBS_RING_RING_H

#include "libs/library.h"

/* Plans what the file has of ring, and adds that and rustls to the finding's name and caveat. */
void ring_add(struct plan *plan, struct finding *finding);

#endif
