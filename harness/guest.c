/*
 * Assemble a guest from the options, and run a command in it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/guest.h"
#include "harness/channel.h"
#include "harness/command.h"
#include "harness/copies.h"
#include "harness/job.h"
#include "harness/initramfs.h"
#include "harness/paths.h"
#include "harness/program.h"
#include "harness/qemu.h"
#include "harness/saved.h"
#include "harness/scratch.h"
#include "harness/session.h"
#include "harness/software.h"
#include "harness/topology.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <stdio.h>

/* --perf's program lies here in the guest, first in PATH. */
#define OWN_PERF_DIR "/run/perf"
#define DEFAULT_PATH                                                           \
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

struct Guest {
    const Options *options;
    Scratch *scratch;
    Machine machine;
    char *tree; /* the topology, if it was needed */

    /* For Linux. */
    char *kernel_dir;
    char *init;
    char *own_perf;
    GPtrArray *shares;
    const char *dir; /* the current one, as the guest sees it */
    char **env;
    GuestFiles *files;
    const char *hostname;
    char *key;
    GString *extra_frames; /* of the job */
};

static void make_environment(Guest *guest)
{
    const char *defaults[] = { ("PATH=" DEFAULT_PATH), "HOME=/root",
                               "USER=root", "LANG=C.UTF-8", NULL };
    const char *term = g_getenv("TERM");
    g_autofree char *terminfo =
        term ? g_strdup_printf("/usr/share/terminfo/%c/%s", *term, term) : NULL;
    g_autofree char *known =
        term ? guest_files_find(guest->files, terminfo) : NULL;
    char **env = g_strdupv((char **)defaults);

    env = g_environ_setenv(env, "TERM",
                           known  ? term
                           : term ? "xterm"
                                  : "dumb",
                           true);
    /* perf keeps a cache there, which is not for the host. */
    for (unsigned i = 0; i < guest->shares->len; i++) {
        if (g_str_equal(((Share *)guest->shares->pdata[i])->guest, "/root")) {
            env = g_environ_setenv(env, "HOME", "/run/root", true);
        }
    }
    for (char **entry = guest->options->env; *entry; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);

        env = g_environ_setenv(env, pair[0], pair[1], true);
    }
    if (guest->own_perf) {
        g_autofree char *path =
            g_strconcat(OWN_PERF_DIR ":", g_environ_getenv(env, "PATH"), NULL);

        env = g_environ_setenv(env, "PATH", path, true);
    }
    guest->env = env;
}

/* It is copied, so that the guest does not see what lies beside it. */
static bool add_own_perf(Guest *guest, GError **errp)
{
    const char *given = guest->options->perf;
    const char *dir = scratch_dir(guest->scratch, "perf");
    g_autofree char *path = g_build_filename(
        given, g_file_test(given, G_FILE_TEST_IS_DIR) ? "perf" : NULL, NULL);
    g_autoptr(GFile) from = g_file_new_for_path(path);
    g_autoptr(GFile) to = g_file_new_build_filename(dir, "perf", NULL);

    if (!program_check_elf(guest->options->board->arch, path, errp) ||
        !g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, errp)) {
        return false;
    }
    guest->own_perf = realpath(path, NULL);
    shares_add(guest->shares, dir, OWN_PERF_DIR, WIRE_READ_ONLY);
    return true;
}

static bool choose_shares(Guest *guest, const char *root, GuestWrites writes,
                          GError **errp)
{
    const Options *options = guest->options;
    g_autofree char *modules =
        g_build_filename(guest->kernel_dir, "modules", NULL);
    const Share *current;

    guest->shares = shares_new();
    shares_add(guest->shares, root, "/", WIRE_DISCARDING);
    if (g_file_test(modules, G_FILE_TEST_IS_DIR)) {
        shares_add(guest->shares, modules, WIRE_MODULES_PATH, WIRE_READ_ONLY);
    }
    if (options->perf && !software_is_release(options->perf) &&
        !add_own_perf(guest, errp)) {
        return false;
    }
    current =
        shares_add_users(guest->shares, options->shares, writes, root, errp);
    guest->dir = current ? current->guest : NULL;
    return current;
}

/* Only what outlasts the run is recorded, so that like runs share a record. */
static void record_files(Guest *guest)
{
    guest->files = guest_files_new(guest->kernel_dir);
    for (unsigned i = 0; i < guest->shares->len; i++) {
        const Share *share = guest->shares->pdata[i];

        if (g_str_equal(share->guest, OWN_PERF_DIR) && guest->own_perf) {
            guest_files_mount(guest->files, OWN_PERF_DIR "/perf",
                              guest->own_perf);
        } else {
            guest_files_mount(guest->files, share->guest, share->host);
        }
        if (share->alias) {
            guest_files_mount(guest->files, share->alias, share->host);
        }
    }
    guest_files_mount(guest->files, "/init", guest->init);
    guest_files_mount(guest->files, WIRE_DEVICE_COMMAND, guest->init);
}

