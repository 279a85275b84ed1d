// SPDX-License-Identifier: GPL-2.0
/*
 * An inventory as one CSV table, whose first column says what a row is. The later records
 * and columns come only with --full, so that a released reader meets nothing new.
 */
#include <string.h>

#include "base/util.h"
#include "format/inventory.h"
#include "format/walk.h"
#include "model/devices.h"
#include "model/options.h"

#define RELEASED	"record algorithm standing standard command cgroup context subsystems " \
			"operations bytes first_seen last_seen type result error requests kind " \
			"subject reason expected estimated "
#define OWNER		"host unit container executable library command cgroup "
#define DETAIL		"algorithm purpose key_bits curve parameter_set call caller object "
#define DERIVATION	"kdf cost memory_kib caller object derivations "
#define HANDSHAKE	"protocol version role cipher_suite mac group signature key_type " \
			"key_bits certificate_signature peer_key_type peer_key_bits " \
			"peer_certificate_signature post_quantum port peers more_peers " \
			"handshakes resumed "
#define DEVICE		DEVICE_KEYS " crypto_time_ns "
#define FINDING		OWNER DETAIL DERIVATION HANDSHAKE \
			"service rule level summary source advice new text count reason expires "
#define COLUMNS		RELEASED FINDING "policy kernel started duration_ns complete " DEVICE

struct record {
	const char *name, *path, *columns;
};

static const struct record uses[] = {
	{ "use", "algorithms users", RELEASED OWNER },
	{ "af_alg", "af_alg", RELEASED OWNER },
}, gaps = { "not_covered", "not_covered", RELEASED }, later[] = {
	{ "finding", "findings evidence", FINDING "device" },
	{ "excepted", "excepted evidence", FINDING "device" },
	{ "gone", "gone evidence", FINDING "device" },
	{ "handshake", "protocols users", OWNER HANDSHAKE "first_seen last_seen" },
	{ "detail", "algorithms users uses", OWNER DETAIL "context protocol operations device" },
	{ "derivation", "kdfs users", OWNER DERIVATION },
	{ "device", "devices", "host operations " DEVICE },
	{ "host", "hosts", "host kernel started duration_ns complete" },
};

struct sheet {
	FILE *out;
	const struct column *columns;
	const char *record, *policy;
};

static void print_row(struct json_object *row, void *data)
{
	const struct sheet *sheet = data;

	json_add_text(row, "record", sheet->record);
	if (member(row, "rule"))
		json_add_text(row, "policy", sheet->policy);
	/* Its use has these operations too, and a sum of that column must stay right. */
	if (!strcmp(sheet->record, "detail") || !strcmp(sheet->record, "device")) {
		json_add_u64(row, "count", amount_in(row, "operations"));
		json_object_object_del(row, "operations");
	}
	object_print_csv(sheet->out, sheet->columns, row);
}

static void print_records(struct sheet *sheet, struct json_object *report,
			  const struct record *records, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		sheet->record = records[i].name;
		walk_rows(report, records[i].path, columns_of(records[i].columns), print_row,
			  sheet);
	}
}

void inventory_print_csv(FILE *out, struct json_object *report)
{
	const char *columns = options.full ? COLUMNS :
			      member(report, "hosts") ? RELEASED "host" : RELEASED;
	struct sheet sheet = { out, columns_of(columns), .policy = member_text(report, "policy") };
	struct json_object *row = must(json_object_new_object()), *note;

	object_print_csv(out, sheet.columns, NULL);
	print_records(&sheet, report, uses, ARRAY_SIZE(uses));
	sheet.record = "note";
	json_for_each(note, list_in(report, "notes")) {
		json_add_text(row, "reason", json_object_get_string(note));
		print_row(row, &sheet);
	}
	print_records(&sheet, report, &gaps, 1);
	if (options.full)
		print_records(&sheet, report, later, ARRAY_SIZE(later));
	json_object_put(row);
}
