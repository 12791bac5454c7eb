# SPDX-License-Identifier: GPL-2.0-or-later

arm_system_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
  'buffer.c',
  'context.c',
  'cpu.c',
  'look-up.c',
  'psci.c',
  'sysregs.c',
  'translate.c',
))
