// SPDX-License-Identifier: GPL-2.0
/* What DKMS installs where the module does not compile, so that the kernel's upgrade goes on. */

#include <linux/module.h>

static int __init refuse(void)
{
	pr_err("pai_crypto: this release did not compile for this kernel; DKMS's make.log says why\n");
	return -EOPNOTSUPP;
}

module_init(refuse);

MODULE_DESCRIPTION("pai_crypto did not compile for this kernel");
MODULE_LICENSE("GPL");
