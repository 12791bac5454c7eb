/*
 * The ring in which a TMC keeps trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/coresight/dma.h"
#include "hw/coresight/tmc-buffer.h"
#include "hw/registerfields.h"

FIELD(ENTRY, TYPE, 0, 2)
FIELD(ENTRY, PAGE, 4, 28)

enum {
    ENTRY_INVALID,
    ENTRY_LAST,
    ENTRY_PAGE,
    ENTRY_LINK
};

#define ENTRY_SIZE 4

/* @len bytes that do not cross a page. */
static bool access_memory(TMCBuffer *b, hwaddr addr, void *data, size_t len,
                          bool is_write)
{
    if (b->ram) {
        memcpy(is_write ? b->ram + addr : data, is_write ? data : b->ram + addr,
               len);
        return true;
    }
    return (!b->catu || coresight_catu_translate(b->catu, &addr)) &&
           coresight_dma(addr, data, len, is_write);
}

/* Point @p at the page that the table has at @entry. */
static bool enter_page(TMCBuffer *b, TMCPointer *p, uint64_t entry)
{
    /* A link to a link is an error, so that a ring of them cannot hold us. */
    for (unsigned links = 0; links < 2; links++) {
        uint32_t word, type;
        uint64_t page;

        if (!access_memory(b, entry, &word, ENTRY_SIZE, false)) {
            return false;
        }
        word = le32_to_cpu(word);
        type = FIELD_EX32(word, ENTRY, TYPE);
        page = (uint64_t)FIELD_EX32(word, ENTRY, PAGE) * CORESIGHT_PAGE_SIZE;
        if (type == ENTRY_INVALID) {
            return false;
        }
        if (type != ENTRY_LINK) {
            *p = (TMCPointer){ page, entry, type == ENTRY_LAST };
            return true;
        }
        entry = page;
    }
    return false;
}

/* How much can be accessed at @p in one piece: 0 if it is outside the ring. */
static size_t span(const TMCBuffer *b, const TMCPointer *p)
{
    uint64_t in_page = CORESIGHT_PAGE_SIZE - p->addr % CORESIGHT_PAGE_SIZE;
    uint64_t offset = p->addr - b->base;

    if (b->scatter_gather) {
        return in_page;
    }
    return offset < b->size ? MIN(in_page, b->size - offset) : 0;
}

static bool advance(TMCBuffer *b, TMCPointer *p, size_t len)
{
    p->addr += len;
    if (b->scatter_gather) {
        return p->addr % CORESIGHT_PAGE_SIZE ||
               enter_page(b, p, p->last ? b->base : p->entry + ENTRY_SIZE);
    }
    if (p->addr - b->base == b->size) {
        p->addr = b->base;
    }
    return true;
}

bool tmc_buffer_rewind(TMCBuffer *b)
{
    bool ok;

    b->write = (TMCPointer){ b->base };
    ok = !b->scatter_gather || enter_page(b, &b->write, b->base);
    b->read = b->write;
    b->full = false;
    return ok;
}

bool tmc_buffer_put(TMCBuffer *b, const uint8_t *data, size_t len,
                    bool overwrite)
{
    while (len && (overwrite || !b->full)) {
        size_t n = MIN(len, span(b, &b->write));

        if (b->read.addr > b->write.addr) {
            n = MIN(n, b->read.addr - b->write.addr);
        }
        if (!n || !access_memory(b, b->write.addr, (void *)data, n, true) ||
            !advance(b, &b->write, n)) {
            return false;
        }
        if (b->full) {
            b->read = b->write;
        }
        b->full = b->read.addr == b->write.addr;
        data += n;
        len -= n;
    }
    return true;
}

bool tmc_buffer_get(TMCBuffer *b, uint32_t *word)
{
    uint8_t bytes[4];

    if (span(b, &b->read) < sizeof(bytes) ||
        !access_memory(b, b->read.addr, bytes, sizeof(bytes), false)) {
        return false;
    }
    *word = ldl_le_p(bytes);
    b->full = false;
    return advance(b, &b->read, sizeof(bytes));
}

bool tmc_buffer_is_empty(const TMCBuffer *b)
{
    return !b->full && b->read.addr == b->write.addr;
}

uint64_t tmc_buffer_level(const TMCBuffer *b)
{
    if (b->full) {
        return b->size;
    }
    if (b->scatter_gather) {
        return 0;
    }
    return b->write.addr - b->read.addr +
           (b->write.addr < b->read.addr ? b->size : 0);
}
