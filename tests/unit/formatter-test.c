/*
 * The formatter and the STPv2 encoder, with OpenCSD as the referee.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <glib.h>
#include <opencsd/c_api/opencsd_c_api.h>
#include "protocol/formatter.h"
#include "protocol/stp.h"

#define SOURCES 3
#define MESSAGES 2000

typedef struct Source {
    uint8_t id;
    StpMessage messages[MESSAGES];
    GByteArray *bytes;
    size_t bytes_sent;
    unsigned messages_decoded;
} Source;

static void put(Formatter *f, GByteArray *frames, uint8_t id,
                const uint8_t *data, size_t len)
{
    g_autofree uint8_t *out = g_malloc(FORMATTER_BOUND(len));
    size_t size = formatter_put(f, id, data, len, out);

    g_assert_cmpuint(size, <=, FORMATTER_BOUND(len));
    g_byte_array_append(frames, out, size);
}

static void pad(Formatter *f, GByteArray *frames)
{
    uint8_t out[FORMATTER_BOUND(0)];

    g_byte_array_append(frames, out, formatter_pad(f, out));
}

static void test_frame(void)
{
    static const uint8_t expected[] = {
        0x21, 0xa1, /* ID 0x10 */
        0x23, 0xa2, /* ID 0x11, after the next byte */
        0xb0, 0xb2, /* 0xb1 has its bit 0 in the last byte */
        0x01, 0,    0, 0, 0, 0, 0, 0, 0, 0x06,
    };
    g_autoptr(GByteArray) frames = g_byte_array_new();
    Formatter f = {};

    put(&f, frames, 0x10, (const uint8_t *)"\xa1\xa2", 2);
    put(&f, frames, 0x11, (const uint8_t *)"\xb1\xb2", 2);
    g_assert_cmpuint(frames->len, ==, 0);
    pad(&f, frames);
    pad(&f, frames);
    g_assert_cmpmem(frames->data, frames->len, expected, sizeof(expected));
}

static void test_id_repeats(void)
{
    static const uint8_t zeros[10000];
    g_autoptr(GByteArray) frames = g_byte_array_new();
    Formatter f = {};

    for (size_t len = 1; len <= sizeof(zeros); len *= 10) {
        put(&f, frames, 0x10, zeros, len);
    }
    g_assert_cmpuint(frames->len, >, 11111);
    for (size_t i = 0; i < frames->len; i++) {
        g_assert_cmphex(frames->data[i], ==, i % 128 ? 0 : 0x21);
    }
}

static uint64_t random_bits(GRand *rand, unsigned bits)
{
    return ((uint64_t)g_rand_int(rand) << 32 | g_rand_int(rand)) >> (64 - bits);
}

static void make_source(GRand *rand, Source *source)
{
    uint8_t bytes[STP_MAX_BYTES];
    StpEncoder encoder;
    StpMessage m = {};

    source->bytes = g_byte_array_new();
    for (unsigned i = 0; i < MESSAGES; i++) {
        if (i % 100 == 0) {
            g_byte_array_append(source->bytes, bytes,
                                stp_sync(&encoder, bytes));
        }
        m.kind = g_rand_boolean(rand) ? STP_DATA : g_rand_int_range(rand, 0, 3);
        if (g_rand_int_range(rand, 0, 8) == 0) {
            m.master = random_bits(rand, 8);
        }
        if (g_rand_boolean(rand)) {
            m.channel ^= random_bits(rand, g_rand_int_range(rand, 1, 17));
        }
        m.size = m.kind == STP_DATA ? 1 << random_bits(rand, 2) : 1;
        m.value = m.kind == STP_FLAG ? 0 : random_bits(rand, m.size * 8);
        m.marked = m.kind == STP_DATA && g_rand_boolean(rand);
        m.timestamped = g_rand_boolean(rand);
        m.timestamp ^= random_bits(rand, g_rand_int_range(rand, 1, 65));
        source->messages[i] = m;
        g_byte_array_append(source->bytes, bytes,
                            stp_encode(&encoder, &m, bytes));
    }
}

