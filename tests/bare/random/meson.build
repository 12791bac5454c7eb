# SPDX-License-Identifier: GPL-2.0-or-later

random_runtime = custom_target(
  input: 'runtime.S', output: 'runtime.elf', depend_files: 'layout.h',
  command: [aarch64_cc, '-nostdlib', '-static', '-march=armv8.1-a',
            '-Wl,-Ttext=0x40200000,--build-id=none', '-o', '@OUTPUT@', '@INPUT@'],
  build_by_default: false)
random_test = executable('random-test', 'random-test.c', 'program.c',
                         'programming.c',
                         link_with: decoder_test_common,
                         dependencies: [guest_common, sightline_dep],
                         build_by_default: false)

# The arguments are the first seed, the number of cases and their length.
test('random', random_test, args: [random_runtime, '0', '48', '100000'],
     protocol: 'tap', suite: 'bare', timeout: 900)
test('random-long', random_test,
     args: ['-m', 'slow', random_runtime, '1000', '10000', '1000000'],
     protocol: 'tap', suite: 'full', timeout: 0)
