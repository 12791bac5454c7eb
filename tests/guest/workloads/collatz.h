/*
 * The shared library of the program collatz
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_WORKLOADS_COLLATZ_H
#define TESTS_GUEST_WORKLOADS_COLLATZ_H

unsigned long collatz_next(unsigned long n);

#endif
