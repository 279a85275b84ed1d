/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_LEDGER_H
#define PAI_LEDGER_H

#include "../sampler.h"
#include "span.h"

extern const struct pai_sampler_type pai_ledger_type;

/* Gives this CPU's ledgers what a span has yet to deliver. Interrupts off. */
void pai_ledgers_add(const struct pai_span *span, bool irq);

#endif
