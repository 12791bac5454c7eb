# SPDX-License-Identifier: GPL-2.0-or-later

system_ss.add(when: 'CONFIG_CORESIGHT', if_true: files(
  'bus.c',
  'component.c',
))
