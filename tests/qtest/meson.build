# SPDX-License-Identifier: GPL-2.0-or-later
#
# Read by QEMU's build. ../meson.build runs these programs.

fabric = files('fabric.c', meson.project_source_root() / 'protocol/stp.c')

sightline_qtests = []
foreach name, extra_sources : {
  'e500-pmu': [],
  'component': fabric,
  'cti': fabric,
  'etb10': fabric,
  'etr': fabric,
  'lab': fabric,
  'link': fabric,
  'stm': fabric,
  'tmc': fabric,
  'tpiu': fabric,
  'topology': [],
  'etm4': [],
  'trbe': [],
  'unruly': [],
}
  sightline_qtests += executable(name + '-test', name + '-test.c', extra_sources,
                                 dependencies: [qemuutil, qos, fdt],
                                 build_by_default: false)
endforeach
alias_target('sightline-qtests', libqemuutil, sightline_qtests)
