# SPDX-License-Identifier: GPL-2.0
# The shipped policies are built in, too.

$(OBJ)/source/policy/load.o: $(wildcard policies/*.yaml source/policy/*.yaml)
