/*
 * Run the built sightline program from a test.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TESTS_GUEST_COMMON_H
#define TESTS_GUEST_COMMON_H

#include <gio/gio.h>
#include <stdbool.h>

typedef struct Outcome {
    int status; /* 128 + N if signal N killed it */
    char *out;  /* both streams are followed by a zero byte */
    size_t out_size;
    char *err;
} Outcome;

void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* Enter an empty directory that is removed at exit. */
void enter_scratch_directory(void);

/* g_test_init(), then the above. */
void guest_test_init(int *argc, char ***argv);

#define ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Run "sightline ARG..." in the current directory, with empty input. */
#define sightline(...) finish(start_sightline(ARGS(__VA_ARGS__)), NULL)

/* The same in two steps, and for any program. @input may be NULL. */
GSubprocess *start_sightline(const char *const *args);
GSubprocess *start_program(const char *const *argv);
Outcome *finish(GSubprocess *process, GBytes *input);

const char *sightline_program(void);
const char *shared_cache(void);

/* Have the default guest fetched and saved, so that no run prints progress. */
void prepare_guest(void);

/* Go on with ./cache, which borrows the guests of the one that $SHARED names.
 */
void use_own_cache(void);

/* Each of these fails the test if it cannot be done, or is not so. */
char *output_of(const char *const *argv);
char *path_from(const char *const *argv); /* with no newline at the end */
void assert_script(const char *script);
void put_file(const char *path, const char *text);
void assert_file(const char *path, const char *text);

/* Shows the standard error of a run that ended otherwise. */
#define assert_status(outcome, expected)                                       \
    do {                                                                       \
        if ((outcome)->status != (expected)) {                                 \
            g_printerr("%s", (outcome)->err);                                  \
        }                                                                      \
        g_assert_cmpint((outcome)->status, ==, (expected));                    \
    } while (0)

#define assert_contains(text, part)                                            \
    do {                                                                       \
        if (!strstr((text), (part))) {                                         \
            g_error("%s: no '%s' in:\n%s", G_STRLOC, (part), (text));          \
        }                                                                      \
    } while (0)

#endif
