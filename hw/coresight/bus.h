/*
 * The trace bus (ATB) between CoreSight components.
 *
 * Trace moves in batches, on the thread that produced it, all the way to the
 * sinks. One lock, the fabric lock, guards all state that it meets on the way.
 * It is recursive, and is taken after the BQL and after a source's own lock:
 * code that holds it must take neither.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_BUS_H
#define HW_CORESIGHT_BUS_H

#include "qemu/lockable.h"
#include "hw/coresight/component.h"

extern QemuRecMutex coresight_fabric_lock;

#define CORESIGHT_FABRIC_GUARD() QEMU_LOCK_GUARD(&coresight_fabric_lock)

void coresight_connect(CoreSightComponent *from, unsigned out_port,
                       CoreSightComponent *to, unsigned in_port);

/*
 * Send the bytes of a source, with trace ID @id. Any thread may call this,
 * with or without the BQL. If nothing is connected, the bytes are dropped.
 */
void coresight_send(CoreSightComponent *source, uint8_t id, const uint8_t *data,
                    size_t len);

/* For a receive hook: pass trace on through out-port @port. */
void coresight_forward(CoreSightComponent *link, unsigned port, uint8_t id,
                       const uint8_t *data, size_t len);

/* Flush all that feeds @c. With the BQL and without the fabric lock. */
void coresight_flush_upstream(CoreSightComponent *c);

#endif
