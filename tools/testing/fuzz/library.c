// SPDX-License-Identifier: GPL-2.0
/*
 * Library discovery and symbols, on a file that a container may have written.
 *
 * Sources: tools/paicrypt/base/[tu]*.c tools/paicrypt/libs/[a-z]*[a-z]/[a-z]*.c
 * Sources: tools/paicrypt/sys/image.c tools/paicrypt/sys/frames.c tools/paicrypt/sys/symtab.c
 * Sources: tools/paicrypt/libs/library.c tools/paicrypt/libs/uncounted.c
 * Sources: tools/paicrypt/libs/plan.c tools/paicrypt/libs/rule.c tools/paicrypt/libs/code.c
 * Sources: tools/paicrypt/libs/find.c tools/paicrypt/libs/names.c tools/paicrypt/libs/constants.c
 * Sources: tools/paicrypt/sys/sandbox.c tools/paicrypt/libs/flow.c tools/paicrypt/libs/effects-*.c
 * Sources: tools/paicrypt/libs/exports.c tools/paicrypt/libs/modulus.c
 * Sources: tools/paicrypt/libs/settings.c tools/paicrypt/libs/narrow.c tools/paicrypt/sys/pclntab.c
 * Sources: tools/paicrypt/libs/trial.c tools/paicrypt/model/counters.c
 * Flags: -Ibuild/amd64/paicrypt
 * Libs: -ldw -lelf -lseccomp
 */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libs/library.h"
#include "model/options.h"
#include "sys/symtab.h"

/* Those under which most is read from a file. */
struct options options = { .details = true, .tree = true };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("library", 0);
	ssize_t written = write(fd, data, size);
	struct finding finding;
	const struct rules *rules = &finding.rules;

	assert(written == (ssize_t)size);
	finding = library_examine(fd, "/lib/libcrypto.so.3");
	assert(rules->nr_probes <= PAI_CRYPTO_MAX_PROBES);
	/* Either it goes to the module, if only for its frames, or there is a reason to give. */
	assert(!finding.library || finding.reason || finding.probed);
	assert(rules->nr_frames <= PAI_CRYPTO_MAX_FRAMES);
	for (size_t i = 1; i < rules->nr_frames; i++)
		assert(rules->frames[i].offset > rules->frames[i - 1].offset);
	symtab_parse(fd, &(__u64){ finding.code_start + finding.code_size / 2 }, stdout);
	finding_free(&finding);
	close(fd);
	return 0;
}
