/*
 * Run one test of the driver suite, in a guest of its own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HARNESS_TEST_CASE_H
#define HARNESS_TEST_CASE_H

#include "harness/results.h"
#include "harness/suite.h"

/*
 * Add the user's @options, and those that every test's guest gets. @dir is the
 * directory that it may write to.
 */
void test_case_add_options(GStrvBuilder *argv, const Board *board,
                           char *const *options, const char *dir);

/*
 * @options are the user's OPTIONS, and @dir is an empty directory for the
 * test's files. Unless it passes, @reason is set. False if it was interrupted
 * or could not be started.
 */
bool test_case_run(const SuiteTest *test, const Board *board,
                   char *const *options, const char *dir, Verdict *verdict,
                   char **reason, GError **errp);

#endif
