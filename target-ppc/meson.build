# SPDX-License-Identifier: GPL-2.0-or-later

ppc_system_ss.add(files('migration.c'))
ppc_system_ss.add(when: 'CONFIG_TCG', if_true: files('helper.c', 'hooks.c'))
