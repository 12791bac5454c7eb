# SPDX-License-Identifier: GPL-2.0-or-later

guest_common = declare_dependency(
  link_with: static_library('common', 'common.c', 'gdb.c', 'shell.c',
                            '../../harness/known-bugs.c',
                            '../../harness/paths.c', '../../harness/suite.c',
                            dependencies: glib,
                            include_directories: top_include),
  include_directories: top_include,
  dependencies: [glib, json_glib])

# NAME-test.c, and its suite.
guest_tests = {
  'cache': 'guest',
  'endings': 'guest',
  'lab-kernel': 'full',
  'own-kernel': 'full',
  'run': 'guest',
  'software': 'guest',
  'suite': 'guest',
}
foreach name, suite : guest_tests
  test(name, executable(name + '-test', name + '-test.c',
                        dependencies: guest_common, build_by_default: false),
       protocol: 'tap', suite: suite, timeout: suite == 'full' ? 7200 : 900)
endforeach

whole_suite = executable('whole-suite-test', 'whole-suite-test.c',
                         dependencies: guest_common, build_by_default: false)
foreach kernel : ['stable', 'latest']
  test('whole-suite-' + kernel, whole_suite, args: kernel, protocol: 'tap',
       suite: 'full', timeout: 10800)
endforeach

subdir('e500')
subdir('workloads')

verify_common = declare_dependency(
  link_with: static_library(
    'verify-common', 'verify-common.c', 'sysfs-capture.c',
    c_args: '-DTRC_PKT_LISTER="@0@/bin/trc_pkt_lister"'.format(opencsd_prefix),
    dependencies: [guest_common, verify_dep]),
  dependencies: [guest_common, verify_dep])

# NAME-test.c, and its suite on the stable kernel. The latest is for "full".
foreach name, suite : {
  'verify': 'guest',
  'verify-aarch32': 'full',
  'verify-filter': 'full',
  'verify-kvm': 'full',
  'verify-mutation': 'guest',
  'verify-options': 'full',
  'verify-perf': 'guest',
}
  program = executable(name + '-test', name + '-test.c',
                       dependencies: verify_common, build_by_default: false)
  test(name, program, depends: workloads,
       protocol: 'tap', suite: suite, timeout: 1800)
  test(name + '-latest', program, args: 'latest', depends: workloads,
       protocol: 'tap', suite: 'full', timeout: 1800)
endforeach

decode_test = executable('decode-test', 'decode-test.c', 'decode-referee.c',
                         dependencies: verify_common, build_by_default: false)
test('decode', decode_test, depends: workloads,
     protocol: 'tap', suite: 'guest', timeout: 1800)
test('decode-slow', decode_test, args: ['-m', 'slow'], depends: workloads,
     protocol: 'tap', suite: 'full', timeout: 3600)

# Each has other tests with "-m slow".
foreach name : ['deterministic', 'lab']
  program = executable(name + '-test', name + '-test.c',
                       dependencies: verify_common, build_by_default: false)
  test('guest-' + name, program, depends: workloads,
       protocol: 'tap', suite: 'guest', timeout: 900)
  test('guest-' + name + '-slow', program, args: ['-m', 'slow'],
       depends: workloads, protocol: 'tap', suite: 'full', timeout: 7200)
endforeach

# It needs no guest, only the program.
decode_command_test = executable(
  'decode-command-test', 'decode-command-test.c', link_with: decoder_test_common,
  dependencies: [guest_common, sightline_dep], build_by_default: false)
test('decode-command', decode_command_test,
     protocol: 'tap', suite: 'unit', timeout: 300)
test('decode-large', decode_command_test, args: ['-m', 'slow'],
     protocol: 'tap', suite: 'full', timeout: 3600)

# The fabric's tests run in full under both kernels, and some by default.
foreach name : ['boards', 'fabric', 'perf-suite']
  program = executable(name + '-test', name + '-test.c',
                       dependencies: verify_common, build_by_default: false)
  if name == 'fabric'
    test(name, program, depends: workloads, protocol: 'tap', suite: 'guest',
         timeout: 1800)
  endif
  foreach kernel : ['stable', 'latest']
    test(name + '-' + kernel, program, args: ['-m', 'slow', kernel],
         depends: workloads, protocol: 'tap', suite: 'full', timeout: 10800)
  endforeach
endforeach
