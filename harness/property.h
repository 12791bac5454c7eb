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
 * Queue the command for @request, which is DEVICE.PROPERTY[=VALUE]. If that
 * cannot be done, tell the guest why and return false.
 */
bool property_request(Qemu *qemu, const char *request);

/* Pass QEMU's answer to the guest, or return false if there is none yet. */
bool property_answer(Qemu *qemu);

#endif
