/*
 * The reader of perf.data, on small files in each of its forms
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <linux/perf_event.h>
#include <zstd.h>

#include "protocol/formatter.h"
#include "tests/unit/decoder-common.h"

#define RAW PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW
#define TID 7
#define PER_THREAD (-1)

/* Sparse, as after perf record -C 2,5. */
static const int cpus[] = { 2, 5 };

static const uint32_t short_code[] = { RET };
static const uint32_t long_code[] = { NOP, SVC, NOP, RET };
static const uint8_t one_return[] = { START(ELF_CODE), ATOM_E };

typedef struct File {
    GByteArray *events;
    int cpu;
    uint64_t time;
} File;

#define WORDS(...)                                                             \
    (const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ })
#define PAIR(low, high) ((uint32_t)(low) | (uint64_t)(high) << 32)

static void append(GByteArray *array, const void *data, size_t size)
{
    g_byte_array_append(array, data, size);
}

/* The kernel's records end with a sample ID: thread, time and CPU. */
static void add_event(File *file, uint32_t type, uint16_t misc,
                      const void *body, size_t size, const char *name)
{
    char padded[32] = { 0 };
    size_t name_size = name ? sizeof(padded) : 0;
    struct perf_event_header header = {
        type, misc, 8 + size + name_size + (type < 64 ? 24 : 0)
    };

    g_strlcpy(padded, name ? name : "", sizeof(padded));
    append(file->events, &header, sizeof(header));
    append(file->events, body, size);
    append(file->events, padded, name_size);
    if (type < 64) {
        file->time += 100;
        append(file->events, WORDS(PAIR(TID, TID), file->time, file->cpu));
    }
}

static void add_exec(File *file, const char *path)
{
    add_event(file, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
              WORDS(PAIR(TID, TID)), path + 1);
    add_event(file, PERF_RECORD_MMAP, 0, WORDS(PAIR(TID, TID), 0, 0x2000, 0),
              path);
}

static File begin_file(uint64_t version, uint64_t config)
{
    g_autoptr(GByteArray) info = g_byte_array_new();
    File file = { g_byte_array_new(), cpus[0] };

    append(info, WORDS(3, version, G_N_ELEMENTS(cpus), 0));
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        append(info, WORDS(UINT64_C(0x4040404040404040), cpus[i]));
        if (version) {
            append(info, WORDS(8));
        }
        append(info, WORDS(config, 0x10 + 2 * cpus[i], 0x28000ea1, 0x4100f443,
                           0x488, 0, 0));
        if (version) {
            append(info, WORDS(1));
        }
    }
    add_event(&file, 70, 0, info->data, info->len, NULL);
    save_elf("root/short", short_code, sizeof(short_code), NULL);
    save_elf("root/long", long_code, sizeof(long_code), NULL);
    add_exec(&file, "/long");
    return file;
}

static void add_data(File *file, int cpu, uint64_t offset, const void *data,
                     size_t size)
{
    add_event(file, 71, 0, WORDS(size, offset, 0, PAIR(0, TID), (uint32_t)cpu),
              NULL);
    append(file->events, data, size);
}

static void add_trace(File *file, int cpu, uint64_t flags, const void *data,
                      size_t size)
{
    add_event(file, PERF_RECORD_AUX, 0, WORDS(file->time << 8, size, flags),
              NULL);
    add_data(file, cpu, (file->time - 100) << 8, data, size);
}

static GByteArray *finish_file(File *file, bool piped)
{
    g_autoptr(GByteArray) events = file->events;
    GByteArray *bytes = g_byte_array_new();
    struct perf_event_attr attr = {
        .size = sizeof(attr),
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .sample_id_all = true,
    };

    append(bytes, "PERFILE2", 8);
    if (piped) {
        append(bytes, WORDS(16, 64 | (8 + sizeof(attr)) << 48));
        append(bytes, &attr, sizeof(attr));
    } else {
        append(bytes, WORDS(104, sizeof(attr) + 16, 104, sizeof(attr) + 16,
                            120 + sizeof(attr), events->len, 0, 0, 0, 0, 0, 0));
        append(bytes, &attr, sizeof(attr));
        append(bytes, WORDS(0, 0));
    }
    append(bytes, events->data, events->len);
    return bytes;
}

static SlRecording *open_file(File *file, bool piped)
{
    g_autoptr(GByteArray) bytes = finish_file(file, piped);

    save("perf.data", bytes->data, bytes->len);
    return open_recording("perf.data",
                          &(SlOpenOptions){ .symfs = LIST("root") });
}