static ocsd_datapath_resp_t check_packet(const void *context,
                                         const ocsd_datapath_op_t op,
                                         const ocsd_trc_index_t index,
                                         const void *opaque)
{
    Source *source = (Source *)context;
    const ocsd_stm_pkt *packet = opaque;
    const StpMessage *m = &source->messages[source->messages_decoded];
    StpMessage got = { STP_DATA, .size = 1 };

    if (op != OCSD_OP_DATA) {
        return OCSD_RESP_CONT;
    }
    switch (packet->type) {
    case STM_PKT_NOTSYNC: /* OpenCSD says so in the midst of the first sync. */
        g_assert_cmpuint(source->messages_decoded, ==, 0);
        return OCSD_RESP_CONT;
    case STM_PKT_ASYNC:
    case STM_PKT_VERSION:
    case STM_PKT_NULL:
    case STM_PKT_M8:
    case STM_PKT_C8:
    case STM_PKT_C16:
        return OCSD_RESP_CONT;
    case STM_PKT_FLAG:
        got.kind = STP_FLAG;
        break;
    case STM_PKT_TRIG:
        got.kind = STP_TRIGGER;
        /* fall through */
    case STM_PKT_D8:
        got.value = packet->payload.D8;
        break;
    case STM_PKT_D16:
        got.size = 2;
        got.value = packet->payload.D16;
        break;
    case STM_PKT_D32:
        got.size = 4;
        got.value = packet->payload.D32;
        break;
    case STM_PKT_D64:
        got.size = 8;
        got.value = packet->payload.D64;
        break;
    default:
        g_error("packet of type %d at %u", packet->type, (unsigned)index);
    }
    g_assert_cmpuint(source->messages_decoded++, <, MESSAGES);
    g_assert_cmpint(got.kind, ==, m->kind);
    g_assert_cmpuint(got.size, ==, m->size);
    g_assert_cmphex(got.value, ==, m->value);
    g_assert_cmphex(packet->master, ==, m->master);
    g_assert_cmphex(packet->channel, ==, m->channel);
    g_assert_cmpint(packet->pkt_has_marker, ==, m->marked);
    g_assert_cmpint(packet->pkt_has_ts, ==, m->timestamped);
    if (m->timestamped) {
        g_assert_cmphex(packet->timestamp, ==, m->timestamp);
    }
    return OCSD_RESP_CONT;
}

/* Cut the streams anywhere, into pieces of at most @longest, and mix them. */
static GByteArray *interleave(GRand *rand, Source *sources, int longest)
{
    GByteArray *frames = g_byte_array_new();
    Formatter f = {};

    for (unsigned done = 0; done != (1 << SOURCES) - 1;) {
        unsigned n = g_rand_int_range(rand, 0, SOURCES);
        Source *s = &sources[n];
        size_t len = g_rand_int_range(rand, 0, longest + 1);

        len = MIN(len, s->bytes->len - s->bytes_sent);
        put(&f, frames, s->id, s->bytes->data + s->bytes_sent, len);
        s->bytes_sent += len;
        done |= (s->bytes_sent == s->bytes->len) << n;
        if (g_rand_int_range(rand, 0, 50) == 0) {
            pad(&f, frames);
        }
    }
    pad(&f, frames);
    return frames;
}

static void test_round_trip(const void *data)
{
    int longest = GPOINTER_TO_INT(data);
    g_autoptr(GRand) rand = g_rand_new_with_seed(longest);
    g_autofree Source *sources = g_new0(Source, SOURCES);
    g_autoptr(GByteArray) frames = NULL;
    dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
                                                  OCSD_DFRMTR_FRAME_MEM_ALIGN);
    uint32_t used;

    for (unsigned n = 0; n < SOURCES; n++) {
        ocsd_stm_cfg config = { .reg_tcsr = (1 + n * 0x37) << 16,
                                .reg_feat3r = 0xff,
                                .reg_devid = 0x10000 };

        make_source(rand, &sources[n]);
        g_assert_cmpint(ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_STM,
                                               OCSD_CREATE_FLG_PACKET_PROC,
                                               &config, &sources[n].id),
                        ==, OCSD_OK);
        ocsd_dt_attach_packet_callback(tree, sources[n].id,
                                       OCSD_C_API_CB_PKT_SINK, check_packet,
                                       &sources[n]);
    }
    frames = interleave(rand, sources, longest);
    g_assert_cmpint(ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, frames->len,
                                         frames->data, &used),
                    ==, OCSD_RESP_CONT);
    for (unsigned n = 0; n < SOURCES; n++) {
        g_assert_cmpuint(sources[n].messages_decoded, ==, MESSAGES);
        g_byte_array_unref(sources[n].bytes);
    }
    ocsd_destroy_dcd_tree(tree);
}

int main(int argc, char **argv)
{
    static const int pieces[] = { 1, 3, 16, 40, 1000 };

    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/formatter/frame", test_frame);
    g_test_add_func("/formatter/id-repeats", test_id_repeats);
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autofree char *path =
            g_strdup_printf("/formatter/stp-round-trip/%d", pieces[i]);

        g_test_add_data_func(path, GINT_TO_POINTER(pieces[i]), test_round_trip);
    }
    return g_test_run();
}
