# SPDX-License-Identifier: GPL-2.0-or-later

decoder_sources = files(
  'code/binary.c',
  'code/image.c',
  'code/kernel.c',
  'code/space.c',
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
  'output/labels.c',
  'output/listing.c',
  'output/report.c',
  'output/samples.c',
  'output/summary.c',
  'output/text.c',
  'sample/pass.c',
  'sample/sampler.c',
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
                                     include_directories: top_include,
                                     dependencies: decoder_dependencies)
sightline_dep = declare_dependency(link_with: libsightline_static,
                                   include_directories: top_include,
                                   dependencies: decoder_dependencies)

subdir('verify')
subdir('verify-counts')
