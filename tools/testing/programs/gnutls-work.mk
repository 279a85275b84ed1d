# SPDX-License-Identifier: GPL-2.0
$(O)/bin/gnutls-work: LDLIBS += -lgnutls
