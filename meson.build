# SPDX-License-Identifier: GPL-2.0-or-later
#
# The host's programs. hw/, target-*/ and tests/qtest/ are compiled by QEMU's
# build instead: see scripts/lib/qemu.sh.

project('sightline', 'c',
        version: '0.1.0',
        license: 'GPL-2.0-or-later',
        meson_version: '>= 1.0',
        default_options: ['c_std=gnu11', 'buildtype=debugoptimized',
                          'warning_level=2', 'werror=true'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wshadow',
                      '-Wmissing-prototypes', '-Wno-missing-field-initializers',
                      language: 'c')

# Headers are named from the top: "decoder/sightline.h".
top_include = include_directories('.')

qemu_build = get_option('qemu_build')
qemu_plugin_include = '-isystem' + get_option('qemu_source') / 'include/qemu'
aarch64_cc = find_program('aarch64-linux-gnu-gcc')

glib = dependency('gio-unix-2.0', version: '>= 2.74')
json_glib = dependency('json-glib-1.0')

opencsd_lib = get_option('opencsd') / 'lib'
opencsd = declare_dependency(
  compile_args: '-isystem' + get_option('opencsd') / 'include',
  link_args: '-lstdc++',
  dependencies: [
    cc.find_library('opencsd_c_api', dirs: opencsd_lib, static: true),
    cc.find_library('opencsd', dirs: opencsd_lib, static: true),
  ])

# What the launcher needs. Ninja's "all" would build the tests too.
programs = []

subdir('protocol')
subdir('decoder')
subdir('harness')
subdir('tests')
subdir('bench')

alias_target('programs', programs)