static void assert_stream(SlRecording *recording, size_t i, const char *name,
                          const char *expected)
{
    g_autofree char *text = describe_stream(recording, i);
    size_t n;

    g_assert_cmpstr(sl_recording_streams(recording, &n)[i].name, ==, name);
    g_assert_cmpstr(text, ==, expected);
    assert_engines_agree(recording);
}

#define LONG_RUN "thread 7/7 long; 1000-1010; "

static void test_header_versions(void)
{
    for (unsigned i = 0; i < 6; i++) {
        File file = begin_file(i / 2, 0);
        g_autoptr(SlRecording) recording = NULL;

        file.cpu = cpus[1];
        add_trace(&file, file.cpu, RAW, one_return, sizeof(one_return));
        recording = open_file(&file, i % 2);
        assert_stream(recording, 0, "cpu5", LONG_RUN);
    }
}

static void test_compressed(void)
{
    for (uint32_t type = 81; type <= 83; type += 2) {
        File file = begin_file(2, 0),
             inner = { g_byte_array_new(), cpus[0], 1000 };
        g_autoptr(GByteArray) events = inner.events;
        g_autoptr(SlRecording) recording = NULL;
        uint64_t packed[64] = { 0 };

        add_event(&inner, PERF_RECORD_AUX, 0, WORDS(0, sizeof(one_return), RAW),
                  NULL);
        packed[0] =
            ZSTD_compress(packed + 1, 500, events->data, events->len, 1);
        add_event(&file, type, 0, packed + (type == 81),
                  type == 81 ? packed[0] : sizeof(packed), NULL);
        add_data(&file, cpus[0], 0, one_return, sizeof(one_return));
        recording = open_file(&file, false);
        assert_stream(recording, 0, "cpu2", LONG_RUN);
    }
}

/* Two CPUs with IDs from the kernel share a sink, which once lost data. */
static void test_shared_sink(void)
{
    static const uint8_t other[] = { START(ELF_CODE + 8), ATOM_E };
    File file = begin_file(2, 0);
    g_autoptr(SlRecording) recording = NULL;
    Formatter formatter = { 0 };
    uint8_t frames[256];
    size_t n = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        file.cpu = cpus[i];
        add_event(&file, PERF_RECORD_AUX_OUTPUT_HW_ID, 0,
                  WORDS(UINT64_C(1) << 56 | 0x1234 << 8 | (0x31 + i)), NULL);
    }
    n += formatter_put(&formatter, 0x31, one_return, 9, frames + n);
    n += formatter_put(&formatter, 0x32, other, sizeof(other), frames + n);
    n += formatter_put(&formatter, 0x31, one_return + 9, sizeof(one_return) - 9,
                       frames + n);
    n += formatter_pad(&formatter, frames + n);
    for (size_t i = 0; i < FORMATTER_FRAME_SIZE; i++) {
        frames[n++] = i % 4 == 3 ? 0x7f : 0xff;
    }
    n += formatter_put(&formatter, 0x31, other, sizeof(other), frames + n);
    n += formatter_pad(&formatter, frames + n);
    add_trace(&file, file.cpu, 0, frames, n);
    recording = open_file(&file, false);
    assert_stream(recording, 0, "cpu2",
                  LONG_RUN "sync lost: sink lost data; 1008-1010; ");
    assert_stream(recording, 1, "cpu5",
                  "thread 7/7 long; 1008-1010; sync lost: sink lost data; ");
}

/* The record has the offset of its end, and the file only its last part. */
static void test_snapshot_mode(void)
{
    File file = begin_file(2, 0);
    g_autoptr(SlRecording) recording = NULL;
    size_t n;

    add_event(&file, PERF_RECORD_AUX, 0,
              WORDS(5000 + sizeof(one_return), 1000 + sizeof(one_return),
                    RAW | PERF_AUX_FLAG_OVERWRITE),
              NULL);
    add_data(&file, PER_THREAD, 5000, one_return, sizeof(one_return));
    recording = open_file(&file, false);
    assert_stream(recording, 0, "tid7", LONG_RUN);
    g_assert_cmpuint(sl_recording_streams(recording, &n)->chunks->missing, ==,
                     1000);
}

/* With no timestamp and no ASLR, only the entry point shows the exec. */
static void test_exec_within_chunk(void)
{
    static const uint8_t trace[] = {
        START(ELF_CODE),
        EXCEPTION(2, ELF_CODE + 8),
        TRACE_ON,
        ADDRESS_AT_EL(ELF_CODE + 8, 0),
        ATOM_E,
        TRACE_ON,
        ADDRESS_AT_EL(ELF_CODE, 0),
        ATOM_E,
    };
    File file = begin_file(2, 0);
    g_autoptr(SlRecording) recording = NULL;

    add_exec(&file, "/short");
    add_trace(&file, PER_THREAD, RAW, trace, sizeof(trace));
    recording = open_file(&file, false);
    assert_stream(recording, 0, "tid7",
                  "thread 7/7 long; 1000-1008; exception 2 (call) at 1008; "
                  "1008-1010; thread 7/7 short; 1000-1004; ");
}

