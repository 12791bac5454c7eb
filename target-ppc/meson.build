# SPDX-License-Identifier: GPL-2.0-or-later

ppc_system_ss.add(files(
  'helper.c',
  'hooks.c',
  'migration.c',
))
