/*
 * OpenCSD's decode trees, each for the unframed bytes of one source
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "decoder/engine/engine.h"
#include "decoder/engine/opencsd-tree.h"

/* With no frames the ID selects nothing, but it must be valid. */
#define TRACE_ID 1

typedef union Config {
    ocsd_etmv3_cfg etmv3;
    ocsd_ptm_cfg ptm;
    ocsd_etmv4_cfg etmv4;
    ocsd_stm_cfg stm;
} Config;

/* OpenCSD keeps its trees and its error log in globals. */
static GMutex lock;

/*
 * Returns the decoder's name. A core cannot run instructions that it lacks, so
 * ETMv4 always gets the newest architecture.
 */
static const char *configure(const SlSource *source, Config *config)
{
    char letter = source_profile(source);
    ocsd_core_profile_t profile = letter == 'M'   ? profile_CortexM
                                  : letter == 'R' ? profile_CortexR
                                                  : profile_CortexA;
    bool v7m = letter == 'M' && source_version(source) < 0x42;

    switch (source->protocol) {
    case SL_PROTOCOL_ETMV3:
        config->etmv3 =
            (ocsd_etmv3_cfg){ source->etmidr, source->config, source->etmccer,
                              TRACE_ID,       ARCH_V7,        profile };
        return OCSD_BUILTIN_DCD_ETMV3;
    case SL_PROTOCOL_PTM:
        config->ptm =
            (ocsd_ptm_cfg){ source->etmidr, source->config, source->etmccer,
                            TRACE_ID,       ARCH_V7,        profile };
        return OCSD_BUILTIN_DCD_PTM;
    case SL_PROTOCOL_ETMV4:
    case SL_PROTOCOL_ETE:
        /*
         * OpenCSD's ETE decoder is this one, given version 5. Under its own
         * name the C interface would not let us see its packets.
         */
        config->etmv4 = (ocsd_etmv4_cfg){
            .reg_idr0 = source->idr0,
            .reg_idr1 = source_version(source) << 4,
            .reg_idr2 = source->idr2,
            .reg_idr8 = source->idr8,
            .reg_configr = source->config,
            .reg_traceidr = TRACE_ID,
            .arch_ver = v7m ? ARCH_V7 : ARCH_AA64,
            .core_prof = profile,
        };
        return OCSD_BUILTIN_DCD_ETMV4I;
    default:
        /* The most masters and channels that there can be. */
        config->stm = (ocsd_stm_cfg){
            .reg_tcsr = (source->config & 0xffff) | TRACE_ID << 16,
            .reg_feat3r = 0x10000,
            .reg_devid = 0xff,
            .hw_event = HwEvent_Unknown_Disabled,
        };
        return OCSD_BUILTIN_DCD_STM;
    }
}

bool tree_create(Tree *tree, const SlSource *source, int flags,
                 FnDefPktDataMon monitor, void *opaque, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Config config;
    const char *name = configure(source, &config);
    char message[256];
    unsigned char id;
    ocsd_err_t status;

    ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, false);
    tree->handle = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
    status = ocsd_dt_create_decoder(tree->handle, name, flags, &config, &id);
    if (status == OCSD_OK) {
        status = ocsd_dt_attach_packet_callback(
            tree->handle, id, OCSD_C_API_CB_PKT_MON, monitor, opaque);
    }
    if (status == OCSD_OK) {
        return true;
    }
    ocsd_destroy_dcd_tree(tree->handle);
    ocsd_err_str(status, message, sizeof(message));
    return fail(error, "OpenCSD refuses the registers of %s: %s", source->name,
                message);
}

void tree_destroy(Tree *tree)
{
    g_mutex_lock(&lock);
    ocsd_destroy_dcd_tree(tree->handle);
    g_mutex_unlock(&lock);
}

ocsd_datapath_resp_t tree_feed(Tree *tree, Window *window, size_t size)
{
    const uint8_t *data = window->next;
    uint32_t used;

    size = MIN(size, (size_t)(window->end - data));
    window->next += size;
    tree->fed = window_offset(window, window->next);
    return ocsd_dt_process_data(tree->handle, OCSD_OP_DATA, tree->fed - size,
                                size, data, &used);
}

ocsd_datapath_resp_t tree_operate(Tree *tree, ocsd_datapath_op_t op)
{
    return ocsd_dt_process_data(tree->handle, op, 0, 0, NULL, NULL);
}

ocsd_trace_protocol_t tree_packet_protocol(SlProtocol protocol)
{
    static const ocsd_trace_protocol_t protocols[] = {
        [SL_PROTOCOL_ETMV3] = OCSD_PROTOCOL_ETMV3,
        [SL_PROTOCOL_PTM] = OCSD_PROTOCOL_PTM,
        [SL_PROTOCOL_ETMV4] = OCSD_PROTOCOL_ETMV4I,
        [SL_PROTOCOL_ETE] = OCSD_PROTOCOL_ETMV4I,
        [SL_PROTOCOL_STM] = OCSD_PROTOCOL_STM,
    };

    return protocols[protocol];
}
