# SPDX-License-Identifier: GPL-2.0-or-later

config = configuration_data()
config.set_quoted('VERSION', meson.project_version())
# These two are for the tests.
config.set_quoted('SOURCE_DIR', meson.project_source_root())
config.set_quoted('BUILD_DIR', meson.project_build_root())
configure_file(output: 'config.h', configuration: config)

harness_sources = files(
  'board.c',
  'breaches.c',
  'channel.c',
  'console.c',
  'copies.c',
  'cpio.c',
  'decode.c',
  'guest-files.c',
  'guest.c',
  'initramfs.c',
  'job.c',
  'kernel.c',
  'known-bugs.c',
  'machine.c',
  'main.c',
  'message.c',
  'options.c',
  'paths.c',
  'program.c',
  'property.c',
  'qemu.c',
  'results.c',
  'run.c',
  'saved.c',
  'scratch.c',
  'session.c',
  'shares.c',
  'software.c',
  'streams.c',
  'suite.c',
  'test-case.c',
  'test.c',
  'topology.c',
  'verify-counts.c',
  'verify-files.c',
  'verify-result.c',
  'verify.c',
  'version.c',
)
harness_dependencies = [
  cc.find_library('fdt'),
  dependency('libelf'),
  glib,
  sightline_dep,
  json_glib,
  verify_dep,
]

sightline = executable('sightline', harness_sources,
                       include_directories: top_include,
                       dependencies: harness_dependencies,
                       install: true, install_dir: home / 'harness')
programs += sightline

# The guest's init, for each name in board.c and with its compiler.
init_compilers = {
  'init-arm64': aarch64_cc,
}
foreach name, compiler : init_compilers
  programs += custom_target(
    name, output: name, install: true, install_dir: home / 'harness',
    input: files('init/command.c', 'init/copy-back.c', 'init/device.c',
                 'init/main.c', 'init/modules.c', 'init/mounts.c',
                 'init/port.c', 'init/symbols.c', 'init/uncache.c',
                 'init/vdso.c'),
    depend_files: files('init/init.h', 'wire.h'),
    command: [compiler, '-static', '-O2', '-Wall', '-Werror',
              '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
              '-D_TIME_BITS=64', '-I', meson.project_source_root(),
              '-o', '@OUTPUT@', '@INPUT@'])
endforeach