static bool assemble_linux(Guest *guest, GuestWrites writes, GError **errp)
{
    const Options *options = guest->options;
    g_autofree char *root = NULL;

    guest->init = software_init(options, errp);
    guest->kernel_dir = guest->init ? software_kernel(options, errp) : NULL;
    root = guest->kernel_dir ? software_root(options, errp) : NULL;
    if (!root || !choose_shares(guest, root, writes, errp)) {
        return false;
    }
    record_files(guest);
    make_environment(guest);
    if (guest->own_perf && !guest_check_input(guest, "perf", errp)) {
        return false;
    }

    shares_add(guest->shares, guest_private_dir(guest), GUEST_PRIVATE_DIR,
               WIRE_WRITABLE);
    machine_add_linux(&guest->machine, options, guest->kernel_dir,
                      scratch_path(guest->scratch, "initramfs"), guest->shares,
                      scratch_dir(guest->scratch, "empty"));
    guest->key = saved_key(&guest->machine, options, guest->init);
    guest->hostname = guest_files_save(guest->files, guest->key, errp);
    return guest->hostname;
}

static bool add_firmware(Guest *guest, GError **errp)
{
    g_autofree char *path = software_firmware(guest->options, errp);

    if (path) {
        machine_add_firmware(&guest->machine, path);
    }
    return path;
}

/* While no guest runs there is nothing to end, and the cache is always whole.
 */
static void on_interrupt(int signal)
{
    static const char line[] = "sightline: interrupted\n";

    _exit(write(STDERR_FILENO, line, sizeof(line) - 1) < 0
              ? STATUS_OWN_FAULT
              : STATUS_SIGNAL + signal);
}

Guest *guest_new(const Options *options, GuestWrites writes, GError **errp)
{
    g_autoptr(Guest) guest = g_new0(Guest, 1);

    signal(SIGINT, on_interrupt);
    guest->options = options;
    guest->extra_frames = g_string_new(NULL);
    guest->scratch = scratch_new(errp);
    if (!guest->scratch) {
        return NULL;
    }
    /* This finds a bad topology before anything is fetched. */
    if (options->topology || (options->dry_run && options->board->has_trace)) {
        guest->tree = topology_draw(options, errp);
        if (!guest->tree) {
            return NULL;
        }
    }
    machine_init(&guest->machine, options);
    if (options->acpi && !add_firmware(guest, errp)) {
        return NULL;
    }
    if (options->gdb) {
        machine_add_gdb(&guest->machine, scratch_path(guest->scratch, "gdb"));
    }
    if (options->elf) {
        if (!program_check_elf(options->board->arch, options->elf, errp)) {
            return NULL;
        }
        machine_add_elf(&guest->machine, options);
    } else if (!assemble_linux(guest, writes, errp)) {
        return NULL;
    }
    return g_steal_pointer(&guest);
}

void guest_free(Guest *guest)
{
    g_clear_pointer(&guest->scratch, scratch_free);
    machine_clear(&guest->machine);
    g_free(guest->tree);
    g_free(guest->kernel_dir);
    g_free(guest->init);
    g_free(guest->own_perf);
    g_clear_pointer(&guest->shares, g_ptr_array_unref);
    g_strfreev(guest->env);
    g_clear_pointer(&guest->files, guest_files_free);
    g_free(guest->key);
    g_string_free(guest->extra_frames, true);
    g_free(guest);
}

void guest_add_qemu_arg(Guest *guest, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(guest->machine.host_args, g_strdup_vprintf(format, args));
    va_end(args);
}

void guest_add_plugin(Guest *guest, const char *name, const char *format, ...)
{
    g_autofree char *path = build_path(name);
    g_autofree char *file = qemu_escape(path);
    g_autofree char *options = NULL;
    va_list args;

    va_start(args, format);
    options = g_strdup_vprintf(format, args);
    va_end(args);
    guest_add_qemu_arg(guest, "-plugin");
    /* Without the key, QEMU would split the path at an equals sign. */
    guest_add_qemu_arg(guest, "file=%s,%s", file, options);
}

void guest_cover_file(Guest *guest, const char *path, const char *text)
{
    frame_printf(guest->extra_frames, WIRE_COVER, "%s%c%s", path, 0, text);
}

void guest_uncache_file(Guest *guest, const char *path)
{
    frame_printf(guest->extra_frames, WIRE_UNCACHE, "%s", path);
}

const char *guest_private_dir(Guest *guest)
{
    return scratch_dir(guest->scratch, "private");
}

bool guest_check_program(Guest *guest, const char *name, GError **errp)
{
    ProgramContext context = { guest->options->board->arch, guest->files,
                               guest->dir, guest->env };

    return program_check(&context, name, errp);
}

