/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics, in the text format of Prometheus. */
#ifndef PAICRYPT_FORMAT_PROMETHEUS_H
#define PAICRYPT_FORMAT_PROMETHEUS_H

#include <stdio.h>

#include "model/monitor.h"

/* How the group of series is divided. A context stands for its half. */
#define PROMETHEUS_SERIES "algorithm context / cgroup"

/* @nr of the series by cgroup count towards @limit. */
void prometheus_print(FILE *out, const struct group *series, size_t nr, size_t limit,
		      const struct group *devices, const struct monitor *monitor);

#endif
