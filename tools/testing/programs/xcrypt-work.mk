# SPDX-License-Identifier: GPL-2.0
$(O)/bin/xcrypt-work: LDLIBS += -lcrypt
