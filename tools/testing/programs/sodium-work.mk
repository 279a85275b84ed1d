# SPDX-License-Identifier: GPL-2.0
$(O)/bin/sodium-work: LDLIBS += -lsodium