bool guest_check_input(Guest *guest, const char *name, GError **errp)
{
    g_autoptr(GError) error = NULL;

    return guest_check_program(guest, name, &error) ||
           fail(errp, STATUS_BAD_INPUT, "%s", error->message);
}

void guest_spare_input(void)
{
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
}

static char **make_qemu_argv(const Guest *guest, bool resume)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const GPtrArray *parts[] = { guest->machine.guest_args,
                                 guest->machine.host_args };

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        for (unsigned j = 0; j < parts[i]->len; j++) {
            g_strv_builder_add(builder, parts[i]->pdata[j]);
        }
    }
    if (resume) {
        g_strv_builder_add_many(builder, "-incoming", "defer", NULL);
    }
    g_strv_builder_addv(builder, (const char **)guest->options->qemu_args);
    return g_strv_builder_end(builder);
}

static void print_qemu_argv(const Guest *guest)
{
    g_auto(GStrv) argv = make_qemu_argv(guest, false);
    g_autofree char *line = shell_line((const char *const *)argv);

    puts(line);
}

static SessionResult run_session(const Guest *guest, SessionPlan plan,
                                 GError **errp)
{
    g_auto(GStrv) argv = make_qemu_argv(guest, plan.load_from);

    plan.qemu_argv = argv;
    return session_run(&plan, errp);
}

/* What --qemu-arg brings in, such as a disk, may have changed unseen. */
static bool may_resume(const Options *options)
{
    return !options->board->is_stock && !options->cold &&
           !options->deterministic && !options->gdb && !*options->qemu_args;
}

static char *gdb_command(Guest *guest)
{
    g_autofree char *target = g_strconcat(
        "target remote ", scratch_path(guest->scratch, "gdb"), NULL);
    g_autofree char *symbols =
        guest->files ? guest_files_find(guest->files, "[kernel.kallsyms]")
                     : g_strdup(guest->options->elf);
    /* gdb looks for the kernel's scripts beside the real vmlinux. */
    g_autofree char *real = symbols ? realpath(symbols, NULL) : NULL;

    return shell_line(
        (const char *[]){ "gdb-multiarch", "-ex", target, real, NULL });
}

static int run_linux(Guest *guest, SessionPlan plan, GError **errp)
{
    const char *saved = scratch_path(guest->scratch, "saved");
    const char *initramfs = scratch_path(guest->scratch, "initramfs");
    SessionResult result;

    if (!initramfs_write(guest->kernel_dir, guest->init, initramfs, errp)) {
        return -1;
    }
    if (guest->options->deterministic) {
        g_autoptr(GString) job = g_string_new_len(plan.job->str, plan.job->len);

        job_append_start(job, plan.dir, 0);
        if (!copies_append(initramfs, guest->options, job, guest->shares,
                           errp)) {
            return -1;
        }
    }
    if (may_resume(guest->options) && saved_take(guest->key, saved)) {
        plan.load_from = saved;
        result = run_session(guest, plan, errp);
        unlink(saved);
        if (!result.resume_failed) {
            return result.status;
        }
        g_clear_error(errp);
        saved_drop(guest->key);
        plan.load_from = NULL;
    }
    plan.save_to = may_resume(guest->options) ? saved : NULL;
    result = run_session(guest, plan, errp);
    if (result.saved) {
        saved_keep(guest->key, saved);
    }
    return result.status;
}

int guest_run(Guest *guest, char *const *argv, int out_fd, GError **errp)
{
    const Options *options = guest->options;
    g_autoptr(GString) job = NULL;
    g_autofree char *gdb = options->gdb ? gdb_command(guest) : NULL;
    SessionPlan plan = {
        .options = options,
        .gdb_command = gdb,
        .out_fd = out_fd,
        .console_fd = -1,
        .dir = guest->dir,
        .files = guest->files,
    };
    int status;

    if (options->dry_run) {
        print_qemu_argv(guest);
        fputs(guest->tree ?: "", stdout);
        return 0;
    }
    if (options->console) {
        plan.console_fd = open(options->console,
                               O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (plan.console_fd < 0) {
            fail(errp, STATUS_BAD_INPUT, "--console: cannot write to %s: %s",
                 options->console, g_strerror(errno));
            return -1;
        }
    }
    if (options->timeout > 0) {
        plan.deadline =
            g_get_monotonic_time() + options->timeout * G_USEC_PER_SEC;
    }
    if (options->elf) {
        status = run_session(guest, plan, errp).status;
    } else {
        plan.job = job =
            job_new(guest->hostname, guest->shares, guest->env, argv);
        g_string_append_len(job, guest->extra_frames->str,
                            guest->extra_frames->len);
        plan.name = argv[0] ?: "a shell";
        status = run_linux(guest, plan, errp);
    }
    if (options->console) {
        close(plan.console_fd);
    }
    return status;
}
