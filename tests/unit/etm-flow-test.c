/*
 * The encoder against OpenCSD: a seeded random walk through a random program
 * must decode to that same walk.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>

#include "decoder/sightline.h"
#include "protocol/etm-atoms.h"
#include "protocol/etm-flow.h"

#define REGIONS 3
#define REGION_WORDS 0x10000
#define SEEDS 64
#define STEPS 20000

/* Far enough apart that jumps between them need each form of address. */
static const uint64_t region_base[REGIONS] = {
    0x400000,
    0x7f800000,
    0xffff800080000000,
};

enum {
    NOP = 0xd503201f,
    B = 0x14000000,
    BL = 0x94000000,
    CBZ = 0xb4000000,
    BR = 0xd61f0000,
    BLR = 0xd63f0000,
    RET = 0xd65f03c0,
    ERET = 0xd69f03e0,
    ISB = 0xd5033fdf,
    WFI = 0xd503207f,
};

typedef struct Instruction {
    uint32_t operation;
    int32_t words; /* to the target of a direct branch */
} Instruction;

static Instruction program[REGIONS][REGION_WORDS];
static uint32_t code[REGIONS][REGION_WORDS];

typedef struct Walk {
    GRand *rand;
    EtmFlow flow;
    EtmLog log;
    bool logging, broadcast;
    /* How likely a conditional branch is to be taken, for now. */
    double bias;
    uint64_t pc, time;
    EtmContext context;
    GArray *calls;
    GByteArray *stream;
    /* What the decoder must report, a line for each element. */
    GString *expected;
    GArray *times;
} Walk;

static uint32_t encode(Instruction i)
{
    switch (i.operation) {
    case B:
    case BL:
        return i.operation | (i.words & 0x3ffffff);
    case CBZ:
        return i.operation | (i.words & 0x7ffff) << 5;
    default:
        return i.operation;
    }
}

static void make_program(void)
{
    static const uint32_t mix[] = {
        NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP, NOP,
        CBZ, CBZ, CBZ, CBZ, CBZ, CBZ, CBZ, CBZ, CBZ, CBZ, B,   BL,
    };
    static const uint32_t rare[] = { BR, BLR, RET, RET, RET, ERET, ISB, WFI };
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (int r = 0; r < REGIONS; r++) {
        for (int n = 0; n < REGION_WORDS; n++) {
            Instruction *i = &program[r][n];
            /* One region has long stretches with no address to send. */
            bool is_rare = !g_rand_int_range(rand, 0, r == 1 ? 300 : 8);

            i->operation =
                is_rare ? rare[g_rand_int_range(rand, 0, G_N_ELEMENTS(rare))]
                        : mix[g_rand_int_range(rand, 0, G_N_ELEMENTS(mix))];
            i->words = g_rand_int_range(rand, 0, REGION_WORDS) - n;
            if (n == REGION_WORDS - 1) {
                i->operation = BR;
            }
            code[r][n] = GUINT32_TO_LE(encode(*i));
        }
    }
}

static Instruction fetch(uint64_t pc)
{
    int r = (pc >= region_base[1]) + (pc >= region_base[2]);

    return program[r][(pc - region_base[r]) / 4];
}

static bool one_in(Walk *w, int n)
{
    return !g_rand_int_range(w->rand, 0, n);
}

static uint64_t random_address(Walk *w)
{
    uint64_t near = (w->pc & ~0x1ffULL) + 4 * g_rand_int_range(w->rand, 0, 128);

    if (one_in(w, 3)) {
        return near;
    }
    if (one_in(w, 3)) {
        return region_base[0] + 4 * g_rand_int_range(w->rand, 0, 2);
    }
    return region_base[g_rand_int_range(w->rand, 0, REGIONS)] +
           4 * g_rand_int_range(w->rand, 0, REGION_WORDS);
}

static uint64_t now(void *opaque)
{
    Walk *w = opaque;

    w->time += 1 + (g_rand_int(w->rand) >> g_rand_int_range(w->rand, 0, 32));
    g_array_append_val(w->times, w->time);
    return w->time;
}

