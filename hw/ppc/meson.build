# SPDX-License-Identifier: GPL-2.0-or-later

# Not conditional on a machine: the CPU's hooks refer to it.
ppc_ss.add(when: 'CONFIG_TCG', if_true: files(
  'cache.c',
  'counters.c',
  'events.c',
  'fetch.c',
  'lsu.c',
  'operation.c',
  'pmu.c',
  'predictor.c',
  'tlb.c',
))
