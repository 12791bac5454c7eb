/*
 * The driver suite's results: TAP as they come, and JUnit XML at the end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/results.h"
#include "harness/command.h"

#include <errno.h>
#include <stdio.h>

/* One line that both formats can hold, whatever a broken guest has said. */
static char *printable(const char *text)
{
    char *line = g_utf8_make_valid(text ?: "", -1);

    for (char *c = line; *c; c++) {
        if (g_ascii_iscntrl(*c)) {
            *c = ' ';
        }
    }
    return line;
}

/* Escapes the strings among the arguments. */
G_GNUC_PRINTF(2, 3)
static void add_xml(GString *xml, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;

    va_start(args, format);
    text = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(xml, text);
}

/* JUnit has no expected failures. */
static unsigned skipped(const Results *results)
{
    return results->counts[VERDICT_SKIP] + results->counts[VERDICT_KNOWN];
}

static unsigned total(const Results *results)
{
    return results->counts[VERDICT_PASS] + results->counts[VERDICT_FAIL] +
           skipped(results);
}

void results_begin(Results *results, unsigned planned)
{
    results->properties = g_string_new(NULL);
    results->cases = g_string_new(NULL);
    printf("TAP version 13\n1..%u\n", planned);
}

void results_add_version(Results *results, const char *name, const char *value)
{
    g_autofree char *text = printable(value);

    printf("# %s: %s\n", name, text);
    fflush(stdout);
    add_xml(results->properties, "    <property name=\"%s\" value=\"%s\"/>\n",
            name, text);
}

void results_add(Results *results, const Result *result)
{
    g_autofree char *name = printable(result->name);
    g_autofree char *reason = printable(result->reason);
    g_autofree char *dir = printable(result->dir);
    g_autofree char *repeat = printable(result->repeat);
    GString *xml = results->cases;
    bool failed =
        result->verdict == VERDICT_FAIL || result->verdict == VERDICT_KNOWN;

    results->counts[result->verdict]++;
    printf("%sok %u - %s", failed ? "not " : "", total(results), name);
    add_xml(xml,
            "  <testcase classname=\"sightline\" name=\"%s\" time=\"%.1f\">",
            name, result->seconds);
    if (result->verdict == VERDICT_SKIP) {
        printf(" # SKIP %s", reason);
        add_xml(xml, "<skipped message=\"%s\"/>", reason);
    } else if (result->verdict == VERDICT_KNOWN) {
        printf(" # TODO known bug %s\n# %s", result->bug, reason);
        add_xml(xml, "<skipped message=\"known bug %s: %s\"/>", result->bug,
                reason);
    } else if (result->verdict == VERDICT_FAIL) {
        printf("\n# %s\n# files: %s\n# repeat: %s", reason, dir, repeat);
        add_xml(xml, "<failure message=\"%s\">files: %s\nrepeat: %s</failure>",
                reason, dir, repeat);
    }
    putchar('\n');
    fflush(stdout);
    g_string_append(xml, "</testcase>\n");
}

bool results_write_junit(const Results *results, const char *path,
                         GError **errp)
{
    g_autofree char *xml = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"sightline\" tests=\"%u\" failures=\"%u\" skipped=\"%u\">\n"
        "  <properties>\n%s  </properties>\n%s</testsuite>\n",
        total(results), results->counts[VERDICT_FAIL], skipped(results),
        results->properties->str, results->cases->str);
    /* Not by renaming a new file over it: it may be a device or a link. */
    FILE *file = fopen(path, "we");
    bool written = file && fputs(xml, file) >= 0;
    g_autofree char *real = NULL;

    if (file && fclose(file) == 0 && written) {
        return true;
    }
    fail(errp, STATUS_OWN_FAULT, "cannot write to %s: %s", path,
         g_strerror(errno));
    real = file ? realpath(path, NULL) : NULL;
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        remove(real);
    }
    return false;
}

void results_clear(Results *results)
{
    if (results->cases) {
        g_string_free(results->properties, true);
        g_string_free(results->cases, true);
    }
}
