# SPDX-License-Identifier: GPL-2.0
$(O)/bin/md-work: LDLIBS += -lmd
