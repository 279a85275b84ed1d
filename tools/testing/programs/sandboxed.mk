# SPDX-License-Identifier: GPL-2.0
SANDBOX := $(addprefix ../../paicrypt/,sys/sandbox.c base/util.c base/text.c)
$(O)/bin/sandboxed: $(SANDBOX)
$(O)/bin/sandboxed: CFLAGS += -I../../paicrypt -Wno-missing-field-initializers
$(O)/bin/sandboxed: LDLIBS += $(SANDBOX) -lseccomp
