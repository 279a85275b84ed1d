# SPDX-License-Identifier: GPL-2.0
# Building the module against a kernel's headers, for the top Makefile and for DKMS.

KVERSION ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVERSION)/build

configured = $(shell grep -sx 'CONFIG_$(1)=y' $(KDIR)/.config)
KBUILD = $(MAKE) M=$(CURDIR) $(if $(call configured,CC_IS_CLANG),LLVM=1) -C $(HEADERS)

# kbuild gives a module BTF, and so its kfuncs, only if the headers have a vmlinux. For the
# running kernel its own BTF will do, in a folder of links that stands in for the headers.
KERNEL_BTF := /sys/kernel/btf/vmlinux
STAND_IN := $(CURDIR)/build/headers
BORROWS_BTF := $(and $(call configured,DEBUG_INFO_BTF_MODULES),$(shell \
	[ ! -e $(KDIR)/vmlinux ] && [ -r $(KERNEL_BTF) ] && \
	[ -x $(KDIR)/tools/bpf/resolve_btfids/resolve_btfids ] && \
	grep -qF "\"$$(uname -r)\"" $(KDIR)/include/generated/utsrelease.h && command -v pahole))
HEADERS := $(if $(BORROWS_BTF),$(STAND_IN) KBUILD_OUTPUT=$(STAND_IN),$(KDIR))

.PHONY: modules dkms-module

modules:	## build pai_crypto.ko for the running kernel, or for KDIR
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$(KVERSION), or set KDIR." >&2; exit 1; }
ifneq ($(BORROWS_BTF),)
	rm -rf $(STAND_IN) && mkdir -p $(STAND_IN)
	find $(realpath $(KDIR)) -mindepth 1 -maxdepth 1 -exec ln -s -t $(STAND_IN) {} +
	ln -s $(KERNEL_BTF) $(STAND_IN)/vmlinux
endif
	+$(KBUILD) modules

# If DKMS fails, the kernel's package is left half installed. So it then gets refusal.c.
dkms-module:
	$(MAKE) -f scripts/module.mk modules || $(MAKE) -f scripts/module.mk PAI_REFUSAL=y modules