static void take(Walk *w)
{
    size_t size;
    const uint8_t *data = etm_flow_take(&w->flow, &size);

    g_byte_array_append(w->stream, data, size);
}

static void close_log(Walk *w)
{
    if (w->logging) {
        etm_flow_read_log(&w->flow, &w->log);
        w->logging = false;
    }
}

/* What translated code does. */
static void log_branch(Walk *w, unsigned p0, uint64_t target, uint64_t link)
{
    bool call = (p0 & ETM_P0_LINK) && w->flow.config.return_stack;

    if (!(p0 & ETM_P0_TAKEN)) {
        w->log.not_taken[w->log.position] = 1;
    }
    w->log.position--;
    if ((p0 & ETM_P0_INDIRECT) || call) {
        *w->log.next++ = (EtmLogEntry){
            .position = w->log.position,
            .target = p0 & ETM_P0_INDIRECT ? target : ETM_LOG_DIRECT,
            .link = call ? link : 0,
        };
    }
    if (w->log.position < 0) {
        close_log(w);
        etm_flow_checkpoint(&w->flow, target);
    }
}

static void describe_range(GString *text, uint64_t start, uint64_t end,
                           bool taken, const EtmContext *context)
{
    g_string_append_printf(
        text, "%" PRIx64 "-%" PRIx64 " %c EL%d ID %x VMID %x\n", start, end,
        taken ? 'E' : 'N', context->el, context->context_id, context->vmid);
}

static void describe_exception(GString *text, unsigned type, uint64_t address)
{
    g_string_append_printf(text, "exception %u at %" PRIx64 "\n", type,
                           address);
}

static void change_context(Walk *w)
{
    w->context.el = g_rand_int_range(w->rand, 0, 3);
    if (w->flow.config.ids.context_id && one_in(w, 2)) {
        w->context.context_id = g_rand_int(w->rand);
        w->context.vmid = g_rand_int(w->rand);
    }
    etm_flow_set_context(&w->flow, &w->context);
}

static void take_exception(Walk *w, uint64_t address)
{
    EtmException type = g_rand_int_range(w->rand, ETM_EXCEPTION_ALIGNMENT,
                                         ETM_EXCEPTION_DATA_FAULT + 1);

    close_log(w);
    if (address != w->pc) {
        describe_range(w->expected, w->pc, address, true, &w->context);
    }
    describe_exception(w->expected, type, address);
    etm_flow_exception(&w->flow, type, address);
    w->pc = random_address(w);
    etm_flow_jump(&w->flow, w->pc);
    change_context(w);
}

/* Returns the kind of P0 instruction, and moves the PC. */
static unsigned execute(Walk *w, uint64_t address)
{
    Instruction i = fetch(address);
    uint64_t link = address + 4;
    uint64_t direct = address + 4 * (int64_t)i.words;

    if (i.operation == BL || i.operation == BLR) {
        g_array_append_val(w->calls, link);
    }
    w->pc = random_address(w);
    switch (i.operation) {
    case CBZ:
        if (g_rand_double(w->rand) >= w->bias) {
            w->pc = link;
            return 0;
        }
        G_GNUC_FALLTHROUGH;
    case B:
    case BL:
        w->pc = direct;
        return ETM_P0_TAKEN | (i.operation == BL ? ETM_P0_LINK : 0);
    case ISB:
    case WFI:
        w->pc = link;
        return ETM_P0_TAKEN | (i.operation == ISB ? ETM_P0_ISB : 0);
    case RET:
        if (w->calls->len && !one_in(w, 10)) {
            w->pc = g_array_index(w->calls, uint64_t, w->calls->len - 1);
            g_array_set_size(w->calls, w->calls->len - 1);
        }
        return ETM_P0_TAKEN | ETM_P0_INDIRECT;
    case ERET:
        return ETM_P0_TAKEN | ETM_P0_INDIRECT | ETM_P0_EXCEPTION_RETURN;
    default:
        return ETM_P0_TAKEN | ETM_P0_INDIRECT |
               (i.operation == BLR ? ETM_P0_LINK : 0);
    }
}

