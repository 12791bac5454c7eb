# SPDX-License-Identifier: GPL-2.0-or-later

# NAME.c, and what it needs. scripts/bench runs them.
foreach name, dependencies : {
  'decode': [guest_common, cc.find_library('m')],
  'e500': [guest_common, cc.find_library('m')],
  'slowdown': [guest_common, sightline_dep, cc.find_library('m')],
  'start': guest_common,
}
  benchmark(name, executable(name, name + '.c', dependencies: dependencies,
                             build_by_default: false),
            depends: collatz)
endforeach

# QEMU's own cache model, which bench/e500.c compares ours with.
shared_module(
  'cache', qemu_source / 'contrib/plugins/cache.c',
  c_args: [qemu_plugin_include, '-w'], dependencies: dependency('glib-2.0'),
  build_by_default: false)
