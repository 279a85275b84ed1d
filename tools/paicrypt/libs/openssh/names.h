/* SPDX-License-Identifier: GPL-2.0 */
/* SSH's algorithms have names and no numbers, so a rule makes a number of a name. */
#ifndef PAICRYPT_LIBS_OPENSSH_NAMES_H
#define PAICRYPT_LIBS_OPENSSH_NAMES_H

#include "libs/names.h"
#include "libs/rule.h"

enum ssh_kind { SSH_EXCHANGE, SSH_HOST_KEY, SSH_CIPHER, SSH_MAC };

/* NUMBER becomes that of the name which POINTER points to. It uses SPARE. */
void step_ssh_number(struct program *program, enum ssh_kind kind);

/* Then: the call counts under @counter if the name is one that has @word. */
void step_ssh_counter(struct program *program, enum ssh_kind kind, const char *word,
		      unsigned int counter);

/* The name; or the number, written into @space; or NULL for 0. */
const char *ssh_name(enum ssh_kind kind, __u32 number, char space[NUMBER_SIZE]);

#endif
