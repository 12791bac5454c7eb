/*
 * Functions: one object for each, whichever process runs it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/sample/functions.h"

/* From the C++ runtime, which OpenCSD needs anyway. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

char *demangle(const char *symbol)
{
    int status;
    char *name = g_str_has_prefix(symbol, "_Z")
                     ? __cxa_demangle(symbol, NULL, NULL, &status)
                     : NULL;

    return name ? name : g_strdup(symbol);
}

static void function_free(void *data)
{
    Function *function = data;

    g_free(function->name);
    g_free(function->file);
    g_free(function->text);
    g_free(function);
}

Functions *functions_new(void)
{
    Functions *functions = g_new0(Functions, 1);

    functions->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, function_free);
    return functions;
}

void functions_free(Functions *functions)
{
    g_hash_table_unref(functions->by_name);
    g_free(functions);
}

static Function *intern(Functions *functions, const char *symbol,
                        const char *file)
{
    g_autofree char *key = g_strconcat(symbol, "\n", file, NULL);
    Function *function = g_hash_table_lookup(functions->by_name, key);

    if (!function) {
        g_autofree char *name = demangle(symbol);

        function = g_new(Function, 1);
        *function = (Function){ printable(name), file ? printable(file) : NULL,
                                function };
        g_hash_table_insert(functions->by_name, g_steal_pointer(&key),
                            function);
    }
    return function;
}

Function *functions_named(Functions *functions, const char *name)
{
    return intern(functions, name, NULL);
}

static const char *short_name(const char *file)
{
    const char *slash = file ? strrchr(file, '/') : NULL;

    return slash ? slash + 1 : file ? file : "[unknown]";
}

void functions_look_up(Functions *functions, FunctionAt *at)
{
    SlLocation location;
    const char *file;

    sl_space_locate(at->space, at->address, &location);
    file = short_name(location.file);
    at->home =
        intern(functions, location.symbol ? location.symbol : file, file);
    at->home->nameless = !location.symbol;
    at->is_entry = location.symbol && location.start == at->address;
    at->called = location.symbol ? at->home : NULL;
}

Function *functions_called(Functions *functions, FunctionAt *at)
{
    if (!at->called) {
        g_autofree char *name = NULL;
        SlLocation location;

        sl_space_locate(at->space, at->address, &location);
        name = g_strdup_printf("%s+0x%" PRIx64, at->home->file,
                               location.file_address);
        at->called = intern(functions, name, at->home->file);
        at->called->home = at->home;
        at->called->nameless = true;
    }
    return at->called;
}
