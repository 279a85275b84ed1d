# SPDX-License-Identifier: GPL-2.0
# Builds the tests here, with the parts of paicrypt that need no kernel, and runs them.

TOP := $(abspath ../../..)
OBJ := $(TOP)/build/unit
TOOL := $(TOP)/tools/paicrypt
FLAGS := -g -Wall -Werror -D_GNU_SOURCE -MMD -MP -I$(TOOL) -I$(TOP)/include \
	-fsanitize=address,undefined -fno-sanitize-recover=all
SOURCES := $(wildcard $(CURDIR)/*.c $(addprefix $(TOOL)/,base/*.c model/*.c format/json.c \
	format/table.c format/inventory_json.c source/policy/*.c sys/subsystems.c \
	sys/symbols.c sys/symtab.c sys/pclntab.c sys/image.c sys/sandbox.c))
OBJECTS := $(SOURCES:$(TOP)/%.c=$(OBJ)/%.o)

run: $(OBJ)/unit
	ASAN_OPTIONS=detect_leaks=0 $<

$(OBJ)/unit: $(OBJECTS)
	clang $(FLAGS) -o $@ $^ -ljson-c -ldw -lelf -lyaml -lseccomp -lm

$(OBJ)/%.o: $(TOP)/%.c
	@mkdir -p $(@D)
	clang $(FLAGS) -c -o $@ $<

$(OBJ)/tools/paicrypt/source/policy/load.o: $(wildcard $(TOOL)/policies/*.yaml $(TOOL)/*/*/*.yaml)

-include $(OBJECTS:.o=.d)

.PHONY: run
