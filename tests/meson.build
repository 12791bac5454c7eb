# SPDX-License-Identifier: GPL-2.0-or-later

# This compiler is installed only when the tests are built, so Meson must not
# look for it.
powerpc_cc = ['env', 'powerpc-linux-gnu-gcc']

# QEMU frees little as it exits.
sanitized = qemu_build / '../../sanitized/build'
sanitizer_options = {'ASAN_OPTIONS': 'detect_leaks=0:abort_on_error=1'}

subdir('unit')
subdir('guest')
subdir('bare')
subdir('fuzz')
subdir('system')

# QEMU's build compiles tests/qtest/, because libqtest is part of it.
qtests = {
  'aarch64': ['component', 'cti', 'etb10', 'etr', 'lab', 'link', 'stm', 'tmc',
              'topology', 'tpiu', 'etm4', 'trbe', 'unruly'],
  'ppc': ['e500-pmu'],
  'ppc64': ['e500-pmu'],
}
qtest_programs = qemu_build / 'tests/qtest/sightline'
foreach target, names : qtests
  qtest_env = sanitizer_options + {
    'QTEST_QEMU_BINARY': sanitized / 'qemu-system-' + target,
  }
  foreach name : names
    test(target == 'aarch64' ? name : name + '-' + target,
         find_program('env'), args: qtest_programs / name + '-test',
         env: qtest_env, protocol: 'tap', suite: 'qtest', timeout: 300)
  endforeach
  if target == 'aarch64'
    test('unruly-long', find_program('env'),
         args: [qtest_programs / 'unruly-test', '1000', '700', '10000000'],
         env: qtest_env, protocol: 'tap', suite: 'full', timeout: 7200)
  endif
endforeach
