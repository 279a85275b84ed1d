# SPDX-License-Identifier: GPL-2.0
$(O)/bin/kerberos-work: LDLIBS += -lk5crypto
