/*
 * Run one test of the driver suite, in a guest of its own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_TEST_CASE_H
#define HARNESS_TEST_CASE_H

#include "harness/results.h"
#include "harness/suite.h"

typedef struct TestOutcome {
    Verdict verdict;
    /* Each thing that went wrong, or why it was skipped. It ends with NULL. */
    GPtrArray *reasons;
    /* Sightline failed, so the test says nothing of the kernel. */
    bool own_fault;
} TestOutcome;

/*
 * Add the user's @options, and those that every test's guest gets. @dir is the
 * directory that it may write to.
 */
void test_case_add_options(GStrvBuilder *argv, const Board *board,
                           char *const *options, const char *dir);

/*
 * @options are the user's OPTIONS, and @dir is an empty directory for the
 * test's files. False if it was interrupted or could not be started.
 */
bool test_case_run(const SuiteTest *test, const Board *board,
                   char *const *options, const char *dir, TestOutcome *outcome,
                   GError **errp);

#endif
