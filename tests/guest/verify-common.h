/*
 * Run "sightline verify" from a test.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_VERIFY_COMMON_H
#define TESTS_GUEST_VERIFY_COMMON_H

#include "decoder/verify/verify.h"
#include "tests/guest/common.h"

/*
 * guest_test_init(), and copy the workloads to the current directory. The
 * test's one argument, if any, is the value of --kernel.
 */
void verify_test_init(int *argc, char ***argv);

const char *test_kernel(void);

/* Run "sightline verify ARG...", which must end with @status. */
VerifyResult run_verify(int status, const char *const *args);

/* It must pass with no mismatch, and with no loss unless that is allowed. */
#define verify(...) run_verify(0, ARGS(__VA_ARGS__))

/* Open @file, with the code that --out kept in @dir. */
SlRecording *open_kept(const char *dir, const char *file);

/* Call @func for each element of the recording that --out kept in @dir. */
typedef void ElementFunc(void *opaque, const SlThread *thread,
                         const SlElement *element);
void for_each_element(const char *dir, ElementFunc *func, void *opaque);

#endif
