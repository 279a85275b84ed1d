# SPDX-License-Identifier: GPL-2.0
# STATIC=1 makes a program that runs whichever libraries a machine has.

ifdef STATIC
CPPFLAGS += -DSTATIC
LIBS += -llzma -lz -lzstd -static
else
SOURCES := $(filter-out static/%,$(SOURCES))
endif
