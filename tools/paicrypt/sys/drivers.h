/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of a kernel driver says of its speed. */
#ifndef PAICRYPT_SYS_DRIVERS_H
#define PAICRYPT_SYS_DRIVERS_H

/* A flag of this CPU that a generic part of @driver leaves unused, or NULL. */
const char *generic_unused_feature(const char *driver);

/* "accelerated" or "generic"; or NULL if the name does not say, as a library's does not. */
const char *driver_acceleration(const char *driver);

#endif
