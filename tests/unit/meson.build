# SPDX-License-Identifier: GPL-2.0-or-later

test('match', executable('match-test', 'match-test.c', dependencies: verify_dep,
                         build_by_default: false),
     protocol: 'tap', suite: 'unit', timeout: 300)
test('console',
     executable('console-test', 'console-test.c', '../../harness/console.c',
                include_directories: top_include, dependencies: glib,
                build_by_default: false),
     protocol: 'tap', suite: 'unit')
test('formatter',
     executable('formatter-test', 'formatter-test.c',
                '../../protocol/formatter.c', '../../protocol/stp.c',
                include_directories: top_include,
                dependencies: [glib, opencsd], build_by_default: false),
     protocol: 'tap', suite: 'unit')

test('etm-flow', executable('etm-flow-test', 'etm-flow-test.c', etm_encoder,
                            dependencies: sightline_dep,
                            build_by_default: false),
     protocol: 'tap', suite: 'unit', timeout: 300)

decoder_test_common = static_library(
  'decoder-common', 'decoder-common.c', '../../protocol/etm-atoms.c',
  '../../protocol/etm-flow.c', '../../protocol/etm-packet.c',
  dependencies: sightline_dep, build_by_default: false)
foreach name : ['captures', 'dump', 'engines', 'output', 'perf']
  test('decoder-' + name,
       executable('decoder-' + name + '-test', 'decoder-' + name + '-test.c',
                  link_with: decoder_test_common, dependencies: sightline_dep,
                  build_by_default: false),
       protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
