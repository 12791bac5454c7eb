/*
 * A program whose counts are easy to work out, for the profile formats
 *
 * usage: collatz N
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <stdio.h>
#include <stdlib.h>

#include "collatz.h"

__attribute__((noinline)) static unsigned long chain(unsigned long n)
{
    unsigned long steps = 0;

    for (; n != 1; steps++) {
        n = collatz_next(n);
    }
    return steps;
}

int main(int argc, char **argv)
{
    unsigned long steps = 0;

    if (argc != 2) {
        abort(); /* never */
    }
    for (unsigned long n = strtoul(argv[1], NULL, 10); n; n--) {
        steps += chain(n);
    }
    printf("%lu\n", steps);
    return 0;
}
