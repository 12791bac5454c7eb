# SPDX-License-Identifier: GPL-2.0-or-later
#
# Read by QEMU's build. ../meson.build runs these programs.

sightline_qtests = []
foreach name, extra_sources : {
  'e500-pmu': [],
}
  sightline_qtests += executable(name + '-test', name + '-test.c', extra_sources,
                                 dependencies: [qemuutil, qos],
                                 build_by_default: false)
endforeach
alias_target('sightline-qtests', libqemuutil, sightline_qtests)
