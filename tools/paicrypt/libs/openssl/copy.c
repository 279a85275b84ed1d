// SPDX-License-Identifier: GPL-2.0
/* A copy of OpenSSL while it is being examined. */
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "libs/openssl/openssl.h"

void openssl_open(struct copy *copy, struct plan *plan, struct finding *finding)
{
	*copy = (struct copy){ plan, finding, xcalloc(1, sizeof(*copy->layout)), flow_open(plan) };
	memset(copy->layout->at, -1, sizeof(copy->layout->at));
	plan->layout = copy->layout;
}

void openssl_close(struct copy *copy)
{
	flow_close(copy->flow);
	free(copy->algorithms);
}

/* A name that has several versions is the first of those. */
__u64 openssl_function(const struct copy *copy, const char *name)
{
	struct image *image = copy->plan->image;

	return image_any_symbol(image, name) ?: image_symbol(image, name, STT_FUNC);
}

void openssl_caveat(struct copy *copy, const char *text)
{
	if (!strstr(copy->finding->caveat ?: "", text))
		append(&copy->finding->caveat, "; ", text);
}
