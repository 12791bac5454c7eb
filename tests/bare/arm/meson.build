# SPDX-License-Identifier: GPL-2.0-or-later

test('bare-arm',
     executable('bare-test', 'bare-test.c',
                dependencies: [guest_common, sightline_dep],
                build_by_default: false),
     args: [aarch64_cc.full_path(), meson.current_source_dir()],
     protocol: 'tap', suite: 'bare', timeout: 600)
