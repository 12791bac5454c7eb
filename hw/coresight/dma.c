/*
 * Memory access for the ETR and the CATU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "exec/memory.h"
#include "hw/coresight/dma.h"

bool coresight_dma(hwaddr addr, void *buf, size_t len, bool is_write)
{
    MemoryRegionCache cache;
    bool is_ram;

    /* The cache pins the mapping, so RAM cannot turn into a device under us. */
    RCU_READ_LOCK_GUARD();
    is_ram = address_space_cache_init(&cache, &address_space_memory, addr, len,
                                      is_write) == len &&
             cache.ptr;
    if (is_ram && is_write) {
        address_space_write_cached(&cache, 0, buf, len);
        address_space_cache_invalidate(&cache, 0, len);
    } else if (is_ram) {
        address_space_read_cached(&cache, 0, buf, len);
    }
    address_space_cache_destroy(&cache);
    return is_ram;
}
