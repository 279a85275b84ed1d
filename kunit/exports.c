// SPDX-License-Identifier: GPL-2.0
/* What the suites reach into. Only a build with PAI_TESTS=y for a KUnit kernel has this. */

#include <kunit/visibility.h>

#include "../drivers/perf/pai_crypto/classify.h"
#include "../drivers/perf/pai_crypto/clock.h"
#include "../drivers/perf/pai_crypto/hwsampling.h"
#include "../drivers/perf/pai_crypto/maps.h"
#include "../drivers/perf/pai_crypto/pmu.h"
#include "../drivers/perf/pai_crypto/sampler.h"
#include "../drivers/perf/pai_crypto/sites.h"
#include "../drivers/perf/pai_crypto/switch.h"

EXPORT_SYMBOL_IF_KUNIT(pai_abandon);
EXPORT_SYMBOL_IF_KUNIT(pai_blocks);
EXPORT_SYMBOL_IF_KUNIT(pai_class_of);
EXPORT_SYMBOL_IF_KUNIT(pai_clock_choose);
EXPORT_SYMBOL_IF_KUNIT(pai_clock_hz);
EXPORT_SYMBOL_IF_KUNIT(pai_clock_is_raw);
EXPORT_SYMBOL_IF_KUNIT(pai_clock_name);
EXPORT_SYMBOL_IF_KUNIT(pai_controls);
EXPORT_SYMBOL_IF_KUNIT(pai_cursor_start);
EXPORT_SYMBOL_IF_KUNIT(pai_get);
EXPORT_SYMBOL_IF_KUNIT(pai_hwsampling_group);
EXPORT_SYMBOL_IF_KUNIT(pai_maps);
EXPORT_SYMBOL_IF_KUNIT(pai_addr_cache_clear);
EXPORT_SYMBOL_IF_KUNIT(pai_addr_cache_forget);
EXPORT_SYMBOL_IF_KUNIT(pai_addr_cache_search);
EXPORT_SYMBOL_IF_KUNIT(pai_observe);
EXPORT_SYMBOL_IF_KUNIT(pai_percpu_map);
EXPORT_SYMBOL_IF_KUNIT(pai_pmu);
EXPORT_SYMBOL_IF_KUNIT(pai_put);
EXPORT_SYMBOL_IF_KUNIT(pai_site_named);
EXPORT_SYMBOL_IF_KUNIT(pai_switch_probe);
EXPORT_SYMBOL_IF_KUNIT(pai_ticks_to_ns);

#if defined(CONFIG_UPROBES) && defined(CONFIG_MEMCG) && defined(CONFIG_FSNOTIFY)
#include "../drivers/perf/pai_crypto/probes/environment.h"
#include "../drivers/perf/pai_crypto/probes/unwind.h"

EXPORT_SYMBOL_IF_KUNIT(pai_environment_may_have);
EXPORT_SYMBOL_IF_KUNIT(pai_frame_search);
EXPORT_SYMBOL_IF_KUNIT(pai_peek);
EXPORT_SYMBOL_IF_KUNIT(pai_rule_describe);
EXPORT_SYMBOL_IF_KUNIT(pai_rule_run);
EXPORT_SYMBOL_IF_KUNIT(pai_rules_check);
EXPORT_SYMBOL_IF_KUNIT(pai_rules_check_shape);
EXPORT_SYMBOL_IF_KUNIT(pai_trail_chain);
EXPORT_SYMBOL_IF_KUNIT(pai_trail_cross);
#endif