/* One chunk of CPU 2, as perf record -a makes it, with no timestamps. */
static void assert_after_moves(File *file, const uint8_t *trace, size_t size,
                               const char *expected)
{
    g_autoptr(SlRecording) recording = NULL;

    add_trace(file, cpus[0], RAW, trace, size);
    recording = open_file(file, false);
    assert_stream(recording, 0, "cpu2", expected);
}

static void add_switch(File *file, int cpu, uint16_t misc)
{
    file->cpu = cpu;
    add_event(file, PERF_RECORD_SWITCH_CPU_WIDE, misc, WORDS(0), NULL);
}

/* Both programs have code there, so only the switch tells which one runs. */
static void assert_arrival(bool records_lost, const char *expected)
{
    static const uint8_t trace[] = {
        SYNC,
        TRACE_ON,
        ADDRESS_IN_THREAD(ELF_CODE + 4, TID),
        ATOM_E,
    };
    static const uint32_t code[] = { NOP, RET };
    File file = begin_file(2, 0x40);

    save_elf("root/other", code, sizeof(code), NULL);
    if (records_lost) {
        add_event(&file, PERF_RECORD_LOST, 0, WORDS(0, 2), NULL);
    }
    add_switch(&file, cpus[1], 0);
    add_exec(&file, "/other");
    add_switch(&file, cpus[1], PERF_RECORD_MISC_SWITCH_OUT);
    add_switch(&file, cpus[0], 0);
    assert_after_moves(&file, trace, sizeof(trace), expected);
}

static void test_arrival_after_exec(void)
{
    assert_arrival(false, "thread 7/7 long; thread 7/7 other; 1004-1008; ");
    /* It may have been here before. */
    assert_arrival(true, "thread 7/7 long; 1004-1010; ");
}

/* This CPU's trace shows no switch, but code that two earlier programs lack. */
static void test_return_after_exec(void)
{
    static const uint8_t trace[] = {
        SYNC,   TRACE_ON,          ADDRESS_IN_THREAD(ELF_CODE, TID),
        ATOM_E, TRACE_ON,          ADDRESS_IN_THREAD(ELF_CODE + 16, TID),
        ATOM_E, ADDRESS(ELF_CODE), ATOM_E,
    };
    static const uint32_t code[] = { RET, NOP, NOP, NOP, RET };
    File file = begin_file(2, 0x40);

    save_elf("root/other", code, sizeof(code), NULL);
    add_switch(&file, cpus[0], PERF_RECORD_MISC_SWITCH_OUT);
    add_switch(&file, cpus[1], 0);
    add_exec(&file, "/short");
    add_exec(&file, "/other");
    add_switch(&file, cpus[1], PERF_RECORD_MISC_SWITCH_OUT);
    add_switch(&file, cpus[0], 0);
    assert_after_moves(&file, trace, sizeof(trace),
                       "thread 7/7 long; 1000-1010; "
                       "thread 7/7 other; 1010-1014; 1000-1004; ");
}

/* The child keeps the program that its parent then replaces. */
static void test_fork_and_context(void)
{
    static const uint8_t trace[] = {
        SYNC,
        TRACE_ON,
        ADDRESS_IN_THREAD(ELF_CODE, 8),
        ATOM_E,
        ADDRESS_IN_THREAD(ELF_CODE, TID),
        ATOM_E,
    };
    File file = begin_file(2, 0x40);
    g_autoptr(SlRecording) recording = NULL;

    add_event(&file, PERF_RECORD_FORK, 0, WORDS(PAIR(8, TID), PAIR(8, TID), 0),
              NULL);
    add_exec(&file, "/short");
    add_event(&file, PERF_RECORD_SWITCH, 0, NULL, 0, NULL);
    add_trace(&file, file.cpu, RAW, trace, sizeof(trace));
    recording = open_file(&file, false);
    assert_stream(recording, 0, "cpu2",
                  "thread 7/7 short; thread 8/8 long; 1000-1010; "
                  "thread 7/7 short; 1000-1004; ");
}

static void note_sample(void *opaque, const SlSample *sample)
{
    g_string_append_printf(opaque, "%d@%d ", sample->cpu, (int)sample->time);
}

