/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tables, as text and CSV. A row is a JSON object, of which they show the members that
 * the columns name. Rows are made one at a time, so long tables need no memory.
 */
#ifndef PAICRYPT_FORMAT_TABLE_H
#define PAICRYPT_FORMAT_TABLE_H

#include <stdio.h>

#include "base/json.h"
#include "model/columns.h"

#define MAX_COLUMNS 96

/**
 * struct table - rows to print
 * @columns: for text and CSV; a member that is missing is "-", or empty
 * @nr_rows: how many
 * @row: returns a reference to a row; may be asked for one twice
 * @data: for @row
 */
struct table {
	const struct column *columns;
	size_t nr_rows;
	struct json_object *(*row)(size_t index, void *data);
	void *data;
};

/* A table over a JSON array of rows, which stays the caller's. */
struct table table_of(const struct column *columns, struct json_object *rows);

void table_print_text(FILE *out, const struct table *table);
void table_print_csv(FILE *out, const struct table *table);

/* One line of a table without end; with no @usage, its heading. Text has these least @widths. */
void line_print_text(FILE *out, const struct column *columns, const struct usage *usage,
		     const size_t widths[MAX_COLUMNS]);
void line_print_csv(FILE *out, const struct column *columns, const struct usage *usage);

/* The same for a row of JSON. Text widens @widths to fit, and with no @out does only that. */
void object_print_text(FILE *out, const struct column *columns, struct json_object *object,
		       size_t widths[MAX_COLUMNS]);
void object_print_csv(FILE *out, const struct column *columns, struct json_object *object);

/* A usage's value as JSON would spell it, without quotes; or NULL. Valid until the next call. */
const char *usage_value(const struct usage *usage, const struct column *column);

#endif
