# SPDX-License-Identifier: GPL-2.0
# PAI_TESTS=y also builds the test modules, and PAI_GCOV=y records coverage.

pai-dir := drivers/perf/pai_crypto
pai-parts := addr_cache api attr classify clock exercise feed filter hooks hwsampling interval \
	     key_size kfuncs lib log main maps names nest pmu private pubkey push quota resource \
	     sample sampler sites switch sysfs tracepoint
pai-parts += $(addprefix causes/,followers ledger memos network owner points span storage)
ifeq ($(CONFIG_UPROBES)$(CONFIG_MEMCG)$(CONFIG_FSNOTIFY),yyy)
pai-parts += $(addprefix probes/,arm budget control details device environment errand files \
	     hit library memory notes peek process remains reserve rules scope tables thread \
	     timing unwind watch)
endif
pai-objs := $(pai-parts:%=$(pai-dir)/%.o)

obj-m += pai_crypto.o
pai_crypto-y := $(if $(PAI_REFUSAL),$(pai-dir)/refusal.o,$(pai-objs))

subdir-ccflags-y := -I$(src)/include
ccflags-y := -I$(obj)/$(pai-dir)
# We run inside an ftrace callback, where a traceable function only costs.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
GCOV_PROFILE := $(PAI_GCOV)

include $(src)/$(pai-dir)/compat.mk

ifeq ($(PAI_TESTS),y)
obj-m += tools/testing/modules/
ifdef CONFIG_KUNIT
obj-m += kunit/
pai_crypto-y += kunit/exports.o
endif
endif
