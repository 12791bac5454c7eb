/*
 * Samples and formats, on one small program
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <dwarf.h>
#include <json-glib/json-glib.h>

#include "tests/unit/decoder-common.h"

/* clang-format off */
static const uint32_t code[] = {
    BL(3), B_NE(-1), HVC,   /* 1000 main */
    NOP, B(1),              /* 100c outer, which ends with a tail call */
    SVC, RET,               /* 1014 inner */
    BL(2), ERET,            /* 101c vector */
    NOP, RET,               /* 1024 handler */
};

static const TestSymbol symbols[] = {
    { "main", 0, 3 }, { "outer", 3, 2 }, { "_Z5innerv", 5, 2 },
    { "vector", 7, 2 }, { "handler", 9, 2 }, { NULL },
};

#define KERNEL(back) \
    ADDRESS_AT_EL(0x101c, 1), ATOM_E, ATOM_E, ADDRESS(0x1020), ATOM_E, \
    ADDRESS_AT_EL(back, 0)

/* Twice round the loop: once with the kernel traced, and once without. */
static const uint8_t trace[] = {
    START(0x1000), ATOM_E,
    EXCEPTION(14, 0x100c), KERNEL(0x100c), ATOM_E,
    EXCEPTION(2, 0x1018), KERNEL(0x1018), ATOM_E, ADDRESS(0x1004), ATOM_E,
    ATOM_E, ATOM_E,
    EXCEPTION(2, 0x1018), TRACE_ON, ADDRESS_AT_EL(0x1018, 0),
    ATOM_E, ADDRESS(0x1004), ATOM_N, EXCEPTION(2, 0x100c),
};
/* clang-format on */

static SlRecording *open_with_image(const char *file)
{
    save("trace", trace, sizeof(trace));
    return open_recording("trace",
                          &(SlOpenOptions){
                              .images = LIST(file),
                              .registers = LIST(ETE_REGISTERS, "TRCCONFIGR=0"),
                          });
}

static SlRecording *open_program(void)
{
    save_elf("program", code, sizeof(code), symbols);
    return open_with_image("program");
}

/* Without the start of each line, and with its spaces squeezed if asked. */
static char *body_of(SlReportOptions options, bool squeeze)
{
    g_autoptr(SlRecording) recording = open_program();
    g_autofree char *text = report_text(recording, options);
    g_autoptr(GRegex) regex = g_regex_new(
        squeeze ? "^.*\\[000\\] +| \\(\\S*\\)|(?<= ) +" : "^.*\\[000\\] ",
        G_REGEX_MULTILINE, 0, NULL);

    return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}

static void test_branches(void)
{
    g_autofree char *text = body_of((SlReportOptions){ "branches" }, true);

    assert_has(text, "tr strt 0 [unknown] => 1000 main+0x0\n"
                     "hw int 1000 main+0x0 => 101c vector+0x0\n"
                     "call 101c vector+0x0 => 1024 handler+0x0\n"
                     "return 1028 handler+0x4 => 1020 vector+0x4\n"
                     "iret 1020 vector+0x4 => 100c outer+0x0\n"
                     "jmp 1010 outer+0x4 => 1014 inner()+0x0\n"
                     "syscall 1014 inner()+0x0 => 101c vector+0x0\n");
    assert_has(text, "sysret 1020 vector+0x4 => 1018 inner()+0x4\n");
    assert_has(text, "jcc 1004 main+0x4 => 1000 main+0x0\n");
    assert_has(text, "tr end syscall 1014 inner()+0x0 => 0 [unknown]\n");
}

static void test_instructions(void)
{
    g_autofree char *text = body_of(
        (SlReportOptions){ "instructions",
                           .samples = { .period = 7, .last_branch = 2 } },
        true);

    g_assert_cmpstr(
        text, ==,
        "1010 14000001 b #0x1014 outer+0x4 0x1020/0x100c 0x1028/0x1020\n"
        "1004 54ffffe1 b.ne #0x1000 main+0x4 0x1018/0x1004 0x1020/0x1018\n"
        "1014 d4000001 svc #0 inner()+0x0 0x1010/0x1014 0x1000/0x100c\n"
        "1008 d4000002 hvc #0 main+0x8 0x1018/0x1004\n");
}

static void test_calls(void)
{
    g_autofree char *text = body_of((SlReportOptions){ "calls" }, false);

    g_assert_cmpstr(text, ==,
                    "main (program)\n  outer (program)\n    [IRQ]\n"
                    "      vector (program)\n        handler (program)\n"
                    "  inner() (program)\n    [syscall]\n"
                    "      vector (program)\n        handler (program)\n"
                    "  outer (program)\n  inner() (program)\n    [syscall]\n"
                    "  [syscall]\n");
}

