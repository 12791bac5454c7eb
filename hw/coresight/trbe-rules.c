/*
 * The rules for software that drives a Trace Buffer Unit.
 * Arm ARM (DDI 0487), sections D6.2.2, D6.6 and D6.11.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/rcu.h"
#include "hw/coresight/checker.h"
#include "hw/coresight/trbe-internal.h"

#define BREACH(s, rule, reg, ...)                                              \
    coresight_breach(CORESIGHT_RULE_##rule, OBJECT(s),                         \
                     trbe_register_name(reg), __VA_ARGS__)

#define UNMAPPED UINT64_MAX

static uint64_t translate(Trbe *s, uint64_t page)
{
    bool physical = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, NVM);
    TraceTranslation t;

    RCU_READ_LOCK_GUARD();
    return trace_cpu_translate(s->cpu, page, physical, &t) ? t.address
                                                           : UNMAPPED;
}

/* Walking all of a large buffer at each context switch would take too long. */
static void watch(Trbe *s)
{
    TrbeWatch *w = &s->watch;

    w->valid = true;
    w->owner = trace_cpu_buffer_owner(s->cpu);
    w->pages[0] = QEMU_ALIGN_DOWN(s->regs[TRBPTR], TRACE_PAGE_SIZE);
    w->pages[1] = trbe_limit(s) - TRACE_PAGE_SIZE;
    for (size_t i = 0; i < ARRAY_SIZE(w->pages); i++) {
        w->frames[i] = translate(s, w->pages[i]);
    }
}

void trbe_check_buffer(Trbe *s)
{
    TrbeWatch old = s->watch;

    s->watch.valid = false;
    if (!trbe_is_collecting(s) || !coresight_checker_is_on()) {
        return;
    }
    watch(s);
    if (old.valid && old.owner != s->watch.owner) {
        BREACH(s, OWNER_CHANGED, TRBLIMITR, "a live buffer has a new owner");
        return;
    }
    for (size_t i = 0; old.valid && i < ARRAY_SIZE(old.pages); i++) {
        if (old.frames[i] != UNMAPPED &&
            translate(s, old.pages[i]) != old.frames[i]) {
            BREACH(s, MAPPING_CHANGED, TRBPTR,
                   "page 0x%" PRIx64 " of a live buffer has moved or gone",
                   old.pages[i]);
            return;
        }
    }
}

void trbe_check_start(Trbe *s)
{
    uint64_t pointer = s->regs[TRBPTR], base = s->regs[TRBBASER];

    if (pointer < base || pointer >= trbe_limit(s) ||
        base >> 56 != trbe_limit(s) >> 56) {
        BREACH(s, BAD_POINTER, TRBPTR, "0x%" PRIx64 " is outside the buffer",
               pointer);
    } else if (s->misaligned) {
        BREACH(s, BAD_POINTER, TRBPTR, "0x%" PRIx64 " is misaligned", pointer);
    }
    s->watch.valid = false;
    trbe_check_buffer(s);
}

/* An interrupt handler may look at the status that raised its interrupt. */
void trbe_check_read(Trbe *s, TrbeRegister reg)
{
    bool interrupted = FIELD_EX64(s->regs[TRBSR], TRBSR, IRQ);

    if (s->unsynchronized &&
        (reg == TRBPTR || reg == TRBTRG || (reg == TRBSR && !interrupted))) {
        BREACH(s, NO_BARRIER, reg, "read with no TSB CSYNC since trace");
    }
}

void trbe_check_write(Trbe *s, TrbeRegister reg, uint64_t value)
{
    bool disables = reg == TRBLIMITR && !FIELD_EX64(value, TRBLIMITR, E);

    trbe_check_buffer(s);
    if (!trbe_is_enabled(s)) {
        return;
    }
    if (!disables) {
        BREACH(s, ENABLED, reg, "written while enabled");
    } else if (s->unsynchronized) {
        BREACH(s, NO_BARRIER, reg, "disabled with no TSB CSYNC since trace");
    }
}
