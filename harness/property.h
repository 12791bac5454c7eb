/*
 * Serve the guest's sightline-device: read or set a property of a CoreSight
 * device, by QMP.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_PROPERTY_H
#define HARNESS_PROPERTY_H

#include "harness/qemu.h"

/*
 * Queue the command for @request, which is DEVICE.PROPERTY[=VALUE]. Returns
 * NULL, or why that cannot be done.
 */
const char *property_request(Qemu *qemu, const char *request);

#endif
