/*
 * QEMU's command line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "harness/machine.h"
#include "harness/paths.h"
#include "harness/qemu.h"
#include "harness/topology.h"

#include <string.h>
#include <unistd.h>

/* mpc8544ds routes the interrupts of this slot and the next only. */
#define FIRST_SLOT 0x11

/* With spare devices, most runs can resume the same saved guest. */
#define MIN_SHARE_DEVICES 5

/* Every warning reaches the console, and QEMU ends when the kernel does. */
#define KERNEL_ARGUMENTS "panic=-1 oops=panic"

static void add_flag(GPtrArray *args, const char *flag)
{
    g_ptr_array_add(args, g_strdup(flag));
}

G_GNUC_PRINTF(3, 4)
static void add(GPtrArray *args, const char *option, const char *format, ...)
{
    va_list list;

    add_flag(args, option);
    va_start(list, format);
    g_ptr_array_add(args, g_strdup_vprintf(format, list));
    va_end(list);
}

static void add_board(GPtrArray *args, const Options *o)
{
    g_autofree char *board = topology_machine(o);
    g_autoptr(GString) machine = g_string_new(board);

    if (o->board->arch->is_virt) {
        g_string_append_printf(machine, ",gic-version=3%s%s",
                               o->el >= 2 ? ",virtualization=on" : "",
                               o->el >= 3 ? ",secure=on" : "");
    }
    add(args, "-machine", "%s", machine->str);
    if (o->cpu) {
        add(args, "-cpu", "%s", o->cpu);
    }
    add(args, "-smp", "%d", o->cpus);
    add(args, "-m", "%s", o->memory);
}

/* -global's short form takes the value as it stands, commas and all. */
static void add_settings(GPtrArray *args, const Options *o)
{
    const char *prefix = o->board->arch->device_prefix;

    /* A guest that booted unchecked must not be resumed for a strict run. */
    if (o->strict) {
        add(args, "-global", "coresight-checker.report=on");
    }
    for (char **setting = o->settings; *setting; setting++) {
        add(args, "-global", "%s%s",
            g_str_has_prefix(*setting, prefix) ? "" : prefix, *setting);
    }
}

/* An instruction takes 4 ns, which is about QEMU's own speed. */
static void add_determinism(GPtrArray *args)
{
    add(args, "-icount", "shift=2,sleep=off");
    add(args, "-rtc", "base=2025-01-01,clock=vm");
    add(args, "-seed", "1");
}

void machine_init(Machine *machine, const Options *options)
{
    GPtrArray *args = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *host = g_ptr_array_new_with_free_func(g_free);

    *machine = (Machine){ args, host };
    g_ptr_array_add(args, qemu_path(options->board->qemu));
    add_board(args, options);
    add_settings(args, options);
    if (options->deterministic) {
        add_determinism(args);
    }
    add_flag(args, "-nodefaults");
    add_flag(args, "-no-user-config");
    add_flag(args, "-no-reboot");
    add(args, "-display", "none");
    add(args, "-serial", "chardev:console");

    add_flag(host, "-S");
    add(host, "-chardev",
        "file,id=console,path=/dev/stdout,input-path=/dev/stdin");
    add(host, "-chardev", "socket,id=monitor,fd=%d", QEMU_MONITOR);
    add(host, "-mon", "monitor,mode=control");
}

void machine_add_firmware(Machine *machine, const char *path)
{
    add(machine->guest_args, "-bios", "%s", path);
}

void machine_add_gdb(Machine *machine, const char *socket)
{
    g_autofree char *path = qemu_escape(socket);

    add(machine->host_args, "-chardev",
        "socket,id=gdb,server=on,wait=off,path=%s", path);
    add(machine->host_args, "-gdb", "chardev:gdb");
}

void machine_add_elf(Machine *machine, const Options *options)
{
    add(machine->guest_args, "-kernel", "%s", options->elf);
    /* PowerPC has no semihosting. */
    if (!options->board->arch->is_virt) {
        return;
    }
    add(machine->guest_args, "-semihosting-config",
        "enable=on,target=native,chardev=semihosting");
    add(machine->host_args, "-chardev", "file,id=semihosting,path=/dev/stdout");
}

static char *pci_address(unsigned function)
{
    return g_strdup_printf("addr=%x.%u,multifunction=on",
                           FIRST_SLOT + function / 8, function % 8);
}

static void add_share(Machine *machine, unsigned index, const char *dir,
                      bool writable)
{
    g_autofree char *address = pci_address(1 + index);
    g_autofree char *path = qemu_escape(dir);

    add(machine->guest_args, "-device",
        "virtio-9p-pci,%s,fsdev=" SHARE_TAG ",mount_tag=" SHARE_TAG, address,
        index, index);
    add(machine->host_args, "-fsdev",
        "local,id=" SHARE_TAG
        ",security_model=none,multidevs=remap,readonly=%s,path=%s",
        index, writable ? "off" : "on", path);
}

void machine_add_linux(Machine *machine, const Options *options,
                       const char *kernel_dir, const char *initramfs,
                       const GPtrArray *shares, const char *empty_dir)
{
    g_autofree char *address = pci_address(0);
    GPtrArray *args = machine->guest_args;

    add(args, "-kernel", "%s/image", kernel_dir);
    add(args, "-append", "%s loglevel=%d " KERNEL_ARGUMENTS " %s%s",
        options->board->arch->append, options->console ? 8 : 5,
        options->gdb ? "nokaslr " : "", options->append ?: "");
    /* An ioeventfd would leave the guest's output to another thread. */
    add(args, "-device", "virtio-serial-pci,%s,max_ports=2%s", address,
        options->deterministic ? ",ioeventfd=off" : "");
    add(args, "-device", "virtserialport,chardev=port,name=" WIRE_PORT_NAME);
    add(machine->host_args, "-chardev", "socket,id=port,fd=%d", QEMU_PORT);
    add(machine->host_args, "-initrd", "%s", initramfs);

    if (!options->board->is_stock) {
        add(machine->host_args, "-global", "virtio-9p-device.root-uid=%u",
            geteuid());
        add(machine->host_args, "-global", "virtio-9p-device.root-gid=%u",
            getegid());
        add(machine->host_args, "-global",
            "virtio-9p-device.writer-knows-size=on");
    }
    for (unsigned i = 0; i < MAX(shares->len, MIN_SHARE_DEVICES); i++) {
        const Share *share = i < shares->len ? shares->pdata[i] : NULL;

        add_share(machine, i, share ? share->host : empty_dir,
                  share && share->access == WIRE_WRITABLE);
    }
}

void machine_clear(Machine *machine)
{
    g_clear_pointer(&machine->guest_args, g_ptr_array_unref);
    g_clear_pointer(&machine->host_args, g_ptr_array_unref);
}
