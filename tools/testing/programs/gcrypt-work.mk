# SPDX-License-Identifier: GPL-2.0
# Bound lazily, so that it starts with an older libgcrypt too.
$(O)/bin/gcrypt-work: LDLIBS += -lgcrypt -Wl,-z,lazy