/* Ticks count double. Between two timestamps, ranges are spaced evenly. */
static void test_time_order(void)
{
    static const uint8_t traces[][64] = {
        { START(ELF_CODE), ATOM_E, TIMESTAMP(10), ADDRESS(ELF_CODE), ATOM_E,
          ADDRESS(ELF_CODE), ATOM_E, TIMESTAMP(50) },
        { START(ELF_CODE), ATOM_E, TIMESTAMP(20), ADDRESS(ELF_CODE), ATOM_E,
          ADDRESS(ELF_CODE), ATOM_E, TIMESTAMP(80) },
    };
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(SlRecording) recording = NULL;
    File file = begin_file(2, 0x800);

    add_event(&file, 79, 0, WORDS(0, 2, 1000), NULL);
    file.time = 2000;
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        file.cpu = cpus[i];
        add_trace(&file, file.cpu, RAW, traces[i], 38);
    }
    recording = open_file(&file, false);
    g_assert_true(sl_recording_samples(recording, &(SlSampleOptions){ 0 },
                                       note_sample, NULL, order, NULL));
    g_assert_cmpstr(order->str, ==,
                    "2@1020 2@1020 5@1040 5@1040 2@1060 5@1100 ");
}

static void test_missing_file(void)
{
    File file = begin_file(2, 0);
    g_autoptr(SlRecording) recording = NULL;
    g_autofree char *summary = NULL;

    add_exec(&file, "/absent");
    add_event(&file, PERF_RECORD_SWITCH, 0, NULL, 0, NULL);
    add_trace(&file, file.cpu, RAW, one_return, sizeof(one_return));
    recording = open_file(&file, false);
    summary = report_text(recording, (SlReportOptions){ 0 });
    assert_has(summary, "from 0x1000: /absent was not found; give --symfs");
}

static void test_odd_names(void)
{
    File file = begin_file(2, 0);
    g_autoptr(SlRecording) recording = NULL;

    save_elf("root/a\nb", short_code, sizeof(short_code), NULL);
    add_exec(&file, "/a\nb");
    add_event(&file, PERF_RECORD_SWITCH, 0, NULL, 0, NULL);
    add_trace(&file, file.cpu, RAW, one_return, sizeof(one_return));
    recording = open_file(&file, false);
    for (const char *const *format =
             LIST("ranges", "branches", "calls", "folded");
         *format; format++) {
        g_autofree char *text =
            report_text(recording, (SlReportOptions){ *format });

        assert_has(text, "a\\x0ab");
        g_assert_null(strstr(text, "a\nb"));
    }
}

/* Cut anywhere, a file is refused with its cause or read with a warning. */
static void test_truncated(void)
{
    File file = begin_file(2, 0);
    g_autoptr(GByteArray) bytes = NULL;

    add_trace(&file, file.cpu, RAW, one_return, sizeof(one_return));
    bytes = finish_file(&file, false);
    for (size_t size = 8; size < bytes->len; size++) {
        g_autoptr(SlRecording) recording = NULL;
        g_autoptr(GError) error = NULL;
        const char *message;

        save("perf.data", bytes->data, size);
        recording = sl_recording_open("perf.data", NULL, &error);
        message =
            recording ? sl_recording_warnings(recording)[0] : error->message;
        assert_has(message, "truncated");
    }
}

static void test_foreign(void)
{
    File plain = { g_byte_array_new() }, spe = { g_byte_array_new() };
    File future = begin_file(3, 0);
    const struct {
        File *file;
        const char *message;
    } cases[] = {
        { &plain, "record with -e cs_etm//" },
        { &spe, "not CoreSight trace" },
        { &future, "header has version 3" },
    };

    add_exec(&plain, "/long");
    add_event(&spe, 70, 0, WORDS(4, 0, 0, 0), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) bytes = finish_file(cases[i].file, false);
        g_autofree char *message = NULL;

        save("perf.data", bytes->data, bytes->len);
        message = open_failure("perf.data", NULL);
        assert_has(message, cases[i].message);
    }
}

int main(int argc, char **argv)
{
    decoder_test_init(&argc, &argv);
    add_test("/perf/header-versions", test_header_versions);
    add_test("/perf/compressed", test_compressed);
    add_test("/perf/shared-sink", test_shared_sink);
    add_test("/perf/snapshot-mode", test_snapshot_mode);
    add_test("/perf/exec-within-chunk", test_exec_within_chunk);
    add_test("/perf/arrival-after-exec", test_arrival_after_exec);
    add_test("/perf/return-after-exec", test_return_after_exec);
    add_test("/perf/fork-and-context", test_fork_and_context);
    add_test("/perf/time-order", test_time_order);
    add_test("/perf/missing-file", test_missing_file);
    add_test("/perf/odd-names", test_odd_names);
    add_test("/perf/truncated", test_truncated);
    add_test("/perf/foreign", test_foreign);
    return g_test_run();
}
