/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_MEMOS_H
#define PAI_MEMOS_H

#include "cause.h"

enum pai_memo_table {
	PAI_IN_FLIGHT,		/* I/O on its way to a worker, where each loss shows */
	PAI_HINTS,		/* who last used a file, a page, a socket or a flow */
	PAI_NR_MEMO_TABLES
};

/* How far from an anchor a pointer into the same object may be. */
#define PAI_NEAR 192

int pai_memos_up(void);
void pai_memos_down(void);

/* With interrupts off, and while causes are followed. A key is never 0. */
void pai_memo_write(enum pai_memo_table table, unsigned long key, unsigned long check,
		    const struct pai_cause *cause);
bool pai_memo_read(enum pai_memo_table table, unsigned long key, unsigned long check,
		   struct pai_cause *cause);
bool pai_memo_read_near(unsigned long pointer, unsigned long check, struct pai_cause *cause);

#endif
