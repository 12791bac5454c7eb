# SPDX-License-Identifier: GPL-2.0-or-later

config = configuration_data()
config.set_quoted('SOURCE_DIR', meson.project_source_root())
config.set_quoted('BUILD_DIR', meson.project_build_root())
config.set_quoted('QEMU_BUILD_DIR', qemu_build)
configure_file(output: 'config.h', configuration: config)

harness_sources = files(
  'board.c',
  'decode.c',
  'guest-files.c',
  'main.c',
  'message.c',
  'options.c',
  'paths.c',
  'recording.c',
)
harness_dependencies = [
  glib,
  sightline_dep,
]

sightline = executable('sightline', harness_sources,
                       include_directories: top_include,
                       dependencies: harness_dependencies)
