/*
 * The helpers that translated code calls for the e500 performance monitor
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef CONFIG_USER_ONLY
DEF_HELPER_FLAGS_2(e500_mfpmr, TCG_CALL_NO_WG, tl, env, i32)
DEF_HELPER_FLAGS_3(e500_mtpmr, TCG_CALL_NO_WG, void, env, i32, tl)
DEF_HELPER_FLAGS_3(e500_mtspr, TCG_CALL_NO_RWG, void, env, i32, tl)
DEF_HELPER_2(e500_admit, void, env, cptr)
DEF_HELPER_FLAGS_2(e500_fetch, TCG_CALL_NO_WG, void, env, tl)
DEF_HELPER_FLAGS_4(e500_complete, TCG_CALL_NO_WG, void, env, cptr, i32, tl)
DEF_HELPER_FLAGS_4(e500_access, TCG_CALL_NO_WG, void, env, cptr, i32, tl)
DEF_HELPER_FLAGS_5(e500_branch, TCG_CALL_NO_WG, void, env, i32, i32, i32, tl)
#endif
