# SPDX-License-Identifier: GPL-2.0
# Bound lazily, so that it starts with an older NSS too.
$(O)/bin/nss-work: CFLAGS += -isystem $(SYSROOT)/usr/include/nss -isystem $(SYSROOT)/usr/include/nspr
$(O)/bin/nss-work: LDLIBS += -lnss3 -lnspr4 -Wl,-z,lazy
