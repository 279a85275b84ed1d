# SPDX-License-Identifier: GPL-2.0
$(O)/bin/ssl-stall: LDLIBS += -lcrypto
