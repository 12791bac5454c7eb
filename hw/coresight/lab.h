/*
 * What a board has for testing drivers, besides its trace hardware: the rule
 * checker, the power controller and the monitor's "info coresight".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_LAB_H
#define HW_CORESIGHT_LAB_H

#include "hw/coresight/board.h"

/* After the components are made, and before the device tree describes them. */
void coresight_lab_create(CoreSightBoard *board);

#endif
