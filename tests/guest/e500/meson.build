# SPDX-License-Identifier: GPL-2.0-or-later
#
# Only the e500v2's kernel is built outside the suite "full".

e500_workload = custom_target(
  input: 'workload/workload.c', output: 'e500-workload',
  command: [powerpc_cc, '-static', '-O2', '-Wall',
            '-Werror', '-D_GNU_SOURCE', '-o', '@OUTPUT@', '@INPUT@'],
  build_by_default: false)

e500_perf_test = executable('perf-test', 'perf-test.c',
                            dependencies: guest_common, build_by_default: false)
foreach board : ['e500v2', 'e500mc', 'e5500', 'e6500']
  test('perf-' + board, e500_perf_test, args: [e500_workload, board],
       protocol: 'tap', suite: board == 'e500v2' ? 'guest' : 'full',
       timeout: 3600)
endforeach

e500_kernel_test = executable('kernel-test', 'kernel-test.c',
                              dependencies: guest_common,
                              build_by_default: false)
foreach name, suite : {'own': 'guest', 'mtpmr': 'full'}
  test('e500-kernel-' + name, e500_kernel_test,
       args: [meson.project_source_root() / 'scripts/e500-guest',
              '-p', '/e500' / name],
       protocol: 'tap', suite: suite, timeout: 7200)
endforeach
