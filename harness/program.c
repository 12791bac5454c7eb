/*
 * Follow the kernel and the dynamic linker as they would start a program, to
 * name what is wrong with it. Where in doubt, leave the verdict to them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/program.h"
#include "harness/command.h"

#include <gelf.h>
#include <string.h>

/* What an ELF file or a script asks of the system. */
typedef struct Needs {
    bool is_elf;
    unsigned machine, type;
    char *interpreter;
    GPtrArray *libraries;
    GString *rpath; /* ":DIR..." */
} Needs;

static void needs_free(Needs *needs)
{
    g_free(needs->interpreter);
    g_ptr_array_unref(needs->libraries);
    g_string_free(needs->rpath, true);
    g_free(needs);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

static void read_dynamic(Elf *elf, Elf_Scn *section, size_t strings,
                         Needs *needs)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *text = elf_strptr(elf, strings, entry.d_un.d_val);

        if (text && entry.d_tag == DT_NEEDED) {
            g_ptr_array_add(needs->libraries, g_strdup(text));
        } else if (text &&
                   (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH)) {
            g_string_append_printf(needs->rpath, ":%s", text);
        }
    }
}

static void read_elf(char *image, size_t size, Needs *needs)
{
    Elf_Scn *section = NULL;
    GElf_Ehdr header;
    GElf_Phdr segment;
    GElf_Shdr shdr;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_memory(image, size);
    needs->is_elf = gelf_getehdr(elf, &header);
    if (needs->is_elf) {
        needs->machine = header.e_machine;
        needs->type = header.e_type;
    }
    for (int i = 0; needs->is_elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP && segment.p_offset < size &&
            !needs->interpreter) {
            needs->interpreter = g_strndup(image + segment.p_offset,
                                           MIN(size - segment.p_offset, 4096));
        }
    }
    while ((section = elf_nextscn(elf, section))) {
        if (gelf_getshdr(section, &shdr) && shdr.sh_type == SHT_DYNAMIC) {
            read_dynamic(elf, section, shdr.sh_link, needs);
        }
    }
    elf_end(elf);
}

static Needs *read_needs(const char *path)
{
    g_autoptr(GMappedFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? g_mapped_file_new(path, false, NULL)
                                      : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    char *image = size ? g_mapped_file_get_contents(file) : NULL;
    Needs *needs = g_new0(Needs, 1);

    needs->libraries = g_ptr_array_new_with_free_func(g_free);
    needs->rpath = g_string_new(NULL);
    if (size > 2 && !memcmp(image, "#!", 2)) {
        g_autofree char *line = g_strndup(image + 2, MIN(size - 2, 254));
        const char *start = line + strspn(line, " \t");

        needs->interpreter = g_strndup(start, strcspn(start, " \t\n"));
    } else if (size) {
        read_elf(image, size, needs);
    }
    return needs;
}

static bool check_machine(const Architecture *arch, const Needs *needs,
                          const char *name, int status, GError **errp)
{
    static const char *const names[] = {
        [EM_386] = "x86",      [EM_X86_64] = "x86-64",
        [EM_ARM] = "Arm",      [EM_AARCH64] = "arm64",
        [EM_PPC] = "PowerPC",  [EM_PPC64] = "64-bit PowerPC",
        [EM_RISCV] = "RISC-V",
    };
    unsigned machine = needs->machine;

    if (machine == arch->elf_machines[0] || machine == arch->elf_machines[1]) {
        return true;
    }
    return fail(errp, status, "%s is a program for %s, and the guest is %s",
                name,
                (machine < G_N_ELEMENTS(names) ? names[machine] : NULL)
                    ?: "another architecture",
                arch->name);
}

bool program_check_elf(const Architecture *arch, const char *path,
                       GError **errp)
{
    g_autoptr(Needs) needs = read_needs(path);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return fail(errp, STATUS_BAD_INPUT, "%s does not exist", path);
    }
    if (!needs->is_elf || (needs->type != ET_EXEC && needs->type != ET_DYN)) {
        return fail(errp, STATUS_BAD_INPUT, "%s is not an ELF executable",
                    path);
    }
    return check_machine(arch, needs, path, STATUS_BAD_INPUT, errp);
}

