# SPDX-License-Identifier: GPL-2.0-or-later

# QEMU loads this, and provides the qemu_plugin_* functions.
programs += shared_module(
  'reference', 'plugin.c', 'plugin-path.c',
  c_args: qemu_plugin_include,
  include_directories: top_include,
  dependencies: dependency('glib-2.0'),
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: home / 'decoder/verify')

verify_dep = declare_dependency(
  link_with: static_library('verify',
                            'code.c', 'match.c', 'precedents.c', 'reference.c',
                            'report.c', 'scope.c', 'task-set.c', 'verify.c',
                            include_directories: top_include,
                            dependencies: sightline_dep),
  dependencies: sightline_dep)
