/*
 * The machine's CoreSight properties, and topologies from device trees. The
 * trees are those of our own boards, changed with libfdt.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>

#define DTB_ROOM 0x200000
#define IMPORT "-M virt,coresight-describe=on,coresight-topology=board.dtb"

/* Of the board "etm4" with two CPUs. */
#define ETM0 "/etm@b000000"
#define ETM1 "/etm@b001000"
#define CLUSTER "/funnel@b002000"
#define FUNNEL "/funnel@b003000"
#define REPLICATOR "/replicator@b004000"
#define ETF "/etf@b005000"
#define ETR "/etr@b006000"
#define TPIU "/tpiu@b007000"
#define OUT "/out-ports/port/endpoint"

static char *qemu_binary;
static char *out, *err;

/* ASan remarks on QEMU's coroutines. An error of its own would abort. */
static char *without_asan_remarks(const char *text)
{
    g_autoptr(GRegex) remark = g_regex_new(
        "^(==[0-9]+==WARNING: ASan |False positive |For details see ).*\n",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

    return g_regex_replace_literal(remark, text, -1, 0, "", 0, NULL);
}

/* Run QEMU, which must exit by itself, and return its status. */
static int G_GNUC_PRINTF(1, 2) qemu(const char *format, ...)
{
    g_autofree char *args = NULL;
    g_autofree char *command = NULL;
    g_autofree char *all = NULL;
    g_autofree char *binary = g_shell_quote(qemu_binary);
    va_list ap;
    int status;

    va_start(ap, format);
    args = g_strdup_vprintf(format, ap);
    va_end(ap);
    command =
        g_strdup_printf("%s -nodefaults -display none -smp 2 %s", binary, args);
    g_free(out);
    g_free(err);
    g_assert_true(
        g_spawn_command_line_sync(command, &out, &all, &status, NULL));
    err = without_asan_remarks(all);
    g_assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define assert_has(text, part)                                                 \
    g_assert_cmpstr(strstr((text), (part)) ? (part) : (text), ==, (part))

static void *dump(const char *board)
{
    char *fdt;

    g_assert_cmpint(qemu("-M virt,coresight=%s,dumpdtb=board.dtb", board), ==,
                    0);
    g_assert_true(g_file_get_contents("board.dtb", &fdt, NULL, NULL));
    fdt = g_realloc(fdt, DTB_ROOM);
    g_assert_cmpint(fdt_open_into(fdt, fdt, DTB_ROOM), ==, 0);
    return fdt;
}

static void save(const void *fdt)
{
    g_assert_true(g_file_set_contents_full("board.dtb", fdt, fdt_totalsize(fdt),
                                           G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL));
}

static int import(const void *fdt)
{
    save(fdt);
    return qemu(IMPORT);
}

static int node(const void *fdt, const char *path)
{
    int offset = fdt_path_offset(fdt, path);

    g_assert_cmpint(offset, >=, 0);
    return offset;
}

static void set_string(void *fdt, const char *path, const char *name,
                       const char *value)
{
    g_assert_cmpint(fdt_setprop_string(fdt, node(fdt, path), name, value), ==,
                    0);
}

static void set_cell(void *fdt, const char *path, const char *name,
                     uint32_t value)
{
    g_assert_cmpint(fdt_setprop_u32(fdt, node(fdt, path), name, value), ==, 0);
}

static void point(void *fdt, const char *from, const char *to)
{
    set_cell(fdt, from, "remote-endpoint", fdt_get_phandle(fdt, node(fdt, to)));
}

static void assert_refused(void *fdt, const char *message)
{
    g_assert_cmpint(import(fdt), ==, 1);
    assert_has(err, message);
    g_free(fdt);
}

static void test_drawing(void)
{
    g_assert_cmpint(qemu("-M virt,coresight=etm4,coresight-describe=on"), ==,
                    0);
    g_assert_cmpstr(
        out, ==,
        "etm0: ETMv4 at 0x0b000000\n"
        "`- funnel0 port 0: funnel at 0x0b002000\n"
        "   `- funnel1 port 0: funnel at 0x0b003000\n"
        "      `- tmc_etf0: TMC as ETF at 0x0b005000\n"
        "         `- replicator0: replicator at 0x0b004000\n"
        "            |- tpiu0: TPIU at 0x0b007000\n"
        "            `- tmc_etr0: TMC as ETR, scatter-gather at 0x0b006000\n"
        "etm1: ETMv4 at 0x0b001000\n"
        "`- funnel0 port 1, as above\n");
}

/* A board's own device tree describes that board. */
static void test_round_trip(const void *board)
{
    g_autoptr(GRegex) origin = g_regex_new(" \\(/[^)]*\\)", 0, 0, NULL);
    g_autofree void *fdt = dump(board);
    g_autofree char *imported = NULL;

    g_assert_cmpint(import(fdt), ==, 0);
    g_assert_cmpstr(err, ==, "");
    imported = g_regex_replace(origin, out, -1, 0, "", 0, NULL);
    qemu("-M virt,coresight=%s,coresight-describe=on", (const char *)board);
    g_assert_cmpstr(imported, ==, out);
}

static void test_many_cpus(void)
{
    const char *machine = "-M virt,coresight=etm4,coresight-describe=on";

    g_assert_cmpint(qemu("%s -smp 111", machine), ==, 0);
    g_assert_null(strstr(out, "tmc_etr1"));
    g_assert_cmpint(qemu("%s -smp 112", machine), ==, 0);
    g_assert_true(strstr(out, "\netm111:") < strstr(out, "tmc_etr1"));
    g_assert_cmpint(qemu("%s -smp 512", machine), ==, 0);
    assert_has(out, "tmc_etr4");
}

static void test_cpus(void)
{
    g_free(dump("etm4"));
    g_assert_cmpint(qemu(IMPORT " -smp 1"), ==, 0);
    assert_has(out, "etm0");
    g_assert_null(strstr(out, "etm1"));
    g_assert_cmpint(qemu(IMPORT " -smp 3"), ==, 1);
    assert_has(err, "board.dtb: the board has 2 CPUs, not 3");
}

static void test_vendor_blocks(void)
{
    g_autofree void *fdt = dump("etm4");

    set_string(fdt, CLUSTER, "compatible", "acme,merger");
    set_string(fdt, REPLICATOR, "compatible", "acme,splitter");
    g_assert_cmpint(import(fdt), ==, 0);
    assert_has(err, CLUSTER " (acme,merger) is not modelled: bridged");
    assert_has(out, "`- funnel1 port 0: static funnel (" CLUSTER ")");
    assert_has(out, "static replicator (" REPLICATOR ")");
    assert_has(out, "tpiu0");
    assert_has(out, "tmc_etr0");

    set_string(fdt, TPIU, "compatible", "acme,port");
    g_assert_cmpint(import(fdt), ==, 0);
    assert_has(err, TPIU " (acme,port) is not modelled: left out");
    assert_has(out, "tmc_etr0");
    g_assert_null(strstr(out, "replicator0"));
}

static void test_broken_graphs(void)
{
    void *fdt = dump("etm4");

    fdt_del_node(fdt, node(fdt, ETM1));
    fdt_del_node(fdt, node(fdt, TPIU));
    point(fdt, REPLICATOR "/out-ports/port@0/endpoint",
          CLUSTER "/in-ports/port@1/endpoint");
    point(fdt, CLUSTER "/in-ports/port@1/endpoint",
          REPLICATOR "/out-ports/port@0/endpoint");
    assert_refused(fdt, CLUSTER " is part of a cycle");

    fdt = dump("etm4");
    fdt_del_node(fdt, node(fdt, ETR));
    assert_refused(fdt, "out-port 1 of " REPLICATOR " is dangling");

    fdt = dump("etm4");
    point(fdt, ETM0 OUT, CLUSTER "/in-ports/port@1/endpoint");
    assert_refused(fdt, "out-port 0 of " ETM0 " is dangling: in-port 1");

    fdt = dump("etm4");
    set_string(fdt, ETF, "status", "disabled");
    assert_refused(fdt, ETM0 " reaches no sink: its trace ends at " FUNNEL);

    fdt = dump("etm4");
    set_cell(fdt, CLUSTER "/in-ports/port@1", "reg", 8);
    assert_refused(fdt, CLUSTER ", a funnel, has no free in-port 8");

    fdt = dump("etm4");
    set_cell(fdt, ETM1, "cpu", 0);
    assert_refused(fdt, ETM1 " names no CPU");

    assert_refused(dump("off"), "no CPU has an enabled ETMv4 or ETE node");
}

static void test_bad_files(void)
{
    g_autofree void *fdt = dump("etm4");

    g_file_set_contents("board.dtb", "/dts-v1/;\n/ { };\n", -1, NULL);
    g_assert_cmpint(qemu(IMPORT), ==, 1);
    assert_has(err, "board.dtb: not a device tree blob");
    g_file_set_contents("board.dtb", fdt, 1000, NULL);
    g_assert_cmpint(qemu(IMPORT), ==, 1);
    assert_has(err, "board.dtb: the device tree is damaged");
    g_assert_cmpint(qemu("-M virt,coresight-topology=."), ==, 1);
    assert_has(err, "not a regular file");
    g_assert_cmpint(qemu("-M virt,coresight-topology=absent.dtb"), ==, 1);
    assert_has(err, "absent.dtb");
}

/* With any word changed, a tree is either built or refused. */
static void test_damage(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree uint32_t *fdt = dump("soc");
    int start = fdt_off_dt_struct(fdt);
    int first = (start + node(fdt, "/ete-0")) / 4;
    int last = (start + node(fdt, "/trbe")) / 4;

    fdt_pack(fdt);
    for (unsigned i = 0; i < (g_test_thorough() ? 3000 : 40); i++) {
        uint32_t *word = &fdt[g_rand_int_range(rand, first, last)];
        uint32_t before = *word;

        *word ^= cpu_to_fdt32(1U << g_rand_int_range(rand, 0, i % 2 ? 5 : 32));
        save(fdt);
        if (qemu("-M virt,coresight-topology=board.dtb,dumpdtb=out.dtb")) {
            assert_has(err, "board.dtb: ");
        }
        *word = before;
    }
}

/* A user's own command line has a network card, which has an option ROM. */
static void test_option_rom(void)
{
    g_assert_cmpint(
        qemu("-M virt,coresight=trbe,dumpdtb=out.dtb -device virtio-net-pci"),
        ==, 0);
}

static void test_refusals(void)
{
    const char *trbe = "-M virt,coresight=trbe,dumpdtb=out.dtb";

    g_assert_cmpint(qemu("-M virt,coresight=etm5"), ==, 1);
    assert_has(err, "no CoreSight board is called 'etm5'");
    g_assert_cmpint(qemu("%s -cpu cortex-a15", trbe), ==, 1);
    assert_has(err, "CoreSight needs a 64-bit CPU");
    g_assert_cmpint(qemu("%s -cpu cortex-a76", trbe), ==, 0);
    assert_has(err, "kpti=off");
    g_assert_cmpint(qemu("%s", trbe), ==, 0);
    g_assert_null(strstr(err, "kpti"));
}

static int add_node(void *fdt, int parent, const char *name, unsigned index)
{
    g_autofree char *full = g_strdup_printf("%s@%x", name, index);
    int offset = fdt_add_subnode(fdt, parent, full);

    g_assert_cmpint(offset, >=, 0);
    return offset;
}

/* The ends of link number N have the phandles 2N and 2N + 1. */
static void add_ports(void *fdt, int parent, bool out, unsigned link,
                      unsigned count)
{
    int ports = fdt_add_subnode(fdt, parent, out ? "out-ports" : "in-ports");

    for (unsigned i = 0; i < count; i++, link++) {
        int port = add_node(fdt, ports, "port", i), end;

        fdt_setprop_u32(fdt, port, "reg", i);
        end = fdt_add_subnode(fdt, port, "endpoint");
        fdt_setprop_u32(fdt, end, "phandle", 2 * link + out);
        fdt_setprop_u32(fdt, end, "remote-endpoint", 2 * link + !out);
    }
}

/* Between a source and a sink, paths part and meet again @count times. */
static void *add_diamonds(void *fdt, unsigned count)
{
    unsigned link = 0x10000, inputs = 0;
    int bus = 0;

    for (unsigned i = 0; i < 2 * count + 2; i++) {
        bool last = i == 2 * count + 1;
        unsigned outputs = last ? 0 : 1 + i % 2;
        int offset;

        /* libfdt reads all of a node's children before it adds one. */
        bus = i % 64 ? bus : add_node(fdt, 0, "bus", i);
        offset = add_node(fdt, bus, "part", i);
        fdt_setprop_string(fdt, offset, "compatible",
                           !i      ? "arm,coresight-stm"
                           : last  ? "arm,coresight-etb10"
                           : i % 2 ? "arm,coresight-static-replicator"
                                   : "arm,coresight-static-funnel");
        add_ports(fdt, offset, false, link, inputs);
        link += inputs;
        add_ports(fdt, offset, true, link, outputs);
        inputs = outputs;
    }
    return fdt;
}

static void test_limits(void)
{
    g_autofree void *most = add_diamonds(dump("etm4"), 8);

    g_assert_cmpint(import(most), ==, 0);
    assert_refused(add_diamonds(dump("etm4"), 9), "more than 256 paths");
    assert_refused(add_diamonds(dump("etm4"), 2048),
                   "more than 4096 components");
}

int main(int argc, char **argv)
{
    static const char *const boards[] = { "trbe", "etm4", "etm4-sysreg",
                                          "soc" };
    g_autofree char *dir = g_dir_make_tmp(NULL, NULL);
    int status;

    g_test_init(&argc, &argv, NULL);
    qemu_binary = g_canonicalize_filename(g_getenv("QTEST_QEMU_BINARY"), NULL);
    g_assert_cmpint(chdir(dir), ==, 0);

    g_test_add_func("/topology/drawing", test_drawing);
    for (size_t i = 0; i < ARRAY_SIZE(boards); i++) {
        g_autofree char *path =
            g_strconcat("/topology/round-trip/", boards[i], NULL);

        g_test_add_data_func(path, boards[i], test_round_trip);
    }
    g_test_add_func("/topology/many-cpus", test_many_cpus);
    g_test_add_func("/topology/cpus", test_cpus);
    g_test_add_func("/topology/vendor-blocks", test_vendor_blocks);
    g_test_add_func("/topology/broken-graphs", test_broken_graphs);
    g_test_add_func("/topology/bad-files", test_bad_files);
    g_test_add_func("/topology/limits", test_limits);
    g_test_add_func("/topology/damage", test_damage);
    g_test_add_func("/topology/option-rom", test_option_rom);
    g_test_add_func("/topology/refusals", test_refusals);
    status = g_test_run();

    unlink("board.dtb");
    unlink("out.dtb");
    rmdir(dir);
    return status;
}
