/*
 * The CoreSight Address Translation Unit, between an ETR and memory.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CATU_H
#define HW_CORESIGHT_CATU_H

#include "hw/coresight/component.h"

#define TYPE_CORESIGHT_CATU "coresight-catu"
OBJECT_DECLARE_SIMPLE_TYPE(CoreSightCATU, CORESIGHT_CATU)

/* Translate @addr, for the rest of its page. With the fabric lock. */
bool coresight_catu_translate(CoreSightCATU *s, hwaddr *addr);

#endif