/* The host's file for the guest's @dir/@name, or NULL. */
static char *find_file(const ProgramContext *context, const char *dir,
                       const char *name)
{
    g_autofree char *path =
        *name == '/' ? g_strdup(name)
                     : g_build_filename(*dir == '/' ? "/" : context->dir, dir,
                                        name, NULL);

    return guest_files_find(context->files, path);
}

static char *search(const ProgramContext *context, const char *dirs,
                    const char *name)
{
    g_auto(GStrv) list = g_strsplit(dirs, ":", -1);

    if (strchr(name, '/')) {
        return find_file(context, "", name);
    }
    for (char **dir = list; *dir; dir++) {
        g_autofree char *file = find_file(context, *dir, name);

        if (file && g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&file);
        }
    }
    return NULL;
}

/* @dirs is where to look, beside the directories that @file itself names. */
static char *find_missing_library(const ProgramContext *context,
                                  const char *file, const char *dirs,
                                  GHashTable *seen)
{
    g_autoptr(Needs) needs = read_needs(file);
    g_autofree char *all = g_strconcat(dirs, needs->rpath->str, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    char *missing = NULL;

    if (strchr(all, '$')) {
        return NULL; /* $ORIGIN and the like */
    }
    for (unsigned i = 0; i < needs->libraries->len; i++) {
        const char *name = needs->libraries->pdata[i];

        if (g_hash_table_add(seen, g_strdup(name))) {
            char *library = search(context, all, name);

            if (!library) {
                return g_strdup(name);
            }
            g_ptr_array_add(found, library);
        }
    }
    for (unsigned i = 0; i < found->len && !missing; i++) {
        missing = find_missing_library(context, found->pdata[i], all, seen);
    }
    return missing;
}

static bool check_libraries(const ProgramContext *context, const char *name,
                            const char *file, const Needs *needs, GError **errp)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *cache = find_file(context, "", "/etc/ld.so.cache");
    g_autofree char *missing = NULL;
    g_autofree char *dirs = NULL;

    /* We know only where Debian's own linker looks when it has no cache. */
    if (cache || g_strcmp0(needs->interpreter, "/lib/ld-linux-aarch64.so.1")) {
        return true;
    }
    dirs = g_strconcat(
        "/lib/aarch64-linux-gnu:/usr/lib/aarch64-linux-gnu:"
        "/lib:/usr/lib:/lib64:/usr/lib64:",
        g_environ_getenv(context->env, "LD_LIBRARY_PATH") ?: "/lib", NULL);
    missing = find_missing_library(context, file, dirs, seen);
    return !missing ||
           fail(errp, STATUS_NOT_FOUND,
                "%s needs the library %s, which the guest lacks; add it with "
                "--package, or with --env LD_LIBRARY_PATH=DIR",
                name, missing);
}

static bool check_interpreter(const ProgramContext *context, const char *name,
                              const char *interpreter, GError **errp)
{
    g_autofree char *file = find_file(context, "", interpreter);

    if (!file && g_str_has_suffix(interpreter, "\r")) {
        return fail(errp, STATUS_CANNOT_EXECUTE,
                    "%s has DOS line endings, so its #! line names no program",
                    name);
    }
    return file || fail(errp, STATUS_NOT_FOUND,
                        "%s needs the interpreter %s, which the guest lacks",
                        name, interpreter);
}

bool program_check(const ProgramContext *context, const char *name,
                   GError **errp)
{
    g_autofree char *file =
        search(context, g_environ_getenv(context->env, "PATH"), name);
    g_autoptr(Needs) needs = NULL;

    if (!file && strchr(name, '/')) {
        return fail(
            errp, STATUS_NOT_FOUND, "%s: no such file in the guest%s", name,
            g_file_test(name, G_FILE_TEST_EXISTS)
                ? ", which sees only the current directory and each --share"
                : "");
    }
    if (!file) {
        return fail(errp, STATUS_NOT_FOUND,
                    "%s: command not found in the guest", name);
    }
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_test(file, G_FILE_TEST_IS_EXECUTABLE)) {
        return fail(errp, STATUS_CANNOT_EXECUTE, "%s is not executable", name);
    }
    needs = read_needs(file);
    return (!needs->is_elf || check_machine(context->arch, needs, name,
                                            STATUS_CANNOT_EXECUTE, errp)) &&
           (!needs->interpreter ||
            check_interpreter(context, name, needs->interpreter, errp)) &&
           check_libraries(context, name, file, needs, errp);
}