static void run_block(Walk *w)
{
    uint64_t start = w->pc, address = start;
    unsigned p0;

    while (!one_in(w, 150) && fetch(address).operation == NOP) {
        address += 4;
    }
    if (fetch(address).operation == NOP || one_in(w, 300)) {
        take_exception(w, address);
        return;
    }

    p0 = execute(w, address) | (w->broadcast ? ETM_P0_BROADCAST : 0);
    describe_range(w->expected, start, address + 4, p0 & ETM_P0_TAKEN,
                   &w->context);
    if (w->logging && !(p0 & (ETM_P0_ISB | ETM_P0_EXCEPTION_RETURN))) {
        log_branch(w, p0, w->pc, address + 4);
        return;
    }
    close_log(w);
    etm_flow_count_cycles(&w->flow, g_rand_int_range(w->rand, 1, 30));
    etm_flow_branch(&w->flow, p0, w->pc, address + 4);
    if (p0 & ETM_P0_EXCEPTION_RETURN) {
        change_context(w);
    }
}

static void step(Walk *w)
{
    if (one_in(w, 200)) {
        close_log(w);
        (one_in(w, 4) ? etm_flow_restart : etm_flow_stop)(&w->flow);
        w->pc = random_address(w);
        w->bias = one_in(w, 2) ? 0.97 : g_rand_double(w->rand);
        w->broadcast = one_in(w, 8);
        change_context(w);
        if (one_in(w, 4)) {
            etm_flow_events(&w->flow, g_rand_int_range(w->rand, 1, 16));
        }
        etm_flow_start(&w->flow, w->pc);
        g_string_append(w->expected, "trace on\n");
    }
    if (!w->logging && !w->broadcast && !w->flow.config.cycle_threshold &&
        etm_flow_can_log(&w->flow) && !one_in(w, 10)) {
        etm_flow_open_log(&w->flow, &w->log,
                          g_rand_int_range(w->rand, 1, 2 << w->pc / 4 % 12));
        w->logging = true;
    }
    run_block(w);

    if (!w->logging) {
        g_assert_cmpuint(etm_flow_size(&w->flow), <=,
                         sizeof(w->flow.buffer) - ETM_WRITER_SLACK);
        if (etm_flow_size(&w->flow) >= ETM_FLOW_BATCH_BYTES || one_in(w, 500)) {
            take(w);
        }
    }
}

