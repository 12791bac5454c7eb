# SPDX-License-Identifier: GPL-2.0-or-later

# This compiler is installed only when the tests are built, so Meson must not
# look for it.
powerpc_cc = ['env', 'powerpc-linux-gnu-gcc']

subdir('unit')
subdir('guest')
subdir('bare')
subdir('fuzz')

# QEMU's build compiles tests/qtest/, because libqtest is part of it.
qtests = {
  'aarch64': ['component', 'cti', 'etb10', 'etr', 'lab', 'link', 'stm', 'tmc',
              'topology', 'tpiu', 'etm4', 'trbe', 'unruly'],
  'ppc': ['e500-pmu'],
  'ppc64': ['e500-pmu'],
}
foreach target, names : qtests
  foreach name : names
    test(target == 'aarch64' ? name : name + '-' + target,
         find_program('env'),
         args: qemu_build / 'tests/qtest/sightline' / name + '-test',
         env: {'QTEST_QEMU_BINARY': qemu_build / 'qemu-system-' + target},
         protocol: 'tap', suite: 'qtest', timeout: 300)
  endforeach
endforeach
