/*
 * What translated code calls. QEMU includes this once for each use.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

DEF_HELPER_FLAGS_1(trace_log_full, TCG_CALL_NO_WG, i32, env)
DEF_HELPER_FLAGS_4(trace_branch, TCG_CALL_NO_WG, i32, env, i32, i64, i32)
DEF_HELPER_FLAGS_1(trace_look_up_a64, TCG_CALL_NO_WG_SE, cptr, env)
DEF_HELPER_FLAGS_1(trace_look_up_a32, TCG_CALL_NO_WG_SE, cptr, env)
DEF_HELPER_FLAGS_1(trace_invalidate, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_1(trace_barrier, TCG_CALL_NO_RWG, void, env)
