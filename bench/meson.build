# SPDX-License-Identifier: GPL-2.0-or-later

# NAME.c, and what it needs. scripts/bench runs them.
foreach name, dependencies : {
  'slowdown': [guest_common, sightline_dep, cc.find_library('m')],
}
  benchmark(name, executable(name, name + '.c', dependencies: dependencies,
                             build_by_default: false))
endforeach
