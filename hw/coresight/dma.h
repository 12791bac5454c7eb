/*
 * Memory access for the ETR and the CATU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_DMA_H
#define HW_CORESIGHT_DMA_H

#include "exec/hwaddr.h"

/* The page of scatter-gather tables and of the CATU. */
#define CORESIGHT_PAGE_SIZE 0x1000

/*
 * Access @len bytes, at least one, of non-secure RAM. Anything else is a bus
 * error: a device would need the BQL, which ranks above the fabric lock.
 */
bool coresight_dma(hwaddr addr, void *buf, size_t len, bool is_write);

#endif
