# SPDX-License-Identifier: GPL-2.0
$(O)/bin/nettle-work: LDLIBS += -lhogweed -lnettle -lgmp
