/*
 * Capture trace through sysfs, and list it with OpenCSD's trc_pkt_lister.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_SYSFS_CAPTURE_H
#define TESTS_GUEST_SYSFS_CAPTURE_H

#include "tests/guest/verify-common.h"

/*
 * Run @script, which must succeed, with "sh -e" in /sys/bus/coresight/devices,
 * and return its output. $out is the current directory of the test, and:
 *   start SINK SOURCE   enables both, and saves the source's registers
 *   stop SINK SOURCE    disables both, and saves the trace as SINK.bin
 */
char *run_in_sysfs(const char *const *options, const char *script);

/* The packets in @file of the source last started. None may be bad. */
char *list_packets(const char *file, bool from_tpiu);

/* Each of the devices in @names is there and no other, with no complaint. */
void assert_devices(const char *const *options, const char *names);

#endif