static void test_folded(void)
{
    g_autofree char *text = body_of((SlReportOptions){ "folded" }, false);

    g_assert_cmpstr(text, ==,
                    "[unknown];main 5\n"
                    "[unknown];main;outer 4\n"
                    "[unknown];main;outer;[IRQ];vector 2\n"
                    "[unknown];main;outer;[IRQ];vector;handler 2\n"
                    "[unknown];main;inner() 4\n"
                    "[unknown];main;inner();[syscall];vector 2\n"
                    "[unknown];main;inner();[syscall];vector;handler 2\n");
}

static void test_perfetto(void)
{
    g_autofree char *text = body_of((SlReportOptions){ "perfetto" }, false);
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *events =
        json_object_get_array_member(json_node_get_object(root), "traceEvents");
    g_autoptr(GString) phases = g_string_new(NULL);
    double time = 0;

    for (size_t i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);

        g_string_append(phases, json_object_get_string_member(event, "ph"));
        g_assert_cmpfloat(json_object_get_double_member(event, "ts"), >=, time);
        time = json_object_get_double_member(event, "ts");
    }
    g_assert_cmpstr(phases->str, ==, "MMMBBBBBEEEEBBBBEEEEBEBBEEBEE");
}

/* The call that an interrupt followed still counts. */
static void test_bolt(void)
{
    g_autofree char *text =
        body_of((SlReportOptions){ "bolt", .binary = "program" }, false);

    g_assert_cmpstr(text, ==,
                    "1 main 0 1 outer 0 0 2\n"
                    "1 main 4 1 main 0 0 1\n"
                    "1 outer 4 1 _Z5innerv 0 0 2\n"
                    "1 vector 0 1 handler 0 0 2\n"
                    "1 main 4 1 main 8 0 1\n");
}

/* A letter in UTF-8, and a byte that is not UTF-8; and both as JSON has them.
 */
#define HIGH "\303\251\377"
#define HIGH_JSON "\303\251\357\277\275"

#define ODD "a b;,\"\n\033\037" HIGH
#define ODD_SHOWN "a b;,\"\\x0a\\x1b\\x1f" HIGH
#define ODD_FILE "x\ry" HIGH
#define ODD_FILE_SHOWN "x\\x0dy" HIGH

/* All the code is one function, on line 1 of a source file of the same name. */
static void save_odd_program(void)
{
    /* clang-format off */
    static const uint8_t abbreviations[] = {
        1, DW_TAG_compile_unit, 1, DW_AT_stmt_list, DW_FORM_data4, 0, 0,
        2, DW_TAG_subprogram, 0, DW_AT_name, DW_FORM_string,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0, 0,
    };
    static const struct {
        uint8_t header[11], unit[5], function;
        char name[sizeof(ODD)];
        uint8_t low[4], high[4], end;
    } info = {
        { sizeof(info) - 4, 0, 0, 0, 3, 0, 0, 0, 0, 0, 4 }, { 1 }, 2, ODD,
        { 0, ELF_CODE >> 8 }, { sizeof(code), ELF_CODE >> 8 },
    };
    static const struct {
        uint8_t lengths[10], parameters[15];
        char file[sizeof(ODD) + 4];
        uint8_t program[13];
    } lines = {
        { sizeof(lines) - 4, 0, 0, 0, 3, 0,
          sizeof(lines.parameters) + sizeof(lines.file) },
        { 1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1 }, ODD,
        { 0, 5, DW_LNE_set_address, 0, ELF_CODE >> 8, 0, 0, DW_LNS_copy,
          DW_LNS_advance_pc, sizeof(code), 0, 1, DW_LNE_end_sequence },
    };
    /* clang-format on */
    static const TestSection dwarf[] = {
        { ".debug_abbrev", abbreviations, sizeof(abbreviations) },
        { ".debug_info", &info, sizeof(info) },
        { ".debug_line", &lines, sizeof(lines) },
        { NULL },
    };
    static const TestSymbol names[] = { { ODD, 0, G_N_ELEMENTS(code) },
                                        { NULL } };

    save_elf_with(ODD_FILE, code, sizeof(code), names, dwarf);
}

typedef struct NameCase {
    SlReportOptions options;
    const char *shown;
} NameCase;

/* No name starts a line, splits a field or reaches a terminal as a command. */
static void check_names(SlRecording *recording, const NameCase *cases, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        g_autofree char *text = report_text(recording, cases[i].options);

        assert_has(text, cases[i].shown);
        g_assert_null(strpbrk(text, "\r\033\037"));
        if (text[0] == '{') {
            g_autoptr(JsonNode) root = json_from_string(text, NULL);

            g_assert_nonnull(root);
        }
    }
}

static void test_odd_names(void)
{
    static const NameCase cases[] = {
        { { "branches" }, " " ODD_SHOWN "+0x0 (" ODD_FILE_SHOWN ")" },
        { { "instructions" }, " " ODD_SHOWN "+0x0 (" ODD_FILE_SHOWN ")" },
        { { "calls" }, " " ODD_SHOWN " (" ODD_FILE_SHOWN ")\n" },
        { { "folded" }, ";a b_,\"\\x0a\\x1b\\x1f" HIGH " " },
        { { "perfetto" },
          "\"a b;,\\\"\\\\x0a\\\\x1b\\\\x1f" HIGH_JSON
          "\",\"cat\":\"x\\\\x0dy" HIGH_JSON "\"" },
        { { "lcov" }, "\nSF:" ODD_SHOWN "\nFN:1," ODD_SHOWN "\n" },
        { { "autofdo", .binary = ODD_FILE }, ODD_SHOWN ":2:2\n" },
        { { "bolt", .binary = ODD_FILE },
          "1 a\\ b;,\"\\\\x0a\\\\x1b\\\\x1f" HIGH " 0 " },
    };
    g_autoptr(SlRecording) recording = NULL;

    save_odd_program();
    recording = open_with_image(ODD_FILE);
    check_names(recording, cases, G_N_ELEMENTS(cases));
}

/* The other formats name no symbol, but streams and the files that they lack.
 */
static void test_odd_stream_names(void)
{
    static const char *const files[][2] = {
        { "snapshot.ini", "[device_list]\na=cpu.ini\nb=ete.ini\n"
                          "[trace]\nmetadata=trace.ini\n" },
        { "trace.ini", "[trace_buffers]\nbuffers=b\n"
                       "[b]\nname=b\033\nfile=trace\nformat=source_data\n" },
        { "cpu.ini", "[device]\nname=cpu\n[dump]\naddress=0x1000\nlength=64\n"
                     "file=f \"\033" HIGH "\n" },
        { "ete.ini", "[device]\nname=s, \"\037" HIGH "\ntype=ETE\n[regs]\n"
                     "TRCCONFIGR=0\nTRCIDR0=0x2801cea1\nTRCIDR2=0xd0001088\n" },
    };
    static const NameCase cases[] = {
        { { "summary" }, "\nb\\x1b/s, \"\\x1f" HIGH " " },
        { { "summary" }, "/f \"\\x1b" HIGH ": " },
        { { "summary", .json = true },
          "\"b\\\\x1b/s, \\\"\\\\x1f" HIGH_JSON "\"" },
        { { "summary", .json = true }, "/f \\\"\\\\x1b" HIGH_JSON ": " },
        { { "packets" }, " from s, \"\\x1f" HIGH "\n" },
        { { "ranges" }, "# b\\x1b/s, \"\\x1f" HIGH ", chunk 0" },
    };
    g_autoptr(SlRecording) recording = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        save(files[i][0], files[i][1], strlen(files[i][1]));
    }
    save("trace", trace, sizeof(trace));
    recording = open_recording(".", NULL);
    check_names(recording, cases, G_N_ELEMENTS(cases));
}

/* Without build IDs, it is the code that must be the same, not the name. */
static void test_binary_without_id(void)
{
    g_autoptr(SlRecording) recording = open_program();
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    uint32_t rebuilt[G_N_ELEMENTS(code)] = { NOP };
    bool damaged;

    save_elf("copy", code, sizeof(code), symbols);
    text =
        report_text(recording, (SlReportOptions){ "bolt", .binary = "copy" });
    assert_has(text, "1 main 0 1 outer 0 0 2\n");

    save_elf("new/program", rebuilt, sizeof(rebuilt), symbols);
    g_assert_false(
        sl_report(&recording, 1,
                  &(SlReportOptions){ "bolt", "out", .binary = "new/program" },
                  &damaged, &error));
    assert_has(error->message, "no instruction from this build");
}

static void test_failure_keeps_output(void)
{
    g_autoptr(SlRecording) recording = open_program();
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    bool damaged;

    save("old", "old", 3);
    g_assert_false(
        sl_report(&recording, 1,
                  &(SlReportOptions){ "autofdo", "old", .binary = "program" },
                  &damaged, &error));
    assert_has(error->message, "program has no line tables");
    g_assert_true(g_file_get_contents("old", &text, NULL, NULL));
    g_assert_cmpstr(text, ==, "old");
}

int main(int argc, char **argv)
{
    decoder_test_init(&argc, &argv);
    add_test("/output/branches", test_branches);
    add_test("/output/instructions", test_instructions);
    add_test("/output/calls", test_calls);
    add_test("/output/folded", test_folded);
    add_test("/output/perfetto", test_perfetto);
    add_test("/output/bolt", test_bolt);
    add_test("/output/odd-names", test_odd_names);
    add_test("/output/odd-stream-names", test_odd_stream_names);
    add_test("/output/binary-without-id", test_binary_without_id);
    add_test("/output/failure-keeps-output", test_failure_keeps_output);
    return g_test_run();
}
