/*
 * The rule checker: it hears of what the architecture forbids and hardware
 * would tolerate. Each board has one.
 *
 * QEMU interface:
 *  + property "report": warn of each breach, once for each place in the guest
 *  + property "allow": breaches to pass over, as RULE[:REGISTER-GLOB],...
 *  + read-only property "breaches": how many there were, less those allowed
 *
 * With -d guest_errors, it logs every breach that is not allowed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CHECKER_H
#define HW_CORESIGHT_CHECKER_H

#define TYPE_CORESIGHT_CHECKER "coresight-checker"

typedef enum CoreSightRule {
    CORESIGHT_RULE_ENABLED,
    CORESIGHT_RULE_SOFTWARE_LOCK,
    CORESIGHT_RULE_OS_LOCK,
    CORESIGHT_RULE_ABSENT_REGISTER,
    CORESIGHT_RULE_RESERVED_VALUE,
    CORESIGHT_RULE_NO_BARRIER,
    CORESIGHT_RULE_BAD_POINTER,
    CORESIGHT_RULE_MAPPING_CHANGED,
    CORESIGHT_RULE_OWNER_CHANGED,
} CoreSightRule;

/* Whether anyone listens. Checks that take time ask this first. */
bool coresight_checker_is_on(void);

/* The running CPU has broken @rule. Any thread, with any lock. */
void coresight_breach(CoreSightRule rule, Object *device, const char *reg,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The CPU's side. */

/* The start of the block that is running, and the link register. */
void trace_cpu_whereabouts(CPUState *cs, uint64_t *pc, uint64_t *link);

/* The level and Security state that own the trace buffer, as one number. */
uint32_t trace_cpu_buffer_owner(CPUState *cs);

#endif
