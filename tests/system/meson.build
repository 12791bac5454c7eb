# SPDX-License-Identifier: GPL-2.0-or-later
#
# The product as a whole: its installation, its manual and its stamina.

install_test = executable('install-test', 'install-test.c',
                          dependencies: guest_common, build_by_default: false)
test('series', install_test, args: qemu_source, protocol: 'tap', suite: 'unit')
test('install', install_test, args: ['-m', 'slow', qemu_source],
     protocol: 'tap', suite: 'full', timeout: 3600)

foreach name : ['limits', 'manual', 'mishaps', 'soak']
  test(name, executable(name + '-test', name + '-test.c',
                        dependencies: verify_common, build_by_default: false),
       depends: workloads, protocol: 'tap', suite: 'full', timeout: 7200)
endforeach

foreach release : ['bookworm', 'trixie']
  test('clean-' + release, files('clean-tree'), args: release,
       suite: 'full', timeout: 7200)
endforeach

foreach kind : ['emulators', 'kvm']
  test('other-' + kind, files('other-targets'), args: kind,
       suite: 'full', timeout: 7200)
endforeach

test('upstream-virt', files('upstream-virt'), suite: 'full', timeout: 7200)
