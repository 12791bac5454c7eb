/*
 * What runtime.S and the generated code agree on.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_BARE_RANDOM_LAYOUT_H
#define TESTS_BARE_RANDOM_LAYOUT_H

/* The generated part. In the ELF file it starts with the marker. */
#define PAYLOAD 0x40210000
#define PAYLOAD_SIZE 0x80000
#define PAYLOAD_MARKER "generated code goes here"

/* It begins with these 32-bit words. An entry is an address and an SPSR. */
#define HEADER_SETUP 0
#define HEADER_ROUNDS 4
#define HEADER_TIMER_TICKS 8
#define HEADER_POWER_UPS 12
#define HEADER_ENTRIES 16
#define ENTRIES 8

/* The last traced instruction is the ISB here. */
#define FINISH 0x40200004

#define MISALIGNED 0x40200016

/* What an SVC asks for, besides 0: virtual FIQ, IRQ, SError; the next entry. */
#define CALL_FIRST_INTERRUPT 1
#define CALL_LAST_INTERRUPT 3
#define CALL_DONE 9

/* Registers, which have these numbers in all three instruction sets. */
#define REG_WATCHED 1
#define REG_SCRATCH 2
#define REG_DEVICE 3
#define REG_RANDOM 4
#define REG_LOOPS 6
#define REG_LINKS 9
#define REG_UNMAPPED 12

#endif
