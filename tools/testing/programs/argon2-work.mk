# SPDX-License-Identifier: GPL-2.0
$(O)/bin/argon2-work: LDLIBS += -largon2
