# SPDX-License-Identifier: GPL-2.0
SSL_WORK := -O0 -fno-omit-frame-pointer

$(O)/bin/ssl-work: CFLAGS += $(SSL_WORK)
$(O)/bin/ssl-work: LDLIBS += -lssl -lcrypto

all: $(O)/bin/ssl-work-static

$(O)/bin/ssl-work-static: ssl-work.c $(wildcard ssl-*.h)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SSL_WORK) -DSTATIC -o $@ $< -l:libssl.a -l:libcrypto.a -lz -lzstd

# For a sample of another ABI, which has its own headers.
$(O)/bin/ssl-work-for-%: ssl-work.c $(wildcard ssl-*.h)
	$(CC) $(CFLAGS) $(SSL_WORK) -Wno-unused-parameter -o $@ $< -L$(O)/openssl-$* -lssl -lcrypto \
		$(addprefix -I$(O)/openssl-$*/include,/ /x86_64-linux-gnu) \
		-Wl,--allow-shlib-undefined