/* GLib gives each test its own directories, and removes them. */
static char *save(const char *name, const void *data, size_t size)
{
    char *path = g_build_filename(g_get_user_cache_dir(), name, NULL);

    g_assert_cmpint(g_mkdir_with_parents(g_get_user_cache_dir(), 0700), ==, 0);
    g_assert_true(g_file_set_contents_full(
        path, data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static char *save_region(int r)
{
    char name[] = { '0' + r, 0 };
    g_autofree char *path = save(name, code[r], sizeof(code[r]));

    return g_strdup_printf("%s@0x%" PRIx64, path, region_base[r]);
}

static SlRecording *open_stream(const GByteArray *stream,
                                const EtmFlowConfig *config)
{
    g_autofree char *path = save("trace", stream->data, stream->len);
    g_auto(GStrv) images = g_new0(char *, REGIONS + 1);
    g_autofree char *trcconfigr = g_strdup_printf(
        "TRCCONFIGR=%#x", 0x80c1 | !!config->cycle_threshold << 4 |
                              config->timestamps << 11 |
                              config->return_stack << 12);
    const char *registers[] = {
        trcconfigr,
        "TRCIDR0=0x28000ea1",
        config->ete ? "TRCIDR1=0x4100fff0" : "TRCIDR1=0x4100f440",
        "TRCIDR2=0xd0001088",
        config->ete ? "TRCDEVARCH=0x47705a13" : "TRCDEVARCH=0x47744a13",
        NULL,
    };
    SlOpenOptions options = {
        .images = (const char *const *)images,
        .registers = registers,
        .framing = "none",
    };
    g_autoptr(GError) error = NULL;
    SlRecording *recording;

    for (int r = 0; r < REGIONS; r++) {
        images[r] = save_region(r);
    }
    recording = sl_recording_open(path, &options, &error);
    g_assert_no_error(error);
    return recording;
}

static void describe(const SlElement *e, EtmContext *context, GString *text,
                     GArray *times)
{
    switch (e->kind) {
    case SL_ELEMENT_RANGE:
        describe_range(text, e->range.start, e->range.end,
                       e->flags & SL_RANGE_TAKEN, context);
        break;
    case SL_ELEMENT_EXCEPTION:
        describe_exception(text, e->exception.type,
                           e->exception.return_address);
        break;
    case SL_ELEMENT_CONTEXT:
        *context = (EtmContext){ .context_id = e->context.context_id,
                                 .vmid = e->context.vmid,
                                 .el = e->context.el };
        break;
    case SL_ELEMENT_TRACE_ON:
        g_string_append(text, "trace on\n");
        break;
    case SL_ELEMENT_TIMESTAMP:
        g_array_append_val(times, e->value);
        break;
    case SL_ELEMENT_NO_CODE:
    case SL_ELEMENT_SYNC_LOST:
    case SL_ELEMENT_SKIPPED:
        g_string_append_printf(text, "error at byte %" PRIu64 "\n", e->offset);
        break;
    default:
        break;
    }
}

static void assert_same_lines(const char *decoded, const char *expected)
{
    g_auto(GStrv) a = g_strsplit(decoded, "\n", -1);
    g_auto(GStrv) b = g_strsplit(expected, "\n", -1);
    size_t n;

    for (n = 0; a[n] && b[n]; n++) {
        g_assert_cmpstr(a[n], ==, b[n]);
    }
    g_assert_true(a[n] == b[n]);
}

static void check_decoded(const Walk *w)
{
    g_autoptr(SlRecording) recording = open_stream(w->stream, &w->flow.config);
    g_autoptr(SlDecoder) decoder = sl_decoder_new(recording, SL_ENGINE_OPENCSD);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(uint64_t));
    EtmContext context = { 0 };
    const SlElement *elements;
    size_t n;

    g_assert_true(sl_decoder_start(
        decoder, sl_recording_streams(recording, &n)->chunks, NULL));
    while ((n = sl_decoder_next(decoder, &elements))) {
        for (size_t i = 0; i < n; i++) {
            describe(&elements[i], &context, text, times);
        }
    }
    assert_same_lines(text->str, w->expected->str);
    g_assert_cmpmem(times->data, times->len * sizeof(uint64_t), w->times->data,
                    w->times->len * sizeof(uint64_t));
    g_assert_cmpint(times->len > 0, ==, w->flow.config.timestamps);
}

/* The seed's low bits choose the features, so that all combinations occur. */
static void test_walk(const void *data)
{
    unsigned seed = GPOINTER_TO_UINT(data);
    g_autofree Walk *w = g_new0(Walk, 1);
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GByteArray) stream = g_byte_array_new();
    g_autoptr(GString) expected = g_string_new("trace on\n");
    EtmFlowConfig config = {
        .ete = seed & 1,
        .return_stack = seed & 2,
        .timestamps = seed & 4,
        .steady_timestamps = (seed & 12) == 12,
        .ids = { seed & 8 ? 4 : 0, seed & 8 ? 4 : 0 },
        .sync_period = seed & 16 ? 256 : 4096,
        .cycle_threshold = seed & 32 ? 4 + seed % 13 : 0,
        .cycle_limit = 0xfffff,
        .now = now,
        .opaque = w,
    };

    *w = (Walk){
        .rand = rand,
        .bias = 0.5,
        .pc = region_base[0],
        .time = seed & 1 ? 0xfe00000000000000 : 0,
        .context = { .aarch64 = true, .non_secure = true },
        .calls = calls,
        .stream = stream,
        .expected = expected,
        .times = times,
    };
    etm_flow_init(&w->flow, &config);
    etm_flow_set_context(&w->flow, &w->context);
    etm_flow_start(&w->flow, w->pc);
    for (int i = 0; i < STEPS; i++) {
        step(w);
    }
    close_log(w);
    etm_flow_restart(&w->flow);
    take(w);
    check_decoded(w);
}

static void assert_atoms(const char *atoms, const char *packets)
{
    uint8_t buffer[32];
    EtmWriter writer = { .out = buffer };
    uint64_t bits = 0;

    for (const char *atom = atoms; *atom; atom++) {
        bits = bits << 1 | (*atom == 'E');
    }
    etm_write_atoms(&writer, bits, strlen(atoms));
    g_assert_cmpmem(buffer, writer.out - buffer, packets, strlen(packets));
}

/* The walks show that atoms decode; this, that each format is used. */
static void test_atom_formats(void)
{
    assert_atoms("", "");
    assert_atoms("E", "\xf7");
    assert_atoms("EN", "\xd9");
    assert_atoms("NNE", "\xfc");
    assert_atoms("NEEE", "\xdc");
    assert_atoms("ENENE", "\xd7");
    assert_atoms("EEEN", "\xe0");
    assert_atoms("EEEEEEEEEEEEEEEEEEEEEEEE", "\xd4");
    assert_atoms("EEEEEEEEEEEEEEEEEEEEEEEEN", "\xd4\xf6");
    assert_atoms("NNNNNEEEE", "\xd5\xc0");
}

/* The trace buffer unit relies on this bound, so as never to cut a packet. */
static void test_longest_step(void)
{
    g_autofree Walk *w = g_new0(Walk, 1);
    g_autoptr(GRand) rand = g_rand_new_with_seed(0);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(uint64_t));
    EtmFlowConfig config = {
        .timestamps = true,
        .ids = { 4, 4 },
        .sync_period = 1,
        .cycle_threshold = 0xfff,
        .cycle_limit = 0xfffff,
        .now = now,
        .opaque = w,
    };
    size_t size;

    *w = (Walk){ .rand = rand, .times = times, .time = 1ULL << 63 };
    etm_flow_init(&w->flow, &config);
    etm_flow_start(&w->flow, region_base[0]);
    etm_flow_branch(&w->flow, ETM_P0_TAKEN | ETM_P0_EXCEPTION_RETURN,
                    region_base[0], 0);
    etm_flow_take(&w->flow, &size);

    etm_flow_open_log(&w->flow, &w->log, 1);
    w->logging = true;
    log_branch(w, ETM_P0_TAKEN | ETM_P0_INDIRECT, region_base[2], 0);
    g_assert_false(w->logging);
    etm_flow_take(&w->flow, &size);

    etm_flow_events(&w->flow, 1);
    etm_flow_count_cycles(&w->flow, 0xfffff);
    etm_flow_exception(&w->flow, ETM_EXCEPTION_IRQ, region_base[1]);
    etm_flow_restart(&w->flow);
    g_assert_cmpuint(size + etm_flow_size(&w->flow), <=, ETM_FLOW_STEP_BYTES);
}

/* A saved state holds the flow and, apart from it, what configures it. */
static void test_log_has_room(void)
{
    g_autofree Walk *w = g_new0(Walk, 1);

    etm_flow_init(&w->flow, &(EtmFlowConfig){ .timestamps = true });
    etm_flow_start(&w->flow, region_base[0]);
    etm_flow_request_timestamp(&w->flow);
    w->flow.config.timestamps = false;
    for (unsigned elements = 0; elements <= ETM_LOG_ATOMS; elements++) {
        w->flow.elements_since_timestamp = elements;
        etm_flow_open_log(&w->flow, &w->log, SIZE_MAX);
        g_assert_cmpint(w->log.position, >=, 0);
        g_assert_cmpint(w->log.position, <, ETM_LOG_ATOMS);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    make_program();
    g_test_add_func("/etm-flow/atom-formats", test_atom_formats);
    g_test_add_func("/etm-flow/longest-step", test_longest_step);
    g_test_add_func("/etm-flow/log-has-room", test_log_has_room);
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autofree char *name = g_strdup_printf("/etm-flow/walk/%u", seed);

        g_test_add_data_func(name, GUINT_TO_POINTER(seed), test_walk);
    }
    return g_test_run();
}
