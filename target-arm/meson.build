# SPDX-License-Identifier: GPL-2.0-or-later

arm_ss.add(when: 'CONFIG_CORESIGHT', if_false: files('stubs.c'), if_true: files(
  'buffer.c',
  'context.c',
  'cpu.c',
  'sysregs.c',
))
arm_ss.add(when: ['CONFIG_CORESIGHT', 'CONFIG_TCG'], if_true: files(
  'look-up.c',
  'psci.c',
  'translate.c',
))
