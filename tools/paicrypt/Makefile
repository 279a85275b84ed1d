# SPDX-License-Identifier: GPL-2.0
# Every NAME.c one or two levels down is part of $(O)/bin/paicrypt, and every
# NAME.bpf.c becomes the skeleton NAME.skel.h. A part that needs more has a NAME.mk.
# dlfilter.c is a plug-in for perf, which recording.mk builds.

TOP := $(abspath ../..)
O ?= $(TOP)/build/host
PREFIX ?= /usr/local
VMLINUX ?= /sys/kernel/btf/vmlinux
ARCH ?= $(shell uname -m)
CLANG ?= clang
BPFTOOL ?= $(firstword $(shell PATH="$$PATH:/usr/sbin" command -v bpftool) bpftool)
CFLAGS ?= -O2 -g

OBJ := $(O)/paicrypt
BINDIR := $(DESTDIR)$(PREFIX)/bin
MANDIR := $(DESTDIR)$(PREFIX)/share/man/man8
COMPLETIONDIR := $(DESTDIR)$(PREFIX)/share/bash-completion/completions

BPF_SOURCES := $(wildcard */*.bpf.c */*/*.bpf.c)
SOURCES := $(filter-out $(BPF_SOURCES) %/dlfilter.c,$(wildcard */*.c */*/*.c))
PAGES := $(wildcard $(TOP)/Documentation/man/*.8)
LIBS := -lbpf -ldw -lelf -ljson-c -lncursesw -ltinfo -lyaml -lseccomp -lm

COMMON_FLAGS := -Wall $(if $(WERROR),-Werror) -MMD -MP -I. -I$(TOP)/include -I$(OBJ)
HOST_FLAGS := -std=gnu11 -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-D_GNU_SOURCE -pthread $(if $(SYSROOT),--sysroot=$(SYSROOT))
BPF_FLAGS := -target bpf -mcpu=v3 -O2 -g -DBPF_NO_KFUNC_PROTOTYPES \
	-D__TARGET_ARCH_$(if $(filter arm64 aarch64,$(ARCH)),arm64,x86)

all: $(O)/bin/paicrypt

-include $(wildcard */*.mk */*/*.mk)

OBJECTS := $(SOURCES:%.c=$(OBJ)/%.o)
SKELETONS := $(BPF_SOURCES:%.bpf.c=$(OBJ)/%.skel.h)

$(O)/bin/paicrypt: $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(HOST_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) -Wl,--as-needed $(LIBS)

$(OBJ)/%.o: %.c | $(SKELETONS)
	@mkdir -p $(@D)
	$(CC) $(COMMON_FLAGS) $(HOST_FLAGS) \
		$(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OBJ)/%.bpf.o: %.bpf.c $(OBJ)/vmlinux.h
	@mkdir -p $(@D)
	$(CLANG) $(COMMON_FLAGS) $(BPF_FLAGS) -c -o $@ $<

# Linking drops the DWARF, which would otherwise end up in the program.
$(OBJ)/%.skel.h: $(OBJ)/%.bpf.o
	$(BPFTOOL) gen object $(<:.o=.linked.o) $<
	$(BPFTOOL) gen skeleton $(<:.o=.linked.o) name $(subst -,_,$(notdir $*))_bpf >$@

$(OBJ)/vmlinux.h:
	@test -r $(VMLINUX) || { echo "No kernel types in $(VMLINUX):" \
		"set VMLINUX to a vmlinux with BTF, of Linux 6.12 or later." >&2; exit 1; }
	@mkdir -p $(@D)
	$(BPFTOOL) btf dump file $(VMLINUX) format c >$@

install: all
	install -D -m 755 $(O)/bin/paicrypt "$(BINDIR)/paicrypt"
	install -D -m 644 -t "$(MANDIR)" $(PAGES)
	install -D -m 644 completion.bash "$(COMPLETIONDIR)/paicrypt"

uninstall:
	rm -f "$(BINDIR)/paicrypt" "$(COMPLETIONDIR)/paicrypt" \
		$(foreach page,$(notdir $(PAGES)),"$(MANDIR)/$(page)")

clean:
	rm -rf $(OBJ) $(O)/bin/paicrypt

-include $(OBJECTS:.o=.d) $(BPF_SOURCES:%.c=$(OBJ)/%.d)

.PHONY: all install uninstall clean
.SECONDARY: $(SKELETONS) $(BPF_SOURCES:%.c=$(OBJ)/%.o)
.DELETE_ON_ERROR:
