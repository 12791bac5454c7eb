/*
 * The readers of snapshots and raw dumps
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "protocol/formatter.h"
#include "tests/unit/decoder-common.h"

static const uint32_t code[] = { NOP, NOP, RET };
static const uint8_t trace[] = { START(0x1004), ATOM_E };

#define DEVICE                                                                 \
    "[device]\nname=ete\ntype=ETE\n[regs]\nTRCCONFIGR(0x004)=0x0\n"            \
    "TRCTRACEIDR=0x21\nTRCIDR0=0x2801cea1\nTRCIDR2=0xd0001088\n"

static const struct {
    const char *name, *text;
} files[] = {
    { "snapshot.ini",
      "[snapshot]\nversion=1.0\n[device_list]\ndevice0=cpu.ini\n"
      "device1=ete.ini\n[trace]\nmetadata=trace.ini\n" },
    { "trace.ini",
      "[trace_buffers]\nbuffers=one,\n[one]\nname=etb\nfile=trace.bin\n"
      "format=source_data\n[source_buffers]\nete=etb\n"
      "[core_trace_sources]\ncpu_3=ete\n" },
    { "cpu.ini",
      "[device]\nname=cpu_3\ntype=ARM-AA64\n"
      "[dump1]\nfile=trace.bin\naddress=0x1000\nspace=S\n"
      "[dump2]\nfile=bin/code\naddress=0x1004\noffset=4\nspace=N\n" },
    { "ete.ini", DEVICE },
};

/* Each text goes through the replacements of CHANGES, and into ENCODING. */
static void save_snapshot(const char *const *changes, bool upper,
                          const char *encoding)
{
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) text = g_string_new(files[i].text);
        g_autofree char *bytes = NULL;
        size_t size;

        for (size_t j = 0; changes[j]; j += 2) {
            g_string_replace(text, changes[j], changes[j + 1], 0);
        }
        if (upper) {
            g_string_ascii_up(text);
        }
        if (encoding) {
            g_string_prepend(text, "\xef\xbb\xbf");
        }
        bytes = g_convert(text->str, -1, encoding ? encoding : "UTF-8", "UTF-8",
                          NULL, &size, NULL);
        save(files[i].name, bytes, size);
    }
    save("bin/code", code, sizeof(code));
    save("trace.bin", trace, sizeof(trace));
    save("head.bin", trace, 5);
    save("tail.bin", trace + 5, sizeof(trace) - 5);
}

static void assert_reads(const char *path, const SlOpenOptions *options,
                         int cpu)
{
    g_autoptr(SlRecording) recording = open_recording(path, options);
    g_autofree char *text = describe_stream(recording, 0);
    size_t n;

    g_assert_cmpstr(text, ==, "1004-100c; ");
    g_assert_cmpint(sl_recording_streams(recording, &n)->cpu, ==, cpu);
}

static void test_spellings(void)
{
    const struct {
        const char *const *changes;
        bool upper;
        const char *encoding;
    } spellings[] = {
        { LIST(NULL) },
        { LIST("\n", "\r\n", "/", "\\"), false, "UTF-8" },
        { LIST("\n", "\r\n"), false, "UTF-16LE" },
        { LIST(NULL), true },
        { LIST("=", " \t= ", "\n", " \n\n\t", "[", "[ ", "]", " ]", "(",
               " (") },
        { LIST("\n", " ; why\n# and wherefore\n", "bin/code", "\"bin/code\"") },
        /* What the format allows, though trc_pkt_lister does not. */
        { LIST("[source_buffers]\nete=etb\n", "") },
        { LIST("cpu_3=ete", "cpu_3=@ap:1", "type=ETE",
               "type=ETE\nlocation=ap:1") },
        { LIST("etb\nfile=trace.bin", "etb\nfile=head.bin, tail.bin") },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        save_snapshot(spellings[i].changes, spellings[i].upper,
                      spellings[i].encoding);
        assert_reads(".", NULL, 3);
        assert_reads("snapshot.ini", NULL, 3);
    }
}

/* The same trace in two buffers counts once. */
static void test_replicated(void)
{
    g_autoptr(SlRecording) recording = NULL;
    size_t n;

    save_snapshot(
        LIST(
            "buffers=one,",
            "buffers=one,two\n[two]\nname=tpiu\nfile=trace.bin\nformat=source_data",
            "ete=etb", "ete=etb,tpiu"),
        false, NULL);
    recording = open_recording(".", NULL);
    g_assert_cmpstr(sl_recording_streams(recording, &n)->name, ==, "etb/ete");
    g_assert_cmpuint(n, ==, 1);
    assert_reads(".", &(SlOpenOptions){ .buffer = "tpiu" }, 3);
}

/* Another core, listed first, has other code at the same address. */
static void test_own_memory(void)
{
    static const char other[] =
        "[device]\nname=other\n[dump]\nfile=other.bin\naddress=0x1004\n";
    static const uint32_t other_code[] = { RET };

    save("other.ini", other, strlen(other));
    save("other.bin", other_code, sizeof(other_code));
    save_snapshot(LIST("device0=", "other=other.ini\ndevice0="), false, NULL);
    assert_reads(".", NULL, 3);

    /* With none of its own there, a core sees what the others list. */
    save("other.bin", code + 1, sizeof(code) - 4);
    save_snapshot(
        LIST("device0=", "other=other.ini\ndevice0=", "0x1004", "0x9004"),
        false, NULL);
    assert_reads(".", NULL, 3);
}

static void test_mistakes(void)
{
    static const char *const cases[][3] = {
        { "0x2801cea1", "2801cea1",
          "ete.ini:7: TRCIDR0 is '2801cea1', not a number" },
        { "TRCIDR2=", "TRCIDR3=", "ete.ini: [regs] has no TRCIDR2" },
        { "type=ETE", "type ETE",
          "ete.ini:3: expected [section] or key=value" },
        { "=cpu.ini", "=core.ini", "core.ini: No such file" },
        { "source_data", "other", "the format 'other'" },
        { "ete=etb", "ete=etf", "ties no ETM" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = NULL;

        save_snapshot(LIST(cases[i][0], cases[i][1]), false, NULL);
        message = open_failure(".", NULL);
        assert_has(message, cases[i][2]);
    }
}

/* The framing is found by content. */
static void test_raw(void)
{
    SlOpenOptions options = { .devices = LIST("ete.ini"),
                              .images = LIST("code@0x1000") };
    g_autoptr(GByteArray) port = g_byte_array_new();
    Formatter formatter = { 0 };
    uint8_t frames[128];
    size_t n = formatter_put(&formatter, 0x21, trace, sizeof(trace), frames);

    n += formatter_pad(&formatter, frames + n);
    g_byte_array_append(port, (const uint8_t *)"abc\xff\xff\xff\x7f", 7);
    for (size_t i = 0; i < n; i += 4) {
        g_byte_array_append(port, frames + i, 4);
        g_byte_array_append(port, (const uint8_t *)"\xff\x7f", 2);
    }
    save("ete.ini", DEVICE, strlen(DEVICE));
    save("code", code, sizeof(code));
    save("bytes", trace, sizeof(trace));
    save("frames", frames, n);
    save("port", port->data, port->len);
    assert_reads("bytes", &options, 0);
    assert_reads("frames", &options, 0);
    assert_reads("port", &options, 0);
}

static void test_foreign(void)
{
    static const char *const cases[][2] = {
        { "", "input: the file is empty" },
        { "\x1f\x8b...", "compressed with gzip" },
        { "\177ELF...", "an ELF file, not trace" },
        { "hello", "a raw dump needs --device or --register" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = NULL;

        save("input", cases[i][0], strlen(cases[i][0]));
        message = open_failure("input", NULL);
        assert_has(message, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    decoder_test_init(&argc, &argv);
    add_test("/dump/snapshot-spellings", test_spellings);
    add_test("/dump/snapshot-replicated", test_replicated);
    add_test("/dump/snapshot-own-memory", test_own_memory);
    add_test("/dump/snapshot-mistakes", test_mistakes);
    add_test("/dump/raw", test_raw);
    add_test("/dump/foreign", test_foreign);
    return g_test_run();
}
