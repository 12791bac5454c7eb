/*
 * The shared library of the program collatz
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "collatz.h"

static volatile unsigned long odd_numbers;

static inline unsigned long grow(unsigned long n)
{
    odd_numbers++; /* odd */
    return 3 * n + 1;
}

unsigned long collatz_next(unsigned long n)
{
    return n % 2 ? grow(n) : n / 2;
}
