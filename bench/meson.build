# SPDX-License-Identifier: GPL-2.0-or-later

bench_common = declare_dependency(
  link_with: static_library('bench',
                            'common.c', 'ratios.c', 'turns.c', 'workloads.c',
                            dependencies: guest_common, build_by_default: false),
  dependencies: [guest_common, cc.find_library('m')])

# NAME.c, and what it needs. scripts/bench runs them.
foreach name, dependencies : {
  'commands': bench_common,
  'decode': bench_common,
  'e500': bench_common,
  'slowdown': [bench_common, sightline_dep],
}
  benchmark(name, executable(name, name + '.c', dependencies: dependencies,
                             build_by_default: false),
            depends: workloads)
endforeach

# QEMU's own cache model, which bench/e500.c compares ours with.
shared_module(
  'cache', qemu_source / 'contrib/plugins/cache.c',
  c_args: [qemu_plugin_include, '-w'], dependencies: dependency('glib-2.0'),
  build_by_default: false)
