# SPDX-License-Identifier: GPL-2.0-or-later
#
# The host's programs. hw/, target-*/ and tests/qtest/ are compiled by QEMU's
# build instead: see scripts/lib/qemu.sh.

project('sightline', 'c',
        version: '0.1.0',
        license: 'GPL-2.0-or-later',
        meson_version: '>= 1.0',
        default_options: ['c_std=gnu11', 'buildtype=debugoptimized',
                          'warning_level=2', 'werror=true',
                          'pkgconfig.relocatable=true'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wshadow',
                      '-Wmissing-prototypes', '-Wno-missing-field-initializers',
                      language: 'c')

# Headers are named from the top: "decoder/sightline.h".
top_include = include_directories('.')

# Unless they are named, QEMU and OpenCSD are built in the cache.
qemu_build = get_option('qemu_build')
qemu_source = get_option('qemu_source')
opencsd_prefix = get_option('opencsd')
if qemu_build == ''
  message('Building QEMU; "scripts/build" does the same and shows progress')
  built = run_command('scripts/build', 'qemu', check: true).stdout().strip()
  qemu_build = built / 'qemu/build'
  qemu_source = built / 'qemu/src'
endif
if opencsd_prefix == ''
  opencsd_prefix = run_command('scripts/opencsd', check: true).stdout().strip()
endif
qemu_plugin_include = '-isystem' + qemu_source / 'include/qemu'

# The program finds its parts from its own place: see harness/paths.h. So the
# build directory and the installed one have the same layout.
home = get_option('libexecdir') / 'sightline'
foreach name, target : {'qemu': qemu_build, 'source': meson.project_source_root()}
  run_command('ln', '-sfn', target, meson.project_build_root() / name, check: true)
endforeach

aarch64_cc = find_program('aarch64-linux-gnu-gcc')

glib = dependency('gio-unix-2.0', version: '>= 2.74')
json_glib = dependency('json-glib-1.0')

opencsd_lib = opencsd_prefix / 'lib'
opencsd = declare_dependency(
  compile_args: '-isystem' + opencsd_prefix / 'include',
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
subdir('packaging')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif

alias_target('programs', programs)
