# SPDX-License-Identifier: GPL-2.0-or-later

system_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
  'board-acpi.c',
  'board-fdt.c',
  'board.c',
  'bus.c',
  'component.c',
  'topology-builtin.c',
  'topology-dtb.c',
  'topology.c',
))
