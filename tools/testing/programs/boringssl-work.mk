# SPDX-License-Identifier: GPL-2.0
# Only the x86-64 root has BoringSSL. Go's sources bring a FIPS build of it, as an object file.
BORINGSSL := $(wildcard $(SYSROOT)/usr/lib/*/android)
BORINGCRYPTO := $(wildcard $(SYSROOT)/usr/share/go-*/src/crypto/internal/boring/syso/*amd64.syso)

ifeq ($(BORINGSSL),)
$(O)/bin/boringssl-work $(O)/bin/boringssl-fips: ;
else
$(O)/bin/boringssl-work: CFLAGS += -I/usr/include/android -DWITH_TLS
$(O)/bin/boringssl-work: LDLIBS += -L$(BORINGSSL) -Wl,-rpath,$(BORINGSSL) -lssl -lcrypto
$(O)/bin/boringssl-fips: LDLIBS += $(BORINGCRYPTO)
endif
