# SPDX-License-Identifier: GPL-2.0-or-later

# QEMU loads this, and provides the qemu_plugin_* functions.
programs += shared_module(
  'reference-counts', 'plugin.c', 'classify.c',
  c_args: qemu_plugin_include,
  include_directories: top_include,
  dependencies: dependency('glib-2.0'),
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: home / 'decoder/verify-counts')
