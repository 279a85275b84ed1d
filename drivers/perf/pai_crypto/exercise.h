/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PAI_EXERCISE_H
#define PAI_EXERCISE_H

int pai_exercise(const char *order);

#endif
