# SPDX-License-Identifier: GPL-2.0-or-later

decoder_sources = files(
  'code/binary.c',
  'code/image.c',
  'code/kernel.c',
  'code/lines.c',
  'code/space.c',
  'code/switches.c',
  'code/symbols.c',
  'code/tasks.c',
  'engine/decoder.c',
  'engine/element.c',
  'engine/flow.c',
  'engine/opencsd-packets.c',
  'engine/opencsd-tree.c',
  'engine/opencsd.c',
  'input/device.c',
  'input/frames.c',
  'input/ini.c',
  'input/open.c',
  'input/perf-aux.c',
  'input/perf-data.c',
  'input/perf-file.c',
  'input/raw.c',
  'input/recording.c',
  'input/snapshot.c',
  'input/window.c',
  'native/blocks.c',
  'native/insn.c',
  'native/native.c',
  'native/packet.c',
  'native/speculation.c',
  'native/walker.c',
  'output/autofdo.c',
  'output/bolt.c',
  'output/calls.c',
  'output/folded.c',
  'output/labels.c',
  'output/lcov.c',
  'output/listing.c',
  'output/perfetto.c',
  'output/profiles.c',
  'output/report.c',
  'output/samples.c',
  'output/snapshot.c',
  'output/summary.c',
  'output/text.c',
  'sample/functions.c',
  'sample/pass.c',
  'sample/profile.c',
  'sample/sampler.c',
  'sample/stacks.c',
  'sample/tally.c',
  'sample/timeline.c',
)
decoder_dependencies = [
  glib,
  json_glib,
  opencsd,
  dependency('capstone', include_type: 'system'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('libzstd'),
]

libsightline_static = static_library('sightline', decoder_sources,
                                     '../protocol/formatter.c',
                                     include_directories: top_include,
                                     dependencies: decoder_dependencies)
sightline_dep = declare_dependency(link_with: libsightline_static,
                                   include_directories: top_include,
                                   dependencies: decoder_dependencies)

# The shared library has OpenCSD inside it, and exports the public header alone.
libsightline = shared_library(
  'sightline',
  link_whole: libsightline_static,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: decoder_dependencies,
  # Of the ABI. Raise it when a structure that callers fill grows.
  version: '1.0.0',
  install: true)
install_headers('sightline.h')
import('pkgconfig').generate(
  name: 'sightline',
  description: 'CoreSight trace decoder',
  libraries: ['-L${libdir}', '-lsightline'],
  requires: 'glib-2.0')

decoder_example = executable('hot-functions', 'example/hot-functions.c',
                             link_with: libsightline, dependencies: glib)

subdir('verify')
subdir('verify-counts')
