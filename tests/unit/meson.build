# SPDX-License-Identifier: GPL-2.0-or-later

test('match', executable('match-test', 'match-test.c', dependencies: verify_dep,
                         build_by_default: false),
     protocol: 'tap', suite: 'unit', timeout: 300)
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
