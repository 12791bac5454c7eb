/*
 * What the TMC, the ETB and the TPIU share: the formatter, and the flushes,
 * triggers and stops that their FFCR controls.
 *
 * QEMU interface:
 *  + named GPIO inputs "trigin" and "flushin": act on a rising edge
 *  + named GPIO outputs "full" and "acqcomp": levels
 *  + named GPIO output "flushcomp": a pulse at the end of each flush
 *  + property "stuck-flush": a flush that software asks for never ends
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_SINK_H
#define HW_CORESIGHT_SINK_H

#include "hw/coresight/bus.h"
#include "hw/registerfields.h"
#include "protocol/formatter.h"

#define TYPE_CORESIGHT_SINK "coresight-sink"
OBJECT_DECLARE_TYPE(CoreSightSink, CoreSightSinkClass, CORESIGHT_SINK)

/* The TMC took these over from the ETB. */
REG32(STS, 0x00c)
FIELD(STS, FULL, 0, 1)
FIELD(STS, TRIGGERED, 1, 1)
FIELD(STS, FTEMPTY, 3, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
FIELD(CTL, TRACECAPTEN, 0, 1)
REG32(RWD, 0x024)

/* Every sink has these. */
REG32(FFSR, 0x300)
FIELD(FFSR, FLINPROG, 0, 1)
FIELD(FFSR, FTSTOPPED, 1, 1)
REG32(FFCR, 0x304)
FIELD(FFCR, ENFT, 0, 1)
FIELD(FFCR, ENTI, 1, 1)
FIELD(FFCR, FONFLIN, 4, 1)
FIELD(FFCR, FONTRIGEVT, 5, 1)
FIELD(FFCR, FLUSHMAN, 6, 1)
FIELD(FFCR, TRIGONTRIGIN, 8, 1)
FIELD(FFCR, TRIGONTRIGEVT, 9, 1)
FIELD(FFCR, TRIGONFL, 10, 1)
FIELD(FFCR, STOPONFL, 12, 1)
FIELD(FFCR, STOPONTRIGEVT, 13, 1)

/* The fabric lock guards all of this. */
struct CoreSightSink {
    CoreSightComponent parent_obj;

    qemu_irq full_out, acqcomp_out, flushcomp_out;
    bool trigin, flushin;

    uint32_t ffcr;
    Formatter formatter;
    bool running;
    /* It has run and stopped. */
    bool complete;
    /* The subclass maintains this one. */
    bool full;

    /* Triggers count in this run, and one has been seen. */
    bool armed, triggered;
    /* Bytes still to be stored between the trigger and the trigger event. */
    uint64_t countdown;

    bool stuck_flush;
    /* Such a flush is under way, until the sink stops or a flush ends. */
    bool flushing;
};

struct CoreSightSinkClass {
    CoreSightComponentClass parent_class;

    /* FFCR cannot switch the formatter off. */
    bool always_formats;

    /* Take whole frames. If that fails, the sink stops. */
    bool (*store)(CoreSightSink *s, const uint8_t *frames, size_t len);

    /* As in the parent class, but with the fabric lock, and not for FFxR. */
    uint32_t (*read)(CoreSightSink *s, hwaddr offset);
    void (*write)(CoreSightSink *s, hwaddr offset, uint32_t value);
    void (*reset)(CoreSightSink *s);
};

#define CORESIGHT_SINK_NO_TRIGGER UINT64_MAX

/* Start to capture. The trigger event comes @delay bytes after a trigger. */
void coresight_sink_start(CoreSightSink *s, uint64_t delay);

/* Store what the formatter holds. */
void coresight_sink_pad(CoreSightSink *s);

/* The same, and capture no more. */
void coresight_sink_stop(CoreSightSink *s);

/* The receive hook, for subclasses that wrap it. */
void coresight_sink_receive(CoreSightComponent *c, unsigned port, uint8_t id,
                            const uint8_t *data, size_t len);

/* Check the "ram-size" property of a sink that has its own RAM. */
bool coresight_sink_check_ram_size(uint32_t size, Error **errp);

extern const VMStateDescription vmstate_coresight_sink;

#define VMSTATE_CORESIGHT_SINK(field, type)                                    \
    VMSTATE_STRUCT(field, type, 0, vmstate_coresight_sink, CoreSightSink)

#endif
