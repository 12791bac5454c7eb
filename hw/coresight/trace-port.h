/*
 * The interface between a CPU and its trace unit. The CPU's side of it is in
 * target/arm/coresight/.
 *
 * Addresses are virtual, with ETM_ADDRESS_T32 for T32 code. Unless noted, these
 * functions run on the CPU's own thread, or while the CPU is stopped.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRACE_PORT_H
#define HW_CORESIGHT_TRACE_PORT_H

#include "exec/hwaddr.h"
#include "exec/memattrs.h"
#include "protocol/etm-log.h"
#include "protocol/etm-packet.h"

typedef struct TraceUnit TraceUnit;
typedef struct Trbe Trbe;

/* What translated code does at a P0 instruction. */
typedef enum TraceMode {
    /* Nothing. */
    TRACE_MODE_OFF,
    /* It logs the atom, and the target of an indirect branch. */
    TRACE_MODE_LOG,
    /* The same, and the return address of a call. */
    TRACE_MODE_LOG_CALLS,
    /* It calls trace_unit_branch(). */
    TRACE_MODE_BLOCKS,
} TraceMode;

#define TRACE_MODE_MASK 3
/* With a mode that logs: the code keeps TracePort.deadline as well. */
#define TRACE_MODE_TIMED 4

/* This lies in the CPU's state, where translated code can reach it. */
typedef struct TracePort {
    /* Part of the key by which translation blocks are looked up. */
    uint32_t tb_mode;
    /*
     * If @watch is set, @tb_mode holds only inside the window, which may wrap
     * around. The CPU calls trace_unit_resume() before it looks up a block that
     * starts elsewhere.
     */
    bool watch;
    uint64_t window_start;
    uint64_t window_size;

    TraceUnit *unit;
    Trbe *trbe;
    /*
     * The log counts as full once a P0 instruction takes the PC past this. A
     * branch moves it as far as it moves the PC, so that it measures cycles.
     * Those have another size in T32, so going there or back fills the log too.
     */
    uint64_t deadline;
    EtmLog log;
} TracePort;

/* What the trace unit needs to know of a CPU's design. */
typedef struct TraceCpuInfo {
    uint64_t mpidr;
    uint16_t part_number;
    bool el2;
    bool el3;
    bool secure_el2;
    bool vhe;
    bool pointer_auth;
} TraceCpuInfo;

/* The state that the next instruction runs in. */
typedef struct TraceContext {
    /* Its vmid is CONTEXTIDR_EL2. */
    EtmContext etm;
    uint16_t vttbr_vmid;
    /* Neither kind of VMID may be traced or compared. */
    bool vmid_hidden;
    bool prohibited;
    bool os_locked;
} TraceContext;

/* The trace unit's side. */

/* Fix the unit's design to suit the CPU, which is being realized. */
bool trace_unit_attach(TraceUnit *tu, const TraceCpuInfo *cpu, Error **errp);

/* The context may have changed. No more instructions run in this block. */
void trace_unit_invalidate(TraceUnit *tu);

/* The instruction at @pc is next. This sets the port's mode and window. */
void trace_unit_resume(TraceUnit *tu, uint64_t pc);

/* These two return true if the block at @pc must be looked up anew. */

/* The branch to @pc has filled the log. */
bool trace_unit_log_full(TraceUnit *tu, uint64_t pc);

/* A P0 instruction of kind @p0 (ETM_P0_*) and @size bytes has run. */
bool trace_unit_branch(TraceUnit *tu, unsigned p0, uint64_t address,
                       unsigned size, uint64_t pc);

/* The CPU is about to take an exception with this preferred return address. */
void trace_unit_exception(TraceUnit *tu, EtmException type, uint64_t address);

/* Push all trace so far to its sink. */
void trace_unit_flush(TraceUnit *tu);

/* Software has written PMSWINC_EL0. */
void trace_unit_software_increment(TraceUnit *tu);

/* The CPU's side. */

TracePort *trace_cpu_port(CPUState *cs);
uint64_t trace_cpu_pc(CPUState *cs);

/* Without @self_hosted, TRFCR_ELx has no effect. */
void trace_cpu_context(CPUState *cs, bool self_hosted, TraceContext *context);
uint64_t trace_cpu_time(CPUState *cs, bool self_hosted);

/* Where one of the trace buffer's writes goes, or why it goes nowhere. */
typedef struct TraceTranslation {
    AddressSpace *as;
    hwaddr address;
    MemTxAttrs attrs;
    /* For TRBSR_EL1, if the translation faulted. */
    uint8_t exception_class;
    uint8_t fault_status;
} TraceTranslation;

/*
 * Translate @pointer in the regime that owns the trace buffer, with stage 2
 * alone if @physical. Returns false for a fault.
 */
bool trace_cpu_translate(CPUState *cs, uint64_t pointer, bool physical,
                         TraceTranslation *result);

#endif
